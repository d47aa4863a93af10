/* Binds a flow's nodes to their units, and says what is wrong with it. */
#include "ltn-graph.h"

#include "ltn-builtins.h"
#include "ltn-graph-loops.h"
#include "ltn-graph-order.h"
#include "ltn-keys.h"
#include "ltn-limits.h"
#include "ltn-needs.h"
#include "ltn-text.h"

#include <math.h>

static const char *const precisions[] = {
    [LTN_PRECISION_AUTO] = "auto",
    [LTN_PRECISION_FLOAT] = "float",
    [LTN_PRECISION_BYTE] = "byte",
};

const char *ltn_precision_name(LtnPrecision precision) {
  return precisions[precision];
}

static gboolean refuse(GError **error, const char *key, const char *wanted, JsonNode *json) {
  g_autofree char *given = ltn_json_to_string(json);
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "\"%s\" must be %s, not %.60s", key,
                  wanted, given);
}

gboolean ltn_read_precision(JsonNode *json, LtnPrecision *precision, GError **error) {
  for (guint i = LTN_PRECISION_AUTO; i < G_N_ELEMENTS(precisions); i++) {
    if (g_strcmp0(ltn_json_string(json), precisions[i]) == 0) {
      *precision = i;
      return TRUE;
    }
  }
  return refuse(error, "precision", "auto, float or byte", json);
}

gboolean ltn_read_size(JsonNode *json, LtnSize *size, GError **error) {
  double sides[2];
  if (!ltn_json_numbers(json, sides, 2) || sides[0] != floor(sides[0]) ||
      sides[1] != floor(sides[1]))
    return refuse(error, "size", "two whole numbers such as [1280, 720]", json);
  if (!ltn_size_check(sides[0], sides[1], error))
    return FALSE;
  *size = (LtnSize){(int)sides[0], (int)sides[1]};
  return TRUE;
}

static LtnRatio reduced(gint64 num, gint64 den) {
  gint64 a = num, b = den;
  while (b) {
    gint64 rest = a % b;
    a = b;
    b = rest;
  }
  return (LtnRatio){(int)(num / a), (int)(den / a)};
}

gboolean ltn_read_rate(JsonNode *json, LtnRatio *rate, GError **error) {
  double num = 0, den = 1;
  const char *text = ltn_json_string(json);
  g_auto(GStrv) parts = g_strsplit(text ? text : "", "/", 2);
  gboolean numeric = parts[0] ? ltn_text_to_number(parts[0], &num) &&
                                    (!parts[1] || ltn_text_to_number(parts[1], &den))
                              : ltn_json_number(json, &num);
  if (num != floor(num) || den != floor(den)) {
    num = round(num / den * 1000);
    den = 1000;
  }
  if (numeric && den >= 1 && num / den > LTN_MAX_FRAME_RATE)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                    "the rate may be at most %d frames a second", LTN_MAX_FRAME_RATE);
  if (!numeric || !(num >= 1 && den >= 1) || MAX(num, den) > G_MAXINT)
    return refuse(error, "rate", "frames a second, such as 30 or \"30000/1001\"", json);
  *rate = reduced((gint64)num, (gint64)den);
  return TRUE;
}

typedef struct {
  LtnGraph *graph;
  LtnProblems *problems;
  GError *error;
} Binder;

/* Where the next error should go. */
static GError **slot(Binder *binder) {
  return binder->problems->len < LTN_MAX_PROBLEMS ? &binder->error : NULL;
}

static void report(Binder *binder, const LtnNode *node) {
  const LtnFlow *flow = binder->graph->flow;
  ltn_error_locate(&binder->error, node ? ltn_flow_place(flow, node) : LTN_IN_FILE(flow->path));
  ltn_problems_take(binder->problems, &binder->error);
}

/* A key that this release does not know may mean something that it would get wrong. */
static void check_keys(Binder *binder, const LtnNode *node, const char *const *known) {
  g_autoptr(GPtrArray) keys = ltn_json_names(node ? node->keys : binder->graph->flow->keys);
  /* The first known key is for closed flows only. */
  const char *const *allowed = binder->graph->flow->closed ? known : known + 1;
  for (guint i = 0; i < keys->len && slot(binder); i++) {
    const char *key = keys->pdata[i];
    if (g_str_has_prefix(key, "x-") || g_strv_contains(allowed, key))
      continue;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const char *const *name = allowed; *name; name++)
      g_ptr_array_add(names, (gpointer)*name);
    g_autofree char *hint = ltn_text_suggest(key, names);
    ltn_set_error(slot(binder), LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "unknown key '%s' (a key of your own must start with x-)%s", key, hint);
    report(binder, node);
  }
}

static LtnUnit *find_unit(const LtnFlow *flow, const LtnNode *node, LtnDescribeFunc describe,
                          gpointer data, GError **error) {
  JsonNode *source = ltn_node_get(node, "source", NULL);
  if (source && !ltn_json_string(source)) {
    refuse(error, "source", "a string of shader text", source);
    return NULL;
  }
  if (!source && !ltn_node_type(node)) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "it needs a string \"type\"");
    return NULL;
  }
  if (flow->closed && ltn_builtin_closed_unit(ltn_node_type(node)))
    return ltn_unit_ref(ltn_builtin_closed_unit(ltn_node_type(node)));
  LtnUnit *builtin = source ? NULL : ltn_builtin_unit(ltn_node_type(node));
  return builtin ? ltn_unit_ref(builtin) : describe(flow, node, data, error);
}

