/* liblateen, through its header alone. */
#include <lateen.h>

#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <glib/gstdio.h>
#include <locale.h>
#include <signal.h>

enum {
  WIDTH = 5,
  HEIGHT = 3,
};

static _Thread_local GError *error;

#define assert_ok(call)                                                                            \
  G_STMT_START {                                                                                   \
    gboolean done = !!(call);                                                                      \
    g_assert_no_error(error);                                                                      \
    g_assert_true(done);                                                                           \
  }                                                                                                \
  G_STMT_END

static void assert_refused(gboolean done, GQuark domain, int code, const char *words) {
  g_assert_false(done);
  g_assert_error(error, domain, code);
  if (!strstr(error->message, words))
    g_error("'%s' is not in: %s", words, error->message);
  g_clear_error(&error);
}

#define assert_fails(call, code, words) assert_refused(!!(call), LATEEN_ERROR, code, words)
#define assert_cancelled(call) assert_refused(!!(call), G_IO_ERROR, G_IO_ERROR_CANCELLED, "")

/* A source `in`, and `in * gain + TIME * drift` into a sink `out`. */
#define SCALE_NODE                                                                                 \
  "{\"id\": \"scale\", \"type\": \"./scale.fs\", \"inputs\": {\"in\": \"in\"}, \"source\": "       \
  "\"uniform sampler2D a; uniform float gain = 1.0; uniform float drift = 0.0;"                    \
  "void main() { gl_FragColor = texelFetch(a, ivec2(gl_FragCoord.xy), 0) * gain + "                \
  "TIME * drift; }\""
#define SOURCE(id) "{\"id\": \"" id "\", \"type\": \"file-source\"}, "
#define SINK(id, from)                                                                             \
  ", {\"id\": \"" id "\", \"type\": \"file-sink\", \"inputs\": {\"in\": \"" from "\"}}"
#define FLOW(nodes) "{\"lateen\": 1, \"nodes\": [" nodes "]}"

static LateenFlow *with_ports(LateenFlow *flow, int channels, LateenSample sample) {
  assert_ok(flow);
  assert_ok(lateen_flow_add_input(flow, "in", &error));
  assert_ok(lateen_flow_add_output(flow, "out", channels, sample, &error));
  return flow;
}

static LateenFlow *new_filter(const char *chain) {
  return with_ports(lateen_flow_new_from_chain(chain, &error), 1, LATEEN_SAMPLE_UINT8);
}

static LateenFlow *new_numeric(const char *text) {
  return with_ports(lateen_flow_new_from_text(text, &error), 1, LATEEN_SAMPLE_ARRAY);
}

static LateenFrame *new_frame(int channels, LateenSample sample, const void *data, gsize size,
                              gsize stride) {
  g_autoptr(GBytes) bytes = g_bytes_new(data, size);
  LateenFrame *frame = lateen_frame_new(WIDTH, HEIGHT, channels, sample, bytes, stride, &error);
  assert_ok(frame);
  return frame;
}

static gboolean push_gray(LateenFlow *flow, const char *node, guint8 gray) {
  guint8 data[WIDTH * HEIGHT];
  memset(data, gray, sizeof data);
  g_autoptr(LateenFrame) frame = new_frame(1, LATEEN_SAMPLE_UINT8, data, sizeof data, 0);
  return lateen_flow_push(flow, node, frame, &error);
}

static gboolean push_number(LateenFlow *flow, const char *node, float number) {
  float data[WIDTH * HEIGHT];
  for (guint i = 0; i < G_N_ELEMENTS(data); i++)
    data[i] = number;
  g_autoptr(LateenFrame) frame = new_frame(1, LATEEN_SAMPLE_ARRAY, data, sizeof data, 0);
  return lateen_flow_push(flow, node, frame, &error);
}

static double sample_at(LateenFrame *frame, int index) {
  g_autoptr(GBytes) bytes = lateen_frame_to_bytes(frame);
  const void *data = g_bytes_get_data(bytes, NULL);
  LateenSample sample = lateen_frame_get_sample(frame);
  return sample == LATEEN_SAMPLE_UINT8    ? ((const guint8 *)data)[index]
         : sample == LATEEN_SAMPLE_UINT16 ? ((const guint16 *)data)[index]
                                          : (double)((const float *)data)[index];
}

