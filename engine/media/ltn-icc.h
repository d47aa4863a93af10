/* Converts pictures from their ICC profiles to sRGB. */
#pragma once

#include "ltn-frame.h"

typedef struct LtnIcc LtnIcc;

/* For pictures with the channels of @format. The error says why the profile cannot be used. */
LtnIcc *ltn_icc_new(GBytes *profile, const LtnFormat *format, GError **error);
void ltn_icc_free(LtnIcc *icc);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnIcc, ltn_icc_free)

/* Whether the profile is so near sRGB that the samples are best left as they are. */
gboolean ltn_icc_is_srgb(const LtnIcc *icc);

/* The packed format in which it takes and gives pictures of @format. Gray ones are often saved with
 * a profile for color, and then get its channels. */
LtnFormat ltn_icc_format(const LtnIcc *icc, const LtnFormat *format);

LtnFrame *ltn_icc_convert(const LtnIcc *icc, const LtnFrame *frame, GError **error);
