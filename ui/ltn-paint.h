/* Shapes, text and scales for the widgets that paint themselves. */
#pragma once

#include <gtk/gtk.h>

void ltn_paint_rounded(GtkSnapshot *snapshot, graphene_rect_t bounds, float radius,
                       const GdkRGBA *color);

/* Small text. @align is the part of its width and height that lies before @at. With a @backing,
 * which may be NULL, it stands on a rounded tag. */
void ltn_paint_text(GtkWidget *widget, GtkSnapshot *snapshot, const char *text, graphene_point_t at,
                    graphene_point_t align, const GdkRGBA *color, const GdkRGBA *backing);

/* The first of 1, 2 or 5 times a power of ten that is no less than @least. */
double ltn_round_step(double least);

/* Red, green, blue and gray, as they read on a dark ground. */
const GdkRGBA *ltn_channel_color(guint channel);

void ltn_trace_rounded(cairo_t *cr, graphene_rect_t rect, double radius);

/* Sets the color that @widget's style sheets call @name. */
void ltn_set_source(cairo_t *cr, GtkWidget *widget, const char *name, float alpha);
