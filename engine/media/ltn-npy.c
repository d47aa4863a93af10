/* NumPy's array files: a Python dictionary as text, then raw numbers. */
#include "ltn-array-sink.h"
#include "ltn-array-source.h"
#include "ltn-limits.h"

#define MAGIC "\x93NUMPY"

enum {
  /* Frames, rows, columns and channels. */
  AXES = 4,

  /* Of the headers that are written: room for any count of frames, and aligned as NumPy asks. */
  HEADER_BYTES = 128,
  PREFIX_BYTES = 10,
};

typedef struct {
  LtnArraySource array;
  guint parts;        /* 2 for complex numbers, which take two channels each. */
  GMappedFile *whole; /* In Fortran order, where no row is in one piece. */
} NpySource;

static gboolean recognize_content(LtnInput *input) {
  return ltn_input_starts_with(input, MAGIC);
}

static char *read_dictionary(LtnInput *input, GError **error) {
  guint8 prefix[12] = {0};
  gboolean read = ltn_input_read(input, prefix, PREFIX_BYTES) &&
                  (prefix[6] < 2 || ltn_input_read(input, prefix + PREFIX_BYTES, 2));
  gsize length = prefix[8] | prefix[9] << 8 | prefix[10] << 16 | (gsize)prefix[11] << 24;
  g_autofree char *text = g_malloc0(MIN(length, LTN_MAX_NPY_HEADER_BYTES) + 1);
  if (read && (prefix[6] < 1 || prefix[6] > 3))
    ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "its header is not that of a plain NPY array of version 1 to 3");
  else if (length > LTN_MAX_NPY_HEADER_BYTES)
    ltn_set_error(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "its header may have at most %d bytes",
                  LTN_MAX_NPY_HEADER_BYTES);
  else if (!read || !ltn_input_read(input, text, length))
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "the file is cut short in its header");
  else
    return g_steal_pointer(&text);
  return NULL;
}

/* The group in @pattern, where that matches the value of @key; or NULL. */
static char *find_value(const char *dictionary, const char *key, const char *pattern) {
  g_autofree char *entry = g_strdup_printf("['\"]%s['\"]\\s*:\\s*%s", key, pattern);
  g_autoptr(GRegex) regex = g_regex_new(entry, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(regex, dictionary, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static gboolean parse_type(NpySource *self, const char *dictionary, GError **error) {
  g_autofree char *descr = find_value(dictionary, "descr", "['\"]([<>|=][^'\"]{1,20})['\"]");
  const char *code = descr ? descr + 1 : "";
  self->parts = code[0] == 'c' ? 2 : 1;
  self->array.swapped = descr && descr[0] == (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '>' : '<');
  self->array.type = ltn_dtype_find(g_str_equal(code, "c8")    ? "f4"
                                    : g_str_equal(code, "c16") ? "f8"
                                                               : code);
  return self->array.type || ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                                      "its type, %s, is not a plain number; save it with "
                                      "astype('float32')",
                                      descr ? descr : "a record or unreadable");
}

static gboolean refuse_shape(const char *shape, const char *why, GError **error) {
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "its shape, (%.80s), %s", shape, why);
}

/* Four axes can only be a stream. */
static gboolean parse_shape(NpySource *self, const char *text, GError **error) {
  gint64 lengths[AXES] = {1, 1, 1, 1};
  int count = 0;
  g_auto(GStrv) words = g_strsplit_set(text, ", L", -1);
  for (char **word = words; *word; word++) {
    if (**word && count == AXES)
      return refuse_shape(text, "has more axes than frames, rows, columns and channels", error);
    if (**word && !g_ascii_string_to_signed(*word, 10, 1, G_MAXINT64, &lengths[count++], NULL))
      return refuse_shape(text, "holds no numbers", error);
  }
  LtnArraySource *array = &self->array;
  gboolean stream = ltn_settings_number(&array->source.settings, "stream") != 0;
  int moving = count == AXES || (stream && count > 0);
  if (lengths[moving + 2] > 4 / self->parts)
    return refuse_shape(text,
                        moving ? "has more than 4 channels on its last axis"
                               : "has more than 4 channels on its last axis; if the first axis "
                                 "counts frames, set the source's parameter stream=true",
                        error);
  array->frames = moving ? lengths[0] : 0;
  array->rows = lengths[moving];
  array->columns = count - moving == 1 ? 0 : lengths[moving + 1];
  array->channels = lengths[moving + 2] * self->parts;
  array->facts.scalar = count == 0;
  return TRUE;
}

static gboolean fetch_fortran(LtnArraySource *array, gint64 first, gsize count, void *numbers,
                              GError **error) {
  NpySource *self = (NpySource *)array;
  const char *data = g_mapped_file_get_contents(self->whole) + array->start;
  gint64 frames = MAX(array->frames, 1), columns = MAX(array->columns, 1);
  gsize size = (gsize)self->parts * array->type->size;
  guint8 *next = numbers, *end = next + count * array->type->size;
  for (gint64 row = first / (columns * array->channels); next < end; row++) {
    gint64 top = row / array->rows + frames * (row % array->rows);
    for (gint64 x = 0; x < columns; x++)
      for (gint64 c = 0; c < array->channels / self->parts; c++, next += size)
        memcpy(next, data + (top + frames * array->rows * (x + columns * c)) * size, size);
  }
  return TRUE;
}

/* No frame is whole without the end of the file, so none can be salvaged. */
static gboolean map_whole(NpySource *self, GError **error) {
  LtnArraySource *array = &self->array;
  LtnInput *input = array->source.input;
  double rows = (double)MAX(array->frames, 1) * array->rows;
  if (!ltn_input_spool(input, error))
    return FALSE;
  if (!ltn_input_may_hold(input,
                          rows * MAX(array->columns, 1) * array->channels * array->type->size))
    return ltn_array_source_cut(array, 0, error);
  g_autofree char *path = ltn_input_path(input);
  array->fetch = fetch_fortran;
  return (self->whole = g_mapped_file_new(path, FALSE, error)) != NULL;
}

static gboolean open_source(LtnSource *source, GError **error) {
  NpySource *self = (NpySource *)source;
  g_autofree char *dictionary = read_dictionary(source->input, error);
  if (!dictionary || !parse_type(self, dictionary, error))
    return FALSE;
  g_autofree char *order = find_value(dictionary, "fortran_order", "(True|False)");
  g_autofree char *shape = find_value(dictionary, "shape", "\\(([0-9, L]*)\\)");
  if (!order || !shape)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "its header has no readable '%s'",
                    order ? "shape" : "fortran_order");
  return parse_shape(self, shape, error) &&
         (g_str_equal(order, "False") || map_whole(self, error)) &&
         ltn_array_source_start(&self->array, error);
}

