/* Takes tasks from a queue, has each done, and commits how it ended. */
#include "ltn-job-runner.h"

#include "ltn-connection.h"
#include "ltn-job-shift.h"
#include "ltn-keyring.h"
#include "ltn-limits.h"

#include <fcntl.h>

enum {
  /* As a process, it is handed its claim under this number. */
  CLAIM_FD = 3,
  LOOK_MICROSECONDS = 50000,
  /* How long it keeps its worker for files that are on their way. */
  LINGER_MICROSECONDS = 3 * G_USEC_PER_SEC,
  /* Measuring the store may take one part in so many of the time. */
  MEASURING_SHARE = 20,
  /* Outputs may take one part in so many of the quota before it is measured again. */
  UNMEASURED_SHARE = 256,
};

typedef struct {
  LtnHost *host;
  LtnStore *store;
  char *id;
  int claim;
  LtnJobOrder *order;
  LtnShift *shift;
  LtnResult *doom;   /* How a task failed, if all the others would too. */
  gint64 unmeasured; /* Bytes that were committed since the quota was last checked. */

  /* For the thread that watches over a task. The runner leaves its store to it meanwhile. */
  int task;
  GCancellable *stop;
  GAsyncQueue *over;
  GError *refusal; /* Why it stopped the task, if that was not the client's wish. */
} Runner;

static gboolean is_queued(const LtnReport *report, int task) {
  for (guint i = 0; i < report->queue->len; i++)
    if (g_array_index(report->queue, LtnMark, i).task == task)
      return TRUE;
  return FALSE;
}

/* Locked. */
static gboolean is_wanted(const Runner *runner) {
  g_autoptr(LtnReport) report = ltn_store_report(runner->store, runner->id, NULL);
  return report && is_queued(report, runner->task);
}

static gboolean check_welcome(const Runner *runner, GError **error) {
  g_autoptr(GPtrArray) users = runner->host->options.stdio ? NULL : ltn_keyring_users(NULL);
  return !users ||
         g_ptr_array_find_with_equal_func(users, runner->store->user, g_str_equal, NULL) ||
         ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "the server's owner has revoked your token");
}

static gpointer watch_task(gpointer data) {
  Runner *runner = data;
  gint64 due = g_get_monotonic_time() + G_USEC_PER_SEC;
  g_autofree char *seen = NULL;
  while (!g_async_queue_timeout_pop(runner->over, LOOK_MICROSECONDS)) {
    G_GNUC_UNUSED g_autoptr(LtnStoreLock) lock = ltn_store_lock(runner->store);
    gint64 now = g_get_monotonic_time();
    if (now >= due && !runner->refusal) {
      if (check_welcome(runner, &runner->refusal))
        ltn_store_make_room(runner->store, 0, runner->id, &runner->refusal);
      due = now + MAX(G_USEC_PER_SEC, (g_get_monotonic_time() - now) * MEASURING_SHARE);
    }
    if (runner->refusal ||
        (ltn_store_has_decided(runner->store, runner->id, &seen) && !is_wanted(runner)))
      g_cancellable_cancel(runner->stop);
  }
  return NULL;
}

static LtnResult *do_watched(Runner *runner, gboolean *dooms) {
  g_autoptr(GCancellable) stop = runner->stop = g_cancellable_new();
  GThread *watcher = g_thread_new("lateen-job-watch", watch_task, runner);
  LtnResult *result = ltn_shift_do(runner->shift, runner->task, stop, dooms);
  g_async_queue_push(runner->over, runner);
  g_thread_join(watcher);
  return result;
}

static void replace_problems(LtnResult *result, GError **error) {
  if (*error)
    g_ptr_array_set_size(result->problems, 0);
  ltn_problems_take(result->problems, error);
}

