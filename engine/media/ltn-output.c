/* Files that are written beside their final name, and devices and pipes that are not. */
#include "ltn-output.h"

#include "ltn-temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
  PIPE_BYTES = 1 << 20,
  READER_POLL_MICROSECONDS = 20000,
};

struct LtnOutput {
  char *name;
  char *target;    /* The final path, with links followed. */
  char *temporary; /* NULL if there is nothing to rename. */
  gboolean in_place;
  int fd;
  int shared_flags; /* To give back to a pipe that other programs have open too, or -1. */
  GCancellable *cancellable;
};

static gboolean is_descriptor(const char *path) {
  return g_str_equal(path, "/dev/stdout") || g_str_has_prefix(path, "/dev/fd/");
}

gboolean ltn_output_is_direct(const char *path) {
  struct stat file;
  return g_str_equal(path, "-") || is_descriptor(path) ||
         (stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode));
}

/* A blocking open() of a named pipe could not be interrupted. */
static int open_device(const char *path, GCancellable *cancellable) {
  struct stat file;
  gboolean fifo = stat(path, &file) == 0 && S_ISFIFO(file.st_mode);
  for (;;) {
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd >= 0 || errno != ENXIO || !fifo || g_cancellable_is_cancelled(cancellable))
      return fd;
    g_usleep(READER_POLL_MICROSECONDS);
  }
}

static gboolean open_direct(LtnOutput *output, const char *path, GError **error) {
  gboolean standard = g_str_equal(path, "-") || g_str_equal(path, "/dev/stdout");
  output->fd =
      standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : open_device(path, output->cancellable);
  if (output->fd < 0)
    return ltn_check_cancelled(output->cancellable, error) &&
           ltn_file_fail(error, output->name, "write to it");
  if (isatty(output->fd))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(output->name),
                    "it is a terminal; send it to a file or a program");
  if (lseek(output->fd, 0, SEEK_CUR) < 0) {
    output->shared_flags = fcntl(output->fd, F_GETFL);
    fcntl(output->fd, F_SETFL, output->shared_flags | O_NONBLOCK);
    fcntl(output->fd, F_SETPIPE_SZ, PIPE_BYTES);
  }
  return TRUE;
}

static gboolean open_beside(LtnOutput *output, const char *path, GError **error) {
  struct stat old;
  gboolean replaces = stat(path, &old) == 0;
  if (replaces && S_ISDIR(old.st_mode))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(path), "it is a folder, not a file");
  if (replaces ? access(path, W_OK) < 0 : errno == ENAMETOOLONG)
    return ltn_file_fail(error, path, "write to it");
  output->target = replaces ? realpath(path, NULL) : NULL;
  if (!output->target)
    output->target = g_strdup(path);

  g_autofree char *folder = g_path_get_dirname(output->target);
  g_autofree char *temporary = ltn_temporary_template(folder);
  output->fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
  if (output->fd < 0) {
    const char *reason = errno == ENOENT ? "it does not exist" : g_strerror(errno);
    return ltn_fail(error, LTN_ERROR_IO, LTN_IN_FILE(path), "cannot write in the folder %s: %s",
                    folder, reason);
  }
  output->temporary = g_steal_pointer(&temporary);
  if (replaces)
    fchmod(output->fd, old.st_mode & 0777);
  return TRUE;
}

LtnOutput *ltn_output_open(const char *path, gboolean in_place, GCancellable *cancellable,
                           GError **error) {
  g_autoptr(LtnOutput) output = g_new(LtnOutput, 1);
  *output = (LtnOutput){.name = ltn_path_display(path, "standard output"),
                        .in_place = in_place,
                        .fd = -1,
                        .shared_flags = -1,
                        .cancellable = cancellable};
  gboolean opened = ltn_output_is_direct(path) ? open_direct(output, path, error)
                                               : open_beside(output, path, error);
  return opened ? g_steal_pointer(&output) : NULL;
}

void ltn_output_free(LtnOutput *output) {
  ltn_output_close(output, NULL);
  if (output->temporary)
    unlink(output->temporary);
  g_free(output->name);
  g_free(output->target);
  g_free(output->temporary);
  g_free(output);
}

static gboolean write_spans(LtnOutput *output, struct iovec *spans, int count, GError **error) {
  while (count > 0) {
    gssize done = writev(output->fd, spans, count);
    if (done < 0 && errno != EAGAIN && errno != EINTR)
      return ltn_file_fail(error, output->name, "write to it");
    if (done < 0 && !ltn_file_wait(output->fd, G_IO_OUT, output->cancellable, error))
      return FALSE;
    for (; count > 0 && done >= (gssize)spans->iov_len; spans++, count--)
      done -= spans->iov_len;
    if (count > 0 && done > 0)
      *spans = (struct iovec){(guint8 *)spans->iov_base + done, spans->iov_len - done};
  }
  return !output->in_place || ltn_output_commit(output, error);
}

gboolean ltn_output_write(LtnOutput *output, const void *data, gsize size, GError **error) {
  return write_spans(output, &(struct iovec){(void *)data, size}, 1, error);
}

static gboolean write_plane(LtnOutput *output, const LtnFrame *frame, guint plane, GError **error) {
  gsize bytes = ltn_format_row_bytes(&frame->format, plane), stride = frame->strides[plane];
  int rows = ltn_format_plane_size(&frame->format, plane).height;
  if (bytes == stride)
    return ltn_output_write(output, frame->planes[plane], bytes * rows, error);
  for (int y = 0; y < rows;) {
    struct iovec spans[IOV_MAX];
    int count = 0;
    for (; count < IOV_MAX && y < rows; y++)
      spans[count++] = (struct iovec){frame->planes[plane] + y * stride, bytes};
    if (!write_spans(output, spans, count, error))
      return FALSE;
  }
  return TRUE;
}

gboolean ltn_output_write_frame(LtnOutput *output, const LtnFrame *frame, GError **error) {
  for (guint plane = 0; plane < ltn_format_planes(&frame->format); plane++)
    if (!write_plane(output, frame, plane, error))
      return FALSE;
  return TRUE;
}

const char *ltn_output_hidden_path(const LtnOutput *output) {
  return output->temporary;
}

gboolean ltn_output_can_seek(const LtnOutput *output) {
  return output->shared_flags < 0;
}

gint64 ltn_output_seek(LtnOutput *output, gint64 offset, int whence) {
  return lseek(output->fd, offset, whence);
}

gboolean ltn_output_close(LtnOutput *output, GError **error) {
  int fd = output->fd;
  if (fd < 0)
    return TRUE;
  output->fd = -1;
  if (output->shared_flags >= 0)
    fcntl(fd, F_SETFL, output->shared_flags);
  return close(fd) == 0 || ltn_file_fail(error, output->name, "write to it");
}

gboolean ltn_output_commit(LtnOutput *output, GError **error) {
  if (output->temporary && rename(output->temporary, output->target) < 0)
    return ltn_file_fail(error, output->name, "give the output its name");
  g_clear_pointer(&output->temporary, g_free);
  return TRUE;
}

gboolean ltn_output_commit_all(const GPtrArray *outputs, GError **error) {
  for (guint i = 0; i < outputs->len; i++)
    if (!ltn_output_commit(outputs->pdata[i], error))
      return FALSE;
  return TRUE;
}
