/* `lateen submit --slurm`. Those that give an int give the exit status. */
#pragma once

#include "ltn-job.h"

typedef struct {
  gboolean slurm;
  gboolean dry_run;
  GStrv sbatch;
} LtnSlurmFlags;

/* The options that fill in @flags, in an array to free. */
GOptionEntry *ltn_submit_slurm_options(LtnSlurmFlags *flags);

/* Given the words that are left after the options. @chunks is 0 unless it was asked for. */
int ltn_submit_slurm(LtnJob *job, const LtnSlurmFlags *flags, guint chunks, gboolean wait, int argc,
                     char **argv);

int ltn_submit_slurm_wait(const char *id);
