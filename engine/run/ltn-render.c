/* A reader thread sends frames to the executor, and the caller's thread writes its replies. */
#include "ltn-render.h"

#include "ltn-camera.h"
#include "ltn-pack.h"
#include "ltn-reduce.h"
#include "ltn-stills.h"
#include "ltn-text.h"

enum {
  LOCAL_DEPTH = 4,
};

typedef struct {
  const LtnClosure *closure;
  const LtnRenderOptions *options;
  LtnExecutor *executor;
  LtnRenderStats *stats;
  LtnProblems *problems;

  GCancellable *stop_reading;
  GCancellable *stop_writing; /* NULL in a live run, which a cancel only ends. */
  LtnFeed *feed;
  GPtrArray *ends;  /* LtnVertex */
  GPtrArray *sinks; /* Of the streams. */
  GArray *outputs;
  LtnStills *stills;
  GArray *folds;
  gint64 limit;   /* Frames to read at most, or -1. */
  gint64 reached; /* How many have been read, or left out to keep time. */
  gboolean live;
  gboolean real_time; /* There is a camera at one end. */

  GAsyncQueue *room;    /* A token for each frame that may be read. */
  GAsyncQueue *pending; /* The stamp of each frame that was sent, and last one of index -1. */
  GError *read_error;
} Render;

void ltn_render_stats_clear(LtnRenderStats *stats) {
  g_free(stats->backend);
  g_free(stats->renderer);
  *stats = (LtnRenderStats){0};
}

static void warn_of_unwired_units(const Render *render) {
  const LtnGraph *graph = render->closure->graph;
  g_autofree gboolean *needed = ltn_setup_needed(graph, render->ends);
  for (guint i = 0; i < graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(graph, i);
    if (!needed[i] || ltn_unit_count_wired(vertex->settings.unit) == 0 ||
        vertex->inputs[0].vertex || ltn_unit_input(vertex->settings.unit, 0)->unread)
      continue;
    ltn_setup_warn(&render->options->media, ltn_closure_place(render->closure, vertex),
                   "its first input has no wire, and reads as transparent black");
  }
}

/* Sinks spare the files that are open. This also spares those of sources that nothing reads. */
static gboolean check_spares_inputs(const LtnClosure *closure, const char *output, GError **error) {
  const char *id = g_file_test(output, G_FILE_TEST_IS_REGULAR)
                       ? ltn_closure_find_user(closure, output, FALSE)
                       : NULL;
  return !id ||
         ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(output),
                  "writing it would replace the input of node '%s'; name another output", id);
}

gboolean ltn_render_check_paths(const LtnClosure *closure, GError **error) {
  g_autoptr(GPtrArray) ends = ltn_setup_find(closure, LTN_UNIT_SINK);
  g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < ends->len; i++) {
    const char *path = ltn_closure_path(closure, ends->pdata[i]);
    LtnPlace place = ltn_closure_place(closure, ends->pdata[i]);
    if (ltn_closure_lacks_path(closure, ends->pdata[i]))
      return ltn_fail(error, LTN_ERROR_INVALID, place,
                      "it has no file to write; set its path, or give one with -o");
    if (!path || g_str_equal(path, "/dev/null"))
      continue;
    if (!g_hash_table_add(taken, ltn_path_target(path)))
      return ltn_fail(error, LTN_ERROR_INVALID, place, "another sink also writes %s", path);
    if (!check_spares_inputs(closure, path, error))
      return FALSE;
  }
  return ends->len > 0 || ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                                   "the flow has no sink; add a file-sink node");
}

static gboolean publishes_camera(const Render *render) {
  for (guint i = 0; i < render->ends->len; i++)
    if (ltn_is_camera(&((LtnVertex *)render->ends->pdata[i])->settings))
      return TRUE;
  return FALSE;
}

static gboolean open_sources(Render *render, GError **error) {
  const LtnRenderOptions *options = render->options;
  LtnMediaContext reading = options->media;
  reading.cancellable = render->stop_reading;
  reading.hardware = &render->stats->hardware;
  render->feed = ltn_feed_new(render->closure, render->ends, FALSE, &reading, error);
  if (!render->feed ||
      !(render->stills = ltn_stills_new(render->closure, render->feed, render->ends, error)))
    return FALSE;
  LtnSource *clock = ltn_feed_info(render->feed)->clock;
  render->real_time = ltn_feed_info(render->feed)->has_camera || publishes_camera(render);
  render->live = render->real_time || (clock && ltn_source_info(clock)->live);
  render->stop_writing = render->live ? NULL : options->media.cancellable;
  if (!ltn_setup_find_limit(options, clock || render->live, &render->limit, error))
    return FALSE;
  if (render->real_time)
    ltn_feed_keep_pace(render->feed, options->has_range ? options->end - 1 : -1);
  return TRUE;
}

