/* Sorts shots by the work that they need: a frame, some uniforms, or a new flow. */
#include "ltn-rig.h"

#include "ltn-heat.h"
#include "ltn-setup.h"
#include "ltn-shrink.h"
#include "ltn-stand-in.h"

enum {
  MOST_REDUCTION = 8,
};

struct LtnRig {
  LtnExecutor *executor;
  LtnShotFunc done;
  gpointer data;
  GThread *thread;
  GCancellable *quit;
  GCancellable *nudge; /* Ends the wait for a reply when there is more to send. */
  GAsyncQueue *waiting;
  GQueue flying;

  LtnShot *last; /* What the executor was last sent, or NULL if that is not known. */
  guint reduction;
  GArray *wires;
};

/* Thumbnails are cut to their wires, whose sizes any value may change. */
static gboolean is_loaded(const LtnRig *rig, const LtnShot *shot) {
  const LtnShot *last = rig->last;
  return last && last->reduction == shot->reduction && ltn_size_equal(last->box, shot->box) &&
         ltn_parcels_same_formats(last->inputs, shot->inputs) &&
         ltn_problems_equal(last->offline, shot->offline) &&
         (shot->box.width ? ltn_excerpt_equal : ltn_excerpt_alike)(last->excerpt, shot->excerpt);
}

static LtnReply *load_at(LtnRig *rig, LtnShot *shot, guint reduction) {
  LtnClosure closure = *shot->excerpt->closure;
  g_autoptr(LtnFlow) flow = closure.flow = ltn_flow_copy(closure.flow);
  g_autoptr(GArray) formats = ltn_parcels_new();
  for (guint i = 0; i < shot->inputs->len; i++) {
    const LtnParcel *input = ltn_parcels_at(shot->inputs, i);
    LtnParcel *format = ltn_parcels_add(formats, input->node);
    format->format = input->format;
    format->still = input->still;
  }
  ltn_stand_in_flow(flow, formats, shot->offline);
  ltn_shrink_flow(flow, formats, &closure, reduction);
  LtnRequest *request = ltn_setup_load_request(&closure, NULL, NULL);
  request->interactive = TRUE;
  ltn_parcels_append(request->inputs, formats);
  return ltn_executor_call(rig->executor, request, rig->quit, shot->problems);
}

static guint choose_reduction(const LtnShot *shot, const GArray *wires) {
  if (ltn_shrink_would_harm(shot->excerpt->closure, shot->inputs))
    return 1;
  int most = 1;
  for (guint i = 0; shot->box.width && i < wires->len; i++) {
    LtnSize size = ltn_parcels_at(wires, i)->wire.size;
    most = MAX(most, MAX(size.width / shot->box.width, size.height / shot->box.height) / 2);
  }
  return MAX(shot->reduction, (guint)MIN(most, MOST_REDUCTION));
}

/* Loading compiles nothing, so it is cheap to learn the true sizes first. */
static gboolean load(LtnRig *rig, LtnShot *shot) {
  g_autoptr(LtnReply) whole = load_at(rig, shot, 1);
  if (!whole)
    return FALSE;
  g_clear_pointer(&rig->wires, g_array_unref);
  rig->wires = g_array_ref(whole->wires);
  rig->reduction = choose_reduction(shot, rig->wires);
  shot->renderer = g_strdup(whole->renderer);
  G_GNUC_UNUSED g_autoptr(LtnReply) small =
      rig->reduction > 1 ? load_at(rig, shot, rig->reduction) : NULL;
  return shot->problems->len == 0;
}

static LtnFormat choose_format(const LtnShot *shot, const LtnWire *wire) {
  gboolean data = ltn_wire_is_data(wire);
  gboolean whole =
      !shot->box.width ||
      (data && (wire->length || wire->number || MIN(wire->size.width, wire->size.height) == 1));
  LtnFormat format = ltn_format_packed(whole ? (LtnSize){0} : ltn_wire_fit(wire, shot->box),
                                       wire->channels, data || shot->exact ? 32 : 8);
  format.array = format.depth == 32;
  format.number = wire->number;
  return format;
}

static gboolean has_input(const LtnShot *last, guint index, const LtnParcel *input) {
  return last && ltn_parcels_at(last->inputs, index)->frame == input->frame;
}

static LtnRequest *new_submit(LtnRig *rig, LtnShot *shot) {
  LtnRequest *request = ltn_request_new(LTN_REQUEST_SUBMIT);
  request->index = shot->stamp.index;
  request->time = ltn_stamp_seconds(&shot->stamp);
  request->delta = shot->delta;
  request->measure = shot->measure;
  for (guint i = 0; i < shot->inputs->len; i++) {
    const LtnParcel *input = ltn_parcels_at(shot->inputs, i);
    if (!has_input(rig->last, i, input))
      ltn_parcels_add(request->inputs, input->node)->frame =
          input->frame ? ltn_frame_ref(input->frame) : NULL;
  }
  ltn_stand_in_drop(request->inputs, shot->offline);
  ltn_excerpt_add_values(shot->excerpt, (rig->last ?: shot)->excerpt, request->time,
                         request->values);
  for (guint i = 0; i < shot->outputs->len; i++) {
    LtnParcel *output = ltn_parcels_at(shot->outputs, i);
    output->wire = ltn_parcels_find(rig->wires, output->node)->wire;
    if (output->format.depth == 0)
      output->format = choose_format(shot, &output->wire);
    ltn_parcels_add(request->outputs, output->node)->format = output->format;
  }
  return request;
}

static void remember(LtnRig *rig, LtnShot *shot) {
  shot->planned = !rig->last || !ltn_parcels_same_formats(rig->last->outputs, shot->outputs);
  g_clear_pointer(&rig->last, ltn_shot_free);
  rig->last = ltn_shot_copy(shot);
  shot->reduction = rig->reduction;
  shot->wires = g_array_ref(rig->wires);
}

