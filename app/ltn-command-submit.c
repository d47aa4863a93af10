/* `lateen submit`. */
#include "ltn-cli.h"

#include "ltn-job-watch.h"
#include "ltn-job.h"
#include "ltn-limits.h"
#include "ltn-stats.h"
#include "ltn-submit-slurm.h"

#include <stdio.h>

static const LtnHelp help = {
    "[FLOW | SHADER | -e CHAIN] (--server NAME... | --slurm)",
    "Sends a render to servers, which decode, draw and encode it on their own, and prints the\n"
    "job's id. It takes the arguments of `lateen run`. Several servers share the work.",
    "  lateen submit look.flow -i clip.mp4 -o out.mp4 --server big\n"
    "  lateen submit look.flow -i clip.mp4 -o out.mp4 --server big --server lab --wait\n"
    "  lateen submit look.flow -i clips/ -o 'out/{name}.mp4' --server ssh://farm\n"
    "  lateen submit look.flow -i clip.mp4 -o out.mp4 --slurm --sbatch=--time=30",
};

typedef struct {
  LtnJob job;
  LtnSlurmFlags slurm;
  gboolean wait, skip_existing;
  int chunks;
  char *stats_path;

  gint64 started;
  LtnJobDisplay display;
  LtnClosure *closure;
  GPtrArray *batch;   /* LtnBatchItem, or NULL. */
  GPtrArray *servers; /* Those of the job's that can do it. */
  LtnProblems *problems;
} Submit;

static GOptionEntry *join_options(const GOptionEntry *first, const GOptionEntry *second) {
  GArray *all = g_array_new(TRUE, FALSE, sizeof(GOptionEntry));
  for (; first->long_name; first++)
    g_array_append_val(all, *first);
  for (; second->long_name; second++)
    g_array_append_val(all, *second);
  return (GOptionEntry *)g_array_free(all, FALSE);
}

static gboolean parse(Submit *submit, int *argc, char ***argv) {
  g_autofree GOptionEntry *shared = ltn_job_options(&submit->job);
  const GOptionEntry own[] = {
      {"wait", 0, 0, G_OPTION_ARG_NONE, &submit->wait, "Wait for the job, and fetch its outputs",
       NULL},
      {"chunks", 0, 0, G_OPTION_ARG_INT, &submit->chunks, "Cut a clip into at most N chunks", "N"},
      {"skip-existing", 0, 0, G_OPTION_ARG_NONE, &submit->skip_existing,
       "Pass over an input whose outputs exist", NULL},
      {"jobs", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &(int){0}, "Servers decide that", "N"},
      {"stats", 0, 0, G_OPTION_ARG_FILENAME, &submit->stats_path,
       "With --wait, write statistics as JSON", "PATH"},
      G_OPTION_ENTRY_NULL,
  };
  g_autofree GOptionEntry *slurm = ltn_submit_slurm_options(&submit->slurm);
  g_autofree GOptionEntry *more = join_options(own, slurm);
  if (!ltn_cli_parse(&help, shared, more, argc, argv))
    return FALSE;
  if (submit->chunks < 0 || submit->chunks > LTN_MAX_JOB_TASKS)
    ltn_cli_wrong_call("--chunks takes a number from 1 to %d", LTN_MAX_JOB_TASKS);
  else if (!submit->slurm.slurm && (submit->slurm.dry_run || submit->slurm.sbatch))
    ltn_cli_wrong_call("--dry-run and --sbatch need --slurm");
  else if (submit->slurm.slurm && (submit->stats_path || submit->skip_existing))
    ltn_cli_wrong_call("--stats and --skip-existing do not go with --slurm");
  else if (!submit->slurm.slurm && !submit->job.servers)
    ltn_cli_wrong_call("say where the job goes, with --server NAME or --slurm");
  else if (submit->stats_path && !submit->wait)
    ltn_cli_wrong_call("--stats needs --wait");
  else
    return TRUE;
  return FALSE;
}

