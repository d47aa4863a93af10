/* A row for each job, which is kept while the list is asked for again and again. */
#include "ltn-job-list.h"

#include "ltn-chore.h"
#include "ltn-jobs.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>

enum {
  POLL_MILLISECONDS = 1000,
};

struct _LtnJobList {
  AdwBin parent_instance;
  GHashTable *rows; /* Row, by the job's id. */
  gboolean asking, stale;
  guint timer;

  GtkStack *pages;
  GtkListBox *list;
  AdwStatusPage *empty;
};

G_DEFINE_FINAL_TYPE(LtnJobList, ltn_job_list, ADW_TYPE_BIN)

typedef struct {
  LtnJobList *list;
  char *id;
  GtkWidget *widget, *fetch, *cancel;
  GtkProgressBar *bar;
  gboolean busy;   /* It is being fetched or canceled. */
  gboolean failed; /* That failed, and the row says why. */
} Row;

static void free_row(gpointer row) {
  g_free(((Row *)row)->id);
  g_free(row);
}

static void ask_for_jobs(LtnJobList *self);

static void fetch(LtnChore *chore, gpointer id, LtnProblems *problems) {
  g_auto(LtnJobStats) stats = {0};
  LtnJobWatch watch = ltn_chore_watch_job(chore);
  ltn_jobs_fetch(id, &(LtnFetchOptions){0}, &watch, &stats, problems);
}

static void cancel(LtnChore *chore, gpointer id, LtnProblems *problems) {
  g_autoptr(GError) error = NULL;
  ltn_jobs_cancel(id, NULL, ltn_chore_cancellable(chore), &error);
  ltn_problems_take(problems, &error);
}

static void progressed(GtkWidget *owner, LtnChoreProgress now, gpointer id) {
  const Row *row = g_hash_table_lookup(LTN_JOB_LIST(owner)->rows, id);
  ltn_progress_bar_show(row->bar, now.done, now.total);
}

static void finished(GtkWidget *owner, const char *failure, const char *notes, gpointer id) {
  Row *row = g_hash_table_lookup(LTN_JOB_LIST(owner)->rows, id);
  row->busy = FALSE;
  row->failed = failure != NULL;
  if (failure)
    ltn_row_set_subtitle(row->widget, failure);
  ask_for_jobs(row->list);
}

static void act(Row *row, const LtnChoreKind *kind, const char *text) {
  row->busy = TRUE;
  ltn_row_set_subtitle(row->widget, text);
  gtk_widget_grab_focus(row->widget);
  gtk_widget_hide(row->fetch);
  gtk_widget_hide(row->cancel);
  gtk_widget_show(GTK_WIDGET(row->bar));
  ltn_chore_start(GTK_WIDGET(row->list), kind, g_strdup(row->id));
}

static void on_fetch(Row *row) {
  static const LtnChoreKind kind = {fetch, progressed, finished, g_free};
  act(row, &kind, _("Fetching…"));
}

static void on_cancel(Row *row) {
  static const LtnChoreKind kind = {cancel, progressed, finished, g_free};
  act(row, &kind, _("Canceling…"));
}

static Row *add_row(LtnJobList *self, const LtnJobStatus *job) {
  g_autofree char *name = g_filename_display_basename(job->output ?: job->id);
  g_autofree char *fetch_label = g_strdup_printf(_("Fetch %s"), name);
  g_autofree char *cancel_label = g_strdup_printf(_("Cancel %s"), name);
  Row *row = g_new0(Row, 1);
  *row = (Row){self,
               g_strdup(job->id),
               ltn_row_new(name, NULL),
               gtk_button_new_with_label(_("Fetch")),
               gtk_button_new_with_label(_("Cancel")),
               g_object_new(GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, NULL)};
  adw_action_row_add_suffix(ADW_ACTION_ROW(row->widget), GTK_WIDGET(row->bar));
  gtk_widget_add_css_class(row->fetch, "suggested-action");
  ltn_row_add_button(row->widget, row->cancel, cancel_label);
  ltn_row_add_button(row->widget, row->fetch, fetch_label);
  g_signal_connect_swapped(row->fetch, "clicked", G_CALLBACK(on_fetch), row);
  g_signal_connect_swapped(row->cancel, "clicked", G_CALLBACK(on_cancel), row);
  g_hash_table_insert(self->rows, row->id, row);
  gtk_list_box_prepend(self->list, row->widget);
  return row;
}

