/* A job's folder: its order, its state, and a folder for each task that has ended. */
#include "ltn-store.h"

#include "ltn-folder.h"
#include "ltn-limits.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#define ORDER "order.json"
#define STATE "state.json"
#define PROGRESS "progress.json"
#define RESULT "result.json"
#define ENDED "ended"
#define GATHERED "gathered"
#define FAILED ".failed"
/* A job is put together under this name, which no id can be. */
#define DRAFT ".new"

char *ltn_store_job_path(const LtnStore *store, const char *id, const char *name) {
  return g_build_filename(store->folder, "jobs", id, name, NULL);
}

GPtrArray *ltn_store_jobs(const LtnStore *store) {
  g_autofree char *folder = ltn_store_job_path(store, NULL, NULL);
  return ltn_folder_list(folder);
}

gboolean ltn_store_has_job(const LtnStore *store, const char *id) {
  g_autofree char *folder = ltn_store_job_path(store, id, NULL);
  return g_file_test(folder, G_FILE_TEST_IS_DIR);
}

static gboolean save(const LtnStore *store, const char *id, const char *name, JsonNode *json,
                     GError **error) {
  g_autofree char *path = ltn_store_job_path(store, id, name);
  return ltn_job_file_save(path, json, error);
}

static JsonNode *load(const LtnStore *store, const char *id, const char *name, GError **error) {
  g_autofree char *path = ltn_store_job_path(store, id, name);
  return ltn_job_file_load(path, error);
}

static gboolean save_state(const LtnStore *store, const char *id, const LtnReport *report,
                           GError **error) {
  g_autoptr(JsonNode) json = ltn_fields_to_json(ltn_report_client_fields, report);
  return save(store, id, STATE, json, error);
}

gboolean ltn_store_decide(const LtnStore *store, const LtnReport *report, GError **error) {
  if (!save_state(store, report->job, report, error))
    return FALSE;
  g_autofree char *ended = ltn_store_job_path(store, report->job, ENDED);
  if (report->canceled)
    ltn_folder_remove(ended);
  return TRUE;
}

gboolean ltn_store_has_decided(const LtnStore *store, const char *id, char **seen) {
  g_autofree char *path = ltn_store_job_path(store, id, STATE), *before = g_steal_pointer(seen);
  return !g_file_get_contents(path, seen, NULL, NULL) || g_strcmp0(before, *seen) != 0;
}

gboolean ltn_store_add_job(LtnStore *store, const char *id, const LtnJobOrder *order,
                           GError **error) {
  g_autoptr(JsonNode) json = ltn_job_order_to_json(order);
  g_autofree char *text = ltn_json_to_string(json);
  g_autofree char *draft = ltn_store_job_path(store, DRAFT, NULL),
                  *folder = ltn_store_job_path(store, id, NULL);
  g_autoptr(LtnReport) report = ltn_report_new();
  g_strlcpy(report->job, id, sizeof report->job);
  report->title = g_strdup(order->title);
  report->submitted = g_get_real_time() / G_USEC_PER_SEC;
  report->tasks = (int)order->tasks->len;
  report->total = order->total;
  ltn_folder_remove(draft);
  return ltn_store_make_room(store, (gint64)strlen(text), NULL, error) &&
         (g_mkdir(draft, 0700) == 0 || ltn_store_fail_to_write(error)) &&
         save(store, DRAFT, ORDER, json, error) && save_state(store, DRAFT, report, error) &&
         (g_rename(draft, folder) == 0 || ltn_store_fail_to_write(error));
}

LtnJobOrder *ltn_store_order(const LtnStore *store, const char *id, GError **error) {
  g_autoptr(JsonNode) json = load(store, id, ORDER, error);
  return json ? ltn_job_order_from_json(json, error) : NULL;
}

static char *ended_name(LtnMark mark, const char *file) {
  return g_strdup_printf(ENDED "/%d%s/%s", mark.task, mark.failed ? FAILED : "", file);
}

LtnResult *ltn_store_result(const LtnStore *store, const char *id, LtnMark mark, GError **error) {
  g_autofree char *name = ended_name(mark, RESULT);
  g_autoptr(JsonNode) json = load(store, id, name, error);
  return json ? ltn_result_from_json(json, error) : NULL;
}

static void read_ends(const LtnStore *store, LtnReport *report) {
  g_autofree char *folder = ltn_store_job_path(store, report->job, ENDED);
  g_autoptr(GPtrArray) names = ltn_folder_list(folder);
  for (guint i = 0; i < names->len; i++) {
    gint64 task = g_ascii_strtoll(names->pdata[i], NULL, 10);
    LtnMark mark = {(int)CLAMP(task, 0, report->tasks), g_str_has_suffix(names->pdata[i], FAILED)};
    g_array_append_val(report->ended, mark);
    g_autoptr(LtnResult) result =
        mark.failed && !report->reason ? ltn_store_result(store, report->job, mark, NULL) : NULL;
    if (result && result->problems->len > 0)
      report->reason = g_strdup(((GError *)result->problems->pdata[0])->message);
  }
}

LtnReport *ltn_store_report(const LtnStore *store, const char *id, GError **error) {
  g_autoptr(LtnReport) report = ltn_report_new();
  g_autoptr(JsonNode) state = load(store, id, STATE, error);
  g_autoptr(JsonNode) progress = load(store, id, PROGRESS, NULL);
  if (!state || !ltn_fields_read(ltn_report_client_fields, state, report, error))
    return NULL;
  if (progress)
    ltn_fields_read(ltn_report_runner_fields, progress, report, NULL);
  if (report->current && !ltn_store_is_claimed(store, id))
    report->drawn = report->expected = report->current = report->place = 0;
  read_ends(store, report);
  return g_steal_pointer(&report);
}

