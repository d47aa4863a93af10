/* Map and reduce. A reduce node folds its frames in a binary tree over their indices, so a run can
 * be cut anywhere and still give the same bits.
 *
 *   map    LOAD, RESET, a SUBMIT with ltn_reduce_add_folds() for each frame of a range in order,
 *          and a GATHER with the same folds, which gives the range's whole subtrees. ltn_render()
 *          does this when its options have @partials.
 *   join   ltn_reduce_join(), which sends them in MERGE requests and then a SUBMIT with
 *          LTN_FOLD_NOTHING for the sinks that descend from a reduce.
 *
 * An executor that is sent MERGE as partial results arrive joins what it can at once, so a later
 * GATHER gives few. A preview needs nothing of this: see LtnFoldMode. */
#pragma once

#include "ltn-render.h"

/* Adds a parcel to @folds for each reduce node that a sink descends from. */
void ltn_reduce_add_folds(const LtnClosure *closure, GArray *folds);

/* Adds some partial results to the empty @partials, or none once there are no more. */
typedef gboolean (*LtnPartialsFunc)(GArray *partials, gpointer data, GError **error);

/* Combines partial results, in any order, and writes the stills (ltn-stills.h), and no
 * other sinks. Together they must hold each frame of one range once. It opens the sources, for
 * their formats and stills, and otherwise behaves as ltn_render() does, without a range. */
gboolean ltn_reduce_join(const LtnClosure *closure, LtnExecutor *executor,
                         const LtnRenderOptions *options, LtnPartialsFunc next, gpointer data,
                         LtnProblems *problems);
