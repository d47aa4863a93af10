/* Writes frames to a v4l2loopback device. */
#include "ltn-camera-outlet.h"

#include "ltn-gst.h"

#include <gst/app/gstappsrc.h>

typedef struct {
  LtnOutlet outlet;
  LtnRepacker *repacker;
  GstElement *pipeline;
  GstElement *entrance;
} Loopback;

static gboolean send_frame(LtnOutlet *outlet, const LtnFrame *frame, GError **error) {
  Loopback *self = (Loopback *)outlet;
  gsize size = ltn_repacker_exported(self->repacker)->size;
  guint8 *samples = g_malloc(size);
  ltn_repacker_export(self->repacker, frame, samples);
  gst_app_src_push_buffer(GST_APP_SRC(self->entrance), gst_buffer_new_wrapped(samples, size));
  return ltn_gst_check(self->pipeline, error);
}

static void free_outlet(LtnOutlet *outlet) {
  ltn_gst_discard(((Loopback *)outlet)->pipeline);
  g_free(outlet);
}

/* The device is kept from offering its own buffers upstream, since it has too few for that. */
static gboolean build(Loopback *self, const char *path, GError **error) {
  g_autoptr(GstCaps) caps = gst_video_info_to_caps(ltn_repacker_exported(self->repacker));
  self->entrance =
      ltn_gst_add(self->pipeline, "appsrc", error, "caps", caps, "is-live", TRUE, "do-timestamp",
                  TRUE, "format", GST_FORMAT_TIME, "max-buffers", (guint64)1, "max-bytes",
                  (guint64)0, "leaky-type", GST_APP_LEAKY_TYPE_DOWNSTREAM, NULL);
  return self->entrance &&
         ltn_gst_add(self->pipeline, "identity", error, "drop-allocation", TRUE, NULL) &&
         ltn_gst_add(self->pipeline, "v4l2sink", error, "device", path, "sync", FALSE, "async",
                     FALSE, NULL);
}

LtnOutlet *ltn_loopback_outlet_new(const char *path, LtnRepacker *repacker, GError **error) {
  Loopback *self = g_new(Loopback, 1);
  *self = (Loopback){{send_frame, free_outlet}, repacker, gst_pipeline_new(NULL)};
  g_autoptr(GError) failure = NULL;
  if (build(self, path, &failure) && ltn_gst_play(self->pipeline, &failure))
    return &self->outlet;
  ltn_set_error(error, failure->code, LTN_NOWHERE, "cannot use it as a v4l2loopback device: %s",
                failure->message);
  free_outlet(&self->outlet);
  return NULL;
}
