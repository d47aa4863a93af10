/* Draws as many thumbnails as can be drawn, in a small share of the time. */
#include "ltn-sketcher.h"

#include "ltn-heat.h"
#include "ltn-rig.h"
#include "ltn-setup.h"
#include "ltn-spares.h"

enum {
  MOST_THUMBNAILS = 96,
  /* Each try leaves out the nodes at fault in the one before. */
  MOST_TRIES = 8,
  /* After drawing, it rests for so many times as long. */
  REST_FACTOR = 5,
  SHORTEST_REST = 125 * G_TIME_SPAN_MILLISECOND,
  LONGEST_REST = 2 * G_TIME_SPAN_SECOND,
  /* An edit, and a flow that was just opened, reach the main picture first. */
  EDIT_DELAY = 300 * G_TIME_SPAN_MILLISECOND,
  FIRST_DELAY = 700 * G_TIME_SPAN_MILLISECOND,
};

typedef struct {
  LtnFlow *flow;
  char *watched;
  GStrv ids;
  LtnSize box;
  LtnShot *played;
  gboolean has_played;
} Order;

struct LtnSketcher {
  LtnSketchedFunc sketched;
  gpointer data;
  GThread *thread;
  GCancellable *quit;
  LtnRig *rig;
  GAsyncQueue *drawn;

  GMutex lock;
  GCond ordered;
  Order news;
  gint64 not_before;

  Order order;
  LtnLibrary *library;
  LtnSpares *spares;
  GHashTable *left_out; /* Nodes of the flow. */
  GPtrArray *ids;       /* Those in the excerpt. */
  LtnExcerpt *excerpt;
  LtnProblems *problems;
  gboolean moves;
};

static const LtnParcel *borrow(const LtnShot *played, const LtnClosure *closure,
                               const LtnVertex *vertex) {
  const LtnClosure *other = played ? played->excerpt->closure : NULL;
  const LtnVertex *twin = other ? ltn_graph_find(other->graph, vertex->node->id) : NULL;
  return twin && ltn_settings_equal(&vertex->settings, &twin->settings) &&
                 g_strcmp0(ltn_closure_path(closure, vertex), ltn_closure_path(other, twin)) == 0
             ? ltn_parcels_find(played->inputs, vertex->node->id)
             : NULL;
}

/* FALSE without an error means a source that is not the sketcher's to open. */
static gboolean add_input(LtnSketcher *self, LtnShot *shot, const LtnVertex *vertex,
                          GError **error) {
  const LtnClosure *closure = self->excerpt->closure;
  const LtnParcel *lent = borrow(self->order.played, closure, vertex);
  LtnSpareFrame given = lent ? (LtnSpareFrame){lent->format, lent->frame} : (LtnSpareFrame){0};
  if (!lent && !ltn_spares_read(self->spares, closure, vertex, ltn_stamp_seconds(&shot->stamp),
                                &given, error))
    return FALSE;
  self->moves |= given.moves;
  LtnParcel *input = ltn_parcels_add(shot->inputs, vertex->node->id);
  input->format = given.format;
  input->frame = given.frame ? ltn_frame_ref(given.frame) : NULL;
  return TRUE;
}

static gboolean leave_out(LtnSketcher *self, const char *id) {
  LtnNode *node = ltn_outer_node(self->order.flow, id);
  return node && g_hash_table_add(self->left_out, node);
}

/* Tells whether another try may go better. The player reports on the nodes that it plays. */
static gboolean blame(LtnSketcher *self, const LtnProblems *problems) {
  g_autoptr(GHashTable) played = g_hash_table_new(NULL, NULL);
  ltn_gather_upstream(self->order.flow, self->order.watched, played);
  gboolean found = FALSE;
  for (guint i = 0; i < problems->len; i++) {
    const char *id = ltn_error_place(problems->pdata[i]).node;
    LtnNode *node = ltn_outer_node(self->order.flow, id);
    if (node && !g_hash_table_contains(played, node))
      g_ptr_array_add(self->problems, g_error_copy(problems->pdata[i]));
    found |= leave_out(self, id);
  }
  return found;
}

static gboolean is_drawable(const LtnSketcher *self, const char *id) {
  g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
  if (g_hash_table_size(self->left_out) > 0)
    ltn_gather_upstream(self->order.flow, id, needed);
  GHashTableIter all;
  g_hash_table_iter_init(&all, self->left_out);
  for (gpointer node; g_hash_table_iter_next(&all, &node, NULL);)
    if (g_hash_table_contains(needed, node))
      return FALSE;
  return ltn_flow_find(self->order.flow, id) != NULL;
}

static LtnExcerpt *cut_excerpt(LtnSketcher *self, LtnProblems *problems) {
  g_ptr_array_set_size(self->ids, 0);
  for (char **id = self->order.ids; *id && self->ids->len < MOST_THUMBNAILS; id++)
    if (is_drawable(self, *id))
      g_ptr_array_add(self->ids, g_strdup(*id));
  return self->ids->len
             ? ltn_excerpt_new(self->library, self->order.flow, self->ids, NULL, problems)
             : NULL;
}

