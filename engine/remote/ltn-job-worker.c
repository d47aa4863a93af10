/* Renders tasks through an executor that tells the server's watchdog what it is doing. */
#include "ltn-job-worker.h"

#include "ltn-camera.h"
#include "ltn-closed.h"
#include "ltn-confine.h"
#include "ltn-file.h"
#include "ltn-job-order.h"
#include "ltn-piece.h"

#include <sys/prctl.h>

enum {
  ASK_MICROSECONDS = 50000,
  MOST_WARNINGS = 20,
};

const LtnField ltn_beat_fields[] = {
    LTN_FIELD(LtnBeat, compiling, BOOL),
    LTN_FIELD(LtnBeat, drawing, BOOL),
    LTN_FIELD(LtnBeat, waits, BOOL),
    LTN_FIELD(LtnBeat, frames, INT64, 0, LTN_FIELD_HUGE),
    LTN_FIELD(LtnBeat, total, INT64, 0, LTN_FIELD_HUGE),
    {0},
};

G_DECLARE_FINAL_TYPE(LtnWatched, ltn_watched, LTN, WATCHED, LtnExecutor)

/* It lives as long as the process. */
struct _LtnWatched {
  LtnExecutor parent;
  LtnExecutor *gl;
  LtnChannel *channel;
  GMutex lock;
  GQueue underway; /* The LtnRequestKind of each request without a reply. */
  gboolean prepared;
  gint64 asked;
  gint64 frames, total;
  GPtrArray *warnings;
};

G_DEFINE_FINAL_TYPE(LtnWatched, ltn_watched, LTN_TYPE_EXECUTOR)

/* With the lock. */
static void beat(LtnWatched *self, gboolean waits) {
  LtnRequestKind kind = GPOINTER_TO_INT(g_queue_peek_head(&self->underway));
  gboolean busy = self->underway.length > 0;
  gboolean compiling = busy && (kind == LTN_REQUEST_LOAD || kind == LTN_REQUEST_PREPARE);
  LtnBeat sign = {compiling, busy && !compiling, waits, self->frames, self->total};
  g_autoptr(JsonNode) message = ltn_message_of("beat", ltn_beat_fields, &sign);
  if (!ltn_channel_send(self->channel, message, NULL, NULL))
    _exit(EXIT_SUCCESS);
}

static void pass_on(LtnWatched *self, LtnRequest *request) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  g_queue_push_tail(&self->underway, GINT_TO_POINTER(request->kind));
  if (self->underway.length == 1)
    beat(self, FALSE);
  ltn_executor_send(self->gl, request);
}

static void ask_to_go_on(LtnWatched *self) {
  if (g_get_monotonic_time() - self->asked < ASK_MICROSECONDS)
    return;
  g_mutex_lock(&self->lock);
  beat(self, TRUE);
  g_mutex_unlock(&self->lock);
  g_autoptr(JsonNode) go = ltn_channel_receive(self->channel, NULL, NULL);
  if (!go)
    _exit(EXIT_SUCCESS);
  self->asked = g_get_monotonic_time();
}

/* Compiling is done apart from the first frame, so that it does not count as one. */
static void send_request(LtnExecutor *executor, LtnRequest *request) {
  LtnWatched *self = LTN_WATCHED(executor);
  if (request->kind == LTN_REQUEST_SUBMIT && !self->prepared) {
    LtnRequest *prepare = ltn_request_copy(request);
    prepare->kind = LTN_REQUEST_PREPARE;
    pass_on(self, prepare);
  }
  self->prepared = request->kind == LTN_REQUEST_SUBMIT;
  if (self->prepared)
    ask_to_go_on(self);
  pass_on(self, request);
}

static gpointer pass_back(gpointer data) {
  LtnWatched *self = data;
  for (LtnReply *reply; (reply = ltn_executor_receive(self->gl, NULL));) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_queue_pop_head(&self->underway);
    beat(self, FALSE);
    if (reply->kind == LTN_REQUEST_PREPARE)
      ltn_reply_free(reply);
    else
      ltn_executor_deliver(LTN_EXECUTOR(self), reply);
  }
  return NULL;
}

static void cancel_requests(LtnExecutor *executor) {
  ltn_executor_cancel(LTN_WATCHED(executor)->gl);
}

static void ltn_watched_class_init(LtnWatchedClass *class) {
  LTN_EXECUTOR_CLASS(class)->send = send_request;
  LTN_EXECUTOR_CLASS(class)->cancel = cancel_requests;
}

static void ltn_watched_init(LtnWatched *self) {
  g_mutex_init(&self->lock);
  self->warnings = g_ptr_array_new_with_free_func(g_free);
}

static void note_progress(gint64 done, gint64 total, gpointer data) {
  LtnWatched *self = data;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  self->frames = done;
  self->total = MAX(total, 0);
}

static void note_warning(const char *message, gpointer data) {
  LtnWatched *self = data;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  if (self->warnings->len < MOST_WARNINGS)
    g_ptr_array_add(self->warnings, g_utf8_make_valid(message, -1));
}

