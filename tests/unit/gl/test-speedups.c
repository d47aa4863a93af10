/* Random graphs give the same pictures fast and plain, between every kind of format, while they are
 * played and edited. Plain is the fragment back end with every optimization off. */
#include "flows.h"
#include "ltn-gl-executor.h"
#include "ltn-plan.h"

#include <math.h>

enum {
  FRAMES = 10,
  GRAPHS_A_CASE = 12,
};

/* None of them magnifies an error, so that only a fault can exceed rounding. The own-pixel ones
 * come first, and are drawn more often. */
static const struct {
  const char *header;
  const char *body;
} units[] = {
    {"", "gl_FragColor = vec4(1.0 - A.rgb * k, A.a);"},
    {"", "gl_FragColor = mix(A, B.gbra, k);"},
    {"", "vec2 uv = isf_FragNormCoord; gl_FragColor = max(IMG_NORM_PIXEL(other, uv), A * uv.y);"},
    {"", "gl_FragColor = vec4(A.rg, 0.5 + 0.5 * sin(gl_FragCoord.x + 2.0 * gl_FragCoord.y + TIME), "
         "1.0);"},
    {"", "gl_FragColor = A; if (gl_FragCoord.y < k * RENDERSIZE.y) discard;"},
    {"", "gl_FragColor.rga = vec3(A.b, IMG_SIZE(other).x / 100.0, 1.0);"},
    {"", "gl_FragColor = 0.5 * (B + IMG_PIXEL(inputImage, gl_FragCoord.xy + vec2(1.0, -2.5)));"},
    {"", "gl_FragColor = mix(A, IMG_NORM_PIXEL(inputImage, isf_FragNormCoord + vec2(-1, 1) / "
         "RENDERSIZE), k);"},
    {"\"PASSES\": [{\"TARGET\": \"few\", \"X_FILTER\": \"nearest\", \"WIDTH\": 7}, {}],",
     "if (PASSINDEX == 0) gl_FragColor = A; else gl_FragColor = IMG_PIXEL(few, gl_FragCoord.xy / "
     "4.0 + 1.0);"},
    {"", "for (int i = 0; i < 3; i++) gl_FragColor += IMG_PIXEL(other, gl_FragCoord.xy + float(i)) "
         "/ 3.0;"},
    {"", "gl_FragColor = vec4(0.5 * A.rgb + 0.25 + 0.25 * dFdy(B.rgb), 1.0);"},
    {"\"PASSES\": [{\"TARGET\": \"small\", \"WIDTH\": \"$WIDTH / 2\"}, {}],",
     "if (PASSINDEX == 0) gl_FragColor = A; else gl_FragColor = mix(B, IMG_THIS_PIXEL(small), k);"},
    {"\"PASSES\": [{\"TARGET\": \"kept\", \"PERSISTENT\": true}],",
     "gl_FragColor = mix(A, IMG_THIS_PIXEL(kept), k);"},
};

static int pick(GRand *random, int count) {
  return g_rand_int_range(random, 0, count);
}

static LtnFormat random_format(GRand *random, LtnSize size) {
  LtnFormat format = ltn_format_packed(size, 3 + pick(random, 2), pick(random, 3) ? 8 : 10);
  format.yuv = pick(random, 3) > 0;
  format.shift_x = format.yuv && pick(random, 4);
  format.shift_y = format.shift_x && pick(random, 4);
  format.matrix = LTN_MATRIX_BT709;
  format.siting_x = pick(random, 2);
  return format;
}

static guint sample_at(const LtnFrame *frame, guint plane, int y, gsize index) {
  const guint8 *row = frame->planes[plane] + y * frame->strides[plane];
  return frame->format.depth == 8 ? row[index] : ((const guint16 *)row)[index];
}

static gsize samples_in_row(const LtnFormat *format, guint plane) {
  return ltn_format_row_bytes(format, plane) / ltn_format_sample_bytes(format);
}

