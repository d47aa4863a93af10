/* Video and pictures through FFmpeg: decoding, timestamps, seeking, and noticing damage. */
#include "ltn-av-source.h"

#include "ltn-av-develop.h"
#include "ltn-av-index.h"
#include "ltn-av-relay.h"
#include "ltn-limits.h"

enum {
  /* Frames that are quicker to decode than to seek past. */
  SHORT_STEP = 16,
  /* Sound packets that are kept from before the frame that a stream skips to. */
  SOUND_BACKLOG = 512,
  HIGHEST_TRUE_RATE = 999,
};

/* Two counts of the same frames. Some decoders only log damage, and their threads do so out of step
 * with the frames, so the second serves only when the first is 0. */
typedef struct {
  gint64 flagged, logged;
} Damage;

typedef struct {
  LtnSource source;
  LtnDemuxer *demuxer;
  AVStream *video;
  AVCodecContext *decoder;
  LtnDeveloper *developer;
  LtnIndex *index;
  GQueue ahead;   /* AVPacket of video, read but not yet decoded. */
  AVFrame *frame; /* Decoded but not yet given, or NULL. */
  gboolean drained;

  LtnRelay *relay; /* NULL if only the CPU may decode. */
  gint64 paused;   /* The frame that this decoder is at while the relay gives them; or 0. */
  /* Of a source that a relay has opened, which fails at any damage. */
  const LtnAccelerator *accelerator;
  AVFrame *staging;

  gint64 origin;   /* The first frame's timestamp. */
  gint64 shift;    /* Added to timestamps to close the splices so far. */
  LtnStamp latest; /* Its duration is 0 where there is no frame to follow on from. */

  int complaints, complaints_counted;
  Damage damage;
  gboolean damage_told;

  GPtrArray *taps;  /* GAsyncQueue */
  GPtrArray *early; /* AVPacket of sound that came before any sink could ask. */
} AvSource;

static gboolean is_named_file(const LtnSource *source) {
  return source->input && source->info.seekable;
}

static void pass_sound(AvSource *self, const AVPacket *packet) {
  if (self->early)
    g_ptr_array_add(self->early, av_packet_clone(packet));
  for (guint i = 0; i < self->taps->len; i++) {
    GAsyncQueue *tap = self->taps->pdata[i];
    g_async_queue_push(tap, av_packet_clone(packet));
    if (self->source.skipping && g_async_queue_length(tap) > SOUND_BACKLOG)
      ltn_av_packet_free(g_async_queue_try_pop(tap));
  }
}

/* Demuxers differ in how they tell of an early end, and some only log it. */
static gboolean meet_end(AvSource *self, int code, GError **error) {
  const AVIOContext *io = self->demuxer->format->pb;
  if (code == AVERROR_EOF && io && io->error < 0)
    code = io->error;
  if (code == AVERROR_EXIT)
    return ltn_av_fail(error, code, "read it");
  const char *complaint = ltn_av_complaint();
  if (code == AVERROR_EOF && !(complaint && strstr(complaint, "prematurely")))
    return TRUE;
  g_autofree char *reason = ltn_av_reason(code);
  return ltn_source_cut_short(&self->source, error, "%s", reason);
}

/* Leaves *packet NULL at the end. */
static gboolean demux(AvSource *self, AVPacket **packet, GError **error) {
  g_autoptr(AVPacket) read = av_packet_alloc();
  int code;
  while ((code = ltn_demuxer_read(self->demuxer, read)) >= 0) {
    AVIOContext *io = self->demuxer->format->pb;
    if (read->flags & AV_PKT_FLAG_CORRUPT && io && io->eof_reached &&
        !ltn_demuxer_may_jump(self->demuxer) && !ltn_demuxer_has_pictures(self->demuxer))
      return ltn_source_cut_short(&self->source, error, "it ends inside a frame");
    if (read->stream_index != self->video->index) {
      pass_sound(self, read);
    } else if (read->size > 0) {
      *packet = g_steal_pointer(&read);
      return TRUE;
    }
  }
  return meet_end(self, code, error);
}

