/* Framing, and the threads that notice a silent or a late peer. */
#include "ltn-channel.h"

#include "ltn-limits.h"

#include <gio/gnetworking.h>

#define GREETING "LATEEN\n"

enum {
  HEAD_BYTES = 12,
  PULSE_SECONDS = 2,
  /* Progress is noted after each write of this much. */
  WRITE_BYTES = 256 << 10,
};

struct LtnChannel {
  GIOStream *stream;
  GCancellable *broken;
  GCancellable *followed;
  gulong follower;
  GRecMutex sending;

  GMutex lock;
  GCond changed;
  char *cause;
  gint64 deadline;
  char *deadline_cause;
  GThread *watcher;
  GThread *pulser;

  int calls;          /* Reads and writes under way, but for pulses. */
  int silent_seconds; /* Counted in ticks, so that a process that was stopped blames nobody. */
};

LtnChannel *ltn_channel_new(GIOStream *stream) {
  LtnChannel *channel = g_atomic_rc_box_new0(LtnChannel);
  channel->stream = g_object_ref(stream);
  channel->broken = g_cancellable_new();
  g_rec_mutex_init(&channel->sending);
  g_mutex_init(&channel->lock);
  g_cond_init(&channel->changed);
  return channel;
}

LtnChannel *ltn_channel_ref(LtnChannel *channel) {
  return g_atomic_rc_box_acquire(channel);
}

static void clear_channel(gpointer data) {
  LtnChannel *channel = data;
  ltn_channel_follow(channel, NULL);
  ltn_channel_break(channel, LTN_CHANNEL_CLOSED);
  g_clear_pointer(&channel->watcher, g_thread_join);
  g_clear_pointer(&channel->pulser, g_thread_join);
  /* Cancelled, so that TLS does not wait to say goodbye to a peer that reads nothing. */
  g_io_stream_close(channel->stream, channel->broken, NULL);
  g_object_unref(channel->stream);
  g_object_unref(channel->broken);
  g_rec_mutex_clear(&channel->sending);
  g_mutex_clear(&channel->lock);
  g_cond_clear(&channel->changed);
  g_free(channel->cause);
  g_free(channel->deadline_cause);
}

void ltn_channel_unref(LtnChannel *channel) {
  g_atomic_rc_box_release_full(channel, clear_channel);
}

GIOStream *ltn_channel_stream(const LtnChannel *channel) {
  return channel->stream;
}

GCancellable *ltn_channel_broken(const LtnChannel *channel) {
  return channel->broken;
}

void ltn_channel_break(LtnChannel *channel, const char *cause) {
  g_mutex_lock(&channel->lock);
  if (!channel->cause)
    channel->cause = g_strdup(cause);
  g_cond_broadcast(&channel->changed);
  g_mutex_unlock(&channel->lock);
  g_cancellable_cancel(channel->broken);
}

static void interrupt(GCancellable *cancellable, LtnChannel *channel) {
  ltn_channel_break(channel, "interrupted");
}

void ltn_channel_follow(LtnChannel *channel, GCancellable *cancellable) {
  g_cancellable_disconnect(channel->followed, channel->follower);
  g_set_object(&channel->followed, cancellable);
  channel->follower =
      cancellable ? g_cancellable_connect(cancellable, G_CALLBACK(interrupt), channel, NULL) : 0;
}

/* Breaks the channel, if it was whole, and reports the first cause. */
static gboolean fail(LtnChannel *channel, const char *cause, GError **error) {
  ltn_channel_break(channel, cause);
  return ltn_check_cancelled(channel->followed, error) &&
         ltn_fail(error, LTN_ERROR_IO, LTN_NOWHERE, "%s", channel->cause);
}

static gboolean fail_with(LtnChannel *channel, const GError *fault, GError **error) {
  gboolean closed = !fault || g_error_matches(fault, G_TLS_ERROR, G_TLS_ERROR_EOF) ||
                    g_error_matches(fault, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED);
  return fail(channel, closed ? LTN_CHANNEL_CLOSED : fault->message, error);
}

/* With the lock held. */
static char *find_lateness(LtnChannel *channel, gint64 *tick) {
  gint64 now = g_get_monotonic_time();
  if (channel->deadline && now >= channel->deadline)
    return g_strdup(channel->deadline_cause);
  if (now < *tick)
    return NULL;
  *tick = now + G_USEC_PER_SEC;
  if (!channel->pulser || g_atomic_int_get(&channel->calls) == 0)
    g_atomic_int_set(&channel->silent_seconds, 0);
  else if (g_atomic_int_add(&channel->silent_seconds, 1) >= LTN_MAX_NETWORK_SECONDS)
    return g_strdup_printf("the other end has been silent for %d seconds", LTN_MAX_NETWORK_SECONDS);
  return NULL;
}

static gpointer watch(gpointer data) {
  LtnChannel *channel = data;
  g_autofree char *cause = NULL;
  gint64 tick = 0;
  g_mutex_lock(&channel->lock);
  while (!channel->cause && !(cause = find_lateness(channel, &tick)))
    g_cond_wait_until(&channel->changed, &channel->lock, MIN(tick, channel->deadline ?: tick));
  g_mutex_unlock(&channel->lock);
  if (cause)
    ltn_channel_break(channel, cause);
  return NULL;
}

