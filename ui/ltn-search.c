/* A field, and rows for the suggestions that match it best. */
#include "ltn-search.h"

#include "ltn-suggestion-picture.h"
#include "ltn-widgets.h"

enum {
  MOST_ROWS = 24,
  PICTURE_WIDTH = 64,
  PICTURE_HEIGHT = 36,
};

typedef struct {
  GtkWidget *widget, *picture;
  GtkLabel *title, *family, *description;
} Row;

struct _LtnSearch {
  GtkPopover parent_instance;
  GPtrArray *suggestions, *matches;
  Row rows[MOST_ROWS]; /* Made when first needed. */

  GtkLabel *heading;
  GtkEditable *entry;
  GtkListBox *list;
  GtkScrolledWindow *scroller;
};

G_DEFINE_FINAL_TYPE(LtnSearch, ltn_search, GTK_TYPE_POPOVER)

static guint chosen_signal;

static Row add_row(LtnSearch *self) {
  g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(LTN_RESOURCES "/ltn-search-row.ui");
  Row row = {GTK_WIDGET(gtk_builder_get_object(builder, "row")),
             ltn_suggestion_picture_new(PICTURE_WIDTH, PICTURE_HEIGHT),
             GTK_LABEL(gtk_builder_get_object(builder, "title")),
             GTK_LABEL(gtk_builder_get_object(builder, "family")),
             GTK_LABEL(gtk_builder_get_object(builder, "description"))};
  gtk_box_prepend(GTK_BOX(gtk_widget_get_first_child(row.widget)), row.picture);
  gtk_list_box_append(self->list, row.widget);
  return row;
}

static void show_suggestion(const Row *row, const LtnSuggestion *suggestion) {
  gtk_label_set_label(row->title, suggestion->title);
  ltn_label_show(row->family, suggestion->kind == LTN_SUGGEST_TYPE ? suggestion->family : NULL);
  ltn_label_show(row->description, suggestion->description);
  ltn_suggestion_picture_show(row->picture, suggestion);
  ltn_widget_set_accessible_label(row->widget, suggestion->title);
}

static GtkListBoxRow *match_at(LtnSearch *self, int index) {
  return (guint)index < self->matches->len ? gtk_list_box_get_row_at_index(self->list, index)
                                           : NULL;
}

static void on_text_changed(LtnSearch *self) {
  g_ptr_array_unref(self->matches);
  self->matches = ltn_suggestions_match(self->suggestions, gtk_editable_get_text(self->entry));
  for (guint i = 0; i < MOST_ROWS; i++) {
    gboolean used = i < self->matches->len;
    if (used && !self->rows[i].widget)
      self->rows[i] = add_row(self);
    if (used)
      show_suggestion(&self->rows[i], self->matches->pdata[i]);
    if (self->rows[i].widget)
      gtk_widget_set_visible(self->rows[i].widget, used);
  }
  gtk_list_box_select_row(self->list, match_at(self, 0));
  gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller), 0);
}

static void on_row_activated(LtnSearch *self, GtkListBoxRow *row) {
  gtk_popover_popdown(GTK_POPOVER(self));
  g_signal_emit(self, chosen_signal, 0, self->matches->pdata[gtk_list_box_row_get_index(row)]);
}

static void on_activate(LtnSearch *self) {
  GtkListBoxRow *row = gtk_list_box_get_selected_row(self->list);
  if (row)
    on_row_activated(self, row);
}

/* The arrows walk the list while the focus stays in the entry. */
static gboolean on_key_pressed(LtnSearch *self, guint key) {
  if (key != GDK_KEY_Up && key != GDK_KEY_Down)
    return FALSE;
  GtkListBoxRow *row = gtk_list_box_get_selected_row(self->list);
  row = row ? match_at(self, gtk_list_box_row_get_index(row) + (key == GDK_KEY_Up ? -1 : 1)) : NULL;
  graphene_rect_t bounds;
  if (row && gtk_widget_compute_bounds(GTK_WIDGET(row), GTK_WIDGET(self->list), &bounds)) {
    gtk_list_box_select_row(self->list, row);
    gtk_adjustment_clamp_page(gtk_scrolled_window_get_vadjustment(self->scroller), bounds.origin.y,
                              bounds.origin.y + bounds.size.height);
  }
  return TRUE;
}

void ltn_search_open(LtnSearch *self, const char *heading, const char *label,
                     GPtrArray *suggestions) {
  g_ptr_array_unref(self->suggestions);
  self->suggestions = suggestions;
  gtk_label_set_label(self->heading, heading);
  ltn_widget_set_accessible_label(GTK_WIDGET(self->entry), label);
  gtk_editable_set_text(self->entry, "");
  on_text_changed(self);
  gtk_popover_popup(GTK_POPOVER(self));
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
}

static void finalize(GObject *object) {
  g_ptr_array_unref(LTN_SEARCH(object)->suggestions);
  g_ptr_array_unref(LTN_SEARCH(object)->matches);
  G_OBJECT_CLASS(ltn_search_parent_class)->finalize(object);
}

static void ltn_search_class_init(LtnSearchClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  chosen_signal = g_signal_new("chosen", LTN_TYPE_SEARCH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 1, G_TYPE_POINTER);
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-search.ui");
  gtk_widget_class_bind_template_child(widget, LtnSearch, heading);
  gtk_widget_class_bind_template_child(widget, LtnSearch, entry);
  gtk_widget_class_bind_template_child(widget, LtnSearch, list);
  gtk_widget_class_bind_template_child(widget, LtnSearch, scroller);
  gtk_widget_class_bind_template_callback(widget, on_text_changed);
  gtk_widget_class_bind_template_callback(widget, on_activate);
  gtk_widget_class_bind_template_callback(widget, on_row_activated);
  gtk_widget_class_bind_template_callback(widget, on_key_pressed);
  gtk_widget_class_bind_template_callback(widget, gtk_popover_popdown);
}

static void ltn_search_init(LtnSearch *self) {
  self->suggestions = g_ptr_array_new();
  self->matches = g_ptr_array_new();
  gtk_widget_init_template(GTK_WIDGET(self));
}
