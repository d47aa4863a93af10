/* What the canvas draws itself: the grid and the wires below the cards, and a drag above them. */
#include "ltn-canvas-private.h"

#include "ltn-widgets.h"

#include <math.h>

enum {
  GRID_STEP = 24,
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
  cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
  return cr;
}

static void set_color(LtnCanvas *self, cairo_t *cr, const char *name, float alpha) {
  GdkRGBA color = ltn_widget_color(GTK_WIDGET(self), name);
  color.alpha *= alpha;
  gdk_cairo_set_source_rgba(cr, &color);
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

void ltn_canvas_paint_below(LtnCanvas *self, GtkSnapshot *snapshot) {
  cairo_t *cr = begin_painting(self, snapshot);
  if (ltn_document_board(self->document)->cards->len > 0)
    paint_grid(self, cr);
  paint_cables(self, cr, FALSE);
  paint_cables(self, cr, TRUE);
  if (self->drag.splice) {
    trace_cable(self, cr, self->drag.splice);
    stroke(self, cr, "accent_color", 5);
  }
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

void ltn_canvas_paint_above(LtnCanvas *self, GtkSnapshot *snapshot) {
  if (!self->drag.moved || (self->drag.kind != LTN_DRAG_WIRE && self->drag.kind != LTN_DRAG_BOX))
    return;
  cairo_t *cr = begin_painting(self, snapshot);
  if (self->drag.kind == LTN_DRAG_WIRE)
    paint_loose_wire(self, cr);
  else
    paint_box(self, cr);
  cairo_destroy(cr);
}
