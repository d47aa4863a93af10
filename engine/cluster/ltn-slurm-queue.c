/* Follows the jobs that this user has submitted, through squeue and their folders. */
#include "ltn-slurm-queue.h"

#include "ltn-slurm-call.h"
#include "ltn-slurm-entry.h"

#include <unistd.h>

enum {
  MOST_LOG_LINES = 10,
  /* The folder is looked at often, but a controller serves many people. */
  LOOK_MILLISECONDS = 200,
  LONGEST_ASK_SECONDS = 30,
  MOST_FAILED_ASKS = 5,
};

char *ltn_slurm_remember(const LtnOrder *order, const char *array, const char *join,
                         GError **error) {
  g_autoptr(LtnSlurmEntry) entry = ltn_slurm_entry_new(array, join);
  entry->status->output = g_strdup(order->output);
  entry->status->chunks = (int)order->chunks;
  entry->folder = g_strdup(order->folder);
  entry->home = *entry->cluster ? NULL : g_strdup(ltn_slurm_this_cluster(NULL));
  return ltn_slurm_entry_save(entry, error) ? g_strdup(entry->status->id) : NULL;
}

static void count_chunks(LtnSlurmEntry *entry) {
  g_autoptr(GDir) files = g_dir_open(entry->folder, 0, NULL);
  entry->status->chunks_done = 0;
  for (const char *name; files && (name = g_dir_read_name(files));)
    entry->status->chunks_done += g_str_has_suffix(name, ".piece");
}

/* Adds the lines that @lines lacks. FALSE if there is no log. */
static gboolean read_log(const LtnSlurmEntry *entry, int chunk, GPtrArray *lines) {
  g_autofree char *path = ltn_order_file(entry->folder, chunk, "log"), *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, NULL))
    return FALSE;
  g_auto(GStrv) all = g_strsplit(text, "\n", -1);
  for (char **line = all; *line && lines->len < MOST_LOG_LINES; line++) {
    const char *words = *line + (g_str_has_prefix(*line, "lateen: ") ? strlen("lateen: ") : 0);
    if (*words && !g_ptr_array_find_with_equal_func(lines, words, g_str_equal, NULL))
      g_ptr_array_add(lines, g_strdup(words));
  }
  return TRUE;
}

static char *join_lines(GPtrArray *lines) {
  return lines->len > 0 ? g_strjoinv("\n", (char **)lines->pdata) : g_strdup("");
}

static void note_success(LtnSlurmEntry *entry) {
  g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  for (int chunk = -1; chunk < entry->status->chunks; chunk++)
    read_log(entry, chunk, lines);
  g_free(entry->notes);
  entry->notes = join_lines(lines);
  entry->status->state = LTN_JOB_DONE;
  entry->status->chunks_done = entry->status->chunks;
}

/* The first chunk that has a log and no piece, or else that has neither; or -1 for the join. */
static int find_culprit(const LtnSlurmEntry *entry) {
  g_autofree char *join_log = ltn_order_file(entry->folder, -1, "log");
  int culprit = -1;
  for (int chunk = 0; chunk < entry->status->chunks; chunk++) {
    g_autofree char *piece = ltn_order_file(entry->folder, chunk, "piece");
    g_autofree char *log = ltn_order_file(entry->folder, chunk, "log");
    if (g_file_test(piece, G_FILE_TEST_EXISTS))
      continue;
    if (g_file_test(log, G_FILE_TEST_EXISTS)) {
      culprit = chunk;
      break;
    }
    culprit = culprit < 0 ? chunk : culprit;
  }
  return g_file_test(join_log, G_FILE_TEST_EXISTS) ? -1 : culprit;
}

/* @ending is Slurm's word for how a task ended, or NULL. */
static char *explain_failure(const LtnSlurmEntry *entry, const char *ending) {
  g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  int chunk = find_culprit(entry);
  g_autofree char *who = chunk < 0 ? g_strdup("the join") : g_strdup_printf("chunk %d", chunk);
  if (!read_log(entry, chunk, lines))
    return g_strdup_printf("%s left no log in %s; can every node see that folder?", who,
                           entry->folder);
  g_autofree char *said = join_lines(lines);
  return g_strdup_printf("%s: %s", who, *said ? said : ending ?: "it ended without a word");
}

typedef struct {
  gboolean is_elsewhere, alive, running, joined, canceled, failed;
  char *why; /* It waits; or else how it failed. */
} Sighting;

