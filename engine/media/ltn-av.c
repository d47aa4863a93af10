/* What all use of the FFmpeg libraries shares. */
#include "ltn-av.h"

#include "ltn-limits.h"

static _Thread_local char complaint[256];
static GMutex watch_lock;
static GSList *watched;

/* What is wrong with a file's metadata does no harm to its picture. */
static gboolean is_damage(const char *text) {
  static const char *const harmless[] = {"APP", "SEI",  "EXIF",       "exif",
                                         "ICC", "mmco", "TIFF header"};
  for (guint i = 0; i < G_N_ELEMENTS(harmless); i++)
    if (strstr(text, harmless[i]))
      return FALSE;
  return TRUE;
}

G_GNUC_PRINTF(3, 0) static void hear(void *object, int level, const char *format, va_list values) {
  if ((level & 0xff) > AV_LOG_ERROR)
    return;
  g_vsnprintf(complaint, sizeof complaint, format, values);
  g_strchomp(g_strdelimit(complaint, "\n", ' '));
  if (!object || *(const AVClass **)object != avcodec_get_class() || !is_damage(complaint))
    return;
  /* Other libraries in the process may have decoders too, with opaques of their own. */
  G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&watch_lock);
  int *count = ((AVCodecContext *)object)->opaque;
  if (g_slist_find(watched, count))
    g_atomic_int_inc(count);
}

void ltn_av_begin(void) {
  static gsize ready;
  if (g_once_init_enter(&ready)) {
    av_log_set_level(AV_LOG_ERROR);
    av_log_set_callback(hear);
    g_once_init_leave(&ready, 1);
  }
  complaint[0] = '\0';
}

const char *ltn_av_complaint(void) {
  return complaint[0] ? complaint : NULL;
}

char *ltn_av_reason(int code) {
  return g_strdup(complaint[0] ? complaint : av_err2str(code));
}

gboolean ltn_av_fail(GError **error, int code, const char *action) {
  if (code == AVERROR_EXIT)
    return ltn_fail(error, LTN_ERROR_CANCELLED, LTN_NOWHERE, "interrupted");
  g_autofree char *reason = ltn_av_reason(code);
  gboolean invalid = code == AVERROR_INVALIDDATA || code == AVERROR_EOF;
  return ltn_fail(error, invalid ? LTN_ERROR_INVALID : LTN_ERROR_IO, LTN_NOWHERE, "cannot %s: %s",
                  action, reason);
}

void ltn_av_watch(int *count) {
  g_mutex_lock(&watch_lock);
  watched = g_slist_prepend(watched, count);
  g_mutex_unlock(&watch_lock);
}

void ltn_av_unwatch(int *count) {
  g_mutex_lock(&watch_lock);
  watched = g_slist_remove(watched, count);
  g_mutex_unlock(&watch_lock);
}

void ltn_av_frame_free(AVFrame *frame) {
  av_frame_free(&frame);
}

void ltn_av_packet_free(AVPacket *packet) {
  av_packet_free(&packet);
}

void ltn_av_codec_free(AVCodecContext *codec) {
  avcodec_free_context(&codec);
}

void ltn_av_io_free(AVIOContext *io) {
  av_freep(&io->buffer);
  avio_context_free(&io);
}

void ltn_av_options_free(AVDictionary *options) {
  av_dict_free(&options);
}

AVDictionary *ltn_av_options(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  AVDictionary *options = NULL;
  av_dict_parse_string(&options, g_strstrip(text), "=", " ", 0);
  return options;
}

AVDictionary *ltn_av_network_options(void) {
  return ltn_av_options("rw_timeout=%d protocol_whitelist=http,https,httpproxy,tcp,tls,udp,rtp,"
                        "srtp,srt,rtmp,rtmps,crypto",
                        LTN_MAX_NETWORK_SECONDS * AV_TIME_BASE);
}

const char *ltn_av_tag(const AVDictionary *metadata, const char *key) {
  const AVDictionaryEntry *entry = av_dict_get(metadata, key, NULL, 0);
  return entry ? entry->value : NULL;
}

AVCodecContext *ltn_av_open_sound_decoder(const AVStream *stream, AVRational time_base) {
  const AVCodec *codec = avcodec_find_decoder(stream->codecpar->codec_id);
  g_autoptr(AVCodecContext) decoder = codec ? avcodec_alloc_context3(codec) : NULL;
  if (!decoder || avcodec_parameters_to_context(decoder, stream->codecpar) < 0)
    return NULL;
  decoder->pkt_timebase = time_base;
  return avcodec_open2(decoder, codec, NULL) < 0 ? NULL : g_steal_pointer(&decoder);
}

gint64 ltn_av_frame_duration(const AVFrame *frame) {
#if LIBAVUTIL_VERSION_MAJOR >= 58
  return frame->duration;
#else
  return frame->pkt_duration;
#endif
}

gboolean ltn_av_frame_is_interlaced(const AVFrame *frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  return (frame->flags & AV_FRAME_FLAG_INTERLACED) != 0;
#else
  return frame->interlaced_frame;
#endif
}

const gint32 *ltn_av_display_matrix(const AVStream *stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVCodecParameters *codec = stream->codecpar;
  const AVPacketSideData *side = av_packet_side_data_get(
      codec->coded_side_data, codec->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  return side ? (const gint32 *)side->data : NULL;
#else
  return (const gint32 *)av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
}
