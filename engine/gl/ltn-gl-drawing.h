/* A plan with its programs compiled, which draws frames. */
#pragma once

#include "ltn-gl-flight.h"
#include "ltn-gl-programs.h"

typedef struct LtnGlDrawing LtnGlDrawing;

/* Plans, compiles, and has @textures adopt the plan. Nodes whose fused shader the driver refuses
 * are planned again by themselves, so that only faults of their own are reported, and a dispatch
 * that it refuses becomes a draw. It must be freed before the scene changes size, and before
 * another drawing is made. */
LtnGlDrawing *ltn_gl_drawing_new(const LtnScene *scene, const GArray *wanted,
                                 const LtnPlanOptions *options, LtnGlPrograms *programs,
                                 LtnGlTextures *textures, LtnProblems *problems);
void ltn_gl_drawing_free(LtnGlDrawing *drawing);

const LtnPlan *ltn_gl_drawing_plan(const LtnGlDrawing *drawing);

/* Gives the device the frame of a SUBMIT request. *flight is always set, and @reply is whole once
 * that has landed. Other frames may be started before then. */
gboolean ltn_gl_drawing_start(LtnGlDrawing *drawing, const LtnRequest *request,
                              const LtnGlState *state, LtnReply *reply, LtnGlFlight **flight,
                              GError **error);

/* Starts and lands it. */
gboolean ltn_gl_drawing_draw(LtnGlDrawing *drawing, const LtnRequest *request,
                             const LtnGlState *state, LtnReply *reply, GError **error);

/* The loop of the reduce node @id, or NULL if the plan has none. */
const LtnLoop *ltn_gl_drawing_find_reduce(const LtnGlDrawing *drawing, const char *id);

/* Meets a MERGE or a GATHER, all of whose nodes the plan has. */
gboolean ltn_gl_drawing_move_partials(LtnGlDrawing *drawing, const LtnRequest *request,
                                      const LtnGlState *state, LtnReply *reply, GError **error);
