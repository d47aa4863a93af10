/* Runs a preview on a thread. Wishes go to it and news comes back, and of each only the newest
 * counts, so neither side ever waits for the other or falls behind. */
#include "ltn-player.h"

#include "ltn-heat.h"
#include "ltn-preview.h"
#include "ltn-reports.h"
#include "ltn-sketcher.h"

typedef struct {
  gboolean any;
  LtnPreviewMode mode;
  LtnExecutor *executor, *understudy;
  gboolean distant;
  gboolean forget;
  LtnFlow *flow; /* NULL if there is no edit to take on. */
  char *watched, *compared;
  GStrv armed;
  gboolean seeks;
  gint64 target;
  int steps;
  char *save_path;
  GQueue shots; /* That came back. */
} Wishes;

typedef struct {
  char *id, *path;
  GError *error;
} Written;

typedef struct {
  gboolean has_view, has_pictures;
  LtnView view;
  LtnPlayerStatus status; /* Its lists are NULL unless they are new. */
  gboolean paused;
  GArray *timings, *sketches;
  GQueue written;
} News;

struct _LtnPlayer {
  GObject parent;
  GCancellable *quit;
  GThread *thread;
  GSource *courier;

  LtnFlow *flow;
  char *watched, *compared;
  GPtrArray *armed; /* It ends in NULL. */
  LtnView view;
  LtnPlayerStatus status;
  GHashTable *reports; /* By id. */

  GMutex lock;
  GCond wished;
  Wishes wishes;
  News news;
  LtnSketcher *sketcher;
};

G_DEFINE_FINAL_TYPE(LtnPlayer, ltn_player, G_TYPE_OBJECT)

static guint frame_signal, status_signal, nodes_signal, written_signal;

/* Each holds the lock until the end of the block, and wakes the side that is to hear. */
#define WISHING(self) G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = begin_wish(self)
#define TELLING(self) G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = begin_news(self)

static GMutexLocker *begin_wish(LtnPlayer *self) {
  GMutexLocker *locker = g_mutex_locker_new(&self->lock);
  self->wishes.any = TRUE;
  g_cond_signal(&self->wished);
  return locker;
}

static GMutexLocker *begin_news(LtnPlayer *self) {
  GMutexLocker *locker = g_mutex_locker_new(&self->lock);
  g_source_set_ready_time(self->courier, 0);
  return locker;
}

static void replace_list(LtnProblems **slot, const LtnProblems *problems) {
  g_clear_pointer(slot, g_ptr_array_unref);
  *slot = ltn_problems_new();
  ltn_problems_extend(*slot, problems);
}

static void replace_text(char **slot, const char *text) {
  G_GNUC_UNUSED g_autofree char *old = *slot;
  *slot = g_strdup(text);
}

static void copy_status(const LtnPlayerStatus *from, LtnPlayerStatus *to) {
  replace_list(&to->problems, from->problems);
  replace_list(&to->notes, from->notes);
  replace_text(&to->clock, from->clock);
  replace_text(&to->renderer, from->renderer);
  to->running = from->running;
}

static void clear_status(LtnPlayerStatus *status) {
  g_clear_pointer(&status->problems, g_ptr_array_unref);
  g_clear_pointer(&status->side_problems, g_ptr_array_unref);
  g_clear_pointer(&status->notes, g_ptr_array_unref);
  g_free(status->clock);
  g_free(status->renderer);
}

static void clear_pictures(LtnView *view) {
  g_clear_pointer(&view->watched.frame, ltn_frame_unref);
  g_clear_pointer(&view->compared.frame, ltn_frame_unref);
}

static LtnPicture picture_of(const LtnShot *shot, guint index) {
  if (!shot || index >= shot->excerpt->pictures)
    return (LtnPicture){0};
  const LtnParcel *output = ltn_parcels_at(shot->outputs, index);
  return (LtnPicture){ltn_frame_ref(output->frame), output->wire, ltn_wire_is_data(&output->wire)};
}

