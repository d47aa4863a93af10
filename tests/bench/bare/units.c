/* Draws each built-in unit on this device, and compares each back end, with every optimization,
 * with plain fragment passes. Optimizations are switched for a whole process, so there are two:
 *
 *     LATEEN_DISABLE=all gpu-units give [UNIT...] | gpu-units compare [UNIT...] */
#include "flows.h"
#include "ltn-gl-executor.h"

#include <math.h>
#include <stdio.h>

enum {
  FRAMES = 2,
  /* A unit with a threshold may tip a few pixels the other way, however small the rounding. */
  LEVELS = 3,
  MOST_PERCENT_BEYOND = 2,
};

static const LtnSize size = {96, 64};

/* A run of one unit on one format. Without samples, @refusal says why. */
typedef struct {
  GByteArray *samples;
  char *refusal;
} Result;

static void clear_result(Result *result) {
  g_clear_pointer(&result->samples, g_byte_array_unref);
  g_free(result->refusal);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Result, clear_result)

static LtnFormat format_of(gboolean video) {
  LtnFormat format = ltn_format_packed(size, video ? 3 : 4, 8);
  format.yuv = format.shift_x = format.shift_y = video;
  format.matrix = video ? LTN_MATRIX_BT709 : LTN_MATRIX_RGB;
  return format;
}

/* Waves with an edge across them, different for each @seed. */
static LtnFrame *paint(const LtnFormat *format, int seed) {
  LtnFrame *frame = ltn_frame_new(format, NULL);
  guint channels = format->yuv ? 1 : format->channels;
  for (guint p = 0; p < ltn_format_planes(format); p++)
    for (int y = 0; y < ltn_format_plane_size(format, p).height; y++)
      for (guint i = 0; i < ltn_format_row_bytes(format, p); i++) {
        guint c = p + i % channels, x = i / channels;
        double wave = sin(0.11 * x + 0.07 * y * (c + 1) + seed + c), edge = x > y + 9U ? 0.4 : -0.3;
        frame->planes[p][y * frame->strides[p] + i] =
            lround((c == 3 ? 180 : 128) + (p ? 22 : 50) * (wave + edge));
      }
  return frame;
}

/* Many units change nothing at their defaults. */
static void move_parameters(LtnNode *node, const LtnUnit *unit) {
  for (guint i = 0; i < unit->params->len; i++) {
    const LtnParam *param = ltn_unit_param(unit, i);
    double value = param->initial.numbers[0],
           step = MIN(0.07 * (param->max[0] - param->min[0]), 1.3);
    if (param->type == LTN_PARAM_FLOAT && isfinite(param->max[0] - param->min[0]))
      ltn_node_set(
          node, "params", param->name,
          ltn_json_new_number(value + step <= param->max[0] ? value + step : value - step));
  }
}

static LtnFlow *flow_around(const LtnListing *listing) {
  LtnFlow *flow = ltn_flow_new(NULL);
  ltn_flow_set(flow, "size", NULL,
               ltn_json_new_numbers((const double[]){size.width, size.height}, 2));
  add_node(flow, "first", "file-source", NULL, NULL);
  add_node(flow, "other", "file-source", NULL, NULL);
  LtnNode *node = add_node(flow, "unit", listing->type, NULL, NULL);
  for (guint i = 0; i < ltn_unit_count_wired(listing->unit); i++)
    ltn_node_set(node, "inputs", ltn_unit_input(listing->unit, i)->name,
                 ltn_json_new_string(i ? "other" : "first"));
  move_parameters(node, listing->unit);
  add_node(flow, "out", "file-sink", "unit", NULL);
  return flow;
}

static LtnRequest *request_for(LtnRequestKind kind, const LtnFormat *format, int index) {
  LtnRequest *request = ltn_request_new(kind);
  request->index = index;
  request->time = 0.4 * index;
  for (int i = 0; i < 2; i++) {
    LtnParcel *input = ltn_parcels_add(request->inputs, i ? "other" : "first");
    input->format = *format;
    input->frame = kind == LTN_REQUEST_SUBMIT ? paint(format, 2 * i + index) : NULL;
  }
  if (kind == LTN_REQUEST_SUBMIT) {
    LtnFormat *output = &ltn_parcels_add(request->outputs, "out")->format;
    *output = *format;
    output->size = (LtnSize){0};
  }
  return request;
}

static void append_samples(GByteArray *samples, const LtnFrame *frame) {
  for (guint p = 0; p < ltn_format_planes(&frame->format); p++)
    for (int y = 0; y < ltn_format_plane_size(&frame->format, p).height; y++)
      g_byte_array_append(samples, frame->planes[p] + y * frame->strides[p],
                          ltn_format_row_bytes(&frame->format, p));
}

