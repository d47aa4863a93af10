/* Carries the sound tracks of the clock into a video file, in step with its frames. Times are in
 * FFmpeg's microseconds. Functions that return an int give FFmpeg's code. */
#pragma once

#include "ltn-av-codec.h"
#include "ltn-av-source.h"

typedef struct LtnSound LtnSound;

/* Adds a stream to @output for each track that it can carry, and warns of the others. */
LtnSound *ltn_sound_open(const LtnSink *sink, const LtnAvClock *clock,
                         const LtnContainer *container, AVFormatContext *output, GError **error);
void ltn_sound_free(LtnSound *self);

/* Takes the stamp of the first frame, and returns that frame's time in the output: 0, unless it is
 * the clip's first and the sound begins sooner. */
gint64 ltn_sound_start(LtnSound *self, const LtnStamp *first);

/* Writes the sound that ends by @time in the output. */
int ltn_sound_advance(LtnSound *self, gint64 time);

/* Writes the rest, up to @end, or all of it if @whole. */
int ltn_sound_finish(LtnSound *self, gint64 end, gboolean whole);
