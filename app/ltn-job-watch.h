/* Shows how a job gets on, at a terminal. */
#pragma once

#include "ltn-jobs.h"
#include "ltn-progress.h"

typedef struct {
  LtnJobWatch watch;
  LtnProgress progress;
  gint64 place; /* The last that was told. */
} LtnJobDisplay;

/* Its watch is cancelled by Ctrl-C. */
void ltn_job_display_init(LtnJobDisplay *display);

/* Fetches a job, and says how to go on if that is interrupted. FALSE if it adds to @problems. */
gboolean ltn_job_display_fetch(LtnJobDisplay *display, const char *id,
                               const LtnFetchOptions *options, LtnJobStats *stats,
                               LtnProblems *problems);
