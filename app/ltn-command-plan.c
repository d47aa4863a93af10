/* `lateen plan`. */
#include "ltn-cli.h"

#include "ltn-cluster-executor.h"
#include "ltn-gl-executor.h"
#include "ltn-inspect.h"
#include "ltn-job.h"
#include "ltn-progress.h"

#include <stdio.h>

static const LtnHelp help = {
    "[FLOW | SHADER | -e CHAIN]",
    "Shows how `lateen run` would draw: its passes, their formats, the memory that they need,\n"
    "and why each pass ends where it does. With servers, it also shows which would run each\n"
    "stage, and why. It writes no output.",
    "  lateen plan look.flow\n"
    "  lateen plan -e 'exposure ! gaussian-blur ! invert' -i clip.mp4 -o out.mp4\n"
    "  lateen plan look.flow --server big --server local",
};

static char *describe(const LtnJob *job, const LtnClosure *closure, LtnProblems *problems) {
  LtnProgress progress = {0};
  g_autoptr(LtnFleet) fleet = NULL;
  if (job->servers || ltn_fleet_is_called_for(closure->graph)) {
    LtnFleetOptions options = {(const char *const *)job->servers, job->device, ltn_progress_warn,
                               &progress};
    fleet = ltn_fleet_new(&options, closure->graph, problems);
    if (!fleet)
      return NULL;
  }
  LtnClusterOptions options = {job->preroll, .seat = -1, .quiet = TRUE};
  g_autoptr(LtnExecutor) executor =
      fleet ? ltn_cluster_executor_new(fleet, &options) : ltn_gl_executor_new(job->device);
  return ltn_inspect_plan(closure, executor, &job->render, problems);
}

int ltn_command_plan(int argc, char **argv) {
  g_auto(LtnJob) job = {0};
  g_autofree GOptionEntry *entries = ltn_job_options(&job);
  if (!ltn_cli_parse(&help, entries, NULL, &argc, &argv))
    return LTN_EXIT_WRONG_CALL;
  ltn_cli_widen_heaps();
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnClosure) closure = ltn_job_close(&job, argc, argv, problems);
  g_autofree char *plan = closure ? describe(&job, closure, problems) : NULL;
  fputs(plan ?: "", stdout);
  return ltn_cli_report(problems);
}