static void assert_pulls(LateenFlow *flow, double expected) {
  g_autoptr(LateenFrame) frame = lateen_flow_pull(flow, "out", &error);
  assert_ok(frame);
  g_assert_cmpfloat_with_epsilon(sample_at(frame, 0), expected, 1e-4);
}

static void assert_ends(LateenFlow *flow) {
  g_assert_null(lateen_flow_pull(flow, "out", &error));
  assert_ok(lateen_flow_finish(flow, &error));
}

/* Padded rows of each type go in, and the other types come out. The last row has no padding. */
static void test_formats(void) {
  static const double whites[] = {255, 65535, 1};
  static const gsize sizes[] = {1, 2, 4};
  for (LateenSample from = 0; from <= LATEEN_SAMPLE_FLOAT; from++) {
    LateenSample to = (from + 1) % 3;
    int across = WIDTH * 3 + 2, count = across * HEIGHT - 2;
    g_autofree void *data = g_malloc_n(count, sizes[from]);
    for (int i = 0; i < count; i++)
      if (from == LATEEN_SAMPLE_UINT8)
        ((guint8 *)data)[i] = 5 * i;
      else if (from == LATEEN_SAMPLE_UINT16)
        ((guint16 *)data)[i] = 5 * 257 * i;
      else
        ((float *)data)[i] = 5.0F * i / 255;
    g_autoptr(LateenFrame) in = new_frame(3, from, data, count * sizes[from], across * sizes[from]);
    LateenFlow *flow = with_ports(lateen_flow_new_from_chain("invert", &error), 4, to);
    assert_ok(lateen_flow_start(flow, NULL, &error));
    assert_ok(lateen_flow_push(flow, "in", in, &error));
    g_autoptr(LateenFrame) out = lateen_flow_pull(flow, "out", &error);
    assert_ok(out && lateen_flow_finish(flow, &error));
    g_object_unref(flow);

    g_assert_cmpint(lateen_frame_get_width(out), ==, WIDTH);
    g_assert_cmpint(lateen_frame_get_height(out), ==, HEIGHT);
    g_assert_cmpint(lateen_frame_get_channels(out), ==, 4);
    g_assert_cmpint(lateen_frame_get_sample(out), ==, to);
    for (int i = 0; i < WIDTH * HEIGHT * 4; i++) {
      int pixel = i / 4, place = pixel / WIDTH * across + pixel % WIDTH * 3 + i % 4;
      double expected = i % 4 == 3 ? 1 : 1 - 5.0 * place / 255;
      g_assert_cmpfloat_with_epsilon(sample_at(out, i) / whites[to], expected, 2e-5);
    }
  }
}

/* The server `local` is the `lateen` on the PATH, which does not inherit a test's own folders. */
static void prepare_for_workers(void) {
  g_setenv("PATH", PROGRAMS, TRUE);
  g_setenv("XDG_RUNTIME_DIR", g_get_user_runtime_dir(), TRUE);
  g_assert_no_errno(g_mkdir_with_parents(g_get_user_runtime_dir(), 0700));
}

/* Everything is pushed before anything is pulled, so each value must wait for its own frame. */
static void test_changes(gconstpointer server) {
  prepare_for_workers();
  g_autoptr(LateenFlow) flow = new_numeric(
      FLOW(SOURCE("in") SCALE_NODE
           ", \"keys\": {\"gain\": [{\"time\": 0, \"value\": 7}]}}" SINK("out", "scale")));
  lateen_flow_set_servers(flow, (const char *const[]){server, server, NULL});
  assert_ok(lateen_flow_set(flow, "rate", "4", &error));
  assert_ok(lateen_flow_start(flow, NULL, &error));
  assert_ok(push_number(flow, "in", -100));
  assert_ok(lateen_flow_set(flow, "scale.gain", "1", &error));
  assert_ok(push_number(flow, "in", -100));
  assert_ok(lateen_flow_set(flow, "scale.gain", "2", &error));
  assert_ok(lateen_flow_set(flow, "scale.drift", "8", &error));
  assert_fails(lateen_flow_set(flow, "rate", "5", &error), LATEEN_ERROR_STATE, "keyframes");
  assert_ok(push_number(flow, "in", -100));
  assert_ok(push_number(flow, "in", 3));
  assert_ok(lateen_flow_set(flow, "scale.drift", "0", &error));
  assert_ok(push_number(flow, "in", 3));
  static const double expected[] = {-700, -100, -200 + 8 * 0.5, 6 + 8 * 0.75, 6};
  for (guint i = 0; i < G_N_ELEMENTS(expected); i++)
    assert_pulls(flow, expected[i]);
  assert_ok(lateen_flow_push(flow, "in", NULL, &error));
  assert_ends(flow);
}

