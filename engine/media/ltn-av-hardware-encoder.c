/* Opens encoders on accelerators. A driver may accept settings and then fail at the first frame, or
 * write another size than it was given, so each is first tried on a frame that is decoded again. */
#include "ltn-av-frame.h"
#include "ltn-av-hardware.h"
#include "ltn-pixels.h"

#include <libavutil/hwcontext.h>
#include <libavutil/pixdesc.h>

enum {
  KEY_INTERVAL = 250, /* As x264 and x265 have it. */
  TRIAL_TOLERANCE = 12,
};

/* Y, U and V, in 8-bit levels. */
static const int trial_color[] = {160, 96, 192};

typedef struct {
  const AVCodecContext *model;
  const LtnFormat *format;
  int quantizer;
  gboolean prompt;
} Order;

static int add_surfaces(AVCodecContext *encoder, const LtnAccelerator *accelerator) {
  if (!(encoder->hw_frames_ctx = av_hwframe_ctx_alloc(accelerator->device)))
    return AVERROR(ENOMEM);
  AVHWFramesContext *surfaces = (AVHWFramesContext *)encoder->hw_frames_ctx->data;
  surfaces->format = encoder->pix_fmt;
  surfaces->sw_format = encoder->sw_pix_fmt;
  surfaces->width = encoder->width;
  surfaces->height = encoder->height;
  return av_hwframe_ctx_init(encoder->hw_frames_ctx);
}

/* A fixed quantizer is the one way of asking for quality that every generation has. */
static AVDictionary *tune(const Order *order, const LtnAccelerator *accelerator) {
  if (accelerator->encoding == LTN_HARDWARE_NVENC)
    return ltn_av_options("rc=constqp qp=%d preset=%s", order->quantizer,
                          order->prompt ? "p3 tune=ll zerolatency=1 delay=0" : "p5");
  return ltn_av_options("rc_mode=CQP qp=%d %s", order->quantizer,
                        order->prompt ? "async_depth=1" : "");
}

static AVCodecContext *open_encoder(const Order *order, const LtnAccelerator *accelerator,
                                    GError **error) {
  const AVCodecContext *model = order->model;
  g_autofree char *name =
      g_strconcat(avcodec_get_name(model->codec_id), "_", accelerator->suffix, NULL);
  const AVCodec *codec = avcodec_find_encoder_by_name(name);
  if (!codec) {
    ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE, "FFmpeg was built without %s", name);
    return NULL;
  }
  g_autoptr(AVCodecContext) encoder = avcodec_alloc_context3(codec);
  encoder->width = model->width;
  encoder->height = model->height;
  encoder->pix_fmt = accelerator->layout;
  encoder->sw_pix_fmt = order->format->depth == 8 ? AV_PIX_FMT_NV12 : AV_PIX_FMT_P010;
  encoder->time_base = model->time_base;
  encoder->framerate = model->framerate;
  encoder->field_order = model->field_order;
  encoder->flags |= model->flags & AV_CODEC_FLAG_GLOBAL_HEADER;
  encoder->gop_size = order->prompt ? model->gop_size : KEY_INTERVAL;
  /* Older chips refuse them, and without them a piece can be joined to one of any encoder. */
  encoder->max_b_frames = 0;
  ltn_av_tag_encoder(encoder, order->format);
  g_autoptr(AVDictionary) options = tune(order, accelerator);
  int code = add_surfaces(encoder, accelerator);
  if (code >= 0 && (code = avcodec_open2(encoder, codec, &options)) >= 0)
    return g_steal_pointer(&encoder);
  g_autofree char *action = g_strconcat("start ", name, NULL);
  ltn_av_fail(error, code, action);
  return NULL;
}

static LtnFrame *trial_frame(const LtnFormat *format, GError **error) {
  LtnFrame *frame = ltn_frame_new(format, error);
  for (guint p = 0; frame && p < G_N_ELEMENTS(trial_color); p++) {
    LtnSize size = ltn_format_plane_size(format, p);
    for (int y = 0; y < size.height; y++)
      if (format->depth == 8)
        memset(ltn_frame_row(frame, p, y), trial_color[p], size.width);
      else
        for (int x = 0; x < size.width; x++)
          ((guint16 *)ltn_frame_row(frame, p, y))[x] = trial_color[p] << (format->depth - 8);
  }
  return frame;
}

