/* The process that draws for a client: the GL executor behind a Unix socket. */
#pragma once

#include "ltn-connection.h"

typedef struct {
  char *device; /* As for ltn_gl_executor_new(). */
  gboolean confined;
  gint64 memory; /* Bytes, if confined. */
  char *cache;   /* The folder of the driver's compiled shaders, if confined. May be NULL. */
  gboolean background;
  gboolean describe; /* It sends an offer, with all its devices, and ends. */
} LtnWorkerOptions;

LtnConnection *ltn_worker_start(const LtnWorkerOptions *options, GError **error);

/* The whole of `lateen worker`, given its one argument. It ends when its socket is closed. */
G_NORETURN void ltn_worker_main(const char *argument);
