/* The executor that places a flow on a fleet, and passes each frame through its stages. It serves a
 * render: frames come in order, and parameters change only through their values. It starts a worker
 * when that first has work, and answers LOAD and PREPARE from the offers alone. */
#pragma once

#include "ltn-executor.h"
#include "ltn-fleet.h"

typedef struct {
  gint64 preroll; /* Frames before each chunk of a flow with feedback; -1 keeps that whole. */
  gboolean live;  /* As in LtnWish. */
  /* In a batch, which of a stage's sites gets this executor's clips; -1 spreads each over all. */
  int seat;
  gboolean quiet; /* It does not announce its placement. */
} LtnClusterOptions;

/* @fleet must outlive it, and learns the renderer, which the reply to LOAD lacks. */
LtnExecutor *ltn_cluster_executor_new(LtnFleet *fleet, const LtnClusterOptions *options);
