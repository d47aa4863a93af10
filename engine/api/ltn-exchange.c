/* Bounded queues under one lock. Only one thread pushes and pulls, so when it would wait while the
 * run waits for it, that is known, and is an error instead of a hang. */
#include "ltn-exchange.h"

#include "ltn-memory.h"

enum {
  /* At each port. lateen.h promises this number. */
  QUEUED_FRAMES = 8,
};

typedef struct {
  char *node;
  gboolean is_input;
  LtnFormat format; /* Of an input, that of its first frame. */
  GQueue frames;    /* LateenFrame */
  gint64 pushed;
  gboolean ended;   /* The program pushes or pulls no more. */
  gboolean awaited; /* The run is waiting on it. */
} Port;

/* Every parameter that the program has set during the run, as from one frame on. They go with each
 * frame, since any frame may be the first that some server draws. */
typedef struct {
  gint64 first;
  GArray *values;
} Change;

struct LtnExchange {
  LtnMemory memory;
  LtnAudience audience;
  GCancellable *cancellable;
  gulong handler;
  GPtrArray *ports;

  GMutex lock;
  GCond changed;
  GQueue changes;
  GQueue warnings;
  gint64 submitted, done, told, total;
  gboolean over;
  GError *error;
};

static void free_port(gpointer data) {
  Port *port = data;
  g_queue_clear_full(&port->frames, g_object_unref);
  g_free(port->node);
  g_free(port);
}

static void free_change(gpointer data) {
  g_array_unref(((Change *)data)->values);
  g_free(data);
}

static Port *find_port(const LtnExchange *self, const char *node, gboolean is_input) {
  for (guint i = 0; i < self->ports->len; i++) {
    Port *port = self->ports->pdata[i];
    if (port->is_input == is_input && g_str_equal(port->node, node))
      return port;
  }
  return NULL;
}

static gboolean is_full(const Port *port) {
  return port->frames.length >= QUEUED_FRAMES;
}

static gboolean holds_run_up(const Port *port) {
  return !port->ended && (port->is_input ? port->frames.length == 0 : is_full(port));
}

static void wake(GCancellable *cancellable, LtnExchange *self) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  g_cond_broadcast(&self->changed);
}

/* The run's side. */

static void await_program(LtnExchange *self, Port *port, GCancellable *cancellable) {
  port->awaited = TRUE;
  g_cond_broadcast(&self->changed);
  while (holds_run_up(port) && !g_cancellable_is_cancelled(cancellable))
    g_cond_wait(&self->changed, &self->lock);
  port->awaited = FALSE;
  g_cond_broadcast(&self->changed);
}

static gboolean refuse_stranger(GError **error) {
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "the program has added no such node");
}

static gboolean read_frame(LtnMemory *memory, const char *node, LtnFrame **frame,
                           GCancellable *cancellable, GError **error) {
  LtnExchange *self = (LtnExchange *)memory;
  Port *port = find_port(self, node, TRUE);
  if (!port)
    return refuse_stranger(error);
  gulong handler = g_cancellable_connect(cancellable, G_CALLBACK(wake), self, NULL);
  g_mutex_lock(&self->lock);
  await_program(self, port, cancellable);
  g_autoptr(LateenFrame) next = g_queue_pop_head(&port->frames);
  g_mutex_unlock(&self->lock);
  g_cancellable_disconnect(cancellable, handler);
  if (!ltn_check_cancelled(cancellable, error))
    return FALSE;
  *frame = next ? ltn_frame_ref(ltn_api_unwrap_frame(next)) : NULL;
  return TRUE;
}

static gboolean choose_format(LtnMemory *memory, const char *node, LtnFormat *format,
                              GError **error) {
  const Port *port = find_port((LtnExchange *)memory, node, FALSE);
  if (!port)
    return refuse_stranger(error);
  format->channels = port->format.channels;
  format->depth = port->format.depth;
  format->array = port->format.array;
  return TRUE;
}

static void write_frame(LtnMemory *memory, const char *node, LtnFrame *frame,
                        const LtnStamp *stamp) {
  LtnExchange *self = (LtnExchange *)memory;
  Port *port = find_port(self, node, FALSE);
  g_autoptr(LateenFrame) copy = ltn_api_copy_frame(frame, ltn_stamp_seconds(stamp));
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  await_program(self, port, self->cancellable);
  if (!port->ended && !is_full(port))
    g_queue_push_tail(&port->frames, g_steal_pointer(&copy));
}

