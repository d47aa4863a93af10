/* The executor's contract, on real GL. */
#include "flows.h"
#include "ltn-gl-executor.h"

typedef struct {
  LtnExecutor *executor;
  LtnFlow *flow;
} Fixture;

/* A flow whose node "count" adds k to its own last value. */
static void set_up(Fixture *f, gconstpointer unused) {
  f->executor = ltn_gl_executor_new(NULL);
  f->flow = ltn_flow_new("test.flow");
  ltn_flow_set(f->flow, "size", NULL, ltn_json_new_numbers((const double[]){8, 8}, 2));
  add_node(f->flow, "back", "delay", "count", NULL);
  add_shader(f->flow, "count", "", "gl_FragColor = A + k;", "back", NULL);
}

static void tear_down(Fixture *f, gconstpointer unused) {
  g_object_unref(f->executor);
  ltn_flow_free(f->flow);
}

static LtnReply *receive(Fixture *f) {
  LtnReply *reply = ltn_executor_receive(f->executor, NULL);
  expect_no_problems(reply->problems);
  return reply;
}

static void ask(Fixture *f, LtnRequest *request) {
  ltn_executor_send(f->executor, request);
  ltn_reply_free(receive(f));
}

static GError *refusal(Fixture *f, LtnRequest *request) {
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_assert_null(ltn_executor_call(f->executor, request, NULL, problems));
  g_assert_cmpuint(problems->len, ==, 1);
  return g_ptr_array_steal_index(problems, 0);
}

static void load(Fixture *f) {
  LtnRequest *request = ltn_request_new(LTN_REQUEST_LOAD);
  request->text = close_flow(f->flow);
  ask(f, request);
}

static LtnRequest *new_submit(const char *node, gint64 index) {
  LtnRequest *request = ltn_request_new(LTN_REQUEST_SUBMIT);
  request->index = index;
  LtnFormat *format = &ltn_parcels_add(request->outputs, node)->format;
  *format = ltn_format_packed((LtnSize){0}, 1, 32);
  format->array = TRUE;
  return request;
}

static LtnRequest *new_set(const char *node, const char *json) {
  LtnRequest *request = ltn_request_new(LTN_REQUEST_SET);
  request->node = g_strdup(node);
  request->param = g_strdup("k");
  request->text = g_strdup(json);
  return request;
}

static const LtnFrame *frame_of(const LtnReply *reply) {
  return ltn_parcels_at(reply->outputs, 0)->frame;
}

static float first_value(const LtnReply *reply) {
  return *(const float *)frame_of(reply)->planes[0];
}

static void expect_count(Fixture *f, gint64 index, float wanted) {
  ltn_executor_send(f->executor, new_submit("count", index));
  g_autoptr(LtnReply) reply = receive(f);
  g_assert_cmpfloat(first_value(reply), ==, wanted);
}

static void test_replies_keep_order(Fixture *f, gconstpointer unused) {
  load(f);
  for (int i = 0; i < 20; i++) {
    if (i == 10)
      ltn_executor_send(f->executor, new_set("count", "100"));
    ltn_executor_send(f->executor, new_submit("count", i));
  }
  for (int i = 0; i < 20; i++) {
    if (i == 10)
      ltn_reply_free(receive(f));
    g_autoptr(LtnReply) reply = receive(f);
    g_assert_cmpfloat(first_value(reply), ==, i < 10 ? 0.5 * (i + 1) : 5 + 100 * (i - 9));
  }
}

static void test_feedback_across_edits(Fixture *f, gconstpointer unused) {
  load(f);
  expect_count(f, 0, 0.5f);
  expect_count(f, 1, 1);
  ask(f, new_set("count", "2"));
  expect_count(f, 1, 2.5f);
  add_shader(f->flow, "unrelated", "", "gl_FragColor = A;", "count", NULL);
  load(f);
  expect_count(f, 2, 3);
  ask(f, ltn_request_new(LTN_REQUEST_RESET));
  expect_count(f, 3, 0.5f);
  ask(f, ltn_request_new(LTN_REQUEST_FINISH));
  g_autoptr(GError) error = refusal(f, new_submit("count", 4));
  g_assert_cmpstr(error->message, ==, "no flow is loaded");
}

static void test_set_can_resize(Fixture *f, gconstpointer unused) {
  add_shader(f->flow, "wide", "\"PASSES\": [{\"TARGET\": \"t\", \"WIDTH\": \"$k * 10\"}, {}],",
             "gl_FragColor = vec4(IMG_SIZE(t).x);", NULL, NULL);
  load(f);
  for (int k = 1; k <= 2; k++) {
    ask(f, new_set("wide", k == 1 ? "1" : "2"));
    ltn_executor_send(f->executor, new_submit("wide", 0));
    g_autoptr(LtnReply) reply = receive(f);
    g_assert_cmpfloat(first_value(reply), ==, 10 * k);
  }
  g_autoptr(GError) error = refusal(f, new_set("wide", "\"two\""));
  g_assert_cmpstr(ltn_error_place(error).node, ==, "wide");
}

