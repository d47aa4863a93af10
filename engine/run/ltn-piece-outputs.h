/* The sources and the open sinks of a whole render, without an executor. Private to pieces. */
#pragma once

#include "ltn-piece.h"
#include "ltn-setup.h"

typedef struct {
  LtnFeed *feed;
  gint64 limit;     /* How many frames there are at most, or -1. */
  GPtrArray *sinks; /* Unpackers, by track: for each sink that does not come after a reduce. */
} LtnOutputs;

LtnOutputs *ltn_outputs_open(const LtnClosure *closure, const LtnRenderOptions *options,
                             LtnProblems *problems);
void ltn_outputs_free(LtnOutputs *outputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnOutputs, ltn_outputs_free)
