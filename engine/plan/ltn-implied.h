/* What a flow needs of a machine without saying so. */
#pragma once

#include "ltn-needs.h"
#include "ltn-plan.h"

/* A plan for no device in particular, with 32 bits wherever precision is automatic. */
LtnPlan *ltn_implied_plan(const LtnScene *scene, const GArray *wanted, gboolean no_fuse,
                          GError **error);

/* Joins in the memory of a worker that draws @wanted (parcels, as in LtnRequest.outputs), its
 * largest texture, and the GL version that its shaders ask for. */
gboolean ltn_implied_needs(const LtnScene *scene, const GArray *wanted, LtnNeeds *needs,
                           GError **error);

/* The outputs to assume before the real ones are known: each sink and viewer, as RGBA. */
GArray *ltn_implied_outputs(const LtnScene *scene);

/* The bytes that a server should set aside for the LOAD request @load: what the flow says that it
 * needs, or what it implies. It parses shaders, so a server leaves it to clients and workers. */
guint64 ltn_implied_memory(const LtnRequest *load);
