/* The process that decodes, draws and encodes a job's tasks. It is sent an "order" and then each
 * "task", and answers with beats and a "result". Between beats, "busy" names the node being drawn.
 */
#pragma once

#include "ltn-worker.h"

/* A sign of life, at each change of what it waits for. */
typedef struct {
  gboolean compiling, drawing;
  gboolean waits; /* For a "go", so that the server can hold it back. */
  gint64 frames, total;
} LtnBeat;

extern const LtnField ltn_beat_fields[];

/* Confines the process, and works until @channel closes. */
void ltn_job_work(LtnChannel *channel, const LtnWorkerOptions *options, GError **error);
