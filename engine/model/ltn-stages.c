/* Finds stages. A node's level is the most changes of kind on any path to it, so that nodes of one
 * kind and level can form a stage without a wire ever leading back to it. */
#include "ltn-stages.h"

static gboolean is_end(const LtnVertex *vertex) {
  return ltn_vertex_is(vertex, LTN_UNIT_SINK) || ltn_vertex_is(vertex, LTN_UNIT_VIEWER) ||
         ltn_vertex_is(vertex, LTN_UNIT_OUTPUT);
}

gboolean ltn_stages_hold(const LtnVertex *vertex) {
  return vertex && !is_end(vertex) && !ltn_vertex_is(vertex, LTN_UNIT_SOURCE) &&
         !ltn_vertex_is(vertex, LTN_UNIT_INPUT) && !ltn_vertex_is(vertex, LTN_UNIT_CONSTANT);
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

/* Equal for the vertices that cannot be parted: those of a cycle, a repeat or a reduce's op. */
static guint group_of(const LtnVertex *vertex) {
  while (vertex->loop)
    vertex = vertex->loop;
  return vertex->component;
}

/* One that comes after the end of its loop feeds nothing. */
static gboolean has_say(const LtnVertex *vertex) {
  return ltn_stages_hold(vertex) && vertex->component <= group_of(vertex);
}

static gboolean join_demand(const LtnGraph *graph, const LtnVertex *vertex, LtnDemand *demand,
                            const LtnVertex **named_by, GError **error) {
  const char *server = ltn_json_string(ltn_node_get(vertex->node, "server", NULL));
  ltn_needs_read(ltn_node_get(vertex->node, "needs", NULL), &demand->needs, NULL);
  if (server && *named_by && g_strcmp0(server, demand->server) != 0)
    return ltn_fail(error, LTN_ERROR_INVALID, ltn_flow_place(graph->flow, vertex->node),
                    "it is to run on '%s' and node '%s' on '%s', but they are in one %s, which "
                    "would have to cross the network in every %s; give them one server",
                    server, (*named_by)->node->id, demand->server,
                    vertex->in_cycle ? "cycle" : "loop", vertex->in_cycle ? "frame" : "round");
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
  guint count = graph->vertices->len;
  g_autofree LtnDemand *groups = g_new0(LtnDemand, count + 1);
  g_autofree const LtnVertex **named_by = g_new0(const LtnVertex *, count + 1);
  gboolean ok = TRUE;
  for (guint i = 0; ok && i < count; i++) {
    const LtnVertex *vertex = in_order(graph, i);
    ok = !ltn_stages_hold(vertex) ||
         join_demand(graph, vertex, &groups[group_of(vertex)], &named_by[group_of(vertex)], error);
  }
  g_autofree guint *group_kinds = g_new(guint, count + 1);
  for (guint i = 0; i < count; i++)
    group_kinds[i] = intern_demand(demands, indices, &groups[i]);
  for (guint i = 0; i < count; i++)
    kinds[i] = group_kinds[group_of(ltn_graph_vertex(graph, i))];
  return ok ? g_steal_pointer(&demands) : NULL;
}

/* @levels are by group. */
static void find_earliest(const LtnGraph *graph, const guint *kinds, guint *levels) {
  for (guint v = 0; v < graph->order->len; v++) {
    const LtnVertex *vertex = in_order(graph, v);
    for (guint i = 0; has_say(vertex) && i < ltn_vertex_count_inputs(vertex); i++) {
      const LtnVertex *from = vertex->inputs[i].vertex;
      if (ltn_stages_hold(from))
        levels[group_of(vertex)] =
            MAX(levels[group_of(vertex)],
                levels[group_of(from)] + (kinds[from->index] != kinds[vertex->index]));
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
    if (latest[group_of(vertex)] != G_MAXUINT)
      levels[group_of(vertex)] = latest[group_of(vertex)];
    for (guint i = 0; has_say(vertex) && i < ltn_vertex_count_inputs(vertex); i++) {
      const LtnVertex *from = vertex->inputs[i].vertex;
      if (ltn_stages_hold(from) && group_of(from) != group_of(vertex))
        latest[group_of(from)] =
            MIN(latest[group_of(from)],
                levels[group_of(vertex)] - (kinds[from->index] != kinds[vertex->index]));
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
      g_array_append_vals(ranks, &(Rank){levels[group_of(vertex)], kinds[i], i}, 1);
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
