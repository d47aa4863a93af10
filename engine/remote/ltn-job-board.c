/* Deals, steals and repeats tasks. Sets of servers are bit masks. */
#include "ltn-job-board.h"

#include "ltn-limits.h"

#define BIT(server) (G_GUINT64_CONSTANT(1) << (server))

enum {
  STUCK_MICROSECONDS = 10 * G_USEC_PER_SEC,
  /* A task is far too slow after so many times what it would take here, and a second. */
  SLOW_FACTOR = 2,
};

typedef struct {
  guint64 holders;
  guint64 ended;   /* Where it has a result, good or bad. */
  guint64 refused; /* Where it has failed. */
  gboolean is_rendered, is_settled;
  int taker; /* Plus one. */
  guint tries;
} Task;

typedef struct {
  gboolean is_lost;
  int current;
  gint64 drawn, expected;
  gint64 since, moved; /* When the current task began, and last got further. */
  gint64 first_heard, last_ended;
  guint ends_seen, ends_at_first;
} Seat;

struct LtnJobBoard {
  guint servers, count;
  gboolean alike;
  Task *tasks; /* From 1. */
  Seat *seats;
};

LtnJobBoard *ltn_job_board_new(guint servers, guint tasks, gboolean alike) {
  LtnJobBoard board = {servers, tasks, alike, g_new0(Task, tasks + 1), g_new0(Seat, servers)};
  return g_memdup2(&board, sizeof board);
}

void ltn_job_board_free(LtnJobBoard *board) {
  g_free(board->tasks);
  g_free(board->seats);
  g_free(board);
}

void ltn_job_board_deal(LtnJobBoard *board, int task, guint server) {
  board->tasks[task].holders = BIT(server);
}

int ltn_job_board_holder(const LtnJobBoard *board, int task) {
  return __builtin_ffsll((gint64)board->tasks[task].holders) - 1;
}

static gboolean is_left(const Task *task) {
  return !task->is_rendered && !task->is_settled;
}

static gboolean is_left_for(const Task *task, guint server) {
  return is_left(task) && task->holders & ~task->ended & BIT(server);
}

/* How many tasks each server has yet to do, in an array to free. */
static guint *count_loads(const LtnJobBoard *board) {
  guint *loads = g_new0(guint, board->servers);
  for (guint t = 1; t <= board->count; t++)
    for (guint s = 0; s < board->servers; s++)
      loads[s] += is_left_for(&board->tasks[t], s);
  return loads;
}

static gboolean may_have(const LtnJobBoard *board, const Task *task, guint server) {
  return !board->seats[server].is_lost && !((task->refused | task->holders) & BIT(server));
}

static void deal_orphans(LtnJobBoard *board, guint *loads) {
  for (Task *task = board->tasks + 1; task <= board->tasks + board->count; task++) {
    if (task->holders || task->is_settled)
      continue;
    int best = -1;
    for (guint s = 0; s < board->servers; s++)
      if (may_have(board, task, s) && (best < 0 || loads[s] < loads[best]))
        best = (int)s;
    /* With no other left, a server where it failed gives its reason once more. */
    for (guint s = 0; best < 0 && s < board->servers; s++)
      best = board->seats[s].is_lost ? -1 : (int)s;
    if (best >= 0) {
      task->holders = BIT(best);
      loads[best]++;
    }
  }
}

/* It keeps one task in hand, so that it does not wait for the link between two. */
static gboolean steal(LtnJobBoard *board, guint server, guint *loads) {
  guint victim = server;
  for (guint s = 0; s < board->servers; s++)
    victim = loads[s] > loads[victim] ? s : victim;
  if (loads[server] > 1 || loads[victim] < loads[server] + 2)
    return FALSE;
  for (guint t = board->count; t >= 1; t--) {
    Task *task = &board->tasks[t];
    if (!is_left_for(task, victim) || (int)t == board->seats[victim].current ||
        !may_have(board, task, server))
      continue;
    task->holders ^= BIT(victim) | BIT(server);
    loads[victim]--;
    loads[server]++;
    return TRUE;
  }
  return FALSE;
}

/* The microseconds that a task takes there, or 0. */
static gint64 pace_of(const Seat *seat) {
  guint ends = seat->ends_seen - seat->ends_at_first;
  return ends > 0 ? (seat->last_ended - seat->first_heard) / ends : 0;
}

static gboolean lags(const LtnJobBoard *board, const Seat *seat, const Seat *idle, gint64 now) {
  gint64 pace = board->alike ? pace_of(idle) : 0, spent = now - seat->since;
  if (now - seat->moved > STUCK_MICROSECONDS)
    return TRUE;
  double to_go = seat->drawn > 0
                     ? (double)spent * (double)(seat->expected - seat->drawn) / (double)seat->drawn
                     : G_MAXDOUBLE;
  return pace > 0 && spent > SLOW_FACTOR * pace + G_USEC_PER_SEC && to_go > (double)pace;
}

