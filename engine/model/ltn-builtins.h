/* The node types that are not shaders: sources, sinks, the viewer, delay, and sub-flow ports. */
#pragma once

#include "ltn-unit.h"

/* Their names, ending in NULL. */
const char *const *ltn_builtin_names(void);

/* The description of @type, which lives for ever, or NULL. */
LtnUnit *ltn_builtin_unit(const char *type);

/* The source that closing puts behind each audio input of a unit. Only closed flows have its type.
 * Its parameters are "spectrum" and "width". */
#define LTN_SOUND_TYPE "~sound"
LtnUnit *ltn_builtin_sound(void);
