/* The store's folders, its lock, its quota and its expiry. */
#include "ltn-store.h"

#include "ltn-file.h"
#include "ltn-folder.h"
#include "ltn-needs.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#define FORMAT "1\n"

enum {
  SECONDS_A_DAY = 24 * 60 * 60,
};

static char *path_of(const char *name) {
  return g_build_filename(g_get_user_state_dir(), "lateen", "store", name, NULL);
}

static gboolean check_format(GError **error) {
  g_autofree char *path = path_of("format"), *folder = path_of(NULL), *format = NULL;
  if (g_mkdir_with_parents(folder, 0700) != 0)
    return ltn_file_fail(error, folder, "make the store");
  if (!g_file_get_contents(path, &format, NULL, NULL))
    return g_file_set_contents(path, FORMAT, -1, error);
  return g_str_equal(format, FORMAT) ||
         ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "the server's store has a format that this Lateen does not know; its owner must "
                  "upgrade Lateen, or remove the store");
}

LtnStore *ltn_store_open(const LtnHostOptions *options, const char *user, GError **error) {
  if (!check_format(error))
    return NULL;
  g_autofree char *escaped = g_uri_escape_string(user, NULL, FALSE);
  g_autofree char *name =
      options->stdio ? g_strdup("login") : g_strconcat("users/@", escaped, NULL);
  g_autoptr(LtnStore) store = g_new(LtnStore, 1);
  *store = (LtnStore){path_of(name), g_strdup(user), options->quota,
                      options->keep_days * SECONDS_A_DAY, -1};
  g_autofree char *files = ltn_store_file_path(store, NULL),
                  *jobs = ltn_store_job_path(store, NULL, NULL);
  g_autofree char *lock = g_build_filename(store->folder, "lock", NULL);
  if (g_mkdir_with_parents(files, 0700) == 0 && g_mkdir_with_parents(jobs, 0700) == 0)
    store->lock = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  return store->lock >= 0 || ltn_file_fail(error, NULL, "open the server's store")
             ? g_steal_pointer(&store)
             : NULL;
}

void ltn_store_free(LtnStore *store) {
  if (store->lock >= 0)
    close(store->lock);
  g_free(store->folder);
  g_free(store->user);
  g_free(store);
}

gboolean ltn_store_fail_to_write(GError **error) {
  return ltn_file_fail(error, NULL, "write in the server's store");
}

GPtrArray *ltn_store_users(void) {
  g_autofree char *folder = path_of("users");
  g_autoptr(GPtrArray) names = ltn_folder_list(folder);
  GPtrArray *users = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    char *user = name[0] == '@' ? g_uri_unescape_string(name + 1, NULL) : NULL;
    if (user)
      g_ptr_array_add(users, user);
  }
  return users;
}

LtnStoreLock *ltn_store_lock(LtnStore *store) {
  while (flock(store->lock, LOCK_EX) != 0 && errno == EINTR)
    continue;
  return store;
}

void ltn_store_unlock(LtnStoreLock *lock) {
  flock(lock->lock, LOCK_UN);
}

/* Something that could be removed. */
typedef struct {
  char *path;
  double age;
} Leftover;

static void clear_leftover(gpointer leftover) {
  g_free(((Leftover *)leftover)->path);
}

static int compare_ages(gconstpointer a, gconstpointer b) {
  double first = ((const Leftover *)a)->age, second = ((const Leftover *)b)->age;
  return (first < second) - (first > second);
}

static void add_leftover(GArray *leftovers, char *path) {
  Leftover leftover = {path, ltn_folder_age(path)};
  g_array_append_val(leftovers, leftover);
}

static void note_needed(const LtnStore *store, const LtnReport *report, GHashTable *needed) {
  g_autoptr(GArray) pending = ltn_report_pending(report);
  g_autoptr(LtnJobOrder) order =
      pending->len > 0 ? ltn_store_order(store, report->job, NULL) : NULL;
  g_array_prepend_val(pending, (LtnMark){0});
  for (guint i = 0; order && i < pending->len; i++) {
    const GPtrArray *files = ltn_job_order_files(order, g_array_index(pending, LtnMark, i).task);
    for (guint f = 0; f < files->len; f++)
      g_hash_table_add(needed, g_strdup(((LtnJobFile *)files->pdata[f])->digest));
  }
}

