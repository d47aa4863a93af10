/* A pilot thread connects and sends, and for each connection another thread receives. */
#include "ltn-remote-executor.h"

#include "ltn-codec.h"
#include "ltn-courier.h"
#include "ltn-dial.h"
#include "ltn-limits.h"
#include "ltn-recall.h"
#include "ltn-worker.h"

#include <math.h>

#define OVERRUN "overrun"

enum {
  /* Frames in flight on a link with no delay, and the rate that more of them are to sustain. */
  NEAR_DEPTH = 4,
  FAR_RATE = 120,
  MOST_DEPTH = 32,
  RETRY_MILLISECONDS = 400,
};

typedef struct {
  LtnRequest *request;
  gboolean replayed; /* Its reply has been given before. */
  gboolean cancelled;
  gboolean tried; /* It was sent, or a connection was opened for it. */
} Entry;

#define LTN_TYPE_REMOTE_EXECUTOR (ltn_remote_executor_get_type())
G_DECLARE_FINAL_TYPE(LtnRemoteExecutor, ltn_remote_executor, LTN, REMOTE_EXECUTOR, LtnExecutor)

struct _LtnRemoteExecutor {
  LtnExecutor parent;
  LtnAddress *address; /* NULL for a child. */
  LtnRemoteOptions options;
  LtnNeeds needs; /* Those of the flow that a node is asked of Slurm for. */
  LtnDialFunc dial;
  gpointer dial_data;
  LtnCourierOptions carrying;
  GThread *pilot;

  GMutex lock;
  GCond changed;
  GQueue waiting; /* Entry */
  GQueue flying;
  GCancellable *attempt; /* Ends the connection, or the wait for one. */
  gboolean closing, dialing, cancel_due;
  GError *dropped; /* Why the connection ended. */
  double round_trip;
  gsize frame_bytes;
  gint64 give_up; /* When a link that has given nothing new is tried no more, or 0. */
  LtnRecall *recall;
  char *renderer;
  char *suspect; /* The node that a child is busy with. */
};

G_DEFINE_FINAL_TYPE(LtnRemoteExecutor, ltn_remote_executor, LTN_TYPE_EXECUTOR)

typedef struct {
  LtnRemoteExecutor *self;
  LtnCourier *courier;
} Flight;

static void free_entry(gpointer data) {
  Entry *entry = data;
  g_clear_pointer(&entry->request, ltn_request_free);
  g_free(entry);
}

G_GNUC_PRINTF(2, 3)
static void tell(const LtnRemoteExecutor *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *words = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *message = g_strdup_printf("server %s: %s", self->address->name, words);
  if (self->options.tell)
    self->options.tell(message, self->options.tell_data);
}

/* Answers and frees @entry. */
static void refuse(LtnRemoteExecutor *self, Entry *entry, const GError *fault) {
  if (!entry->replayed) {
    LtnReply *reply = ltn_reply_new(entry->request->kind);
    g_ptr_array_add(reply->problems, entry->cancelled ? ltn_error_new(LTN_ERROR_CANCELLED,
                                                                      LTN_NOWHERE, "interrupted")
                                                      : g_error_copy(fault));
    ltn_executor_deliver(LTN_EXECUTOR(self), reply);
  }
  free_entry(entry);
}

/* With the lock held, whenever another request has become the child's first. */
static void wind_watchdog(LtnRemoteExecutor *self, LtnChannel *channel) {
  g_clear_pointer(&self->suspect, g_free);
  if (!self->address && self->options.frame_timeout > 0)
    ltn_channel_set_deadline(
        channel, self->flying.length ? self->options.frame_timeout + LTN_MAX_COMPILE_SECONDS : 0,
        OVERRUN);
}

static void note_busy(LtnRemoteExecutor *self, LtnChannel *channel, const char *node) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  if (!node || self->flying.length == 0)
    return;
  if (!self->suspect)
    ltn_channel_set_deadline(channel, self->options.frame_timeout, OVERRUN);
  g_free(self->suspect);
  self->suspect = g_strdup(node);
}

static void name_server(const LtnRemoteExecutor *self, LtnProblems *problems) {
  for (guint i = 0; i < problems->len; i++) {
    g_autoptr(GError) old = problems->pdata[i];
    problems->pdata[i] =
        old->code == LTN_ERROR_CANCELLED
            ? g_error_copy(old)
            : ltn_error_new(old->code, ltn_error_place(old), "%s (on server %s, %s)",
                            ltn_error_cause(old), self->address->name, self->renderer);
  }
}

