/* A widget for each card and memo in sight, and the player's thumbnails for them. */
#include "ltn-canvas-private.h"

#include "ltn-card-paint.h"
#include "ltn-node-view.h"
#include "ltn-stages.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  /* The rest wait for the next frame, so that news of many cards does not hold up a pan. */
  MOST_REPAINTS_A_FRAME = 3,
  /* Cards this near to the edge are made ahead, one in a frame, and not a column at once. */
  NEARBY = LTN_CARD_PITCH,
};

/* The parent of the views, with its corner at the board's origin. A pan moves only this. */
G_DECLARE_FINAL_TYPE(LtnSheet, ltn_sheet, LTN, SHEET, GtkWidget)

struct _LtnSheet {
  GtkWidget parent_instance;
};

G_DEFINE_FINAL_TYPE(LtnSheet, ltn_sheet, GTK_TYPE_WIDGET)

static gboolean is_in_sight(LtnCanvas *self, const graphene_rect_t *bounds, float overhang) {
  graphene_rect_t sight = ltn_canvas_sight(self);
  graphene_rect_inset(&sight, -overhang, -overhang);
  return graphene_rect_intersection(&sight, bounds, NULL);
}

static gboolean is_unwanted(gpointer id, gpointer view, gpointer data) {
  const LtnCard *card = ltn_board_find(ltn_canvas_board(data), id);
  return !card || !is_in_sight(data, &card->bounds, NEARBY);
}

static void find_halos(LtnCanvas *self) {
  const LtnBoard *board = ltn_canvas_board(self);
  guint count = 0;
  g_autofree int *stages = self->shows_fused ? NULL : ltn_stages_find(board->graph, &count, NULL);
  /* The player's numbers are anything, and colors are few. */
  g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
  g_array_set_size(self->halos, board->cards->len);
  for (guint i = 0; i < board->cards->len; i++) {
    const char *id = ((LtnCard *)board->cards->pdata[i])->id;
    gpointer group =
        GUINT_TO_POINTER(self->shows_fused ? ltn_player_report(self->player, id).group : 0);
    if (group && !g_hash_table_contains(groups, group))
      g_hash_table_insert(groups, group, GUINT_TO_POINTER(g_hash_table_size(groups) + 1));
    g_array_index(self->halos, guint, i) =
        stages && count > 1 ? (guint)(stages[i] - LTN_NO_STAGE)
                            : GPOINTER_TO_UINT(g_hash_table_lookup(groups, group));
  }
}

static void update_view(LtnCanvas *self, LtnNodeView *view, LtnCard *card) {
  guint halo = g_array_index(self->halos, guint, card->vertex->index);
  g_autofree char *group =
      halo ? g_strdup_printf(self->shows_fused ? _("Fused pass %u") : _("Stage %u"), halo) : NULL;
  ltn_node_view_update(view, card, group);
}

static void update_card(LtnCanvas *self, LtnCard *card) {
  LtnNodeView *view = g_hash_table_lookup(self->views, card->id);
  gboolean is_new = !view;
  if (is_new) {
    view = ltn_node_view_new(self->document, card->id);
    gtk_widget_set_parent(GTK_WIDGET(view), self->sheet);
    g_hash_table_insert(self->views, g_strdup(card->id), view);
    ltn_node_view_report(view, ltn_player_report(self->player, card->id));
  }
  if (is_new || self->views_stale)
    update_view(self, view, card);
  ltn_node_view_set_zoom(view, self->zoom);
}

