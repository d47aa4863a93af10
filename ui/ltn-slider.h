/* A slider for one number of a parameter. It emits "slid" (double) when the user moves it, and
 * "gripped" when a drag begins. It moves only when it is told a number. */
#pragma once

#include "ltn-param.h"

#include <gtk/gtk.h>

#define LTN_TYPE_SLIDER (ltn_slider_get_type())
G_DECLARE_FINAL_TYPE(LtnSlider, ltn_slider, LTN, SLIDER, GtkScale)

/* For the number at @index of the parameter's values. */
GtkWidget *ltn_slider_new(const LtnParam *param, guint index);
void ltn_slider_show(LtnSlider *self, double number);