static void test_two_inputs(void) {
  g_autoptr(LateenFlow) flow = new_numeric(FLOW(SOURCE("in") SOURCE(
      "other") "{\"id\": \"sum\", \"type\": \"./sum.fs\", \"inputs\": {\"a\": "
               "\"in\", \"b\": \"other\"}, \"source\": \"uniform sampler2D a, b;"
               "void main() { gl_FragColor = texture(a, vec2(0.5)) + "
               "texture(b, vec2(0.5)); }\"}" SINK("out", "sum")));
  assert_ok(lateen_flow_add_input(flow, "other", &error));
  assert_ok(lateen_flow_start(flow, NULL, &error));
  for (int i = 1; i <= 3; i++) {
    assert_ok(push_number(flow, "in", i));
    assert_fails(lateen_flow_pull(flow, "out", &error), LATEEN_ERROR_STATE, "'other' has no frame");
    assert_ok(push_number(flow, "other", 10 * i));
    assert_pulls(flow, 11 * i);
  }
  assert_ok(lateen_flow_push(flow, "other", NULL, &error));
  assert_ok(push_number(flow, "in", 4));
  assert_pulls(flow, 34);
  assert_ok(lateen_flow_finish(flow, &error));
}

static void test_reduce_and_range(void) {
  g_autoptr(LateenFlow) flow = new_numeric(
      FLOW(SOURCE("in") "{\"id\": \"all\", \"type\": \"reduce\", \"params\": {\"op\": \"sum\"}, "
                        "\"inputs\": {\"in\": \"in\"}}" SINK("out", "all")));
  assert_ok(lateen_flow_set_range(flow, 2, 20, &error));
  assert_ok(lateen_flow_start(flow, NULL, &error));
  for (int i = 0; i < 40; i++)
    assert_ok(push_number(flow, "in", i));
  assert_pulls(flow, 189);
  assert_ends(flow);
}

static void test_never_hangs(void) {
  g_autoptr(LateenFlow) flow = new_filter("invert");
  assert_ok(lateen_flow_start(flow, NULL, &error));
  assert_fails(lateen_flow_pull(flow, "out", &error), LATEEN_ERROR_STATE, "'in' has no frame");
  int pushed = 0;
  while (push_gray(flow, "in", pushed))
    g_assert_cmpint(++pushed, <, 100);
  assert_fails(FALSE, LATEEN_ERROR_STATE, "'out' holds 8 frames");
  g_assert_cmpint(pushed, >=, 16);
  for (int i = 0; i < pushed; i++)
    assert_pulls(flow, 255 - i);
  assert_fails(lateen_flow_pull(flow, "out", &error), LATEEN_ERROR_STATE, "'in' has no frame");
  for (int i = 0; i < 16; i++)
    assert_ok(push_gray(flow, "in", i));
  assert_ok(lateen_flow_finish(flow, &error));
}

