/* NumPy's array files: a Python dictionary as text, then raw numbers. */
#include "ltn-dtype.h"
#include "ltn-pixels.h"
#include "ltn-pool.h"
#include "ltn-sink-private.h"

#include <unistd.h>

#define MAGIC "\x93NUMPY"

enum {
  /* The axes of every array, once those that it lacks are given a length of 1. */
  FRAMES = 0,
  ROWS,
  COLUMNS,
  CHANNELS,
  AXES,

  /* Of the headers that are written: room for any count of frames, and aligned as NumPy asks. */
  HEADER_BYTES = 128,
  PREFIX_BYTES = 10,
};

typedef struct {
  LtnSource source;
  const LtnDtype *type;
  guint parts; /* 2 for complex numbers, which take two channels each. */
  gboolean swapped;
  gboolean fortran;
  gint64 shape[AXES];
  gint64 start;
  GBytes *whole; /* The numbers in Fortran order, where no frame is in one piece. */
  LtnPool *pool;
  gboolean warned;
} NpySource;

static gboolean recognize_content(LtnInput *input) {
  return ltn_input_starts_with(input, MAGIC);
}

static char *read_dictionary(LtnInput *input, GError **error) {
  guint8 prefix[12] = {0};
  gboolean read = ltn_input_read(input, prefix, PREFIX_BYTES) &&
                  (prefix[6] < 2 || ltn_input_read(input, prefix + PREFIX_BYTES, 2));
  gsize length = prefix[8] | prefix[9] << 8;
  g_autofree char *text = g_malloc0(length + 1);
  if (read && (prefix[6] < 1 || prefix[6] > 3 || prefix[10] || prefix[11]))
    ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "its header is not that of a plain NPY array of version 1 to 3");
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
  self->swapped = descr && descr[0] == (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '>' : '<');
  self->type = ltn_dtype_find(g_str_equal(code, "c8")    ? "f4"
                              : g_str_equal(code, "c16") ? "f8"
                                                         : code);
  return self->type || ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                                "its type, %s, is not a plain number; save it with "
                                "astype('float32')",
                                descr ? descr : "a record or unreadable");
}

static gboolean refuse_shape(const char *shape, const char *why, GError **error) {
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "its shape, (%.80s), %s", shape, why);
}

/* Four axes can only be a stream. */
static gboolean parse_shape(NpySource *self, const char *text, GError **error) {
  gint64 lengths[AXES];
  int count = 0;
  g_auto(GStrv) words = g_strsplit_set(text, ", L", -1);
  for (char **word = words; *word; word++) {
    if (**word && count == AXES)
      return refuse_shape(text, "has more axes than frames, rows, columns and channels", error);
    if (**word && !g_ascii_string_to_signed(*word, 10, 1, G_MAXINT64, &lengths[count++], NULL))
      return refuse_shape(text, "holds no numbers", error);
  }
  gboolean stream = ltn_settings_number(&self->source.settings, "stream") != 0;
  int moving = self->source.info.moving = count == AXES || (stream && count > 0);
  for (int axis = 0; axis < AXES; axis++)
    self->shape[axis] = axis == FRAMES && moving ? lengths[0] : 1;
  for (int i = moving; i < count; i++)
    self->shape[(count - moving == 1 ? COLUMNS : ROWS) + i - moving] = lengths[i];
  if (self->shape[CHANNELS] > 4 / self->parts)
    return refuse_shape(text,
                        moving ? "has more than 4 channels on its last axis"
                               : "has more than 4 channels on its last axis; if the first axis "
                                 "counts frames, set the source's parameter stream=true",
                        error);
  return ltn_size_check(self->shape[COLUMNS], self->shape[ROWS], error);
}

static gboolean read_header(NpySource *self, GError **error) {
  g_autofree char *dictionary = read_dictionary(self->source.input, error);
  if (!dictionary || !parse_type(self, dictionary, error))
    return FALSE;
  g_autofree char *order = find_value(dictionary, "fortran_order", "(True|False)");
  g_autofree char *shape = find_value(dictionary, "shape", "\\(([0-9, L]*)\\)");
  if (!order || !shape)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "its header has no readable '%s'",
                    order ? "shape" : "fortran_order");
  self->fortran = g_str_equal(order, "True");
  self->start = ltn_input_tell(self->source.input);
  return parse_shape(self, shape, error);
}

static gsize row_bytes(const NpySource *self) {
  return self->shape[COLUMNS] * self->shape[CHANNELS] * self->parts * self->type->size;
}

