/* Small things that several widgets share. */
#pragma once

#include <adwaita.h>

void ltn_widget_set_class(GtkWidget *widget, const char *name, gboolean on);
void ltn_widget_set_accessible_label(GtkWidget *widget, const char *label);
void ltn_widget_remove_children(GtkWidget *widget);

/* GTK names a button after its text, and newer ones a menu after its choice, whatever their
 * accessible labels say. This stops that. */
void ltn_widget_prefer_accessible_label(GtkWidget *widget);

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

/* Shows @text, which is not markup, on the toast overlay that @widget is or lies in. It has a
 * button for @action unless @label is NULL. */
void ltn_widget_toast(GtkWidget *widget, const char *text, const char *label, const char *action);

/* It pulses unless @total is above 0. */
void ltn_progress_bar_show(GtkProgressBar *bar, gint64 done, gint64 total);

/* An underscore in @label marks no key. */
void ltn_menu_add_choice(GMenu *menu, const char *label, const char *action, const char *target);

/* A new controller of @widget's, which does not hear keys that are typed into a popover. */
GtkShortcutController *ltn_widget_add_shortcuts(GtkWidget *widget, GtkPropagationPhase phase);

/* Has @keys activate "@group.@action". The shortcut is the controller's, or NULL if @keys is. */
GtkShortcut *ltn_add_shortcut(GtkShortcutController *shortcuts, const char *keys, const char *group,
                              const char *action);