/* FALSE if it had to leave out a source. */
static gboolean fill_shot(LtnSketcher *self, LtnShot *shot) {
  const LtnShot *played = self->order.played;
  shot->stamp = played ? played->stamp : (LtnStamp){.tick = {1, 1}};
  shot->box = self->order.box;
  if (played) {
    shot->delta = played->delta;
    shot->reset = played->reset;
    ltn_problems_extend(shot->offline, played->offline);
  }
  for (guint i = 0; i < self->ids->len; i++)
    if (ltn_excerpt_end(self->excerpt, i)->inputs[0].vertex)
      ltn_parcels_add(shot->outputs, self->excerpt->ends->pdata[i]);
  gboolean whole = TRUE;
  g_autoptr(GPtrArray) sources = ltn_setup_find(self->excerpt->closure, LTN_UNIT_SOURCE);
  for (guint i = 0; i < sources->len; i++) {
    const LtnVertex *source = sources->pdata[i];
    g_autoptr(GError) error = NULL;
    if (add_input(self, shot, source, &error))
      continue;
    whole = FALSE;
    ltn_error_locate(&error, (LtnPlace){.node = source->node->id});
    ltn_problems_take(shot->problems, &error);
    leave_out(self, source->node->id);
  }
  return whole;
}

static void add_sketches(const LtnSketcher *self, const LtnShot *shot, GArray *sketches) {
  for (guint i = 0; i < self->ids->len; i++) {
    const LtnParcel *output = ltn_parcels_find(shot->outputs, self->excerpt->ends->pdata[i]);
    if (!output)
      continue;
    LtnParcel *sketch = ltn_parcels_add(sketches, self->ids->pdata[i]);
    sketch->wire = output->wire;
    sketch->frame = ltn_wire_is_data(&output->wire)
                        ? ltn_heat_thumbnail(output->frame, &output->wire, shot->box)
                        : ltn_frame_ref(output->frame);
  }
}

/* Tells whether to try again. */
static gboolean try_sketch(LtnSketcher *self, GArray *sketches, gboolean first) {
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  if (!self->excerpt && !(self->excerpt = cut_excerpt(self, problems)))
    return blame(self, problems);
  g_autoptr(LtnShot) shot = ltn_shot_new(self->excerpt);
  self->moves = self->excerpt->moves;
  gboolean whole = fill_shot(self, shot);
  if (whole && shot->outputs->len > 0) {
    ltn_rig_draw(self->rig, g_steal_pointer(&shot));
    gpointer drawn = g_async_queue_pop(self->drawn);
    if (drawn == self)
      return FALSE;
    shot = drawn;
  }
  if (whole && shot->problems->len == 0) {
    add_sketches(self, shot, sketches);
    return FALSE;
  }
  g_clear_pointer(&self->excerpt, ltn_excerpt_unref);
  /* A worker that died is started again by the next try, and no node is to blame until it dies
   * twice. */
  if (whole && first && g_error_matches(shot->problems->pdata[0], LTN_ERROR, LTN_ERROR_DEVICE))
    return TRUE;
  return blame(self, shot->problems) || !whole;
}

static void sketch(LtnSketcher *self) {
  GArray *sketches = ltn_parcels_new();
  for (guint i = 0; i < MOST_TRIES && !g_cancellable_is_cancelled(self->quit); i++)
    if (!try_sketch(self, sketches, i == 0))
      break;
  ltn_spares_close_unread(self->spares);
  LtnProblems *problems = ltn_problems_new();
  ltn_problems_extend(problems, self->problems);
  self->sketched(sketches, problems, self->data);
}

static gboolean same_inputs(const LtnShot *a, const LtnShot *b) {
  for (guint i = 0; a->inputs->len == b->inputs->len && i < a->inputs->len; i++)
    if (ltn_parcels_at(a->inputs, i)->frame != ltn_parcels_at(b->inputs, i)->frame)
      return FALSE;
  return a->inputs->len == b->inputs->len;
}

#define SWAP(a, b)                                                                                 \
  do {                                                                                             \
    __auto_type swapped = (a);                                                                     \
    (a) = (b);                                                                                     \
    (b) = swapped;                                                                                 \
  } while (0)

static void clear_order(Order *order) {
  g_clear_pointer(&order->flow, ltn_flow_free);
  g_clear_pointer(&order->played, ltn_shot_free);
  g_free(order->watched);
  g_strfreev(order->ids);
  *order = (Order){0};
}

/* Leaves what it replaces in @news, and tells whether the thumbnails may have changed. */
static gboolean take_order(LtnSketcher *self, Order *news) {
  Order *order = &self->order;
  const LtnShot *old = order->played, *new = news->has_played ? news->played : old;
  gboolean anew =
      news->flow || news->ids || (old ? old->excerpt : NULL) != (new ? new->excerpt : NULL);
  gboolean moved =
      old && new && self->excerpt &&
      (!same_inputs(old, new) || (self->moves && old->stamp.index != new->stamp.index));
  if (news->flow) {
    SWAP(order->flow, news->flow);
    SWAP(order->watched, news->watched);
  }
  if (news->ids) {
    SWAP(order->ids, news->ids);
    order->box = news->box;
  }
  if (news->has_played)
    SWAP(order->played, news->played);
  if (anew) {
    g_clear_pointer(&self->excerpt, ltn_excerpt_unref);
    g_hash_table_remove_all(self->left_out);
    g_ptr_array_set_size(self->problems, 0);
  }
  return (anew || moved) && order->flow && order->ids;
}