static gboolean fits_quota(Runner *runner, const LtnResult *result, GError **error) {
  for (guint i = 0; i < result->files->len; i++)
    runner->unmeasured += g_array_index(result->files, LtnResultFile, i).size;
  if (runner->unmeasured < runner->store->quota / UNMEASURED_SHARE)
    return TRUE;
  runner->unmeasured = 0;
  G_GNUC_UNUSED g_autoptr(LtnStoreLock) lock = ltn_store_lock(runner->store);
  return ltn_store_make_room(runner->store, 0, runner->id, error);
}

/* FALSE if not even a failure can be written down. */
static gboolean conclude(Runner *runner, LtnResult *result) {
  LtnStore *store = runner->store;
  g_autoptr(GError) error = NULL;
  if (!ltn_store_gather(store, runner->id, result, &error) || !fits_quota(runner, result, &error)) {
    replace_problems(result, &error);
    ltn_shift_rest(runner->shift);
    if (!ltn_store_gather(store, runner->id, result, NULL))
      return FALSE;
  }
  G_GNUC_UNUSED g_autoptr(LtnStoreLock) lock = ltn_store_lock(store);
  LtnMark mark = {runner->task, result->problems->len > 0};
  if (!is_wanted(runner))
    return TRUE;
  ltn_shift_count(runner->shift, mark.failed ? 0 : result->frames);
  return ltn_store_commit(store, runner->id, mark, NULL);
}

static gboolean do_task(Runner *runner) {
  if (!runner->doom && !check_welcome(runner, &runner->refusal)) {
    runner->doom = ltn_result_new();
    ltn_problems_take(runner->doom->problems, &runner->refusal);
  }
  if (runner->doom)
    return conclude(runner, runner->doom);
  gboolean dooms = FALSE;
  g_autoptr(LtnResult) result = do_watched(runner, &dooms);
  if (!result && !runner->refusal)
    return TRUE;
  result = result ?: ltn_result_new();
  replace_problems(result, &runner->refusal);
  gboolean concluded = conclude(runner, result);
  if (result->problems->len > 0 && (dooms || runner->order->split))
    runner->doom = g_steal_pointer(&result);
  return concluded;
}

/* Locked. The first pending task that has its files, or 0. */
static int choose_task(const Runner *runner, gboolean *lacking) {
  g_autoptr(LtnReport) report = ltn_store_report(runner->store, runner->id, NULL);
  g_autoptr(GArray) pending = report ? ltn_report_pending(report) : NULL;
  *lacking = pending && pending->len > 0;
  if (!*lacking || (report->lacking &&
                    !ltn_store_has_files(runner->store, ltn_job_order_files(runner->order, 0))))
    return 0;
  for (guint i = 0; i < pending->len; i++) {
    int task = g_array_index(pending, LtnMark, i).task;
    if (!report->lacking ||
        ltn_store_has_files(runner->store, ltn_job_order_files(runner->order, task)))
      return task;
  }
  return 0;
}

/* Giving up the claim under the lock means that no task can be queued unseen. */
static gboolean next_task(Runner *runner, gboolean able) {
  for (gint64 waited = 0;; waited += LOOK_MICROSECONDS) {
    g_autoptr(LtnStoreLock) lock = ltn_store_lock(runner->store);
    gboolean lacking = FALSE;
    if (able && (runner->task = choose_task(runner, &lacking)))
      return TRUE;
    if (!lacking || waited > LINGER_MICROSECONDS) {
      g_clear_pointer(&runner->shift, ltn_shift_free);
      ltn_store_release(runner->claim);
      return FALSE;
    }
    g_clear_pointer(&lock, ltn_store_unlock);
    g_usleep(LOOK_MICROSECONDS);
  }
}

static gpointer run(gpointer data) {
  Runner *runner = data;
  runner->order = ltn_store_order(runner->store, runner->id, NULL);
  runner->over = g_async_queue_new();
  runner->unmeasured = runner->store->quota;
  if (runner->order)
    runner->shift = ltn_shift_new(runner->host, runner->store, runner->id, runner->order);
  for (gboolean able = runner->order != NULL; next_task(runner, able);)
    able = do_task(runner);
  g_clear_pointer(&runner->doom, ltn_result_free);
  g_clear_pointer(&runner->order, ltn_job_order_free);
  g_async_queue_unref(runner->over);
  ltn_store_free(runner->store);
  g_free(runner->id);
  g_free(runner);
  return NULL;
}

