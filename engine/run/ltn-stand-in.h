/* Has the test card take the place of some sources, in what goes to an executor. The sources are
 * the nodes that the notes in @missing have as their place. Private to the runner. */
#pragma once

#include "ltn-closure.h"
#include "ltn-executor.h"

/* @flow is closed, and @formats has a parcel for each of its sources. */
void ltn_stand_in_flow(LtnFlow *flow, GArray *formats, const LtnProblems *missing);

/* Takes those sources out of a list of parcels. */
void ltn_stand_in_drop(GArray *inputs, const LtnProblems *missing);
