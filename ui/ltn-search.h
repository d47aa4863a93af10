/* A popover that searches the library. It closes with one of two signals, or with neither:
 * "type-chosen" (const char *type), or "file-wanted" (LtnChooseKind). */
#pragma once

#include "ltn-commands.h"

#include <gtk/gtk.h>

#define LTN_TYPE_SEARCH (ltn_search_get_type())
G_DECLARE_FINAL_TYPE(LtnSearch, ltn_search, LTN, SEARCH, GtkPopover)

/* Offers those of @catalog (LtnListing) that would fit at @spot. */
void ltn_search_open(LtnSearch *self, const GPtrArray *catalog, LtnSpot spot);
