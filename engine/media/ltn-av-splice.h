/* Video packets on their way through pieces: out of one encoder for each piece, and into one stream
 * that is timed as if a single encoder had made it. */
#pragma once

#include "ltn-av.h"
#include "ltn-pack-private.h"

/* These two write a piece. @index is that of the frame that @packet shows. */
gboolean ltn_splice_put_setup(const LtnTrack *track, const AVCodecContext *encoder, GError **error);
gboolean ltn_splice_put_packet(const LtnTrack *track, const AVPacket *packet, gint64 index,
                               GError **error);

typedef struct LtnSplicer LtnSplicer;

/* The first piece's setup goes to @stream. @b_frames tells whether the encoders may use them. */
LtnSplicer *ltn_splicer_new(AVCodecParameters *stream, gboolean b_frames);
void ltn_splicer_free(LtnSplicer *self);

void ltn_splicer_add_frame(LtnSplicer *self, gint64 index, gint64 pts);

/* Takes any record but a frame's. */
gboolean ltn_splicer_take(LtnSplicer *self, const LtnRecord *record, GError **error);

/* The next packet, or NULL. The first ones wait for a few more frames, unless there are @no_more.
 */
AVPacket *ltn_splicer_next(LtnSplicer *self, gboolean no_more);

/* Whether each frame has had its packet. */
gboolean ltn_splicer_is_whole(const LtnSplicer *self);
