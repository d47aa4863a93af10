/* Has the test card take the place of some sources, in the requests that go to an executor. The
 * sources are the nodes that the notes in @missing have as their place. Private to the runner. */
#pragma once

#include "ltn-closure.h"
#include "ltn-executor.h"

/* @load is the request for @closure, with the format of every source. */
void ltn_stand_in_load(LtnRequest *load, const LtnClosure *closure, LtnLibrary *library,
                       const LtnProblems *missing);

void ltn_stand_in_submit(LtnRequest *submit, const LtnProblems *missing);
