/* The controls for one parameter of one node. They edit the flow only when the user works them. */
#pragma once

#include "ltn-document.h"
#include "ltn-player.h"

#include <gtk/gtk.h>

#define LTN_TYPE_PARAM_ROW (ltn_param_row_get_type())
G_DECLARE_FINAL_TYPE(LtnParamRow, ltn_param_row, LTN, PARAM_ROW, GtkListBoxRow)

GtkWidget *ltn_param_row_new(LtnDocument *document, LtnPlayer *player, const LtnVertex *vertex,
                             guint index);

const char *ltn_param_row_node(LtnParamRow *self);

/* Whether its controls are the right ones for this parameter. */
gboolean ltn_param_row_fits(LtnParamRow *self, const LtnVertex *vertex, guint index);

/* Shows the value of a parameter that it fits. */
void ltn_param_row_update(LtnParamRow *self, const LtnVertex *vertex, guint index);

/* If the parameter has keys, shows its value at the player's time. */
void ltn_param_row_follow_time(LtnParamRow *self);
