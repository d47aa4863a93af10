/* Turns what a decoder gives into the frames that a source promises: upright, with straight alpha
 * and true tags, in sRGB if they had a profile, and all like the first. */
#pragma once

#include "ltn-av.h"
#include "ltn-sniff.h"
#include "ltn-source-private.h"

typedef struct LtnDeveloper LtnDeveloper;

/* @facts are NULL for video, and @stream for what FFmpeg does not decode. Only @source must outlive
 * it. */
LtnDeveloper *ltn_developer_new(LtnSource *source, const AVStream *stream,
                                const LtnPictureFacts *facts);
void ltn_developer_free(LtnDeveloper *self);

/* The first call sets the source's format and profile. */
LtnFrame *ltn_developer_develop(LtnDeveloper *self, AVFrame *decoded, GError **error);

/* The same for a @raw frame that nothing else holds, and its ICC @profile, which may be NULL. */
LtnFrame *ltn_developer_finish(LtnDeveloper *self, LtnFrame *raw, GBytes *profile, GError **error);
