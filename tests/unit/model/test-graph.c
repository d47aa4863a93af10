/* Order and cycles, against a plain search of random graphs. */
#include "ltn-graph.h"

enum {
  NODES = 9,
};

static LtnUnit *describe(const LtnFlow *flow, const LtnNode *node, gpointer data, GError **error) {
  LtnUnit *unit = ltn_unit_new(LTN_UNIT_SHADER, NULL);
  ltn_unit_add_input(unit, "first");
  ltn_unit_add_input(unit, "initial");
  ltn_unit_add_output(unit, "out");
  return unit;
}

/* reaches[a][b]: a path of one wire or more leads from a to b. */
typedef struct {
  gboolean ever[NODES][NODES];
  gboolean at_once[NODES][NODES];
} Reach;

static void close_paths(gboolean reaches[NODES][NODES]) {
  for (int via = 0; via < NODES; via++)
    for (int a = 0; a < NODES; a++)
      for (int b = 0; b < NODES; b++)
        reaches[a][b] |= reaches[a][via] && reaches[via][b];
}

static LtnFlow *random_flow(GRand *random, Reach *reach) {
  LtnFlow *flow = ltn_flow_new(NULL);
  for (int n = 0; n < NODES; n++) {
    gboolean delay = g_rand_boolean(random);
    LtnNode *node = ltn_node_new((char[]){(char)('a' + n), 0}, delay ? "delay" : "pair");
    for (int input = 0; input < 2; input++) {
      int from = g_rand_int_range(random, 0, 2 * NODES);
      if (from >= NODES)
        continue;
      ltn_node_set(node, "inputs", input ? "initial" : "in",
                   ltn_json_new_string((char[]){(char)('a' + from), 0}));
      reach->ever[from][n] = TRUE;
      reach->at_once[from][n] |= input || !delay;
    }
    ltn_flow_insert(flow, -1, node);
  }
  close_paths(reach->ever);
  close_paths(reach->at_once);
  return flow;
}

static void check_pair(const LtnGraph *graph, const Reach *reach, guint early, guint late) {
  const LtnVertex *first = graph->order->pdata[early], *second = graph->order->pdata[late];
  guint a = first->index, b = second->index;
  g_assert_false(reach->at_once[b][a]);
  g_assert_cmpuint(first->component, <=, second->component);
  g_assert_cmpint(first->component == second->component, ==,
                  reach->ever[a][b] && reach->ever[b][a]);
  g_assert_cmpint(ltn_graph_would_cycle(graph, second, first, 1), ==, reach->at_once[a][b]);
}

static void test_random_graphs(void) {
  guint legal_loops = 0, refused = 0;
  for (guint seed = 0; seed < 400; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Reach reach = {0};
    g_autoptr(LtnFlow) flow = random_flow(random, &reach);
    g_autoptr(LtnProblems) problems = ltn_problems_new();
    g_autoptr(LtnGraph) graph = ltn_graph_new(flow, describe, NULL, problems);
    gboolean illegal = FALSE;
    for (int n = 0; n < NODES; n++) {
      illegal |= reach.at_once[n][n];
      legal_loops += reach.ever[n][n] && problems->len == 0;
      g_assert_cmpint(ltn_graph_vertex(graph, n)->in_cycle, ==, reach.ever[n][n]);
    }
    g_assert_cmpint(problems->len > 0, ==, illegal);
    refused += illegal;
    for (guint late = 1; !illegal && late < NODES; late++)
      for (guint early = 0; early < late; early++)
        check_pair(graph, &reach, early, late);
  }
  g_assert_cmpuint(legal_loops, >, 50);
  g_assert_cmpuint(refused, >, 50);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/graph/random-graphs", test_random_graphs);
  return g_test_run();
}
