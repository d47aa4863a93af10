/* Swaps sources for the test card in a flow that is closed, so also those in sub-flows. */
#include "ltn-stand-in.h"

static LtnClosure *close_test_card(void) {
  g_autoptr(LtnLibrary) library = ltn_library_new();
  g_autoptr(LtnFlow) flow = ltn_flow_new(NULL);
  g_autoptr(LtnProblems) none = ltn_problems_new();
  ltn_flow_insert(flow, -1, ltn_node_new("card", "test-card"));
  return ltn_closure_new(library, flow, none);
}

static void copy_files(const LtnFlow *from, LtnFlow *to) {
  g_autoptr(GPtrArray) names = ltn_json_names(ltn_flow_get(from, "files", NULL));
  for (guint i = 0; i < names->len; i++)
    ltn_flow_set(to, "files", names->pdata[i],
                 ltn_json_copy(ltn_flow_get(from, "files", names->pdata[i])));
}

void ltn_stand_in_drop(GArray *inputs, const LtnProblems *missing) {
  for (guint i = 0; i < missing->len; i++) {
    const LtnParcel *input = ltn_parcels_find(inputs, ltn_error_place(missing->pdata[i]).node);
    if (input)
      g_array_remove_index(inputs, input - ltn_parcels_at(inputs, 0));
  }
}

void ltn_stand_in_flow(LtnFlow *flow, GArray *formats, const LtnProblems *missing) {
  if (missing->len == 0)
    return;
  g_autoptr(LtnClosure) card = close_test_card();
  copy_files(card->flow, flow);
  ltn_flow_set(flow, "clock", NULL, NULL);
  for (guint i = 0; i < missing->len; i++) {
    const LtnParcel *source = ltn_parcels_find(formats, ltn_error_place(missing->pdata[i]).node);
    if (!source)
      continue;
    LtnNode *node = ltn_flow_find(flow, source->node);
    LtnSize size = source->format.size;
    ltn_node_set(node, "type", NULL,
                 ltn_json_new_string(ltn_node_type(ltn_flow_node(card->flow, 0))));
    ltn_node_set(node, "params", NULL, NULL);
    ltn_node_set(node, "size", NULL,
                 ltn_json_new_numbers((const double[]){size.width, size.height}, 2));
  }
  ltn_stand_in_drop(formats, missing);
}
