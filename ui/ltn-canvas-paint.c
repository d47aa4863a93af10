/* What the canvas draws itself: halos, grid and wires below the cards, and a drag above them. */
#include "ltn-canvas-private.h"

#include "ltn-card-paint.h"
#include "ltn-paint.h"

#include <math.h>

enum {
  GRID_STEP = 24,
  HALO_SPREAD = 10,
  HALO_COLORS = 6,
  /* On the screen. */
  LEAST_GRID_STEP = 18,
  /* The pixels that cost as much as one more cairo node. */
  NODE_COST = 12000,
};

/* A context in the board's coordinates. It costs by its @area, whatever is painted. */
static cairo_t *begin_painting(LtnCanvas *self, GtkSnapshot *snapshot, graphene_rect_t area) {
  graphene_rect_t sight = ltn_canvas_sight(self);
  graphene_rect_intersection(&area, &sight, &area);
  area.origin = ltn_canvas_to_screen(self, area.origin);
  graphene_size_scale(&area.size, self->zoom, &area.size);
  graphene_rect_round_extents(&area, &area);
  cairo_t *cr = gtk_snapshot_append_cairo(snapshot, &area);
  cairo_scale(cr, self->zoom, self->zoom);
  cairo_translate(cr, -self->origin.x, -self->origin.y);
  cairo_set_tolerance(cr, 0.25);
  /* Far out there may be hundreds of wires, each too thin for its edges to be seen. */
  if (self->zoom < 0.5F)
    cairo_set_antialias(cr, CAIRO_ANTIALIAS_FAST);
  return cr;
}

static void set_color(LtnCanvas *self, cairo_t *cr, const char *name, float alpha) {
  ltn_set_source(cr, GTK_WIDGET(self), name, alpha);
}

/* One row of dots is painted, and shown many times. */
static void paint_grid(LtnCanvas *self, GtkSnapshot *snapshot) {
  float step = GRID_STEP;
  while (step * self->zoom < LEAST_GRID_STEP)
    step *= 2;
  graphene_point_t first = {ceilf(self->origin.x / step) * step,
                            ceilf(self->origin.y / step) * step};
  first = ltn_canvas_to_screen(self, first);
  step *= self->zoom;
  g_autoptr(GskRenderNode) dots =
      gsk_cairo_node_new(&GRAPHENE_RECT_INIT(0, 0, self->size.width, 2));
  cairo_t *cr = gsk_cairo_node_get_draw_context(dots);
  for (int column = 0; column * step < self->size.width; column++)
    cairo_rectangle(cr, roundf(first.x + column * step), 0, 2, 2);
  set_color(self, cr, "grid_color", 1);
  cairo_fill(cr);
  cairo_destroy(cr);
  for (int row = 0; row * step < self->size.height; row++) {
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &(graphene_point_t){0, roundf(first.y + row * step)});
    gtk_snapshot_append_node(snapshot, dots);
    gtk_snapshot_restore(snapshot);
  }
}

/* What a wire covers of the sight. It has no area if that is nothing. */
static graphene_rect_t hull_of(LtnCanvas *self, graphene_point_t from, graphene_point_t to,
                               float reach) {
  graphene_point_t curve[4];
  ltn_cable_curve(from, to, curve);
  graphene_rect_t sight = ltn_canvas_sight(self), hull = {from};
  for (guint i = 1; i < G_N_ELEMENTS(curve); i++)
    graphene_rect_expand(&hull, &curve[i], &hull);
  graphene_rect_inset(&hull, -reach, -reach);
  graphene_rect_intersection(&sight, &hull, &hull);
  return hull;
}

