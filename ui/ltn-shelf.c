/* A list of families beside a grid of their units. */
#include "ltn-shelf.h"

#include "ltn-suggestion-picture.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>

enum {
  PICTURE_WIDTH = 144,
  PICTURE_HEIGHT = 81,
};

struct _LtnShelf {
  GtkPopover parent_instance;
  GPtrArray *suggestions;
  GPtrArray *shown; /* In the grid's order. */

  GtkEditable *entry;
  GtkListBox *families;
  GtkFlowBox *grid;
  GtkLabel *description;
};

G_DEFINE_FINAL_TYPE(LtnShelf, ltn_shelf, GTK_TYPE_POPOVER)

static guint chosen_signal;

static const struct {
  const char *family, *title;
} titles[] = {
    {"io", N_("In and Out")},   {"generate", N_("Generate")},   {"color", N_("Color")},
    {"filter", N_("Filter")},   {"composite", N_("Composite")}, {"geometry", N_("Geometry")},
    {"stylize", N_("Stylize")}, {"time", N_("Time")},           {"flow", N_("Flow")},
    {"user", N_("My Library")},
};

static guint rank_family(const char *family) {
  guint rank = 0;
  while (rank < G_N_ELEMENTS(titles) && !g_str_equal(titles[rank].family, family))
    rank++;
  return rank;
}

static const char *family_of(gpointer row) {
  return g_object_get_data(row, "family");
}

static int compare_families(GtkListBoxRow *a, GtkListBoxRow *b, gpointer data) {
  return (int)rank_family(family_of(a)) - (int)rank_family(family_of(b));
}

static GtkWidget *new_family_row(const char *family) {
  guint rank = rank_family(family);
  const char *title = rank < G_N_ELEMENTS(titles) ? _(titles[rank].title) : family;
  GtkWidget *swatch = g_object_new(ADW_TYPE_BIN, "valign", GTK_ALIGN_CENTER, NULL);
  gtk_widget_add_css_class(swatch, "swatch");
  ltn_widget_set_family(swatch, family);
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 10);
  gtk_box_append(GTK_BOX(box), swatch);
  gtk_box_append(GTK_BOX(box), gtk_label_new(title));
  GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, NULL);
  g_object_set_data(G_OBJECT(row), "family", (gpointer)g_intern_string(family));
  return row;
}

/* Families stay once they are listed, and so does the choice among them. */
static void list_family(LtnShelf *self, const char *family) {
  GtkListBoxRow *row;
  for (int i = 0; (row = gtk_list_box_get_row_at_index(self->families, i)); i++)
    if (g_str_equal(family_of(row), family))
      return;
  gtk_list_box_append(self->families, new_family_row(family));
}

static void add_tile(LtnShelf *self, LtnSuggestion *suggestion) {
  GtkWidget *picture = ltn_suggestion_picture_new(PICTURE_WIDTH, PICTURE_HEIGHT);
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 5);
  gtk_box_append(GTK_BOX(box), picture);
  gtk_box_append(GTK_BOX(box), g_object_new(GTK_TYPE_LABEL, "label", suggestion->title, "ellipsize",
                                            PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL));
  GtkWidget *tile = g_object_new(GTK_TYPE_FLOW_BOX_CHILD, "child", box, "tooltip-text",
                                 suggestion->description, NULL);
  g_autofree char *name = g_strdup_printf(_("Add %s"), suggestion->title);
  ltn_widget_set_accessible_label(tile, name);
  g_ptr_array_add(self->shown, suggestion);
  gtk_flow_box_append(self->grid, tile);
  ltn_suggestion_picture_show(picture, suggestion);
}