static void post_pictures(News *news, const LtnShot *shot) {
  clear_pictures(&news->view);
  news->has_pictures = TRUE;
  news->view.watched = picture_of(shot, 0);
  news->view.compared = picture_of(shot, 1);
  news->view.reduction = shot ? shot->reduction : 1;
  if (!shot || (shot->measure && !shot->planned)) {
    g_clear_pointer(&news->timings, g_array_unref);
    news->timings = shot ? g_array_ref(shot->reply->timings) : ltn_parcels_new();
  }
}

static void post_view(const LtnShot *shot, const LtnPlayhead *head, gpointer data) {
  LtnPlayer *self = data;
  TELLING(self);
  LtnView *view = &self->news.view;
  self->news.has_view = TRUE;
  view->stamp = shot ? shot->stamp : (LtnStamp){.tick = {1, 1}};
  view->rate = head->feed ? ltn_feed_info(head->feed)->rate : (LtnRatio){30, 1};
  view->frames = head->feed ? head->frames : -1;
  view->seekable = head->feed && head->seekable;
  view->moves = shot && head->feed && ltn_playhead_moves(head, shot->excerpt);
  if (!shot || shot->reply)
    post_pictures(&self->news, shot);
  if (self->sketcher)
    ltn_sketcher_follow(self->sketcher, shot);
}

static void post_status(const LtnPlayerStatus *status, gpointer data) {
  LtnPlayer *self = data;
  TELLING(self);
  copy_status(status, &self->news.status);
}

static void post_pause(gpointer data) {
  LtnPlayer *self = data;
  TELLING(self);
  self->wishes.mode.playing = FALSE;
  self->news.paused = TRUE;
}

static void post_written(const char *id, const char *path, const GError *error, gpointer data) {
  LtnPlayer *self = data;
  TELLING(self);
  Written written = {g_strdup(id), g_strdup(path), error ? g_error_copy(error) : NULL};
  g_queue_push_tail(&self->news.written, g_memdup2(&written, sizeof written));
}

static void post_sketches(GArray *sketches, LtnProblems *problems, gpointer data) {
  LtnPlayer *self = data;
  TELLING(self);
  g_clear_pointer(&self->news.sketches, g_array_unref);
  g_clear_pointer(&self->news.status.side_problems, g_ptr_array_unref);
  self->news.sketches = sketches;
  self->news.status.side_problems = problems;
}

static void post_shot(LtnShot *shot, gpointer data) {
  LtnPlayer *self = data;
  WISHING(self);
  g_queue_push_tail(&self->wishes.shots, shot);
}

static void free_written(gpointer data) {
  Written *written = data;
  g_free(written->id);
  g_free(written->path);
  g_clear_error(&written->error);
  g_free(written);
}

static void clear_news(News *news) {
  clear_pictures(&news->view);
  clear_status(&news->status);
  g_clear_pointer(&news->timings, g_array_unref);
  g_clear_pointer(&news->sketches, g_array_unref);
  g_queue_clear_full(&news->written, free_written);
}

static void take_view(LtnPlayer *self, News *news) {
  LtnView old = self->view;
  self->view = news->view;
  if (!news->has_pictures) {
    self->view.watched = old.watched;
    self->view.compared = old.compared;
    self->view.reduction = old.reduction;
  } else {
    news->view = old;
  }
}

/* Tells whether there is anything to say. */
static gboolean take_status(LtnPlayer *self, const News *news) {
  const LtnProblems *side = news->status.side_problems;
  gboolean side_is_new = side && !ltn_problems_equal(side, self->status.side_problems);
  if (side_is_new)
    replace_list(&self->status.side_problems, side);
  if (news->status.problems)
    copy_status(&news->status, &self->status);
  self->status.playing &= !news->paused;
  return side_is_new || news->status.problems || news->paused;
}

static void drop_armed(LtnPlayer *self, const char *id) {
  guint index = 0;
  if (g_ptr_array_find_with_equal_func(self->armed, id, g_str_equal, &index))
    g_ptr_array_remove_index(self->armed, index);
}

