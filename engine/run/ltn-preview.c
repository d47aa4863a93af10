/* An edit is first wanted, then live (perhaps after a trial by the understudy), and good once it
 * has drawn a frame. One that fails gives way to the last good one. */
#include "ltn-preview.h"

#include "ltn-camera.h"
#include "ltn-setup.h"
#include "ltn-stills.h"

enum {
  MEASURE_INTERVAL = 500 * G_TIME_SPAN_MILLISECOND,
  /* After so many frames, a worker that dies again is not taken to have died of the same cause. */
  FRAMES_TO_TRUST = 60,
  /* By then the editor has started, and the understudy can do so without being in the way. */
  FRAMES_TO_REHEARSAL = 20,
};

typedef enum {
  PURPOSE_PICTURE,
  PURPOSE_TRIAL,
  PURPOSE_STILL,
} Purpose;

struct LtnPreview {
  const LtnPreviewVoice *voice;
  gpointer data;
  LtnLibrary *library;
  LtnPreviewMode mode;
  LtnPlayhead head;
  LtnRecorder *recorder;

  LtnExecutor *executor;
  LtnRig *rig, *understudy;
  gboolean distant;
  guint epoch; /* Rises with each change of executor. */
  guint flying, frames_drawn;
  gboolean trying;

  LtnExcerpt *wanted, *live, *good;
  LtnExcerpt *refused; /* Trying it again would only fail again, perhaps slowly. */
  char *watched;
  LtnWire wire;
  gboolean stalled;
  int distrust;

  gboolean stale; /* The current frame has to be drawn again. */
  gboolean reset;
  gboolean at_end;
  gboolean holding; /* Time waits for a sink to open, so that it gets the current frame. */
  gint64 target;    /* A frame to go to, or -1. */
  int steps;
  char *save_path;
  gint64 due;
  gint64 measure_due;
  gboolean unmeasured;

  LtnProblems *problems, *offline;
  GError *restarted;
  char *renderer;
};

static gboolean is_running(const LtnPreview *self) {
  return self->live && self->rig && self->head.feed && !self->stalled;
}

static void tell(LtnPreview *self) {
  g_autoptr(LtnProblems) notes = ltn_problems_new();
  ltn_problems_extend(notes, self->offline);
  if (self->restarted)
    g_ptr_array_add(notes, g_error_copy(self->restarted));
  LtnPlayerStatus status = {self->problems, .notes = notes, .running = is_running(self),
                            .clock = (char *)ltn_playhead_clock(&self->head), self->renderer};
  self->voice->told(&status, self->data);
}

static void report(LtnPreview *self, const LtnProblems *problems) {
  g_ptr_array_set_size(self->problems, 0);
  if (problems)
    ltn_problems_extend(self->problems, problems);
  tell(self);
}

static void report_error(LtnPreview *self, GError **error) {
  g_ptr_array_set_size(self->problems, 0);
  ltn_problems_take(self->problems, error);
  tell(self);
}

static void stop(LtnPreview *self) {
  ltn_recorder_follow(self->recorder, NULL);
  ltn_playhead_close(&self->head);
  ltn_excerpt_keep(&self->live, NULL);
  ltn_excerpt_keep(&self->good, NULL);
  g_ptr_array_set_size(self->offline, 0);
}

void ltn_preview_forget(LtnPreview *preview) {
  stop(preview);
  ltn_recorder_keep(preview->recorder, NULL);
  ltn_excerpt_keep(&preview->wanted, NULL);
  ltn_excerpt_keep(&preview->refused, NULL);
  g_clear_error(&preview->restarted);
  preview->voice->shown(NULL, &preview->head, preview->data);
  report(preview, NULL);
}

/* Ends beyond the pictures are armed sinks. */
static guint count_armed(const LtnExcerpt *excerpt) {
  return excerpt ? excerpt->ends->len - excerpt->pictures : 0;
}

static void go_live(LtnPreview *self, LtnExcerpt *excerpt) {
  self->holding |= count_armed(excerpt) > count_armed(self->live);
  ltn_excerpt_keep(&self->live, excerpt);
  self->stale = TRUE;
  self->stalled = FALSE;
}

static LtnShot *shoot(LtnPreview *self, LtnExcerpt *excerpt, Purpose purpose) {
  LtnShot *shot = ltn_playhead_shoot(&self->head, excerpt);
  shot->purpose = (int)purpose;
  shot->epoch = self->epoch;
  if (purpose == PURPOSE_STILL)
    return shot;
  shot->reduction = count_armed(excerpt) ? 1 : self->mode.reduction;
  shot->exact = self->mode.exact;
  for (guint i = 0; i < excerpt->pictures; i++)
    ltn_parcels_add(shot->outputs, excerpt->ends->pdata[i]);
  return shot;
}