static gsize frame_bytes(const NpySource *self) {
  return self->shape[ROWS] * row_bytes(self);
}

static gboolean cut_short(NpySource *self, GError **error) {
  /* No frame is whole without the end of the file. */
  self->source.info.moving &= !self->fortran;
  return ltn_source_cut_short(&self->source, error, "it has fewer numbers than its shape says");
}

static gboolean load_whole(NpySource *self, GError **error) {
  LtnSource *source = &self->source;
  if (source->info.seekable) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(source->path, FALSE, error);
    if (!file)
      return FALSE;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    gsize size = frame_bytes(self) * self->shape[FRAMES];
    if (g_bytes_get_size(bytes) < self->start + size)
      return cut_short(self, error);
    self->whole = g_bytes_new_from_bytes(bytes, self->start, size);
    return TRUE;
  }
  g_autofree guint8 *data = self->shape[FRAMES] == 1 ? g_try_malloc(frame_bytes(self)) : NULL;
  if (!data)
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                    "frames in Fortran order cannot come through a pipe; name the file");
  if (!ltn_input_read(source->input, data, frame_bytes(self)))
    return cut_short(self, error);
  self->whole = g_bytes_new_take(g_steal_pointer(&data), frame_bytes(self));
  return TRUE;
}

static void gather_row(const NpySource *self, int y, guint8 *row) {
  const guint8 *data = g_bytes_get_data(self->whole, NULL);
  const gint64 *shape = self->shape;
  gsize size = self->parts * self->type->size;
  for (gint64 x = 0; x < shape[COLUMNS]; x++)
    for (gint64 c = 0; c < shape[CHANNELS]; c++, row += size) {
      gint64 at = self->source.next + shape[FRAMES] * (y + shape[ROWS] * (x + shape[COLUMNS] * c));
      memcpy(row, data + at * size, size);
    }
}

static void warn_inexact(NpySource *self) {
  if (!self->warned)
    ltn_media_warn(&self->source.context, self->source.name,
                   "some of its %s values cannot be held exactly by the 32-bit floats of a wire, "
                   "and %s",
                   self->type->name, self->type->integer ? "are rounded" : "become infinite");
  self->warned = TRUE;
}

static gboolean read_frame(LtnSource *source, LtnFrame **frame, LtnStamp *stamp, GError **error) {
  NpySource *self = (NpySource *)source;
  if (source->next >= self->shape[FRAMES])
    return TRUE;
  g_autoptr(LtnFrame) read = ltn_pool_take(self->pool, error);
  if (!read)
    return FALSE;
  gsize bytes = row_bytes(self), count = bytes / self->type->size;
  g_autofree guint8 *row = g_malloc(bytes);
  for (int y = 0; y < self->shape[ROWS]; y++) {
    if (self->fortran)
      gather_row(self, y, row);
    else if (!ltn_input_read(source->input, row, bytes))
      return cut_short(self, error);
    if (self->swapped)
      ltn_swap_bytes(row, count, self->type->size);
    if (!ltn_dtype_load(self->type, row, ltn_frame_row(read, 0, y), count))
      warn_inexact(self);
  }
  *frame = g_steal_pointer(&read);
  return TRUE;
}

static gboolean open_source(LtnSource *source, GError **error) {
  NpySource *self = (NpySource *)source;
  if (!read_header(self, error))
    return FALSE;
  if (!ltn_input_may_hold(source->input, (double)frame_bytes(self) * self->shape[FRAMES])) {
    if (!cut_short(self, error))
      return FALSE;
    self->shape[FRAMES] = (ltn_input_size(source->input) - self->start) / frame_bytes(self);
  }
  if (self->fortran && !load_whole(self, error))
    return FALSE;
  LtnFormat *format = &source->info.format;
  *format = ltn_format_packed((LtnSize){self->shape[COLUMNS], self->shape[ROWS]},
                              self->shape[CHANNELS] * self->parts, 32);
  format->array = TRUE;
  g_strlcpy(format->dtype, self->type->name, sizeof format->dtype);
  source->info.frames = self->shape[FRAMES];
  self->pool = ltn_pool_new(format);
  return source->info.moving || read_frame(source, &source->still, NULL, error);
}

static gboolean seek(LtnSource *source, gint64 index, GError **error) {
  NpySource *self = (NpySource *)source;
  source->next = MIN(index, self->shape[FRAMES]);
  ltn_input_seek(source->input, self->start + source->next * frame_bytes(self));
  return TRUE;
}

static void clear_source(LtnSource *source) {
  NpySource *self = (NpySource *)source;
  g_clear_pointer(&self->whole, g_bytes_unref);
  g_clear_pointer(&self->pool, ltn_pool_unref);
}

