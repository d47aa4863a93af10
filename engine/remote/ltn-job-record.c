/* Keeps the records of jobs, one file each, in the user's state folder. */
#include "ltn-job-record.h"

#include "ltn-folder.h"
#include "ltn-limits.h"
#include "ltn-sequence.h"

#include <glib/gstdio.h>

enum {
  FORMAT = 1,
};

static const LtnField path_fields[] = {
    LTN_FIELD(LtnRecordPath, uri, TEXT),
    LTN_FIELD(LtnRecordPath, stamp, INT64, 0, LTN_FIELD_HUGE),
    {0},
};

static const LtnField task_fields[] = {
    LTN_FIELD(LtnRecordTask, server, INT, 0, LTN_MAX_JOB_SERVERS - 1),
    {0},
};

static const LtnField record_fields[] = {
    LTN_FIELD(LtnJobRecord, submitted, INT64, 0, LTN_FIELD_HUGE),
    LTN_FIELD(LtnJobRecord, servers, LABELS),
    LTN_FIELD(LtnJobRecord, batch, BOOL),
    LTN_FIELD(LtnJobRecord, handed_over, BOOL),
    LTN_FIELD(LtnJobRecord, fetched, BOOL),
    LTN_FIELD(LtnJobRecord, canceled, BOOL),
    LTN_FIELD(LtnJobRecord, sources, LIST, 0, G_MAXINT, path_fields),
    LTN_FIELD(LtnJobRecord, outputs, LIST, 0, G_MAXINT, path_fields),
    LTN_FIELD(LtnJobRecord, tasks, LIST, 0, G_MAXINT, task_fields),
    {0},
};

LtnJobRecord *ltn_job_record_new(const char *id, const char *const *servers) {
  LtnJobRecord record = {.servers = g_strdupv((char **)servers),
                         .sources = ltn_list_new(LtnRecordPath),
                         .outputs = ltn_list_new(LtnRecordPath),
                         .tasks = ltn_list_new(LtnRecordTask)};
  g_strlcpy(record.id, id, sizeof record.id);
  return g_memdup2(&record, sizeof record);
}

void ltn_job_record_free(LtnJobRecord *record) {
  ltn_fields_clear(record_fields, record);
  g_clear_pointer(&record->order, ltn_job_order_free);
  g_free(record);
}

static char *path_of(const char *id) {
  return g_build_filename(g_get_user_state_dir(), "lateen", "jobs", id, NULL);
}

GPtrArray *ltn_job_records(void) {
  g_autofree char *folder = path_of(NULL);
  GPtrArray *ids = ltn_folder_list(folder);
  for (guint i = ids->len; i-- > 0;)
    if (!ltn_job_id_is_valid(ids->pdata[i]))
      g_ptr_array_remove_index(ids, i);
  return ids;
}

static gboolean is_whole(const LtnJobRecord *record) {
  const LtnJobOrder *order = record->order;
  guint servers = record->servers ? g_strv_length(record->servers) : 0;
  for (guint i = 0; i < record->tasks->len; i++)
    if (g_array_index(record->tasks, LtnRecordTask, i).server >= (int)servers)
      return FALSE;
  return servers <= LTN_MAX_JOB_SERVERS && record->tasks->len == order->tasks->len &&
         record->sources->len == order->sources->len && order->sinks->len > 0 &&
         record->outputs->len == order->sinks->len * (order->split ? 1 : order->tasks->len);
}

LtnJobRecord *ltn_job_record_load(const char *id, GError **error) {
  g_autofree char *path = path_of(id);
  g_autoptr(JsonNode) json = ltn_job_file_load(path, error);
  if (!json)
    return NULL;
  g_autoptr(LtnJobRecord) record = ltn_job_record_new(id, NULL);
  double format = 0;
  if (ltn_json_number(ltn_json_member(json, "format"), &format) && format == FORMAT &&
      ltn_fields_read(record_fields, json, record, NULL) &&
      (record->order = ltn_job_order_from_json(ltn_json_member(json, "order"), NULL)) &&
      is_whole(record))
    return g_steal_pointer(&record);
  ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_IN_FILE(path),
                "this record of a job is damaged, or from a newer Lateen");
  return NULL;
}

