/* Files in memory. The linker puts these functions in place of those by which flows, shaders and
 * command lines reach the file system. */
#include "targets.h"

#include "ltn-flow.h"

#define REPLACES(name) __asm__("__wrap_" #name)

char *files_read_text(const char *path, gboolean lenient, GError **error) REPLACES(ltn_text_read);
LtnFlow *files_load_flow(const char *path, GError **error) REPLACES(ltn_flow_load);
char *files_identify(const char *path) REPLACES(ltn_path_identity);
char *files_stamp(const char *path) REPLACES(ltn_catalog_stamp);
GPtrArray *files_scan_user(void) REPLACES(ltn_catalog_scan_user);
gboolean files_test(const char *path, GFileTest test) REPLACES(g_file_test);
gboolean files_unpack(const LtnEmbedded *embedded, const char *name, GError **error)
    REPLACES(ltn_unpack);

static GStrv parts;

const char *files_set(const char *data) {
  g_autofree char *text = g_utf8_make_valid(data, -1);
  g_strfreev(parts);
  parts = g_strsplit(text, "\f", -1);
  return parts[0] ?: "";
}

char *files_read(const char *name, GError **error) {
  g_autofree char *base = g_path_get_basename(name), *line = g_strconcat(base, "\n", NULL);
  for (guint i = 1; parts && parts[0] && parts[i]; i++)
    if (g_str_has_prefix(parts[i], line))
      return g_strdup(parts[i] + strlen(line));
  ltn_set_error(error, LTN_ERROR_IO, LTN_IN_FILE(name), "there is no such file");
  return NULL;
}

char *files_read_text(const char *path, gboolean lenient, GError **error) {
  return files_read(path, error);
}

LtnFlow *files_load_flow(const char *path, GError **error) {
  g_autofree char *text = files_read(path, error);
  return text ? ltn_flow_parse(text, path, error) : NULL;
}

char *files_identify(const char *path) {
  return g_canonicalize_filename(path, "/");
}

char *files_stamp(const char *path) {
  return g_strdup("");
}

GPtrArray *files_scan_user(void) {
  return g_ptr_array_new();
}

gboolean files_test(const char *path, GFileTest test) {
  return FALSE;
}

gboolean files_unpack(const LtnEmbedded *embedded, const char *name, GError **error) {
  g_autoptr(GBytes) data = ltn_embedded_read(embedded, name, error);
  return data != NULL;
}
