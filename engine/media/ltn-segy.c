/* Seismic traces in SEG-Y, read through segyio as a table with a row for each trace. */
#include "ltn-array-source.h"
#include "ltn-limits.h"

enum {
  TEXT_BYTES = 3200,
  HEAD_BYTES = 3600,
  FORMAT_AT = 3224,
  LAST_FORMAT = 16,
  EBCDIC_SPACE = 0x40,
  EBCDIC_C = 0xc3,
  EBCDIC_0 = 0xf0,
};

/* The format has no signature. Its text should start with "C 1", but is often blank or free. */
static gboolean is_text_header(const guint8 *text) {
  guint ascii = 0, spaces = 0, blanks = 0;
  for (guint i = 0; i < TEXT_BYTES; i++) {
    ascii += g_ascii_isprint(text[i]) || g_ascii_isspace(text[i]);
    spaces += text[i] == EBCDIC_SPACE;
    blanks += text[i] == 0;
  }
  gboolean ebcdic = text[0] == EBCDIC_C && (text[1] == EBCDIC_SPACE || text[1] == EBCDIC_0);
  gboolean begins_as_text =
      g_ascii_isprint(text[0]) && text[2] != 0 && text[4] != 0 && text[8] != 0;
  return ebcdic || blanks == TEXT_BYTES || (begins_as_text && ascii + blanks > TEXT_BYTES - 16) ||
         (text[0] >= EBCDIC_SPACE && !memchr(text, 0, 80) && spaces > TEXT_BYTES / 4);
}

static gboolean recognize(LtnInput *input) {
  const guint8 *head = ltn_input_peek(input, HEAD_BYTES);
  if (!head)
    return FALSE;
  guint first = head[FORMAT_AT], second = head[FORMAT_AT + 1];
  return !first != !second && first + second <= LAST_FORMAT && is_text_header(head);
}

#if LTN_HAVE_SEGYIO
#include <segyio/segy.h>

enum {
  HEADER_COLUMNS = 16,
  DEAD_TRACE = 2,
  DUMMY_TRACE = 3,
};

typedef struct {
  LtnArraySource array;
  segy_file *file;
  int format;
  int samples;
  int interval; /* In microseconds. */
  long first_trace;
  int trace_bytes;
  const LtnDtype *stored;
  guint lead; /* Columns before the samples. */
} SegySource;

static gint32 field(const char *header, int name) {
  gint32 value = 0;
  segy_get_field(header, name, &value);
  return value;
}

/* A negative scalar divides. */
static double scaled(const char *header, int name, int scalar) {
  double value = field(header, name), factor = field(header, scalar);
  return factor < 0 ? value / -factor : value * MAX(factor, 1);
}

static void describe_trace(const SegySource *self, const char *header, float *row) {
  gint32 kind = field(header, SEGY_TR_TRACE_ID);
  const float columns[HEADER_COLUMNS] = {
      kind != DEAD_TRACE && kind != DUMMY_TRACE,
      scaled(header, SEGY_TR_DELAY_REC_TIME, SEGY_TR_SCALAR_TRACE_HEADER) / 1e3,
      ((guint16)field(header, SEGY_TR_SAMPLE_INTER) ?: self->interval) / 1e6,
      scaled(header, SEGY_TR_SOURCE_X, SEGY_TR_SOURCE_GROUP_SCALAR),
      scaled(header, SEGY_TR_SOURCE_Y, SEGY_TR_SOURCE_GROUP_SCALAR),
      scaled(header, SEGY_TR_SOURCE_SURF_ELEV, SEGY_TR_ELEV_SCALAR),
      scaled(header, SEGY_TR_GROUP_X, SEGY_TR_SOURCE_GROUP_SCALAR),
      scaled(header, SEGY_TR_GROUP_Y, SEGY_TR_SOURCE_GROUP_SCALAR),
      scaled(header, SEGY_TR_RECV_GROUP_ELEV, SEGY_TR_ELEV_SCALAR),
      scaled(header, SEGY_TR_CDP_X, SEGY_TR_SOURCE_GROUP_SCALAR),
      scaled(header, SEGY_TR_CDP_Y, SEGY_TR_SOURCE_GROUP_SCALAR),
      field(header, SEGY_TR_OFFSET),
      field(header, SEGY_TR_FIELD_RECORD),
      field(header, SEGY_TR_ENSEMBLE),
      field(header, SEGY_TR_INLINE),
      field(header, SEGY_TR_CROSSLINE),
  };
  memcpy(row, columns, sizeof columns);
}

static gboolean check_trace(const SegySource *self, int trace, const char *header, GError **error) {
  int samples = (guint16)field(header, SEGY_TR_SAMPLE_COUNT);
  return !samples || samples == self->samples ||
         ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "trace %d has %d samples, but the file's header says %d; all traces must have "
                  "one length",
                  trace + 1, samples, self->samples);
}

