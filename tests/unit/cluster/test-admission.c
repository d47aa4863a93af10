/* Who is let in, in what order, and onto which device. */
#include "ltn-admission.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static LtnAdmission *open_line(guint devices) {
  static const guint64 memory[] = {100, 200};
  LtnAdmission *line = ltn_admission_new(&(LtnAdmissionOptions){"test", devices, memory, 2}, NULL);
  g_assert_nonnull(line);
  return line;
}

static void give_up(guint place, gpointer cancellable) {
  g_cancellable_cancel(cancellable);
}

/* NULL if it would have to wait. */
static LtnTicket *try_enter(LtnAdmission *line, LtnWorkKind kind, const char *client,
                            guint64 memory) {
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  return ltn_admission_enter(line, &(LtnWork){kind, client, memory, -1}, give_up, cancellable,
                             cancellable, NULL);
}

typedef struct {
  LtnAdmission *line;
  LtnWork work;
  GThread *thread;
  int place;
} Waiter;

static void note_place(guint place, gpointer waiter) {
  g_atomic_int_set(&((Waiter *)waiter)->place, (int)place);
}

static gpointer wait_for_ticket(gpointer data) {
  Waiter *waiter = data;
  return ltn_admission_enter(waiter->line, &waiter->work, note_place, waiter, NULL, NULL);
}

static void expect_place(Waiter *waiter, int place) {
  if (!waiter->thread)
    waiter->thread = g_thread_new(NULL, wait_for_ticket, waiter);
  while (g_atomic_int_get(&waiter->place) != place)
    g_usleep(1000);
}

static void test_memory_and_slots(void) {
  g_autoptr(LtnAdmission) line = open_line(1);
  g_autoptr(GError) error = NULL;
  g_assert_null(ltn_admission_enter(line, &(LtnWork){LTN_WORK_JOB, "ada", 101, -1}, NULL, NULL,
                                    NULL, &error));
  g_assert_error(error, LTN_ERROR, LTN_ERROR_LIMIT);
  g_autoptr(LtnTicket) first = try_enter(line, LTN_WORK_JOB, "ada", 60);
  g_assert_null(try_enter(line, LTN_WORK_LIVE, "bob", 41));
  g_autoptr(LtnTicket) second = try_enter(line, LTN_WORK_JOB, "bob", 10);
  g_assert_null(try_enter(line, LTN_WORK_JOB, "cy", 10));
  g_autoptr(LtnTicket) preview = try_enter(line, LTN_WORK_LIVE, "cy", 10);
  g_assert_true(first && second && preview);
  LtnAdmissionLoad load = ltn_admission_load(line);
  g_assert_true(load.running == 3 && load.waiting == 0 && load.memory == 80);
}

static void test_fair_shares(void) {
  g_autoptr(LtnAdmission) line = open_line(1);
  g_autoptr(LtnTicket) first = try_enter(line, LTN_WORK_JOB, "ada", 1);
  g_autoptr(LtnTicket) second = try_enter(line, LTN_WORK_JOB, "ada", 1);
  g_assert_null(try_enter(line, LTN_WORK_JOB, "ada", 1));
  g_autoptr(LtnTicket) newcomer = try_enter(line, LTN_WORK_JOB, "bob", 1);
  g_assert_null(try_enter(line, LTN_WORK_JOB, "bob", 1));
  g_assert_true(first && second && newcomer);
}

static void test_order(void) {
  g_autoptr(LtnAdmission) line = open_line(1);
  g_autoptr(LtnTicket) small = try_enter(line, LTN_WORK_JOB, "ada", 1);
  LtnTicket *large = try_enter(line, LTN_WORK_LIVE, "ada", 99);
  g_assert_true(small && large);
  Waiter waiters[] = {{line, {LTN_WORK_JOB, "ada", 60, -1}},
                      {line, {LTN_WORK_JOB, "bob", 60, -1}},
                      {line, {LTN_WORK_LIVE, "ada", 60, -1}}};
  /* Each passes all who came before it. */
  for (int last = 0; last < 3; last++)
    for (int i = last; i >= 0; i--)
      expect_place(&waiters[i], last - i + 1);
  ltn_ticket_free(large);
  for (int i = 2; i >= 0; i--)
    ltn_ticket_free(g_thread_join(waiters[i].thread));
}

static void test_devices(void) {
  g_autoptr(LtnAdmission) line = open_line(2);
  g_autoptr(LtnTicket) large = try_enter(line, LTN_WORK_JOB, "ada", 150);
  g_autoptr(LtnTicket) small = try_enter(line, LTN_WORK_JOB, "ada", 10);
  g_assert_cmpuint(ltn_ticket_device(large), ==, 1);
  g_assert_cmpuint(ltn_ticket_device(small), ==, 0);
}

static void test_batch_work_rests_for_a_preview(void) {
  g_autoptr(LtnAdmission) line = open_line(1);
  g_autoptr(LtnTicket) batch = try_enter(line, LTN_WORK_STREAM, "ada", 1);
  g_autoptr(LtnTicket) preview = try_enter(line, LTN_WORK_LIVE, "ada", 1);
  g_assert_false(ltn_ticket_must_rest(batch));
  do {
    g_usleep(1000);
    g_assert_false(ltn_ticket_must_rest(preview));
  } while (!ltn_ticket_must_rest(batch));
}

static void test_only_the_greedy_rest(void) {
  g_autoptr(LtnAdmission) line = open_line(1);
  g_autoptr(LtnTicket) first = try_enter(line, LTN_WORK_STREAM, "ada", 1);
  g_autoptr(LtnTicket) second = try_enter(line, LTN_WORK_STREAM, "ada", 1);
  g_autoptr(LtnTicket) modest = try_enter(line, LTN_WORK_STREAM, "bob", 1);
  do {
    g_usleep(1000);
    g_assert_false(ltn_ticket_must_rest(modest));
    ltn_ticket_must_rest(second);
  } while (!ltn_ticket_must_rest(first));
}

static void test_death_frees_a_place(void) {
  g_autoptr(LtnAdmission) line = open_line(1);
  pid_t child = fork();
  if (child == 0 && try_enter(line, LTN_WORK_JOB, "ada", 100))
    pause();
  while (ltn_admission_load(line).running == 0)
    g_usleep(1000);
  g_autoptr(LtnTicket) early = try_enter(line, LTN_WORK_JOB, "bob", 1);
  kill(child, SIGKILL);
  waitpid(child, NULL, 0);
  g_autoptr(LtnTicket) late = try_enter(line, LTN_WORK_JOB, "bob", 100);
  g_assert_true(!early && late);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func("/admission/memory-and-slots", test_memory_and_slots);
  g_test_add_func("/admission/fair-shares", test_fair_shares);
  g_test_add_func("/admission/death-frees-a-place", test_death_frees_a_place);
  g_test_add_func("/admission/order", test_order);
  g_test_add_func("/admission/devices", test_devices);
  g_test_add_func("/admission/batch-work-rests-for-a-preview", test_batch_work_rests_for_a_preview);
  g_test_add_func("/admission/only-the-greedy-rest", test_only_the_greedy_rest);
  return g_test_run();
}