static void bind_params(Binder *binder, LtnVertex *vertex) {
  JsonNode *params = ltn_node_get(vertex->node, "params", NULL);
  g_autoptr(GPtrArray) names = ltn_json_names(params);
  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    ltn_settings_set(&vertex->settings, name, ltn_json_member(params, name), slot(binder));
    report(binder, vertex->node);
  }
}

static void bind_bypass(LtnVertex *vertex, JsonNode *json, GError **error) {
  const LtnUnit *unit = vertex->settings.unit;
  if (!ltn_json_boolean(json, &vertex->bypass))
    refuse(error, "bypass", "true or false", json);
  else if (vertex->bypass && unit && unit->outputs->len == 0)
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "it has no output, so it cannot be bypassed");
}

static void bind_node_keys(Binder *binder, LtnVertex *vertex) {
  static const char *const known[] = {"origin", "type",      "source", "params",   "inputs",
                                      "bypass", "precision", "size",   "position", "repeat",
                                      "needs",  "server",    "keys",   NULL};
  const LtnNode *node = vertex->node;
  check_keys(binder, node, known);
  ltn_needs_check_keys(node->keys, slot(binder));
  report(binder, node);
  JsonNode *json;
  double position[2];
  if ((json = ltn_node_get(node, "bypass", NULL)))
    bind_bypass(vertex, json, slot(binder));
  report(binder, node);
  if ((json = ltn_node_get(node, "precision", NULL)))
    ltn_read_precision(json, &vertex->precision, slot(binder));
  report(binder, node);
  if ((json = ltn_node_get(node, "size", NULL)))
    ltn_read_size(json, &vertex->size, slot(binder));
  report(binder, node);
  if ((json = ltn_node_get(node, "repeat", NULL)) && vertex->settings.unit)
    vertex->repeat = ltn_read_repeat(json, vertex->settings.unit, slot(binder));
  report(binder, node);
  if ((json = ltn_node_get(node, "position", NULL)) && !ltn_json_numbers(json, position, 2))
    refuse(slot(binder), "position", "two numbers", json);
  report(binder, node);
}

static void add_vertex(Binder *binder, const LtnNode *node, LtnDescribeFunc describe,
                       gpointer data) {
  LtnGraph *graph = binder->graph;
  LtnVertex *vertex = g_new0(LtnVertex, 1);
  vertex->node = node;
  vertex->index = graph->vertices->len;
  g_ptr_array_add(graph->vertices, vertex);
  g_hash_table_insert(graph->by_id, node->id, vertex);

  g_autoptr(LtnUnit) unit = find_unit(graph->flow, node, describe, data, slot(binder));
  report(binder, node);
  if (unit) {
    ltn_settings_init(&vertex->settings, unit);
    vertex->inputs = g_new0(LtnLink, unit->inputs->len);
    bind_params(binder, vertex);
    ltn_keys_check(vertex, slot(binder));
    report(binder, node);
  }
  bind_node_keys(binder, vertex);
}

/* The vertex of "node.name". It is NULL with no error if its unit, already reported, is unknown. */
static LtnVertex *follow(const LtnGraph *graph, const char *key, JsonNode *json, const char **name,
                         GError **error) {
  if (!ltn_json_string(json)) {
    refuse(error, key, "a string that names a node", json);
    return NULL;
  }
  g_autofree char *id = ltn_split_reference(ltn_json_string(json), name);
  LtnVertex *vertex = ltn_flow_require(graph->flow, id, error) ? ltn_graph_find(graph, id) : NULL;
  return vertex && vertex->settings.unit ? vertex : NULL;
}

static void bind_input(LtnGraph *graph, LtnVertex *vertex, const char *port, GError **error) {
  const LtnUnit *unit = vertex->settings.unit;
  int input = ltn_unit_find_input(unit, port, error);
  if (input < 0)
    return;
  if (vertex->inputs[input].vertex) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "input '%s' is wired twice, once as 'in'",
                  ltn_unit_input(unit, input)->name);
    return;
  }
  const char *name = NULL;
  LtnVertex *from = follow(graph, port, ltn_node_get(vertex->node, "inputs", port), &name, error);
  if (!from)
    return;
  g_autoptr(GError) missing = NULL;
  int output = ltn_unit_find_output(from->settings.unit, name ? name : "out", &missing);
  if (output < 0)
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "its wire from '%s' names an %s",
                  from->node->id, missing->message);
  else
    vertex->inputs[input] = (LtnLink){from, output};
}

static void bind_inputs(Binder *binder, LtnVertex *vertex) {
  g_autoptr(GPtrArray) ports = ltn_json_names(ltn_node_get(vertex->node, "inputs", NULL));
  for (guint i = 0; vertex->settings.unit && i < ports->len; i++) {
    bind_input(binder->graph, vertex, ports->pdata[i], slot(binder));
    report(binder, vertex->node);
  }
}

