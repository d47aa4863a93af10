/* The server's side of jobs. */
#pragma once

#include "ltn-host.h"

/* Answers the messages of a connection for "jobs", after the handshake, until the client leaves. */
gboolean ltn_job_serve(LtnHost *host, LtnChannel *channel, const char *user, GError **error);

/* For a server that stays: takes up the jobs that were left unfinished, and from then on expires
 * what is old. Its threads use @host until the process ends, and its workers end with it. */
gboolean ltn_job_resume(LtnHost *host, GError **error);
