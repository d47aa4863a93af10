/* The containers and video codecs that a sink offers. */
#include "ltn-av-codec.h"

#include "ltn-av-frame.h"
#include "ltn-av-hardware.h"

#include <math.h>

enum {
  DEFAULT_QUALITY = 75,
  LIVE_KEY_SECONDS = 2,
  /* SVT-AV1 takes nothing smaller or faster, and FFV1 cannot be cut into slices when smaller. */
  SMALL_SIDE = 64,
  HIGHEST_RATE = 240,
};

static const LtnContainer containers[] = {
    {"MP4", "mp4 m4v", "", "mp4", "h264 hevc av1 vp9", NULL, "aac mp3 ac3 eac3 alac opus", "aac",
     .edits = TRUE},
    {"MOV", "mov", "", "mov", "h264 hevc prores", "prores",
     "aac mp3 ac3 eac3 alac pcm_s16le pcm_s16be pcm_s24le pcm_s24be pcm_s32le pcm_s32be pcm_f32le "
     "pcm_f32be",
     "aac", .edits = TRUE},
    {"Matroska", "mkv", "", "matroska", "h264 hevc av1 vp9 prores ffv1", "ffv1", NULL, "flac"},
    {"WebM", "webm", "", "webm", "vp9 av1", "vp9", "opus vorbis", "libopus"},
    {"AVI", "avi", "", "avi", "h264 ffv1", "ffv1", "mp3 mp2 ac3 pcm_s16le pcm_s24le", "pcm_s16le",
     .untimed = TRUE},
    {"MPEG-TS", "ts", "srt udp tcp", "mpegts", "h264 hevc", NULL, "aac mp3 mp2 ac3 eac3", "aac"},
    {"FLV", "flv", "rtmp rtmps", "flv", "h264", NULL, "aac", "aac", .one_sound = TRUE},
    {"GIF", "gif", "", "gif", "gif", "gif"},
};

typedef struct {
  const char *name;
  const char *title;
  const char *encoders[3]; /* The better first. */
  guint depths[7];
  double factors[3]; /* The encoder's rate factor at the qualities 0, 75 and 100. */
  gboolean alpha;
  int least_side; /* Not 0 if it needs even sides. */
} Codec;

static const Codec codecs[] = {
    {"h264", "H.264", {"libx264"}, {8, 10}, {45, 18, 4}, .least_side = 2},
    {"hevc", "HEVC", {"libx265"}, {8, 10, 12}, {45, 20, 4}, .least_side = 16},
    {"av1", "AV1", {"libsvtav1", "libaom-av1"}, {8, 10}, {63, 24, 2}, .least_side = 2},
    {"vp9", "VP9", {"libvpx-vp9"}, {8, 10, 12}, {63, 24, 2}, .alpha = TRUE},
    {"prores", "ProRes", {"prores_ks"}, {10}, .alpha = TRUE},
    {"ffv1", "FFV1", {"ffv1"}, {8, 9, 10, 12, 16}, .alpha = TRUE},
    {"gif", "GIF", {"gif"}, {8}, .alpha = TRUE},
};

gboolean ltn_words_have(const char *words, const char *word) {
  g_auto(GStrv) list = g_strsplit(words, " ", -1);
  return g_strv_contains((const char *const *)list, word);
}

const LtnContainer *ltn_container_find(const char *path, const char *extension) {
  const char *scheme = path && ltn_path_is_url(path) ? g_uri_peek_scheme(path) : NULL;
  for (guint i = 0; i < G_N_ELEMENTS(containers); i++)
    if (scheme ? ltn_words_have(containers[i].schemes, scheme)
               : ltn_words_have(containers[i].extensions, extension))
      return &containers[i];
  return NULL;
}

static gboolean is(const Codec *codec, const char *name) {
  return g_str_equal(codec->name, name);
}

static guint asked_channels(const LtnSink *sink) {
  return ltn_settings_number(&sink->settings, "channels");
}

static gboolean asks_alpha(const LtnSink *sink) {
  return asked_channels(sink) == 2 || asked_channels(sink) == 4;
}

