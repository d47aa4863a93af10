/* The player, on real GL, behind an executor that counts what it is asked and can be held up. */
#include "flows.h"
#include "ltn-gl-executor.h"
#include "ltn-heat.h"
#include "ltn-player.h"

#include <glib/gstdio.h>
#include <math.h>
#include <sys/stat.h>

#define UNTIL(condition)                                                                           \
  while (!(condition))                                                                             \
  g_main_context_iteration(NULL, TRUE)

G_DECLARE_FINAL_TYPE(TestCounter, test_counter, TEST, COUNTER, LtnExecutor)

struct _TestCounter {
  LtnExecutor parent;
  LtnExecutor *real;
  int loads, submits;
  int mute; /* While it is set, frames are never answered. */
  GMutex gate;
};

G_DEFINE_FINAL_TYPE(TestCounter, test_counter, LTN_TYPE_EXECUTOR)

static void count_and_pass_on(LtnExecutor *executor, LtnRequest *request) {
  TestCounter *self = TEST_COUNTER(executor);
  gboolean ignored = request->kind == LTN_REQUEST_SUBMIT && g_atomic_int_get(&self->mute);
  g_atomic_int_add(&self->loads, request->kind == LTN_REQUEST_LOAD);
  g_atomic_int_add(&self->submits, request->kind == LTN_REQUEST_SUBMIT);
  if (ignored) {
    ltn_request_free(request);
    g_main_context_wakeup(NULL);
    return;
  }
  g_mutex_locker_free(g_mutex_locker_new(&self->gate));
  ltn_executor_send(self->real, request);
  ltn_executor_deliver(executor, ltn_executor_receive(self->real, NULL));
}

static void test_counter_finalize(GObject *object) {
  g_object_unref(TEST_COUNTER(object)->real);
  g_mutex_clear(&TEST_COUNTER(object)->gate);
  G_OBJECT_CLASS(test_counter_parent_class)->finalize(object);
}

static void test_counter_class_init(TestCounterClass *class) {
  G_OBJECT_CLASS(class)->finalize = test_counter_finalize;
  LTN_EXECUTOR_CLASS(class)->send = count_and_pass_on;
}

static void test_counter_init(TestCounter *self) {
  g_mutex_init(&self->gate);
  self->real = ltn_gl_executor_new(NULL);
}

typedef struct {
  TestCounter *counter;
  LtnPlayer *player;
  LtnFlow *flow;
  int statuses;
  int written;
} Fixture;

static void on_status(Fixture *f) {
  f->statuses++;
}

static void on_written(Fixture *f, const char *id, const char *path, const GError *error) {
  g_assert_no_error(error);
  f->written++;
}

static void set_up(Fixture *f, gconstpointer unused) {
  f->counter = g_object_new(test_counter_get_type(), NULL);
  f->player = ltn_player_new(LTN_EXECUTOR(f->counter));
  g_signal_connect_swapped(f->player, "status", G_CALLBACK(on_status), f);
  g_signal_connect_swapped(f->player, "written", G_CALLBACK(on_written), f);
  f->flow = ltn_flow_new(NULL);
  ltn_flow_set(f->flow, "size", NULL, ltn_json_new_numbers((const double[]){8, 8}, 2));
  add_shader(f->flow, "flat", "", "gl_FragColor = vec4(k, float(FRAMEINDEX) / 255.0, 0.0, 1.0);",
             NULL, NULL);
  add_node(f->flow, "out", "file-sink", "flat", NULL);
}

static void tear_down(Fixture *f, gconstpointer unused) {
  g_object_unref(f->player);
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
  LtnNode *flat = ltn_flow_find(f->flow, "flat");
  ltn_player_set_playing(f->player, FALSE);
  set_key(flat, "params", "k", "0.2");
  show(f, "out");
  g_assert_cmpint(channel(f, 0), ==, 51);

  set_key(flat, "position", NULL, "[5, 5]");
  show(f, "out");
  g_assert_cmpint(f->counter->submits, ==, 1);

  set_key(flat, "params", "k", "0.4");
  show(f, "out");
  g_assert_cmpint(channel(f, 0), ==, 102);
  g_assert_cmpint(f->counter->loads, ==, 1);

  add_node(f->flow, "negative", "invert", "flat", NULL);
  show(f, "negative");
  g_assert_cmpint(channel(f, 0), ==, 153);
  g_assert_cmpint(f->counter->loads, ==, 2);
  show(f, NULL);
  g_assert_cmpint(channel(f, 0), ==, -1);
}

