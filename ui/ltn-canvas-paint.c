/* What the canvas draws itself: halos, grid and wires below the cards, and a drag above them. */
#include "ltn-canvas-private.h"

#include "ltn-card-paint.h"
#include "ltn-widgets.h"

#include <math.h>

enum {
  GRID_STEP = 24,
  HALO_SPREAD = 10,
  HALO_COLORS = 6,
  /* On the screen. */
  LEAST_GRID_STEP = 18,
};

/* A context in the board's coordinates. */
static cairo_t *begin_painting(LtnCanvas *self, GtkSnapshot *snapshot) {
  GtkWidget *widget = GTK_WIDGET(self);
  cairo_t *cr =
      gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(0, 0, gtk_widget_get_width(widget),
                                                              gtk_widget_get_height(widget)));
  cairo_scale(cr, self->zoom, self->zoom);
  cairo_translate(cr, -self->origin.x, -self->origin.y);
  cairo_set_tolerance(cr, 0.25);
  return cr;
}

static void set_color(LtnCanvas *self, cairo_t *cr, const char *name, float alpha) {
  ltn_set_source(cr, GTK_WIDGET(self), name, alpha);
}

static void paint_grid(LtnCanvas *self, cairo_t *cr) {
  graphene_rect_t sight = ltn_canvas_sight(self);
  double step = GRID_STEP, pixel = 1.0 / self->zoom;
  while (step < LEAST_GRID_STEP * pixel)
    step *= 2;
  double left = ceil(sight.origin.x / step) * step, top = ceil(sight.origin.y / step) * step;
  for (int row = 0; row * step < sight.size.height; row++)
    for (int column = 0; column * step < sight.size.width; column++)
      cairo_rectangle(cr, round((left + column * step) / pixel) * pixel,
                      round((top + row * step) / pixel) * pixel, 2 * pixel, 2 * pixel);
  set_color(self, cr, "grid_color", 1);
  cairo_fill(cr);
}

static void trace_wire(LtnCanvas *self, cairo_t *cr, graphene_point_t from, graphene_point_t to) {
  graphene_point_t curve[4];
  ltn_cable_curve(from, to, curve);
  graphene_rect_t sight = ltn_canvas_sight(self), hull = {from};
  for (guint i = 1; i < G_N_ELEMENTS(curve); i++)
    graphene_rect_expand(&hull, &curve[i], &hull);
  graphene_rect_inset(&hull, -2, -2);
  if (!graphene_rect_intersection(&sight, &hull, NULL))
    return;
  cairo_move_to(cr, from.x, from.y);
  cairo_curve_to(cr, curve[1].x, curve[1].y, curve[2].x, curve[2].y, to.x, to.y);
}

static void stroke(LtnCanvas *self, cairo_t *cr, const char *color, double width) {
  set_color(self, cr, color, 1);
  cairo_set_line_width(cr, fmax(width, 1.0 / self->zoom));
  cairo_stroke(cr);
}

static void trace_cable(LtnCanvas *self, cairo_t *cr, const LtnCable *cable) {
  trace_wire(self, cr, ltn_socket_center(cable->from), ltn_socket_center(cable->to));
}

static guint halo_of(LtnCanvas *self, const LtnCard *card) {
  guint index = card->vertex->index;
  return index < self->halos->len ? g_array_index(self->halos, guint, index) : 0;
}

static void paint_halo(LtnCanvas *self, cairo_t *cr, const LtnCard *card) {
  guint halo = halo_of(self, card);
  g_autofree char *color = g_strdup_printf("halo_%u", (halo - 1) % HALO_COLORS);
  for (guint i = 0; i < card->cables[LTN_SIDE_IN]->len; i++) {
    const LtnCable *cable = card->cables[LTN_SIDE_IN]->pdata[i];
    if (halo_of(self, cable->from.card) == halo)
      trace_cable(self, cr, cable);
  }
  stroke(self, cr, color, 2 * HALO_SPREAD);
  graphene_rect_t sight = ltn_canvas_sight(self), around = card->bounds;
  graphene_rect_inset(&around, -HALO_SPREAD, -HALO_SPREAD);
  if (graphene_rect_intersection(&sight, &around, NULL))
    ltn_trace_rounded(cr, around, LTN_CARD_RADIUS + HALO_SPREAD);
  cairo_fill(cr);
}

