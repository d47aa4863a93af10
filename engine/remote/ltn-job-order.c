/* The tables of what is said about jobs, and the checks that a table cannot make. */
#include "ltn-job-order.h"

#include "ltn-channel.h"
#include "ltn-limits.h"
#include "ltn-temporary.h"

#include <limits.h>

#define COUNT(Struct, member) LTN_FIELD(Struct, member, INT64, 0, LTN_FIELD_HUGE)
#define TASK(Struct, member) LTN_FIELD(Struct, member, INT, 0, LTN_MAX_JOB_TASKS)
/* So that the sizes of all the files of a job can be added up. */
#define SIZE(Struct, member) LTN_FIELD(Struct, member, INT64, 0, 0x1p44)

static const LtnField source_fields[] = {
    LTN_FIELD(LtnJobSource, node, TEXT),
    LTN_FIELD(LtnJobSource, name, TEXT),
    TASK(LtnJobSource, task),
    {0},
};

static const LtnField file_fields[] = {
    LTN_FIELD(LtnJobFile, source, INT, 0, LTN_MAX_JOB_FILES),
    LTN_FIELD(LtnJobFile, name, TEXT),
    LTN_FIELD(LtnJobFile, digest, CHARS, 0, LTN_DIGEST_SIZE),
    SIZE(LtnJobFile, size),
    {0},
};

static const LtnField sink_fields[] = {
    LTN_FIELD(LtnJobSink, node, LABEL),
    LTN_FIELD(LtnJobSink, extension, CHARS, 0, LTN_EXTENSION_SIZE),
    LTN_FIELD(LtnJobSink, numbered, BOOL),
    {0},
};

static const LtnField task_fields[] = {
    COUNT(LtnJobTask, first),
    LTN_FIELD(LtnJobTask, end, INT64, -1, LTN_FIELD_HUGE),
    COUNT(LtnJobTask, preroll),
    LTN_FIELD(LtnJobTask, input, LABEL),
    {0},
};

static const LtnField order_fields[] = {
    LTN_FIELD(LtnJobOrder, title, LABEL),
    LTN_FIELD(LtnJobOrder, flow, TEXT),
    LTN_FIELD(LtnJobOrder, device, LABEL),
    COUNT(LtnJobOrder, memory),
    COUNT(LtnJobOrder, total),
    LTN_FIELD(LtnJobOrder, date, DOUBLES, 0, 4),
    LTN_FIELD(LtnJobOrder, has_range, BOOL),
    LTN_FIELD(LtnJobOrder, no_fuse, BOOL),
    LTN_FIELD(LtnJobOrder, backend, INT, 0, LTN_BACKEND_COMPUTE),
    LTN_FIELD(LtnJobOrder, salvage, BOOL),
    COUNT(LtnJobOrder, first),
    LTN_FIELD(LtnJobOrder, end, INT64, -1, LTN_FIELD_HUGE),
    COUNT(LtnJobOrder, preroll),
    LTN_FIELD(LtnJobOrder, split, BOOL),
    LTN_FIELD(LtnJobOrder, sources, LIST, 0, LTN_MAX_JOB_FILES, source_fields),
    LTN_FIELD(LtnJobOrder, files, LIST, 0, LTN_MAX_JOB_FILES, file_fields),
    LTN_FIELD(LtnJobOrder, sinks, LIST, 0, LTN_MAX_NODES, sink_fields),
    LTN_FIELD(LtnJobOrder, tasks, LIST, 0, LTN_MAX_JOB_TASKS, task_fields),
    {0},
};

static const LtnField result_file_fields[] = {
    LTN_FIELD(LtnResultFile, sink, INT, 0, LTN_MAX_NODES),
    LTN_FIELD(LtnResultFile, number, INT64, -1, LTN_FIELD_HUGE),
    SIZE(LtnResultFile, size),
    {0},
};

