/* A thread of its own for each chore, since one that waits on a server would hold up a pool. */
#include "ltn-chore.h"

enum {
  PROGRESS_MILLISECONDS = 100,
  MOST_LINES = 6,
};

struct LtnChore {
  const LtnChoreKind *kind;
  gpointer data;
  GtkWidget *owner; /* NULL once its window has gone. */
  GApplication *application;
  GCancellable *cancellable;
  GThread *thread;
  LtnProblems *problems;
  guint timer;

  GMutex lock;
  LtnChoreProgress progress;
  LtnProblems *notes;
};

GCancellable *ltn_chore_cancellable(LtnChore *chore) {
  return chore->cancellable;
}

void ltn_chore_report(LtnChore *chore, LtnChoreProgress progress) {
  g_mutex_lock(&chore->lock);
  chore->progress = progress;
  g_mutex_unlock(&chore->lock);
}

void ltn_chore_warn(const char *message, gpointer chore) {
  LtnChore *self = chore;
  g_mutex_lock(&self->lock);
  g_ptr_array_add(self->notes, g_error_new_literal(G_IO_ERROR, G_IO_ERROR_FAILED, message));
  g_mutex_unlock(&self->lock);
}

static void report_job(LtnJobStep step, gint64 done, gint64 total, gpointer chore) {
  ltn_chore_report(chore, (LtnChoreProgress){step, done, total});
}

LtnJobWatch ltn_chore_watch_job(LtnChore *chore) {
  return (LtnJobWatch){chore->cancellable, report_job, ltn_chore_warn, chore};
}

static gboolean show_progress(gpointer data) {
  LtnChore *chore = data;
  g_mutex_lock(&chore->lock);
  LtnChoreProgress progress = chore->progress;
  g_mutex_unlock(&chore->lock);
  chore->kind->progressed(chore->owner, progress, chore->data);
  return G_SOURCE_CONTINUE;
}

static void leave_owner(LtnChore *chore) {
  g_clear_handle_id(&chore->timer, g_source_remove);
  if (chore->owner)
    g_signal_handlers_disconnect_by_data(chore->owner, chore);
  chore->owner = NULL;
}

static void on_unrealize(LtnChore *chore) {
  leave_owner(chore);
  g_cancellable_cancel(chore->cancellable);
}

static char *join_messages(const LtnProblems *problems) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < MIN(problems->len, MOST_LINES); i++)
    g_string_append_printf(text, "%s%s", i ? "\n" : "", ((GError *)problems->pdata[i])->message);
  return problems->len ? g_utf8_make_valid(text->str, -1) : NULL;
}

static void free_chore(LtnChore *chore) {
  if (chore->kind->free_data)
    chore->kind->free_data(chore->data);
  g_application_release(chore->application);
  g_object_unref(chore->cancellable);
  g_ptr_array_unref(chore->problems);
  g_ptr_array_unref(chore->notes);
  g_mutex_clear(&chore->lock);
  g_free(chore);
}

static gboolean finish(gpointer data) {
  LtnChore *chore = data;
  GtkWidget *owner = chore->owner;
  g_thread_join(chore->thread);
  leave_owner(chore);
  g_autofree char *failure = join_messages(chore->problems), *notes = join_messages(chore->notes);
  if (owner)
    chore->kind->finished(owner, failure, notes, chore->data);
  free_chore(chore);
  return G_SOURCE_REMOVE;
}

static gpointer work(gpointer data) {
  LtnChore *chore = data;
  chore->kind->work(chore, chore->data, chore->problems);
  g_idle_add_full(G_PRIORITY_DEFAULT, finish, chore, NULL);
  return NULL;
}

LtnChore *ltn_chore_start(GtkWidget *owner, const LtnChoreKind *kind, gpointer data) {
  LtnChore *chore = g_new0(LtnChore, 1);
  *chore = (LtnChore){kind,
                      data,
                      owner,
                      g_application_get_default(),
                      g_cancellable_new(),
                      .problems = ltn_problems_new(),
                      .progress.total = -1,
                      .notes = ltn_problems_new()};
  g_mutex_init(&chore->lock);
  g_application_hold(chore->application);
  g_signal_connect_swapped(owner, "unrealize", G_CALLBACK(on_unrealize), chore);
  if (kind->progressed)
    chore->timer = g_timeout_add(PROGRESS_MILLISECONDS, show_progress, chore);
  chore->thread = g_thread_new("lateen-chore", work, chore);
  return chore;
}
