/* The blocking half of the player: keeps an executor in step with a flow that is being edited, and
 * draws one node of it. Private to the runner, and used by one thread. */
#pragma once

#include "ltn-executor.h"
#include "ltn-flow.h"

typedef struct LtnPreview LtnPreview;

/* @executor and @cancellable must outlive it. */
LtnPreview *ltn_preview_new(LtnExecutor *executor, GCancellable *cancellable);
void ltn_preview_free(LtnPreview *preview);

/* Takes on an edit, and tells whether the picture may have changed. After a problem nothing is
 * drawn until the next update. */
gboolean ltn_preview_update(LtnPreview *preview, const LtnFlow *flow, const char *watched,
                            LtnProblems *problems);

gboolean ltn_preview_is_ready(const LtnPreview *preview);

typedef enum {
  LTN_PREVIEW_SAME,
  LTN_PREVIEW_NEXT, /* After the last frame comes the first. */
  LTN_PREVIEW_FIRST,
} LtnPreviewMove;

/* Gives a picture of a preview that is ready, or NULL and problems. */
LtnFrame *ltn_preview_draw(LtnPreview *preview, LtnPreviewMove move, LtnStamp *stamp,
                           LtnProblems *problems);

/* The cameras that are offline, and whose place the test card takes. The list is never changed, but
 * replaced by another. */
LtnProblems *ltn_preview_notes(const LtnPreview *preview);

/* Whether drawing the next frame itself waits until that is due. */
gboolean ltn_preview_paces_itself(const LtnPreview *preview);

/* Each may be NULL. */
const char *ltn_preview_clock(const LtnPreview *preview);
const char *ltn_preview_renderer(const LtnPreview *preview);
