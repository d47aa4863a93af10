/* Draws a frame in tiles. */
#pragma once

#include "ltn-gl-drawing.h"

/* As ltn_gl_drawing_draw(), for a plan that has a tiling. The frames of @state, which may be
 * deferred, and those of @reply are whole. */
gboolean ltn_gl_tiles_draw(LtnGlDrawing *drawing, const LtnRequest *request,
                           const LtnGlState *state, LtnReply *reply, GError **error);
