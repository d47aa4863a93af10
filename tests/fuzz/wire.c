/* What either end of a connection may be sent. */
#include "targets.h"

#include "ltn-codec.h"
#include "ltn-courier.h"
#include "ltn-hello.h"
#include "ltn-job-order.h"
#include "ltn-offer.h"
#include "ltn-payload.h"

#define GREETING "LATEEN\n"

/* Few mutations leave the lengths right. So unless @data starts as a stream does, each of its lines
 * is a message, with its payload after a tab. */
static GBytes *frame_lines(const char *data, gsize size) {
  if (g_str_has_prefix(data, GREETING))
    return g_bytes_new(data, size);
  GString *stream = g_string_new(GREETING);
  for (const char *line = data, *end; line < data + size; line = end + 1) {
    end = memchr(line, '\n', data + size - line) ?: data + size;
    const char *tab = memchr(line, '\t', end - line) ?: end, *payload = MIN(tab + 1, end);
    guint32 length = GUINT32_TO_BE(tab - line);
    guint64 payload_length = GUINT64_TO_BE(end - payload);
    g_string_append_len(stream, (char *)&length, sizeof length);
    g_string_append_len(stream, (char *)&payload_length, sizeof payload_length);
    g_string_append_len(stream, line, tab - line);
    g_string_append_len(stream, payload, end - payload);
  }
  return g_string_free_to_bytes(stream);
}

static LtnChannel *open_channel(GBytes *bytes) {
  g_autoptr(GInputStream) input = g_memory_input_stream_new_from_bytes(bytes);
  g_autoptr(GOutputStream) output = g_memory_output_stream_new_resizable();
  g_autoptr(GIOStream) stream = g_simple_io_stream_new(input, output);
  return ltn_channel_new(stream);
}

typedef struct {
  LtnCourier *courier;
  LtnRequest *load, *last;
} Peer;

static gboolean take_request(Peer *peer, JsonNode *message, GError **error) {
  LtnRequest *request = ltn_courier_take_request(peer->courier, message, error);
  if (!request)
    return FALSE;
  g_clear_pointer(&peer->last, ltn_request_free);
  peer->last = request;
  if (request->kind == LTN_REQUEST_LOAD) {
    g_clear_pointer(&peer->load, ltn_request_free);
    peer->load = ltn_request_copy(request);
  }
  if (request->kind == LTN_REQUEST_PREPARE && peer->load)
    plan_closed_flow(peer->load->text, peer->load->inputs, request->outputs);
  return ltn_courier_send_request(peer->courier, request, error);
}

static gboolean take_reply(Peer *peer, JsonNode *message, GError **error) {
  g_autoptr(LtnReply) reply = ltn_courier_take_reply(peer->courier, message, error);
  return reply && (!peer->last || ltn_reply_check(reply, peer->last, error)) &&
         ltn_courier_send_reply(peer->courier, reply, error);
}

static gboolean take_hello(JsonNode *message, const char *type, GError **error) {
  g_auto(LtnHello) hello = {0};
  G_GNUC_UNUSED g_autoptr(LtnOffer) offer =
      ltn_offer_from_json(ltn_json_member(message, "offer"), NULL);
  return ltn_hello_read(&hello, message, type, error);
}

static gboolean take_order(JsonNode *message, GError **error) {
  g_autoptr(LtnJobOrder) order = ltn_job_order_from_json(message, error);
  for (guint task = 1; order && task <= order->tasks->len; task++) {
    ltn_job_order_piece(order, (int)task);
    ltn_job_order_files(order, (int)task);
  }
  return order != NULL;
}

static gboolean take_job_message(JsonNode *message, GError **error) {
  if (ltn_message_is(message, "order"))
    return take_order(message, error);
  if (ltn_message_is(message, "result")) {
    g_autoptr(LtnResult) result = ltn_result_from_json(message, error);
    return result != NULL;
  }
  if (ltn_message_is(message, "report")) {
    g_autoptr(LtnReport) report = ltn_report_from_json(message, error);
    if (report)
      g_array_unref(ltn_report_pending(report));
    return report != NULL;
  }
  g_autoptr(LtnJobWords) words = ltn_job_words_from_json(message, error);
  return words && ltn_fields_read(ltn_span_fields, message, &(LtnSpan){0}, error);
}

static gboolean take_message(Peer *peer, GError **error) {
  g_autoptr(GBytes) payload = NULL;
  g_autoptr(JsonNode) message =
      ltn_channel_receive(ltn_courier_channel(peer->courier), &payload, error);
  if (!message)
    return FALSE;
  if (ltn_message_is(message, "request"))
    return take_request(peer, message, error);
  if (ltn_message_is(message, "reply"))
    return take_reply(peer, message, error);
  if (ltn_message_is(message, "hello") || ltn_message_is(message, "welcome"))
    return take_hello(message, ltn_json_string(ltn_json_member(message, "type")), error);
  return take_job_message(message, error);
}

void fuzz_wire(const char *data, gsize size) {
  g_autoptr(GBytes) bytes = frame_lines(data, size);
  g_autoptr(LtnChannel) channel = open_channel(bytes);
  g_autoptr(LtnShare) share = ltn_share_new(NULL);
  LtnCourierOptions options = {
      .zstd = ltn_payload_have_zstd(), .share = share, .most_bytes = 16 << 20};
  g_autoptr(LtnCourier) courier = ltn_courier_new(channel, &options);
  Peer peer = {.courier = courier};
  g_autoptr(GError) error = NULL;
  g_assert_true(ltn_channel_expect_greeting(channel, 0, NULL));
  while (take_message(&peer, &error))
    g_assert_no_error(error);
  g_assert_nonnull(error);
  g_clear_pointer(&peer.load, ltn_request_free);
  g_clear_pointer(&peer.last, ltn_request_free);
}