static gboolean look_ahead(AvSource *self, guint count, GError **error) {
  while (self->ahead.length < count && !self->drained) {
    AVPacket *packet = NULL;
    if (!demux(self, &packet, error))
      return FALSE;
    if (packet)
      g_queue_push_tail(&self->ahead, packet);
    self->drained = !packet;
  }
  return TRUE;
}

static void count_damage(AvSource *self, gboolean certain) {
  int complaints = g_atomic_int_get(&self->complaints);
  self->damage.flagged += certain;
  self->damage.logged += complaints != self->complaints_counted;
  self->complaints_counted = complaints;
}

/* Sets @frame, unless the video has ended. A packet that cannot be decoded is left out. */
static gboolean decode(AvSource *self, GError **error) {
  g_autoptr(AVFrame) frame = av_frame_alloc();
  for (int code; (code = avcodec_receive_frame(self->decoder, frame)) < 0;) {
    if (code == AVERROR(EAGAIN)) {
      if (!look_ahead(self, 1, error))
        return FALSE;
      g_autoptr(AVPacket) packet = g_queue_pop_head(&self->ahead);
      gboolean doubtful = self->accelerator && packet && packet->flags & AV_PKT_FLAG_CORRUPT;
      code = doubtful ? AVERROR_INVALIDDATA : avcodec_send_packet(self->decoder, packet);
    }
    if (code == AVERROR_EOF)
      return TRUE;
    if (code == AVERROR(ENOMEM) || (code < 0 && (!self->source.info.moving || self->accelerator)))
      return ltn_av_fail(error, code, "decode it");
    if (code < 0)
      count_damage(self, TRUE);
  }
  count_damage(self, frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT);
  self->frame = g_steal_pointer(&frame);
  return TRUE;
}

static void tell_damage(AvSource *self) {
  const LtnSource *source = &self->source;
  gint64 count = self->damage.flagged ? self->damage.flagged : self->damage.logged;
  if (count > 0 && !self->damage_told)
    ltn_media_warn(&source->context, source->name,
                   "the decoder concealed damage in %" G_GINT64_FORMAT " frame%s", count,
                   count == 1 ? "" : "s");
  self->damage_told |= count > 0;
}

/* FFmpeg's own decoders of VP8 and VP9 drop alpha. */
static const AVCodec *find_decoder(const AVStream *video) {
  enum AVCodecID id = video->codecpar->codec_id;
  const AVCodec *vpx = NULL;
  if (g_strcmp0(ltn_av_tag(video->metadata, "alpha_mode"), "1") == 0 &&
      (id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9))
    vpx = avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
  return vpx ? vpx : avcodec_find_decoder(id);
}

static gboolean open_decoder(AvSource *self, GError **error) {
  const LtnSourceInfo *info = &self->source.info;
  const AVCodec *codec = find_decoder(self->video);
  /* Its decoder gives wrong pictures of tiled, JPEG-compressed and deep CMYK files, unawares. */
  if (self->video->codecpar->codec_id == AV_CODEC_ID_TIFF)
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE, "%s",
                    LTN_HAVE_TIFF ? "TIFF can be read only from a named file"
                                  : "reading TIFF needs a build with the option -Dtiff=enabled");
  if (!codec)
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                    "FFmpeg here has no decoder for its video (%s)",
                    avcodec_get_name(self->video->codecpar->codec_id));
  AVCodecContext *decoder = self->decoder = avcodec_alloc_context3(codec);
  int code = avcodec_parameters_to_context(decoder, self->video->codecpar);
  decoder->pkt_timebase = self->video->time_base;
  decoder->opaque = &self->complaints;
  decoder->max_pixels = LTN_MAX_PIXELS;
  decoder->thread_count = 0;
  /* Each thread that takes a whole frame holds one back. */
  if (!info->moving || info->live)
    decoder->thread_type = FF_THREAD_SLICE;
  if (self->accelerator)
    ltn_accelerator_adopt(self->accelerator, decoder);
  if (code >= 0)
    code = avcodec_open2(decoder, codec, NULL);
  return code >= 0 || ltn_av_fail(error, code, "start its decoder");
}

