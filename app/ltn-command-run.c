/* `lateen run`. */
#include "ltn-cli.h"

#include "ltn-camera.h"
#include "ltn-cluster-executor.h"
#include "ltn-gl-executor.h"
#include "ltn-job.h"
#include "ltn-limits.h"
#include "ltn-past.h"
#include "ltn-progress.h"
#include "ltn-stats.h"

#include <stdio.h>

static const LtnHelp help = {
    "[FLOW | SHADER | -e CHAIN]",
    "Renders a flow. A shader or a chain stands between a source `in` and a sink `out`;\n"
    "with neither, the input is passed through to the output.",
    "  lateen run look.flow -i clip.mp4 -o out.mp4\n"
    "  lateen run look.flow --set soft.sigma=8 --frames 100:101 -o still.png\n"
    "  lateen run tint.fs -i photo.jpg -o photo.png\n"
    "  lateen run -e 'gaussian-blur sigma=4 ! sobel' -i clip.mp4 -o edges.mp4\n"
    "  lateen run -e test-card --size 1920x1080 --frames 0:90 -o card.mp4\n"
    "  lateen run look.flow -i clips/ -o 'out/{name}.mp4' --jobs 2 --skip-existing\n"
    "  lateen run look.flow -i clip.mp4 -o out.mp4 --server big --server local",
};

typedef struct {
  LtnJob job;
  LtnBatchOptions options;
  int jobs;
  char *stats_path;

  gint64 started;
  LtnProgress progress;
  GPtrArray *executors;
  LtnClosure *closure;
  LtnFleet *fleet; /* NULL if this process draws. */
  LtnProblems *problems;
} Run;

static gboolean parse(Run *run, int *argc, char ***argv) {
  g_autofree GOptionEntry *shared = ltn_job_options(&run->job);
  const GOptionEntry own[] = {
      {"skip-existing", 0, 0, G_OPTION_ARG_NONE, &run->options.skip_existing,
       "Pass over an input whose outputs exist", NULL},
      {"jobs", 0, 0, G_OPTION_ARG_INT, &run->jobs, "Render N inputs of a batch at once", "N"},
      {"stats", 0, 0, G_OPTION_ARG_FILENAME, &run->stats_path, "Write statistics as JSON", "PATH"},
      G_OPTION_ENTRY_NULL,
  };
  if (!ltn_cli_parse(&help, shared, own, argc, argv))
    return FALSE;
  if (run->jobs >= 1 && run->jobs <= LTN_MAX_BATCH_JOBS)
    return TRUE;
  ltn_cli_wrong_call("--jobs takes a number from 1 to %d", LTN_MAX_BATCH_JOBS);
  return FALSE;
}

static void conclude(Run *run, const LtnRenderStats *stats, const GPtrArray *items) {
  double seconds = (double)(g_get_monotonic_time() - run->started) / G_USEC_PER_SEC;
  ltn_progress_end(&run->progress, stats->frames, seconds);
  g_autoptr(GError) error = NULL;
  if (run->stats_path)
    ltn_stats_write(run->stats_path, stats, seconds, items, run->fleet, &error);
  ltn_problems_take(run->problems, &error);
}

/* With @seated, each keeps to one of the fleet's devices. */
static void add_executors(Run *run, guint count, gboolean seated) {
  while (run->executors->len < count) {
    LtnClusterOptions options = {run->job.preroll, ltn_has_camera(run->closure->graph),
                                 seated ? (int)run->executors->len : -1, .quiet = seated};
    /* A clip that stays on one device has no seams to hide. */
    if (seated)
      options.preroll = -1;
    g_ptr_array_add(run->executors, run->fleet ? ltn_cluster_executor_new(run->fleet, &options)
                                               : ltn_gl_executor_new(run->job.device));
  }
}

static void render_one(Run *run) {
  add_executors(run, 1, FALSE);
  g_auto(LtnRenderStats) stats = {0};
  run->options.render.is_last = TRUE;
  if ((run->options.skip_existing && ltn_batch_outputs_exist(run->closure)) ||
      ltn_render(run->closure, run->executors->pdata[0], &run->options.render, &stats,
                 run->problems))
    conclude(run, &stats, NULL);
  else
    ltn_progress_end(&run->progress, 0, 0);
  if (stats.left_running)
    ltn_cli_skip_exit_handlers();
}

static void tell_of_item(const LtnBatchItem *item, gpointer progress) {
  for (guint i = 0; i < item->problems->len; i++) {
    const GError *error = item->problems->pdata[i];
    if (g_strcmp0(ltn_error_place(error).file, item->input) == 0)
      ltn_progress_say(progress, "lateen: %s", error->message);
    else
      ltn_progress_say(progress, "lateen: %s: %s", item->input, error->message);
  }
  if (item->state == LTN_BATCH_DONE && isatty(STDERR_FILENO))
    ltn_progress_say(progress, "%s: done", item->input);
}

