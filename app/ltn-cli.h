/* What the commands of `lateen` share. */
#pragma once

#include "ltn-error.h"

enum {
  LTN_EXIT_OK = 0,
  LTN_EXIT_FAILED = 1,
  LTN_EXIT_WRONG_CALL = 2,
};

/* Each takes the words after `lateen`, and gives the exit status. */
int ltn_command_run(int argc, char **argv);
int ltn_command_check(int argc, char **argv);
int ltn_command_plan(int argc, char **argv);
int ltn_command_units(int argc, char **argv);
int ltn_command_serve(int argc, char **argv);
int ltn_command_servers(int argc, char **argv);
int ltn_command_submit(int argc, char **argv);
int ltn_command_jobs(int argc, char **argv);
int ltn_command_fetch(int argc, char **argv);
int ltn_command_cancel(int argc, char **argv);
int ltn_command_job_runner(int argc, char **argv);
int ltn_command_worker(int argc, char **argv);
int ltn_command_devices(int argc, char **argv);
int ltn_command_export(int argc, char **argv);
int ltn_command_slurm_task(int argc, char **argv);

typedef struct {
  const char *usage;
  const char *summary;
  const char *examples;
} LtnHelp;

/* Takes options out of @argv, and leaves the other words from argv[1] on. @more may be NULL. On a
 * wrong call it has said so. */
gboolean ltn_cli_parse(const LtnHelp *help, const GOptionEntry *entries, const GOptionEntry *more,
                       int *argc, char ***argv);

/* Says what is wrong with the call, and gives LTN_EXIT_WRONG_CALL. */
int ltn_cli_wrong_call(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* For a command that compiles in its own process, before it starts a thread. */
void ltn_cli_widen_heaps(void);

/* Prints the problems, and gives the exit status for them. A G_OPTION_ERROR is a wrong call. */
int ltn_cli_report(const LtnProblems *problems);

/* Cancelled by Ctrl-C and by SIGTERM, from the first call on. A second signal ends the program. */
GCancellable *ltn_cli_interrupt(void);

/* Lets go of an executor, unless an interrupt may have left it in a shader that never ends. */
void ltn_cli_release(gpointer executor);

/* For when threads of other libraries are still at work. */
void ltn_cli_skip_exit_handlers(void);

/* Ends the program. */
G_NORETURN void ltn_cli_exit(int status);
