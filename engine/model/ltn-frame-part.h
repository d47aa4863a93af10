/* Rectangles of frames, and frames that stay in their file until a rectangle is asked for. */
#pragma once

#include "ltn-frame.h"

/* From the top left. In YUV, its corner is that of a chroma block. */
typedef struct {
  int x, y;
  LtnSize size;
} LtnRect;

/* Gives a frame of @format, which is that of the part whose corner is @x, @y. */
typedef LtnFrame *(*LtnFetchFunc)(gpointer owner, const LtnFormat *format, int x, int y,
                                  GError **error);

/* A frame without planes, whose samples only ltn_frame_part() gives. It must go to nobody who has
 * not asked for such frames. @fetch is called on any thread. */
LtnFrame *ltn_frame_defer(const LtnFormat *format, LtnFetchFunc fetch, gpointer owner,
                          GDestroyNotify release);

gboolean ltn_frame_is_deferred(const LtnFrame *frame);

/* A part of @frame, which shares its memory if it has any. */
LtnFrame *ltn_frame_part(LtnFrame *frame, LtnRect rect, GError **error);

/* Replaces a deferred *frame by one that has its samples. Any other, and NULL, is left alone. */
gboolean ltn_frame_load(LtnFrame **frame, GError **error);

/* Copies the samples of @from into @whole, which is like it but for its size, at @x, @y. */
void ltn_frame_paste(const LtnFrame *from, LtnFrame *whole, int x, int y);
