/* Answers a client's messages about jobs, from its own part of the store. */
#include "ltn-job-server.h"

#include "ltn-job-runner.h"
#include "ltn-limits.h"

#include <unistd.h>

enum {
  DATA_BYTES = 1 << 20,
  SWEEP_SECONDS = 600,
};

typedef struct {
  LtnHost *host;
  LtnChannel *channel;
  LtnStore *store;
  LtnUpload *upload;
  GError *upload_error; /* A "put" has no answer, so this waits for the next message that has. */
  gboolean has_uploaded;
} Visit;

/* Each gives the answer, or NULL and an error. */
typedef JsonNode *(*Handler)(Visit *visit, const LtnJobWords *words, JsonNode *message,
                             GError **error);

static gboolean send_and_free(const Visit *visit, JsonNode *message, GBytes *payload,
                              GError **error) {
  gboolean sent = ltn_channel_send(visit->channel, message, payload, error);
  json_node_unref(message);
  return sent;
}

/* Locked. A job whose runner was lost, as in a restart, goes on here too. */
static LtnReport *look_at(LtnHost *host, LtnStore *store, const char *id, gboolean eager,
                          GError **error) {
  LtnReport *report = ltn_store_report(store, id, error);
  g_autoptr(GArray) pending = report ? ltn_report_pending(report) : NULL;
  if (pending && pending->len > 0 && (eager || !report->lacking) &&
      !ltn_job_runner_start(host, store, id, error))
    g_clear_pointer(&report, ltn_report_free);
  return report;
}

static JsonNode *answer_status(Visit *visit, const LtnJobWords *words, JsonNode *message,
                               GError **error) {
  G_GNUC_UNUSED g_autoptr(LtnStoreLock) lock = ltn_store_lock(visit->store);
  g_autoptr(LtnReport) report =
      look_at(visit->host, visit->store, words->job, visit->has_uploaded, error);
  visit->has_uploaded = FALSE;
  return report ? ltn_report_to_json(report) : NULL;
}

static JsonNode *answer_list(Visit *visit, const LtnJobWords *words, JsonNode *message,
                             GError **error) {
  g_autoptr(GPtrArray) ids = ltn_store_jobs(visit->store);
  for (guint i = 0; i < ids->len; i++) {
    g_autoptr(LtnJobWords) each = ltn_job_words_new(ids->pdata[i]);
    JsonNode *report = answer_status(visit, each, message, NULL);
    if (report && !send_and_free(visit, report, NULL, error))
      return NULL;
  }
  return ltn_message_new("ok");
}

static JsonNode *answer_submit(Visit *visit, const LtnJobWords *words, JsonNode *message,
                               GError **error) {
  g_autoptr(LtnJobOrder) order = ltn_job_order_from_json(ltn_json_member(message, "order"), error);
  G_GNUC_UNUSED g_autoptr(LtnStoreLock) lock = ltn_store_lock(visit->store);
  if (!order || (!ltn_store_has_job(visit->store, words->job) &&
                 !ltn_store_add_job(visit->store, words->job, order, error)))
    return NULL;
  return ltn_message_new("ok");
}

static JsonNode *answer_describe(Visit *visit, const LtnJobWords *words, JsonNode *message,
                                 GError **error) {
  g_autoptr(LtnJobOrder) order = ltn_store_order(visit->store, words->job, error);
  JsonNode *answer = order ? ltn_message_new("ok") : NULL;
  if (answer)
    json_object_set_member(ltn_json_object(answer), "order", ltn_job_order_to_json(order));
  return answer;
}

static gboolean check_queue(const Visit *visit, const LtnReport *report, const GArray *queue,
                            GError **error) {
  if (report->canceled)
    return ltn_fail(error, LTN_ERROR_CANCELLED, LTN_NOWHERE, "the job was canceled");
  for (guint i = 0; i < queue->len; i++)
    if (g_array_index(queue, LtnMark, i).task < 1 ||
        g_array_index(queue, LtnMark, i).task > report->tasks)
      return ltn_protocol_fault(error, "a task that the job does not have");
  return queue->len == 0 || ltn_job_runner_may_start(visit->store, report->job, error);
}