static Order await_order(LtnSketcher *self, gint64 rested) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  while (!g_cancellable_is_cancelled(self->quit)) {
    if (!self->news.flow && !self->news.ids && !self->news.has_played)
      g_cond_wait(&self->ordered, &self->lock);
    else if (!g_cond_wait_until(&self->ordered, &self->lock, MAX(rested, self->not_before)))
      break;
  }
  Order news = self->news;
  self->news = (Order){0};
  return news;
}

static gpointer work(gpointer data) {
  LtnSketcher *self = data;
  self->library = ltn_library_new();
  for (gint64 rested = 0; !g_cancellable_is_cancelled(self->quit);) {
    Order news = await_order(self, rested);
    gint64 began = g_get_monotonic_time();
    gboolean changed = take_order(self, &news), compiles = !self->excerpt;
    clear_order(&news);
    if (changed)
      sketch(self);
    gint64 now = g_get_monotonic_time(), rest = compiles ? 0 : (now - began) * REST_FACTOR;
    rested = now + CLAMP(rest, SHORTEST_REST, LONGEST_REST);
  }
  ltn_library_free(self->library);
  return NULL;
}

static void on_drawn(LtnShot *shot, gpointer drawn) {
  g_async_queue_push(drawn, shot);
}

LtnSketcher *ltn_sketcher_new(LtnExecutor *executor, LtnSketchedFunc sketched, gpointer data) {
  LtnSketcher *self = g_new0(LtnSketcher, 1);
  self->sketched = sketched;
  self->data = data;
  self->not_before = g_get_monotonic_time() + FIRST_DELAY;
  self->quit = g_cancellable_new();
  self->drawn = g_async_queue_new();
  self->rig = ltn_rig_new(executor, on_drawn, self->drawn);
  g_mutex_init(&self->lock);
  g_cond_init(&self->ordered);
  self->spares = ltn_spares_new(self->quit);
  self->left_out = g_hash_table_new(NULL, NULL);
  self->ids = g_ptr_array_new_with_free_func(g_free);
  self->problems = ltn_problems_new();
  self->thread = g_thread_new("lateen-sketch", work, self);
  return self;
}

/* The sketcher itself stands in the queue for a shot that will not be waited for. */
void ltn_sketcher_free(LtnSketcher *sketcher) {
  g_cancellable_cancel(sketcher->quit);
  g_async_queue_push(sketcher->drawn, sketcher);
  ltn_sketcher_follow(sketcher, NULL);
  g_thread_join(sketcher->thread);
  ltn_rig_free(sketcher->rig);
  for (gpointer left; (left = g_async_queue_try_pop(sketcher->drawn));)
    if (left != sketcher)
      ltn_shot_free(left);
  g_async_queue_unref(sketcher->drawn);
  clear_order(&sketcher->news);
  clear_order(&sketcher->order);
  g_clear_pointer(&sketcher->excerpt, ltn_excerpt_unref);
  ltn_spares_free(sketcher->spares);
  g_hash_table_unref(sketcher->left_out);
  g_ptr_array_unref(sketcher->ids);
  g_ptr_array_unref(sketcher->problems);
  g_object_unref(sketcher->quit);
  g_cond_clear(&sketcher->ordered);
  g_mutex_clear(&sketcher->lock);
  g_free(sketcher);
}

/* Later edits do not put it off, so that thumbnails follow a long drag. */
void ltn_sketcher_set_flow(LtnSketcher *sketcher, const LtnFlow *flow, const char *watched) {
  g_autoptr(LtnFlow) copy = ltn_flow_copy(flow);
  ltn_flow_set(copy, "clock", NULL, NULL);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sketcher->lock);
  if (!sketcher->news.flow)
    sketcher->not_before = MAX(sketcher->not_before, g_get_monotonic_time() + EDIT_DELAY);
  SWAP(sketcher->news.flow, copy);
  g_free(sketcher->news.watched);
  sketcher->news.watched = g_strdup(watched);
  g_cond_signal(&sketcher->ordered);
}

void ltn_sketcher_set_nodes(LtnSketcher *sketcher, const char *const *ids, LtnSize box) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sketcher->lock);
  g_strfreev(sketcher->news.ids);
  sketcher->news.ids = g_strdupv((char **)ids);
  sketcher->news.box = box;
  g_cond_signal(&sketcher->ordered);
}

void ltn_sketcher_follow(LtnSketcher *sketcher, const LtnShot *played) {
  g_autoptr(LtnShot) copy = played ? ltn_shot_copy(played) : NULL;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sketcher->lock);
  SWAP(sketcher->news.played, copy);
  if (copy && played)
    sketcher->news.played->reset |= copy->reset;
  sketcher->news.has_played = TRUE;
  g_cond_signal(&sketcher->ordered);
}
