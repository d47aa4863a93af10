/* The list of targets, and what they all share. */
#include "targets.h"

const Target targets[] = {
    {"flow", fuzz_flow},
    {"header", fuzz_header},
    {"glsl", fuzz_glsl},
    {"formula", fuzz_formula},
    {"chain", fuzz_chain},
    {"y4m", fuzz_y4m},
    {"pnm", fuzz_pnm},
    {"npy", fuzz_npy},
    {"csv", fuzz_csv},
    {"cube", fuzz_cube},
    {"wire", fuzz_wire},
    {"others", fuzz_others},
    {0},
};

/* GLib's own fatal messages trap, and libFuzzer keeps an input only after an abort. */
static void abort_at_warning(const char *domain, GLogLevelFlags level, const char *message,
                             gpointer data) {
  if (!(level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING)))
    return;
  g_printerr("%s: %s\n", domain ?: "", message);
  abort();
}

const Target *target_start(const char *name) {
  g_log_set_default_handler(abort_at_warning, NULL);
  for (const Target *target = targets; target->name; target++)
    if (g_strcmp0(target->name, name) == 0)
      return target;
  g_printerr("there is no fuzz target '%s'\n", name ?: "");
  exit(EXIT_FAILURE);
}

void target_run(const Target *target, const void *data, gsize size) {
  g_autofree char *copy = g_malloc0(size + 1);
  if (size)
    memcpy(copy, data, size);
  target->run(copy, size);
}
