/* What is known of each node of a flow that is being played: a table of LtnNodeReport by id.
 * Private to the runner. */
#pragma once

#include "ltn-player.h"

GHashTable *ltn_reports_new(void);

/* Forgets the nodes that @flow does not have. */
void ltn_reports_keep(GHashTable *reports, const LtnFlow *flow);

/* Replaces all costs and groups by those of a reply. */
void ltn_reports_take_timings(GHashTable *reports, const GArray *timings);

/* A node that has no parcel keeps its last thumbnail. */
void ltn_reports_take_sketches(GHashTable *reports, const GArray *sketches);
