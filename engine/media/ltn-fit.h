/* Makes the frames of a clip that changes midway like its first. */
#pragma once

#include "ltn-source.h"

typedef struct LtnFitter LtnFitter;

/* It fits frames to the format in the info of @source, which outlives it, and warns in its name. */
LtnFitter *ltn_fitter_new(const LtnSource *source);
void ltn_fitter_free(LtnFitter *fitter);

/* @frame again if it fits. Otherwise the picture keeps its shape, with black bars if need be. */
LtnFrame *ltn_fitter_fit(LtnFitter *fitter, LtnFrame *frame, GError **error);

/* Gives a packed @format the color, alpha and depth that it lacks to hold frames of @other. */
void ltn_format_widen(LtnFormat *format, const LtnFormat *other);
