/* Follows the jobs that this user has submitted. Each has a key file, since Slurm forgets a job
 * minutes after its end. */
#include "ltn-slurm-queue.h"

#include "ltn-file.h"
#include "ltn-slurm-call.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define PREFIX "slurm-"
#define GROUP "Job"

enum {
  KEPT_SECONDS = 30 * 24 * 3600,
  MOST_LOG_LINES = 10,
  /* The folder is looked at often, but a controller serves many people. */
  LOOK_MILLISECONDS = 200,
  LONGEST_ASK_SECONDS = 30,
  MOST_FAILED_ASKS = 5,
};

static const char WAITING[] = "waiting", RUNNING[] = "running", DONE[] = "done",
                  FAILED[] = "failed", CANCELED[] = "canceled";

typedef struct {
  LtnSlurmJob job;
  char *folder;
  char *array, *join; /* Slurm's numbers. The first is empty if no chunk was missing. */
  char *cluster;      /* Empty for this one. */
  char *notes;        /* What the tasks of a job that is done warned of, or NULL. */
} Entry;

static void free_entry(Entry *entry) {
  LtnSlurmJob *job = &entry->job;
  char *strings[] = {job->id,      job->output, job->reason,    entry->folder,
                     entry->array, entry->join, entry->cluster, entry->notes};
  for (guint i = 0; i < G_N_ELEMENTS(strings); i++)
    g_free(strings[i]);
  g_free(entry);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Entry, free_entry)

void ltn_slurm_job_free(LtnSlurmJob *job) {
  free_entry((Entry *)job);
}

gboolean ltn_slurm_is_id(const char *word) {
  return g_str_has_prefix(word, PREFIX) &&
         g_ascii_string_to_unsigned(word + strlen(PREFIX), 10, 0, G_MAXUINT32, NULL, NULL);
}

static char *entry_path(const char *id) {
  return g_build_filename(g_get_user_state_dir(), "lateen", "slurm", id, NULL);
}

/* Paths are bytes, and a key file is text. */
static void set_text(GKeyFile *file, const char *key, const char *text) {
  g_autofree char *escaped = g_uri_escape_string(text ?: "", "/", FALSE);
  g_key_file_set_value(file, GROUP, key, escaped);
}

static char *get_text(GKeyFile *file, const char *key) {
  g_autofree char *escaped = g_key_file_get_value(file, GROUP, key, NULL);
  return g_uri_unescape_string(escaped, NULL) ?: g_strdup("");
}

static gboolean save(const Entry *entry, GError **error) {
  g_autoptr(GKeyFile) file = g_key_file_new();
  set_text(file, "output", entry->job.output);
  set_text(file, "folder", entry->folder);
  set_text(file, "array", entry->array);
  set_text(file, "join", entry->join);
  set_text(file, "cluster", entry->cluster);
  set_text(file, "state", entry->job.state);
  set_text(file, "reason", entry->job.reason);
  set_text(file, "notes", entry->notes);
  g_key_file_set_int64(file, GROUP, "chunks", entry->job.chunks);
  g_key_file_set_int64(file, GROUP, "chunks-done", entry->job.chunks_done);
  g_key_file_set_int64(file, GROUP, "submitted", entry->job.submitted);
  g_autofree char *path = entry_path(entry->job.id), *folder = g_path_get_dirname(path);
  return g_mkdir_with_parents(folder, 0700) == 0 ? g_key_file_save_to_file(file, path, error)
                                                 : ltn_file_fail(error, folder, "make the folder");
}

static Entry *load(const char *id, GError **error) {
  static const char *const ends[] = {DONE, FAILED, CANCELED};
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_autofree char *path = entry_path(id);
  if (!ltn_slurm_is_id(id) || !g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL)) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "there is no job '%s'; `lateen jobs` lists them", id);
    return NULL;
  }
  Entry *entry = g_new(Entry, 1);
  *entry = (Entry){{g_strdup(id), get_text(file, "output"), WAITING,
                    .chunks = g_key_file_get_int64(file, GROUP, "chunks", NULL),
                    .chunks_done = g_key_file_get_int64(file, GROUP, "chunks-done", NULL),
                    .submitted = g_key_file_get_int64(file, GROUP, "submitted", NULL)},
                   get_text(file, "folder"),
                   get_text(file, "array"),
                   get_text(file, "join"),
                   get_text(file, "cluster"),
                   get_text(file, "notes")};
  g_autofree char *state = get_text(file, "state");
  for (guint i = 0; i < G_N_ELEMENTS(ends); i++)
    if (g_str_equal(state, ends[i]))
      entry->job.state = ends[i];
  entry->job.reason = entry->job.state == FAILED ? get_text(file, "reason") : NULL;
  return entry;
}

