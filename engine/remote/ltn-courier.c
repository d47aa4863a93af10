/* A message is followed by one for each of its frames. */
#include "ltn-courier.h"

#include "ltn-codec.h"
#include "ltn-limits.h"
#include "ltn-payload.h"

#include <gio/gunixconnection.h>

enum {
  /* Below this rate, compressing saves more time than it takes. */
  SLOW_BYTES_PER_SECOND = 50000000,
  /* A smaller payload may have been waiting whole, and tells nothing of the link. */
  LEAST_TIMED_BYTES = 64 << 10,
  /* A busy machine is late now and then, but a slow link every time. */
  SLOW_FRAMES = 3,
};

struct LtnCourier {
  LtnChannel *channel;
  LtnCourierOptions options;
  GHashTable *kept; /* Each source's last frame, by node. Both ends keep the same. */
  gsize kept_bytes;
  int slow_frames; /* Up for each that arrives slowly, and down for each other. */
  int compress;    /* The other end says that ours do. */

  GMutex lock;
  GHashTable *lent; /* The frames that the other end has mapped, by loan. */
  guint last_loan;
  GAsyncQueue *returns; /* Its loans that this end is done with. */
};

typedef struct {
  char list[16];
  guint item;
  char coding[16];
  guint loan;
  LtnFormat format;
} Label;

static const LtnField label_fields[] = {
    LTN_FIELD(Label, list, CHARS, 0, 16),
    LTN_FIELD(Label, item, INT, 0, G_MAXINT),
    LTN_FIELD(Label, coding, CHARS, 0, 16),
    LTN_FIELD(Label, loan, INT, 0, G_MAXINT),
    LTN_FIELD(Label, format, STRUCT, .fields = ltn_format_fields),
    {0},
};

typedef struct {
  guint frames;
  gboolean slow;
} Envelope;

static const LtnField envelope_fields[] = {
    LTN_FIELD(Envelope, frames, INT, 0, G_MAXINT),
    LTN_FIELD(Envelope, slow, BOOL),
    {0},
};

/* The lists of a message that can hold frames. The last has no name. */
typedef struct {
  const char *name;
  GArray *parcels;
  gboolean is_kept;
} List;

LtnCourier *ltn_courier_new(LtnChannel *channel, const LtnCourierOptions *options) {
  LtnCourier *courier = g_new0(LtnCourier, 1);
  courier->channel = ltn_channel_ref(channel);
  courier->options = *options;
  courier->options.share = ltn_share_ref(options->share);
  courier->kept =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ltn_frame_unref);
  courier->lent = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)ltn_frame_unref);
  courier->returns = g_async_queue_new();
  g_mutex_init(&courier->lock);
  return courier;
}

void ltn_courier_free(LtnCourier *courier) {
  ltn_channel_unref(courier->channel);
  ltn_share_unref(courier->options.share);
  g_hash_table_unref(courier->kept);
  g_hash_table_unref(courier->lent);
  g_async_queue_unref(courier->returns);
  g_mutex_clear(&courier->lock);
  g_free(courier);
}

LtnChannel *ltn_courier_channel(const LtnCourier *courier) {
  return courier->channel;
}

static gsize count_bytes(const LtnFrame *frame) {
  return frame ? ltn_frame_bytes(&frame->format) : 0;
}

gsize ltn_request_bytes(const LtnRequest *request) {
  gsize bytes = request->text ? strlen(request->text) : 0;
  for (guint i = 0; i < request->inputs->len; i++)
    bytes += count_bytes(ltn_parcels_at(request->inputs, i)->frame);
  for (guint i = 0; i < request->folds->len; i++)
    bytes += count_bytes(ltn_parcels_at(request->folds, i)->frame);
  return bytes;
}

static void keep(LtnCourier *courier, const char *node, LtnFrame *frame) {
  courier->kept_bytes += count_bytes(frame) - count_bytes(g_hash_table_lookup(courier->kept, node));
  g_hash_table_replace(courier->kept, g_strdup(node), ltn_frame_ref(frame));
}

static void forget_unused(LtnCourier *courier, const LtnRequest *request) {
  if (request->kind != LTN_REQUEST_LOAD && request->kind != LTN_REQUEST_FINISH)
    return;
  g_autoptr(GHashTable) old = courier->kept;
  courier->kept = g_hash_table_new_similar(old);
  courier->kept_bytes = 0;
  for (guint i = 0; i < request->inputs->len; i++) {
    const char *node = ltn_parcels_at(request->inputs, i)->node;
    if (g_hash_table_contains(old, node))
      keep(courier, node, g_hash_table_lookup(old, node));
  }
}

static GUnixConnection *socket_of(const LtnCourier *courier) {
  return G_UNIX_CONNECTION(ltn_channel_stream(courier->channel));
}

static JsonNode *write_label(Label *label, const char *coding) {
  g_strlcpy(label->coding, coding, sizeof label->coding);
  return ltn_message_of("frame", label_fields, label);
}