static LtnFrame *random_frame(GRand *random, const LtnFormat *format) {
  LtnFrame *frame = ltn_frame_new(format, NULL);
  for (guint plane = 0; plane < ltn_format_planes(format); plane++) {
    for (int y = 0; y < ltn_format_plane_size(format, plane).height; y++) {
      guint8 *row = frame->planes[plane] + y * frame->strides[plane];
      for (gsize i = 0; i < samples_in_row(format, plane); i++) {
        if (format->depth == 8)
          row[i] = pick(random, 256);
        else
          ((guint16 *)row)[i] = pick(random, 1 << format->depth);
      }
    }
  }
  return frame;
}

/* Wires mostly come from just before, so that most of a graph is used. */
static char *earlier(GRand *random, int index) {
  return g_strdup_printf("n%d", index - 1 - pick(random, pick(random, 3) ? MIN(index, 2) : index));
}

static void add_random_node(LtnFlow *flow, GRand *random, int index, int count) {
  g_autofree char *id = g_strdup_printf("n%d", index);
  g_autofree char *first = earlier(random, index), *second = earlier(random, index);
  if (pick(random, 10) == 0) {
    g_autofree char *any = g_strdup_printf("n%d", pick(random, count));
    add_node(flow, id, "delay", any, pick(random, 2) ? first : NULL);
    return;
  }
  int unit = pick(random, pick(random, 2) ? 6 : G_N_ELEMENTS(units));
  LtnNode *node = add_shader(flow, id, units[unit].header, units[unit].body, first,
                             pick(random, 8) ? second : NULL);
  ltn_node_set(node, "params", "k", ltn_json_new_number(g_rand_double_range(random, 0.1, 0.9)));
  if (pick(random, 8) == 0 && !strstr(units[unit].header, "PERSISTENT"))
    set_key(node, "repeat", NULL, "{\"count\": 3}");
  else if (pick(random, 12) == 0)
    set_key(node, "size", NULL, "[20, 12]");
}

/* Now and then a frame is drawn again, a source has no new one, or a parameter changes. */
static LtnRequest *random_submit(GRand *random, const LtnFlow *flow, const LtnRequest *load,
                                 const LtnRequest *before) {
  LtnRequest *submit = ltn_request_new(LTN_REQUEST_SUBMIT);
  submit->index = before ? before->index + (pick(random, 3) > 0) : 0;
  submit->time = (double)submit->index * 0.4;
  for (guint s = 0; s < load->inputs->len; s++) {
    const LtnParcel *source = ltn_parcels_at(load->inputs, s);
    if (!before || pick(random, source->still ? 8 : 2) == 0)
      ltn_parcels_add(submit->inputs, source->node)->frame = random_frame(random, &source->format);
  }
  const LtnNode *node = flow->nodes->pdata[pick(random, (int)flow->nodes->len)];
  if (ltn_node_get(node, "params", "k") && pick(random, 2)) {
    LtnParcel *value = ltn_parcels_add(submit->values, node->id);
    value->param = g_strdup("k");
    value->value = g_strdup_printf("0.%d", 1 + pick(random, 8));
  }
  return submit;
}

/* A LOAD, a RESET, and then frames, among which is another RESET at times. */
static GPtrArray *random_requests(GRand *random) {
  LtnSize size = pick(random, 2) ? (LtnSize){24, 16} : (LtnSize){21, 13};
  int count = 5 + pick(random, 10);
  g_autoptr(LtnFlow) flow = ltn_flow_new(NULL);
  ltn_flow_set(flow, "size", NULL, ltn_json_new_numbers((const double[]){24, 16}, 2));
  LtnRequest *load = ltn_request_new(LTN_REQUEST_LOAD);
  for (int s = 0; s < 2; s++) {
    LtnParcel *source = ltn_parcels_add(
        load->inputs, add_node(flow, s ? "n1" : "n0", "file-source", NULL, NULL)->id);
    source->format = random_format(random, size);
    source->still = pick(random, 2);
  }
  for (int i = 2; i < count; i++)
    add_random_node(flow, random, i, count);
  load->text = close_flow(flow);
  load->interactive = pick(random, 2);

  g_autoptr(GArray) outputs = ltn_parcels_new();
  for (int o = pick(random, 2); o >= 0; o--) {
    g_autofree char *id = g_strdup_printf("n%d", count - 1 - 2 * o);
    ltn_parcels_add(outputs, id)->format = random_format(random, (LtnSize){0});
  }
  GPtrArray *requests = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_request_free);
  g_ptr_array_add(requests, load);
  for (LtnRequest *submit = NULL; requests->len < 2 + FRAMES;) {
    if (!submit || pick(random, 12) == 0)
      g_ptr_array_add(requests, ltn_request_new(LTN_REQUEST_RESET));
    submit = random_submit(random, flow, load, submit);
    ltn_parcels_append(submit->outputs, outputs);
    g_ptr_array_add(requests, submit);
  }
  return requests;
}

