/* What the connections of one server share, however they arrive. It may be used on any thread. */
#pragma once

#include "ltn-channel.h"
#include "ltn-offer.h"

typedef struct {
  GStrv tags;
  char *device;         /* Offer only this one, or NULL. */
  double frame_timeout; /* Seconds. */
  gint64 memory;        /* Bytes for each worker, or 0 for half of the machine's. */
  gint64 quota;         /* Bytes in the store for each user. */
  double keep_days;     /* How long the store keeps what is not used. */
  /* Its one client has logged in to this account, and the process ends with the connection. */
  gboolean stdio;
} LtnHostOptions;

typedef struct {
  LtnHostOptions options; /* With the memory filled in. */
  LtnOffer *offer;        /* Without the load. Workers are confined if it says so. */
  GError *not_confined;   /* Otherwise, why not. */
  GStrv device_numbers;   /* What to give ltn_gl_executor_new() for each device of the offer. */
} LtnHost;

/* Asks a confined worker for the devices. The strings of @options must outlive it. */
LtnHost *ltn_host_new(const LtnHostOptions *options, GError **error);
void ltn_host_free(LtnHost *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnHost, ltn_host_free)

/* Gives the name of the user who has @token (which may be NULL), or NULL and an error. */
typedef char *(*LtnIdentifyFunc)(const char *token, gpointer data, GError **error);

/* Shakes hands, and serves one connection to its end. */
gboolean ltn_host_serve(LtnHost *host, LtnChannel *channel, LtnIdentifyFunc identify, gpointer data,
                        GError **error);
