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
} LtnJob;

void ltn_job_clear(LtnJob *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtnJob, ltn_job_clear)

/* The options that fill in @job, in an array to free. */
GOptionEntry *ltn_job_options(LtnJob *job);

/* Takes the file from the words that are left after the options. */
gboolean ltn_job_take_words(LtnJob *job, int argc, char **argv, GError **error);

/* Mistakes in the call itself are G_OPTION_ERRORs. */
LtnFlow *ltn_job_make_flow(const LtnJob *job, LtnLibrary *library, GError **error);

/* Both of the above, and closing. Gives NULL if it adds to @problems. */
LtnClosure *ltn_job_close(LtnJob *job, int argc, char **argv, LtnProblems *problems);

/* A flow of one node, for the shader at @path. */
LtnFlow *ltn_job_wrap_shader(const char *path);
