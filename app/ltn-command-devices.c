/* `lateen devices`. */
#include "ltn-cli.h"

#include "ltn-camera.h"
#include "ltn-gl-executor.h"

#include <stdio.h>

static const LtnHelp help = {
    "",
    "Lists the devices that can draw, and the cameras with their modes. The first of each is the "
    "default.",
    "  lateen devices\n"
    "  lateen run look.flow --device 1\n"
    "  lateen run -e 'camera device=NAME width=1920 height=1080' -o take.mp4",
};

static void print_gpus(LtnProblems *problems) {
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
}

static void print_cameras(void) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) cameras = ltn_camera_list(&error);
  puts("Cameras");
  if (!cameras)
    printf("  none: %s\n", error->message);
  else if (cameras->len == 0)
    puts("  none");
  for (guint i = 0; cameras && i < cameras->len; i++) {
    const LtnCamera *camera = cameras->pdata[i];
    if (g_str_equal(camera->name, camera->label))
      printf("  %s\n", camera->name);
    else
      printf("  %s  (%s)\n", camera->name, camera->label);
    for (char **mode = camera->modes; *mode; mode++)
      printf("     %s\n", *mode);
  }
}

int ltn_command_devices(int argc, char **argv) {
  if (!ltn_cli_parse(&help, (const GOptionEntry[]){G_OPTION_ENTRY_NULL}, NULL, &argc, &argv))
    return LTN_EXIT_WRONG_CALL;
  if (argc > 1)
    return ltn_cli_wrong_call("unexpected '%s'", argv[1]);
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  print_gpus(problems);
  print_cameras();
  return ltn_cli_report(problems);
}
