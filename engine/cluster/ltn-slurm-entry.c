/* A key file for each job, in the user's state folder. */
#include "ltn-slurm-entry.h"

#include "ltn-file.h"
#include "ltn-folder.h"
#include "ltn-slurm-call.h"
#include "ltn-slurm.h"

#include <glib/gstdio.h>

#define PREFIX "slurm-"
#define GROUP "Job"

enum {
  KEPT_SECONDS = 30 * 24 * 3600,
};

gboolean ltn_slurm_is_id(const char *word) {
  return g_str_has_prefix(word, PREFIX) &&
         g_ascii_string_to_unsigned(word + strlen(PREFIX), 10, 0, G_MAXUINT32, NULL, NULL);
}

/* Takes @id. */
static LtnSlurmEntry *new_entry(char *id) {
  LtnSlurmEntry *entry = g_new0(LtnSlurmEntry, 1);
  entry->status = g_new(LtnJobStatus, 1);
  *entry->status = (LtnJobStatus){id, .servers = g_strdup("Slurm"), .state = LTN_JOB_WAITING};
  return entry;
}

LtnSlurmEntry *ltn_slurm_entry_new(const char *array, const char *join) {
  char *first = ltn_slurm_number_of(array ?: ""), *last = ltn_slurm_number_of(join);
  LtnSlurmEntry *entry = new_entry(g_strconcat(PREFIX, array ? first : last, NULL));
  entry->status->submitted = g_get_real_time() / G_USEC_PER_SEC;
  entry->array = first;
  entry->join = last;
  entry->cluster = g_strdup(ltn_slurm_cluster_of(join));
  return entry;
}

void ltn_slurm_entry_free(LtnSlurmEntry *entry) {
  g_clear_pointer(&entry->status, ltn_job_status_free);
  g_free(entry->folder);
  g_free(entry->array);
  g_free(entry->join);
  g_free(entry->cluster);
  g_free(entry->home);
  g_free(entry->notes);
  g_free(entry);
}

gboolean ltn_slurm_entry_has_ended(const LtnSlurmEntry *entry) {
  LtnJobState state = entry->status->state;
  return state == LTN_JOB_DONE || state == LTN_JOB_FAILED || state == LTN_JOB_CANCELED;
}

static char *path_of(const char *id) {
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

gboolean ltn_slurm_entry_save(const LtnSlurmEntry *entry, GError **error) {
  const LtnJobStatus *status = entry->status;
  g_autoptr(GKeyFile) file = g_key_file_new();
  set_text(file, "output", status->output);
  set_text(file, "folder", entry->folder);
  set_text(file, "array", entry->array);
  set_text(file, "join", entry->join);
  set_text(file, "cluster", entry->cluster);
  set_text(file, "home", entry->home);
  set_text(file, "state", ltn_job_state_name(status->state));
  set_text(file, "reason", status->reason);
  set_text(file, "notes", entry->notes);
  g_key_file_set_int64(file, GROUP, "chunks", status->chunks);
  g_key_file_set_int64(file, GROUP, "chunks-done", status->chunks_done);
  g_key_file_set_int64(file, GROUP, "submitted", status->submitted);
  g_autofree char *path = path_of(status->id), *folder = path_of(NULL);
  return g_mkdir_with_parents(folder, 0700) == 0 ? g_key_file_save_to_file(file, path, error)
                                                 : ltn_file_fail(error, folder, "make the folder");
}

static void read_status(GKeyFile *file, LtnJobStatus *status) {
  static const LtnJobState ends[] = {LTN_JOB_DONE, LTN_JOB_FAILED, LTN_JOB_CANCELED};
  g_autofree char *state = get_text(file, "state");
  for (guint i = 0; i < G_N_ELEMENTS(ends); i++)
    if (g_str_equal(state, ltn_job_state_name(ends[i])))
      status->state = ends[i];
  status->reason = status->state == LTN_JOB_FAILED ? get_text(file, "reason") : NULL;
  status->output = get_text(file, "output");
  status->chunks = g_key_file_get_integer(file, GROUP, "chunks", NULL);
  status->chunks_done = g_key_file_get_integer(file, GROUP, "chunks-done", NULL);
  status->submitted = g_key_file_get_int64(file, GROUP, "submitted", NULL);
}

LtnSlurmEntry *ltn_slurm_entry_load(const char *id, GError **error) {
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_autofree char *path = path_of(id);
  if (!ltn_slurm_is_id(id) || !g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL)) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "there is no job '%s'; `lateen jobs` lists them", id);
    return NULL;
  }
  LtnSlurmEntry *entry = new_entry(g_strdup(id));
  read_status(file, entry->status);
  entry->folder = get_text(file, "folder");
  entry->array = get_text(file, "array");
  entry->join = get_text(file, "join");
  entry->cluster = get_text(file, "cluster");
  entry->home = get_text(file, "home");
  entry->notes = get_text(file, "notes");
  return entry;
}

static gboolean is_stale(const LtnSlurmEntry *entry) {
  return ltn_slurm_entry_has_ended(entry) &&
         entry->status->submitted < g_get_real_time() / G_USEC_PER_SEC - KEPT_SECONDS &&
         !g_file_test(entry->folder, G_FILE_TEST_EXISTS);
}

static int compare_times(gconstpointer a, gconstpointer b) {
  gint64 first = (*(LtnSlurmEntry *const *)a)->status->submitted,
         second = (*(LtnSlurmEntry *const *)b)->status->submitted;
  return (first > second) - (first < second);
}

GPtrArray *ltn_slurm_entries(void) {
  GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_slurm_entry_free);
  g_autofree char *folder = path_of(NULL);
  g_autoptr(GPtrArray) ids = ltn_folder_list(folder);
  for (guint i = 0; i < ids->len; i++) {
    g_autoptr(LtnSlurmEntry) entry = ltn_slurm_entry_load(ids->pdata[i], NULL);
    g_autofree char *path = path_of(ids->pdata[i]);
    if (entry && is_stale(entry))
      g_unlink(path);
    else if (entry)
      g_ptr_array_add(entries, g_steal_pointer(&entry));
  }
  g_ptr_array_sort(entries, compare_times);
  return entries;
}
