/* Tells ThreadSanitizer what GLib orders. GLib locks with futexes and atomics in code that is not
 * instrumented, so the linker sends Lateen's own calls through here: see meson.build. */
#include <gio/gio.h>
#include <malloc.h>
#include <sanitizer/tsan_interface.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the runtime and the linker choose these names. */
#define WRAP(type, name, ...)                                                                      \
  type __real_##name(__VA_ARGS__);                                                                 \
  type __wrap_##name(__VA_ARGS__);                                                                 \
  type __wrap_##name(__VA_ARGS__)

void __tsan_read_range(void *start, long size);
void __tsan_write_range(void *start, long size);

/* Locks */

WRAP(void, g_mutex_lock, GMutex *mutex) {
  __real_g_mutex_lock(mutex);
  __tsan_acquire(mutex);
}

WRAP(gboolean, g_mutex_trylock, GMutex *mutex) {
  gboolean locked = __real_g_mutex_trylock(mutex);
  if (locked)
    __tsan_acquire(mutex);
  return locked;
}

WRAP(void, g_mutex_unlock, GMutex *mutex) {
  __tsan_release(mutex);
  __real_g_mutex_unlock(mutex);
}

WRAP(void, g_cond_wait, GCond *cond, GMutex *mutex) {
  __tsan_release(mutex);
  __real_g_cond_wait(cond, mutex);
  __tsan_acquire(mutex);
}

WRAP(gboolean, g_cond_wait_until, GCond *cond, GMutex *mutex, gint64 end) {
  __tsan_release(mutex);
  gboolean woken = __real_g_cond_wait_until(cond, mutex, end);
  __tsan_acquire(mutex);
  return woken;
}

/* Values that are made once */

WRAP(gboolean, g_once_init_enter, volatile void *place) {
  gboolean first = __real_g_once_init_enter(place);
  __tsan_acquire((gpointer)place);
  return first;
}

WRAP(void, g_once_init_leave, volatile void *place, gsize value) {
  __tsan_release((gpointer)place);
  __real_g_once_init_leave(place, value);
}

static _Thread_local GThreadFunc once_func;
static _Thread_local GOnce *once_place;

static gpointer call_once(gpointer data) {
  GOnce *once = once_place;
  gpointer value = once_func(data);
  __tsan_release((gpointer)&once->status);
  return value;
}

WRAP(gpointer, g_once_impl, GOnce *once, GThreadFunc func, gpointer data) {
  once_func = func;
  once_place = once;
  gpointer value = __real_g_once_impl(once, call_once, data);
  __tsan_acquire((gpointer)&once->status);
  return value;
}

/* Classes, which one thread sets up for all */

static char classes;

static void init_class(gpointer class, gpointer real) {
  __tsan_acquire(&classes);
  ((GClassInitFunc)real)(class, NULL);
  __tsan_release(&classes);
}

static void init_instance(GTypeInstance *instance, gpointer class) {
  __tsan_acquire(&classes);
  GInstanceInitFunc real =
      g_type_get_qdata(G_TYPE_FROM_INSTANCE(instance), g_quark_from_static_string("real-init"));
  real(instance, class);
}

WRAP(GType, g_type_register_static_simple, GType parent, const char *name, guint class_size,
     GClassInitFunc class_init, guint size, GInstanceInitFunc init, GTypeFlags flags) {
  GTypeInfo info = {class_size, .class_init = init_class, .class_data = class_init,
                    .instance_size = size, .instance_init = init ? init_instance : NULL};
  GType type = g_type_register_static(parent, name, &info, flags);
  g_type_set_qdata(type, g_quark_from_static_string("real-init"), init);
  return type;
}

/* Queues */

static gpointer popped(GAsyncQueue *queue, gpointer item) {
  if (item)
    __tsan_acquire(queue);
  return item;
}

WRAP(void, g_async_queue_push, GAsyncQueue *queue, gpointer item) {
  __tsan_release(queue);
  __real_g_async_queue_push(queue, item);
}

WRAP(void, g_async_queue_push_front, GAsyncQueue *queue, gpointer item) {
  __tsan_release(queue);
  __real_g_async_queue_push_front(queue, item);
}

WRAP(gpointer, g_async_queue_pop, GAsyncQueue *queue) {
  return popped(queue, __real_g_async_queue_pop(queue));
}

