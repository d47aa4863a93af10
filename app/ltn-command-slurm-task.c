/* `lateen slurm-task`, which the scripts of `lateen submit --slurm` run. */
#include "ltn-cli.h"

#include "ltn-gl-executor.h"
#include "ltn-progress.h"
#include "ltn-slurm.h"

static const LtnHelp help = {
    "FOLDER (CHUNK | join)",
    "Does one task of a job that `lateen submit --slurm` has left in FOLDER.",
    "  lateen slurm-task .lateen-slurm-0123abcd 7",
};

static int work(const char *folder, int chunk, const char *device) {
  LtnProgress progress = {0};
  LtnMediaContext context = {ltn_cli_interrupt(), ltn_progress_warn, &progress};
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  LtnExecutor *executor = ltn_gl_executor_new(device);
  gboolean whole = ltn_slurm_work(folder, chunk, executor, &context, problems);
  ltn_cli_release(executor);
  return ltn_cli_report(problems) ?: whole ? LTN_EXIT_OK : LTN_EXIT_FAILED;
}

int ltn_command_slurm_task(int argc, char **argv) {
  g_autofree char *device = NULL;
  const GOptionEntry entries[] = {
      {"device", 0, 0, G_OPTION_ARG_FILENAME, &device, "A number or a name from `lateen devices`",
       "GPU"},
      G_OPTION_ENTRY_NULL,
  };
  if (!ltn_cli_parse(&help, entries, NULL, &argc, &argv))
    return LTN_EXIT_WRONG_CALL;
  gint64 chunk = -1;
  if (argc != 3 || !(g_str_equal(argv[2], "join") ||
                     g_ascii_string_to_signed(argv[2], 10, 0, G_MAXINT, &chunk, NULL)))
    return ltn_cli_wrong_call("give a job's folder, and a chunk's number or 'join'");
  return work(argv[1], (int)chunk, device);
}