/* It is written often and can be lost, so it does not wait for the disk. */
void ltn_store_tell(const LtnStore *store, const LtnReport *report) {
  g_autoptr(JsonNode) json = ltn_fields_to_json(ltn_report_runner_fields, report);
  g_autofree char *text = ltn_json_to_string(json);
  g_autofree char *draft = ltn_store_job_path(store, report->job, DRAFT);
  g_autofree char *path = ltn_store_job_path(store, report->job, PROGRESS);
  if (g_file_set_contents_full(draft, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
    g_rename(draft, path);
}

int ltn_store_claim(const LtnStore *store, const char *id) {
  g_autofree char *path = ltn_store_job_path(store, id, ORDER);
  int claim = open(path, O_RDWR | O_CLOEXEC);
  if (claim < 0 || flock(claim, LOCK_EX | LOCK_NB) == 0)
    return claim;
  close(claim);
  return -1;
}

/* A process that is being forked has the descriptor too, so closing would not be enough. */
void ltn_store_release(int claim) {
  flock(claim, LOCK_UN);
  close(claim);
}

gboolean ltn_store_is_claimed(const LtnStore *store, const char *id) {
  int claim = ltn_store_claim(store, id);
  if (claim >= 0)
    ltn_store_release(claim);
  return claim < 0;
}

static char *output_name(const LtnResultFile *file) {
  return file->number < 0 ? g_strdup_printf("%d", file->sink)
                          : g_strdup_printf("%d-%" G_GINT64_FORMAT, file->sink, file->number);
}

/* A worker may have been taken over, and have left a link or a pipe. */
static int open_regular(const char *path, gint64 *size) {
  struct stat file;
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (fd >= 0 && fstat(fd, &file) == 0 && S_ISREG(file.st_mode)) {
    *size = file.st_size;
    return fd;
  }
  if (fd >= 0)
    close(fd);
  return -1;
}

static gboolean gather_file(const char *work, const char *name, const char *folder, GArray *files,
                            GError **error) {
  char *rest = NULL;
  gint64 sink = g_ascii_strtoll(name, &rest, 10);
  LtnResultFile file = {(int)CLAMP(sink, 0, LTN_MAX_NODES),
                        *rest == '-' ? g_ascii_strtoll(rest + 1, NULL, 10) : -1};
  g_autofree char *kept = output_name(&file);
  g_autofree char *from = g_build_filename(work, name, NULL),
                  *to = g_build_filename(folder, kept, NULL);
  if (files->len == LTN_MAX_JOB_FILES)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "a task may write at most %d files",
                    LTN_MAX_JOB_FILES);
  int fd = g_rename(from, to) == 0 ? open_regular(to, &file.size) : -1;
  gboolean is_kept = (fd >= 0 && fdatasync(fd) == 0) || ltn_store_fail_to_write(error);
  if (fd >= 0)
    close(fd);
  g_array_append_val(files, file);
  return is_kept;
}

gboolean ltn_store_gather(const LtnStore *store, const char *id, LtnResult *result,
                          GError **error) {
  g_autofree char *work = ltn_store_job_path(store, id, LTN_JOB_WORK);
  g_autofree char *folder = ltn_store_job_path(store, id, GATHERED);
  g_autoptr(GPtrArray) names = ltn_folder_list(work);
  g_array_set_size(result->files, 0);
  ltn_folder_remove(folder);
  if (g_mkdir(folder, 0700) != 0)
    return ltn_store_fail_to_write(error);
  for (guint i = 0; result->problems->len == 0 && i < names->len; i++)
    if (!gather_file(work, names->pdata[i], folder, result->files, error))
      return FALSE;
  g_autoptr(JsonNode) json = ltn_result_to_json(result);
  return save(store, id, GATHERED "/" RESULT, json, error);
}

gboolean ltn_store_commit(const LtnStore *store, const char *id, LtnMark mark, GError **error) {
  g_autofree char *name = ended_name(mark, "");
  g_autofree char *from = ltn_store_job_path(store, id, GATHERED),
                  *to = ltn_store_job_path(store, id, name);
  g_autofree char *ended = ltn_store_job_path(store, id, ENDED);
  return (g_mkdir_with_parents(ended, 0700) == 0 && g_rename(from, to) == 0) ||
         ltn_store_fail_to_write(error);
}

void ltn_store_discard(const LtnStore *store, const char *id) {
  static const char *const names[] = {LTN_JOB_WORK, LTN_JOB_INPUTS, GATHERED};
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *path = ltn_store_job_path(store, id, names[i]);
    ltn_folder_remove(path);
  }
}

int ltn_store_open_output(const LtnStore *store, const char *id, int task,
                          const LtnResultFile *file, GError **error) {
  g_autofree char *kept = output_name(file), *name = ended_name((LtnMark){task}, kept);
  g_autofree char *path = ltn_store_job_path(store, id, name);
  int fd = open_regular(path, &(gint64){0});
  if (fd < 0)
    ltn_set_error(error, LTN_ERROR_IO, LTN_NOWHERE, "an output is no longer in the server's store");
  return fd;
}
