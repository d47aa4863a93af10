/* Submits, fetches and cancels jobs. */
#include "ltn-jobs.h"

#include "ltn-batch.h"
#include "ltn-closed.h"
#include "ltn-file.h"
#include "ltn-folder.h"
#include "ltn-gl-executor.h"
#include "ltn-job-link.h"
#include "ltn-job-steer.h"
#include "ltn-limits.h"
#include "ltn-sequence.h"
#include "ltn-temporary.h"
#include "ltn-text.h"

static gboolean check_servers(const char *const *servers, GError **error) {
  guint count = servers ? g_strv_length((char **)servers) : 0;
  if (count == 0 || count > LTN_MAX_JOB_SERVERS)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "a job takes from 1 to %d servers",
                    LTN_MAX_JOB_SERVERS);
  for (guint i = 0; i < count; i++) {
    g_autoptr(LtnAddress) address = ltn_address_new(servers[i], error);
    if (!address)
      return FALSE;
    if (address->kind == LTN_ADDRESS_SLURM)
      return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_IN_FILE(address->name),
                      "a job goes to Slurm with --slurm, not with --server");
  }
  return TRUE;
}

static gboolean cancel_at(const char *server, const char *job, GCancellable *cancellable,
                          GError **error) {
  g_autoptr(LtnAddress) address = ltn_address_new(server, error);
  g_autoptr(LtnConnection) connection =
      address ? ltn_job_connect(address, cancellable, error) : NULL;
  if (!connection)
    return FALSE;
  gboolean canceled = ltn_job_link_say(&(LtnJobLink){connection->channel, job}, "cancel", error);
  if (!canceled)
    g_prefix_error(error, "%s: ", address->name);
  return canceled;
}

/* It goes on after a server that cannot be reached, and gives the first such error. */
static gboolean cancel_everywhere(const LtnJobRecord *record, GCancellable *cancellable,
                                  GError **error) {
  gboolean everywhere = TRUE;
  for (guint i = 0; record->servers[i]; i++) {
    g_autofree char *job = ltn_job_record_remote_id(record, i);
    g_autoptr(GError) fault = NULL;
    if (cancel_at(record->servers[i], job, cancellable, &fault) || fault->domain == G_FILE_ERROR ||
        !everywhere)
      continue;
    everywhere = FALSE;
    g_propagate_error(error, g_steal_pointer(&fault));
  }
  return everywhere;
}

static gboolean is_link_fault(const LtnProblems *problems) {
  return problems->len > 0 &&
         g_error_matches(problems->pdata[problems->len - 1], LTN_ERROR, LTN_ERROR_IO);
}

/* A job that could not be taken back holds part of the quota, so its record stays. */
static void give_up(const LtnJobRecord *record, LtnProblems *problems) {
  if (!record->reached || (!is_link_fault(problems) && cancel_everywhere(record, NULL, NULL))) {
    ltn_job_record_remove(record->id);
    return;
  }
  g_ptr_array_add(problems, ltn_error_new(LTN_ERROR_IO, LTN_NOWHERE,
                                          "the upload of job %s is not complete; `lateen fetch %s` "
                                          "sends the rest, and `lateen cancel %s` gives it up",
                                          record->id, record->id, record->id));
}

char *ltn_jobs_submit(const LtnClosure *closure, const LtnJobOptions *options,
                      const LtnJobWatch *watch, LtnProblems *problems) {
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnJobRecord) record = check_servers(options->servers, &error)
                                       ? ltn_job_record_plan(closure, options, watch, problems)
                                       : NULL;
  /* With a record, `fetch` can finish an upload that was killed. */
  gboolean submitted = record && ltn_job_record_save(record, &error) &&
                       ltn_job_hand_over(record, watch, problems) &&
                       ltn_job_record_save(record, &error);
  ltn_problems_take(problems, &error);
  if (submitted)
    return g_strdup(record->id);
  if (record)
    give_up(record, problems);
  return NULL;
}

/* NULL with no error if there is none, and @server is to be asked instead. */
static LtnJobRecord *find_record(const char *id, const char *server, GError **error) {
  g_autoptr(GError) fault = NULL;
  if (!ltn_job_id_is_valid(id)) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "'%s' is not the id of a job; `lateen jobs` lists them", id);
    return NULL;
  }
  LtnJobRecord *record = ltn_job_record_load(id, &fault);
  if (!record && !g_error_matches(fault, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    g_propagate_error(error, g_steal_pointer(&fault));
  else if (!record && !server)
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "no job %s was submitted from here; `lateen jobs` lists those, and --server "
                  "names where another is",
                  id);
  /* The server that is named counts, with its own token, even if the record has another address. */
  if (record && server && !record->servers[1]) {
    g_free(record->servers[0]);
    record->servers[0] = g_strdup(server);
  }
  return record;
}

