/* Carries the sound tracks of the clock into a video file. */
#include "ltn-av-sound.h"

#include "ltn-av-transcode.h"

#define SECOND ((gint64)AV_TIME_BASE)
#define FOREVER (G_MAXINT64 / 4)

/* A decoder needs this much sound before the first sample that is heard. */
#define PREROLL (SECOND / 10)
/* A step that nobody notices between picture and sound. */
#define IN_STEP (SECOND / 40)

typedef struct {
  int index; /* Among the clock's streams. */
  AVRational time_base;
  AVStream *to;
  LtnTranscoder *transcoder; /* NULL if it is copied. */
  gint64 next;               /* Where its next packet should start, in its time base. */
  gint64 shift;              /* Closes the splices so far. */
  gint64 last_written;
  gboolean done;
} Track;

struct LtnSound {
  const LtnContainer *container;
  AVFormatContext *output;
  GArray *tracks;
  LtnDemuxer *demuxer; /* Packets come from one of these two. */
  GAsyncQueue *tap;
  AVPacket *held;
  gboolean may_jump;
  gboolean hides_preroll;
  gint64 origin;   /* These are times of the clock's file: of its first frame, */
  gint64 earliest; /* of the start of its first track, */
  gint64 zero;     /* and of the start of the output. */
  gboolean from_start;
};

static gint64 start_of(const AVStream *stream, gint64 otherwise) {
  return stream->start_time == AV_NOPTS_VALUE
             ? otherwise
             : av_rescale_q(stream->start_time, stream->time_base, AV_TIME_BASE_Q);
}

static gboolean can_copy(const LtnSound *self, const AVStream *from) {
  enum AVCodecID codec = from->codecpar->codec_id;
  if (self->container->untimed && start_of(from, self->origin) > self->origin + IN_STEP)
    return FALSE;
  if (self->container->sounds)
    return ltn_words_have(self->container->sounds, avcodec_get_name(codec));
  return avformat_query_codec(self->output->oformat, codec, FF_COMPLIANCE_NORMAL) == 1;
}

static void copy_labels(const AVStream *from, AVStream *to) {
  static const char *const keys[] = {"language", "title", "handler_name"};
  for (guint i = 0; i < G_N_ELEMENTS(keys); i++)
    av_dict_set(&to->metadata, keys[i], ltn_av_tag(from->metadata, keys[i]), 0);
  to->disposition = from->disposition;
}

/* Returns why it cannot be carried, or NULL. */
static const char *add_track(LtnSound *self, const AVStream *from) {
  const AVCodecParameters *codec = from->codecpar;
  Track track = {from->index, from->time_base, .next = AV_NOPTS_VALUE, .last_written = G_MININT64};
  if (self->container->one_sound && self->tracks->len > 0)
    return "the format holds only one";
  if (codec->sample_rate <= 0 || codec->ch_layout.nb_channels <= 0)
    return "it is empty or unreadable";
  if (can_copy(self, from)) {
    AVStream *to = avformat_new_stream(self->output, NULL);
    avcodec_parameters_copy(to->codecpar, codec);
    to->codecpar->codec_tag = 0;
    /* AVI's block size for these is not a packet's, and its muxer would count time by it. */
    if (codec->codec_id == AV_CODEC_ID_AC3 || codec->codec_id == AV_CODEC_ID_MP3)
      to->codecpar->block_align = 0;
    to->time_base = from->time_base;
  } else if (!(track.transcoder =
                   ltn_transcoder_new(from, self->container->sound_encoder, self->output))) {
    return "FFmpeg here cannot convert it for this format; try a .mkv file";
  }
  track.to = self->output->streams[self->output->nb_streams - 1];
  copy_labels(from, track.to);
  g_array_append_val(self->tracks, track);
  self->earliest = MIN(self->earliest, start_of(from, self->origin));
  return NULL;
}

static void add_tracks(LtnSound *self, const LtnSink *sink, const AVFormatContext *input) {
  guint sounds = 0, subtitles = 0;
  for (guint i = 0; i < input->nb_streams; i++) {
    const AVCodecParameters *codec = input->streams[i]->codecpar;
    subtitles += codec->codec_type == AVMEDIA_TYPE_SUBTITLE;
    if (codec->codec_type != AVMEDIA_TYPE_AUDIO)
      continue;
    const char *obstacle = add_track(self, input->streams[i]);
    sounds++;
    if (obstacle)
      ltn_media_warn(&sink->context, sink->name, "sound track %u (%s) is left out: %s", sounds,
                     avcodec_get_name(codec->codec_id), obstacle);
  }
  if (subtitles)
    ltn_media_warn(&sink->context, sink->name, "the source's subtitles are left out");
}

