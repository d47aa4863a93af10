/* One frame for a preview to draw, and then what came of it. Private to the runner. */
#pragma once

#include "ltn-excerpt.h"
#include "ltn-executor.h"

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
