/* What reading and writing files have in common. */
#pragma once

#include "ltn-error.h"

#include <sys/stat.h>

/* Fails with "PATH: cannot ACTION: " and the words for errno. */
gboolean ltn_file_fail(GError **error, const char *path, const char *action);

/* Waits until @fd is ready for @condition. */
gboolean ltn_file_wait(int fd, GIOCondition condition, GCancellable *cancellable, GError **error);

/* A set of files, which knows each under any of its names. */
typedef GHashTable LtnFileSet;
LtnFileSet *ltn_file_set_new(void);
void ltn_file_set_add(LtnFileSet *set, const struct stat *file);
gboolean ltn_file_set_has(LtnFileSet *set, const struct stat *file);

gboolean ltn_path_is_url(const char *path);

/* @path as messages show it: "-" becomes @standard, and a URL loses its password and query. */
char *ltn_path_display(const char *path, const char *standard);

/* In lower case and without the dot; empty if there is none. */
char *ltn_path_extension(const char *path);
