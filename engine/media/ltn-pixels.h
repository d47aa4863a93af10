/* Work on the samples of frames in memory. */
#pragma once

#include "ltn-frame.h"

static inline void *ltn_frame_row(const LtnFrame *frame, guint plane, int y) {
  return frame->planes[plane] + y * frame->strides[plane];
}

/* The matrix of YUV that has no tag. */
LtnMatrix ltn_untagged_matrix(LtnSize size);

/* The bytes of a frame without padding. */
gsize ltn_format_bytes(const LtnFormat *format);

/* Reverses the bytes of each of @count samples of @size bytes. */
void ltn_swap_bytes(void *samples, gsize count, guint size);

/* Turns the format of gray in video's limited range into YUV, which alone can say so. Frames of it
 * need ltn_frame_clear_chroma(). */
void ltn_format_limit_gray(LtnFormat *format);
void ltn_frame_clear_chroma(LtnFrame *frame);

/* A frame of the size of @format with @picture at @x, @y, which are multiples of a chroma block,
 * and black around it: transparent, if there is alpha. */
LtnFrame *ltn_frame_letterbox(const LtnFrame *picture, const LtnFormat *format, int x, int y,
                              GError **error);

/* These two take packed frames. The first divides colors by alpha. */
LtnFrame *ltn_frame_unpremultiply(const LtnFrame *frame, GError **error);

/* The same picture in a @format that has no less color, alpha or depth. */
LtnFrame *ltn_frame_widen(const LtnFrame *frame, const LtnFormat *format, GError **error);

/* How a stored picture becomes upright: first transposed, then mirrored. */
typedef struct {
  gboolean transpose;
  gboolean flip_x, flip_y;
} LtnTurn;

/* Any number but EXIF's 2 to 8 is no turn. */
LtnTurn ltn_turn_from_exif(int orientation);

/* Whether the chroma blocks of @format are still blocks after the turn. */
gboolean ltn_turn_keeps_chroma(LtnTurn turn, const LtnFormat *format);

/* The turned frame, with its siting and aspect turned too. It may be @frame again. */
LtnFrame *ltn_frame_turn(LtnFrame *frame, LtnTurn turn, GError **error);
