/* Runs a preview on a thread. Wishes go to it and news comes back, and of each only the newest
 * counts, so neither side ever waits for the other or falls behind. */
#include "ltn-player.h"

#include "ltn-preview.h"

typedef struct {
  LtnFlow *flow; /* NULL if there is no edit to take on. */
  char *watched;
  gboolean playing;
  gboolean rewind;
} Wishes;

typedef struct {
  gboolean has_frame;
  LtnFrame *frame;
  LtnStamp stamp;
  LtnProblems *problems; /* NULL if the status is not new. */
  LtnProblems *notes;
  char *clock;
  char *renderer;
} News;

struct _LtnPlayer {
  GObject parent;
  LtnExecutor *executor;
  GCancellable *quit;
  GThread *thread;
  GSource *courier;
  News shown;
  LtnView view;
  LtnPlayerStatus status;

  GMutex lock;
  GCond wished;
  Wishes wishes;
  News news;
};

G_DEFINE_FINAL_TYPE(LtnPlayer, ltn_player, G_TYPE_OBJECT)

static guint frame_signal, status_signal;

static void set_frame(News *news, LtnFrame *frame, LtnStamp stamp) {
  g_clear_pointer(&news->frame, ltn_frame_unref);
  news->has_frame = TRUE;
  news->frame = frame;
  news->stamp = stamp;
}

static void set_status(News *news, LtnProblems *problems, LtnProblems *notes, char *clock,
                       char *renderer) {
  g_clear_pointer(&news->notes, g_ptr_array_unref);
  g_clear_pointer(&news->problems, g_ptr_array_unref);
  g_free(news->clock);
  g_free(news->renderer);
  news->problems = problems;
  news->notes = notes;
  news->clock = clock;
  news->renderer = renderer;
}

static void post_frame(LtnPlayer *self, LtnFrame *frame, LtnStamp stamp) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  set_frame(&self->news, frame, stamp);
  g_source_set_ready_time(self->courier, 0);
}

static void post_status(LtnPlayer *self, const LtnPreview *preview, LtnProblems *problems) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  set_status(&self->news, problems, g_ptr_array_ref(ltn_preview_notes(preview)),
             g_strdup(ltn_preview_clock(preview)), g_strdup(ltn_preview_renderer(preview)));
  g_source_set_ready_time(self->courier, 0);
}

static gboolean bring_news(gpointer data) {
  g_autoptr(LtnPlayer) self = g_object_ref(data);
  g_mutex_lock(&self->lock);
  News news = self->news;
  self->news = (News){0};
  g_source_set_ready_time(self->courier, -1);
  g_mutex_unlock(&self->lock);

  if (news.has_frame)
    set_frame(&self->shown, news.frame, news.stamp);
  if (news.problems) {
    set_status(&self->shown, news.problems, news.notes, news.clock, news.renderer);
    g_signal_emit(self, status_signal, 0);
  }
  if (news.has_frame)
    g_signal_emit(self, frame_signal, 0);
  return G_SOURCE_CONTINUE;
}

static gboolean dispatch_courier(GSource *source, GSourceFunc callback, gpointer data) {
  return callback(data);
}

/* Waits for a wish or, if there is anything to play, until @due. */
static Wishes await_wishes(LtnPlayer *self, gboolean ready, gint64 due) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  while (!self->wishes.flow && !self->wishes.rewind && !g_cancellable_is_cancelled(self->quit)) {
    if (!ready || !self->wishes.playing)
      g_cond_wait(&self->wished, &self->lock);
    else if (!g_cond_wait_until(&self->wished, &self->lock, due))
      break;
  }
  Wishes wishes = self->wishes;
  self->wishes = (Wishes){.playing = wishes.playing};
  return wishes;
}

/* A flow that cannot keep up slows down, and does not hurry afterwards. */
static gint64 next_due(gint64 due, gint64 began, const LtnStamp *stamp) {
  LtnStamp length = {.ticks = MAX(stamp->duration, 1), .tick = stamp->tick};
  gint64 duration = (gint64)(ltn_stamp_seconds(&length) * G_USEC_PER_SEC);
  return (began >= due && began - due < duration ? due : began) + duration;
}

static void take_turn(LtnPlayer *self, LtnPreview *preview, const Wishes *wishes, gint64 *due) {
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnProblems) old_notes = g_ptr_array_ref(ltn_preview_notes(preview));
  gboolean changed =
      wishes->flow && ltn_preview_update(preview, wishes->flow, wishes->watched, problems);
  if (wishes->flow && !wishes->watched)
    post_frame(self, NULL, (LtnStamp){0});

  gint64 now = g_get_monotonic_time();
  LtnPreviewMove move = wishes->playing && now >= *due ? LTN_PREVIEW_NEXT : LTN_PREVIEW_SAME;
  if (wishes->rewind)
    move = LTN_PREVIEW_FIRST;
  if (ltn_preview_is_ready(preview) && (changed || move != LTN_PREVIEW_SAME)) {
    LtnStamp stamp;
    LtnFrame *frame = ltn_preview_draw(preview, move, &stamp, problems);
    if (frame)
      post_frame(self, frame, stamp);
    if (frame && move != LTN_PREVIEW_SAME)
      *due = ltn_preview_paces_itself(preview) ? 0 : next_due(*due, now, &stamp);
  }
  if (wishes->flow || problems->len > 0 || ltn_preview_notes(preview) != old_notes)
    post_status(self, preview, g_steal_pointer(&problems));
}