/* Whatever the flow says, these are the only paths that there are. */
static gboolean give_paths(LtnClosure *closure, const LtnJobOrder *order, int task,
                           GError **error) {
  g_hash_table_remove_all(closure->paths);
  for (guint i = 0; i < order->sources->len; i++) {
    const LtnJobSource *source = &g_array_index(order->sources, LtnJobSource, i);
    if (source->task == 0 || source->task == task)
      g_hash_table_insert(closure->paths, g_strdup(source->node),
                          ltn_job_order_input_path((int)i, source->name));
  }
  for (guint i = 0; i < closure->graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(closure->graph, i);
    if (ltn_is_camera(&vertex->settings))
      return ltn_fail(error, LTN_ERROR_UNSUPPORTED, ltn_closure_place(closure, vertex),
                      "a job cannot use a camera");
    if (ltn_vertex_is(vertex, LTN_UNIT_SINK))
      g_hash_table_remove(closure->paths, vertex->node->id);
  }
  for (guint i = 0; i < order->sinks->len; i++)
    g_hash_table_insert(closure->paths, g_strdup(g_array_index(order->sinks, LtnJobSink, i).node),
                        ltn_job_order_output_path(order, i));
  return TRUE;
}

static void render(LtnWatched *self, const LtnClosure *closure, const LtnJobOrder *order, int task,
                   LtnResult *result) {
  LtnRenderOptions options = ltn_job_order_options(order);
  options.media.warn = note_warning;
  options.progress = note_progress;
  options.media.warn_data = options.progress_data = self;
  LtnPiece piece = ltn_job_order_piece(order, task);
  g_auto(LtnRenderStats) stats = {0};
  note_progress(0, 0, self);
  if (order->split)
    ltn_piece_render(closure, LTN_EXECUTOR(self), &options, &piece, LTN_JOB_PIECE, &stats,
                     result->problems);
  else
    ltn_render(closure, LTN_EXECUTOR(self), &options, &stats, result->problems);
  /* A job that waits for its next turn holds no textures. */
  ltn_executor_send(LTN_EXECUTOR(self), ltn_request_new(LTN_REQUEST_FINISH));
  ltn_reply_free(ltn_executor_receive(LTN_EXECUTOR(self), NULL));
  result->frames = stats.frames;
  result->passes = (int)stats.passes;
  result->backend = g_steal_pointer(&stats.backend);
  g_ptr_array_add(self->warnings, NULL);
  result->warnings = (GStrv)g_ptr_array_steal(self->warnings, NULL);
}

static gboolean do_task(LtnWatched *self, const LtnJobOrder *order, LtnClosure **closure,
                        GError **error) {
  g_autoptr(JsonNode) request = ltn_channel_receive(self->channel, NULL, error);
  g_autoptr(LtnJobWords) words = request ? ltn_job_words_from_json(request, error) : NULL;
  if (!words)
    return FALSE;
  g_autoptr(LtnResult) result = ltn_result_new();
  g_autoptr(GError) refusal = NULL;
  *closure = *closure ?: ltn_closure_from_text(order->flow, result->problems);
  if (*closure && give_paths(*closure, order, words->task, &refusal))
    render(self, *closure, order, words->task, result);
  ltn_problems_take(result->problems, &refusal);
  g_autoptr(JsonNode) answer = ltn_result_to_json(result);
  return ltn_channel_send(self->channel, answer, NULL, error);
}

static void do_tasks(LtnWatched *self, GError **error) {
  g_autoptr(JsonNode) message = ltn_channel_receive(self->channel, NULL, error);
  g_autoptr(LtnJobOrder) order =
      message ? ltn_job_order_from_json(ltn_json_member(message, "order"), error) : NULL;
  g_autoptr(LtnClosure) closure = NULL;
  g_thread_unref(g_thread_new("lateen-replies", pass_back, self));
  ltn_worker_look_out(self->channel, self->gl);
  while (order && do_task(self, order, &closure, error))
    continue;
}

void ltn_job_work(LtnChannel *channel, const LtnWorkerOptions *options, GError **error) {
  const char *const readable[] = {LTN_JOB_INPUTS,
                                  options->job.files,
                                  "/etc/fonts",
                                  "/usr/share/fonts",
                                  "/usr/share/fontconfig",
                                  "/usr/local/share/fonts",
                                  "/var/cache/fontconfig",
                                  NULL};
  const char *const writable[] = {LTN_JOB_WORK, options->cache, NULL};
  LtnConfinement confinement = {options->memory, options->job.quota, readable, writable};
  if (chdir(options->job.folder) != 0) {
    ltn_file_fail(error, NULL, "enter the job's folder");
    return;
  }
  if (options->confined && !ltn_confine_files(&confinement, error))
    return;
  /* A shader that never ends would not notice that the server has gone. */
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  LtnWatched *self = g_object_new(ltn_watched_get_type(), NULL);
  self->channel = channel;
  self->gl = ltn_worker_start_gl(options->device);
  if (!options->confined || ltn_confine_calls(error))
    do_tasks(self, error);
}
