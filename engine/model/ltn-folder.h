/* Folders of the program's own. None of these follows a link. */
#pragma once

#include <glib.h>

/* The names in @folder that are not hidden, with numbers in their order; none if it is missing. */
GPtrArray *ltn_folder_list(const char *folder);

/* Removes a file, or a folder with all that is in it, as far as it can. */
void ltn_folder_remove(const char *path);

/* The bytes in a file, or in all that is under a folder. Each entry counts as a block at least. */
gint64 ltn_folder_size(const char *path);

/* The seconds since @path was modified, or 0 if it is missing. */
double ltn_folder_age(const char *path);
