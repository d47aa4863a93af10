/* The servers of one run: what each offers, what it lacks, and how much it has done. A fleet may
 * be used on any thread. */
#pragma once

#include "ltn-address.h"
#include "ltn-graph.h"
#include "ltn-needs.h"
#include "ltn-offer.h"

typedef struct {
  LtnAddress *address;
  gboolean for_all; /* It takes any node, and not only those that name it. */
  /* One of these is set, but neither for Slurm, which has no machine until it has work. */
  LtnOffer *offer;
  GError *error;
  /* These are atomic. */
  int frames;        /* Those of its frames that were used. */
  int milliseconds;  /* That a frame has lately taken it. */
  int shunned_until; /* In seconds of the monotonic clock, after it failed or stalled. */
} LtnServer;

/* What it points to must outlive the fleet. */
typedef struct {
  const char *const *names; /* Names or addresses; NULL stands for this machine. */
  const char *device; /* As for ltn_gl_executor_new(), on each server; or NULL for all devices. */
  LtnWarnFunc warn;   /* May be NULL. */
  gpointer warn_data;
  GCancellable *cancellable;
} LtnFleetOptions;

typedef struct {
  LtnFleetOptions options;
  GPtrArray *servers; /* LtnServer: those given, in order, then those that nodes name. */
  GMutex lock;
  GHashTable *said;
  char *renderer; /* Of the first worker that loaded a flow, or NULL. */
  char *backend;
} LtnFleet;

/* Whether the flow names a server or has needs, so that even a run without servers has a fleet. */
gboolean ltn_fleet_is_called_for(const LtnGraph *graph);

/* Asks all servers at once for their offers. It warns of those that give none, and fails if none
 * does. @graph, which is closed, may be NULL. */
LtnFleet *ltn_fleet_new(const LtnFleetOptions *options, const LtnGraph *graph,
                        LtnProblems *problems);
void ltn_fleet_free(LtnFleet *fleet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnFleet, ltn_fleet_free)

void ltn_fleet_note_loaded(LtnFleet *fleet, const char *renderer, const char *backend);

/* Warns, unless the same has been said before. */
void ltn_fleet_say(LtnFleet *fleet, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* At least 1. */
guint ltn_fleet_count_devices(const LtnFleet *fleet);

/* One device of one server. */
typedef struct {
  LtnServer *server;
  int device; /* In its offer, or -1 for the server to choose. */
} LtnSite;

/* NULL if the server has made no offer. */
const LtnOfferDevice *ltn_site_device(LtnSite site);

/* Adds each device of @server that meets @needs to @sites (LtnSite), which may be NULL. If there is
 * none, it gives a new string such as "lacks a GPU (it has llvmpipe), the tag lab". */
char *ltn_fleet_match(const LtnFleet *fleet, LtnServer *server, const LtnNeeds *needs,
                      GArray *sites);
