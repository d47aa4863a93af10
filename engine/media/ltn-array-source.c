/* Cuts the numbers of an array file into frames. */
#include "ltn-array-source.h"

#include "ltn-limits.h"
#include "ltn-pixels.h"

enum {
  /* Fetched and converted at a time, unless one row has more. */
  PIECE_NUMBERS = 1 << 16,
  /* In a block whose size nobody chose. */
  BLOCK_ELEMENTS = 1 << 20,
};

#define SHORTFALL "it has fewer numbers than its header says"

static gint64 row_numbers(const LtnArraySource *array) {
  return MAX(array->columns, 1) * array->channels;
}

static gint64 all_rows(const LtnArraySource *array) {
  return MAX(array->frames, 1) * array->rows;
}

static gint64 piece_rows(const LtnArraySource *array) {
  return MAX(PIECE_NUMBERS / row_numbers(array), 1);
}

static gboolean fetch_in_order(LtnArraySource *array, gint64 first, gsize count, void *numbers,
                               GError **error) {
  LtnInput *input = array->source.input;
  gint64 position = array->start + first * array->type->size;
  if (position != ltn_input_tell(input))
    ltn_input_seek(input, position);
  return ltn_input_read(input, numbers, count * array->type->size);
}

static gboolean fetch_rows(LtnArraySource *array, gint64 first, gint64 rows, void *numbers,
                           GError **error) {
  gsize count = rows * row_numbers(array);
  if (!ltn_check_cancelled(array->source.context.cancellable, error) ||
      !(array->fetch ?: fetch_in_order)(array, first * row_numbers(array), count, numbers, error))
    return FALSE;
  if (array->swapped)
    ltn_swap_bytes(numbers, count, array->type->size);
  return TRUE;
}

void ltn_array_source_tell_of_rounding(LtnArraySource *array, const LtnDtype *type) {
  if (!array->hushed)
    ltn_media_warn(&array->source.context, array->source.name,
                   "some of its %s values cannot be held exactly by a wire, and are rounded to "
                   "float32%s",
                   type->name, array->scale ? "; the source's parameter raw=true keeps them" : "");
  array->hushed = TRUE;
}

static gboolean load_rows(LtnArraySource *array, gint64 first, gint64 rows, float *samples,
                          GError **error) {
  const LtnDtype *own = ltn_dtype_of(array->source.info.format.number);
  double scale = array->scale ?: 1;
  if (own == array->type && scale == 1)
    return fetch_rows(array, first, rows, samples, error);
  gint64 step = MIN(piece_rows(array), rows);
  g_autofree void *numbers = g_malloc_n(step * row_numbers(array), array->type->size);
  for (gint64 done = 0; done < rows; done += step) {
    gint64 now = MIN(step, rows - done), count = now * row_numbers(array);
    if (!fetch_rows(array, first + done, now, numbers, error))
      return FALSE;
    if (!ltn_dtype_convert(array->type, numbers, scale, own, samples, count))
      ltn_array_source_tell_of_rounding(array, array->type);
    for (gint64 i = 0; array->bias != 0 && i < count; i++)
      samples[i] += array->bias;
    samples += count;
  }
  return TRUE;
}

/* A pipe shows only now that it is short. */
static gboolean explain(LtnArraySource *array, GError *failure, GError **error) {
  if (!failure)
    return ltn_source_cut_short(&array->source, error, SHORTFALL);
  g_propagate_error(error, failure);
  return FALSE;
}

gboolean ltn_array_source_read(LtnSource *source, LtnFrame **frame, LtnStamp *stamp,
                               GError **error) {
  LtnArraySource *array = (LtnArraySource *)source;
  if (source->next >= source->info.frames)
    return TRUE;
  g_autoptr(LtnFrame) read = ltn_pool_take(array->pool, error);
  if (!read)
    return FALSE;
  gint64 overlap = read->format.file.overlap, top = source->next * array->block - overlap;
  gint64 first = MAX(top, 0), end = MIN(top + array->block + 2 * overlap, all_rows(array));
  gsize before = (first - top) * row_numbers(array), through = (end - top) * row_numbers(array);
  float *samples = ltn_frame_row(read, 0, 0);
  memset(samples, 0, before * sizeof *samples);
  memset(samples + through, 0, ltn_format_bytes(&read->format) - through * sizeof *samples);
  if (end < top + array->block + 2 * overlap)
    read->format.filled = through / array->channels;
  GError *failure = NULL;
  if (!load_rows(array, first, end - first, samples + before, &failure))
    return explain(array, failure, error);
  *frame = g_steal_pointer(&read);
  return TRUE;
}

gboolean ltn_array_source_seek(LtnSource *source, gint64 index, GError **error) {
  source->next = MIN(index, source->info.frames);
  return TRUE;
}

void ltn_array_source_clear(LtnSource *source) {
  g_clear_pointer(&((LtnArraySource *)source)->pool, ltn_pool_unref);
}

gboolean ltn_array_source_cut(LtnArraySource *array, gint64 rows, GError **error) {
  array->source.info.moving = rows >= (array->frames ? array->rows : 1);
  if (!ltn_source_cut_short(&array->source, error, SHORTFALL))
    return FALSE;
  if (array->frames)
    array->frames = rows / array->rows;
  else
    array->rows = rows;
  return TRUE;
}