static gboolean moves(const LtnPreview *self) {
  return ltn_playhead_moves(&self->head, self->live) || !ltn_recorder_is_idle(self->recorder);
}

static void try_out(LtnPreview *self, LtnExcerpt *excerpt) {
  if (self->understudy && !self->trying) {
    self->trying = TRUE;
    ltn_rig_draw(self->understudy, shoot(self, excerpt, PURPOSE_TRIAL));
  }
}

/* Brings the wanted excerpt, whose sources are open, a step nearer to the screen. */
static void promote(LtnPreview *self) {
  gboolean plays_on = is_running(self) && self->head.has_frame && self->mode.playing && moves(self);
  if (!self->understudy || !plays_on || ltn_excerpt_alike(self->wanted, self->live)) {
    go_live(self, self->wanted);
  } else {
    try_out(self, self->wanted);
  }
}

/* A flow with a mistake cannot be closed, so its sub-flows are taken to hold what they held. */
static gboolean has_inner_camera(const LtnExcerpt *live, const LtnFlow *flow, GHashTable *needed) {
  for (guint i = 0; live && i < live->closure->graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(live->closure->graph, i);
    if (ltn_is_camera(&vertex->settings) && strchr(vertex->node->id, '/') &&
        g_hash_table_contains(needed, ltn_outer_node(flow, vertex->node->id)))
      return TRUE;
  }
  return FALSE;
}

static gboolean has_camera(const LtnPreview *self, const LtnFlow *flow) {
  g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
  ltn_gather_upstream(flow, self->watched, needed);
  for (guint i = 0; i < flow->nodes->len; i++)
    if (g_hash_table_contains(needed, ltn_flow_node(flow, i)) &&
        g_strcmp0(ltn_node_type(ltn_flow_node(flow, i)), "camera") == 0)
      return TRUE;
  return has_inner_camera(self->live, flow, needed);
}

static gboolean is_fed(const LtnExcerpt *excerpt, GError **error) {
  g_autoptr(GPtrArray) ends = ltn_excerpt_list_ends(excerpt);
  return ltn_setup_check_wired(excerpt->closure, ends, error);
}

static gboolean open_sources(LtnPreview *self, const LtnExcerpt *excerpt, GError **error) {
  if (ltn_playhead_serves(&self->head, excerpt))
    return TRUE;
  gboolean opened = ltn_playhead_open(&self->head, excerpt, error);
  if (opened || !self->head.feed) {
    ltn_excerpt_keep(&self->live, NULL);
    ltn_excerpt_keep(&self->good, NULL);
  }
  return opened;
}

/* What a render would refuse must not look as if it worked. */
static gboolean check_stills(const LtnPreview *self, const LtnExcerpt *excerpt, GError **error) {
  g_autoptr(GPtrArray) ends = ltn_excerpt_list_ends(excerpt);
  g_autoptr(LtnStills) stills = ltn_stills_new(excerpt->closure, self->head.feed, ends, error);
  return stills != NULL;
}

static LtnExcerpt *cut(LtnPreview *self, const LtnFlow *flow, const char *compared,
                       const char *const *armed, LtnProblems *problems) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) ids = g_ptr_array_new();
  g_ptr_array_add(ids, self->watched);
  if (compared && ltn_flow_find(flow, compared))
    g_ptr_array_add(ids, (gpointer)compared);
  g_autoptr(LtnExcerpt) excerpt = ltn_flow_require(flow, self->watched, &error)
                                      ? ltn_excerpt_new(self->library, flow, ids, armed, problems)
                                      : NULL;
  gboolean ok = excerpt && is_fed(excerpt, &error) && open_sources(self, excerpt, &error) &&
                check_stills(self, excerpt, &error);
  ltn_problems_take(problems, &error);
  return ok ? g_steal_pointer(&excerpt) : NULL;
}

