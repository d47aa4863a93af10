/* A popover that searches suggestions. It may close with the signal "chosen" (const LtnSuggestion
 * *). */
#pragma once

#include "ltn-suggestions.h"

#include <gtk/gtk.h>

#define LTN_TYPE_SEARCH (ltn_search_get_type())
G_DECLARE_FINAL_TYPE(LtnSearch, ltn_search, LTN, SEARCH, GtkPopover)

/* It takes @suggestions. @label is the accessible name of its field. */
void ltn_search_open(LtnSearch *self, const char *heading, const char *label,
                     GPtrArray *suggestions);
