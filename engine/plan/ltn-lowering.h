/* What the two halves of lowering share: ltn-lower.c, and ltn-lower-loops.c for repeat and reduce.
 */
#pragma once

#include "ltn-steps.h"

/* Outputs may disagree on how a source's chroma is enlarged, and then what lies between is drawn
 * for each. A variant is the outputs that agree. */
typedef struct {
  LtnPlan *plan;
  const LtnScene *scene;
  const LtnPlanOptions *options;
  LtnSize nearest; /* Automatic chroma is nearest for 4:2:0 sources of this size. */
  gboolean *needed;
  gboolean *feeds_deep_output;
  LtnStep **results; /* By vertex index. */
  LtnLoop **loops;   /* By the index of the vertex that ends each. */
  GPtrArray *fresh;  /* The steps that have no place in the order yet. */
} LtnVariant;

/* A step that is like the wire of @vertex, but for its @size. */
LtnStep *ltn_lower_step(LtnVariant *variant, LtnStepKind kind, const LtnVertex *vertex,
                        LtnSize size);

LtnTap ltn_tap_step(LtnStep *step, guint output);
LtnTap ltn_tap_link(const LtnVariant *variant, LtnLink link, LtnSize unwired);
void ltn_step_add_tap(LtnStep *step, LtnTap tap, LtnRead how);

/* A step that gives @from as @number, stretched to @size. */
LtnStep *ltn_lower_copy(LtnVariant *variant, LtnStepKind kind, const LtnVertex *vertex,
                        LtnSize size, LtnNumber number, LtnTap from);

/* For the vertices that start and end loops. */
gboolean ltn_lower_carry(LtnVariant *variant, const LtnVertex *vertex, GError **error);
gboolean ltn_lower_repeat(LtnVariant *variant, const LtnVertex *vertex, GError **error);
gboolean ltn_lower_reduce(LtnVariant *variant, const LtnVertex *vertex, GError **error);

/* Gives the fresh steps their places in the order: each in the innermost loop in which it changes,
 * so that what does not is drawn once, before. */
gboolean ltn_lower_settle(LtnVariant *variant, GError **error);

/* Refuses a loop that was entered, though nothing needs its end. */
gboolean ltn_lower_check_ended(const LtnVariant *variant, GError **error);
