/* The planner, without GL. */
#include "flows.h"
#include "ltn-tiling.h"

#define TINT "gl_FragColor = A * k;"
#define MIX "gl_FragColor = mix(A, B, k);"
#define SHIFT "gl_FragColor = IMG_PIXEL(inputImage, gl_FragCoord.xy + 1.0);"

typedef struct {
  LtnFlow *flow;
  LtnPlanOptions options;
  LtnFormat in;
  LtnFormat out;
  LtnScene *scene;
  LtnPlan *plan;
  char *text;
} Fixture;

static void set_up(Fixture *f, gconstpointer unused) {
  f->flow = ltn_flow_new("test.flow");
  f->options = LTN_PLAN_OPTIONS_PORTABLE;
  f->in = ltn_format_packed((LtnSize){64, 48}, 3, 8);
  f->out = ltn_format_packed((LtnSize){0}, 4, 8);
  add_node(f->flow, "in", "file-source", NULL, NULL);
}

static void drop_plan(Fixture *f) {
  g_clear_pointer(&f->text, g_free);
  g_clear_pointer(&f->plan, ltn_plan_free);
  g_clear_pointer(&f->scene, ltn_scene_free);
}

static void tear_down(Fixture *f, gconstpointer unused) {
  drop_plan(f);
  ltn_flow_free(f->flow);
}

/* Plans for the node @last, and gives the draws in a frame. */
static guint plan(Fixture *f, const char *last) {
  drop_plan(f);
  g_autofree char *closed = close_flow(f->flow);
  g_autoptr(GArray) formats = ltn_parcels_new(), wanted = ltn_parcels_new();
  ltn_parcels_add(formats, "in")->format = f->in;
  ltn_parcels_add(wanted, last)->format = f->out;
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  f->scene = ltn_scene_new(closed, formats, NULL, problems);
  expect_no_problems(problems);
  g_autoptr(GError) error = NULL;
  f->plan = ltn_plan_new(f->scene, wanted, &f->options, &error);
  g_assert_no_error(error);
  f->text = ltn_plan_to_text(f->plan);
  return ltn_plan_count_draws(f->plan);
}

static void expect_said(const Fixture *f, const char *words) {
  if (!strstr(f->text, words))
    g_error("expected '%s' in:\n%s", words, f->text);
}

static guint count_slots(const Fixture *f, LtnSlotKind kind, LtnTexel texel) {
  guint count = 0;
  for (guint i = 0; i < f->plan->slots->len; i++)
    count += ltn_plan_slot(f->plan, i)->kind == kind && ltn_plan_slot(f->plan, i)->texel == texel;
  return count;
}

/* Nodes n1 to n@count in a row. */
static void add_row(Fixture *f, guint count, const char *body) {
  for (guint i = 1; i <= count; i++) {
    g_autofree char *id = g_strdup_printf("n%u", i), *before = g_strdup_printf("n%u", i - 1);
    add_shader(f->flow, id, "", body, i == 1 ? "in" : before, NULL);
  }
}

static void test_chain_is_one_pass(Fixture *f, gconstpointer unused) {
  add_row(f, 8, TINT);
  g_assert_cmpuint(plan(f, "n8"), ==, 1);
  f->options.disabled = LTN_SPEEDUP_FUSE;
  g_assert_cmpuint(plan(f, "n8"), ==, 10);
  expect_said(f, "because fusion is off");
}

static void test_branches_fuse_and_unused_nodes_drop(Fixture *f, gconstpointer unused) {
  add_shader(f->flow, "left", "", TINT, "in", NULL);
  add_shader(f->flow, "right", "", TINT, "in", NULL);
  add_shader(f->flow, "spare", "", SHIFT, "left", NULL);
  add_shader(f->flow, "ignored", "", SHIFT, "left", NULL);
  add_shader(f->flow, "join", "", MIX, "left", "right");
  add_shader(f->flow, "last", "", TINT, "join", "ignored");
  g_assert_cmpuint(plan(f, "last"), ==, 1);
  expect_said(f, "no output needs them: spare, ignored\n");
}

