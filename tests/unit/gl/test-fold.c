/* Partial results, previews of a reduce, and loops that come from anywhere, on real GL. */
#include "flows.h"
#include "ltn-gl-executor.h"

typedef struct {
  LtnExecutor *executor;
  LtnFlow *flow;
} Fixture;

/* Sends a request that must be met. */
static LtnReply *call(Fixture *f, LtnRequest *request) {
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  LtnReply *reply = ltn_executor_call(f->executor, request, NULL, problems);
  expect_no_problems(problems);
  return reply;
}

static void expect_refusal(Fixture *f, LtnRequest *request, const char *words) {
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_assert_null(ltn_executor_call(f->executor, request, NULL, problems));
  g_assert_nonnull(strstr(((GError *)problems->pdata[0])->message, words));
}

static LtnRequest *new_load(char *text) {
  LtnRequest *request = ltn_request_new(LTN_REQUEST_LOAD);
  request->text = text;
  return request;
}

/* "all" sums frames whose roundings depend on the order. "plain" averages k times the index. */
static void set_up(Fixture *f, gconstpointer unused) {
  f->executor = ltn_gl_executor_new(NULL);
  f->flow = ltn_flow_new("test.flow");
  ltn_flow_set(f->flow, "size", NULL, ltn_json_new_numbers((const double[]){5, 3}, 2));
  add_shader(f->flow, "wild", "",
             "gl_FragColor = tan(float(FRAMEINDEX) * 0.37 + gl_FragCoord.xyxy) * 1e3;", NULL, NULL);
  add_node(f->flow, "all", "reduce", "wild", NULL);
  add_shader(f->flow, "ramp", "", "gl_FragColor = vec4(k * float(FRAMEINDEX));", NULL, NULL);
  set_key(add_node(f->flow, "plain", "reduce", "ramp", NULL), "params", "op", "\"mean\"");
  ltn_reply_free(call(f, new_load(close_flow(f->flow))));
}

static void tear_down(Fixture *f, gconstpointer unused) {
  g_object_unref(f->executor);
  ltn_flow_free(f->flow);
}

static LtnRequest *new_fold(LtnRequestKind kind, gint64 index) {
  LtnRequest *request = ltn_request_new(kind);
  request->index = index;
  ltn_parcels_add(request->folds, "all");
  return request;
}

static LtnRequest *new_show(const char *node, gint64 index, LtnFoldMode mode) {
  LtnRequest *request = ltn_request_new(LTN_REQUEST_SUBMIT);
  request->index = index;
  request->fold_mode = mode;
  LtnFormat *format = &ltn_parcels_add(request->outputs, node)->format;
  *format = ltn_format_packed((LtnSize){0}, 4, 32);
  format->array = TRUE;
  return request;
}

static LtnRequest *new_merge(const LtnParcel *partial) {
  LtnRequest *request = new_fold(LTN_REQUEST_MERGE, 0);
  LtnParcel *copy = ltn_parcels_at(request->folds, 0);
  copy->first = partial->first;
  copy->count = partial->count;
  copy->frame = ltn_frame_ref(partial->frame);
  return request;
}

static void fold(Fixture *f, gint64 first, gint64 end) {
  for (gint64 i = first; i < end; i++)
    ltn_reply_free(call(f, new_fold(LTN_REQUEST_SUBMIT, i)));
}

static void gather(Fixture *f, gint64 first, gint64 end, GArray *partials) {
  fold(f, first, end);
  g_autoptr(LtnReply) reply = call(f, new_fold(LTN_REQUEST_GATHER, 0));
  ltn_parcels_append(partials, reply->outputs);
}

static LtnFrame *take_result(Fixture *f) {
  g_autoptr(LtnReply) reply = call(f, new_show("all", 0, LTN_FOLD_NOTHING));
  ltn_reply_free(call(f, ltn_request_new(LTN_REQUEST_RESET)));
  return ltn_frame_ref(ltn_parcels_at(reply->outputs, 0)->frame);
}

