/* What a server says of itself. */
#pragma once

#include "ltn-json.h"

typedef struct {
  char *renderer;
  char *version;     /* The driver's own words. */
  int gl;            /* 43 for OpenGL 4.3. */
  gboolean software; /* It draws on the CPU. */
  int max_side;
  gint64 memory; /* Bytes that one flow may use on it. */
} LtnOfferDevice;

typedef struct {
  char *version;   /* Lateen's. */
  GArray *devices; /* LtnOfferDevice, at least one. With any GPU, the CPU is left out. */
  GStrv tags;
  gboolean confined;
  int cores;
  double load; /* The system's average over a minute. */
  int running; /* Flows and jobs. */
  int waiting;
} LtnOffer;

LtnOffer *ltn_offer_new(void);
void ltn_offer_free(LtnOffer *offer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnOffer, ltn_offer_free)

LtnOfferDevice *ltn_offer_device(const LtnOffer *offer, guint index);

JsonNode *ltn_offer_to_json(const LtnOffer *offer);
LtnOffer *ltn_offer_from_json(JsonNode *json, GError **error);
