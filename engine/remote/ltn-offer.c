/* Offers, and their JSON. */
#include "ltn-offer.h"

#include "ltn-fields.h"

static const LtnField device_fields[] = {
    LTN_FIELD(LtnOfferDevice, renderer, LABEL),
    LTN_FIELD(LtnOfferDevice, version, LABEL),
    LTN_FIELD(LtnOfferDevice, gl, INT, 0, 999),
    LTN_FIELD(LtnOfferDevice, software, BOOL),
    LTN_FIELD(LtnOfferDevice, max_side, INT, 0, G_MAXINT),
    LTN_FIELD(LtnOfferDevice, memory, INT64, 0, LTN_FIELD_HUGE),
    {0},
};

static const LtnField offer_fields[] = {
    LTN_FIELD(LtnOffer, version, LABEL),
    LTN_FIELD(LtnOffer, devices, LIST, 0, 64, device_fields),
    LTN_FIELD(LtnOffer, tags, LABELS),
    LTN_FIELD(LtnOffer, confined, BOOL),
    LTN_FIELD(LtnOffer, cores, INT, 0, G_MAXINT),
    LTN_FIELD(LtnOffer, load, DOUBLE),
    LTN_FIELD(LtnOffer, running, INT, 0, G_MAXINT),
    LTN_FIELD(LtnOffer, waiting, INT, 0, G_MAXINT),
    {0},
};

static void clear_device(gpointer data) {
  LtnOfferDevice *device = data;
  g_free(device->renderer);
  g_free(device->version);
}

LtnOffer *ltn_offer_new(void) {
  LtnOffer *offer = g_new0(LtnOffer, 1);
  offer->devices = g_array_new(FALSE, TRUE, sizeof(LtnOfferDevice));
  g_array_set_clear_func(offer->devices, clear_device);
  return offer;
}

void ltn_offer_free(LtnOffer *offer) {
  g_free(offer->version);
  g_array_unref(offer->devices);
  g_strfreev(offer->tags);
  g_free(offer);
}

LtnOfferDevice *ltn_offer_device(const LtnOffer *offer, guint index) {
  return &g_array_index(offer->devices, LtnOfferDevice, index);
}

JsonNode *ltn_offer_to_json(const LtnOffer *offer) {
  return ltn_fields_to_json(offer_fields, offer);
}

LtnOffer *ltn_offer_from_json(JsonNode *json, GError **error) {
  g_autoptr(LtnOffer) offer = ltn_offer_new();
  if (!ltn_fields_read(offer_fields, json, offer, error))
    return NULL;
  gboolean whole = offer->version && offer->devices->len > 0;
  for (guint i = 0; i < offer->devices->len; i++)
    whole &= ltn_offer_device(offer, i)->renderer && ltn_offer_device(offer, i)->version;
  if (!whole) {
    ltn_protocol_fault(error, "an offer that names no device");
    return NULL;
  }
  if (!offer->tags)
    offer->tags = g_new0(char *, 1);
  return g_steal_pointer(&offer);
}
