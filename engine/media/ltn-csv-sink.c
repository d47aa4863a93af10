/* Writes numbers as text, a row to a line. */
#include "ltn-array-sink.h"
#include "ltn-csv-cell.h"
#include "ltn-text.h"

typedef struct {
  LtnArraySink array;
  char separator;
  gsize line_numbers;
  gsize column;
} CsvSink;

static gboolean recognize(const char *extension) {
  return g_str_equal(extension, "csv") || g_str_equal(extension, "tsv");
}

static void append_number(const LtnDtype *type, const void *number, GString *text) {
  if (type->integer)
    g_string_append_printf(text, "%" G_GINT64_FORMAT, (gint64)type->load(number));
  else if (type->size == sizeof(float))
    ltn_cell_append_float(text, *(const float *)number);
  else
    ltn_text_append_number(text, *(const double *)number);
}

static gboolean put(LtnArraySink *array, void *numbers, gsize count, GError **error) {
  CsvSink *self = (CsvSink *)array;
  g_autoptr(GString) text = g_string_new(NULL);
  for (gsize i = 0; i < count; i++) {
    append_number(array->type, (guint8 *)numbers + i * array->type->size, text);
    self->column = (self->column + 1) % self->line_numbers;
    g_string_append_c(text, self->column ? self->separator : '\n');
  }
  return ltn_output_write(array->sink.output, text->str, text->len, error);
}

/* A 1-D array is a column, unless it was read from a row or is one frame of many. */
static gboolean open_sink(LtnSink *sink, GError **error) {
  CsvSink *self = (CsvSink *)sink;
  LtnArraySink *array = &self->array;
  ltn_array_sink_start(array, ltn_array_sink_own_channels(sink));
  ltn_array_sink_choose_type(array);
  array->put = put;
  self->separator = g_str_equal(sink->extension, "tsv") ? '\t' : ',';
  const LtnFileFacts *facts = &sink->input.wire.origin.file;
  self->line_numbers = array->row_numbers;
  if (sink->format.length && (facts->across || (sink->input.moving && !array->joins)))
    self->line_numbers *= array->joins ? facts->total : sink->format.length;
  return TRUE;
}

const LtnSinkClass ltn_csv_sink = {.size = sizeof(CsvSink),
                                   .recognize = recognize,
                                   .arrays = TRUE,
                                   .open = open_sink,
                                   .write = ltn_array_sink_write,
                                   .finish = ltn_array_sink_finish};
