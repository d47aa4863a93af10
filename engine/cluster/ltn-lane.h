/* A worker at one site, whose replies can be polled, so that one thread can drive many. */
#pragma once

#include "ltn-executor.h"
#include "ltn-fleet.h"

typedef struct LtnLane LtnLane;

/* What the lanes of one thread share. */
typedef struct {
  LtnFleet *fleet;
  gboolean live;     /* As in LtnWish. */
  GAsyncQueue *wake; /* Is given a pointer to this struct whenever a reply arrives. */
  GQueue idle;       /* Lanes that are kept for the next flow. */
} LtnLanes;

/* Gives an idle lane or a new one, whose flow needs @memory. A lane that is @alone tries a dropped
 * link again, since no other could take over. */
LtnLane *ltn_lanes_take(LtnLanes *lanes, LtnSite site, guint64 memory, gboolean alone);

/* Keeps @lane, which must owe no reply. */
void ltn_lanes_keep(LtnLanes *lanes, LtnLane *lane);

/* Ends the idle ones. */
void ltn_lanes_clear(LtnLanes *lanes);

void ltn_lane_free(LtnLane *lane);

/* Sends a copy of @request, without the frames that the worker has already. */
void ltn_lane_send(LtnLane *lane, const LtnRequest *request);

/* The next reply, or NULL if it has not come. */
LtnReply *ltn_lane_poll(LtnLane *lane);

guint ltn_lane_depth(const LtnLane *lane);