static void test_neighbors_split_a_pass(Fixture *f, gconstpointer unused) {
  add_shader(f->flow, "before", "", TINT, "in", NULL);
  add_shader(f->flow, "shift", "", SHIFT, "before", NULL);
  add_shader(f->flow, "after", "", TINT, "shift", NULL);
  g_assert_cmpuint(plan(f, "after"), ==, 2);
  expect_said(f, "pass 1, 64x48: in + before\n");
  expect_said(f, "because it is read at other pixels");
  expect_said(f, "pass 2, 64x48: shift + after");
}

static void test_textures_are_reused(Fixture *f, gconstpointer unused) {
  add_row(f, 1000, SHIFT);
  g_assert_cmpuint(plan(f, "n1000"), ==, 1001);
  g_assert_cmpuint(count_slots(f, LTN_SLOT_SCRATCH, LTN_TEXEL_HALF), ==, 2);
  const LtnPass *early = f->plan->passes->pdata[1], *late = f->plan->passes->pdata[900];
  g_assert_cmpstr(ltn_code_text(early->fragment), ==, ltn_code_text(late->fragment));
}

static void test_diamonds_stay_small(Fixture *f, gconstpointer unused) {
  g_autofree char *last = g_strdup("in");
  for (int i = 0; i < 64; i++) {
    g_autofree char *left = g_strdup_printf("l%d", i), *right = g_strdup_printf("r%d", i);
    add_shader(f->flow, left, "", TINT, last, NULL);
    add_shader(f->flow, right, "", TINT, last, NULL);
    g_free(last);
    last = g_strdup_printf("j%d", i);
    add_shader(f->flow, last, "", MIX, left, right);
  }
  g_assert_cmpuint(plan(f, last), <=, 20);
  guint instances = 0;
  for (guint i = 0; i < f->plan->passes->len; i++)
    instances += ((LtnPass *)f->plan->passes->pdata[i])->instance_nodes->len;
  g_assert_cmpuint(instances, ==, 3 * 64);
}

static void test_sampler_limit(Fixture *f, gconstpointer unused) {
  add_shader(f->flow, "n0", "", TINT, "in", NULL);
  for (int i = 1; i <= 8; i++) {
    g_autofree char *id = g_strdup_printf("n%d", i), *before = g_strdup_printf("n%d", i - 1);
    add_shader(f->flow, id, "", "gl_FragColor = A + IMG_PIXEL(other, vec2(k));", before, "n0");
  }
  f->options.max_samplers = 4;
  g_assert_cmpuint(plan(f, "n8"), ==, 4);
  expect_said(f, "too many textures");
  for (guint p = 0; p < f->plan->passes->len; p++) {
    const GArray *bindings = ((LtnPass *)f->plan->passes->pdata[p])->bindings;
    guint samplers = 0;
    for (guint i = 0; i < bindings->len; i++)
      samplers += g_array_index(bindings, LtnBinding, i).kind == LTN_BIND_TEXTURE;
    g_assert_cmpuint(samplers, <=, 4);
  }
}

static void expect_texel(Fixture *f, LtnTexel texel) {
  plan(f, "n2");
  const LtnPass *pass = f->plan->passes->pdata[1];
  g_assert_cmpint(ltn_plan_slot(f->plan, g_array_index(pass->targets, guint, 0))->texel, ==, texel);
}

static void test_precision(Fixture *f, gconstpointer unused) {
  add_row(f, 2, SHIFT);
  f->in.depth = f->out.depth = 10;
  expect_texel(f, LTN_TEXEL_HALF);
  f->in.depth = 12;
  expect_texel(f, LTN_TEXEL_FLOAT);
  f->in.depth = 8;
  f->out.depth = 16;
  expect_texel(f, LTN_TEXEL_FLOAT);
  f->out.depth = 8;
  ltn_flow_set(f->flow, "precision", NULL, ltn_json_new_string("float"));
  expect_texel(f, LTN_TEXEL_FLOAT);
  set_key(ltn_flow_find(f->flow, "n1"), "precision", NULL, "\"byte\"");
  expect_texel(f, LTN_TEXEL_BYTE);
}

