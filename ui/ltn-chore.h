/* Work that blocks, done on a thread for a widget. When the widget's window goes, the work is
 * canceled and nothing more is told of it. The program does not end before the work has. */
#pragma once

#include "ltn-jobs.h"

#include <gtk/gtk.h>

typedef struct LtnChore LtnChore;

typedef struct {
  LtnJobStep step;
  gint64 done, total;
} LtnChoreProgress;

typedef struct {
  /* On the thread. It has failed if it adds to @problems. */
  void (*work)(LtnChore *chore, gpointer data, LtnProblems *problems);
  /* These are called in the main loop. @progressed, which may be NULL, is called a few times a
   * second. @notes has a line for each warning. Each of the two texts is NULL if there is none. */
  void (*progressed)(GtkWidget *owner, LtnChoreProgress progress, gpointer data);
  void (*finished)(GtkWidget *owner, const char *failure, const char *notes, gpointer data);
  GDestroyNotify free_data; /* May be NULL. */
} LtnChoreKind;

/* The chore lasts until it has finished. @kind must be static. */
LtnChore *ltn_chore_start(GtkWidget *owner, const LtnChoreKind *kind, gpointer data);

/* These may be called on any thread. The last is an LtnWarnFunc. */
GCancellable *ltn_chore_cancellable(LtnChore *chore);
void ltn_chore_report(LtnChore *chore, LtnChoreProgress progress);
void ltn_chore_warn(const char *message, gpointer chore);

/* Passes a job's progress and warnings to the chore, and the chore's cancellation to the job. */
LtnJobWatch ltn_chore_watch_job(LtnChore *chore);
