/* Edits, undo and redo. */
#include "ltn-builtins.h"
#include "ltn-history.h"

static LtnFlow *example(void) {
  return ltn_flow_parse(
      "{\"lateen\": 1, \"clock\": \"a\", \"expose\": {\"p\": \"a.path\"}, \"nodes\": ["
      "{\"id\": \"a\", \"type\": \"file-source\"},"
      "{\"id\": \"ab\", \"type\": \"delay\", \"inputs\": {\"in\": \"a.out\", \"initial\": \"a\"}},"
      "{\"id\": \"c\", \"type\": \"viewer\", \"inputs\": {\"in\": \"ab\"}}]}",
      NULL, NULL);
}

static void expect_text(const LtnFlow *flow, const char *wanted) {
  g_autofree char *text = ltn_flow_to_text(flow);
  g_assert_cmpstr(text, ==, wanted);
}

static void test_delete_takes_references(void) {
  g_autoptr(LtnFlow) flow = example();
  g_autoptr(LtnEdit) edit = ltn_edit_delete(flow, "a");
  g_autoptr(LtnEdit) inverse = ltn_edit_apply(edit, flow, NULL);
  g_assert_nonnull(inverse);
  expect_text(flow, "{\n  \"lateen\": 1,\n  \"nodes\": [\n"
                    "    {\"id\": \"ab\", \"type\": \"delay\"},\n"
                    "    {\"id\": \"c\", \"type\": \"viewer\", \"inputs\": {\"in\": \"ab\"}}\n"
                    "  ]\n}\n");
}

static void test_failed_group_changes_nothing(void) {
  g_autoptr(LtnFlow) flow = example();
  g_autofree char *before = ltn_flow_to_text(flow);
  g_autoptr(LtnEdit) group = ltn_edit_group();
  ltn_edit_append(group, ltn_edit_delete(flow, "ab"));
  ltn_edit_append(group, ltn_edit_add(ltn_node_new("c", "delay")));
  g_autoptr(GError) error = NULL;
  g_assert_null(ltn_edit_apply(group, flow, &error));
  g_assert_error(error, LTN_ERROR, LTN_ERROR_INVALID);
  expect_text(flow, before);
}

static const char *random_id(const LtnFlow *flow, GRand *random) {
  return ltn_flow_node(flow, g_rand_int_range(random, 0, (int)flow->nodes->len))->id;
}

static LtnEdit *random_edit(const LtnFlow *flow, GRand *random) {
  g_autofree char *fresh = ltn_flow_new_id(flow, "delay");
  JsonNode *number = g_rand_boolean(random) ? ltn_json_new_number(g_rand_double(random)) : NULL;
  int kind = flow->nodes->len ? g_rand_int_range(random, 0, 6) : 0;
  if (kind == 1)
    return ltn_edit_set(random_id(flow, random), "params", g_rand_boolean(random) ? "x" : "y",
                        number);
  if (kind == 2)
    return ltn_edit_set(NULL, "rate", NULL, number);
  g_clear_pointer(&number, json_node_unref);
  if (kind == 3)
    return ltn_edit_delete(flow, random_id(flow, random));
  if (kind > 3)
    return ltn_edit_wire(random_id(flow, random), ltn_builtin_unit("delay"), kind - 4,
                         g_rand_int_range(random, 0, 4) ? random_id(flow, random) : NULL);
  return ltn_edit_add(ltn_node_new(fresh, "delay"));
}

static void test_random_edits_undo_and_redo(void) {
  for (guint seed = 0; seed < 30; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(LtnFlow) flow = example();
    g_autoptr(LtnHistory) history = ltn_history_new(flow);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(texts, ltn_flow_to_text(flow));
    for (int i = 0; i < 60; i++) {
      g_assert_true(ltn_history_apply(history, random_edit(flow, random), NULL, NULL));
      g_ptr_array_add(texts, ltn_flow_to_text(flow));
    }
    for (guint i = texts->len - 1; i-- > 0;) {
      ltn_history_undo(history);
      expect_text(flow, texts->pdata[i]);
    }
    g_assert_false(ltn_history_can_undo(history));
    for (guint i = 1; i < texts->len; i++) {
      ltn_history_redo(history);
      expect_text(flow, texts->pdata[i]);
    }
  }
}

static void set_rate(LtnHistory *history, double rate, const char *gesture) {
  LtnEdit *edit = ltn_edit_set(NULL, "rate", NULL, ltn_json_new_number(rate));
  g_assert_true(ltn_history_apply(history, edit, gesture, NULL));
}

static void test_gesture_is_one_step(void) {
  g_autoptr(LtnFlow) flow = example();
  g_autoptr(LtnHistory) history = ltn_history_new(flow);
  set_rate(history, 1, "drag");
  set_rate(history, 2, "drag");
  ltn_history_end_gesture(history);
  set_rate(history, 3, "drag");
  ltn_history_undo(history);
  g_assert_cmpfloat(json_node_get_double(ltn_flow_get(flow, "rate", NULL)), ==, 2);
  ltn_history_undo(history);
  g_assert_null(ltn_flow_get(flow, "rate", NULL));
  ltn_history_redo(history);
  g_assert_cmpfloat(json_node_get_double(ltn_flow_get(flow, "rate", NULL)), ==, 2);
}

static void test_saved_mark(void) {
  g_autoptr(LtnFlow) flow = example();
  g_autoptr(LtnHistory) history = ltn_history_new(flow);
  set_rate(history, 1, "drag");
  ltn_history_mark_saved(history);
  set_rate(history, 2, "drag");
  g_assert_false(ltn_history_is_saved(history));
  ltn_history_undo(history);
  g_assert_true(ltn_history_is_saved(history));
  ltn_history_undo(history);
  set_rate(history, 3, NULL);
  g_assert_false(ltn_history_is_saved(history));
  g_assert_false(ltn_history_can_redo(history));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/edits/delete-takes-references", test_delete_takes_references);
  g_test_add_func("/edits/failed-group-changes-nothing", test_failed_group_changes_nothing);
  g_test_add_func("/edits/random-edits-undo-and-redo", test_random_edits_undo_and_redo);
  g_test_add_func("/edits/gesture-is-one-step", test_gesture_is_one_step);
  g_test_add_func("/edits/saved-mark", test_saved_mark);
  return g_test_run();
}
