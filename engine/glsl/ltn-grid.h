/* Proves that an image is read on a grid: along each axis, at a multiple of the place of the pixel
 * being drawn plus an offset, both of which follow from parameters and sizes alone. A compiler that
 * is given those as constants then knows which reads of neighboring pixels are the same. */
#pragma once

#include "ltn-position.h"

/* What one pass reaches. */
typedef struct {
  const LtnModule *module;
  const LtnUse *uses;
  LtnPositions *positions;
  const GPtrArray *reads; /* The tokens that start its reads of pixels. */
} LtnReached;

/* Fills in the grids of @pass, whose reads and weight are known. Gives a table from the tokens of
 * the proved reads: one that starts a read leads to NULL, and one that starts a mention of the
 * pixel being drawn to its LtnMention. */
GHashTable *ltn_grids_prove(const LtnShader *shader, const LtnReached *reached,
                            LtnShaderPass *pass);

/* If @call reads at floor(A) + B, the bracket that opens A, and otherwise NULL. */
const LtnToken *ltn_grid_floored(const LtnToken *call);
