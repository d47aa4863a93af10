/* The stages that a frame must pass, and what each must give, for some outputs and folds. */
#pragma once

#include "ltn-placement.h"

typedef struct {
  guint stage;
  LtnSize nearest; /* As in LtnCutting. */
  GArray *outputs; /* Parcels: outputs of the flow, and cut wires. */
  GArray *folds;
} LtnLeg;

/* The legs (LtnLeg) for a SUBMIT or a PREPARE, each after those that feed it. */
GArray *ltn_route_new(const LtnPlacement *placement, const LtnRequest *request, GError **error);

/* Whether two requests have the same route. */
gboolean ltn_route_is_shared(const LtnRequest *a, const LtnRequest *b);

/* The LOAD request of a leg's stage. */
LtnRequest *ltn_leg_load(const LtnPlacement *placement, const LtnLeg *leg);

/* A leg's part of @request. @frames are parcels of the sources and of the cut wires so far. */
LtnRequest *ltn_leg_request(const LtnPlacement *placement, const LtnLeg *leg,
                            const LtnRequest *request, const GArray *frames);

/* The assignment, its reasons, and the passes of each stage, for people. */
char *ltn_route_to_text(const LtnPlacement *placement, const GArray *route, GError **error);