static void test_bad_frames(void) {
  static const guint32 words[64];
  g_autoptr(GBytes) data = g_bytes_new_static(words, sizeof words);
  g_autoptr(GBytes) odd = g_bytes_new_from_bytes(data, 1, 100);
  const LateenSample word = LATEEN_SAMPLE_UINT16;
  const int invalid = LATEEN_ERROR_INVALID;
  assert_fails(lateen_frame_new(0, 1, 1, word, data, 0, &error), invalid, "no pixels");
  assert_fails(lateen_frame_new(2, -1, 1, word, data, 0, &error), invalid, "no pixels");
  assert_fails(lateen_frame_new(G_MAXINT, 9, 1, word, data, 0, &error), LATEEN_ERROR_LIMIT,
               "large");
  assert_fails(lateen_frame_new(1, 1, 5, word, data, 0, &error), invalid, "1 to 4 channels");
  assert_fails(lateen_frame_new(1, 1, 1, 4, data, 0, &error), invalid, "LateenSample");
  assert_fails(lateen_frame_new(4, 2, 1, word, data, 6, &error), invalid, "stride");
  assert_fails(lateen_frame_new(4, 2, 1, word, data, 9, &error), invalid, "stride");
  assert_fails(lateen_frame_new(4, 3, 1, word, data, G_MAXSIZE - 1, &error), invalid, "stride");
  assert_fails(lateen_frame_new(4, 2, 1, word, data, 250, &error), invalid, "needs 258 bytes");
  assert_fails(lateen_frame_new(4, 2, 1, word, odd, 0, &error), invalid, "aligned");

  g_autoptr(LateenFlow) flow = new_filter("invert");
  g_autoptr(LateenFrame) empty = g_object_new(LATEEN_TYPE_FRAME, NULL);
  assert_ok(lateen_flow_start(flow, NULL, &error));
  assert_fails(lateen_flow_push(flow, "in", empty, &error), invalid, "no pixels");
  assert_ok(push_gray(flow, "in", 5));
  assert_fails(push_number(flow, "in", 1), invalid, "takes frames of 5x3 gray 8-bit");
  assert_ok(lateen_flow_push(flow, "in", NULL, &error));
  assert_fails(push_gray(flow, "in", 6), LATEEN_ERROR_STATE, "ended");
  assert_pulls(flow, 250);
  assert_ends(flow);
}

static void test_bad_calls(void) {
  const int invalid = LATEEN_ERROR_INVALID, state = LATEEN_ERROR_STATE;
  assert_fails(lateen_flow_new_from_file("/none/a.flow", &error), LATEEN_ERROR_IO, "/none/a.flow");
  assert_fails(lateen_flow_new_from_text("{\n[", &error), invalid, "line 2");
  assert_fails(lateen_flow_new_from_chain("invret", &error), invalid, "'invert'");
  assert_fails(lateen_flow_new_from_chain("invert ! '", &error), invalid, "chain");
  g_autoptr(LateenFlow) flow = new_filter("exposure");
  assert_fails(lateen_flow_set(flow, "exposure.stop", "1", &error), invalid, "'stops'");
  assert_fails(lateen_flow_set(flow, "exposure.stops", "1e9", &error), invalid, "stops");
  assert_fails(lateen_flow_set(flow, "stops", "1", &error), invalid, "NODE.PARAM");
  assert_fails(lateen_flow_set(flow, "size", "wide", &error), invalid, "WxH");
  assert_fails(lateen_flow_set_range(flow, 3, 3, &error), invalid, "range");
  assert_fails(lateen_flow_add_input(flow, "exposure", &error), invalid, "only a source");
  assert_fails(lateen_flow_add_output(flow, "in", 1, 0, &error), invalid, "only a sink");
  assert_fails(lateen_flow_add_output(flow, "owt", 1, 0, &error), invalid, "'out'");
  assert_fails(push_gray(flow, "in", 0), state, "not running");
  assert_fails(lateen_flow_finish(flow, &error), state, "not running");
  assert_fails(lateen_flow_run(flow, NULL, &error), invalid, "no frame was pushed");

  assert_ok(lateen_flow_start(flow, NULL, &error));
  assert_fails(lateen_flow_start(flow, NULL, &error), state, "is running");
  assert_fails(lateen_flow_add_input(flow, "in", &error), state, "is running");
  assert_fails(push_gray(flow, "out", 0), invalid, "not added as an input");
  assert_fails(lateen_flow_pull(flow, "in", &error), invalid, "not added as an output");
  assert_ok(push_gray(flow, "in", 77));
  assert_pulls(flow, 77);
  assert_ok(lateen_flow_finish(flow, &error));

  lateen_flow_set_device(flow, "no such");
  assert_ok(lateen_flow_start(flow, NULL, &error));
  assert_ok(push_gray(flow, "in", 0));
  assert_fails(lateen_flow_pull(flow, "out", &error), LATEEN_ERROR_DEVICE, "no device 'no such'");
  assert_fails(lateen_flow_finish(flow, &error), LATEEN_ERROR_DEVICE, "no device 'no such'");
}