static void trace_wire(LtnCanvas *self, cairo_t *cr, graphene_point_t from, graphene_point_t to) {
  graphene_point_t curve[4];
  ltn_cable_curve(from, to, curve);
  if (hull_of(self, from, to, HALO_SPREAD).size.width == 0)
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

static void paint_halos(LtnCanvas *self, GtkSnapshot *snapshot) {
  const GPtrArray *cards = ltn_canvas_board(self)->cards;
  cairo_t *cr = NULL;
  for (guint i = 0; i < cards->len; i++) {
    if (!halo_of(self, cards->pdata[i]))
      continue;
    cr = cr ?: begin_painting(self, snapshot, ltn_canvas_sight(self));
    paint_halo(self, cr, cards->pdata[i]);
  }
  g_clear_pointer(&cr, cairo_destroy);
}

/* Cables that lie near each other, and are painted together. Most of the canvas has none, and so
 * costs nothing. */
typedef struct {
  LtnCanvas *canvas;
  GtkSnapshot *snapshot;
  const char *color;
  float width;
  GPtrArray *cables;
  graphene_rect_t area;
  float spent; /* The pixels of the bundles before. */
} Bundle;

static float pixels_in(const Bundle *bundle, graphene_rect_t area) {
  return graphene_rect_get_area(&area) * bundle->canvas->zoom * bundle->canvas->zoom;
}

static void paint_bundle(Bundle *bundle) {
  if (bundle->cables->len == 0)
    return;
  cairo_t *cr = begin_painting(bundle->canvas, bundle->snapshot, bundle->area);
  for (guint i = 0; i < bundle->cables->len; i++)
    trace_cable(bundle->canvas, cr, bundle->cables->pdata[i]);
  stroke(bundle->canvas, cr, bundle->color, bundle->width);
  cairo_destroy(cr);
  bundle->spent += pixels_in(bundle, bundle->area) + NODE_COST;
  g_ptr_array_set_size(bundle->cables, 0);
}

static void add_to_bundle(Bundle *bundle, LtnCable *cable) {
  graphene_rect_t both, hull = hull_of(bundle->canvas, ltn_socket_center(cable->from),
                                       ltn_socket_center(cable->to), bundle->width + 1);
  if (hull.size.width == 0)
    return;
  graphene_rect_union(&bundle->area, &hull, &both);
  float apart = pixels_in(bundle, bundle->area) + pixels_in(bundle, hull) + NODE_COST;
  if (pixels_in(bundle, both) > apart &&
      bundle->spent < pixels_in(bundle, ltn_canvas_sight(bundle->canvas)))
    paint_bundle(bundle);
  bundle->area = bundle->cables->len ? both : hull;
  g_ptr_array_add(bundle->cables, cable);
}

static void paint_cables(LtnCanvas *self, GtkSnapshot *snapshot, const GPtrArray *cables,
                         const char *color, float width) {
  g_autoptr(GPtrArray) near = g_ptr_array_new();
  Bundle bundle = {self, snapshot, color, width, near};
  for (guint i = 0; cables && i < cables->len; i++)
    add_to_bundle(&bundle, cables->pdata[i]);
  paint_bundle(&bundle);
}

void ltn_canvas_paint_ground(LtnCanvas *self, GtkSnapshot *snapshot) {
  const LtnBoard *board = ltn_canvas_board(self);
  g_autoptr(GPtrArray) plain = g_ptr_array_new(), lit = g_ptr_array_new();
  g_autoptr(GPtrArray) spliced = g_ptr_array_new();
  for (guint i = 0; i < board->cables->len; i++) {
    LtnCable *cable = board->cables->pdata[i];
    gboolean touches = ltn_document_is_selected(self->document, cable->from.card->id) ||
                       ltn_document_is_selected(self->document, cable->to.card->id);
    if (!self->drag.moved || !ltn_socket_equal(cable->to, self->drag.lifted))
      g_ptr_array_add(cable == self->drag.splice ? spliced : touches ? lit : plain, cable);
  }
  if (board->cards->len > 0)
    paint_grid(self, snapshot);
  paint_halos(self, snapshot);
  paint_cables(self, snapshot, plain, "wire_color", 2);
  paint_cables(self, snapshot, lit, "accent_color", 2);
  paint_cables(self, snapshot, spliced, "accent_color", 5);
  paint_cables(self, snapshot, self->drag.cut, "error_color", 4);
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
  cairo_t *cr = begin_painting(self, snapshot, ltn_canvas_sight(self));
  paint(self, cr);
  cairo_destroy(cr);
}