/* Pictures and generators have alpha whether they use it or not, but video has it on purpose. */
static gboolean needs_alpha(const LtnSink *sink) {
  const LtnFormat *origin = &sink->input.wire.origin;
  return asked_channels(sink)
             ? asks_alpha(sink)
             : (origin->yuv || origin->meant_alpha) && ltn_format_has_alpha(origin);
}

static const Codec *choose_codec(const LtnSink *sink, const LtnContainer *container,
                                 GError **error) {
  g_autofree char *usual = g_strndup(container->codecs, strcspn(container->codecs, " "));
  const char *name = ltn_settings_text(&sink->settings, "codec");
  if (g_str_equal(name, "auto"))
    name = needs_alpha(sink) && container->alpha_codec ? container->alpha_codec : usual;
  for (guint i = 0; i < G_N_ELEMENTS(codecs); i++)
    if (is(&codecs[i], name) && ltn_words_have(container->codecs, name))
      return &codecs[i];
  ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                "%s cannot hold %s; use one of its codecs (%s), or write a .mkv file",
                container->name, name, container->codecs);
  return NULL;
}

static gboolean choose_alpha(const LtnSink *sink, const LtnContainer *container, const Codec *codec,
                             gboolean *alpha, GError **error) {
  gboolean can = codec->alpha && container->alpha_codec;
  *alpha = can && (asked_channels(sink) ? asks_alpha(sink)
                                        : ltn_format_has_alpha(&sink->input.wire.origin));
  if (!can && asks_alpha(sink))
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                    "%s in %s has no alpha; write a .mov, .mkv or .webm file with codec=auto",
                    codec->title, container->name);
  if (!can && needs_alpha(sink))
    ltn_media_warn(&sink->context, sink->name,
                   "%s in %s has no alpha, so the picture is laid over black", codec->title,
                   container->name);
  return TRUE;
}

static guint choose_depth(const LtnSink *sink, const Codec *codec, gboolean alpha, GError **error) {
  if (alpha && is(codec, "vp9"))
    return ltn_sink_depth(sink, (const guint[]){8, 0}, "VP9 with alpha", error);
  if (alpha && is(codec, "ffv1"))
    return ltn_sink_depth(sink, (const guint[]){8, 10, 16, 0}, "FFV1 with alpha", error);
  /* An array has no depth as a picture, and the least plays everywhere. */
  if (sink->input.wire.origin.array && codec->factors[0] &&
      !ltn_settings_number(&sink->settings, "depth"))
    return codec->depths[0];
  return ltn_sink_depth(sink, codec->depths, codec->title, error);
}

static LtnFormat choose_lossless(const LtnSink *sink, guint depth, gboolean alpha) {
  const LtnFormat *origin = &sink->input.wire.origin;
  if (ltn_sink_channels(sink) == 1 || !origin->yuv)
    return ltn_sink_packed(sink, ltn_sink_channels(sink) == 1 ? 1 : 3 + alpha, depth);
  LtnFormat format = ltn_sink_yuv(sink, origin->shift_x, origin->shift_y, depth);
  format.channels += alpha;
  if (ltn_av_pixel_format(&format) == AV_PIX_FMT_NONE) {
    format = ltn_sink_yuv(sink, 0, 0, depth);
    format.channels += alpha;
  }
  return format;
}

static LtnFormat choose_format(const LtnSink *sink, const Codec *codec, guint depth,
                               gboolean alpha) {
  const LtnFormat *origin = &sink->input.wire.origin;
  if (is(codec, "gif"))
    return ltn_sink_packed(sink, 3 + alpha, depth);
  if (is(codec, "ffv1"))
    return choose_lossless(sink, depth, alpha);
  gboolean prores = is(codec, "prores"), full_chroma = alpha || (origin->yuv && !origin->shift_x);
  LtnFormat format = ltn_sink_yuv(sink, !(prores && full_chroma), !prores, depth);
  format.channels += alpha;
  format.full_range &= !prores;
  /* ProRes and VP9 can name only the common matrices. */
  if (format.matrix == LTN_MATRIX_BT470BG && prores)
    format.matrix = LTN_MATRIX_BT601;
  if (format.matrix == LTN_MATRIX_FCC || format.matrix == LTN_MATRIX_SMPTE240M ||
      format.matrix == LTN_MATRIX_YCGCO)
    format.matrix = LTN_MATRIX_BT709;
  return format;
}

