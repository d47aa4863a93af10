/* What the tests of the front end share: files in memory, and a real driver to compile and draw. */
#pragma once

#include "ltn-shader.h"

/* Parses @text as "dir/unit.fs". @files has names and texts by turns, then NULL; it may be NULL. */
LtnShader *parse_with(const char *text, const char *const *files, GError **error);

/* Parses what must be valid. */
LtnShader *parse(const char *text);

/* Compiles a program of @copies instances of one pass, whose nodes are "first" and "second". The
 * last takes by value what it can. With no problems and a @pixel, draws the pixel (1, 2) of a
 * picture of 4 by 8, running the entries twice, and gives the last instance's last output. Values
 * are (0.1, 0.2, 0.3, 0.4), and parameters are zero. */
LtnProblems *compile(const LtnShader *shader, guint pass, guint copies, float *pixel);