static Runner *new_runner(LtnHost *host, const char *user, const char *id, int claim,
                          GError **error) {
  Runner runner = {host, ltn_store_open(&host->options, user, error), .claim = claim};
  if (!runner.store) {
    ltn_store_release(claim);
    return NULL;
  }
  runner.id = g_strdup(id);
  return g_memdup2(&runner, sizeof runner);
}

typedef struct {
  LtnHostOptions host;
  char *user, *job;
} Argument;

static const LtnField argument_fields[] = {
    LTN_FIELD(Argument, host.device, TEXT),
    LTN_FIELD(Argument, host.frame_timeout, DOUBLE),
    LTN_FIELD(Argument, host.memory, INT64, 0, LTN_FIELD_HUGE),
    LTN_FIELD(Argument, host.quota, INT64, 0, LTN_FIELD_HUGE),
    LTN_FIELD(Argument, host.keep_days, DOUBLE),
    LTN_FIELD(Argument, host.concurrency, INT, 0, G_MAXINT),
    LTN_FIELD(Argument, user, TEXT),
    LTN_FIELD(Argument, job, TEXT),
    {0},
};

static void leave_session(gpointer unused) {
  setsid();
}

/* It holds none of the connection's descriptors, so ssh does not wait for it. */
static gboolean detach(const Argument *argument, int claim, GError **error) {
  g_autoptr(JsonNode) json = ltn_fields_to_json(argument_fields, argument);
  g_autofree char *text = ltn_json_to_string(json);
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_subprocess_launcher_take_fd(launcher, claim, CLAIM_FD);
  g_subprocess_launcher_set_child_setup(launcher, leave_session, NULL, NULL);
  g_autoptr(GSubprocess) process =
      g_subprocess_launcher_spawn(launcher, error, ltn_program_path(), "job-runner", text, NULL);
  return process != NULL;
}

gboolean ltn_job_runner_may_start(const LtnStore *store, const char *id, GError **error) {
  g_autoptr(GPtrArray) ids = ltn_store_jobs(store);
  guint others = 0;
  for (guint i = 0; i < ids->len; i++)
    others += !g_str_equal(ids->pdata[i], id) && ltn_store_is_claimed(store, ids->pdata[i]);
  return others < LTN_MAX_USER_JOBS ||
         ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                  "a user may have %d unfinished jobs on a server; submit many clips as one batch",
                  LTN_MAX_USER_JOBS);
}

gboolean ltn_job_runner_start(LtnHost *host, const LtnStore *store, const char *id,
                              GError **error) {
  if (ltn_store_is_claimed(store, id) || !ltn_job_runner_may_start(store, id, NULL))
    return TRUE;
  int claim = ltn_store_claim(store, id);
  if (host->options.stdio)
    return detach(&(Argument){host->options, store->user, (char *)id}, claim, error);
  Runner *runner = new_runner(host, store->user, id, claim, error);
  if (runner)
    g_thread_unref(g_thread_new("lateen-job", run, runner));
  return runner != NULL;
}

gboolean ltn_job_runner_main(const char *text, GError **error) {
  static Argument argument = {.host.stdio = TRUE};
  g_autoptr(JsonNode) json = ltn_json_parse(text, &(LtnJsonOptions){0}, NULL);
  if (!json || !ltn_fields_read(argument_fields, json, &argument, NULL) || !argument.user ||
      !ltn_job_id_is_valid(argument.job ?: "") || fcntl(CLAIM_FD, F_SETFD, FD_CLOEXEC) != 0)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "`job-runner` is for Lateen's own use");
  g_autoptr(LtnHost) host = ltn_host_new(&argument.host, error);
  Runner *runner = host ? new_runner(host, argument.user, argument.job, CLAIM_FD, error) : NULL;
  if (!runner)
    return FALSE;
  run(runner);
  return TRUE;
}