static const LtnView *view(Fixture *f) {
  return ltn_player_view(f->player);
}

static const LtnProblems *problems(Fixture *f) {
  return ltn_player_status(f->player)->problems;
}

static double number(Fixture *f, int x, guint index) {
  return ltn_frame_number(view(f)->watched.frame, x, 0, index);
}

static void play_some(Fixture *f) {
  gint64 index = view(f)->stamp.index;
  UNTIL(view(f)->stamp.index > index + 1);
}

/* The node "count" is one more than the frames since its feedback began. */
static void add_count(Fixture *f) {
  add_shader(f->flow, "count", "", "gl_FragColor = vec4(A.r + 1.0, 0.0, 0.0, 1.0);", "last", NULL);
  add_node(f->flow, "last", "delay", "count", NULL);
  ltn_player_set_exact(f->player, TRUE);
}

static void test_a_bad_edit_leaves_the_last_good_one_playing(Fixture *f, gconstpointer unused) {
  add_count(f);
  add_node(f->flow, "lost", "no-such-unit", "count", NULL);
  add_shader(f->flow, "typo", "", "gl_FragColor = oops;", "count", NULL);
  add_shader(f->flow, "double", "", "gl_FragColor = 2.0 * A;", "count", NULL);
  show(f, "count");
  expect_no_problems(problems(f));
  static const char *const broken[] = {"lost", "typo"};
  for (guint i = 0; i < G_N_ELEMENTS(broken); i++) {
    show(f, broken[i]);
    play_some(f);
    g_assert_cmpstr(ltn_error_place(problems(f)->pdata[0]).node, ==, broken[i]);
    g_assert_true(ltn_player_status(f->player)->running);
  }
  show(f, "double");
  UNTIL(problems(f)->len == 0);
  g_assert_cmpfloat(number(f, 0, 0), ==, 2 * (view(f)->stamp.index + 1));
}

static void test_the_old_plan_plays_during_a_trial(Fixture *f, gconstpointer unused) {
  g_autoptr(TestCounter) understudy = g_object_new(test_counter_get_type(), NULL);
  ltn_player_run_on(f->player, LTN_EXECUTOR(f->counter), LTN_EXECUTOR(understudy), FALSE);
  add_count(f);
  add_shader(f->flow, "typo", "", "gl_FragColor = oops;", "count", NULL);
  add_shader(f->flow, "minus", "", "gl_FragColor = -A;", "count", NULL);
  show(f, "count");
  ltn_player_show(f->player, f->flow, "typo");
  UNTIL(problems(f)->len > 0);
  g_assert_cmpint(f->counter->loads, ==, 1);

  g_mutex_lock(&understudy->gate);
  ltn_player_show(f->player, f->flow, "minus");
  play_some(f);
  play_some(f);
  g_assert_cmpfloat(number(f, 0, 0), >, 0);
  g_mutex_unlock(&understudy->gate);
  UNTIL(number(f, 0, 0) < 0 && problems(f)->len == 0);
  g_assert_cmpfloat(number(f, 0, 0), ==, -(view(f)->stamp.index + 1));
}

static void test_frames_in_flight_keep_their_order(Fixture *f, gconstpointer unused) {
  g_autoptr(LtnExecutor) other = ltn_gl_executor_new(NULL);
  add_count(f);
  show(f, "count");
  play_some(f);
  ltn_player_run_on(f->player, other, NULL, TRUE);
  UNTIL(view(f)->stamp.index > 3 && number(f, 0, 0) <= view(f)->stamp.index);
  double lag = (double)view(f)->stamp.index - number(f, 0, 0);
  int submits = f->counter->submits;
  play_some(f);
  g_assert_cmpfloat(view(f)->stamp.index - number(f, 0, 0), ==, lag);
  g_assert_cmpint(f->counter->submits, ==, submits);
}

