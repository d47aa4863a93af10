/* Offers of node types, ranked by what is typed. */
#include "ltn-search.h"

#include "ltn-chooser.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>

typedef struct {
  char *type; /* NULL for a file of the user's. */
  LtnChooseKind kind;
  char *title, *words; /* Folded for comparing. */
  GtkWidget *row;
  guint index;
  int rank; /* Lower is better, and below 0 is no match. */
} Offer;

struct _LtnSearch {
  GtkPopover parent_instance;
  GPtrArray *offers;

  GtkLabel *heading;
  GtkEditable *entry;
  GtkListBox *list;
  GtkScrolledWindow *scroller;
};

G_DEFINE_FINAL_TYPE(LtnSearch, ltn_search, GTK_TYPE_POPOVER)

static guint type_chosen_signal, file_wanted_signal;

static void free_offer(gpointer data) {
  Offer *offer = data;
  g_free(offer->type);
  g_free(offer->title);
  g_free(offer->words);
  g_free(offer);
}

static Offer *offer_of(gpointer row) {
  return g_object_get_data(row, "offer");
}

static GtkWidget *new_row(const char *title, const char *description, const char *family) {
  g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(LTN_RESOURCES "/ltn-search-row.ui");
  gtk_label_set_label(GTK_LABEL(gtk_builder_get_object(builder, "title")), title);
  gtk_label_set_label(GTK_LABEL(gtk_builder_get_object(builder, "family")), family);
  ltn_label_show(GTK_LABEL(gtk_builder_get_object(builder, "description")), description);
  ltn_widget_set_family(GTK_WIDGET(gtk_builder_get_object(builder, "swatch")), family);
  return g_object_ref(GTK_WIDGET(gtk_builder_get_object(builder, "row")));
}

static Offer *add_offer(LtnSearch *self, const char *title, const char *description,
                        const char *family) {
  g_autofree char *words = g_strjoin(" ", title, family, description, NULL);
  g_autoptr(GtkWidget) row = new_row(title, description, family);
  Offer *offer = g_new(Offer, 1);
  *offer = (Offer){.title = g_utf8_casefold(title, -1),
                   .words = g_utf8_casefold(words, -1),
                   .row = row,
                   .index = self->offers->len};
  g_ptr_array_add(self->offers, offer);
  g_object_set_data(G_OBJECT(row), "offer", offer);
  gtk_list_box_append(self->list, row);
  return offer;
}

static gboolean fits(const LtnUnit *unit, LtnSpotKind kind) {
  gboolean takes = ltn_unit_count_wired(unit) > 0, gives = unit->outputs->len > 0;
  return (takes || (kind != LTN_SPOT_OUTPUT && kind != LTN_SPOT_CABLE)) &&
         (gives || (kind != LTN_SPOT_INPUT && kind != LTN_SPOT_CABLE));
}

static void add_listing(LtnSearch *self, const LtnListing *listing, LtnSpotKind kind) {
  if (listing->unit && !fits(listing->unit, kind))
    return;
  g_autofree char *description = g_utf8_make_valid(
      listing->unit ? listing->unit->description : ltn_error_cause(listing->error), -1);
  add_offer(self, listing->type, description, listing->family)->type = g_strdup(listing->type);
}

static void fill(LtnSearch *self, const GPtrArray *catalog, LtnSpotKind kind) {
  for (guint i = 0; i < self->offers->len; i++)
    gtk_list_box_remove(self->list, ((Offer *)self->offers->pdata[i])->row);
  g_ptr_array_set_size(self->offers, 0);
  if (kind != LTN_SPOT_OUTPUT && kind != LTN_SPOT_CABLE)
    add_offer(self, _("Video or Picture File…"), _("Plays a clip or shows an image of your own."),
              "io")
        ->kind = LTN_CHOOSE_INPUT;
  add_offer(self, _("Shader or Flow File…"), _("Uses your own ISF shader, or another flow."),
            "user")
      ->kind = LTN_CHOOSE_UNIT;
  for (guint i = 0; i < catalog->len; i++)
    add_listing(self, catalog->pdata[i], kind);
}

static int rank_word(const Offer *offer, const char *word) {
  if (g_str_equal(offer->title, word))
    return 0;
  if (g_str_has_prefix(offer->title, word))
    return 1;
  if (strstr(offer->title, word))
    return 2;
  return strstr(offer->words, word) ? 3 : -1;
}

static int rank(const Offer *offer, char **words) {
  int worst = 0;
  for (; *words && worst >= 0; words++) {
    int own = **words ? rank_word(offer, *words) : 0;
    worst = own < 0 ? own : MAX(worst, own);
  }
  return worst;
}