/* Takes the entry that @reply answers. A worker's replies are checked by the client they reach. */
static Entry *land(LtnRemoteExecutor *self, LtnChannel *channel, const LtnReply *reply,
                   GError **error) {
  Entry *entry = g_queue_peek_head(&self->flying);
  if (!entry) {
    ltn_protocol_fault(error, "a reply to no request");
    return NULL;
  }
  if (self->address && !ltn_reply_check(reply, entry->request, error))
    return NULL;
  if (entry->replayed && reply->problems->len > 0) {
    g_propagate_error(error, g_error_copy(reply->problems->pdata[0]));
    return NULL;
  }
  g_queue_pop_head(&self->flying);
  self->give_up = entry->replayed ? self->give_up : 0;
  wind_watchdog(self, channel);
  return entry;
}

static gboolean take_reply(const Flight *flight, JsonNode *message, GError **error) {
  LtnRemoteExecutor *self = flight->self;
  g_autoptr(LtnReply) reply = ltn_courier_take_reply(flight->courier, message, error);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  Entry *entry = reply ? land(self, ltn_courier_channel(flight->courier), reply, error) : NULL;
  if (!entry)
    return FALSE;
  if (reply->renderer) {
    g_free(self->renderer);
    self->renderer = g_strdup(reply->renderer);
  }
  if (!entry->replayed && self->recall)
    ltn_recall_note(self->recall, g_steal_pointer(&entry->request), reply);
  if (self->address)
    name_server(self, reply->problems);
  if (!entry->replayed)
    ltn_executor_deliver(LTN_EXECUTOR(self), g_steal_pointer(&reply));
  free_entry(entry);
  g_cond_broadcast(&self->changed);
  return TRUE;
}

static gpointer receive(gpointer data) {
  const Flight *flight = data;
  LtnRemoteExecutor *self = flight->self;
  LtnChannel *channel = ltn_courier_channel(flight->courier);
  GError *error = NULL;
  while (!error) {
    g_autoptr(JsonNode) message = ltn_channel_receive(channel, NULL, &error);
    double place = 0;
    if (ltn_message_is(message, "reply"))
      take_reply(flight, message, &error);
    else if (ltn_message_is(message, "busy") && !self->address)
      note_busy(self, channel, ltn_json_string(ltn_json_member(message, "node")));
    else if (ltn_message_is(message, "waiting") && self->address &&
             ltn_json_number(ltn_json_member(message, "place"), &place))
      tell(self, "it is busy, and this is number %.0f in line", place);
  }
  ltn_channel_break(channel, error->message);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  if (self->dropped)
    g_error_free(error);
  else
    self->dropped = error;
  g_cond_broadcast(&self->changed);
  return NULL;
}

/* The rest is the pilot's. It holds the lock but while it waits for the other end. */

static gboolean send_next(LtnRemoteExecutor *self, LtnCourier *courier, GArray *inputs,
                          GError **error) {
  Entry *entry = g_queue_pop_head(&self->waiting);
  entry->tried = TRUE;
  g_queue_push_tail(&self->flying, entry);
  if (self->flying.length == 1)
    wind_watchdog(self, ltn_courier_channel(courier));
  /* The entry is the other thread's as soon as its reply comes. */
  g_autoptr(LtnRequest) request = ltn_request_copy(entry->request);
  for (guint i = 0; request->kind == LTN_REQUEST_SUBMIT && i < inputs->len; i++) {
    LtnParcel *input = ltn_parcels_at(inputs, i);
    if (!ltn_parcels_find(request->inputs, input->node))
      ltn_parcels_add(request->inputs, input->node)->frame = g_steal_pointer(&input->frame);
  }
  if (request->kind == LTN_REQUEST_SUBMIT ||
      (request->kind == LTN_REQUEST_LOAD && !entry->replayed))
    g_array_set_size(inputs, 0);
  g_mutex_unlock(&self->lock);
  gboolean ok = ltn_courier_send_request(courier, request, error);
  g_mutex_lock(&self->lock);
  return ok;
}

static gboolean send_cancel(LtnRemoteExecutor *self, LtnChannel *channel, GError **error) {
  g_autoptr(JsonNode) message = ltn_message_new("cancel");
  self->cancel_due = FALSE;
  g_mutex_unlock(&self->lock);
  gboolean ok = ltn_channel_send(channel, message, NULL, error);
  g_mutex_lock(&self->lock);
  return ok;
}

