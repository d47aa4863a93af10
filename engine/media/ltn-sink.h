/* Writes frames to a file or a pipe, in the format that its extension names. A file is written
 * beside its final name, and takes that name only in ltn_sink_commit(). A sink blocks, and is used
 * by one thread at a time. Its errors name the path. */
#pragma once

#include "ltn-source.h"

typedef struct LtnSink LtnSink;

/* What a sink will be given. */
typedef struct {
  LtnWire wire;
  gboolean moving; /* A stream of frames, though perhaps of only one, and not a still. */
  gint64 frames;   /* How many at most, or -1 if that is not known. */
  LtnRatio rate;
  LtnRatio tick;
  /* The clock, whose sound and metadata go with the frames, or NULL. It has not been read or sought
   * yet, is then read on another thread, and outlives the sink. */
  LtnSource *clock;
  /* All the sources of the run (LtnSource), none of whose files may be replaced. May be NULL. */
  const GPtrArray *sources;
  /* The frames cannot be had again: the file is written in place, in a form that plays even if the
   * program is killed, and once it holds a frame it is never removed. */
  gboolean live;
  gboolean plain_name; /* A %d in the path is part of the name. */
  gboolean joins;      /* It is given pieces, whose video is already encoded. */
} LtnSinkInput;

/* Refuses all that can be refused before a frame. @settings are those of a file-sink, whose own
 * path is not used. */
LtnSink *ltn_sink_open(const char *path, const LtnSettings *settings, const LtnSinkInput *input,
                       const LtnMediaContext *context, GError **error);

/* Whether @path is a video or a sequence, which shows a still for as long as the run lasts. */
gboolean ltn_sink_is_video(const char *path);

/* Removes what was written, unless it was committed. */
void ltn_sink_free(LtnSink *sink);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnSink, ltn_sink_free)

/* The format in which it wants frames, at the wire's size. An executor can make any packed format,
 * and YUV with a shift_x of 0 to 2 and a shift_y of 0 or 1, by averaging chroma over its block: so
 * its siting is the origin's from 4:2:0 to 4:2:0 at one size, and otherwise the center. Where there
 * is no alpha it lays the picture over black. On a direct wire, if the samples would be the
 * origin's (ltn_format_same_samples), it hands on the source's own frames. */
const LtnFormat *ltn_sink_format(const LtnSink *sink);

/* Stamps are the clock's, so the first is not 0 when a run starts midway; the output does. */
gboolean ltn_sink_write(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp, GError **error);

/* Flushes and closes. Finishing every sink before committing any keeps a failed run from leaving
 * some of its outputs. */
gboolean ltn_sink_finish(LtnSink *sink, GError **error);
gboolean ltn_sink_commit(LtnSink *sink, GError **error);
