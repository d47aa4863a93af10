/* A flow with its meaning: each node bound to its unit, with typed values and resolved wires.
 * Making one is what validates a flow. It points into the flow, so make a new one after an edit. */
#pragma once

#include "ltn-flow.h"
#include "ltn-frame.h"
#include "ltn-unit.h"

typedef enum {
  LTN_PRECISION_INHERIT,
  LTN_PRECISION_AUTO,
  LTN_PRECISION_FLOAT,
  LTN_PRECISION_BYTE,
} LtnPrecision;

typedef struct LtnVertex LtnVertex;

/* The output that feeds an input. The vertex is NULL if there is none. */
typedef struct {
  LtnVertex *vertex;
  guint output;
} LtnLink;

/* A node's "repeat". */
typedef struct {
  guint count;
  guint check;
  int until;    /* An output, or -1. */
  int fed_by[]; /* For each input, the output that is swapped with it, or -1. */
} LtnRepeat;

struct LtnVertex {
  const LtnNode *node;
  guint index;          /* In the file's order. */
  LtnSettings settings; /* Its unit is NULL if the type is unknown or broken. */
  LtnLink *inputs;      /* One for each input of the unit. */
  gboolean bypass;
  LtnPrecision precision;
  LtnSize size;    /* 0x0 unless the node gives one. */
  guint component; /* Equal for the vertices of one feedback loop, and lower upstream. */
  gboolean in_cycle;
  gboolean reduced;  /* In a closed flow, it is a reduce or descends from one. */
  LtnRepeat *repeat; /* NULL without one, as in any closed flow. */
  LtnVertex *loop;   /* In a closed flow, the end of the innermost loop around it, or NULL. */
};

/* A parameter that the flow publishes. */
typedef struct {
  const char *name;
  LtnVertex *vertex;
  guint param;
} LtnExposed;

typedef struct {
  const LtnFlow *flow;
  GPtrArray *vertices; /* LtnVertex, in the file's order. */
  /* The same, by component, and in each with a vertex after those that it reads in one frame. */
  GPtrArray *order;
  GHashTable *by_id;
  GArray *exposed; /* LtnExposed */
  LtnSize size;
  LtnRatio rate;
  LtnPrecision precision;
  LtnVertex *clock; /* NULL unless the flow names one. */
} LtnGraph;

/* Gives a new reference to the unit of a node that is not built in, or NULL and an error. */
typedef LtnUnit *(*LtnDescribeFunc)(const LtnFlow *flow, const LtnNode *node, gpointer data,
                                    GError **error);

/* Always gives a graph, of as much as makes sense, and adds all that is wrong to @problems. */
LtnGraph *ltn_graph_new(const LtnFlow *flow, LtnDescribeFunc describe, gpointer data,
                        LtnProblems *problems);
void ltn_graph_free(LtnGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnGraph, ltn_graph_free)

LtnVertex *ltn_graph_vertex(const LtnGraph *graph, guint index);
LtnVertex *ltn_graph_find(const LtnGraph *graph, const char *id);

guint ltn_vertex_count_inputs(const LtnVertex *vertex);
gboolean ltn_vertex_is(const LtnVertex *vertex, LtnUnitKind kind);

/* Sets marks[index] for @vertex and all that feeds it, passing over what is marked already. */
void ltn_graph_mark_upstream(const LtnVertex *vertex, gboolean *marks);

/* Whether wiring @from to an input of @to would close a cycle that has no delay. */
gboolean ltn_graph_would_cycle(const LtnGraph *graph, const LtnVertex *from, const LtnVertex *to,
                               guint input);

/* "auto", "float" or "byte". */
const char *ltn_precision_name(LtnPrecision precision);

/* Readers of the keys of these names. Their errors have no place. */
gboolean ltn_read_precision(JsonNode *json, LtnPrecision *precision, GError **error);
gboolean ltn_read_size(JsonNode *json, LtnSize *size, GError **error);
gboolean ltn_read_rate(JsonNode *json, LtnRatio *rate, GError **error);
