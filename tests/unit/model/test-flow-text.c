/* Reading, writing and saving flows. */
#include "ltn-flow.h"

#include <glib/gstdio.h>

static const char tidy[] =
    "{\n"
    "  \"lateen\": 1,\n"
    "  \"size\": [640, 360],\n"
    "  \"later\": {\"a\": null, \"b\": [1.1]},\n"
    "  \"nodes\": [\n"
    "    {\"id\": \"clip\", \"type\": \"file-source\", \"params\": {\"path\": \"été.mp4\"}},\n"
    "    {\"id\": \"soft\", \"type\": \"no-such-unit\", \"params\": {\"a\": 0.1, \"b\": 4}, "
    "\"inputs\": {\"in\": \"clip\"},\n"
    "     \"position\": [420, 80], \"x-note\": \"mine\"}\n"
    "  ]\n"
    "}\n";

static void test_stable_text(void) {
  static const char untidy[] =
      "{\"nodes\": [{\"params\": {\"path\": \"\\u00e9t\\u00e9.mp4\"}, \"inputs\": {},"
      "\"type\": \"file-source\", \"id\": \"clip\"}, {\"x-note\": \"mine\", \"id\": \"soft\","
      "\"position\": [420.0, 80], \"inputs\": {\"in\": \"clip\"}, \"type\": \"no-such-unit\","
      "\"params\": {\"b\": 4, \"a\": 0.1}}], \"later\": {\"b\": [1.1], \"a\": null},"
      "\"size\": [640, 360], \"lateen\": 1}";
  const char *texts[] = {untidy, tidy};
  for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autoptr(LtnFlow) flow = ltn_flow_parse(texts[i], NULL, NULL);
    g_autoptr(LtnFlow) copy = ltn_flow_copy(flow);
    g_autofree char *text = ltn_flow_to_text(copy);
    g_assert_cmpstr(text, ==, tidy);
  }
}

static void test_lines(void) {
  g_autoptr(LtnFlow) flow = ltn_flow_parse(tidy, "a.flow", NULL);
  g_assert_cmpint(ltn_flow_place(flow, ltn_flow_find(flow, "clip")).line, ==, 6);
  g_assert_cmpint(ltn_flow_place(flow, ltn_flow_find(flow, "soft")).line, ==, 7);
}

static void test_save_keeps_link_and_mode(void) {
  g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
  g_autofree char *real = g_build_filename(folder, "real.flow", NULL);
  g_autofree char *link = g_build_filename(folder, "link.flow", NULL);
  g_assert_true(g_file_set_contents_full(real, "old", -1, 0, 0600, NULL));
  g_assert_no_errno(symlink("real.flow", link));
  g_autoptr(LtnFlow) flow = ltn_flow_parse(tidy, NULL, NULL);
  g_assert_true(ltn_flow_save(flow, link, NULL));

  g_autofree char *text = NULL;
  GStatBuf info;
  g_assert_true(g_file_get_contents(real, &text, NULL, NULL));
  g_assert_cmpstr(text, ==, tidy);
  g_assert_true(g_file_test(link, G_FILE_TEST_IS_SYMLINK));
  g_assert_no_errno(g_stat(real, &info));
  g_assert_cmpint(info.st_mode & 0777, ==, 0600);
  g_assert_no_errno(g_remove(link));
  g_assert_no_errno(g_remove(real));
  g_assert_no_errno(g_rmdir(folder));

  g_autoptr(GError) error = NULL;
  g_assert_false(ltn_flow_save(flow, real, &error));
  g_assert_cmpstr(ltn_error_place(error).file, ==, real);
}

static void test_new_ids(void) {
  static const char *const cases[][2] = {{"sobel", "sobel"},
                                         {"clip", "clip-2"},
                                         {"./fx/my tint.fs", "my-tint"},
                                         {"user:Glow", "Glow"},
                                         {"./1-gain.fs", "_1-gain"}};
  g_autoptr(LtnFlow) flow = ltn_flow_parse(tidy, NULL, NULL);
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *id = ltn_flow_new_id(flow, cases[i][0]);
    g_assert_cmpstr(id, ==, cases[i][1]);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/flow/stable-text", test_stable_text);
  g_test_add_func("/flow/lines", test_lines);
  g_test_add_func("/flow/save-keeps-link-and-mode", test_save_keeps_link_and_mode);
  g_test_add_func("/flow/new-ids", test_new_ids);
  return g_test_run();
}