WRAP(gpointer, g_async_queue_try_pop, GAsyncQueue *queue) {
  return popped(queue, __real_g_async_queue_try_pop(queue));
}

WRAP(gpointer, g_async_queue_timeout_pop, GAsyncQueue *queue, guint64 timeout) {
  return popped(queue, __real_g_async_queue_timeout_pop(queue, timeout));
}

WRAP(void, g_async_queue_unref, GAsyncQueue *queue) {
  __tsan_release(queue);
  __tsan_acquire(queue);
  __real_g_async_queue_unref(queue);
}

/* Counted references: whoever drops the last has seen all that the other holders did. */

static _Thread_local GDestroyNotify box_clear;

static void clear_box(gpointer box) {
  __tsan_acquire(box);
  if (box_clear)
    box_clear(box);
}

WRAP(void, g_atomic_rc_box_release_full, gpointer box, GDestroyNotify clear) {
  __tsan_release(box);
  box_clear = clear;
  __real_g_atomic_rc_box_release_full(box, clear_box);
}

WRAP(void, g_object_unref, gpointer object) {
  int *count = (int *)&((GObject *)object)->ref_count;
  for (int seen; (seen = g_atomic_int_get(count)) > 1;)
    if (g_atomic_int_compare_and_exchange(count, seen, seen - 1))
      return;
  __real_g_object_unref(object);
}

/* Functions that GLib calls on another thread */

typedef struct {
  GFunc func;
  gpointer data;
} Call;

static Call *new_call(GFunc func, gpointer data) {
  return g_memdup2(&(Call){func, data}, sizeof(Call));
}

static void call_canceled(gpointer cancellable, gpointer data) {
  __tsan_acquire(cancellable);
  const Call *call = data;
  call->func(cancellable, call->data);
  __tsan_release(cancellable);
}

WRAP(gulong, g_cancellable_connect, GCancellable *cancellable, GCallback func, gpointer data,
     GDestroyNotify destroy) {
  g_assert_null(destroy);
  Call *call = new_call((GFunc)func, data);
  __tsan_release(cancellable);
  return __real_g_cancellable_connect(cancellable, G_CALLBACK(call_canceled), call, free);
}

WRAP(void, g_cancellable_disconnect, GCancellable *cancellable, gulong handler) {
  __real_g_cancellable_disconnect(cancellable, handler);
  if (cancellable)
    __tsan_acquire(cancellable);
}

WRAP(void, g_cancellable_cancel, GCancellable *cancellable) {
  if (cancellable)
    __tsan_release(cancellable);
  __real_g_cancellable_cancel(cancellable);
}

WRAP(gboolean, g_cancellable_is_cancelled, GCancellable *cancellable) {
  gboolean canceled = __real_g_cancellable_is_cancelled(cancellable);
  if (canceled)
    __tsan_acquire(cancellable);
  return canceled;
}

static char pushed, finished;

static void call_pooled(gpointer item, gpointer data) {
  __tsan_acquire(&pushed);
  const Call *call = data;
  call->func(item, call->data);
  __tsan_release(&finished);
}

WRAP(GThreadPool *, g_thread_pool_new, GFunc func, gpointer data, int threads, gboolean exclusive,
     GError **error) {
  return __real_g_thread_pool_new(call_pooled, new_call(func, data), threads, exclusive, error);
}

WRAP(gboolean, g_thread_pool_push, GThreadPool *pool, gpointer item, GError **error) {
  __tsan_release(&pushed);
  return __real_g_thread_pool_push(pool, item, error);
}

WRAP(void, g_thread_pool_free, GThreadPool *pool, gboolean immediate, gboolean wait) {
  __real_g_thread_pool_free(pool, immediate, wait);
  __tsan_acquire(&finished);
}

/* The runtime is told to pass over what the C library does, since it cannot tell for whom. These
 * put back what it does for Lateen. */

WRAP(void *, memcpy, void *to, const void *from, size_t size) {
  __tsan_read_range((void *)from, size);
  __tsan_write_range(to, size);
  return __real_memcpy(to, from, size);
}

WRAP(void, g_free, gpointer block) {
  if (block)
    __tsan_write_range(block, malloc_usable_size(block));
  __real_g_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier) */