gboolean ltn_jobs_cancel(const char *id, const char *server, GCancellable *cancellable,
                         GError **error) {
  g_autoptr(GError) fault = NULL;
  g_autoptr(LtnJobRecord) record = find_record(id, server, &fault);
  if (fault) {
    g_propagate_error(error, g_steal_pointer(&fault));
    return FALSE;
  }
  gboolean is_there_only = server && (!record || !record->servers[1]);
  if (is_there_only ? !cancel_at(server, id, cancellable, error)
                    : !cancel_everywhere(record, cancellable, error))
    return FALSE;
  if (record)
    record->canceled = TRUE;
  return !record || ltn_job_record_save(record, error);
}

static LtnJobOrder *ask_for_order(const char *id, const char *server, GCancellable *cancellable,
                                  GError **error) {
  g_autoptr(LtnAddress) address = ltn_address_new(server, error);
  g_autoptr(LtnConnection) connection =
      address ? ltn_job_connect(address, cancellable, error) : NULL;
  LtnJobOrder *order =
      connection ? ltn_job_link_describe(&(LtnJobLink){connection->channel, id}, error) : NULL;
  if (connection && !order)
    g_prefix_error(error, "%s: ", address->name);
  return order;
}

/* A record of a job that was submitted elsewhere, which has no paths. */
static LtnJobRecord *adopt(const char *id, const char *server, GCancellable *cancellable,
                           GError **error) {
  g_autoptr(LtnJobRecord) record = ltn_job_record_new(id, (const char *const[]){server, NULL});
  LtnJobOrder *order = record->order = ask_for_order(id, server, cancellable, error);
  if (!order)
    return NULL;
  if (order->split || order->tasks->len > 1 || order->sinks->len == 0) {
    ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "job %s has several parts, so it can only be fetched where it was submitted", id);
    return NULL;
  }
  record->handed_over = TRUE;
  g_array_set_size(record->tasks, 1);
  g_array_set_size(record->outputs, order->sinks->len);
  return g_steal_pointer(&record);
}

static int find_sink(const LtnJobOrder *order, const char *word, const char **path) {
  for (guint i = 0; i < order->sinks->len; i++) {
    const char *node = g_array_index(order->sinks, LtnJobSink, i).node;
    *path = word + MIN(strlen(node) + 1, strlen(word));
    if (g_str_has_prefix(word, node) && word[strlen(node)] == '=')
      return (int)i;
  }
  *path = word;
  return order->sinks->len == 1 ? 0 : -1;
}

static gboolean replaces_input(const LtnJobRecord *record, const char *path) {
  for (guint i = 0; i < record->sources->len; i++) {
    g_autofree char *source = ltn_job_record_source(record, i);
    if (ltn_path_same_target(path, source))
      return TRUE;
  }
  return FALSE;
}

static gboolean redirect(LtnJobRecord *record, const char *word, GError **error) {
  const char *path = NULL;
  int index = find_sink(record->order, word, &path);
  if (record->batch)
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                    "a batch is fetched to the outputs that it was submitted with");
  if (index < 0)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "-o %s: say which sink, as in -o %s=PATH", word,
                    g_array_index(record->order->sinks, LtnJobSink, 0).node);
  const LtnJobSink *sink = &g_array_index(record->order->sinks, LtnJobSink, index);
  g_autofree char *extension = ltn_path_extension(path);
  if (!g_str_equal(extension, sink->extension) || ltn_path_is_sequence(path) != sink->numbered)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(path),
                    "the job has made %s, so the name must be like NAME%s.%s",
                    sink->numbered ? "numbered files" : "one file", sink->numbered ? "%04d" : "",
                    sink->extension);
  if (replaces_input(record, path))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(path),
                    "writing it would replace an input of the job; name another output");
  ltn_record_path_set(&g_array_index(record->outputs, LtnRecordPath, index), path);
  return TRUE;
}

static gboolean name_outputs(LtnJobRecord *record, const char *const *words, GError **error) {
  for (; words && *words; words++)
    if (!redirect(record, *words, error))
      return FALSE;
  for (guint i = 0; i < record->order->sinks->len; i++) {
    const LtnJobSink *sink = &g_array_index(record->order->sinks, LtnJobSink, i);
    if (!g_array_index(record->outputs, LtnRecordPath, i).uri)
      return ltn_fail(
          error, LTN_ERROR_INVALID, LTN_NOWHERE,
          "job %s was submitted elsewhere, so say where its output goes, as in -o %s=NAME%s.%s",
          record->id, sink->node, sink->numbered ? "%04d" : "", sink->extension);
  }
  return TRUE;
}

