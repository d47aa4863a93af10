/* Chooses the back end and the optimizations for a device. What differs from device to device is
 * measured once, and remembered in the user's cache folder as a driver remembers its programs. */
#pragma once

#include "ltn-gl-context.h"

typedef struct LtnGlTuning LtnGlTuning;

/* Reads LATEEN_BACKEND, LATEEN_DISABLE and LATEEN_ENABLE, which overrule any measurement. */
LtnGlTuning *ltn_gl_tuning_new(LtnGlContext *context);
void ltn_gl_tuning_free(LtnGlTuning *tuning);

/* The options for the request @load, of which @scene was made. */
gboolean ltn_gl_tuning_choose(LtnGlTuning *tuning, const LtnRequest *load, const LtnScene *scene,
                              LtnPlanOptions *options, GError **error);

const char *ltn_gl_backend_name(const LtnPlanOptions *options);
