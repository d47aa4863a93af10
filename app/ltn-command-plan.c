/* `lateen plan`. */
#include "ltn-cli.h"

#include "ltn-gl-executor.h"
#include "ltn-inspect.h"
#include "ltn-job.h"

#include <stdio.h>

static const LtnHelp help = {
    "[FLOW | SHADER | -e CHAIN]",
    "Shows how `lateen run` would draw: its passes, their formats, the memory that they need,\n"
    "and why each pass ends where it does. It writes no output.",
    "  lateen plan look.flow\n"
    "  lateen plan -e 'exposure ! gaussian-blur ! invert' -i clip.mp4 -o out.mp4",
};

int ltn_command_plan(int argc, char **argv) {
  g_auto(LtnJob) job = {0};
  g_autofree GOptionEntry *entries = ltn_job_options(&job);
  if (!ltn_cli_parse(&help, entries, NULL, &argc, &argv))
    return LTN_EXIT_WRONG_CALL;
  g_autoptr(LtnExecutor) executor = ltn_gl_executor_new(job.device);
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnClosure) closure = ltn_job_close(&job, argc, argv, problems);
  g_autofree char *plan = closure ? ltn_inspect_plan(closure, executor, job.render.no_fuse,
                                                     &(LtnMediaContext){0}, problems)
                                  : NULL;
  fputs(plan ?: "", stdout);
  return ltn_cli_report(problems);
}