static gboolean names_server(const LtnFlow *flow) {
  for (guint i = 0; i < flow->nodes->len; i++)
    if (ltn_node_get(ltn_flow_node(flow, i), "server", NULL))
      return TRUE;
  return FALSE;
}

/* A job runs whole on each of its servers, so each must meet the needs of every node. */
static gboolean match_needs(Submit *submit, GError **error) {
  LtnJobWatch *watch = &submit->display.watch;
  LtnFleetOptions options = {(const char *const *)submit->job.servers, submit->job.device,
                             watch->warn, watch->data, watch->cancellable};
  g_autoptr(LtnFleet) fleet = ltn_fleet_new(&options, NULL, submit->problems);
  g_auto(LtnNeeds) needs = {0};
  g_autoptr(GString) lacks = g_string_new(NULL);
  ltn_needs_of_flow(submit->closure->flow, &needs);
  for (guint i = 0; fleet && i < fleet->servers->len; i++) {
    LtnServer *server = fleet->servers->pdata[i];
    g_autofree char *lack = ltn_fleet_match(fleet, server, &needs, NULL);
    if (lack)
      g_string_append_printf(lacks, "\n  %s %s", server->address->name, lack);
    else
      g_ptr_array_add(submit->servers, submit->job.servers[i]);
  }
  if (submit->servers->len > 0 && lacks->len > 0)
    ltn_progress_say(&submit->display.progress, "lateen: warning: left out of the job:%s",
                     lacks->str);
  return fleet &&
         (submit->servers->len > 0 || ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                                               "no server meets the flow's needs:%s", lacks->str));
}

static gboolean choose_servers(Submit *submit, GError **error) {
  if (names_server(submit->closure->flow))
    ltn_progress_warn("a job is not cut into stages, so the \"server\" of its nodes is not heeded",
                      &submit->display.progress);
  if (ltn_fleet_is_called_for(submit->closure->graph))
    return match_needs(submit, error);
  for (char **server = submit->job.servers; *server; server++)
    g_ptr_array_add(submit->servers, *server);
  return TRUE;
}

static gboolean has_work(const Submit *submit) {
  if (!submit->batch)
    return !submit->skip_existing || !ltn_batch_outputs_exist(submit->closure);
  gboolean any = FALSE;
  for (guint i = 0; i < submit->batch->len; i++) {
    LtnBatchItem *item = submit->batch->pdata[i];
    LtnClosure own = *submit->closure;
    own.paths = item->paths;
    if (submit->skip_existing && ltn_batch_outputs_exist(&own))
      item->state = LTN_BATCH_SKIPPED;
    any |= item->state == LTN_BATCH_WAITING;
  }
  return any;
}

static void settle_items(const GPtrArray *batch, const GArray *outcomes) {
  for (guint i = 0, task = 0; outcomes && i < batch->len; i++) {
    LtnBatchItem *item = batch->pdata[i];
    if (item->state != LTN_BATCH_WAITING)
      continue;
    const LtnJobOutcome *outcome = &g_array_index(outcomes, LtnJobOutcome, task++);
    item->state = outcome->done    ? LTN_BATCH_DONE
                  : outcome->error ? LTN_BATCH_FAILED
                                   : LTN_BATCH_WAITING;
    item->stats.frames = outcome->frames;
    if (outcome->error)
      g_ptr_array_add(item->problems,
                      ltn_error_new(LTN_ERROR_INVALID, LTN_NOWHERE, "%s", outcome->error));
  }
}

static void free_server(gpointer server) {
  ltn_address_unref(((LtnServer *)server)->address);
  g_free(server);
}