static void test_steps_keep_feedback_and_seeks_do_not(Fixture *f, gconstpointer unused) {
  add_count(f);
  ltn_player_set_playing(f->player, FALSE);
  show(f, "count");
  ltn_player_step(f->player, 5);
  UNTIL(view(f)->stamp.index == 5);
  g_assert_cmpfloat(number(f, 0, 0), ==, 6);
  ltn_player_step(f->player, -1);
  UNTIL(view(f)->stamp.index == 4);
  g_assert_cmpfloat(number(f, 0, 0), ==, 1);
}

static void test_keys_follow_the_playhead(Fixture *f, gconstpointer unused) {
  LtnNode *flat = ltn_flow_find(f->flow, "flat");
  set_key(flat, "keys", "k", "[{\"time\": 0, \"value\": 0}, {\"time\": 1, \"value\": 0.6}]");
  ltn_player_set_playing(f->player, FALSE);
  show(f, "out");
  ltn_player_seek(f->player, 10);
  UNTIL(view(f)->stamp.index == 10);
  g_assert_cmpint(channel(f, 0), ==, 51);
  ltn_node_set(flat, "keys", NULL, NULL);
  set_key(flat, "params", "k", "0");
  show(f, "out");
  g_assert_cmpint(channel(f, 0), ==, 0);
}

static char *new_file(const char *name, const char *text) {
  char *path = NULL;
  g_close(g_file_open_tmp(name, &path, NULL), NULL);
  g_file_set_contents(path, text, -1, NULL);
  return path;
}

static char *add_clip(Fixture *f, const char *text) {
  char *path = new_file(NULL, text);
  ltn_node_set(add_node(f->flow, "clip", "file-source", NULL, NULL), "params", "path",
               ltn_json_new_string(path));
  return path;
}

#define CLIP "YUV4MPEG2 W1 H1 F20:1 Cmono XCOLORRANGE=FULL\nFRAME\nAFRAME\nBFRAME\nC"

static void test_a_clip_loops_or_stops(Fixture *f, gconstpointer unused) {
  g_autofree char *path = add_clip(f, CLIP);
  show(f, "clip");
  expect_no_problems(problems(f));
  g_assert_cmpstr(ltn_player_status(f->player)->clock, ==, "clip");
  for (const char *wanted = "BAB"; *wanted; wanted++)
    UNTIL(channel(f, 0) == *wanted);
  ltn_player_set_range(f->player, 0, -1, FALSE);
  UNTIL(!ltn_player_status(f->player)->playing);
  g_assert_cmpint(channel(f, 0), ==, 'C');
  g_assert_cmpint(view(f)->frames, ==, 3);

  ltn_player_seek(f->player, 1);
  UNTIL(channel(f, 0) == 'B');
  ltn_player_seek(f->player, 1000);
  UNTIL(channel(f, 0) == 'C');
  g_assert_cmpint(view(f)->stamp.index, ==, 2);
  g_remove(path);
}

/* A step is blurred over as much of the picture at any size. */
static void test_a_reduction_keeps_the_look(Fixture *f, gconstpointer unused) {
  g_autoptr(GString) text = g_string_new("P5 128 8 255 ");
  for (int i = 0; i < 128 * 8; i++)
    g_string_append_c(text, i % 128 < 64 ? 1 : -1);
  g_autofree char *path = add_clip(f, text->str);
  LtnNode *soft = add_node(f->flow, "soft", "gaussian-blur", "clip", NULL);
  ltn_player_set_playing(f->player, FALSE);
  ltn_player_set_reduction(f->player, 4);
  for (int sigma = 8; sigma <= 16; sigma += 8) {
    ltn_node_set(soft, "params", "sigma", ltn_json_new_number(sigma));
    show(f, "soft");
    g_assert_cmpint(view(f)->watched.frame->format.size.width, ==, 32);
    g_assert_cmpint(view(f)->watched.wire.size.width, ==, 128);
    for (int x = 0; x < 32; x++)
      g_assert_cmpfloat_with_epsilon(number(f, x, 0), erfc((62 - 4 * x) / (sigma * G_SQRT2)) / 2,
                                     0.02);
  }
  g_remove(path);
}

static int thumbnail(Fixture *f, const char *id) {
  const LtnFrame *frame = ltn_player_report(f->player, id).thumbnail;
  return frame ? frame->planes[0][0] : -1;
}

