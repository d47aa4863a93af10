/* Draws thumbnails on a thread and an executor of its own, so that the main picture's plan stays as
 * it is. It borrows the frames of the sources that are being played, reads other files itself, and
 * never opens a camera or a stream. Private to the runner. */
#pragma once

#include "ltn-shot.h"

typedef struct LtnSketcher LtnSketcher;

/* Takes, on the sketcher's thread, parcels with the wire and the thumbnail of nodes, and what is
 * wrong with others that the watched node does not need. */
typedef void (*LtnSketchedFunc)(GArray *sketches, LtnProblems *problems, gpointer data);

LtnSketcher *ltn_sketcher_new(LtnExecutor *executor, LtnSketchedFunc sketched, gpointer data);
void ltn_sketcher_free(LtnSketcher *sketcher);

/* These copy what they are given, return at once, and may be called from any thread. */
void ltn_sketcher_set_flow(LtnSketcher *sketcher, const LtnFlow *flow, const char *watched);
void ltn_sketcher_set_nodes(LtnSketcher *sketcher, const char *const *ids, LtnSize box);

/* Tells of a frame that was played, or for NULL that none is. */
void ltn_sketcher_follow(LtnSketcher *sketcher, const LtnShot *played);