static const LtnField result_fields[] = {
    SIZE(LtnResult, frames),
    LTN_FIELD(LtnResult, passes, INT, 0, G_MAXINT),
    LTN_FIELD(LtnResult, backend, LABEL),
    LTN_FIELD(LtnResult, renderer, LABEL),
    LTN_FIELD(LtnResult, warnings, LABELS),
    LTN_FIELD(LtnResult, files, LIST, 0, LTN_MAX_JOB_FILES, result_file_fields),
    LTN_FIELD(LtnResult, problems, PROBLEMS),
    {0},
};

static const LtnField mark_fields[] = {
    TASK(LtnMark, task),
    LTN_FIELD(LtnMark, failed, BOOL),
    {0},
};

const LtnField ltn_report_client_fields[] = {
    LTN_FIELD(LtnReport, job, CHARS, 0, LTN_JOB_ID_SIZE),
    LTN_FIELD(LtnReport, title, LABEL),
    COUNT(LtnReport, submitted),
    TASK(LtnReport, tasks),
    COUNT(LtnReport, total),
    LTN_FIELD(LtnReport, queue, LIST, 0, LTN_MAX_JOB_TASKS, mark_fields),
    LTN_FIELD(LtnReport, lacking, BOOL),
    LTN_FIELD(LtnReport, canceled, BOOL),
    LTN_FIELD(LtnReport, fetched, BOOL),
    {0},
};

const LtnField ltn_report_runner_fields[] = {
    COUNT(LtnReport, frames),
    TASK(LtnReport, current),
    LTN_FIELD(LtnReport, place, INT, 0, G_MAXINT),
    COUNT(LtnReport, drawn),
    COUNT(LtnReport, expected),
    {0},
};

static const LtnField report_end_fields[] = {
    LTN_FIELD(LtnReport, ended, LIST, 0, LTN_MAX_JOB_TASKS, mark_fields),
    LTN_FIELD(LtnReport, reason, LABEL),
    {0},
};

static const LtnField *const report_tables[] = {ltn_report_client_fields, ltn_report_runner_fields,
                                                report_end_fields};

const LtnField ltn_span_fields[] = {
    LTN_FIELD(LtnSpan, digest, CHARS, 0, LTN_DIGEST_SIZE),
    SIZE(LtnSpan, size),
    SIZE(LtnSpan, offset),
    {0},
};

static const LtnField words_fields[] = {
    LTN_FIELD(LtnJobWords, job, CHARS, 0, LTN_JOB_ID_SIZE),
    TASK(LtnJobWords, task),
    COUNT(LtnJobWords, skip),
    LTN_FIELD(LtnJobWords, unknown, BOOL),
    LTN_FIELD(LtnJobWords, queue, LIST, 0, LTN_MAX_JOB_TASKS, mark_fields),
    LTN_FIELD(LtnJobWords, missing, LIST, 0, LTN_MAX_JOB_FILES, ltn_span_fields),
    {0},
};

LtnJobOrder *ltn_job_order_new(void) {
  LtnJobOrder order = {.sources = ltn_list_new(LtnJobSource),
                       .files = ltn_list_new(LtnJobFile),
                       .sinks = ltn_list_new(LtnJobSink),
                       .tasks = ltn_list_new(LtnJobTask)};
  return g_memdup2(&order, sizeof order);
}

void ltn_job_order_free(LtnJobOrder *order) {
  ltn_fields_clear(order_fields, order);
  g_clear_pointer(&order->files_by_task, g_ptr_array_unref);
  g_free(order);
}

JsonNode *ltn_job_order_to_json(const LtnJobOrder *order) {
  return ltn_fields_to_json(order_fields, order);
}

static gboolean consists_of(const char *text, const char *letters) {
  return text[strspn(text, letters)] == '\0';
}

gboolean ltn_job_id_is_valid(const char *id) {
  return g_ascii_isalnum(id[0]) && strlen(id) < LTN_JOB_ID_SIZE &&
         consists_of(id, G_CSET_a_2_z G_CSET_DIGITS "-");
}