static GArray *list_leftovers(const LtnStore *store, const char *spared) {
  GArray *leftovers = ltn_list_new(Leftover);
  g_array_set_clear_func(leftovers, clear_leftover);
  g_autoptr(GHashTable) needed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) jobs = ltn_store_jobs(store);
  for (guint i = 0; i < jobs->len; i++) {
    const char *id = jobs->pdata[i];
    g_autoptr(LtnReport) report = ltn_store_report(store, id, NULL);
    if (report)
      note_needed(store, report, needed);
    if (report && (report->fetched || report->canceled) && g_strcmp0(id, spared) != 0 &&
        !ltn_store_is_claimed(store, id))
      add_leftover(leftovers, ltn_store_job_path(store, id, NULL));
  }
  g_autofree char *folder = ltn_store_file_path(store, NULL);
  g_autoptr(GPtrArray) files = ltn_folder_list(folder);
  for (guint i = 0; i < files->len; i++) {
    g_autofree char *digest = g_strndup(files->pdata[i], LTN_DIGEST_SIZE - 1);
    if (!g_hash_table_contains(needed, digest))
      add_leftover(leftovers, ltn_store_file_path(store, files->pdata[i]));
  }
  g_array_sort(leftovers, compare_ages);
  return leftovers;
}

/* What has been set aside for an upload and has not come yet. */
static gint64 promised_at(const char *path) {
  const char *size =
      g_str_has_suffix(path, ".part") ? strrchr(path, '/') + 1 + LTN_DIGEST_SIZE : NULL;
  return size ? MAX(g_ascii_strtoll(size, NULL, 10) - ltn_folder_size(path), 0) : 0;
}

static gint64 count_used(const LtnStore *store) {
  gint64 used = ltn_folder_size(store->folder);
  g_autofree char *folder = ltn_store_file_path(store, NULL);
  g_autoptr(GPtrArray) files = ltn_folder_list(folder);
  for (guint i = 0; i < files->len; i++) {
    g_autofree char *path = ltn_store_file_path(store, files->pdata[i]);
    used += strlen(files->pdata[i]) > LTN_DIGEST_SIZE ? promised_at(path) : 0;
  }
  return used;
}

/* A job that is half removed is under a hidden name, where the next removal finishes it. */
static void remove_whole(const LtnStore *store, const char *path) {
  g_autofree char *gone = g_build_filename(store->folder, ".gone", NULL);
  ltn_folder_remove(gone);
  if (g_rename(path, gone) != 0)
    return;
  /* An upload may still have a file open, which would keep its blocks. A folder refuses this. */
  G_GNUC_UNUSED int status = truncate(gone, 0);
  ltn_folder_remove(gone);
}

static gint64 size_of(const Leftover *leftover) {
  return ltn_folder_size(leftover->path) + promised_at(leftover->path);
}

gboolean ltn_store_make_room(LtnStore *store, gint64 bytes, const char *spared, GError **error) {
  gint64 excess = count_used(store) + bytes - store->quota, spare = 0;
  if (excess <= 0)
    return TRUE;
  g_autoptr(GArray) leftovers = list_leftovers(store, spared);
  guint count = 0;
  while (count < leftovers->len && spare < excess)
    spare += size_of(&g_array_index(leftovers, Leftover, count++));
  if (spare < excess) {
    g_autofree char *quota = ltn_memory_to_string(store->quota),
                    *lack = ltn_memory_to_string(excess - spare);
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                    "your quota of %s on the server is short by %s; fetch or cancel earlier jobs, "
                    "or ask its owner for a larger --quota",
                    quota, lack);
  }
  for (guint i = 0; i < count; i++)
    remove_whole(store, g_array_index(leftovers, Leftover, i).path);
  return TRUE;
}

void ltn_store_expire(LtnStore *store) {
  g_autoptr(GPtrArray) jobs = ltn_store_jobs(store);
  for (guint i = 0; i < jobs->len; i++) {
    g_autofree char *folder = ltn_store_job_path(store, jobs->pdata[i], NULL);
    if (ltn_folder_age(folder) > store->keep_seconds &&
        !ltn_store_is_claimed(store, jobs->pdata[i]))
      remove_whole(store, folder);
  }
  g_autoptr(GArray) leftovers = list_leftovers(store, NULL);
  for (guint i = 0; i < leftovers->len; i++)
    if (g_array_index(leftovers, Leftover, i).age > store->keep_seconds)
      remove_whole(store, g_array_index(leftovers, Leftover, i).path);
}
