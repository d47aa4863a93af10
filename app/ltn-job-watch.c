/* Turns the steps of a job into a progress bar and a few lines. */
#include "ltn-job-watch.h"

#include "ltn-cli.h"

static void show(LtnJobStep step, gint64 done, gint64 total, gpointer data) {
  LtnJobDisplay *display = data;
  if (step == LTN_JOB_STEP_RENDER && done > 0)
    ltn_progress_show(done, total, &display->progress);
  else if (step == LTN_JOB_STEP_UPLOAD || step == LTN_JOB_STEP_DOWNLOAD)
    ltn_progress_show_bytes(&display->progress,
                            step == LTN_JOB_STEP_UPLOAD ? "sending" : "fetching", done, total);
  else if (step == LTN_JOB_STEP_WAIT && done != display->place)
    ltn_progress_say(&display->progress, "lateen: the job is number %" G_GINT64_FORMAT " in line",
                     display->place = done);
}

static void warn(const char *message, gpointer display) {
  ltn_progress_warn(message, &((LtnJobDisplay *)display)->progress);
}

void ltn_job_display_init(LtnJobDisplay *display) {
  *display = (LtnJobDisplay){{ltn_cli_interrupt(), show, warn, display}};
}

gboolean ltn_job_display_fetch(LtnJobDisplay *display, const char *id,
                               const LtnFetchOptions *options, LtnJobStats *stats,
                               LtnProblems *problems) {
  gint64 started = g_get_monotonic_time();
  gboolean whole = ltn_jobs_fetch(id, options, &display->watch, stats, problems);
  ltn_progress_end(&display->progress, whole ? stats->render.frames : 0,
                   (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC);
  if (!whole && g_cancellable_is_cancelled(display->watch.cancellable)) {
    g_ptr_array_set_size(problems, 0);
    g_ptr_array_add(problems, ltn_error_new(LTN_ERROR_CANCELLED, LTN_NOWHERE,
                                            "interrupted, but the job goes on; `lateen fetch %s` "
                                            "gets it, and `lateen cancel %s` stops it",
                                            id, id));
  }
  return whole;
}
