/* Requests, replies, and the queue in which replies wait. */
#include "ltn-executor.h"

static void clear_parcel(gpointer data) {
  LtnParcel *parcel = data;
  g_free(parcel->node);
  g_free(parcel->param);
  g_free(parcel->value);
  g_clear_pointer(&parcel->frame, ltn_frame_unref);
}

GArray *ltn_parcels_new(void) {
  GArray *parcels = g_array_new(FALSE, TRUE, sizeof(LtnParcel));
  g_array_set_clear_func(parcels, clear_parcel);
  return parcels;
}

LtnParcel *ltn_parcels_at(const GArray *parcels, guint index) {
  return &g_array_index(parcels, LtnParcel, index);
}

LtnParcel *ltn_parcels_add(GArray *parcels, const char *node) {
  g_array_append_vals(parcels, &(LtnParcel){.node = g_strdup(node)}, 1);
  return ltn_parcels_at(parcels, parcels->len - 1);
}

LtnParcel *ltn_parcels_find(const GArray *parcels, const char *node) {
  for (guint i = 0; i < parcels->len; i++)
    if (g_str_equal(ltn_parcels_at(parcels, i)->node, node))
      return ltn_parcels_at(parcels, i);
  return NULL;
}

void ltn_parcels_append(GArray *parcels, const GArray *more) {
  for (guint i = 0; i < more->len; i++) {
    LtnParcel copy = *ltn_parcels_at(more, i);
    copy.node = g_strdup(copy.node);
    copy.param = g_strdup(copy.param);
    copy.value = g_strdup(copy.value);
    copy.frame = copy.frame ? ltn_frame_ref(copy.frame) : NULL;
    g_array_append_val(parcels, copy);
  }
}

gboolean ltn_parcels_same_formats(const GArray *a, const GArray *b) {
  for (guint i = 0; a->len == b->len && i < a->len; i++) {
    const LtnParcel *first = ltn_parcels_at(a, i), *second = ltn_parcels_at(b, i);
    if (!g_str_equal(first->node, second->node) ||
        !ltn_format_same_samples(&first->format, &second->format) ||
        first->format.transfer != second->format.transfer ||
        first->format.length != second->format.length)
      return FALSE;
  }
  return a->len == b->len;
}

void ltn_parcels_add_value(GArray *parcels, const char *node, const LtnParam *param,
                           const LtnValue *value) {
  g_autoptr(JsonNode) json = ltn_param_write(param, value);
  LtnParcel *parcel = ltn_parcels_add(parcels, node);
  parcel->param = g_strdup(param->name);
  parcel->value = ltn_json_to_string(json);
}

LtnRequest *ltn_request_new(LtnRequestKind kind) {
  LtnRequest *request = g_new0(LtnRequest, 1);
  request->kind = kind;
  request->inputs = ltn_parcels_new();
  request->outputs = ltn_parcels_new();
  request->values = ltn_parcels_new();
  request->folds = ltn_parcels_new();
  return request;
}

static GArray *copy_parcels(const GArray *parcels) {
  GArray *copy = ltn_parcels_new();
  ltn_parcels_append(copy, parcels);
  return copy;
}

LtnRequest *ltn_request_copy(const LtnRequest *request) {
  LtnRequest *copy = g_memdup2(request, sizeof *request);
  copy->text = g_strdup(request->text);
  copy->node = g_strdup(request->node);
  copy->param = g_strdup(request->param);
  copy->inputs = copy_parcels(request->inputs);
  copy->outputs = copy_parcels(request->outputs);
  copy->values = copy_parcels(request->values);
  copy->folds = copy_parcels(request->folds);
  return copy;
}

void ltn_request_free(LtnRequest *request) {
  g_free(request->text);
  g_free(request->node);
  g_free(request->param);
  g_array_unref(request->inputs);
  g_array_unref(request->outputs);
  g_array_unref(request->values);
  g_array_unref(request->folds);
  g_free(request);
}

static const char *const backend_names[] = {
    [LTN_BACKEND_AUTO] = "auto",
    [LTN_BACKEND_FRAGMENT] = "fragment",
    [LTN_BACKEND_COMPUTE] = "compute",
};

const char *ltn_backend_name(LtnBackend backend) {
  return backend_names[backend];
}

gboolean ltn_backend_parse(const char *name, LtnBackend *backend) {
  for (guint i = 0; i < G_N_ELEMENTS(backend_names); i++) {
    if (g_strcmp0(name, backend_names[i]) == 0) {
      *backend = i;
      return TRUE;
    }
  }
  return FALSE;
}

