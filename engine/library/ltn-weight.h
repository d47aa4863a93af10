/* Sub-flows multiply whatever they hold, so a few small files can make more than memory does. This
 * weighs a flow as it would be with them written out. Private to the library. */
#pragma once

#include "ltn-library.h"

typedef struct {
  gsize nodes;
  gsize values;
  gsize bytes;
} LtnWeight;

/* The values of the parameters, keyframes and wires of @graph and its sub-flows, which takes only
 * as long as reading each once. It stops counting past the limit. */
gsize ltn_weight_values_of(LtnLibrary *library, const LtnGraph *graph);

/* The bytes of a node's id and strings. */
gsize ltn_weight_text_of(const LtnNode *node);

gboolean ltn_weight_check(const LtnWeight *weight, GError **error);
