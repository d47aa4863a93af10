/* Measures the eight color steps on each back end, beside the transfer ceiling.
 *
 * usage: gpu-speed LATEEN FOLDER FRAMES SIZE...
 *
 * The folder holds grade.flow and its patches. With 0 frames, each measure takes a set time. */
#include "ceiling.h"
#include "flows.h"
#include "ltn-builtins.h"
#include "ltn-gl-executor.h"
#include "ltn-output.h"
#include "ltn-source.h"

#include <glib/gstdio.h>
#include <math.h>
#include <stdio.h>

enum {
  GOAL_PERCENT = 80,
  ENGINE_SECONDS = 4,
  CEILING_SECONDS = 1,
  CLIP_PIXELS = 240 * 1920 * 1080,
};

typedef struct {
  const char *program;
  char *flow_path, *patches_path, *clip_path, *result_path;
  char *text; /* Of the closed flow. */
  gint64 frames;
  gboolean software;
} Bench;

typedef struct {
  double rate, error;
  char *backend; /* The one that the executor says it used. */
} Figure;

static void require(gboolean done, GError *const *error) {
  if (!done)
    g_error("%s", (*error)->message);
}

static double seconds_since(gint64 start) {
  return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static LtnReply *receive(LtnExecutor *executor) {
  LtnReply *reply = ltn_executor_receive(executor, NULL);
  expect_no_problems(reply->problems);
  return reply;
}

static void submit(LtnExecutor *executor, const Sample *sample, gint64 index) {
  LtnRequest *request = ltn_request_new(LTN_REQUEST_SUBMIT);
  request->index = index;
  request->time = (double)index / 30;
  LtnParcel *input = ltn_parcels_add(request->inputs, "in");
  input->format = sample->format;
  input->frame = ltn_frame_ref(sample->frames[index % SAMPLE_FRAMES]);
  ltn_parcels_add(request->outputs, "out")->format = sample->format;
  ltn_executor_send(executor, request);
}

/* Keeps the executor full, as a render does, for @frames frames or else for a time. The last result
 * is checked once the clock has stopped. */
static Figure stream(LtnExecutor *executor, const Sample *sample, gint64 *next, gint64 frames) {
  gint64 first = *next, start = g_get_monotonic_time(), depth = ltn_executor_depth(executor);
  g_autoptr(LtnReply) reply = NULL;
  for (gint64 received = first;; received++) {
    while (*next - received < depth &&
           (frames ? *next - first < frames : seconds_since(start) < ENGINE_SECONDS))
      submit(executor, sample, (*next)++);
    if (received == *next)
      break;
    g_clear_pointer(&reply, ltn_reply_free);
    reply = receive(executor);
  }
  Figure figure = {(double)(*next - first) / seconds_since(start)};
  figure.error =
      reply ? sample_error(sample, *next - 1, ltn_parcels_at(reply->outputs, 0)->frame) : INFINITY;
  return figure;
}

/* Gives the name of the back end that is used. */
static char *load(LtnExecutor *executor, const Bench *bench, const Sample *sample,
                  LtnBackend backend) {
  LtnRequest *request = ltn_request_new(LTN_REQUEST_LOAD);
  request->text = g_strdup(bench->text);
  request->backend = backend;
  ltn_parcels_add(request->inputs, "in")->format = sample->format;
  ltn_executor_send(executor, request);
  g_autoptr(LtnReply) loaded = receive(executor);
  return g_strdup(loaded->backend);
}

static Figure from_memory(const Bench *bench, const Sample *sample, LtnBackend backend) {
  g_autoptr(LtnExecutor) executor = ltn_gl_executor_new(NULL);
  char *used = load(executor, bench, sample, backend);
  gint64 next = 0;
  /* The first frames compile, allocate and tune. */
  Figure warming = stream(executor, sample, &next, bench->frames ? 2 : 60);
  Figure figure = stream(executor, sample, &next, bench->frames);
  figure.error = MAX(figure.error, warming.error);
  figure.backend = used;
  return figure;
}

static void write_clip(const char *path, const Sample *sample, gint64 frames) {
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnOutput) output = ltn_output_open(path, FALSE, NULL, &error);
  g_autofree char *header = g_strdup_printf("YUV4MPEG2 W%d H%d F30:1 Ip A1:1 C420jpeg\n",
                                            sample->format.size.width, sample->format.size.height);
  require(output && ltn_output_write(output, header, strlen(header), &error), &error);
  for (gint64 i = 0; i < frames; i++)
    require(ltn_output_write(output, "FRAME\n", strlen("FRAME\n"), &error) &&
                ltn_output_write_frame(output, sample->frames[i % SAMPLE_FRAMES], &error),
            &error);
  require(ltn_output_close(output, &error) && ltn_output_commit(output, &error), &error);
}

