/* The entry for libFuzzer. LATEEN_FUZZ_TARGET names the target. */
#include "targets.h"

#include <signal.h>
#include <sys/time.h>

enum {
  /* Of CPU time for one input, so that a busy machine finds no hang where there is none. */
  MOST_SECONDS = 10,
};

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size);
gsize LLVMFuzzerCustomMutator(guint8 *data, gsize size, gsize room, guint seed);
gsize LLVMFuzzerMutate(guint8 *data, gsize size, gsize room);

typedef struct {
  gsize start, length;
} Word;

static gboolean is_letter(guint8 c) {
  return g_ascii_isalnum(c) || c == '_' || c == '~' || c == '-';
}

/* The one at @at, or else the next. */
static Word find_word(const guint8 *data, gsize size, gsize at) {
  while (at < size && !is_letter(data[at]))
    at++;
  while (at > 0 && is_letter(data[at - 1]))
    at--;
  Word word = {at};
  while (at + word.length < size && is_letter(data[at + word.length]))
    word.length++;
  return word;
}

/* Changed bytes mostly break the syntax. One word in place of another gets past it. */
gsize LLVMFuzzerCustomMutator(guint8 *data, gsize size, gsize room, guint seed) {
  if (size == 0 || rand_r(&seed) % 3 != 0)
    return LLVMFuzzerMutate(data, size, room);
  Word old = find_word(data, size, rand_r(&seed) % size);
  Word new = find_word(data, size, rand_r(&seed) % size);
  if (new.length == 0 || size - old.length + new.length > room)
    return LLVMFuzzerMutate(data, size, room);
  g_autofree guint8 *copy = g_memdup2(data + new.start, new.length);
  memmove(data + old.start + new.length, data + old.start + old.length,
          size - old.start - old.length);
  memcpy(data + old.start, copy, new.length);
  return size - old.length + new.length;
}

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
