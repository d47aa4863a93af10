/* Whether the frames of a closed flow can be made apart from each other, and if not, why. */
#pragma once

#include "ltn-closure.h"

enum {
  LTN_PAST_ENDLESS = G_MAXINT,
};

/* How many earlier frames the sinks depend on: 0, the longest chain of delays, or LTN_PAST_ENDLESS.
 * A preroll of that many gives the frames of a whole run. Above 0 it sets *reason, if that is not
 * NULL, to a new string such as "node 'trail' keeps a buffer from frame to frame". */
int ltn_past_frames(const LtnGraph *graph, char **reason);

/* The same for one @part of the graph, by vertex index, whose other nodes count as sources. */
int ltn_past_frames_of(const LtnGraph *graph, const gboolean *part, char **reason);

/* NULL if every source can be read again from any frame and every sink is a file. Otherwise a new
 * string such as "node 'in' is a live stream". No preroll lets such a flow be split into jobs. */
char *ltn_past_live_reason(const LtnClosure *closure);