/* Gives the seconds from its start to its exit. */
static double render(const Bench *bench, LtnBackend backend, gint64 frames, const char *output) {
  g_autofree char *range = g_strdup_printf("0:%" G_GINT64_FORMAT, frames);
  g_autoptr(GError) error = NULL;
  gint64 start = g_get_monotonic_time();
  g_autoptr(GSubprocess) child =
      g_subprocess_new(G_SUBPROCESS_FLAGS_NONE, &error, bench->program, "run", bench->flow_path,
                       "-i", bench->clip_path, "-o", output, "--frames", range, "--backend",
                       ltn_backend_name(backend), NULL);
  require(child && g_subprocess_wait_check(child, NULL, &error), &error);
  return seconds_since(start);
}

static double error_of_file(const char *path, const Sample *sample, gint64 frames) {
  g_auto(LtnSettings) settings = {0};
  ltn_settings_init(&settings, ltn_builtin_unit("file-source"));
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnSource) source = ltn_source_open(path, &settings, (LtnRatio){30, 1}, NULL, &error);
  double worst = 0;
  for (gint64 i = 0; i < frames; i++) {
    g_autoptr(LtnFrame) frame = NULL;
    require(source && ltn_source_read(source, &frame, &(LtnStamp){0}, &error), &error);
    double off = frame ? sample_error(sample, i, frame) : INFINITY;
    worst = MAX(worst, off);
  }
  return worst;
}

/* The run that is checked also warms the caches. */
static Figure from_file(const Bench *bench, const Sample *sample, LtnBackend backend,
                        gint64 frames) {
  gint64 few = MIN(frames, SAMPLE_FRAMES + 1);
  render(bench, backend, few, bench->result_path);
  double error = error_of_file(bench->result_path, sample, few);
  g_unlink(bench->result_path);
  return (Figure){(double)frames / render(bench, backend, frames, "/dev/null"), error};
}

/* FALSE if it is wrong. */
static gboolean print_figure(const char *backend, const char *how, Figure figure, double ceiling) {
  printf("  %-10s%-38s%8.1f fps", backend, how, figure.rate);
  if (ceiling > 0)
    printf("%6.1f%% of the ceiling", 100 * figure.rate / ceiling);
  printf("   off by at most %.2f levels%s\n", figure.error, figure.error <= 1 ? "" : ": WRONG");
  return figure.error <= 1;
}

static gboolean judge(const Bench *bench, double best, double ceiling) {
  gboolean met = 100 * best >= GOAL_PERCENT * ceiling;
  if (ceiling == 0)
    puts("  There is no ceiling, since the driver has no persistent buffers.");
  else
    printf("  The better back end, from memory: %.1f%% of the ceiling; goal %d%%: %s\n",
           100 * best / ceiling, GOAL_PERCENT,
           bench->software ? "it applies only to a GPU, and this draws on the CPU"
           : met           ? "met"
                           : "MISSED");
  return met || bench->software;
}

