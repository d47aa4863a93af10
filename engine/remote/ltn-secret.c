/* Private files. */
#include "ltn-secret.h"

#include "ltn-temporary.h"
#include "ltn-text.h"

#include <errno.h>
#include <glib/gstdio.h>

char *ltn_secret_folder(const char *name) {
  return g_build_filename(g_get_user_config_dir(), "lateen", name, NULL);
}

/* The name is not repeated, since it may be an address that was given in the wrong place. */
gboolean ltn_check_name(const char *what, const char *name, GError **error) {
  return g_regex_match_simple("^[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}\\z", name, G_REGEX_RAW, 0) ||
         ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "a %s's name has up to 64 letters, digits, '_', '-' and '.', and starts with "
                  "none of the last two",
                  what);
}

static int compare_names(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *ltn_secret_list(const char *folder, GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  if (!g_file_test(folder, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&names);
  g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
  if (!listing)
    return NULL;
  for (const char *name; (name = g_dir_read_name(listing));)
    if (ltn_check_name("", name, NULL))
      g_ptr_array_add(names, g_strdup(name));
  g_ptr_array_sort(names, compare_names);
  return g_steal_pointer(&names);
}

char *ltn_secret_read(const char *folder, const char *name, GError **error) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  char *text = NULL;
  return g_file_get_contents(path, &text, NULL, error) ? g_strstrip(text) : NULL;
}

static gboolean fail_with_errno(const char *path, GError **error) {
  return ltn_fail(error, LTN_ERROR_IO, LTN_IN_FILE(path), "%s", g_strerror(errno));
}

gboolean ltn_secret_write(const char *folder, const char *name, const char *text, gboolean replace,
                          GError **error) {
  if (g_mkdir_with_parents(folder, 0700) != 0)
    return fail_with_errno(folder, error);
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *line = g_strconcat(text, "\n", NULL);
  /* By keeping the first, servers that start together agree on one secret. */
  return ltn_temporary_write(path, line, 0600, !replace, error);
}

gboolean ltn_secret_remove(const char *folder, const char *what, const char *name, GError **error) {
  if (!ltn_check_name(what, name, error))
    return FALSE;
  g_autofree char *path = g_build_filename(folder, name, NULL);
  if (g_unlink(path) == 0)
    return TRUE;
  if (errno != ENOENT)
    return fail_with_errno(path, error);
  g_autoptr(GPtrArray) names = ltn_secret_list(folder, NULL);
  g_autofree char *hint = names ? ltn_text_suggest(name, names) : g_strdup("");
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "there is no %s '%s'%s", what, name, hint);
}
