/* What the command line cannot show of sources and sinks: seeking about, and being interrupted. */
#include "ltn-builtins.h"
#include "ltn-pixels.h"
#include "ltn-sink.h"
#include "ltn-turn.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  FRAMES = 130
};

static const LtnRatio rate = {25, 1};

static char *scratch(const char *name) {
  g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
  return g_build_filename(g_get_user_cache_dir(), name, NULL);
}

static LtnSource *open_source(const char *path, const LtnMediaContext *context, GError **error) {
  g_auto(LtnSettings) settings;
  ltn_settings_init(&settings, ltn_builtin_unit("file-source"));
  return ltn_source_open(path, &settings, rate, context, error);
}

static LtnSink *open_sink(const char *path, const LtnMediaContext *context, GError **error) {
  g_auto(LtnSettings) settings;
  ltn_settings_init(&settings, ltn_builtin_unit("file-sink"));
  LtnSize size = {1920, 1080};
  LtnSinkInput input = {.wire = {size, 4, FALSE, ltn_format_packed(size, 4, 8)},
                        .moving = TRUE,
                        .frames = -1,
                        .rate = rate,
                        .tick = {rate.den, rate.num}};
  return ltn_sink_open(path, &settings, &input, context, error);
}

/* @recipe is a file name, a space, and options for ffmpeg. */
static char *make_clip(const char *recipe) {
  g_auto(GStrv) parts = g_strsplit(recipe, " ", 2);
  char *path = scratch(parts[0]);
  g_autofree char *quoted = g_shell_quote(path);
  g_autofree char *command =
      g_strdup_printf("ffmpeg -v error -f lavfi -i testsrc2=size=96x64:rate=25 -frames:v %d %s %s",
                      FRAMES, parts[1], quoted);
  int status;
  g_assert_true(g_spawn_command_line_sync(command, NULL, NULL, &status, NULL));
  g_assert_cmpint(status, ==, 0);
  return path;
}

/* The next frame's stamp and first plane, as text; or NULL at the end. */
static char *read_digest(LtnSource *source) {
  g_autoptr(LtnFrame) frame = NULL;
  g_autoptr(GError) error = NULL;
  LtnStamp stamp;
  ltn_source_read(source, &frame, &stamp, &error);
  g_assert_no_error(error);
  if (!frame)
    return NULL;
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
  for (int y = 0; y < frame->format.size.height; y++)
    g_checksum_update(sum, ltn_frame_row(frame, 0, y), ltn_format_row_bytes(&frame->format, 0));
  return g_strdup_printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s", stamp.index, stamp.ticks,
                         g_checksum_get_string(sum));
}

static void forbid_warning(const char *message, gpointer data) {
  g_assert_cmpstr(message, ==, NULL);
}

static void test_seek(gconstpointer recipe) {
  g_autofree char *path = make_clip(recipe);
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnSource) source =
      open_source(path, &(LtnMediaContext){.warn = forbid_warning}, &error);
  g_assert_no_error(error);
  g_autoptr(GPtrArray) in_order = g_ptr_array_new_with_free_func(g_free);
  for (char *digest; (digest = read_digest(source));)
    g_ptr_array_add(in_order, digest);
  g_assert_cmpuint(in_order->len, ==, FRAMES);

  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  for (int round = 0; round < 40; round++) {
    int index = round == 0 ? FRAMES - 1 : g_rand_int_range(random, 0, FRAMES + 8);
    ltn_source_seek(source, index, &error);
    g_assert_no_error(error);
    for (int i = index; i < index + 3; i++) {
      g_autofree char *digest = read_digest(source);
      g_assert_cmpstr(digest, ==, i < FRAMES ? in_order->pdata[i] : NULL);
    }
  }
}

static gpointer cancel_soon(gpointer cancellable) {
  g_usleep(50 * G_TIME_SPAN_MILLISECOND);
  g_cancellable_cancel(cancellable);
  return NULL;
}

