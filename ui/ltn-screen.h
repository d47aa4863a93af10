/* Shows a player's picture in its true shape: over a checkerboard, as a heat map with its scale, or
 * as a plot. It is zoomed and panned, and has a wipe, a probe and handles to drag.
 *
 * Signals: "moved" when the zoom or the probe has changed; "gripped" when a handle is taken, and
 * "dragged" (guint handle, double x, double y) as it moves. */
#pragma once

#include "ltn-look.h"

#define LTN_TYPE_SCREEN (ltn_screen_get_type())
G_DECLARE_FINAL_TYPE(LtnScreen, ltn_screen, LTN, SCREEN, GtkWidget)

/* @view may be NULL for nothing. If it has a compared picture, that is shown left of the wipe. */
void ltn_screen_show(LtnScreen *self, const LtnView *view);
void ltn_screen_set_look(LtnScreen *self, int channel, gboolean heat);

/* What the two sides of the wipe are called. */
void ltn_screen_set_names(LtnScreen *self, const char *compared, const char *watched);

/* Screen pixels for each of the picture's, and whether that is as many as fit. */
double ltn_screen_zoom(LtnScreen *self, gboolean *fits);

/* A @zoom of 0 fits the picture. */
void ltn_screen_set_zoom(LtnScreen *self, double zoom);

/* The probe follows the pointer and the arrow keys. */
void ltn_screen_set_probing(LtnScreen *self, gboolean probing);

/* The picture under the probe, and the column and row in its frame; or NULL. */
const LtnPicture *ltn_screen_probe(LtnScreen *self, int *x, int *y);

/* Its place runs from (0, 0) at the picture's top left to (1, 1). */
typedef struct {
  const char *label; /* Interned. */
  graphene_point_t at;
} LtnHandle;

/* Keeps a reference to the array of LtnHandle. */
void ltn_screen_set_handles(LtnScreen *self, GArray *handles);