/* What was cancelled before it was sent is answered here, once all before it have been. */
static void send_requests(LtnRemoteExecutor *self, LtnCourier *courier, GArray *inputs,
                          GError **error) {
  gboolean ok = TRUE;
  while (ok && !self->closing && !self->dropped) {
    Entry *next = g_queue_peek_head(&self->waiting);
    if (self->cancel_due && !self->give_up)
      ok = send_cancel(self, ltn_courier_channel(courier), error);
    else if (next && (!next->cancelled || next->replayed))
      ok = send_next(self, courier, inputs, error);
    else if (next && self->flying.length == 0)
      refuse(self, g_queue_pop_head(&self->waiting), NULL);
    else
      g_cond_wait(&self->changed, &self->lock);
  }
}

static GError *explain_child(const LtnRemoteExecutor *self, LtnConnection *connection,
                             const GError *fault) {
  LtnPlace place = {.node = self->suspect};
  if (g_str_equal(fault->message, OVERRUN)) {
    g_subprocess_force_exit(connection->process);
    return ltn_error_new(LTN_ERROR_LIMIT, place,
                         "%s took longer than the limit of %g s for a frame, and was stopped",
                         self->suspect ? "drawing" : "compiling", self->options.frame_timeout);
  }
  if (fault->domain == LTN_ERROR && fault->code != LTN_ERROR_IO)
    return g_error_copy(fault);
  g_autofree char *words = ltn_connection_last_words(connection);
  return ltn_error_new(LTN_ERROR_DEVICE, place, "the process that draws has died%s%s",
                       words ? ": " : "", words ?: "");
}

/* Uses @connection until it ends, and leaves what is unanswered waiting. */
static GError *fly(LtnRemoteExecutor *self, LtnConnection *connection, GArray *inputs) {
  self->carrying.zstd = connection->zstd;
  self->carrying.shares = !self->address;
  g_autoptr(LtnCourier) courier = ltn_courier_new(connection->channel, &self->carrying);
  Flight flight = {self, courier};
  GThread *receiver = g_thread_new("lateen-receive", receive, &flight);
  g_autoptr(GError) unsent = NULL;
  send_requests(self, courier, inputs, &unsent);
  /* If the link is lost, the receiver knows better why. */
  if (unsent && !self->dropped && !g_error_matches(unsent, LTN_ERROR, LTN_ERROR_IO))
    self->dropped = g_steal_pointer(&unsent);
  gboolean closing = self->closing;
  g_mutex_unlock(&self->lock);
  ltn_channel_break(connection->channel, LTN_CHANNEL_CLOSED);
  g_thread_join(receiver);
  g_autoptr(GError) dropped = g_steal_pointer(&self->dropped);
  GError *fault = self->address || closing ? g_steal_pointer(&dropped)
                                           : explain_child(self, connection, dropped);
  g_mutex_lock(&self->lock);
  while (self->flying.length > 0)
    g_queue_push_head(&self->waiting, g_queue_pop_tail(&self->flying));
  while (self->waiting.head && ((Entry *)self->waiting.head->data)->replayed)
    free_entry(g_queue_pop_head(&self->waiting));
  return fault;
}

static LtnConnection *connect_once(LtnRemoteExecutor *self, GError **error) {
  g_clear_object(&self->attempt);
  self->attempt = g_cancellable_new();
  self->dialing = TRUE;
  self->cancel_due = FALSE;
  g_mutex_unlock(&self->lock);
  LtnConnection *connection = self->dial(self->dial_data, self->attempt, error);
  if (connection)
    ltn_channel_follow(connection->channel, self->attempt);
  g_mutex_lock(&self->lock);
  self->dialing = FALSE;
  if (connection && connection->offer) {
    self->round_trip = connection->round_trip;
    g_free(self->renderer);
    self->renderer = g_strdup(ltn_offer_device(connection->offer, 0)->renderer);
  }
  return connection;
}

static gboolean queue_replay(LtnRemoteExecutor *self, GArray *inputs, GError **error) {
  g_autoptr(GPtrArray) requests = ltn_recall_replay(self->recall, inputs);
  if (!requests)
    return ltn_fail(
        error, LTN_ERROR_IO, LTN_NOWHERE,
        "the link to server %s dropped, and with it what the flow holds of earlier "
        "frames, which are too many to send again; `lateen submit` needs no steady link",
        self->address->name);
  while (requests->len > 0) {
    Entry entry = {g_ptr_array_steal_index(requests, requests->len - 1), .replayed = TRUE};
    g_queue_push_head(&self->waiting, g_memdup2(&entry, sizeof entry));
  }
  return TRUE;
}