typedef struct {
  GThread *thread;
  GCancellable *cancellable;
  gint64 done, total;
  char *warning;
} Heard;

static void on_progress(LateenFlow *flow, gint64 done, gint64 total, Heard *heard) {
  g_assert_true(g_thread_self() == heard->thread);
  g_assert_cmpint(done, >, heard->done);
  assert_fails(lateen_flow_finish(flow, &error), LATEEN_ERROR_STATE, "handler");
  heard->done = done;
  heard->total = total;
  g_cancellable_cancel(heard->cancellable);
}

static void on_warning(LateenFlow *flow, const char *message, Heard *heard) {
  g_assert_true(g_thread_self() == heard->thread);
  heard->warning = g_strdup(message);
}

static LateenFlow *new_card(const char *path, gint64 end, Heard *heard) {
  LateenFlow *flow = lateen_flow_new_from_chain("test-card", &error);
  assert_ok(flow && lateen_flow_set(flow, "size", "16x8", &error) &&
            lateen_flow_set(flow, "out.path", path, &error) &&
            lateen_flow_set_range(flow, 0, end, &error));
  heard->thread = g_thread_self();
  g_signal_connect(flow, "progress", G_CALLBACK(on_progress), heard);
  return flow;
}

static char *new_path(const char *name) {
  g_assert_no_errno(g_mkdir_with_parents(g_get_user_data_dir(), 0700));
  return g_build_filename(g_get_user_data_dir(), name, NULL);
}

static void test_files(void) {
  g_autofree char *path = new_path("card.y4m");
  Heard heard = {0};
  g_autoptr(LateenFlow) writer = new_card(path, 6, &heard);
  assert_ok(lateen_flow_set(writer, "rate", "8", &error) && lateen_flow_run(writer, NULL, &error));
  g_assert_cmpint(heard.done, ==, 6);
  g_assert_cmpint(heard.total, ==, 6);

  g_autoptr(LateenFlow) reader = new_filter("invert");
  g_signal_connect(reader, "warning", G_CALLBACK(on_warning), &heard);
  assert_ok(lateen_flow_set(reader, "in.path", path, &error) &&
            lateen_flow_set_range(reader, 3, 9, &error) && lateen_flow_start(reader, NULL, &error));
  assert_fails(push_gray(reader, "in", 0), LATEEN_ERROR_INVALID, "not added");
  for (int i = 3; i < 6; i++) {
    g_autoptr(LateenFrame) frame = lateen_flow_pull(reader, "out", &error);
    assert_ok(frame);
    g_assert_cmpfloat(lateen_frame_get_time(frame), ==, i / 8.0);
  }
  assert_ends(reader);
  g_assert_cmpstr(heard.warning, ==, "node 'in' has only 6 frames");
  g_free(heard.warning);
}

static void test_cancel(void) {
  g_autofree char *path = new_path("endless.y4m");
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  Heard heard = {.cancellable = cancellable};
  g_autoptr(LateenFlow) endless = new_card(path, G_MAXINT, &heard);
  assert_cancelled(lateen_flow_run(endless, cancellable, &error));
  g_assert_cmpint(heard.done, >, 0);
  g_autoptr(GDir) folder = g_dir_open(g_get_user_data_dir(), 0, NULL);
  g_assert_null(g_dir_read_name(folder));

  g_autoptr(LateenFlow) flow = new_filter("invert");
  assert_ok(lateen_flow_start(flow, cancellable, &error));
  assert_cancelled(push_gray(flow, "in", 0));
  assert_cancelled(lateen_flow_finish(flow, &error));
  g_cancellable_reset(cancellable);
  assert_ok(lateen_flow_start(flow, cancellable, &error));
  assert_ok(push_gray(flow, "in", 1) && push_gray(flow, "in", 2));
  assert_pulls(flow, 254);
  g_cancellable_cancel(cancellable);
  assert_cancelled(lateen_flow_pull(flow, "out", &error));
  assert_cancelled(lateen_flow_finish(flow, &error));
}

static guint count_entries(const char *path) {
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  guint count = 0;
  while (g_dir_read_name(folder))
    count++;
  return count;
}

