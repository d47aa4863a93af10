/* `lateen jobs`, and the runner that a server leaves behind for a job. */
#include "ltn-cli.h"

#include "ltn-fields.h"
#include "ltn-job-runner.h"
#include "ltn-jobs.h"
#include "ltn-slurm.h"

#include <stdio.h>

enum {
  COLUMNS = 6,
};

static const LtnHelp help = {
    "",
    "Shows how the jobs stand that were submitted from here, or with --server all of your jobs "
    "there.",
    "  lateen jobs\n"
    "  lateen jobs --server big --json",
};

static const LtnField status_fields[] = {
    LTN_FIELD(LtnJobStatus, id, TEXT),
    LTN_FIELD(LtnJobStatus, output, TEXT),
    LTN_FIELD(LtnJobStatus, servers, TEXT),
    LTN_FIELD(LtnJobStatus, reason, TEXT),
    LTN_FIELD(LtnJobStatus, frames, INT64),
    LTN_FIELD(LtnJobStatus, total, INT64),
    LTN_FIELD(LtnJobStatus, place, INT),
    LTN_FIELD(LtnJobStatus, chunks, INT),
    LTN_FIELD(LtnJobStatus, chunks_done, INT),
    LTN_FIELD(LtnJobStatus, submitted, INT64),
    {0},
};

static char *describe_progress(const LtnJobStatus *status) {
  gboolean underway = status->state == LTN_JOB_RUNNING || status->state == LTN_JOB_WAITING;
  if (status->state == LTN_JOB_WAITING && status->place > 0)
    return g_strdup_printf("number %d in line", status->place);
  if (underway && status->total > 0)
    return g_strdup_printf("%" G_GINT64_FORMAT "/%" G_GINT64_FORMAT " frames",
                           MIN(status->frames, status->total), status->total);
  if (status->chunks > 1 && (status->chunks_done < status->chunks || status->frames == 0))
    return g_strdup_printf("%d/%d parts", status->chunks_done, status->chunks);
  if (status->frames > 0)
    return g_strdup_printf("%" G_GINT64_FORMAT " frame%s", status->frames,
                           status->frames == 1 ? "" : "s");
  return g_strdup("-");
}

static char *describe_output(const char *path) {
  g_autofree char *folder = g_get_current_dir(), *here = g_strconcat(folder, "/", NULL);
  return g_filename_display_name(path + (g_str_has_prefix(path, here) ? strlen(here) : 0));
}

static GStrv new_row(const LtnJobStatus *status) {
  g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(status->submitted);
  char *cells[] = {g_strdup(status->id),
                   g_strdup(ltn_job_state_name(status->state)),
                   describe_progress(status),
                   time ? g_date_time_format(time, "%F %R") : g_strdup("-"),
                   g_strdup(status->servers),
                   describe_output(status->output ?: ""),
                   NULL};
  return g_memdup2(cells, sizeof cells);
}

static void print_table(const GPtrArray *list) {
  g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
  g_ptr_array_add(rows, g_strsplit("JOB STATE PROGRESS SUBMITTED SERVER OUTPUT", " ", -1));
  for (guint i = 0; i < list->len; i++)
    g_ptr_array_add(rows, new_row(list->pdata[i]));
  int widths[COLUMNS] = {0};
  for (guint r = 0; r < rows->len; r++)
    for (guint c = 0; c + 1 < COLUMNS; c++)
      widths[c] = MAX(widths[c], (int)strlen(((GStrv)rows->pdata[r])[c]) + 2);
  for (guint r = 0; r < rows->len; r++) {
    for (guint c = 0; c < COLUMNS; c++)
      printf("%-*s", widths[c], ((GStrv)rows->pdata[r])[c]);
    const char *reason = r > 0 ? ((LtnJobStatus *)list->pdata[r - 1])->reason : NULL;
    printf(reason ? "\n  %s\n" : "%s\n", reason ?: "");
  }
}

static void print_json(const GPtrArray *list) {
  for (guint i = 0; i < list->len; i++) {
    LtnJobStatus status = *(LtnJobStatus *)list->pdata[i];
    g_autoptr(JsonNode) json = ltn_json_new_object();
    status.total = MAX(status.total, 0);
    ltn_fields_write(status_fields, &status, json);
    json_object_set_string_member(ltn_json_object(json), "state", ltn_job_state_name(status.state));
    g_autofree char *text = ltn_json_to_string(json);
    printf("%s\n  %s", i ? "," : "[", text);
  }
  puts(list->len ? "\n]" : "[]");
}

int ltn_command_jobs(int argc, char **argv) {
  g_auto(GStrv) servers = NULL;
  gboolean json = FALSE;
  const GOptionEntry entries[] = {
      {"server", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &servers, "Show your jobs on this server",
       "NAME|URL"},
      {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print an array of objects", NULL},
      G_OPTION_ENTRY_NULL,
  };
  if (!ltn_cli_parse(&help, entries, NULL, &argc, &argv))
    return LTN_EXIT_WRONG_CALL;
  if (argc > 1)
    return ltn_cli_wrong_call("unexpected '%s'", argv[1]);
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_job_status_free);
  for (guint i = 0; i < (servers ? g_strv_length(servers) : 1); i++) {
    g_autoptr(GError) error = NULL;
    GPtrArray *found = ltn_jobs_list(servers ? servers[i] : NULL, ltn_cli_interrupt(), &error);
    if (found)
      g_ptr_array_extend_and_steal(list, found);
    GPtrArray *on_slurm = found && !servers ? ltn_slurm_list(&error) : NULL;
    if (on_slurm)
      g_ptr_array_extend_and_steal(list, on_slurm);
    ltn_problems_take(problems, &error);
  }
  if (json)
    print_json(list);
  else if (list->len > 0)
    print_table(list);
  else if (problems->len == 0)
    fputs("There are no jobs.\n", stderr);
  return ltn_cli_report(problems);
}

int ltn_command_job_runner(int argc, char **argv) {
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(GError) error = NULL;
  ltn_job_runner_main(argc == 2 ? argv[1] : "", &error);
  ltn_problems_take(problems, &error);
  return ltn_cli_report(problems);
}