static void test_nodes_report(Fixture *f, gconstpointer unused) {
  g_autoptr(LtnExecutor) sketcher = ltn_gl_executor_new(NULL);
  g_autofree char *path = add_clip(f, "P5 2 1 255 AA");
  ltn_flow_set(f->flow, "size", NULL, ltn_json_new_numbers((const double[]){400, 200}, 2));
  set_key(ltn_flow_find(f->flow, "flat"), "params", "k", "0.2");
  add_node(f->flow, "negative", "invert", "flat", NULL);
  add_shader(f->flow, "typo", "", "gl_FragColor = oops;", "flat", NULL);
  add_node(f->flow, "after", "invert", "typo", NULL);
  add_node(f->flow, "webcam", "camera", NULL, NULL);
  ltn_player_sketch_on(f->player, sketcher);
  ltn_player_set_playing(f->player, FALSE);
  ltn_player_set_visible(
      f->player, (const char *[]){"flat", "negative", "typo", "after", "clip", "webcam", NULL},
      (LtnSize){40, 40});
  show(f, "negative");
  UNTIL(thumbnail(f, "negative") == 204 && ltn_player_report(f->player, "flat").group > 0);
  LtnNodeReport flat = ltn_player_report(f->player, "flat");
  g_assert_true(ltn_size_equal(flat.size, (LtnSize){400, 200}));
  g_assert_true(ltn_size_equal(flat.thumbnail->format.size, (LtnSize){40, 20}));
  g_assert_cmpuint(flat.group, ==, ltn_player_report(f->player, "negative").group);
  g_assert_cmpfloat(flat.milliseconds, >, 0);
  g_assert_cmpint(thumbnail(f, "flat"), ==, 51);
  g_assert_cmpint(thumbnail(f, "clip"), ==, 'A');
  g_assert_cmpint(thumbnail(f, "after"), ==, -1);
  g_assert_cmpint(thumbnail(f, "webcam"), ==, -1);
  const LtnProblems *side = ltn_player_status(f->player)->side_problems;
  g_assert_cmpstr(ltn_error_place(side->pdata[0]).node, ==, "typo");
  expect_no_problems(problems(f));

  set_key(ltn_flow_find(f->flow, "flat"), "params", "k", "0.4");
  show(f, "negative");
  UNTIL(thumbnail(f, "negative") == 153);

  /* What is out of sight is no longer drawn. */
  ltn_player_set_visible(f->player, (const char *[]){"negative", NULL}, (LtnSize){40, 40});
  set_key(ltn_flow_find(f->flow, "flat"), "params", "k", "0.6");
  show(f, "negative");
  UNTIL(thumbnail(f, "negative") == 102);
  g_assert_cmpint(thumbnail(f, "flat"), !=, 153);
  g_remove(path);
}

/* The clip has 20 frames a second and starts at 0.1 s, and the flow has 30. A dot is transparent.
 */
static void test_thumbnails_keep_a_source_in_time(Fixture *f, gconstpointer unused) {
  static const char *const ids[] = {"hold", "loop", "clear", "flat", NULL};
  static const struct {
    int frame;
    const char *shown;
  } moments[] = {{1, "AA."}, {4, "AAA"}, {6, "CCC"}, {8, "CA."}, {9, "CB."}, {5, "BBB"}};
  g_autoptr(LtnExecutor) sketcher = ltn_gl_executor_new(NULL);
  g_autofree char *path = new_file(NULL, CLIP);
  for (guint i = 0; i < 3; i++) {
    LtnNode *source = add_node(f->flow, ids[i], "file-source", NULL, NULL);
    ltn_node_set(source, "params", "path", ltn_json_new_string(path));
    ltn_node_set(source, "params", "end", ltn_json_new_string(ids[i]));
    set_key(source, "params", "start", "0.1");
  }
  ltn_player_sketch_on(f->player, sketcher);
  ltn_player_set_playing(f->player, FALSE);
  ltn_player_set_visible(f->player, ids, (LtnSize){8, 8});
  show(f, "flat");
  for (guint m = 0; m < G_N_ELEMENTS(moments); m++) {
    ltn_player_seek(f->player, moments[m].frame);
    UNTIL(thumbnail(f, "flat") >= 0 &&
          ltn_player_report(f->player, "flat").thumbnail->planes[0][1] == moments[m].frame);
    char shown[4] = "";
    for (guint i = 0; i < 3; i++)
      shown[i] = (char)(thumbnail(f, ids[i]) ?: '.');
    g_assert_cmpstr(shown, ==, moments[m].shown);
  }
  g_remove(path);
}

