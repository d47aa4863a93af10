/* The handshake, and a stream. This process holds the keys, so it only passes flows on: what reads
 * them is a worker. */
#include "ltn-guest.h"

#include "ltn-dial.h"
#include "ltn-hello.h"
#include "ltn-job-server.h"
#include "ltn-limits.h"
#include "ltn-session.h"

enum {
  /* For the client to read an error, which a close with bytes unread could destroy. */
  LINGER_SECONDS = 2,
};

typedef struct {
  LtnHost *host;
  LtnChannel *channel;
  LtnHello hello;
  char *user;
  LtnTicket *ticket; /* From the first worker on. */
} Guest;

static void tell_place(guint place, gpointer channel) {
  g_autoptr(JsonNode) message = ltn_message_new("waiting");
  json_object_set_int_member(json_node_get_object(message), "place", place);
  ltn_channel_send(channel, message, NULL, NULL);
}

static LtnConnection *dial_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Guest *guest = data;
  const LtnWish *wish = &guest->hello.wish;
  LtnWork work = {wish->live ? LTN_WORK_LIVE : LTN_WORK_STREAM, guest->user, wish->memory};
  LtnTicket *ticket = guest->ticket
                          ?: ltn_host_admit(guest->host, work, wish->device, tell_place,
                                            guest->channel, cancellable, error);
  g_atomic_pointer_set(&guest->ticket, ticket);
  return ticket ? ltn_host_start_worker(guest->host, ticket, guest->user, NULL, error) : NULL;
}

static gboolean pace(gboolean idle, gpointer data) {
  Guest *guest = data;
  LtnTicket *ticket = g_atomic_pointer_get(&guest->ticket);
  if (ticket && idle)
    ltn_ticket_pace(ticket, ltn_channel_broken(guest->channel));
  return ticket && ltn_ticket_must_rest(ticket);
}

static GError *stream(Guest *guest) {
  const LtnHostOptions *options = &guest->host->options;
  g_autoptr(LtnShare) share = ltn_share_new(
      ltn_allowance_of(guest->user, (gsize)options->memory + 2 * (gsize)LTN_MAX_BYTES_AHEAD));
  LtnCourierOptions carrying = {ltn_hello_has_zstd(&guest->hello), .share = share,
                                .most_bytes = options->memory / 2};
  g_autoptr(LtnCourier) courier = ltn_courier_new(guest->channel, &carrying);
  g_autoptr(LtnExecutor) executor =
      ltn_remote_executor_new_dialed(dial_worker, guest, &carrying, options->frame_timeout);
  return ltn_session_run(courier, executor, pace, guest);
}

static gboolean hear_hello(Guest *guest, GError **error) {
  guint64 size = 0;
  g_autoptr(JsonNode) message =
      ltn_channel_greet(guest->channel, error) &&
              ltn_channel_expect_greeting(guest->channel, 0, error)
          ? ltn_channel_receive_head(guest->channel, LTN_MAX_HELLO_BYTES, &size, error)
          : NULL;
  if (!message || !ltn_hello_read(&guest->hello, message, "hello", error))
    return FALSE;
  const char *purpose = guest->hello.wish.purpose ?: "";
  return (size == 0 || ltn_protocol_fault(error, "a hello with a payload")) &&
         (g_strv_contains((const char *const[]){"stream", "jobs", "status", NULL}, purpose) ||
          ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                   "this server (Lateen " LTN_VERSION ") does not know the purpose '%s'", purpose));
}

static gboolean welcome(const Guest *guest, GError **error) {
  LtnOffer offer = *guest->host->offer;
  LtnAdmissionLoad load = ltn_admission_load(guest->host->admission);
  offer.running = (int)load.running;
  offer.waiting = (int)load.waiting;
  getloadavg(&offer.load, 1);
  g_autoptr(JsonNode) message = ltn_hello_new("welcome", NULL, NULL);
  json_object_set_member(json_node_get_object(message), "offer", ltn_offer_to_json(&offer));
  return ltn_channel_send(guest->channel, message, NULL, error);
}

static void serve(Guest *guest, LtnIdentifyFunc identify, gpointer data, GError **error) {
  ltn_channel_set_deadline(guest->channel, LTN_MAX_HANDSHAKE_SECONDS,
                           "it did not say hello in time");
  if (!hear_hello(guest, error) || !(guest->user = identify(guest->hello.token, data, error)) ||
      !welcome(guest, error))
    return;
  if (g_str_equal(guest->hello.wish.purpose, "status")) {
    ltn_channel_read(guest->channel, &(char){0}, 1, NULL);
    return;
  }
  ltn_channel_set_deadline(guest->channel, 0, NULL);
  ltn_channel_keep_alive(guest->channel);
  if (g_str_equal(guest->hello.wish.purpose, "stream"))
    g_propagate_error(error, stream(guest));
  else
    ltn_job_serve(guest->host, guest->channel, guest->user, error);
}

static void say_why(LtnChannel *channel, const GError *fault) {
  char unwanted[1024];
  ltn_channel_set_deadline(channel, LINGER_SECONDS, fault->message);
  ltn_channel_send_error(channel, fault);
  while (ltn_channel_read(channel, unwanted, sizeof unwanted, NULL))
    continue;
}

gboolean ltn_guest_serve(LtnHost *host, LtnChannel *channel, LtnIdentifyFunc identify,
                         gpointer data, GError **error) {
  Guest guest = {host, channel};
  g_autoptr(GError) fault = NULL;
  serve(&guest, identify, data, &fault);
  g_clear_pointer(&guest.ticket, ltn_ticket_free);
  ltn_hello_clear(&guest.hello);
  g_free(guest.user);
  if (!fault || g_str_equal(ltn_error_cause(fault), LTN_CHANNEL_CLOSED))
    return TRUE;
  say_why(channel, fault);
  g_propagate_error(error, g_steal_pointer(&fault));
  return FALSE;
}