static char *describe(const LtnJobStatus *job) {
  switch (job->state) {
  case LTN_JOB_UPLOADING:
    return g_strdup_printf(_("Being sent to %s"), job->servers);
  case LTN_JOB_WAITING:
    return g_strdup_printf(_("Number %d in line on %s"), MAX(job->place, 1), job->servers);
  case LTN_JOB_RUNNING:
    return g_strdup_printf(_("Frame %ld on %s"), (long)job->frames, job->servers);
  case LTN_JOB_DONE:
    return g_strdup_printf(_("Ready on %s"), job->servers);
  case LTN_JOB_FETCHED:
    return g_strdup_printf(_("Saved as %s"), job->output);
  case LTN_JOB_CANCELED:
    return g_strdup(_("Canceled"));
  default:
    return g_strdup(job->reason ?: _("Its server does not answer"));
  }
}

/* Tells whether the job is under way. */
static gboolean show_job(LtnJobList *self, const LtnJobStatus *job) {
  Row *row = g_hash_table_lookup(self->rows, job->id) ?: add_row(self, job);
  gboolean going = job->state < LTN_JOB_DONE;
  if (row->busy)
    return going;
  g_autofree char *text = describe(job);
  if (!row->failed)
    ltn_row_set_subtitle(row->widget, text);
  ltn_progress_bar_show(row->bar, job->frames, job->total);
  gtk_widget_set_visible(GTK_WIDGET(row->bar), going);
  gtk_widget_set_visible(row->cancel, going);
  gtk_widget_set_visible(row->fetch, job->state == LTN_JOB_DONE);
  return going;
}

static void list(LtnChore *chore, gpointer data, LtnProblems *problems) {
  g_autoptr(GError) error = NULL;
  *(GPtrArray **)data = ltn_jobs_list(NULL, ltn_chore_cancellable(chore), &error);
  ltn_problems_take(problems, &error);
}

static void free_answer(gpointer data) {
  g_clear_pointer((GPtrArray **)data, g_ptr_array_unref);
  g_free(data);
}

static void on_timer(gpointer self) {
  LTN_JOB_LIST(self)->timer = 0;
  ask_for_jobs(self);
}

static void listed(GtkWidget *owner, const char *failure, const char *notes, gpointer data) {
  LtnJobList *self = LTN_JOB_LIST(owner);
  const GPtrArray *jobs = *(GPtrArray **)data;
  gboolean again = self->stale;
  for (guint i = 0; jobs && i < jobs->len; i++)
    again |= show_job(self, jobs->pdata[i]);
  g_autofree char *markup = failure ? g_markup_escape_text(failure, -1) : NULL;
  if (markup)
    adw_status_page_set_description(self->empty, markup);
  gtk_stack_set_visible_child_name(self->pages, g_hash_table_size(self->rows) ? "list" : "empty");
  self->asking = FALSE;
  if (again)
    self->timer = g_timeout_add_once(POLL_MILLISECONDS, on_timer, self);
}

static void ask_for_jobs(LtnJobList *self) {
  static const LtnChoreKind kind = {list, NULL, listed, free_answer};
  g_clear_handle_id(&self->timer, g_source_remove);
  self->stale = self->asking;
  if (self->asking || !gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  self->asking = TRUE;
  ltn_chore_start(GTK_WIDGET(self), &kind, g_new0(GPtrArray *, 1));
}

static void map(GtkWidget *widget) {
  GTK_WIDGET_CLASS(ltn_job_list_parent_class)->map(widget);
  ask_for_jobs(LTN_JOB_LIST(widget));
}

static void finalize(GObject *object) {
  g_clear_handle_id(&LTN_JOB_LIST(object)->timer, g_source_remove);
  g_hash_table_unref(LTN_JOB_LIST(object)->rows);
  G_OBJECT_CLASS(ltn_job_list_parent_class)->finalize(object);
}

static void ltn_job_list_class_init(LtnJobListClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->map = map;
  gtk_widget_class_set_template_from_resource(widget, LTN_RESOURCES "/ltn-job-list.ui");
  gtk_widget_class_bind_template_child(widget, LtnJobList, pages);
  gtk_widget_class_bind_template_child(widget, LtnJobList, list);
  gtk_widget_class_bind_template_child(widget, LtnJobList, empty);
}

static void ltn_job_list_init(LtnJobList *self) {
  self->rows = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_row);
  gtk_widget_init_template(GTK_WIDGET(self));
}