static void forget_position(AvSource *self) {
  g_queue_clear_full(&self->ahead, (GDestroyNotify)ltn_av_packet_free);
  g_clear_pointer(&self->frame, ltn_av_frame_free);
  self->drained = FALSE;
  self->shift = self->latest.duration = 0;
}

static void stop(AvSource *self) {
  forget_position(self);
  g_clear_pointer(&self->decoder, ltn_av_codec_free);
  g_clear_pointer(&self->demuxer, ltn_demuxer_free);
}

static gboolean open_demuxer(AvSource *self, GError **error) {
  if (!(self->demuxer = ltn_demuxer_open(&self->source, self->source.input, error)))
    return FALSE;
  if (!(self->video = ltn_demuxer_find_video(self->demuxer)))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "it holds no video or picture");
  ltn_demuxer_keep(self->demuxer, self->video->index);
  for (guint i = 0; i < self->demuxer->format->nb_streams && !is_named_file(&self->source); i++)
    if (self->demuxer->format->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
      ltn_demuxer_keep(self->demuxer, i);
  return TRUE;
}

static gboolean is_true_rate(AVRational rate) {
  return rate.num > 0 && rate.den > 0 && av_q2d(rate) <= HIGHEST_TRUE_RATE;
}

static void learn_pace(AvSource *self) {
  LtnSourceInfo *info = &self->source.info;
  AVFormatContext *format = self->demuxer->format;
  AVRational rate = av_guess_frame_rate(format, self->video, NULL);
  if (!is_true_rate(rate) && self->video->avg_frame_rate.num > 0)
    rate = self->video->avg_frame_rate;
  if (rate.num > 0 && rate.den > 0 &&
      (is_true_rate(rate) || av_cmp_q(rate, self->video->avg_frame_rate) == 0))
    info->rate = (LtnRatio){rate.num, rate.den};
  info->tick = (LtnRatio){self->video->time_base.num, self->video->time_base.den};
  if (self->video->nb_frames > 0)
    info->frames = self->video->nb_frames;
  else if (format->duration > 0)
    info->frames =
        av_rescale_q(format->duration, AV_TIME_BASE_Q, av_inv_q(ltn_av_ratio(info->rate)));
}

static void learn_reach(AvSource *self) {
  LtnSource *source = &self->source;
  AVFormatContext *format = self->demuxer->format;
  if (source->input)
    return;
  gboolean web = g_ascii_strncasecmp(source->path, "http", 4) == 0;
  /* A playlist has a size even when what it lists has no end. */
  gboolean sized = web && avio_size(format->pb) > 0 && !g_str_equal(format->iformat->name, "hls") &&
                   !g_str_equal(format->iformat->name, "dash");
  source->info.seekable = sized || (web && format->duration > 0);
  source->info.live = !source->info.seekable;
}

static gboolean is_lone_picture(const AvSource *self) {
  const char *brand = ltn_av_tag(self->demuxer->format->metadata, "major_brand");
  return self->video->disposition & AV_DISPOSITION_ATTACHED_PIC ||
         (brand && g_strv_contains((const char *const[]){"avif", "heic", "mif1", NULL}, brand));
}

static gboolean is_animation(const AvSource *self) {
  enum AVCodecID codec = self->video->codecpar->codec_id;
  return codec == AV_CODEC_ID_GIF || codec == AV_CODEC_ID_APNG;
}

static gboolean check_whole(AvSource *self, GError **error) {
  LtnSource *source = &self->source;
  if (!is_named_file(source))
    return TRUE;
  gint64 size = ltn_input_size(source->input);
  if (!ltn_sniff_is_cut(source->input) && !ltn_demuxer_overruns(self->demuxer, size))
    return TRUE;
  return ltn_source_cut_short(source, error, "it stops after %" G_GINT64_FORMAT " bytes", size);
}

