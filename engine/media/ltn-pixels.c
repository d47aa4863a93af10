/* Work on the samples of frames in memory. */
#include "ltn-pixels.h"

#include <math.h>

enum {
  FIRST_HD_HEIGHT = 720,
  /* A transposition works in squares of this side, which stay in the cache. */
  TILE = 32,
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

static gsize pixel_bytes(const LtnFormat *format) {
  return ltn_format_row_bytes(format, 0) / format->size.width;
}

static void fill_black(LtnFrame *frame) {
  const LtnFormat *format = &frame->format;
  fill_plane(frame, 0, format->yuv && !format->full_range ? 16u << (format->depth - 8) : 0);
  if (format->yuv)
    ltn_frame_clear_chroma(frame);
  if (ltn_format_planes(format) == 4)
    fill_plane(frame, 3, 0);
}

LtnFrame *ltn_frame_letterbox(const LtnFrame *picture, const LtnFormat *format, int x, int y,
                              GError **error) {
  LtnFrame *frame = ltn_frame_new(format, error);
  if (!frame)
    return NULL;
  fill_black(frame);
  for (guint p = 0; p < ltn_format_planes(format); p++) {
    gboolean chroma = p == 1 || p == 2;
    gsize left = (x >> (chroma ? format->shift_x : 0)) * pixel_bytes(format);
    int top = y >> (chroma ? format->shift_y : 0);
    for (int row = 0; row < ltn_format_plane_size(&picture->format, p).height; row++)
      memcpy((guint8 *)ltn_frame_row(frame, p, top + row) + left, ltn_frame_row(picture, p, row),
             ltn_format_row_bytes(&picture->format, p));
  }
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

LtnTurn ltn_turn_from_exif(int orientation) {
  static const LtnTurn turns[] = {
      [2] = {FALSE, TRUE, FALSE}, [3] = {FALSE, TRUE, TRUE}, [4] = {FALSE, FALSE, TRUE},
      [5] = {TRUE, FALSE, FALSE}, [6] = {TRUE, TRUE, FALSE}, [7] = {TRUE, TRUE, TRUE},
      [8] = {TRUE, FALSE, TRUE},
  };
  return turns[orientation >= 2 && orientation <= 8 ? orientation : 0];
}

static LtnSiting mirror(LtnSiting siting) {
  if (siting == LTN_SITING_CENTER)
    return siting;
  return siting == LTN_SITING_FIRST ? LTN_SITING_LAST : LTN_SITING_FIRST;
}

static LtnFormat turn_format(LtnTurn turn, const LtnFormat *format) {
  LtnFormat turned = *format;
  if (turn.transpose) {
    turned.size = (LtnSize){format->size.height, format->size.width};
    turned.aspect = (LtnRatio){format->aspect.den, format->aspect.num};
    turned.shift_x = format->shift_y;
    turned.shift_y = format->shift_x;
    turned.siting_x = format->siting_y;
    turned.siting_y = format->siting_x;
  }
  if (turn.flip_x)
    turned.siting_x = mirror(turned.siting_x);
  if (turn.flip_y)
    turned.siting_y = mirror(turned.siting_y);
  return turned;
}

gboolean ltn_turn_keeps_chroma(LtnTurn turn, const LtnFormat *format) {
  LtnFormat turned = turn_format(turn, format);
  return turned.shift_y <= 1 && !(turn.flip_x && turned.size.width % (1 << turned.shift_x)) &&
         !(turn.flip_y && turned.size.height % (1 << turned.shift_y));
}

static void gather(guint8 *to, const guint8 *from, gssize step, int count, gsize pixel) {
  if (pixel == 1)
    for (int i = 0; i < count; i++)
      to[i] = from[i * step];
  else if (pixel == 2)
    for (int i = 0; i < count; i++)
      memcpy(to + i * 2, from + i * step, 2);
  else
    for (int i = 0; i < count; i++)
      memcpy(to + i * pixel, from + i * step, pixel);
}

static void turn_plane(const LtnFrame *from, LtnFrame *to, guint plane, LtnTurn turn) {
  LtnSize size = ltn_format_plane_size(&to->format, plane);
  gssize pixel = pixel_bytes(&to->format), stride = from->strides[plane];
  gssize across = turn.transpose ? stride : pixel, down = turn.transpose ? pixel : stride;
  const guint8 *corner = from->planes[plane] + (turn.flip_x ? (size.width - 1) * across : 0) +
                         (turn.flip_y ? (size.height - 1) * down : 0);
  across = turn.flip_x ? -across : across;
  down = turn.flip_y ? -down : down;
  for (int top = 0; top < size.height; top += TILE)
    for (int x = 0; x < size.width; x += TILE)
      for (int y = top; y < MIN(top + TILE, size.height); y++)
        gather((guint8 *)ltn_frame_row(to, plane, y) + x * pixel, corner + y * down + x * across,
               across, MIN(TILE, size.width - x), pixel);
}

LtnFrame *ltn_frame_turn(LtnFrame *frame, LtnTurn turn, GError **error) {
  if (!turn.transpose && !turn.flip_x && !turn.flip_y)
    return ltn_frame_ref(frame);
  LtnFormat format = turn_format(turn, &frame->format);
  LtnFrame *turned = ltn_frame_new(&format, error);
  for (guint p = 0; turned && p < ltn_format_planes(&format); p++)
    turn_plane(frame, turned, p, turn);
  return turned;
}