static GtkWidget *add_memo_view(LtnCanvas *self) {
  GtkWidget *view = g_object_new(GTK_TYPE_INSCRIPTION, "min-chars", 0, "min-lines", 0, "nat-lines",
                                 0, "yalign", 0.0, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                                 "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL);
  gtk_widget_insert_after(view, self->sheet, NULL);
  g_ptr_array_add(self->memo_views, view);
  return view;
}

static void update_memos(LtnCanvas *self) {
  const GPtrArray *memos = ltn_canvas_board(self)->memos;
  g_ptr_array_set_size(self->memo_views, (int)MIN(self->memo_views->len, memos->len));
  for (guint i = 0; i < memos->len; i++) {
    const LtnMemo *memo = memos->pdata[i];
    gboolean frame = memo->kind == LTN_MEMO_FRAME;
    GtkWidget *view = i < self->memo_views->len ? self->memo_views->pdata[i] : add_memo_view(self);
    g_autofree char *name = g_strdup_printf(frame ? _("Frame %s") : _("Note %s"), memo->text);
    gtk_inscription_set_text(GTK_INSCRIPTION(view), memo->text);
    ltn_widget_set_accessible_label(view, name);
    ltn_widget_set_class(view, "area", frame);
    ltn_widget_set_class(view, "note", !frame);
    ltn_widget_set_class(view, "selected", (int)i == self->memo);
  }
}

void ltn_canvas_update_views(LtnCanvas *self) {
  const GPtrArray *cards = ltn_canvas_board(self)->cards;
  gboolean moves = self->views_stale || self->drag.moved;
  if (self->views_stale) {
    find_halos(self);
    update_memos(self);
  }
  g_hash_table_foreach_remove(self->views, is_unwanted, self);
  for (guint i = 0, ahead = 0; i < cards->len; i++) {
    LtnCard *card = cards->pdata[i];
    if (is_in_sight(self, &card->bounds, LTN_CARD_FRINGE) ||
        g_hash_table_contains(self->views, card->id) ||
        (is_in_sight(self, &card->bounds, NEARBY) && ahead++ == 0))
      update_card(self, card);
  }
  self->views_stale = FALSE;
  /* New views ask for it themselves, so that a mere pan does not. */
  if (self->zoom != self->sheet_zoom || moves)
    gtk_widget_queue_allocate(self->sheet);
  self->sheet_zoom = self->zoom;
  ltn_canvas_want_thumbnails(self);
}

/* @view is @bounds times @stretch large, and is then scaled to the zoom. */
static void allocate_view(LtnCanvas *self, GtkWidget *view, graphene_rect_t bounds, float stretch) {
  graphene_point_t at = {bounds.origin.x * self->zoom, bounds.origin.y * self->zoom};
  GtkAllocation box = {(int)roundf(at.x), (int)roundf(at.y),
                       (int)roundf(bounds.size.width * stretch),
                       (int)roundf(bounds.size.height * stretch)};
  ltn_widget_put(view, box, self->zoom / stretch);
}

static void allocate_sheet(GtkWidget *sheet, int width, int height, int baseline) {
  LtnCanvas *self = LTN_CANVAS(gtk_widget_get_parent(sheet));
  const LtnBoard *board = ltn_canvas_board(self);
  for (guint i = 0; i < board->cards->len; i++) {
    const LtnCard *card = board->cards->pdata[i];
    GtkWidget *view = g_hash_table_lookup(self->views, card->id);
    if (view)
      allocate_view(self, view, card->bounds, self->zoom);
  }
  for (guint i = 0; i < MIN(board->memos->len, self->memo_views->len); i++)
    allocate_view(self, self->memo_views->pdata[i], ((LtnMemo *)board->memos->pdata[i])->bounds, 1);
}

/* Later cards lie on top, and selected ones above those. */
static void snapshot_cards(LtnCanvas *self, GtkSnapshot *snapshot, gboolean selected) {
  const GPtrArray *cards = ltn_canvas_board(self)->cards;
  for (guint i = 0; i < cards->len; i++) {
    const LtnCard *card = cards->pdata[i];
    GtkWidget *view = g_hash_table_lookup(self->views, card->id);
    if (view && ltn_document_is_selected(self->document, card->id) == selected)
      gtk_widget_snapshot_child(self->sheet, view, snapshot);
  }
}

static void snapshot_sheet(GtkWidget *sheet, GtkSnapshot *snapshot) {
  LtnCanvas *self = LTN_CANVAS(gtk_widget_get_parent(sheet));
  for (guint i = 0; i < self->memo_views->len; i++)
    gtk_widget_snapshot_child(sheet, self->memo_views->pdata[i], snapshot);
  snapshot_cards(self, snapshot, FALSE);
  snapshot_cards(self, snapshot, TRUE);
}

static void ltn_sheet_class_init(LtnSheetClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  widget->size_allocate = allocate_sheet;
  widget->snapshot = snapshot_sheet;
  gtk_widget_class_set_css_name(widget, "sheet");
}

static void ltn_sheet_init(LtnSheet *self) {
}

void ltn_canvas_add_sheet(LtnCanvas *self) {
  self->sheet = g_object_new(ltn_sheet_get_type(), NULL);
  gtk_widget_insert_after(self->sheet, GTK_WIDGET(self), NULL);
}

/* Sizes go by powers of two, so that zooming seldom asks for new pictures. */
static LtnSize thumbnail_box(LtnCanvas *self) {
  float factor = exp2f(ceilf(log2f(self->zoom) - 0.25F));
  factor *= (float)gtk_widget_get_scale_factor(GTK_WIDGET(self));
  return (LtnSize){(int)roundf(LTN_CARD_WIDTH * factor), (int)roundf(LTN_CARD_PICTURE * factor)};
}

void ltn_canvas_want_thumbnails(LtnCanvas *self) {
  const GPtrArray *cards = ltn_canvas_board(self)->cards;
  g_autoptr(GPtrArray) ids = g_ptr_array_new();
  for (guint i = 0; gtk_widget_get_mapped(GTK_WIDGET(self)) && i < cards->len; i++) {
    const LtnCard *card = cards->pdata[i];
    if (is_in_sight(self, &card->bounds, 0))
      g_ptr_array_add(ids, (gpointer)card->id);
  }
  g_ptr_array_add(ids, NULL);
  const char *const *wanted = (const char *const *)ids->pdata;
  LtnSize box = thumbnail_box(self);
  if (g_strv_equal(wanted, (const char *const *)self->in_sight) &&
      ltn_size_equal(box, self->thumbnail))
    return;
  g_strfreev(self->in_sight);
  self->in_sight = g_strdupv((char **)ids->pdata);
  self->thumbnail = box;
  ltn_player_set_visible(self->player, wanted, box);
}

static void begin_round(LtnCanvas *self) {
  GHashTableIter views;
  g_hash_table_iter_init(&views, self->views);
  for (gpointer id; g_hash_table_iter_next(&views, &id, NULL);)
    g_queue_push_tail(&self->unreported, g_strdup(id));
  self->has_news = FALSE;
  if (self->shows_fused) {
    self->views_stale = TRUE;
    ltn_canvas_queue_layout(self);
  }
}

static gboolean pass_on_reports(GtkWidget *widget, GdkFrameClock *clock, gpointer data) {
  LtnCanvas *self = LTN_CANVAS(widget);
  if (self->unreported.length == 0 && self->has_news)
    begin_round(self);
  for (guint repaints = 0; repaints < MOST_REPAINTS_A_FRAME && self->unreported.length > 0;) {
    g_autofree char *id = g_queue_pop_head(&self->unreported);
    LtnNodeView *view = g_hash_table_lookup(self->views, id);
    repaints += view && ltn_node_view_report(view, ltn_player_report(self->player, id));
  }
  self->reporting = self->unreported.length > 0 || self->has_news;
  return self->reporting;
}

void ltn_canvas_take_reports(LtnCanvas *self) {
  if (!self->reporting)
    gtk_widget_add_tick_callback(GTK_WIDGET(self), pass_on_reports, NULL, NULL);
  self->has_news = self->reporting = TRUE;
}
