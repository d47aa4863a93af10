/* Counts the values and the text of flows. */
#include "ltn-weight.h"

#include "ltn-library-private.h"
#include "ltn-limits.h"

static void add_json(LtnWeight *weight, JsonNode *json) {
  JsonArray *items = ltn_json_array(json);
  g_autoptr(GPtrArray) names = ltn_json_object(json) ? ltn_json_names(json) : NULL;
  weight->values += names ? LTN_JSON_OBJECT_VALUES : items ? LTN_JSON_ARRAY_VALUES : json != NULL;
  weight->bytes += strlen(ltn_json_string(json) ?: "");
  for (guint i = 0; items && i < json_array_get_length(items); i++)
    add_json(weight, json_array_get_element(items, i));
  for (guint i = 0; names && i < names->len; i++)
    add_json(weight, ltn_json_member(json, names->pdata[i]));
}

gsize ltn_weight_text_of(const LtnNode *node) {
  LtnWeight weight = {.bytes = strlen(node->id)};
  add_json(&weight, node->keys);
  return weight.bytes;
}

/* A constant is written out even if it is the unit's default. */
static gsize values_of_vertex(const LtnVertex *vertex) {
  const LtnUnit *unit = vertex->settings.unit;
  LtnWeight weight = {0};
  add_json(&weight, ltn_node_get(vertex->node, "inputs", NULL));
  add_json(&weight, ltn_node_get(vertex->node, "keys", NULL));
  for (guint i = 0; i < unit->params->len; i++) {
    const LtnParam *param = ltn_unit_param(unit, i);
    JsonNode *given = ltn_node_get(vertex->node, "params", param->name);
    if (param->type == LTN_PARAM_ARRAY && (given || unit->kind == LTN_UNIT_SHADER))
      weight.values +=
          ltn_json_count_values(vertex->settings.values[i].text, LTN_JSON_OBJECT_VALUES);
    else
      add_json(&weight, given);
  }
  return weight.values;
}

static gsize values_of_graph(LtnLibrary *library, const LtnGraph *graph, GHashTable *known) {
  gpointer found = NULL;
  if (g_hash_table_lookup_extended(known, graph, NULL, &found))
    return GPOINTER_TO_SIZE(found);
  gsize values = 0;
  for (guint i = 0; values <= LTN_MAX_JSON_VALUES && i < graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(graph, i);
    if (vertex->bypass)
      continue;
    values += values_of_vertex(vertex);
    if (ltn_vertex_is(vertex, LTN_UNIT_FLOW))
      values += values_of_graph(
          library, ltn_library_definition(library, vertex->settings.unit)->graph, known);
  }
  g_hash_table_insert(known, (gpointer)graph, GSIZE_TO_POINTER(values));
  return values;
}

gsize ltn_weight_values_of(LtnLibrary *library, const LtnGraph *graph) {
  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
  return values_of_graph(library, graph, known);
}

static gboolean refuse(GError **error, int limit, const char *what) {
  return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                  "with its sub-flows it has more than the limit of %d %s", limit, what);
}

gboolean ltn_weight_check(const LtnWeight *weight, GError **error) {
  if (weight->nodes > LTN_MAX_NODES)
    return refuse(error, LTN_MAX_NODES, "nodes");
  if (weight->bytes > LTN_MAX_FLAT_BYTES)
    return refuse(error, LTN_MAX_FLAT_BYTES >> 20, "MiB of text");
  return weight->values <= LTN_MAX_JSON_VALUES || refuse(error, LTN_MAX_JSON_VALUES, "values");
}
