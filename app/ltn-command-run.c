/* `lateen run`. */
#include "ltn-cli.h"

#include "ltn-gl-executor.h"
#include "ltn-job.h"
#include "ltn-progress.h"
#include "ltn-render.h"
#include "ltn-text.h"

#include <errno.h>
#include <stdio.h>

static const LtnHelp help = {
    "[FLOW | SHADER | -e CHAIN]",
    "Renders a flow. A shader or a chain stands between a source `in` and a sink `out`;\n"
    "with neither, the input is passed through to the output.",
    "  lateen run look.flow -i clip.mp4 -o out.mp4\n"
    "  lateen run look.flow --set soft.sigma=8 --frames 100:101 -o still.png\n"
    "  lateen run tint.fs -i photo.jpg -o photo.png\n"
    "  lateen run -e 'gaussian-blur sigma=4 ! sobel' -i clip.mp4 -o edges.mp4\n"
    "  lateen run -e test-card --size 1920x1080 --frames 0:90 -o card.mp4",
};

static gboolean read_range(const char *word, LtnRenderOptions *options) {
  g_auto(GStrv) ends = g_strsplit(word, ":", -1);
  options->has_range = TRUE;
  options->end = -1;
  return g_strv_length(ends) == 2 &&
         (!ends[0][0] ||
          g_ascii_string_to_signed(ends[0], 10, 0, G_MAXINT, &options->first, NULL)) &&
         (!ends[1][0] || g_ascii_string_to_signed(ends[1], 10, options->first + 1, G_MAXINT64,
                                                  &options->end, NULL));
}

static char *stats_to_text(const LtnRenderStats *stats, double seconds) {
  GString *text = g_string_new(NULL);
  g_string_printf(text, "{\"frames\": %" G_GINT64_FORMAT ", \"seconds\": ", stats->frames);
  ltn_text_append_number(text, seconds);
  g_string_append_printf(text, ", \"passes\": %u, \"backend\": ", stats->passes);
  ltn_json_append_string(text, stats->backend);
  g_string_append(text, ", \"renderer\": ");
  ltn_json_append_string(text, stats->renderer);
  g_string_append(text, "}\n");
  return g_string_free(text, FALSE);
}

static gboolean write_stats(const char *path, const char *text, GError **error) {
  gboolean is_stdout = g_str_equal(path, "-");
  if (!is_stdout &&
      (!g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_REGULAR)) &&
      !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
    return g_file_set_contents(path, text, -1, error);
  FILE *file = is_stdout ? stdout : fopen(path, "we");
  gboolean written = file && fputs(text, file) >= 0 && fflush(file) == 0;
  if (!written)
    ltn_set_error(error, LTN_ERROR_IO, LTN_IN_FILE(path), "cannot write it: %s", g_strerror(errno));
  if (file && !is_stdout)
    fclose(file);
  return written;
}

/* Statistics are written last, so what would go wrong then is refused first. */
static gboolean check_stats_path(const char *path, const LtnJob *job, const LtnClosure *closure,
                                 GError **error) {
  g_autofree char *identity = ltn_path_identity(path), *folder = g_path_get_dirname(path);
  g_autoptr(GList) used = g_hash_table_get_values(closure->paths);
  used = job->file ? g_list_prepend(used, job->file) : used;
  for (GList *file = used; file && !g_str_equal(path, "/dev/null"); file = file->next) {
    g_autofree char *other = ltn_path_identity(file->data);
    if (g_str_equal(identity, other))
      return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(path),
                      "the run uses this file, so --stats needs another");
  }
  return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
         ltn_fail(error, LTN_ERROR_IO, LTN_IN_FILE(path), "there is no folder %s", folder);
}

static void render(const LtnClosure *closure, LtnExecutor *executor, LtnRenderOptions options,
                   const char *stats_path, gint64 started, LtnProblems *problems) {
  static LtnProgress progress;
  options.media.warn = ltn_progress_warn;
  options.media.warn_data = options.progress_data = &progress;
  options.progress = ltn_progress_show;
  g_auto(LtnRenderStats) stats = {0};
  gboolean whole = ltn_render(closure, executor, &options, &stats, problems);
  double seconds = (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
  ltn_progress_end(&progress, whole ? stats.frames : 0, seconds);
  if (!whole || !stats_path)
    return;
  g_autofree char *text = stats_to_text(&stats, seconds);
  g_autoptr(GError) error = NULL;
  write_stats(stats_path, text, &error);
  ltn_problems_take(problems, &error);
}

int ltn_command_run(int argc, char **argv) {
  gint64 started = g_get_monotonic_time();
  g_auto(LtnJob) job = {0};
  LtnRenderOptions options = {0};
  g_autofree char *range = NULL, *stats_path = NULL;
  g_autofree GOptionEntry *shared = ltn_job_options(&job);
  const GOptionEntry own[] = {
      {"frames", 0, 0, G_OPTION_ARG_FILENAME, &range,
       "Only these frames, counted from 0; END is left out", "FIRST:END"},
      {"salvage", 0, 0, G_OPTION_ARG_NONE, &options.media.salvage,
       "Render what there is of a clip that is cut short", NULL},
      {"stats", 0, 0, G_OPTION_ARG_FILENAME, &stats_path, "Write statistics as JSON", "PATH"},
      G_OPTION_ENTRY_NULL,
  };
  if (!ltn_cli_parse(&help, shared, own, &argc, &argv))
    return LTN_EXIT_WRONG_CALL;
  if (range && !read_range(range, &options))
    return ltn_cli_wrong_call(
        "--frames takes FIRST:END with END after FIRST, as in 0:100, not '%s'", range);
  options.no_fuse = job.no_fuse;

  /* GL starts on its own thread while the flow is read. */
  LtnExecutor *executor = ltn_gl_executor_new(job.device);
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnClosure) closure = ltn_job_close(&job, argc, argv, problems);
  g_autoptr(GError) error = NULL;
  options.media.cancellable = ltn_cli_interrupt();
  if (closure && (!stats_path || check_stats_path(stats_path, &job, closure, &error)))
    render(closure, executor, options, stats_path, started, problems);
  ltn_problems_take(problems, &error);
  ltn_cli_release(executor);
  return ltn_cli_report(problems);
}
