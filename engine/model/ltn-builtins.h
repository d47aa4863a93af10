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

/* Closing writes loops out with these, and no cycle. Each node inside a loop names the node that
 * ends it, in "origin": {"loop": …}.
 *
 *   ~repeat    ends a repeat. Its inputs are the outputs of a round, and then "until"; its outputs
 *              are those of the last round. Its parameters are "count" and "check".
 *   ~reduce    ends a reduce. With a unit as its "op", that unit's result is its input "combined".
 *   ~carry     in a repeat, its input and then the output number "port" of the round before. In a
 *              reduce, the earlier (port 0) or the later operand, with the size of its input.
 *   ~constant  gives the array "values", as the LtnNumber "number". */
#define LTN_REPEAT_TYPE "~repeat"
#define LTN_REDUCE_TYPE "~reduce"
#define LTN_CARRY_TYPE "~carry"
#define LTN_CONSTANT_TYPE "~constant"

/* The description of a type that only closed flows have, or NULL. */
LtnUnit *ltn_builtin_closed_unit(const char *type);

/* Whether the "op" of a reduce is sum, mean, min or max, and so names no unit. */
gboolean ltn_builtin_is_operation(const char *op);
