/* What the sources of arrays share: cutting a file's numbers into frames, and converting them. A
 * kind of array is a struct that starts with an LtnArraySource. */
#pragma once

#include "ltn-dtype.h"
#include "ltn-pool.h"
#include "ltn-source-private.h"

typedef struct LtnArraySource LtnArraySource;

/* Gives @count numbers of the file's type and byte order, from number @first in C order. These are
 * whole rows. FALSE with no error means that the file ends before them. */
typedef gboolean (*LtnArrayFetch)(LtnArraySource *array, gint64 first, gsize count, void *numbers,
                                  GError **error);

struct LtnArraySource {
  LtnSource source;

  /* The kind sets these. */
  gint64 frames; /* Along the file's own axis of frames, or 0 if it has none. */
  gint64 rows;
  gint64 columns; /* 0 in a 1-D array, whose elements count as rows. */
  guint channels;
  const LtnDtype *type;
  gboolean swapped;
  gboolean whole_numbers; /* The type is a float, but all its values are integers. */
  gboolean hushed;        /* Rounding is not, or no longer, to be told of. */
  double scale;           /* Above 0, the numbers become floats and are multiplied by it. */
  double bias;            /* Added to those floats. */
  LtnArrayFetch fetch;    /* NULL if they follow one another from where the input stands. */
  LtnFileFacts facts;     /* But for those of blocks. */

  gint64 start;
  gint64 block; /* Rows that are new in each frame. */
  LtnPool *pool;
};

/* Finishes the open, once the fields above are set. */
gboolean ltn_array_source_start(LtnArraySource *array, GError **error);

gboolean ltn_array_source_read(LtnSource *source, LtnFrame **frame, LtnStamp *stamp,
                               GError **error);
gboolean ltn_array_source_seek(LtnSource *source, gint64 index, GError **error);
void ltn_array_source_clear(LtnSource *source);

/* Makes do with the first @rows rows, counted through all frames, if the run salvages. */
gboolean ltn_array_source_cut(LtnArraySource *array, gint64 rows, GError **error);

/* Warns, once, that numbers of @type lose digits. */
void ltn_array_source_tell_of_rounding(LtnArraySource *array, const LtnDtype *type);
