/* Renders through Slurm: an array of tasks that each make a piece, and a job that waits for them
 * and joins the pieces. All that they share is in a hidden folder beside the first output, which
 * every node must see. Its name comes from the flow and the inputs, so that a repeated submit finds
 * the pieces that are there, and a changed one does not. */
#pragma once

#include "ltn-batch.h"
#include "ltn-jobs.h"

typedef struct {
  LtnRenderOptions render;
  const char *device;        /* May be NULL. */
  guint chunks;              /* How many at most, or 0 to choose. */
  gint64 preroll;            /* -1 if none was asked for. */
  const char *const *sbatch; /* Words for sbatch, one option each. May be NULL. */
  const GPtrArray *batch;    /* LtnBatchItem, each of which is one task; or NULL. */
} LtnSlurmOptions;

/* Gives the job's id, as in "slurm-1234". Gives NULL if it adds to @problems. */
char *ltn_slurm_submit(const LtnClosure *closure, const LtnSlurmOptions *options,
                       LtnProblems *problems);

/* The commands and scripts of that submit, for people. It needs no Slurm, and writes nothing. */
char *ltn_slurm_dry_run(const LtnClosure *closure, const LtnSlurmOptions *options,
                        LtnProblems *problems);

gboolean ltn_slurm_is_id(const char *word);

/* This user's jobs (LtnJobStatus), oldest first. Slurm is asked only about those that have not
 * ended, so this is cheap and empty for whoever never used it. One that is at work on another
 * cluster is LTN_JOB_UNKNOWN, and can be neither canceled nor waited for here. */
GPtrArray *ltn_slurm_list(GError **error);

/* The pieces that are whole are kept for a repeated submit. */
gboolean ltn_slurm_cancel(const char *id, GError **error);

/* Waits until the outputs are whole, or fails with the job's reason. Of @options it uses the
 * progress, which counts chunks, the warnings, and the cancellable, which ends only the wait. */
gboolean ltn_slurm_wait(const char *id, const LtnRenderOptions *options, GError **error);

/* What the scripts run: the chunk of this number, or for -1 the join, of the job in @folder. */
gboolean ltn_slurm_work(const char *folder, int chunk, LtnExecutor *executor,
                        const LtnMediaContext *context, LtnProblems *problems);
