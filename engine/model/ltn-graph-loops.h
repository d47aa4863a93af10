/* The part of making a graph that concerns repeat and reduce. Private to the model. */
#pragma once

#include "ltn-graph.h"

/* Reads the key "repeat" of a node of @unit. The error has no place. */
LtnRepeat *ltn_read_repeat(JsonNode *json, const LtnUnit *unit, GError **error);

/* Fills in each vertex's @loop and @reduced, in a sorted graph. */
void ltn_graph_bind_loops(LtnGraph *graph, LtnProblems *problems);
