/* Writes video, with the clock's sound, to a file, a pipe or a network stream through FFmpeg. */
#include "ltn-av-frame.h"
#include "ltn-av-hardware.h"
#include "ltn-av-metadata.h"
#include "ltn-av-sound.h"
#include "ltn-av-splice.h"
#include "ltn-palette.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <math.h>

enum {
  GIF_TICKS = 100,
  /* Browsers slow down any GIF that is faster. */
  GIF_HIGHEST_RATE = 50,
  FINE_TICKS = 24000,
  /* How much of a live recording a kill may cost, and how long a last word to a server may take. */
  LIVE_MILLISECONDS = 500,
};

typedef struct {
  gint64 pts, duration, index;
} Timing;

typedef struct {
  LtnSink sink;
  const LtnContainer *container;
  AVFormatContext *muxer;
  AVIOContext *io; /* NULL for a URL. */
  GError *failure; /* Of the output, which FFmpeg passes on only as a number. */
  AVCodecContext *encoder;
  gboolean fed; /* The encoder has had a frame. */
  AVStream *video;
  LtnSound *sound;
  const LtnTrack *track; /* Where packets go instead, if this makes a piece. */
  LtnSplicer *splicer;   /* Where they come from, if this joins pieces. */

  gint64 period;        /* In the encoder's ticks, if stamps are to be snapped to it; or 0. */
  LtnStamp first, last; /* Of the frames so far. */
  gint64 lead;          /* The pts of the first frame. */
  gint64 pts, end;      /* Of the last. */
  GHashTable *timings;  /* By pts, for the frames that the encoder holds. */
  gint64 started;       /* These two are on the monotonic clock. */
  gint64 give_up;
} AvSink;

static gboolean recognize_extension(const char *extension) {
  return ltn_container_find(NULL, extension) != NULL;
}

static gboolean is(const AvSink *self, const char *muxer) {
  return g_str_equal(self->container->muxer, muxer);
}

static gboolean check(AvSink *self, int code, const char *action, GError **error) {
  if (self->failure) {
    g_propagate_error(error, g_error_copy(self->failure));
    return FALSE;
  }
  return code >= 0 || ltn_av_fail(error, code, action);
}

static int write_output(void *data, LtnAvBytes *bytes, int size) {
  AvSink *self = data;
  return !self->failure && ltn_output_write(self->sink.output, bytes, size, &self->failure)
             ? size
             : AVERROR(EIO);
}

static gint64 seek_output(void *data, gint64 offset, int whence) {
  if (whence & AVSEEK_SIZE)
    return AVERROR(ENOSYS);
  return ltn_output_seek(((AvSink *)data)->sink.output, offset, whence & ~AVSEEK_FORCE);
}

/* An interruption is the usual end of a live stream, so that gets a moment to say goodbye. */
static int should_stop(void *data) {
  AvSink *self = data;
  if (!g_cancellable_is_cancelled(self->sink.context.cancellable))
    return FALSE;
  if (!self->give_up)
    self->give_up = g_get_monotonic_time() + 4 * LIVE_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
  return !self->sink.input.live || !self->started || g_get_monotonic_time() > self->give_up;
}

static gboolean connect_output(AvSink *self, GError **error) {
  LtnSink *sink = &self->sink;
  if (sink->output) {
    self->muxer->pb = self->io =
        avio_alloc_context(av_malloc(LTN_AV_BUFFER_BYTES), LTN_AV_BUFFER_BYTES, TRUE, self, NULL,
                           write_output, ltn_output_can_seek(sink->output) ? seek_output : NULL);
    return TRUE;
  }
  g_autoptr(AVDictionary) options = ltn_av_network_options();
  av_dict_set(&options, "linger", "2", 0);
  AVIOInterruptCB interrupt = {should_stop, self};
  ltn_av_begin();
  int code = avio_open2(&self->muxer->pb, sink->path, AVIO_FLAG_WRITE, &interrupt, &options);
  return check(self, code, "connect", error);
}

/* Matroska and FLV round times to milliseconds. Where a frame does not last a whole number of the
 * source's ticks, finer ones are used, so that the output can have the exact rate again. */
