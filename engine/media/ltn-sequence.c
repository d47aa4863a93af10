/* The names of numbered sequences. */
#include "ltn-sequence.h"

#include "ltn-file.h"

typedef struct {
  const char *name;        /* The last part of the path. */
  const char *start, *end; /* Of the %d. */
  int digits;
} Field;

static gboolean find_field(const char *path, Field *field) {
  const char *slash = strrchr(path, '/');
  field->name = slash ? slash + 1 : path;
  for (const char *at = field->name; (at = strchr(at, '%')); at++) {
    gsize length = strspn(at + 1, "0123456789");
    if (at[1 + length] != 'd' || (length > 0 && (at[1] != '0' || length < 2 || length > 3)))
      continue;
    field->start = at;
    field->end = at + length + 2;
    field->digits = g_ascii_strtoll(at + 1, NULL, 10);
    return TRUE;
  }
  return FALSE;
}

gboolean ltn_path_is_sequence(const char *path) {
  return !ltn_path_is_url(path) && find_field(path, &(Field){0}) &&
         !g_file_test(path, G_FILE_TEST_EXISTS);
}

const char *ltn_sequence_field(const char *pattern) {
  Field field;
  return find_field(pattern, &field) ? field.start : pattern;
}

char *ltn_sequence_path(const char *pattern, gint64 number) {
  Field field;
  g_return_val_if_fail(find_field(pattern, &field), NULL);
  return g_strdup_printf("%.*s%0*" G_GINT64_FORMAT "%s", (int)(field.start - pattern), pattern,
                         field.digits, number, field.end);
}

static int compare_numbers(gconstpointer a, gconstpointer b) {
  gint64 left = *(const gint64 *)a, right = *(const gint64 *)b;
  return (left > right) - (left < right);
}

/* The number that gives @name, or -1. */
static gint64 number_of(const Field *field, const char *name) {
  gsize before = field->start - field->name, around = before + strlen(field->end);
  if (strlen(name) <= around)
    return -1;
  g_autofree char *digits = g_strndup(name + before, strlen(name) - around);
  gint64 number;
  if (!g_ascii_string_to_signed(digits, 10, 0, G_MAXINT64, &number, NULL))
    return -1;
  g_autofree char *spelled = ltn_sequence_path(field->name, number);
  return g_str_equal(spelled, name) ? number : -1;
}

GArray *ltn_sequence_list(const char *pattern, GError **error) {
  Field field;
  g_return_val_if_fail(find_field(pattern, &field), NULL);
  g_autofree char *folder = g_path_get_dirname(pattern);
  g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
  if (!listing)
    return NULL;
  GArray *numbers = g_array_new(FALSE, FALSE, sizeof(gint64));
  for (const char *name; (name = g_dir_read_name(listing));) {
    gint64 number = number_of(&field, name);
    if (number >= 0)
      g_array_append_val(numbers, number);
  }
  g_array_sort(numbers, compare_numbers);
  return numbers;
}

GPtrArray *ltn_sequence_files(const char *path, GError **error) {
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GArray) numbers = ltn_path_is_sequence(path) ? ltn_sequence_list(path, NULL) : NULL;
  for (guint i = 0; numbers && i < numbers->len; i++)
    g_ptr_array_add(files, ltn_sequence_path(path, g_array_index(numbers, gint64, i)));
  if (files->len == 0)
    g_ptr_array_add(files, g_strdup(path));
  for (guint i = 0; i < files->len; i++) {
    struct stat file;
    if (stat(files->pdata[i], &file) != 0)
      ltn_file_fail(error, files->pdata[i], "read it");
    else if (!S_ISREG(file.st_mode))
      ltn_set_error(error, LTN_ERROR_INVALID, LTN_IN_FILE(files->pdata[i]),
                    "it is not a regular file");
    else
      continue;
    return NULL;
  }
  return g_steal_pointer(&files);
}
