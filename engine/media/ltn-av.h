/* What all use of the FFmpeg libraries shares: their log, errors, ownership, and the few calls that
 * differ between their versions. */
#pragma once

#include "ltn-frame.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

/* Silences FFmpeg, and forgets what it has said on this thread. Call it before each piece of work.
 */
void ltn_av_begin(void);

/* The last error that FFmpeg logged on this thread since then, or NULL. */
const char *ltn_av_complaint(void);

/* That, or else the words for the error @code. */
char *ltn_av_reason(int code);

/* Fails with "cannot ACTION: " and the reason. */
gboolean ltn_av_fail(GError **error, int code, const char *action);

/* Adds to *count, on any thread, whenever the decoder whose opaque is @count logs damage. */
void ltn_av_watch(int *count);
void ltn_av_unwatch(int *count);

void ltn_av_frame_free(AVFrame *frame);
void ltn_av_packet_free(AVPacket *packet);
void ltn_av_codec_free(AVCodecContext *codec);
void ltn_av_io_free(AVIOContext *io);
void ltn_av_options_free(AVDictionary *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVFrame, ltn_av_frame_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVPacket, ltn_av_packet_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVCodecContext, ltn_av_codec_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVDictionary, ltn_av_options_free)

/* Options written as "key=value key=value". */
AVDictionary *ltn_av_options(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Those for any URL: only network protocols, and no wait without end. */
AVDictionary *ltn_av_network_options(void);

const char *ltn_av_tag(const AVDictionary *metadata, const char *key);

/* For packets whose times are in @time_base. NULL if @stream cannot be decoded. */
AVCodecContext *ltn_av_open_sound_decoder(const AVStream *stream, AVRational time_base);

static inline AVRational ltn_av_ratio(LtnRatio ratio) {
  return (AVRational){ratio.num, ratio.den};
}

gint64 ltn_av_frame_duration(const AVFrame *frame);
gboolean ltn_av_frame_is_interlaced(const AVFrame *frame);

/* NULL if the stream has none. */
const gint32 *ltn_av_display_matrix(const AVStream *stream);

#if LIBAVFORMAT_VERSION_MAJOR >= 61
typedef const guint8 LtnAvBytes;
#else
typedef guint8 LtnAvBytes;
#endif

enum {
  LTN_AV_BUFFER_BYTES = 1 << 16,
  /* A longer step between the timestamps of a broadcast stream is a splice, not a pause. */
  LTN_AV_SPLICE_SECONDS = 10,
};
