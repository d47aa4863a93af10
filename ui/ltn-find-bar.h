/* Finds and replaces text in a source view. */
#pragma once

#include <adwaita.h>
#include <gtksourceview/gtksource.h>

#define LTN_TYPE_FIND_BAR (ltn_find_bar_get_type())
G_DECLARE_FINAL_TYPE(LtnFindBar, ltn_find_bar, LTN, FIND_BAR, AdwBin)

/* Call it once. @view must outlive the bar's use. */
void ltn_find_bar_bind(LtnFindBar *self, GtkSourceView *view);

/* Shows the bar, and starts it on the view's selection. Escape hides it. */
void ltn_find_bar_open(LtnFindBar *self);
