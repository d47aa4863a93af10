/* The bytes of a file or a pipe, with a look ahead. Large reads go straight to their place.
 *
 * A failure to read looks like the end, and is kept: so a parser needs only one way to stop, and
 * whoever called it asks ltn_input_check() for the true cause. */
#pragma once

#include "ltn-file.h"

#include <stdio.h>

#define LTN_BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
  /* Bytes that are fetched at a time to look ahead. */
  LTN_INPUT_AHEAD = 4096
};

typedef struct LtnInput LtnInput;

/* "-" is standard input. @cancellable must outlive it. */
LtnInput *ltn_input_open(const char *path, GCancellable *cancellable, GError **error);
void ltn_input_free(LtnInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnInput, ltn_input_free)

const struct stat *ltn_input_file(const LtnInput *input);

/* The length of a named file, in which it can seek, or -1. */
gint64 ltn_input_size(const LtnInput *input);
gint64 ltn_input_tell(const LtnInput *input);
void ltn_input_seek(LtnInput *input, gint64 position);

/* Reads from a named file without moving. FALSE unless all of @size is there. */
gboolean ltn_input_read_at(LtnInput *input, gint64 position, void *data, gsize size);

/* Shows the next @size bytes, which it keeps in memory, or NULL if the input ends before them. */
const guint8 *ltn_input_peek(LtnInput *input, gsize size);

/* These look @offset bytes ahead, and no further than they must. The first is -1 past the end. */
int ltn_input_peek_byte(LtnInput *input, gsize offset);
gboolean ltn_input_has_at(LtnInput *input, gsize offset, const char *text);
gboolean ltn_input_starts_with(LtnInput *input, const char *text);

/* The next byte, or -1 at the end. */
int ltn_input_byte(LtnInput *input);

/* Reads what is at hand, up to @size, waiting only for the first byte. 0 is the end. */
gsize ltn_input_read_some(LtnInput *input, void *data, gsize size);

/* FALSE unless all of @size came. */
gboolean ltn_input_read(LtnInput *input, void *data, gsize size);

/* FALSE if a named file has fewer than @size bytes left. */
gboolean ltn_input_may_hold(const LtnInput *input, double size);

/* Reads a line without its end. FALSE if the input or @size ends first. */
gboolean ltn_input_line(LtnInput *input, char *line, gsize size);

/* A nameless file for what an input becomes, in memory if it is @small and otherwise in TMPDIR. */
FILE *ltn_scratch_open(gboolean small, GError **error);
gboolean ltn_scratch_write(FILE *scratch, const void *data, gsize size, GError **error);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* Goes on as if it had named the file @scratch, which the caller still closes, at @position. */
gboolean ltn_input_adopt(LtnInput *input, FILE *scratch, gint64 position, GError **error);

/* Reads a pipe to its end, so that it can seek in what was not yet taken. Positions stay. */
gboolean ltn_input_spool(LtnInput *input, GError **error);

/* Another descriptor of a named input, for pread(), or -1. */
int ltn_input_duplicate(const LtnInput *input);

/* A path by which a library can open a named or spooled input. */
char *ltn_input_path(const LtnInput *input);

/* FALSE if reading has failed or was interrupted. That error replaces any in *error. */
gboolean ltn_input_check(const LtnInput *input, GError **error);
