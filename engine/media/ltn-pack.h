/* Sinks in two halves. The first does a sink's costly work on a range of frames and puts the result
 * in a spool, and the second hands what the spools hold to the real sink. Video is packed as
 * packets, a sequence as its files, and all else as the frames that the sink takes. */
#pragma once

#include "ltn-sink.h"
#include "ltn-spool.h"

/* As ltn_sink_open(), but what it is given goes to @spool as @track, and nothing to @path. */
LtnSink *ltn_pack_sink(LtnSpool *spool, guint track, const char *path, const LtnSettings *settings,
                       const LtnSinkInput *input, const LtnMediaContext *context, GError **error);

/* How many frames @clock has, as far as can be told without decoding it; or -1. */
gint64 ltn_pack_count_frames(const LtnSource *clock);

/* Notes how far @clock, which may be NULL, has come, once the packers are finished. */
gboolean ltn_pack_clock(LtnSpool *spool, gint64 frames, const LtnSource *clock, GError **error);

/* Given that record, leaves @clock as if it had been read up to frame @next. */
void ltn_unpack_clock(const LtnRecord *record, gint64 next, LtnSource *clock);

/* Takes @sink, and gives one that is finished and committed in its place. */
LtnSink *ltn_unpacker_new(LtnSink *sink);

/* Takes each record of the sink's track, piece after piece. */
gboolean ltn_unpacker_take(LtnSink *unpacker, const LtnRecord *record, GError **error);
