/* Shows a frame as large as fits, in its true shape, over a checkerboard. */
#pragma once

#include "ltn-frame.h"

#include <gtk/gtk.h>

#define LTN_TYPE_SCREEN (ltn_screen_get_type())
G_DECLARE_FINAL_TYPE(LtnScreen, ltn_screen, LTN, SCREEN, GtkWidget)

/* A texture that shares the pixels of @frame, which is 8-bit RGBA. */
GdkTexture *ltn_frame_texture(LtnFrame *frame);

/* @frame is 8-bit RGBA, or NULL for nothing. */
void ltn_screen_show(LtnScreen *self, LtnFrame *frame);
