/* The clock's sound as pictures, for units with audio inputs. Each has a row for each of up to two
 * channels, with the first at the bottom. A listener is used by the thread that reads its clock. */
#pragma once

#include "ltn-source.h"

typedef struct LtnListener LtnListener;

/* Hears the first sound track of @clock, which has not been read yet and outlives it. If that is
 * NULL or has no sound, it hears silence. */
LtnListener *ltn_listener_new(LtnSource *clock, GError **error);
void ltn_listener_free(LtnListener *listener);

LtnFormat ltn_listener_format(const LtnListener *listener, int width);

/* The sound around @time, in the clock's seconds. A waveform is @width samples at 48 kHz, with
 * silence at 0.5. A spectrum is @width bands from 0 to 24 kHz, in which a full-scale tone is 1. */
LtnFrame *ltn_listener_hear(LtnListener *listener, double time, gboolean spectrum, int width,
                            GError **error);