/* The last pixel is the one that a wrong stride or size would spoil. */
static gboolean shows_trial(const AVFrame *frame, const AVCodecContext *encoder) {
  const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
  gboolean right = frame->width == encoder->width && frame->height == encoder->height &&
                   layout->nb_components == G_N_ELEMENTS(trial_color);
  for (int c = 0; right && c < layout->nb_components; c++) {
    guint16 sample = 0;
    av_read_image_line(&sample, (const guint8 **)frame->data, frame->linesize, layout,
                       (frame->width - 1) >> (c > 0), (frame->height - 1) >> (c > 0), c, 1, FALSE);
    right = ABS((sample >> (layout->comp[c].depth - 8)) - trial_color[c]) <= TRIAL_TOLERANCE;
  }
  return right;
}

static gboolean decodes_to_trial(const AVCodecContext *encoder, const AVPacket *packet) {
  const AVCodec *codec = avcodec_find_decoder(encoder->codec_id);
  /* Some builds of FFmpeg leave out the decoders that have patents. */
  if (!codec)
    return TRUE;
  g_autoptr(AVCodecContext) decoder = avcodec_alloc_context3(codec);
  g_autoptr(AVFrame) frame = av_frame_alloc();
  if (encoder->extradata_size > 0) {
    decoder->extradata =
        av_memdup(encoder->extradata, encoder->extradata_size + AV_INPUT_BUFFER_PADDING_SIZE);
    decoder->extradata_size = decoder->extradata ? encoder->extradata_size : 0;
  }
  return avcodec_open2(decoder, codec, NULL) >= 0 && avcodec_send_packet(decoder, packet) >= 0 &&
         avcodec_send_packet(decoder, NULL) >= 0 && avcodec_receive_frame(decoder, frame) >= 0 &&
         shows_trial(frame, encoder);
}

static gboolean pass_trial(const Order *order, const LtnAccelerator *accelerator, GError **error) {
  g_autoptr(AVCodecContext) encoder = open_encoder(order, accelerator, error);
  g_autoptr(LtnFrame) frame = encoder ? trial_frame(order->format, error) : NULL;
  g_autoptr(AVFrame) surface = frame ? ltn_accelerator_upload(encoder, frame, error) : NULL;
  if (!surface)
    return FALSE;
  const char *name = encoder->codec->name;
  if (encoder->flags & AV_CODEC_FLAG_GLOBAL_HEADER && encoder->extradata_size == 0)
    return ltn_fail(error, LTN_ERROR_DEVICE, LTN_NOWHERE,
                    "%s gives no header, which this kind of file needs", name);
  surface->pts = 0;
  g_autoptr(AVPacket) packet = av_packet_alloc();
  int code = avcodec_send_frame(encoder, surface);
  if (code < 0 || (code = avcodec_send_frame(encoder, NULL)) < 0 ||
      (code = avcodec_receive_packet(encoder, packet)) < 0) {
    g_autofree char *action = g_strconcat("encode a trial frame with ", name, NULL);
    return ltn_av_fail(error, code, action);
  }
  return decodes_to_trial(encoder, packet) ||
         ltn_fail(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "%s spoiled a trial frame", name);
}

AVCodecContext *ltn_accelerator_open_encoder(const AVCodecContext *model, const LtnFormat *format,
                                             int quantizer, gboolean prompt, LtnHardware *used,
                                             GError **error) {
  const Order order = {model, format, quantizer, prompt};
  gboolean possible =
      (model->codec_id == AV_CODEC_ID_H264 || model->codec_id == AV_CODEC_ID_HEVC) &&
      format->depth <= 10;
  g_autoptr(GError) refusal = NULL;
  const LtnAccelerator *accelerator;
  for (guint i = 0; possible && (accelerator = ltn_accelerator_get(i)); i++) {
    GError **reason = refusal ? NULL : &refusal;
    AVCodecContext *encoder =
        pass_trial(&order, accelerator, reason) ? open_encoder(&order, accelerator, reason) : NULL;
    if (encoder) {
      *used = accelerator->encoding;
      return encoder;
    }
  }
  ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE, "%s",
                refusal    ? refusal->message
                : possible ? "none was found"
                           : "only those of H.264 and HEVC, at 8 or 10 bits, are used");
  return NULL;
}