static gboolean read_trace(SegySource *self, int trace, void *row, void *spare, GError **error) {
  char header[SEGY_TRACE_HEADER_SIZE];
  void *samples = self->lead ? spare : row;
  if (segy_traceheader(self->file, trace, header, self->first_trace, self->trace_bytes) ||
      segy_readtrace(self->file, trace, samples, self->first_trace, self->trace_bytes))
    return ltn_fail(error, LTN_ERROR_IO, LTN_NOWHERE, "cannot read trace %d", trace + 1);
  segy_to_native(self->format, self->samples, samples);
  if (self->lead) {
    describe_trace(self, header, row);
    if (!ltn_dtype_convert(self->stored, samples, 1, self->array.type, (float *)row + self->lead,
                           self->samples))
      ltn_array_source_tell_of_rounding(&self->array, self->stored);
  }
  return check_trace(self, trace, header, error);
}

static gboolean fetch(LtnArraySource *array, gint64 first, gsize count, void *numbers,
                      GError **error) {
  SegySource *self = (SegySource *)array;
  g_autofree void *spare = g_malloc(self->trace_bytes);
  for (gsize at = 0; at < count; at += array->columns)
    if (!read_trace(self, (first + at) / array->columns, (guint8 *)numbers + at * array->type->size,
                    spare, error))
      return FALSE;
  return TRUE;
}

static const LtnDtype *type_of(int format) {
  static const char *const codes[LAST_FORMAT + 1] = {
      [SEGY_IBM_FLOAT_4_BYTE] = "f4",    [SEGY_SIGNED_INTEGER_4_BYTE] = "i4",
      [SEGY_SIGNED_SHORT_2_BYTE] = "i2", [SEGY_IEEE_FLOAT_4_BYTE] = "f4",
      [SEGY_SIGNED_CHAR_1_BYTE] = "i1",
  };
  return ltn_dtype_find(codes[format] ?: "");
}

/* segyio reads every 16-bit field as signed. Some writers leave the count to the traces. */
static gboolean read_layout(SegySource *self, GError **error) {
  char binary[SEGY_BINARY_HEADER_SIZE] = {0}, first[SEGY_TRACE_HEADER_SIZE] = {0};
  segy_binheader(self->file, binary);
  self->first_trace = segy_trace0(binary);
  if (self->first_trace < HEAD_BYTES)
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                    "its header does not say how many extended text headers follow it");
  if (segy_traceheader(self->file, 0, first, self->first_trace, 0) != SEGY_OK)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "it holds no traces");
  gint32 interval = 0;
  segy_get_bfield(binary, SEGY_BIN_INTERVAL, &interval);
  self->interval = (guint16)interval;
  self->samples = (guint16)segy_samples(binary) ?: (guint16)field(first, SEGY_TR_SAMPLE_COUNT);
  self->trace_bytes = self->samples * (int)self->stored->size;
  if (!self->samples)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "its headers give its traces no samples");
  if (self->lead && !self->interval && !field(first, SEGY_TR_SAMPLE_INTER))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "its headers give no sample interval");
  return check_trace(self, 0, first, error);
}

static gboolean open_file(SegySource *self, GError **error) {
  LtnInput *input = self->array.source.input;
  const guint8 *code = ltn_input_peek(input, HEAD_BYTES) + FORMAT_AT;
  int order = code[0] ? SEGY_LSB : SEGY_MSB;
  self->format = code[0] + code[1];
  if (!(self->stored = type_of(self->format)))
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                    "its samples have format %d; those that can be read are 1 (IBM floats), 5 "
                    "(IEEE floats), and 2, 3 and 8 (integers)",
                    self->format);
  if (!ltn_input_spool(input, error))
    return FALSE;
  g_autofree char *path = ltn_input_path(input);
  if (!(self->file = segy_open(path, "rb")))
    return ltn_file_fail(error, NULL, "read it");
  segy_set_format(self->file, self->format | order);
  return TRUE;
}

static gboolean open_source(LtnSource *source, GError **error) {
  SegySource *self = (SegySource *)source;
  LtnArraySource *array = &self->array;
  self->lead = ltn_settings_number(&source->settings, "headers") ? HEADER_COLUMNS : 0;
  if (!open_file(self, error) || !read_layout(self, error))
    return FALSE;
  gint64 bytes = ltn_input_size(source->input) - self->first_trace;
  gint64 each = SEGY_TRACE_HEADER_SIZE + self->trace_bytes;
  array->rows = bytes / each;
  array->columns = self->lead + self->samples;
  array->channels = 1;
  array->type = self->lead ? ltn_dtype_of(LTN_NUMBER_FLOAT) : self->stored;
  array->fetch = fetch;
  if (array->rows > LTN_MAX_SEGY_TRACES)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "it has more than %d traces",
                    LTN_MAX_SEGY_TRACES);
  return (bytes % each == 0 || ltn_array_source_cut(array, array->rows, error)) &&
         ltn_array_source_start(array, error);
}

static void clear(LtnSource *source) {
  g_clear_pointer(&((SegySource *)source)->file, segy_close);
  ltn_array_source_clear(source);
}

const LtnSourceClass ltn_segy_source = {sizeof(SegySource),    recognize,
                                        open_source,           ltn_array_source_read,
                                        ltn_array_source_seek, clear};
#else
static gboolean refuse(LtnSource *source, GError **error) {
  return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "reading SEG-Y needs a build with the option -Dsegyio=enabled");
}

const LtnSourceClass ltn_segy_source = {sizeof(LtnSource), recognize, refuse};
#endif
