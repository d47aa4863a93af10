/* Follows delays and persistent buffers through a closed flow. */
#include "ltn-past.h"

#include "ltn-camera.h"
#include "ltn-stages.h"

static int own_past(const LtnVertex *vertex, const char **why) {
  if (vertex->settings.unit->remembers) {
    *why = "keeps a buffer from frame to frame";
    return LTN_PAST_ENDLESS;
  }
  if (!ltn_vertex_is(vertex, LTN_UNIT_DELAY))
    return 0;
  *why = vertex->in_cycle ? "closes a feedback loop" : "gives the frame before";
  return vertex->in_cycle ? LTN_PAST_ENDLESS : 1;
}

int ltn_past_frames_of(const LtnGraph *graph, const gboolean *part, char **reason) {
  g_autofree int *pasts = g_new0(int, graph->vertices->len + 1);
  const char *id = NULL, *cause = NULL;
  int most = 0;
  for (guint v = 0; most != LTN_PAST_ENDLESS && v < graph->order->len; v++) {
    const LtnVertex *vertex = graph->order->pdata[v];
    if (!part[vertex->index])
      continue;
    const char *why = NULL;
    int own = own_past(vertex, &why), before = 0;
    for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++)
      if (vertex->inputs[i].vertex)
        before = MAX(before, pasts[vertex->inputs[i].vertex->index]);
    pasts[vertex->index] = own == LTN_PAST_ENDLESS ? own : own + before;
    if (pasts[vertex->index] > most) {
      most = pasts[vertex->index];
      id = vertex->node->id;
      cause = why;
    }
  }
  if (most > 0 && reason)
    *reason = g_strdup_printf("node '%s' %s", id, cause);
  return most;
}

int ltn_past_frames(const LtnGraph *graph, char **reason) {
  g_autofree gboolean *needed = ltn_stages_needed(graph);
  return ltn_past_frames_of(graph, needed, reason);
}

char *ltn_past_live_reason(const LtnClosure *closure) {
  for (guint i = 0; i < closure->graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(closure->graph, i);
    const char *path = ltn_closure_path(closure, vertex);
    if (ltn_is_camera(&vertex->settings))
      return g_strdup_printf("node '%s' is a camera", vertex->node->id);
    if (path && ltn_media_is_stream(path))
      return g_strdup_printf("node '%s' is a live stream", vertex->node->id);
  }
  return NULL;
}