/* Pictures one after another are a clip, unless the others belong to the first. */
static gboolean survey_pictures(AvSource *self, LtnPictureFacts *facts, GError **error) {
  LtnSource *source = &self->source;
  if (!look_ahead(self, 2, error))
    return FALSE;
  const AVPacket *first = g_queue_peek_nth(&self->ahead, 0);
  const AVPacket *second = g_queue_peek_nth(&self->ahead, 1);
  if (first)
    *facts = ltn_sniff_picture(first->data, first->size);
  source->info.moving = first && second && !facts->parent && MIN(first->size, second->size) > 3 &&
                        memcmp(first->data, second->data, 3) == 0 &&
                        !ltn_sniff_picture(second->data, second->size).cut;
  if (!source->info.moving) {
    ltn_av_packet_free(g_queue_pop_nth(&self->ahead, 1));
    self->drained = TRUE;
  }
  if (facts->animated)
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                    "FFmpeg cannot decode animated WebP; save it as GIF or APNG");
  return !facts->cut || ltn_source_cut_short(source, error, "the picture has no end");
}

static gboolean survey_video(AvSource *self, gboolean *picture, GError **error) {
  LtnSourceInfo *info = &self->source.info;
  gboolean animation = is_animation(self);
  *picture = animation || is_lone_picture(self);
  info->moving = !is_lone_picture(self);
  if (!check_whole(self, error) || (animation && !look_ahead(self, 2, error)))
    return FALSE;
  if (animation)
    info->moving = self->ahead.length > 1;
  if (info->moving)
    learn_pace(self);
  return TRUE;
}

static gboolean decode_first(AvSource *self, GError **error) {
  if (!open_decoder(self, error) || !decode(self, error))
    return FALSE;
  if (!self->frame)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "it has no frame that can be decoded");
  gint64 pts = self->frame->best_effort_timestamp;
  self->origin = pts == AV_NOPTS_VALUE ? 0 : pts;
  /* A stream that is joined between key frames starts with packets that cannot be decoded. */
  if (self->source.info.live || ltn_demuxer_may_jump(self->demuxer))
    self->damage = (Damage){0};
  return TRUE;
}

static gboolean open_source(LtnSource *source, GError **error) {
  AvSource *self = (AvSource *)source;
  ltn_av_watch(&self->complaints);
  self->taps = g_ptr_array_new_with_free_func((GDestroyNotify)g_async_queue_unref);
  self->early = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_av_packet_free);
  if (!open_demuxer(self, error))
    return FALSE;
  learn_reach(self);
  LtnPictureFacts facts = {0};
  gboolean picture = ltn_demuxer_has_pictures(self->demuxer);
  if (!(picture ? survey_pictures(self, &facts, error) : survey_video(self, &picture, error)) ||
      !decode_first(self, error))
    return FALSE;
  self->developer = ltn_developer_new(source, self->video, picture ? &facts : NULL);
  g_autoptr(AVFrame) copy = av_frame_clone(self->frame);
  g_autoptr(LtnFrame) first = ltn_developer_develop(self->developer, copy, error);
  source->info.format.meant_alpha = !picture && self->frame->format != AV_PIX_FMT_PAL8;
  if (first && source->info.moving)
    self->relay = ltn_relay_new(source, self->frame, self->decoder->codec_id);
  if (!first || source->info.moving)
    return first != NULL;
  source->still = g_steal_pointer(&first);
  tell_damage(self);
  stop(self);
  return TRUE;
}

/* A frame keeps its own time, unless it has none, or that would not rise, or a splice moved it. */
static gint64 place_frame(AvSource *self, gint64 pts) {
  const LtnStamp *latest = &self->latest;
  gint64 due = av_sat_add64(latest->ticks, latest->duration);
  if (pts == AV_NOPTS_VALUE)
    return latest->duration ? due : 0;
  gint64 ticks = av_sat_add64(av_sat_sub64(pts, self->origin), self->shift);
  if (!latest->duration)
    return ticks;
  double step = ((double)ticks - latest->ticks) * av_q2d(self->video->time_base);
  if (ltn_demuxer_may_jump(self->demuxer) ? step <= 0 || step > LTN_AV_SPLICE_SECONDS : step < -1) {
    self->shift = av_sat_add64(self->shift, av_sat_sub64(due, ticks));
    return due;
  }
  return MAX(ticks, av_sat_add64(latest->ticks, 1));
}

