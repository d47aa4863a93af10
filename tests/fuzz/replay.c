/* `replay TARGET FILE...` gives files to a target, in any build. Alone, it lists the targets. */
#include "targets.h"

int main(int argc, char **argv) {
  if (argc < 2) {
    for (const Target *target = targets; target->name; target++)
      g_print("%s\n", target->name);
    return EXIT_SUCCESS;
  }
  const Target *target = target_start(argv[1]);
  for (int i = 2; i < argc; i++) {
    g_autofree char *data = NULL;
    g_autoptr(GError) error = NULL;
    gsize size = 0;
    g_file_get_contents(argv[i], &data, &size, &error);
    g_assert_no_error(error);
    g_print("%s\n", argv[i]);
    target_run(target, data, size);
  }
  return EXIT_SUCCESS;
}
