/* Carries the tags, timecode and chapters of the clock into a video file. */
#pragma once

#include "ltn-av-source.h"

/* Call it before the muxer is set up. */
void ltn_metadata_copy(const LtnAvClock *clock, AVFormatContext *output, AVStream *video);

/* Moves the timecode and chapters for an output that starts with the frame @first, shown at @lead
 * microseconds, and has at most @frames (or -1). Call it before the header is written. */
void ltn_metadata_shift(AVFormatContext *output, const LtnStamp *first, gint64 lead, gint64 frames);

/* Whether it has tags that MP4 and MOV hold only in QuickTime's list of keys. */
gboolean ltn_metadata_needs_keys(const AVFormatContext *output);
