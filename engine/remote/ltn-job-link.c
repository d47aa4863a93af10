/* The client's messages about jobs. */
#include "ltn-job-link.h"

#include "ltn-input.h"
#include "ltn-output.h"
#include "ltn-sequence.h"

enum {
  PUT_BYTES = 1 << 18,
  /* Between two files, the server is then asked to start on what it has. */
  NUDGE_MICROSECONDS = G_USEC_PER_SEC,
};

struct LtnDelivery {
  const LtnJobRecord *record;
  int task;
  char *piece;
  LtnResult *result;
  GPtrArray *outputs; /* LtnOutput, for each file that has been begun. */
  gint64 come, total;
  gint64 left; /* Of the last of those. */
};

LtnConnection *ltn_job_connect(const LtnAddress *address, GCancellable *cancellable,
                               GError **error) {
  return ltn_connection_open(address, &(LtnWish){(char *)"jobs"}, cancellable, error);
}

static gboolean check_type(const LtnJobLink *link, JsonNode *answer, const char *type,
                           GError **error) {
  if (ltn_json_member(answer, "unknown")) {
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                "you have no job %s there; it may have expired", link->job);
    return FALSE;
  }
  return ltn_message_is(answer, type) || ltn_protocol_fault(error, "an answer of the wrong type");
}

/* Takes @message. */
static JsonNode *call(const LtnJobLink *link, JsonNode *message, const char *type, GError **error) {
  gboolean sent = ltn_channel_send(link->channel, message, NULL, error);
  json_node_unref(message);
  g_autoptr(JsonNode) answer = sent ? ltn_channel_receive(link->channel, NULL, error) : NULL;
  return answer && check_type(link, answer, type, error) ? g_steal_pointer(&answer) : NULL;
}

static JsonNode *new_message(const LtnJobLink *link, const char *type) {
  g_autoptr(LtnJobWords) words = ltn_job_words_new(link->job);
  return ltn_job_words_to_json(type, words);
}

gboolean ltn_job_link_say(const LtnJobLink *link, const char *type, GError **error) {
  g_autoptr(JsonNode) answer = call(link, new_message(link, type), "ok", error);
  return answer != NULL;
}

gboolean ltn_job_link_submit(const LtnJobLink *link, const LtnJobOrder *order, GError **error) {
  JsonNode *message = new_message(link, "submit");
  json_object_set_member(ltn_json_object(message), "order", ltn_job_order_to_json(order));
  g_autoptr(JsonNode) answer = call(link, message, "ok", error);
  return answer != NULL;
}

LtnJobOrder *ltn_job_link_describe(const LtnJobLink *link, GError **error) {
  g_autoptr(JsonNode) answer = call(link, new_message(link, "describe"), "ok", error);
  return answer ? ltn_job_order_from_json(ltn_json_member(answer, "order"), error) : NULL;
}

LtnReport *ltn_job_link_status(const LtnJobLink *link, GError **error) {
  g_autoptr(JsonNode) answer = call(link, new_message(link, "status"), "report", error);
  return answer ? ltn_report_from_json(answer, error) : NULL;
}

GPtrArray *ltn_job_link_list(LtnChannel *channel, GError **error) {
  g_autoptr(JsonNode) message = ltn_message_new("list");
  g_autoptr(GPtrArray) reports = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_report_free);
  if (!ltn_channel_send(channel, message, NULL, error))
    return NULL;
  for (;;) {
    g_autoptr(JsonNode) answer = ltn_channel_receive(channel, NULL, error);
    if (answer && ltn_message_is(answer, "ok"))
      return g_steal_pointer(&reports);
    LtnReport *report = answer ? ltn_report_from_json(answer, error) : NULL;
    if (!report)
      return NULL;
    g_ptr_array_add(reports, report);
  }
}

GArray *ltn_job_link_queue(const LtnJobLink *link, const GArray *queue, GError **error) {
  g_autoptr(LtnJobWords) words = ltn_job_words_new(link->job);
  g_array_append_vals(words->queue, queue->data, queue->len);
  g_autoptr(JsonNode) answer = call(link, ltn_job_words_to_json("queue", words), "ok", error);
  g_autoptr(LtnJobWords) told = answer ? ltn_job_words_from_json(answer, error) : NULL;
  return told ? g_array_copy(told->missing) : NULL;
}

