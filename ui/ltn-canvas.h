/* The surface on which nodes are arranged and wired. */
#pragma once

#include "ltn-commands.h"

#include <gtk/gtk.h>

#define LTN_TYPE_CANVAS (ltn_canvas_get_type())
G_DECLARE_FINAL_TYPE(LtnCanvas, ltn_canvas, LTN, CANVAS, GtkWidget)

/* Call it once, before the canvas is shown. */
void ltn_canvas_bind(LtnCanvas *self, LtnDocument *document);

/* Zooms about the middle. */
void ltn_canvas_zoom(LtnCanvas *self, float factor);
void ltn_canvas_fit(LtnCanvas *self);

/* Where a new node would go now: beside the selected one, at the pointer, or in the middle. */
LtnSpot ltn_canvas_next_spot(LtnCanvas *self);

/* Opens the search for a node to add at @spot. */
void ltn_canvas_search(LtnCanvas *self, LtnSpot spot);