static LtnFrame *make_shareable(LtnCourier *courier, LtnFrame *frame) {
  if (ltn_share_fd(frame) >= 0)
    return ltn_frame_ref(frame);
  LtnFrame *copy = ltn_share_take(courier->options.share, &frame->format);
  if (copy)
    ltn_payload_copy(frame, copy);
  return copy;
}

static gboolean lend(LtnCourier *courier, Label *label, LtnFrame *frame, GError **error) {
  g_mutex_lock(&courier->lock);
  label->loan = courier->last_loan = courier->last_loan % G_MAXINT + 1;
  g_hash_table_insert(courier->lent, GUINT_TO_POINTER(label->loan), ltn_frame_ref(frame));
  g_mutex_unlock(&courier->lock);
  g_autoptr(JsonNode) message = write_label(label, "shared");
  return ltn_channel_send(courier->channel, message, NULL, error) &&
         g_unix_connection_send_fd(socket_of(courier), ltn_share_fd(frame),
                                   ltn_channel_broken(courier->channel), error);
}

static gboolean send_frame(LtnCourier *courier, const List *list, guint item, GError **error) {
  const LtnParcel *parcel = ltn_parcels_at(list->parcels, item);
  Label label = {.item = item, .format = parcel->frame->format};
  g_strlcpy(label.list, list->name, sizeof label.list);
  if (list->is_kept && g_hash_table_lookup(courier->kept, parcel->node) == parcel->frame) {
    g_autoptr(JsonNode) message = write_label(&label, "same");
    return ltn_channel_send(courier->channel, message, NULL, error);
  }
  if (list->is_kept)
    keep(courier, parcel->node, parcel->frame);
  g_autoptr(LtnFrame) shared =
      courier->options.shares ? make_shareable(courier, parcel->frame) : NULL;
  if (shared)
    return lend(courier, &label, shared, error);
  gboolean compressed = courier->options.zstd && g_atomic_int_get(&courier->compress);
  g_autoptr(JsonNode) message = write_label(&label, compressed ? "zstd" : "raw");
  return ltn_payload_send(courier->channel, message, parcel->frame, compressed, error);
}

static void write_envelope(LtnCourier *courier, JsonNode *message, const List *lists) {
  Envelope envelope = {.slow = g_atomic_int_get(&courier->slow_frames) >= SLOW_FRAMES};
  for (const List *list = lists; list->name; list++)
    for (guint i = 0; i < list->parcels->len; i++)
      envelope.frames += ltn_parcels_at(list->parcels, i)->frame != NULL;
  ltn_fields_write(envelope_fields, &envelope, message);
  if (!courier->options.shares)
    return;
  JsonArray *returned = json_array_new();
  for (gpointer loan; (loan = g_async_queue_try_pop(courier->returns));)
    json_array_add_int_element(returned, GPOINTER_TO_UINT(loan));
  json_object_set_array_member(json_node_get_object(message), "returned", returned);
}

static gboolean send_all(LtnCourier *courier, JsonNode *message, const List *lists,
                         GError **error) {
  write_envelope(courier, message, lists);
  ltn_channel_lock(courier->channel);
  gboolean ok = ltn_channel_send(courier->channel, message, NULL, error);
  for (const List *list = lists; ok && list->name; list++)
    for (guint i = 0; ok && i < list->parcels->len; i++)
      ok = !ltn_parcels_at(list->parcels, i)->frame || send_frame(courier, list, i, error);
  ltn_channel_unlock(courier->channel);
  return ok;
}

#define REQUEST_LISTS(request)                                                                     \
  ((const List[]){{"inputs", (request)->inputs, TRUE}, {"folds", (request)->folds}, {0}})
#define REPLY_LISTS(reply) ((const List[]){{"outputs", (reply)->outputs}, {0}})

gboolean ltn_courier_send_request(LtnCourier *courier, const LtnRequest *request, GError **error) {
  g_autoptr(JsonNode) message = ltn_request_to_json(request);
  forget_unused(courier, request);
  return send_all(courier, message, REQUEST_LISTS(request), error);
}

gboolean ltn_courier_send_reply(LtnCourier *courier, const LtnReply *reply, GError **error) {
  g_autoptr(JsonNode) message = ltn_reply_to_json(reply);
  return send_all(courier, message, REPLY_LISTS(reply), error);
}

static LtnFrame *borrow(LtnCourier *courier, const Label *label, GError **error) {
  int fd =
      g_unix_connection_receive_fd(socket_of(courier), ltn_channel_broken(courier->channel), error);
  if (fd < 0)
    return NULL;
  LtnFrame *frame = ltn_share_map(fd, &label->format, courier->returns, label->loan, error);
  close(fd);
  return frame;
}

