/* A plan with its programs compiled, which draws frames. */
#pragma once

#include "ltn-gl-programs.h"
#include "ltn-gl-textures.h"

typedef struct LtnGlDrawing LtnGlDrawing;

/* Plans, compiles, and has @textures adopt the plan. Nodes whose fused shader the driver refuses
 * are planned again by themselves, so that only faults of their own are reported. It must be freed
 * before the scene changes size, and before another drawing is made. */
LtnGlDrawing *ltn_gl_drawing_new(const LtnScene *scene, const GArray *wanted,
                                 const LtnPlanOptions *options, LtnGlPrograms *programs,
                                 LtnGlTextures *textures, LtnProblems *problems);
void ltn_gl_drawing_free(LtnGlDrawing *drawing);

const LtnPlan *ltn_gl_drawing_plan(const LtnGlDrawing *drawing);

/* Draws the frame of a SUBMIT request into @reply. @frames holds each source's, by vertex index. */
gboolean ltn_gl_drawing_draw(LtnGlDrawing *drawing, const LtnRequest *request, const double date[4],
                             LtnFrame *const *frames, LtnReply *reply, GError **error);
