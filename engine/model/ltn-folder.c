/* Lists, measures and removes folders. */
#include "ltn-folder.h"

#include <ftw.h>
#include <glib/gstdio.h>

enum {
  BLOCK_BYTES = 4096,
  OPEN_FOLDERS = 8,
};

static int compare_names(gconstpointer a, gconstpointer b) {
  return strverscmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *ltn_folder_list(const char *folder) {
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  for (const char *name; dir && (name = g_dir_read_name(dir));)
    if (name[0] != '.')
      g_ptr_array_add(names, g_strdup(name));
  g_ptr_array_sort(names, compare_names);
  return names;
}

static int remove_entry(const char *path, const struct stat *entry, int kind, struct FTW *walk) {
  g_remove(path);
  return 0;
}

void ltn_folder_remove(const char *path) {
  nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

gint64 ltn_folder_size(const char *path) {
  GStatBuf entry;
  if (g_lstat(path, &entry) != 0)
    return 0;
  gint64 size = MAX(entry.st_size, BLOCK_BYTES);
  g_autoptr(GDir) dir = S_ISDIR(entry.st_mode) ? g_dir_open(path, 0, NULL) : NULL;
  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    g_autofree char *inner = g_build_filename(path, name, NULL);
    size += ltn_folder_size(inner);
  }
  return size;
}

double ltn_folder_age(const char *path) {
  GStatBuf entry;
  if (g_lstat(path, &entry) != 0)
    return 0;
  return (double)g_get_real_time() / G_USEC_PER_SEC - (double)entry.st_mtim.tv_sec -
         (double)entry.st_mtim.tv_nsec / 1e9;
}
