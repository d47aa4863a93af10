/* Between the public types and the engine's. */
#pragma once

#include "lateen.h"
#include "ltn-frame.h"

/* Sets an error of the public domain and is FALSE. */
#define ltn_api_fail(error, code, ...) (g_set_error(error, LATEEN_ERROR, code, __VA_ARGS__), FALSE)

/* Whether there are no @problems. Otherwise they become one public error. */
gboolean ltn_api_report(const LtnProblems *problems, GError **error);

/* The same for one error of the engine's, which may be NULL. */
gboolean ltn_api_pass(const GError *fault, GError **error);

/* Sets the channels, depth and kind of a packed @format, or gives a public error. */
gboolean ltn_api_choose_format(LtnFormat *format, int channels, LateenSample sample,
                               GError **error);

/* An executor's frame may lie in a worker's or a driver's memory, all of which a program would keep
 * by keeping the frame. So this copies. */
LateenFrame *ltn_api_copy_frame(LtnFrame *frame, double time);

/* What @frame owns. */
LtnFrame *ltn_api_unwrap_frame(LateenFrame *frame);