/* Players take sRGB and untagged pictures for BT.709, and many know no other tag. */
static void complete_tags(LtnFormat *format) {
  if (format->primaries == LTN_PRIMARIES_UNKNOWN)
    format->primaries = LTN_PRIMARIES_BT709;
  if (format->transfer == LTN_TRANSFER_UNKNOWN ||
      (format->transfer == LTN_TRANSFER_SRGB && format->yuv))
    format->transfer = LTN_TRANSFER_BT709;
}

static enum AVPixelFormat choose_layout(const Codec *codec, const LtnFormat *format) {
  if (is(codec, "gif"))
    return AV_PIX_FMT_PAL8;
  if (!format->yuv && format->channels > 2 && format->depth == 8)
    return format->channels == 4 ? AV_PIX_FMT_RGB32 : AV_PIX_FMT_0RGB32;
  return ltn_av_pixel_format(format);
}

static gboolean is_small(LtnSize size) {
  return MIN(size.width, size.height) < SMALL_SIDE;
}

static const AVCodec *find_encoder(const Codec *codec, LtnSize size) {
  for (const char *const *name = codec->encoders; *name; name++) {
    const AVCodec *encoder = avcodec_find_encoder_by_name(*name);
    if (encoder && !(is_small(size) && g_str_equal(*name, "libsvtav1")))
      return encoder;
  }
  return NULL;
}

static int rate_factor(const Codec *codec, double quality) {
  const double *at = codec->factors;
  if (quality <= DEFAULT_QUALITY)
    return lround(at[0] + (at[1] - at[0]) * quality / DEFAULT_QUALITY);
  return lround(at[1] + (at[2] - at[1]) * (quality - DEFAULT_QUALITY) / (100 - DEFAULT_QUALITY));
}

static const char *prores_profile(const LtnFormat *format, double quality) {
  if (!format->shift_x)
    return quality < 90 ? "4444" : "4444xq";
  return quality < 25 ? "proxy" : quality < 50 ? "lt" : quality < 75 ? "standard" : "hq";
}

static AVDictionary *tune(const LtnSink *sink, const Codec *codec, const char *encoder,
                          gboolean prompt) {
  double quality = ltn_settings_number(&sink->settings, "quality");
  int factor = rate_factor(codec, quality);
  if (is(codec, "h264"))
    return ltn_av_options("crf=%d preset=%s", factor,
                          prompt ? "veryfast tune=zerolatency" : "faster");
  if (is(codec, "hevc"))
    return ltn_av_options("crf=%d x265-params=log-level=none:info=0 preset=%s", factor,
                          prompt ? "ultrafast tune=zerolatency" : "faster");
  if (g_str_equal(encoder, "libsvtav1"))
    return ltn_av_options("crf=%d preset=%d", factor, prompt ? 12 : 8);
  if (is(codec, "av1") || is(codec, "vp9"))
    return ltn_av_options("crf=%d b=0 row-mt=1 cpu-used=%s", factor,
                          prompt ? "8 deadline=realtime usage=realtime lag-in-frames=0" : "4");
  if (is(codec, "prores"))
    return ltn_av_options("vendor=apl0 profile=%s", prores_profile(&sink->format, quality));
  if (is(codec, "ffv1"))
    return ltn_av_options("g=1 %s", is_small(sink->format.size) ? "" : "level=3");
  /* Each frame has a palette of its own, so the indices of two cannot be compared. */
  return ltn_av_options("gifflags=0 global_palette=0");
}

static int pad(int side, const Codec *codec) {
  return codec->least_side ? side + side % 2 : side;
}

static gboolean is_prompt(const LtnSink *sink) {
  return sink->input.live || ltn_path_is_url(sink->path);
}