/* The server first hashes what it has, and reads nothing meanwhile. Only a client that is waiting
 * for an answer hears its pulses. */
static gboolean resume(const LtnJobLink *link, const LtnSpan *span, GError **error) {
  g_autoptr(JsonNode) message = ltn_message_of("put", ltn_span_fields, span);
  g_autoptr(LtnReport) report = ltn_channel_send(link->channel, message, NULL, error)
                                    ? ltn_job_link_status(link, error)
                                    : NULL;
  return report != NULL;
}

static gboolean put(const LtnJobLink *link, LtnInput *input, LtnSpan span, GError **error) {
  if (span.offset > 0 && !resume(link, &span, error))
    return FALSE;
  g_autofree guint8 *block = g_malloc(PUT_BYTES);
  do {
    gsize size = MIN(span.size - span.offset, PUT_BYTES);
    if (ltn_input_size(input) != span.size || !ltn_input_read_at(input, span.offset, block, size))
      return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                      "it has changed since the job was submitted");
    g_autoptr(JsonNode) message = ltn_message_of("put", ltn_span_fields, &span);
    if (!ltn_channel_send_parts(link->channel, message, &(GOutputVector){block, size}, size > 0,
                                error))
      return FALSE;
    span.offset += (gint64)size;
    if (link->moved)
      link->moved((gint64)size, link->data);
  } while (span.offset < span.size);
  return TRUE;
}

/* A server is sent only files of this job, whatever it asks for. */
static gboolean upload_file(const LtnJobLink *link, const LtnJobRecord *record,
                            const LtnJobFile *file, const LtnSpan *span, GError **error) {
  if (!file || span->size != file->size || span->offset > span->size)
    return ltn_protocol_fault(error, "asking for a file that is not the job's");
  g_autofree char *path = ltn_job_record_file(record, file);
  if (!path)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "its upload was never finished; fetch it where it was submitted");
  g_autoptr(LtnInput) input = ltn_input_open(path, NULL, error);
  if (input && put(link, input, *span, error))
    return TRUE;
  if (!g_cancellable_is_cancelled(ltn_channel_broken(link->channel)))
    ltn_error_locate(error, LTN_IN_FILE(path));
  return FALSE;
}

gboolean ltn_job_link_upload(const LtnJobLink *link, const LtnJobRecord *record,
                             const GArray *missing, GError **error) {
  g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < record->order->files->len; i++) {
    LtnJobFile *file = &g_array_index(record->order->files, LtnJobFile, i);
    g_hash_table_insert(files, file->digest, file);
  }
  gint64 nudged = 0;
  for (guint i = 0; i < missing->len; i++) {
    const LtnSpan *span = &g_array_index(missing, LtnSpan, i);
    if (!upload_file(link, record, g_hash_table_lookup(files, span->digest), span, error))
      return FALSE;
    if (i + 1 == missing->len || g_get_monotonic_time() - nudged < NUDGE_MICROSECONDS)
      continue;
    g_autoptr(LtnReport) report = ltn_job_link_status(link, error);
    if (!report)
      return FALSE;
    nudged = g_get_monotonic_time();
  }
  return TRUE;
}

LtnDelivery *ltn_delivery_new(const LtnJobRecord *record, int task, const char *piece) {
  LtnDelivery delivery = {record, task, g_strdup(piece),
                          .outputs =
                              g_ptr_array_new_with_free_func((GDestroyNotify)ltn_output_free)};
  return g_memdup2(&delivery, sizeof delivery);
}

void ltn_delivery_free(LtnDelivery *delivery) {
  g_free(delivery->piece);
  g_clear_pointer(&delivery->result, ltn_result_free);
  g_ptr_array_unref(delivery->outputs);
  g_free(delivery);
}

int ltn_delivery_task(const LtnDelivery *delivery) {
  return delivery->task;
}

gint64 ltn_delivery_progress(const LtnDelivery *delivery, gint64 *total) {
  *total = delivery->total;
  return delivery->come;
}

static gboolean is_expected(const LtnJobOrder *order, const LtnResultFile *file) {
  if (order->split || file->sink >= (int)order->sinks->len)
    return order->split && file->sink == 0 && file->number < 0;
  if (!g_array_index(order->sinks, LtnJobSink, file->sink).numbered)
    return file->number < 0;
  /* What comes after a reduce is numbered 0. */
  return file->number == 0 || (file->number >= order->first &&
                               (!order->has_range || order->end < 0 || file->number < order->end));
}

