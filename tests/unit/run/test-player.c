/* The player, on real GL, behind an executor that counts what it is asked. */
#include "flows.h"
#include "ltn-gl-executor.h"
#include "ltn-player.h"

#include <glib/gstdio.h>

G_DECLARE_FINAL_TYPE(TestCounter, test_counter, TEST, COUNTER, LtnExecutor)

struct _TestCounter {
  LtnExecutor parent;
  LtnExecutor *real;
  int counts[LTN_REQUEST_FINISH + 1];
};

G_DEFINE_FINAL_TYPE(TestCounter, test_counter, LTN_TYPE_EXECUTOR)

static void count_and_pass_on(LtnExecutor *executor, LtnRequest *request) {
  TestCounter *self = TEST_COUNTER(executor);
  g_atomic_int_inc(&self->counts[request->kind]);
  ltn_executor_send(self->real, request);
  ltn_executor_deliver(executor, ltn_executor_receive(self->real, NULL));
}

static void test_counter_class_init(TestCounterClass *class) {
  LTN_EXECUTOR_CLASS(class)->send = count_and_pass_on;
}

static void test_counter_init(TestCounter *self) {
  self->real = ltn_gl_executor_new(NULL);
}

typedef struct {
  TestCounter *counter;
  LtnPlayer *player;
  LtnFlow *flow;
  int statuses;
} Fixture;

static void on_status(Fixture *f) {
  f->statuses++;
}

static void set_up(Fixture *f, gconstpointer unused) {
  f->counter = g_object_new(test_counter_get_type(), NULL);
  f->player = ltn_player_new(LTN_EXECUTOR(f->counter));
  g_signal_connect_swapped(f->player, "status", G_CALLBACK(on_status), f);
  f->flow = ltn_flow_new(NULL);
  ltn_flow_set(f->flow, "size", NULL, ltn_json_new_numbers((const double[]){8, 8}, 2));
  add_shader(f->flow, "flat", "", "gl_FragColor = vec4(k, float(FRAMEINDEX) / 255.0, 0.0, 1.0);",
             NULL, NULL);
  add_node(f->flow, "out", "file-sink", "flat", NULL);
}

static void tear_down(Fixture *f, gconstpointer unused) {
  g_object_unref(f->player);
  g_object_unref(f->counter->real);
  g_object_unref(f->counter);
  ltn_flow_free(f->flow);
}

/* Shows a node, and waits until the player has taken that on. */
static void show(Fixture *f, const char *watched) {
  int before = f->statuses;
  ltn_player_show(f->player, f->flow, watched);
  while (f->statuses == before)
    g_main_context_iteration(NULL, TRUE);
}

static int channel(Fixture *f, int index) {
  const LtnFrame *frame = ltn_player_view(f->player)->watched.frame;
  return frame ? frame->planes[0][index] : -1;
}

static void test_edits_cost_what_they_must(Fixture *f, gconstpointer unused) {
  const int *counts = f->counter->counts;
  LtnNode *flat = ltn_flow_find(f->flow, "flat");
  ltn_player_set_playing(f->player, FALSE);
  set_key(flat, "params", "k", "0.2");
  show(f, "out");
  g_assert_cmpint(channel(f, 0), ==, 51);

  set_key(flat, "position", NULL, "[5, 5]");
  show(f, "out");
  g_assert_cmpint(counts[LTN_REQUEST_SUBMIT], ==, 1);

  set_key(flat, "params", "k", "0.4");
  show(f, "out");
  g_assert_cmpint(channel(f, 0), ==, 102);
  g_assert_cmpint(counts[LTN_REQUEST_SET], ==, 1);
  g_assert_cmpint(counts[LTN_REQUEST_LOAD], ==, 1);

  add_node(f->flow, "negative", "invert", "flat", NULL);
  show(f, "negative");
  g_assert_cmpint(channel(f, 0), ==, 153);
  g_assert_cmpint(counts[LTN_REQUEST_LOAD], ==, 2);
  show(f, NULL);
  g_assert_cmpint(channel(f, 0), ==, -1);
}

static void test_problems_keep_the_picture(Fixture *f, gconstpointer unused) {
  add_node(f->flow, "lost", "no-such-unit", "flat", NULL);
  add_shader(f->flow, "typo", "", "gl_FragColor = oops;", "flat", NULL);
  show(f, "out");
  expect_no_problems(ltn_player_status(f->player)->problems);
  static const char *const broken[] = {"lost", "typo"};
  for (guint i = 0; i < G_N_ELEMENTS(broken); i++) {
    show(f, broken[i]);
    g_assert_cmpstr(ltn_error_place(ltn_player_status(f->player)->problems->pdata[0]).node, ==,
                    broken[i]);
    g_assert_cmpint(channel(f, 3), ==, 255);
  }
  show(f, "flat");
  expect_no_problems(ltn_player_status(f->player)->problems);
}

static void test_plays_and_rewinds(Fixture *f, gconstpointer unused) {
  show(f, "out");
  while (channel(f, 1) < 3)
    g_main_context_iteration(NULL, TRUE);
  ltn_player_set_playing(f->player, FALSE);
  ltn_player_rewind(f->player);
  while (channel(f, 1) != 0)
    g_main_context_iteration(NULL, TRUE);
  g_assert_cmpint(ltn_player_view(f->player)->stamp.index, ==, 0);
}

static void test_a_clip_loops(Fixture *f, gconstpointer unused) {
  g_autofree char *path = NULL;
  g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
  g_file_set_contents(path, "YUV4MPEG2 W1 H1 F20:1 Cmono XCOLORRANGE=FULL\nFRAME\nAFRAME\nB", -1,
                      NULL);
  ltn_node_set(add_node(f->flow, "clip", "file-source", NULL, NULL), "params", "path",
               ltn_json_new_string(path));
  show(f, "clip");
  expect_no_problems(ltn_player_status(f->player)->problems);
  g_assert_cmpstr(ltn_player_status(f->player)->clock, ==, "clip");
  for (const char *wanted = "BAB"; *wanted; wanted++)
    while (channel(f, 0) != *wanted)
      g_main_context_iteration(NULL, TRUE);
  g_remove(path);
}

#define ADD(path, test) g_test_add("/player/" path, Fixture, NULL, set_up, test, tear_down)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  ADD("edits-cost-what-they-must", test_edits_cost_what_they_must);
  ADD("problems-keep-the-picture", test_problems_keep_the_picture);
  ADD("plays-and-rewinds", test_plays_and_rewinds);
  ADD("a-clip-loops", test_a_clip_loops);
  return g_test_run();
}
