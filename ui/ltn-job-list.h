/* The jobs that were submitted from this machine, with their progress. It asks their servers only
 * while it is shown. */
#pragma once

#include <adwaita.h>

#define LTN_TYPE_JOB_LIST (ltn_job_list_get_type())
G_DECLARE_FINAL_TYPE(LtnJobList, ltn_job_list, LTN, JOB_LIST, AdwBin)
