/* How one kind of sink is packed. */
#pragma once

#include "ltn-sink-private.h"
#include "ltn-spool.h"

typedef struct {
  LtnSpool *spool;
  guint track;
} LtnTrack;

/* The record of a frame, without data. */
LtnRecord ltn_track_frame(const LtnTrack *track, const LtnStamp *stamp);
LtnStamp ltn_record_stamp(const LtnRecord *record, const LtnSink *sink);

/* Whether @sink writes video whose packets can follow those of another encoder. */
gboolean ltn_av_sink_can_pack(const LtnSink *sink);

/* Without @frame, it empties the encoder. */
gboolean ltn_av_sink_pack(LtnSink *sink, const LtnTrack *track, LtnFrame *frame,
                          const LtnStamp *stamp, GError **error);
gboolean ltn_av_sink_unpack(LtnSink *sink, const LtnRecord *record, GError **error);
