/* Frames of random formats cross a socket unchanged, in each coding. */
#include "ltn-codec.h"
#include "ltn-courier.h"
#include "ltn-payload.h"

#include <sys/socket.h>

enum {
  ROUNDS = 60,
};

typedef struct {
  LtnChannel *ends[2];
  GRand *random;
  LtnCourier *sender;
  GPtrArray *sent;
} Fixture;

static LtnFrame *new_frame(GRand *random) {
  static const guint depths[] = {8, 10, 16, 32};
  LtnSize size = {g_rand_int_range(random, 1, 260), g_rand_int_range(random, 1, 130)};
  LtnFormat format = ltn_format_packed(size, g_rand_int_range(random, 1, 5),
                                       depths[g_rand_int_range(random, 0, 4)]);
  format.yuv = format.channels >= 3 && format.depth < 32 && g_rand_boolean(random);
  format.shift_x = format.yuv ? g_rand_int_range(random, 0, 3) : 0;
  format.shift_y = format.yuv ? g_rand_int_range(random, 0, 2) : 0;
  LtnFrame *frame = ltn_frame_new(&format, NULL);
  for (gsize i = 0; i < ltn_frame_bytes(&format); i++)
    frame->planes[0][i] = (guint8)g_rand_int(random);
  return frame;
}

static void set_up(Fixture *f, gconstpointer unused) {
  int fds[2];
  g_assert_cmpint(socketpair(AF_UNIX, SOCK_STREAM, 0, fds), ==, 0);
  for (guint i = 0; i < 2; i++) {
    g_autoptr(GSocket) socket = g_socket_new_from_fd(fds[i], NULL);
    g_autoptr(GSocketConnection) stream = g_socket_connection_factory_create_connection(socket);
    f->ends[i] = ltn_channel_new(G_IO_STREAM(stream));
  }
  f->random = g_rand_new_with_seed(7);
  f->sent = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_frame_unref);
  for (guint i = 0; i < ROUNDS; i++)
    g_ptr_array_add(f->sent, new_frame(f->random));
}

static void tear_down(Fixture *f, gconstpointer unused) {
  ltn_channel_unref(f->ends[0]);
  ltn_channel_unref(f->ends[1]);
  g_rand_free(f->random);
  g_ptr_array_unref(f->sent);
}

static void assert_equal(const LtnFrame *a, const LtnFrame *b) {
  g_assert_true(ltn_format_same_samples(&a->format, &b->format));
  for (guint p = 0; p < ltn_format_planes(&a->format); p++) {
    gsize bytes = ltn_format_row_bytes(&a->format, p);
    for (int y = 0; y < ltn_format_plane_size(&a->format, p).height; y++)
      g_assert_cmpmem(a->planes[p] + y * a->strides[p], bytes, b->planes[p] + y * b->strides[p],
                      bytes);
  }
}

/* Each frame goes twice, with a LOAD between. */
static gpointer send_requests(gpointer data) {
  Fixture *f = data;
  for (guint i = 0; i < 3 * ROUNDS; i++) {
    g_autoptr(LtnRequest) request =
        ltn_request_new(i % 3 == 1 ? LTN_REQUEST_LOAD : LTN_REQUEST_SUBMIT);
    LtnFrame *frame = f->sent->pdata[i / 3];
    LtnParcel *input = ltn_parcels_add(request->inputs, "in");
    input->format = frame->format;
    input->frame = i % 3 == 1 ? NULL : ltn_frame_ref(frame);
    request->text = g_strdup("{}");
    request->time = i * 1001.0 / 30000;
    g_assert_true(ltn_courier_send_request(f->sender, request, NULL));
  }
  return NULL;
}

static LtnRequest *take(LtnCourier *courier) {
  g_autoptr(GError) error = NULL;
  g_autoptr(JsonNode) message = ltn_channel_receive(ltn_courier_channel(courier), NULL, &error);
  g_assert_no_error(error);
  LtnRequest *request = ltn_courier_take_request(courier, message, &error);
  g_assert_no_error(error);
  return request;
}

static void test_requests(Fixture *f, gconstpointer shares) {
  g_autoptr(LtnShare) share = ltn_share_new(NULL);
  LtnCourierOptions options = {.shares = shares != NULL, .share = share};
  G_GNUC_UNUSED g_autoptr(LtnCourier) sender = f->sender = ltn_courier_new(f->ends[0], &options);
  g_autoptr(LtnCourier) receiver = ltn_courier_new(f->ends[1], &options);
  GThread *thread = g_thread_new("send", send_requests, f);
  for (guint i = 0; i < ROUNDS; i++) {
    g_autoptr(LtnRequest) first = take(receiver);
    ltn_request_free(take(receiver));
    g_autoptr(LtnRequest) again = take(receiver);
    g_assert_cmpfloat(first->time, ==, 3 * i * 1001.0 / 30000);
    assert_equal(ltn_parcels_at(first->inputs, 0)->frame, f->sent->pdata[i]);
    g_assert_true(ltn_parcels_at(again->inputs, 0)->frame ==
                  ltn_parcels_at(first->inputs, 0)->frame);
  }
  g_thread_join(thread);
}

static gpointer send_compressed(gpointer data) {
  Fixture *f = data;
  g_autoptr(JsonNode) message = ltn_message_new("frame");
  for (guint i = 0; i < ROUNDS; i++)
    g_assert_true(ltn_payload_send(f->ends[0], message, f->sent->pdata[i], TRUE, NULL));
  return NULL;
}

static void test_compressed(Fixture *f, gconstpointer unused) {
  GThread *thread = g_thread_new("send", send_compressed, f);
  for (guint i = 0; i < ROUNDS; i++) {
    const LtnFrame *sent = f->sent->pdata[i];
    guint64 size = 0;
    json_node_unref(ltn_channel_receive_head(f->ends[1], 100, &size, NULL));
    g_autoptr(LtnFrame) frame = ltn_frame_new(&sent->format, NULL);
    g_assert_true(ltn_payload_read(f->ends[1], size, frame, TRUE, &(double){0}, NULL));
    assert_equal(frame, sent);
  }
  g_thread_join(thread);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add("/courier/raw-and-once", Fixture, NULL, set_up, test_requests, tear_down);
  g_test_add("/courier/shared-and-once", Fixture, "shares", set_up, test_requests, tear_down);
  g_test_add("/courier/compressed", Fixture, NULL, set_up, test_compressed, tear_down);
  return g_test_run();
}