LtnReply *ltn_reply_new(LtnRequestKind kind) {
  LtnReply *reply = g_new0(LtnReply, 1);
  reply->kind = kind;
  reply->problems = ltn_problems_new();
  reply->wires = ltn_parcels_new();
  reply->outputs = ltn_parcels_new();
  reply->timings = ltn_parcels_new();
  return reply;
}

void ltn_reply_free(LtnReply *reply) {
  g_ptr_array_unref(reply->problems);
  g_free(reply->renderer);
  g_free(reply->backend);
  g_free(reply->plan);
  g_array_unref(reply->wires);
  g_array_unref(reply->outputs);
  g_array_unref(reply->timings);
  g_free(reply);
}

typedef struct {
  GMutex lock;
  GCond changed;
  GQueue replies;
} LtnExecutorPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(LtnExecutor, ltn_executor, G_TYPE_OBJECT)

static void ltn_executor_finalize(GObject *object) {
  LtnExecutorPrivate *mailbox = ltn_executor_get_instance_private(LTN_EXECUTOR(object));
  g_queue_clear_full(&mailbox->replies, (GDestroyNotify)ltn_reply_free);
  g_cond_clear(&mailbox->changed);
  g_mutex_clear(&mailbox->lock);
  G_OBJECT_CLASS(ltn_executor_parent_class)->finalize(object);
}

static void ltn_executor_class_init(LtnExecutorClass *class) {
  G_OBJECT_CLASS(class)->finalize = ltn_executor_finalize;
}

static void ltn_executor_init(LtnExecutor *executor) {
  LtnExecutorPrivate *mailbox = ltn_executor_get_instance_private(executor);
  g_mutex_init(&mailbox->lock);
  g_cond_init(&mailbox->changed);
}

void ltn_executor_send(LtnExecutor *executor, LtnRequest *request) {
  LTN_EXECUTOR_GET_CLASS(executor)->send(executor, request);
}

void ltn_executor_cancel(LtnExecutor *executor) {
  LTN_EXECUTOR_GET_CLASS(executor)->cancel(executor);
}

guint ltn_executor_depth(LtnExecutor *executor) {
  LtnExecutorClass *class = LTN_EXECUTOR_GET_CLASS(executor);
  /* One each being read, drawn and written, and one to even out their pace. */
  return class->depth ? class->depth(executor) : 4;
}

void ltn_executor_deliver(LtnExecutor *executor, LtnReply *reply) {
  LtnExecutorPrivate *mailbox = ltn_executor_get_instance_private(executor);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mailbox->lock);
  g_queue_push_tail(&mailbox->replies, reply);
  g_cond_broadcast(&mailbox->changed);
}

static void wake(GCancellable *cancellable, LtnExecutorPrivate *mailbox) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mailbox->lock);
  g_cond_broadcast(&mailbox->changed);
}

LtnReply *ltn_executor_receive(LtnExecutor *executor, GCancellable *cancellable) {
  LtnExecutorPrivate *mailbox = ltn_executor_get_instance_private(executor);
  gulong handler =
      cancellable ? g_cancellable_connect(cancellable, G_CALLBACK(wake), mailbox, NULL) : 0;
  g_mutex_lock(&mailbox->lock);
  while (g_queue_is_empty(&mailbox->replies) && !g_cancellable_is_cancelled(cancellable))
    g_cond_wait(&mailbox->changed, &mailbox->lock);
  LtnReply *reply = g_queue_pop_head(&mailbox->replies);
  g_mutex_unlock(&mailbox->lock);
  g_cancellable_disconnect(cancellable, handler);
  return reply;
}

LtnReply *ltn_executor_expect(LtnExecutor *executor, GCancellable *cancellable,
                              LtnProblems *problems) {
  g_autoptr(LtnReply) reply = ltn_executor_receive(executor, cancellable);
  if (!reply) {
    g_autoptr(GError) error = NULL;
    ltn_check_cancelled(cancellable, &error);
    ltn_problems_take(problems, &error);
    return NULL;
  }
  ltn_problems_extend(problems, reply->problems);
  return reply->problems->len == 0 ? g_steal_pointer(&reply) : NULL;
}

LtnReply *ltn_executor_call(LtnExecutor *executor, LtnRequest *request, GCancellable *cancellable,
                            LtnProblems *problems) {
  ltn_executor_send(executor, request);
  return ltn_executor_expect(executor, cancellable, problems);
}