static void expect_size(const Fixture *f, const char *id, int width, int height) {
  LtnSize size = f->scene->facts[ltn_graph_find(f->scene->graph, id)->index].wire.size;
  g_assert_cmpint(size.width, ==, width);
  g_assert_cmpint(size.height, ==, height);
}

static void test_sizes(Fixture *f, gconstpointer unused) {
  add_shader(f->flow, "alone", "", TINT, NULL, NULL);
  add_shader(f->flow, "second", "", MIX, NULL, "in");
  set_key(add_shader(f->flow, "fixed", "", TINT, "in", NULL), "size", NULL, "[10, 20]");
  add_shader(f->flow, "first", "", MIX, "fixed", "in");
  add_node(f->flow, "back", "delay", "trail", NULL);
  add_shader(f->flow, "fade", "", TINT, "back", NULL);
  add_shader(f->flow, "trail", "", MIX, "fade", "in");
  add_node(f->flow, "seeded", "delay", "grow", "fixed");
  add_shader(f->flow, "grow", "", TINT, "seeded", NULL);
  add_node(f->flow, "loop", "delay", "loop", NULL);
  plan(f, "trail");
  expect_size(f, "alone", 1280, 720);
  expect_size(f, "second", 64, 48);
  expect_size(f, "first", 10, 20);
  expect_size(f, "trail", 64, 48);
  expect_size(f, "fade", 64, 48);
  expect_size(f, "grow", 10, 20);
  expect_size(f, "loop", 1280, 720);
}

static void test_delay_needs_no_copy(Fixture *f, gconstpointer unused) {
  add_node(f->flow, "back", "delay", "step", "in");
  add_shader(f->flow, "step", "", SHIFT, "back", NULL);
  g_assert_cmpuint(plan(f, "step"), ==, 2);
  expect_said(f, "first frame only: in + back\n");
  g_assert_cmpuint(count_slots(f, LTN_SLOT_BEFORE, LTN_TEXEL_FLOAT), ==, 1);
  g_assert_cmpuint(count_slots(f, LTN_SLOT_AFTER, LTN_TEXEL_FLOAT), ==, 1);
  g_assert_cmpuint(f->plan->slots->len, ==, 4);
}

static void test_same_format_needs_no_pass(Fixture *f, gconstpointer unused) {
  add_node(f->flow, "out", "file-sink", "in", NULL);
  g_assert_cmpuint(plan(f, "out"), ==, 1);
  f->out.channels = 3;
  g_assert_cmpuint(plan(f, "out"), ==, 0);
}

static char *program_with(Fixture *f, LtnNode *node, const char *k) {
  set_key(node, "params", "k", k);
  plan(f, node->id);
  return g_strdup(ltn_code_text(((LtnPass *)f->plan->passes->pdata[0])->fragment));
}

static gboolean recompiles(Fixture *f, LtnNode *node) {
  g_autofree char *before = program_with(f, node, "0.25"), *after = program_with(f, node, "0.75");
  g_assert_cmpint(ltn_plan_fixes(f->plan, ltn_graph_find(f->scene->graph, node->id)), ==,
                  !g_str_equal(before, after));
  return !g_str_equal(before, after);
}

static void test_only_lasting_parameters_are_constants(Fixture *f, gconstpointer unused) {
  LtnNode *node = add_shader(f->flow, "a", "", TINT, "in", NULL);
  g_assert_true(recompiles(f, node));
  f->options.interactive = TRUE;
  g_assert_false(recompiles(f, node));
  f->options.interactive = FALSE;
  f->options.varying = (const gboolean[]){TRUE, TRUE};
  g_assert_false(recompiles(f, node));
  f->options.varying = NULL;
  f->in.array = TRUE;
  g_assert_false(recompiles(f, node));
}