static AVRational choose_time_base(AvSink *self) {
  AVRational tick = ltn_av_ratio(self->sink.input.tick);
  AVRational period = av_inv_q(ltn_av_ratio(self->sink.input.rate));
  if (is(self, "gif"))
    return (AVRational){1, GIF_TICKS};
  if (self->container->untimed)
    return period;
  AVRational ticks = av_div_q(period, tick);
  if (ticks.den == 1 || av_q2d(ticks) < 4 || tick.den >= FINE_TICKS)
    return tick;
  int finer = (FINE_TICKS + period.den - 1) / period.den;
  self->period = (gint64)period.num * finer;
  return (AVRational){1, period.den * finer};
}

static gboolean add_video(AvSink *self, GError **error) {
  LtnSink *sink = &self->sink;
  gboolean global_header = (self->muxer->oformat->flags & AVFMT_GLOBALHEADER) != 0;
  self->encoder =
      ltn_video_encoder_open(sink, self->container, choose_time_base(self), global_header, error);
  if (!self->encoder)
    return FALSE;
  AVStream *video = self->video = avformat_new_stream(self->muxer, NULL);
  video->time_base = self->encoder->time_base;
  video->avg_frame_rate = ltn_av_ratio(sink->input.rate);
  video->sample_aspect_ratio = self->encoder->sample_aspect_ratio;
  video->disposition = AV_DISPOSITION_DEFAULT;
  int code = avcodec_parameters_from_context(video->codecpar, self->encoder);
  /* Apple's players take HEVC only under this name. */
  if (self->encoder->codec_id == AV_CODEC_ID_HEVC && self->container->edits)
    video->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
  if (is(self, "gif") && sink->input.moving && av_q2d(video->avg_frame_rate) > GIF_HIGHEST_RATE)
    ltn_media_warn(&sink->context, sink->name,
                   "most programs slow down a GIF of more than %d frames a second",
                   GIF_HIGHEST_RATE);
  return check(self, code, "write it", error);
}

static gboolean add_from_clock(AvSink *self, GError **error) {
  LtnAvClock clock;
  if (!self->container->sound_encoder || !self->sink.input.moving ||
      !ltn_av_source_describe(self->sink.input.clock, &clock))
    return TRUE;
  ltn_metadata_copy(&clock, self->muxer, self->video);
  self->sound = ltn_sound_open(&self->sink, &clock, self->container, self->muxer, error);
  return self->sound != NULL;
}

static AVDictionary *muxer_options(AvSink *self) {
  const LtnSink *sink = &self->sink;
  const char *keys = ltn_metadata_needs_keys(self->muxer) ? "+use_metadata_tags" : "";
  const char *file = sink->output ? ltn_output_hidden_path(sink->output) : NULL;
  if (file && !sink->input.live) {
    /* To move its index to the front, the muxer reads the file back. */
    av_free(self->muxer->url);
    self->muxer->url = av_asprintf("file:%s", file);
    return ltn_av_options("movflags=+faststart%s", keys);
  }
  return ltn_av_options("movflags=+empty_moov+delay_moov+default_base_moof%s frag_duration=%d "
                        "cluster_time_limit=%d max_interleave_delta=%d flush_packets=1",
                        keys, LIVE_MILLISECONDS * 1000, LIVE_MILLISECONDS,
                        2 * LIVE_MILLISECONDS * 1000);
}

static gboolean open_sink(LtnSink *sink, GError **error) {
  AvSink *self = (AvSink *)sink;
  if (!(self->container = ltn_container_find(sink->path, sink->extension)))
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                    "a stream can be sent only to rtmp://, rtmps://, srt://, udp:// or tcp://");
  ltn_av_begin();
  self->timings = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  int code = avformat_alloc_output_context2(&self->muxer, NULL, self->container->muxer, "");
  if (!check(self, code, "write it", error) || !add_video(self, error) ||
      !add_from_clock(self, error) || !connect_output(self, error))
    return FALSE;
  g_autoptr(AVDictionary) options = muxer_options(self);
  ltn_av_begin();
  return check(self, avformat_init_output(self->muxer, &options), "write it", error);
}

static gint64 to_microseconds(const AvSink *self, gint64 pts) {
  return av_rescale_q(pts, self->encoder->time_base, AV_TIME_BASE_Q);
}

/* The header waits for the first frame, whose place in the clip sets the timecode. */
static gboolean begin(AvSink *self, const LtnStamp *stamp, GError **error) {
  self->first = *stamp;
  self->pts = G_MININT64;
  if (self->track)
    return TRUE;
  gint64 lead = self->sound ? ltn_sound_start(self->sound, stamp) : 0;
  self->lead = av_rescale_q(lead, AV_TIME_BASE_Q, self->encoder->time_base);
  self->started = g_get_monotonic_time();
  ltn_metadata_shift(self->muxer, stamp, lead, self->sink.input.frames);
  return check(self, avformat_write_header(self->muxer, NULL), "write it", error);
}