static gboolean sum_up(Run *run, const GPtrArray *items) {
  guint counts[LTN_BATCH_FAILED + 1] = {0};
  LtnRenderStats total = {0};
  g_autoptr(GString) failures = g_string_new(NULL);
  for (guint i = 0; i < items->len; i++) {
    const LtnBatchItem *item = items->pdata[i];
    counts[item->state]++;
    if (item->state == LTN_BATCH_FAILED)
      g_string_append_printf(failures, "%s%s", failures->len ? ", " : ": ", item->input);
    if (item->state == LTN_BATCH_DONE)
      total =
          (LtnRenderStats){total.frames + item->stats.frames, MAX(total.passes, item->stats.passes),
                           item->stats.backend, item->stats.renderer,
                           .hardware = total.hardware | item->stats.hardware};
  }
  conclude(run, &total, items);
  fprintf(stderr, "%u done, %u skipped, ", counts[LTN_BATCH_DONE], counts[LTN_BATCH_SKIPPED]);
  if (counts[LTN_BATCH_WAITING] > 0)
    fprintf(stderr, "%u not begun, ", counts[LTN_BATCH_WAITING]);
  fprintf(stderr, "%u failed%s\n", counts[LTN_BATCH_FAILED], failures->str);
  return counts[LTN_BATCH_FAILED] + counts[LTN_BATCH_WAITING] == 0;
}

static gboolean render_batch(Run *run, GError **error) {
  g_autoptr(GPtrArray) items =
      ltn_batch_new(run->closure, run->job.batch_source, run->job.batch_inputs, error);
  if (!items)
    return FALSE;
  guint devices = run->fleet ? ltn_fleet_count_devices(run->fleet) : 1;
  /* Clips that are too few to go round are each spread, if they can be. */
  gboolean seated = items->len >= devices || ltn_past_frames(run->closure->graph, NULL) > 0;
  add_executors(run, MIN((guint)run->jobs * (seated ? devices : 1), items->len), seated);
  if (run->executors->len > 1)
    run->options.render.progress = NULL;
  run->options.ended = tell_of_item;
  run->options.data = &run->progress;
  ltn_batch_run(run->closure, items, run->executors, &run->options);
  return sum_up(run, items);
}

static gboolean find_fleet(Run *run) {
  if (!run->job.servers && !ltn_fleet_is_called_for(run->closure->graph))
    return TRUE;
  g_ptr_array_set_size(run->executors, 0);
  LtnFleetOptions options = {(const char *const *)run->job.servers, run->job.device,
                             ltn_progress_warn, &run->progress, ltn_cli_interrupt()};
  run->fleet = ltn_fleet_new(&options, run->closure->graph, run->problems);
  return run->fleet != NULL;
}

static gboolean render(Run *run, GError **error) {
  LtnRenderOptions *options = &run->options.render;
  *options = run->job.render;
  options->preroll = MAX(run->job.preroll, 0);
  options->media.cancellable = ltn_cli_interrupt();
  options->media.warn = ltn_progress_warn;
  options->media.warn_data = options->progress_data = &run->progress;
  options->progress = ltn_progress_show;
  if (run->stats_path && !ltn_stats_check_path(run->stats_path, run->closure, error))
    return FALSE;
  if (!find_fleet(run))
    return FALSE;
  options->media.defers = !run->fleet;
  if (run->job.batch_source)
    return render_batch(run, error);
  render_one(run);
  return TRUE;
}

static int execute(Run *run, int argc, char **argv) {
  /* GL starts on its own thread while the flow is read. */
  run->executors = g_ptr_array_new_with_free_func(ltn_cli_release);
  if (!run->job.servers)
    g_ptr_array_add(run->executors, ltn_gl_executor_new(run->job.device));
  g_autoptr(LtnProblems) problems = run->problems = ltn_problems_new();
  g_autoptr(LtnClosure) closure = run->closure = ltn_job_close(&run->job, argc, argv, problems);
  g_autoptr(GError) error = NULL;
  gboolean whole = closure && render(run, &error);
  ltn_problems_take(problems, &error);
  int status = ltn_cli_report(problems) ?: whole ? LTN_EXIT_OK : LTN_EXIT_FAILED;
  /* A fleet's executors never wait for a shader, and must end before it does. */
  if (run->fleet)
    g_ptr_array_set_free_func(run->executors, g_object_unref);
  g_ptr_array_unref(run->executors);
  g_clear_pointer(&run->fleet, ltn_fleet_free);
  return status;
}

int ltn_command_run(int argc, char **argv) {
  Run run = {.jobs = 1, .started = g_get_monotonic_time()};
  ltn_cli_widen_heaps();
  int status = parse(&run, &argc, &argv) ? execute(&run, argc, argv) : LTN_EXIT_WRONG_CALL;
  ltn_job_clear(&run.job);
  g_free(run.stats_path);
  return status;
}