static gboolean check_files(LtnDelivery *delivery, GError **error) {
  const LtnJobOrder *order = delivery->record->order;
  const GArray *files = delivery->result->files;
  guint sinks = order->split ? 1 : order->sinks->len, served = 0;
  g_autofree gboolean *has_file = g_new0(gboolean, sinks);
  for (guint i = 0; i < files->len; i++) {
    const LtnResultFile *file = &g_array_index(files, LtnResultFile, i);
    if (!is_expected(order, file) || (file->number < 0 && has_file[file->sink]))
      return ltn_protocol_fault(error, "an output that was not asked for");
    served += !has_file[file->sink];
    has_file[file->sink] = TRUE;
    delivery->total += file->size;
  }
  return served == sinks || ltn_protocol_fault(error, "a result that lacks an output");
}

static gboolean begin_file(LtnDelivery *delivery, GError **error) {
  GPtrArray *outputs = delivery->outputs;
  if (outputs->len > 0 && !ltn_output_close(outputs->pdata[outputs->len - 1], error))
    return FALSE;
  const LtnResultFile *file = &g_array_index(delivery->result->files, LtnResultFile, outputs->len);
  g_autofree char *named =
      g_strdup(delivery->piece)
          ?: ltn_job_record_output(delivery->record, delivery->task, file->sink);
  g_autofree char *path =
      file->number < 0 ? g_strdup(named) : ltn_sequence_path(named, file->number);
  g_autofree char *folder = g_path_get_dirname(path);
  if (delivery->record->batch)
    g_mkdir_with_parents(folder, 0777);
  LtnOutput *output = ltn_output_open(path, FALSE, NULL, error);
  if (output)
    g_ptr_array_add(outputs, output);
  delivery->left = file->size;
  return output != NULL;
}

static gboolean advance(LtnDelivery *delivery, GError **error) {
  while (delivery->left == 0 && delivery->outputs->len < delivery->result->files->len)
    if (!begin_file(delivery, error))
      return FALSE;
  return TRUE;
}

static gboolean receive_files(const LtnJobLink *link, LtnDelivery *delivery, GError **error) {
  for (;;) {
    g_autoptr(GBytes) data = NULL;
    g_autoptr(JsonNode) message =
        advance(delivery, error) ? ltn_channel_receive(link->channel, &data, error) : NULL;
    gint64 size = data ? (gint64)g_bytes_get_size(data) : 0;
    if (!message)
      return FALSE;
    if (ltn_message_is(message, "ok") && delivery->left == 0)
      return TRUE;
    if (!ltn_message_is(message, "data") || size == 0 || size > delivery->left)
      return ltn_protocol_fault(error, "an output of another size than was announced");
    if (!ltn_output_write(delivery->outputs->pdata[delivery->outputs->len - 1],
                          g_bytes_get_data(data, NULL), size, error))
      return FALSE;
    delivery->left -= size;
    delivery->come += size;
    if (link->moved)
      link->moved(size, link->data);
  }
}

static gboolean commit(const GPtrArray *outputs, GError **error) {
  if (outputs->len > 0 && !ltn_output_close(outputs->pdata[outputs->len - 1], error))
    return FALSE;
  for (guint i = 0; i < outputs->len; i++)
    if (!ltn_output_commit(outputs->pdata[i], error))
      return FALSE;
  return TRUE;
}

static gboolean take_result(LtnDelivery *delivery, JsonNode *answer, GError **error) {
  if (!(delivery->result = ltn_result_from_json(answer, error)))
    return FALSE;
  if (delivery->result->problems->len > 0)
    g_array_set_size(delivery->result->files, 0);
  return delivery->result->problems->len > 0 || check_files(delivery, error);
}

LtnResult *ltn_job_link_get(const LtnJobLink *link, LtnDelivery *delivery, GError **error) {
  g_autoptr(LtnJobWords) words = ltn_job_words_new(link->job);
  words->task = delivery->task;
  words->skip = delivery->come;
  g_autoptr(JsonNode) answer = call(link, ltn_job_words_to_json("get", words), "result", error);
  if (!answer || (!delivery->result && !take_result(delivery, answer, error)) ||
      !receive_files(link, delivery, error) || !commit(delivery->outputs, error))
    return NULL;
  return g_steal_pointer(&delivery->result);
}