static void stamp_frame(AvSource *self, const AVFrame *frame, LtnStamp *stamp) {
  const LtnSourceInfo *info = &self->source.info;
  if (ltn_demuxer_has_pictures(self->demuxer))
    return;
  stamp->ticks = place_frame(self, frame->best_effort_timestamp);
  stamp->duration = ltn_av_frame_duration(frame);
  if (stamp->duration <= 0)
    stamp->duration = av_rescale_q(1, av_inv_q(ltn_av_ratio(info->rate)), self->video->time_base);
  stamp->duration = MAX(stamp->duration, 1);
  self->latest = *stamp;
}

/* Accelerators conceal damage in ways of their own. */
static gboolean download(AvSource *self, AVFrame *decoded, GError **error) {
  int code = self->damage.flagged || self->damage.logged
                 ? AVERROR_INVALIDDATA
                 : ltn_accelerator_download(decoded, self->staging);
  return code >= 0 || ltn_av_fail(error, code, "decode it");
}

static gboolean read_own(AvSource *self, LtnFrame **frame, LtnStamp *stamp, GError **error) {
  if (!self->decoder)
    return ltn_fail(error, LTN_ERROR_IO, LTN_NOWHERE, "it could not be opened again");
  if (!self->frame && !decode(self, error))
    return FALSE;
  g_autoptr(AVFrame) decoded = g_steal_pointer(&self->frame);
  if (!decoded) {
    tell_damage(self);
    return TRUE;
  }
  stamp_frame(self, decoded, stamp);
  if (self->accelerator && !download(self, decoded, error))
    return FALSE;
  *frame = ltn_developer_develop(self->developer, decoded, error);
  return *frame != NULL;
}

/* Makes the source's position that of its own decoder again. */
static void take_back(AvSource *self) {
  if (self->paused)
    self->source.next = self->paused;
  self->paused = 0;
}

/* Landing on a frame overlooks damage, which may be why the relay gave up; so this lands early. */
static gboolean catch_up(AvSource *self, GError **error) {
  LtnSource *source = &self->source;
  gint64 index = source->next;
  gboolean skipping = source->skipping;
  take_back(self);
  g_clear_pointer(&self->relay, ltn_relay_free);
  gboolean done = ltn_source_seek(source, MAX(source->next, index - SHORT_STEP), error) &&
                  ltn_source_seek(source, index, error);
  source->skipping = skipping;
  return done;
}

static gboolean read_frame(LtnSource *source, LtnFrame **frame, LtnStamp *stamp, GError **error) {
  AvSource *self = (AvSource *)source;
  g_clear_pointer(&self->early, g_ptr_array_unref);
  if (self->paused && ltn_relay_read(self->relay, frame, stamp)) {
    if (!*frame)
      tell_damage(self);
    return TRUE;
  }
  if (self->paused && !catch_up(self, error))
    return FALSE;
  if (!read_own(self, frame, stamp, error))
    return FALSE;
  if (self->relay && *frame && !source->skipping && ltn_relay_offer(self->relay, *frame, stamp))
    self->paused = source->next + 1;
  return TRUE;
}

static gboolean restart(AvSource *self, GError **error) {
  stop(self);
  if (self->source.input)
    ltn_input_seek(self->source.input, 0);
  self->source.next = 0;
  return open_demuxer(self, error) && decode_first(self, error);
}

