/* `lateen devices`. */
#include "ltn-cli.h"

#include "ltn-gl-executor.h"

#include <stdio.h>

static const LtnHelp help = {
    "",
    "Lists the devices that can draw. The first is the default.",
    "  lateen devices\n"
    "  lateen run look.flow --device 1",
};

int ltn_command_devices(int argc, char **argv) {
  if (!ltn_cli_parse(&help, (const GOptionEntry[]){G_OPTION_ENTRY_NULL}, NULL, &argc, &argv))
    return LTN_EXIT_WRONG_CALL;
  if (argc > 1)
    return ltn_cli_wrong_call("unexpected '%s'", argv[1]);
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) devices = ltn_gl_list_devices(&error);
  ltn_problems_take(problems, &error);
  if (devices)
    puts("GPUs");
  for (guint i = 0; devices && i < devices->len; i++) {
    const LtnGlDevice *device = devices->pdata[i];
    printf("  %u  %s%s\n     OpenGL %s, up to %d pixels a side\n", i, device->renderer,
           device->software ? ", which draws on the CPU" : "", device->version, device->max_side);
  }
  return ltn_cli_report(problems);
}
