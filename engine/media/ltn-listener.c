/* Makes waveforms and spectra into frames. Without FFmpeg no source has sound. */
#include "ltn-listener.h"

#include "ltn-av-samples.h"

#include <math.h>

struct LtnListener {
  LtnSamples *samples; /* NULL for silence. */
  int channels;
};

#if LTN_HAVE_FFMPEG
static gboolean hear_spectrum(LtnSamples *samples, int channel, gint64 center, int width,
                              float *row, GError **error) {
  enum {
    BINS = LTN_SPECTRUM_WINDOW / 2
  };
  float bins[LTN_SPECTRUM_WINDOW];
  if (!ltn_samples_read(samples, channel, center - BINS, LTN_SPECTRUM_WINDOW, bins, error))
    return FALSE;
  ltn_samples_analyze(samples, bins);
  for (int band = 0; band < width; band++) {
    int bin = band * BINS / width;
    for (row[band] = bins[bin]; bin < (band + 1) * BINS / width; bin++)
      row[band] = fmaxf(row[band], bins[bin]);
  }
  return TRUE;
}
#endif

/* Leaves @row as it is if there is no sound. */
static gboolean hear_row(LtnListener *listener, int channel, double time, gboolean spectrum,
                         int width, float *row, GError **error) {
#if LTN_HAVE_FFMPEG
  gint64 center = llround(time * LTN_SAMPLE_RATE);
  if (listener->samples && spectrum)
    return hear_spectrum(listener->samples, channel, center, width, row, error);
  if (listener->samples)
    return ltn_samples_read(listener->samples, channel, center - width / 2, width, row, error);
#endif
  return TRUE;
}

LtnListener *ltn_listener_new(LtnSource *clock, GError **error) {
  LtnListener *listener = g_new0(LtnListener, 1);
  listener->channels = 1;
#if LTN_HAVE_FFMPEG
  if (!ltn_samples_open(clock, &listener->samples, error))
    g_clear_pointer(&listener, ltn_listener_free);
  else if (listener->samples)
    listener->channels = ltn_samples_channels(listener->samples);
#endif
  return listener;
}

void ltn_listener_free(LtnListener *listener) {
#if LTN_HAVE_FFMPEG
  g_clear_pointer(&listener->samples, ltn_samples_free);
#endif
  g_free(listener);
}

LtnFormat ltn_listener_format(const LtnListener *listener, int width) {
  LtnFormat format = ltn_format_packed((LtnSize){width, listener->channels}, 1, 32);
  format.array = TRUE;
  return format;
}

LtnFrame *ltn_listener_hear(LtnListener *listener, double time, gboolean spectrum, int width,
                            GError **error) {
  LtnFormat format = ltn_listener_format(listener, width);
  g_autoptr(LtnFrame) frame = ltn_frame_new(&format, error);
  for (int channel = 0; frame && channel < listener->channels; channel++) {
    float *row =
        (float *)(frame->planes[0] + (listener->channels - 1 - channel) * frame->strides[0]);
    memset(row, 0, width * sizeof *row);
    if (!hear_row(listener, channel, time, spectrum, width, row, error))
      return NULL;
    for (int i = 0; !spectrum && i < width; i++)
      row[i] = 0.5f + 0.5f * row[i];
  }
  return g_steal_pointer(&frame);
}
