/* The canvas's view of the board, and a widget for each card in sight. */
#include "ltn-canvas-private.h"

#include "ltn-chooser.h"
#include "ltn-node-view.h"
#include "ltn-widgets.h"

#include <math.h>

#define LEAST_ZOOM 0.2F
#define READABLE_ZOOM 0.65F
#define MOST_ZOOM 2.5F

enum {
  MARGIN = 28,
  /* How far a node's sockets and problems may reach out of its card. */
  OVERHANG = 100,
  CABLE_REACH = 12,
};

G_DEFINE_FINAL_TYPE(LtnCanvas, ltn_canvas, GTK_TYPE_WIDGET)

graphene_point_t ltn_canvas_to_board(LtnCanvas *self, double x, double y) {
  return (graphene_point_t){self->origin.x + x / self->zoom, self->origin.y + y / self->zoom};
}

graphene_point_t ltn_canvas_to_screen(LtnCanvas *self, graphene_point_t point) {
  return (graphene_point_t){(point.x - self->origin.x) * self->zoom,
                            (point.y - self->origin.y) * self->zoom};
}

graphene_rect_t ltn_canvas_sight(LtnCanvas *self) {
  graphene_size_t size = self->size;
  return (graphene_rect_t){self->origin, {size.width / self->zoom, size.height / self->zoom}};
}

static void set_view(LtnCanvas *self, graphene_point_t point, double x, double y, float zoom) {
  self->zoom = CLAMP(zoom, LEAST_ZOOM, MOST_ZOOM);
  /* Whole pixels keep text sharp. */
  graphene_point_init(&self->origin, round(point.x * self->zoom - x) / self->zoom,
                      round(point.y * self->zoom - y) / self->zoom);
}

void ltn_canvas_look(LtnCanvas *self, graphene_point_t point, double x, double y, float zoom) {
  set_view(self, point, x, y, zoom);
  self->steered = TRUE;
  ltn_canvas_queue_layout(self);
}

void ltn_canvas_zoom(LtnCanvas *self, float factor) {
  graphene_size_t size = self->size;
  double x = size.width / 2, y = size.height / 2;
  ltn_canvas_look(self, ltn_canvas_to_board(self, x, y), x, y, self->zoom * factor);
}

static float zoom_that_fits(LtnCanvas *self, graphene_rect_t all) {
  graphene_size_t size = self->size;
  return fminf(1, fminf((size.width - 2 * MARGIN) / fmaxf(all.size.width, 1),
                        (size.height - 2 * MARGIN) / fmaxf(all.size.height, 1)));
}

static void fit_view(LtnCanvas *self) {
  graphene_rect_t all = ltn_board_bounds(ltn_document_board(self->document));
  graphene_size_t size = self->size;
  float zoom = zoom_that_fits(self, all);
  graphene_point_t middle;
  graphene_rect_get_center(&all, &middle);
  const GPtrArray *cards = ltn_document_board(self->document)->cards;
  /* The middle of a board that is too large may be empty. */
  if (zoom < LEAST_ZOOM && cards->len > 0)
    set_view(self, ((LtnCard *)cards->pdata[0])->bounds.origin, MARGIN, MARGIN, zoom);
  else
    set_view(self, middle, size.width / 2, size.height / 2, zoom);
  self->wants_fit = FALSE;
  self->steered = FALSE;
}

void ltn_canvas_fit(LtnCanvas *self) {
  self->wants_fit = TRUE;
  ltn_canvas_queue_layout(self);
}

static void pan_to(LtnCanvas *self, const LtnCard *card) {
  graphene_rect_t sight = ltn_canvas_sight(self), wanted = card->bounds;
  graphene_rect_inset(&wanted, -MARGIN / 2.0F, -MARGIN / 2.0F);
  graphene_point_t at = wanted.origin, corner = sight.origin;
  corner.x = fminf(at.x, fmaxf(corner.x, at.x + wanted.size.width - sight.size.width));
  corner.y = fminf(at.y, fmaxf(corner.y, at.y + wanted.size.height - sight.size.height));
  ltn_canvas_look(self, corner, 0, 0, self->zoom);
}

void ltn_canvas_reveal(LtnCanvas *self) {
  const LtnCard *card = ltn_document_selected_card(self->document);
  graphene_rect_t all = ltn_board_bounds(ltn_document_board(self->document));
  graphene_rect_t sight = ltn_canvas_sight(self);
  if (!card || graphene_rect_contains_rect(&sight, &all))
    return;
  if (!self->steered && zoom_that_fits(self, all) >= READABLE_ZOOM)
    ltn_canvas_fit(self);
  else
    pan_to(self, card);
}

LtnSpot ltn_canvas_spot_at(LtnCanvas *self, graphene_point_t point) {
  const LtnCable *cable =
      ltn_board_cable_at(ltn_document_board(self->document), point, CABLE_REACH / self->zoom);
  return cable ? ltn_spot_at_socket(LTN_SPOT_CABLE, cable->to, point)
               : (LtnSpot){LTN_SPOT_FREE, point};
}

