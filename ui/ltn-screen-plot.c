/* Paints 1-D data as lines, with a scale on each axis. */
#include "ltn-screen-private.h"

#include <math.h>

enum {
  ROW_PITCH = 44,
  COLUMN_PITCH = 90,
  /* The room between values from which each has a dot. */
  DOTTED_PITCH = 9,
};

static const GdkRGBA dim = {1, 1, 1, 0.6F}, rule = {1, 1, 1, 0.1F}, gap = {1, 0, 1, 1};

typedef struct {
  const LtnFrame *frame;
  int length;
  graphene_rect_t room, area;
  guint first_channel, end_channel;
  int first, end; /* The values in sight. */
  double low, high;
} Plot;

static double x_of(const Plot *plot, double index) {
  return plot->area.origin.x + (index + 0.5) * plot->area.size.width / plot->length;
}

static int index_at(const Plot *plot, double x) {
  double index = (x - plot->area.origin.x) * plot->length / plot->area.size.width;
  return (int)CLAMP(index, 0, plot->length);
}

static double y_of(const Plot *plot, double number) {
  return plot->room.origin.y +
         (plot->high - number) / (plot->high - plot->low) * plot->room.size.height;
}

static const GdkRGBA *color_of(const Plot *plot, guint channel) {
  return ltn_channel_color(plot->frame->format.channels == 1 ? 2 : channel);
}

static void find_range(Plot *plot) {
  double least = NAN, most = NAN;
  for (guint c = plot->first_channel; c < plot->end_channel; c++) {
    double low, high;
    ltn_frame_extent(plot->frame, c, plot->first, plot->end, &low, &high);
    least = fmin(least, low);
    most = fmax(most, high);
  }
  if (isnan(least))
    least = most = 0;
  double margin = most > least ? (most - least) / 20 : fmax(fabs(most) / 2, 1);
  plot->low = least - margin;
  plot->high = most + margin;
}

static void paint_axes(GtkWidget *widget, GtkSnapshot *snapshot, const Plot *plot) {
  graphene_rect_t room = plot->room;
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  double step = ltn_round_step((plot->high - plot->low) / fmax(room.size.height / ROW_PITCH, 2));
  for (gint64 i = (gint64)ceil(plot->low / step); (double)i * step <= plot->high; i++) {
    float y = roundf((float)y_of(plot, (double)i * step));
    gtk_snapshot_append_color(snapshot, &rule,
                              &GRAPHENE_RECT_INIT(room.origin.x, y, room.size.width, 1));
    ltn_paint_text(widget, snapshot, g_ascii_formatd(text, sizeof text, "%.6g", (double)i * step),
                   (graphene_point_t){room.origin.x - 8, y}, (graphene_point_t){1, 0.5F}, &dim,
                   NULL);
  }
  int pitch =
      (int)ltn_round_step(fmax(COLUMN_PITCH * (double)plot->length / plot->area.size.width, 1));
  for (int i = (plot->first + pitch - 1) / pitch * pitch; i < plot->end; i += pitch) {
    float x = roundf((float)x_of(plot, i));
    if (x < room.origin.x || x > room.origin.x + room.size.width)
      continue;
    g_snprintf(text, sizeof text, "%d", i);
    gtk_snapshot_append_color(snapshot, &rule,
                              &GRAPHENE_RECT_INIT(x, room.origin.y, 1, room.size.height));
    ltn_paint_text(widget, snapshot, text,
                   (graphene_point_t){x, room.origin.y + room.size.height + 4},
                   (graphene_point_t){0.5F, 0}, &dim, NULL);
  }
}

static void paint_gap(GtkSnapshot *snapshot, const Plot *plot, double x) {
  gtk_snapshot_append_color(
      snapshot, &gap,
      &GRAPHENE_RECT_INIT(floorf((float)x), plot->room.origin.y, 2, plot->room.size.height));
}

/* With more values than pixels, each column spans its least and greatest, so that no spike is lost.
 */
static void paint_columns(GtkSnapshot *snapshot, const Plot *plot, guint channel) {
  for (int column = 0; column < (int)plot->room.size.width; column++) {
    float x = plot->room.origin.x + (float)column;
    double low, high;
    int end = MIN(index_at(plot, x + 1) + 1, plot->length);
    if (ltn_frame_extent(plot->frame, channel, index_at(plot, x), end, &low, &high))
      paint_gap(snapshot, plot, x - 1);
    else if (!isnan(low))
      gtk_snapshot_append_color(
          snapshot, color_of(plot, channel),
          &GRAPHENE_RECT_INIT(x, (float)y_of(plot, high) - 0.75F, 1,
                              (float)(y_of(plot, low) - y_of(plot, high)) + 1.5F));
  }
}

static void paint_line(GtkSnapshot *snapshot, const Plot *plot, guint channel) {
  cairo_t *cairo = gtk_snapshot_append_cairo(snapshot, &plot->room);
  gboolean dotted = plot->area.size.width / (float)plot->length >= DOTTED_PITCH;
  for (int i = plot->first; i < plot->end; i++) {
    double number = ltn_frame_number_at(plot->frame, i, channel);
    graphene_rect_t dot = {{(float)x_of(plot, i) - 2.5F, (float)y_of(plot, number) - 2.5F}, {5, 5}};
    if (!isfinite(number)) {
      cairo_new_sub_path(cairo);
      paint_gap(snapshot, plot, x_of(plot, i) - 1);
      continue;
    }
    cairo_line_to(cairo, x_of(plot, i), y_of(plot, number));
    if (dotted)
      ltn_paint_rounded(snapshot, dot, 2.5F, color_of(plot, channel));
  }
  gdk_cairo_set_source_rgba(cairo, color_of(plot, channel));
  cairo_set_line_width(cairo, 1.5);
  cairo_set_line_join(cairo, CAIRO_LINE_JOIN_BEVEL);
  cairo_stroke(cairo);
  cairo_destroy(cairo);
}

static void paint_probe(LtnScreen *self, GtkSnapshot *snapshot, const Plot *plot) {
  int x = 0, y = 0;
  if (!ltn_screen_probe(self, &x, &y))
    return;
  float at = floorf((float)x_of(plot, y * plot->frame->format.size.width + x));
  gtk_snapshot_append_color(
      snapshot, &dim, &GRAPHENE_RECT_INIT(at, plot->room.origin.y, 1, plot->room.size.height));
}

void ltn_screen_paint_plot(LtnScreen *self, GtkSnapshot *snapshot) {
  Plot plot = {self->watched.picture.frame, self->length, ltn_screen_room(self),
               ltn_screen_area(self)};
  gboolean lone = self->look.channel != LTN_ALL_CHANNELS;
  plot.first_channel = lone ? ltn_look_channel(&self->look, plot.frame) : 0;
  plot.end_channel = lone ? plot.first_channel + 1 : plot.frame->format.channels;
  plot.first = MAX(index_at(&plot, plot.room.origin.x) - 1, 0);
  plot.end = MIN(index_at(&plot, plot.room.origin.x + plot.room.size.width) + 2, plot.length);
  find_range(&plot);
  paint_axes(GTK_WIDGET(self), snapshot, &plot);
  gtk_snapshot_push_clip(snapshot, &plot.room);
  for (guint c = plot.first_channel; c < plot.end_channel; c++)
    ((float)plot.length > 2 * plot.area.size.width ? paint_columns : paint_line)(snapshot, &plot,
                                                                                 c);
  paint_probe(self, snapshot, &plot);
  gtk_snapshot_pop(snapshot);
}