static gboolean wait_to_retry(LtnRemoteExecutor *self, const GError *fault) {
  gint64 now = g_get_monotonic_time();
  if (!self->recall || self->closing || !g_error_matches(fault, LTN_ERROR, LTN_ERROR_IO) ||
      (self->give_up && now >= self->give_up))
    return FALSE;
  if (!self->give_up) {
    self->give_up = now + LTN_MAX_RETRY_SECONDS * G_TIME_SPAN_SECOND;
    tell(self, "%s; trying again", fault->message);
    return TRUE;
  }
  gint64 due = now + RETRY_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
  while (!self->closing && g_cond_wait_until(&self->changed, &self->lock, due))
    continue;
  return !self->closing;
}

/* Connects, and again after each drop, until that is of no use. */
static GError *travel(LtnRemoteExecutor *self) {
  GError *fault = NULL;
  self->give_up = 0;
  g_clear_pointer(&self->recall, ltn_recall_free);
  if (self->address && !self->options.no_retry)
    self->recall = ltn_recall_new(self->options.wish.live);
  for (gboolean first = TRUE;; first = FALSE) {
    g_autoptr(GArray) inputs = ltn_parcels_new();
    g_autoptr(LtnConnection) connection = connect_once(self, &fault);
    if ((first && !connection) || (!first && connection && !queue_replay(self, inputs, &fault)))
      return fault;
    g_autoptr(GError) drop = connection ? fly(self, connection, inputs) : g_steal_pointer(&fault);
    /* A link that drops while idle is not needed until there is a request. */
    while (self->recall && self->waiting.length == 0 && !self->closing)
      g_cond_wait(&self->changed, &self->lock);
    if (wait_to_retry(self, drop))
      continue;
    if (!self->address || !connection)
      return g_steal_pointer(&drop);
    return ltn_error_new(drop->domain == LTN_ERROR ? drop->code : LTN_ERROR_IO,
                         ltn_error_place(drop), "server %s: %s", self->address->name,
                         ltn_error_cause(drop));
  }
}

static void note_needs(LtnRemoteExecutor *self, const LtnRequest *request) {
  if (!self->address || self->address->kind != LTN_ADDRESS_SLURM ||
      request->kind != LTN_REQUEST_LOAD)
    return;
  g_autoptr(LtnFlow) flow = ltn_flow_parse_closed(request->text, NULL);
  ltn_needs_clear(&self->needs);
  if (flow)
    ltn_needs_of_flow(flow, &self->needs);
  self->options.wish.needs = &self->needs;
}

static gpointer pilot(gpointer data) {
  LtnRemoteExecutor *self = data;
  g_autoptr(GError) fault = NULL;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  while (!self->closing) {
    Entry *next = g_queue_peek_head(&self->waiting);
    if (!next) {
      g_cond_wait(&self->changed, &self->lock);
    } else if (next->cancelled || (fault && next->request->kind != LTN_REQUEST_LOAD)) {
      refuse(self, g_queue_pop_head(&self->waiting), fault);
    } else {
      g_clear_error(&fault);
      next->tried = TRUE;
      note_needs(self, next->request);
      fault = travel(self);
      /* What was under way fails, though it be a LOAD, so that a bad flow is not tried for ever. */
      Entry *head = g_queue_peek_head(&self->waiting);
      if (head && head->tried)
        refuse(self, g_queue_pop_head(&self->waiting), fault);
    }
  }
  return NULL;
}

static gsize count_frame_bytes(const LtnRequest *load) {
  gsize bytes = 0;
  for (guint i = 0; i < load->inputs->len; i++)
    bytes = MAX(bytes, ltn_frame_bytes(&ltn_parcels_at(load->inputs, i)->format));
  return bytes;
}

static void ltn_remote_executor_send(LtnExecutor *executor, LtnRequest *request) {
  LtnRemoteExecutor *self = LTN_REMOTE_EXECUTOR(executor);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  if (request->kind == LTN_REQUEST_LOAD)
    self->frame_bytes = count_frame_bytes(request);
  g_queue_push_tail(&self->waiting, g_memdup2(&(Entry){request}, sizeof(Entry)));
  g_cond_broadcast(&self->changed);
}

static void mark_cancelled(gpointer entry, gpointer unused) {
  ((Entry *)entry)->cancelled = !((Entry *)entry)->replayed;
}

