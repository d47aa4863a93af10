/* Counts an even sample of a frame's pixels, and paints the counts. */
#include "ltn-histogram.h"

#include "ltn-paint.h"

#include <math.h>

enum {
  BINS = 64,
  MOST_SAMPLES = 40000,
  LABEL_HEIGHT = 16,
};

struct _LtnHistogram {
  GtkWidget parent_instance;
  guint counts[3][BINS];
  guint curves;
  guint color; /* Of a lone curve. */
  char *ends[2];
};

G_DEFINE_FINAL_TYPE(LtnHistogram, ltn_histogram, GTK_TYPE_WIDGET)

static void count(guint *bins, const LtnFrame *frame, guint channel, int length,
                  const LtnHeatScale *range) {
  double gain = range->high > range->low ? BINS / (range->high - range->low) : 0;
  /* An odd step does not keep to the same columns. */
  for (int i = 0, step = (length / MOST_SAMPLES) | 1; i < length; i += step) {
    double place = (ltn_frame_number_at(frame, i, channel) - range->low) * gain;
    if (!isnan(place))
      bins[(int)CLAMP(place, 0, BINS - 1)]++;
  }
}

void ltn_histogram_show(LtnHistogram *self, const LtnPicture *picture, int channel) {
  const LtnFrame *frame = picture->frame;
  guint first = ltn_look_channel(&(LtnLook){channel}, frame);
  int length = ltn_frame_length(frame, &picture->wire)
                   ?: frame->format.size.width * frame->format.size.height;
  LtnHeatScale range = picture->data ? ltn_heat_scale(frame, first, length) : (LtnHeatScale){0, 1};
  self->curves = picture->data || channel != LTN_ALL_CHANNELS ? 1 : 3;
  self->color = picture->data ? 3 : first;
  memset(self->counts, 0, sizeof self->counts);
  for (guint i = 0; i < self->curves; i++)
    count(self->counts[i], frame, first + i, length, &range);
  for (guint i = 0; i < 2; i++) {
    g_free(self->ends[i]);
    self->ends[i] = ltn_number_to_text(frame, i ? range.high : range.low, 4);
  }
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* Heights are square roots, so that a flat background does not hide all else. */
static void paint_curves(LtnHistogram *self, cairo_t *cairo, double width, double height) {
  guint most = 1;
  for (guint i = 0; i < self->curves * BINS; i++)
    most = MAX(most, self->counts[i / BINS][i % BINS]);
  cairo_set_operator(cairo, CAIRO_OPERATOR_SCREEN);
  for (guint i = 0; i < self->curves; i++) {
    const GdkRGBA *color = ltn_channel_color(self->curves == 1 ? self->color : i);
    cairo_move_to(cairo, 0, height);
    for (guint bin = 0; bin < BINS; bin++)
      cairo_line_to(cairo, width * bin / (BINS - 1),
                    height * (1 - sqrt((double)self->counts[i][bin] / most)));
    cairo_line_to(cairo, width, height);
    cairo_set_source_rgba(cairo, color->red, color->green, color->blue, 0.7);
    cairo_fill(cairo);
  }
}

static void snapshot_histogram(GtkWidget *widget, GtkSnapshot *snapshot) {
  static const GdkRGBA dim = {1, 1, 1, 0.6F};
  LtnHistogram *self = LTN_HISTOGRAM(widget);
  float width = (float)gtk_widget_get_width(widget);
  float height = (float)(gtk_widget_get_height(widget) - LABEL_HEIGHT);
  cairo_t *cairo = gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(0, 0, width, height));
  paint_curves(self, cairo, width, height);
  cairo_destroy(cairo);
  for (guint i = 0; i < 2 && self->ends[i]; i++)
    ltn_paint_text(widget, snapshot, self->ends[i],
                   (graphene_point_t){(float)i * width, height + 2},
                   (graphene_point_t){(float)i, 0}, &dim, NULL);
}

static void finalize(GObject *object) {
  g_free(LTN_HISTOGRAM(object)->ends[0]);
  g_free(LTN_HISTOGRAM(object)->ends[1]);
  G_OBJECT_CLASS(ltn_histogram_parent_class)->finalize(object);
}

static void ltn_histogram_class_init(LtnHistogramClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->snapshot = snapshot_histogram;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "histogram");
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

static void ltn_histogram_init(LtnHistogram *self) {
}