gboolean ltn_digest_is_valid(const char *digest) {
  return strlen(digest) == LTN_DIGEST_SIZE - 1 && consists_of(digest, G_CSET_DIGITS "abcdef");
}

static gboolean is_plain_name(const char *name) {
  return name && name[0] && !strchr(name, '/') && strlen(name) <= NAME_MAX &&
         !g_str_equal(name, ".") && !g_str_equal(name, "..");
}

static gboolean ends_before(gint64 first, gint64 end) {
  return end >= 0 && end <= first;
}

static const char *find_fault(const LtnJobOrder *order) {
  for (guint i = 0; i < order->sources->len; i++) {
    const LtnJobSource *source = &g_array_index(order->sources, LtnJobSource, i);
    if (!source->node || !is_plain_name(source->name) || source->task > (int)order->tasks->len)
      return "a source without a node, a task or a plain name";
  }
  for (guint i = 0; i < order->files->len; i++) {
    const LtnJobFile *file = &g_array_index(order->files, LtnJobFile, i);
    if (file->source >= (int)order->sources->len || !is_plain_name(file->name) ||
        !ltn_digest_is_valid(file->digest))
      return "a file without a source, a digest or a plain name";
  }
  for (guint i = 0; i < order->sinks->len; i++) {
    const LtnJobSink *sink = &g_array_index(order->sinks, LtnJobSink, i);
    if (!sink->node || !consists_of(sink->extension, G_CSET_a_2_z G_CSET_DIGITS))
      return "a sink without a node or a plain extension";
  }
  for (guint i = 0; order->split && i < order->tasks->len; i++) {
    const LtnJobTask *task = &g_array_index(order->tasks, LtnJobTask, i);
    if (ends_before(task->first, task->end))
      return "a piece that ends before it starts";
  }
  if (order->has_range && ends_before(order->first, order->end))
    return "a range that ends before it starts";
  return order->flow && order->tasks->len > 0 ? NULL : "an order without a flow or a task";
}

LtnJobOrder *ltn_job_order_from_json(JsonNode *json, GError **error) {
  g_autoptr(LtnJobOrder) order = ltn_job_order_new();
  if (!ltn_fields_read(order_fields, json, order, error))
    return NULL;
  const char *fault = find_fault(order);
  return !fault || ltn_protocol_fault(error, fault) ? g_steal_pointer(&order) : NULL;
}

LtnRenderOptions ltn_job_order_options(const LtnJobOrder *order) {
  return (LtnRenderOptions){.has_range = order->has_range,
                            .first = order->first,
                            .end = order->end,
                            .preroll = order->preroll,
                            .date = order->date,
                            .no_fuse = order->no_fuse,
                            .backend = order->backend,
                            .media.salvage = order->salvage};
}

LtnPiece ltn_job_order_piece(const LtnJobOrder *order, int task) {
  const LtnJobTask *own = &g_array_index(order->tasks, LtnJobTask, task - 1);
  LtnPiece piece = {own->first, own->end, own->preroll};
  memcpy(piece.date, order->date, sizeof piece.date);
  return piece;
}

const GPtrArray *ltn_job_order_files(LtnJobOrder *order, int task) {
  if (order->files_by_task)
    return order->files_by_task->pdata[task];
  order->files_by_task = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i <= order->tasks->len; i++)
    g_ptr_array_add(order->files_by_task, g_ptr_array_new());
  for (guint i = 0; i < order->files->len; i++) {
    LtnJobFile *file = &g_array_index(order->files, LtnJobFile, i);
    int reader = g_array_index(order->sources, LtnJobSource, file->source).task;
    g_ptr_array_add(order->files_by_task->pdata[reader], file);
  }
  return order->files_by_task->pdata[task];
}

char *ltn_job_order_input_path(int source, const char *name) {
  return g_strdup_printf(LTN_JOB_INPUTS "/%d/%s", source, name);
}

