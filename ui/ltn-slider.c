/* The span and the curve of a slider. Its adjustment is the knob's place, from 0 to 1. */
#include "ltn-slider.h"

#include "ltn-widgets.h"

#include <math.h>

/* Where the default stands on a slider that would otherwise have it at the very start. */
#define EASY_PLACE 0.25
#define STEEPEST 5.0

struct _LtnSlider {
  GtkScale parent_instance;
  double low, high;
  double min, max; /* The parameter's own bounds, up to which the span grows. */
  double curve;
  gboolean whole;
  double number;
};

G_DEFINE_FINAL_TYPE(LtnSlider, ltn_slider, GTK_TYPE_SCALE)

static guint slid_signal, gripped_signal;

void ltn_slider_show(LtnSlider *self, double number) {
  self->number = number;
  self->low = fmax(self->min, fmin(self->low, number));
  self->high = fmin(self->max, fmax(self->high, number));
  double part = self->high > self->low ? (number - self->low) / (self->high - self->low) : 0;
  gtk_range_set_value(GTK_RANGE(self), pow(CLAMP(part, 0, 1), 1 / self->curve));
}

/* It has about three digits, so that the file stays readable. */
static double number_at(const LtnSlider *self, double place) {
  double span = self->high - self->low, number = self->low + span * pow(place, self->curve);
  if (place == 0 || place == 1 || span <= 0)
    return place == 0 ? self->low : self->high;
  double size = self->curve > 1 ? fmax(number - self->low, span / 1e4) : span / 2;
  double scale = self->whole ? 1 : pow(10, 2 - floor(log10(size)));
  return fmin(self->high, fmax(self->low, round(number * scale) / scale + 0.0));
}

static gboolean change_value(GtkRange *range, GtkScrollType how, double place) {
  LtnSlider *self = LTN_SLIDER(range);
  double number = number_at(self, CLAMP(place, 0, 1));
  /* A key must move a whole number, however small its step. */
  if (self->whole && how != GTK_SCROLL_JUMP && number == self->number)
    number += place > gtk_range_get_value(range) ? 1 : -1;
  g_signal_emit(self, slid_signal, 0, fmin(self->high, fmax(self->low, number)));
  return TRUE;
}

static gboolean on_event(LtnSlider *self, GdkEvent *event) {
  GdkEventType type = gdk_event_get_event_type(event);
  if (type == GDK_BUTTON_PRESS || type == GDK_TOUCH_BEGIN)
    g_signal_emit(self, gripped_signal, 0);
  return FALSE;
}

static void ltn_slider_class_init(LtnSliderClass *class) {
  GTK_RANGE_CLASS(class)->change_value = change_value;
  slid_signal = g_signal_new("slid", LTN_TYPE_SLIDER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                             G_TYPE_NONE, 1, G_TYPE_DOUBLE);
  gripped_signal = g_signal_new("gripped", LTN_TYPE_SLIDER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
}

static void ltn_slider_init(LtnSlider *self) {
  GtkEventController *events = gtk_event_controller_legacy_new();
  gtk_event_controller_set_propagation_phase(events, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(events, "event", G_CALLBACK(on_event), self);
  gtk_widget_add_controller(GTK_WIDGET(self), events);
  ltn_ignore_scrolling(GTK_WIDGET(self));
}

/* Where the unit gives no bound, the slider spans a few times the default. */
static void set_span(LtnSlider *self, double initial, double least_reach) {
  double reach = fmax(4 * fabs(initial), least_reach);
  self->low = isfinite(self->min) ? self->min : fmin(initial > 0 ? 0 : -reach, self->max - reach);
  self->high = isfinite(self->max) ? self->max : fmax(reach, self->low + reach);
  double part = (initial - self->low) / (self->high - self->low);
  self->curve = part > 0 && part < EASY_PLACE ? fmin(log(part) / log(EASY_PLACE), STEEPEST) : 1;
}

GtkWidget *ltn_slider_new(const LtnParam *param, guint index) {
  LtnSlider *self = g_object_new(LTN_TYPE_SLIDER, "adjustment",
                                 gtk_adjustment_new(0, 0, 1, 0.01, 0.1, 0), "hexpand", TRUE, NULL);
  self->min = param->min[index];
  self->max = param->max[index];
  self->whole = param->type == LTN_PARAM_INT;
  set_span(self, param->initial.numbers[index], param->pixels || self->whole ? 20 : 1);
  return GTK_WIDGET(self);
}
