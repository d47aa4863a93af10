/* Writes one picture with FFmpeg's encoders, whose packet is the whole file. */
#include "ltn-av-frame.h"
#include "ltn-pixels.h"
#include "ltn-sink-private.h"

#include <math.h>

typedef struct {
  const char *name;
  const char *extensions[3];
  const char *encoder;
  guint depths[3];
  /* For each depth, by channels less one. 0 is yuv420p, which stands for none here. */
  enum AVPixelFormat layouts[2][4];
  const char *options;
} Kind;

static const Kind kinds[] = {
    {"PNG",
     {"png"},
     "png",
     {8, 16},
     {{AV_PIX_FMT_GRAY8, AV_PIX_FMT_YA8, AV_PIX_FMT_RGB24, AV_PIX_FMT_RGBA},
      {AV_PIX_FMT_GRAY16BE, AV_PIX_FMT_YA16BE, AV_PIX_FMT_RGB48BE, AV_PIX_FMT_RGBA64BE}},
     "pred=paeth compression_level=3"},
    {"TIFF",
     {"tif", "tiff"},
     "tiff",
     {8, 16},
     {{AV_PIX_FMT_GRAY8, AV_PIX_FMT_YA8, AV_PIX_FMT_RGB24, AV_PIX_FMT_RGBA},
      {AV_PIX_FMT_GRAY16LE, AV_PIX_FMT_YA16LE, AV_PIX_FMT_RGB48LE, AV_PIX_FMT_RGBA64LE}},
     "compression_algo=deflate"},
    {"BMP", {"bmp"}, "bmp", {8}, {{0, 0, AV_PIX_FMT_BGR24, AV_PIX_FMT_BGRA}}, ""},
    {"WebP", {"webp"}, "libwebp", {8}, {{0, 0, 0, AV_PIX_FMT_RGB32}}, ""},
    {"EXR",
     {"exr"},
     "exr",
     {32},
     {{0, 0, AV_PIX_FMT_GBRPF32, AV_PIX_FMT_GBRAPF32}},
     "compression=zip16"},
    {"JPEG", {"jpg", "jpeg"}, "mjpeg", {8}, {{0}}, "flags=+qscale qmin=1"},
};

typedef struct {
  LtnSink sink;
  AVCodecContext *encoder;
} PictureSink;

static const Kind *find_kind(const char *extension) {
  for (guint i = 0; i < G_N_ELEMENTS(kinds); i++)
    if (g_strv_contains(kinds[i].extensions, extension))
      return &kinds[i];
  return NULL;
}

static gboolean recognize_extension(const char *extension) {
  return find_kind(extension) != NULL;
}

/* Chroma is subsampled only where it already is so, on JPEG's grid. */
static enum AVPixelFormat choose_jpeg(LtnSink *sink) {
  const LtnFormat *origin = &sink->input.wire.origin;
  gboolean halved = sink->input.wire.direct && origin->yuv && origin->shift_x == 1 &&
                    origin->siting_x == LTN_SITING_CENTER && origin->siting_y == LTN_SITING_CENTER;
  sink->format = ltn_sink_yuv(sink, halved, halved && origin->shift_y, 8);
  sink->format.matrix = LTN_MATRIX_BT601;
  sink->format.full_range = TRUE;
  if (!halved)
    return AV_PIX_FMT_YUVJ444P;
  return origin->shift_y ? AV_PIX_FMT_YUVJ420P : AV_PIX_FMT_YUVJ422P;
}

static enum AVPixelFormat choose_format(LtnSink *sink, const Kind *kind, guint depth) {
  if (g_str_equal(kind->encoder, "mjpeg"))
    return choose_jpeg(sink);
  const enum AVPixelFormat *layouts = kind->layouts[depth != kind->depths[0]];
  guint channels = ltn_sink_channels(sink);
  if (!layouts[channels - 1])
    channels = channels == 1 && layouts[2] ? 3 : 4;
  sink->format = ltn_sink_packed(sink, channels, depth);
  return layouts[channels - 1];
}

static void set_quality(const AVCodec *codec, double quality, AVDictionary **options) {
  if (codec->id == AV_CODEC_ID_MJPEG) {
    double scale = 31 * pow(31, -sqrt(quality / 100) * (0.75 + quality / 400));
    av_dict_set_int(options, "global_quality", lround(scale) * FF_QP2LAMBDA, 0);
  } else if (codec->id == AV_CODEC_ID_WEBP && quality >= 100) {
    av_dict_set(options, "lossless", "1", 0);
  } else if (codec->id == AV_CODEC_ID_WEBP) {
    av_dict_set_int(options, "quality", lround(100 * sqrt(sqrt(quality / 100))), 0);
  }
}

static gboolean check_size(LtnSize size, const Kind *kind, enum AVCodecID codec, GError **error) {
  int longest = codec == AV_CODEC_ID_WEBP ? 16383 : codec == AV_CODEC_ID_MJPEG ? 65500 : G_MAXINT;
  return MAX(size.width, size.height) <= longest ||
         ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                  "%dx%d is too large for %s, which has at most %d pixels a side", size.width,
                  size.height, kind->name, longest);
}

