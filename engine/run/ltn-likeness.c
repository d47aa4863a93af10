/* Compares closures vertex by vertex. */
#include "ltn-likeness.h"

#include "ltn-executor.h"
#include "ltn-keys.h"

static gboolean same_key(const LtnVertex *a, const LtnVertex *b, const char *key) {
  return ltn_json_equal(ltn_node_get(a->node, key, NULL), ltn_node_get(b->node, key, NULL));
}

static gboolean same_fixed_params(const LtnVertex *a, const LtnVertex *b) {
  const LtnUnit *unit = a->settings.unit;
  for (guint i = 0; i < unit->params->len; i++)
    if (!ltn_curve_suits(unit, ltn_unit_param(unit, i)) &&
        !ltn_value_equal(&a->settings.values[i], &b->settings.values[i]))
      return FALSE;
  return TRUE;
}

static gboolean same_structure(const LtnVertex *a, const LtnVertex *b) {
  static const char *const idle[] = {"params", "keys", "origin", "server", "needs", NULL};
  if (!g_str_equal(a->node->id, b->node->id) || a->settings.unit != b->settings.unit)
    return FALSE;
  for (guint side = 0; side < 2; side++) {
    g_autoptr(GPtrArray) keys = ltn_json_names((side ? a : b)->node->keys);
    for (guint i = 0; i < keys->len; i++)
      if (!g_strv_contains(idle, keys->pdata[i]) && !same_key(a, b, keys->pdata[i]))
        return FALSE;
  }
  return same_fixed_params(a, b);
}

gboolean ltn_vertices_equal(const LtnVertex *a, const LtnVertex *b) {
  return same_structure(a, b) && ltn_settings_equal(&a->settings, &b->settings) &&
         same_key(a, b, "keys");
}

static gboolean compare(const LtnClosure *a, const LtnClosure *b,
                        gboolean (*same)(const LtnVertex *, const LtnVertex *)) {
  if (a->graph->vertices->len != b->graph->vertices->len ||
      !ltn_json_equal(a->flow->keys, b->flow->keys))
    return FALSE;
  for (guint v = 0; v < a->graph->vertices->len; v++) {
    const LtnVertex *vertex = ltn_graph_vertex(a->graph, v);
    if (!same(vertex, ltn_graph_vertex(b->graph, v)) ||
        g_strcmp0(ltn_closure_path(a, vertex), ltn_closure_path(b, vertex)) != 0)
      return FALSE;
  }
  return TRUE;
}

gboolean ltn_closures_equal(const LtnClosure *a, const LtnClosure *b) {
  return compare(a, b, ltn_vertices_equal);
}

gboolean ltn_closures_alike(const LtnClosure *a, const LtnClosure *b) {
  return compare(a, b, same_structure);
}

void ltn_closures_add_changes(const LtnClosure *closure, const LtnClosure *before, GArray *values) {
  for (guint v = 0; v < closure->graph->vertices->len; v++) {
    const LtnVertex *now = ltn_graph_vertex(closure->graph, v);
    const LtnVertex *then = ltn_graph_vertex(before->graph, v);
    for (guint i = 0; i < now->settings.unit->params->len; i++) {
      const LtnParam *param = ltn_unit_param(now->settings.unit, i);
      if (!ltn_node_get(now->node, "keys", param->name) &&
          (ltn_node_get(then->node, "keys", param->name) ||
           !ltn_value_equal(&now->settings.values[i], &then->settings.values[i])))
        ltn_parcels_add_value(values, now->node->id, param, &now->settings.values[i]);
    }
  }
}