LtnSpot ltn_canvas_next_spot(LtnCanvas *self) {
  const LtnCard *card = ltn_document_selected_card(self->document);
  if (card)
    return ltn_spot_at_card(LTN_SPOT_BESIDE, card);
  if (self->has_pointer)
    return ltn_canvas_spot_at(self, ltn_canvas_to_board(self, self->pointer.x, self->pointer.y));
  graphene_size_t size = self->size;
  return (LtnSpot){LTN_SPOT_FREE, ltn_canvas_to_board(self, size.width / 2, size.height / 2)};
}

void ltn_canvas_search(LtnCanvas *self, LtnSpot spot) {
  graphene_point_t at = ltn_canvas_to_screen(self, spot.at);
  graphene_size_t size = self->size;
  GdkRectangle target = {(int)CLAMP(at.x, 0, size.width - 1), (int)CLAMP(at.y, 0, size.height - 1),
                         1, 1};
  if (spot.kind == LTN_SPOT_BESIDE || spot.kind == LTN_SPOT_INSTEAD)
    target.y = MAX(0, target.y - (int)(LTN_CARD_HEAD * self->zoom));
  self->spot = spot;
  gtk_popover_set_pointing_to(GTK_POPOVER(self->search), &target);
  ltn_search_open(self->search, ltn_document_catalog(self->document), spot);
}

static void on_type_chosen(LtnCanvas *self, const char *type) {
  ltn_command_add(self->document, type, self->spot);
  ltn_canvas_reveal(self);
}

static void add_media(GtkWidget *owner, const char *path) {
  LtnCanvas *self = LTN_CANVAS(owner);
  ltn_command_add_file(self->document, path, self->spot);
  ltn_canvas_reveal(self);
}

static void add_unit(GtkWidget *owner, const char *path) {
  LtnCanvas *self = LTN_CANVAS(owner);
  ltn_command_add_unit_file(self->document, path, self->spot);
  ltn_canvas_reveal(self);
}

static void on_file_wanted(LtnCanvas *self, LtnChooseKind kind) {
  ltn_choose_file(GTK_WIDGET(self), kind, ltn_document_path(self->document), NULL,
                  kind == LTN_CHOOSE_UNIT ? add_unit : add_media);
}

static gboolean is_in_sight(LtnCanvas *self, const LtnCard *card) {
  graphene_rect_t sight = ltn_canvas_sight(self);
  graphene_rect_inset(&sight, -OVERHANG, -OVERHANG);
  return card && graphene_rect_intersection(&sight, &card->bounds, NULL);
}

static gboolean is_unwanted(gpointer id, gpointer view, gpointer data) {
  LtnCanvas *self = data;
  return !is_in_sight(self, ltn_board_find(ltn_document_board(self->document), id));
}

static void add_view(LtnCanvas *self, LtnCard *card) {
  LtnNodeView *view = ltn_node_view_new(self->document);
  ltn_node_view_update(view, card);
  gtk_widget_insert_before(GTK_WIDGET(view), GTK_WIDGET(self), GTK_WIDGET(self->objection));
  g_hash_table_insert(self->views, g_strdup(card->id), view);
}

/* Widgets must not come and go during a frame's layout, so this runs just before it. */
static gboolean update_views(GtkWidget *widget, GdkFrameClock *clock, gpointer data) {
  LtnCanvas *self = LTN_CANVAS(widget);
  const GPtrArray *cards = ltn_document_board(self->document)->cards;
  self->layout_queued = FALSE;
  if (self->size.width == 0)
    return G_SOURCE_REMOVE;
  if (self->wants_fit)
    fit_view(self);
  g_hash_table_foreach_remove(self->views, is_unwanted, self);
  for (guint i = 0; i < cards->len; i++) {
    LtnCard *card = cards->pdata[i];
    if (is_in_sight(self, card) && !g_hash_table_contains(self->views, card->id))
      add_view(self, card);
  }
  gtk_widget_queue_allocate(widget);
  gtk_widget_queue_draw(widget);
  return G_SOURCE_REMOVE;
}

/* Assistive programs should not read places that are about to change. */
static void set_busy(LtnCanvas *self, gboolean busy) {
  gtk_accessible_update_state(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_STATE_BUSY, busy, -1);
}

void ltn_canvas_queue_layout(LtnCanvas *self) {
  set_busy(self, gtk_widget_get_mapped(GTK_WIDGET(self)));
  if (!self->layout_queued)
    gtk_widget_add_tick_callback(GTK_WIDGET(self), update_views, NULL, NULL);
  self->layout_queued = TRUE;
}

static void allocate_at(GtkWidget *child, int width, graphene_point_t at, float zoom) {
  int least_width = 0, height = 0;
  gtk_widget_measure(child, GTK_ORIENTATION_HORIZONTAL, -1, &least_width, NULL, NULL, NULL);
  width = MAX(width, least_width);
  gtk_widget_measure(child, GTK_ORIENTATION_VERTICAL, width, NULL, &height, NULL, NULL);
  graphene_point_init(&at, roundf(at.x), roundf(at.y));
  gtk_widget_allocate(child, width, height, -1,
                      gsk_transform_scale(gsk_transform_translate(NULL, &at), zoom, zoom));
}

