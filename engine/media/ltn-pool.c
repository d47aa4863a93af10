/* Frames whose memory is used again. */
#include "ltn-pool.h"

#include "ltn-pixels.h"

struct LtnPool {
  LtnFormat format;
  GAsyncQueue *idle; /* Block */
};

typedef struct {
  LtnPool *pool;
  max_align_t samples[];
} Block;

LtnPool *ltn_pool_new(const LtnFormat *format) {
  LtnPool *pool = g_atomic_rc_box_new(LtnPool);
  *pool = (LtnPool){*format, g_async_queue_new_full(g_free)};
  return pool;
}

static void clear_pool(gpointer data) {
  g_async_queue_unref(((LtnPool *)data)->idle);
}

void ltn_pool_unref(LtnPool *pool) {
  g_atomic_rc_box_release_full(pool, clear_pool);
}

static void give_back(gpointer data) {
  LtnPool *pool = ((Block *)data)->pool;
  g_async_queue_push_front(pool->idle, data);
  ltn_pool_unref(pool);
}

LtnFrame *ltn_pool_take(LtnPool *pool, GError **error) {
  const LtnFormat *format = &pool->format;
  Block *block = g_async_queue_try_pop(pool->idle);
  if (!block && !(block = g_try_malloc(sizeof(Block) + ltn_format_bytes(format)))) {
    ltn_set_error(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "there is no memory for a frame of %dx%d",
                  format->size.width, format->size.height);
    return NULL;
  }
  block->pool = g_atomic_rc_box_acquire(pool);
  return ltn_frame_wrap_unpadded(format, (guint8 *)block->samples, block, give_back);
}
