/* Who may draw on a server now, and on which of its GPUs. The line is a folder of locked files, so
 * that separate processes share it and one that dies leaves it. Any thread may call these.
 *
 * Work is let in while its memory fits and a slot is free. Live previews are first in line and take
 * no slot; then come the clients that have least running; then those who came first. */
#pragma once

#include "ltn-error.h"

enum {
  /* Slots on each device. docs/cluster.md derives it from the benchmark. */
  LTN_DEFAULT_CONCURRENCY = 2,
};

typedef struct {
  /* Processes of one user that give the same name, on one host, share a line. */
  const char *name;
  guint devices;
  const guint64 *memory; /* The bytes that may be set aside on each device. */
  guint concurrency;     /* 0 for the default. */
} LtnAdmissionOptions;

typedef struct LtnAdmission LtnAdmission;

LtnAdmission *ltn_admission_new(const LtnAdmissionOptions *options, GError **error);
void ltn_admission_free(LtnAdmission *admission);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnAdmission, ltn_admission_free)

typedef enum {
  LTN_WORK_LIVE,   /* A preview or a camera: someone is watching. */
  LTN_WORK_STREAM, /* A client's streams share one slot, since they may wait for each other. */
  LTN_WORK_JOB,
} LtnWorkKind;

typedef struct {
  LtnWorkKind kind;
  const char *client; /* Whose share it counts against: the name of a token, never the token. */
  guint64 memory;     /* From ltn_implied_memory(). */
  int device;         /* The one that it must have, or -1 for the least busy. */
} LtnWork;

/* Told on the waiting thread of its place in line, from 1, whenever that changes. */
typedef void (*LtnPlaceFunc)(guint place, gpointer data);

typedef struct LtnTicket LtnTicket;

/* Waits for @work's turn. Work that could never fit is refused at once, with LTN_ERROR_LIMIT.
 * @told may be NULL. The ticket must not outlive @admission. */
LtnTicket *ltn_admission_enter(LtnAdmission *admission, const LtnWork *work, LtnPlaceFunc told,
                               gpointer data, GCancellable *cancellable, GError **error);

/* Gives the place up. */
void ltn_ticket_free(LtnTicket *ticket);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnTicket, ltn_ticket_free)

guint ltn_ticket_device(const LtnTicket *ticket);

/* Call before each frame, from one thread at a time. It notes that the work is not idle, and has it
 * rest, for four seconds at most, while a live preview is drawing or its client has more than its
 * share. It never holds back live work, and mostly costs one look at the clock. */
void ltn_ticket_pace(LtnTicket *ticket, GCancellable *cancellable);

/* Whether ltn_ticket_pace() would rest, so that the frames in flight can be drawn first. */
gboolean ltn_ticket_must_rest(LtnTicket *ticket);

typedef struct {
  guint running;
  guint waiting;
  guint64 memory; /* Set aside, on all devices. */
} LtnAdmissionLoad;

LtnAdmissionLoad ltn_admission_load(LtnAdmission *admission);