static void submit(LtnMemory *memory, gint64 index, GArray *values) {
  LtnExchange *self = (LtnExchange *)memory;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  self->submitted++;
  while (self->changes.length > 1 && ((Change *)self->changes.head->next->data)->first <= index)
    free_change(g_queue_pop_head(&self->changes));
  const Change *change = g_queue_peek_head(&self->changes);
  if (change && change->first <= index)
    ltn_parcels_append(values, change->values);
}

static void note_progress(gint64 done, gint64 total, gpointer data) {
  LtnExchange *self = data;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  self->done = done;
  self->total = total;
  g_cond_broadcast(&self->changed);
}

static void note_warning(const char *message, gpointer data) {
  LtnExchange *self = data;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  g_queue_push_tail(&self->warnings, g_strdup(message));
  g_cond_broadcast(&self->changed);
}

void ltn_exchange_conclude(LtnExchange *self, GError *error) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  self->error = error;
  self->over = TRUE;
  g_cond_broadcast(&self->changed);
}

LtnExchange *ltn_exchange_new(LtnAudience audience, GCancellable *cancellable) {
  LtnExchange *self = g_new0(LtnExchange, 1);
  self->memory = (LtnMemory){read_frame, choose_format, write_frame, submit};
  self->audience = audience;
  self->ports = g_ptr_array_new_with_free_func(free_port);
  g_mutex_init(&self->lock);
  g_cond_init(&self->changed);
  self->cancellable = g_object_ref(cancellable);
  self->handler = g_cancellable_connect(cancellable, G_CALLBACK(wake), self, NULL);
  return self;
}

void ltn_exchange_free(LtnExchange *self) {
  g_cancellable_disconnect(self->cancellable, self->handler);
  g_object_unref(self->cancellable);
  g_ptr_array_unref(self->ports);
  g_queue_clear_full(&self->changes, free_change);
  g_queue_clear_full(&self->warnings, g_free);
  g_clear_error(&self->error);
  g_mutex_clear(&self->lock);
  g_cond_clear(&self->changed);
  g_free(self);
}

void ltn_exchange_add_port(LtnExchange *self, const char *node, const LtnFormat *format) {
  Port port = {.node = g_strdup(node), .is_input = !format};
  if (format)
    port.format = *format;
  g_ptr_array_add(self->ports, g_memdup2(&port, sizeof port));
}

void ltn_exchange_attach(LtnExchange *self, LtnRenderOptions *options) {
  options->media.cancellable = self->cancellable;
  options->media.memory = &self->memory;
  options->media.warn = note_warning;
  options->progress = note_progress;
  options->media.warn_data = options->progress_data = self;
}

/* The program's side. */

/* Passes on one piece of news, if there is any, and lets go of the lock meanwhile. */
static gboolean tell(LtnExchange *self) {
  g_autofree char *warning = g_queue_pop_head(&self->warnings);
  gint64 done = self->done, total = self->total;
  if (!warning && self->told == done)
    return FALSE;
  if (!warning)
    self->told = done;
  g_mutex_unlock(&self->lock);
  if (warning)
    self->audience.warn(warning, self->audience.data);
  else
    self->audience.progress(done, total, self->audience.data);
  g_mutex_lock(&self->lock);
  return TRUE;
}

/* Frames that are being drawn may yet bring what the program waits for. */
static gboolean check_run_can_move(const LtnExchange *self, GError **error) {
  for (guint i = 0; i < self->ports->len; i++) {
    const Port *port = self->ports->pdata[i];
    if (!port->awaited || !holds_run_up(port))
      continue;
    if (!port->is_input)
      return ltn_api_fail(error, LATEEN_ERROR_STATE,
                          "node '%s' holds %d frames; pull some before the run can go on",
                          port->node, QUEUED_FRAMES);
    if (self->submitted == self->done)
      return ltn_api_fail(error, LATEEN_ERROR_STATE,
                          "node '%s' has no frame; push one, or end it, before the run can go on",
                          port->node);
  }
  return TRUE;
}

static gboolean is_ready(const Port *port) {
  return port && (port->is_input ? !is_full(port) : port->frames.length > 0);
}

/* Waits until @port, which may be NULL, is ready, or the run is over. It is told of one piece of
 * news at most before it looks, so that a slow handler does not keep it from a port that is ready.
 */
