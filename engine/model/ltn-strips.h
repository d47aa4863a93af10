/* A frame that is handed over while it is still being drawn, in strips from the top, so that it is
 * never whole in memory. It has no planes. The GL executor gives one only in answer to a deferred
 * frame (ltn-frame-part.h), and ltn_sink_write() takes it. */
#pragma once

#include "ltn-frame.h"

/* The end that one thread fills. */
typedef struct LtnStrips LtnStrips;

/* *frame receives the other end. */
LtnStrips *ltn_strips_new(const LtnFormat *format, LtnFrame **frame);

/* Whether there is room for a strip, after a short wait at most. */
gboolean ltn_strips_await_room(LtnStrips *strips);

/* Whether its frame has been freed. */
gboolean ltn_strips_are_abandoned(const LtnStrips *strips);

/* Takes @strip, which has the frame's width. */
void ltn_strips_put(LtnStrips *strips, LtnFrame *strip);

/* Lets go of this end. It takes @error, which must be set if strips are missing and still wanted.
 */
void ltn_strips_close(LtnStrips *strips, GError *error);

gboolean ltn_frame_comes_in_strips(const LtnFrame *frame);

/* Waits for the next strip of such a frame. */
LtnFrame *ltn_frame_take_strip(LtnFrame *frame, GCancellable *cancellable, GError **error);

/* Takes them all, and gives the whole frame. */
LtnFrame *ltn_frame_join_strips(LtnFrame *frame, GCancellable *cancellable, GError **error);