static void ltn_remote_executor_cancel(LtnExecutor *executor) {
  LtnRemoteExecutor *self = LTN_REMOTE_EXECUTOR(executor);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  g_queue_foreach(&self->waiting, mark_cancelled, NULL);
  g_queue_foreach(&self->flying, mark_cancelled, NULL);
  self->cancel_due = self->flying.length > 0;
  if (self->dialing)
    g_cancellable_cancel(self->attempt);
  g_cond_broadcast(&self->changed);
}

static guint ltn_remote_executor_depth(LtnExecutor *executor) {
  LtnRemoteExecutor *self = LTN_REMOTE_EXECUTOR(executor);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  if (!self->address)
    return NEAR_DEPTH;
  /* One more each is being sent and received. */
  guint wanted = NEAR_DEPTH + 2 + (guint)lround(MIN(self->round_trip, 1) * FAR_RATE);
  guint room = LTN_MAX_BYTES_AHEAD / MAX(self->frame_bytes, 1);
  return CLAMP(MIN(wanted, room), NEAR_DEPTH, MOST_DEPTH);
}

static void ltn_remote_executor_finalize(GObject *object) {
  LtnRemoteExecutor *self = LTN_REMOTE_EXECUTOR(object);
  g_mutex_lock(&self->lock);
  self->closing = TRUE;
  g_cancellable_cancel(self->attempt);
  g_cond_broadcast(&self->changed);
  g_mutex_unlock(&self->lock);
  g_thread_join(self->pilot);
  g_queue_clear_full(&self->waiting, free_entry);
  g_clear_pointer(&self->recall, ltn_recall_free);
  g_clear_pointer(&self->address, ltn_address_unref);
  ltn_share_unref(self->carrying.share);
  g_clear_object(&self->attempt);
  g_free(self->options.wish.device);
  ltn_needs_clear(&self->needs);
  g_free(self->renderer);
  g_free(self->suspect);
  g_cond_clear(&self->changed);
  g_mutex_clear(&self->lock);
  G_OBJECT_CLASS(ltn_remote_executor_parent_class)->finalize(object);
}

static void ltn_remote_executor_class_init(LtnRemoteExecutorClass *class) {
  G_OBJECT_CLASS(class)->finalize = ltn_remote_executor_finalize;
  LTN_EXECUTOR_CLASS(class)->send = ltn_remote_executor_send;
  LTN_EXECUTOR_CLASS(class)->cancel = ltn_remote_executor_cancel;
  LTN_EXECUTOR_CLASS(class)->depth = ltn_remote_executor_depth;
}

static void ltn_remote_executor_init(LtnRemoteExecutor *self) {
  g_mutex_init(&self->lock);
  g_cond_init(&self->changed);
}

static LtnConnection *dial_address(gpointer data, GCancellable *cancellable, GError **error) {
  const LtnRemoteExecutor *self = data;
  const LtnRemoteOptions *options = &self->options;
  if (!self->address)
    return ltn_worker_start(
        &(LtnWorkerOptions){.device = options->wish.device, .background = options->background},
        error);
  if (self->address->kind == LTN_ADDRESS_SLURM)
    tell(self, "waiting for Slurm to give a node");
  return ltn_connection_open(self->address, &options->wish, cancellable, error);
}

static LtnExecutor *start(LtnRemoteExecutor *self, LtnDialFunc dial, gpointer data) {
  self->dial = dial;
  self->dial_data = data;
  self->pilot = g_thread_new("lateen-pilot", pilot, self);
  return LTN_EXECUTOR(self);
}

LtnExecutor *ltn_remote_executor_new(const LtnAddress *address, const LtnRemoteOptions *options) {
  LtnRemoteExecutor *self = g_object_new(LTN_TYPE_REMOTE_EXECUTOR, NULL);
  self->options = options ? *options : (LtnRemoteOptions){0};
  self->options.wish.purpose = (char *)"stream";
  self->options.wish.device = g_strdup(self->options.wish.device);
  if (address && address->kind != LTN_ADDRESS_LOCAL)
    self->address = ltn_address_ref(address);
  self->carrying.share = ltn_share_new(NULL);
  return start(self, dial_address, self);
}

LtnExecutor *ltn_remote_executor_new_dialed(LtnDialFunc dial, gpointer data,
                                            const LtnCourierOptions *carrying,
                                            double frame_timeout) {
  LtnRemoteExecutor *self = g_object_new(LTN_TYPE_REMOTE_EXECUTOR, NULL);
  self->options.frame_timeout = frame_timeout;
  self->carrying = *carrying;
  ltn_share_ref(carrying->share);
  return start(self, dial, data);
}