static void test_only_an_armed_sink_is_written(Fixture *f, gconstpointer unused) {
  g_autofree char *clip = add_clip(f, CLIP), *path = new_file("XXXXXX.y4m", "old");
  g_autofree char *before = NULL, *after = NULL;
  ltn_node_set(add_node(f->flow, "tape", "file-sink", "clip", NULL), "params", "path",
               ltn_json_new_string(path));
  ltn_player_set_playing(f->player, FALSE);
  show(f, "tape");
  g_file_get_contents(path, &before, NULL, NULL);
  g_assert_cmpstr(before, ==, "old");

  ltn_player_arm(f->player, "tape", TRUE);
  ltn_player_step(f->player, 2);
  UNTIL(view(f)->stamp.index == 2);
  ltn_player_arm(f->player, "tape", FALSE);
  UNTIL(f->written == 1);
  g_file_get_contents(path, &after, NULL, NULL);
  g_assert_true(g_str_has_suffix(after, "\nFRAME\nAFRAME\nBFRAME\nC"));
  g_remove(clip);
  g_remove(path);
}

static void test_an_edit_that_ends_a_take_disarms(Fixture *f, gconstpointer unused) {
  g_autofree char *clip = add_clip(f, CLIP), *path = new_file("XXXXXX.y4m", ""), *take = NULL;
  LtnNode *tape = add_node(f->flow, "tape", "file-sink", "clip", NULL);
  ltn_node_set(tape, "params", "path", ltn_json_new_string(path));
  g_autoptr(LtnFlow) before = ltn_flow_copy(f->flow);
  ltn_player_set_playing(f->player, FALSE);
  show(f, "tape");
  ltn_player_arm(f->player, "tape", TRUE);
  ltn_player_step(f->player, 2);
  UNTIL(view(f)->stamp.index == 2);
  set_key(tape, "type", NULL, "\"viewer\"");
  ltn_node_set(tape, "params", NULL, NULL);
  ltn_player_show(f->player, f->flow, "tape");
  UNTIL(f->written == 1);
  g_assert_false(ltn_player_is_armed(f->player, "tape"));

  ltn_player_show(f->player, before, "tape");
  ltn_player_seek(f->player, 1);
  UNTIL(view(f)->stamp.index == 1);
  g_file_get_contents(path, &take, NULL, NULL);
  g_assert_true(g_str_has_suffix(take, "\nFRAME\nAFRAME\nBFRAME\nC"));
  g_remove(clip);
  g_remove(path);
}

static void keep_failure(GError **kept, const char *id, const char *path, const GError *error) {
  *kept = g_error_copy(error);
}

static void test_a_pipe_without_a_reader_is_refused(Fixture *f, gconstpointer unused) {
  g_autofree char *path = new_file("XXXXXX.y4m", "");
  g_autoptr(GError) failure = NULL;
  g_remove(path);
  g_assert_no_errno(mkfifo(path, 0600));
  ltn_node_set(ltn_flow_find(f->flow, "out"), "params", "path", ltn_json_new_string(path));
  g_signal_handlers_disconnect_by_func(f->player, on_written, f);
  g_signal_connect_swapped(f->player, "written", G_CALLBACK(keep_failure), &failure);
  show(f, "out");
  ltn_player_arm(f->player, "out", TRUE);
  UNTIL(failure);
  g_assert_nonnull(strstr(failure->message, "no program reads"));
  g_assert_false(ltn_player_is_armed(f->player, "out"));
  play_some(f);
  g_remove(path);
}

