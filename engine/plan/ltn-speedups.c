/* The names of the optimizations. */
#include "ltn-plan.h"

static const GDebugKey keys[] = {
    {"fuse", LTN_SPEEDUP_FUSE},           {"half", LTN_SPEEDUP_HALF},
    {"cache", LTN_SPEEDUP_CACHE},         {"overlap", LTN_SPEEDUP_OVERLAP},
    {"tuning", LTN_SPEEDUP_TUNING},       {"tiles", LTN_SPEEDUP_TILES},
    {"packing", LTN_SPEEDUP_PACKING},     {"narrow", LTN_SPEEDUP_NARROW},
    {"nearest", LTN_SPEEDUP_NEAREST},     {"constants", LTN_SPEEDUP_CONSTANTS},
    {"neighbors", LTN_SPEEDUP_NEIGHBORS},
};

guint ltn_speedups_parse(const char *names) {
  return g_parse_debug_string(names, keys, G_N_ELEMENTS(keys));
}

char *ltn_speedups_to_string(guint speedups) {
  GString *names = g_string_new(NULL);
  for (guint i = 0; i < G_N_ELEMENTS(keys); i++)
    if (speedups & keys[i].value)
      g_string_append_printf(names, "%s%s", names->len ? "," : "", keys[i].key);
  return g_string_free(names, FALSE);
}
