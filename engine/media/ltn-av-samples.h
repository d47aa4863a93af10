/* The first sound track of a clock, decoded to floats at one rate, and its spectrum. */
#pragma once

#include "ltn-source.h"

enum {
  LTN_SAMPLE_RATE = 48000,
  /* Samples in a spectrum's window, which gives half as many bins. */
  LTN_SPECTRUM_WINDOW = 2048,
};

typedef struct LtnSamples LtnSamples;

/* Leaves *samples NULL if @clock has no sound that can be decoded. */
gboolean ltn_samples_open(LtnSource *clock, LtnSamples **samples, GError **error);
void ltn_samples_free(LtnSamples *self);

/* 1 or 2. */
int ltn_samples_channels(const LtnSamples *self);

/* Fills @out with @count samples of one channel from position @first, where 0 is the time of the
 * clock's first frame. What the track lacks is zero. Going forward is cheap. */
gboolean ltn_samples_read(LtnSamples *self, int channel, gint64 first, int count, float *out,
                          GError **error);

/* Turns LTN_SPECTRUM_WINDOW samples into the amplitudes of half as many bins, in place. */
void ltn_samples_analyze(LtnSamples *self, float *window);
