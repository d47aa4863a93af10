/* Tells stills from streams, and writes the stills. */
#include "ltn-stills.h"

#include "ltn-builtins.h"

struct LtnStills {
  const LtnClosure *closure;
  const LtnFeed *feed;
  GPtrArray *ends; /* LtnVertex */
  GPtrArray *sinks;
};

static gboolean moves_by_itself(const LtnFeed *feed, const LtnVertex *vertex) {
  const LtnUnit *unit = vertex->settings.unit;
  if (unit->kind == LTN_UNIT_SOURCE)
    return unit == ltn_builtin_sound() || ltn_feed_moves(feed, vertex);
  /* After a reduce, and in its op, there is only one moment. */
  return ltn_node_get(vertex->node, "keys", NULL) ||
         (!vertex->reduced && (unit->timed || unit->remembers || unit->delays));
}

/* A delay is a stream itself, so no wire that runs against the order matters. */
static gboolean *find_streams(const LtnGraph *graph, const LtnFeed *feed) {
  gboolean *streams = g_new0(gboolean, graph->vertices->len + 1);
  for (guint v = 0; v < graph->order->len; v++) {
    const LtnVertex *vertex = graph->order->pdata[v];
    if (ltn_vertex_is(vertex, LTN_UNIT_REDUCE))
      continue;
    streams[vertex->index] = moves_by_itself(feed, vertex);
    for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++)
      streams[vertex->index] |=
          vertex->inputs[i].vertex && streams[vertex->inputs[i].vertex->index];
  }
  return streams;
}

static gboolean refuse_mixture(const LtnClosure *closure, const LtnVertex *vertex,
                               const gboolean *streams, GError **error) {
  LtnPlace place = ltn_closure_place(closure, vertex);
  for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++) {
    const LtnVertex *from = vertex->inputs[i].vertex;
    if (from && streams[from->index])
      return ltn_fail(error, LTN_ERROR_INVALID, place,
                      "it mixes the result of a reduce, which is a still, with the stream from "
                      "'%s'; write the result to a file, and read that in a second run",
                      from->node->id);
  }
  return ltn_fail(error, LTN_ERROR_INVALID, place,
                  "it has keys, but is given the result of a reduce, which is a still");
}

static gboolean check_mixtures(const LtnClosure *closure, const GPtrArray *ends,
                               const gboolean *streams, GError **error) {
  const GPtrArray *order = closure->graph->order;
  g_autofree gboolean *needed = ltn_setup_needed(closure->graph, ends);
  for (guint i = 0; i < order->len; i++) {
    const LtnVertex *vertex = order->pdata[i];
    if (needed[vertex->index] && vertex->reduced && streams[vertex->index])
      return refuse_mixture(closure, vertex, streams, error);
  }
  return TRUE;
}

LtnStills *ltn_stills_new(const LtnClosure *closure, const LtnFeed *feed, const GPtrArray *ends,
                          GError **error) {
  g_autofree gboolean *streams = find_streams(closure->graph, feed);
  if (!check_mixtures(closure, ends, streams, error))
    return NULL;
  LtnStills *stills = g_new(LtnStills, 1);
  *stills = (LtnStills){closure, feed, g_ptr_array_new(),
                        g_ptr_array_new_with_free_func((GDestroyNotify)ltn_sink_free)};
  for (guint i = 0; i < ends->len; i++) {
    LtnVertex *end = ends->pdata[i];
    const char *path = ltn_closure_path(closure, end);
    if (end->reduced ||
        (ltn_feed_info(feed)->clock && !streams[end->index] && path && !ltn_sink_is_video(path)))
      g_ptr_array_add(stills->ends, end);
  }
  return stills;
}

void ltn_stills_free(LtnStills *stills) {
  g_ptr_array_unref(stills->sinks);
  g_ptr_array_unref(stills->ends);
  g_free(stills);
}

gboolean ltn_stills_has(const LtnStills *stills, const LtnVertex *end) {
  return g_ptr_array_find(stills->ends, end, NULL);
}