static gint64 to_pts(const AvSink *self, gint64 ticks) {
  AVRational tick = ltn_av_ratio(self->first.tick), base = self->encoder->time_base;
  gint64 pts = av_rescale_q(av_sat_sub64(ticks, self->first.ticks), tick, base);
  gint64 even = self->period ? av_rescale(pts, 1, self->period) * self->period : pts;
  gboolean near = fabs((double)even - pts) * av_q2d(base) <= 1.5 * av_q2d(tick);
  return av_sat_add64(self->lead, near ? even : pts);
}

/* Gives the next frame its place in time. */
static gboolean place_frame(AvSink *self, const LtnStamp *stamp, GError **error) {
  if (self->sink.written == 0 && !begin(self, stamp, error))
    return FALSE;
  self->last = *stamp;
  self->pts = MAX(to_pts(self, stamp->ticks), av_sat_add64(self->pts, 1));
  self->end =
      MAX(to_pts(self, av_sat_add64(stamp->ticks, stamp->duration)), av_sat_add64(self->pts, 1));
  Timing timing = {self->pts, av_sat_sub64(self->end, self->pts), stamp->index};
  g_hash_table_add(self->timings, g_memdup2(&timing, sizeof timing));
  return TRUE;
}

static int mux_packet(AvSink *self, AVPacket *packet) {
  int code = self->sound ? ltn_sound_advance(self->sound, to_microseconds(self, packet->dts)) : 0;
  packet->stream_index = self->video->index;
  av_packet_rescale_ts(packet, self->encoder->time_base, self->video->time_base);
  return code < 0 ? code : av_interleaved_write_frame(self->muxer, packet);
}

static gboolean write_packet(AvSink *self, AVPacket *packet, GError **error) {
  const Timing *timing = g_hash_table_lookup(self->timings, &packet->pts);
  gint64 index = timing ? timing->index : -1;
  packet->duration = timing ? timing->duration : 0;
  g_hash_table_remove(self->timings, &packet->pts);
  return self->track ? ltn_splice_put_packet(self->track, packet, index, error)
                     : check(self, mux_packet(self, packet), "write it", error);
}

/* Without @frame, it empties the encoder. */
static gboolean encode(AvSink *self, const AVFrame *frame, GError **error) {
  g_autoptr(AVPacket) packet = av_packet_alloc();
  int code = avcodec_send_frame(self->encoder, frame);
  self->fed |= frame && code >= 0;
  while (code >= 0 && (code = avcodec_receive_packet(self->encoder, packet)) >= 0)
    if (!write_packet(self, packet, error))
      return FALSE;
  return code == AVERROR(EAGAIN) || code == AVERROR_EOF || ltn_av_fail(error, code, "encode it");
}

static AVFrame *export_frame(const AvSink *self, LtnFrame *frame, GError **error) {
  const AVCodecContext *encoder = self->encoder;
  LtnSize size = {encoder->width, encoder->height};
  if (encoder->hw_frames_ctx)
    return ltn_accelerator_upload(encoder, frame, error);
  /* Other libraries copy each picture into memory of their own at once. */
  if (encoder->codec->wrapper_name)
    return ltn_av_frame_lend(frame, encoder->pix_fmt, size, error);
  if (encoder->pix_fmt != AV_PIX_FMT_PAL8)
    return ltn_av_frame_export(frame, encoder->pix_fmt, size, error);
  AVFrame *indexed = ltn_av_frame_new(AV_PIX_FMT_PAL8, size, error);
  if (indexed)
    ltn_palette_reduce(frame, (guint32 *)indexed->data[1], indexed->data[0], indexed->linesize[0]);
  return indexed;
}

/* A server plays what it gets as it comes, so a file must not be sent faster than it runs. */
static void keep_pace(AvSink *self) {
  gint64 due = self->started + to_microseconds(self, self->pts);
  for (gint64 wait; (wait = due - g_get_monotonic_time()) > 0 && !should_stop(self);)
    g_usleep(MIN(wait, 20 * G_TIME_SPAN_MILLISECOND));
}

