/* A document and its files, without widgets. Nothing is played, so nothing is opened. */
#include "ltn-document.h"
#include "ltn-paths.h"

#include <glib/gstdio.h>

#define REDUCE(op)                                                                                 \
  "{'lateen': 1, 'nodes': [{'id': 'all', 'type': 'reduce', 'params': {'op': '" op "'}}]}"

static char *path_of(const char *name) {
  char *path = g_build_filename(g_get_user_cache_dir(), name, NULL);
  g_autofree char *folder = g_path_get_dirname(path);
  g_mkdir_with_parents(folder, 0700);
  return path;
}

static void write_json(const char *name, const char *json) {
  g_autofree char *path = path_of(name), *text = g_strdelimit(g_strdup(json), "'", '"');
  g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

static LtnDocument *open_json(const char *json) {
  g_autofree char *path = path_of("a.flow");
  LtnDocument *document = ltn_document_new();
  write_json("a.flow", json);
  g_assert_true(ltn_document_load(document, path, NULL));
  return document;
}

static const char *op_of(const LtnFlow *flow) {
  return ltn_json_string(ltn_node_get(ltn_flow_find(flow, "all"), "params", "op"));
}

static void test_a_camera_in_an_op_needs_agreement(void) {
  write_json("op.flow",
             "{'lateen': 1, 'nodes': [{'id': 'a', 'type': 'input'}, {'id': 'b', 'type': 'input'},"
             "{'id': 'cam', 'type': 'camera'},"
             "{'id': 'ab', 'type': 'blend', 'inputs': {'in': 'a', 'layer': 'b'}},"
             "{'id': 'mix', 'type': 'blend', 'inputs': {'in': 'ab', 'layer': 'cam'}},"
             "{'id': 'out', 'type': 'output', 'inputs': {'in': 'mix'}}]}");
  g_autoptr(LtnDocument) document = open_json(REDUCE("./op.flow"));
  g_assert_cmpuint(ltn_document_pending_reaches(document)->len, ==, 1);
  g_assert_null(op_of(ltn_document_playable(document)));
}

static void test_a_lost_or_broken_file_leaves_it_unsaved(void) {
  g_autoptr(LtnDocument) document = open_json(REDUCE("sum"));
  g_autofree char *path = path_of("a.flow");
  g_remove(path);
  ltn_document_reload(document);
  g_assert_false(ltn_document_is_saved(document));
  g_assert_true(ltn_document_save(document, path, NULL, NULL));
  g_assert_true(ltn_document_is_saved(document));

  write_json("a.flow", "{");
  ltn_document_reload(document);
  g_assert_false(ltn_document_is_saved(document));
  write_json("a.flow", REDUCE("max"));
  ltn_document_reload(document);
  g_assert_true(ltn_document_is_saved(document));
  g_assert_cmpstr(op_of(ltn_document_flow(document)), ==, "max");
}

static void expect_saved_op(LtnDocument *document, const char *name, const char *op) {
  g_autofree char *path = path_of(name);
  g_assert_true(ltn_document_save(document, path, NULL, NULL));
  g_autoptr(LtnFlow) saved = ltn_flow_load(path, NULL);
  g_assert_cmpstr(op_of(saved), ==, op);
}

static void test_a_moved_flow_keeps_its_op_and_reloads(void) {
  g_autoptr(LtnDocument) document = open_json(REDUCE("./op.fs"));
  g_autoptr(LtnFlow) copied = ltn_flow_carry(ltn_document_flow(document), NULL, NULL);
  g_assert_true(g_path_is_absolute(op_of(copied)));
  expect_saved_op(document, "below/b.flow", "../op.fs");

  write_json("below/b.flow", REDUCE("./other.fs"));
  ltn_document_reload(document);
  g_assert_true(ltn_document_is_saved(document));
  expect_saved_op(document, "below/b.flow", "./other.fs");
  expect_saved_op(document, "c.flow", "below/other.fs");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func("/document/camera-in-an-op", test_a_camera_in_an_op_needs_agreement);
  g_test_add_func("/document/lost-file", test_a_lost_or_broken_file_leaves_it_unsaved);
  g_test_add_func("/document/moved", test_a_moved_flow_keeps_its_op_and_reloads);
  return g_test_run();
}
