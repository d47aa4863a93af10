/* What `lateen check` and `lateen plan` ask of an executor. */
#include "ltn-inspect.h"

#include "ltn-stills.h"

#include <glib/gstdio.h>

/* Asks for just enough nodes that every one is upstream of them. */
static LtnRequest *want_everything(const LtnGraph *graph) {
  LtnRequest *request = ltn_request_new(LTN_REQUEST_PREPARE);
  g_autofree gboolean *covered = g_new0(gboolean, graph->vertices->len + 1);
  for (guint i = graph->order->len; i-- > 0;) {
    const LtnVertex *vertex = graph->order->pdata[i];
    if (covered[vertex->index] || !ltn_vertex_is(vertex, LTN_UNIT_SHADER))
      continue;
    ltn_graph_mark_upstream(vertex, covered);
    ltn_parcels_add(request->outputs, vertex->node->id)->format =
        ltn_format_packed((LtnSize){0}, 4, 8);
  }
  return request;
}

gboolean ltn_inspect_compile(const LtnClosure *closure, LtnExecutor *executor,
                             GCancellable *cancellable, LtnProblems *problems) {
  g_autoptr(GPtrArray) sinks = ltn_setup_find(closure, LTN_UNIT_SINK);
  g_autoptr(GError) error = NULL;
  gboolean wired = ltn_setup_check_wired(closure, sinks, &error);
  ltn_problems_take(problems, &error);
  g_autoptr(LtnReply) loaded = ltn_executor_call(
      executor, ltn_setup_load_request(closure, NULL, NULL), cancellable, problems);
  g_autoptr(LtnReply) prepared =
      loaded ? ltn_executor_call(executor, want_everything(closure->graph), cancellable, problems)
             : NULL;
  return wired && prepared;
}

static LtnFormat format_like(const LtnWire *wire) {
  LtnFormat format = wire->origin;
  format.size = wire->size;
  format.shift_y = MIN(format.shift_y, 1);
  return format;
}

/* Only a sink knows its format, so one is opened for a moment, in a folder of its own. */
static gboolean find_format(const LtnClosure *closure, const LtnVertex *vertex, LtnSinkInput input,
                            LtnFormat *format, GError **error) {
  const char *path = ltn_closure_path(closure, vertex);
  g_autofree char *name = g_path_get_basename(path ?: "");
  *format = format_like(&input.wire);
  if (!path || (ltn_media_is_stream(path) && !g_str_equal(path, "-")))
    return TRUE;
  g_autofree char *folder = g_dir_make_tmp("lateen-XXXXXX", error);
  if (!folder)
    return FALSE;
  g_autofree char *trial = g_build_filename(folder, strchr(name, '.') ? name : "out.y4m", NULL);
  input.live = FALSE;
  g_autoptr(GError) refusal = NULL;
  LtnSink *sink = ltn_sink_open(trial, &vertex->settings, &input, &(LtnMediaContext){0}, &refusal);
  if (sink) {
    *format = *ltn_sink_format(sink);
    ltn_sink_free(sink);
  }
  g_rmdir(folder);
  return !refusal ||
         ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(path), "%s", ltn_error_cause(refusal));
}

static LtnRequest *want_sinks(const LtnClosure *closure, const GPtrArray *ends, const LtnFeed *feed,
                              const LtnReply *loaded, GError **error) {
  g_autoptr(LtnRequest) request = ltn_request_new(LTN_REQUEST_PREPARE);
  g_autoptr(LtnStills) stills = ltn_stills_new(closure, feed, ends, error);
  if (!stills)
    return NULL;
  for (guint i = 0; i < ends->len; i++) {
    const LtnVertex *end = ends->pdata[i];
    if (!find_format(closure, end, ltn_stills_sink_input(stills, loaded, end),
                     &ltn_parcels_add(request->outputs, end->node->id)->format, error))
      return NULL;
  }
  return g_steal_pointer(&request);
}

static void append_guesses(GString *text, const LtnClosure *closure) {
  g_autoptr(GPtrArray) sources = ltn_setup_find(closure, LTN_UNIT_SOURCE);
  for (guint i = 0; i < sources->len; i++)
    if (ltn_closure_lacks_path(closure, sources->pdata[i]))
      g_string_append_printf(text, "%s has no file, so its format is a guess\n",
                             ((LtnVertex *)sources->pdata[i])->node->id);
}

char *ltn_inspect_plan(const LtnClosure *closure, LtnExecutor *executor,
                       const LtnRenderOptions *options, LtnProblems *problems) {
  const LtnMediaContext *context = &options->media;
  GCancellable *cancellable = context->cancellable;
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) ends = ltn_setup_find(closure, LTN_UNIT_SINK);
  g_autoptr(LtnFeed) feed = ltn_setup_check_wired(closure, ends, &error)
                                ? ltn_feed_new(closure, ends, TRUE, context, &error)
                                : NULL;
  g_autoptr(LtnReply) loaded =
      feed ? ltn_executor_call(executor, ltn_setup_load_request(closure, feed, options),
                               cancellable, problems)
           : NULL;
  LtnRequest *request = loaded ? want_sinks(closure, ends, feed, loaded, &error) : NULL;
  g_autoptr(LtnReply) prepared =
      request ? ltn_executor_call(executor, request, cancellable, problems) : NULL;
  ltn_problems_take(problems, &error);
  if (!prepared)
    return NULL;
  GString *text = g_string_new(NULL);
  append_guesses(text, closure);
  g_string_append(text, prepared->plan);
  return g_string_free(text, FALSE);
}
