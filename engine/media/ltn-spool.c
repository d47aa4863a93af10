/* A file is the magic, and then for each record a header of little-endian numbers and its data. */
#include "ltn-spool.h"

#include "ltn-input.h"
#include "ltn-output.h"
#include "ltn-pixels.h"

#include <fcntl.h>
#include <unistd.h>

#define MAGIC "Lateen piece 1\n"

typedef struct {
  guint32 kind, track;
  guint64 size;
  gint64 numbers[5];
} Header;

struct LtnSpool {
  char *path;
  LtnOutput *output; /* It has one of these two. */
  LtnInput *input;
};

void ltn_record_clear(LtnRecord *record) {
  g_clear_pointer(&record->data, g_bytes_unref);
}

gboolean ltn_record_refuse(GError **error) {
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "the piece is damaged");
}

LtnFrame *ltn_record_frame(const LtnRecord *record, const LtnFormat *format, GError **error) {
  gsize size;
  guint8 *samples = (guint8 *)g_bytes_get_data(record->data, &size);
  if (size != ltn_format_bytes(format)) {
    ltn_record_refuse(error);
    return NULL;
  }
  return ltn_frame_wrap_unpadded(format, samples, g_bytes_ref(record->data),
                                 (GDestroyNotify)g_bytes_unref);
}

/* The same swap goes both ways. */
static Header in_file_order(Header header) {
  header.kind = GUINT32_TO_LE(header.kind);
  header.track = GUINT32_TO_LE(header.track);
  header.size = GUINT64_TO_LE(header.size);
  for (guint i = 0; i < G_N_ELEMENTS(header.numbers); i++)
    header.numbers[i] = GINT64_TO_LE(header.numbers[i]);
  return header;
}

LtnSpool *ltn_spool_create(const char *path, GCancellable *cancellable, GError **error) {
  g_autoptr(LtnSpool) spool = g_new0(LtnSpool, 1);
  spool->path = g_strdup(path);
  spool->output = ltn_output_open(path, FALSE, cancellable, error);
  if (spool->output && ltn_output_write(spool->output, MAGIC, sizeof MAGIC, error))
    return g_steal_pointer(&spool);
  return NULL;
}

static gboolean has_both_ends(LtnInput *input) {
  char magic[sizeof MAGIC];
  Header last;
  gint64 place = ltn_input_size(input) - (gint64)sizeof last;
  return place > 0 && ltn_input_read(input, magic, sizeof magic) &&
         memcmp(magic, MAGIC, sizeof magic) == 0 &&
         ltn_input_read_at(input, place, &last, sizeof last) &&
         in_file_order(last).kind == LTN_RECORD_END && last.size == 0;
}

LtnSpool *ltn_spool_open(const char *path, GCancellable *cancellable, GError **error) {
  g_autoptr(LtnSpool) spool = g_new0(LtnSpool, 1);
  spool->path = g_strdup(path);
  spool->input = ltn_input_open(path, cancellable, error);
  if (spool->input && has_both_ends(spool->input))
    return g_steal_pointer(&spool);
  if (spool->input && ltn_input_check(spool->input, error))
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "it is not a whole piece from this version of Lateen");
  ltn_error_locate(error, LTN_IN_FILE(path));
  return NULL;
}

void ltn_spool_free(LtnSpool *spool) {
  g_clear_pointer(&spool->output, ltn_output_free);
  g_clear_pointer(&spool->input, ltn_input_free);
  g_free(spool->path);
  g_free(spool);
}

const char *ltn_spool_path(const LtnSpool *spool) {
  return spool->path;
}

static gboolean put_header(LtnSpool *spool, const LtnRecord *record, gsize size, GError **error) {
  Header header = {record->kind, record->track, size};
  memcpy(header.numbers, record->numbers, sizeof header.numbers);
  header = in_file_order(header);
  return ltn_output_write(spool->output, &header, sizeof header, error);
}

gboolean ltn_spool_put(LtnSpool *spool, LtnRecord record, const void *data, gsize size,
                       GError **error) {
  return put_header(spool, &record, size, error) &&
         (size == 0 || ltn_output_write(spool->output, data, size, error));
}

gboolean ltn_spool_put_frame(LtnSpool *spool, LtnRecord record, const LtnFrame *frame,
                             GError **error) {
  return put_header(spool, &record, ltn_format_bytes(&frame->format), error) &&
         ltn_output_write_frame(spool->output, frame, error);
}

static gboolean sync_file(const LtnSpool *spool, GError **error) {
  int fd = open(ltn_output_hidden_path(spool->output) ?: "", O_WRONLY | O_CLOEXEC);
  gboolean synced = (fd >= 0 && fsync(fd) == 0) || ltn_file_fail(error, spool->path, "write to it");
  if (fd >= 0)
    close(fd);
  return synced;
}

gboolean ltn_spool_commit(LtnSpool *spool, GError **error) {
  return ltn_spool_put(spool, (LtnRecord){LTN_RECORD_END}, NULL, 0, error) &&
         ltn_output_close(spool->output, error) && sync_file(spool, error) &&
         ltn_output_commit(spool->output, error);
}

static gboolean read_record(LtnInput *input, LtnRecord *record) {
  Header header;
  if (!ltn_input_read(input, &header, sizeof header))
    return FALSE;
  header = in_file_order(header);
  if (header.kind < LTN_RECORD_HEAD || header.kind > LTN_RECORD_END ||
      !ltn_input_may_hold(input, (double)header.size))
    return FALSE;
  g_autofree char *data = g_try_malloc(header.size + 1);
  if (!data || !ltn_input_read(input, data, header.size))
    return FALSE;
  data[header.size] = '\0';
  *record = (LtnRecord){header.kind, header.track,
                        .data = g_bytes_new_take(g_steal_pointer(&data), header.size)};
  memcpy(record->numbers, header.numbers, sizeof record->numbers);
  return TRUE;
}

gboolean ltn_spool_read(LtnSpool *spool, LtnRecord *record, GError **error) {
  ltn_record_clear(record);
  if (read_record(spool->input, record))
    return TRUE;
  if (ltn_input_check(spool->input, error))
    ltn_record_refuse(error);
  ltn_error_locate(error, LTN_IN_FILE(spool->path));
  return FALSE;
}
