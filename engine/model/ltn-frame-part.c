/* Parts of frames, and deferred frames. */
#include "ltn-frame-part.h"

typedef struct {
  LtnFetchFunc fetch;
  gpointer owner;
  GDestroyNotify release;
} Deferral;

static void free_deferral(gpointer data) {
  Deferral *deferral = data;
  deferral->release(deferral->owner);
  g_free(deferral);
}

LtnFrame *ltn_frame_defer(const LtnFormat *format, LtnFetchFunc fetch, gpointer owner,
                          GDestroyNotify release) {
  Deferral deferral = {fetch, owner, release};
  return ltn_frame_wrap(format, g_memdup2(&deferral, sizeof deferral), free_deferral);
}

static const Deferral *deferral_of(const LtnFrame *frame) {
  return frame && frame->release == free_deferral ? frame->owner : NULL;
}

gboolean ltn_frame_is_deferred(const LtnFrame *frame) {
  return deferral_of(frame) != NULL;
}

LtnFrame *ltn_frame_part(LtnFrame *frame, LtnRect rect, GError **error) {
  LtnFormat format = frame->format;
  format.size = rect.size;
  const Deferral *deferral = deferral_of(frame);
  if (deferral)
    return deferral->fetch(deferral->owner, &format, rect.x, rect.y, error);
  LtnFrame *part = ltn_frame_wrap(&format, ltn_frame_ref(frame), (GDestroyNotify)ltn_frame_unref);
  gsize bytes = (gsize)ltn_format_sample_bytes(&format) * (format.yuv ? 1 : format.channels);
  for (guint p = 0; p < ltn_format_planes(&format); p++) {
    gboolean is_chroma = ltn_plane_is_chroma(p);
    part->strides[p] = frame->strides[p];
    part->planes[p] = frame->planes[p] +
                      (rect.y >> (is_chroma ? format.shift_y : 0)) * frame->strides[p] +
                      (rect.x >> (is_chroma ? format.shift_x : 0)) * bytes;
  }
  return part;
}

gboolean ltn_frame_load(LtnFrame **frame, GError **error) {
  if (!deferral_of(*frame))
    return TRUE;
  LtnFrame *loaded = ltn_frame_part(*frame, (LtnRect){.size = (*frame)->format.size}, error);
  if (!loaded)
    return FALSE;
  ltn_frame_unref(*frame);
  *frame = loaded;
  return TRUE;
}

void ltn_frame_paste(const LtnFrame *from, LtnFrame *whole, int x, int y) {
  g_autoptr(LtnFrame) to = ltn_frame_part(whole, (LtnRect){x, y, from->format.size}, NULL);
  for (guint p = 0; p < ltn_format_planes(&from->format); p++) {
    gsize bytes = ltn_format_row_bytes(&from->format, p);
    for (int row = 0; row < ltn_format_plane_size(&from->format, p).height; row++)
      memcpy(to->planes[p] + row * to->strides[p], from->planes[p] + row * from->strides[p], bytes);
  }
}