const LtnSourceClass ltn_npy_source = {
    sizeof(NpySource), recognize_content, open_source, read_frame, seek, clear_source};

typedef struct {
  LtnSink sink;
  const LtnDtype *type;
  double scale;
  gboolean clamped;
} NpySink;

static gboolean recognize_extension(const char *extension) {
  return g_str_equal(extension, "npy");
}

/* A unit makes fractions of integers, so only a direct wire still holds them. */
static const LtnDtype *choose_type(const LtnSink *sink) {
  const LtnWire *wire = &sink->input.wire;
  const LtnDtype *asked = ltn_dtype_find(ltn_settings_text(&sink->settings, "dtype"));
  const LtnDtype *own = wire->direct ? ltn_dtype_find(wire->origin.dtype) : NULL;
  if (asked)
    return asked;
  return own && own->integer ? own : ltn_dtype_find("float32");
}

static gboolean open_sink(LtnSink *sink, GError **error) {
  NpySink *self = (NpySink *)sink;
  const LtnWire *wire = &sink->input.wire;
  if (sink->input.moving && !ltn_output_can_seek(sink->output))
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                    "an array's header counts its frames, so they cannot go to a pipe");
  guint channels = ltn_settings_number(&sink->settings, "channels");
  sink->format = ltn_sink_packed(sink, channels ? channels : wire->channels, 32);
  sink->format.array = TRUE;
  self->type = choose_type(sink);
  gboolean picture = !wire->origin.array && wire->channels == 4;
  gboolean levels = self->type->code[0] == 'u' && self->type->size <= 2;
  self->scale = picture && levels ? self->type->most : 1;
  return TRUE;
}

static gboolean write_header(NpySink *self, gint64 frames, GError **error) {
  const LtnFormat *format = &self->sink.format;
  char order = G_BYTE_ORDER == G_LITTLE_ENDIAN ? '<' : '>';
  g_autoptr(GString) header = g_string_new_len(MAGIC "\1\0\0\0", PREFIX_BYTES);
  header->str[8] = HEADER_BYTES - PREFIX_BYTES;
  g_string_append_printf(header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                         self->type->size == 1 ? '|' : order, self->type->code);
  if (self->sink.input.moving)
    g_string_append_printf(header, "%" G_GINT64_FORMAT ", ", frames);
  g_string_append_printf(header, "%d, %d", format->size.height, format->size.width);
  if (format->channels > 1)
    g_string_append_printf(header, ", %u", format->channels);
  g_string_append(header, "), }");
  g_string_append_printf(header, "%*s\n", (int)(HEADER_BYTES - 1 - header->len), "");
  return ltn_output_write(self->sink.output, header->str, header->len, error);
}

static gboolean write_numbers(NpySink *self, const LtnFrame *frame, GError **error) {
  if (g_str_equal(self->type->name, "float32"))
    return ltn_output_write_frame(self->sink.output, frame, error);
  gsize count = (gsize)frame->format.size.width * frame->format.channels;
  g_autofree guint8 *row = g_malloc_n(count, self->type->size);
  for (int y = 0; y < frame->format.size.height; y++) {
    self->clamped |=
        !ltn_dtype_store(self->type, ltn_frame_row(frame, 0, y), self->scale, row, count);
    if (!ltn_output_write(self->sink.output, row, count * self->type->size, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean recount(NpySink *self, gint64 frames, GError **error) {
  ltn_output_seek(self->sink.output, 0, SEEK_SET);
  gboolean done = write_header(self, frames, error);
  ltn_output_seek(self->sink.output, 0, SEEK_END);
  return done;
}

static gboolean write_frame(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp, GError **error) {
  NpySink *self = (NpySink *)sink;
  return (sink->written > 0 || write_header(self, 0, error)) && write_numbers(self, frame, error) &&
         (!sink->input.live || !sink->input.moving || recount(self, sink->written + 1, error));
}

static gboolean finish(LtnSink *sink, GError **error) {
  NpySink *self = (NpySink *)sink;
  if (self->clamped && self->scale == 1)
    ltn_media_warn(&sink->context, sink->name, "values outside the range of %s were clamped to it",
                   self->type->name);
  return !sink->input.moving || recount(self, sink->written, error);
}

const LtnSinkClass ltn_npy_sink = {.size = sizeof(NpySink),
                                   .recognize = recognize_extension,
                                   .open = open_sink,
                                   .write = write_frame,
                                   .finish = finish};
