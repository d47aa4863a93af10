/* The bytes of a file or a pipe. */
#include "ltn-input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define SCRATCH_ACTION "keep its numbers in a temporary file, in the folder that TMPDIR names"

struct LtnInput {
  int fd;
  struct stat file;
  gint64 size;
  gint64 fetched; /* The position of the byte after those in the buffer. */
  GCancellable *cancellable;
  GError *failure;
  GByteArray *buffer;
  gsize start, end; /* Of the bytes in it that are not yet taken. */
};

static gboolean open_file(LtnInput *input, const char *path, GError **error) {
  gboolean standard = g_str_equal(path, "-");
  /* Opening a named pipe would otherwise wait for its writer, past any interruption. */
  input->fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                       : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (input->fd < 0 || fstat(input->fd, &input->file) < 0)
    return ltn_file_fail(error, NULL, "read it");
  if (S_ISDIR(input->file.st_mode))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "it is a folder; name numbered pictures in it like f%%04d.png");
  if (isatty(input->fd))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "it is a terminal, not a clip");
  input->size = S_ISREG(input->file.st_mode) && !standard ? input->file.st_size : -1;
  return TRUE;
}

LtnInput *ltn_input_open(const char *path, GCancellable *cancellable, GError **error) {
  g_autoptr(LtnInput) input = g_new0(LtnInput, 1);
  input->cancellable = cancellable;
  input->buffer = g_byte_array_sized_new(LTN_INPUT_AHEAD);
  return open_file(input, path, error) ? g_steal_pointer(&input) : NULL;
}

void ltn_input_free(LtnInput *input) {
  if (input->fd >= 0)
    close(input->fd);
  g_clear_error(&input->failure);
  g_byte_array_unref(input->buffer);
  g_free(input);
}

const struct stat *ltn_input_file(const LtnInput *input) {
  return &input->file;
}

gint64 ltn_input_size(const LtnInput *input) {
  return input->size;
}

gint64 ltn_input_tell(const LtnInput *input) {
  return input->fetched - (gint64)(input->end - input->start);
}

void ltn_input_seek(LtnInput *input, gint64 position) {
  input->fetched = position;
  input->start = input->end = 0;
}

gboolean ltn_input_read_at(LtnInput *input, gint64 position, void *data, gsize size) {
  return pread(input->fd, data, size, position) == (gssize)size;
}

static gsize fetch(LtnInput *input, void *data, gsize size) {
  gboolean named = input->size >= 0;
  while (!input->failure && ltn_check_cancelled(input->cancellable, &input->failure)) {
    if (!named && !ltn_file_wait(input->fd, G_IO_IN, input->cancellable, &input->failure))
      break;
    gssize got = named ? pread(input->fd, data, size, input->fetched) : read(input->fd, data, size);
    if (got >= 0) {
      input->fetched += got;
      return got;
    }
    if (errno != EINTR && errno != EAGAIN)
      ltn_file_fail(&input->failure, NULL, "read it");
  }
  return 0;
}

static gboolean fetch_ahead(LtnInput *input) {
  if (input->start > 0)
    memmove(input->buffer->data, input->buffer->data + input->start, input->end - input->start);
  input->end -= input->start;
  input->start = 0;
  g_byte_array_set_size(input->buffer, input->end + LTN_INPUT_AHEAD);
  gsize got = fetch(input, input->buffer->data + input->end, LTN_INPUT_AHEAD);
  input->end += got;
  return got > 0;
}

const guint8 *ltn_input_peek(LtnInput *input, gsize size) {
  while (input->end - input->start < size)
    if (!fetch_ahead(input))
      return NULL;
  return input->buffer->data + input->start;
}

int ltn_input_peek_byte(LtnInput *input, gsize offset) {
  const guint8 *ahead = ltn_input_peek(input, offset + 1);
  return ahead ? ahead[offset] : -1;
}

gboolean ltn_input_has_at(LtnInput *input, gsize offset, const char *text) {
  for (; *text; text++)
    if (ltn_input_peek_byte(input, offset++) != (guint8)*text)
      return FALSE;
  return TRUE;
}