void ltn_preview_update(LtnPreview *preview, const LtnFlow *flow, const char *watched,
                        const char *compared, const char *const *armed) {
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_free(preview->watched);
  preview->watched = g_strdup(watched);
  g_autoptr(LtnExcerpt) excerpt = cut(preview, flow, compared, armed, problems);
  /* A recording ends when it is disarmed, even if the edit that says so is wrong. */
  ltn_recorder_keep(preview->recorder, armed);
  if (ltn_excerpt_equal(excerpt, preview->refused)) {
    tell(preview);
    return;
  }
  ltn_excerpt_keep(&preview->refused, NULL);
  gboolean same = is_running(preview) && ltn_excerpt_equal(excerpt, preview->live);
  ltn_excerpt_keep(&preview->wanted, same ? preview->live : excerpt);
  if (excerpt && !same) {
    g_clear_error(&preview->restarted);
    preview->distrust = 0;
    promote(preview);
    return;
  }
  /* A mistake does not close the sources, but a camera must not stay on once nothing shows it. */
  if (!excerpt && preview->head.feed && ltn_feed_info(preview->head.feed)->has_camera &&
      !has_camera(preview, flow))
    stop(preview);
  report(preview, problems);
}

/* What names no node is laid to the one that was changed last. */
static void refuse(LtnPreview *self, LtnShot *shot) {
  const GError *first = shot->problems->pdata[0];
  const char *suspect = ltn_excerpt_first_change(shot->excerpt, self->good) ?: self->watched;
  if (first->code != LTN_ERROR_IO) {
    ltn_error_locate((GError **)&shot->problems->pdata[0], (LtnPlace){.node = suspect});
    ltn_excerpt_keep(&self->refused, shot->excerpt);
  }
  if (self->wanted == shot->excerpt)
    ltn_excerpt_keep(&self->wanted, NULL);
}

static gboolean has_died(const LtnShot *shot) {
  return g_error_matches(shot->problems->pdata[0], LTN_ERROR, LTN_ERROR_DEVICE);
}

/* An understudy that is out of order must not keep edits from being shown. */
static void take_trial(LtnPreview *self, LtnShot *shot) {
  gboolean at_fault = shot->problems->len > 0 && !has_died(shot) &&
                      !g_error_matches(shot->problems->pdata[0], LTN_ERROR, LTN_ERROR_IO);
  self->trying = FALSE;
  if (!self->wanted || self->wanted == self->live || !self->head.feed)
    return;
  if (at_fault && ltn_excerpt_equal(self->wanted, shot->excerpt)) {
    refuse(self, shot);
    ltn_excerpt_keep(&self->wanted, NULL);
    report(self, shot->problems);
  } else if (!at_fault && ltn_excerpt_alike(self->wanted, shot->excerpt)) {
    go_live(self, self->wanted);
  } else {
    promote(self);
  }
}

static void take_failure(LtnPreview *self, LtnShot *shot) {
  self->stale = TRUE;
  if (shot->excerpt != self->live ||
      g_error_matches(shot->problems->pdata[0], LTN_ERROR, LTN_ERROR_CANCELLED))
    return;
  if (has_died(shot) && self->distrust == 0) {
    self->distrust = FRAMES_TO_TRUST;
    g_clear_error(&self->restarted);
    self->restarted = ltn_error_new(LTN_ERROR_DEVICE, (LtnPlace){.node = self->watched},
                                    "the preview's worker died, and was started again");
    tell(self);
    return;
  }
  refuse(self, shot);
  if (self->good && self->good != self->live)
    go_live(self, self->good);
  else
    self->stalled = TRUE;
  report(self, shot->problems);
}

static void take_picture(LtnPreview *self, LtnShot *shot) {
  gboolean is_news = self->good != shot->excerpt || shot->renderer ||
                     !ltn_problems_equal(shot->offline, self->offline);
  if (!self->live)
    return;
  /* With other sources, there is no going back to it. */
  if (shot->excerpt == self->live || ltn_playhead_serves(&self->head, shot->excerpt))
    ltn_excerpt_keep(&self->good, shot->excerpt);
  if (shot->renderer) {
    g_free(self->renderer);
    self->renderer = g_strdup(shot->renderer);
  }
  self->distrust -= self->distrust > 0;
  self->wire = ltn_parcels_at(shot->outputs, 0)->wire;
  self->unmeasured = shot->planned || (self->unmeasured && !shot->measure);
  if (shot->planned)
    self->measure_due = g_get_monotonic_time() + MEASURE_INTERVAL;
  self->voice->shown(shot, &self->head, self->data);
  if (shot->excerpt == self->wanted) {
    ltn_recorder_follow(self->recorder, shot->excerpt);
    g_ptr_array_set_size(self->problems, 0);
  }
  if (ltn_recorder_take(self->recorder, shot, &self->head))
    self->stale = TRUE;
  else if (shot->excerpt == self->live)
    self->holding = FALSE;
  g_ptr_array_set_size(self->offline, 0);
  ltn_problems_extend(self->offline, shot->offline);
  if (is_news)
    tell(self);
}

