/* Asks servers how jobs stand, and sums up a job that is on several. */
#include "ltn-job-link.h"

#include "ltn-limits.h"

enum {
  /* After that, the record of a job that no server has is dropped. */
  KEEP_RECORD_SECONDS = 30 * 24 * 60 * 60,
};

typedef struct {
  const char *server;
  GCancellable *cancellable;
  GThread *thread;
  GPtrArray *reports;
  GError *error;
} Inquiry;

const char *ltn_job_state_name(LtnJobState state) {
  static const char *const names[] = {
      [LTN_JOB_UPLOADING] = "uploading", [LTN_JOB_WAITING] = "waiting",
      [LTN_JOB_RUNNING] = "running",     [LTN_JOB_DONE] = "done",
      [LTN_JOB_FAILED] = "failed",       [LTN_JOB_CANCELED] = "canceled",
      [LTN_JOB_FETCHED] = "fetched",     [LTN_JOB_UNKNOWN] = "unknown",
  };
  return names[state];
}

void ltn_job_status_free(LtnJobStatus *status) {
  g_free(status->id);
  g_free(status->output);
  g_free(status->servers);
  g_free(status->reason);
  g_free(status);
}

static gpointer inquire(gpointer data) {
  Inquiry *inquiry = data;
  g_autoptr(LtnAddress) address = ltn_address_new(inquiry->server, &inquiry->error);
  g_autoptr(LtnConnection) connection =
      address ? ltn_job_connect(address, inquiry->cancellable, &inquiry->error) : NULL;
  inquiry->reports = connection ? ltn_job_link_list(connection->channel, &inquiry->error) : NULL;
  if (connection)
    ltn_error_locate(&inquiry->error, LTN_IN_FILE(address->name));
  return NULL;
}

static void free_inquiry(gpointer data) {
  Inquiry *inquiry = data;
  g_clear_pointer(&inquiry->reports, g_ptr_array_unref);
  g_clear_error(&inquiry->error);
  g_free(inquiry);
}

static char *name_of_server(const char *server) {
  g_autoptr(LtnAddress) address = ltn_address_new(server, NULL);
  return g_strdup(address ? address->name : strstr(server, "://") ? "?" : server);
}

/* @reports are from all the servers that have the job. */
static void sum_up(LtnJobStatus *status, const GPtrArray *reports) {
  g_autofree guint8 *is_done = g_new0(guint8, LTN_MAX_JOB_TASKS + 1);
  gboolean canceled = FALSE, lacking = FALSE, running = FALSE, pending = FALSE, fetched = FALSE;
  for (guint i = 0; i < reports->len; i++) {
    const LtnReport *report = reports->pdata[i];
    g_autoptr(GArray) left = ltn_report_pending(report);
    for (guint e = 0; e < report->ended->len; e++) {
      LtnMark mark = g_array_index(report->ended, LtnMark, e);
      status->chunks_done += !mark.failed && !is_done[mark.task];
      is_done[mark.task] |= !mark.failed;
    }
    status->chunks = report->tasks;
    status->frames += report->frames + report->drawn;
    status->total = report->total
                        ?: report->tasks == 1 && report->expected ? report->expected
                                                                  : status->total;
    status->place = MAX(status->place, report->place);
    status->reason = status->reason ?: g_strdup(report->reason);
    canceled |= report->canceled;
    fetched |= report->fetched;
    lacking |= report->lacking;
    running |= report->current && !report->place;
    pending |= left->len > 0;
  }
  if (canceled)
    status->state = LTN_JOB_CANCELED;
  else if (status->chunks > 0 && status->chunks_done == status->chunks)
    status->state = fetched ? LTN_JOB_FETCHED : LTN_JOB_DONE;
  else if (pending)
    status->state = running ? LTN_JOB_RUNNING : lacking ? LTN_JOB_UPLOADING : LTN_JOB_WAITING;
  else
    status->state = status->reason ? LTN_JOB_FAILED : LTN_JOB_UNKNOWN;
  if (status->state == LTN_JOB_DONE || status->state == LTN_JOB_FETCHED)
    g_clear_pointer(&status->reason, g_free);
}

static LtnJobStatus *new_status(const char *id, char *output, char *servers, gint64 submitted) {
  LtnJobStatus status = {g_strdup(id), output, servers, .total = -1, .submitted = submitted};
  return g_memdup2(&status, sizeof status);
}

static gboolean list_server(const char *server, GPtrArray *list, GCancellable *cancellable,
                            GError **error) {
  Inquiry inquiry = {server, cancellable};
  inquire(&inquiry);
  g_autoptr(GPtrArray) reports = inquiry.reports;
  if (!reports) {
    g_propagate_error(error, inquiry.error);
    return FALSE;
  }
  for (guint i = 0; i < reports->len; i++) {
    LtnReport *report = reports->pdata[i];
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, report);
    LtnJobStatus *status = new_status(report->job, g_strdup(report->title ?: ""),
                                      name_of_server(server), report->submitted);
    sum_up(status, one);
    /* It has done its share of a job that is on several servers. */
    if (status->state == LTN_JOB_UNKNOWN && status->chunks_done > 0)
      status->state = report->fetched ? LTN_JOB_FETCHED : LTN_JOB_DONE;
    g_ptr_array_add(list, status);
  }
  return TRUE;
}

