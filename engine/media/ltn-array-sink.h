/* What the sinks of arrays share: joining blocks, and converting numbers. A kind of array is a
 * struct that starts with an LtnArraySink. */
#pragma once

#include "ltn-dtype.h"
#include "ltn-sink-private.h"

typedef struct LtnArraySink LtnArraySink;

/* Writes @count numbers of the sink's type, which it may change. */
typedef gboolean (*LtnArrayPut)(LtnArraySink *array, void *numbers, gsize count, GError **error);

struct LtnArraySink {
  LtnSink sink;
  gboolean joins; /* Its frames are the blocks of one array. */
  gint64 rows;    /* Written so far. The elements of a 1-D array count as rows. */
  gsize row_numbers;

  /* The kind sets these, after ltn_array_sink_start(). */
  const LtnDtype *type;
  double scale;
  LtnArrayPut put; /* NULL to write their bytes. */

  gboolean clamped;
  gboolean clipped; /* A picture went well outside 0 to 1. */
};

/* Sets the format, with @channels unless the parameter says otherwise, and a scale of 1. */
void ltn_array_sink_start(LtnArraySink *array, guint channels);

/* The wire's channels, but where a unit has made four of an array's fewer unasked, those. */
guint ltn_array_sink_own_channels(const LtnSink *sink);

/* Sets the type that `dtype` asks for, or else the wire's, and the scale of a picture in it. */
void ltn_array_sink_choose_type(LtnArraySink *array);

/* Writes the rows of @frame that are not padding or overlap. */
gboolean ltn_array_sink_write(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp,
                              GError **error);

/* Warns of what was clamped. */
gboolean ltn_array_sink_finish(LtnSink *sink, GError **error);

/* Writes @header over the start of the file. */
gboolean ltn_array_sink_rewrite(LtnArraySink *array, const GString *header, GError **error);
