/* Lists and reads the files of named units. */
#include "ltn-catalog.h"

#include "ltn-limits.h"
#include "ltn-text.h"

#include <glib/gstdio.h>
#include <stdint.h>

#define BUILTIN "<lateen>"
#define RESOURCES "/lateen/units"

/* Made by shaders/embed.py. */
void ltn_units_register_resource(void);
GResource *ltn_units_get_resource(void);

static gpointer register_resources(gpointer unused) {
  ltn_units_register_resource();
  return ltn_units_get_resource();
}

static GResource *resources(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, register_resources, NULL);
}

static void free_entry(gpointer data) {
  LtnCatalogEntry *entry = data;
  g_free(entry->type);
  g_free(entry->family);
  g_free(entry->file);
  g_free(entry);
}

const LtnCatalogEntry *ltn_catalog_find(const GPtrArray *entries, const char *type) {
  for (guint i = 0; i < entries->len; i++)
    if (g_str_equal(((LtnCatalogEntry *)entries->pdata[i])->type, type))
      return entries->pdata[i];
  return NULL;
}

/* Other files, such as those that end in .glsl, are there to be included. */
static void add_entry(GPtrArray *entries, const char *prefix, const char *family,
                      const char *folder, const char *name) {
  static const char *const extensions[] = {".fs", ".frag", ".flow", NULL};
  const char *dot = strrchr(name, '.');
  if (!dot || !g_strv_contains(extensions, dot))
    return;
  g_autofree char *type = g_strdup_printf("%s%.*s", prefix, (int)(dot - name), name);
  if (ltn_catalog_find(entries, type))
    return;
  LtnCatalogEntry entry = {g_steal_pointer(&type), g_strdup(family),
                           g_build_filename(folder, name, NULL)};
  g_ptr_array_add(entries, g_memdup2(&entry, sizeof entry));
}

static GStrv list_resources(const char *path) {
  return g_resource_enumerate_children(resources(), path, 0, NULL);
}

static gpointer list_builtin(gpointer unused) {
  GPtrArray *entries = g_ptr_array_new();
  g_auto(GStrv) folders = list_resources(RESOURCES);
  for (guint f = 0; folders && folders[f]; f++) {
    g_autofree char *family = g_strndup(folders[f], strcspn(folders[f], "/"));
    g_autofree char *path = g_build_filename(RESOURCES, family, NULL);
    g_autofree char *folder = g_build_filename(BUILTIN, family, NULL);
    g_auto(GStrv) names = list_resources(path);
    for (guint n = 0; names && names[n]; n++)
      add_entry(entries, "", family, folder, names[n]);
  }
  return entries;
}

const GPtrArray *ltn_catalog_builtin(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, list_builtin, NULL);
}

static void scan_folder(GPtrArray *entries, const char *folder, int depth) {
  g_autoptr(GDir) dir = depth <= LTN_MAX_UNIT_FOLDER_DEPTH ? g_dir_open(folder, 0, NULL) : NULL;
  GSList *names = NULL;
  for (const char *name; dir && (name = g_dir_read_name(dir));)
    if (name[0] != '.' && g_utf8_validate(name, -1, NULL))
      names = g_slist_prepend(names, g_strdup(name));
  names = g_slist_sort(names, (GCompareFunc)strcmp);
  for (GSList *name = names; name; name = name->next)
    add_entry(entries, "user:", "user", folder, name->data);
  for (GSList *name = names; name; name = name->next) {
    g_autofree char *inner = g_build_filename(folder, name->data, NULL);
    scan_folder(entries, inner, depth + 1);
  }
  g_slist_free_full(names, g_free);
}

static void scan_data_folder(GPtrArray *entries, const char *data) {
  static const char *const folders[] = {"lateen/units", "ISF"};
  for (guint i = 0; i < G_N_ELEMENTS(folders); i++) {
    g_autofree char *folder = g_build_filename(data, folders[i], NULL);
    scan_folder(entries, folder, 1);
  }
}

GPtrArray *ltn_catalog_scan_user(void) {
  GPtrArray *entries = g_ptr_array_new_with_free_func(free_entry);
  g_auto(GStrv) folders = g_strsplit(g_getenv("LATEEN_UNIT_PATH") ?: "", ":", -1);
  for (guint i = 0; folders[i]; i++)
    if (folders[i][0])
      scan_folder(entries, folders[i], 1);
  scan_data_folder(entries, g_get_user_data_dir());
  for (const char *const *data = g_get_system_data_dirs(); *data; data++)
    scan_data_folder(entries, *data);
  return entries;
}

static gboolean is_builtin(const char *file) {
  return g_str_has_prefix(file, BUILTIN "/");
}

char *ltn_catalog_read(const char *file, gboolean lenient, GError **error) {
  if (!is_builtin(file))
    return ltn_text_read(file, lenient, error);
  g_autofree char *path = g_canonicalize_filename(file + sizeof BUILTIN, RESOURCES);
  g_autoptr(GBytes) bytes = g_resource_lookup_data(resources(), path, 0, NULL);
  if (!bytes)
    ltn_set_error(error, LTN_ERROR_IO, LTN_IN_FILE(file), "there is no such built-in file");
  return bytes ? g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
}

LtnFlow *ltn_catalog_load_flow(const char *file, GError **error) {
  if (!is_builtin(file))
    return ltn_flow_load(file, error);
  g_autofree char *text = ltn_catalog_read(file, FALSE, error);
  return text ? ltn_flow_parse(text, file, error) : NULL;
}

char *ltn_catalog_stamp(const char *file) {
  GStatBuf info;
  if (is_builtin(file) || g_stat(file, &info) != 0)
    return g_strdup("");
  return g_strdup_printf("%ju %jd %jd.%ld", (uintmax_t)info.st_ino, (intmax_t)info.st_size,
                         (intmax_t)info.st_ctim.tv_sec, info.st_ctim.tv_nsec);
}
