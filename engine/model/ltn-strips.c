/* A short queue of strips between two threads. */
#include "ltn-strips.h"

#include "ltn-frame-part.h"

enum {
  MOST_WAITING = 2,
  PATIENCE_MICROSECONDS = 50000,
};

struct LtnStrips {
  GAsyncQueue *ready; /* Item */
  GAsyncQueue *room;  /* A token for each strip that may be put. */
  int abandoned;
};

typedef struct {
  LtnFrame *strip;
  GError *error;
} Item;

static void free_item(gpointer data) {
  Item *item = data;
  g_clear_pointer(&item->strip, ltn_frame_unref);
  g_clear_error(&item->error);
  g_free(item);
}

static void clear_strips(gpointer data) {
  LtnStrips *strips = data;
  g_async_queue_unref(strips->ready);
  g_async_queue_unref(strips->room);
}

static void abandon(gpointer data) {
  LtnStrips *strips = data;
  g_atomic_int_set(&strips->abandoned, TRUE);
  g_atomic_rc_box_release_full(strips, clear_strips);
}

LtnStrips *ltn_strips_new(const LtnFormat *format, LtnFrame **frame) {
  LtnStrips *strips = g_atomic_rc_box_new(LtnStrips);
  *strips = (LtnStrips){g_async_queue_new_full(free_item), g_async_queue_new()};
  for (guint i = 0; i < MOST_WAITING; i++)
    g_async_queue_push(strips->room, strips);
  *frame = ltn_frame_wrap(format, g_atomic_rc_box_acquire(strips), abandon);
  return strips;
}

gboolean ltn_strips_await_room(LtnStrips *strips) {
  return g_async_queue_timeout_pop(strips->room, PATIENCE_MICROSECONDS) != NULL;
}

gboolean ltn_strips_are_abandoned(const LtnStrips *strips) {
  return g_atomic_int_get(&strips->abandoned);
}

void ltn_strips_put(LtnStrips *strips, LtnFrame *strip) {
  g_async_queue_push(strips->ready, g_memdup2(&(Item){strip}, sizeof(Item)));
}

void ltn_strips_close(LtnStrips *strips, GError *error) {
  if (error)
    g_async_queue_push(strips->ready, g_memdup2(&(Item){NULL, error}, sizeof(Item)));
  g_atomic_rc_box_release_full(strips, clear_strips);
}

gboolean ltn_frame_comes_in_strips(const LtnFrame *frame) {
  return frame->release == abandon;
}

LtnFrame *ltn_frame_take_strip(LtnFrame *frame, GCancellable *cancellable, GError **error) {
  LtnStrips *strips = frame->owner;
  while (ltn_check_cancelled(cancellable, error)) {
    g_autofree Item *item = g_async_queue_timeout_pop(strips->ready, PATIENCE_MICROSECONDS);
    if (!item)
      continue;
    g_async_queue_push(strips->room, strips);
    if (item->error)
      g_propagate_error(error, item->error);
    return item->strip;
  }
  return NULL;
}

LtnFrame *ltn_frame_join_strips(LtnFrame *frame, GCancellable *cancellable, GError **error) {
  g_autoptr(LtnFrame) whole = ltn_frame_new(&frame->format, error);
  for (int y = 0; whole && y < frame->format.size.height;) {
    g_autoptr(LtnFrame) strip = ltn_frame_take_strip(frame, cancellable, error);
    if (!strip)
      return NULL;
    ltn_frame_paste(strip, whole, 0, y);
    y += strip->format.size.height;
  }
  return g_steal_pointer(&whole);
}
