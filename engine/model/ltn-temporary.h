/* Hidden files and folders that stand beside a result until it is whole. Any thread may call these.
 */
#pragma once

#include "ltn-error.h"

/* A template in @folder for g_mkstemp() or g_mkdtemp(). The name tells which process made it, and
 * the first call for a folder removes what killed processes have left there. */
char *ltn_temporary_template(const char *folder);

/* Gives @path the contents @text and the @mode, whole or not at all, and waits for the disk. With
 * @keep, a file that is already there stays as it is. */
gboolean ltn_temporary_write(const char *path, const char *text, int mode, gboolean keep,
                             GError **error);
