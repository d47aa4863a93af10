/* What the executor keeps from one request to the next. */
#pragma once

#include "ltn-gl-fold.h"

typedef struct {
  double date[4];
  LtnFrame **frames;     /* Of each source, by vertex index. */
  LtnGlFold **folds;     /* Of each reduce, by vertex index; NULL while it is empty. */
  LtnGlBuffers *buffers; /* If set, frames go up and down through these. */
  /* Told the node that the device is on, as far as that can be known, and then NULL. */
  void (*announce)(const LtnVertex *vertex, gpointer data);
  gboolean (*is_cancelled)(gpointer data); /* Asked between rounds. */
  gpointer data;
  /* The tile that is being drawn, if there are any. */
  const LtnTiling *tiling;
  guint tile;
} LtnGlState;