static void allocate_objection(LtnCanvas *self) {
  GtkWidget *label = GTK_WIDGET(self->objection);
  int width = 0;
  gtk_widget_measure(label, GTK_ORIENTATION_HORIZONTAL, -1, NULL, &width, NULL, NULL);
  graphene_point_t at = ltn_canvas_to_screen(self, self->drag.now);
  graphene_size_t size = self->size;
  at.x = fmaxf(0, fminf(at.x + 14, size.width - width));
  at.y = fminf(at.y + 24, size.height - 2 * MARGIN);
  allocate_at(label, width, at, 1);
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  LtnCanvas *self = LTN_CANVAS(widget);
  const GPtrArray *cards = ltn_document_board(self->document)->cards;
  graphene_size_t size = {width, height};
  if (!graphene_size_equal(&size, &self->size)) {
    self->size = size;
    self->wants_fit |= !self->steered;
    ltn_canvas_queue_layout(self);
  }
  for (guint i = 0; i < cards->len; i++) {
    const LtnCard *card = cards->pdata[i];
    GtkWidget *view = g_hash_table_lookup(self->views, card->id);
    if (view)
      allocate_at(view, LTN_CARD_WIDTH, ltn_canvas_to_screen(self, card->bounds.origin),
                  self->zoom);
  }
  if (gtk_widget_get_visible(GTK_WIDGET(self->objection)))
    allocate_objection(self);
  gtk_popover_present(GTK_POPOVER(self->search));
  gtk_popover_present(self->menu);
  set_busy(self, self->layout_queued);
}

/* Later cards lie on top, and selected ones above those. */
static void snapshot_cards(LtnCanvas *self, GtkSnapshot *snapshot, gboolean selected) {
  const GPtrArray *cards = ltn_document_board(self->document)->cards;
  for (guint i = 0; i < cards->len; i++) {
    const LtnCard *card = cards->pdata[i];
    GtkWidget *view = g_hash_table_lookup(self->views, card->id);
    if (view && ltn_document_is_selected(self->document, card->id) == selected)
      gtk_widget_snapshot_child(GTK_WIDGET(self), view, snapshot);
  }
}

static void snapshot_canvas(GtkWidget *widget, GtkSnapshot *snapshot) {
  LtnCanvas *self = LTN_CANVAS(widget);
  ltn_canvas_paint_below(self, snapshot);
  snapshot_cards(self, snapshot, FALSE);
  snapshot_cards(self, snapshot, TRUE);
  ltn_canvas_paint_above(self, snapshot);
  gtk_widget_snapshot_child(widget, GTK_WIDGET(self->objection), snapshot);
}

static void on_marked(LtnCanvas *self) {
  GHashTableIter iter;
  gpointer id, view;
  g_hash_table_iter_init(&iter, self->views);
  while (g_hash_table_iter_next(&iter, &id, &view)) {
    LtnCard *card = ltn_board_find(ltn_document_board(self->document), id);
    if (card)
      ltn_node_view_update(view, card);
  }
  ltn_canvas_queue_layout(self);
}

void ltn_canvas_bind(LtnCanvas *self, LtnDocument *document) {
  self->document = g_object_ref(document);
  g_signal_connect_object(document, "replaced", G_CALLBACK(ltn_canvas_fit), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "changed", G_CALLBACK(ltn_canvas_clear_drag), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "marked", G_CALLBACK(on_marked), self, G_CONNECT_SWAPPED);
}

static void dispose(GObject *object) {
  LtnCanvas *self = LTN_CANVAS(object);
  if (self->document)
    ltn_canvas_clear_drag(self);
  g_clear_pointer(&self->views, g_hash_table_unref);
  ltn_widget_remove_children(GTK_WIDGET(self));
  g_clear_object(&self->document);
  G_OBJECT_CLASS(ltn_canvas_parent_class)->dispose(object);
}

static void ltn_canvas_class_init(LtnCanvasClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  widget->size_allocate = size_allocate;
  widget->snapshot = snapshot_canvas;
  g_type_ensure(LTN_TYPE_SEARCH);
  gtk_widget_class_set_css_name(widget, "canvas");
  gtk_widget_class_set_accessible_role(widget, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-canvas.ui");
  gtk_widget_class_bind_template_child(widget, LtnCanvas, search);
  gtk_widget_class_bind_template_child(widget, LtnCanvas, menu);
  gtk_widget_class_bind_template_child(widget, LtnCanvas, objection);
  gtk_widget_class_bind_template_callback(widget, on_type_chosen);
  gtk_widget_class_bind_template_callback(widget, on_file_wanted);
}

static void ltn_canvas_init(LtnCanvas *self) {
  self->views =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)gtk_widget_unparent);
  self->zoom = 1;
  self->wants_fit = TRUE;
  gtk_widget_init_template(GTK_WIDGET(self));
  ltn_canvas_add_drag(self);
  ltn_canvas_add_input(self);
}
