/* One node on the canvas: its card, laid out as ltn-board.h has it, with its problems below. */
#pragma once

#include "ltn-document.h"

#include <gtk/gtk.h>

#define LTN_TYPE_NODE_VIEW (ltn_node_view_get_type())
G_DECLARE_FINAL_TYPE(LtnNodeView, ltn_node_view, LTN, NODE_VIEW, GtkWidget)

/* @document must outlive it. */
LtnNodeView *ltn_node_view_new(LtnDocument *document);
void ltn_node_view_update(LtnNodeView *self, LtnCard *card);
