/* Which servers may run each stage of a flow, how its frames are shared among them, and why. */
#pragma once

#include "ltn-chunks.h"
#include "ltn-cut.h"
#include "ltn-fleet.h"

typedef struct {
  const LtnVertex *first; /* Names it in errors. NULL if no sink needs the stage. */
  const char *server;     /* The one that its nodes name, or NULL. */
  LtnNeeds needs;         /* Said and implied. */
  GArray *sites;          /* LtnSite: all that meet them, the best first. */
  GString *refusals;      /* A line for each other server. */
  LtnScene *scene;        /* Its own flow. */
  char *past_reason;      /* Why it depends on earlier frames, or NULL. */
  int past;
  gboolean preroll_refused; /* Its frames would not fit in memory. */
  guint64 frame_bytes;      /* Of its inputs and outputs together. */
  LtnChunking chunking;
  guint depth; /* Frames that it needs in flight. */
} LtnStagePlan;

typedef struct {
  LtnFleet *fleet;
  LtnRequest *load;
  LtnScene *scene;
  int *stage_of;  /* By vertex index. Only sources and constants have none. */
  GArray *stages; /* LtnStagePlan */
} LtnPlacement;

/* @preroll is -1 unless the user gave one. @previous may be NULL, and saves parsing. Gives NULL if
 * it adds to @problems, as when a stage fits no server. */
LtnPlacement *ltn_placement_new(LtnFleet *fleet, const LtnRequest *load, gint64 preroll,
                                const LtnPlacement *previous, LtnProblems *problems);
void ltn_placement_free(LtnPlacement *placement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnPlacement, ltn_placement_free)

LtnStagePlan *ltn_placement_stage(const LtnPlacement *placement, guint index);

/* Says, through the fleet, what the user of a run should know: servers that are left out or draw on
 * their CPU, and what is done about feedback. */
void ltn_placement_announce(const LtnPlacement *placement);

/* Appends the nodes, needs and servers of a stage, for people. */
void ltn_placement_describe(const LtnPlacement *placement, guint index, GString *text);