/* Paints the cables that touch a selected card, or the others. */
static void paint_cables(LtnCanvas *self, cairo_t *cr, gboolean selected) {
  const GPtrArray *cables = ltn_document_board(self->document)->cables;
  for (guint i = 0; i < cables->len; i++) {
    const LtnCable *cable = cables->pdata[i];
    gboolean touches = ltn_document_is_selected(self->document, cable->from.card->id) ||
                       ltn_document_is_selected(self->document, cable->to.card->id);
    gboolean lifted = self->drag.moved && ltn_socket_equal(cable->to, self->drag.lifted);
    if (touches == selected && !lifted)
      trace_cable(self, cr, cable);
  }
  stroke(self, cr, selected ? "accent_color" : "wire_color", 2);
}

void ltn_canvas_paint_ground(LtnCanvas *self, GtkSnapshot *snapshot) {
  const GPtrArray *cards = ltn_canvas_board(self)->cards;
  cairo_t *cr = begin_painting(self, snapshot);
  if (cards->len > 0)
    paint_grid(self, cr);
  for (guint i = 0; i < cards->len; i++)
    if (halo_of(self, cards->pdata[i]))
      paint_halo(self, cr, cards->pdata[i]);
  paint_cables(self, cr, FALSE);
  paint_cables(self, cr, TRUE);
  if (self->drag.splice) {
    trace_cable(self, cr, self->drag.splice);
    stroke(self, cr, "accent_color", 5);
  }
  for (guint i = 0; self->drag.cut && i < self->drag.cut->len; i++)
    trace_cable(self, cr, self->drag.cut->pdata[i]);
  stroke(self, cr, "error_color", 4);
  cairo_destroy(cr);
}

static void paint_loose_wire(LtnCanvas *self, cairo_t *cr) {
  const LtnDrag *drag = &self->drag;
  graphene_point_t fixed = ltn_socket_center(drag->anchor);
  graphene_point_t loose = drag->target.card ? ltn_socket_center(drag->target) : drag->now;
  gboolean forward = drag->anchor.side == LTN_SIDE_OUT;
  trace_wire(self, cr, forward ? fixed : loose, forward ? loose : fixed);
  stroke(self, cr, drag->objection ? "error_color" : "accent_color", 2.5);
  cairo_arc(cr, fixed.x, fixed.y, 6, 0, 2 * G_PI);
  cairo_fill(cr);
  cairo_arc(cr, loose.x, loose.y, drag->target.card ? 8 : 4, 0, 2 * G_PI);
  cairo_fill(cr);
}

static void paint_box(LtnCanvas *self, cairo_t *cr) {
  graphene_point_t a = self->drag.start, b = self->drag.now;
  cairo_rectangle(cr, a.x, a.y, b.x - a.x, b.y - a.y);
  set_color(self, cr, "accent_color", 0.15F);
  cairo_fill_preserve(cr);
  stroke(self, cr, "accent_color", 0);
}

static void paint_knife(LtnCanvas *self, cairo_t *cr) {
  for (guint i = 0; i < self->drag.stroke->len; i++) {
    graphene_point_t point = g_array_index(self->drag.stroke, graphene_point_t, i);
    cairo_line_to(cr, point.x, point.y);
  }
  cairo_set_dash(cr, (double[]){6 / self->zoom, 4 / self->zoom}, 2, 0);
  stroke(self, cr, "error_color", 2 / self->zoom);
}

void ltn_canvas_paint_above(LtnCanvas *self, GtkSnapshot *snapshot) {
  LtnDragKind kind = self->drag.kind;
  void (*paint)(LtnCanvas *, cairo_t *) = kind == LTN_DRAG_WIRE    ? paint_loose_wire
                                          : kind == LTN_DRAG_BOX   ? paint_box
                                          : kind == LTN_DRAG_KNIFE ? paint_knife
                                                                   : NULL;
  if (!self->drag.moved || !paint)
    return;
  cairo_t *cr = begin_painting(self, snapshot);
  paint(self, cr);
  cairo_destroy(cr);
}
