/* Proves that an image is read at the pixel being drawn or near it, by following positions through
 * variables that never change, the counters of plain loops and the arguments of functions. */
#pragma once

#include "ltn-module.h"

/* What the code that one pass reaches does with a name. */
typedef struct {
  guint writes;     /* The places that do. */
  GPtrArray *calls; /* Of a function: the tokens that call it, or NULL. */
} LtnUse;

typedef struct LtnPositions LtnPositions;

/* @uses has one for each name of the module, and must outlive the result. */
LtnPositions *ltn_positions_new(const LtnModule *module, const LtnUse *uses);
void ltn_positions_free(LtnPositions *positions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnPositions, ltn_positions_free)

/* @call reads a pixel of one of the unit's images. If anything is proved, its arguments have no
 * effects, so that at a distance of 0 the whole call may be replaced. */
LtnProof ltn_positions_prove(LtnPositions *positions, const LtnToken *call);
