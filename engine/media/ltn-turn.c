/* Turns and mirrors frames in memory. */
#include "ltn-turn.h"

#include "ltn-pixels.h"

enum {
  /* A transposition works in squares of this side, which stay in the cache. */
  TILE = 32,
};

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
  gssize pixel = ltn_format_row_bytes(&to->format, 0) / to->format.size.width;
  gssize stride = from->strides[plane];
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
