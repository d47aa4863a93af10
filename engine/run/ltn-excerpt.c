/* Cuts a part out of a flow, and sorts the differences between two such parts. */
#include "ltn-excerpt.h"

void ltn_gather_upstream(const LtnFlow *flow, const char *reference, GHashTable *nodes) {
  const char *port = NULL;
  g_autofree char *id = reference ? ltn_split_reference(reference, &port) : NULL;
  LtnNode *node = id ? ltn_flow_find(flow, id) : NULL;
  if (!node || !g_hash_table_add(nodes, node))
    return;
  g_autoptr(GPtrArray) ports = ltn_json_names(ltn_node_get(node, "inputs", NULL));
  for (guint i = 0; i < ports->len; i++)
    ltn_gather_upstream(flow, ltn_json_string(ltn_node_get(node, "inputs", ports->pdata[i])),
                        nodes);
}

LtnNode *ltn_outer_node(const LtnFlow *flow, const char *id) {
  g_autofree char *outer = id ? g_strndup(id, strcspn(id, "/")) : NULL;
  return outer ? ltn_flow_find(flow, outer) : NULL;
}

static void retype(LtnNode *node, const char *type) {
  ltn_node_set(node, "type", NULL, ltn_json_new_string(type));
  ltn_node_set(node, "params", NULL, NULL);
}

static LtnFlow *cut_out(const LtnFlow *flow, const GPtrArray *ids) {
  g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < ids->len; i++)
    ltn_gather_upstream(flow, ids->pdata[i], kept);
  ltn_gather_upstream(flow, ltn_json_string(ltn_flow_get(flow, "clock", NULL)), kept);
  LtnFlow *part = ltn_flow_new(flow->path);
  json_node_unref(part->keys);
  part->keys = ltn_json_copy(flow->keys);
  part->embedded = flow->embedded ? ltn_embedded_ref(flow->embedded) : NULL;
  ltn_flow_set(part, "expose", NULL, NULL);
  for (guint i = 0; i < flow->nodes->len; i++) {
    if (!g_hash_table_contains(kept, ltn_flow_node(flow, i)))
      continue;
    LtnNode *node = ltn_node_copy(ltn_flow_node(flow, i));
    if (g_strcmp0(ltn_node_type(node), "input") == 0)
      retype(node, "test-card");
    ltn_flow_insert(part, -1, node);
  }
  return part;
}

/* Makes sure that a viewer or an armed sink shows the node @id, and gives its id. */
static char *add_end(LtnFlow *flow, const char *id, const char *const *armed) {
  static const char *const ends[] = {"viewer", "file-sink", "camera-sink", "output", NULL};
  LtnNode *node = ltn_flow_find(flow, id);
  if (g_strv_contains(ends, ltn_node_type(node) ?: "")) {
    if (!armed || !g_strv_contains(armed, id))
      retype(node, "viewer");
    return g_strdup(id);
  }
  char *viewer = ltn_flow_new_id(flow, "viewer");
  node = ltn_node_new(viewer, "viewer");
  ltn_node_set(node, "inputs", "in", ltn_json_new_string(id));
  ltn_flow_insert(flow, -1, node);
  return viewer;
}

static gboolean moves(const LtnGraph *graph) {
  for (guint i = 0; i < graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(graph, i);
    const LtnUnit *unit = vertex->settings.unit;
    if (unit->timed || unit->remembers || unit->delays || ltn_node_get(vertex->node, "keys", NULL))
      return TRUE;
  }
  return FALSE;
}

LtnExcerpt *ltn_excerpt_new(LtnLibrary *library, const LtnFlow *flow, const GPtrArray *ids,
                            const char *const *armed, LtnProblems *problems) {
  g_autoptr(GPtrArray) all = g_ptr_array_new();
  g_ptr_array_extend(all, (GPtrArray *)ids, NULL, NULL);
  for (guint i = 0; armed && armed[i]; i++)
    g_ptr_array_add(all, (gpointer)armed[i]);
  g_autoptr(LtnFlow) part = cut_out(flow, all);
  g_autoptr(GPtrArray) ends = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < all->len; i++)
    g_ptr_array_add(ends, add_end(part, all->pdata[i], armed));
  LtnClosure *closure = ltn_closure_new(library, part, problems);
  if (!closure)
    return NULL;
  LtnExcerpt excerpt = {closure, g_steal_pointer(&ends), ids->len, ltn_keys_new(closure->graph),
                        moves(closure->graph)};
  return g_atomic_rc_box_dup(sizeof excerpt, &excerpt);
}

