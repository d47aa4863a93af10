/* How a picture's values are spread: from 0 to 1 for colors, and over their own range for data. */
#pragma once

#include "ltn-look.h"

#define LTN_TYPE_HISTOGRAM (ltn_histogram_get_type())
G_DECLARE_FINAL_TYPE(LtnHistogram, ltn_histogram, LTN, HISTOGRAM, GtkWidget)

/* @channel is as in LtnLook. The picture must have a frame. */
void ltn_histogram_show(LtnHistogram *self, const LtnPicture *picture, int channel);
