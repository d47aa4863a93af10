/* `lateen fetch`. */
#include "ltn-cli.h"

#include "ltn-job-watch.h"
#include "ltn-slurm.h"
#include "ltn-submit-slurm.h"

static const LtnHelp help = {
    "JOB",
    "Waits for a job to end, and writes its outputs to the paths that it was submitted with.\n"
    "Meanwhile it moves chunks from slow or dead servers to the others.",
    "  lateen fetch 3fa91c07d2\n"
    "  lateen fetch 3fa91c07d2 -o elsewhere.mp4\n"
    "  lateen fetch 3fa91c07d2 --server big -o out.mp4",
};

int ltn_command_fetch(int argc, char **argv) {
  g_autofree char *server = NULL;
  g_auto(GStrv) outputs = NULL;
  const GOptionEntry entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &outputs, "Write an output here instead",
       "[NODE=]PATH"},
      {"server", 0, 0, G_OPTION_ARG_FILENAME, &server,
       "Where a job is that was submitted from another machine", "NAME|URL"},
      {"wait", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &(gboolean){0}, "It always does", NULL},
      G_OPTION_ENTRY_NULL,
  };
  if (!ltn_cli_parse(&help, entries, NULL, &argc, &argv))
    return LTN_EXIT_WRONG_CALL;
  if (argc != 2)
    return ltn_cli_wrong_call("give the id of one job; `lateen jobs` lists them");
  if (ltn_slurm_is_id(argv[1]))
    return outputs || server
               ? ltn_cli_wrong_call(
                     "a Slurm job writes its outputs itself, so it takes no -o or --server")
               : ltn_submit_slurm_wait(argv[1]);
  LtnJobDisplay display;
  ltn_job_display_init(&display);
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_auto(LtnJobStats) stats = {0};
  ltn_job_display_fetch(&display, argv[1], &(LtnFetchOptions){server, (const char *const *)outputs},
                        &stats, problems);
  return ltn_cli_report(problems);
}
