/* Orders a graph, and finds its cycles. */
#include "ltn-graph-order.h"

/* Whether an input may be read in the frame after it was made. Of a sub-flow this is only known
 * once it is flattened, so one that holds a delay gets the benefit of the doubt. */
static gboolean is_delayed(const LtnVertex *vertex, guint input) {
  return vertex->settings.unit->delays && !vertex->bypass &&
         (input == 0 || ltn_vertex_is(vertex, LTN_UNIT_FLOW));
}

static void mark(const LtnVertex *start, gboolean *marks, gboolean through_delays) {
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  g_ptr_array_add(stack, (gpointer)start);
  while (stack->len > 0) {
    const LtnVertex *vertex = g_ptr_array_steal_index(stack, stack->len - 1);
    if (!vertex || marks[vertex->index])
      continue;
    marks[vertex->index] = TRUE;
    for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++)
      if (through_delays || !is_delayed(vertex, i))
        g_ptr_array_add(stack, vertex->inputs[i].vertex);
  }
}

void ltn_graph_mark_upstream(const LtnVertex *vertex, gboolean *marks) {
  mark(vertex, marks, TRUE);
}

gboolean ltn_graph_would_cycle(const LtnGraph *graph, const LtnVertex *from, const LtnVertex *to,
                               guint input) {
  g_autofree gboolean *marks = g_new0(gboolean, graph->vertices->len);
  mark(from, marks, FALSE);
  return marks[to->index] && !is_delayed(to, input);
}

/* Tarjan's search for strongly connected components, which it finds upstream first. */
typedef struct {
  guint *visit; /* From 1; G_MAXUINT once the vertex has its component. */
  guint visits;
  guint components;
  GPtrArray *stack;
} Tarjan;

static guint find_components(Tarjan *search, LtnVertex *vertex) {
  if (search->visit[vertex->index])
    return search->visit[vertex->index];
  guint own = search->visit[vertex->index] = ++search->visits, lowest = G_MAXUINT;
  guint bottom = search->stack->len;
  g_ptr_array_add(search->stack, vertex);
  for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++) {
    LtnVertex *feeder = vertex->inputs[i].vertex;
    guint reached = feeder ? find_components(search, feeder) : G_MAXUINT;
    lowest = MIN(lowest, reached);
  }
  if (lowest < own)
    return lowest;
  while (search->stack->len > bottom) {
    LtnVertex *member = g_ptr_array_steal_index(search->stack, search->stack->len - 1);
    member->component = search->components;
    member->in_cycle = lowest == own;
    search->visit[member->index] = G_MAXUINT;
  }
  search->components++;
  return G_MAXUINT;
}

typedef enum {
  UNSEEN,
  ON_PATH,
  PLACED,
} Progress;

typedef struct {
  LtnGraph *graph;
  Progress *progress;
  GPtrArray *path;
  gboolean *reported; /* By component. */
  LtnProblems *problems;
} Sort;

static void report_cycle(Sort *sort, const LtnVertex *start) {
  if (sort->reported[start->component])
    return;
  sort->reported[start->component] = TRUE;
  g_autoptr(GString) cycle = g_string_new(start->node->id);
  const LtnVertex *next = NULL, *delay = NULL;
  for (guint i = sort->path->len; next != start; i--) {
    next = sort->path->pdata[i - 1];
    g_string_append_printf(cycle, " -> %s", next->node->id);
    delay = ltn_vertex_is(next, LTN_UNIT_DELAY) && !next->bypass ? next : delay;
  }
  LtnPlace place = ltn_flow_place(sort->graph->flow, start->node);
  g_ptr_array_add(
      sort->problems,
      delay ? ltn_error_new(LTN_ERROR_INVALID, place,
                            "the cycle %s could never start, since it feeds the 'initial' of '%s'; "
                            "wire it to that delay's 'in'",
                            cycle->str, delay->node->id)
            : ltn_error_new(LTN_ERROR_INVALID, place,
                            "the cycle %s has no delay; put a delay node on one of its wires",
                            cycle->str));
}

static void place(Sort *sort, LtnVertex *vertex) {
  if (sort->progress[vertex->index] == ON_PATH)
    report_cycle(sort, vertex);
  if (sort->progress[vertex->index] != UNSEEN)
    return;
  sort->progress[vertex->index] = ON_PATH;
  g_ptr_array_add(sort->path, vertex);
  for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++)
    if (vertex->inputs[i].vertex && !is_delayed(vertex, i))
      place(sort, vertex->inputs[i].vertex);
  g_ptr_array_set_size(sort->path, (int)sort->path->len - 1);
  sort->progress[vertex->index] = PLACED;
  g_ptr_array_add(sort->graph->order, vertex);
}

static int compare_components(gconstpointer a, gconstpointer b) {
  return (int)(*(LtnVertex *const *)a)->component - (int)(*(LtnVertex *const *)b)->component;
}

void ltn_graph_sort(LtnGraph *graph, LtnProblems *problems) {
  guint count = graph->vertices->len;
  g_autofree guint *visit = g_new0(guint, count);
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  Tarjan search = {.visit = visit, .stack = stack};
  for (guint i = 0; i < count; i++)
    find_components(&search, ltn_graph_vertex(graph, i));

  g_autofree Progress *progress = g_new0(Progress, count);
  g_autofree gboolean *reported = g_new0(gboolean, count);
  Sort sort = {graph, progress, stack, reported, problems};
  for (guint i = 0; i < count; i++)
    place(&sort, ltn_graph_vertex(graph, i));
  g_ptr_array_sort(graph->order, compare_components);
}
