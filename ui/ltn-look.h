/* Turns a part of a player's picture into pixels for the screen. */
#pragma once

#include "ltn-heat.h"
#include "ltn-player.h"

#include <gtk/gtk.h>

enum {
  LTN_ALL_CHANNELS = -1,
};

typedef struct {
  int channel; /* The one to show alone, or LTN_ALL_CHANNELS. */
  gboolean heat;
  LtnHeatScale scale;
} LtnLook;

/* The channel of @frame that a heat map or a lone channel shows. */
guint ltn_look_channel(const LtnLook *look, const LtnFrame *frame);

/* Stretches @part of @frame, in its pixels, to @size. Pixels are averaged where it shrinks, and
 * stay square where it grows. *clear tells whether any is not opaque. */
GdkTexture *ltn_look_develop(const LtnLook *look, const LtnFrame *frame, graphene_rect_t part,
                             LtnSize size, gboolean *clear);

/* The shortest text that tells a sample of @frame from its neighbors, or one of at most @digits. */
char *ltn_number_to_text(const LtnFrame *frame, double number, int digits);

/* A texture that shares the pixels of @frame, which is 8-bit RGBA. */
GdkTexture *ltn_frame_texture(LtnFrame *frame);
