/* Jobs, as their owner sees them: renders that servers do on their own, from uploaded files. This
 * machine keeps a record of each, which alone says where the outputs go. Every call blocks, and may
 * be made on any thread. */
#pragma once

#include "ltn-render.h"

typedef enum {
  LTN_JOB_UPLOADING,
  LTN_JOB_WAITING,
  LTN_JOB_RUNNING,
  LTN_JOB_DONE, /* It can be fetched. */
  LTN_JOB_FAILED,
  LTN_JOB_CANCELED,
  LTN_JOB_FETCHED,
  LTN_JOB_UNKNOWN, /* Its server does not answer, or no longer has it. */
} LtnJobState;

/* "uploading", "waiting" and so on. */
const char *ltn_job_state_name(LtnJobState state);

typedef struct {
  char *id;
  char *output;  /* The first. */
  char *servers; /* Their names, for people. */
  LtnJobState state;
  char *reason;            /* Why it failed or is unknown, or NULL. */
  gint64 frames;           /* Rendered so far. */
  gint64 total;            /* An estimate, or -1. */
  int place;               /* In the server's line, from 1, or 0. */
  int chunks, chunks_done; /* Or the inputs of a batch. */
  gint64 submitted;        /* In seconds since 1970. */
} LtnJobStatus;

void ltn_job_status_free(LtnJobStatus *status);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnJobStatus, ltn_job_status_free)

typedef enum {
  LTN_JOB_STEP_UPLOAD,   /* Counts bytes. */
  LTN_JOB_STEP_WAIT,     /* What is done is the place in line. */
  LTN_JOB_STEP_RENDER,   /* Counts frames. */
  LTN_JOB_STEP_DOWNLOAD, /* Counts bytes. */
} LtnJobStep;

/* Every member may be NULL. The functions are called on any thread, but one at a time. */
typedef struct {
  GCancellable *cancellable;
  void (*progress)(LtnJobStep step, gint64 done, gint64 total,
                   gpointer data); /* @total may be -1. */
  LtnWarnFunc warn;
  gpointer data;
} LtnJobWatch;

typedef struct {
  const char *const *servers; /* Saved names or addresses; at least one. */
  const char *device;         /* May be NULL. */
  LtnRenderOptions render;    /* Its range, no_fuse, backend and salvage count. */
  gint64 preroll;             /* -1 if none was asked for. */
  guint chunks;               /* How many at most, or 0 to choose. */
  const GPtrArray *batch;     /* LtnBatchItem, of which those that wait are rendered; or NULL. */
} LtnJobOptions;

/* Gives the new job's id once the servers have all that they need. Gives NULL if it adds to
 * @problems. It then leaves no job, unless the link failed midway, which the last problem says;
 * what was uploaded need not be sent again. */
char *ltn_jobs_submit(const LtnClosure *closure, const LtnJobOptions *options,
                      const LtnJobWatch *watch, LtnProblems *problems);

/* The jobs (LtnJobStatus) that were submitted from here, oldest first. With @server, the user's
 * jobs on that server instead, from wherever they came. */
GPtrArray *ltn_jobs_list(const char *server, GCancellable *cancellable, GError **error);

/* Zero is a good default for all of it. */
typedef struct {
  const char *server;         /* Where a job is that was submitted from elsewhere. */
  const char *const *outputs; /* [NODE=]PATH, in place of those that were submitted. */
} LtnFetchOptions;

typedef struct {
  char *name;
  gint64 frames;
} LtnJobShare;

typedef struct {
  gboolean done;
  gint64 frames;
  char *error; /* If it failed. */
} LtnJobOutcome;

/* The arrays are NULL until the servers are asked. */
typedef struct {
  LtnRenderStats render;
  GArray *shares;   /* LtnJobShare, for each server in the order given. */
  GArray *outcomes; /* LtnJobOutcome, for each chunk, or each input of a batch. */
} LtnJobStats;

void ltn_job_stats_clear(LtnJobStats *stats);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtnJobStats, ltn_job_stats_clear)

/* Waits for the job to end, moving work from slow or dead servers to the others meanwhile, and
 * writes its outputs. A cancel ends only the wait. FALSE if it adds to @problems. */
gboolean ltn_jobs_fetch(const char *id, const LtnFetchOptions *options, const LtnJobWatch *watch,
                        LtnJobStats *stats, LtnProblems *problems);

/* Stops the job, and removes its outputs from the servers. @server may be NULL. */
gboolean ltn_jobs_cancel(const char *id, const char *server, GCancellable *cancellable,
                         GError **error);
