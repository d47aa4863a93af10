/* Which server is to do which task of a job. It does no input or output, takes the time from its
 * caller, and is used under one lock. Servers are indexes, and tasks count from 1.
 *
 * A server that runs short takes tasks that another has not begun. One with nothing left repeats a
 * task that is stuck, or far too slow, elsewhere. Whichever result is taken first counts. */
#pragma once

#include "ltn-job-order.h"

typedef struct LtnJobBoard LtnJobBoard;

/* With @alike, the tasks take about the same time each. */
LtnJobBoard *ltn_job_board_new(guint servers, guint tasks, gboolean alike);
void ltn_job_board_free(LtnJobBoard *board);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnJobBoard, ltn_job_board_free)

void ltn_job_board_deal(LtnJobBoard *board, int task, guint server);

/* A server that has the task, or -1. */
int ltn_job_board_holder(const LtnJobBoard *board, int task);

/* What the server's queue (LtnMark) should now be. Only with @steals does it take others' tasks. */
GArray *ltn_job_board_queue(LtnJobBoard *board, guint server, gboolean steals, gint64 now);

/* Takes in what a server says. */
void ltn_job_board_hear(LtnJobBoard *board, guint server, const LtnReport *report, gint64 now);

/* The server's tasks go to the others, until it asks for a queue again. */
void ltn_job_board_lose(LtnJobBoard *board, guint server);

/* A task whose result is to be fetched from @server now, and from no other; or 0. */
int ltn_job_board_take(LtnJobBoard *board, guint server);

/* Each ends a take. A failure that is not @final goes to another server, if there is one and the
 * task has tries left; then it gives FALSE. */
void ltn_job_board_succeed(LtnJobBoard *board, int task);
gboolean ltn_job_board_fail(LtnJobBoard *board, int number, gboolean final);

/* How many tasks have not been settled, and how many of those no server has finished. */
guint ltn_job_board_count_open(const LtnJobBoard *board);
guint ltn_job_board_count_unrendered(const LtnJobBoard *board);

/* A task that has been lost with its server too often, or 0. */
int ltn_job_board_hopeless(const LtnJobBoard *board);
