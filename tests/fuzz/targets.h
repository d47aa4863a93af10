/* The fuzz targets. Each takes any bytes, and aborts if a parser breaks a promise. None opens a
 * path, an address or a socket that the bytes name. */
#pragma once

#include "ltn-error.h"

typedef struct {
  const char *name;
  /* A zero byte follows @data. */
  void (*run)(const char *data, gsize size);
} Target;

/* The last has no name. */
extern const Target targets[];

/* Also makes GLib's warnings fatal. It exits if there is no such target. */
const Target *target_start(const char *name);
void target_run(const Target *target, const void *data, gsize size);

void fuzz_flow(const char *data, gsize size);
void fuzz_chain(const char *data, gsize size);
void fuzz_header(const char *data, gsize size);
void fuzz_glsl(const char *data, gsize size);
void fuzz_formula(const char *data, gsize size);
void fuzz_y4m(const char *data, gsize size);
void fuzz_pnm(const char *data, gsize size);
void fuzz_npy(const char *data, gsize size);
void fuzz_csv(const char *data, gsize size);
void fuzz_cube(const char *data, gsize size);
void fuzz_wire(const char *data, gsize size);
void fuzz_others(const char *data, gsize size);

/* A call either succeeds, or fails with a message. Gives @succeeded. */
static inline gboolean expect_outcome(gboolean succeeded, const GError *error) {
  if (succeeded)
    g_assert_no_error(error);
  else
    g_assert_true(error && error->message[0]);
  return succeeded;
}

/* Parses a closed flow and plans it, as a worker would. @formats and @wanted may be NULL. */
void plan_closed_flow(const char *text, const GArray *formats, const GArray *wanted);

/* The only files that there are. In @data, a form feed starts the line with the next one's name.
 * Gives what comes before the first, which lasts until the next call. */
const char *files_set(const char *data);
char *files_read(const char *name, GError **error);
