/* Looks at how a flow would run, without drawing or writing anything. */
#pragma once

#include "ltn-render.h"

/* Compiles every node, used or not. It opens no source. */
gboolean ltn_inspect_compile(const LtnClosure *closure, LtnExecutor *executor,
                             GCancellable *cancellable, LtnProblems *problems);

/* The plan that a render would follow, as text. A source without a path is taken as RGBA of the
 * flow's size, and a sink without one as wanting its source's format. */
char *ltn_inspect_plan(const LtnClosure *closure, LtnExecutor *executor,
                       const LtnRenderOptions *options, LtnProblems *problems);
