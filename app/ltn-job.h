/* The flow that a command line asks for: a file, a shader or a chain, with its options applied. */
#pragma once

#include "ltn-closure.h"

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
  gboolean no_fuse;

  /* Set on closing, if the call is a batch: a source, and the files and folders that it reads. */
  char *batch_source;
  GPtrArray *batch_inputs;
} LtnJob;

void ltn_job_clear(LtnJob *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtnJob, ltn_job_clear)

/* The options that fill in @job, in an array to free. */
GOptionEntry *ltn_job_options(LtnJob *job);

/* Makes the flow, given the words that are left after the options, and closes it. Gives NULL if it
 * adds to @problems, among which a mistake in the call itself is a G_OPTION_ERROR. */
LtnClosure *ltn_job_close(LtnJob *job, int argc, char **argv, LtnProblems *problems);

/* A flow of one node, for the shader at @path. */
LtnFlow *ltn_job_wrap_shader(const char *path);