static JsonNode *answer_queue(Visit *visit, const LtnJobWords *words, JsonNode *message,
                              GError **error) {
  G_GNUC_UNUSED g_autoptr(LtnStoreLock) lock = ltn_store_lock(visit->store);
  g_autoptr(LtnReport) report = ltn_store_report(visit->store, words->job, error);
  g_autoptr(LtnJobOrder) order = report ? ltn_store_order(visit->store, words->job, error) : NULL;
  if (!order || !check_queue(visit, report, words->queue, error))
    return NULL;
  g_array_set_size(report->queue, 0);
  g_array_append_vals(report->queue, words->queue->data, words->queue->len);
  /* The queue is written first, so that making room spares what it needs. */
  report->lacking = TRUE;
  g_autoptr(LtnJobWords) answer = ltn_job_words_new("");
  if (!ltn_store_decide(visit->store, report, error) ||
      !ltn_store_expect(visit->store, order, report, answer->missing, error))
    return NULL;
  report->lacking = answer->missing->len > 0;
  if (!report->lacking && !ltn_store_decide(visit->store, report, error))
    return NULL;
  g_autoptr(LtnReport) started = look_at(visit->host, visit->store, words->job, FALSE, error);
  return started ? ltn_job_words_to_json("ok", answer) : NULL;
}

/* For "cancel" and "fetched", after which nothing more is wanted. */
static JsonNode *answer_end(Visit *visit, const LtnJobWords *words, JsonNode *message,
                            GError **error) {
  G_GNUC_UNUSED g_autoptr(LtnStoreLock) lock = ltn_store_lock(visit->store);
  g_autoptr(LtnReport) report = ltn_store_report(visit->store, words->job, error);
  if (!report)
    return NULL;
  g_array_set_size(report->queue, 0);
  report->lacking = FALSE;
  report->canceled |= ltn_message_is(message, "cancel");
  report->fetched |= ltn_message_is(message, "fetched");
  return ltn_store_decide(visit->store, report, error) ? ltn_message_new("ok") : NULL;
}

static gboolean send_data(const Visit *visit, int fd, gint64 at, gint64 end, GError **error) {
  while (at < end) {
    gsize size = MIN(end - at, DATA_BYTES);
    gpointer block = g_malloc(size);
    g_autoptr(GBytes) data = g_bytes_new_take(block, size);
    if (pread(fd, block, size, at) != (gssize)size)
      return ltn_fail(error, LTN_ERROR_IO, LTN_NOWHERE,
                      "an output in the server's store is cut short");
    if (!send_and_free(visit, ltn_message_new("data"), data, error))
      return FALSE;
    at += (gint64)size;
  }
  return TRUE;
}

static JsonNode *answer_get(Visit *visit, const LtnJobWords *words, JsonNode *message,
                            GError **error) {
  g_autoptr(LtnResult) result =
      ltn_store_result(visit->store, words->job, (LtnMark){words->task}, NULL)
          ?: ltn_store_result(visit->store, words->job, (LtnMark){words->task, TRUE}, NULL);
  if (!result)
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "the server has no result of task %d",
                  words->task);
  if (!result || !send_and_free(visit, ltn_result_to_json(result), NULL, error))
    return NULL;
  gint64 skip = words->skip;
  for (guint i = 0; i < result->files->len; i++) {
    const LtnResultFile *file = &g_array_index(result->files, LtnResultFile, i);
    int fd = ltn_store_open_output(visit->store, words->job, words->task, file, error);
    gboolean sent = fd >= 0 && send_data(visit, fd, skip, file->size, error);
    if (fd >= 0)
      close(fd);
    if (!sent)
      return NULL;
    skip = MAX(skip - file->size, 0);
  }
  return ltn_message_new("ok");
}

static JsonNode *answer_unknown(void) {
  g_autoptr(LtnJobWords) words = ltn_job_words_new("");
  words->unknown = TRUE;
  return ltn_job_words_to_json("ok", words);
}

