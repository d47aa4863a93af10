/* Painting that the canvas, the screen, its scopes and the timeline share. */
#include "ltn-paint.h"

#include "ltn-widgets.h"

#include <math.h>

#define TEXT_SCALE 0.8

void ltn_paint_rounded(GtkSnapshot *snapshot, graphene_rect_t bounds, float radius,
                       const GdkRGBA *color) {
  GskRoundedRect outline;
  gsk_rounded_rect_init_from_rect(&outline, &bounds, radius);
  gtk_snapshot_push_rounded_clip(snapshot, &outline);
  gtk_snapshot_append_color(snapshot, color, &bounds);
  gtk_snapshot_pop(snapshot);
}

void ltn_paint_text(GtkWidget *widget, GtkSnapshot *snapshot, const char *text, graphene_point_t at,
                    graphene_point_t align, const GdkRGBA *color, const GdkRGBA *backing) {
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, text);
  g_autoptr(PangoAttrList) small = pango_attr_list_new();
  pango_attr_list_insert(small, pango_attr_scale_new(TEXT_SCALE));
  pango_layout_set_attributes(layout, small);
  int width = 0, height = 0;
  pango_layout_get_pixel_size(layout, &width, &height);
  graphene_point_t corner = {roundf(at.x - align.x * (float)width),
                             roundf(at.y - align.y * (float)height)};
  if (backing)
    ltn_paint_rounded(
        snapshot,
        GRAPHENE_RECT_INIT(corner.x - 6, corner.y - 2, (float)width + 12, (float)height + 4), 6,
        backing);
  gtk_snapshot_save(snapshot);
  gtk_snapshot_translate(snapshot, &corner);
  gtk_snapshot_append_layout(snapshot, layout, color);
  gtk_snapshot_restore(snapshot);
}

double ltn_round_step(double least) {
  double power = pow(10, floor(log10(least))), digit = least / power;
  return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

const GdkRGBA *ltn_channel_color(guint channel) {
  static const GdkRGBA colors[] = {{0.96F, 0.38F, 0.32F, 1},
                                   {0.34F, 0.89F, 0.54F, 1},
                                   {0.38F, 0.63F, 0.98F, 1},
                                   {0.8F, 0.8F, 0.8F, 1}};
  return &colors[channel];
}

void ltn_trace_rounded(cairo_t *cr, graphene_rect_t rect, double radius) {
  double left = rect.origin.x + radius, right = rect.origin.x + rect.size.width - radius;
  double top = rect.origin.y + radius, bottom = rect.origin.y + rect.size.height - radius;
  cairo_new_sub_path(cr);
  cairo_arc(cr, right, top, radius, -G_PI_2, 0);
  cairo_arc(cr, right, bottom, radius, 0, G_PI_2);
  cairo_arc(cr, left, bottom, radius, G_PI_2, G_PI);
  cairo_arc(cr, left, top, radius, G_PI, 3 * G_PI_2);
  cairo_close_path(cr);
}

void ltn_set_source(cairo_t *cr, GtkWidget *widget, const char *name, float alpha) {
  GdkRGBA color = ltn_widget_color(widget, name);
  color.alpha *= alpha;
  gdk_cairo_set_source_rgba(cr, &color);
}
