/* Reduces a picture to the 256 colors of a GIF. */
#pragma once

#include "ltn-frame.h"

/* Fills @palette with 0xAARRGGBB, and @indices with a byte a pixel, for a @frame of 8-bit RGB or
 * RGBA. Alpha is either whole or none. A picture of few enough colors keeps them exactly. */
void ltn_palette_reduce(const LtnFrame *frame, guint32 palette[256], guint8 *indices, gsize stride);
