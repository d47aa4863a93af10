/* The board, against servers that are played on a clock of the test's own. */
#include "ltn-job-board.h"

enum {
  TICK = 100000,
  MOST_SERVERS = 4,
};

typedef struct {
  int ticks;   /* For each task; 0 never gets anywhere. */
  int dies_at; /* A tick, or 0. */
  gboolean refuses;
  int counted;
  LtnReport *report;
} Played;

static void work(Played *server) {
  LtnReport *report = server->report;
  g_autoptr(GArray) pending = ltn_report_pending(report);
  gboolean wanted = FALSE;
  for (guint i = 0; i < pending->len; i++)
    wanted |= g_array_index(pending, LtnMark, i).task == report->current;
  if (!wanted) {
    report->current = pending->len ? g_array_index(pending, LtnMark, 0).task : 0;
    report->drawn = 0;
    report->expected = server->ticks;
  }
  if (report->current && server->ticks && ++report->drawn == server->ticks) {
    LtnMark end = {report->current, server->refuses};
    g_array_append_val(report->ended, end);
  }
}

/* Gives the number of tasks that failed for good. */
static int visit(LtnJobBoard *board, Played *server, guint index, gint64 now, int *counts) {
  int failures = 0;
  g_array_unref(server->report->queue);
  server->report->queue = ltn_job_board_queue(board, index, TRUE, now);
  work(server);
  ltn_job_board_hear(board, index, server->report, now);
  for (int task; (task = ltn_job_board_take(board, index));) {
    if (server->refuses) {
      failures += ltn_job_board_fail(board, task, FALSE);
      continue;
    }
    ltn_job_board_succeed(board, task);
    counts[task]++;
    server->counted++;
  }
  return failures;
}

/* Gives the ticks that it took. Each task must have been counted once, or else have failed. */
static int play(Played *servers, guint count, guint tasks, gboolean all_fail) {
  g_assert(count > 0);
  g_autoptr(LtnJobBoard) board = ltn_job_board_new(count, tasks, TRUE);
  g_autofree int *counts = g_new0(int, tasks + 1);
  int tick = 1, failures = 0;
  for (guint t = 1; t <= tasks; t++)
    ltn_job_board_deal(board, (int)t, (t - 1) % count);
  for (guint s = 0; s < count; s++)
    servers[s].report = ltn_report_new();
  for (; ltn_job_board_count_open(board) > 0; tick++) {
    g_assert_cmpint(tick, <, 5000);
    for (guint s = 0; s < count; s++) {
      if (tick == servers[s].dies_at)
        ltn_job_board_lose(board, s);
      else if (!servers[s].dies_at || tick < servers[s].dies_at)
        failures += visit(board, &servers[s], s, (gint64)tick * TICK, counts);
    }
  }
  for (guint t = 1; t <= tasks; t++)
    g_assert_cmpint(counts[t], ==, !all_fail);
  g_assert_cmpint(failures, ==, all_fail ? (int)tasks : 0);
  for (guint s = 0; s < count; s++)
    ltn_report_free(servers[s].report);
  return tick;
}

static void test_faster_does_more(void) {
  Played servers[] = {{10}, {30}};
  g_assert_cmpint(play(servers, 2, 16, FALSE), <=, 130);
  g_assert_cmpint(servers[0].counted, ==, 12);
}

static void test_last_task_of_slow_server_is_repeated(void) {
  Played servers[] = {{10}, {1000}};
  g_assert_cmpint(play(servers, 2, 6, FALSE), <=, 65);
  g_assert_cmpint(servers[1].counted, ==, 0);
}

static void test_tries_are_bounded(void) {
  Played servers[] = {{2, 0, TRUE}, {3, 0, TRUE}, {2, 0, TRUE}, {5, 0, TRUE}};
  play(servers, 4, 7, TRUE);
}

static void test_any_troubles(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(8);
  for (int round = 0; round < 300; round++) {
    Played servers[MOST_SERVERS] = {0};
    guint count = g_rand_int_range(random, 1, MOST_SERVERS + 1),
          sound = g_rand_int_range(random, 0, (int)count);
    for (guint s = 0; s < count; s++) {
      int trouble = s == sound ? -1 : g_rand_int_range(random, 0, 4);
      servers[s].ticks = trouble == 0 ? 0 : g_rand_int_range(random, 1, 20);
      servers[s].dies_at = trouble == 1 ? g_rand_int_range(random, 1, 50) : 0;
      servers[s].refuses = trouble == 2 && s < 2;
    }
    play(servers, count, g_rand_int_range(random, 1, 20), FALSE);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/job-board/faster-does-more", test_faster_does_more);
  g_test_add_func("/job-board/last-task-is-repeated", test_last_task_of_slow_server_is_repeated);
  g_test_add_func("/job-board/tries-are-bounded", test_tries_are_bounded);
  g_test_add_func("/job-board/any-troubles", test_any_troubles);
  return g_test_run();
}
