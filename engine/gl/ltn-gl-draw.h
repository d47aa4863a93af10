/* One pass with its program: what it is given, and running it as a draw or as a dispatch. */
#pragma once

#include "ltn-gl-state.h"

typedef struct LtnGlDraw LtnGlDraw;

/* What a pass sees of time. */
typedef struct {
  gint64 index;
  double time, delta;
  guint round;
} LtnGlMoment;

LtnGlDraw *ltn_gl_draw_new(const LtnPass *pass, GLuint program);
void ltn_gl_draw_free(LtnGlDraw *draw);

/* Appends the values of all the uniforms that the program really reads. */
void ltn_gl_draw_sign(const LtnGlDraw *draw, const LtnGlState *state, const LtnGlMoment *moment,
                      GByteArray *signature);

void ltn_gl_draw_run(LtnGlDraw *draw, LtnGlTextures *textures, const LtnGlState *state,
                     const LtnGlMoment *moment);

/* Whether its last run left a pixel undone: one whose loops were cut short if it is watched, or one
 * where "until" does not hold if it is a test. That is told once, and waits for the device. */
gboolean ltn_gl_draw_left_undone(LtnGlDraw *draw);
