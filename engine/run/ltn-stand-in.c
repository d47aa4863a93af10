/* Swaps sources for the test card in a flow that is already closed, which reaches into sub-flows.
 */
#include "ltn-stand-in.h"

static LtnClosure *close_test_card(LtnLibrary *library) {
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

static void drop_inputs(LtnRequest *request, const LtnProblems *missing) {
  for (guint i = 0; i < missing->len; i++) {
    const LtnParcel *input =
        ltn_parcels_find(request->inputs, ltn_error_place(missing->pdata[i]).node);
    g_array_remove_index(request->inputs, input - ltn_parcels_at(request->inputs, 0));
  }
}

void ltn_stand_in_load(LtnRequest *load, const LtnClosure *closure, LtnLibrary *library,
                       const LtnProblems *missing) {
  if (missing->len == 0)
    return;
  g_autoptr(LtnClosure) card = close_test_card(library);
  g_autoptr(LtnFlow) flow = ltn_flow_copy(closure->flow);
  copy_files(card->flow, flow);
  ltn_flow_set(flow, "clock", NULL, NULL);
  for (guint i = 0; i < missing->len; i++) {
    LtnNode *node = ltn_flow_find(flow, ltn_error_place(missing->pdata[i]).node);
    LtnSize size = ltn_parcels_find(load->inputs, node->id)->format.size;
    ltn_node_set(node, "type", NULL,
                 ltn_json_new_string(ltn_node_type(ltn_flow_node(card->flow, 0))));
    ltn_node_set(node, "params", NULL, NULL);
    ltn_node_set(node, "size", NULL,
                 ltn_json_new_numbers((const double[]){size.width, size.height}, 2));
  }
  g_free(load->text);
  load->text = ltn_flow_to_text(flow);
  drop_inputs(load, missing);
}

void ltn_stand_in_submit(LtnRequest *submit, const LtnProblems *missing) {
  drop_inputs(submit, missing);
}
