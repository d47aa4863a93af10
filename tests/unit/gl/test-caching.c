/* What is not drawn or compiled again, on real GL. */
#include "flows.h"
#include "ltn-gl-executor.h"
#include "ltn-gl-programs.h"

#define NEIGHBOR "IMG_PIXEL(inputImage, gl_FragCoord.xy + vec2(1.0, 0.0))"

typedef struct {
  LtnExecutor *executor;
  LtnFlow *flow;
} Fixture;

/* Four passes, a to d, each of which adds its k. */
static void set_up(Fixture *f, gconstpointer unused) {
  f->executor = ltn_gl_executor_new(NULL);
  f->flow = ltn_flow_new("test.flow");
  ltn_flow_set(f->flow, "size", NULL, ltn_json_new_numbers((const double[]){8, 8}, 2));
  add_shader(f->flow, "a", "", "gl_FragColor = vec4(k);", NULL, NULL);
  add_shader(f->flow, "b", "", "gl_FragColor = " NEIGHBOR " + k;", "a", NULL);
  add_shader(f->flow, "c", "", "gl_FragColor = k + " NEIGHBOR ";", "b", NULL);
  add_shader(f->flow, "d", "", "gl_FragColor = " NEIGHBOR " + 1.0 * k;", "c", NULL);
}

static void tear_down(Fixture *f, gconstpointer unused) {
  g_object_unref(f->executor);
  ltn_flow_free(f->flow);
}

static LtnReply *call(Fixture *f, LtnRequest *request) {
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  LtnReply *reply = ltn_executor_call(f->executor, request, NULL, problems);
  expect_no_problems(problems);
  return reply;
}

static void load(Fixture *f, gboolean interactive) {
  LtnRequest *request = ltn_request_new(LTN_REQUEST_LOAD);
  request->text = close_flow(f->flow);
  request->interactive = interactive;
  ltn_reply_free(call(f, request));
}

static void want(GArray *outputs, const char *node) {
  LtnFormat *format = &ltn_parcels_add(outputs, node)->format;
  *format = ltn_format_packed((LtnSize){0}, 1, 32);
  format->array = TRUE;
}

static LtnRequest *new_submit(const char *node, gint64 index) {
  LtnRequest *request = ltn_request_new(LTN_REQUEST_SUBMIT);
  request->index = index;
  request->time = (double)index;
  want(request->outputs, node);
  return request;
}

static LtnRequest *with_k(LtnRequest *request, const char *node, const char *json) {
  LtnParcel *value = ltn_parcels_add(request->values, node);
  value->param = g_strdup("k");
  value->value = g_strdup(json);
  return request;
}

static void expect(Fixture *f, LtnRequest *request, float value, guint passes) {
  g_autoptr(LtnReply) reply = call(f, request);
  g_assert_cmpfloat(*(const float *)ltn_parcels_at(reply->outputs, 0)->frame->planes[0], ==, value);
  g_assert_cmpuint(reply->passes, ==, passes);
}

static void test_edits_draw_only_downstream(Fixture *f, gconstpointer unused) {
  load(f, TRUE);
  expect(f, new_submit("d", 0), 2, 4);
  expect(f, new_submit("d", 0), 2, 0);
  expect(f, with_k(new_submit("d", 0), "d", "1.5"), 3, 1);
  expect(f, with_k(new_submit("d", 0), "c", "1.5"), 4, 2);
  expect(f, with_k(new_submit("d", 0), "a", "1.5"), 5, 4);
  expect(f, with_k(new_submit("d", 1), "b", "0.5"), 5, 0);
}

/* Without the hint, a and c share a texture, so what is gone is drawn again. */
static void test_shared_textures_are_drawn_again(Fixture *f, gconstpointer unused) {
  load(f, FALSE);
  expect(f, new_submit("d", 0), 2, 4);
  expect(f, with_k(new_submit("d", 0), "b", "1.5"), 3, 4);
  expect(f, with_k(new_submit("d", 0), "d", "1.5"), 4, 2);
}

