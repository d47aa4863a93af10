/* What stands behind a unit that is not built into the model. Private to the library. */
#pragma once

#include "ltn-library.h"

typedef struct {
  const LtnLibrary *library;
  char *file;
  LtnUnit *unit; /* NULL if there is an error. */
  GError *error;
  GHashTable *texts;   /* The text of each file that was read, by name. */
  GHashTable *stamps;  /* The stamp of each file that was asked for, by name. */
  GHashTable *imports; /* The file of each imported image, by its path in the header. */

  /* Of an embedded file. Messages call it "HOLDER#/NAME", or "HOLDER#NAME" if it is a flow. */
  LtnEmbedded *embedded;
  char *name;

  /* Of a sub-flow. The graph's input and output vertices stand in the order of the unit's ports. */
  LtnFlow *flow;
  LtnGraph *graph;
  GPtrArray *inputs;
  GPtrArray *outputs;

  guint checked; /* The round in which it was last found to be current. */
  gboolean loading;
  gboolean in_place; /* Its text is a node's "source". */
} LtnDefinition;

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

/* The value of a vertex's parameter, with a path made into one that can be opened. */
void ltn_library_resolve_value(const LtnFlow *flow, const LtnVertex *vertex, guint param,
                               LtnValue *value);

/* The unit that the op of a reduce in @flow names, without starting a round. */
LtnUnit *ltn_library_describe_op(LtnLibrary *library, const LtnFlow *flow, const char *op,
                                 GError **error);
