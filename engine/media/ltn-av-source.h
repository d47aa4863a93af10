/* What sinks and relays need of a source that FFmpeg reads. These are called before it is first
 * read. */
#pragma once

#include "ltn-av-demux.h"
#include "ltn-av-hardware.h"

typedef struct {
  const AVFormatContext *format; /* These two are good only until the source is read or sought. */
  const AVStream *video;
  gint64 origin; /* The time of the first frame, in FFmpeg's microseconds. */
  gboolean may_jump;
} LtnAvClock;

/* FALSE if @source is NULL or of another kind. */
gboolean ltn_av_source_describe(const LtnSource *source, LtnAvClock *clock);

/* A queue that gets each sound packet (AVPacket) as the source comes upon it; or NULL for a named
 * file, which is better read a second time. */
GAsyncQueue *ltn_av_source_tap(LtnSource *source);

/* Has @accelerator decode a named file, after which any damage is an error. After FALSE, @source
 * can only be freed. */
gboolean ltn_av_source_accelerate(LtnSource *source, const LtnAccelerator *accelerator);
