/* Where a sink's bytes go: a file that takes its name only when it is whole, or a device or a pipe.
 * Its errors name the path. */
#pragma once

#include "ltn-file.h"
#include "ltn-frame.h"

typedef struct LtnOutput LtnOutput;

/* Whether @path is "-", a device or a pipe, which is written directly. */
gboolean ltn_output_is_direct(const char *path);

/* With @in_place, a file has its final name from the first byte on. @cancellable must outlive it.
 */
LtnOutput *ltn_output_open(const char *path, gboolean in_place, GCancellable *cancellable,
                           GError **error);

/* Removes a file that does not have its final name. */
void ltn_output_free(LtnOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnOutput, ltn_output_free)

gboolean ltn_output_write(LtnOutput *output, const void *data, gsize size, GError **error);

/* Writes the rows of every plane, without their padding. */
gboolean ltn_output_write_frame(LtnOutput *output, const LtnFrame *frame, GError **error);

/* Where a file is until it has its final name; otherwise NULL. */
const char *ltn_output_hidden_path(const LtnOutput *output);

gboolean ltn_output_can_seek(const LtnOutput *output);

/* As lseek(). */
gint64 ltn_output_seek(LtnOutput *output, gint64 offset, int whence);

gboolean ltn_output_close(LtnOutput *output, GError **error);

/* Gives a file its final name. */
gboolean ltn_output_commit(LtnOutput *output, GError **error);
gboolean ltn_output_commit_all(const GPtrArray *outputs, GError **error);
