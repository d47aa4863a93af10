/* GLSL's own functions, for shaders that overload one and still call the original. */
#pragma once

#include "ltn-module.h"

gboolean ltn_overloads_exist(const char *name);

/* Defines, under @alias, each form of GLSL's function that the user's @function does not. */
void ltn_overloads_write(LtnCode *code, const LtnName *function, const char *alias);