static double print_ceiling(const Bench *bench, const Sample *sample, gboolean copies) {
  const char *way = NULL;
  double rate = measure_ceiling(sample, (Stint){bench->frames, CEILING_SECONDS, copies}, &way);
  LtnSize size = sample->format.size;
  if (rate > 0)
    printf("  %-48s%8.1f fps, %.2f GB/s each way, %s\n",
           copies ? "the transfer ceiling" : "the same for frames that are in a GL buffer", rate,
           rate * size.width * size.height * 1.5e-9, way);
  return rate;
}

static void print_choice(const Bench *bench, const Sample *sample) {
  g_autoptr(LtnExecutor) executor = ltn_gl_executor_new(NULL);
  g_autofree char *backend = load(executor, bench, sample, LTN_BACKEND_AUTO);
  printf("  `auto` takes the %s back end.\n", backend);
}

static gboolean measure_size(const Bench *bench, LtnSize size) {
  printf("Eight color steps on %dx%d 4:2:0, checked against float64 maths\n", size.width,
         size.height);
  g_auto(Sample) sample = {0};
  sample_init(&sample, bench->patches_path, size);
  double ceiling = print_ceiling(bench, &sample, TRUE), best = 0;
  print_ceiling(bench, &sample, FALSE);
  gint64 frames = bench->frames ?: CLIP_PIXELS / (size.width * size.height);
  g_autofree char *how = g_strdup_printf("a file of %d frames, start to exit", (int)frames);
  write_clip(bench->clip_path, &sample, frames);
  gboolean right = TRUE;
  for (LtnBackend backend = LTN_BACKEND_FRAGMENT; backend <= LTN_BACKEND_COMPUTE; backend++) {
    Figure engine = from_memory(bench, &sample, backend);
    g_autofree char *name = engine.backend;
    right &= print_figure(name, "from memory", engine, ceiling);
    right &= print_figure(name, how, from_file(bench, &sample, backend, frames), ceiling);
    best = MAX(best, engine.rate);
  }
  g_unlink(bench->clip_path);
  print_choice(bench, &sample);
  return judge(bench, best, ceiling) && right;
}

/* Y4M takes a lower frame for BT.601, and the ceiling packs rows into texels of four bytes. */
static LtnSize parse_size(const char *text) {
  char *rest;
  LtnSize size = {(int)g_ascii_strtoll(text, &rest, 10)};
  size.height = *rest == 'x' ? (int)g_ascii_strtoll(rest + 1, NULL, 10) : 0;
  if (size.width <= 0 || size.width % 4 || size.height < 720 || size.height % 2) {
    fprintf(stderr, "'%s' is not WxH, with a multiple of 4 and an even height from 720\n", text);
    exit(2);
  }
  return size;
}

int main(int argc, char **argv) {
  gint64 frames = 0;
  if (argc < 5 || !g_ascii_string_to_signed(argv[3], 10, 0, G_MAXINT, &frames, NULL)) {
    fputs("usage: gpu-speed LATEEN FOLDER FRAMES SIZE...\n", stderr);
    return 2;
  }
  setvbuf(stdout, NULL, _IOLBF, 0);
  g_autofree char *flow_path = g_build_filename(argv[2], "grade.flow", NULL);
  g_autofree char *patches_path = g_build_filename(argv[2], "patches", NULL);
  g_autofree char *clip_path = g_build_filename(argv[2], "clip.y4m", NULL);
  g_autofree char *result_path = g_build_filename(argv[2], "result.y4m", NULL);
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnFlow) flow = ltn_flow_load(flow_path, &error);
  g_autoptr(GPtrArray) devices = flow ? ltn_gl_list_devices(&error) : NULL;
  if (!devices)
    g_error("%s", error->message);
  g_autofree char *text = close_flow(flow);
  gboolean software = ((const LtnGlDevice *)devices->pdata[0])->software;
  Bench bench = {argv[1], flow_path, patches_path, clip_path, result_path, text, frames, software};
  gboolean met = TRUE;
  for (int i = 4; i < argc; i++)
    met &= measure_size(&bench, parse_size(argv[i]));
  return !met;
}
