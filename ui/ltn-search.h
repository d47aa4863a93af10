/* A popover that searches offers. It may close with the signal "chosen" (const LtnOffer *). */
#pragma once

#include "ltn-offers.h"

#define LTN_TYPE_SEARCH (ltn_search_get_type())
G_DECLARE_FINAL_TYPE(LtnSearch, ltn_search, LTN, SEARCH, GtkPopover)

/* It takes @offers. @label is the accessible name of its field. */
void ltn_search_open(LtnSearch *self, const char *heading, const char *label, GPtrArray *offers);