gboolean ltn_input_starts_with(LtnInput *input, const char *text) {
  return ltn_input_has_at(input, 0, text);
}

int ltn_input_byte(LtnInput *input) {
  return ltn_input_peek(input, 1) ? input->buffer->data[input->start++] : -1;
}

gsize ltn_input_read_some(LtnInput *input, void *data, gsize size) {
  if (input->start == input->end && size >= LTN_INPUT_AHEAD)
    return fetch(input, data, size);
  if (!ltn_input_peek(input, 1))
    return 0;
  size = MIN(size, input->end - input->start);
  memcpy(data, input->buffer->data + input->start, size);
  input->start += size;
  return size;
}

gboolean ltn_input_read(LtnInput *input, void *data, gsize size) {
  for (gsize done = 0; done < size;) {
    gsize got = ltn_input_read_some(input, (guint8 *)data + done, size - done);
    if (got == 0)
      return FALSE;
    done += got;
  }
  return TRUE;
}

gboolean ltn_input_may_hold(const LtnInput *input, double size) {
  return input->size < 0 || size <= input->size - ltn_input_tell(input);
}

gboolean ltn_input_line(LtnInput *input, char *line, gsize size) {
  gsize length = 0;
  int byte;
  while ((byte = ltn_input_byte(input)) >= 0 && byte != '\n' && length + 1 < size)
    line[length++] = byte;
  line[length] = '\0';
  return byte == '\n';
}

FILE *ltn_scratch_open(gboolean small, GError **error) {
  g_autofree char *path = g_build_filename(g_get_tmp_dir(), "lateen-XXXXXX", NULL);
  int fd =
      small ? memfd_create("lateen", MFD_CLOEXEC) : g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
  if (fd >= 0 && !small)
    unlink(path);
  FILE *scratch = fd >= 0 ? fdopen(fd, "w+") : NULL;
  if (!scratch)
    ltn_file_fail(error, NULL, SCRATCH_ACTION);
  return scratch;
}

gboolean ltn_scratch_write(FILE *scratch, const void *data, gsize size, GError **error) {
  return fwrite(data, 1, size, scratch) == size || ltn_file_fail(error, NULL, SCRATCH_ACTION);
}

gboolean ltn_input_adopt(LtnInput *input, FILE *scratch, gint64 position, GError **error) {
  if (fflush(scratch) != 0 || dup3(fileno(scratch), input->fd, O_CLOEXEC) < 0)
    return ltn_file_fail(error, NULL, SCRATCH_ACTION);
  input->size = ftello(scratch);
  ltn_input_seek(input, position);
  return TRUE;
}

gboolean ltn_input_spool(LtnInput *input, GError **error) {
  if (input->size >= 0)
    return TRUE;
  gint64 position = ltn_input_tell(input);
  g_autoptr(FILE) scratch = ltn_scratch_open(FALSE, error);
  if (!scratch)
    return FALSE;
  if (fseeko(scratch, position, SEEK_SET) != 0)
    return ltn_file_fail(error, NULL, SCRATCH_ACTION);
  guint8 piece[16 * LTN_INPUT_AHEAD];
  for (gsize got; (got = ltn_input_read_some(input, piece, sizeof piece)) > 0;)
    if (!ltn_scratch_write(scratch, piece, got, error))
      return FALSE;
  return ltn_input_check(input, error) && ltn_input_adopt(input, scratch, position, error);
}

int ltn_input_duplicate(const LtnInput *input) {
  return fcntl(input->fd, F_DUPFD_CLOEXEC, 0);
}

char *ltn_input_path(const LtnInput *input) {
  return g_strdup_printf("/proc/self/fd/%d", input->fd);
}

gboolean ltn_input_check(const LtnInput *input, GError **error) {
  if (!input->failure)
    return TRUE;
  g_clear_error(error);
  g_propagate_error(error, g_error_copy(input->failure));
  return FALSE;
}
