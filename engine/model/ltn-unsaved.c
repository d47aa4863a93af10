/* A key is a prefix and the file's URI, which is UTF-8 whatever the path is. */
#include "ltn-unsaved.h"

#include "ltn-text.h"

#define PREFIX "x-lateen-unsaved:"

char *ltn_unsaved_key(const char *path) {
  g_autofree char *target = ltn_path_target(path);
  g_autofree char *absolute = g_canonicalize_filename(target, NULL);
  g_autofree char *uri = g_filename_to_uri(absolute, NULL, NULL);
  return g_strconcat(PREFIX, uri, NULL);
}

gboolean ltn_is_unsaved_key(const char *key) {
  return g_str_has_prefix(key, PREFIX);
}

char *ltn_unsaved_path(const char *key) {
  return ltn_is_unsaved_key(key) ? g_filename_from_uri(key + strlen(PREFIX), NULL, NULL) : NULL;
}

static gboolean has_any(const LtnFlow *flow) {
  g_autoptr(GPtrArray) keys = ltn_json_names(flow->keys);
  for (guint i = 0; i < keys->len; i++)
    if (ltn_is_unsaved_key(keys->pdata[i]))
      return TRUE;
  return FALSE;
}

const char *ltn_unsaved_text(const LtnFlow *flow, const char *path) {
  g_autofree char *key = flow && has_any(flow) ? ltn_unsaved_key(path) : NULL;
  return key ? ltn_json_string(ltn_flow_get(flow, key, NULL)) : NULL;
}

void ltn_unsaved_drop(LtnFlow *flow) {
  g_autoptr(GPtrArray) keys = ltn_json_names(flow->keys);
  for (guint i = 0; i < keys->len; i++) {
    g_autofree char *key = g_strdup(keys->pdata[i]);
    if (ltn_is_unsaved_key(key))
      ltn_flow_set(flow, key, NULL, NULL);
  }
}
