/* Frame formats and storage. */
#include "ltn-frame.h"

#include "ltn-limits.h"

enum {
  ROW_ALIGNMENT = 64,
};

gboolean ltn_size_equal(LtnSize a, LtnSize b) {
  return a.width == b.width && a.height == b.height;
}

gboolean ltn_size_check(double width, double height, GError **error) {
  if (!(width >= 1 && height >= 1))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "a size of %.0fx%.0f has no pixels",
                    width, height);
  if (width > LTN_MAX_SIDE || height > LTN_MAX_SIDE || width * height > LTN_MAX_PIXELS)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                    "%.0fx%.0f is too large: the limits are %d pixels a side and %d in all", width,
                    height, LTN_MAX_SIDE, LTN_MAX_PIXELS);
  return TRUE;
}

gboolean ltn_size_fold(double length, LtnSize *size, GError **error) {
  if (!(length >= 1))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "the array is empty");
  if (length > LTN_MAX_LENGTH)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                    "a 1-D array of %.0f elements is longer than the limit of %d", length,
                    LTN_MAX_LENGTH);
  int width = length > LTN_MAX_UNFOLDED_LENGTH ? LTN_FOLDED_WIDTH : (int)length;
  *size = (LtnSize){width, ((int)length + width - 1) / width};
  return TRUE;
}

LtnFormat ltn_format_packed(LtnSize size, guint channels, guint depth) {
  return (LtnFormat){.size = size,
                     .channels = channels,
                     .depth = depth,
                     .primaries = LTN_PRIMARIES_BT709,
                     .transfer = LTN_TRANSFER_SRGB,
                     .aspect = {1, 1}};
}

static LtnMatrix plain_matrix(LtnMatrix matrix) {
  return matrix == LTN_MATRIX_BT470BG ? LTN_MATRIX_BT601 : matrix;
}

gboolean ltn_format_same_samples(const LtnFormat *a, const LtnFormat *b) {
  if (!ltn_size_equal(a->size, b->size) || a->yuv != b->yuv || a->channels != b->channels ||
      a->depth != b->depth || a->array != b->array || a->number != b->number)
    return FALSE;
  return !a->yuv ||
         (a->shift_x == b->shift_x && a->shift_y == b->shift_y && a->full_range == b->full_range &&
          plain_matrix(a->matrix) == plain_matrix(b->matrix));
}

gboolean ltn_format_has_alpha(const LtnFormat *format) {
  return !format->array && format->channels % 2 == 0;
}

gboolean ltn_format_is_420(const LtnFormat *format) {
  return format->yuv && format->shift_x == 1 && format->shift_y == 1;
}

guint ltn_format_planes(const LtnFormat *format) {
  return format->yuv ? format->channels : 1;
}

guint ltn_format_sample_bytes(const LtnFormat *format) {
  return (format->depth + 7) / 8;
}

gboolean ltn_plane_is_chroma(guint plane) {
  return plane == 1 || plane == 2;
}

LtnSize ltn_format_plane_size(const LtnFormat *format, guint plane) {
  if (!ltn_plane_is_chroma(plane))
    return format->size;
  return (LtnSize){((format->size.width - 1) >> format->shift_x) + 1,
                   ((format->size.height - 1) >> format->shift_y) + 1};
}

gsize ltn_format_row_bytes(const LtnFormat *format, guint plane) {
  return (gsize)ltn_format_plane_size(format, plane).width * ltn_format_sample_bytes(format) *
         (format->yuv ? 1 : format->channels);
}

char *ltn_format_to_string(const LtnFormat *format) {
  static const char *const layouts[] = {"gray", "gray+alpha", "rgb", "rgba"};
  static const char *const numbers[] = {" float", " int", " uint"};
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%dx%d ", format->size.width, format->size.height);
  guint across = 4 >> format->shift_x;
  if (format->array)
    g_string_append_printf(text, "array of %u", format->channels);
  else if (format->yuv)
    g_string_append_printf(text, "yuv%s4%u%u", format->channels == 4 ? "a" : "", across,
                           format->shift_y ? 0 : across);
  else
    g_string_append(text, layouts[format->channels - 1]);
  if (format->depth == 32)
    g_string_append(text, numbers[format->number]);
  else
    g_string_append_printf(text, " %u-bit", format->depth);
  return g_string_free(text, FALSE);
}

LtnFrame *ltn_frame_wrap(const LtnFormat *format, gpointer owner, GDestroyNotify release) {
  LtnFrame *frame = g_atomic_rc_box_new0(LtnFrame);
  *frame = (LtnFrame){.format = *format, .owner = owner, .release = release};
  return frame;
}

static gsize stride_of(const LtnFormat *format, guint plane) {
  /* GL counts the length of a row in whole pixels. */
  gsize unit = !format->yuv && format->channels == 3 ? 3 * ROW_ALIGNMENT : ROW_ALIGNMENT;
  return (ltn_format_row_bytes(format, plane) + unit - 1) / unit * unit;
}

static gsize offset_of(const LtnFormat *format, guint plane) {
  gsize offset = 0;
  for (guint p = 0; p < plane; p++)
    offset += stride_of(format, p) * (ltn_format_plane_size(format, p).height + 1);
  return offset;
}

gsize ltn_frame_bytes(const LtnFormat *format) {
  return offset_of(format, ltn_format_planes(format));
}

LtnFrame *ltn_frame_new_in(const LtnFormat *format, guint8 *memory, gpointer owner,
                           GDestroyNotify release) {
  LtnFrame *frame = ltn_frame_wrap(format, owner, release);
  for (guint p = 0; p < ltn_format_planes(format); p++) {
    frame->planes[p] = memory + offset_of(format, p);
    frame->strides[p] = stride_of(format, p);
  }
  return frame;
}

static LtnFrame *(*allocator)(const LtnFormat *format);

void ltn_frame_set_allocator(LtnFrame *(*allocate)(const LtnFormat *format)) {
  allocator = allocate;
}

LtnFrame *ltn_frame_new(const LtnFormat *format, GError **error) {
  if (!ltn_size_check(format->size.width, format->size.height, error))
    return NULL;
  LtnFrame *frame = allocator ? allocator(format) : NULL;
  if (frame)
    return frame;
  guint8 *memory = g_try_malloc(ltn_frame_bytes(format) + ROW_ALIGNMENT);
  if (memory)
    return ltn_frame_new_in(format, memory + (-(guintptr)memory & (ROW_ALIGNMENT - 1)), memory,
                            g_free);
  ltn_set_error(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "there is no memory for a frame of %dx%d",
                format->size.width, format->size.height);
  return NULL;
}

LtnFrame *ltn_frame_ref(LtnFrame *frame) {
  return g_atomic_rc_box_acquire(frame);
}

static void clear_frame(gpointer data) {
  LtnFrame *frame = data;
  if (frame->release)
    frame->release(frame->owner);
}

void ltn_frame_unref(LtnFrame *frame) {
  g_atomic_rc_box_release_full(frame, clear_frame);
}

double ltn_stamp_seconds(const LtnStamp *stamp) {
  return (double)stamp->ticks * stamp->tick.num / stamp->tick.den;
}
