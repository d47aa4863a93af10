/* The sources that thumbnails need and the preview does not play. Unlike a feed's, they seek to any
 * time, at their nominal rate. It blocks, and is used by one thread. Private to the runner. */
#pragma once

#include "ltn-closure.h"
#include "ltn-frame.h"

typedef struct LtnSpares LtnSpares;

/* @cancellable, which ends any wait for a source, must outlive it. */
LtnSpares *ltn_spares_new(GCancellable *cancellable);
void ltn_spares_free(LtnSpares *spares);

typedef struct {
  LtnFormat format;
  LtnFrame *frame; /* NULL for transparent black. It lasts until the next call. */
  gboolean moves;  /* Another time may give another frame. */
} LtnSpareFrame;

/* What the source @vertex gives at @time, by its `start` and its `end`. It is FALSE without an
 * error for a camera, a stream or a pipe, which are never opened. */
gboolean ltn_spares_read(LtnSpares *spares, const LtnClosure *closure, const LtnVertex *vertex,
                         double time, LtnSpareFrame *given, GError **error);

/* Closes the sources that have not been read since this was last called. */
void ltn_spares_close_unread(LtnSpares *spares);
