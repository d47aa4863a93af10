/* Times a small, typical flow on the device under two sets of options. */
#pragma once

#include "ltn-gl-context.h"

typedef struct LtnGlTrial LtnGlTrial;

LtnGlTrial *ltn_gl_trial_new(LtnGlContext *context);
void ltn_gl_trial_free(LtnGlTrial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnGlTrial, ltn_gl_trial_free)

/* Whether @options draw the same picture as @plain. */
gboolean ltn_gl_trial_trusts(LtnGlTrial *trial, const LtnPlanOptions *options,
                             const LtnPlanOptions *plain);

/* Whether @challenger draws the same picture as @holder, and clearly faster, time after time. */
gboolean ltn_gl_trial_prefers(LtnGlTrial *trial, const LtnPlanOptions *challenger,
                              const LtnPlanOptions *holder);
