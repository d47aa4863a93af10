/* The window's widgets, its title and its bars of notices. */
#include "ltn-window-private.h"

#include "ltn-consent.h"
#include "ltn-missing.h"
#include "ltn-paths.h"
#include "ltn-welcome.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE(LtnWindow, ltn_window, ADW_TYPE_APPLICATION_WINDOW)

gboolean ltn_window_is_welcoming(LtnWindow *self) {
  return gtk_stack_get_visible_child(self->pages) == self->welcome;
}

static void on_marked(LtnWindow *self) {
  const char *path = ltn_document_path(self->document);
  g_autofree char *name =
      ltn_window_is_welcoming(self) ? g_strdup("Lateen") : ltn_document_name(self->document);
  g_autofree char *title =
      g_strconcat(ltn_document_is_saved(self->document) ? "" : "• ", name, NULL);
  g_autofree char *folder = path ? ltn_path_folder_for_people(path) : g_strdup("");
  if (g_strcmp0(title, gtk_window_get_title(GTK_WINDOW(self))) != 0)
    gtk_window_set_title(GTK_WINDOW(self), title);
  adw_window_title_set_title(self->title, ltn_window_is_welcoming(self) ? "" : title);
  adw_window_title_set_subtitle(self->title, folder);
  ltn_window_enable_actions(self);
}

/* Of a URL, only what says where it leads: the rest may hold a password, or hide the host. */
static char *describe_reach(const char *reach) {
  g_autofree char *scheme = NULL, *host = NULL;
  if (g_str_equal(reach, LTN_REACH_CAMERA))
    return g_strdup(_("your camera"));
  if (g_uri_split_network(reach, G_URI_FLAGS_PARSE_RELAXED, &scheme, &host, NULL, NULL))
    return g_strdup_printf("%s://%s", scheme, host);
  return g_str_equal(reach, "-") ? g_strdup(_("standard input")) : g_utf8_make_valid(reach, -1);
}

static void show_pending_reaches(LtnWindow *self) {
  const GPtrArray *reaches = ltn_document_pending_reaches(self->document);
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  for (guint i = 0; i < reaches->len; i++) {
    g_autofree char *name = describe_reach(reaches->pdata[i]);
    /* A long list is cut short, which must not hide the camera. */
    int place = g_str_equal(reaches->pdata[i], LTN_REACH_CAMERA) ? 0 : -1;
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
      g_ptr_array_insert(names, place, g_steal_pointer(&name));
  }
  g_autofree char *list = g_strjoinv(", ", (GStrv)names->pdata);
  g_autofree char *text = g_strdup_printf(
      _("This flow wants to open %s. A test card stands in until you allow it."), list);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->consent_text), list);
  ltn_label_show(self->consent_text, reaches->len ? text : NULL);
  gtk_widget_set_visible(self->consent_bar, reaches->len > 0);
}

static void on_changed(LtnWindow *self) {
  guint missing = ltn_missing_count(self->document);
  g_autofree char *text = g_strdup_printf(
      ngettext("%u file or unit is missing.", "%u files or units are missing.", missing), missing);
  ltn_label_show(self->missing_text, missing ? text : NULL);
  gtk_widget_set_visible(self->missing_bar, missing > 0);
  show_pending_reaches(self);
}

static void show_page(LtnWindow *self, gboolean welcome) {
  gtk_stack_set_visible_child_name(self->pages, welcome ? "welcome" : "editor");
  gtk_widget_set_visible(self->start_tools, !welcome);
  gtk_widget_set_visible(self->end_tools, !welcome);
  ltn_widget_set_class(self->header, "flat", welcome);
  gtk_widget_grab_focus(welcome ? self->welcome : GTK_WIDGET(self->canvas));
}

static void on_replaced(LtnWindow *self) {
  show_page(self, FALSE);
}

void ltn_window_welcome(LtnWindow *self) {
  show_page(self, TRUE);
  on_marked(self);
}

static gboolean on_welcome_drop(LtnWindow *self, const GValue *value) {
  const char *path = g_file_peek_path(g_value_get_object(value));
  if (path && ltn_is_flow_name(path)) {
    ltn_window_open(self, path);
  } else if (path) {
    ltn_document_clear(self->document);
    ltn_command_add_file(self->document, path, (LtnSpot){LTN_SPOT_FREE});
  }
  return path != NULL;
}

static void on_code_shown(LtnWindow *self) {
  if (!gtk_widget_get_visible(GTK_WIDGET(self->code))) {
    gtk_widget_grab_focus(GTK_WIDGET(self->canvas));
    return;
  }
  if (!self->code_was_shown)
    gtk_paned_set_position(self->code_split,
                           gtk_widget_get_width(GTK_WIDGET(self->code_split)) / 2);
  self->code_was_shown = TRUE;
  gtk_widget_grab_focus(GTK_WIDGET(self->code));
}

