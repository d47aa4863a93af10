/* A name is .lateen-SYSTEM-PID-XXXXXX, where SYSTEM stands for the processes among which the number
 * PID has its meaning. */
#include "ltn-temporary.h"

#include "ltn-folder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>

#define NAME_PATTERN "^\\.lateen-([0-9a-f]{12})-([0-9]{1,9})-[0-9A-Za-z]{6}$"

enum {
  /* Whether another system's process lives cannot be asked, so its files stay for this long. */
  ABANDONED_SECONDS = 30 * 24 * 60 * 60,
  MOST_FOLDERS_REMEMBERED = 256,
};

static gpointer name_system(gpointer unused) {
  g_autofree char *boot = NULL, *space = g_file_read_link("/proc/self/ns/pid", NULL);
  g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
  g_autofree char *facts = boot && space ? g_strconcat(boot, space, NULL) : g_uuid_string_random();
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts, -1);
  return g_strdup_printf("%.12s", digest);
}

static const char *this_system(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, name_system, NULL);
}

static gboolean is_abandoned(const char *path, const GMatchInfo *name) {
  g_autofree char *system = g_match_info_fetch(name, 1), *pid = g_match_info_fetch(name, 2);
  GStatBuf entry;
  if (g_lstat(path, &entry) != 0 || entry.st_uid != geteuid())
    return FALSE;
  if (!g_str_equal(system, this_system()))
    return ltn_folder_age(path) > ABANDONED_SECONDS;
  return kill((pid_t)g_ascii_strtoll(pid, NULL, 10), 0) != 0 && errno == ESRCH;
}

static void sweep(const char *folder) {
  g_autoptr(GRegex) pattern = g_regex_new(NAME_PATTERN, G_REGEX_RAW, 0, NULL);
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    g_autoptr(GMatchInfo) match = NULL;
    if (name[0] != '.' || !g_regex_match(pattern, name, 0, &match))
      continue;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (is_abandoned(path, match))
      ltn_folder_remove(path);
  }
}

/* A sequence would otherwise list its folder for every picture. */
static gboolean is_first_visit(const char *folder) {
  static GMutex lock;
  static GHashTable *visited;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  visited = visited ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  if (g_hash_table_size(visited) > MOST_FOLDERS_REMEMBERED)
    g_hash_table_remove_all(visited);
  return g_hash_table_add(visited, g_strdup(folder));
}

char *ltn_temporary_template(const char *folder) {
  if (is_first_visit(folder))
    sweep(folder);
  g_autofree char *name = g_strdup_printf(".lateen-%s-%d-XXXXXX", this_system(), (int)getpid());
  return g_build_filename(folder, name, NULL);
}

static gboolean fill_and_close(int fd, const char *text) {
  gsize left = strlen(text);
  while (left > 0) {
    gssize done = write(fd, text, left);
    if (done < 0 && errno != EINTR)
      break;
    text += MAX(done, 0);
    left -= MAX(done, 0);
  }
  gboolean filled = left == 0 && fsync(fd) == 0;
  return close(fd) == 0 && filled;
}

/* Not every file system can, and the file is whole either way. */
static void sync_folder(const char *folder) {
  int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd >= 0) {
    fsync(fd);
    close(fd);
  }
}

gboolean ltn_temporary_write(const char *path, const char *text, int mode, gboolean keep,
                             GError **error) {
  g_autofree char *folder = g_path_get_dirname(path), *draft = ltn_temporary_template(folder);
  int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, mode);
  gboolean written = fd >= 0 && fill_and_close(fd, text) &&
                     (keep ? link(draft, path) == 0 || errno == EEXIST : rename(draft, path) == 0);
  if (!written)
    ltn_set_error(error, LTN_ERROR_IO, LTN_IN_FILE(path), "cannot write it: %s", g_strerror(errno));
  if (fd >= 0 && (keep || !written))
    g_unlink(draft);
  if (written)
    sync_folder(folder);
  return written;
}
