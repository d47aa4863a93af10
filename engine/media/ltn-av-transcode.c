/* Encodes a sound track anew. */
#include "ltn-av-transcode.h"

#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>

enum {
  USUAL_RATE = 48000,
  BITS_A_CHANNEL = 96000,
  BLOCK_SAMPLES = 1024,
  /* Timestamps are rounded, so sound is moved only once it is this far from them. */
  SLACK_MILLISECONDS = 25,
  LONGEST_SILENCE_SECONDS = 3600,
};

struct LtnTranscoder {
  AVCodecContext *decoder, *encoder;
  SwrContext *resampler;
  AVAudioFifo *waiting;
  AVFormatContext *output;
  AVStream *stream;
  gint64 encoded; /* Samples, from the start of the output. */
};

static enum AVSampleFormat sample_format(enum AVCodecID codec) {
  switch (codec) {
  case AV_CODEC_ID_AAC:
    return AV_SAMPLE_FMT_FLTP;
  case AV_CODEC_ID_OPUS:
    return AV_SAMPLE_FMT_FLT;
  case AV_CODEC_ID_FLAC:
    return AV_SAMPLE_FMT_S32;
  default:
    return AV_SAMPLE_FMT_S16;
  }
}

static AVCodecContext *try_encoder(const AVCodec *codec, int rate, int channels, int flags) {
  g_autoptr(AVCodecContext) encoder = avcodec_alloc_context3(codec);
  encoder->sample_fmt = sample_format(codec->id);
  encoder->sample_rate = rate;
  encoder->time_base = (AVRational){1, rate};
  encoder->bit_rate = (gint64)MIN(BITS_A_CHANNEL, 4 * rate) * channels;
  encoder->flags |= flags;
  av_channel_layout_default(&encoder->ch_layout, channels);
  return avcodec_open2(encoder, codec, NULL) < 0 ? NULL : g_steal_pointer(&encoder);
}

/* The track keeps its rate and channels where the encoder takes them. */
static AVCodecContext *open_encoder(const AVCodec *codec, const AVCodecParameters *from,
                                    int flags) {
  int channels = from->ch_layout.nb_channels;
  AVCodecContext *encoder = try_encoder(codec, from->sample_rate, channels, flags);
  if (!encoder)
    encoder = try_encoder(codec, USUAL_RATE, channels, flags);
  return encoder || channels > 8 ? encoder : try_encoder(codec, USUAL_RATE, 2, flags);
}

LtnTranscoder *ltn_transcoder_new(const AVStream *from, const char *name, AVFormatContext *output) {
  const AVCodec *codec = avcodec_find_encoder_by_name(name);
  int flags = output->oformat->flags & AVFMT_GLOBALHEADER ? AV_CODEC_FLAG_GLOBAL_HEADER : 0;
  g_autoptr(AVCodecContext) decoder = ltn_av_open_sound_decoder(from, AV_TIME_BASE_Q);
  AVCodecContext *encoder = codec && decoder ? open_encoder(codec, from->codecpar, flags) : NULL;
  if (!encoder)
    return NULL;
  LtnTranscoder *self = g_new(LtnTranscoder, 1);
  *self = (LtnTranscoder){
      g_steal_pointer(&decoder),
      encoder,
      swr_alloc(),
      av_audio_fifo_alloc(encoder->sample_fmt, encoder->ch_layout.nb_channels, BLOCK_SAMPLES),
      output,
      avformat_new_stream(output, NULL)};
  avcodec_parameters_from_context(self->stream->codecpar, encoder);
  self->stream->time_base = encoder->time_base;
  return self;
}

void ltn_transcoder_free(LtnTranscoder *self) {
  avcodec_free_context(&self->decoder);
  avcodec_free_context(&self->encoder);
  swr_free(&self->resampler);
  av_audio_fifo_free(self->waiting);
  g_free(self);
}

/* Without @samples, it has no buffer. */
static AVFrame *new_block(const LtnTranscoder *self, int samples) {
  AVFrame *block = av_frame_alloc();
  block->format = self->encoder->sample_fmt;
  block->sample_rate = self->encoder->sample_rate;
  block->nb_samples = samples;
  av_channel_layout_copy(&block->ch_layout, &self->encoder->ch_layout);
  if (samples > 0 && av_frame_get_buffer(block, 0) < 0)
    g_error("there is no memory for %d samples of sound", samples);
  return block;
}