static gboolean open_sinks(Render *render, const LtnReply *loaded, GError **error) {
  LtnMediaContext writing = render->options->media;
  writing.cancellable = render->stop_writing;
  writing.hardware = &render->stats->hardware;
  for (guint i = 0; i < render->ends->len; i++) {
    const LtnVertex *end = render->ends->pdata[i];
    if (ltn_stills_has(render->stills, end))
      continue;
    LtnSinkInput input =
        ltn_setup_stream_input(render->options, render->feed, loaded, end, render->limit);
    input.moving |= render->live;
    input.live = render->live;
    const char *path = ltn_closure_path(render->closure, end);
    LtnSpool *spool = render->options->spool;
    LtnSink *sink = spool ? ltn_pack_sink(spool, render->sinks->len, path, &end->settings, &input,
                                          &writing, error)
                          : ltn_sink_open(path, &end->settings, &input, &writing, error);
    if (!sink)
      return FALSE;
    g_ptr_array_add(render->sinks, sink);
    ltn_parcels_add(render->outputs, end->node->id)->format = *ltn_sink_format(sink);
  }
  ltn_reduce_add_folds(render->closure, render->folds);
  return render->options->partials ||
         ltn_stills_open(render->stills, render->options, loaded, &writing, error);
}

static LtnReply *call(Render *render, LtnRequest *request) {
  return ltn_executor_call(render->executor, request, render->options->media.cancellable,
                           render->problems);
}

static gboolean set_up(Render *render, GError **error) {
  if (!(render->options->spool || ltn_render_check_paths(render->closure, error)) ||
      !ltn_setup_check_wired(render->closure, render->ends, error) || !open_sources(render, error))
    return FALSE;
  warn_of_unwired_units(render);
  LtnRequest *load = ltn_setup_load_request(render->closure, render->feed, render->options);
  g_autoptr(LtnReply) loaded = call(render, load);
  if (!loaded || !open_sinks(render, loaded, error))
    return FALSE;
  render->stats->backend = g_strdup(loaded->backend);
  render->stats->renderer = g_strdup(loaded->renderer);
  g_autoptr(LtnReply) reset = call(render, ltn_request_new(LTN_REQUEST_RESET));
  return reset != NULL;
}

static gboolean send_frame(Render *render) {
  LtnRequest *request = NULL;
  LtnStamp stamp;
  g_async_queue_pop(render->room);
  if (!ltn_check_cancelled(render->stop_reading, &render->read_error) ||
      !ltn_feed_next(render->feed, &request, &stamp, &render->read_error) || !request)
    return FALSE;
  render->reached = stamp.index + 1 - render->options->first;
  ltn_parcels_append(request->outputs, render->outputs);
  ltn_parcels_append(request->folds, render->folds);
  request->fold_mode = stamp.index < render->options->first ? LTN_FOLD_PREROLL : LTN_FOLD_FRAME;
  ltn_executor_send(render->executor, request);
  g_async_queue_push(render->pending, g_memdup2(&stamp, sizeof stamp));
  return TRUE;
}

static gpointer read_frames(gpointer data) {
  Render *render = data;
  gint64 start = MAX(render->options->first - render->options->preroll, 0);
  render->reached = start - render->options->first;
  if (ltn_feed_seek(render->feed, start, &render->read_error))
    while ((render->limit < 0 || render->reached < render->limit) && send_frame(render))
      continue;
  g_async_queue_push(render->pending, g_memdup2(&(LtnStamp){.index = -1}, sizeof(LtnStamp)));
  return NULL;
}

static gint64 expected_frames(const Render *render) {
  LtnSource *clock = ltn_feed_info(render->feed)->clock;
  gint64 whole = clock ? ltn_source_info(clock)->frames : -1;
  if (whole < 0)
    return render->limit;
  whole = MAX(whole - render->options->first, 1);
  return render->limit < 0 ? whole : MIN(whole, render->limit);
}

static gboolean write_frame(Render *render, const LtnStamp *stamp, GError **error) {
  g_autoptr(LtnReply) reply =
      ltn_executor_expect(render->executor, render->stop_writing, render->problems);
  if (!reply)
    return FALSE;
  if (render->real_time)
    g_async_queue_push(render->room, render);
  if (stamp->index < render->options->first)
    return TRUE;
  for (guint i = 0; i < render->sinks->len; i++)
    if (!ltn_sink_write(render->sinks->pdata[i], ltn_parcels_at(reply->outputs, i)->frame, stamp,
                        error))
      return FALSE;
  render->stats->passes = reply->passes ?: render->stats->passes;
  render->stats->frames++;
  if (render->options->progress)
    render->options->progress(render->stats->frames, expected_frames(render),
                              render->options->progress_data);
  return TRUE;
}

/* After a failure it goes on taking replies, so that the executor is left with none. */
static gboolean write_frames(Render *render, GError **error) {
  gboolean ok = TRUE;
  for (;;) {
    g_autofree LtnStamp *stamp = g_async_queue_pop(render->pending);
    if (stamp->index < 0)
      return ok;
    if (!ok) {
      LtnReply *unwanted = ltn_executor_receive(render->executor, render->stop_writing);
      g_clear_pointer(&unwanted, ltn_reply_free);
    } else if (!write_frame(render, stamp, error)) {
      ok = FALSE;
      g_cancellable_cancel(render->stop_reading);
      ltn_executor_cancel(render->executor);
    }
    if (!ok || !render->real_time)
      g_async_queue_push(render->room, render);
  }
}

