/* What there is of cameras in every build. */
#include "ltn-camera.h"

#include "ltn-builtins.h"

gboolean ltn_is_camera(const LtnSettings *settings) {
  return settings->unit == ltn_builtin_unit("camera") ||
         settings->unit == ltn_builtin_unit("camera-sink");
}

gboolean ltn_has_camera(const LtnGraph *graph) {
  for (guint i = 0; i < graph->vertices->len; i++)
    if (ltn_is_camera(&ltn_graph_vertex(graph, i)->settings))
      return TRUE;
  return FALSE;
}

#if !LTN_HAVE_GSTREAMER

static gpointer lack_gstreamer(GError **error) {
  ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                "cameras need a build with the option -Dgstreamer=enabled");
  return NULL;
}

GPtrArray *ltn_camera_list(GError **error) {
  return lack_gstreamer(error);
}

LtnSource *ltn_camera_open(const LtnSettings *settings, LtnSize size, LtnRatio rate,
                           const LtnMediaContext *context, GError **error) {
  return lack_gstreamer(error);
}

LtnFrame *ltn_camera_newest(LtnSource *source, GError **error) {
  g_return_val_if_reached(NULL);
}

const char *ltn_camera_trouble(const LtnSource *source) {
  g_return_val_if_reached(NULL);
}

LtnSink *ltn_camera_sink_open(const LtnSettings *settings, const LtnSinkInput *input,
                              const LtnMediaContext *context, GError **error) {
  return lack_gstreamer(error);
}

#endif