/* Each round leaves its flow at a later point: unstarted, waiting, blocked, or finished. */
static gpointer use_flows(gpointer unused) {
  for (int round = 0; round < 4; round++) {
    g_autoptr(LateenFlow) flow = new_filter("invert");
    if (round > 0)
      assert_ok(lateen_flow_start(flow, NULL, &error));
    for (int i = 0; round > 1 && i < 16; i++)
      assert_ok(push_gray(flow, "in", round));
    if (round > 2) {
      assert_pulls(flow, 255 - round);
      assert_ok(lateen_flow_finish(flow, &error));
    }
  }
  return NULL;
}

static void test_many(void) {
  use_flows(NULL);
  guint descriptors = count_entries("/proc/self/fd"), threads = count_entries("/proc/self/task");
  GThread *other = g_thread_new("other", use_flows, NULL);
  use_flows(NULL);
  g_thread_join(other);
  g_assert_cmpuint(count_entries("/proc/self/fd"), ==, descriptors);
  /* A thread that has been joined is still listed for a moment. */
  for (int tries = 0; count_entries("/proc/self/task") > threads; tries++) {
    g_assert_cmpint(tries, <, 6000);
    g_usleep(10000);
  }
}

static EGLContext make_own_context(void) {
  EGLDisplay display =
      eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
  g_assert_true(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
  EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
  g_assert_true(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
  return context;
}

static gboolean must_not_run(gpointer unused) {
  g_test_fail_printf("the program's main context was iterated");
  return G_SOURCE_CONTINUE;
}

static void test_host(void) {
  EGLContext context = make_own_context();
  glPixelStorei(GL_UNPACK_ALIGNMENT, 8);
  g_assert_nonnull(setlocale(LC_ALL, "C.UTF-8"));
  guint idle = g_idle_add(must_not_run, NULL);
  signal(SIGPIPE, SIG_DFL);
  g_assert_null(g_getenv("SVT_LOG"));
  int ends[2];
  g_assert_no_errno(pipe(ends));
  g_autofree char *path = g_strdup_printf("/dev/fd/%d", ends[1]);
  g_autoptr(LateenFlow) flow = new_filter("invert");
  assert_ok(lateen_flow_set(flow, "out.path", path, &error) &&
            lateen_flow_start(flow, NULL, &error) && push_gray(flow, "in", 0));
  char first = 0;
  g_assert_cmpint(read(ends[0], &first, 1), ==, 1);
  close(ends[0]);
  while (push_gray(flow, "in", 0))
    continue;
  assert_fails(FALSE, LATEEN_ERROR_IO, path);
  g_clear_object(&flow);

  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  g_assert_false(sigismember(&blocked, SIGPIPE));
  g_assert_true(signal(SIGPIPE, SIG_DFL) == SIG_DFL);
  g_assert_cmpstr(setlocale(LC_ALL, NULL), ==, "C.UTF-8");
  g_assert_true(g_source_remove(idle));
  GLint alignment = 0;
  glGetIntegerv(GL_UNPACK_ALIGNMENT, &alignment);
  g_assert_cmpint(alignment, ==, 8);
  g_assert_true(eglGetCurrentContext() == context);
  EGLDisplay display = eglGetCurrentDisplay();
  g_assert_true(eglReleaseThread() && eglDestroyContext(display, context));
  close(ends[1]);
}

int main(int argc, char **argv) {
  g_setenv("MESA_SHADER_CACHE_DISABLE", "true", TRUE);
  g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func("/library/formats", test_formats);
  g_test_add_data_func("/library/changes/here", NULL, test_changes);
  g_test_add_data_func("/library/changes/workers", "local", test_changes);
  g_test_add_func("/library/two-inputs", test_two_inputs);
  g_test_add_func("/library/reduce-and-range", test_reduce_and_range);
  g_test_add_func("/library/never-hangs", test_never_hangs);
  g_test_add_func("/library/bad-frames", test_bad_frames);
  g_test_add_func("/library/bad-calls", test_bad_calls);
  g_test_add_func("/library/files", test_files);
  g_test_add_func("/library/cancel", test_cancel);
  g_test_add_func("/library/many", test_many);
  g_test_add_func("/library/host", test_host);
  return g_test_run();
}
