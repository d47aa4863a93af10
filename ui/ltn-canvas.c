/* The canvas's view of the board, and the widget itself. */
#include "ltn-canvas-private.h"

#include "ltn-widgets.h"

#include <glib/gi18n.h>
#include <math.h>

#define LEAST_ZOOM 0.2F
#define READABLE_ZOOM 0.65F
#define MOST_ZOOM 2.5F

enum {
  MARGIN = 24,
  CABLE_REACH = 12,
};

G_DEFINE_FINAL_TYPE(LtnCanvas, ltn_canvas, GTK_TYPE_WIDGET)

LtnBoard *ltn_canvas_board(LtnCanvas *self) {
  return ltn_document_board(self->document);
}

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
  graphene_rect_t all = ltn_board_bounds(ltn_canvas_board(self));
  graphene_size_t size = self->size;
  float zoom = zoom_that_fits(self, all);
  graphene_point_t middle;
  graphene_rect_get_center(&all, &middle);
  const GPtrArray *cards = ltn_canvas_board(self)->cards;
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

void ltn_canvas_pan_to(LtnCanvas *self, graphene_rect_t area) {
  graphene_rect_t sight = ltn_canvas_sight(self), wanted = area;
  if (graphene_rect_contains_rect(&sight, &area))
    return;
  graphene_rect_inset(&wanted, -MARGIN / 2.0F, -MARGIN / 2.0F);
  graphene_point_t at = wanted.origin, corner = sight.origin;
  corner.x = fminf(at.x, fmaxf(corner.x, at.x + wanted.size.width - sight.size.width));
  corner.y = fminf(at.y, fmaxf(corner.y, at.y + wanted.size.height - sight.size.height));
  ltn_canvas_look(self, corner, 0, 0, self->zoom);
}

void ltn_canvas_reveal(LtnCanvas *self) {
  g_autoptr(GPtrArray) cards = ltn_document_selection(self->document);
  const LtnMemo *memo = ltn_canvas_selected_memo(self);
  graphene_rect_t all = ltn_board_bounds(ltn_canvas_board(self));
  graphene_rect_t sight = ltn_canvas_sight(self);
  if ((!memo && cards->len == 0) || graphene_rect_contains_rect(&sight, &all))
    return;
  if (!self->steered && zoom_that_fits(self, all) >= READABLE_ZOOM)
    ltn_canvas_fit(self);
  else
    ltn_canvas_pan_to(self, memo ? memo->bounds : ltn_cards_bounds(cards));
}

LtnSpot ltn_canvas_spot_at(LtnCanvas *self, graphene_point_t point) {
  const LtnCable *cable =
      ltn_board_cable_at(ltn_canvas_board(self), point, CABLE_REACH / self->zoom);
  return cable ? ltn_spot_at_socket(LTN_SPOT_CABLE, cable->to, point)
               : (LtnSpot){LTN_SPOT_FREE, point};
}

graphene_point_t ltn_canvas_free_point(LtnCanvas *self) {
  graphene_point_t at = {self->size.width / 2, self->size.height / 2};
  if (self->has_pointer && !ltn_canvas_has_tool_at(self, self->pointer.x, self->pointer.y))
    at = self->pointer;
  return ltn_canvas_to_board(self, at.x, at.y);
}

LtnSpot ltn_canvas_next_spot(LtnCanvas *self) {
  const LtnCard *card = ltn_document_selected_card(self->document);
  graphene_point_t point = ltn_canvas_free_point(self);
  if (self->holds_spot)
    return self->spot;
  if (card)
    return ltn_spot_at_card(LTN_SPOT_BESIDE, card);
  return self->has_pointer ? ltn_canvas_spot_at(self, point) : (LtnSpot){LTN_SPOT_FREE, point};
}

gboolean ltn_canvas_has_tool_at(LtnCanvas *self, double x, double y) {
  graphene_rect_t bounds;
  return gtk_widget_compute_bounds(self->tools, GTK_WIDGET(self), &bounds) &&
         graphene_rect_contains_point(&bounds, &(graphene_point_t){x, y});
}

/* Assistive programs should not read places that are about to change. */
static void set_busy(LtnCanvas *self, gboolean busy) {
  gtk_accessible_update_state(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_STATE_BUSY, busy, -1);
}

