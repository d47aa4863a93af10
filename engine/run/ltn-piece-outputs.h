/* The sources and the open sinks of a whole render, without an executor. Private to pieces. */
#pragma once

#include "ltn-piece.h"
#include "ltn-setup.h"

typedef struct {
  LtnFeed *feed;
  gint64 limit;        /* How many frames there are at most, or -1. */
  GPtrArray *sinks;    /* Unpackers, by track: for each sink of a stream. */
  gboolean has_stills; /* Those are left to ltn_reduce_join(). */
} LtnOutputs;

LtnOutputs *ltn_outputs_open(const LtnClosure *closure, const LtnRenderOptions *options,
                             LtnProblems *problems);
void ltn_outputs_free(LtnOutputs *outputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnOutputs, ltn_outputs_free)