char *ltn_job_order_output_path(const LtnJobOrder *order, guint sink) {
  const LtnJobSink *end = &g_array_index(order->sinks, LtnJobSink, sink);
  return g_strdup_printf(LTN_JOB_WORK "/%u%s.%s", sink, end->numbered ? "-%d" : "", end->extension);
}

LtnResult *ltn_result_new(void) {
  LtnResult result = {.files = ltn_list_new(LtnResultFile), .problems = ltn_problems_new()};
  return g_memdup2(&result, sizeof result);
}

void ltn_result_free(LtnResult *result) {
  ltn_fields_clear(result_fields, result);
  g_free(result);
}

JsonNode *ltn_result_to_json(const LtnResult *result) {
  return ltn_message_of("result", result_fields, result);
}

LtnResult *ltn_result_from_json(JsonNode *json, GError **error) {
  g_autoptr(LtnResult) result = ltn_result_new();
  return ltn_fields_read(result_fields, json, result, error) ? g_steal_pointer(&result) : NULL;
}

LtnReport *ltn_report_new(void) {
  LtnReport report = {.queue = ltn_list_new(LtnMark), .ended = ltn_list_new(LtnMark)};
  return g_memdup2(&report, sizeof report);
}

void ltn_report_free(LtnReport *report) {
  for (guint i = 0; i < G_N_ELEMENTS(report_tables); i++)
    ltn_fields_clear(report_tables[i], report);
  g_free(report);
}

JsonNode *ltn_report_to_json(const LtnReport *report) {
  JsonNode *json = ltn_message_new("report");
  for (guint i = 0; i < G_N_ELEMENTS(report_tables); i++)
    ltn_fields_write(report_tables[i], report, json);
  return json;
}

LtnReport *ltn_report_from_json(JsonNode *json, GError **error) {
  g_autoptr(LtnReport) report = ltn_report_new();
  for (guint i = 0; i < G_N_ELEMENTS(report_tables); i++)
    if (!ltn_fields_read(report_tables[i], json, report, error))
      return NULL;
  return ltn_job_id_is_valid(report->job) || ltn_protocol_fault(error, "a report on no job")
             ? g_steal_pointer(&report)
             : NULL;
}

GArray *ltn_report_pending(const LtnReport *report) {
  g_autofree guint8 *ended = g_new0(guint8, LTN_MAX_JOB_TASKS + 1);
  for (guint i = 0; i < report->ended->len; i++)
    ended[g_array_index(report->ended, LtnMark, i).task] = TRUE;
  GArray *pending = ltn_list_new(LtnMark);
  for (guint i = 0; i < report->queue->len; i++)
    if (!ended[g_array_index(report->queue, LtnMark, i).task])
      g_array_append_val(pending, g_array_index(report->queue, LtnMark, i));
  return pending;
}

LtnJobWords *ltn_job_words_new(const char *job) {
  LtnJobWords words = {.queue = ltn_list_new(LtnMark), .missing = ltn_list_new(LtnSpan)};
  g_strlcpy(words.job, job, sizeof words.job);
  return g_memdup2(&words, sizeof words);
}

void ltn_job_words_free(LtnJobWords *words) {
  ltn_fields_clear(words_fields, words);
  g_free(words);
}

JsonNode *ltn_job_words_to_json(const char *type, const LtnJobWords *words) {
  return ltn_message_of(type, words_fields, words);
}

LtnJobWords *ltn_job_words_from_json(JsonNode *json, GError **error) {
  g_autoptr(LtnJobWords) words = ltn_job_words_new("");
  return ltn_fields_read(words_fields, json, words, error) ? g_steal_pointer(&words) : NULL;
}

gboolean ltn_job_file_save(const char *path, JsonNode *json, GError **error) {
  g_autofree char *text = ltn_json_to_string(json);
  return ltn_temporary_write(path, text, 0600, FALSE, error);
}

JsonNode *ltn_job_file_load(const char *path, GError **error) {
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, error))
    return NULL;
  return ltn_json_parse(text, &(LtnJsonOptions){LTN_IN_FILE(path)}, error);
}
