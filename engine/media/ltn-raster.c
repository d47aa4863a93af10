/* Reads rectangles of a raw picture. */
#include "ltn-raster.h"

#include "ltn-frame-part.h"
#include "ltn-pixels.h"
#include "ltn-pool.h"

#include <unistd.h>

enum {
  /* A smaller picture is read at once, while GL starts. */
  LEAST_BYTES = 8 << 20,
};

typedef struct {
  int fd;
  char *name;
  struct stat opened;
  gint64 start;
  gsize stride;
} Raster;

static void free_raster(gpointer data) {
  Raster *raster = data;
  close(raster->fd);
  g_free(raster->name);
  g_free(raster);
}

static gboolean refuse_change(const Raster *raster, GError **error) {
  return ltn_fail(error, LTN_ERROR_IO, LTN_IN_FILE(raster->name),
                  "the file changed while it was being read");
}

static gboolean read_span(const Raster *raster, gint64 position, guint8 *to, gsize size,
                          GError **error) {
  for (gsize done = 0; done < size;) {
    gssize got = pread(raster->fd, to + done, size - done, position + (gint64)done);
    if (got <= 0)
      return got == 0 ? refuse_change(raster, error)
                      : ltn_file_fail(error, raster->name, "read it");
    done += got;
  }
  return TRUE;
}

static gboolean check_unchanged(const Raster *raster, GError **error) {
  struct stat now;
  return (fstat(raster->fd, &now) == 0 && now.st_size == raster->opened.st_size &&
          now.st_mtim.tv_sec == raster->opened.st_mtim.tv_sec &&
          now.st_mtim.tv_nsec == raster->opened.st_mtim.tv_nsec) ||
         refuse_change(raster, error);
}

static LtnFrame *fetch(gpointer owner, const LtnFormat *format, int x, int y, GError **error) {
  const Raster *raster = owner;
  LtnPool *pool = ltn_pool_new(format);
  g_autoptr(LtnFrame) frame = ltn_pool_take(pool, error);
  ltn_pool_unref(pool);
  if (!frame)
    return NULL;
  gsize bytes = frame->strides[0];
  gsize corner = y * raster->stride + x * (bytes / format->size.width);
  int rows = bytes == raster->stride ? format->size.height : 1;
  for (int row = 0; row < format->size.height; row += rows)
    if (!read_span(raster, raster->start + (gint64)(corner + row * raster->stride),
                   ltn_frame_row(frame, 0, row), bytes * rows, error))
      return NULL;
  if (format->depth == 16 && G_BYTE_ORDER == G_LITTLE_ENDIAN)
    ltn_swap_bytes(frame->planes[0], ltn_format_bytes(format) / 2, 2);
  return check_unchanged(raster, error) ? g_steal_pointer(&frame) : NULL;
}

LtnFrame *ltn_raster_defer(LtnSource *source, const LtnFormat *format) {
  LtnInput *input = source->input;
  gint64 bytes = (gint64)ltn_format_bytes(format);
  if (!source->context.defers || bytes < LEAST_BYTES ||
      ltn_input_size(input) != ltn_input_tell(input) + bytes)
    return NULL;
  int fd = ltn_input_duplicate(input);
  if (fd < 0)
    return NULL;
  Raster raster = {fd, g_strdup(source->name), *ltn_input_file(input), ltn_input_tell(input),
                   ltn_format_row_bytes(format, 0)};
  ltn_input_seek(input, ltn_input_size(input));
  return ltn_frame_defer(format, fetch, g_memdup2(&raster, sizeof raster), free_raster);
}
