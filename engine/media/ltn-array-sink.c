/* Joins frames into the numbers of an array file. */
#include "ltn-array-sink.h"

#include "ltn-pixels.h"

#include <unistd.h>

enum {
  /* Converted and written at a time, unless one row of a frame has more. */
  PIECE_NUMBERS = 1 << 16
};

/* Filters and the conversion of video overshoot by this much as a matter of course. */
#define PICTURE_SLACK 0.01F

/* Along the axis that blocks cut. */
static gint64 extent_of(const LtnFormat *format) {
  return format->length ?: format->size.height;
}

void ltn_array_sink_start(LtnArraySink *array, guint channels) {
  LtnSink *sink = &array->sink;
  const LtnWire *wire = &sink->input.wire;
  LtnFormat *format = &sink->format;
  *format = ltn_sink_packed(
      sink, (guint)ltn_settings_number(&sink->settings, "channels") ?: channels, 32);
  format->array = TRUE;
  format->number = wire->number;
  format->length = wire->length;
  array->joins = sink->input.moving && wire->origin.file.total &&
                 extent_of(format) == extent_of(&wire->origin);
  array->row_numbers = (gsize)(format->length ? 1 : format->size.width) * format->channels;
  array->scale = 1;
}

guint ltn_array_sink_own_channels(const LtnSink *sink) {
  const LtnWire *wire = &sink->input.wire;
  return wire->origin.array && wire->channels == 4 ? wire->origin.channels : wire->channels;
}

void ltn_array_sink_choose_type(LtnArraySink *array) {
  const LtnWire *wire = &array->sink.input.wire;
  const LtnDtype *own = wire->direct ? ltn_dtype_find(wire->origin.dtype) : NULL;
  array->type = ltn_dtype_find(ltn_settings_text(&array->sink.settings, "dtype"))
                    ?: own && own->integer ? own
                                           : ltn_dtype_of(wire->number);
  gboolean picture = !wire->origin.array && wire->channels == 4 && wire->number == LTN_NUMBER_FLOAT;
  if (picture && array->type->code[0] == 'u' && array->type->size <= 2)
    array->scale = array->type->most;
}

static gboolean put_bytes(LtnArraySink *array, void *numbers, gsize count, GError **error) {
  return ltn_output_write(array->sink.output, numbers, count * array->type->size, error);
}

static gboolean scales_a_picture(const LtnArraySink *array) {
  return array->scale > 1 && array->scale == array->type->most;
}

static gboolean overshoots(const float *samples, gsize count) {
  for (gsize i = 0; i < count; i++)
    if (samples[i] < -PICTURE_SLACK || samples[i] > 1 + PICTURE_SLACK)
      return TRUE;
  return FALSE;
}

/* From number @at to @end, counted along the frame's rows. */
static gboolean write_span(LtnArraySink *array, const LtnFrame *frame, gsize at, gsize end,
                           GError **error) {
  const LtnDtype *own = ltn_dtype_of(frame->format.number);
  gsize across = (gsize)frame->format.size.width * frame->format.channels, held = 0;
  g_autofree guint8 *piece = g_malloc_n(MIN(end - at, PIECE_NUMBERS) + across, array->type->size);
  while (at < end) {
    gsize count = MIN(across - at % across, end - at);
    const float *samples = (const float *)ltn_frame_row(frame, 0, at / across) + at % across;
    array->clamped |= !ltn_dtype_convert(own, samples, array->scale, array->type,
                                         piece + held * array->type->size, count);
    array->clipped |= array->clamped && scales_a_picture(array) && overshoots(samples, count);
    at += count;
    held += count;
    if (held < PIECE_NUMBERS && at < end)
      continue;
    if (!(array->put ?: put_bytes)(array, piece, held, error))
      return FALSE;
    held = 0;
  }
  return TRUE;
}

gboolean ltn_array_sink_write(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp,
                              GError **error) {
  LtnArraySink *array = (LtnArraySink *)sink;
  const LtnFileFacts *facts = &sink->input.wire.origin.file;
  gint64 first = array->joins ? facts->overlap : 0, rows = extent_of(&sink->format) - 2 * first;
  if (array->joins)
    rows = CLAMP(facts->total - stamp->index * rows, 0, rows);
  array->rows += rows;
  return write_span(array, frame, first * array->row_numbers, (first + rows) * array->row_numbers,
                    error);
}

gboolean ltn_array_sink_finish(LtnSink *sink, GError **error) {
  const LtnArraySink *array = (LtnArraySink *)sink;
  if (array->clamped && array->scale == 1)
    ltn_media_warn(&sink->context, sink->name,
                   array->type->integer ? "values outside the range of %s were clamped to it"
                                        : "integers that %s cannot hold were rounded",
                   array->type->name);
  if (array->clipped)
    ltn_media_warn(&sink->context, sink->name,
                   "the picture's values outside 0 to 1 were clamped to the range of %s; "
                   "dtype=float32 keeps them",
                   array->type->name);
  return TRUE;
}

gboolean ltn_array_sink_rewrite(LtnArraySink *array, const GString *header, GError **error) {
  LtnOutput *output = array->sink.output;
  ltn_output_seek(output, 0, SEEK_SET);
  gboolean done = ltn_output_write(output, header->str, header->len, error);
  ltn_output_seek(output, 0, SEEK_END);
  return done;
}
