/* Cuts a part out of a flow, and sorts the differences between two such parts. */
#include "ltn-excerpt.h"

#include "ltn-likeness.h"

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

static gboolean compare(const LtnExcerpt *a, const LtnExcerpt *b,
                        gboolean (*same)(const LtnClosure *, const LtnClosure *)) {
  if (!a || !b || a == b)
    return a && b;
  if (a->ends->len != b->ends->len || a->pictures != b->pictures)
    return FALSE;
  for (guint i = 0; i < a->ends->len; i++)
    if (!g_str_equal(a->ends->pdata[i], b->ends->pdata[i]))
      return FALSE;
  return same(a->closure, b->closure);
}

gboolean ltn_excerpt_alike(const LtnExcerpt *a, const LtnExcerpt *b) {
  return compare(a, b, ltn_closures_alike);
}

gboolean ltn_excerpt_equal(const LtnExcerpt *a, const LtnExcerpt *b) {
  return compare(a, b, ltn_closures_equal);
}

void ltn_excerpt_add_values(const LtnExcerpt *excerpt, const LtnExcerpt *before, double time,
                            GArray *values) {
  if (excerpt != before)
    ltn_closures_add_changes(excerpt->closure, before->closure, values);
  ltn_keys_add_values(excerpt->keys, time, values);
}

const char *ltn_excerpt_first_change(const LtnExcerpt *excerpt, const LtnExcerpt *before) {
  const GPtrArray *order = excerpt->closure->graph->order;
  for (guint i = 0; before && i < order->len; i++) {
    const LtnVertex *now = order->pdata[i];
    const LtnVertex *then = ltn_graph_find(before->closure->graph, now->node->id);
    if (ltn_vertex_is(now, LTN_UNIT_SHADER) && !(then && ltn_vertices_equal(now, then)))
      return now->node->id;
  }
  return NULL;
}
