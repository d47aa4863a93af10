/* Cuts a graph, closed or not, into stages that can run on different machines. Wires between stages
 * lead only from a lower number to a higher, and no cycle or loop is cut. Sources and constants
 * belong to no stage, since any stage can be sent their frames. A sink or a viewer is in the stage
 * of what feeds it. */
#pragma once

#include "ltn-graph.h"
#include "ltn-needs.h"

enum {
  LTN_NO_STAGE = -1,
};

/* Whether a stage is chosen for the vertex itself, which may be NULL. */
gboolean ltn_stages_hold(const LtnVertex *vertex);

/* Whether each vertex, by index, is a sink or feeds one, in a new array. */
gboolean *ltn_stages_needed(const LtnGraph *graph);

/* Where a node may run. Nodes that ask for the same share one. */
typedef struct {
  const char *server; /* The flow's string, or NULL for any. */
  LtnNeeds needs;     /* Those of its whole cycle or loop, but not the flow's. */
} LtnDemand;

/* The different demands (LtnDemand), of which the first is to ask for nothing. It sets @kinds, by
 * vertex index, to indices into them. It refuses a cycle or loop that names two servers. */
GArray *ltn_stages_demands(const LtnGraph *graph, guint *kinds, GError **error);

/* The stage of each vertex, by index, in a new array. Only vertices of equal @kinds share one. */
int *ltn_stages_cut(const LtnGraph *graph, const guint *kinds, guint *count);

/* The two together: the stages as the flow alone gives them. A run joins those that fit the same
 * servers. */
int *ltn_stages_find(const LtnGraph *graph, guint *count, GError **error);