void ltn_channel_set_deadline(LtnChannel *channel, double seconds, const char *cause) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&channel->lock);
  channel->deadline = seconds > 0 ? g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC) : 0;
  g_free(channel->deadline_cause);
  channel->deadline_cause = g_strdup(cause);
  if (!channel->watcher && seconds > 0)
    channel->watcher = g_thread_new("lateen-watch", watch, channel);
  g_cond_broadcast(&channel->changed);
}

static gboolean wait_for_pulse(LtnChannel *channel) {
  gint64 due = g_get_monotonic_time() + PULSE_SECONDS * G_TIME_SPAN_SECOND;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&channel->lock);
  while (!channel->cause && g_cond_wait_until(&channel->changed, &channel->lock, due))
    continue;
  return !channel->cause;
}

static gpointer pulse(gpointer data) {
  static const guint8 nothing[HEAD_BYTES] = {0};
  LtnChannel *channel = data;
  gboolean sent = TRUE;
  /* A failure is left for the next call to find, after whatever can still be received. */
  while (sent && wait_for_pulse(channel)) {
    ltn_channel_lock(channel);
    sent = g_output_stream_write_all(g_io_stream_get_output_stream(channel->stream), nothing,
                                     sizeof nothing, NULL, channel->broken, NULL);
    ltn_channel_unlock(channel);
  }
  return NULL;
}

void ltn_channel_keep_alive(LtnChannel *channel) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&channel->lock);
  if (!channel->watcher)
    channel->watcher = g_thread_new("lateen-watch", watch, channel);
  if (!channel->pulser)
    channel->pulser = g_thread_new("lateen-pulse", pulse, channel);
}

static gboolean transfer(LtnChannel *channel, guint8 *in, const guint8 *out, gsize size,
                         GError **error) {
  GInputStream *input = g_io_stream_get_input_stream(channel->stream);
  GOutputStream *output = g_io_stream_get_output_stream(channel->stream);
  g_autoptr(GError) fault = NULL;
  gsize done = 0;
  g_atomic_int_inc(&channel->calls);
  while (done < size && !g_cancellable_is_cancelled(channel->broken)) {
    gssize count = in ? g_input_stream_read(input, in + done, size - done, channel->broken, &fault)
                      : g_output_stream_write(output, out + done, MIN(size - done, WRITE_BYTES),
                                              channel->broken, &fault);
    if (count <= 0)
      break;
    done += count;
    /* A small write fits the system's buffer whether or not anyone is there. */
    if (in || size > WRITE_BYTES / 16)
      g_atomic_int_set(&channel->silent_seconds, 0);
  }
  g_atomic_int_add(&channel->calls, -1);
  return done == size || fail_with(channel, fault, error);
}

gboolean ltn_channel_read(LtnChannel *channel, gpointer buffer, gsize size, GError **error) {
  return transfer(channel, buffer, NULL, size, error);
}

void ltn_channel_lock(LtnChannel *channel) {
  g_atomic_int_inc(&channel->calls);
  g_rec_mutex_lock(&channel->sending);
  g_atomic_int_add(&channel->calls, -1);
}

void ltn_channel_unlock(LtnChannel *channel) {
  g_rec_mutex_unlock(&channel->sending);
}

gboolean ltn_channel_greet(LtnChannel *channel, GError **error) {
  return transfer(channel, NULL, (const guint8 *)GREETING, strlen(GREETING), error);
}

gboolean ltn_channel_expect_greeting(LtnChannel *channel, gsize noise, GError **error) {
  char seen[sizeof GREETING] = "";
  gsize length = strlen(GREETING);
  if (!ltn_channel_read(channel, seen, length, error))
    return FALSE;
  for (; memcmp(seen, GREETING, length) != 0; noise--) {
    if (noise == 0)
      return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                      "the other end does not speak Lateen's protocol");
    memmove(seen, seen + 1, length - 1);
    if (!ltn_channel_read(channel, seen + length - 1, 1, error))
      return FALSE;
  }
  return TRUE;
}

JsonNode *ltn_message_new(const char *type) {
  JsonNode *message = ltn_json_new_object();
  json_object_set_string_member(json_node_get_object(message), "type", type);
  return message;
}

JsonNode *ltn_message_of(const char *type, const LtnField *fields, gconstpointer from) {
  JsonNode *message = ltn_message_new(type);
  ltn_fields_write(fields, from, message);
  return message;
}

gboolean ltn_message_is(JsonNode *message, const char *type) {
  return g_strcmp0(ltn_json_string(ltn_json_member(message, "type")), type) == 0;
}

/* TLS writes 16 KiB at a time, each of which would otherwise go out by itself. */
static void gather_packets(const LtnChannel *channel, gboolean gather) {
  g_autoptr(GIOStream) base = NULL;
  if (G_IS_TLS_CONNECTION(channel->stream))
    g_object_get(channel->stream, "base-io-stream", &base, NULL);
  if (G_IS_TCP_CONNECTION(base))
    g_socket_set_option(g_socket_connection_get_socket(G_SOCKET_CONNECTION(base)), IPPROTO_TCP,
                        TCP_CORK, gather, NULL);
}