static void clear_wishes(Wishes *wishes) {
  g_clear_pointer(&wishes->flow, ltn_flow_free);
  g_clear_pointer(&wishes->watched, g_free);
}

static gpointer play(gpointer data) {
  LtnPlayer *self = data;
  LtnPreview *preview = ltn_preview_new(self->executor, self->quit);
  gint64 due = 0;
  while (!g_cancellable_is_cancelled(self->quit)) {
    Wishes wishes = await_wishes(self, ltn_preview_is_ready(preview), due);
    take_turn(self, preview, &wishes, &due);
    clear_wishes(&wishes);
  }
  ltn_preview_free(preview);
  return NULL;
}

static void clear_news(News *news) {
  set_frame(news, NULL, (LtnStamp){0});
  set_status(news, NULL, NULL, NULL, NULL);
}

static void ltn_player_finalize(GObject *object) {
  LtnPlayer *self = LTN_PLAYER(object);
  g_cancellable_cancel(self->quit);
  ltn_player_set_playing(self, FALSE);
  g_thread_join(self->thread);
  g_source_destroy(self->courier);
  g_source_unref(self->courier);
  clear_wishes(&self->wishes);
  clear_news(&self->news);
  clear_news(&self->shown);
  g_object_unref(self->quit);
  g_object_unref(self->executor);
  g_cond_clear(&self->wished);
  g_mutex_clear(&self->lock);
  G_OBJECT_CLASS(ltn_player_parent_class)->finalize(object);
}

static guint add_signal(const char *name) {
  return g_signal_new(name, LTN_TYPE_PLAYER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                      0);
}

static void ltn_player_class_init(LtnPlayerClass *class) {
  G_OBJECT_CLASS(class)->finalize = ltn_player_finalize;
  frame_signal = add_signal("frame");
  status_signal = add_signal("status");
  add_signal("nodes");
}

static void ltn_player_init(LtnPlayer *self) {
  static GSourceFuncs courier = {.dispatch = dispatch_courier};
  g_mutex_init(&self->lock);
  g_cond_init(&self->wished);
  self->quit = g_cancellable_new();
  self->wishes.playing = TRUE;
  self->shown.problems = ltn_problems_new();
  self->shown.notes = ltn_problems_new();
  self->courier = g_source_new(&courier, sizeof(GSource));
  g_source_set_callback(self->courier, bring_news, self, NULL);
  g_source_attach(self->courier, g_main_context_get_thread_default());
}

LtnPlayer *ltn_player_new(LtnExecutor *executor) {
  LtnPlayer *self = g_object_new(LTN_TYPE_PLAYER, NULL);
  self->executor = g_object_ref(executor);
  self->thread = g_thread_new("lateen-play", play, self);
  return self;
}

void ltn_player_show(LtnPlayer *player, const LtnFlow *flow, const char *watched) {
  LtnFlow *copy = flow ? ltn_flow_copy(flow) : ltn_flow_new(NULL);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&player->lock);
  clear_wishes(&player->wishes);
  player->wishes.flow = copy;
  player->wishes.watched = flow ? g_strdup(watched) : NULL;
  g_cond_signal(&player->wished);
}

void ltn_player_set_playing(LtnPlayer *player, gboolean playing) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&player->lock);
  player->wishes.playing = playing;
  g_cond_signal(&player->wished);
}

void ltn_player_rewind(LtnPlayer *player) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&player->lock);
  player->wishes.rewind = TRUE;
  g_cond_signal(&player->wished);
}

const LtnView *ltn_player_view(LtnPlayer *player) {
  player->view = (LtnView){.watched.frame = player->shown.frame, .stamp = player->shown.stamp};
  return &player->view;
}

const LtnPlayerStatus *ltn_player_status(LtnPlayer *player) {
  const News *shown = &player->shown;
  player->status = (LtnPlayerStatus){shown->problems, shown->problems, shown->notes,
                                     .clock = shown->clock, shown->renderer};
  return &player->status;
}

void ltn_player_run_on(LtnPlayer *player, LtnExecutor *executor, LtnExecutor *understudy,
                       gboolean distant) {
}

void ltn_player_sketch_on(LtnPlayer *player, LtnExecutor *executor) {
}

void ltn_player_set_visible(LtnPlayer *player, const char *const *ids, LtnSize box) {
}

LtnNodeReport ltn_player_report(LtnPlayer *player, const char *id) {
  return (LtnNodeReport){.milliseconds = -1};
}