static gboolean has_ended(const LtnJobRecord *record) {
  return record->fetched || record->canceled;
}

static LtnJobStatus *status_of(const LtnJobRecord *record) {
  GString *servers = g_string_new(NULL);
  for (guint i = 0; record->servers[i]; i++) {
    g_autofree char *name = name_of_server(record->servers[i]);
    g_string_append_printf(servers, "%s%s", i ? ", " : "", name);
  }
  LtnJobStatus *status = new_status(record->id, ltn_job_record_output(record, 1, 0),
                                    g_string_free(servers, FALSE), record->submitted);
  status->state = record->canceled ? LTN_JOB_CANCELED : LTN_JOB_FETCHED;
  return status;
}

/* The task whose reason sum_up() has taken. */
static int first_failure(const GPtrArray *reports) {
  for (guint i = 0; i < reports->len; i++) {
    const GArray *ended = ((LtnReport *)reports->pdata[i])->ended;
    for (guint e = 0; e < ended->len; e++)
      if (g_array_index(ended, LtnMark, e).failed)
        return g_array_index(ended, LtnMark, e).task;
  }
  return 1;
}

static void fill_in(LtnJobStatus *status, const LtnJobRecord *record, GHashTable *inquiries) {
  g_autoptr(GPtrArray) reports = g_ptr_array_new();
  const GError *silence = NULL;
  for (guint s = 0; record->servers[s]; s++) {
    const Inquiry *inquiry = g_hash_table_lookup(inquiries, record->servers[s]);
    g_autofree char *job = ltn_job_record_remote_id(record, s);
    silence = silence ?: inquiry->error;
    for (guint i = 0; inquiry->reports && i < inquiry->reports->len; i++)
      if (g_str_equal(((LtnReport *)inquiry->reports->pdata[i])->job, job))
        g_ptr_array_add(reports, inquiry->reports->pdata[i]);
  }
  sum_up(status, reports);
  g_autofree char *theirs = g_steal_pointer(&status->reason);
  if (theirs)
    status->reason = ltn_job_record_translate(record, first_failure(reports), theirs);
  else if (status->state == LTN_JOB_UNKNOWN && !silence && reports->len > 0)
    status->reason = g_strdup("some of it has no server; `lateen fetch` hands that out");
  else if (status->state == LTN_JOB_UNKNOWN)
    status->reason =
        g_strdup(silence ? silence->message : "its server no longer has it; it may have expired");
}

static GPtrArray *load_records(void) {
  g_autoptr(GPtrArray) ids = ltn_job_records();
  GPtrArray *records = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_job_record_free);
  for (guint i = 0; i < ids->len; i++) {
    LtnJobRecord *record = ltn_job_record_load(ids->pdata[i], NULL);
    if (record)
      g_ptr_array_add(records, record);
  }
  return records;
}

/* Each server is asked once, and all at the same time. */
static GHashTable *inquire_all(const GPtrArray *records, GCancellable *cancellable) {
  GHashTable *inquiries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_inquiry);
  for (guint i = 0; i < records->len; i++) {
    const LtnJobRecord *record = records->pdata[i];
    for (char **server = record->servers; !has_ended(record) && *server; server++) {
      if (g_hash_table_contains(inquiries, *server))
        continue;
      Inquiry *inquiry = g_memdup2(&(Inquiry){*server, cancellable}, sizeof(Inquiry));
      inquiry->thread = g_thread_new("lateen-inquire", inquire, inquiry);
      g_hash_table_insert(inquiries, *server, inquiry);
    }
  }
  g_autoptr(GList) all = g_hash_table_get_values(inquiries);
  for (GList *at = all; at; at = at->next)
    g_thread_join(((Inquiry *)at->data)->thread);
  return inquiries;
}

static gboolean list_records(GPtrArray *list, GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) records = load_records();
  g_autoptr(GHashTable) inquiries = inquire_all(records, cancellable);
  if (!ltn_check_cancelled(cancellable, error))
    return FALSE;
  for (guint i = 0; i < records->len; i++) {
    const LtnJobRecord *record = records->pdata[i];
    g_autoptr(LtnJobStatus) status = status_of(record);
    if (!has_ended(record))
      fill_in(status, record, inquiries);
    gboolean is_old = g_get_real_time() / G_USEC_PER_SEC - record->submitted > KEEP_RECORD_SECONDS;
    if (is_old && (has_ended(record) || status->chunks == 0))
      ltn_job_record_remove(record->id);
    else
      g_ptr_array_add(list, g_steal_pointer(&status));
  }
  return TRUE;
}

static int compare_times(gconstpointer a, gconstpointer b) {
  gint64 first = (*(LtnJobStatus *const *)a)->submitted,
         second = (*(LtnJobStatus *const *)b)->submitted;
  return (first > second) - (first < second);
}

GPtrArray *ltn_jobs_list(const char *server, GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_job_status_free);
  if (server ? !list_server(server, list, cancellable, error)
             : !list_records(list, cancellable, error))
    return NULL;
  g_ptr_array_sort(list, compare_times);
  return g_steal_pointer(&list);
}
