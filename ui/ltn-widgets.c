/* Style classes, colors and labels. */
#include "ltn-widgets.h"

void ltn_widget_set_class(GtkWidget *widget, const char *name, gboolean on) {
  if (on)
    gtk_widget_add_css_class(widget, name);
  else
    gtk_widget_remove_css_class(widget, name);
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
