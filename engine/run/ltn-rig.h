/* Drives one executor for previews, on a thread of its own. Each shot says all that its frame
 * needs, and the rig sends only what the executor lacks. Private to the runner. */
#pragma once

#include "ltn-excerpt.h"

/* One frame to draw, and then what came of it. */
typedef struct {
  LtnExcerpt *excerpt;
  GArray *inputs;       /* Each source's format and frame. */
  LtnProblems *offline; /* As for ltn-stand-in.h. */
  LtnStamp stamp;
  double delta;
  /* The ends wanted. The rig picks a format for those that have none, and fills in their wires, at
   * full size, and their frames. */
  GArray *outputs;
  guint reduction; /* Asked for, and then as it was drawn. */
  LtnSize box; /* If set, the outputs are thumbnails that fit it, and it decides the reduction. */
  gboolean exact;
  gboolean reset; /* Start feedback afresh. */
  gboolean measure;
  int purpose; /* These three are the caller's own. */
  gboolean moved;
  guint epoch;

  LtnProblems *problems;
  LtnReply *reply;  /* To its SUBMIT, if there are no problems. */
  GArray *wires;    /* Of every node, as of the last load. */
  char *renderer;   /* Only if the flow was loaded for this shot. */
  gboolean planned; /* It was the first of its plan, so its timings include compiling. */
} LtnShot;

LtnShot *ltn_shot_new(LtnExcerpt *excerpt);
/* Of its frame and its formats, and not of what came of it. */
LtnShot *ltn_shot_copy(const LtnShot *shot);
void ltn_shot_free(LtnShot *shot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnShot, ltn_shot_free)

/* Whether the wire holds numbers, and not colors. */
gboolean ltn_wire_is_data(const LtnWire *wire);

typedef struct LtnRig LtnRig;

/* Is given each shot back, in order, on the rig's thread. Those that were waiting behind one that
 * failed come back with LTN_ERROR_CANCELLED. */
typedef void (*LtnShotFunc)(LtnShot *shot, gpointer data);

LtnRig *ltn_rig_new(LtnExecutor *executor, LtnShotFunc done, gpointer data);

/* It does not wait for the executor, and drops the shots that it holds. */
void ltn_rig_free(LtnRig *rig);

/* Takes @shot, and returns at once. */
void ltn_rig_draw(LtnRig *rig, LtnShot *shot);