static void test_any_cut_gives_the_same_bits(Fixture *f, gconstpointer unused) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int trial = 0; trial < 8; trial++) {
    int first = g_rand_int_range(random, 0, 20), end = first + g_rand_int_range(random, 1, 70);
    fold(f, first, end);
    g_autoptr(LtnFrame) whole = take_result(f);
    g_autoptr(GArray) partials = ltn_parcels_new();
    for (int at = first, next = 0; at < end; at = next) {
      next = g_rand_int_range(random, at + 1, end + 1);
      gather(f, at, next, partials);
    }
    while (partials->len > 0) {
      guint any = g_rand_int_range(random, 0, (int)partials->len);
      ltn_reply_free(call(f, new_merge(ltn_parcels_at(partials, any))));
      g_array_remove_index(partials, any);
    }
    g_autoptr(LtnFrame) joined = take_result(f);
    gsize bytes = ltn_format_row_bytes(&whole->format, 0);
    for (int y = 0; y < whole->format.size.height; y++)
      g_assert_cmpmem(whole->planes[0] + y * whole->strides[0], bytes,
                      joined->planes[0] + y * joined->strides[0], bytes);
  }
}

static void test_each_frame_counts_once(Fixture *f, gconstpointer unused) {
  g_autoptr(GArray) partials = ltn_parcels_new();
  expect_refusal(f, new_show("all", 0, LTN_FOLD_NOTHING), "no frame has been folded");
  gather(f, 3, 16, partials);
  g_assert_cmpuint(partials->len, ==, 3);
  g_assert_true(ltn_parcels_at(partials, 2)->first == 8 && ltn_parcels_at(partials, 2)->count == 8);
  ltn_reply_free(call(f, new_merge(ltn_parcels_at(partials, 0))));
  ltn_reply_free(call(f, new_merge(ltn_parcels_at(partials, 2))));
  expect_refusal(f, new_show("all", 0, LTN_FOLD_NOTHING), "frames 4:8 are missing");
  expect_refusal(f, new_merge(ltn_parcels_at(partials, 2)), "frame 8 twice");
  ltn_parcels_at(partials, 1)->first = 5;
  expect_refusal(f, new_merge(ltn_parcels_at(partials, 1)), "does not fit");
}

static void expect_mean(Fixture *f, gint64 index, LtnFoldMode mode, float wanted) {
  g_autoptr(LtnReply) reply = call(f, new_show("plain", index, mode));
  g_assert_cmpfloat_with_epsilon(*(float *)ltn_parcels_at(reply->outputs, 0)->frame->planes[0],
                                 wanted, 1e-5);
}

static LtnRequest *new_set(const char *node, const char *param, const char *json) {
  LtnRequest *request = ltn_request_new(LTN_REQUEST_SET);
  request->node = g_strdup(node);
  request->param = g_strdup(param);
  request->text = g_strdup(json);
  return request;
}

static void test_preview_shows_the_running_result(Fixture *f, gconstpointer unused) {
  for (int i = 0; i < 7; i++)
    expect_mean(f, i, LTN_FOLD_FRAME, 0.25f * (float)i);
  expect_mean(f, 6, LTN_FOLD_FRAME, 1.5f);
  expect_mean(f, 7, LTN_FOLD_PREROLL, 1.5f);
  expect_mean(f, 11, LTN_FOLD_FRAME, 2);
  ltn_reply_free(call(f, new_set("ramp", "k", "2")));
  expect_mean(f, 11, LTN_FOLD_FRAME, 22);
}

static void add_counter(Fixture *f, const char *repeat) {
  add_shader(f->flow, "zero", "", "gl_FragColor = vec4(0.0);", NULL, NULL);
  set_key(add_shader(f->flow, "count", "", "gl_FragColor = A + 1.0;", "zero", NULL), "repeat", NULL,
          repeat);
  add_node(f->flow, "view", "viewer", "count", NULL);
}