static gboolean check_count(const Render *render, GError **error) {
  const LtnRenderOptions *options = render->options;
  gint64 limit = g_cancellable_is_cancelled(render->stop_reading) ? -1 : render->limit;
  return options->spool ||
         ltn_setup_check_count(options, render->feed, render->reached, limit, error);
}

/* In real time a frame that waits is delay, so the next is read only when the last has been drawn.
 * But what an executor wants beyond the usual is for a long link, on which a few must be under way.
 */
static guint frames_in_flight(const Render *render) {
  guint depth = ltn_executor_depth(render->executor);
  return render->real_time ? 1 + (MAX(depth, LOCAL_DEPTH) - LOCAL_DEPTH) / 3 : depth;
}

static gboolean run(Render *render, GError **error) {
  for (guint i = frames_in_flight(render); i > 0; i--)
    g_async_queue_push(render->room, render);
  GThread *reader = g_thread_new("lateen-read", read_frames, render);
  gboolean written = write_frames(render, error);
  g_thread_join(reader);
  if (!written)
    return FALSE;
  gboolean was_ended = !render->stop_writing && render->stats->frames > 0 &&
                       g_cancellable_is_cancelled(render->stop_reading);
  if (render->read_error && !was_ended) {
    g_propagate_error(error, g_steal_pointer(&render->read_error));
    return FALSE;
  }
  return check_count(render, error);
}

static gboolean conclude_folds(Render *render) {
  if (!render->options->partials)
    return ltn_stills_write(render->stills, render->executor, render->stop_writing,
                            render->problems);
  if (render->folds->len == 0 || render->stats->frames == 0)
    return TRUE;
  LtnRequest *gather = ltn_request_new(LTN_REQUEST_GATHER);
  ltn_parcels_append(gather->folds, render->folds);
  g_autoptr(LtnReply) reply = call(render, gather);
  if (reply)
    ltn_parcels_append(render->options->partials, reply->outputs);
  return reply != NULL;
}

static gboolean commit(Render *render, GError **error) {
  LtnSpool *spool = render->options->spool;
  gint64 frames = render->stats->frames;
  for (guint i = 0; i < render->sinks->len && (frames > 0 || !spool); i++)
    if (!ltn_sink_finish(render->sinks->pdata[i], error))
      return FALSE;
  if (spool && !ltn_pack_clock(spool, frames, ltn_feed_info(render->feed)->clock, error))
    return FALSE;
  if (!ltn_check_cancelled(render->stop_writing, error))
    return FALSE;
  for (guint i = 0; i < render->sinks->len; i++)
    if (!ltn_sink_commit(render->sinks->pdata[i], error))
      return FALSE;
  return ltn_stills_commit(render->stills, error);
}

static void pass_on_cancel(GCancellable *from, GCancellable *to) {
  g_cancellable_cancel(to);
}

gboolean ltn_render(const LtnClosure *closure, LtnExecutor *executor,
                    const LtnRenderOptions *options, LtnRenderStats *stats, LtnProblems *problems) {
  g_autoptr(GCancellable) stop_reading = g_cancellable_new();
  g_autoptr(GPtrArray) ends = ltn_setup_find(closure, LTN_UNIT_SINK);
  g_autoptr(GArray) outputs = ltn_parcels_new();
  g_autoptr(GArray) folds = ltn_parcels_new();
  g_autoptr(GAsyncQueue) room = g_async_queue_new();
  g_autoptr(GAsyncQueue) pending = g_async_queue_new();
  Render render = {closure,
                   options,
                   executor,
                   stats,
                   problems,
                   stop_reading,
                   .ends = ends,
                   .sinks = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_sink_free),
                   .outputs = outputs,
                   .folds = folds,
                   .room = room,
                   .pending = pending};
  GCancellable *cancellable = options->media.cancellable;
  gulong handler = cancellable ? g_cancellable_connect(cancellable, G_CALLBACK(pass_on_cancel),
                                                       stop_reading, NULL)
                               : 0;
  g_autoptr(GError) error = NULL;
  gboolean whole = set_up(&render, &error) && run(&render, &error) && conclude_folds(&render) &&
                   commit(&render, &error);
  ltn_problems_take(problems, &error);

  g_cancellable_disconnect(cancellable, handler);
  g_ptr_array_unref(render.sinks);
  g_clear_pointer(&render.stills, ltn_stills_free);
  stats->left_running = options->is_last && render.feed && ltn_feed_info(render.feed)->has_camera;
  if (!stats->left_running)
    g_clear_pointer(&render.feed, ltn_feed_free);
  g_clear_error(&render.read_error);
  return whole;
}
