/* A sink that other programs see as a camera. */
#include "ltn-camera.h"

#include "ltn-camera-device.h"
#include "ltn-camera-outlet.h"
#include "ltn-pixels.h"
#include "ltn-sink-private.h"

#define DEFAULT_NAME "Lateen"

typedef struct {
  LtnSink sink;
  LtnRepacker *repacker;
  LtnOutlet *outlet;
} CameraSink;

static LtnOutlet *open_outlet(const char *name, LtnRepacker *repacker, GError **error) {
  if (g_path_is_absolute(name))
    return ltn_loopback_outlet_new(name, repacker, error);
#if LTN_HAVE_PIPEWIRE
  if (!ltn_camera_device_exists(name))
    return ltn_pipewire_outlet_new(name, repacker, error);
  ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                "there is already a camera of that name; set device to another");
#else
  ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                "publishing it needs a build with the option -Dpipewire=enabled; "
                "or set device to the path of a v4l2loopback device");
#endif
  return NULL;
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
  g_free(sink->name);
  sink->name = g_strdup_printf("camera '%s'", sink->path);
  sink->format = choose_format(sink);
  if (!ltn_gst_start(error))
    return FALSE;
  self->repacker = ltn_repacker_new_exporter(&sink->format, sink->input.rate);
  self->outlet = open_outlet(sink->path, self->repacker, error);
  return self->outlet != NULL;
}

static gboolean write_frame(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp, GError **error) {
  LtnOutlet *outlet = ((CameraSink *)sink)->outlet;
  return outlet->send(outlet, frame, error);
}

static void clear_sink(LtnSink *sink) {
  CameraSink *self = (CameraSink *)sink;
  if (self->outlet)
    self->outlet->free(self->outlet);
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
