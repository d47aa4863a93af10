/* Text files, numbers and spelling. */
#include "ltn-text.h"

#include "ltn-limits.h"
#include "ltn-temporary.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>

enum {
  MOST_NAMES_LISTED = 12,
  LONGEST_NAME_COMPARED = 64,
};

static GString *read_bytes(const char *path, GError **error) {
  FILE *file = g_fopen(path, "rbe");
  if (!file) {
    ltn_set_error(error, LTN_ERROR_IO, LTN_IN_FILE(path), "cannot open it: %s", g_strerror(errno));
    return NULL;
  }
  g_autoptr(GString) bytes = g_string_new(NULL);
  char block[1 << 14];
  size_t count;
  while (bytes->len <= LTN_MAX_TEXT_BYTES && (count = fread(block, 1, sizeof block, file)) > 0)
    g_string_append_len(bytes, block, (gssize)count);
  int failure = ferror(file) ? errno : 0;
  fclose(file);

  if (failure)
    ltn_set_error(error, LTN_ERROR_IO, LTN_IN_FILE(path), "cannot read it: %s",
                  g_strerror(failure));
  else if (bytes->len > LTN_MAX_TEXT_BYTES)
    ltn_set_error(error, LTN_ERROR_LIMIT, LTN_IN_FILE(path),
                  "a flow or shader may have at most %d MiB", LTN_MAX_TEXT_BYTES >> 20);
  else
    return g_steal_pointer(&bytes);
  return NULL;
}

static int line_at(const char *start, const char *at) {
  int line = 1;
  for (; start < at; start++)
    line += *start == '\n';
  return line;
}

char *ltn_text_read(const char *path, gboolean lenient, GError **error) {
  g_autoptr(GString) bytes = read_bytes(path, error);
  if (!bytes)
    return NULL;
  if (g_str_has_prefix(bytes->str, "\xff\xfe") || g_str_has_prefix(bytes->str, "\xfe\xff")) {
    char *text = g_convert(bytes->str, (gssize)bytes->len, "UTF-8", "UTF-16", NULL, NULL, error);
    ltn_error_locate(error, LTN_IN_FILE(path));
    return text;
  }
  if (g_str_has_prefix(bytes->str, "\xef\xbb\xbf"))
    g_string_erase(bytes, 0, 3);
  while (bytes->len > 0 && bytes->str[bytes->len - 1] == '\0')
    g_string_truncate(bytes, bytes->len - 1);

  const char *bad = NULL;
  if (strlen(bytes->str) < bytes->len)
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_IN_FILE(path), "this is not a text file");
  else if (!lenient && !g_utf8_validate(bytes->str, -1, &bad))
    ltn_set_error(error, LTN_ERROR_INVALID, (LtnPlace){path, line_at(bytes->str, bad)},
                  "this text is not UTF-8; save the file as UTF-8");
  else
    return g_utf8_make_valid(bytes->str, -1);
  return NULL;
}

gboolean ltn_text_write(const char *path, const char *text, GError **error) {
  /* A link is kept, and what it points to is replaced. */
  g_autofree char *target = realpath(path, NULL);
  GStatBuf old;
  int mode = g_stat(path, &old) == 0 ? (int)(old.st_mode & 0777) : 0666;
  return ltn_temporary_write(target ? target : path, text, mode, FALSE, error);
}

char *ltn_path_identity(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
  g_autofree char *real = realpath(folder, NULL);
  return real ? g_build_filename(real, name, NULL) : g_strdup(path);
}

char *ltn_path_target(const char *path) {
  char *real = realpath(path, NULL);
  return real ? real : ltn_path_identity(path);
}

gboolean ltn_path_same_target(const char *path, const char *other) {
  g_autofree char *first = ltn_path_target(path), *second = other ? ltn_path_target(other) : NULL;
  return g_strcmp0(first, second) == 0;
}

void ltn_text_append_number(GString *text, double number) {
  static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  for (guint i = 0; i < G_N_ELEMENTS(formats); i++)
    if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, formats[i], number), NULL) == number)
      break;
  g_string_append(text, digits);
}

gboolean ltn_text_to_number(const char *text, double *number) {
  char *end = NULL;
  *number = g_ascii_strtod(text, &end);
  if (end == text)
    return FALSE;
  while (g_ascii_isspace(*end))
    end++;
  return *end == '\0' && isfinite(*number);
}

/* Insertions, deletions, changes and swaps of neighbors, without regard to case. */
static guint edit_distance(const char *a, const char *b) {
  gsize m = strlen(a), n = strlen(b);
  if (m > LONGEST_NAME_COMPARED || n > LONGEST_NAME_COMPARED)
    return G_MAXUINT;
  guint cost[LONGEST_NAME_COMPARED + 1][LONGEST_NAME_COMPARED + 1];
  for (gsize i = 0; i <= m; i++) {
    for (gsize j = 0; j <= n; j++) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      guint change = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
      guint gap = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
      cost[i][j] = MIN(gap, cost[i - 1][j - 1] + change);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost[m][n];
}

static const char *nearest_name(const char *name, const GPtrArray *known) {
  const char *nearest = NULL;
  guint too_far = MAX(2, (strlen(name) + 5) / 3), least = too_far;
  for (guint i = 0; i < known->len; i++) {
    guint distance = edit_distance(name, known->pdata[i]);
    /* A part of a name, as "blur" is of "gaussian-blur", is the weakest match. */
    if (strlen(name) > 2 && strstr(known->pdata[i], name))
      distance = MIN(distance, too_far - 1);
    if (distance < least) {
      least = distance;
      nearest = known->pdata[i];
    }
  }
  return nearest;
}

char *ltn_text_suggest(const char *name, const GPtrArray *known) {
  const char *nearest = name[0] ? nearest_name(name, known) : NULL;
  if (nearest)
    return g_strdup_printf("; did you mean '%s'?", nearest);
  GString *list = g_string_new(NULL);
  for (guint i = 0; known->len <= MOST_NAMES_LISTED && i < known->len; i++)
    g_string_append_printf(list, "%s'%s'", i ? ", " : "; choose from ", (char *)known->pdata[i]);
  return g_string_free(list, FALSE);
}
