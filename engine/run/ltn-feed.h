/* The sources of a run, kept in step with its clock. It blocks, and is used by one thread at a
 * time. */
#pragma once

#include "ltn-closure.h"
#include "ltn-executor.h"
#include "ltn-source.h"

/* Containers round timestamps to the millisecond, which must not make a frame late. */
#define LTN_FEED_TOLERANCE 0.00051

typedef struct LtnFeed LtnFeed;

typedef struct {
  /* The moving source that sets the pace. Without one, frames come for ever at the flow's rate. */
  LtnSource *clock;
  const char *clock_id;
  LtnRatio rate;
  LtnRatio tick;
  GPtrArray *sources; /* LtnSource */
  gboolean has_camera;
  gboolean clock_is_camera;
} LtnFeedInfo;

/* Opens the flow's clock, and the sources that feed @ends (LtnVertex). With @optional, those that
 * have no path are left out, and cameras may be missing. It keeps nothing of @closure. */
LtnFeed *ltn_feed_new(const LtnClosure *closure, const GPtrArray *ends, gboolean optional,
                      const LtnMediaContext *context, GError **error);
void ltn_feed_free(LtnFeed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnFeed, ltn_feed_free)

const LtnFeedInfo *ltn_feed_info(const LtnFeed *feed);

/* Whether ltn_feed_new() would open the same sources in the same way. */
gboolean ltn_feed_serves(const LtnFeed *feed, const LtnClosure *closure, const GPtrArray *ends);

/* Whether the frame of @source may change as time goes by. */
gboolean ltn_feed_moves(const LtnFeed *feed, const LtnVertex *source);

/* Adds a parcel with each source's format. */
void ltn_feed_add_formats(const LtnFeed *feed, GArray *formats);

/* Adds a note, which has the node as its place, for each camera that is offline. */
void ltn_feed_add_offline(const LtnFeed *feed, LtnProblems *notes);

/* From now on frames are given in real time: ltn_feed_next() waits until one is due, and leaves out
 * those that it is too late for, but never frame @last. */
void ltn_feed_keep_pace(LtnFeed *feed, gint64 last);

/* Makes frame @index the next. */
gboolean ltn_feed_seek(LtnFeed *feed, gint64 index, GError **error);

/* Gives the SUBMIT request of the next frame, with the inputs that changed and every keyed value,
 * or NULL at the end. */
gboolean ltn_feed_next(LtnFeed *feed, LtnRequest **request, LtnStamp *stamp, GError **error);

/* The request of the last frame once more, with every input. */
LtnRequest *ltn_feed_again(const LtnFeed *feed);
