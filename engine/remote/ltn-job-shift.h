/* Has a confined worker do a job's tasks, one after another: waits in the server's line, lays out
 * the files, keeps the watchdog, and writes the progress down. */
#pragma once

#include "ltn-store.h"

typedef struct LtnShift LtnShift;

/* The caller has the job's claim. All four must outlive it. */
LtnShift *ltn_shift_new(LtnHost *host, const LtnStore *store, const char *id, LtnJobOrder *order);
void ltn_shift_free(LtnShift *shift);

/* Leaves the outputs to be gathered. Gives NULL if @stop ended it. It sets *dooms after a failure
 * that no other task should wait for again. */
LtnResult *ltn_shift_do(LtnShift *shift, int task, GCancellable *stop, gboolean *dooms);

/* Notes that a task has ended with so many frames. */
void ltn_shift_count(LtnShift *shift, gint64 frames);

/* Ends the worker and removes what it wrote. The next task starts another. */
void ltn_shift_rest(LtnShift *shift);