/* All are sent before any is received. The replies outlive the executor. */
static GPtrArray *run_requests(const GPtrArray *requests, LtnBackend backend,
                               const char *disabled) {
  g_autofree char *untuned =
      g_strconcat(disabled, g_str_equal(disabled, "all") ? "" : ",tuning", NULL);
  g_setenv("LATEEN_DISABLE", untuned, TRUE);
  g_autoptr(LtnExecutor) executor = ltn_gl_executor_new(NULL);
  for (guint i = 0; i < requests->len; i++) {
    LtnRequest *request = ltn_request_copy(requests->pdata[i]);
    request->backend = backend;
    ltn_executor_send(executor, request);
  }
  GPtrArray *replies = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_reply_free);
  for (guint i = 0; i < requests->len; i++) {
    g_ptr_array_add(replies, ltn_executor_receive(executor, NULL));
    expect_no_problems(((LtnReply *)replies->pdata[i])->problems);
  }
  return replies;
}

/* The greatest difference, in 8-bit levels. */
static double distance(const LtnFrame *a, const LtnFrame *b) {
  const LtnFormat *format = &a->format;
  g_assert_true(ltn_format_same_samples(format, &b->format));
  double worst = 0;
  for (guint plane = 0; plane < ltn_format_planes(format); plane++)
    for (int y = 0; y < ltn_format_plane_size(format, plane).height; y++)
      for (gsize i = 0; i < samples_in_row(format, plane); i++)
        worst = fmax(worst, fabs((double)sample_at(a, plane, y, i) - sample_at(b, plane, y, i)));
  return worst / (1 << (format->depth - 8));
}

/* Devices differ in which optimizations they keep, so every other graph has a random set. */
static void test_random_graphs(gconstpointer first_seed) {
  guint fast_passes = 0, plain_passes = 0;
  for (guint i = 0; i < GRAPHS_A_CASE; i++) {
    guint seed = GPOINTER_TO_UINT(first_seed) + i;
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GPtrArray) requests = random_requests(random);
    g_autofree char *disabled = ltn_speedups_to_string(i % 2 ? g_rand_int(random) : 0);
    g_autoptr(GPtrArray) fast = run_requests(requests, LTN_BACKEND_AUTO, disabled);
    g_autoptr(GPtrArray) plain = run_requests(requests, LTN_BACKEND_FRAGMENT, "all");
    for (guint r = 0; r < requests->len; r++) {
      const LtnReply *a = fast->pdata[r], *b = plain->pdata[r];
      g_assert_cmpuint(a->outputs->len, ==, b->outputs->len);
      for (guint o = 0; o < a->outputs->len; o++) {
        double levels =
            distance(ltn_parcels_at(a->outputs, o)->frame, ltn_parcels_at(b->outputs, o)->frame);
        if (levels > 1)
          g_error("seed %u without '%s': request %u, output %u is off by %g in\n%s", seed, disabled,
                  r, o, levels, ((LtnRequest *)requests->pdata[0])->text);
      }
      fast_passes += a->passes;
      plain_passes += b->passes;
    }
  }
  g_assert_cmpuint(fast_passes, <, plain_passes * 0.85);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_setenv("LATEEN_ENABLE", "all", TRUE);
  for (guint seed = 0; seed < (g_test_thorough() ? 100 : 4) * GRAPHS_A_CASE;
       seed += GRAPHS_A_CASE) {
    g_autofree char *path = g_strdup_printf("/speedups/random-graphs/from-seed-%u", seed);
    g_test_add_data_func(path, GUINT_TO_POINTER(seed), test_random_graphs);
  }
  return g_test_run();
}
