/* The packets of a file, a pipe or a network stream. */
#include "ltn-av-demux.h"

#include "ltn-limits.h"

enum {
  RETRY_MICROSECONDS = 5000
};

static int read_input(void *input, guint8 *data, int size) {
  gsize got = ltn_input_read_some(input, data, size);
  return got ? (int)got : AVERROR_EOF;
}

static gint64 seek_input(void *input, gint64 offset, int whence) {
  if (whence & AVSEEK_SIZE)
    return ltn_input_size(input);
  if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0)
    return AVERROR(EINVAL);
  ltn_input_seek(input, offset);
  return offset;
}

static int is_cancelled(void *cancellable) {
  return g_cancellable_is_cancelled(cancellable);
}

static int open_url(LtnDemuxer *self, const char *url) {
  g_autoptr(AVDictionary) options = ltn_av_network_options();
  if (g_ascii_strncasecmp(url, "rtsp", 4) == 0) {
    av_dict_set(&options, "rtsp_flags", "prefer_tcp", 0);
    av_dict_set_int(&options, "timeout", LTN_MAX_NETWORK_SECONDS * AV_TIME_BASE, 0);
  }
  return avformat_open_input(&self->format, url, NULL, &options);
}

/* With no name to go by, the content decides the format. With no protocols, a playlist cannot have
 * other files read, or the network. */
static int open_input(LtnDemuxer *self, LtnInput *input) {
  self->io = avio_alloc_context(av_malloc(LTN_AV_BUFFER_BYTES), LTN_AV_BUFFER_BYTES, FALSE, input,
                                read_input, NULL, ltn_input_size(input) >= 0 ? seek_input : NULL);
  self->format->pb = self->io;
  g_autoptr(AVDictionary) options = ltn_av_options("protocol_whitelist=none");
  return avformat_open_input(&self->format, "", NULL, &options);
}

static gboolean is_heic(LtnInput *input) {
  char box[8] = {0};
  return ltn_input_read_at(input, 4, box, sizeof box - 1) &&
         (g_str_equal(box, "ftyphei") || g_str_equal(box, "ftypmif"));
}

static gboolean refuse(const LtnDemuxer *self, int code, GError **error) {
  const char *complaint = ltn_av_complaint();
  if (self->io && is_heic(self->io->opaque))
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                    "FFmpeg here cannot read HEIC photos; save it as JPEG or PNG");
  if (complaint && strstr(complaint, "moov atom"))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "the file is cut short: it lacks the index that ends an MP4 or MOV recording, "
                    "without which no frame can be found");
  if (self->io && code == AVERROR_INVALIDDATA && !complaint)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "it is not a video, a picture or an array in any known format");
  return ltn_av_fail(error, code, "read it");
}

static gboolean start(LtnDemuxer *self, const LtnSource *source, LtnInput *input, GError **error) {
  GCancellable *cancellable = source->context.cancellable;
  if (!input && !ltn_path_is_url(source->path) &&
      !(input = self->own_input = ltn_input_open(source->path, cancellable, error)))
    return FALSE;
  self->format = avformat_alloc_context();
  self->format->interrupt_callback = (AVIOInterruptCB){is_cancelled, cancellable};
  int code = input ? open_input(self, input) : open_url(self, source->path);
  /* Looking into a picture would decode it twice. */
  if (code >= 0 && !ltn_demuxer_has_pictures(self))
    code = avformat_find_stream_info(self->format, NULL);
  if (!ltn_check_cancelled(cancellable, error))
    return FALSE;
  for (guint i = 0; code >= 0 && i < self->format->nb_streams; i++)
    self->format->streams[i]->discard = AVDISCARD_ALL;
  return code >= 0 || refuse(self, code, error);
}

LtnDemuxer *ltn_demuxer_open(const LtnSource *source, LtnInput *input, GError **error) {
  g_autoptr(LtnDemuxer) self = g_new0(LtnDemuxer, 1);
  ltn_av_begin();
  return start(self, source, input, error) ? g_steal_pointer(&self) : NULL;
}

void ltn_demuxer_free(LtnDemuxer *self) {
  avformat_close_input(&self->format);
  g_clear_pointer(&self->io, ltn_av_io_free);
  g_clear_pointer(&self->own_input, ltn_input_free);
  g_free(self);
}

gboolean ltn_demuxer_keep(LtnDemuxer *self, guint index) {
  if (index >= self->format->nb_streams)
    return FALSE;
  self->format->streams[index]->discard = AVDISCARD_DEFAULT;
  return TRUE;
}

gboolean ltn_demuxer_has_pictures(const LtnDemuxer *self) {
  const char *name = self->format->iformat->name;
  return g_str_has_suffix(name, "_pipe") || g_str_has_prefix(name, "image2") ||
         g_str_equal(name, "mjpeg");
}

gboolean ltn_demuxer_may_jump(const LtnDemuxer *self) {
  return (self->format->iformat->flags & AVFMT_TS_DISCONT) != 0;
}

static double rank_video(const AVStream *stream) {
  const AVCodecParameters *codec = stream->codecpar;
  if (codec->codec_type != AVMEDIA_TYPE_VIDEO)
    return 0;
  if (stream->disposition & (AV_DISPOSITION_ATTACHED_PIC | AV_DISPOSITION_TIMED_THUMBNAILS))
    return 1;
  double rank = 2 + (double)codec->width * codec->height;
  rank += stream->disposition & AV_DISPOSITION_DEFAULT ? 0x1p40 : 0;
  return rank + (stream->nb_frames == 1 ? 0 : 0x1p41);
}

AVStream *ltn_demuxer_find_video(const LtnDemuxer *self) {
  AVStream *best = NULL;
  for (guint i = 0; i < self->format->nb_streams; i++)
    if (rank_video(self->format->streams[i]) > (best ? rank_video(best) : 0))
      best = self->format->streams[i];
  return best;
}

gboolean ltn_demuxer_overruns(const LtnDemuxer *self, gint64 size) {
  for (guint i = 0; i < self->format->nb_streams; i++) {
    AVStream *stream = self->format->streams[i];
    int count = avformat_index_get_entries_count(stream);
    const AVIndexEntry *last = count > 0 ? avformat_index_get_entry(stream, count - 1) : NULL;
    if (last && last->pos + last->size > size)
      return TRUE;
  }
  return FALSE;
}

int ltn_demuxer_read(LtnDemuxer *self, AVPacket *packet) {
  for (;;) {
    av_packet_unref(packet);
    ltn_av_begin();
    int code = av_read_frame(self->format, packet);
    if (is_cancelled(self->format->interrupt_callback.opaque))
      return AVERROR_EXIT;
    if (code == AVERROR(EAGAIN))
      g_usleep(RETRY_MICROSECONDS);
    else if (code < 0 || self->format->streams[packet->stream_index]->discard != AVDISCARD_ALL)
      return code;
  }
}