static void note_pace(LtnCourier *courier, guint64 size, double seconds) {
  int slow = g_atomic_int_get(&courier->slow_frames);
  if (size >= LEAST_TIMED_BYTES)
    g_atomic_int_set(&courier->slow_frames, (double)size < seconds * SLOW_BYTES_PER_SECOND
                                                ? MIN(slow + 1, 2 * SLOW_FRAMES)
                                                : MAX(slow - 1, 0));
}

static LtnFrame *read_samples(LtnCourier *courier, const LtnFormat *format, guint64 size,
                              gboolean compressed, GError **error) {
  g_autoptr(LtnFrame) frame = ltn_share_new_frame(courier->options.share, format, error);
  double seconds = 0;
  if (!frame || !ltn_payload_read(courier->channel, size, frame, compressed, &seconds, error))
    return NULL;
  note_pace(courier, size, seconds);
  return g_steal_pointer(&frame);
}

static LtnFrame *decode(LtnCourier *courier, const Label *label, guint64 size, LtnFrame *last,
                        GError **error) {
  gboolean compressed = courier->options.zstd && g_str_equal(label->coding, "zstd");
  if (compressed || g_str_equal(label->coding, "raw"))
    return read_samples(courier, &label->format, size, compressed, error);
  if (size == 0 && last && g_str_equal(label->coding, "same"))
    return ltn_frame_ref(last);
  if (size == 0 && courier->options.shares && g_str_equal(label->coding, "shared"))
    return borrow(courier, label, error);
  ltn_protocol_fault(error, "a frame of a wrong \"coding\"");
  return NULL;
}

static gboolean check_room(const LtnCourier *courier, gsize bytes, GError **error) {
  gsize most = courier->options.most_bytes;
  return most == 0 || bytes <= most ||
         ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                  "the frames are too large: the server takes %zu MiB at a time", most >> 20);
}

/* Adds the frame's size to *bytes. */
static gboolean take_frame(LtnCourier *courier, const List *list, gsize *bytes, GError **error) {
  guint64 size = 0;
  Label label = {0};
  g_autoptr(JsonNode) message =
      ltn_channel_receive_head(courier->channel, LTN_MAX_HELLO_BYTES, &size, error);
  if (!message || !ltn_fields_read(label_fields, message, &label, error))
    return FALSE;
  while (list->name && !g_str_equal(list->name, label.list))
    list++;
  if (!ltn_message_is(message, "frame") || !list->name || label.item >= list->parcels->len ||
      ltn_parcels_at(list->parcels, label.item)->frame)
    return ltn_protocol_fault(error, "a frame that belongs nowhere");
  LtnParcel *parcel = ltn_parcels_at(list->parcels, label.item);
  LtnFrame *last = list->is_kept ? g_hash_table_lookup(courier->kept, parcel->node) : NULL;
  if (!ltn_format_check(&label.format, error) ||
      !check_room(courier, *bytes += ltn_frame_bytes(&label.format), error) ||
      !(parcel->frame = decode(courier, &label, size, last, error)))
    return FALSE;
  if (list->is_kept)
    keep(courier, parcel->node, parcel->frame);
  if (list->is_kept && g_hash_table_size(courier->kept) > LTN_MAX_NODES)
    return ltn_protocol_fault(error, "frames for more sources than a flow may have");
  return !list->is_kept || check_room(courier, courier->kept_bytes, error);
}

static void take_returns(LtnCourier *courier, JsonArray *returned) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&courier->lock);
  for (guint i = 0; returned && i < json_array_get_length(returned); i++) {
    double loan = 0;
    if (ltn_json_number(json_array_get_element(returned, i), &loan) && loan > 0 && loan <= G_MAXINT)
      g_hash_table_remove(courier->lent, GUINT_TO_POINTER((guint)loan));
  }
}

static gboolean take_all(LtnCourier *courier, JsonNode *message, const List *lists,
                         GError **error) {
  Envelope envelope = {0};
  gboolean ok = ltn_fields_read(envelope_fields, message, &envelope, error);
  g_atomic_int_set(&courier->compress, envelope.slow);
  take_returns(courier, ltn_json_array(ltn_json_member(message, "returned")));
  gsize bytes = 0;
  for (guint i = 0; ok && i < envelope.frames; i++)
    ok = take_frame(courier, lists, &bytes, error);
  return ok;
}

LtnRequest *ltn_courier_take_request(LtnCourier *courier, JsonNode *message, GError **error) {
  g_autoptr(LtnRequest) request = ltn_request_from_json(message, error);
  if (!request)
    return NULL;
  forget_unused(courier, request);
  return take_all(courier, message, REQUEST_LISTS(request), error) ? g_steal_pointer(&request)
                                                                   : NULL;
}

LtnReply *ltn_courier_take_reply(LtnCourier *courier, JsonNode *message, GError **error) {
  g_autoptr(LtnReply) reply = ltn_reply_from_json(message, error);
  return reply && take_all(courier, message, REPLY_LISTS(reply), error) ? g_steal_pointer(&reply)
                                                                        : NULL;
}