static void announce_written(LtnPlayer *self, const Written *written) {
  if (written->id && ltn_player_is_armed(self, written->id))
    ltn_player_arm(self, written->id, FALSE);
  g_signal_emit(self, written_signal, 0, written->id, written->path, written->error);
}

static gboolean bring_news(gpointer data) {
  g_autoptr(LtnPlayer) self = g_object_ref(data);
  g_mutex_lock(&self->lock);
  News news = self->news;
  self->news = (News){0};
  g_source_set_ready_time(self->courier, -1);
  g_mutex_unlock(&self->lock);

  if (news.has_view)
    take_view(self, &news);
  if (news.timings)
    ltn_reports_take_timings(self->reports, news.timings);
  if (news.sketches)
    ltn_reports_take_sketches(self->reports, news.sketches);
  if (take_status(self, &news))
    g_signal_emit(self, status_signal, 0);
  if (news.has_view)
    g_signal_emit(self, frame_signal, 0);
  if (news.timings || news.sketches)
    g_signal_emit(self, nodes_signal, 0);
  for (const GList *link = news.written.head; link; link = link->next)
    announce_written(self, link->data);
  clear_news(&news);
  return G_SOURCE_CONTINUE;
}

static gboolean dispatch_courier(GSource *source, GSourceFunc callback, gpointer data) {
  return callback(data);
}

static Wishes await_wishes(LtnPlayer *self, gint64 due) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  while (!self->wishes.any) {
    if (due == G_MAXINT64)
      g_cond_wait(&self->wished, &self->lock);
    else if (!g_cond_wait_until(&self->wished, &self->lock, due))
      break;
  }
  Wishes wishes = self->wishes;
  self->wishes = (Wishes){.mode = wishes.mode};
  return wishes;
}

static void clear_edit(Wishes *wishes) {
  g_clear_pointer(&wishes->flow, ltn_flow_free);
  g_clear_pointer(&wishes->watched, g_free);
  g_clear_pointer(&wishes->compared, g_free);
  g_clear_pointer(&wishes->armed, g_strfreev);
}

static void clear_wishes(Wishes *wishes) {
  clear_edit(wishes);
  g_clear_object(&wishes->executor);
  g_clear_object(&wishes->understudy);
  g_free(wishes->save_path);
  g_queue_clear_full(&wishes->shots, (GDestroyNotify)ltn_shot_free);
}

static void grant(LtnPreview *preview, const Wishes *wishes) {
  if (wishes->executor)
    ltn_preview_run_on(preview, wishes->executor, wishes->understudy, wishes->distant);
  for (const GList *link = wishes->shots.head; link; link = link->next)
    ltn_preview_take(preview, link->data);
  ltn_preview_set_mode(preview, &wishes->mode);
  if (wishes->forget)
    ltn_preview_forget(preview);
  if (wishes->flow)
    ltn_preview_update(preview, wishes->flow, wishes->watched, wishes->compared,
                       (const char *const *)wishes->armed);
  if (wishes->seeks)
    ltn_preview_seek(preview, wishes->target);
  ltn_preview_step(preview, wishes->steps);
  if (wishes->save_path)
    ltn_preview_save_frame(preview, wishes->save_path);
}

static gpointer play(gpointer data) {
  static const LtnPreviewVoice voice = {post_shot, post_view, post_status, post_pause,
                                        post_written};
  LtnPlayer *self = data;
  LtnPreview *preview = ltn_preview_new(&voice, self, self->quit);
  for (gint64 due = G_MAXINT64; !g_cancellable_is_cancelled(self->quit);) {
    Wishes wishes = await_wishes(self, due);
    grant(preview, &wishes);
    clear_wishes(&wishes);
    due = ltn_preview_work(preview);
  }
  ltn_preview_free(preview);
  return NULL;
}

