/* The sinks of a run that are written once, after its last frame: those after a reduce, and beside
 * a moving source those that never change and are no video. Private to the runner. */
#pragma once

#include "ltn-render.h"
#include "ltn-setup.h"

typedef struct LtnStills LtnStills;

/* Finds them among @ends, and refuses to mix the result of a reduce with a stream. Both @closure
 * and @feed must outlive it. */
LtnStills *ltn_stills_new(const LtnClosure *closure, const LtnFeed *feed, const GPtrArray *ends,
                          GError **error);
void ltn_stills_free(LtnStills *stills);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnStills, ltn_stills_free)

gboolean ltn_stills_has(const LtnStills *stills, const LtnVertex *end);

/* As ltn_setup_sink_input(), for a still or a stream. */
LtnSinkInput ltn_stills_sink_input(const LtnStills *stills, const LtnReply *loaded,
                                   const LtnVertex *end);

/* Until this is called, the two that follow do nothing. @writing is the sinks' context. */
gboolean ltn_stills_open(LtnStills *stills, const LtnRenderOptions *options, const LtnReply *loaded,
                         const LtnMediaContext *writing, GError **error);

/* Draws, writes and finishes them, once the feed has given a frame and nothing is in flight. */
gboolean ltn_stills_write(LtnStills *stills, LtnExecutor *executor, GCancellable *cancellable,
                          LtnProblems *problems);
gboolean ltn_stills_commit(LtnStills *stills, GError **error);
