/* `lateen cancel`. */
#include "ltn-cli.h"

#include "ltn-jobs.h"
#include "ltn-slurm.h"

static const LtnHelp help = {
    "JOB...",
    "Stops jobs, and removes their outputs from the servers. What was uploaded stays there, so\n"
    "that it need not be sent again.",
    "  lateen cancel 3fa91c07d2\n"
    "  lateen cancel 3fa91c07d2 --server big",
};

int ltn_command_cancel(int argc, char **argv) {
  g_autofree char *server = NULL;
  const GOptionEntry entries[] = {
      {"server", 0, 0, G_OPTION_ARG_FILENAME, &server,
       "Where a job is that was submitted from another machine", "NAME|URL"},
      G_OPTION_ENTRY_NULL,
  };
  if (!ltn_cli_parse(&help, entries, NULL, &argc, &argv))
    return LTN_EXIT_WRONG_CALL;
  if (argc < 2)
    return ltn_cli_wrong_call("give the ids of the jobs; `lateen jobs` lists them");
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  for (int i = 1; i < argc; i++) {
    g_autoptr(GError) error = NULL;
    if (ltn_slurm_is_id(argv[i]))
      ltn_slurm_cancel(argv[i], &error);
    else
      ltn_jobs_cancel(argv[i], server, ltn_cli_interrupt(), &error);
    ltn_problems_take(problems, &error);
  }
  return ltn_cli_report(problems);
}
