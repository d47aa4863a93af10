/* Uploaded files. One that is on its way is DIGEST.SIZE.part, and holds what has come. */
#include "ltn-store.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <utime.h>

enum {
  BLOCK_BYTES = 1 << 16,
  LEAST_FILE_BYTES = 4096,
};

struct LtnUpload {
  const LtnStore *store;
  GCancellable *cancellable;
  /* The file that is open, and the sum of its bytes before the offset. */
  LtnSpan span;
  int fd;
  GChecksum *sum;
};

char *ltn_store_file_path(const LtnStore *store, const char *digest) {
  return g_build_filename(store->folder, "files", digest, NULL);
}

static char *part_path(const LtnStore *store, const LtnSpan *span) {
  return g_strdup_printf("%s/files/%s.%" G_GINT64_FORMAT ".part", store->folder, span->digest,
                         span->size);
}

static gboolean has_file(const LtnStore *store, const char *digest) {
  g_autofree char *path = ltn_store_file_path(store, digest);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

gboolean ltn_store_has_files(const LtnStore *store, const GPtrArray *files) {
  for (guint i = 0; i < files->len; i++)
    if (!has_file(store, ((LtnJobFile *)files->pdata[i])->digest))
      return FALSE;
  return TRUE;
}

/* Gives the bytes that are not set aside yet. A file that is there counts as used now. */
static gint64 add_missing(const LtnStore *store, const LtnJobFile *file, GArray *missing) {
  g_autofree char *whole = ltn_store_file_path(store, file->digest);
  if (g_utime(whole, NULL) == 0)
    return 0;
  LtnSpan span = {.size = file->size};
  g_strlcpy(span.digest, file->digest, sizeof span.digest);
  g_autofree char *part = part_path(store, &span);
  GStatBuf begun;
  gboolean is_begun = g_stat(part, &begun) == 0;
  span.offset = is_begun ? begun.st_size : 0;
  g_array_append_val(missing, span);
  return is_begun ? 0 : MAX(span.size, LEAST_FILE_BYTES);
}

static gboolean begin_part(const LtnStore *store, const LtnSpan *span, GError **error) {
  g_autofree char *part = part_path(store, span);
  int fd = open(part, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  return fd >= 0 ? g_close(fd, error) : ltn_store_fail_to_write(error);
}

gboolean ltn_store_expect(LtnStore *store, LtnJobOrder *order, const LtnReport *report,
                          GArray *missing, GError **error) {
  g_autoptr(GArray) pending = ltn_report_pending(report);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  if (pending->len > 0)
    g_array_prepend_val(pending, (LtnMark){0});
  gint64 bytes = 0;
  for (guint i = 0; i < pending->len; i++) {
    const GPtrArray *files = ltn_job_order_files(order, g_array_index(pending, LtnMark, i).task);
    for (guint f = 0; f < files->len; f++)
      if (g_hash_table_add(seen, ((LtnJobFile *)files->pdata[f])->digest))
        bytes += add_missing(store, files->pdata[f], missing);
  }
  if (bytes > 0 && !ltn_store_make_room(store, bytes, report->job, error))
    return FALSE;
  for (guint i = 0; i < missing->len; i++)
    if (!begin_part(store, &g_array_index(missing, LtnSpan, i), error))
      return FALSE;
  return TRUE;
}

LtnUpload *ltn_upload_new(const LtnStore *store, GCancellable *cancellable) {
  LtnUpload upload = {store, cancellable, .fd = -1, .sum = g_checksum_new(G_CHECKSUM_SHA256)};
  return g_memdup2(&upload, sizeof upload);
}

static void close_part(LtnUpload *upload) {
  if (upload->fd >= 0)
    close(upload->fd);
  upload->fd = -1;
  upload->span.offset = 0;
  g_checksum_reset(upload->sum);
}

void ltn_upload_free(LtnUpload *upload) {
  close_part(upload);
  g_checksum_free(upload->sum);
  g_free(upload);
}

/* The sum is always of what the file holds, whoever wrote that. */
static gboolean sum_up_to(LtnUpload *upload, gint64 end, GError **error) {
  g_autofree guchar *block = g_malloc(BLOCK_BYTES);
  while (upload->span.offset < end) {
    if (!ltn_check_cancelled(upload->cancellable, error))
      return FALSE;
    gssize got =
        pread(upload->fd, block, MIN(BLOCK_BYTES, end - upload->span.offset), upload->span.offset);
    if (got <= 0)
      return ltn_protocol_fault(error, "an upload that leaves a gap");
    g_checksum_update(upload->sum, block, got);
    upload->span.offset += got;
  }
  return TRUE;
}

/* Bytes that are there are never written again, so a file cannot change once it is summed. */
static gboolean append(const LtnUpload *upload, gint64 offset, GBytes *data, GError **error) {
  gint64 end = offset + (gint64)g_bytes_get_size(data), at = lseek(upload->fd, 0, SEEK_END);
  while (at >= offset && at < end) {
    gssize done = pwrite(upload->fd, (const char *)g_bytes_get_data(data, NULL) + (at - offset),
                         end - at, at);
    if (done < 0 && errno != EINTR)
      return ltn_store_fail_to_write(error);
    at += MAX(done, 0);
  }
  return TRUE;
}

static gboolean finish(LtnUpload *upload, const char *part, GError **error) {
  const char *digest = upload->span.digest;
  g_autofree char *whole = ltn_store_file_path(upload->store, digest);
  gboolean is_right = g_str_equal(g_checksum_get_string(upload->sum), digest);
  gboolean is_kept = is_right && fdatasync(upload->fd) == 0 && g_rename(part, whole) == 0;
  close_part(upload);
  if (is_kept || has_file(upload->store, digest))
    return TRUE;
  if (is_right)
    return ltn_store_fail_to_write(error);
  g_unlink(part);
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "an uploaded file does not match its hash, so it has changed since the job was "
                  "submitted; submit it again");
}

/* One that was removed to make room no longer counts against the quota. */
static gboolean is_in_store(int fd) {
  struct stat file;
  return fd >= 0 && fstat(fd, &file) == 0 && file.st_nlink > 0;
}

gboolean ltn_upload_write(LtnUpload *upload, const LtnSpan *span, GBytes *data, GError **error) {
  gint64 end = span->offset + (gint64)g_bytes_get_size(data);
  if (!ltn_digest_is_valid(span->digest) || end > span->size)
    return ltn_protocol_fault(error, "an upload without a digest, or past its size");
  g_autofree char *part = part_path(upload->store, span);
  if (!is_in_store(upload->fd) || !g_str_equal(upload->span.digest, span->digest) ||
      upload->span.size != span->size) {
    close_part(upload);
    upload->span = *span;
    upload->span.offset = 0;
    upload->fd = open(part, O_RDWR | O_CLOEXEC);
  }
  if (upload->fd < 0)
    return has_file(upload->store, span->digest) ||
           ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "no job is waiting for the file that was uploaded");
  flock(upload->fd, LOCK_EX);
  gboolean written = append(upload, span->offset, data, error);
  flock(upload->fd, LOCK_UN);
  return written && sum_up_to(upload, end, error) &&
         (end < span->size || finish(upload, part, error));
}