void ltn_window_toast(LtnWindow *self, const char *text, const char *label, const char *action) {
  ltn_widget_toast(GTK_WIDGET(self->toasts), text, label, action);
}

static void on_refused(LtnWindow *self, const char *why) {
  ltn_window_toast(self, why, NULL, NULL);
}

static gboolean close_request(GtkWindow *window) {
  ltn_window_close(LTN_WINDOW(window));
  return GDK_EVENT_STOP;
}

static void finalize(GObject *object) {
  g_object_unref(LTN_WINDOW(object)->document);
  g_free(LTN_WINDOW(object)->wanted);
  G_OBJECT_CLASS(ltn_window_parent_class)->finalize(object);
}

static void ltn_window_class_init(LtnWindowClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WINDOW_CLASS(class)->close_request = close_request;
  g_type_ensure(LTN_TYPE_CANVAS);
  g_type_ensure(LTN_TYPE_CODE_PANE);
  g_type_ensure(LTN_TYPE_WELCOME);
  g_type_ensure(LTN_TYPE_INSPECTOR);
  g_type_ensure(LTN_TYPE_VIEWER);
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-window.ui");
  gtk_widget_class_bind_template_child(widget, LtnWindow, title);
  gtk_widget_class_bind_template_child(widget, LtnWindow, toasts);
  gtk_widget_class_bind_template_child(widget, LtnWindow, pages);
  gtk_widget_class_bind_template_child(widget, LtnWindow, header);
  gtk_widget_class_bind_template_child(widget, LtnWindow, start_tools);
  gtk_widget_class_bind_template_child(widget, LtnWindow, end_tools);
  gtk_widget_class_bind_template_child(widget, LtnWindow, code_toggle);
  gtk_widget_class_bind_template_child(widget, LtnWindow, inspector_toggle);
  gtk_widget_class_bind_template_child(widget, LtnWindow, consent_bar);
  gtk_widget_class_bind_template_child(widget, LtnWindow, consent_text);
  gtk_widget_class_bind_template_child(widget, LtnWindow, missing_bar);
  gtk_widget_class_bind_template_child(widget, LtnWindow, missing_text);
  gtk_widget_class_bind_template_child(widget, LtnWindow, welcome);
  gtk_widget_class_bind_template_child(widget, LtnWindow, code_split);
  gtk_widget_class_bind_template_child(widget, LtnWindow, code);
  gtk_widget_class_bind_template_child(widget, LtnWindow, run_on);
  gtk_widget_class_bind_template_child(widget, LtnWindow, run_on_content);
  gtk_widget_class_bind_template_child(widget, LtnWindow, viewer);
  gtk_widget_class_bind_template_child(widget, LtnWindow, canvas);
  gtk_widget_class_bind_template_child(widget, LtnWindow, inspector);
}

static void ltn_window_init(LtnWindow *self) {
  self->document = ltn_document_new();
  gtk_widget_init_template(GTK_WIDGET(self));
  GBindingFlags both_ways = G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE;
  g_object_bind_property(self->code, "visible", self->code_toggle, "active", both_ways);
  g_object_bind_property(self->inspector, "visible", self->inspector_toggle, "active", both_ways);
  g_signal_connect_object(self->code, "notify::visible", G_CALLBACK(on_code_shown), self,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  GtkDropTarget *drop = gtk_drop_target_new(G_TYPE_FILE, GDK_ACTION_COPY);
  g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_welcome_drop), self);
  gtk_widget_add_controller(self->welcome, GTK_EVENT_CONTROLLER(drop));
}

static LtnWindow *new_window(GtkApplication *application) {
  g_autoptr(LtnExecutor) executor = ltn_window_new_executor(NULL, FALSE);
  LtnWindow *self = g_object_new(LTN_TYPE_WINDOW, "application", application, NULL);
  ltn_viewer_bind(self->viewer, self->document, executor);
  ltn_canvas_bind(self->canvas, self->document, ltn_viewer_player(self->viewer));
  ltn_inspector_bind(self->inspector, self->document, ltn_viewer_player(self->viewer));
  ltn_code_pane_bind(self->code, self->document);
  ltn_window_set_up_places(self, executor);
  ltn_window_add_actions(self);
  g_signal_connect_object(self->document, "replaced", G_CALLBACK(on_replaced), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->document, "changed", G_CALLBACK(on_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->document, "marked", G_CALLBACK(on_marked), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->document, "refused", G_CALLBACK(on_refused), self,
                          G_CONNECT_SWAPPED);
  on_marked(self);
  gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->canvas));
  return self;
}

void ltn_window_launch(GtkApplication *application, const char *path) {
  LtnWindow *self = new_window(application);
  if (!path)
    ltn_window_welcome(self);
  gtk_window_present(GTK_WINDOW(self));
  if (path)
    ltn_window_open(self, path);
}