LtnSinkInput ltn_stills_sink_input(const LtnStills *stills, const LtnReply *loaded,
                                   const LtnVertex *end) {
  LtnSinkInput input = ltn_setup_sink_input(stills->feed, loaded, end);
  if (!ltn_stills_has(stills, end))
    return input;
  return (LtnSinkInput){input.wire, .frames = 1, input.rate, input.tick, .sources = input.sources};
}

static gboolean sums_integers(const LtnVertex *vertex, const LtnWire *wire) {
  return ltn_vertex_is(vertex, LTN_UNIT_REDUCE) && !vertex->inputs[1].vertex &&
         ltn_settings_is(&vertex->settings, "op", "sum") && wire->number != LTN_NUMBER_FLOAT;
}

/* Whoever reads or writes 64 bits expects a sum to have them too. */
static void warn_of_narrow_sums(const LtnStills *stills, const LtnReply *loaded,
                                const LtnVertex *end, const LtnMediaContext *context) {
  const LtnGraph *graph = stills->closure->graph;
  g_autofree gboolean *needed = g_new0(gboolean, graph->vertices->len + 1);
  ltn_graph_mark_upstream(end, needed);
  gboolean wide = g_str_has_suffix(ltn_settings_text(&end->settings, "dtype") ?: "", "64");
  for (guint i = 0; i < graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(graph, i);
    const LtnParcel *parcel = needed[i] ? ltn_parcels_find(loaded->wires, vertex->node->id) : NULL;
    if (!parcel || !sums_integers(vertex, &parcel->wire) ||
        !(wide || g_str_has_suffix(parcel->wire.origin.dtype, "int64")))
      continue;
    ltn_setup_warn(context, ltn_closure_place(stills->closure, vertex),
                   "it sums integers in 32 bits and not 64, so a larger sum wraps around; op=mean "
                   "works in floats");
  }
}

gboolean ltn_stills_open(LtnStills *stills, const LtnRenderOptions *options, const LtnReply *loaded,
                         const LtnMediaContext *writing, GError **error) {
  for (guint i = 0; i < stills->ends->len; i++) {
    const LtnVertex *end = stills->ends->pdata[i];
    LtnSinkInput input = ltn_stills_sink_input(stills, loaded, end);
    input.plain_name = ltn_setup_has_plain_name(options, end);
    LtnSink *sink = ltn_sink_open(ltn_closure_path(stills->closure, end), &end->settings, &input,
                                  writing, error);
    if (!sink)
      return FALSE;
    g_ptr_array_add(stills->sinks, sink);
    warn_of_narrow_sums(stills, loaded, end, writing);
  }
  return TRUE;
}

/* It is drawn as frame 0, wherever and whenever the frames were folded. */
static LtnRequest *new_request(const LtnStills *stills) {
  LtnRequest *request = ltn_feed_again(stills->feed);
  request->index = 0;
  request->time = request->delta = 0;
  request->fold_mode = LTN_FOLD_NOTHING;
  for (guint i = 0; i < stills->sinks->len; i++)
    ltn_parcels_add(request->outputs, ((LtnVertex *)stills->ends->pdata[i])->node->id)->format =
        *ltn_sink_format(stills->sinks->pdata[i]);
  return request;
}

gboolean ltn_stills_write(LtnStills *stills, LtnExecutor *executor, GCancellable *cancellable,
                          LtnProblems *problems) {
  if (stills->sinks->len == 0)
    return TRUE;
  g_autoptr(LtnReply) reply =
      ltn_executor_call(executor, new_request(stills), cancellable, problems);
  g_autoptr(GError) error = NULL;
  LtnStamp stamp = {.duration = 1, .tick = ltn_feed_info(stills->feed)->tick};
  gboolean written = reply != NULL;
  for (guint i = 0; written && i < stills->sinks->len; i++) {
    LtnSink *sink = stills->sinks->pdata[i];
    written = ltn_sink_write(sink, ltn_parcels_at(reply->outputs, i)->frame, &stamp, &error) &&
              ltn_sink_finish(sink, &error);
  }
  ltn_problems_take(problems, &error);
  return written;
}

gboolean ltn_stills_commit(LtnStills *stills, GError **error) {
  for (guint i = 0; i < stills->sinks->len; i++)
    if (!ltn_sink_commit(stills->sinks->pdata[i], error))
      return FALSE;
  return TRUE;
}
