/* What the files that build a command line's flow share. */
#pragma once

#include "ltn-job.h"
#include "ltn-override.h"

gboolean ltn_job_set_outputs(const LtnJob *job, LtnFlow *flow, GError **error);

/* Also fills in the job's batch. */
gboolean ltn_job_set_inputs(LtnJob *job, LtnFlow *flow, GError **error);