static gboolean set_up(AVCodecContext *encoder, const LtnSink *sink, const LtnContainer *container,
                       const Codec *codec, GError **error) {
  LtnSize size = sink->format.size;
  encoder->width = pad(size.width, codec);
  encoder->height = pad(size.height, codec);
  if (MIN(encoder->width, encoder->height) < codec->least_side)
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                    "%dx%d is too small for %s, which needs %d pixels a side", size.width,
                    size.height, codec->title, codec->least_side);
  encoder->pix_fmt = choose_layout(codec, &sink->format);
  encoder->framerate = ltn_av_ratio(sink->input.rate);
  if (is(codec, "av1") && av_q2d(encoder->framerate) > HIGHEST_RATE)
    encoder->framerate = (AVRational){HIGHEST_RATE, 1};
  encoder->thread_count = 0;
  encoder->field_order = AV_FIELD_PROGRESSIVE;
  ltn_av_tag_encoder(encoder, &sink->format);
  if (is_prompt(sink))
    encoder->gop_size = ceil(LIVE_KEY_SECONDS * av_q2d(encoder->framerate));
  if (container->untimed)
    encoder->max_b_frames = 0;
  return TRUE;
}

/* NULL, with a warning, if it was asked for and cannot be had. */
static AVCodecContext *open_on_hardware(const AVCodecContext *model, LtnSink *sink,
                                        const Codec *codec) {
  if (!ltn_settings_number(&sink->settings, "hardware") || sink->input.joins ||
      ltn_accelerators_are_off())
    return NULL;
  int quantizer = rate_factor(codec, ltn_settings_number(&sink->settings, "quality"));
  g_autoptr(GError) refusal = NULL;
  LtnHardware used = 0;
  AVCodecContext *encoder = ltn_accelerator_open_encoder(model, &sink->format, quantizer,
                                                         is_prompt(sink), &used, &refusal);
  if (sink->context.hardware)
    g_atomic_int_or(sink->context.hardware, used);
  if (encoder)
    return encoder;
  sink->fallback = g_strdup_printf("the CPU encodes it, for want of a hardware encoder of %s: %s",
                                   codec->title, refusal->message);
  ltn_media_warn(&sink->context, sink->name, "%s", sink->fallback);
  ltn_av_begin();
  return NULL;
}

static gboolean start(AVCodecContext *encoder, const LtnSink *sink, const Codec *codec,
                      GError **error) {
  if (!encoder->codec)
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                    "FFmpeg here was built without %s, so it cannot write %s; choose another codec",
                    codec->encoders[0], codec->title);
  g_autoptr(AVDictionary) options = tune(sink, codec, encoder->codec->name, is_prompt(sink));
  int code = avcodec_open2(encoder, NULL, &options);
  g_autofree char *frames = ltn_format_to_string(&sink->format);
  g_autofree char *action = g_strdup_printf("encode %s as %s", frames, codec->title);
  return code >= 0 || ltn_av_fail(error, code, action);
}

AVCodecContext *ltn_video_encoder_open(LtnSink *sink, const LtnContainer *container,
                                       AVRational time_base, gboolean global_header,
                                       GError **error) {
  const Codec *codec = choose_codec(sink, container, error);
  gboolean alpha;
  guint depth;
  if (!codec || !choose_alpha(sink, container, codec, &alpha, error) ||
      !(depth = choose_depth(sink, codec, alpha, error)))
    return NULL;
  sink->format = choose_format(sink, codec, depth, alpha);
  complete_tags(&sink->format);
  g_autoptr(AVCodecContext) encoder =
      avcodec_alloc_context3(find_encoder(codec, sink->format.size));
  encoder->codec_id = avcodec_descriptor_get_by_name(codec->name)->id;
  encoder->time_base = time_base;
  encoder->flags |= global_header ? AV_CODEC_FLAG_GLOBAL_HEADER : 0;
  if (!set_up(encoder, sink, container, codec, error))
    return NULL;
  AVCodecContext *accelerated = open_on_hardware(encoder, sink, codec);
  if (accelerated)
    return accelerated;
  return start(encoder, sink, codec, error) ? g_steal_pointer(&encoder) : NULL;
}

/* SVT-AV1 waits for its last packet when it is closed, and for ever if there was no frame. */
void ltn_video_encoder_free(AVCodecContext *encoder, gboolean fed) {
  LtnSize size = {encoder->width, encoder->height};
  g_autoptr(AVFrame) blank = !fed && g_str_equal(encoder->codec->name, "libsvtav1")
                                 ? ltn_av_frame_new(encoder->pix_fmt, size, NULL)
                                 : NULL;
  if (blank) {
    memset(blank->buf[0]->data, 0, blank->buf[0]->size);
    blank->pts = 0;
    avcodec_send_frame(encoder, blank);
  }
  ltn_av_codec_free(encoder);
}