/* Widgets must not come and go during a frame's layout, so this runs just before it. */
static gboolean prepare_layout(GtkWidget *widget, GdkFrameClock *clock, gpointer data) {
  LtnCanvas *self = LTN_CANVAS(widget);
  self->layout_queued = FALSE;
  if (self->size.width == 0)
    return G_SOURCE_REMOVE;
  if (self->wants_fit)
    fit_view(self);
  ltn_canvas_update_views(self);
  g_clear_pointer(&self->ground, gsk_render_node_unref);
  gtk_widget_queue_allocate(widget);
  gtk_widget_queue_draw(widget);
  return G_SOURCE_REMOVE;
}

void ltn_canvas_queue_layout(LtnCanvas *self) {
  if (self->layout_queued)
    return;
  set_busy(self, gtk_widget_get_mapped(GTK_WIDGET(self)));
  gtk_widget_add_tick_callback(GTK_WIDGET(self), prepare_layout, NULL, NULL);
  self->layout_queued = TRUE;
}

static void allocate_objection(LtnCanvas *self) {
  GtkWidget *label = GTK_WIDGET(self->objection);
  int width = 0;
  gtk_widget_measure(label, GTK_ORIENTATION_HORIZONTAL, -1, NULL, &width, NULL, NULL);
  graphene_point_t at = ltn_canvas_to_screen(self, self->drag.now);
  graphene_size_t size = self->size;
  at.x = fmaxf(0, fminf(at.x + 14, size.width - width));
  at.y = fminf(at.y + 24, size.height - 2 * MARGIN);
  ltn_widget_put(label, (GtkAllocation){(int)at.x, (int)at.y, width}, 1);
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  LtnCanvas *self = LTN_CANVAS(widget);
  graphene_size_t size = {width, height};
  if (!graphene_size_equal(&size, &self->size)) {
    self->size = size;
    self->wants_fit |= !self->steered;
    ltn_canvas_queue_layout(self);
  }
  graphene_point_t corner = ltn_canvas_to_screen(self, (graphene_point_t){0, 0});
  ltn_widget_put(self->sheet, (GtkAllocation){(int)roundf(corner.x), (int)roundf(corner.y), 1, 1},
                 1);
  ltn_widget_put(self->empty, (GtkAllocation){0, 0, width, height}, 1);
  ltn_widget_put(self->tools, (GtkAllocation){0, 0, width, height}, 1);
  allocate_objection(self);
  gpointer popovers[] = {self->search, self->shelf, self->prompt, self->node_menu,
                         self->board_menu};
  for (guint i = 0; i < G_N_ELEMENTS(popovers); i++)
    gtk_popover_present(popovers[i]);
  set_busy(self, self->layout_queued);
}

static void snapshot_canvas(GtkWidget *widget, GtkSnapshot *snapshot) {
  LtnCanvas *self = LTN_CANVAS(widget);
  /* With the same node, a new thumbnail repaints only its own card. */
  if (!self->ground) {
    GtkSnapshot *own = gtk_snapshot_new();
    ltn_canvas_paint_ground(self, own);
    self->ground = gtk_snapshot_free_to_node(own);
  }
  if (self->ground)
    gtk_snapshot_append_node(snapshot, self->ground);
  gtk_widget_snapshot_child(widget, self->sheet, snapshot);
  ltn_canvas_paint_above(self, snapshot);
  gtk_widget_snapshot_child(widget, self->empty, snapshot);
  gtk_widget_snapshot_child(widget, self->tools, snapshot);
  gtk_widget_snapshot_child(widget, GTK_WIDGET(self->objection), snapshot);
}

LtnMemo *ltn_canvas_selected_memo(LtnCanvas *self) {
  const GPtrArray *memos = ltn_canvas_board(self)->memos;
  return (guint)self->memo < memos->len ? memos->pdata[self->memo] : NULL;
}

void ltn_canvas_select_memo(LtnCanvas *self, const LtnMemo *memo) {
  guint index = 0;
  self->memo = g_ptr_array_find(ltn_canvas_board(self)->memos, memo, &index) ? (int)index : -1;
  ltn_document_select_one(self->document, NULL);
}

/* The focus stays on the canvas, so this is what a screen reader has to tell. */
static void describe_selection(LtnCanvas *self, const GPtrArray *cards) {
  const LtnMemo *memo = ltn_canvas_selected_memo(self);
  const char *name = cards->len == 1 ? ((LtnCard *)cards->pdata[0])->id : memo ? memo->text : NULL;
  g_autofree char *text = name ? g_strdup_printf(_("Selected: %s"), name)
                               : g_strdup(_("Arrows select nodes, and Tab adds one"));
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text,
                                 -1);
}

