/* Slurm's commands, and what they print. */
#pragma once

#include "ltn-error.h"

/* Runs one of Slurm's commands, and gives what it printed. @input may be NULL. */
char *ltn_slurm_call(const char *const *words, const char *input, GError **error);

/* The same on @cluster, which is empty for this one. Empty words are left out. */
char *ltn_slurm_call_on(const char *cluster, const char *const *words, GError **error);

/* sbatch prints "NUMBER" or "NUMBER;CLUSTER". */
char *ltn_slurm_number_of(const char *printed);
const char *ltn_slurm_cluster_of(const char *printed);

/* The name of the cluster that this machine belongs to. It is asked for once, and not freed. */
const char *ltn_slurm_this_cluster(GError **error);

/* Cancels the job that sbatch printed as @printed. */
void ltn_slurm_withdraw(const char *printed);
