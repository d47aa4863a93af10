/* Finds a frame by its number without decoding those before it, from the timestamps of packets. */
#pragma once

#include "ltn-av-demux.h"

typedef struct LtnIndex LtnIndex;

typedef struct {
  gint64 index; /* The one asked for, or the last if that is past the end. */
  gint64 pts;
  gint64 key_pts, key_dts; /* Of the packet at which decoding must start. */
  gint64 key_index;
} LtnLanding;

/* For the @video of a named file, whose first frame is at @origin. NULL unless its codec has one
 * packet for each frame. */
LtnIndex *ltn_index_new(const LtnSource *source, const AVStream *video, gint64 origin);
void ltn_index_free(LtnIndex *self);

/* Reads as much more of the file as it needs. FALSE if the timestamps cannot be trusted. */
gboolean ltn_index_find(LtnIndex *self, gint64 frame, LtnLanding *landing);

/* Reads through the video of a named file. -1 if it cannot. */
gint64 ltn_av_count_packets(const LtnSource *source);