static void sight_task(Sighting *seen, gboolean is_join, const char *state, const char *reason) {
  static const char *const failures[] = {"FAILED",    "TIMEOUT",  "NODE_FAIL", "OUT_OF_MEMORY",
                                         "BOOT_FAIL", "DEADLINE", "PREEMPTED", NULL};
  gboolean pending = g_str_equal(state, "PENDING");
  if (g_str_equal(state, "COMPLETED")) {
    seen->joined |= is_join;
  } else if (g_str_equal(state, "CANCELLED")) {
    seen->canceled = TRUE;
  } else if (g_strv_contains(failures, state)) {
    seen->failed = TRUE;
    if (!seen->why)
      seen->why = g_strdup(state);
  } else {
    seen->alive = TRUE;
    seen->running |= !pending;
    if (pending && !seen->why && !g_str_equal(reason, "None") && !g_str_equal(reason, "Dependency"))
      seen->why = g_strdup(reason);
  }
}

static gboolean ask_slurm(const LtnSlurmEntry *entry, Sighting *seen, GError **error) {
  g_autofree char *user = g_strdup_printf("--user=%u", getuid());
  const char *const words[] = {"squeue", "--noheader",        "--all", "--states=all",
                               user,     "--format=%F %T %r", NULL};
  g_autofree char *table = ltn_slurm_call_on(entry->cluster, words, error);
  if (!table)
    return FALSE;
  g_auto(GStrv) rows = g_strsplit(table, "\n", -1);
  for (char **row = rows; *row; row++) {
    g_auto(GStrv) cells = g_strsplit(*row, " ", 3);
    if (g_strv_length(cells) == 3 &&
        (g_str_equal(cells[0], entry->join) || g_str_equal(cells[0], entry->array)))
      sight_task(seen, g_str_equal(cells[0], entry->join), cells[1], cells[2]);
  }
  return TRUE;
}

/* A cluster that shares the user's folders does not know the job, and may have another of its
 * number. */
static gboolean look_for(const LtnSlurmEntry *entry, Sighting *seen, GError **error) {
  const char *here = *entry->home ? ltn_slurm_this_cluster(error) : "";
  if (!here)
    return FALSE;
  seen->is_elsewhere = !g_str_equal(here, entry->home);
  return seen->is_elsewhere || ask_slurm(entry, seen, error);
}

static void judge(LtnSlurmEntry *entry, const Sighting *seen) {
  LtnJobStatus *status = entry->status;
  count_chunks(entry);
  if (seen->joined || ltn_order_is_done(entry->folder)) {
    note_success(entry);
  } else if (seen->is_elsewhere) {
    status->state = LTN_JOB_UNKNOWN;
    status->reason = g_strdup_printf("it is on the cluster '%s'; ask there", entry->home);
  } else if (seen->alive) {
    status->state = seen->running ? LTN_JOB_RUNNING : LTN_JOB_WAITING;
    status->reason = seen->running || seen->failed ? NULL : g_strdup(seen->why);
  } else if (seen->canceled && !seen->failed) {
    status->state = LTN_JOB_CANCELED;
  } else {
    status->state = LTN_JOB_FAILED;
    status->reason = explain_failure(entry, seen->why);
  }
}

/* For an entry as it was loaded. */
static gboolean refresh(LtnSlurmEntry *entry, GError **error) {
  if (ltn_slurm_entry_has_ended(entry))
    return TRUE;
  Sighting seen = {0};
  gboolean known = ltn_order_is_done(entry->folder) || look_for(entry, &seen, error);
  if (known)
    judge(entry, &seen);
  g_free(seen.why);
  if (!known || (ltn_slurm_entry_has_ended(entry) && !ltn_slurm_entry_save(entry, error)))
    return FALSE;
  if (entry->status->state == LTN_JOB_DONE)
    ltn_order_remove(entry->folder);
  return TRUE;
}

static gboolean check_known(const LtnSlurmEntry *entry, GError **error) {
  return entry->status->state != LTN_JOB_UNKNOWN ||
         ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE, "job %s: %s", entry->status->id,
                  entry->status->reason);
}

GPtrArray *ltn_slurm_list(GError **error) {
  g_autoptr(GPtrArray) entries = ltn_slurm_entries();
  g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_job_status_free);
  for (guint i = 0; i < entries->len; i++) {
    LtnSlurmEntry *entry = entries->pdata[i];
    if (!refresh(entry, error))
      return NULL;
    g_ptr_array_add(list, g_steal_pointer(&entry->status));
  }
  return g_steal_pointer(&list);
}

static gboolean writes_same(const LtnSlurmEntry *entry, const LtnOrder *order) {
  return g_str_equal(entry->folder, order->folder) ||
         (g_str_equal(entry->status->output, order->output) &&
          !g_str_equal(order->output, "/dev/null"));
}

