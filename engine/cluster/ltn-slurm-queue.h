/* What submitting needs of Slurm's commands, and of the list of this user's jobs. */
#pragma once

#include "ltn-slurm-order.h"

/* Runs one of Slurm's commands, and gives what it printed. @input may be NULL. */
char *ltn_slurm_call(const char *const *words, const char *input, GError **error);

/* Sets *same to the id of a job that is at work on @order already, or to NULL. Refuses if another
 * would write its output, and drops the pieces of those that failed to. */
gboolean ltn_slurm_make_way(const LtnOrder *order, char **same, GError **error);

/* @array, which may be NULL, and @join are as sbatch printed them. Gives the job's id. */
char *ltn_slurm_remember(const LtnOrder *order, const char *array, const char *join,
                         GError **error);

/* Cancels the job that sbatch printed as @printed. */
void ltn_slurm_withdraw(const char *printed);