static void ltn_player_finalize(GObject *object) {
  LtnPlayer *self = LTN_PLAYER(object);
  g_cancellable_cancel(self->quit);
  g_mutex_locker_free(begin_wish(self));
  g_thread_join(self->thread);
  g_clear_pointer(&self->sketcher, ltn_sketcher_free);
  g_source_destroy(self->courier);
  g_source_unref(self->courier);
  clear_wishes(&self->wishes);
  clear_news(&self->news);
  clear_pictures(&self->view);
  clear_status(&self->status);
  g_clear_pointer(&self->flow, ltn_flow_free);
  g_free(self->watched);
  g_free(self->compared);
  g_ptr_array_unref(self->armed);
  g_hash_table_unref(self->reports);
  g_object_unref(self->quit);
  g_cond_clear(&self->wished);
  g_mutex_clear(&self->lock);
  G_OBJECT_CLASS(ltn_player_parent_class)->finalize(object);
}

static guint add_signal(const char *name, guint arguments) {
  return g_signal_new(name, LTN_TYPE_PLAYER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                      arguments, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_POINTER);
}

static void ltn_player_class_init(LtnPlayerClass *class) {
  G_OBJECT_CLASS(class)->finalize = ltn_player_finalize;
  frame_signal = add_signal("frame", 0);
  status_signal = add_signal("status", 0);
  nodes_signal = add_signal("nodes", 0);
  written_signal = add_signal("written", 3);
}

static void ltn_player_init(LtnPlayer *self) {
  static GSourceFuncs courier = {.dispatch = dispatch_courier};
  g_mutex_init(&self->lock);
  g_cond_init(&self->wished);
  self->quit = g_cancellable_new();
  self->wishes.mode = (LtnPreviewMode){.playing = TRUE, .end = -1, .looping = TRUE, .reduction = 1};
  self->view = (LtnView){.stamp.tick = {1, 1}, .rate = {30, 1}, .frames = -1, .reduction = 1};
  self->status = (LtnPlayerStatus){ltn_problems_new(), ltn_problems_new(), ltn_problems_new(),
                                   .playing = TRUE};
  self->armed = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  self->reports = ltn_reports_new();
  self->courier = g_source_new(&courier, sizeof(GSource));
  g_source_set_callback(self->courier, bring_news, self, NULL);
  g_source_attach(self->courier, g_main_context_get_thread_default());
}

LtnPlayer *ltn_player_new(LtnExecutor *executor) {
  LtnPlayer *self = g_object_new(LTN_TYPE_PLAYER, NULL);
  ltn_player_run_on(self, executor, NULL, FALSE);
  self->thread = g_thread_new("lateen-play", play, self);
  return self;
}

void ltn_player_run_on(LtnPlayer *player, LtnExecutor *executor, LtnExecutor *understudy,
                       gboolean distant) {
  WISHING(player);
  g_set_object(&player->wishes.executor, executor);
  g_set_object(&player->wishes.understudy, understudy);
  player->wishes.distant = distant;
}

void ltn_player_sketch_on(LtnPlayer *player, LtnExecutor *executor) {
  LtnSketcher *sketcher = ltn_sketcher_new(executor, post_sketches, player);
  if (player->flow)
    ltn_sketcher_set_flow(sketcher, player->flow, player->watched);
  WISHING(player);
  player->sketcher = sketcher;
}

static void wish_for_edit(LtnPlayer *self) {
  LtnFlow *copy = self->watched ? ltn_flow_copy(self->flow) : NULL;
  WISHING(self);
  clear_edit(&self->wishes);
  self->wishes.forget |= !copy;
  self->wishes.flow = copy;
  self->wishes.watched = g_strdup(self->watched);
  self->wishes.compared = g_strdup(self->compared);
  self->wishes.armed = g_strdupv((char **)self->armed->pdata);
}

