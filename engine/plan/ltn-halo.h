/* How far around a tile each picture of a plan must be known. Private to the planner. */
#pragma once

#include "ltn-steps.h"

enum {
  /* Tiles start on multiples of this, so that chroma samples and a derivative's quads line up. */
  LTN_TILE_ALIGNMENT = 4,
};

/* Of all the steps that have one size. */
typedef struct {
  LtnSize size;
  guint steps;
  int pixels[2]; /* Across and down; multiples of LTN_TILE_ALIGNMENT. */
  /* The node that adds most to it, or NULL, and a clause that says how, such as "it has feedback".
   */
  const LtnVertex *cause;
  char *reason;
} LtnHalo;

/* The order of halos: the widest picture first. */
int ltn_halo_compare_sizes(LtnSize a, LtnSize b);

/* Gives an array of LtnHalo for a lowered @plan, in that order. */
GArray *ltn_halos_find(const LtnPlan *plan);
