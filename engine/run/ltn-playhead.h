/* A feed that can be moved about: where a preview stands in time. It blocks, and is used by one
 * thread. Private to the runner. */
#pragma once

#include "ltn-feed.h"
#include "ltn-shot.h"

/* Start it at zero, but for @media. */
typedef struct {
  LtnMediaContext media;
  LtnFeed *feed; /* NULL while no sources are open. */
  LtnStamp stamp;
  gboolean has_frame;
  gint64 frames; /* As in LtnView. */
  gboolean seekable;
} LtnPlayhead;

void ltn_playhead_close(LtnPlayhead *head);

/* Whether the sources that are open are those of @excerpt. */
gboolean ltn_playhead_serves(const LtnPlayhead *head, const LtnExcerpt *excerpt);

/* Opens the sources of @excerpt, and keeps its place in time if both clocks can seek. On failure
 * the old ones stay open, unless one was a camera. */
gboolean ltn_playhead_open(LtnPlayhead *head, const LtnExcerpt *excerpt, GError **error);

/* Reads frame @index, or the last if there are fewer. A live clock gives its next. */
gboolean ltn_playhead_go(LtnPlayhead *head, gint64 index, GError **error);

/* Reads the next frame, or sets *ended. */
gboolean ltn_playhead_advance(LtnPlayhead *head, gboolean *ended, GError **error);

/* A shot of the current frame, without outputs. */
LtnShot *ltn_playhead_shoot(const LtnPlayhead *head, LtnExcerpt *excerpt);

/* Whether time changes what @excerpt gives. */
gboolean ltn_playhead_moves(const LtnPlayhead *head, const LtnExcerpt *excerpt);

/* NULL if there is none. */
const char *ltn_playhead_clock(const LtnPlayhead *head);
