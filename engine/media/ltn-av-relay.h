/* Hands the decoding of a clip to an accelerator. The CPU always starts. The relay then opens the
 * file again, and takes over only if it gives the very frame that the CPU just did. At any later
 * trouble it gives up, and the CPU says what is wrong. */
#pragma once

#include "ltn-av-source.h"

typedef struct LtnRelay LtnRelay;

/* For @source, which outlives it, and whose @first frame came from a decoder of @codec. NULL unless
 * hardware is asked for, and with a warning if no accelerator could decode it. */
LtnRelay *ltn_relay_new(LtnSource *source, const AVFrame *first, enum AVCodecID codec);
void ltn_relay_free(LtnRelay *self);

/* Shows it a frame that the CPU decoded. TRUE if the following ones are to be read from it. */
gboolean ltn_relay_offer(LtnRelay *self, const LtnFrame *frame, const LtnStamp *stamp);

/* As ltn_source_read(). After FALSE it can only be freed. */
gboolean ltn_relay_read(LtnRelay *self, LtnFrame **frame, LtnStamp *stamp);

/* The source has jumped, so the CPU starts again. */
void ltn_relay_reset(LtnRelay *self);