static gboolean open_sink(LtnSink *sink, GError **error) {
  const Kind *kind = find_kind(sink->extension);
  guint depth = ltn_sink_depth(sink, kind->depths, kind->name, error);
  const AVCodec *codec = avcodec_find_encoder_by_name(kind->encoder);
  if (!depth)
    return FALSE;
  if (!codec)
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE, "FFmpeg here cannot write %s",
                    kind->name);
  LtnSize size = sink->input.wire.size;
  if (!check_size(size, kind, codec->id, error))
    return FALSE;
  ltn_av_begin();
  AVCodecContext *encoder = ((PictureSink *)sink)->encoder = avcodec_alloc_context3(codec);
  encoder->pix_fmt = choose_format(sink, kind, depth);
  encoder->width = size.width;
  encoder->height = size.height;
  encoder->time_base = (AVRational){1, 1};
  ltn_av_tag_encoder(encoder, &sink->format);
  /* Untagged is sRGB to every viewer, while a tag for video's curve makes them differ. */
  if (encoder->color_primaries != AVCOL_PRI_BT2020 &&
      encoder->color_primaries != AVCOL_PRI_SMPTE432) {
    encoder->color_primaries = AVCOL_PRI_UNSPECIFIED;
    encoder->color_trc = AVCOL_TRC_UNSPECIFIED;
  }
  g_autoptr(AVDictionary) options = ltn_av_options("%s", kind->options);
  set_quality(codec, ltn_settings_number(&sink->settings, "quality"), &options);
  int code = avcodec_open2(encoder, codec, &options);
  return code >= 0 || ltn_av_fail(error, code, "encode it");
}

static float decode_srgb(float value) {
  float size = fabsf(value);
  return copysignf(size <= 0.04045f ? size / 12.92f : powf((size + 0.055f) / 1.055f, 2.4f), value);
}

/* EXR holds linear light, multiplied by alpha. */
static void make_light(AVFrame *frame, gboolean linear) {
  for (int y = 0; y < frame->height; y++) {
    const float *alpha = frame->data[3] ? (float *)(frame->data[3] + y * frame->linesize[3]) : NULL;
    for (int p = 0; p < 3; p++) {
      float *row = (float *)(frame->data[p] + y * frame->linesize[p]);
      for (int x = 0; x < frame->width; x++)
        row[x] = (linear ? row[x] : decode_srgb(row[x])) * (alpha ? alpha[x] : 1);
    }
  }
}

static void attach_profile(AVFrame *frame, GBytes *profile, const LtnFormat *format) {
  enum {
    SPACE_OFFSET = 16
  };
  gsize size;
  const char *data = g_bytes_get_data(profile, &size);
  if (size < SPACE_OFFSET + 4 ||
      memcmp(data + SPACE_OFFSET, format->channels > 2 ? "RGB " : "GRAY", 4) != 0)
    return;
  AVFrameSideData *side = av_frame_new_side_data(frame, AV_FRAME_DATA_ICC_PROFILE, size);
  if (side)
    memcpy(side->data, data, size);
}

static void carry_profile(const LtnSink *sink, AVFrame *frame, enum AVCodecID codec) {
  if (codec == AV_CODEC_ID_PNG || codec == AV_CODEC_ID_MJPEG)
    attach_profile(frame, sink->profile, &sink->format);
  if (!av_frame_get_side_data(frame, AV_FRAME_DATA_ICC_PROFILE))
    ltn_media_warn(&sink->context, sink->name,
                   "it cannot carry the source's ICC profile, so colors may be off");
}

static gboolean write_frame(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp, GError **error) {
  AVCodecContext *encoder = ((PictureSink *)sink)->encoder;
  ltn_av_begin();
  g_autoptr(AVFrame) copy = ltn_av_frame_export(frame, encoder->pix_fmt, sink->format.size, error);
  if (!copy)
    return FALSE;
  ltn_av_tag_frame(copy, encoder);
  if (encoder->codec_id == AV_CODEC_ID_EXR)
    make_light(copy, sink->format.transfer == LTN_TRANSFER_LINEAR || sink->input.wire.origin.array);
  if (sink->profile)
    carry_profile(sink, copy, encoder->codec_id);
  g_autoptr(AVPacket) packet = av_packet_alloc();
  int code = avcodec_send_frame(encoder, copy);
  if (code >= 0 && (code = avcodec_send_frame(encoder, NULL)) >= 0)
    code = avcodec_receive_packet(encoder, packet);
  return code >= 0 ? ltn_output_write(sink->output, packet->data, packet->size, error)
                   : ltn_av_fail(error, code, "encode it");
}

static void clear_sink(LtnSink *sink) {
  g_clear_pointer(&((PictureSink *)sink)->encoder, ltn_av_codec_free);
}

const LtnSinkClass ltn_av_picture_sink = {.size = sizeof(PictureSink),
                                          .recognize = recognize_extension,
                                          .single = TRUE,
                                          .open = open_sink,
                                          .write = write_frame,
                                          .clear = clear_sink};
