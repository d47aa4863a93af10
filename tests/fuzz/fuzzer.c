/* The entry for libFuzzer. LATEEN_FUZZ_TARGET names the target. */
#include "targets.h"

#include <signal.h>
#include <sys/time.h>

enum {
  /* Of CPU time for one input, so that a busy machine finds no hang where there is none. */
  MOST_SECONDS = 10,
};

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size);

static void abort_at_signal(int number) {
  abort();
}

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size) {
  static const Target *target;
  if (!target) {
    target = target_start(g_getenv("LATEEN_FUZZ_TARGET"));
    signal(SIGVTALRM, abort_at_signal);
  }
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = MOST_SECONDS}, NULL);
  target_run(target, data, size);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
  return 0;
}
