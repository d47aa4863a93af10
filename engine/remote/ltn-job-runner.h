/* A runner does the tasks in one job's queue, and ends when none is left. It is a thread of a
 * server that listens, and a process of its own behind one that ends with its connection. */
#pragma once

#include "ltn-store.h"

/* Locked. Refuses one more runner than a user may have. */
gboolean ltn_job_runner_may_start(const LtnStore *store, const char *id, GError **error);

/* Locked. Starts the job's runner, unless it has one. */
gboolean ltn_job_runner_start(LtnHost *host, const LtnStore *store, const char *id, GError **error);

/* The whole of `lateen job-runner`, given its one argument. */
gboolean ltn_job_runner_main(const char *text, GError **error);
