/* The surface on which nodes are arranged and wired. Its actions are in the group "canvas" of its
 * window. To enter a sub-flow or write a shader, it activates "win.enter-flow" (a path) and
 * "win.new-shader" (a template's name). */
#pragma once

#include "ltn-commands.h"
#include "ltn-player.h"

#include <gtk/gtk.h>

#define LTN_TYPE_CANVAS (ltn_canvas_get_type())
G_DECLARE_FINAL_TYPE(LtnCanvas, ltn_canvas, LTN, CANVAS, GtkWidget)

/* Call it once, when the canvas is in its window and before it is shown. */
void ltn_canvas_bind(LtnCanvas *self, LtnDocument *document, LtnPlayer *player);

/* Where a new node would go now: where the search that asked for it was opened, beside the selected
 * one, at the pointer, or in the middle. */
LtnSpot ltn_canvas_next_spot(LtnCanvas *self);

/* Brings the selection, such as a new node, into sight. */
void ltn_canvas_reveal(LtnCanvas *self);
