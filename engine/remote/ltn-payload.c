/* Packs and unpacks planes. Compression takes from each byte the one a pixel to its left, which
 * lets zstd halve even noisy video. */
#include "ltn-payload.h"

#include "ltn-pixels.h"

#if LTN_HAVE_ZSTD
#include <zstd.h>
#endif

gboolean ltn_payload_have_zstd(void) {
  return LTN_HAVE_ZSTD;
}

typedef void (*RowFunc)(guint8 *to, const guint8 *from, gsize bytes, gsize pixel);

static void copy_row(guint8 *to, const guint8 *from, gsize bytes, gsize pixel) {
  memcpy(to, from, bytes);
}

static void map_rows(const LtnFrame *from, LtnFrame *to, RowFunc map) {
  const LtnFormat *format = &from->format;
  gsize pixel = (gsize)ltn_format_sample_bytes(format) * (format->yuv ? 1 : format->channels);
  for (guint p = 0; p < ltn_format_planes(format); p++) {
    gsize bytes = ltn_format_row_bytes(format, p), rows = ltn_format_plane_size(format, p).height;
    for (gsize y = 0; y < rows; y++)
      map(to->planes[p] + y * to->strides[p], from->planes[p] + y * from->strides[p], bytes, pixel);
  }
}

void ltn_payload_copy(const LtnFrame *from, LtnFrame *to) {
  map_rows(from, to, copy_row);
}

static gsize plane_bytes(const LtnFormat *format, guint plane) {
  return ltn_format_row_bytes(format, plane) * ltn_format_plane_size(format, plane).height;
}

static gpointer allocate(gsize size, GError **error) {
  gpointer memory = g_try_malloc(MAX(size, 1));
  if (!memory)
    ltn_set_error(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "there is no memory for a frame");
  return memory;
}

/* Its planes follow one another from planes[0]. */
static LtnFrame *new_packed(const LtnFormat *format, GError **error) {
  guint8 *next = allocate(ltn_format_bytes(format), error);
  LtnFrame *frame = next ? ltn_frame_wrap(format, next, g_free) : NULL;
  for (guint p = 0; frame && p < ltn_format_planes(format); p++) {
    frame->planes[p] = next;
    frame->strides[p] = ltn_format_row_bytes(format, p);
    next += plane_bytes(format, p);
  }
  return frame;
}

static gboolean has_padding(const LtnFrame *frame) {
  for (guint p = 0; p < ltn_format_planes(&frame->format); p++)
    if (frame->strides[p] != ltn_format_row_bytes(&frame->format, p))
      return TRUE;
  return FALSE;
}

static gboolean send_raw(LtnChannel *channel, JsonNode *message, const LtnFrame *frame,
                         GError **error) {
  g_autoptr(LtnFrame) packed = NULL;
  if (has_padding(frame)) {
    if (!(packed = new_packed(&frame->format, error)))
      return FALSE;
    ltn_payload_copy(frame, packed);
    frame = packed;
  }
  GOutputVector parts[4];
  guint count = ltn_format_planes(&frame->format);
  for (guint p = 0; p < count; p++)
    parts[p] = (GOutputVector){frame->planes[p], plane_bytes(&frame->format, p)};
  return ltn_channel_send_parts(channel, message, parts, count, error);
}

static gboolean read_timed(LtnChannel *channel, guint8 *buffer, gsize size, double *seconds,
                           GError **error) {
  gint64 start = g_get_monotonic_time();
  gboolean ok = ltn_channel_read(channel, buffer, size, error);
  *seconds += (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
  return ok;
}

static gboolean read_raw(LtnChannel *channel, LtnFrame *frame, double *seconds, GError **error) {
  const LtnFormat *format = &frame->format;
  for (guint p = 0; p < ltn_format_planes(format); p++) {
    if (!read_timed(channel, frame->planes[p], plane_bytes(format, p), seconds, error))
      return FALSE;
    gsize bytes = ltn_format_row_bytes(format, p), stride = frame->strides[p];
    for (gsize y = ltn_format_plane_size(format, p).height - 1; y > 0 && stride != bytes; y--)
      memmove(frame->planes[p] + y * stride, frame->planes[p] + y * bytes, bytes);
  }
  return TRUE;
}

#if LTN_HAVE_ZSTD
static void subtract_left(guint8 *restrict to, const guint8 *restrict from, gsize bytes,
                          gsize pixel) {
  memcpy(to, from, pixel);
  for (gsize i = pixel; i < bytes; i++)
    to[i] = from[i] - from[i - pixel];
}

static void add_left(guint8 *restrict to, const guint8 *restrict from, gsize bytes, gsize pixel) {
  for (gsize lane = 0; lane < pixel; lane++) {
    guint8 sum = 0;
    for (gsize i = lane; i < bytes; i += pixel)
      to[i] = sum += from[i];
  }
}

static gboolean send_compressed(LtnChannel *channel, JsonNode *message, const LtnFrame *frame,
                                GError **error) {
  gsize size = ltn_format_bytes(&frame->format), room = ZSTD_compressBound(size);
  g_autoptr(LtnFrame) steps = new_packed(&frame->format, error);
  g_autofree guint8 *bytes = steps ? allocate(room, error) : NULL;
  if (!bytes)
    return FALSE;
  map_rows(frame, steps, subtract_left);
  GOutputVector part = {bytes, ZSTD_compress(bytes, room, steps->planes[0], size, 1)};
  if (ZSTD_isError(part.size))
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "%s", ZSTD_getErrorName(part.size));
  return ltn_channel_send_parts(channel, message, &part, 1, error);
}

static gboolean read_compressed(LtnChannel *channel, guint64 size, LtnFrame *frame, double *seconds,
                                GError **error) {
  gsize whole = ltn_format_bytes(&frame->format);
  if (size > ZSTD_compressBound(whole))
    return ltn_protocol_fault(error, "a frame of the wrong length");
  g_autoptr(LtnFrame) steps = new_packed(&frame->format, error);
  g_autofree guint8 *bytes = steps ? allocate(size, error) : NULL;
  if (!bytes || !read_timed(channel, bytes, size, seconds, error))
    return FALSE;
  if (ZSTD_decompress(steps->planes[0], whole, bytes, size) != whole)
    return ltn_protocol_fault(error, "a damaged frame");
  map_rows(steps, frame, add_left);
  return TRUE;
}
#endif

gboolean ltn_payload_send(LtnChannel *channel, JsonNode *message, const LtnFrame *frame,
                          gboolean compressed, GError **error) {
#if LTN_HAVE_ZSTD
  if (compressed)
    return send_compressed(channel, message, frame, error);
#endif
  return send_raw(channel, message, frame, error);
}

gboolean ltn_payload_read(LtnChannel *channel, guint64 size, LtnFrame *frame, gboolean compressed,
                          double *seconds, GError **error) {
  *seconds = 0;
#if LTN_HAVE_ZSTD
  if (compressed)
    return read_compressed(channel, size, frame, seconds, error);
#endif
  return size == ltn_format_bytes(&frame->format)
             ? read_raw(channel, frame, seconds, error)
             : ltn_protocol_fault(error, "a frame of the wrong length");
}
