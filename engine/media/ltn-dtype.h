/* The number types of array files, and their conversion to and from the samples of a frame. */
#pragma once

#include "ltn-frame.h"

typedef struct {
  const char *name; /* NumPy's: "int16" */
  const char *code; /* "i2" */
  guint size;
  gboolean integer;
  double least, most; /* Of an integer. */
  long double (*load)(const void *from);
  void (*store)(void *to, double number); /* NULL if the type is only read. */
} LtnDtype;

/* The type with this name or code, or NULL. */
const LtnDtype *ltn_dtype_find(const char *word);

/* The type of a frame's own samples. */
const LtnDtype *ltn_dtype_of(LtnNumber number);

/* The samples that hold every integer from @least to @most, or floats if none do. */
LtnNumber ltn_number_for(double least, double most);

/* Converts @count numbers in the machine's byte order, each times @scale. What becomes an integer
 * is rounded and clamped, with NaN as 0. FALSE if a number was clamped, or if it became a float of
 * another value. */
gboolean ltn_dtype_convert(const LtnDtype *from_type, const void *from, double scale,
                           const LtnDtype *to_type, void *to, gsize count);
