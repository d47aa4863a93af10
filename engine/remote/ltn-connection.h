/* The client's end of a connection: a transport and the handshake. Calls block, for a bounded time,
 * and their errors name the server. */
#pragma once

#include "ltn-address.h"
#include "ltn-channel.h"
#include "ltn-needs.h"
#include "ltn-offer.h"

/* What the client asks for. Zero is a good default for all but the purpose. */
typedef struct {
  char *purpose;         /* "stream", "jobs" or "status". */
  gboolean live;         /* Someone is watching, so it goes ahead of batch work. */
  gint64 memory;         /* Bytes that the flow is expected to need. */
  char *device;          /* A number in the offer, or a part of a renderer's name. */
  const LtnNeeds *needs; /* What Slurm is asked for. May be NULL. */
} LtnWish;

/* The `lateen` program that belongs to this one. */
const char *ltn_program_path(void);

/* The options for sbatch or srun that ask for @needs. */
GStrv ltn_slurm_demands(const LtnNeeds *needs);

typedef struct {
  LtnChannel *channel;  /* It keeps itself alive. */
  LtnOffer *offer;      /* NULL for a child process. */
  double round_trip;    /* In seconds. */
  gboolean zstd;        /* Both ends have it. */
  GSubprocess *process; /* NULL for a socket. */
  int log;              /* Its standard error. */
} LtnConnection;

/* @cancellable goes on breaking the channel afterwards. A server that could not be reached is
 * LTN_ERROR_IO, and trying again may help; one that refused is any other code. Not for LTN_LOCAL
 * streams, but its "jobs" and "status" work, through `lateen serve --stdio`. */
LtnConnection *ltn_connection_open(const LtnAddress *address, const LtnWish *wish,
                                   GCancellable *cancellable, GError **error);
void ltn_connection_free(LtnConnection *connection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnConnection, ltn_connection_free)

/* Connects only to get the offer. */
LtnOffer *ltn_connection_ask(const LtnAddress *address, GCancellable *cancellable, GError **error);
