/* LateenFrame: a packed frame, with its time. */
#include "ltn-api.h"

#include "ltn-pixels.h"

struct _LateenFrame {
  GObject parent;
  LtnFrame *frame;
  double time;
};

G_DEFINE_FINAL_TYPE(LateenFrame, lateen_frame, G_TYPE_OBJECT)

static void lateen_frame_finalize(GObject *object) {
  g_clear_pointer(&LATEEN_FRAME(object)->frame, ltn_frame_unref);
  G_OBJECT_CLASS(lateen_frame_parent_class)->finalize(object);
}

static void lateen_frame_class_init(LateenFrameClass *class) {
  G_OBJECT_CLASS(class)->finalize = lateen_frame_finalize;
}

/* A binding can make an object without a constructor, which then has no pixels. */
static void lateen_frame_init(LateenFrame *self) {
  LtnFormat empty = ltn_format_packed((LtnSize){0}, 1, 8);
  self->frame = ltn_frame_wrap(&empty, NULL, NULL);
}

static LateenFrame *wrap(LtnFrame *frame, double time) {
  LateenFrame *self = g_object_new(LATEEN_TYPE_FRAME, NULL);
  ltn_frame_unref(self->frame);
  self->frame = ltn_frame_ref(frame);
  self->time = time;
  return self;
}

static guint8 *copy_rows(const LtnFrame *frame) {
  gsize row = ltn_format_row_bytes(&frame->format, 0), rows = frame->format.size.height;
  guint8 *samples = g_malloc_n(rows, row);
  for (gsize y = 0; y < rows; y++)
    memcpy(samples + y * row, frame->planes[0] + y * frame->strides[0], row);
  return samples;
}

LateenFrame *ltn_api_copy_frame(LtnFrame *frame, double time) {
  guint8 *samples = copy_rows(frame);
  g_autoptr(LtnFrame) copy = ltn_frame_wrap_unpadded(&frame->format, samples, samples, g_free);
  return wrap(copy, time);
}

LtnFrame *ltn_api_unwrap_frame(LateenFrame *frame) {
  return frame->frame;
}

gboolean ltn_api_choose_format(LtnFormat *format, int channels, LateenSample sample,
                               GError **error) {
  if (channels < 1 || channels > 4)
    return ltn_api_fail(error, LATEEN_ERROR_INVALID, "a frame has 1 to 4 channels, not %d",
                        channels);
  if ((guint)sample > LATEEN_SAMPLE_ARRAY)
    return ltn_api_fail(error, LATEEN_ERROR_INVALID, "%d is not a LateenSample", (int)sample);
  format->channels = channels;
  format->depth = sample == LATEEN_SAMPLE_UINT8 ? 8 : sample == LATEEN_SAMPLE_UINT16 ? 16 : 32;
  format->array = sample == LATEEN_SAMPLE_ARRAY;
  return TRUE;
}

static gboolean check_data(const LtnFormat *format, GBytes *data, gsize stride, GError **error) {
  gsize row = ltn_format_row_bytes(format, 0), sample = ltn_format_sample_bytes(format);
  if (stride < row || stride > G_MAXINT || stride % sample != 0)
    return ltn_api_fail(error, LATEEN_ERROR_INVALID,
                        "a stride of %zu bytes does not suit rows of %zu bytes and samples of %zu",
                        stride, row, sample);
  guint64 needed = (guint64)stride * (format->size.height - 1) + row;
  if (g_bytes_get_size(data) < needed)
    return ltn_api_fail(error, LATEEN_ERROR_INVALID,
                        "the frame needs %" G_GUINT64_FORMAT " bytes, but its data has %zu", needed,
                        g_bytes_get_size(data));
  return (guintptr)g_bytes_get_data(data, NULL) % sample == 0 ||
         ltn_api_fail(error, LATEEN_ERROR_INVALID, "the frame's data is not aligned to %zu bytes",
                      sample);
}

LateenFrame *lateen_frame_new(int width, int height, int channels, LateenSample sample,
                              GBytes *data, gsize stride, GError **error) {
  g_return_val_if_fail(data, NULL);
  LtnFormat format = ltn_format_packed((LtnSize){width, height}, 4, 8);
  g_autoptr(GError) fault = NULL;
  ltn_size_check(width, height, &fault);
  if (!ltn_api_pass(fault, error) || !ltn_api_choose_format(&format, channels, sample, error))
    return NULL;
  stride = stride ?: ltn_format_row_bytes(&format, 0);
  if (!check_data(&format, data, stride, error))
    return NULL;
  g_autoptr(LtnFrame) frame =
      ltn_frame_wrap(&format, g_bytes_ref(data), (GDestroyNotify)g_bytes_unref);
  frame->planes[0] = (guint8 *)g_bytes_get_data(data, NULL);
  frame->strides[0] = stride;
  return wrap(frame, 0);
}

int lateen_frame_get_width(LateenFrame *frame) {
  g_return_val_if_fail(LATEEN_IS_FRAME(frame), 0);
  return frame->frame->format.size.width;
}

int lateen_frame_get_height(LateenFrame *frame) {
  g_return_val_if_fail(LATEEN_IS_FRAME(frame), 0);
  return frame->frame->format.size.height;
}

int lateen_frame_get_channels(LateenFrame *frame) {
  g_return_val_if_fail(LATEEN_IS_FRAME(frame), 0);
  return (int)frame->frame->format.channels;
}

LateenSample lateen_frame_get_sample(LateenFrame *frame) {
  g_return_val_if_fail(LATEEN_IS_FRAME(frame), LATEEN_SAMPLE_UINT8);
  const LtnFormat *format = &frame->frame->format;
  return format->array         ? LATEEN_SAMPLE_ARRAY
         : format->depth == 32 ? LATEEN_SAMPLE_FLOAT
         : format->depth == 16 ? LATEEN_SAMPLE_UINT16
                               : LATEEN_SAMPLE_UINT8;
}

double lateen_frame_get_time(LateenFrame *frame) {
  g_return_val_if_fail(LATEEN_IS_FRAME(frame), 0);
  return frame->time;
}

GBytes *lateen_frame_to_bytes(LateenFrame *frame) {
  g_return_val_if_fail(LATEEN_IS_FRAME(frame), NULL);
  LtnFrame *own = frame->frame;
  gsize row = ltn_format_row_bytes(&own->format, 0), rows = own->format.size.height;
  if (own->strides[0] == row)
    return g_bytes_new_with_free_func(own->planes[0], row * rows, (GDestroyNotify)ltn_frame_unref,
                                      ltn_frame_ref(own));
  return g_bytes_new_take(copy_rows(own), row * rows);
}
