/* The window's widgets and title. */
#include "ltn-window-private.h"

G_DEFINE_FINAL_TYPE(LtnWindow, ltn_window, ADW_TYPE_APPLICATION_WINDOW)

static char *folder_for_people(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *name = g_filename_display_name(folder);
  const char *home = g_get_home_dir();
  const char *rest = g_str_has_prefix(name, home) ? name + strlen(home) : NULL;
  return rest && (!rest[0] || rest[0] == '/') ? g_strconcat("~", rest, NULL) : g_strdup(name);
}

static void on_marked(LtnWindow *self) {
  const char *path = ltn_document_path(self->document);
  g_autofree char *name = ltn_document_name(self->document);
  g_autofree char *title =
      g_strconcat(ltn_document_is_saved(self->document) ? "" : "• ", name, NULL);
  g_autofree char *folder = path ? folder_for_people(path) : g_strdup("");
  if (g_strcmp0(title, gtk_window_get_title(GTK_WINDOW(self))) != 0)
    gtk_window_set_title(GTK_WINDOW(self), title);
  adw_window_title_set_title(self->title, title);
  adw_window_title_set_subtitle(self->title, folder);
  gtk_widget_set_visible(self->empty, ltn_document_flow(self->document)->nodes->len == 0);
  ltn_window_enable_actions(self);
}

static void on_refused(LtnWindow *self, const char *why) {
  g_autofree char *markup = g_markup_escape_text(why, -1);
  AdwToast *toast = adw_toast_new(markup);
  adw_toast_set_priority(toast, ADW_TOAST_PRIORITY_HIGH);
  adw_toast_overlay_add_toast(self->toasts, toast);
}

static gboolean close_request(GtkWindow *window) {
  ltn_window_close(LTN_WINDOW(window));
  return GDK_EVENT_STOP;
}

static void finalize(GObject *object) {
  g_object_unref(LTN_WINDOW(object)->document);
  G_OBJECT_CLASS(ltn_window_parent_class)->finalize(object);
}

static void ltn_window_class_init(LtnWindowClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WINDOW_CLASS(class)->close_request = close_request;
  g_type_ensure(LTN_TYPE_CANVAS);
  g_type_ensure(LTN_TYPE_INSPECTOR);
  g_type_ensure(LTN_TYPE_VIEWER);
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-window.ui");
  gtk_widget_class_bind_template_child(widget, LtnWindow, title);
  gtk_widget_class_bind_template_child(widget, LtnWindow, toasts);
  gtk_widget_class_bind_template_child(widget, LtnWindow, empty);
  gtk_widget_class_bind_template_child(widget, LtnWindow, viewer);
  gtk_widget_class_bind_template_child(widget, LtnWindow, canvas);
  gtk_widget_class_bind_template_child(widget, LtnWindow, inspector);
}

static void ltn_window_init(LtnWindow *self) {
  self->document = ltn_document_new();
  gtk_widget_init_template(GTK_WIDGET(self));
}

LtnWindow *ltn_window_new(GtkApplication *application, LtnExecutor *executor) {
  LtnWindow *self = g_object_new(LTN_TYPE_WINDOW, "application", application, NULL);
  ltn_canvas_bind(self->canvas, self->document);
  ltn_inspector_bind(self->inspector, self->document);
  ltn_viewer_bind(self->viewer, self->document, executor);
  ltn_window_add_actions(self);
  g_signal_connect_object(self->document, "marked", G_CALLBACK(on_marked), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->document, "refused", G_CALLBACK(on_refused), self,
                          G_CONNECT_SWAPPED);
  on_marked(self);
  gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->canvas));
  return self;
}