static gint64 count_bytes(const LtnPlan *plan) {
  gint64 bytes = 0;
  for (guint i = 0; i < plan->slots->len; i++)
    bytes += (gint64)ltn_slot_bytes(ltn_plan_slot(plan, i));
  return bytes;
}

/* Each core lies in its window, with room for a read of one pixel but at the picture's edge. */
static void check_tiles(const LtnTiling *tiling, LtnSize whole, int max_side) {
  gint64 pixels = 0;
  for (guint i = 0; i < ltn_tiling_count(tiling); i++) {
    LtnRect core = ltn_tiling_core(tiling, whole, i), window = ltn_tiling_window(tiling, whole, i);
    g_assert_cmpint(MAX(window.size.width, window.size.height), <=, max_side);
    g_assert_true(window.x >= 0 && window.y >= 0 && (window.x | window.y) % 4 == 0);
    g_assert_true(window.x <= MAX(core.x - 2, 0) && window.y <= MAX(core.y - 2, 0));
    int right = window.x + window.size.width, bottom = window.y + window.size.height;
    g_assert_true(right <= whole.width && right >= MIN(core.x + core.size.width + 2, whole.width));
    g_assert_true(bottom <= whole.height &&
                  bottom >= MIN(core.y + core.size.height + 2, whole.height));
    pixels += (gint64)core.size.width * core.size.height;
  }
  g_assert_cmpint(pixels, ==, (gint64)whole.width * whole.height);
}

static void test_tiles_cover_any_size(Fixture *f, gconstpointer unused) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  add_shader(f->flow, "shift", "", SHIFT, "in", NULL);
  for (int i = 0; i < 100; i++) {
    f->options.max_side = g_rand_int_range(random, 16, 300);
    f->in.size = (LtnSize){g_rand_int_range(random, 300, 999), g_rand_int_range(random, 1, 999)};
    plan(f, "shift");
    check_tiles(f->plan->tiling, f->in.size, f->options.max_side);
  }
}

static void test_tiles_keep_within_memory(Fixture *f, gconstpointer unused) {
  f->in.size = (LtnSize){9001, 7003};
  add_shader(f->flow, "shift", "", SHIFT, "in", NULL);
  add_shader(f->flow, "far", "", "gl_FragColor = IMG_NORM_PIXEL(inputImage, A.rg);", "in", NULL);
  plan(f, "shift");
  g_assert_null(f->plan->tiling);
  f->options.max_bytes = count_bytes(f->plan) / 20;
  plan(f, "shift");
  check_tiles(f->plan->tiling, f->in.size, f->options.max_side);
  g_assert_cmpint(count_bytes(f->plan), <=, f->options.max_bytes);
  g_assert_cmpuint(ltn_tiling_count(f->plan->tiling), <, 25);
  /* What cannot be cut is left to the device. */
  plan(f, "far");
  g_assert_null(f->plan->tiling);
  f->options.disabled = LTN_SPEEDUP_TILES;
  plan(f, "shift");
  g_assert_null(f->plan->tiling);
}

#define ADD(path, test) g_test_add("/plan/" path, Fixture, NULL, set_up, test, tear_down)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  ADD("chain-is-one-pass", test_chain_is_one_pass);
  ADD("branches-fuse-and-unused-nodes-drop", test_branches_fuse_and_unused_nodes_drop);
  ADD("neighbors-split-a-pass", test_neighbors_split_a_pass);
  ADD("textures-are-reused", test_textures_are_reused);
  ADD("diamonds-stay-small", test_diamonds_stay_small);
  ADD("sampler-limit", test_sampler_limit);
  ADD("precision", test_precision);
  ADD("only-lasting-parameters-are-constants", test_only_lasting_parameters_are_constants);
  ADD("sizes", test_sizes);
  ADD("delay-needs-no-copy", test_delay_needs_no_copy);
  ADD("same-format-needs-no-pass", test_same_format_needs_no_pass);
  ADD("tiles-cover-any-size", test_tiles_cover_any_size);
  ADD("tiles-keep-within-memory", test_tiles_keep_within_memory);
  return g_test_run();
}
