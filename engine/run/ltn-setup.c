/* The steps that lead up to a first frame. */
#include "ltn-setup.h"

GPtrArray *ltn_setup_find(const LtnClosure *closure, LtnUnitKind kind) {
  GPtrArray *found = g_ptr_array_new();
  for (guint i = 0; i < closure->graph->vertices->len; i++)
    if (ltn_vertex_is(ltn_graph_vertex(closure->graph, i), kind))
      g_ptr_array_add(found, ltn_graph_vertex(closure->graph, i));
  return found;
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

LtnRequest *ltn_setup_load_request(const LtnClosure *closure, const LtnFeed *feed,
                                   gboolean no_fuse) {
  LtnRequest *request = ltn_request_new(LTN_REQUEST_LOAD);
  request->text = ltn_flow_to_text(closure->flow);
  request->no_fuse = no_fuse;
  if (feed)
    ltn_feed_add_formats(feed, request->inputs);
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  request->date[0] = g_date_time_get_year(now);
  request->date[1] = g_date_time_get_month(now);
  request->date[2] = g_date_time_get_day_of_month(now);
  request->date[3] = g_date_time_get_hour(now) * 3600 + g_date_time_get_minute(now) * 60 +
                     g_date_time_get_seconds(now);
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
