/* NumPy's number types, and their conversion to and from the floats of a frame. */
#pragma once

#include <glib.h>

typedef struct {
  const char *name; /* "int16" */
  const char *code; /* "i2" */
  guint size;
  gboolean integer;
  double least, most; /* Of an integer. */
  long double (*load)(const void *from);
  void (*store)(void *to, double number); /* NULL if the type is only read. */
} LtnDtype;

/* The type with this name or code, or NULL. */
const LtnDtype *ltn_dtype_find(const char *word);

/* Converts @count aligned numbers in the machine's byte order. FALSE if any is too large for a
 * float to hold: exactly, for an integer, or at all. */
gboolean ltn_dtype_load(const LtnDtype *type, const void *from, float *to, gsize count);

/* Stores @count floats times @scale. Integers are rounded, with NaN as 0. FALSE if any was out of
 * the type's range, and so was clamped. */
gboolean ltn_dtype_store(const LtnDtype *type, const float *from, double scale, void *to,
                         gsize count);
