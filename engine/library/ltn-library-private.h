/* What closing and exporting ask of a library, within the round of its last ltn_library_bind(). */
#pragma once

#include "ltn-definition.h"
#include "ltn-library.h"

/* The definition behind a unit that the last ltn_library_bind() gave to a vertex. */
const LtnDefinition *ltn_library_definition(LtnLibrary *library, const LtnUnit *unit);

/* The definition of a built-in shader file, without starting a round. */
const LtnDefinition *ltn_library_builtin_file(LtnLibrary *library, const char *file);

/* A parameter where it is used, which is inside the sub-flows that expose it. */
typedef struct {
  const LtnFlow *flow;
  const LtnVertex *vertex;
  guint param;
} LtnParamUse;

LtnParamUse ltn_library_follow_param(LtnLibrary *library, LtnParamUse use);

/* The unit that the op of a reduce in @flow names, without starting a round. */
LtnUnit *ltn_library_describe_op(LtnLibrary *library, const LtnFlow *flow, const char *op,
                                 GError **error);