static int encode(LtnTranscoder *self, const AVFrame *block) {
  g_autoptr(AVPacket) packet = av_packet_alloc();
  int code = avcodec_send_frame(self->encoder, block);
  while (code >= 0) {
    code = avcodec_receive_packet(self->encoder, packet);
    if (code == AVERROR(EAGAIN) || code == AVERROR_EOF)
      return 0;
    packet->stream_index = self->stream->index;
    av_packet_rescale_ts(packet, self->encoder->time_base, self->stream->time_base);
    if (code >= 0)
      code = av_interleaved_write_frame(self->output, packet);
  }
  return code;
}

static int encode_waiting(LtnTranscoder *self, gboolean all) {
  int whole = self->encoder->frame_size ? self->encoder->frame_size : BLOCK_SAMPLES, code = 0;
  for (int size; code >= 0 && (size = av_audio_fifo_size(self->waiting)) >= (all ? 1 : whole);) {
    g_autoptr(AVFrame) block = new_block(self, MIN(size, whole));
    av_audio_fifo_read(self->waiting, (void **)block->extended_data, block->nb_samples);
    block->pts = self->encoded;
    self->encoded += block->nb_samples;
    code = encode(self, block);
  }
  return code;
}

static gint64 position(LtnTranscoder *self) {
  return self->encoded + av_audio_fifo_size(self->waiting);
}

/* Adds @count samples of @block from @first on, or silence if it is NULL. */
static int append(LtnTranscoder *self, const AVFrame *block, int first, int count) {
  g_autoptr(AVFrame) part = new_block(self, count);
  int channels = part->ch_layout.nb_channels;
  if (block)
    av_samples_copy(part->extended_data, block->extended_data, 0, first, count, channels,
                    part->format);
  else
    av_samples_set_silence(part->extended_data, 0, count, channels, part->format);
  int code = av_audio_fifo_write(self->waiting, (void **)part->extended_data, count);
  return code < 0 ? code : encode_waiting(self, FALSE);
}

static int place(LtnTranscoder *self, const AVFrame *block, gint64 start, gint64 end) {
  gint64 rate = self->encoder->sample_rate, late = start - position(self);
  if ((position(self) > 0 && ABS(late) < rate * SLACK_MILLISECONDS / 1000) ||
      late > rate * LONGEST_SILENCE_SECONDS)
    late = 0;
  int code = 0;
  for (gint64 gap = MIN(late, end - position(self)); gap > 0 && code >= 0; gap -= BLOCK_SAMPLES)
    code = append(self, NULL, 0, MIN(gap, BLOCK_SAMPLES));
  gint64 first = MAX(-late, 0), count = MIN(block->nb_samples - first, end - position(self));
  return code >= 0 && count > 0 ? append(self, block, first, count) : code;
}

static int take(LtnTranscoder *self, AVFrame *decoded, gint64 end) {
  if (decoded->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
    av_channel_layout_default(&decoded->ch_layout, decoded->ch_layout.nb_channels);
  g_autoptr(AVFrame) block = new_block(self, 0);
  int code = swr_convert_frame(self->resampler, block, decoded);
  if (code == AVERROR_INPUT_CHANGED) {
    swr_close(self->resampler);
    code = swr_convert_frame(self->resampler, block, decoded);
  }
  if (code < 0)
    return code;
  AVRational sample = self->encoder->time_base;
  gint64 start = decoded->pts == AV_NOPTS_VALUE
                     ? position(self)
                     : av_rescale_q(decoded->pts, AV_TIME_BASE_Q, sample);
  return place(self, block, start, av_rescale_q(end, AV_TIME_BASE_Q, sample));
}

int ltn_transcoder_push(LtnTranscoder *self, const AVPacket *packet, gint64 start, gint64 end) {
  g_autoptr(AVPacket) timed = av_packet_clone(packet);
  g_autoptr(AVFrame) decoded = av_frame_alloc();
  timed->pts = timed->dts = start;
  timed->duration = 0;
  /* A damaged packet leaves a gap, which is filled like any other. */
  avcodec_send_packet(self->decoder, timed);
  int code = 0;
  while (code >= 0 && avcodec_receive_frame(self->decoder, decoded) >= 0)
    code = take(self, decoded, end);
  return code;
}

int ltn_transcoder_finish(LtnTranscoder *self) {
  int code = encode_waiting(self, TRUE);
  return code < 0 ? code : encode(self, NULL);
}
