/* Draws a frame in tiles. */
#pragma once

#include "ltn-gl-drawing.h"

typedef struct LtnGlTiles LtnGlTiles;

/* As ltn_gl_drawing_draw(), for a plan that has a tiling; the frames of @state may be deferred.
 * Gives NULL when it is done. Otherwise @reply has a frame in strips (ltn-strips.h), and once that
 * has been delivered, ltn_gl_tiles_finish() must come before any other request. */
LtnGlTiles *ltn_gl_tiles_start(LtnGlDrawing *drawing, const LtnRequest *request,
                               const LtnGlState *state, LtnReply *reply, GError **error);

/* Draws the strips as fast as they are taken, and frees @tiles. */
void ltn_gl_tiles_finish(LtnGlTiles *tiles);
