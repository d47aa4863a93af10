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

/* A frame whose planes follow one another in @samples without padding. It keeps @owner. */
LtnFrame *ltn_frame_wrap_unpadded(const LtnFormat *format, guint8 *samples, gpointer owner,
                                  GDestroyNotify release);

/* Reverses the bytes of each of @count samples of @size bytes. */
void ltn_swap_bytes(void *samples, gsize count, guint size);

/* Turns the format of gray in video's limited range into YUV, which alone can say so. Frames of it
 * need ltn_frame_clear_chroma(). */
void ltn_format_limit_gray(LtnFormat *format);
void ltn_frame_clear_chroma(LtnFrame *frame);

/* It is transparent, if it has alpha. */
LtnFrame *ltn_frame_new_black(const LtnFormat *format, GError **error);

/* These two take packed frames. The first divides colors by alpha. */
LtnFrame *ltn_frame_unpremultiply(const LtnFrame *frame, GError **error);

/* The same picture in a @format that has no less color, alpha or depth. */
LtnFrame *ltn_frame_widen(const LtnFrame *frame, const LtnFormat *format, GError **error);
