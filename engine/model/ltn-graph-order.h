/* The part of making a graph that follows its wires. Private to the model. */
#pragma once

#include "ltn-graph.h"

/* Fills in the order and the components, and reports each cycle that has no delay. */
void ltn_graph_sort(LtnGraph *graph, LtnProblems *problems);