static gboolean write_stats(const Submit *submit, const LtnJobStats *stats, GError **error) {
  g_autoptr(GPtrArray) servers = g_ptr_array_new_with_free_func(free_server);
  for (char **name = submit->job.servers; *name; name++) {
    LtnServer server = {ltn_address_new(*name, error)};
    guint index = 0;
    if (!server.address)
      return FALSE;
    if (stats->shares && g_ptr_array_find(submit->servers, *name, &index))
      server.frames = (int)g_array_index(stats->shares, LtnJobShare, index).frames;
    g_ptr_array_add(servers, g_memdup2(&server, sizeof server));
  }
  LtnFleet fleet = {
      .servers = servers, .renderer = stats->render.renderer, .backend = stats->render.backend};
  double seconds = (double)(g_get_monotonic_time() - submit->started) / G_USEC_PER_SEC;
  return ltn_stats_write(submit->stats_path, &stats->render, seconds, submit->batch, &fleet, error);
}

static gboolean send_job(Submit *submit, LtnJobStats *stats) {
  const LtnJob *job = &submit->job;
  LtnJobOptions options = {(const char *const *)submit->servers->pdata,
                           job->device,
                           job->render,
                           job->preroll,
                           submit->chunks,
                           submit->batch};
  g_autofree char *id =
      ltn_jobs_submit(submit->closure, &options, &submit->display.watch, submit->problems);
  ltn_progress_end(&submit->display.progress, 0, 0);
  if (!id)
    return FALSE;
  if (g_strcmp0(submit->stats_path, "-") != 0)
    puts(id);
  fflush(stdout);
  if (submit->wait)
    return ltn_job_display_fetch(&submit->display, id, &(LtnFetchOptions){0}, stats,
                                 submit->problems);
  if (isatty(STDERR_FILENO))
    fprintf(stderr, "`lateen jobs` shows how it stands, and `lateen fetch %s` gets its outputs.\n",
            id);
  return TRUE;
}

static void submit_closed(Submit *submit, GError **error) {
  const LtnJob *job = &submit->job;
  if ((submit->stats_path && !ltn_stats_check_path(submit->stats_path, submit->closure, error)) ||
      (job->batch_source && !(submit->batch = ltn_batch_new(submit->closure, job->batch_source,
                                                            job->batch_inputs, error))))
    return;
  g_auto(LtnJobStats) stats = {0};
  gboolean whole = TRUE;
  if (has_work(submit))
    whole = choose_servers(submit, error) && send_job(submit, &stats);
  else
    fputs("lateen: every output exists, so there is no job\n", stderr);
  if (submit->batch)
    settle_items(submit->batch, stats.outcomes);
  if (submit->stats_path && (whole || (submit->batch && stats.outcomes)))
    write_stats(submit, &stats, error);
}

static int execute(Submit *submit, int argc, char **argv) {
  if (submit->slurm.slurm)
    return ltn_submit_slurm(&submit->job, &submit->slurm, submit->chunks, submit->wait, argc, argv);
  g_autoptr(LtnProblems) problems = submit->problems = ltn_problems_new();
  g_autoptr(LtnClosure) closure = submit->closure =
      ltn_job_close(&submit->job, argc, argv, problems);
  G_GNUC_UNUSED g_autoptr(GPtrArray) servers = submit->servers =
      g_ptr_array_new_null_terminated(1, NULL, TRUE);
  g_autoptr(GError) error = NULL;
  ltn_job_display_init(&submit->display);
  if (closure)
    submit_closed(submit, &error);
  ltn_problems_take(problems, &error);
  g_clear_pointer(&submit->batch, g_ptr_array_unref);
  return ltn_cli_report(problems);
}

int ltn_command_submit(int argc, char **argv) {
  Submit submit = {.started = g_get_monotonic_time()};
  int status = parse(&submit, &argc, &argv) ? execute(&submit, argc, argv) : LTN_EXIT_WRONG_CALL;
  ltn_job_clear(&submit.job);
  g_strfreev(submit.slurm.sbatch);
  g_free(submit.stats_path);
  return status;
}