static gboolean await_run(LtnExchange *self, const Port *port, GError **error) {
  for (;;) {
    gboolean told = tell(self), stopping = g_cancellable_is_cancelled(self->cancellable);
    if (self->over ? !told : !stopping && is_ready(port))
      return TRUE;
    if (!self->over && !stopping && !check_run_can_move(self, error))
      return FALSE;
    if (!told)
      g_cond_wait(&self->changed, &self->lock);
  }
}

static gboolean check_result(const LtnExchange *self, GError **error) {
  if (self->error)
    g_propagate_error(error, g_error_copy(self->error));
  return !self->error;
}

static gboolean check_frame(const Port *port, const LtnFormat *format, GError **error) {
  if (port->ended)
    return ltn_api_fail(error, LATEEN_ERROR_STATE, "node '%s' has been ended", port->node);
  if (format->size.width == 0)
    return ltn_api_fail(error, LATEEN_ERROR_INVALID, "the frame has no pixels");
  if (port->pushed == 0 || ltn_format_same_samples(format, &port->format))
    return TRUE;
  g_autofree char *given = ltn_format_to_string(format);
  g_autofree char *wanted = ltn_format_to_string(&port->format);
  return ltn_api_fail(error, LATEEN_ERROR_INVALID,
                      "node '%s' takes frames of %s, like its first, but was given one of %s",
                      port->node, wanted, given);
}

static gboolean enqueue(LtnExchange *self, Port *port, LateenFrame *frame, GError **error) {
  const LtnFormat *format = &ltn_api_unwrap_frame(frame)->format;
  if (!check_frame(port, format, error) || !await_run(self, port, error))
    return FALSE;
  port->format = *format;
  port->pushed++;
  if (!self->over)
    g_queue_push_tail(&port->frames, g_object_ref(frame));
  return TRUE;
}

gboolean ltn_exchange_push(LtnExchange *self, const char *node, LateenFrame *frame,
                           GError **error) {
  Port *port = find_port(self, node, TRUE);
  if (!port)
    return ltn_api_fail(error, LATEEN_ERROR_INVALID, "'%s' was not added as an input", node);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  if (frame && !enqueue(self, port, frame, error))
    return FALSE;
  port->ended = !frame;
  g_cond_broadcast(&self->changed);
  return check_result(self, error);
}

LateenFrame *ltn_exchange_pull(LtnExchange *self, const char *node, GError **error) {
  Port *port = find_port(self, node, FALSE);
  if (!port) {
    (void)ltn_api_fail(error, LATEEN_ERROR_INVALID, "'%s' was not added as an output", node);
    return NULL;
  }
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  if (!await_run(self, port, error))
    return NULL;
  /* The frames that were made before a failure still count, unless nobody wants them. */
  gboolean spent = !is_ready(port) || g_cancellable_is_cancelled(self->cancellable);
  if (spent && !check_result(self, error))
    return NULL;
  g_cond_broadcast(&self->changed);
  return g_queue_pop_head(&port->frames);
}

gboolean ltn_exchange_drain(LtnExchange *self, GError **error) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  for (guint i = 0; i < self->ports->len; i++)
    ((Port *)self->ports->pdata[i])->ended = TRUE;
  g_cond_broadcast(&self->changed);
  return await_run(self, NULL, error) && check_result(self, error);
}

static gboolean has_value(const GArray *values, const LtnParcel *value) {
  for (guint i = 0; i < values->len; i++)
    if (g_str_equal(ltn_parcels_at(values, i)->node, value->node) &&
        g_str_equal(ltn_parcels_at(values, i)->param, value->param))
      return TRUE;
  return FALSE;
}

static GArray *merge_values(const GArray *newer, const GArray *older) {
  GArray *merged = ltn_parcels_new();
  if (older)
    ltn_parcels_append(merged, older);
  for (guint i = merged->len; i > 0; i--)
    if (has_value(newer, ltn_parcels_at(merged, i - 1)))
      g_array_remove_index(merged, i - 1);
  ltn_parcels_append(merged, newer);
  return merged;
}

void ltn_exchange_change(LtnExchange *self, const GArray *values) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  const Change *last = g_queue_peek_tail(&self->changes);
  Change change = {0, merge_values(values, last ? last->values : NULL)};
  for (guint i = 0; i < self->ports->len; i++)
    change.first = MAX(change.first, ((Port *)self->ports->pdata[i])->pushed);
  if (last && (last->first == change.first || self->over))
    free_change(g_queue_pop_tail(&self->changes));
  g_queue_push_tail(&self->changes, g_memdup2(&change, sizeof change));
}
