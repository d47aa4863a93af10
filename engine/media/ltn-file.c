/* What reading and writing files have in common. */
#include "ltn-file.h"

#include <errno.h>

gboolean ltn_file_fail(GError **error, const char *path, const char *action) {
  const char *reason =
      errno == EPIPE ? "the program that was reading it has closed the pipe" : g_strerror(errno);
  return ltn_fail(error, LTN_ERROR_IO, LTN_IN_FILE(path), "cannot %s: %s", action, reason);
}

gboolean ltn_file_wait(int fd, GIOCondition condition, GCancellable *cancellable, GError **error) {
  GPollFD fds[2] = {{.fd = fd, .events = condition}};
  gboolean watched = g_cancellable_make_pollfd(cancellable, &fds[1]);
  while (g_poll(fds, watched ? 2 : 1, -1) < 0 && errno == EINTR)
    continue;
  if (watched)
    g_cancellable_release_fd(cancellable);
  return ltn_check_cancelled(cancellable, error);
}

static GBytes *identity(const struct stat *file) {
  guint64 numbers[] = {file->st_dev, file->st_ino};
  return g_bytes_new(numbers, sizeof numbers);
}

LtnFileSet *ltn_file_set_new(void) {
  return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

void ltn_file_set_add(LtnFileSet *set, const struct stat *file) {
  g_hash_table_add(set, identity(file));
}

gboolean ltn_file_set_has(LtnFileSet *set, const struct stat *file) {
  g_autoptr(GBytes) key = identity(file);
  return g_hash_table_contains(set, key);
}

gboolean ltn_path_is_url(const char *path) {
  g_autofree char *scheme = g_uri_parse_scheme(path);
  return scheme && g_str_has_prefix(path + strlen(scheme), "://");
}

char *ltn_path_display(const char *path, const char *standard) {
  if (!ltn_path_is_url(path))
    return g_strdup(g_str_equal(path, "-") ? standard : path);
  const char *host = strstr(path, "://") + 3;
  const char *at = memrchr(host, '@', strcspn(host, "/?"));
  const char *rest = at ? at + 1 : host;
  return g_strdup_printf("%.*s%.*s", (int)(host - path), path, (int)strcspn(rest, "?"), rest);
}

char *ltn_path_extension(const char *path) {
  const char *dot = strrchr(path, '.');
  return g_ascii_strdown(dot && !strchr(dot, '/') ? dot + 1 : "", -1);
}
