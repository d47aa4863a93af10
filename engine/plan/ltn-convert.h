/* The GLSL that turns a file's samples into a wire's RGBA, and back. Private to the planner. Each
 * function writes statements that change the vec4 variable named @pixel. */
#pragma once

#include "ltn-code.h"
#include "ltn-frame.h"

/* The functions that those statements call, and ltn_to_bytes() and ltn_to_half(), which round.
 * ltn_fetch() reads one texel, and if it @samples needs a nearest sampler. */
void ltn_convert_write_helpers(LtnCode *code, gboolean samples);

/* From samples as a texture gives them, in the order of the format's channels, to RGBA. */
void ltn_convert_write_decode(LtnCode *code, const char *pixel, const LtnFormat *format);

/* From the format's transfer and primaries to those of a display. */
void ltn_convert_write_display(LtnCode *code, const char *pixel, const LtnFormat *format);

/* From RGBA whose transfer is @from to what a render target must be given to hold the format's
 * samples. */
void ltn_convert_write_encode(LtnCode *code, const char *pixel, const LtnFormat *format,
                              LtnTransfer from);

/* From one kind of number to another, rounding and clamping. NaN becomes the integer 0. */
void ltn_convert_write_number(LtnCode *code, const char *pixel, LtnNumber from, LtnNumber to);

/* An expression for a sample of the chroma plane @sampler, interpolated at the ivec2 @at. */
char *ltn_convert_smooth_chroma(const char *sampler, const char *at, const LtnFormat *format);

/* Fewer than four channels read as (v, v, v, 1), (x, y, 0, 1) or (x, y, z, 1). The first is an
 * expression for what a wire holds of the vector @value, which is of the kind @number. */
char *ltn_convert_widened(const char *value, LtnNumber number, guint channels);
void ltn_convert_write_widening(LtnCode *code, const char *pixel, LtnNumber number, guint channels);