static void test_embedded_files_play(Fixture *f, gconstpointer unused) {
  g_autoptr(GBytes) clip = g_bytes_new_static(CLIP, strlen(CLIP));
  f->flow->embedded = ltn_embedded_new();
  ltn_embedded_add_data(f->flow->embedded, "clip.y4m", clip);
  set_key(add_node(f->flow, "clip", "file-source", NULL, NULL), "params", "path",
          "\"embedded:clip.y4m\"");
  ltn_player_set_playing(f->player, FALSE);
  show(f, "clip");
  expect_no_problems(problems(f));
  g_assert_cmpint(channel(f, 0), ==, 'A');
}

static void test_a_frame_is_saved_at_full_size(Fixture *f, gconstpointer unused) {
  g_autofree char *path = new_file("XXXXXX.ppm", ""), *saved = NULL;
  gsize length = 0;
  set_key(ltn_flow_find(f->flow, "flat"), "params", "k", "0.2");
  ltn_player_set_playing(f->player, FALSE);
  ltn_player_set_reduction(f->player, 2);
  ltn_player_seek(f->player, 7);
  show(f, "out");
  ltn_player_save_frame(f->player, path);
  UNTIL(f->written == 1);
  g_file_get_contents(path, &saved, &length, NULL);
  g_assert_true(g_regex_match_simple("^P6\\s8 8\\s", saved, G_REGEX_RAW, 0));
  g_assert_cmpmem(saved + length - 3, 3, ((const guint8[]){51, 7, 0}), 3);
  g_remove(path);
}

static void keep_error(GError **kept, const char *id, const char *path, const GError *error) {
  *kept = g_error_copy(error);
}

static void test_a_move_ends_a_save_with_an_error(Fixture *f, gconstpointer unused) {
  g_autoptr(TestCounter) other = g_object_new(test_counter_get_type(), NULL);
  g_autofree char *path = new_file("XXXXXX.ppm", "earlier"), *kept = NULL, *saved = NULL;
  g_autoptr(GError) error = NULL;
  ltn_player_set_playing(f->player, FALSE);
  show(f, "out");
  g_atomic_int_set(&f->counter->mute, TRUE);
  ltn_player_save_frame(f->player, path);
  UNTIL(g_atomic_int_get(&f->counter->submits) == 2);

  g_signal_handlers_block_by_func(f->player, on_written, f);
  gulong keeper = g_signal_connect_swapped(f->player, "written", G_CALLBACK(keep_error), &error);
  ltn_player_run_on(f->player, LTN_EXECUTOR(other), NULL, FALSE);
  UNTIL(error);
  g_assert_nonnull(strstr(error->message, "stopped before the frame was drawn"));
  g_file_get_contents(path, &kept, NULL, NULL);
  g_assert_cmpstr(kept, ==, "earlier");

  g_signal_handler_disconnect(f->player, keeper);
  g_signal_handlers_unblock_by_func(f->player, on_written, f);
  ltn_player_save_frame(f->player, path);
  UNTIL(f->written == 1);
  g_file_get_contents(path, &saved, NULL, NULL);
  g_assert_true(g_str_has_prefix(saved, "P6"));
  g_remove(path);
}

#define ADD(path, test) g_test_add("/player/" path, Fixture, NULL, set_up, test, tear_down)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  ADD("edits-cost-what-they-must", test_edits_cost_what_they_must);
  ADD("bad-edits", test_a_bad_edit_leaves_the_last_good_one_playing);
  ADD("trial", test_the_old_plan_plays_during_a_trial);
  ADD("frames-in-flight", test_frames_in_flight_keep_their_order);
  ADD("steps-and-seeks", test_steps_keep_feedback_and_seeks_do_not);
  ADD("keys", test_keys_follow_the_playhead);
  ADD("a-clip-loops-or-stops", test_a_clip_loops_or_stops);
  ADD("reduction", test_a_reduction_keeps_the_look);
  ADD("nodes-report", test_nodes_report);
  ADD("thumbnails-in-time", test_thumbnails_keep_a_source_in_time);
  ADD("armed-sink", test_only_an_armed_sink_is_written);
  ADD("ended-take", test_an_edit_that_ends_a_take_disarms);
  ADD("unread-pipe", test_a_pipe_without_a_reader_is_refused);
  ADD("embedded", test_embedded_files_play);
  ADD("save-frame", test_a_frame_is_saved_at_full_size);
  ADD("save-frame-and-move", test_a_move_ends_a_save_with_an_error);
  return g_test_run();
}
