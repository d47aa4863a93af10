/* Style classes, labels, rows, menus, shortcuts and toasts. */
#include "ltn-widgets.h"

void ltn_widget_set_class(GtkWidget *widget, const char *name, gboolean on) {
  if (on)
    gtk_widget_add_css_class(widget, name);
  else
    gtk_widget_remove_css_class(widget, name);
}

void ltn_widget_prefer_accessible_label(GtkWidget *widget) {
  gtk_accessible_reset_relation(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
}

void ltn_widget_set_accessible_label(GtkWidget *widget, const char *label) {
  gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
}

void ltn_widget_remove_children(GtkWidget *widget) {
  while (gtk_widget_get_first_child(widget))
    gtk_widget_unparent(gtk_widget_get_first_child(widget));
}

GdkRGBA ltn_widget_color(GtkWidget *widget, const char *name) {
  GdkRGBA color = {0};
  gtk_style_context_lookup_color(gtk_widget_get_style_context(widget), name, &color);
  return color;
}

void ltn_label_show(GtkLabel *label, const char *text) {
  gtk_label_set_label(label, text ? text : "");
  gtk_widget_set_visible(GTK_WIDGET(label), text && text[0]);
}

void ltn_widget_set_family(GtkWidget *widget, const char *family) {
  g_autofree char *name = g_strconcat("family-", family ? family : "unknown", NULL);
  g_auto(GStrv) classes = gtk_widget_get_css_classes(widget);
  for (guint i = 0; classes[i]; i++)
    if (g_str_has_prefix(classes[i], "family-") && !g_str_equal(classes[i], name))
      gtk_widget_remove_css_class(widget, classes[i]);
  gtk_widget_add_css_class(widget, name);
}

static char *as_markup(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
  return g_markup_escape_text(valid, -1);
}

void ltn_row_set_subtitle(GtkWidget *row, const char *subtitle) {
  g_autofree char *markup = as_markup(subtitle);
  adw_action_row_set_subtitle(ADW_ACTION_ROW(row), markup);
}

GtkWidget *ltn_row_new(const char *title, const char *subtitle) {
  g_autofree char *markup = as_markup(title);
  GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", markup, NULL);
  ltn_row_set_subtitle(row, subtitle);
  return row;
}

void ltn_row_add_button(GtkWidget *row, GtkWidget *button, const char *label) {
  gtk_widget_set_valign(button, GTK_ALIGN_CENTER);
  ltn_widget_set_accessible_label(button, label);
  ltn_widget_prefer_accessible_label(button);
  adw_action_row_add_suffix(ADW_ACTION_ROW(row), button);
}

void ltn_list_box_clear(GtkListBox *list) {
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(list, 0));)
    gtk_list_box_remove(list, GTK_WIDGET(row));
}

void ltn_widget_put(GtkWidget *widget, GtkAllocation box, float zoom) {
  int width = 0, height = 0;
  if (!gtk_widget_should_layout(widget))
    return;
  gtk_widget_measure(widget, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
  width = MAX(width, box.width);
  gtk_widget_measure(widget, GTK_ORIENTATION_VERTICAL, width, NULL, &height, NULL, NULL);
  GskTransform *moved = gsk_transform_translate(NULL, &(graphene_point_t){box.x, box.y});
  gtk_widget_allocate(widget, width, MAX(height, box.height), -1,
                      gsk_transform_scale(moved, zoom, zoom));
}

void ltn_ignore_scrolling(GtkWidget *widget) {
  g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(widget);
  for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
    g_autoptr(GObject) controller = g_list_model_get_item(controllers, i);
    if (GTK_IS_EVENT_CONTROLLER_SCROLL(controller))
      gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(controller), GTK_PHASE_NONE);
  }
}

void ltn_widget_toast(GtkWidget *widget, const char *text, const char *label, const char *action) {
  g_autofree char *markup = as_markup(text);
  AdwToast *toast = adw_toast_new(markup);
  adw_toast_set_priority(toast, ADW_TOAST_PRIORITY_HIGH);
  adw_toast_set_button_label(toast, label);
  adw_toast_set_action_name(toast, action);
  adw_toast_overlay_add_toast(
      ADW_TOAST_OVERLAY(gtk_widget_get_ancestor(widget, ADW_TYPE_TOAST_OVERLAY)), toast);
}

void ltn_progress_bar_show(GtkProgressBar *bar, gint64 done, gint64 total) {
  if (total > 0)
    gtk_progress_bar_set_fraction(bar, (double)done / (double)total);
  else
    gtk_progress_bar_pulse(bar);
}

void ltn_menu_add_choice(GMenu *menu, const char *label, const char *action, const char *target) {
  g_autoptr(GString) plain = g_string_new(label);
  g_string_replace(plain, "_", "__", 0);
  g_autoptr(GMenuItem) item = g_menu_item_new(plain->str, NULL);
  g_menu_item_set_action_and_target(item, action, "s", target);
  g_menu_append_item(menu, item);
}

GtkShortcutController *ltn_widget_add_shortcuts(GtkWidget *widget, GtkPropagationPhase phase) {
  GtkEventController *controller = gtk_shortcut_controller_new();
  gtk_event_controller_set_propagation_phase(controller, phase);
  gtk_event_controller_set_propagation_limit(controller, GTK_LIMIT_SAME_NATIVE);
  gtk_widget_add_controller(widget, controller);
  return GTK_SHORTCUT_CONTROLLER(controller);
}

GtkShortcut *ltn_add_shortcut(GtkShortcutController *shortcuts, const char *keys, const char *group,
                              const char *action) {
  if (!keys)
    return NULL;
  g_autofree char *name = g_strjoin(".", group, action, NULL);
  GtkShortcut *shortcut =
      gtk_shortcut_new(gtk_shortcut_trigger_parse_string(keys), gtk_named_action_new(name));
  gtk_shortcut_controller_add_shortcut(shortcuts, shortcut);
  return shortcut;
}
