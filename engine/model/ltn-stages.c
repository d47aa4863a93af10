/* Finds stages. A node's level is the most changes of kind on any path to it, so that nodes of one
 * kind and level can form a stage without a wire ever leading back to it. */
#include "ltn-stages.h"

static gboolean is_end(const LtnVertex *vertex) {
  return ltn_vertex_is(vertex, LTN_UNIT_SINK) || ltn_vertex_is(vertex, LTN_UNIT_VIEWER) ||
         ltn_vertex_is(vertex, LTN_UNIT_OUTPUT);
}

gboolean ltn_stages_hold(const LtnVertex *vertex) {
  return vertex && !is_end(vertex) && !ltn_vertex_is(vertex, LTN_UNIT_SOURCE) &&
         !ltn_vertex_is(vertex, LTN_UNIT_INPUT);
}

gboolean *ltn_stages_needed(const LtnGraph *graph) {
  gboolean *needed = g_new0(gboolean, graph->vertices->len + 1);
  for (guint i = 0; i < graph->vertices->len; i++)
    if (ltn_vertex_is(ltn_graph_vertex(graph, i), LTN_UNIT_SINK))
      ltn_graph_mark_upstream(ltn_graph_vertex(graph, i), needed);
  return needed;
}

static const LtnVertex *in_order(const LtnGraph *graph, guint index) {
  return graph->order->pdata[index];
}

static gboolean join_demand(const LtnGraph *graph, const LtnVertex *vertex, LtnDemand *demand,
                            const LtnVertex **named_by, GError **error) {
  const char *server = ltn_json_string(ltn_node_get(vertex->node, "server", NULL));
  ltn_needs_read(ltn_node_get(vertex->node, "needs", NULL), &demand->needs, NULL);
  if (server && *named_by && g_strcmp0(server, demand->server) != 0)
    return ltn_fail(error, LTN_ERROR_INVALID, ltn_flow_place(graph->flow, vertex->node),
                    "it is to run on '%s' and node '%s' on '%s', but they are in one cycle, which "
                    "would have to cross the network in every frame; give them one server",
                    server, (*named_by)->node->id, demand->server);
  if (server) {
    demand->server = server;
    *named_by = vertex;
  }
  return TRUE;
}

/* Takes @demand, and gives its index. */
static guint intern_demand(GArray *demands, GHashTable *indices, LtnDemand *demand) {
  g_autofree char *needs = ltn_needs_to_string(&demand->needs);
  char *key = g_strdup_printf("%" G_GUINT64_FORMAT " %s\n%s", demand->needs.memory, needs,
                              demand->server ?: "");
  guint index = GPOINTER_TO_UINT(g_hash_table_lookup(indices, key));
  if (index)
    ltn_needs_clear(&demand->needs);
  else
    index = g_array_append_vals(demands, demand, 1)->len;
  g_hash_table_insert(indices, key, GUINT_TO_POINTER(index));
  return index - 1;
}

static void clear_demand(gpointer demand) {
  ltn_needs_clear(&((LtnDemand *)demand)->needs);
}

GArray *ltn_stages_demands(const LtnGraph *graph, guint *kinds, GError **error) {
  g_autoptr(GArray) demands = g_array_new(FALSE, FALSE, sizeof(LtnDemand));
  g_array_set_clear_func(demands, clear_demand);
  g_autoptr(GHashTable) indices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  intern_demand(demands, indices, &(LtnDemand){0});
  for (guint first = 0, end = 0; first < graph->order->len; first = end) {
    LtnDemand demand = {0};
    const LtnVertex *named_by = NULL;
    gboolean ok = TRUE;
    guint component = in_order(graph, first)->component;
    for (; ok && end < graph->order->len && in_order(graph, end)->component == component; end++)
      ok = !ltn_stages_hold(in_order(graph, end)) ||
           join_demand(graph, in_order(graph, end), &demand, &named_by, error);
    guint kind = intern_demand(demands, indices, &demand);
    if (!ok)
      return NULL;
    for (guint i = first; i < end; i++)
      kinds[in_order(graph, i)->index] = kind;
  }
  return g_steal_pointer(&demands);
}

/* @levels are by component. */
static void find_earliest(const LtnGraph *graph, const guint *kinds, guint *levels) {
  for (guint v = 0; v < graph->order->len; v++) {
    const LtnVertex *vertex = in_order(graph, v);
    for (guint i = 0; ltn_stages_hold(vertex) && i < ltn_vertex_count_inputs(vertex); i++) {
      const LtnVertex *from = vertex->inputs[i].vertex;
      if (ltn_stages_hold(from))
        levels[vertex->component] =
            MAX(levels[vertex->component],
                levels[from->component] + (kinds[from->index] != kinds[vertex->index]));
    }
  }
}

/* Moves each node up to its readers, which spares a cut where, say, a generator feeds a late one.
 */
static void put_off(const LtnGraph *graph, const guint *kinds, guint *levels) {
  g_autofree guint *latest = g_new(guint, graph->order->len + 1);
  memset(latest, 0xff, graph->order->len * sizeof *latest);
  for (guint v = graph->order->len; v-- > 0;) {
    const LtnVertex *vertex = in_order(graph, v);
    if (latest[vertex->component] != G_MAXUINT)
      levels[vertex->component] = latest[vertex->component];
    for (guint i = 0; ltn_stages_hold(vertex) && i < ltn_vertex_count_inputs(vertex); i++) {
      const LtnVertex *from = vertex->inputs[i].vertex;
      if (ltn_stages_hold(from) && from->component != vertex->component)
        latest[from->component] =
            MIN(latest[from->component],
                levels[vertex->component] - (kinds[from->index] != kinds[vertex->index]));
    }
  }
}

typedef struct {
  guint level, kind, vertex;
} Rank;

static int compare_ranks(gconstpointer a, gconstpointer b) {
  const Rank *first = a, *second = b;
  return (int)first->level - (int)second->level ?: (int)first->kind - (int)second->kind;
}

int *ltn_stages_cut(const LtnGraph *graph, const guint *kinds, guint *count) {
  guint vertices = graph->vertices->len;
  g_autofree guint *levels = g_new0(guint, vertices + 1);
  find_earliest(graph, kinds, levels);
  put_off(graph, kinds, levels);
  g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(Rank));
  int *stages = g_new(int, vertices + 1);
  for (guint i = 0; i < vertices; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(graph, i);
    stages[i] = LTN_NO_STAGE;
    if (ltn_stages_hold(vertex))
      g_array_append_vals(ranks, &(Rank){levels[vertex->component], kinds[i], i}, 1);
  }
  g_array_sort(ranks, compare_ranks);
  *count = 0;
  for (guint i = 0; i < ranks->len; i++) {
    const Rank *rank = &g_array_index(ranks, Rank, i);
    *count += i == 0 || compare_ranks(rank - 1, rank) != 0;
    stages[rank->vertex] = (int)*count - 1;
  }
  for (guint i = 0; i < vertices; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(graph, i);
    if (is_end(vertex) && vertex->inputs[0].vertex)
      stages[i] = stages[vertex->inputs[0].vertex->index];
  }
  return stages;
}

int *ltn_stages_find(const LtnGraph *graph, guint *count, GError **error) {
  g_autofree guint *kinds = g_new0(guint, graph->vertices->len + 1);
  g_autoptr(GArray) demands = ltn_stages_demands(graph, kinds, error);
  return demands ? ltn_stages_cut(graph, kinds, count) : NULL;
}
