/* The caller's thread reads requests, and another writes replies. */
#include "ltn-session.h"

#include "ltn-limits.h"

typedef struct {
  LtnCourier *courier;
  LtnExecutor *executor;
  GCancellable *over;
  GMutex lock;
  GCond changed;
  GQueue sizes; /* Of the requests that are not yet answered. */
  gsize bytes;
} Session;

static void end(GCancellable *cancellable, Session *session) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session->lock);
  g_cond_broadcast(&session->changed);
}

static void pass_on(GCancellable *broken, GCancellable *over) {
  g_cancellable_cancel(over);
}

static gpointer write_replies(gpointer data) {
  Session *session = data;
  LtnChannel *channel = ltn_courier_channel(session->courier);
  for (;;) {
    g_autoptr(LtnReply) reply = ltn_executor_receive(session->executor, session->over);
    g_autoptr(GError) error = NULL;
    if (!reply || g_cancellable_is_cancelled(session->over))
      return NULL;
    if (!ltn_courier_send_reply(session->courier, reply, &error)) {
      ltn_channel_send_error(channel, error);
      ltn_channel_break(channel, error->message);
      return NULL;
    }
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session->lock);
    session->bytes -= GPOINTER_TO_SIZE(g_queue_pop_head(&session->sizes));
    g_cond_broadcast(&session->changed);
  }
}

static void hand_on(Session *session, LtnRequest *request) {
  gsize size = ltn_request_bytes(request);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session->lock);
  g_queue_push_tail(&session->sizes, GSIZE_TO_POINTER(size));
  session->bytes += size;
  ltn_executor_send(session->executor, request);
  while (
      (session->sizes.length >= LTN_MAX_REQUESTS_AHEAD || session->bytes >= LTN_MAX_BYTES_AHEAD) &&
      !g_cancellable_is_cancelled(session->over))
    g_cond_wait(&session->changed, &session->lock);
}

static void wait_until_idle(Session *session) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session->lock);
  while (session->sizes.length > 0 && !g_cancellable_is_cancelled(session->over))
    g_cond_wait(&session->changed, &session->lock);
}

static GError *read_requests(Session *session, LtnPaceFunc pace, gpointer data) {
  GError *error = NULL;
  while (!error) {
    g_autoptr(JsonNode) message =
        ltn_channel_receive(ltn_courier_channel(session->courier), NULL, &error);
    if (ltn_message_is(message, "cancel"))
      ltn_executor_cancel(session->executor);
    LtnRequest *request = ltn_message_is(message, "request")
                              ? ltn_courier_take_request(session->courier, message, &error)
                              : NULL;
    if (request && pace && request->kind == LTN_REQUEST_SUBMIT && pace(FALSE, data)) {
      wait_until_idle(session);
      pace(TRUE, data);
    }
    if (request)
      hand_on(session, request);
  }
  return error;
}

GError *ltn_session_run(LtnCourier *courier, LtnExecutor *executor, LtnPaceFunc pace,
                        gpointer data) {
  g_autoptr(GCancellable) over = g_cancellable_new();
  LtnChannel *channel = ltn_courier_channel(courier);
  GCancellable *broken = ltn_channel_broken(channel);
  Session session = {courier, executor, over};
  g_mutex_init(&session.lock);
  g_cond_init(&session.changed);
  gulong waker = g_cancellable_connect(over, G_CALLBACK(end), &session, NULL);
  gulong follower = g_cancellable_connect(broken, G_CALLBACK(pass_on), over, NULL);
  GThread *writer = g_thread_new("lateen-reply", write_replies, &session);
  GError *error = read_requests(&session, pace, data);
  /* The writer may be waiting for a client that no longer reads. */
  ltn_channel_set_deadline(channel, LTN_MAX_HANDSHAKE_SECONDS, error->message);
  g_cancellable_cancel(over);
  g_thread_join(writer);
  g_cancellable_disconnect(broken, follower);
  g_cancellable_disconnect(over, waker);
  g_queue_clear(&session.sizes);
  g_cond_clear(&session.changed);
  g_mutex_clear(&session.lock);
  return error;
}
