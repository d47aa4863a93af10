/* Exporting a flow: making one that holds the files that it needs, and that can still be edited. */
#pragma once

#include "ltn-library.h"

typedef struct {
  gboolean with_media;       /* Clips, pictures, arrays and sequences go inside too. */
  GCancellable *cancellable; /* May be NULL. */
  LtnWarnFunc warn;          /* Told of each source that stays outside. May be NULL. */
  gpointer warn_data;
} LtnExportOptions;

/* Writes @flow to @path, whole or not at all, with its shaders, includes, sub-flows, LUTs and
 * imported images inside. It refuses a flow that does not close, and never replaces a file that it
 * read. It blocks, on any thread that has @flow to itself. FALSE if it adds to @problems. */
gboolean ltn_export(const LtnFlow *flow, const char *path, const LtnExportOptions *options,
                    LtnProblems *problems);
