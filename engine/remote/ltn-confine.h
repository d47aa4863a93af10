/* Confines a worker process, for good. docs/security.md says what that promises. The order is:
 * ltn_confine_files() before any thread exists; start GL and wait for a first reply; then
 * ltn_confine_calls(); and only then touch what a client sent. */
#pragma once

#include "ltn-error.h"

typedef struct {
  gint64 memory;     /* Bytes, or 0 for no limit. */
  gint64 file_bytes; /* In one file that it writes, or 0 for no limit. */
  /* Files and folders beside the system's libraries and GPUs. Each list may be NULL, and what is
   * missing is passed over. */
  const char *const *readable;
  const char *const *writable;
} LtnConfinement;

/* Whether this kernel and build can confine. If not, the error says what is lacking. */
gboolean ltn_confine_check(GError **error);

/* Resource limits, no privileges, and Landlock. */
gboolean ltn_confine_files(const LtnConfinement *confinement, GError **error);

/* A seccomp filter on all threads: no socket, program, process, or change of a file's mode. */
gboolean ltn_confine_calls(GError **error);

/* A launcher that passes on only those variables that libraries and GPU drivers need. */
GSubprocessLauncher *ltn_confine_launcher(GSubprocessFlags flags);