/* Containers seek roughly, so this goes on to the very packet, and checks that it came to it. */
static gboolean reach_key(AvSource *self, const LtnLanding *landing, gint64 target) {
  forget_position(self);
  avcodec_flush_buffers(self->decoder);
  if (av_seek_frame(self->demuxer->format, self->video->index, target, AVSEEK_FLAG_BACKWARD) < 0)
    return FALSE;
  while (look_ahead(self, 1, NULL) && self->ahead.length > 0) {
    const AVPacket *packet = g_queue_peek_head(&self->ahead);
    if (packet->pts >= landing->key_pts)
      return packet->pts == landing->key_pts;
    ltn_av_packet_free(g_queue_pop_head(&self->ahead));
  }
  return FALSE;
}

static gboolean land(AvSource *self, const LtnLanding *landing) {
  gint64 second = av_rescale_q(1, (AVRational){1, 1}, self->video->time_base);
  Damage damage = self->damage;
  if (!reach_key(self, landing, landing->key_pts) &&
      !reach_key(self, landing, landing->key_dts - second))
    return FALSE;
  while (decode(self, NULL) && self->frame && self->frame->pts < landing->pts)
    g_clear_pointer(&self->frame, ltn_av_frame_free);
  /* Frames that lean on those before the key frame draw complaints, but are not shown. */
  self->damage = damage;
  self->source.next = landing->index;
  return self->frame && self->frame->pts == landing->pts &&
         self->frame->best_effort_timestamp == landing->pts;
}

static gboolean seek(LtnSource *source, gint64 index, GError **error) {
  AvSource *self = (AvSource *)source;
  gboolean forward = index >= source->next && self->decoder;
  if (forward && index - source->next <= SHORT_STEP)
    return TRUE;
  take_back(self);
  if (self->relay)
    ltn_relay_reset(self->relay);
  forward = index >= source->next && self->decoder;
  if (!self->index && self->decoder && is_named_file(source) && index > SHORT_STEP)
    self->index = ltn_index_new(source, self->video, self->origin);
  LtnLanding landing;
  if (!self->index || !self->decoder || !ltn_index_find(self->index, index, &landing))
    return forward || restart(self, error);
  return (forward && landing.key_index <= source->next) || land(self, &landing) ||
         restart(self, error);
}

static void clear_source(LtnSource *source) {
  AvSource *self = (AvSource *)source;
  if (source->next > 0)
    tell_damage(self);
  stop(self);
  ltn_av_unwatch(&self->complaints);
  g_clear_pointer(&self->relay, ltn_relay_free);
  g_clear_pointer(&self->staging, ltn_av_frame_free);
  g_clear_pointer(&self->developer, ltn_developer_free);
  g_clear_pointer(&self->index, ltn_index_free);
  g_clear_pointer(&self->taps, g_ptr_array_unref);
  g_clear_pointer(&self->early, g_ptr_array_unref);
}

const LtnSourceClass ltn_av_source = {sizeof(AvSource), NULL, open_source,
                                      read_frame,       seek, clear_source};

gboolean ltn_av_source_accelerate(LtnSource *source, const LtnAccelerator *accelerator) {
  AvSource *self = (AvSource *)source;
  if (source->class != &ltn_av_source || source->still)
    return FALSE;
  self->accelerator = accelerator;
  self->staging = av_frame_alloc();
  return restart(self, NULL);
}

gboolean ltn_av_source_describe(const LtnSource *source, LtnAvClock *clock) {
  const AvSource *self = (const AvSource *)source;
  if (!source || source->class != &ltn_av_source || !self->demuxer)
    return FALSE;
  *clock = (LtnAvClock){self->demuxer->format, self->video,
                        av_rescale_q(self->origin, self->video->time_base, AV_TIME_BASE_Q),
                        ltn_demuxer_may_jump(self->demuxer)};
  return TRUE;
}

GAsyncQueue *ltn_av_source_tap(LtnSource *source) {
  AvSource *self = (AvSource *)source;
  if (is_named_file(source))
    return NULL;
  GAsyncQueue *tap = g_async_queue_new_full((GDestroyNotify)ltn_av_packet_free);
  for (guint i = 0; self->early && i < self->early->len; i++)
    g_async_queue_push(tap, av_packet_clone(self->early->pdata[i]));
  g_ptr_array_add(self->taps, g_async_queue_ref(tap));
  return tap;
}
