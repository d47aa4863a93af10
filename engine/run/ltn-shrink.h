/* Makes a flow smaller by a whole factor, and keeps its look: its sources, its sizes and its
 * lengths in pixels all shrink alike. Private to the runner. */
#pragma once

#include "ltn-closure.h"
#include "ltn-executor.h"

/* Whether the flow computes on arrays, whose sizes are part of their meaning. @formats are parcels
 * for its sources. */
gboolean ltn_shrink_would_harm(const LtnClosure *closure, const GArray *formats);

/* Changes @flow, which is a copy of the closure's, and the @formats of its sources. */
void ltn_shrink_flow(LtnFlow *flow, GArray *formats, const LtnClosure *closure, guint factor);

/* Changes the frames and the values of a SUBMIT request to match. */
gboolean ltn_shrink_submit(LtnRequest *submit, const LtnClosure *closure, guint factor,
                           GError **error);
