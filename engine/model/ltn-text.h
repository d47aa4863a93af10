/* Text as people save and type it: files, numbers in any locale, and misspelt names. */
#pragma once

#include "ltn-error.h"

/* Reads a text file as UTF-8 without a byte-order mark. UTF-16 with a mark is converted; other
 * bytes that are not UTF-8 become U+FFFD if @lenient, and are otherwise an error. */
char *ltn_text_read(const char *path, gboolean lenient, GError **error);

/* Replaces the file whole or not at all, and keeps its mode. */
gboolean ltn_text_write(const char *path, const char *text, GError **error);

/* One name for all the ways of reaching a file's folder. The file need not exist. */
char *ltn_path_identity(const char *path);

/* The same, but through a link too: what writing to @path would replace. */
char *ltn_path_target(const char *path);

/* Whether the two have one target. @other may be NULL, which has none. */
gboolean ltn_path_same_target(const char *path, const char *other);

/* Appends the shortest decimal that reads back as @number, whatever the locale. */
void ltn_text_append_number(GString *text, double number);

/* Reads all of @text as one finite number, whatever the locale. */
gboolean ltn_text_to_number(const char *text, double *number);

/* The end of a message about the unknown @name, given the names (strings) that are known:
 * "; did you mean 'sigma'?", a short list of them, or nothing. */
char *ltn_text_suggest(const char *name, const GPtrArray *known);
