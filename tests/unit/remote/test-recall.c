/* What is sent again after a dropped link. */
#include "flows.h"
#include "ltn-limits.h"
#include "ltn-recall.h"

enum {
  SIDE = 2048,
  /* Frames of that side, at four bytes a pixel, that are more than is kept. */
  TOO_MANY = LTN_MAX_BYTES_AHEAD / (4 * SIDE * SIDE) + 1,
};

static void note(LtnRecall *recall, LtnRequest *request) {
  g_autoptr(LtnReply) reply = ltn_reply_new(request->kind);
  ltn_recall_note(recall, request, reply);
}

/* @keeper is the type of a node that holds state, or NULL. */
static LtnRecall *new_recall(const char *keeper, gboolean forgiving) {
  g_autoptr(LtnFlow) flow = ltn_flow_new("test.flow");
  add_node(flow, "in", "file-source", NULL, NULL);
  if (keeper)
    add_node(flow, "back", keeper, "sum", NULL);
  add_shader(flow, "sum", "", "gl_FragColor = A + B;", "in", NULL);
  LtnRequest *load = ltn_request_new(LTN_REQUEST_LOAD);
  load->text = close_flow(flow);
  LtnRecall *recall = ltn_recall_new(forgiving);
  note(recall, load);
  return recall;
}

static void play(LtnRecall *recall, guint frames) {
  LtnFormat format = ltn_format_packed((LtnSize){SIDE, SIDE}, 4, 8);
  for (guint i = 0; i < frames; i++) {
    LtnRequest *submit = ltn_request_new(LTN_REQUEST_SUBMIT);
    ltn_parcels_add(submit->inputs, "in")->frame = ltn_frame_wrap(&format, NULL, NULL);
    LtnParcel *value = ltn_parcels_add(submit->values, "sum");
    value->param = g_strdup("k");
    value->value = g_strdup_printf("%u", i);
    note(recall, submit);
  }
}

/* A letter for each request, the value of a SET, and + for each input; or "lost". */
static void expect_replay(const LtnRecall *recall, const char *expected) {
  g_autoptr(GArray) inputs = ltn_parcels_new();
  g_autoptr(GPtrArray) requests = ltn_recall_replay(recall, inputs);
  g_autoptr(GString) seen = g_string_new(requests ? "" : "lost");
  for (guint i = 0; requests && i < requests->len; i++) {
    const LtnRequest *request = requests->pdata[i];
    g_string_append(seen, request->kind == LTN_REQUEST_SET    ? request->text
                          : request->kind == LTN_REQUEST_LOAD ? "L"
                                                              : "F");
  }
  for (guint i = 0; i < inputs->len; i++)
    g_string_append_c(seen, '+');
  g_assert_cmpstr(seen->str, ==, expected);
}

static void test_state(gconstpointer keeper) {
  LtnRecall *recall = new_recall(keeper, g_str_equal(keeper, "reduce"));
  play(recall, 3);
  expect_replay(recall, "LFFF");
  play(recall, TOO_MANY);
  expect_replay(recall, "lost");
  play(recall, 2);
  note(recall, ltn_request_new(LTN_REQUEST_RESET));
  play(recall, 2);
  expect_replay(recall, "L1FF+");
  ltn_recall_free(recall);
}

static void test_no_history(gconstpointer forgiving) {
  LtnRecall *recall = new_recall(forgiving ? "delay" : NULL, forgiving != NULL);
  play(recall, TOO_MANY);
  play(recall, 8);
  expect_replay(recall, "L7+");
  note(recall, ltn_request_new(LTN_REQUEST_FINISH));
  expect_replay(recall, "");
  ltn_recall_free(recall);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_data_func("/recall/feedback-is-rebuilt-or-known-to-be-lost", "delay", test_state);
  g_test_add_data_func("/recall/so-is-a-reduce-though-it-be-live", "reduce", test_state);
  g_test_add_data_func("/recall/a-flow-without-state-needs-no-history", NULL, test_no_history);
  g_test_add_data_func("/recall/a-live-flow-starts-afresh", "forgiving", test_no_history);
  return g_test_run();
}
