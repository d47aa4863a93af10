/* What a confined process can and cannot do, tried from inside one. */
#include "ltn-confine.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

static gboolean opens(const char *path, int flags) {
  int fd = open(path, flags, 0600);
  return fd >= 0 && close(fd) == 0;
}

static void try_files(void) {
  g_assert_true(opens("given/file", O_RDONLY));
  g_assert_true(opens("own/new", O_CREAT | O_WRONLY));
  g_assert_cmpint(g_rename("own/new", "own/newer"), ==, 0);
  g_assert_cmpint(g_unlink("own/newer"), ==, 0);

  g_assert_false(opens("secret", O_RDONLY));
  g_assert_false(opens("/etc/passwd", O_RDONLY));
  g_assert_false(opens(".", O_RDONLY | O_DIRECTORY));
  g_assert_false(opens("given/file", O_WRONLY));
  g_assert_false(opens("new", O_CREAT | O_WRONLY));
  g_assert_cmpint(link("secret", "own/secret"), !=, 0);
  g_assert_cmpint(g_unlink("secret"), !=, 0);
  g_assert_cmpint(g_chmod("secret", 0666), !=, 0);
  g_assert_cmpint(truncate("secret", 0), !=, 0);
  g_autofree char *parents = g_strdup_printf("/proc/%d/environ", (int)getppid());
  g_assert_false(opens(parents, O_RDONLY));
}

static void try_calls(void) {
  g_assert_cmpint(socket(AF_INET, SOCK_STREAM, 0), <, 0);
  g_assert_cmpint(socket(AF_UNIX, SOCK_STREAM, 0), <, 0);
  g_assert_cmpint(fork(), <, 0);
  g_assert_cmpint(execl("/bin/false", "false", NULL), <, 0);
  g_assert_cmpint(kill(getppid(), 0), <, 0);
  g_assert_cmpint(fcntl(STDERR_FILENO, F_SETOWN, getppid()), <, 0);
  g_assert_true(mmap(NULL, 1 << 30, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED);
}

static gpointer try_all(gpointer go) {
  g_async_queue_pop(go);
  try_files();
  try_calls();
  return NULL;
}

/* A driver's threads start between the two steps, and are confined all the same. */
static void be_confined(void) {
  LtnConfinement confinement = {.memory = 256 << 20,
                                .readable = (const char *const[]){"given", "missing", NULL},
                                .writable = (const char *const[]){"own", NULL}};
  g_autoptr(GError) error = NULL;
  g_autoptr(GAsyncQueue) go = g_async_queue_new();
  ltn_confine_files(&confinement, &error);
  g_assert_no_error(error);
  GThread *early = g_thread_new("early", try_all, go);
  ltn_confine_calls(&error);
  g_assert_no_error(error);
  g_async_queue_push(go, go);
  g_thread_join(early);
  g_async_queue_push(go, go);
  g_thread_join(g_thread_new("late", try_all, go));
}

static void test_confined(void) {
  g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
  g_assert_cmpint(g_chdir(folder) | g_mkdir("given", 0700) | g_mkdir("own", 0700), ==, 0);
  g_assert_true(opens("secret", O_CREAT | O_WRONLY) && opens("given/file", O_CREAT | O_WRONLY));
  pid_t child = fork();
  if (child == 0) {
    be_confined();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  g_assert_cmpint(status, ==, 0);
  g_assert_cmpint(g_unlink("secret") | g_unlink("given/file"), ==, 0);
  g_assert_cmpint(g_rmdir("given") | g_rmdir("own") | g_rmdir(folder), ==, 0);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/plain/confine/files-calls-and-memory", test_confined);
  return g_test_run();
}
