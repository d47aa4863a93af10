/* Keeps a frame of sound for each audio input. */
#include "ltn-ears.h"

#include "ltn-listener.h"

struct LtnEars {
  LtnListener *listener; /* NULL if nothing listens. */
  GArray *parcels;
  gboolean *spectra; /* By parcel. */
};

static int width_of(const LtnVertex *sound) {
  return (int)ltn_settings_number(&sound->settings, "width");
}

static gboolean is_spectrum(const LtnVertex *sound) {
  return ltn_settings_number(&sound->settings, "spectrum") != 0;
}

LtnEars *ltn_ears_new(const GPtrArray *sounds, LtnSource *clock, GError **error) {
  LtnListener *listener = sounds->len > 0 ? ltn_listener_new(clock, error) : NULL;
  if (sounds->len > 0 && !listener)
    return NULL;
  LtnEars *ears = g_new0(LtnEars, 1);
  *ears = (LtnEars){listener, ltn_parcels_new(), g_new0(gboolean, sounds->len)};
  for (guint i = 0; i < sounds->len; i++) {
    const LtnVertex *sound = sounds->pdata[i];
    ltn_parcels_add(ears->parcels, sound->node->id)->format =
        ltn_listener_format(listener, width_of(sound));
    ears->spectra[i] = is_spectrum(sound);
  }
  return ears;
}

void ltn_ears_free(LtnEars *ears) {
  g_clear_pointer(&ears->listener, ltn_listener_free);
  g_array_unref(ears->parcels);
  g_free(ears->spectra);
  g_free(ears);
}

gboolean ltn_ears_serve(const LtnEars *ears, const GPtrArray *sounds) {
  for (guint i = 0; sounds->len == ears->parcels->len && i < sounds->len; i++) {
    const LtnVertex *sound = sounds->pdata[i];
    const LtnParcel *parcel = ltn_parcels_at(ears->parcels, i);
    if (!g_str_equal(parcel->node, sound->node->id) ||
        parcel->format.size.width != width_of(sound) || ears->spectra[i] != is_spectrum(sound))
      return FALSE;
  }
  return sounds->len == ears->parcels->len;
}

gboolean ltn_ears_listen(LtnEars *ears, double time, GError **error) {
  for (guint i = 0; i < ears->parcels->len; i++) {
    LtnParcel *parcel = ltn_parcels_at(ears->parcels, i);
    g_clear_pointer(&parcel->frame, ltn_frame_unref);
    parcel->frame =
        ltn_listener_hear(ears->listener, time, ears->spectra[i], parcel->format.size.width, error);
    if (!parcel->frame)
      return FALSE;
  }
  return TRUE;
}

const GArray *ltn_ears_parcels(const LtnEars *ears) {
  return ears->parcels;
}
