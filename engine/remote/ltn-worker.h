/* The process that draws for a client: the GL executor behind a Unix socket. */
#pragma once

#include "ltn-connection.h"
#include "ltn-executor.h"

typedef struct {
  char *folder;
  char *files; /* Where its user's uploads are. */
  gint64 quota;
} LtnWorkerJob;

typedef struct {
  char *device; /* As for ltn_gl_executor_new(). */
  gboolean confined;
  gint64 memory; /* Bytes, if confined. */
  char *cache;   /* The folder of the driver's compiled shaders, if confined. May be NULL. */
  gboolean background;
  gboolean describe; /* It sends an offer, with all its devices, and ends. */
  LtnWorkerJob job;  /* If this has a folder, it does that job's tasks: see ltn-job-worker.h. */
} LtnWorkerOptions;

LtnConnection *ltn_worker_start(const LtnWorkerOptions *options, GError **error);

/* The whole of `lateen worker`, given its one argument. It ends when its socket is closed. */
G_NORETURN void ltn_worker_main(const char *argument);

/* In a worker: an executor whose driver has been loaded. A lack of GL is told with every reply. */
LtnExecutor *ltn_worker_start_gl(const char *device);

/* In a worker: from now on, "busy" messages tell the parent's watchdog which node @executor is
 * drawing. The process ends if the parent has gone. Both must last as long as the process. */
void ltn_worker_look_out(LtnChannel *channel, LtnExecutor *executor);