LtnExcerpt *ltn_excerpt_ref(LtnExcerpt *excerpt) {
  return g_atomic_rc_box_acquire(excerpt);
}

static void clear_excerpt(gpointer data) {
  LtnExcerpt *excerpt = data;
  ltn_closure_free(excerpt->closure);
  g_ptr_array_unref(excerpt->ends);
  ltn_keys_free(excerpt->keys);
}

void ltn_excerpt_unref(LtnExcerpt *excerpt) {
  g_atomic_rc_box_release_full(excerpt, clear_excerpt);
}

void ltn_excerpt_keep(LtnExcerpt **slot, LtnExcerpt *excerpt) {
  G_GNUC_UNUSED g_autoptr(LtnExcerpt) old = *slot;
  *slot = excerpt ? ltn_excerpt_ref(excerpt) : NULL;
}

const LtnVertex *ltn_excerpt_end(const LtnExcerpt *excerpt, guint index) {
  return ltn_graph_find(excerpt->closure->graph, excerpt->ends->pdata[index]);
}

GPtrArray *ltn_excerpt_list_ends(const LtnExcerpt *excerpt) {
  GPtrArray *ends = g_ptr_array_new();
  for (guint i = 0; i < excerpt->ends->len; i++)
    g_ptr_array_add(ends, (gpointer)ltn_excerpt_end(excerpt, i));
  return ends;
}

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

static gboolean same_vertex(const LtnVertex *a, const LtnVertex *b) {
  return same_structure(a, b) && ltn_settings_equal(&a->settings, &b->settings) &&
         same_key(a, b, "keys");
}

static gboolean compare(const LtnExcerpt *a, const LtnExcerpt *b,
                        gboolean (*same)(const LtnVertex *, const LtnVertex *)) {
  if (!a || !b || a == b)
    return a && b;
  const LtnGraph *first = a->closure->graph, *second = b->closure->graph;
  if (first->vertices->len != second->vertices->len || a->ends->len != b->ends->len ||
      a->pictures != b->pictures || !ltn_json_equal(first->flow->keys, second->flow->keys))
    return FALSE;
  for (guint i = 0; i < a->ends->len; i++)
    if (!g_str_equal(a->ends->pdata[i], b->ends->pdata[i]))
      return FALSE;
  for (guint v = 0; v < first->vertices->len; v++) {
    const LtnVertex *vertex = ltn_graph_vertex(first, v);
    if (!same(vertex, ltn_graph_vertex(second, v)) ||
        g_strcmp0(ltn_closure_path(a->closure, vertex), ltn_closure_path(b->closure, vertex)) != 0)
      return FALSE;
  }
  return TRUE;
}

gboolean ltn_excerpt_alike(const LtnExcerpt *a, const LtnExcerpt *b) {
  return compare(a, b, same_structure);
}

gboolean ltn_excerpt_equal(const LtnExcerpt *a, const LtnExcerpt *b) {
  return compare(a, b, same_vertex);
}

void ltn_excerpt_add_values(const LtnExcerpt *excerpt, const LtnExcerpt *before, double time,
                            GArray *values) {
  const LtnGraph *graph = excerpt->closure->graph;
  for (guint v = 0; excerpt != before && v < graph->vertices->len; v++) {
    const LtnVertex *now = ltn_graph_vertex(graph, v);
    const LtnVertex *then = ltn_graph_vertex(before->closure->graph, v);
    for (guint i = 0; i < now->settings.unit->params->len; i++) {
      const LtnParam *param = ltn_unit_param(now->settings.unit, i);
      if (ltn_node_get(then->node, "keys", param->name) ||
          !ltn_value_equal(&now->settings.values[i], &then->settings.values[i]))
        ltn_parcels_add_value(values, now->node->id, param, &now->settings.values[i]);
    }
  }
  ltn_keys_add_values(excerpt->keys, time, values);
}

const char *ltn_excerpt_first_change(const LtnExcerpt *excerpt, const LtnExcerpt *before) {
  const GPtrArray *order = excerpt->closure->graph->order;
  for (guint i = 0; before && i < order->len; i++) {
    const LtnVertex *now = order->pdata[i];
    const LtnVertex *then = ltn_graph_find(before->closure->graph, now->node->id);
    if (ltn_vertex_is(now, LTN_UNIT_SHADER) && !(then && same_vertex(now, then)))
      return now->node->id;
  }
  return NULL;
}
