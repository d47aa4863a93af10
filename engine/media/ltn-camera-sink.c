/* Publishes frames as a PipeWire camera, or writes them to a v4l2loopback device. */
#include "ltn-camera.h"

#include "ltn-camera-device.h"
#include "ltn-camera-frame.h"
#include "ltn-pixels.h"
#include "ltn-sink-private.h"

#include <gst/app/gstappsrc.h>

#define DEFAULT_NAME "Lateen"

typedef struct {
  LtnSink sink;
  LtnRepacker *repacker;
  GstElement *pipeline;
  GstElement *entrance;
} CameraSink;

static GstElement *add_pipewire(GstElement *pipeline, const char *name, GError **error) {
  if (ltn_camera_device_exists(name)) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "there is already a camera of that name; set device to another");
    return NULL;
  }
  g_autoptr(GstStructure) properties = gst_structure_new(
      "properties", "media.class", G_TYPE_STRING, "Video/Source", "media.role", G_TYPE_STRING,
      "Camera", "node.name", G_TYPE_STRING, name, "node.description", G_TYPE_STRING, name,
      LTN_CAMERA_PUBLISHED, G_TYPE_STRING, "true", NULL);
  GstElement *end =
      ltn_gst_add(pipeline, "pipewiresink", error, "stream-properties", properties, NULL);
  if (end)
    gst_util_set_object_arg(G_OBJECT(end), "mode", "provide");
  return end;
}

/* A watcher that lags loses frames at the entrance. The far end is kept from offering its buffers
 * there, since it would size them for frames that it has not yet seen. */
static gboolean build(CameraSink *self, const char *name, GError **error) {
  GstElement *pipeline = self->pipeline = gst_pipeline_new(NULL);
  self->entrance = ltn_gst_add(pipeline, "appsrc", error, "is-live", TRUE, "do-timestamp", TRUE,
                               "format", GST_FORMAT_TIME, "max-buffers", (guint64)1, "max-bytes",
                               (guint64)0, "leaky-type", GST_APP_LEAKY_TYPE_DOWNSTREAM, NULL);
  if (!self->entrance || !ltn_gst_add(pipeline, "identity", error, "drop-allocation", TRUE, NULL))
    return FALSE;
  GstElement *end = g_path_is_absolute(name)
                        ? ltn_gst_add(pipeline, "v4l2sink", error, "device", name, NULL)
                        : add_pipewire(pipeline, name, error);
  if (end)
    g_object_set(end, "sync", FALSE, "async", FALSE, "enable-last-sample", FALSE, NULL);
  return end != NULL;
}

/* Not every watcher is told the colors, so they are those that it would guess. */
static LtnFormat choose_format(const LtnSink *sink) {
  LtnFormat format = ltn_sink_yuv(sink, 1, 0, 8);
  format.matrix = ltn_untagged_matrix(format.size);
  format.full_range = FALSE;
  return format;
}

static gboolean open_sink(LtnSink *sink, GError **error) {
  CameraSink *self = (CameraSink *)sink;
  gboolean is_loopback = g_path_is_absolute(sink->path);
  g_free(sink->name);
  sink->name = g_strdup_printf("camera '%s'", sink->path);
  sink->format = choose_format(sink);
  self->repacker = ltn_repacker_new();
  if (!ltn_gst_start(error) || !build(self, sink->path, error))
    return FALSE;
  g_autoptr(GError) failure = NULL;
  return ltn_gst_play(self->pipeline, &failure) ||
         ltn_fail(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "cannot publish it %s: %s",
                  is_loopback ? "as a v4l2loopback device" : "through PipeWire", failure->message);
}

static gboolean write_frame(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp, GError **error) {
  CameraSink *self = (CameraSink *)sink;
  g_autoptr(GstSample) sample = ltn_repacker_export(self->repacker, frame, sink->input.rate);
  gst_app_src_push_sample(GST_APP_SRC(self->entrance), sample);
  return ltn_gst_check(self->pipeline, error);
}

static void clear_sink(LtnSink *sink) {
  CameraSink *self = (CameraSink *)sink;
  g_clear_pointer(&self->pipeline, ltn_gst_discard);
  g_clear_pointer(&self->repacker, ltn_repacker_free);
}

static const LtnSinkClass camera_class = {
    .size = sizeof(CameraSink), .open = open_sink, .write = write_frame, .clear = clear_sink};

LtnSink *ltn_camera_sink_open(const LtnSettings *settings, const LtnSinkInput *input,
                              const LtnMediaContext *context, GError **error) {
  const char *name = ltn_settings_text(settings, "device");
  return ltn_sink_open_as(&camera_class, name[0] ? name : DEFAULT_NAME, settings, input, context,
                          NULL, error);
}