void ltn_player_show(LtnPlayer *player, const LtnFlow *flow, const char *watched) {
  g_clear_pointer(&player->flow, ltn_flow_free);
  player->flow = flow ? ltn_flow_copy(flow) : ltn_flow_new(NULL);
  replace_text(&player->watched, flow ? watched : NULL);
  for (guint i = player->armed->len; i-- > 0;)
    if (!player->watched || !ltn_flow_find(player->flow, player->armed->pdata[i]))
      g_ptr_array_remove_index(player->armed, i);
  ltn_reports_keep(player->reports, player->flow);
  wish_for_edit(player);
  if (player->sketcher)
    ltn_sketcher_set_flow(player->sketcher, player->flow, player->watched);
}

void ltn_player_compare(LtnPlayer *player, const char *id) {
  if (g_strcmp0(id, player->compared) == 0)
    return;
  replace_text(&player->compared, id);
  wish_for_edit(player);
}

void ltn_player_set_reduction(LtnPlayer *player, guint reduction) {
  WISHING(player);
  player->wishes.mode.reduction = MAX(reduction, 1);
}

void ltn_player_set_exact(LtnPlayer *player, gboolean exact) {
  WISHING(player);
  player->wishes.mode.exact = exact;
}

static void wish_playing(LtnPlayer *self, gboolean playing) {
  WISHING(self);
  self->status.playing = self->wishes.mode.playing = playing;
  self->news.paused = FALSE;
}

void ltn_player_set_playing(LtnPlayer *player, gboolean playing) {
  gboolean changed = playing != player->status.playing;
  wish_playing(player, playing);
  if (changed)
    g_signal_emit(player, status_signal, 0);
}

void ltn_player_pause_here(LtnPlayer *player) {
  gboolean overshoots = player->status.playing && player->view.seekable;
  ltn_player_set_playing(player, FALSE);
  if (overshoots)
    ltn_player_seek(player, player->view.stamp.index);
}

void ltn_player_set_range(LtnPlayer *player, gint64 first, gint64 end, gboolean looping) {
  WISHING(player);
  player->wishes.mode.first = first;
  player->wishes.mode.end = end;
  player->wishes.mode.looping = looping;
}

void ltn_player_seek(LtnPlayer *player, gint64 index) {
  WISHING(player);
  player->wishes.seeks = TRUE;
  player->wishes.target = index;
  player->wishes.steps = 0;
}

void ltn_player_rewind(LtnPlayer *player) {
  ltn_player_seek(player, 0);
}

void ltn_player_step(LtnPlayer *player, int frames) {
  WISHING(player);
  player->wishes.steps += frames;
}

void ltn_player_arm(LtnPlayer *player, const char *id, gboolean armed) {
  g_autofree char *name = g_strdup(id);
  drop_armed(player, name);
  if (armed && player->watched)
    g_ptr_array_add(player->armed, g_steal_pointer(&name));
  wish_for_edit(player);
  g_signal_emit(player, status_signal, 0);
}

const char *const *ltn_player_armed(LtnPlayer *player) {
  return (const char *const *)player->armed->pdata;
}

gboolean ltn_player_is_armed(LtnPlayer *player, const char *id) {
  return g_strv_contains(ltn_player_armed(player), id);
}

void ltn_player_save_frame(LtnPlayer *player, const char *path) {
  WISHING(player);
  replace_text(&player->wishes.save_path, path);
}

const LtnView *ltn_player_view(LtnPlayer *player) {
  return &player->view;
}

const LtnPlayerStatus *ltn_player_status(LtnPlayer *player) {
  return &player->status;
}

void ltn_player_set_visible(LtnPlayer *player, const char *const *ids, LtnSize box) {
  static const char *const none[] = {NULL};
  if (player->sketcher)
    ltn_sketcher_set_nodes(player->sketcher, ids ?: none, box);
  WISHING(player);
  player->wishes.mode.measuring = ids && ids[0];
}

LtnNodeReport ltn_player_report(LtnPlayer *player, const char *id) {
  const LtnNodeReport *report = g_hash_table_lookup(player->reports, id);
  return report ? *report : (LtnNodeReport){.milliseconds = -1};
}
