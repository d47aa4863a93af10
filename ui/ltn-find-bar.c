/* Two entries and their buttons over a GtkSourceSearchContext. */
#include "ltn-find-bar.h"

#include "ltn-widgets.h"

#include <glib/gi18n.h>

struct _LtnFindBar {
  AdwBin parent_instance;
  GtkTextView *view;
  GtkSourceSearchContext *search;

  GtkEditable *wanted, *replacement;
  GtkLabel *count;
  GtkWidget *replace_row, *replace_all;
};

G_DEFINE_FINAL_TYPE(LtnFindBar, ltn_find_bar, ADW_TYPE_BIN)

typedef enum {
  FIND_HERE,
  FIND_NEXT,
  FIND_PREVIOUS,
} Way;

static void show_count(LtnFindBar *self) {
  int count = gtk_source_search_context_get_occurrences_count(self->search);
  gboolean known = count >= 0 && gtk_editable_get_text(self->wanted)[0];
  g_autofree char *text = g_strdup_printf(ngettext("%d match", "%d matches", count), count);
  ltn_label_show(self->count, known ? text : NULL);
  ltn_widget_set_class(GTK_WIDGET(self->wanted), "error", known && count == 0);
}

static void find(LtnFindBar *self, Way way) {
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->view);
  GtkTextIter start, end, first, last;
  gtk_text_buffer_get_selection_bounds(buffer, &start, &end);
  if (way == FIND_PREVIOUS
          ? !gtk_source_search_context_backward(self->search, &start, &first, &last, NULL)
          : !gtk_source_search_context_forward(self->search, way == FIND_NEXT ? &end : &start,
                                               &first, &last, NULL))
    return;
  gtk_text_buffer_select_range(buffer, &first, &last);
  gtk_text_view_scroll_to_mark(self->view, gtk_text_buffer_get_insert(buffer), 0.2, FALSE, 0, 0);
}

static void on_typed(LtnFindBar *self) {
  gtk_source_search_settings_set_search_text(gtk_source_search_context_get_settings(self->search),
                                             gtk_editable_get_text(self->wanted));
  find(self, FIND_HERE);
  show_count(self);
}

static void on_next(LtnFindBar *self) {
  find(self, FIND_NEXT);
}

static void on_previous(LtnFindBar *self) {
  find(self, FIND_PREVIOUS);
}

static void on_replace(LtnFindBar *self) {
  GtkTextIter start, end;
  if (gtk_text_buffer_get_selection_bounds(gtk_text_view_get_buffer(self->view), &start, &end))
    gtk_source_search_context_replace(self->search, &start, &end,
                                      gtk_editable_get_text(self->replacement), -1, NULL);
  find(self, FIND_NEXT);
}

static void on_replace_all(LtnFindBar *self) {
  gtk_source_search_context_replace_all(self->search, gtk_editable_get_text(self->replacement), -1,
                                        NULL);
}

static gboolean hide_bar(GtkWidget *widget, GVariant *arguments, gpointer data) {
  LtnFindBar *self = LTN_FIND_BAR(widget);
  gtk_source_search_context_set_highlight(self->search, FALSE);
  gtk_widget_grab_focus(GTK_WIDGET(self->view));
  gtk_widget_hide(widget);
  return GDK_EVENT_STOP;
}

static void on_stop(LtnFindBar *self) {
  hide_bar(GTK_WIDGET(self), NULL, NULL);
}

void ltn_find_bar_open(LtnFindBar *self) {
  GtkTextIter start, end;
  if (gtk_text_buffer_get_selection_bounds(gtk_text_view_get_buffer(self->view), &start, &end) &&
      gtk_text_iter_get_line(&start) == gtk_text_iter_get_line(&end)) {
    g_autofree char *selected = gtk_text_iter_get_text(&start, &end);
    gtk_editable_set_text(self->wanted, selected);
  }
  gtk_source_search_context_set_highlight(self->search, TRUE);
  gtk_widget_show(GTK_WIDGET(self));
  gtk_widget_grab_focus(GTK_WIDGET(self->wanted));
  gtk_editable_select_region(self->wanted, 0, -1);
}

void ltn_find_bar_bind(LtnFindBar *self, GtkSourceView *view) {
  self->view = GTK_TEXT_VIEW(view);
  self->search =
      gtk_source_search_context_new(GTK_SOURCE_BUFFER(gtk_text_view_get_buffer(self->view)), NULL);
  g_object_set(gtk_source_search_context_get_settings(self->search), "wrap-around", TRUE,
               "case-sensitive", TRUE, NULL);
  g_signal_connect_object(self->search, "notify::occurrences-count", G_CALLBACK(show_count), self,
                          G_CONNECT_SWAPPED);
  g_object_bind_property(view, "editable", self->replace_row, "visible", G_BINDING_SYNC_CREATE);
}

static void dispose(GObject *object) {
  g_clear_object(&LTN_FIND_BAR(object)->search);
  G_OBJECT_CLASS(ltn_find_bar_parent_class)->dispose(object);
}

static void ltn_find_bar_class_init(LtnFindBarClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  gtk_widget_class_set_css_name(widget, "findbar");
  gtk_widget_class_add_binding(widget, GDK_KEY_Escape, 0, hide_bar, NULL);
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-find-bar.ui");
  gtk_widget_class_bind_template_child(widget, LtnFindBar, wanted);
  gtk_widget_class_bind_template_child(widget, LtnFindBar, replacement);
  gtk_widget_class_bind_template_child(widget, LtnFindBar, count);
  gtk_widget_class_bind_template_child(widget, LtnFindBar, replace_row);
  gtk_widget_class_bind_template_child(widget, LtnFindBar, replace_all);
  gtk_widget_class_bind_template_callback(widget, on_typed);
  gtk_widget_class_bind_template_callback(widget, on_next);
  gtk_widget_class_bind_template_callback(widget, on_previous);
  gtk_widget_class_bind_template_callback(widget, on_replace);
  gtk_widget_class_bind_template_callback(widget, on_replace_all);
  gtk_widget_class_bind_template_callback(widget, on_stop);
}

static void ltn_find_bar_init(LtnFindBar *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  ltn_widget_prefer_accessible_label(self->replace_all);
}
