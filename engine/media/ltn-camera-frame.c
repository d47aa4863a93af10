/* Repacks raw samples with GStreamer, and decodes JPEG with FFmpeg, which unlike GStreamer's
 * decoder tells when a picture is damaged. */
#include "ltn-camera-frame.h"

#include "ltn-pixels.h"

#if LTN_HAVE_FFMPEG
#include "ltn-av-frame.h"
#endif

struct LtnRepacker {
  GstCaps *caps;
  GstVideoInfo outer; /* What those caps say. */
  GstVideoInfo inner; /* The same picture as Lateen holds it. */
  LtnFormat format;
  GstVideoConverter *converter;

  struct AVCodecContext *decoder;
  struct LtnScaler *scaler;
};

LtnRepacker *ltn_repacker_new(void) {
  return g_new0(LtnRepacker, 1);
}

static void forget_format(LtnRepacker *repacker) {
  gst_clear_caps(&repacker->caps);
  g_clear_pointer(&repacker->converter, gst_video_converter_free);
}

void ltn_repacker_free(LtnRepacker *repacker) {
  forget_format(repacker);
#if LTN_HAVE_FFMPEG
  g_clear_pointer(&repacker->decoder, ltn_av_codec_free);
  g_clear_pointer(&repacker->scaler, ltn_scaler_free);
#endif
  g_free(repacker);
}

static gpointer corrupt(GError **error, const char *cause) {
  ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "%s", cause);
  return NULL;
}

static GstVideoFormat inner_layout(const LtnFormat *format) {
  if (!format->yuv)
    return format->channels == 1 ? GST_VIDEO_FORMAT_GRAY8 : GST_VIDEO_FORMAT_RGB;
  if (format->shift_y)
    return GST_VIDEO_FORMAT_I420;
  return format->shift_x ? GST_VIDEO_FORMAT_Y42B : GST_VIDEO_FORMAT_Y444;
}

static void describe_inner(LtnRepacker *repacker, const LtnFormat *format) {
  GstVideoInfo *inner = &repacker->inner;
  gst_video_info_set_format(inner, inner_layout(format), format->size.width, format->size.height);
  inner->colorimetry = repacker->outer.colorimetry;
  inner->chroma_site = repacker->outer.chroma_site;
  inner->interlace_mode = repacker->outer.interlace_mode;
  inner->fps_n = repacker->outer.fps_n;
  inner->fps_d = repacker->outer.fps_d;
}

static GstVideoFrame inner_view(const LtnRepacker *repacker, const LtnFrame *frame) {
  GstVideoFrame view = {.info = repacker->inner};
  for (guint p = 0; p < ltn_format_planes(&frame->format); p++) {
    view.data[p] = frame->planes[p];
    view.info.stride[p] = (int)frame->strides[p];
  }
  return view;
}

/* Where the caps are silent, GStreamer's guess is not used, so that cameras and files agree. */
static void read_colors(const GstVideoInfo *info, const GstStructure *caps, LtnFormat *format) {
  gboolean tagged = gst_structure_has_field(caps, "colorimetry") &&
                    info->colorimetry.matrix > GST_VIDEO_COLOR_MATRIX_RGB;
  format->matrix = tagged ? gst_video_color_matrix_to_iso(info->colorimetry.matrix)
                          : ltn_untagged_matrix(format->size);
  format->full_range = info->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  if (gst_structure_has_field(caps, "chroma-site")) {
    if (info->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED)
      format->siting_x = LTN_SITING_FIRST;
    if (info->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED)
      format->siting_y = LTN_SITING_FIRST;
  }
}

static LtnFormat read_format(const GstVideoInfo *info, const GstStructure *caps) {
  LtnSize size = {info->width, info->height};
  LtnFormat format = ltn_format_packed(size, GST_VIDEO_INFO_IS_GRAY(info) ? 1 : 3, 8);
  if (info->par_n > 0)
    format.aspect = (LtnRatio){info->par_n, info->par_d};
  if (GST_VIDEO_INFO_IS_YUV(info)) {
    format.yuv = TRUE;
    format.shift_x = info->finfo->w_sub[1] > 0;
    format.shift_y = format.shift_x && info->finfo->h_sub[1] > 0;
    read_colors(info, caps, &format);
  }
  return format;
}

static gboolean take_on_caps(LtnRepacker *repacker, GstCaps *caps, GError **error) {
  if (repacker->caps && gst_caps_is_equal(repacker->caps, caps))
    return TRUE;
  forget_format(repacker);
  if (!gst_video_info_from_caps(&repacker->outer, caps))
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE, "its format cannot be read");
  LtnFormat format = read_format(&repacker->outer, gst_caps_get_structure(caps, 0));
  if (!ltn_size_check(format.size.width, format.size.height, error))
    return FALSE;
  describe_inner(repacker, &format);
  repacker->converter = gst_video_converter_new(&repacker->outer, &repacker->inner, NULL);
  repacker->format = format;
  repacker->caps = gst_caps_ref(caps);
  return TRUE;
}

