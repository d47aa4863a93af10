/* What the search and the library let the user choose from, and how well each fits a query. */
#pragma once

#include "ltn-commands.h"

#include <gtk/gtk.h>

typedef enum {
  LTN_OFFER_TYPE,    /* A node of the type @key. */
  LTN_OFFER_MEDIA,   /* A file to play. */
  LTN_OFFER_UNIT,    /* A shader's or a flow's file. */
  LTN_OFFER_SHADER,  /* A new shader from the template @key. */
  LTN_OFFER_LIBRARY, /* All types, with pictures. */
  LTN_OFFER_NODE,    /* The node @key. */
  LTN_OFFER_WIRE,    /* A wire from the output @output of @feeder to the input @input of @key. */
  LTN_OFFER_UNWIRE,  /* The end of the wire to that input. */
} LtnOfferKind;

/* Its strings are its own, and only @key, @feeder and @family may be NULL. */
typedef struct {
  LtnOfferKind kind;
  char *key, *feeder;
  guint input, output;
  char *title, *description, *family;
  char *picture; /* The type whose picture stands for it. */
} LtnOffer;

/* Each gives a new array of LtnOffer. These are the types, and ways to get more, that fit @spot. */
GPtrArray *ltn_offer_types(LtnDocument *document, LtnSpotKind spot);
GPtrArray *ltn_offer_nodes(LtnDocument *document);

/* The inputs that @card could feed, and the wires that it has. */
GPtrArray *ltn_offer_wires(LtnDocument *document, LtnCard *card);
GPtrArray *ltn_offer_unwires(LtnDocument *document, const LtnCard *card);

/* A new array of those of @offers that match @query, the best first. Each word of it may be a part
 * of any text of an offer, or some letters of its title, with one slip. */
GPtrArray *ltn_offers_match(const GPtrArray *offers, const char *query);

/* A widget of this size that shows an offer's picture, or else an icon in its family's color. */
GtkWidget *ltn_offer_picture_new(int width, int height);
void ltn_offer_picture_show(GtkWidget *picture, const LtnOffer *offer);
