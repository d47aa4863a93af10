/* The names of numbered sequences: one %d or %0Nd in a file's own name. */
#pragma once

#include "ltn-error.h"

/* FALSE too if a file has that very name. */
gboolean ltn_path_is_sequence(const char *path);

/* Where the %d starts in @pattern; its start if it has none. */
const char *ltn_sequence_field(const char *pattern);

char *ltn_sequence_path(const char *pattern, gint64 number);

/* The numbers (gint64) of the files that exist, rising. */
GArray *ltn_sequence_list(const char *pattern, GError **error);

/* The paths of a sequence's files, or else @path alone. Each is a regular file; what is missing is
 * LTN_ERROR_IO. */
GPtrArray *ltn_sequence_files(const char *path, GError **error);