gboolean ltn_slurm_make_way(const LtnOrder *order, char **same, GError **error) {
  g_autoptr(GPtrArray) entries = ltn_slurm_entries();
  *same = NULL;
  for (guint i = 0; i < entries->len; i++) {
    LtnSlurmEntry *entry = entries->pdata[i];
    if (writes_same(entry, order) && (!refresh(entry, error) || !check_known(entry, error)))
      return FALSE;
    if (!writes_same(entry, order) || ltn_slurm_entry_has_ended(entry))
      continue;
    if (!g_str_equal(entry->folder, order->folder))
      return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(order->output),
                      "the job %s is still at work on it; wait, or `lateen cancel %s`",
                      entry->status->id, entry->status->id);
    *same = g_strdup(entry->status->id);
    return TRUE;
  }
  for (guint i = 0; i < entries->len; i++) {
    const LtnSlurmEntry *entry = entries->pdata[i];
    if (writes_same(entry, order) && !g_str_equal(entry->folder, order->folder))
      ltn_order_remove(entry->folder);
  }
  return TRUE;
}

gboolean ltn_slurm_cancel(const char *id, GError **error) {
  g_autoptr(LtnSlurmEntry) entry = ltn_slurm_entry_load(id, error);
  if (!entry || !refresh(entry, error) || !check_known(entry, error))
    return FALSE;
  if (ltn_slurm_entry_has_ended(entry))
    return TRUE;
  const char *const words[] = {"scancel", "--quiet", entry->join, entry->array, NULL};
  g_autofree char *said = ltn_slurm_call_on(entry->cluster, words, error);
  entry->status->state = LTN_JOB_CANCELED;
  return said && ltn_slurm_entry_save(entry, error);
}

static gboolean conclude(const LtnSlurmEntry *entry, const LtnMediaContext *media, GError **error) {
  if (entry->status->state == LTN_JOB_CANCELED)
    return ltn_fail(error, LTN_ERROR_CANCELLED, LTN_NOWHERE, "%s was canceled", entry->status->id);
  if (entry->status->state == LTN_JOB_FAILED)
    return ltn_fail(error, LTN_ERROR_IO, LTN_NOWHERE,
                    "%s failed, with %d of %d chunks whole, which a repeated submit keeps: %s",
                    entry->status->id, entry->status->chunks_done, entry->status->chunks,
                    entry->status->reason);
  g_auto(GStrv) notes = g_strsplit(entry->notes, "\n", -1);
  for (char **note = notes; *note && media->warn; note++)
    media->warn(*note + (g_str_has_prefix(*note, "warning: ") ? strlen("warning: ") : 0),
                media->warn_data);
  return TRUE;
}

/* A controller that is busy or restarting says nothing about the job. */
static gboolean refresh_patiently(LtnSlurmEntry *entry, guint *failures, GError **error) {
  g_autoptr(GError) fault = NULL;
  *failures = refresh(entry, &fault) ? 0 : *failures + 1;
  if (*failures < MOST_FAILED_ASKS)
    return TRUE;
  g_propagate_error(error, g_steal_pointer(&fault));
  return FALSE;
}

/* The entry is read again each time, since another call may have seen the end or canceled it. */
gboolean ltn_slurm_wait(const char *id, const LtnRenderOptions *options, GError **error) {
  guint failures = 0;
  for (gint64 start = g_get_monotonic_time(), ask = start;; g_usleep(LOOK_MILLISECONDS * 1000L)) {
    gint64 now = g_get_monotonic_time();
    g_autoptr(LtnSlurmEntry) entry = ltn_slurm_entry_load(id, error);
    if (!entry ||
        ((now >= ask || ltn_order_is_done(entry->folder)) &&
         !refresh_patiently(entry, &failures, error)) ||
        !check_known(entry, error))
      return FALSE;
    if (ltn_slurm_entry_has_ended(entry))
      return conclude(entry, &options->media, error);
    if (now >= ask)
      ask = now + CLAMP((now - start) / 8, G_USEC_PER_SEC, LONGEST_ASK_SECONDS * G_USEC_PER_SEC);
    count_chunks(entry);
    if (options->progress)
      options->progress(entry->status->chunks_done, entry->status->chunks, options->progress_data);
    if (g_cancellable_is_cancelled(options->media.cancellable))
      return ltn_fail(error, LTN_ERROR_CANCELLED, LTN_NOWHERE,
                      "interrupted; the job goes on, and `lateen cancel %s` ends it", id);
  }
}