static void clear_source(LtnSource *source) {
  g_clear_pointer(&((NpySource *)source)->whole, g_mapped_file_unref);
  ltn_array_source_clear(source);
}

const LtnSourceClass ltn_npy_source = {sizeof(NpySource),     recognize_content,     open_source,
                                       ltn_array_source_read, ltn_array_source_seek, clear_source};

static gboolean recognize_extension(const char *extension) {
  return g_str_equal(extension, "npy");
}

static gboolean open_sink(LtnSink *sink, GError **error) {
  if (sink->input.moving && !ltn_output_can_seek(sink->output))
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                    "an array's header counts its frames, so they cannot go to a pipe");
  ltn_array_sink_start((LtnArraySink *)sink, sink->input.wire.channels);
  ltn_array_sink_choose_type((LtnArraySink *)sink);
  return TRUE;
}

static void append_shape(const LtnArraySink *array, gint64 frames, GString *header) {
  const LtnSinkInput *input = &array->sink.input;
  const LtnFormat *format = &array->sink.format;
  LtnSize size = format->length ? (LtnSize){format->length, 1} : format->size;
  if (input->moving && !array->joins)
    g_string_append_printf(header, "%" G_GINT64_FORMAT ", %d, %d, ", frames, size.height,
                           size.width);
  else if (format->length)
    g_string_append_printf(header, "%" G_GINT64_FORMAT ", ",
                           array->joins ? array->rows : size.width);
  else if (!input->wire.origin.file.scalar || !ltn_size_equal(size, (LtnSize){1, 1}))
    g_string_append_printf(header, "%" G_GINT64_FORMAT ", %d, ",
                           array->joins ? array->rows : size.height, size.width);
  if (format->channels > 1)
    g_string_append_printf(header, "%u, ", format->channels);
}

static GString *new_header(const LtnArraySink *array, gint64 frames) {
  char order = G_BYTE_ORDER == G_LITTLE_ENDIAN ? '<' : '>';
  GString *header = g_string_new_len(MAGIC "\1\0\0\0", PREFIX_BYTES);
  header->str[8] = HEADER_BYTES - PREFIX_BYTES;
  g_string_append_printf(header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                         array->type->size == 1 ? '|' : order, array->type->code);
  append_shape(array, frames, header);
  g_string_append(header, "), }");
  g_string_append_printf(header, "%*s\n", (int)(HEADER_BYTES - 1 - header->len), "");
  return header;
}

static gboolean recount(LtnArraySink *array, gint64 frames, GError **error) {
  g_autoptr(GString) header = new_header(array, frames);
  return ltn_array_sink_rewrite(array, header, error);
}

static gboolean write_frame(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp, GError **error) {
  LtnArraySink *array = (LtnArraySink *)sink;
  g_autoptr(GString) header = sink->written == 0 ? new_header(array, 0) : NULL;
  return (!header || ltn_output_write(sink->output, header->str, header->len, error)) &&
         ltn_array_sink_write(sink, frame, stamp, error) &&
         (!sink->input.live || !sink->input.moving || recount(array, sink->written + 1, error));
}

static gboolean finish(LtnSink *sink, GError **error) {
  return ltn_array_sink_finish(sink, error) &&
         (!sink->input.moving || recount((LtnArraySink *)sink, sink->written, error));
}

const LtnSinkClass ltn_npy_sink = {.size = sizeof(LtnArraySink),
                                   .recognize = recognize_extension,
                                   .arrays = TRUE,
                                   .open = open_sink,
                                   .write = write_frame,
                                   .finish = finish};
