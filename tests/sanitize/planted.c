/* Commits the fault that its argument names, to show that the sanitizers and the tests see it.
 * With a second argument, it then waits to be killed. */
#include <glib.h>
#include <unistd.h>

static GMutex locks[2];
static volatile int shared;

static void overflow(int two) {
  g_autofree char *bytes = g_malloc(two);
  ((volatile char *)bytes)[two] = 1;
}

static void wrap(int two) {
  shared = G_MAXINT - 1 + two;
}

static gpointer lose(gpointer unused) {
  shared = g_strdup("lost") != NULL;
  return NULL;
}

static gpointer count(gpointer lock) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(lock);
  shared++;
  return NULL;
}

static void count_twice(GMutex *first, GMutex *second) {
  GThread *other = g_thread_new("other", count, first);
  count(second);
  g_thread_join(other);
}

static void linger(void) {
  g_print("planted\n");
  for (;;)
    pause();
}

int main(int argc, char **argv) {
  if (g_str_equal(argv[1], "overflow"))
    overflow(argc);
  else if (g_str_equal(argv[1], "wrap"))
    wrap(argc);
  else if (g_str_equal(argv[1], "leak"))
    g_thread_join(g_thread_new("loser", lose, NULL));
  else
    count_twice(&locks[0], &locks[g_str_equal(argv[1], "race")]);
  if (argc > 2)
    linger();
  return 0;
}