gboolean ltn_channel_send_parts(LtnChannel *channel, JsonNode *message, const GOutputVector *parts,
                                guint count, GError **error) {
  g_autoptr(GString) text = g_string_set_size(g_string_new(NULL), HEAD_BYTES);
  ltn_json_append(text, message, FALSE);
  if (text->len - HEAD_BYTES > LTN_MAX_MESSAGE_BYTES)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "a message may have %d MiB at most",
                    LTN_MAX_MESSAGE_BYTES >> 20);
  guint64 payload = 0;
  for (guint i = 0; i < count; i++)
    payload += parts[i].size;
  guint32 length = GUINT32_TO_BE(text->len - HEAD_BYTES);
  payload = GUINT64_TO_BE(payload);
  memcpy(text->str, &length, sizeof length);
  memcpy(text->str + sizeof length, &payload, sizeof payload);

  ltn_channel_lock(channel);
  if (payload)
    gather_packets(channel, TRUE);
  gboolean ok = transfer(channel, NULL, (const guint8 *)text->str, text->len, error);
  for (guint i = 0; ok && i < count; i++)
    ok = transfer(channel, NULL, parts[i].buffer, parts[i].size, error);
  if (payload)
    gather_packets(channel, FALSE);
  ltn_channel_unlock(channel);
  return ok;
}

gboolean ltn_channel_send(LtnChannel *channel, JsonNode *message, GBytes *payload, GError **error) {
  GOutputVector part = {0};
  if (payload)
    part.buffer = g_bytes_get_data(payload, &part.size);
  return ltn_channel_send_parts(channel, message, &part, 1, error);
}

void ltn_channel_send_error(LtnChannel *channel, const GError *fault) {
  g_autoptr(JsonNode) message = ltn_error_to_json(fault);
  json_object_set_string_member(json_node_get_object(message), "type", "error");
  ltn_channel_send(channel, message, NULL, NULL);
}

static gboolean read_lengths(LtnChannel *channel, guint32 *length, guint64 *size, GError **error) {
  do {
    guint8 head[HEAD_BYTES];
    if (!ltn_channel_read(channel, head, sizeof head, error))
      return FALSE;
    memcpy(length, head, sizeof *length);
    memcpy(size, head + sizeof *length, sizeof *size);
    *length = GUINT32_FROM_BE(*length);
    *size = GUINT64_FROM_BE(*size);
  } while (*length == 0 && *size == 0);
  return TRUE;
}

/* Parsed, an empty object takes a hundred times its bytes. */
static gboolean check_values(const char *text, GError **error) {
  gsize values = ltn_json_count_values(text, LTN_JSON_ARRAY_VALUES);
  return values <= LTN_MAX_MESSAGE_VALUES ||
         ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                  "a message of %zu values is past the limit of %d", values,
                  LTN_MAX_MESSAGE_VALUES);
}

JsonNode *ltn_channel_receive_head(LtnChannel *channel, gsize most, guint64 *size, GError **error) {
  guint32 length = 0;
  if (!read_lengths(channel, &length, size, error))
    return NULL;
  if (length > most) {
    ltn_set_error(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                  "a message of %u bytes is past the limit of %zu", length, most);
    return NULL;
  }
  g_autofree char *text = g_malloc0((gsize)length + 1);
  if (!ltn_channel_read(channel, text, length, error) || !check_values(text, error))
    return NULL;
  g_autoptr(JsonNode) message = g_utf8_validate_len(text, length, NULL)
                                    ? ltn_json_parse(text, &(LtnJsonOptions){0}, NULL)
                                    : NULL;
  if (!ltn_json_string(ltn_json_member(message, "type")))
    ltn_protocol_fault(error, "a message that is no JSON object with a type");
  else if (ltn_message_is(message, "error"))
    g_propagate_error(error, ltn_error_from_json(message));
  else
    return g_steal_pointer(&message);
  return NULL;
}

JsonNode *ltn_channel_receive(LtnChannel *channel, GBytes **payload, GError **error) {
  guint64 size = 0;
  g_autoptr(JsonNode) message =
      ltn_channel_receive_head(channel, LTN_MAX_MESSAGE_BYTES, &size, error);
  if (!message)
    return NULL;
  if (size > (payload ? LTN_MAX_PAYLOAD_BYTES : 0)) {
    ltn_set_error(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                  "a payload of %" G_GUINT64_FORMAT
                  " bytes is more than its message may have; the limit is %d",
                  size, payload ? LTN_MAX_PAYLOAD_BYTES : 0);
    return NULL;
  }
  g_autofree guint8 *bytes = g_malloc(size);
  if (!ltn_channel_read(channel, bytes, size, error))
    return NULL;
  if (payload)
    *payload = g_bytes_new_take(g_steal_pointer(&bytes), size);
  return g_steal_pointer(&message);
}