void ltn_preview_take(LtnPreview *preview, LtnShot *shot) {
  if (shot->epoch != preview->epoch)
    return;
  if (shot->purpose == PURPOSE_TRIAL) {
    take_trial(preview, shot);
    return;
  }
  preview->flying--;
  if (shot->purpose == PURPOSE_STILL)
    ltn_recorder_take_still(preview->recorder, shot);
  else if (shot->problems->len > 0)
    take_failure(preview, shot);
  else
    take_picture(preview, shot);
}

/* A flow that failed is given another chance, since the cause may have been its time or its place.
 */
static void retry(LtnPreview *self) {
  if (!self->stalled || !self->live)
    return;
  if (!self->wanted && (!self->refused || self->refused == self->live))
    ltn_excerpt_keep(&self->wanted, self->live);
  ltn_excerpt_keep(&self->refused, NULL);
  go_live(self, self->live);
}

static void drop_rigs(LtnPreview *self) {
  ltn_recorder_drop_still(self->recorder);
  g_clear_pointer(&self->rig, ltn_rig_free);
  g_clear_pointer(&self->understudy, ltn_rig_free);
  g_clear_pointer(&self->renderer, g_free);
  self->epoch++;
  self->flying = self->frames_drawn = 0;
  self->trying = FALSE;
}

void ltn_preview_run_on(LtnPreview *preview, LtnExecutor *executor, LtnExecutor *understudy,
                        gboolean distant) {
  drop_rigs(preview);
  preview->executor = executor;
  preview->rig = ltn_rig_new(executor, preview->voice->drawn, preview->data);
  if (understudy)
    preview->understudy = ltn_rig_new(understudy, preview->voice->drawn, preview->data);
  preview->distant = distant;
  preview->distrust = 0;
  g_clear_error(&preview->restarted);
  if (preview->refused && preview->live)
    ltn_excerpt_keep(&preview->wanted, preview->refused);
  ltn_excerpt_keep(&preview->refused, NULL);
  retry(preview);
  if (preview->live)
    go_live(preview, preview->wanted ?: preview->live);
}

void ltn_preview_set_mode(LtnPreview *preview, const LtnPreviewMode *mode) {
  if (mode->reduction != preview->mode.reduction || (mode->playing && !preview->mode.playing))
    retry(preview);
  preview->stale |=
      mode->reduction != preview->mode.reduction || mode->exact != preview->mode.exact;
  preview->mode = *mode;
}

void ltn_preview_seek(LtnPreview *preview, gint64 index) {
  preview->target = MAX(index, 0);
  preview->steps = 0;
  retry(preview);
}

void ltn_preview_step(LtnPreview *preview, int frames) {
  gint64 here = preview->target >= 0 ? preview->target : preview->head.stamp.index;
  preview->steps += frames;
  if (preview->steps < 0)
    ltn_preview_seek(preview, here + preview->steps);
}

void ltn_preview_save_frame(LtnPreview *preview, const char *path) {
  g_free(preview->save_path);
  preview->save_path = g_strdup(path);
}

/* Of the range, and only while playing. */
static gboolean play_on(LtnPreview *self, gboolean *moved, GError **error) {
  LtnPlayhead *head = &self->head;
  gboolean ended = head->seekable && self->mode.end >= 0 && head->stamp.index + 1 >= self->mode.end;
  if (!ended && !ltn_playhead_advance(head, &ended, error))
    return FALSE;
  *moved = !ended || (head->seekable && (self->mode.looping || self->at_end));
  self->at_end = !*moved;
  if (self->at_end) {
    self->mode.playing = FALSE;
    self->voice->paused(self->data);
  }
  self->reset |= ended && *moved;
  return !(ended && *moved) || ltn_playhead_go(head, self->mode.first, error);
}

/* A flow that cannot keep up slows down, and does not hurry afterwards. */
static void set_due(LtnPreview *self, gint64 now) {
  LtnStamp length = {.ticks = MAX(self->head.stamp.duration, 1), .tick = self->head.stamp.tick};
  gint64 duration = (gint64)(ltn_stamp_seconds(&length) * G_USEC_PER_SEC);
  self->due = (now >= self->due && now - self->due < duration ? self->due : now) + duration;
  if (ltn_feed_info(self->head.feed)->clock_is_camera)
    self->due = 0;
}

