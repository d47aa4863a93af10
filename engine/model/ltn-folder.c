/* Lists, measures and removes folders. */
#include "ltn-folder.h"

#include <fts.h>
#include <glib/gstdio.h>

enum {
  BLOCK_BYTES = 4096,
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

/* Unlike nftw(), this takes no stack for each level, whoever has made the levels. */
static FTS *open_walk(const char *path) {
  return fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FTS, fts_close)

void ltn_folder_remove(const char *path) {
  g_autoptr(FTS) walk = open_walk(path);
  for (const FTSENT *entry; walk && (entry = fts_read(walk));)
    if (entry->fts_info != FTS_D)
      g_remove(entry->fts_path);
}

gint64 ltn_folder_size(const char *path) {
  g_autoptr(FTS) walk = open_walk(path);
  gint64 size = 0;
  for (const FTSENT *entry; walk && (entry = fts_read(walk));)
    if (entry->fts_info != FTS_DP && entry->fts_info != FTS_NS && entry->fts_info != FTS_ERR)
      size += MAX(entry->fts_statp->st_size, BLOCK_BYTES);
  return size;
}

double ltn_folder_age(const char *path) {
  GStatBuf entry;
  if (g_lstat(path, &entry) != 0)
    return 0;
  return (double)g_get_real_time() / G_USEC_PER_SEC - (double)entry.st_mtim.tv_sec -
         (double)entry.st_mtim.tv_nsec / 1e9;
}