static void test_what_stands_still_is_drawn_once(Fixture *f, gconstpointer unused) {
  add_shader(f->flow, "costly", "", "for (int i = 0; i < 4; i++) gl_FragColor += A;", "d", NULL);
  add_shader(f->flow, "moving", "", "gl_FragColor = A + TIME;", "costly", NULL);
  load(f, FALSE);
  expect(f, new_submit("moving", 0), 8, 5);
  expect(f, new_submit("moving", 1), 9, 1);
  expect(f, new_submit("moving", 2), 10, 1);
  expect(f, with_k(new_submit("moving", 3), "a", "1.5"), 15, 5);
}

static void test_a_repeat_that_stands_still(Fixture *f, gconstpointer unused) {
  set_key(add_shader(f->flow, "rounds", "", "gl_FragColor = A + k;", "a", NULL), "repeat", NULL,
          "{\"count\": 7}");
  add_shader(f->flow, "moving", "", "gl_FragColor = A + TIME;", "rounds", NULL);
  load(f, FALSE);
  expect(f, new_submit("moving", 0), 4, 9);
  expect(f, new_submit("moving", 1), 5, 1);
  expect(f, with_k(new_submit("moving", 1), "rounds", "1"), 8.5f, 9);
}

/* Keyframes send their values with every frame. */
static void test_an_unchanged_size_keeps_its_plan(Fixture *f, gconstpointer unused) {
  add_shader(f->flow, "sized", "\"X_SIZE\": {\"WIDTH\": \"$k * 16\"},",
             "gl_FragColor = " NEIGHBOR ";", "d", NULL);
  load(f, TRUE);
  expect(f, with_k(new_submit("sized", 0), "sized", "1"), 2, 5);
  expect(f, with_k(new_submit("sized", 1), "sized", "1"), 2, 0);
}

static void test_left_out_passes_keep_their_timings(Fixture *f, gconstpointer unused) {
  load(f, TRUE);
  expect(f, new_submit("d", 0), 2, 4);
  for (guint i = 0; i < 2; i++) {
    LtnRequest *request = new_submit("d", 0);
    request->measure = TRUE;
    g_autoptr(LtnReply) reply = call(f, request);
    g_assert_cmpuint(reply->passes, ==, i ? 0 : 4);
    g_assert_cmpuint(reply->timings->len, ==, 4);
  }
}

static void find_programs(const LtnFlow *flow, const LtnGlContext *context, LtnGlPrograms *programs,
                          GLuint *found) {
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(GArray) formats = ltn_parcels_new(), outputs = ltn_parcels_new();
  g_autofree char *text = close_flow(flow);
  want(outputs, "d");
  g_autoptr(LtnScene) scene = ltn_scene_new(text, formats, NULL, problems);
  g_autoptr(LtnPlan) plan = ltn_plan_new(scene, outputs, &context->limits, NULL);
  g_assert_cmpuint(plan->passes->len, ==, 4);
  for (guint i = 0; i < plan->passes->len; i++)
    found[i] = ltn_gl_programs_get(programs, plan->passes->pdata[i], problems);
  ltn_gl_programs_trim(programs);
  expect_no_problems(problems);
}

static void test_code_edits_compile_one_pass(Fixture *f, gconstpointer unused) {
  g_autoptr(LtnGlContext) context = ltn_gl_context_new(NULL, NULL);
  LtnGlPrograms *programs = ltn_gl_programs_new();
  GLuint before[4] = {0}, after[4] = {0};
  find_programs(f->flow, context, programs, before);
  ltn_node_free(ltn_flow_steal(f->flow, 1));
  add_shader(f->flow, "b", "", "gl_FragColor = sqrt(" NEIGHBOR ");", "a", NULL);
  find_programs(f->flow, context, programs, after);
  for (guint i = 0; i < G_N_ELEMENTS(before); i++)
    g_assert_cmpint(before[i] != after[i], ==, i == 1);
  ltn_gl_programs_free(programs);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_setenv("LATEEN_DISABLE", "tuning", TRUE);
#define ADD(name) g_test_add("/caching/" #name, Fixture, NULL, set_up, test_##name, tear_down)
  ADD(edits_draw_only_downstream);
  ADD(shared_textures_are_drawn_again);
  ADD(what_stands_still_is_drawn_once);
  ADD(a_repeat_that_stands_still);
  ADD(an_unchanged_size_keeps_its_plan);
  ADD(left_out_passes_keep_their_timings);
  ADD(code_edits_compile_one_pass);
  return g_test_run();
}
