/* The flow that a command line asks for: a file, a shader or a chain, with its options applied. */
#pragma once

#include "ltn-render.h"

typedef struct {
  char *file;
  char *chain;
  GStrv inputs;
  GStrv outputs;
  GStrv settings;
  char *size;
  char *rate;
  char *precision;
  char *device;
  char *backend;
  char *frames;
  char *preroll_word;
  GStrv servers; /* Names or addresses, in the order given; NULL if there are none. */

  /* What --frames, --backend, --no-fuse and --salvage ask for, complete once the flow is made. */
  LtnRenderOptions render;
  gint64 preroll; /* Set with the flow; -1 unless it is given. */

  /* Set with the flow, if the call is a batch: a source, and the files and folders that it reads.
   */
  char *batch_source;
  GPtrArray *batch_inputs;
} LtnJob;

void ltn_job_clear(LtnJob *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtnJob, ltn_job_clear)

/* The options that fill in @job, in an array to free. */
GOptionEntry *ltn_job_options(LtnJob *job);

/* Makes the flow, given the words that are left after the options, and closes it. Gives NULL if it
 * adds to @problems, where a mistake in the call itself is a G_OPTION_ERROR. */
LtnClosure *ltn_job_close(LtnJob *job, int argc, char **argv, LtnProblems *problems);
