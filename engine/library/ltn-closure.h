/* Closing a flow: making one that holds all that an executor needs, and names no path. */
#pragma once

#include "ltn-library.h"

typedef struct {
  LtnFlow *flow;     /* Closed. */
  LtnGraph *graph;   /* Of that flow. */
  GHashTable *paths; /* What the closed flow leaves out: the path of each source or sink, by id,
                        bypassed or not. */
} LtnClosure;

/* Validates @flow, flattens its sub-flows, wires past what is bypassed, and takes in the text of
 * its shaders. Gives NULL if it adds to @problems. */
LtnClosure *ltn_closure_new(LtnLibrary *library, const LtnFlow *flow, LtnProblems *problems);
void ltn_closure_free(LtnClosure *closure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnClosure, ltn_closure_free)

/* NULL if the node has none. */
const char *ltn_closure_path(const LtnClosure *closure, const LtnVertex *vertex);

/* Whether the node is of a type that takes a path, and has none. */
gboolean ltn_closure_lacks_path(const LtnClosure *closure, const LtnVertex *vertex);

/* The id of a node whose file would be replaced by writing to @path, or NULL. Sinks count only
 * @with_sinks. */
const char *ltn_closure_find_user(const LtnClosure *closure, const char *path, gboolean with_sinks);

LtnPlace ltn_closure_place(const LtnClosure *closure, const LtnVertex *vertex);
