/* Paints a card whole, as one picture. Hundreds of them can then be moved in each frame even
 * without a GPU, which as many styled widgets cannot. */
#pragma once

#include "ltn-board.h"
#include "ltn-player.h"

#include <gtk/gtk.h>

enum {
  /* How far sockets, shadows and rings reach out of a card. */
  LTN_CARD_FRINGE = 8,
  LTN_CARD_RADIUS = 9,
};

/* All that shows, beside the card's own ports. Each string may be NULL. */
typedef struct {
  char *family, *subtitle;
  char *repeat, *demand; /* Badges. */
  char *size, *cost;
  char *problem; /* Unless the card is broken, it is only a note. */
  gboolean selected, watched, broken;
  LtnFrame *thumbnail;
} LtnCardLook;

/* @cr has its origin at the card's corner, and is in pixels, of which @scale make one unit of the
 * board. @zoom decides how much detail there is, and @widget gives the colors and the font. */
void ltn_card_paint(cairo_t *cr, GtkWidget *widget, LtnCard *card, const LtnCardLook *look,
                    float zoom, float scale);