static gboolean move(LtnPreview *self, gint64 now, gboolean *moved, GError **error) {
  gboolean ended = FALSE;
  gint64 target = self->target;
  *moved = TRUE;
  if (target >= 0 || !self->head.has_frame) {
    self->reset |= target >= 0;
    self->target = -1;
    self->at_end = FALSE;
    return ltn_playhead_go(&self->head, target >= 0 ? target : self->head.stamp.index, error);
  }
  if (self->steps > 0 && !self->holding) {
    self->steps--;
    gboolean ok = ltn_playhead_advance(&self->head, &ended, error);
    *moved = !ended;
    return ok;
  }
  *moved = FALSE;
  return !self->mode.playing || self->holding || now < self->due || play_on(self, moved, error);
}

static void draw(LtnPreview *self, gint64 now, gboolean moved) {
  LtnShot *shot = shoot(self, self->live, PURPOSE_PICTURE);
  if (!self->stale && !moves(self) &&
      !(self->unmeasured && self->mode.measuring && now >= self->measure_due)) {
    self->voice->shown(shot, &self->head, self->data);
    ltn_shot_free(shot);
    return;
  }
  shot->reset = self->reset;
  shot->measure =
      self->mode.measuring && (now >= self->measure_due || !self->mode.playing || !moves(self));
  if (shot->measure)
    self->measure_due = now + MEASURE_INTERVAL;
  shot->moved = moved;
  ltn_recorder_ask(self->recorder, shot);
  self->stale = self->reset = FALSE;
  self->flying++;
  ltn_rig_draw(self->rig, shot);
  if (++self->frames_drawn == FRAMES_TO_REHEARSAL && self->mode.playing && moves(self))
    try_out(self, self->live);
}

static void save_frame(LtnPreview *self) {
  g_autofree char *path = g_steal_pointer(&self->save_path);
  g_autoptr(GError) error = ltn_error_new(LTN_ERROR_INVALID, LTN_NOWHERE, "there is no picture");
  g_autoptr(LtnShot) shot =
      is_running(self) && self->good ? shoot(self, self->good, PURPOSE_STILL) : NULL;
  if (!shot) {
    self->voice->written(NULL, path, error, self->data);
  } else if (ltn_recorder_ask_still(self->recorder, shot, path, &self->wire, &self->head)) {
    self->flying++;
    ltn_rig_draw(self->rig, g_steal_pointer(&shot));
  }
}

static gint64 next_work(const LtnPreview *self) {
  guint room = self->distant && self->mode.playing && !self->holding
                   ? ltn_executor_depth(self->executor)
                   : 1;
  if (!is_running(self) || self->flying >= room || self->save_path)
    return G_MAXINT64;
  if (self->stale || self->target >= 0 || self->steps > 0)
    return 0;
  if (self->mode.playing)
    return self->due;
  return self->unmeasured && self->mode.measuring ? self->measure_due : G_MAXINT64;
}

gint64 ltn_preview_work(LtnPreview *preview) {
  gint64 now = g_get_monotonic_time();
  if (preview->save_path && preview->flying == 0)
    save_frame(preview);
  if (next_work(preview) > now)
    return next_work(preview);
  g_autoptr(GError) error = NULL;
  gboolean moved = FALSE;
  if (!move(preview, now, &moved, &error)) {
    stop(preview);
    preview->head.stamp = (LtnStamp){0};
    report_error(preview, &error);
    return G_MAXINT64;
  }
  if (moved)
    set_due(preview, now);
  if (moved || preview->stale || (preview->unmeasured && preview->mode.measuring))
    draw(preview, now, moved);
  return next_work(preview);
}

LtnPreview *ltn_preview_new(const LtnPreviewVoice *voice, gpointer data,
                            GCancellable *cancellable) {
  LtnPreview *preview = g_new0(LtnPreview, 1);
  *preview = (LtnPreview){voice,
                          data,
                          ltn_library_new(),
                          .head.media = {cancellable, .patient = TRUE},
                          .recorder = ltn_recorder_new(voice->written, data),
                          .target = -1,
                          .problems = ltn_problems_new(),
                          .offline = ltn_problems_new()};
  return preview;
}

void ltn_preview_free(LtnPreview *preview) {
  drop_rigs(preview);
  ltn_preview_forget(preview);
  ltn_recorder_free(preview->recorder);
  ltn_library_free(preview->library);
  g_ptr_array_unref(preview->problems);
  g_ptr_array_unref(preview->offline);
  g_free(preview->watched);
  g_free(preview->save_path);
  g_free(preview);
}
