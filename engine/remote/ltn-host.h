/* What the connections of one server share, however they arrive. It may be used on any thread. */
#pragma once

#include "ltn-admission.h"
#include "ltn-worker.h"

typedef struct {
  GStrv tags;
  char *device;         /* Offer only this one, or NULL. */
  double frame_timeout; /* Seconds. */
  gint64 memory;        /* Bytes for each worker, or 0 for half of the machine's. */
  gint64 quota;         /* Bytes in the store for each user. */
  double keep_days;     /* How long the store keeps what is not used. */
  guint concurrency;    /* Slots on each device, or 0 for the default. */
  /* Its one client has logged in to this account, and the process ends with the connection. */
  gboolean stdio;
} LtnHostOptions;

typedef struct {
  LtnHostOptions options; /* With the memory filled in. */
  LtnOffer *offer;        /* Without the load. Workers are confined if it says so. */
  GError *not_confined;   /* Otherwise, why not. */
  GStrv device_numbers;   /* What to give ltn_gl_executor_new() for each device of the offer. */
  LtnAdmission *admission;
} LtnHost;

/* Asks a confined worker for the devices. The strings of @options must outlive it. */
LtnHost *ltn_host_new(const LtnHostOptions *options, GError **error);
void ltn_host_free(LtnHost *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnHost, ltn_host_free)

/* As ltn_admission_enter(), on the @device of the offer that has that number, or that text in its
 * name. With NULL, @work has the least busy. */
LtnTicket *ltn_host_admit(const LtnHost *host, LtnWork work, const char *device, LtnPlaceFunc told,
                          gpointer data, GCancellable *cancellable, GError **error);

/* Starts a worker for @user on the device of @ticket. @job may be NULL. */
LtnConnection *ltn_host_start_worker(const LtnHost *host, const LtnTicket *ticket, const char *user,
                                     const LtnWorkerJob *job, GError **error);