static Track *track_at(const LtnSound *self, guint place) {
  return &g_array_index(self->tracks, Track, place);
}

static gboolean open_feed(LtnSound *self, LtnSource *clock, GError **error) {
  if (self->tracks->len == 0 || (self->tap = ltn_av_source_tap(clock)))
    return TRUE;
  if (!(self->demuxer = ltn_demuxer_open(clock, NULL, error))) {
    ltn_error_locate(error, LTN_IN_FILE(clock->name));
    return FALSE;
  }
  for (guint i = 0; i < self->tracks->len; i++)
    ltn_demuxer_keep(self->demuxer, track_at(self, i)->index);
  return TRUE;
}

LtnSound *ltn_sound_open(const LtnSink *sink, const LtnAvClock *clock,
                         const LtnContainer *container, AVFormatContext *output, GError **error) {
  LtnSound *self = g_new(LtnSound, 1);
  *self = (LtnSound){container,
                     output,
                     g_array_new(FALSE, FALSE, sizeof(Track)),
                     .may_jump = clock->may_jump,
                     .hides_preroll = container->edits,
                     .origin = clock->origin,
                     .earliest = clock->origin};
  add_tracks(self, sink, clock->format);
  if (open_feed(self, sink->input.clock, error))
    return self;
  ltn_sound_free(self);
  return NULL;
}

void ltn_sound_free(LtnSound *self) {
  for (guint i = 0; i < self->tracks->len; i++)
    g_clear_pointer(&track_at(self, i)->transcoder, ltn_transcoder_free);
  g_array_unref(self->tracks);
  g_clear_pointer(&self->demuxer, ltn_demuxer_free);
  g_clear_pointer(&self->tap, g_async_queue_unref);
  g_clear_pointer(&self->held, ltn_av_packet_free);
  g_free(self);
}

gint64 ltn_sound_start(LtnSound *self, const LtnStamp *first) {
  gint64 picture =
      self->origin + av_rescale_q(first->ticks, ltn_av_ratio(first->tick), AV_TIME_BASE_Q);
  self->from_start = first->index == 0 && !self->container->untimed;
  /* A smaller lead is an encoder's run-up, which such a container hides. */
  gboolean leads = self->earliest < picture - (self->hides_preroll ? IN_STEP : 0);
  self->zero = self->from_start && leads ? self->earliest : picture;
  return picture - self->zero;
}

static Track *track_of(const LtnSound *self, const AVPacket *packet) {
  for (guint i = 0; i < self->tracks->len; i++)
    if (track_at(self, i)->index == packet->stream_index)
      return track_at(self, i);
  return NULL;
}

/* Supplies a missing timestamp, and closes splices as the video's are closed. */
static void mend_time(const LtnSound *self, Track *track, AVPacket *packet) {
  gint64 due = track->next;
  if (due == AV_NOPTS_VALUE && packet->pts == AV_NOPTS_VALUE)
    due = av_rescale_q(self->origin, AV_TIME_BASE_Q, track->time_base);
  gint64 pts = packet->pts == AV_NOPTS_VALUE ? due : av_sat_add64(packet->pts, track->shift);
  double step = due == AV_NOPTS_VALUE ? 0 : ((double)pts - due) * av_q2d(track->time_base);
  if (self->may_jump ? step < -0.1 || step > LTN_AV_SPLICE_SECONDS : step < -1) {
    track->shift = av_sat_add64(track->shift, av_sat_sub64(due, pts));
    pts = due;
  }
  packet->pts = pts;
  track->next = av_sat_add64(pts, packet->duration);
}

/* The source itself reports a file that cannot be read to its end. */
static AVPacket *fetch(LtnSound *self) {
  if (self->tap)
    return g_async_queue_try_pop(self->tap);
  g_autoptr(AVPacket) packet = av_packet_alloc();
  if (self->demuxer && ltn_demuxer_read(self->demuxer, packet) >= 0)
    return g_steal_pointer(&packet);
  g_clear_pointer(&self->demuxer, ltn_demuxer_free);
  return NULL;
}