gboolean ltn_job_record_save(const LtnJobRecord *record, GError **error) {
  g_autofree char *folder = path_of(NULL), *path = path_of(record->id);
  g_autoptr(JsonNode) json = ltn_json_new_object();
  json_object_set_int_member(ltn_json_object(json), "format", FORMAT);
  ltn_fields_write(record_fields, record, json);
  json_object_set_member(ltn_json_object(json), "order", ltn_job_order_to_json(record->order));
  g_mkdir_with_parents(folder, 0700);
  return ltn_job_file_save(path, json, error);
}

void ltn_job_record_remove(const char *id) {
  g_autofree char *path = path_of(id);
  g_unlink(path);
}

char *ltn_job_record_remote_id(const LtnJobRecord *record, guint server) {
  return record->servers[1] ? g_strdup_printf("%s-%u", record->id, server + 1)
                            : g_strdup(record->id);
}

void ltn_record_path_set(LtnRecordPath *entry, const char *path) {
  g_autofree char *here = g_get_current_dir();
  g_autofree char *absolute = g_build_filename(g_path_is_absolute(path) ? "/" : here, path, NULL);
  g_free(entry->uri);
  entry->uri = g_filename_to_uri(absolute, NULL, NULL);
}

static char *path_at(const GArray *paths, guint index) {
  const char *uri = index < paths->len ? g_array_index(paths, LtnRecordPath, index).uri : NULL;
  return uri ? g_filename_from_uri(uri, NULL, NULL) : NULL;
}

char *ltn_job_record_source(const LtnJobRecord *record, guint source) {
  return path_at(record->sources, source);
}

char *ltn_job_record_output(const LtnJobRecord *record, int task, guint sink) {
  const LtnJobOrder *order = record->order;
  return path_at(record->outputs, (order->split ? 0 : task - 1) * order->sinks->len + sink);
}

char *ltn_job_record_file(const LtnJobRecord *record, const LtnJobFile *file) {
  g_autofree char *path = ltn_job_record_source(record, file->source);
  const char *name = g_array_index(record->order->sources, LtnJobSource, file->source).name;
  if (!path || g_str_equal(name, file->name))
    return g_steal_pointer(&path);
  gint64 number = g_ascii_strtoll(file->name + (ltn_sequence_field(name) - name), NULL, 10);
  return ltn_sequence_path(path, number);
}

gint64 ltn_job_source_stamp(const char *path) {
  g_autoptr(GPtrArray) files = ltn_sequence_files(path, NULL);
  guint64 stamp = 0;
  for (guint i = 0; files && i < files->len; i++) {
    GStatBuf file = {0};
    g_stat(files->pdata[i], &file);
    stamp = (stamp * 31 + file.st_size) * 1000003 + file.st_mtim.tv_sec + file.st_mtim.tv_nsec;
  }
  return (gint64)(stamp >> 11 ^ (stamp & 0x7ff));
}

/* Shorter for people, where the file is under the current folder. */
static void replace_path(GString *text, const char *theirs, char *ours) {
  g_autofree char *folder = g_get_current_dir(), *here = g_strconcat(folder, "/", NULL);
  if (ours)
    g_string_replace(text, theirs, ours + (g_str_has_prefix(ours, here) ? strlen(here) : 0), 0);
  g_free(ours);
}

char *ltn_job_record_translate(const LtnJobRecord *record, int task, const char *text) {
  const LtnJobOrder *order = record->order;
  GString *result = g_string_new(text);
  const char *input = strstr(text, LTN_JOB_INPUTS "/");
  guint64 source =
      input ? g_ascii_strtoull(input + strlen(LTN_JOB_INPUTS "/"), NULL, 10) : G_MAXINT;
  g_autofree char *path =
      source < order->sources->len ? ltn_job_record_source(record, source) : NULL;
  if (path) {
    g_autofree char *folder = ltn_job_order_input_path((int)source, "");
    replace_path(result, folder, g_strndup(path, strrchr(path, '/') + 1 - path));
  }
  for (guint i = 0; i < order->sinks->len; i++) {
    g_autofree char *output = ltn_job_order_output_path(order, i);
    replace_path(result, output, ltn_job_record_output(record, task, i));
  }
  return g_string_free(result, FALSE);
}
