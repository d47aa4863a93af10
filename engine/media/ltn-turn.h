/* Turns and mirrors frames in memory, as their files ask. */
#pragma once

#include "ltn-frame.h"

/* How a stored picture becomes upright: first transposed, then mirrored. */
typedef struct {
  gboolean transpose;
  gboolean flip_x, flip_y;
} LtnTurn;

/* Any number but EXIF's 2 to 8 is no turn. */
LtnTurn ltn_turn_from_exif(int orientation);

/* Whether the chroma blocks of @format are still blocks after the turn. */
gboolean ltn_turn_keeps_chroma(LtnTurn turn, const LtnFormat *format);

/* The turned frame, with its siting and aspect turned too. It may be @frame again. */
LtnFrame *ltn_frame_turn(LtnFrame *frame, LtnTurn turn, GError **error);