/* @sent has come through a pipe whose other end then stays open, and neither writes nor reads. */
static void test_interrupt(gconstpointer sent) {
  g_autofree char *path = scratch("pipe");
  g_assert_cmpint(mkfifo(path, 0600), ==, 0);
  int other_end = open(path, O_RDWR);
  g_assert_cmpint(write(other_end, sent, strlen(sent)), ==, strlen(sent));

  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  LtnMediaContext context = {.cancellable = cancellable};
  GThread *thread = g_thread_new("cancel", cancel_soon, cancellable);
  g_autoptr(GError) error = NULL;
  if (*(const char *)sent) {
    g_autoptr(LtnSource) source = open_source(path, &context, &error);
    LtnFrame *frame;
    g_assert_false(source && ltn_source_read(source, &frame, &(LtnStamp){0}, &error));
  } else {
    g_autoptr(LtnSink) sink = open_sink(path, &context, &error);
    g_autoptr(LtnFrame) frame = ltn_frame_new(ltn_sink_format(sink), NULL);
    g_assert_false(ltn_sink_write(sink, frame, &(LtnStamp){.tick = {1, 25}}, &error));
  }
  g_assert_error(error, LTN_ERROR, LTN_ERROR_CANCELLED);
  g_thread_join(thread);
  close(other_end);
}

static void test_turn_tags(void) {
  LtnFormat format = {.size = {4, 2},
                      .yuv = TRUE,
                      .channels = 3,
                      .depth = 8,
                      .shift_x = 1,
                      .siting_x = LTN_SITING_FIRST,
                      .aspect = {4, 3}};
  g_autoptr(LtnFrame) frame = ltn_frame_new(&format, NULL);
  g_autoptr(LtnFrame) left = ltn_frame_turn(frame, ltn_turn_from_exif(8), NULL);
  g_assert_true(ltn_size_equal(ltn_format_plane_size(&left->format, 1), (LtnSize){2, 2}));
  g_assert_cmpint(left->format.siting_x, ==, LTN_SITING_CENTER);
  g_assert_cmpint(left->format.siting_y, ==, LTN_SITING_LAST);
  g_assert_cmpint(left->format.aspect.num, ==, 3);

  format.size.width = 5;
  g_assert_false(ltn_turn_keeps_chroma(ltn_turn_from_exif(8), &format));
  g_assert_true(ltn_turn_keeps_chroma(ltn_turn_from_exif(6), &format));
}

int main(int argc, char **argv) {
  static const char *const recipes[] = {
      "b-frames.mp4 -c:v libx264 -g 12 -bf 3",
      "open-gop.mkv -c:v libx264 -x264-params open-gop=1:keyint=15:scenecut=0:b-adapt=0",
      "refresh.mp4 -c:v libx264 -x264-params intra-refresh=1:keyint=20",
      "uneven.mkv -c:v libx264 -g 10 -vf setpts=PTS+N*N/50+77 -fps_mode passthrough",
      "hevc.mp4 -c:v libx265 -preset ultrafast -x265-params keyint=14:log-level=none",
      "broadcast.ts -c:v libx264 -g 20",
      "mpeg2.ts -c:v mpeg2video -g 15 -bf 2",
      "program.mpg -c:v mpeg2video -g 15 -bf 2",
      "untimed.avi -c:v libx264 -g 12 -bf 2",
      "mpeg4.avi -c:v mpeg4 -bf 2",
      "raw.h264 -c:v libx264 -g 12",
      "vp9.webm -c:v libvpx-vp9 -deadline realtime -cpu-used 8 -g 25",
      "prores.mov -c:v prores",
      "animation.gif -loop 0",
      "planes.y4m -pix_fmt yuv420p",
      "pictures.ppm -f image2pipe -c:v ppm",
      "f%d.png -f image2",
  };
  g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  for (guint i = 0; i < G_N_ELEMENTS(recipes); i++) {
    g_autofree char *name =
        g_strdup_printf("/seek/%.*s", (int)strcspn(recipes[i], " "), recipes[i]);
    g_test_add_data_func(g_strdelimit(name, "%", '_'), recipes[i], test_seek);
  }
  g_test_add_data_func("/interrupt/y4m-read", "YUV4MPEG2 W8 H8 F25:1\nFRAME\n123", test_interrupt);
  g_test_add_data_func("/interrupt/ffmpeg-read", "\x1a\x45\xdf\xa3 and no more", test_interrupt);
  g_test_add_data_func("/interrupt/write", "", test_interrupt);
  g_test_add_func("/turn/tags", test_turn_tags);
  return g_test_run();
}
