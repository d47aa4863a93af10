/* Sets the sanitizers up, and copies what they report to the file LATEEN_SANITIZER_LOG, where the
 * tests find it even if nobody reads this process's output or waits for its end. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the runtimes and the linker choose these names. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define HOOK __attribute__((visibility("default"), no_sanitize("address", "thread", "undefined")))

static int log_fd = -1;

/* Now, because a confined worker can no longer open it. */
__attribute__((constructor)) static void open_log(void) {
  const char *path = getenv("LATEEN_SANITIZER_LOG");
  if (path)
    log_fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

/* A raw call, since the runtime intercepts write() and is holding its locks. */
HOOK void __sanitizer_on_print(const char *text) {
  if (log_fd >= 0)
    syscall(SYS_write, log_fd, text, strlen(text));
}

/* Here and not in the environment, which a worker does not inherit. GCC 12's runtime misreads where
 * glibc keeps the thread-local data of a loaded module, and its leak check then crashes at times.
 */
HOOK const char *__asan_default_options(void) {
  return "allocator_may_return_null=1:print_suppressions=0:quarantine_size_mb=64:"
         "malloc_context_size=12:intercept_tls_get_addr=0";
}

HOOK const char *__ubsan_default_options(void) {
  return "print_stacktrace=1";
}

/* What other libraries lose by themselves: glibc's newlocale() under LOCPATH, Fontconfig, x265. */
HOOK const char *__lsan_default_suppressions(void) {
  return "leak:argz_add_sep\nleak:libfontconfig.so\nleak:libx265.so\n";
}

/* What GLib, GStreamer and the GL driver do among their own threads is not instrumented. */
HOOK const char *__tsan_default_options(void) {
  return "ignore_noninstrumented_modules=1:report_thread_leaks=0:atexit_sleep_ms=0:"
         "allocator_may_return_null=1";
}

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>

/* GLib drops its table of quarks each time that it has grown by a step. Without frame pointers
 * there, only the size tells it from other blocks. */
HOOK void __sanitizer_malloc_hook(const volatile void *block, size_t size) {
  const size_t step = 2048 * sizeof(char *);
  if (size == step || size == 2 * step)
    __lsan_ignore_object((const void *)block);
}

static sem_t asked;

static void ask(int number) {
  sem_post(&asked);
}

static void *check_when_asked(void *unused) {
  for (;;)
    if (sem_wait(&asked) == 0) {
      __lsan_do_recoverable_leak_check();
      dprintf(log_fd, "checked %d for leaks\n", getpid());
    }
  return NULL;
}

/* Servers and workers never reach the check at the exit, so SIGUSR2 asks for one. It takes ptrace,
 * which a confined worker lacks. */
__attribute__((constructor)) static void offer_leak_checks(void) {
  pthread_t thread;
  if (getenv("LATEEN_LEAK_CHECKS") && sem_init(&asked, 0, 0) == 0 &&
      pthread_create(&thread, NULL, check_when_asked, NULL) == 0)
    signal(SIGUSR2, ask);
}
#endif

int __real_setrlimit64(int resource, const struct rlimit *limit);

/* A sanitizer's shadow counts as terabytes of data, so under any cap nothing could be allocated.
 * The rest of a worker's confinement stays as it is. */
int __wrap_setrlimit64(int resource, const struct rlimit *limit) {
  return resource == RLIMIT_DATA ? 0 : __real_setrlimit64(resource, limit);
}

/* A sanitizer makes frames larger, and keeps its own state of a thread on that thread's stack. */
int __wrap_pthread_setattr_default_np(const pthread_attr_t *attributes) {
  return 0;
}
/* NOLINTEND(bugprone-reserved-identifier) */
