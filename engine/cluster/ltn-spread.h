/* Runs one stage on its sites. Each takes the next chunk when it has room, so a faster one does
 * more. The chunk of one that fails goes to another, and one that is overdue is also given to a
 * site with nothing to do; the first reply counts. Nothing here blocks, and it belongs to one
 * thread. */
#pragma once

#include "ltn-lane.h"
#include "ltn-placement.h"

typedef struct LtnSpread LtnSpread;

/* Takes @load. With a @seat of 0 or more only the site of that number, counted round, has work and
 * the others stand by, as they do for a stage that is kept whole. */
LtnSpread *ltn_spread_new(LtnLanes *lanes, const LtnStagePlan *stage, LtnRequest *load, int seat);
void ltn_spread_free(LtnSpread *spread);

/* Takes a SUBMIT, which must hold every input. */
void ltn_spread_send(LtnSpread *spread, LtnRequest *request);

/* Takes replies in and hands work out. Call it after either has come, and now and then. Once it has
 * added to @problems, the spread is of no further use. */
gboolean ltn_spread_work(LtnSpread *spread, LtnProblems *problems);

/* The reply to the oldest request, and who made it; or NULL if it has none yet. */
LtnReply *ltn_spread_take(LtnSpread *spread, LtnServer **maker);
