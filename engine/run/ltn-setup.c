/* The steps that lead up to a first frame. */
#include "ltn-setup.h"

#include "ltn-sequence.h"

GPtrArray *ltn_setup_find(const LtnClosure *closure, LtnUnitKind kind) {
  GPtrArray *found = g_ptr_array_new();
  for (guint i = 0; i < closure->graph->vertices->len; i++)
    if (ltn_vertex_is(ltn_graph_vertex(closure->graph, i), kind))
      g_ptr_array_add(found, ltn_graph_vertex(closure->graph, i));
  return found;
}

gboolean *ltn_setup_needed(const LtnGraph *graph, const GPtrArray *ends) {
  gboolean *needed = g_new0(gboolean, graph->vertices->len + 1);
  for (guint i = 0; i < ends->len; i++)
    ltn_graph_mark_upstream(ends->pdata[i], needed);
  return needed;
}

void ltn_setup_warn(const LtnMediaContext *context, LtnPlace place, const char *text) {
  g_autoptr(GError) note = ltn_error_new(LTN_ERROR_INVALID, place, "%s", text);
  if (context->warn)
    context->warn(note->message, context->warn_data);
}

gboolean ltn_setup_check_wired(const LtnClosure *closure, const GPtrArray *ends, GError **error) {
  for (guint i = 0; i < ends->len; i++) {
    const LtnVertex *end = ends->pdata[i];
    if (!end->inputs[0].vertex)
      return ltn_fail(error, LTN_ERROR_INVALID, ltn_closure_place(closure, end),
                      "no picture reaches its input");
  }
  return TRUE;
}

void ltn_setup_date(double *date) {
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  date[0] = g_date_time_get_year(now);
  date[1] = g_date_time_get_month(now);
  date[2] = g_date_time_get_day_of_month(now);
  date[3] = g_date_time_get_hour(now) * 3600 + g_date_time_get_minute(now) * 60 +
            g_date_time_get_seconds(now);
}

LtnRequest *ltn_setup_load_request(const LtnClosure *closure, const LtnFeed *feed,
                                   const LtnRenderOptions *options) {
  LtnRequest *request = ltn_request_new(LTN_REQUEST_LOAD);
  request->text = ltn_flow_to_text(closure->flow);
  request->no_fuse = options && options->no_fuse;
  request->backend = options ? options->backend : LTN_BACKEND_AUTO;
  request->one_frame =
      options && feed && !ltn_feed_info(feed)->clock && !options->has_range && !options->spool;
  if (feed)
    ltn_feed_add_formats(feed, request->inputs);
  if (options && options->date)
    memcpy(request->date, options->date, sizeof request->date);
  else
    ltn_setup_date(request->date);
  return request;
}

LtnSinkInput ltn_setup_sink_input(const LtnFeed *feed, const LtnReply *loaded,
                                  const LtnVertex *vertex) {
  const LtnFeedInfo *info = ltn_feed_info(feed);
  return (LtnSinkInput){
      .wire = ltn_parcels_find(loaded->wires, vertex->node->id)->wire,
      .moving = info->clock != NULL,
      .frames = info->clock ? -1 : 1,
      .rate = info->rate,
      .tick = info->tick,
      .clock = info->clock,
      .sources = info->sources,
      .live = info->clock && ltn_source_info(info->clock)->live,
  };
}

gboolean ltn_setup_has_plain_name(const LtnRenderOptions *options, const LtnVertex *vertex) {
  const char *pattern =
      options->patterns ? g_hash_table_lookup(options->patterns, vertex->node->id) : NULL;
  return pattern && !ltn_path_is_sequence(pattern);
}

gboolean ltn_setup_find_limit(const LtnRenderOptions *options, gboolean moving, gint64 *limit,
                              GError **error) {
  gboolean ranged = options->has_range || options->spool;
  *limit = ranged && options->end >= 0 ? options->end - options->first : moving ? -1 : 1;
  return moving || !ranged || options->end >= 0 ||
         ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "the flow has no moving source, so its range of frames needs an end");
}

gboolean ltn_setup_check_count(const LtnRenderOptions *options, const LtnFeed *feed, gint64 frames,
                               gint64 limit, GError **error) {
  LtnPlace place = {.node = ltn_feed_info(feed)->clock_id};
  if (frames <= 0)
    return ltn_fail(error, LTN_ERROR_INVALID, place, "it has no frame %" G_GINT64_FORMAT,
                    options->first);
  if (frames < limit && options->media.warn) {
    g_autofree char *note = g_strdup_printf("node '%s' has only %" G_GINT64_FORMAT " frames",
                                            place.node, options->first + frames);
    options->media.warn(note, options->media.warn_data);
  }
  return TRUE;
}

LtnSinkInput ltn_setup_stream_input(const LtnRenderOptions *options, const LtnFeed *feed,
                                    const LtnReply *loaded, const LtnVertex *vertex, gint64 limit) {
  LtnSinkInput input = ltn_setup_sink_input(feed, loaded, vertex);
  input.moving |= options->has_range;
  input.frames = limit;
  input.plain_name = ltn_setup_has_plain_name(options, vertex);
  return input;
}
