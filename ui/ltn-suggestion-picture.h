/* What stands for a suggestion in the search and the library. */
#pragma once

#include "ltn-suggestions.h"

#include <gtk/gtk.h>

/* A widget of this size that shows a suggestion's picture, or else an icon in its family's color.
 */
GtkWidget *ltn_suggestion_picture_new(int width, int height);
void ltn_suggestion_picture_show(GtkWidget *picture, const LtnSuggestion *suggestion);
