/* Preloaded, it counts the steps with which a process changes what is under TRIPWIRE_FOLDER, one
 * byte for each in the file TRIPWIRE_COUNT, and sends it SIGKILL at the step TRIPWIRE_STEP. A write
 * is cut off in its middle. */
#undef _FILE_OFFSET_BITS
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static const char *setting(const char *name) {
  return getenv(name) ?: "";
}

/* A relative path is taken to be inside. */
static bool trips_on_path(const char *path) {
  static long steps;
  const char *folder = setting("TRIPWIRE_FOLDER");
  if (path[0] == '/' && strncmp(path, folder, strlen(folder)) != 0)
    return false;
  int count = open(setting("TRIPWIRE_COUNT"), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  REAL(write)(count, ".", 1);
  close(count);
  return __atomic_add_fetch(&steps, 1, __ATOMIC_SEQ_CST) ==
         strtol(setting("TRIPWIRE_STEP"), NULL, 10);
}

static bool trips_on_fd(int fd) {
  char name[32], path[PATH_MAX] = "";
  snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
  return readlink(name, path, sizeof path - 1) > 0 && path[0] == '/' && trips_on_path(path);
}

/* The parameters cannot have the reserved names that they have in the C library's headers.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
#define STEP(type, name, parameters, trips, whole, half)                                           \
  type name parameters {                                                                           \
    if (trips) {                                                                                   \
      half;                                                                                        \
      kill(getpid(), SIGKILL);                                                                     \
    }                                                                                              \
    return REAL(name) whole; /* NOLINT(bugprone-macro-parentheses) */                              \
  }

STEP(ssize_t, write, (int fd, const void *data, size_t size), trips_on_fd(fd), (fd, data, size),
     REAL(write)(fd, data, size / 2))
STEP(ssize_t, writev, (int fd, const struct iovec *spans, int count), trips_on_fd(fd),
     (fd, spans, count), REAL(write)(fd, spans->iov_base, spans->iov_len / 2))
STEP(ssize_t, pwrite64, (int fd, const void *data, size_t size, off64_t at), trips_on_fd(fd),
     (fd, data, size, at), REAL(pwrite64)(fd, data, size / 2, at))
STEP(int, fsync, (int fd), trips_on_fd(fd), (fd), )
STEP(int, fdatasync, (int fd), trips_on_fd(fd), (fd), )
STEP(int, rename, (const char *from, const char *to), trips_on_path(to), (from, to), )
STEP(int, link, (const char *from, const char *to), trips_on_path(to), (from, to), )
STEP(int, mkdir, (const char *path, mode_t mode), trips_on_path(path), (path, mode), )
STEP(int, unlink, (const char *path), trips_on_path(path), (path), )
STEP(int, remove, (const char *path), trips_on_path(path), (path), )
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