/* The join takes the sound from the clip here. */
static gboolean give_paths(LtnClosure *closure, const LtnJobRecord *record, GError **error) {
  const LtnJobOrder *order = record->order;
  for (guint i = 0; i < order->sources->len; i++) {
    char *path = ltn_job_record_source(record, i);
    g_hash_table_insert(closure->paths,
                        g_strdup(g_array_index(order->sources, LtnJobSource, i).node), path);
    if (ltn_job_source_stamp(path) != g_array_index(record->sources, LtnRecordPath, i).stamp)
      return ltn_fail(
          error, LTN_ERROR_INVALID, LTN_IN_FILE(path),
          "it has moved or changed since the job was submitted, and joining the chunks needs it");
  }
  for (guint i = 0; i < order->sinks->len; i++)
    g_hash_table_insert(closure->paths, g_strdup(g_array_index(order->sinks, LtnJobSink, i).node),
                        ltn_job_record_output(record, 1, i));
  return TRUE;
}

static gboolean join(const LtnClosure *closure, const LtnJobOrder *order, const char *folder,
                     const LtnJobWatch *watch, LtnProblems *problems) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  for (guint task = 1; task <= order->tasks->len; task++)
    g_ptr_array_add(paths, g_strdup_printf("%s/%u", folder, task));
  LtnRenderOptions options = ltn_job_order_options(order);
  options.media.cancellable = watch->cancellable;
  g_autoptr(LtnExecutor) executor =
      ltn_piece_join_draws(closure) ? ltn_gl_executor_new(NULL) : NULL;
  g_auto(LtnRenderStats) stats = {0};
  return ltn_piece_join(closure, executor, &options, paths, &stats, problems);
}

/* The pieces wait beside the output, where there must be room for them anyway. */
static gboolean collect_and_join(LtnJobRecord *record, const LtnJobWatch *watch, LtnJobStats *stats,
                                 LtnProblems *problems) {
  g_autoptr(LtnClosure) closure = ltn_closure_from_text(record->order->flow, problems);
  g_autofree char *output = ltn_job_record_output(record, 1, 0),
                  *beside = g_path_get_dirname(output);
  g_autofree char *folder = ltn_temporary_template(beside);
  g_autoptr(GError) error = NULL;
  if (!closure || !give_paths(closure, record, &error) ||
      !(g_mkdtemp(folder) || ltn_file_fail(&error, beside, "write in this folder"))) {
    ltn_problems_take(problems, &error);
    return FALSE;
  }
  gboolean whole = ltn_job_collect(record, folder, watch, stats, problems) &&
                   join(closure, record->order, folder, watch, problems);
  ltn_folder_remove(folder);
  return whole;
}

static void clear_share(gpointer share) {
  g_free(((LtnJobShare *)share)->name);
}

static void clear_outcome(gpointer outcome) {
  g_free(((LtnJobOutcome *)outcome)->error);
}

void ltn_job_stats_clear(LtnJobStats *stats) {
  ltn_render_stats_clear(&stats->render);
  g_clear_pointer(&stats->shares, g_array_unref);
  g_clear_pointer(&stats->outcomes, g_array_unref);
}

static gboolean collect(LtnJobRecord *record, const LtnJobWatch *watch, LtnJobStats *stats,
                        LtnProblems *problems) {
  stats->shares = ltn_list_new(LtnJobShare);
  stats->outcomes = g_array_set_size(ltn_list_new(LtnJobOutcome), record->tasks->len);
  g_array_set_clear_func(stats->shares, clear_share);
  g_array_set_clear_func(stats->outcomes, clear_outcome);
  return record->order->split ? collect_and_join(record, watch, stats, problems)
                              : ltn_job_collect(record, NULL, watch, stats, problems);
}

/* Outputs and servers that were named for one fetch are not remembered. */
static void remember(const LtnJobRecord *steered, gboolean fetched) {
  g_autoptr(LtnJobRecord) record = ltn_job_record_load(steered->id, NULL);
  if (!record)
    return;
  g_array_set_size(record->tasks, 0);
  g_array_append_vals(record->tasks, steered->tasks->data, steered->tasks->len);
  record->handed_over |= steered->handed_over;
  record->fetched |= fetched;
  ltn_job_record_save(record, NULL);
}

gboolean ltn_jobs_fetch(const char *id, const LtnFetchOptions *options, const LtnJobWatch *watch,
                        LtnJobStats *stats, LtnProblems *problems) {
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnJobRecord) record = find_record(id, options->server, &error);
  if (!record && !error)
    record = adopt(id, options->server, watch->cancellable, &error);
  if (record && record->canceled)
    ltn_set_error(&error, LTN_ERROR_CANCELLED, LTN_NOWHERE, "job %s was canceled", id);
  if (!record || error || !name_outputs(record, options->outputs, &error)) {
    ltn_problems_take(problems, &error);
    return FALSE;
  }
  gboolean whole = collect(record, watch, stats, problems);
  remember(record, whole);
  return whole;
}
