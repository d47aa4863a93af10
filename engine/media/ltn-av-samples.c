/* Decodes sound into a short window that moves along the track. */
#include "ltn-av-samples.h"

#include "ltn-av-source.h"

#include <libavutil/tx.h>
#include <libswresample/swresample.h>

enum {
  /* Samples kept from before the last read, for the reads of other widths at the same time. */
  KEPT = 1 << 16,
  /* A step in the timestamps that is less than this is rounding, and not a gap. */
  SLACK = LTN_SAMPLE_RATE / 50,
};

struct LtnSamples {
  LtnSource *clock;
  gint64 origin;
  gboolean may_jump;
  int stream;
  AVRational time_base;
  int channels;

  LtnDemuxer *demuxer; /* Packets come from one of these two. */
  GAsyncQueue *tap;
  AVCodecContext *decoder;
  SwrContext *resampler;

  GArray *window; /* Interleaved floats, which end at position @end. */
  gint64 end;
  gint64 shift;     /* Closes the splices so far. */
  gint64 forgotten; /* Positions before this have been dropped. */

  AVTXContext *transform;
  av_tx_fn run_transform;
};

static gint64 start_of_window(const LtnSamples *self) {
  return self->end - self->window->len / self->channels;
}

static gboolean rewind_track(LtnSamples *self, GError **error) {
  g_array_set_size(self->window, 0);
  self->end = self->forgotten = G_MININT64 / 2;
  self->shift = 0;
  avcodec_flush_buffers(self->decoder);
  swr_close(self->resampler);
  if (self->tap)
    return TRUE;
  g_clear_pointer(&self->demuxer, ltn_demuxer_free);
  self->demuxer = ltn_demuxer_open(self->clock, NULL, error);
  if (self->demuxer)
    ltn_demuxer_keep(self->demuxer, self->stream);
  ltn_error_locate(error, LTN_IN_FILE(self->clock->name));
  return self->demuxer != NULL;
}

