/* Heat maps and small plots. */
#include "ltn-heat.h"

#include <math.h>

enum {
  STOPS = 5,
};

/* Brightness rises steadily along the first, and away from both ends of the second. */
static const guint8 ramps[2][STOPS][3] = {
    {{12, 10, 48}, {36, 76, 140}, {24, 148, 140}, {140, 204, 84}, {255, 244, 160}},
    {{16, 52, 128}, {84, 148, 216}, {244, 244, 240}, {236, 136, 80}, {148, 20, 28}},
};
static const guint8 nan_color[4] = {255, 0, 255, 255};
static const guint8 paper_color[4] = {27, 27, 31, 255};
static const guint8 ink_color[4] = {120, 174, 237, 255};

gboolean ltn_wire_is_data(const LtnWire *wire) {
  return wire->origin.array || wire->channels < 4 || wire->length > 0 ||
         wire->number != LTN_NUMBER_FLOAT;
}

double ltn_frame_number(const LtnFrame *frame, int x, int y, guint channel) {
  const guint8 *row = frame->planes[0] + y * frame->strides[0];
  gsize index = (gsize)x * frame->format.channels + channel;
  if (frame->format.depth == 8)
    return row[index] / 255.0;
  if (frame->format.number == LTN_NUMBER_INT)
    return ((const gint32 *)row)[index];
  if (frame->format.number == LTN_NUMBER_UINT)
    return ((const guint32 *)row)[index];
  return ((const float *)row)[index];
}

int ltn_frame_length(const LtnFrame *frame, const LtnWire *wire) {
  LtnSize size = frame->format.size;
  int all = size.width * size.height;
  if (wire->length > 0)
    return MIN(wire->length, all);
  return MIN(wire->size.width, wire->size.height) == 1 ? all : 0;
}

double ltn_frame_number_at(const LtnFrame *frame, int index, guint channel) {
  int width = frame->format.size.width;
  return ltn_frame_number(frame, index % width, index / width, channel);
}

LtnHeatScale ltn_heat_scale(const LtnFrame *frame, guint channel, int length) {
  LtnSize size = frame->format.size;
  LtnHeatScale scale = {INFINITY, -INFINITY};
  for (int y = 0, left = length ?: size.width * size.height; left > 0; y++, left -= size.width) {
    for (int x = 0; x < MIN(size.width, left); x++) {
      double number = ltn_frame_number(frame, x, y, channel);
      scale.nans += isnan(number) != 0;
      if (isfinite(number)) {
        scale.low = MIN(scale.low, number);
        scale.high = MAX(scale.high, number);
      }
    }
  }
  if (scale.low > scale.high)
    scale.low = scale.high = 0;
  /* A little undershoot does not make a field signed. */
  scale.diverges = MIN(-scale.low, scale.high) > (scale.high - scale.low) / 10;
  return scale;
}

void ltn_heat_color(const LtnHeatScale *scale, double number, guint8 *rgba) {
  if (isnan(number)) {
    memcpy(rgba, nan_color, sizeof nan_color);
    return;
  }
  double span = scale->high - scale->low;
  double part = scale->diverges ? 0.5 + number / (2 * MAX(-scale->low, scale->high))
                                : (number - scale->low) / (span > 0 ? span : 1);
  double place = CLAMP(part, 0, 1) * (STOPS - 1);
  int stop = MIN((int)place, STOPS - 2);
  const guint8 *from = ramps[scale->diverges][stop], *to = ramps[scale->diverges][stop + 1];
  for (guint c = 0; c < 3; c++)
    rgba[c] = (guint8)(from[c] + (to[c] - from[c]) * (place - stop) + 0.5);
  rgba[3] = 255;
}

gboolean ltn_frame_extent(const LtnFrame *frame, guint channel, int first, int end, double *low,
                          double *high) {
  gboolean has_gap = FALSE;
  *low = *high = NAN;
  for (int i = first; i < end; i++) {
    double number = ltn_frame_number_at(frame, i, channel);
    if (!isfinite(number)) {
      has_gap = TRUE;
      continue;
    }
    *low = *low < number ? *low : number;
    *high = *high > number ? *high : number;
  }
  return has_gap;
}

static guint8 *pixel_at(LtnFrame *picture, int x, int y) {
  return picture->planes[0] + y * picture->strides[0] + (gsize)4 * x;
}

static int part_of(int count, int place, int places) {
  return (int)((gint64)count * place / places);
}

/* Each column reaches to the first value of the next, so that the line has no breaks. */
static void plot(LtnFrame *picture, const LtnFrame *frame, int length, const LtnHeatScale *scale) {
  LtnSize size = picture->format.size;
  double span = scale->high - scale->low, middle = scale->low + span / 2;
  double gain = span > 0 ? 0.8 * size.height / span : 0;
  for (int x = 0; x < size.width; x++) {
    double low, high;
    int first = part_of(length, x, size.width), last = part_of(length, x + 1, size.width);
    gboolean has_gap = ltn_frame_extent(frame, 0, first, MIN(last + 1, length), &low, &high);
    for (int y = 0; y < size.height; y++) {
      double up = size.height / 2.0 - y;
      gboolean inked = up >= (low - middle) * gain - 1 && up <= (high - middle) * gain + 1;
      memcpy(pixel_at(picture, x, y), has_gap ? nan_color : inked ? ink_color : paper_color, 4);
    }
  }
}

static void map(LtnFrame *picture, const LtnFrame *frame, const LtnHeatScale *scale) {
  LtnSize to = picture->format.size, from = frame->format.size;
  for (int y = 0; y < to.height; y++)
    for (int x = 0; x < to.width; x++)
      ltn_heat_color(scale,
                     ltn_frame_number(frame, part_of(from.width, x, to.width),
                                      part_of(from.height, y, to.height), 0),
                     pixel_at(picture, x, y));
}

LtnSize ltn_wire_fit(const LtnWire *wire, LtnSize box) {
  LtnRatio aspect = wire->origin.aspect;
  double width = wire->size.width * (aspect.den > 0 ? (double)aspect.num / aspect.den : 1);
  double scale = MIN(box.width / width, (double)box.height / wire->size.height);
  return (LtnSize){(int)MAX(round(width * scale), 1),
                   (int)MAX(round(wire->size.height * scale), 1)};
}

LtnFrame *ltn_heat_thumbnail(const LtnFrame *frame, const LtnWire *wire, LtnSize box) {
  int length = ltn_frame_length(frame, wire);
  LtnFormat format = ltn_format_packed(length ? box : ltn_wire_fit(wire, box), 4, 8);
  LtnFrame *picture = ltn_frame_new(&format, NULL);
  LtnHeatScale scale = ltn_heat_scale(frame, 0, length);
  if (picture && length)
    plot(picture, frame, length, &scale);
  else if (picture)
    map(picture, frame, &scale);
  return picture;
}
