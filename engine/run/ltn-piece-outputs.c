/* The planner knows the wires without GL, which the machine that cuts or joins may not have. */
#include "ltn-piece-outputs.h"

#include "ltn-camera.h"
#include "ltn-pack.h"
#include "ltn-scene.h"
#include "ltn-stills.h"

/* Cameras are refused before they are opened, and pipes before they are waited for. */
static gboolean check_are_files(const LtnClosure *closure, const GPtrArray *ends, GError **error) {
  const LtnGraph *graph = closure->graph;
  g_autofree gboolean *needed = ltn_setup_needed(graph, ends);
  ltn_graph_mark_upstream(graph->clock, needed);
  for (guint i = 0; i < graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(graph, i);
    const char *path = ltn_closure_path(closure, vertex) ?: "/dev/null";
    gboolean special = !g_str_equal(path, "/dev/null") && g_file_test(path, G_FILE_TEST_EXISTS) &&
                       !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR);
    if (needed[i] && (ltn_is_camera(&vertex->settings) || ltn_media_is_stream(path) || special))
      return ltn_fail(error, LTN_ERROR_UNSUPPORTED, ltn_closure_place(closure, vertex),
                      "a render in pieces needs files, not cameras, pipes or URLs; `lateen run` "
                      "takes those");
  }
  return TRUE;
}

static LtnReply *find_wires(const LtnClosure *closure, const LtnFeed *feed, LtnProblems *problems) {
  g_autoptr(LtnRequest) load = ltn_setup_load_request(closure, feed, NULL);
  g_autoptr(LtnScene) scene = ltn_scene_new(load->text, load->inputs, NULL, problems);
  LtnReply *reply = scene ? ltn_reply_new(LTN_REQUEST_LOAD) : NULL;
  if (scene)
    ltn_scene_add_wires(scene, reply->wires);
  return reply;
}

static gboolean open_sinks(LtnOutputs *outputs, const LtnClosure *closure, const GPtrArray *ends,
                           const LtnRenderOptions *options, const LtnReply *wires, GError **error) {
  /* These are opened only to refuse early what would be refused at the end. */
  g_autoptr(LtnStills) stills = ltn_stills_new(closure, outputs->feed, ends, error);
  if (!stills || !ltn_stills_open(stills, options, wires, &(LtnMediaContext){0}, error))
    return FALSE;
  for (guint i = 0; i < ends->len; i++) {
    const LtnVertex *end = ends->pdata[i];
    if (ltn_stills_has(stills, end))
      continue;
    LtnSinkInput input = ltn_setup_stream_input(options, outputs->feed, wires, end, outputs->limit);
    input.joins = TRUE;
    LtnSink *sink = ltn_sink_open(ltn_closure_path(closure, end), &end->settings, &input,
                                  &options->media, error);
    if (!sink)
      return FALSE;
    g_ptr_array_add(outputs->sinks, ltn_unpacker_new(sink));
  }
  outputs->has_stills = outputs->sinks->len < ends->len;
  return TRUE;
}

LtnOutputs *ltn_outputs_open(const LtnClosure *closure, const LtnRenderOptions *options,
                             LtnProblems *problems) {
  g_autoptr(GPtrArray) ends = ltn_setup_find(closure, LTN_UNIT_SINK);
  g_autoptr(LtnOutputs) outputs = g_new0(LtnOutputs, 1);
  outputs->sinks = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_sink_free);
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnReply) wires = NULL;
  gboolean opened = ltn_render_check_paths(closure, &error) &&
                    ltn_setup_check_wired(closure, ends, &error) &&
                    check_are_files(closure, ends, &error) &&
                    (outputs->feed = ltn_feed_new(closure, ends, FALSE, &options->media, &error)) &&
                    ltn_setup_find_limit(options, ltn_feed_info(outputs->feed)->clock != NULL,
                                         &outputs->limit, &error) &&
                    (wires = find_wires(closure, outputs->feed, problems)) &&
                    open_sinks(outputs, closure, ends, options, wires, &error);
  ltn_problems_take(problems, &error);
  return opened ? g_steal_pointer(&outputs) : NULL;
}

void ltn_outputs_free(LtnOutputs *outputs) {
  g_ptr_array_unref(outputs->sinks);
  g_clear_pointer(&outputs->feed, ltn_feed_free);
  g_free(outputs);
}