/* Rows that do not match come last, so those that do are numbered from 0. */
static int compare_rows(GtkListBoxRow *first, GtkListBoxRow *second, gpointer data) {
  const Offer *a = offer_of(first), *b = offer_of(second);
  if (a->rank != b->rank)
    return (guint)a->rank < (guint)b->rank ? -1 : 1;
  return (int)a->index - (int)b->index;
}

static gboolean row_matches(GtkListBoxRow *row, gpointer data) {
  return offer_of(row)->rank >= 0;
}

static GtkListBoxRow *match_at(LtnSearch *self, int index) {
  GtkListBoxRow *row = gtk_list_box_get_row_at_index(self->list, index);
  return row && row_matches(row, NULL) ? row : NULL;
}

static void on_text_changed(LtnSearch *self) {
  g_autofree char *text = g_utf8_casefold(gtk_editable_get_text(self->entry), -1);
  g_auto(GStrv) words = g_strsplit(text, " ", -1);
  for (guint i = 0; i < self->offers->len; i++) {
    Offer *offer = self->offers->pdata[i];
    offer->rank = rank(offer, words);
  }
  gtk_list_box_invalidate_sort(self->list);
  gtk_list_box_invalidate_filter(self->list);
  gtk_list_box_select_row(self->list, match_at(self, 0));
  gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller), 0);
}

static void on_row_activated(LtnSearch *self, GtkListBoxRow *row) {
  const Offer *offer = offer_of(row);
  gtk_popover_popdown(GTK_POPOVER(self));
  if (offer->type)
    g_signal_emit(self, type_chosen_signal, 0, offer->type);
  else
    g_signal_emit(self, file_wanted_signal, 0, offer->kind);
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

static void on_closed(GtkWidget *self) {
  gtk_widget_grab_focus(gtk_widget_get_parent(self));
}

static char *heading_for(LtnSpot spot) {
  switch (spot.kind) {
  case LTN_SPOT_OUTPUT:
    return g_strdup_printf(_("Add After “%s”"), spot.node);
  case LTN_SPOT_INPUT:
  case LTN_SPOT_CABLE:
    return g_strdup_printf(_("Add Before “%s”"), spot.node);
  case LTN_SPOT_BESIDE:
    return g_strdup_printf(_("Add Next to “%s”"), spot.node);
  case LTN_SPOT_INSTEAD:
    return g_strdup_printf(_("Replace “%s”"), spot.node);
  default:
    return g_strdup(_("Add a Node"));
  }
}

void ltn_search_open(LtnSearch *self, const GPtrArray *catalog, LtnSpot spot) {
  g_autofree char *heading = heading_for(spot);
  gtk_label_set_label(self->heading, heading);
  fill(self, catalog, spot.kind);
  gtk_editable_set_text(self->entry, "");
  on_text_changed(self);
  gtk_popover_popup(GTK_POPOVER(self));
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
}

static void finalize(GObject *object) {
  g_ptr_array_unref(LTN_SEARCH(object)->offers);
  G_OBJECT_CLASS(ltn_search_parent_class)->finalize(object);
}

static void ltn_search_class_init(LtnSearchClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  type_chosen_signal = g_signal_new("type-chosen", LTN_TYPE_SEARCH, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  file_wanted_signal = g_signal_new("file-wanted", LTN_TYPE_SEARCH, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-search.ui");
  gtk_widget_class_bind_template_child(widget, LtnSearch, heading);
  gtk_widget_class_bind_template_child(widget, LtnSearch, entry);
  gtk_widget_class_bind_template_child(widget, LtnSearch, list);
  gtk_widget_class_bind_template_child(widget, LtnSearch, scroller);
  gtk_widget_class_bind_template_callback(widget, on_text_changed);
  gtk_widget_class_bind_template_callback(widget, on_activate);
  gtk_widget_class_bind_template_callback(widget, on_row_activated);
  gtk_widget_class_bind_template_callback(widget, on_key_pressed);
  gtk_widget_class_bind_template_callback(widget, on_closed);
  gtk_widget_class_bind_template_callback(widget, gtk_popover_popdown);
}

static void ltn_search_init(LtnSearch *self) {
  self->offers = g_ptr_array_new_with_free_func(free_offer);
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_list_box_set_sort_func(self->list, compare_rows, NULL, NULL);
  gtk_list_box_set_filter_func(self->list, row_matches, NULL, NULL);
}
