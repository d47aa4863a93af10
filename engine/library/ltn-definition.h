/* What stands behind a unit that is not built into the model. Private to the library. */
#pragma once

#include "ltn-graph.h"

typedef struct {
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

/* Where a unit's text is, if that is not in its file. */
typedef struct {
  const char *source;
  LtnEmbedded *embedded;
  const char *name;
} LtnOrigin;

LtnDefinition *ltn_definition_new(const char *file);
void ltn_definition_free(LtnDefinition *definition);

/* Whether a shader would load as it did. The unsaved texts of @bound, which may be NULL, stand for
 * their files, here and in loading. */
gboolean ltn_definition_is_current(const LtnDefinition *definition, LtnOrigin origin,
                                   const LtnFlow *bound);

/* Forgets what it holds, so that it can be loaded from @origin. */
void ltn_definition_reset(LtnDefinition *definition, LtnOrigin origin);

/* Sets its unit or its error. @source may be NULL. */
void ltn_definition_load_shader(LtnDefinition *definition, const char *source,
                                const LtnFlow *bound);

/* The first sets its flow or its error. Once the library has bound that flow, the second makes a
 * unit of its graph. */
gboolean ltn_definition_read_flow(LtnDefinition *definition);
void ltn_definition_describe_flow(LtnDefinition *definition);

/* The value of a vertex's parameter, with a path made into one that can be opened. */
void ltn_resolve_value(const LtnFlow *flow, const LtnVertex *vertex, guint param, LtnValue *value);
