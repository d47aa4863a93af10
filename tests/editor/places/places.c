/* A GIO module that has GTK tell the tests where widgets are. GTK 4.22 adds up each widget's place
 * in its parent, but measures that from inside the parent's border and padding, and so loses both
 * at every level. Here it is measured from outside them. */
#include <gtk/gtk.h>
#include <math.h>

#if GTK_CHECK_VERSION(4, 10, 0)
static gboolean get_bounds(GtkAccessible *accessible, int *x, int *y, int *width, int *height) {
  GtkWidget *widget = GTK_WIDGET(accessible), *parent = gtk_widget_get_parent(widget) ?: widget;
  graphene_rect_t own, outer;
  if (!gtk_widget_compute_bounds(widget, parent, &own) ||
      !gtk_widget_compute_bounds(parent, parent, &outer))
    return FALSE;
  *x = (int)floorf(own.origin.x - outer.origin.x);
  *y = (int)floorf(own.origin.y - outer.origin.y);
  *width = (int)ceilf(own.size.width);
  *height = (int)ceilf(own.size.height);
  return TRUE;
}

void g_io_module_load(GIOModule *module) {
  /* It must stay loaded. */
  g_type_module_use(G_TYPE_MODULE(module));
  GtkAccessibleInterface *widgets =
      g_type_interface_peek(g_type_class_ref(GTK_TYPE_WIDGET), GTK_TYPE_ACCESSIBLE);
  widgets->get_bounds = get_bounds;
}

void g_io_module_unload(GIOModule *module) {
}
#endif