static JsonNode *answer_to(Visit *visit, JsonNode *message, GError **error) {
  static const struct {
    const char *type;
    Handler handler;
  } handlers[] = {
      {"list", answer_list},   {"submit", answer_submit}, {"describe", answer_describe},
      {"queue", answer_queue}, {"status", answer_status}, {"get", answer_get},
      {"cancel", answer_end},  {"fetched", answer_end},
  };
  Handler handler = NULL;
  for (guint i = 0; i < G_N_ELEMENTS(handlers); i++)
    if (ltn_message_is(message, handlers[i].type))
      handler = handlers[i].handler;
  g_autoptr(LtnJobWords) words = ltn_job_words_from_json(message, error);
  if (!words)
    return NULL;
  if (!handler || (handler != answer_list && !ltn_job_id_is_valid(words->job))) {
    ltn_protocol_fault(error, "a message of an unknown type, or about no job");
    return NULL;
  }
  if (handler != answer_list && handler != answer_submit &&
      !ltn_store_has_job(visit->store, words->job))
    return answer_unknown();
  return handler(visit, words, message, error);
}

static void take_upload(Visit *visit, JsonNode *message, GBytes *payload) {
  LtnSpan span = {0};
  g_autoptr(GBytes) data = payload ? g_bytes_ref(payload) : g_bytes_new(NULL, 0);
  if (!visit->upload_error &&
      ltn_fields_read(ltn_span_fields, message, &span, &visit->upload_error))
    ltn_upload_write(visit->upload, &span, data, &visit->upload_error);
  visit->has_uploaded = TRUE;
}

static gboolean attend(Visit *visit) {
  g_autoptr(GBytes) payload = NULL;
  g_autoptr(GError) fault = NULL;
  g_autoptr(JsonNode) message = ltn_channel_receive(visit->channel, &payload, &fault);
  if (!message) {
    ltn_channel_send_error(visit->channel, fault);
    return FALSE;
  }
  if (ltn_message_is(message, "put")) {
    take_upload(visit, message, payload);
    return TRUE;
  }
  g_autoptr(GError) error = g_steal_pointer(&visit->upload_error);
  JsonNode *answer = error ? NULL : answer_to(visit, message, &error);
  if (answer)
    return send_and_free(visit, answer, NULL, NULL);
  ltn_channel_send_error(visit->channel, error);
  return TRUE;
}

static void tidy(LtnHost *host, LtnStore *store) {
  G_GNUC_UNUSED g_autoptr(LtnStoreLock) lock = ltn_store_lock(store);
  g_autoptr(GPtrArray) ids = ltn_store_jobs(store);
  for (guint i = 0; i < ids->len; i++) {
    /* A runner that died with no task left gets no successor to clean up after it. */
    if (!ltn_store_is_claimed(store, ids->pdata[i]))
      ltn_store_discard(store, ids->pdata[i]);
    G_GNUC_UNUSED g_autoptr(LtnReport) report = look_at(host, store, ids->pdata[i], FALSE, NULL);
  }
  ltn_store_expire(store);
}

gboolean ltn_job_serve(LtnHost *host, LtnChannel *channel, const char *user, GError **error) {
  g_autoptr(LtnStore) store = ltn_store_open(&host->options, user, error);
  if (!store)
    return FALSE;
  tidy(host, store);
  g_autoptr(LtnUpload) upload = ltn_upload_new(store, ltn_channel_broken(channel));
  Visit visit = {host, channel, store, upload};
  while (attend(&visit))
    continue;
  g_clear_error(&visit.upload_error);
  return TRUE;
}

static gboolean sweep(LtnHost *host, GError **error) {
  g_autoptr(GPtrArray) users = ltn_store_users();
  for (guint i = 0; i < users->len; i++) {
    g_autoptr(LtnStore) store = ltn_store_open(&host->options, users->pdata[i], error);
    if (!store)
      return FALSE;
    tidy(host, store);
  }
  return TRUE;
}

static gpointer keep_sweeping(gpointer host) {
  for (;;) {
    g_usleep((gulong)SWEEP_SECONDS * G_USEC_PER_SEC);
    sweep(host, NULL);
  }
  return NULL;
}

gboolean ltn_job_resume(LtnHost *host, GError **error) {
  if (!sweep(host, error))
    return FALSE;
  g_thread_unref(g_thread_new("lateen-sweep", keep_sweeping, host));
  return TRUE;
}