static Result draw(LtnExecutor *executor, const char *text, gboolean video, LtnBackend backend) {
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(GByteArray) samples = g_byte_array_new();
  LtnFormat format = format_of(video);
  for (int step = -2; step < FRAMES && problems->len == 0; step++) {
    LtnRequest *request = step == -1 ? ltn_request_new(LTN_REQUEST_RESET)
                                     : request_for(step < 0 ? LTN_REQUEST_LOAD : LTN_REQUEST_SUBMIT,
                                                   &format, MAX(step, 0));
    request->text = step == -2 ? g_strdup(text) : NULL;
    request->backend = backend;
    g_autoptr(LtnReply) reply = ltn_executor_call(executor, request, NULL, problems);
    if (reply && step >= 0)
      append_samples(samples, ltn_parcels_at(reply->outputs, 0)->frame);
  }
  if (problems->len > 0)
    return (Result){NULL, g_strdup(((GError *)problems->pdata[0])->message)};
  return (Result){g_steal_pointer(&samples)};
}

static void give(const Result *result) {
  guint length = result->samples ? result->samples->len : 0;
  fwrite(&length, sizeof length, 1, stdout);
  if (length)
    fwrite(result->samples->data, 1, length, stdout);
  fflush(stdout);
}

static GByteArray *take(void) {
  guint length = 0;
  gboolean begun = fread(&length, sizeof length, 1, stdin) == 1;
  GByteArray *samples = g_byte_array_set_size(g_byte_array_new(), length);
  if (!begun || (length && fread(samples->data, 1, length, stdin) != length))
    g_error("the plain pictures have stopped coming");
  return samples;
}

/* NULL if they agree. */
static char *find_fault(const Result *result, const GByteArray *plain, int *worst) {
  if (!result->samples)
    return g_strdup(result->refusal);
  if (result->samples->len != plain->len)
    return g_strdup(plain->len ? "it has another size" : "it fails when it is plain");
  guint beyond = 0;
  for (guint i = 0; i < plain->len; i++) {
    int distance = ABS(result->samples->data[i] - plain->data[i]);
    beyond += distance > LEVELS;
    *worst = MAX(*worst, distance);
  }
  double percent = 100.0 * beyond / plain->len;
  return percent > MOST_PERCENT_BEYOND
             ? g_strdup_printf("%.1f%% of its samples are off by over %d levels", percent, LEVELS)
             : NULL;
}

typedef struct {
  LtnExecutor *executor;
  gboolean gives;
  guint checked, exact, failed;
} Check;

static void check_unit(Check *check, const char *type, const char *text) {
  int worst = 0;
  gboolean failed = FALSE;
  for (int video = FALSE; video <= TRUE && check->gives; video++) {
    g_auto(Result) result = draw(check->executor, text, video, LTN_BACKEND_FRAGMENT);
    give(&result);
  }
  for (int video = FALSE; video <= TRUE && !check->gives; video++) {
    g_autoptr(GByteArray) plain = take();
    for (LtnBackend backend = LTN_BACKEND_FRAGMENT; backend <= LTN_BACKEND_COMPUTE; backend++) {
      g_auto(Result) result = draw(check->executor, text, video, backend);
      g_autofree char *fault = find_fault(&result, plain, &worst);
      if (fault)
        printf("  %s, %s, on %s: FAILED: %s\n", type, ltn_backend_name(backend),
               video ? "4:2:0" : "RGBA", fault);
      failed |= fault != NULL;
    }
  }
  check->checked++;
  check->exact += !failed && worst <= 1;
  check->failed += failed;
}

static gboolean takes_pictures(const LtnListing *listing) {
  const LtnUnit *unit = listing->unit;
  return unit && (unit->kind == LTN_UNIT_SHADER || unit->kind == LTN_UNIT_FLOW) &&
         !g_strv_contains((const char *const[]){"user", "array", NULL}, listing->family);
}

int main(int argc, char **argv) {
  if (argc < 2)
    g_error("usage: gpu-units give|compare [UNIT...]");
  g_autoptr(LtnExecutor) executor = ltn_gl_executor_new(NULL);
  g_autoptr(LtnLibrary) library = ltn_library_new();
  g_autoptr(GPtrArray) listings = ltn_library_list(library);
  Check check = {executor, g_str_equal(argv[1], "give")};
  if (!check.gives)
    puts("The picture units on both back ends, against plain fragment passes");
  for (guint i = 0; i < listings->len; i++) {
    const LtnListing *listing = listings->pdata[i];
    if (!takes_pictures(listing) ||
        (argc > 2 && !g_strv_contains((const char *const *)argv + 2, listing->type)))
      continue;
    g_autoptr(LtnFlow) flow = flow_around(listing);
    g_autofree char *text = close_flow(flow);
    check_unit(&check, listing->type, text);
  }
  if (!check.gives)
    printf("  %u units: %u within 1 level, %u within %d on all but %d%% of samples, %u failed\n",
           check.checked, check.exact, check.checked - check.exact - check.failed, LEVELS,
           MOST_PERCENT_BEYOND, check.failed);
  return check.failed > 0 || check.checked == 0;
}