char *ltn_slurm_remember(const LtnOrder *order, const char *array, const char *join,
                         GError **error) {
  g_autofree char *first = ltn_slurm_number_of(array ?: ""), *last = ltn_slurm_number_of(join);
  g_autofree char *id = g_strconcat(PREFIX, array ? first : last, NULL);
  Entry entry = {{id, order->output, WAITING, .chunks = order->chunks,
                  .submitted = g_get_real_time() / G_USEC_PER_SEC},
                 order->folder,
                 first,
                 last,
                 (char *)ltn_slurm_cluster_of(join)};
  return save(&entry, error) ? g_steal_pointer(&id) : NULL;
}

static gboolean has_ended(const Entry *entry) {
  return entry->job.state != WAITING && entry->job.state != RUNNING;
}

static void count_chunks(Entry *entry) {
  g_autoptr(GDir) files = g_dir_open(entry->folder, 0, NULL);
  entry->job.chunks_done = 0;
  for (const char *name; files && (name = g_dir_read_name(files));)
    entry->job.chunks_done += g_str_has_suffix(name, ".piece");
}

/* Adds the lines that @lines lacks. FALSE if there is no log. */
static gboolean read_log(const Entry *entry, int chunk, GPtrArray *lines) {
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

static void note_success(Entry *entry) {
  g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  for (int chunk = -1; chunk < (int)entry->job.chunks; chunk++)
    read_log(entry, chunk, lines);
  g_free(entry->notes);
  entry->notes = join_lines(lines);
  entry->job.state = DONE;
  entry->job.chunks_done = entry->job.chunks;
}

/* The first chunk that has a log and no piece, or else that has neither; or -1 for the join. */
static int find_culprit(const Entry *entry) {
  g_autofree char *join_log = ltn_order_file(entry->folder, -1, "log");
  int culprit = -1;
  for (int chunk = 0; chunk < (int)entry->job.chunks; chunk++) {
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
static char *explain_failure(const Entry *entry, const char *ending) {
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
  gboolean alive, running, joined, canceled, failed;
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

static gboolean ask_slurm(const Entry *entry, Sighting *seen, GError **error) {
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

static void judge(Entry *entry, const Sighting *seen) {
  LtnSlurmJob *job = &entry->job;
  g_clear_pointer(&job->reason, g_free);
  count_chunks(entry);
  if (seen->joined || ltn_order_is_done(entry->folder)) {
    note_success(entry);
  } else if (seen->alive) {
    job->state = seen->running ? RUNNING : WAITING;
    job->reason = seen->running || seen->failed ? NULL : g_strdup(seen->why);
  } else if (seen->canceled && !seen->failed) {
    job->state = CANCELED;
  } else {
    job->state = FAILED;
    job->reason = explain_failure(entry, seen->why);
  }
}

/* A job that another cluster's Slurm did not know was taken for failed, but may yet be done. */
static gboolean refresh(Entry *entry, GError **error) {
  if (has_ended(entry) && !(entry->job.state == FAILED && ltn_order_is_done(entry->folder)))
    return TRUE;
  Sighting seen = {0};
  gboolean known = ltn_order_is_done(entry->folder) || ask_slurm(entry, &seen, error);
  if (known)
    judge(entry, &seen);
  g_free(seen.why);
  if (!known || (has_ended(entry) && !save(entry, error)))
    return FALSE;
  if (entry->job.state == DONE)
    ltn_order_remove(entry->folder);
  return TRUE;
}

static int compare_entries(gconstpointer a, gconstpointer b) {
  const LtnSlurmJob *left = *(LtnSlurmJob *const *)a, *right = *(LtnSlurmJob *const *)b;
  return (left->submitted > right->submitted) - (left->submitted < right->submitted)
             ?: strverscmp(left->id, right->id);
}

static GPtrArray *load_all(void) {
  GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_slurm_job_free);
  g_autofree char *folder = entry_path(NULL);
  g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
  for (const char *id; files && (id = g_dir_read_name(files));) {
    g_autoptr(Entry) entry = load(id, NULL);
    g_autofree char *path = entry_path(id);
    if (entry && has_ended(entry) &&
        entry->job.submitted < g_get_real_time() / G_USEC_PER_SEC - KEPT_SECONDS &&
        !g_file_test(entry->folder, G_FILE_TEST_EXISTS))
      g_unlink(path);
    else if (entry)
      g_ptr_array_add(entries, g_steal_pointer(&entry));
  }
  g_ptr_array_sort(entries, compare_entries);
  return entries;
}

GPtrArray *ltn_slurm_list(GError **error) {
  g_autoptr(GPtrArray) entries = load_all();
  for (guint i = 0; i < entries->len; i++)
    if (!refresh(entries->pdata[i], error))
      return NULL;
  return g_steal_pointer(&entries);
}

static gboolean writes_same(const Entry *entry, const LtnOrder *order) {
  return g_str_equal(entry->folder, order->folder) ||
         (g_str_equal(entry->job.output, order->output) &&
          !g_str_equal(order->output, "/dev/null"));
}

gboolean ltn_slurm_make_way(const LtnOrder *order, char **same, GError **error) {
  g_autoptr(GPtrArray) entries = load_all();
  *same = NULL;
  for (guint i = 0; i < entries->len; i++) {
    Entry *entry = entries->pdata[i];
    if (writes_same(entry, order) && !refresh(entry, error))
      return FALSE;
    if (!writes_same(entry, order) || has_ended(entry))
      continue;
    if (!g_str_equal(entry->folder, order->folder))
      return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(order->output),
                      "the job %s is still at work on it; wait, or `lateen cancel %s`",
                      entry->job.id, entry->job.id);
    *same = g_strdup(entry->job.id);
    return TRUE;
  }
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = entries->pdata[i];
    if (writes_same(entry, order) && !g_str_equal(entry->folder, order->folder))
      ltn_order_remove(entry->folder);
  }
  return TRUE;
}

gboolean ltn_slurm_cancel(const char *id, GError **error) {
  g_autoptr(Entry) entry = load(id, error);
  if (!entry || !refresh(entry, error))
    return FALSE;
  if (has_ended(entry))
    return TRUE;
  const char *const words[] = {"scancel", "--quiet", entry->join, entry->array, NULL};
  g_autofree char *said = ltn_slurm_call_on(entry->cluster, words, error);
  entry->job.state = CANCELED;
  return said && save(entry, error);
}

static gboolean conclude(const Entry *entry, const LtnMediaContext *media, GError **error) {
  if (entry->job.state == CANCELED)
    return ltn_fail(error, LTN_ERROR_CANCELLED, LTN_NOWHERE, "%s was canceled", entry->job.id);
  if (entry->job.state == FAILED)
    return ltn_fail(error, LTN_ERROR_IO, LTN_NOWHERE,
                    "%s failed, with %u of %u chunks whole, which a repeated submit keeps: %s",
                    entry->job.id, entry->job.chunks_done, entry->job.chunks, entry->job.reason);
  g_auto(GStrv) notes = g_strsplit(entry->notes, "\n", -1);
  for (char **note = notes; *note && media->warn; note++)
    media->warn(*note + (g_str_has_prefix(*note, "warning: ") ? strlen("warning: ") : 0),
                media->warn_data);
  return TRUE;
}

/* A controller that is busy or restarting says nothing about the job. */
static gboolean refresh_patiently(Entry *entry, guint *failures, GError **error) {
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
    g_autoptr(Entry) entry = load(id, error);
    if (!entry || ((now >= ask || ltn_order_is_done(entry->folder)) &&
                   !refresh_patiently(entry, &failures, error)))
      return FALSE;
    if (has_ended(entry))
      return conclude(entry, &options->media, error);
    if (now >= ask)
      ask = now + CLAMP((now - start) / 8, G_USEC_PER_SEC, LONGEST_ASK_SECONDS * G_USEC_PER_SEC);
    count_chunks(entry);
    if (options->progress)
      options->progress(entry->job.chunks_done, entry->job.chunks, options->progress_data);
    if (g_cancellable_is_cancelled(options->media.cancellable))
      return ltn_fail(error, LTN_ERROR_CANCELLED, LTN_NOWHERE,
                      "interrupted; the job goes on, and `lateen cancel %s` ends it", id);
  }
}
