/* `lateen export`. */
#include "ltn-cli.h"

#include "ltn-export.h"
#include "ltn-progress.h"

static const LtnHelp help = {
    "FLOW -o OUT.flow",
    "Writes one flow that holds its shaders, includes, sub-flows, LUTs and imported images, and\n"
    "so gives the same pixels anywhere. It can be run, edited and exported again.",
    "  lateen export look.flow -o send/look.flow\n"
    "  lateen export look.flow -o whole.flow --with-media",
};

int ltn_command_export(int argc, char **argv) {
  LtnProgress progress = {0};
  LtnExportOptions options = {.warn = ltn_progress_warn, .warn_data = &progress};
  g_autofree char *output = NULL;
  const GOptionEntry entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The flow to write", "OUT.flow"},
      {"with-media", 0, 0, G_OPTION_ARG_NONE, &options.with_media,
       "Take clips, pictures, arrays and sequences in too", NULL},
      G_OPTION_ENTRY_NULL,
  };
  if (!ltn_cli_parse(&help, entries, NULL, &argc, &argv))
    return LTN_EXIT_WRONG_CALL;
  if (argc != 2)
    return ltn_cli_wrong_call("give one flow to export");
  if (!output || !ltn_is_flow_name(output))
    return ltn_cli_wrong_call("give the file to write with -o; its name must end in .flow");

  options.cancellable = ltn_cli_interrupt();
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnFlow) flow = ltn_flow_load(argv[1], &error);
  ltn_problems_take(problems, &error);
  if (flow)
    ltn_export(flow, output, &options, problems);
  return ltn_cli_report(problems);
}
