/* Finds accelerators, and moves frames to and from them. */
#include "ltn-av-hardware.h"

#include "ltn-av-frame.h"

#include <libavutil/hwcontext.h>
#include <unistd.h>

enum {
  FIRST_RENDER_NODE = 128,
  RENDER_NODES = 8,
};

/* CUDA is the first candidate, and the render nodes follow. */
static GMutex lock;
static LtnAccelerator found[1 + RENDER_NODES];
static guint found_count, candidates_tried;

static gboolean start_cuda(LtnAccelerator *self) {
  *self = (LtnAccelerator){NULL, AV_PIX_FMT_CUDA, "nvenc", LTN_HARDWARE_NVDEC, LTN_HARDWARE_NVENC};
  return av_hwdevice_ctx_create(&self->device, AV_HWDEVICE_TYPE_CUDA, NULL, NULL, 0) >= 0;
}

/* Left to itself, FFmpeg tries only the first node, and then connects to an X server. */
static gboolean start_vaapi(LtnAccelerator *self, guint node) {
  *self = (LtnAccelerator){NULL, AV_PIX_FMT_VAAPI, "vaapi", LTN_HARDWARE_VAAPI_DECODE,
                           LTN_HARDWARE_VAAPI_ENCODE};
  const char *stand_in = g_getenv("LATEEN_TEST_HARDWARE");
  g_autofree char *usual = g_strdup_printf("/dev/dri/renderD%u", FIRST_RENDER_NODE + node);
  const char *path = stand_in ?: usual;
  g_autoptr(AVDictionary) options = ltn_av_options("connection_type=drm");
  return (!stand_in || node == 0) && access(path, R_OK | W_OK) == 0 &&
         av_hwdevice_ctx_create(&self->device, AV_HWDEVICE_TYPE_VAAPI, path, options, 0) >= 0;
}

gboolean ltn_accelerators_are_off(void) {
  return g_parse_debug_string(g_getenv("LATEEN_DISABLE"), &(GDebugKey){"hardware", 1}, 1) != 0;
}

const LtnAccelerator *ltn_accelerator_get(guint number) {
  if (ltn_accelerators_are_off())
    return NULL;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  ltn_av_begin();
  for (; found_count <= number && candidates_tried < G_N_ELEMENTS(found); candidates_tried++)
    found_count += candidates_tried == 0 ? start_cuda(&found[found_count])
                                         : start_vaapi(&found[found_count], candidates_tried - 1);
  ltn_av_begin();
  return number < found_count ? &found[number] : NULL;
}

/* FFmpeg asks again, without the accelerator's format, if that refuses a profile or a size. */
static enum AVPixelFormat insist(AVCodecContext *decoder, const enum AVPixelFormat *offers) {
  enum AVHWDeviceType type = ((const AVHWDeviceContext *)decoder->hw_device_ctx->data)->type;
  enum AVPixelFormat wanted = type == AV_HWDEVICE_TYPE_CUDA ? AV_PIX_FMT_CUDA : AV_PIX_FMT_VAAPI;
  while (*offers != AV_PIX_FMT_NONE && *offers != wanted)
    offers++;
  return *offers;
}

void ltn_accelerator_adopt(const LtnAccelerator *self, AVCodecContext *decoder) {
  decoder->hw_device_ctx = av_buffer_ref(self->device);
  decoder->get_format = insist;
  /* So that a failure is known before any frame that it spoils. */
  decoder->thread_count = 1;
}

int ltn_accelerator_download(AVFrame *frame, AVFrame *staging) {
  if (!frame->hw_frames_ctx)
    return AVERROR(ENOSYS);
  const AVHWFramesContext *surfaces = (const AVHWFramesContext *)frame->hw_frames_ctx->data;
  /* A surface may be larger than its picture, and some drivers copy only all of it. */
  if (staging->width != surfaces->width || staging->height != surfaces->height ||
      staging->format != surfaces->sw_format || !av_frame_is_writable(staging))
    av_frame_unref(staging);
  g_autoptr(AVFrame) copy = av_frame_alloc();
  int code = av_hwframe_transfer_data(staging, frame, 0);
  if (code < 0 || (code = av_frame_ref(copy, staging)) < 0 ||
      (code = av_frame_copy_props(copy, frame)) < 0)
    return code;
  staging->width = surfaces->width;
  staging->height = surfaces->height;
  copy->width = frame->width;
  copy->height = frame->height;
  av_frame_unref(frame);
  av_frame_move_ref(frame, copy);
  return 0;
}

AVFrame *ltn_accelerator_upload(const AVCodecContext *encoder, const LtnFrame *frame,
                                GError **error) {
  LtnSize size = {encoder->width, encoder->height};
  g_autoptr(AVFrame) copy = ltn_av_frame_export(frame, encoder->sw_pix_fmt, size, error);
  if (!copy)
    return NULL;
  g_autoptr(AVFrame) surface = av_frame_alloc();
  int code = av_hwframe_get_buffer(encoder->hw_frames_ctx, surface, 0);
  if (code >= 0 && (code = av_hwframe_transfer_data(surface, copy, 0)) >= 0)
    return g_steal_pointer(&surface);
  ltn_av_fail(error, code, "send a frame to the hardware encoder");
  return NULL;
}
