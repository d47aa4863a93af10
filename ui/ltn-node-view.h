/* One node on the canvas: its card, laid out as ltn-board.h has it, and as large as that is on the
 * screen. */
#pragma once

#include "ltn-document.h"
#include "ltn-player.h"

#include <gtk/gtk.h>

#define LTN_TYPE_NODE_VIEW (ltn_node_view_get_type())
G_DECLARE_FINAL_TYPE(LtnNodeView, ltn_node_view, LTN, NODE_VIEW, GtkWidget)

/* @document must outlive it. */
LtnNodeView *ltn_node_view_new(LtnDocument *document, const char *id);

/* @group says what its halo means, and may be NULL. */
void ltn_node_view_update(LtnNodeView *self, LtnCard *card, const char *group);
void ltn_node_view_set_zoom(LtnNodeView *self, float zoom);

/* Gives whether the card must be painted again. */
gboolean ltn_node_view_report(LtnNodeView *self, LtnNodeReport report);