static LtnFrame *import_raw(LtnRepacker *repacker, GstBuffer *buffer, GError **error) {
  GstVideoFrame outer;
  gboolean whole =
      gst_buffer_get_video_meta(buffer) || gst_buffer_get_size(buffer) >= repacker->outer.size;
  if (!whole || !gst_video_frame_map(&outer, &repacker->outer, buffer, GST_MAP_READ))
    return corrupt(error, "it is cut short");
  /* The converter writes whole blocks, past the edge of an odd size. */
  LtnFrame *frame = ltn_frame_new(&repacker->format, error);
  if (frame) {
    GstVideoFrame inner = inner_view(repacker, frame);
    gst_video_converter_frame(repacker->converter, &outer, &inner);
  }
  gst_video_frame_unmap(&outer);
  return frame;
}

#if LTN_HAVE_FFMPEG
static gboolean open_decoder(LtnRepacker *repacker, GError **error) {
  const AVCodec *codec = avcodec_find_decoder(AV_CODEC_ID_MJPEG);
  g_autoptr(AVCodecContext) decoder = avcodec_alloc_context3(codec);
  decoder->err_recognition = AV_EF_EXPLODE;
  int code = avcodec_open2(decoder, codec, NULL);
  if (code < 0)
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE, "FFmpeg has no MJPEG decoder");
  repacker->decoder = g_steal_pointer(&decoder);
  repacker->scaler = ltn_scaler_new();
  return TRUE;
}

static LtnFrame *import_jpeg(LtnRepacker *repacker, GstBuffer *buffer, GError **error) {
  ltn_av_begin();
  if (!repacker->decoder && !open_decoder(repacker, error))
    return NULL;
  g_autoptr(AVPacket) packet = av_packet_alloc();
  g_autoptr(AVFrame) picture = av_frame_alloc();
  gsize size = gst_buffer_get_size(buffer);
  if (size == 0 || av_new_packet(packet, (int)size) < 0)
    return corrupt(error, "it is empty");
  gst_buffer_extract(buffer, 0, packet->data, size);
  if (avcodec_send_packet(repacker->decoder, packet) < 0 ||
      avcodec_receive_frame(repacker->decoder, picture) < 0) {
    avcodec_flush_buffers(repacker->decoder);
    return corrupt(error, "it is not a whole JPEG picture");
  }
  return ltn_av_frame_import(picture, repacker->scaler, error);
}
#endif

LtnFrame *ltn_repacker_import(LtnRepacker *repacker, GstSample *sample, GError **error) {
  GstBuffer *buffer = gst_sample_get_buffer(sample);
  GstCaps *caps = gst_sample_get_caps(sample);
  if (GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_CORRUPTED))
    return corrupt(error, "the driver says so");
#if LTN_HAVE_FFMPEG
  if (gst_structure_has_name(gst_caps_get_structure(caps, 0), "image/jpeg"))
    return import_jpeg(repacker, buffer, error);
#endif
  return take_on_caps(repacker, caps, error) ? import_raw(repacker, buffer, error) : NULL;
}

LtnRepacker *ltn_repacker_new_exporter(const LtnFormat *format, LtnRatio rate) {
  LtnRepacker *repacker = ltn_repacker_new();
  GstVideoInfo *outer = &repacker->outer;
  gst_video_info_set_format(outer, GST_VIDEO_FORMAT_YUY2, format->size.width, format->size.height);
  gst_video_colorimetry_from_string(&outer->colorimetry, format->matrix == LTN_MATRIX_BT709
                                                             ? GST_VIDEO_COLORIMETRY_BT709
                                                             : GST_VIDEO_COLORIMETRY_BT601);
  outer->fps_n = rate.num;
  outer->fps_d = rate.den;
  describe_inner(repacker, format);
  repacker->converter = gst_video_converter_new(&repacker->inner, outer, NULL);
  return repacker;
}

const GstVideoInfo *ltn_repacker_exported(const LtnRepacker *repacker) {
  return &repacker->outer;
}

void ltn_repacker_export(LtnRepacker *repacker, const LtnFrame *frame, void *samples) {
  GstVideoFrame inner = inner_view(repacker, frame);
  GstVideoFrame outer = {.info = repacker->outer, .data = {samples}};
  gst_video_converter_frame(repacker->converter, &inner, &outer);
}
