/* Small things that several widgets share. */
#pragma once

#include <adwaita.h>

void ltn_widget_set_class(GtkWidget *widget, const char *name, gboolean on);
void ltn_widget_set_accessible_label(GtkWidget *widget, const char *label);
void ltn_widget_remove_children(GtkWidget *widget);

/* A color that the style sheets define by this name. */
GdkRGBA ltn_widget_color(GtkWidget *widget, const char *name);

/* Shows @text in @label, or hides it for NULL or "". */
void ltn_label_show(GtkLabel *label, const char *text);

/* Gives @widget the style class of a family of units, which may be NULL. */
void ltn_widget_set_family(GtkWidget *widget, const char *family);

/* An AdwActionRow whose texts, of which the second may be NULL, are not markup. */
GtkWidget *ltn_row_new(const char *title, const char *subtitle);
void ltn_row_set_subtitle(GtkWidget *row, const char *subtitle);

/* Puts @button at the row's end. @label is its accessible name. */
void ltn_row_add_button(GtkWidget *row, GtkWidget *button, const char *label);

void ltn_list_box_clear(GtkListBox *list);

/* Allocates @widget at the corner of @box, at least as large as that, and scaled by @zoom. */
void ltn_widget_put(GtkWidget *widget, GtkAllocation box, float zoom);

/* Scrolling through the inspector must not change the values that pass under the pointer. */
void ltn_ignore_scrolling(GtkWidget *widget);