static void bind_clock(LtnGraph *graph, JsonNode *json, GError **error) {
  const char *name = NULL;
  LtnVertex *vertex = follow(graph, "clock", json, &name, error);
  if (vertex && (name || !ltn_vertex_is(vertex, LTN_UNIT_SOURCE)))
    refuse(error, "clock", "the id of a source", json);
  else
    graph->clock = vertex;
}

static void bind_exposed(LtnGraph *graph, const char *public_name, GError **error) {
  JsonNode *json = ltn_flow_get(graph->flow, "expose", public_name);
  const char *name = NULL;
  LtnVertex *vertex = follow(graph, public_name, json, &name, error);
  if (vertex && !name)
    refuse(error, public_name, "of the form \"node.param\"", json);
  int param = vertex && name ? ltn_unit_find_param(vertex->settings.unit, name, error) : -1;
  if (param >= 0)
    g_array_append_vals(graph->exposed, &(LtnExposed){public_name, vertex, param}, 1);
  if (vertex)
    ltn_error_locate(error, (LtnPlace){.node = vertex->node->id});
}

static void bind_flow_keys(Binder *binder) {
  static const char *const known[] = {"files",     "description", "size",  "rate", "clock",
                                      "precision", "expose",      "needs", NULL};
  LtnGraph *graph = binder->graph;
  const LtnFlow *flow = graph->flow;
  check_keys(binder, NULL, known);
  ltn_needs_check_keys(flow->keys, slot(binder));
  report(binder, NULL);
  JsonNode *json;
  if ((json = ltn_flow_get(flow, "description", NULL)) && !ltn_json_string(json))
    refuse(slot(binder), "description", "a string", json);
  report(binder, NULL);
  if ((json = ltn_flow_get(flow, "size", NULL)))
    ltn_read_size(json, &graph->size, slot(binder));
  report(binder, NULL);
  if ((json = ltn_flow_get(flow, "rate", NULL)))
    ltn_read_rate(json, &graph->rate, slot(binder));
  report(binder, NULL);
  if ((json = ltn_flow_get(flow, "precision", NULL)))
    ltn_read_precision(json, &graph->precision, slot(binder));
  report(binder, NULL);
  if ((json = ltn_flow_get(flow, "clock", NULL)))
    bind_clock(graph, json, slot(binder));
  report(binder, NULL);
  if ((json = ltn_flow_get(flow, "expose", NULL)) && !ltn_json_object(json))
    refuse(slot(binder), "expose", "an object", json);
  report(binder, NULL);
  g_autoptr(GPtrArray) names = ltn_json_names(json);
  for (guint i = 0; i < names->len; i++) {
    bind_exposed(graph, names->pdata[i], slot(binder));
    report(binder, NULL);
  }
}

static void free_vertex(gpointer data) {
  LtnVertex *vertex = data;
  ltn_settings_clear(&vertex->settings);
  g_free(vertex->inputs);
  g_free(vertex->repeat);
  g_free(vertex);
}

LtnGraph *ltn_graph_new(const LtnFlow *flow, LtnDescribeFunc describe, gpointer data,
                        LtnProblems *problems) {
  LtnGraph *graph = g_new0(LtnGraph, 1);
  *graph = (LtnGraph){
      .flow = flow,
      .vertices = g_ptr_array_new_with_free_func(free_vertex),
      .order = g_ptr_array_new(),
      .by_id = g_hash_table_new(g_str_hash, g_str_equal),
      .exposed = g_array_new(FALSE, FALSE, sizeof(LtnExposed)),
      .size = {1280, 720},
      .rate = {30, 1},
  };
  Binder binder = {graph, problems};
  for (guint i = 0; i < flow->nodes->len; i++)
    add_vertex(&binder, ltn_flow_node(flow, i), describe, data);
  for (guint i = 0; i < graph->vertices->len; i++)
    bind_inputs(&binder, ltn_graph_vertex(graph, i));
  bind_flow_keys(&binder);
  ltn_graph_sort(graph, problems);
  ltn_graph_bind_loops(graph, problems);
  return graph;
}

void ltn_graph_free(LtnGraph *graph) {
  g_array_unref(graph->exposed);
  g_hash_table_unref(graph->by_id);
  g_ptr_array_unref(graph->order);
  g_ptr_array_unref(graph->vertices);
  g_free(graph);
}

LtnVertex *ltn_graph_vertex(const LtnGraph *graph, guint index) {
  return graph->vertices->pdata[index];
}

LtnVertex *ltn_graph_find(const LtnGraph *graph, const char *id) {
  return g_hash_table_lookup(graph->by_id, id);
}

guint ltn_vertex_count_inputs(const LtnVertex *vertex) {
  return vertex->settings.unit ? vertex->settings.unit->inputs->len : 0;
}

gboolean ltn_vertex_is(const LtnVertex *vertex, LtnUnitKind kind) {
  return vertex->settings.unit && vertex->settings.unit->kind == kind;
}
