/* What submitting needs of the list of this user's jobs. */
#pragma once

#include "ltn-slurm-order.h"

/* Sets *same to the id of a job that is at work on @order already, or to NULL. Refuses if another
 * would write its output, and drops the pieces of those that failed to. */
gboolean ltn_slurm_make_way(const LtnOrder *order, char **same, GError **error);

/* @array, which may be NULL, and @join are as sbatch printed them. Gives the job's id. */
char *ltn_slurm_remember(const LtnOrder *order, const char *array, const char *join,
                         GError **error);
