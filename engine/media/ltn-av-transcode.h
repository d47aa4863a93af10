/* Encodes a sound track anew, for a container that cannot hold it as it is. Functions that return
 * an int give FFmpeg's code. */
#pragma once

#include "ltn-av.h"

typedef struct LtnTranscoder LtnTranscoder;

/* Adds a stream to @output, with the encoder called @name. NULL if this FFmpeg cannot do it. */
LtnTranscoder *ltn_transcoder_new(const AVStream *from, const char *name, AVFormatContext *output);
void ltn_transcoder_free(LtnTranscoder *self);

/* Takes a @packet that starts @start microseconds into the output. Sound before 0 and after @end is
 * cut off, and gaps become silence. */
int ltn_transcoder_push(LtnTranscoder *self, const AVPacket *packet, gint64 start, gint64 end);

int ltn_transcoder_finish(LtnTranscoder *self);