/* A query looks in every family. */
static void fill_grid(LtnShelf *self) {
  const char *query = gtk_editable_get_text(self->entry);
  GtkListBoxRow *row = gtk_list_box_get_selected_row(self->families);
  for (GtkFlowBoxChild *tile; (tile = gtk_flow_box_get_child_at_index(self->grid, 0));)
    gtk_flow_box_remove(self->grid, GTK_WIDGET(tile));
  g_ptr_array_set_size(self->shown, 0);
  g_autoptr(GPtrArray) matches = ltn_suggestions_match(self->suggestions, query);
  for (guint i = 0; i < matches->len; i++) {
    LtnSuggestion *suggestion = matches->pdata[i];
    if (suggestion->kind == LTN_SUGGEST_TYPE &&
        (query[0] || (row && g_str_equal(suggestion->family, family_of(row)))))
      add_tile(self, suggestion);
  }
  gtk_widget_set_sensitive(GTK_WIDGET(self->families), !query[0]);
  gtk_label_set_label(self->description, self->shown->len ? "" : _("Nothing here fits"));
  if (self->shown->len > 0)
    gtk_flow_box_select_child(self->grid, gtk_flow_box_get_child_at_index(self->grid, 0));
}

static const LtnSuggestion *selected_suggestion(LtnShelf *self) {
  g_autoptr(GList) tiles = gtk_flow_box_get_selected_children(self->grid);
  return tiles ? self->shown->pdata[gtk_flow_box_child_get_index(tiles->data)] : NULL;
}

static void on_selected(LtnShelf *self) {
  const LtnSuggestion *suggestion = selected_suggestion(self);
  g_autofree char *markup = suggestion ? g_markup_printf_escaped("<b>%s</b>  %s", suggestion->title,
                                                                 suggestion->description)
                                       : NULL;
  gtk_label_set_markup(self->description, markup ?: "");
}

static void choose(LtnShelf *self, const LtnSuggestion *suggestion) {
  gtk_popover_popdown(GTK_POPOVER(self));
  g_signal_emit(self, chosen_signal, 0, suggestion);
}

static void on_tile_activated(LtnShelf *self, GtkFlowBoxChild *tile) {
  choose(self, self->shown->pdata[gtk_flow_box_child_get_index(tile)]);
}

static void on_activate(LtnShelf *self) {
  if (selected_suggestion(self))
    choose(self, selected_suggestion(self));
}

void ltn_shelf_open(LtnShelf *self, GPtrArray *suggestions) {
  g_autoptr(GPtrArray) old G_GNUC_UNUSED = self->suggestions;
  self->suggestions = suggestions;
  for (guint i = 0; i < suggestions->len; i++) {
    const LtnSuggestion *suggestion = suggestions->pdata[i];
    if (suggestion->kind == LTN_SUGGEST_TYPE)
      list_family(self, suggestion->family);
  }
  if (!gtk_list_box_get_selected_row(self->families))
    gtk_list_box_select_row(self->families,
                            gtk_list_box_get_row_at_index(self->families, rank_family("color")));
  gtk_editable_set_text(self->entry, "");
  fill_grid(self);
  gtk_popover_popup(GTK_POPOVER(self));
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
}

static void dispose(GObject *object) {
  LtnShelf *self = LTN_SHELF(object);
  if (self->grid) {
    g_signal_handlers_disconnect_by_data(self->grid, self);
    g_signal_handlers_disconnect_by_data(self->families, self);
  }
  self->grid = NULL;
  g_clear_pointer(&self->suggestions, g_ptr_array_unref);
  g_clear_pointer(&self->shown, g_ptr_array_unref);
  G_OBJECT_CLASS(ltn_shelf_parent_class)->dispose(object);
}

static void ltn_shelf_class_init(LtnShelfClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  chosen_signal = g_signal_new("chosen", LTN_TYPE_SHELF, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 1, G_TYPE_POINTER);
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-shelf.ui");
  gtk_widget_class_bind_template_child(widget, LtnShelf, entry);
  gtk_widget_class_bind_template_child(widget, LtnShelf, families);
  gtk_widget_class_bind_template_child(widget, LtnShelf, grid);
  gtk_widget_class_bind_template_child(widget, LtnShelf, description);
  gtk_widget_class_bind_template_callback(widget, fill_grid);
  gtk_widget_class_bind_template_callback(widget, on_selected);
  gtk_widget_class_bind_template_callback(widget, on_tile_activated);
  gtk_widget_class_bind_template_callback(widget, on_activate);
  gtk_widget_class_bind_template_callback(widget, gtk_popover_popdown);
}

static void ltn_shelf_init(LtnShelf *self) {
  self->suggestions = g_ptr_array_new();
  self->shown = g_ptr_array_new();
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_list_box_set_sort_func(self->families, compare_families, NULL, NULL);
}
