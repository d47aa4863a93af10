/* The `lateen` program: picks a command. */
#include "ltn-cli.h"

#include "ltn-text.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>

static const struct {
  const char *name;
  int (*run)(int argc, char **argv);
  const char *summary; /* NULL for one that only Lateen itself starts. */
} commands[] = {
    {"run", ltn_command_run, "Render a flow, a shader or a chain of units"},
    {"check", ltn_command_check, "Load and compile shaders or flows"},
    {"plan", ltn_command_plan, "Show the passes, formats and memory of a run"},
    {"units", ltn_command_units, "List the units, or show one's ports and parameters"},
    {"devices", ltn_command_devices, "List the GPUs and the cameras"},
    {"export", ltn_command_export, "Write a flow that holds all its files"},
    {"serve", ltn_command_serve, "Draw flows for other machines"},
    {"servers", ltn_command_servers, "Show, save or forget servers"},
    {"submit", ltn_command_submit, "Have servers or Slurm do a render on their own"},
    {"jobs", ltn_command_jobs, "Show how submitted jobs stand"},
    {"fetch", ltn_command_fetch, "Wait for a job, and get its outputs"},
    {"cancel", ltn_command_cancel, "Stop a job"},
    {"job-runner", ltn_command_job_runner},
    {"worker", ltn_command_worker},
    {"slurm-task", ltn_command_slurm_task},
};

static void print_help(FILE *out) {
  fputs("Usage:\n  lateen COMMAND [OPTION...]\n\n"
        "Lateen runs flows of GLSL shaders over video, pictures and arrays.\n\nCommands:\n",
        out);
  for (guint i = 0; i < G_N_ELEMENTS(commands); i++)
    if (commands[i].summary)
      fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
  fputs("\nExamples:\n"
        "  lateen run -e 'gaussian-blur sigma=4 ! sobel' -i clip.mp4 -o edges.mp4\n"
        "  lateen run look.flow -i clip.mp4 -o out.mp4\n"
        "  lateen units gaussian-blur\n\n"
        "`lateen COMMAND --help` tells more. `lateen-editor` edits flows.\n",
        out);
}

static int dispatch(int argc, char **argv) {
  if (argc < 2 || g_strv_contains((const char *const[]){"-h", "--help", "help", NULL}, argv[1])) {
    print_help(argc < 2 ? stderr : stdout);
    return argc < 2 ? LTN_EXIT_WRONG_CALL : LTN_EXIT_OK;
  }
  if (g_str_equal(argv[1], "--version")) {
    puts("lateen " LTN_VERSION);
    return LTN_EXIT_OK;
  }
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < G_N_ELEMENTS(commands); i++) {
    if (commands[i].summary)
      g_ptr_array_add(names, (gpointer)commands[i].name);
    if (!g_str_equal(argv[1], commands[i].name))
      continue;
    g_autofree char *name = g_strconcat("lateen ", argv[1], NULL);
    g_set_prgname(name);
    return commands[i].run(argc - 1, argv + 1);
  }
  g_autofree char *hint = ltn_text_suggest(argv[1], names);
  g_set_prgname("lateen");
  return ltn_cli_wrong_call("unknown command '%s'%s", argv[1], hint);
}

int main(int argc, char **argv) {
  setlocale(LC_CTYPE, "");
  /* A closed pipe or a file size limit is then an error of the write, which cleans up. */
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  /* Mesa warns of each device that it cannot use. */
  g_setenv("EGL_LOG_LEVEL", "fatal", FALSE);
  /* SVT-AV1 has no other switch for its log. */
  g_setenv("SVT_LOG", "0", FALSE);
  ltn_cli_exit(dispatch(argc, argv));
}
