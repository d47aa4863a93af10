/* Turns a command line into a job for Slurm. */
#include "ltn-submit-slurm.h"

#include "ltn-cli.h"
#include "ltn-progress.h"
#include "ltn-slurm.h"

#include <stdio.h>

GOptionEntry *ltn_submit_slurm_options(LtnSlurmFlags *flags) {
  const GOptionEntry entries[] = {
      {"slurm", 0, 0, G_OPTION_ARG_NONE, &flags->slurm, "Submit to this machine's Slurm", NULL},
      {"sbatch", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->sbatch,
       "Pass an option on to sbatch, as in --sbatch=--time=30", "OPTION"},
      {"dry-run", 0, 0, G_OPTION_ARG_NONE, &flags->dry_run,
       "Print the scripts for Slurm, and submit nothing", NULL},
      G_OPTION_ENTRY_NULL,
  };
  return g_memdup2(entries, sizeof entries);
}

typedef struct {
  LtnProgress progress;
  gint64 told;
} Watch;

static void count_chunks(gint64 done, gint64 total, gpointer data) {
  Watch *watch = data;
  if (done != watch->told && isatty(STDERR_FILENO))
    ltn_progress_say(&watch->progress, "%" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " chunks", done,
                     total);
  watch->told = done;
}

int ltn_submit_slurm_wait(const char *id) {
  Watch watch = {.told = -1};
  LtnRenderOptions options = {.media = {ltn_cli_interrupt(), ltn_progress_warn, &watch.progress},
                              .progress = count_chunks,
                              .progress_data = &watch};
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(GError) error = NULL;
  ltn_slurm_wait(id, &options, &error);
  ltn_problems_take(problems, &error);
  return ltn_cli_report(problems);
}

/* Gives the job's id, or the text of a dry run. */
static char *submit(const LtnJob *job, const LtnClosure *closure, const LtnSlurmFlags *flags,
                    guint chunks, LtnProblems *problems) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) batch =
      job->batch_source ? ltn_batch_new(closure, job->batch_source, job->batch_inputs, &error)
                        : NULL;
  ltn_problems_take(problems, &error);
  LtnProgress progress = {0};
  LtnSlurmOptions options = {
      job->render, job->device, chunks, job->preroll, (const char *const *)flags->sbatch, batch};
  options.render.media.warn = ltn_progress_warn;
  options.render.media.warn_data = &progress;
  if (problems->len > 0)
    return NULL;
  return (flags->dry_run ? ltn_slurm_dry_run : ltn_slurm_submit)(closure, &options, problems);
}

int ltn_submit_slurm(LtnJob *job, const LtnSlurmFlags *flags, guint chunks, gboolean wait, int argc,
                     char **argv) {
  if (job->servers)
    return ltn_cli_wrong_call("give --server or --slurm, but not both");
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnClosure) closure = ltn_job_close(job, argc, argv, problems);
  g_autofree char *said = closure ? submit(job, closure, flags, chunks, problems) : NULL;
  if (!said)
    return ltn_cli_report(problems);
  printf("%s%s", said, flags->dry_run ? "" : "\n");
  fflush(stdout);
  return wait && !flags->dry_run ? ltn_submit_slurm_wait(said) : LTN_EXIT_OK;
}