static gboolean check_length(LtnArraySource *array, GError **error) {
  LtnInput *input = array->source.input;
  double row_bytes = (double)row_numbers(array) * array->type->size;
  double bytes = row_bytes * MAX(array->frames, 1) * array->rows;
  if (!array->fetch && !ltn_input_may_hold(input, bytes))
    return ltn_array_source_cut(array, (ltn_input_size(input) - array->start) / row_bytes, error);
  return bytes < 0x1p62 ||
         ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "its shape is larger than any file");
}

static gboolean fits_a_frame(const LtnArraySource *array) {
  if (!array->columns)
    return array->rows <= LTN_MAX_WHOLE_LENGTH;
  return array->rows <= LTN_MAX_WHOLE_ROWS && array->rows * array->columns <= LTN_MAX_WHOLE_CELLS;
}

/* 0 for a whole array. */
static gint64 choose_block(const LtnArraySource *array) {
  const LtnSource *source = &array->source;
  gint64 block = ltn_settings_number(&source->settings, "block");
  if (array->frames || block || fits_a_frame(array))
    return array->frames ? 0 : MIN(block, array->rows);
  block = BLOCK_ELEMENTS;
  if (array->columns)
    block = CLAMP(block / array->columns, 1, LTN_MAX_WHOLE_ROWS / 2);
  ltn_media_warn(&source->context, source->name,
                 "it is too large for one frame, so units see it in blocks of %" G_GINT64_FORMAT
                 " %s; the source's parameters block and overlap choose them",
                 block, array->columns ? "rows" : "samples");
  return block;
}

static gboolean lay_out(LtnArraySource *array, GError **error) {
  LtnSourceInfo *info = &array->source.info;
  gint64 block = choose_block(array);
  array->block = block ?: MAX(array->rows, 1);
  array->facts.total = block ? array->rows : 0;
  array->facts.overlap = block ? ltn_settings_number(&array->source.settings, "overlap") : 0;
  gint64 extent = array->block + 2 * (gint64)array->facts.overlap;
  LtnSize size = {array->columns, MIN(extent, G_MAXINT)};
  if (array->columns ? !ltn_size_check(array->columns, extent, error)
                     : !ltn_size_fold(extent, &size, error))
    return FALSE;
  info->format = ltn_format_packed(size, array->channels, 32);
  info->format.array = TRUE;
  info->format.length = array->columns ? 0 : extent;
  info->format.file = array->facts;
  info->moving = array->frames || block;
  info->frames = (all_rows(array) + array->block - 1) / array->block;
  return TRUE;
}

/* NumPy's integers have 64 bits by default, and mostly need no more than 32. */
static gboolean measure_integers(LtnArraySource *array, LtnNumber *number, GError **error) {
  gint64 step = piece_rows(array), rows = all_rows(array);
  g_autofree guint8 *numbers = g_malloc_n(step * row_numbers(array), array->type->size);
  double least = 0, most = 0;
  *number = LTN_NUMBER_INT;
  for (gint64 done = 0; done < rows && *number != LTN_NUMBER_FLOAT; done += step) {
    gint64 now = MIN(step, rows - done);
    GError *failure = NULL;
    if (!fetch_rows(array, done, now, numbers, &failure))
      return explain(array, failure, error);
    for (gint64 i = 0; i < now * row_numbers(array); i++) {
      double value = array->type->load(numbers + i * array->type->size);
      least = MIN(least, value);
      most = MAX(most, value);
    }
    *number = ltn_number_for(least, most);
  }
  return TRUE;
}

static gboolean has_wide_integers(const LtnArraySource *array) {
  return array->whole_numbers || (array->type->integer && array->type->size > sizeof(gint32));
}

static gboolean choose_numbers(LtnArraySource *array, GError **error) {
  LtnFormat *format = &array->source.info.format;
  const LtnDtype *type = array->type;
  if (has_wide_integers(array) && !measure_integers(array, &format->number, error))
    return FALSE;
  if (!has_wide_integers(array) && type->integer && !array->scale)
    format->number = ltn_number_for(type->least, type->most);
  if (array->scale || array->whole_numbers || type->size == 3)
    type = ltn_dtype_of(format->number);
  g_strlcpy(format->dtype, type->name, sizeof format->dtype);
  return TRUE;
}

gboolean ltn_array_source_start(LtnArraySource *array, GError **error) {
  LtnSource *source = &array->source;
  array->start = ltn_input_tell(source->input);
  gboolean goes_back =
      has_wide_integers(array) || ltn_settings_number(&source->settings, "overlap") > 0;
  if (!ltn_size_check(MAX(array->columns, 1), 1, error) ||
      (goes_back && !ltn_input_spool(source->input, error)) || !check_length(array, error) ||
      !lay_out(array, error) || !choose_numbers(array, error))
    return FALSE;
  array->pool = ltn_pool_new(&source->info.format);
  return source->info.moving || ltn_array_source_read(source, &source->still, NULL, error);
}
