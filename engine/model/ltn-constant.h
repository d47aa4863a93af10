/* Arrays that are written out in a flow or a unit's header. */
#pragma once

#include "ltn-frame.h"
#include "ltn-json.h"

/* The frame of one channel that holds a list of numbers, which is 1-D, or a list of equal rows. The
 * error has no place. */
LtnFrame *ltn_constant_frame(JsonNode *json, LtnNumber number, GError **error);
