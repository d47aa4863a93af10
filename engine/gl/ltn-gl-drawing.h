/* A plan with its programs compiled, which draws frames. */
#pragma once

#include "ltn-gl-fold.h"
#include "ltn-gl-programs.h"

typedef struct LtnGlDrawing LtnGlDrawing;

/* Plans, compiles, and has @textures adopt the plan. Nodes whose fused shader the driver refuses
 * are planned again by themselves, so that only faults of their own are reported. It must be freed
 * before the scene changes size, and before another drawing is made. */
LtnGlDrawing *ltn_gl_drawing_new(const LtnScene *scene, const GArray *wanted,
                                 const LtnPlanOptions *options, LtnGlPrograms *programs,
                                 LtnGlTextures *textures, LtnProblems *problems);
void ltn_gl_drawing_free(LtnGlDrawing *drawing);

const LtnPlan *ltn_gl_drawing_plan(const LtnGlDrawing *drawing);

/* What the executor keeps from one request to the next. */
typedef struct {
  double date[4];
  LtnFrame **frames; /* Of each source, by vertex index. */
  LtnGlFold **folds; /* Of each reduce, by vertex index; NULL while it is empty. */
  /* Told the node that the device is on, as far as that can be known, and then NULL. */
  void (*announce)(const LtnVertex *vertex, gpointer data);
  gboolean (*is_cancelled)(gpointer data); /* Asked between rounds. */
  gpointer data;
} LtnGlState;

/* Draws the frame of a SUBMIT request into @reply. */
gboolean ltn_gl_drawing_draw(LtnGlDrawing *drawing, const LtnRequest *request,
                             const LtnGlState *state, LtnReply *reply, GError **error);

/* The loop of the reduce node @id, or NULL if the plan has none. */
const LtnLoop *ltn_gl_drawing_find_reduce(const LtnGlDrawing *drawing, const char *id);

/* Meets a MERGE or a GATHER, all of whose nodes the plan has. */
gboolean ltn_gl_drawing_move_partials(LtnGlDrawing *drawing, const LtnRequest *request,
                                      const LtnGlState *state, LtnReply *reply, GError **error);
