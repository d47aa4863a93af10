/* Folders of small files that only their owner may read, one secret to a file. */
#pragma once

#include "ltn-error.h"

/* The folder lateen/@name in the user's settings. */
char *ltn_secret_folder(const char *name);

/* The names in @folder that pass ltn_check_name(), sorted. It need not exist. */
GPtrArray *ltn_secret_list(const char *folder, GError **error);

/* The text without white space around it. A missing file is G_FILE_ERROR_NOENT. */
char *ltn_secret_read(const char *folder, const char *name, GError **error);

/* Writes it whole or not at all, with mode 0600. Without @replace, a file that exists is kept. */
gboolean ltn_secret_write(const char *folder, const char *name, const char *text, gboolean replace,
                          GError **error);

/* @what is "server" or "user", for the error. */
gboolean ltn_secret_remove(const char *folder, const char *what, const char *name, GError **error);

/* Refuses a name of a server or a user (@what) that is not up to 64 letters, digits, - _ and . */
gboolean ltn_check_name(const char *what, const char *name, GError **error);