static void repeat(LtnJobBoard *board, guint server, gint64 now) {
  for (Task *task = board->tasks + 1; task <= board->tasks + board->count; task++) {
    gboolean lagging = is_left(task) && may_have(board, task, server) &&
                       __builtin_popcountll(task->holders) < LTN_MAX_JOB_TRIES;
    for (guint s = 0; lagging && s < board->servers; s++)
      lagging =
          !(task->holders & BIT(s)) || lags(board, &board->seats[s], &board->seats[server], now);
    if (lagging) {
      task->holders |= BIT(server);
      board->seats[server].since = board->seats[server].moved = now;
      return;
    }
  }
}

GArray *ltn_job_board_queue(LtnJobBoard *board, guint server, gboolean steals, gint64 now) {
  board->seats[server].is_lost = FALSE;
  g_autofree guint *loads = count_loads(board);
  for (guint s = 0; s < board->servers; s++)
    if (!board->seats[s].moved || loads[s] == 0)
      board->seats[s].since = board->seats[s].moved = now;
  deal_orphans(board, loads);
  while (steals && steal(board, server, loads))
    continue;
  if (steals && loads[server] == 0)
    repeat(board, server, now);
  GArray *queue = ltn_list_new(LtnMark);
  for (guint t = 1; t <= board->count; t++)
    if (board->tasks[t].holders & BIT(server))
      g_array_append_val(queue, (LtnMark){(int)t});
  return queue;
}

static void hear_of_end(LtnJobBoard *board, guint server, LtnMark mark) {
  Task *task = &board->tasks[mark.task];
  task->ended |= BIT(server);
  if (!mark.failed && is_left(task)) {
    task->is_rendered = TRUE;
    task->holders = BIT(server);
  }
}

void ltn_job_board_hear(LtnJobBoard *board, guint server, const LtnReport *report, gint64 now) {
  Seat *seat = &board->seats[server];
  if (!seat->first_heard) {
    seat->first_heard = now;
    seat->ends_seen = seat->ends_at_first = report->ended->len;
  }
  if (report->ended->len > seat->ends_seen) {
    seat->ends_seen = report->ended->len;
    seat->last_ended = seat->moved = now;
  }
  if (report->current != seat->current)
    seat->since = seat->moved = now;
  if (report->drawn != seat->drawn)
    seat->moved = now;
  seat->current = report->current;
  seat->drawn = report->drawn;
  seat->expected = report->expected;
  for (guint i = 0; i < report->ended->len; i++) {
    LtnMark mark = g_array_index(report->ended, LtnMark, i);
    if (mark.task >= 1 && mark.task <= (int)board->count)
      hear_of_end(board, server, mark);
  }
}

static gboolean has_other(const LtnJobBoard *board, guint64 but) {
  for (guint s = 0; s < board->servers; s++)
    if (!board->seats[s].is_lost && !(but & BIT(s)))
      return TRUE;
  return FALSE;
}

void ltn_job_board_lose(LtnJobBoard *board, guint server) {
  Seat *seat = &board->seats[server];
  for (guint t = 1; t <= board->count; t++) {
    Task *task = &board->tasks[t];
    if (task->is_settled || !(task->holders & BIT(server)))
      continue;
    task->tries += (int)t == seat->current && has_other(board, BIT(server));
    task->holders &= ~BIT(server);
    task->ended &= ~BIT(server);
    task->is_rendered = FALSE;
    task->taker = task->taker == (int)server + 1 ? 0 : task->taker;
  }
  *seat = (Seat){.is_lost = TRUE};
}

int ltn_job_board_take(LtnJobBoard *board, guint server) {
  for (guint t = 1; t <= board->count; t++) {
    Task *task = &board->tasks[t];
    if (!task->is_settled && !task->taker && task->holders & task->ended & BIT(server)) {
      task->taker = (int)server + 1;
      return (int)t;
    }
  }
  return 0;
}

void ltn_job_board_succeed(LtnJobBoard *board, int task) {
  board->tasks[task].is_settled = TRUE;
}

gboolean ltn_job_board_fail(LtnJobBoard *board, int number, gboolean final) {
  Task *task = &board->tasks[number];
  guint64 there = BIT(task->taker - 1);
  task->refused |= there;
  task->holders &= ~there;
  task->taker = 0;
  if (!final &&
      (task->holders || (++task->tries < LTN_MAX_JOB_TRIES && has_other(board, task->refused))))
    return FALSE;
  task->holders = there;
  task->is_settled = TRUE;
  return TRUE;
}

guint ltn_job_board_count_open(const LtnJobBoard *board) {
  guint count = 0;
  for (guint t = 1; t <= board->count; t++)
    count += !board->tasks[t].is_settled;
  return count;
}

guint ltn_job_board_count_unrendered(const LtnJobBoard *board) {
  guint count = 0;
  for (guint t = 1; t <= board->count; t++)
    count += is_left(&board->tasks[t]);
  return count;
}

int ltn_job_board_hopeless(const LtnJobBoard *board) {
  for (guint t = 1; t <= board->count; t++)
    if (is_left(&board->tasks[t]) && board->tasks[t].tries >= LTN_MAX_JOB_TRIES + board->servers)
      return (int)t;
  return 0;
}