static void give_up(LtnRig *rig, LtnShot *shot) {
  g_ptr_array_add(shot->problems, ltn_error_new(LTN_ERROR_CANCELLED, LTN_NOWHERE, "interrupted"));
  rig->done(shot, rig->data);
}

/* What follows a shot that failed would most likely fail too, perhaps as slowly. */
static void fail(LtnRig *rig, LtnShot *shot) {
  g_clear_pointer(&rig->last, ltn_shot_free);
  g_autoptr(GPtrArray) behind = g_ptr_array_new();
  for (LtnShot *next; (next = g_queue_pop_head(&rig->flying)); g_ptr_array_add(behind, next)) {
    LtnReply *unwanted = ltn_executor_receive(rig->executor, rig->quit);
    g_clear_pointer(&unwanted, ltn_reply_free);
  }
  for (gpointer next;
       !g_cancellable_is_cancelled(rig->quit) && (next = g_async_queue_try_pop(rig->waiting));)
    if (next != rig)
      g_ptr_array_add(behind, next);
  rig->done(shot, rig->data);
  for (guint i = 0; i < behind->len; i++)
    give_up(rig, behind->pdata[i]);
}

/* A parameter may have changed the size since the flow was loaded. */
static void take_frame(LtnParcel *output, LtnFrame *frame, int reduction) {
  LtnSize *whole = &output->wire.size, size = frame->format.size;
  output->frame = ltn_frame_ref(frame);
  if (output->format.size.width == 0 && (ABS(size.width * reduction - whole->width) >= reduction ||
                                         ABS(size.height * reduction - whole->height) >= reduction))
    *whole = (LtnSize){size.width * reduction, size.height * reduction};
}

/* Hands back the oldest shot in flight, unless @cancellable ends the wait for it. */
static void land(LtnRig *rig, GCancellable *cancellable) {
  LtnReply *reply = ltn_executor_receive(rig->executor, cancellable);
  if (!reply)
    return;
  LtnShot *shot = g_queue_pop_head(&rig->flying);
  shot->reply = reply;
  ltn_problems_extend(shot->problems, reply->problems);
  if (shot->problems->len > 0) {
    fail(rig, shot);
    return;
  }
  for (guint i = 0; i < shot->outputs->len; i++)
    take_frame(ltn_parcels_at(shot->outputs, i), ltn_parcels_at(reply->outputs, i)->frame,
               (int)shot->reduction);
  rig->done(shot, rig->data);
}

static gboolean prepare(LtnRig *rig, LtnShot *shot) {
  while ((shot->reset || !is_loaded(rig, shot)) && rig->flying.length > 0) {
    if (g_cancellable_is_cancelled(rig->quit))
      return FALSE;
    land(rig, rig->quit);
  }
  if (!is_loaded(rig, shot)) {
    g_clear_pointer(&rig->last, ltn_shot_free);
    if (!load(rig, shot))
      return FALSE;
  }
  G_GNUC_UNUSED g_autoptr(LtnReply) reset =
      shot->reset ? ltn_executor_call(rig->executor, ltn_request_new(LTN_REQUEST_RESET), rig->quit,
                                      shot->problems)
                  : NULL;
  return shot->problems->len == 0;
}

static void launch(LtnRig *rig, LtnShot *shot) {
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnRequest) request = prepare(rig, shot) ? new_submit(rig, shot) : NULL;
  if (!request || !ltn_shrink_submit(request, shot->excerpt->closure, rig->reduction, &error)) {
    ltn_problems_take(shot->problems, &error);
    fail(rig, shot);
    return;
  }
  remember(rig, shot);
  g_queue_push_tail(&rig->flying, shot);
  ltn_executor_send(rig->executor, g_steal_pointer(&request));
}

/* The rig itself stands in the queue for "quit". */
static gpointer drive(gpointer data) {
  LtnRig *rig = data;
  for (g_cancellable_reset(rig->nudge); !g_cancellable_is_cancelled(rig->quit);
       g_cancellable_reset(rig->nudge)) {
    gpointer next = (rig->flying.length ? g_async_queue_try_pop : g_async_queue_pop)(rig->waiting);
    if (!next)
      land(rig, rig->nudge);
    else if (next != rig)
      launch(rig, next);
  }
  return NULL;
}

LtnRig *ltn_rig_new(LtnExecutor *executor, LtnShotFunc done, gpointer data) {
  LtnRig *rig = g_new0(LtnRig, 1);
  *rig =
      (LtnRig){g_object_ref(executor), done, data, .quit = g_cancellable_new(), g_cancellable_new(),
               g_async_queue_new()};
  rig->thread = g_thread_new("lateen-rig", drive, rig);
  return rig;
}

void ltn_rig_draw(LtnRig *rig, LtnShot *shot) {
  g_async_queue_push(rig->waiting, shot);
  g_cancellable_cancel(rig->nudge);
}

void ltn_rig_free(LtnRig *rig) {
  g_cancellable_cancel(rig->quit);
  g_async_queue_push(rig->waiting, rig);
  g_cancellable_cancel(rig->nudge);
  g_thread_join(rig->thread);
  for (gpointer next; (next = g_async_queue_try_pop(rig->waiting));)
    if (next != rig)
      ltn_shot_free(next);
  g_queue_clear_full(&rig->flying, (GDestroyNotify)ltn_shot_free);
  g_clear_pointer(&rig->last, ltn_shot_free);
  g_clear_pointer(&rig->wires, g_array_unref);
  g_async_queue_unref(rig->waiting);
  g_object_unref(rig->nudge);
  g_object_unref(rig->quit);
  g_object_unref(rig->executor);
  g_free(rig);
}
