/* Draws a moving bar, passes it through a chain of units, and writes the result as PPM pictures.
 *
 *   cc example.c -o example $(pkg-config --cflags --libs lateen)
 *   ./example 'gaussian-blur sigma=2 ! invert' [SERVER...] > frames.ppm */
#include <lateen.h>
#include <stdio.h>

enum {
  WIDTH = 64,
  HEIGHT = 36,
  FRAMES = 8,
};

static LateenFrame *draw_bar(int index, GError **error) {
  guint8 *gray = g_malloc0_n(WIDTH, HEIGHT);
  for (int y = 0; y < HEIGHT; y++)
    memset(&gray[y * WIDTH + index * WIDTH / FRAMES], 255, WIDTH / FRAMES);
  g_autoptr(GBytes) data = g_bytes_new_take(gray, WIDTH * HEIGHT);
  return lateen_frame_new(WIDTH, HEIGHT, 1, LATEEN_SAMPLE_UINT8, data, 0, error);
}

static void write_ppm(LateenFrame *frame) {
  g_autoptr(GBytes) data = lateen_frame_to_bytes(frame);
  printf("P6\n%d %d\n255\n", lateen_frame_get_width(frame), lateen_frame_get_height(frame));
  fwrite(g_bytes_get_data(data, NULL), 1, g_bytes_get_size(data), stdout);
}

static void show_progress(LateenFlow *flow, gint64 done, gint64 total, gpointer data) {
  fprintf(stderr, "frame %" G_GINT64_FORMAT "\n", done);
}

static gboolean filter(const char *chain, const char *const *servers, GError **error) {
  g_autoptr(LateenFlow) flow = lateen_flow_new_from_chain(chain, error);
  if (!flow || !lateen_flow_add_input(flow, "in", error) ||
      !lateen_flow_add_output(flow, "out", 3, LATEEN_SAMPLE_UINT8, error))
    return FALSE;
  lateen_flow_set_servers(flow, servers);
  g_signal_connect(flow, "progress", G_CALLBACK(show_progress), NULL);
  if (!lateen_flow_start(flow, NULL, error))
    return FALSE;
  for (int i = 0; i < FRAMES; i++) {
    g_autoptr(LateenFrame) bar = draw_bar(i, error);
    if (!bar || !lateen_flow_push(flow, "in", bar, error))
      return FALSE;
    g_autoptr(LateenFrame) result = lateen_flow_pull(flow, "out", error);
    if (!result)
      return FALSE;
    write_ppm(result);
  }
  return lateen_flow_finish(flow, error);
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  if (argc > 1 && filter(argv[1], (const char *const *)argv + 2, &error))
    return 0;
  fprintf(stderr, "%s\n", error ? error->message : "usage: example CHAIN [SERVER...]");
  return 1;
}