static gboolean is_busy_with(Fixture *f, const char *node) {
  g_autofree char *busy = ltn_gl_executor_busy_node(f->executor);
  return g_strcmp0(busy, node) == 0;
}

static void test_long_repeat_is_cancelled_and_its_count_set(Fixture *f, gconstpointer unused) {
  add_counter(f, "{\"count\": 10000000}");
  ltn_reply_free(call(f, new_load(close_flow(f->flow))));
  ltn_executor_send(f->executor, new_show("view", 0, LTN_FOLD_FRAME));
  while (!is_busy_with(f, "count/~repeat"))
    g_usleep(1000);
  ltn_executor_cancel(f->executor);
  g_autoptr(LtnReply) stopped = ltn_executor_receive(f->executor, NULL);
  g_assert_error((GError *)stopped->problems->pdata[0], LTN_ERROR, LTN_ERROR_CANCELLED);

  ltn_reply_free(call(f, new_set("count/~repeat", "count", "12")));
  g_autoptr(LtnReply) reply = call(f, new_show("view", 0, LTN_FOLD_FRAME));
  g_assert_cmpfloat(*(float *)ltn_parcels_at(reply->outputs, 0)->frame->planes[0], ==, 12);
  g_assert_null(ltn_gl_executor_busy_node(f->executor));
}

static const char *any_id(const LtnFlow *flow, GRand *random) {
  return ltn_flow_node(flow, g_rand_int_range(random, 0, (int)flow->nodes->len))->id;
}

/* A server is sent closed flows that no closing wrote. Each must be drawn or refused. */
static void test_rewired_loops_do_no_harm(Fixture *f, gconstpointer unused) {
  add_counter(f, "{\"count\": 3, \"until\": \"out\", \"check\": 1}");
  set_key(add_shader(f->flow, "more", "", "gl_FragColor = A + B;", "count", "all"), "repeat", NULL,
          "{\"count\": 2}");
  g_autofree char *text = close_flow(f->flow);
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  guint drawn = 0, trials = 300;
  for (guint trial = 0; trial < trials; trial++) {
    g_autoptr(LtnFlow) closed = ltn_flow_parse_closed(text, NULL);
    for (int change = 0; change < 2; change++) {
      LtnNode *node = ltn_flow_find(closed, any_id(closed, random));
      gboolean rewire = g_rand_boolean(random);
      const char *end = g_rand_boolean(random) ? "count/~repeat" : any_id(closed, random);
      ltn_node_set(node, rewire ? "inputs" : "origin", rewire ? "inputImage" : "loop", NULL);
      ltn_node_set(node, rewire ? "inputs" : "origin", rewire ? "in" : "loop",
                   ltn_json_new_string(rewire ? any_id(closed, random) : end));
    }
    ltn_executor_send(f->executor, new_load(ltn_flow_to_text(closed)));
    ltn_executor_send(f->executor, new_show(any_id(closed, random), 0, LTN_FOLD_FRAME));
    ltn_reply_free(ltn_executor_receive(f->executor, NULL));
    g_autoptr(LtnReply) reply = ltn_executor_receive(f->executor, NULL);
    drawn += reply->problems->len == 0;
  }
  g_assert_true(drawn > 0 && drawn < trials);
}

#define ADD(path, test) g_test_add("/fold/" path, Fixture, NULL, set_up, test, tear_down)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  ADD("any-cut-gives-the-same-bits", test_any_cut_gives_the_same_bits);
  ADD("each-frame-counts-once", test_each_frame_counts_once);
  ADD("preview-shows-the-running-result", test_preview_shows_the_running_result);
  ADD("long-repeat-is-cancelled-and-its-count-set",
      test_long_repeat_is_cancelled_and_its_count_set);
  ADD("rewired-loops-do-no-harm", test_rewired_loops_do_no_harm);
  return g_test_run();
}
