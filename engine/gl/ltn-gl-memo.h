/* Knows which passes of a plan a frame can do without: those whose textures still hold what they
 * would draw, and those that only such passes read. A loop is drawn whole or not at all. */
#pragma once

#include "ltn-gl-draw.h"

typedef struct LtnGlMemo LtnGlMemo;

/* @draws (LtnGlDraw) are those of the plan's passes. It keeps pointers to all three. */
LtnGlMemo *ltn_gl_memo_new(const LtnPlan *plan, const GPtrArray *draws,
                           const LtnGlTextures *textures);
void ltn_gl_memo_free(LtnGlMemo *memo);

/* Decides a frame, after its uploads. The passes that it chooses must then be drawn, or else the
 * memo must forget. @starts_feedback tells that some feedback is fresh. */
void ltn_gl_memo_decide(LtnGlMemo *memo, const LtnGlState *state, const LtnGlMoment *moment,
                        gboolean starts_feedback);
gboolean ltn_gl_memo_runs(const LtnGlMemo *memo, guint pass);

/* Has the next frame draw every pass. */
void ltn_gl_memo_forget(LtnGlMemo *memo);
