/* Keeps each source open, with the frame that it gave last. */
#include "ltn-spares.h"

#include "ltn-feed.h"

#include <math.h>

typedef struct {
  LtnSettings settings;
  char *path;
  LtnSource *source;
  LtnFrame *frame;
  gint64 index;
  gboolean was_read;
} Spare;

struct LtnSpares {
  GCancellable *cancellable;
  GHashTable *by_id;
};

static void free_spare(gpointer data) {
  Spare *spare = data;
  g_clear_pointer(&spare->frame, ltn_frame_unref);
  ltn_source_free(spare->source);
  ltn_settings_clear(&spare->settings);
  g_free(spare->path);
  g_free(spare);
}

LtnSpares *ltn_spares_new(GCancellable *cancellable) {
  LtnSpares spares = {cancellable,
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_spare)};
  return g_memdup2(&spares, sizeof spares);
}

void ltn_spares_free(LtnSpares *spares) {
  g_hash_table_unref(spares->by_id);
  g_free(spares);
}

static gboolean may_open(const LtnClosure *closure, const LtnVertex *vertex) {
  const char *path = ltn_closure_path(closure, vertex);
  if (!path)
    return g_str_equal(ltn_node_type(vertex->node), "text");
  return !ltn_media_is_stream(path) &&
         (g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_test(path, G_FILE_TEST_EXISTS));
}

static Spare *open_spare(LtnSpares *spares, const LtnClosure *closure, const LtnVertex *vertex,
                         GError **error) {
  const char *path = ltn_closure_path(closure, vertex);
  Spare *spare = g_hash_table_lookup(spares->by_id, vertex->node->id);
  if (spare && ltn_settings_equal(&vertex->settings, &spare->settings) &&
      g_strcmp0(path, spare->path) == 0)
    return spare;
  LtnSource *source = ltn_source_open(path, &vertex->settings, closure->graph->rate,
                                      &(LtnMediaContext){spares->cancellable}, error);
  if (!source)
    return NULL;
  spare = g_memdup2(&(Spare){.path = g_strdup(path), source, .index = -1}, sizeof *spare);
  ltn_settings_copy(&vertex->settings, &spare->settings);
  g_hash_table_insert(spares->by_id, g_strdup(vertex->node->id), spare);
  return spare;
}

/* The count of frames is an estimate, so past the real end the frame before stays. */
static gboolean move_to(Spare *spare, gint64 index, GError **error) {
  LtnFrame *frame = NULL;
  LtnStamp stamp;
  if (index == spare->index)
    return TRUE;
  if ((index != spare->index + 1 && !ltn_source_seek(spare->source, index, error)) ||
      !ltn_source_read(spare->source, &frame, &stamp, error))
    return FALSE;
  spare->index = index;
  if (frame) {
    g_clear_pointer(&spare->frame, ltn_frame_unref);
    spare->frame = frame;
  }
  return TRUE;
}

/* The frame that shows at @time, and whether that is *outside the source's own span. */
static gint64 find_index(const Spare *spare, double time, gboolean *outside) {
  const LtnSourceInfo *info = ltn_source_info(spare->source);
  double own = time - ltn_settings_number(&spare->settings, "start") + LTN_FEED_TOLERANCE;
  *outside = own < 0;
  if (*outside || !info->moving || info->frames < 1)
    return 0;
  double index = floor(own * info->rate.num / info->rate.den), count = (double)info->frames;
  *outside = index >= count;
  return (gint64)(ltn_settings_is(&spare->settings, "end", "loop")
                      ? fmod(fmin(index, 0x1p53), count)
                      : fmin(index, count - 1));
}

gboolean ltn_spares_read(LtnSpares *spares, const LtnClosure *closure, const LtnVertex *vertex,
                         double time, LtnSpareFrame *given, GError **error) {
  Spare *spare = may_open(closure, vertex) ? open_spare(spares, closure, vertex, error) : NULL;
  gboolean outside = FALSE;
  if (!spare || !move_to(spare, find_index(spare, time, &outside), error) || !spare->frame)
    return FALSE;
  gboolean clears = ltn_settings_is(&spare->settings, "end", "clear");
  *given = (LtnSpareFrame){spare->frame->format, outside && clears ? NULL : spare->frame,
                           ltn_source_info(spare->source)->moving || clears};
  spare->was_read = TRUE;
  return TRUE;
}

static gboolean is_unread(gpointer id, gpointer data, gpointer unused) {
  Spare *spare = data;
  gboolean unread = !spare->was_read;
  spare->was_read = FALSE;
  return unread;
}

void ltn_spares_close_unread(LtnSpares *spares) {
  g_hash_table_foreach_remove(spares->by_id, is_unread, NULL);
}
