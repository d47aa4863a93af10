/* How a picture that is too large for the device is cut into tiles. A tiled plan is an ordinary one
 * whose textures each hold a window of their picture: the tile, and as much around it as is read.
 * It is run once for each tile. Pictures of one size have one window, which is as large for every
 * tile and never sticks out of the picture, so that edges are read as they would be without tiles.
 */
#pragma once

#include "ltn-frame-part.h"
#include "ltn-plan.h"

enum {
  /* The usual LtnPlanOptions.max_bytes, where a device does not tell its memory. */
  LTN_USUAL_UNTILED_BYTES = 1 << 30,
  /* LtnPlanOptions.max_pixels on the CPU: twice a frame of 4K video. */
  LTN_USUAL_UNTILED_PIXELS = 1 << 24,
};

guint ltn_tiling_count(const LtnTiling *tiling);

/* The part of a picture of the size @whole that a tile gives. It may be empty. Tiles go along rows,
 * from the top. */
LtnRect ltn_tiling_core(const LtnTiling *tiling, LtnSize whole, guint tile);

/* The part of it that textures hold while the tile is drawn. */
LtnRect ltn_tiling_window(const LtnTiling *tiling, LtnSize whole, guint tile);

/* The size of the whole frames of the plan's @output'th output. */
LtnSize ltn_tiling_output_size(const LtnTiling *tiling, guint output);

/* ---- For the planner. */

/* Decides for a @plan that was made for whole pictures, and leaves *tiling NULL if it is to stay
 * so. It fails if the plan fits the device in neither way. */
gboolean ltn_tiling_choose(const LtnPlan *plan, const LtnPlanOptions *options, LtnTiling **tiling,
                           GError **error);
void ltn_tiling_free(LtnTiling *tiling);

/* Shrinks the steps, sources and outputs of a plan that has just been lowered to its windows. Taps
 * keep the sizes of whole pictures. */
void ltn_tiling_shrink(LtnPlan *plan);

/* A line for `lateen plan`. */
char *ltn_tiling_to_text(const LtnTiling *tiling);
