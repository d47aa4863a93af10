/* A popover that shows the library by family, with pictures. It may close with the signal "chosen"
 * (const LtnSuggestion *). */
#pragma once

#include "ltn-suggestions.h"

#include <gtk/gtk.h>

#define LTN_TYPE_SHELF (ltn_shelf_get_type())
G_DECLARE_FINAL_TYPE(LtnShelf, ltn_shelf, LTN, SHELF, GtkPopover)

/* It takes @suggestions, and shows the types among them. */
void ltn_shelf_open(LtnShelf *self, GPtrArray *suggestions);
