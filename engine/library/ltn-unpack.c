/* Keeps the cache of embedded media. */
#include "ltn-unpack.h"

#include "ltn-file.h"
#include "ltn-folder.h"
#include "ltn-sequence.h"

#include <glib/gstdio.h>
#include <utime.h>

enum {
  KEEP_SECONDS = 7 * 24 * 60 * 60,
};

/* The file itself, or for a sequence all that start as its members do. */
static GPtrArray *list_members(const LtnEmbedded *embedded, const char *name) {
  GPtrArray *members = g_ptr_array_new();
  g_autofree char *pattern = g_strconcat("/", name, NULL);
  gssize before = ltn_sequence_field(pattern) - pattern - 1;
  if (before < 0 || ltn_embedded_digest(embedded, name)) {
    g_ptr_array_add(members, (gpointer)name);
    return members;
  }
  g_autoptr(GPtrArray) names = ltn_embedded_list(embedded);
  for (guint i = 0; i < names->len; i++) {
    const char *other = names->pdata[i];
    if (strncmp(other, name, before) == 0 && g_ascii_isdigit(other[before]) &&
        !strchr(other + before, '/'))
      g_ptr_array_add(members, (gpointer)other);
  }
  if (members->len == 0)
    g_ptr_array_add(members, (gpointer)name);
  return members;
}

static char *folder_of(const LtnEmbedded *embedded, const GPtrArray *members) {
  g_autoptr(GString) listing = g_string_new(NULL);
  for (guint i = 0; i < members->len; i++)
    g_string_append_printf(listing, "%s %s//",
                           ltn_embedded_digest(embedded, members->pdata[i]) ?: "",
                           (char *)members->pdata[i]);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, listing->str, -1);
  return g_strdup_printf("%s/lateen/embedded/%.32s", g_get_user_cache_dir(), digest);
}

static char *path_in(const char *folder, const char *name) {
  g_autofree char *base = g_path_get_basename(name);
  return g_build_filename(folder, base, NULL);
}

char *ltn_unpack_path(const LtnEmbedded *embedded, const char *name) {
  g_autoptr(GPtrArray) members = list_members(embedded, name);
  g_autofree char *folder = folder_of(embedded, members);
  return path_in(folder, name);
}

static void prune_beside(const char *folder) {
  g_autofree char *cache = g_path_get_dirname(folder);
  g_autoptr(GPtrArray) names = ltn_folder_list(cache);
  for (guint i = 0; i < names->len; i++) {
    g_autofree char *other = g_build_filename(cache, names->pdata[i], NULL);
    if (ltn_folder_age(other) > KEEP_SECONDS)
      ltn_folder_remove(other);
  }
}

static gboolean write_member(const LtnEmbedded *embedded, const char *name, const char *folder,
                             GError **error) {
  g_autofree char *path = path_in(folder, name);
  if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return TRUE;
  g_autoptr(GBytes) data = ltn_embedded_read(embedded, name, error);
  if (data && g_mkdir_with_parents(folder, 0700) != 0)
    return ltn_file_fail(error, folder, "make this folder for the flow's embedded media");
  return data && g_file_set_contents(path, g_bytes_get_data(data, NULL) ?: "",
                                     (gssize)g_bytes_get_size(data), error);
}

gboolean ltn_unpack(const LtnEmbedded *embedded, const char *name, GError **error) {
  g_autoptr(GPtrArray) members = list_members(embedded, name);
  g_autofree char *folder = folder_of(embedded, members);
  if (g_utime(folder, NULL) != 0)
    prune_beside(folder);
  for (guint i = 0; i < members->len; i++)
    if (!write_member(embedded, members->pdata[i], folder, error))
      return FALSE;
  return TRUE;
}
