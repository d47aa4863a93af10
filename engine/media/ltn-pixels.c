/* Work on the samples of frames in memory. */
#include "ltn-pixels.h"

#include <math.h>

enum {
  FIRST_HD_HEIGHT = 720,
};

LtnMatrix ltn_untagged_matrix(LtnSize size) {
  return size.height >= FIRST_HD_HEIGHT ? LTN_MATRIX_BT709 : LTN_MATRIX_BT601;
}

gsize ltn_format_bytes(const LtnFormat *format) {
  gsize total = 0;
  for (guint p = 0; p < ltn_format_planes(format); p++)
    total += ltn_format_row_bytes(format, p) * ltn_format_plane_size(format, p).height;
  return total;
}

LtnFrame *ltn_frame_wrap_unpadded(const LtnFormat *format, guint8 *samples, gpointer owner,
                                  GDestroyNotify release) {
  LtnFrame *frame = ltn_frame_wrap(format, owner, release);
  for (guint p = 0; p < ltn_format_planes(format); p++) {
    frame->planes[p] = samples;
    frame->strides[p] = ltn_format_row_bytes(format, p);
    samples += frame->strides[p] * ltn_format_plane_size(format, p).height;
  }
  return frame;
}

void ltn_swap_bytes(void *samples, gsize count, guint size) {
  for (gsize i = 0; size == 2 && i < count; i++)
    ((guint16 *)samples)[i] = __builtin_bswap16(((guint16 *)samples)[i]);
  for (guint8 *at = samples; size == 3 && at < (guint8 *)samples + 3 * count; at += 3) {
    guint8 first = at[0];
    at[0] = at[2];
    at[2] = first;
  }
  for (gsize i = 0; size == 4 && i < count; i++)
    ((guint32 *)samples)[i] = __builtin_bswap32(((guint32 *)samples)[i]);
  for (gsize i = 0; size == 8 && i < count; i++)
    ((guint64 *)samples)[i] = __builtin_bswap64(((guint64 *)samples)[i]);
}

void ltn_format_limit_gray(LtnFormat *format) {
  format->yuv = TRUE;
  format->channels = 3;
  format->shift_x = format->shift_y = 1;
  format->matrix = ltn_untagged_matrix(format->size);
  format->full_range = FALSE;
}

static void fill_plane(LtnFrame *frame, guint plane, guint value) {
  LtnSize size = ltn_format_plane_size(&frame->format, plane);
  for (int y = 0; y < size.height; y++) {
    void *row = ltn_frame_row(frame, plane, y);
    if (frame->format.depth == 8 || value == 0)
      memset(row, value, ltn_format_row_bytes(&frame->format, plane));
    else
      for (int x = 0; x < size.width; x++)
        ((guint16 *)row)[x] = value;
  }
}

void ltn_frame_clear_chroma(LtnFrame *frame) {
  fill_plane(frame, 1, 1u << (frame->format.depth - 1));
  fill_plane(frame, 2, 1u << (frame->format.depth - 1));
}

LtnFrame *ltn_frame_new_black(const LtnFormat *format, GError **error) {
  LtnFrame *frame = ltn_frame_new(format, error);
  if (!frame)
    return NULL;
  fill_plane(frame, 0, format->yuv && !format->full_range ? 16u << (format->depth - 8) : 0);
  if (format->yuv)
    ltn_frame_clear_chroma(frame);
  if (ltn_format_planes(format) == 4)
    fill_plane(frame, 3, 0);
  return frame;
}

/* Samples of packed rows, as 0..1. */
static float load(const void *row, gsize at, guint depth) {
  if (depth == 32)
    return ((const float *)row)[at];
  return (depth == 8 ? ((const guint8 *)row)[at] : ((const guint16 *)row)[at]) /
         (float)((1 << depth) - 1);
}

static void store(void *row, gsize at, guint depth, float value) {
  if (depth == 32)
    ((float *)row)[at] = value;
  else if (depth == 8)
    ((guint8 *)row)[at] = lrintf(MIN(value, 1) * 255);
  else
    ((guint16 *)row)[at] = lrintf(MIN(value, 1) * ((1 << depth) - 1));
}

static LtnFrame *repack(const LtnFrame *frame, const LtnFormat *to, gboolean divide,
                        GError **error) {
  const LtnFormat *from = &frame->format;
  LtnFrame *copy = ltn_frame_new(to, error);
  guint colors = to->channels - ltn_format_has_alpha(to);
  for (int y = 0; copy && y < to->size.height; y++) {
    const void *in = ltn_frame_row(frame, 0, y);
    void *out = ltn_frame_row(copy, 0, y);
    for (gsize x = 0; x < (gsize)to->size.width; x++) {
      gsize at = x * from->channels;
      float alpha = ltn_format_has_alpha(from) ? load(in, at + from->channels - 1, from->depth) : 1;
      for (guint c = 0; c < colors; c++)
        store(out, x * to->channels + c, to->depth,
              load(in, at + (from->channels > 2 ? c : 0), from->depth) /
                  (divide && alpha > 0 ? alpha : 1));
      if (colors < to->channels)
        store(out, x * to->channels + colors, to->depth, alpha);
    }
  }
  return copy;
}

LtnFrame *ltn_frame_unpremultiply(const LtnFrame *frame, GError **error) {
  return repack(frame, &frame->format, TRUE, error);
}

LtnFrame *ltn_frame_widen(const LtnFrame *frame, const LtnFormat *format, GError **error) {
  return repack(frame, format, FALSE, error);
}
