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

typedef enum {
  LTN_AXES_X = 1,
  LTN_AXES_Y = 2,
  LTN_AXES_BOTH = 3,
} LtnAxes;

/* An expression that is exactly the place of the pixel being drawn. */
typedef struct {
  LtnAxes axes; /* 0 if it is not. */
  gboolean normalized;
  const LtnToken *end;
} LtnMention;

LtnMention ltn_positions_mention(LtnPositions *positions, const LtnToken *first,
                                 const LtnToken *end);

/* Whether an expression is the size of the pass or of an image, or a side of one. */
gboolean ltn_positions_is_size(LtnPositions *positions, const LtnToken *first, const LtnToken *end);