static gboolean write_frame(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp, GError **error) {
  AvSink *self = (AvSink *)sink;
  ltn_av_begin();
  g_autoptr(AVFrame) copy = export_frame(self, frame, error);
  if (!copy || !place_frame(self, stamp, error))
    return FALSE;
  ltn_av_tag_frame(copy, self->encoder);
  copy->pts = self->pts;
  if (!sink->output && !sink->input.live)
    keep_pace(self);
  return encode(self, copy, error);
}

/* A GIF's frames are drawn over those before them. */
gboolean ltn_av_sink_can_pack(const LtnSink *sink) {
  return sink->class == &ltn_av_sink && !is((const AvSink *)sink, "gif");
}

gboolean ltn_av_sink_pack(LtnSink *sink, const LtnTrack *track, LtnFrame *frame,
                          const LtnStamp *stamp, GError **error) {
  AvSink *self = (AvSink *)sink;
  self->track = track;
  if (!frame)
    return encode(self, NULL, error);
  return (sink->written > 0 || ltn_splice_put_setup(track, self->encoder, error)) &&
         ltn_spool_put(track->spool, ltn_track_frame(track, stamp), NULL, 0, error) &&
         write_frame(sink, frame, stamp, error);
}

static gboolean write_spliced(AvSink *self, gboolean no_more, GError **error) {
  for (;;) {
    g_autoptr(AVPacket) packet = ltn_splicer_next(self->splicer, no_more);
    if (!packet)
      return !no_more || ltn_splicer_is_whole(self->splicer) || ltn_record_refuse(error);
    if (!write_packet(self, packet, error))
      return FALSE;
  }
}

gboolean ltn_av_sink_unpack(LtnSink *sink, const LtnRecord *record, GError **error) {
  AvSink *self = (AvSink *)sink;
  ltn_av_begin();
  if (!self->splicer)
    self->splicer = ltn_splicer_new(self->video->codecpar, !self->container->untimed);
  if (record->kind != LTN_RECORD_FRAME)
    return ltn_splicer_take(self->splicer, record, error) && write_spliced(self, FALSE, error);
  LtnStamp stamp = ltn_record_stamp(record, sink);
  if (!place_frame(self, &stamp, error))
    return FALSE;
  ltn_splicer_add_frame(self->splicer, stamp.index, self->pts);
  sink->written++;
  return TRUE;
}

/* Sound that outlasts the clip's last frame is kept, unless a number of frames was asked for. */
static gboolean ends_with_clip(const AvSink *self) {
  const LtnSource *clock = self->sink.input.clock;
  return clock->ended && !clock->cut && !self->sink.input.live &&
         clock->next == self->last.index + 1;
}

static gboolean finish(LtnSink *sink, GError **error) {
  AvSink *self = (AvSink *)sink;
  ltn_av_begin();
  if (!(self->splicer ? write_spliced(self, TRUE, error) : encode(self, NULL, error)))
    return FALSE;
  int code = 0;
  if (self->sound)
    code = ltn_sound_finish(self->sound, to_microseconds(self, self->end), ends_with_clip(self));
  if (!sink->input.live && !ltn_check_cancelled(sink->context.cancellable, error))
    return FALSE;
  if (is(self, "gif"))
    av_opt_set_int(self->muxer->priv_data, "final_delay", self->end - self->pts, 0);
  if (code >= 0)
    code = av_write_trailer(self->muxer);
  if (code >= 0 && !self->io)
    code = avio_closep(&self->muxer->pb);
  return check(self, code, "write it", error);
}

static void clear_sink(LtnSink *sink) {
  AvSink *self = (AvSink *)sink;
  g_clear_pointer(&self->sound, ltn_sound_free);
  g_clear_pointer(&self->splicer, ltn_splicer_free);
  if (self->encoder)
    ltn_video_encoder_free(self->encoder, self->fed);
  if (self->muxer && !self->io)
    avio_closep(&self->muxer->pb);
  g_clear_pointer(&self->muxer, avformat_free_context);
  g_clear_pointer(&self->io, ltn_av_io_free);
  g_clear_pointer(&self->timings, g_hash_table_unref);
  g_clear_error(&self->failure);
}

const LtnSinkClass ltn_av_sink = {.size = sizeof(AvSink),
                                  .recognize = recognize_extension,
                                  .codecs = TRUE,
                                  .open = open_sink,
                                  .write = write_frame,
                                  .finish = finish,
                                  .clear = clear_sink};