/* Makes @held the next packet, and returns its track; or NULL if there is none now. */
static Track *peek(LtnSound *self) {
  while (!self->held) {
    g_autoptr(AVPacket) packet = fetch(self);
    if (!packet)
      return NULL;
    Track *track = track_of(self, packet);
    if (track && packet->size > 0) {
      mend_time(self, track, packet);
      self->held = g_steal_pointer(&packet);
    }
  }
  return track_of(self, self->held);
}

static gint64 output_time(const LtnSound *self, const Track *track, gint64 pts) {
  gint64 time = av_sat_sub64(av_rescale_q(pts, track->time_base, AV_TIME_BASE_Q), self->zero);
  return CLAMP(time, -FOREVER, FOREVER);
}

/* Plain samples can be cut anywhere. Returns how much later the packet now starts. */
static gint64 trim_samples(const AVCodecParameters *codec, AVPacket *packet, gint64 start,
                           gint64 end) {
  int bytes = av_get_bits_per_sample(codec->codec_id) / 8 * codec->ch_layout.nb_channels;
  if (!g_str_has_prefix(avcodec_get_name(codec->codec_id), "pcm_") || bytes == 0)
    return 0;
  gint64 count = packet->size / bytes, rate = codec->sample_rate;
  gint64 first = av_clip64(av_rescale(-start, rate, SECOND), 0, count);
  gint64 last = av_clip64(av_rescale(end - start, rate, SECOND), first, count);
  packet->data += first * bytes;
  packet->size = (last - first) * bytes;
  packet->duration = count ? av_rescale(packet->duration, last - first, count) : 0;
  return av_rescale(first, SECOND, rate);
}

static int copy_packet(LtnSound *self, Track *track, AVPacket *packet, gint64 start, gint64 end) {
  gint64 cut = trim_samples(track->to->codecpar, packet, start, end);
  gint64 lead = self->hides_preroll || self->from_start ? PREROLL : 0;
  if (start + cut < -lead - SECOND / track->to->codecpar->sample_rate || packet->size == 0)
    return 0;
  AVRational base = track->to->time_base;
  gint64 pts = av_rescale_q(packet->pts, track->time_base, base) +
               av_rescale_q(cut - self->zero, AV_TIME_BASE_Q, base);
  /* Packets can be shorter than Matroska's millisecond, so there they may share a time. */
  int least_step = self->output->oformat->flags & AVFMT_TS_NONSTRICT ? 0 : 1;
  packet->pts = packet->dts = track->last_written = MAX(pts, track->last_written + least_step);
  packet->duration = av_rescale_q(packet->duration, track->time_base, base);
  packet->stream_index = track->to->index;
  packet->pos = -1;
  return av_interleaved_write_frame(self->output, packet);
}

static int pass_held(LtnSound *self, Track *track, gint64 end) {
  g_autoptr(AVPacket) packet = g_steal_pointer(&self->held);
  gint64 start = output_time(self, track, packet->pts);
  track->done = start >= end;
  if (track->done || output_time(self, track, track->next) < -SECOND)
    return 0;
  return track->transcoder ? ltn_transcoder_push(track->transcoder, packet, start, end)
                           : copy_packet(self, track, packet, start, end);
}

int ltn_sound_advance(LtnSound *self, gint64 time) {
  int code = 0;
  for (Track *track;
       code >= 0 && (track = peek(self)) && output_time(self, track, track->next) <= time;)
    code = pass_held(self, track, FOREVER);
  return code;
}

static gboolean all_done(const LtnSound *self) {
  for (guint i = 0; i < self->tracks->len; i++)
    if (!track_at(self, i)->done)
      return FALSE;
  return TRUE;
}

int ltn_sound_finish(LtnSound *self, gint64 end, gboolean whole) {
  int code = 0;
  end = whole ? FOREVER : end;
  /* A track that has ended is never done, so the others' times must end the search too. */
  for (Track *track; code >= 0 && !all_done(self) && (track = peek(self)) &&
                     output_time(self, track, self->held->pts) < end + 10 * SECOND;)
    code = pass_held(self, track, end);
  for (guint i = 0; i < self->tracks->len && code >= 0; i++)
    if (track_at(self, i)->transcoder)
      code = ltn_transcoder_finish(track_at(self, i)->transcoder);
  return code;
}
