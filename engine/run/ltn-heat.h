/* Reads the numbers in a frame of 32-bit samples, and turns them into colors for people. */
#pragma once

#include "ltn-frame.h"

/* Whether the wire holds numbers, and not colors. */
gboolean ltn_wire_is_data(const LtnWire *wire);

/* One channel of the pixel in column @x and row @y, of a packed frame of 8 or 32 bits. Bytes count
 * from 0 to 1. */
double ltn_frame_number(const LtnFrame *frame, int x, int y, guint channel);

/* How many values it has in a row if it is 1-D, and otherwise 0. */
int ltn_frame_length(const LtnFrame *frame, const LtnWire *wire);

/* The value at @index of such a frame. */
double ltn_frame_number_at(const LtnFrame *frame, int index, guint channel);

/* What the colors of a heat map stand for. */
typedef struct {
  double low, high; /* The least and the greatest finite number, or both 0. */
  gint64 nans;
  /* The colors run from blue to red through white at 0, and not from dark to bright. */
  gboolean diverges;
} LtnHeatScale;

/* Of one channel of the first @length pixels, or for 0 of all. */
LtnHeatScale ltn_heat_scale(const LtnFrame *frame, guint channel, int length);

/* Writes 8-bit RGBA. NaN has a color that no number has. */
void ltn_heat_color(const LtnHeatScale *scale, double number, guint8 *rgba);

/* The least and the greatest finite value from @first and before @end of a 1-D frame, which are NaN
 * if there is none. Tells whether any value there is not finite. */
gboolean ltn_frame_extent(const LtnFrame *frame, guint channel, int first, int end, double *low,
                          double *high);

/* The largest size in square pixels that has the shape of the wire, and fits @box. */
LtnSize ltn_wire_fit(const LtnWire *wire, LtnSize box);

/* An 8-bit RGBA heat map of the first channel, or for 1-D a plot, that fits @box. */
LtnFrame *ltn_heat_thumbnail(const LtnFrame *frame, const LtnWire *wire, LtnSize box);
