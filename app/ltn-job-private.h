/* What the files that build a command line's flow share. */
#pragma once

#include "ltn-job.h"

#define wrong_call(error, ...)                                                                     \
  (g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__), FALSE)

/* Applies PARAM=VALUE, which takes the place of the parameter's keyframes too. */
gboolean ltn_job_set_param(LtnFlow *flow, LtnNode *node, const LtnUnit *unit,
                           const char *assignment, GError **error);

/* The job's shader or chain between a source `in` and a sink `out`. */
LtnFlow *ltn_job_make_chain(const LtnJob *job, LtnLibrary *library, GError **error);

/* How @flow must write a @path that starts from the current folder. */
char *ltn_job_path_for(const LtnFlow *flow, const char *path);

gboolean ltn_job_has_node_of(const LtnFlow *flow, const char *type);

gboolean ltn_job_set_outputs(const LtnJob *job, LtnFlow *flow, GError **error);

/* Also fills in the job's batch. */
gboolean ltn_job_set_inputs(LtnJob *job, LtnFlow *flow, GError **error);
