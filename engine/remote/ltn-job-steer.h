/* Attends to a job on all its servers at once: gives each its tasks and the files for them, moves
 * tasks as ltn-job-board.h decides, and fetches the results. */
#pragma once

#include "ltn-job-record.h"

/* Returns when every task is on a server that has its files, and notes where in @record. */
gboolean ltn_job_hand_over(LtnJobRecord *record, const LtnJobWatch *watch, LtnProblems *problems);

/* Returns when every task has been fetched, or the job has failed. Pieces go into the folder
 * @pieces, under their numbers. */
gboolean ltn_job_collect(LtnJobRecord *record, const char *pieces, const LtnJobWatch *watch,
                         LtnJobStats *stats, LtnProblems *problems);