static void on_marked(LtnCanvas *self) {
  const LtnBoard *board = ltn_canvas_board(self);
  g_autoptr(GPtrArray) cards = ltn_document_selection(self->document);
  if (cards->len > 0 || !ltn_canvas_selected_memo(self))
    self->memo = -1;
  describe_selection(self, cards);
  gtk_widget_set_visible(self->empty, board->cards->len + board->memos->len == 0);
  ltn_canvas_enable_actions(self);
  self->views_stale = TRUE;
  ltn_canvas_queue_layout(self);
}

static void on_replaced(LtnCanvas *self) {
  self->memo = -1;
  ltn_canvas_clear_drag(self);
  ltn_canvas_fit(self);
}

static void follow(LtnCanvas *self, gpointer source, const char *signal,
                   void (*handler)(LtnCanvas *self)) {
  g_signal_connect_object(source, signal, G_CALLBACK(handler), self, G_CONNECT_SWAPPED);
}

void ltn_canvas_bind(LtnCanvas *self, LtnDocument *document, LtnPlayer *player) {
  self->document = g_object_ref(document);
  self->player = g_object_ref(player);
  ltn_canvas_add_actions(self);
  follow(self, document, "replaced", on_replaced);
  follow(self, document, "changed", ltn_canvas_resume_drag);
  follow(self, document, "marked", on_marked);
  follow(self, adw_style_manager_get_default(), "notify::dark", on_marked);
  follow(self, player, "nodes", ltn_canvas_take_reports);
  on_marked(self);
}

static void on_map(LtnCanvas *self) {
  set_busy(self, TRUE);
  ltn_canvas_queue_layout(self);
}

static void on_unmap(LtnCanvas *self) {
  set_busy(self, FALSE);
  ltn_canvas_want_thumbnails(self);
}

static void dispose(GObject *object) {
  LtnCanvas *self = LTN_CANVAS(object);
  if (self->document)
    ltn_canvas_clear_drag(self);
  g_clear_pointer(&self->views, g_hash_table_unref);
  g_clear_pointer(&self->memo_views, g_ptr_array_unref);
  ltn_widget_remove_children(GTK_WIDGET(self));
  g_clear_pointer(&self->ground, gsk_render_node_unref);
  g_clear_pointer(&self->halos, g_array_unref);
  g_clear_pointer(&self->in_sight, g_strfreev);
  g_queue_clear_full(&self->unreported, g_free);
  g_clear_object(&self->actions);
  g_clear_object(&self->player);
  g_clear_object(&self->document);
  G_OBJECT_CLASS(ltn_canvas_parent_class)->dispose(object);
}

static void ltn_canvas_class_init(LtnCanvasClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  widget->size_allocate = size_allocate;
  widget->snapshot = snapshot_canvas;
  g_type_ensure(LTN_TYPE_PROMPT);
  g_type_ensure(LTN_TYPE_SEARCH);
  g_type_ensure(LTN_TYPE_SHELF);
  gtk_widget_class_set_css_name(widget, "canvas");
  gtk_widget_class_set_accessible_role(widget, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-canvas.ui");
  gtk_widget_class_bind_template_child(widget, LtnCanvas, search);
  gtk_widget_class_bind_template_child(widget, LtnCanvas, shelf);
  gtk_widget_class_bind_template_child(widget, LtnCanvas, prompt);
  gtk_widget_class_bind_template_child(widget, LtnCanvas, node_menu);
  gtk_widget_class_bind_template_child(widget, LtnCanvas, board_menu);
  gtk_widget_class_bind_template_child(widget, LtnCanvas, objection);
  gtk_widget_class_bind_template_child(widget, LtnCanvas, tools);
  gtk_widget_class_bind_template_child(widget, LtnCanvas, empty);
  gtk_widget_class_bind_template_callback(widget, ltn_canvas_take_suggestion);
  gtk_widget_class_bind_template_callback(widget, gtk_widget_grab_focus);
  gtk_widget_class_bind_template_callback(widget, on_map);
  gtk_widget_class_bind_template_callback(widget, on_unmap);
}

static void ltn_canvas_init(LtnCanvas *self) {
  self->views =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)gtk_widget_unparent);
  self->memo_views = g_ptr_array_new_with_free_func((GDestroyNotify)gtk_widget_unparent);
  self->halos = g_array_new(FALSE, TRUE, sizeof(guint));
  self->in_sight = g_new0(char *, 1);
  self->memo = -1;
  self->zoom = 1;
  self->wants_fit = TRUE;
  gtk_widget_init_template(GTK_WIDGET(self));
  ltn_canvas_add_sheet(self);
  ltn_canvas_add_drag(self);
  ltn_canvas_add_input(self);
}