static const AVStream *first_sound(const AVFormatContext *format) {
  for (guint i = 0; i < format->nb_streams; i++)
    if (format->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
      return format->streams[i];
  return NULL;
}

gboolean ltn_samples_open(LtnSource *clock, LtnSamples **samples, GError **error) {
  LtnAvClock facts;
  const AVStream *stream = ltn_av_source_describe(clock, &facts) ? first_sound(facts.format) : NULL;
  AVCodecContext *decoder = stream ? ltn_av_open_sound_decoder(stream, stream->time_base) : NULL;
  if (stream && !decoder)
    ltn_media_warn(&clock->context, clock->name,
                   "its sound cannot be decoded, so units hear silence");
  *samples = NULL;
  if (!decoder)
    return TRUE;
  LtnSamples *self = *samples = g_new0(LtnSamples, 1);
  *self = (LtnSamples){clock,
                       facts.origin,
                       facts.may_jump,
                       stream->index,
                       stream->time_base,
                       CLAMP(stream->codecpar->ch_layout.nb_channels, 1, 2),
                       .tap = ltn_av_source_tap(clock),
                       .decoder = decoder,
                       .resampler = swr_alloc(),
                       .window = g_array_new(FALSE, TRUE, sizeof(float))};
  int code = av_tx_init(&self->transform, &self->run_transform, AV_TX_FLOAT_FFT, FALSE,
                        LTN_SPECTRUM_WINDOW, &(float){1}, AV_TX_UNALIGNED);
  return code < 0 ? ltn_av_fail(error, code, "analyze sound") : rewind_track(self, error);
}

void ltn_samples_free(LtnSamples *self) {
  g_clear_pointer(&self->demuxer, ltn_demuxer_free);
  g_clear_pointer(&self->tap, g_async_queue_unref);
  avcodec_free_context(&self->decoder);
  swr_free(&self->resampler);
  av_tx_uninit(&self->transform);
  g_array_unref(self->window);
  g_free(self);
}

int ltn_samples_channels(const LtnSamples *self) {
  return self->channels;
}

/* NULL for sound that cannot be converted, which is heard as a gap. */
static AVFrame *resample(LtnSamples *self, AVFrame *decoded) {
  if (decoded->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
    av_channel_layout_default(&decoded->ch_layout, decoded->ch_layout.nb_channels);
  /* The second try is for a track whose format has just changed. */
  for (int tries = 0; tries < 2; tries++) {
    g_autoptr(AVFrame) frame = av_frame_alloc();
    frame->format = AV_SAMPLE_FMT_FLT;
    frame->sample_rate = LTN_SAMPLE_RATE;
    av_channel_layout_default(&frame->ch_layout, self->channels);
    if (swr_convert_frame(self->resampler, frame, decoded) >= 0)
      return g_steal_pointer(&frame);
    swr_close(self->resampler);
  }
  return NULL;
}

static void follow_timestamp(LtnSamples *self, gint64 pts) {
  const AVRational sample = {1, LTN_SAMPLE_RATE};
  gint64 position = av_rescale_q(pts, self->time_base, sample) + self->shift -
                    av_rescale_q(self->origin, AV_TIME_BASE_Q, sample);
  gint64 step = position - self->end;
  if (ABS(step) <= SLACK)
    return;
  if (self->may_jump && self->window->len > 0 &&
      (step < 0 || step > LTN_AV_SPLICE_SECONDS * LTN_SAMPLE_RATE)) {
    self->shift -= step;
    return;
  }
  gboolean is_pause = step > 0 && step < KEPT;
  if (!is_pause && self->window->len > 0)
    self->forgotten = position;
  g_array_set_size(self->window, is_pause ? self->window->len + step * self->channels : 0);
  self->end = position;
}

static void append(LtnSamples *self, AVFrame *decoded) {
  g_autoptr(AVFrame) frame = resample(self, decoded);
  if (decoded->best_effort_timestamp != AV_NOPTS_VALUE)
    follow_timestamp(self, decoded->best_effort_timestamp);
  if (!frame || frame->nb_samples == 0)
    return;
  g_array_append_vals(self->window, frame->data[0], frame->nb_samples * self->channels);
  self->end += frame->nb_samples;
}

/* NULL at the end, or when a stream's sound has not come yet. */
static AVPacket *next_packet(LtnSamples *self) {
  if (self->tap)
    return g_async_queue_try_pop(self->tap);
  g_autoptr(AVPacket) packet = av_packet_alloc();
  return ltn_demuxer_read(self->demuxer, packet) < 0 ? NULL : g_steal_pointer(&packet);
}

/* Damaged packets are passed over; the source itself reports a file that is cut short. */
static gboolean decode_more(LtnSamples *self) {
  g_autoptr(AVPacket) packet = next_packet(self);
  g_autoptr(AVFrame) frame = av_frame_alloc();
  if (packet && packet->stream_index == self->stream &&
      avcodec_send_packet(self->decoder, packet) >= 0)
    while (avcodec_receive_frame(self->decoder, frame) >= 0)
      append(self, frame);
  return packet != NULL;
}

static void forget_before(LtnSamples *self, gint64 position) {
  gint64 spare = MIN(position, self->end) - start_of_window(self);
  if (spare < KEPT)
    return;
  g_array_remove_range(self->window, 0, spare * self->channels);
  self->forgotten = start_of_window(self);
}

gboolean ltn_samples_read(LtnSamples *self, int channel, gint64 first, int count, float *out,
                          GError **error) {
  ltn_av_begin();
  if (first < self->forgotten && !self->tap && !rewind_track(self, error))
    return FALSE;
  while (self->end < first + count && decode_more(self))
    forget_before(self, first - KEPT);
  gint64 start = start_of_window(self);
  for (gint64 at = first; at < first + count; at++)
    out[at - first] =
        at >= start && at < self->end
            ? g_array_index(self->window, float, (at - start) * self->channels + channel)
            : 0;
  return TRUE;
}

void ltn_samples_analyze(LtnSamples *self, float *window) {
  AVComplexFloat in[LTN_SPECTRUM_WINDOW], out[LTN_SPECTRUM_WINDOW];
  /* A Hann window halves a tone, and half of the rest goes to the mirrored bin. */
  for (int i = 0; i < LTN_SPECTRUM_WINDOW; i++)
    in[i] =
        (AVComplexFloat){window[i] * (float)(0.5 - 0.5 * cos(2 * G_PI * i / LTN_SPECTRUM_WINDOW))};
  self->run_transform(self->transform, out, in, sizeof *in);
  for (int i = 0; i < LTN_SPECTRUM_WINDOW / 2; i++)
    window[i] = hypotf(out[i].re, out[i].im) * 4 / LTN_SPECTRUM_WINDOW;
}