static void test_output_size_and_timings(Fixture *f, gconstpointer unused) {
  add_shader(f->flow, "ramp", "", "gl_FragColor = vec4(gl_FragCoord.x * gl_FragCoord.x);", NULL,
             NULL);
  load(f);
  LtnRequest *request = new_submit("ramp", 0);
  request->measure = TRUE;
  ltn_parcels_at(request->outputs, 0)->format.size = (LtnSize){2, 1};
  ltn_executor_send(f->executor, request);
  g_autoptr(LtnReply) reply = receive(f);
  g_assert_cmpint(frame_of(reply)->format.size.width, ==, 2);
  g_assert_cmpfloat_with_epsilon(first_value(reply), (0.25 + 2.25 + 6.25 + 12.25) / 4, 1e-4);
  g_assert_cmpuint(reply->timings->len, ==, 1);
  g_assert_cmpfloat(ltn_parcels_find(reply->timings, "ramp")->seconds, >, 0);
}

static void test_error_names_node_and_line(Fixture *f, gconstpointer unused) {
  add_shader(f->flow, "good", "", "gl_FragColor = A;", "count", NULL);
  add_shader(f->flow, "bad", "", "gl_FragColor = A;\ngl_FragColor.r = missing;", "good", NULL);
  add_shader(f->flow, "last", "", "gl_FragColor = A;", "bad", NULL);
  load(f);
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_assert_null(ltn_executor_call(f->executor, new_submit("last", 0), NULL, problems));
  LtnPlace place = ltn_error_place(problems->pdata[0]);
  g_assert_cmpstr(place.node, ==, "bad");
  g_assert_cmpint(place.line, ==, 6);
  expect_count(f, 0, 0.5f);
}

static void test_wrong_frames_are_refused(Fixture *f, gconstpointer unused) {
  add_node(f->flow, "in", "file-source", NULL, NULL);
  load(f);
  g_autoptr(GError) missing = refusal(f, new_submit("in", 0));
  g_assert_nonnull(strstr(missing->message, "no frame"));
  LtnRequest *request = new_submit("in", 0);
  LtnFormat small = ltn_format_packed((LtnSize){2, 2}, 4, 8);
  ltn_parcels_add(request->inputs, "in")->frame = ltn_frame_new(&small, NULL);
  g_autoptr(GError) wrong = refusal(f, request);
  g_assert_nonnull(strstr(wrong->message, "not of the format"));
}

static void test_cancel(Fixture *f, gconstpointer unused) {
  enum {
    SENT = 2000
  };
  ltn_flow_set(f->flow, "size", NULL, ltn_json_new_numbers((const double[]){1024, 1024}, 2));
  load(f);
  for (int i = 0; i < SENT; i++)
    ltn_executor_send(f->executor, new_submit("count", i));
  ltn_executor_cancel(f->executor);
  int drawn = 0;
  for (int i = 0; i < SENT; i++) {
    g_autoptr(LtnReply) reply = ltn_executor_receive(f->executor, NULL);
    if (reply->problems->len == 0)
      g_assert_cmpint(drawn++, ==, i);
    else
      g_assert_error((GError *)reply->problems->pdata[0], LTN_ERROR, LTN_ERROR_CANCELLED);
  }
  g_assert_cmpint(drawn, <, SENT);
  expect_count(f, SENT, 0.5f * (float)(drawn + 1));

  g_autoptr(GCancellable) cancelled = g_cancellable_new();
  g_cancellable_cancel(cancelled);
  g_assert_null(ltn_executor_receive(f->executor, cancelled));
}

static void test_closed_flow_names_no_path(Fixture *f, gconstpointer unused) {
  set_key(add_node(f->flow, "in", "file-source", NULL, NULL), "params", "path", "\"secret.mp4\"");
  g_autofree char *closed = close_flow(f->flow);
  g_assert_null(strstr(closed, "secret"));

  LtnRequest *request = ltn_request_new(LTN_REQUEST_LOAD);
  request->text = g_strdup("{\"lateen\": 1, \"nodes\": [{\"id\": \"a\", \"type\": \"./a.fs\"}]}");
  g_autoptr(GError) error = refusal(f, request);
  g_assert_nonnull(strstr(error->message, "does not hold"));
}

#define ADD(path, test) g_test_add("/executor/" path, Fixture, NULL, set_up, test, tear_down)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  ADD("replies-keep-order", test_replies_keep_order);
  ADD("feedback-across-edits", test_feedback_across_edits);
  ADD("set-can-resize", test_set_can_resize);
  ADD("output-size-and-timings", test_output_size_and_timings);
  ADD("error-names-node-and-line", test_error_names_node_and_line);
  ADD("wrong-frames-are-refused", test_wrong_frames_are_refused);
  ADD("cancel", test_cancel);
  ADD("closed-flow-names-no-path", test_closed_flow_names_no_path);
  return g_test_run();
}
