/* What runs on a node. Any task may be run again, and then does only what is missing. */
#include "ltn-slurm-order.h"

#include <glib/gstdio.h>

typedef struct {
  const LtnOrder *order;
  LtnClosure closure;
  LtnRenderOptions options;
  LtnExecutor *executor;
  LtnRenderStats stats;
  LtnProblems *problems;
} Task;

static gboolean render_item(Task *task, const char *mark, GError **error) {
  g_autoptr(GHashTable) patterns = ltn_order_paths(task->order, -1);
  task->options.patterns = patterns;
  ltn_batch_make_folders(&task->closure);
  return ltn_render(&task->closure, task->executor, &task->options, &task->stats, task->problems) &&
         g_file_set_contents(mark, "", 0, error);
}

static gboolean render_chunk(Task *task, int chunk, GError **error) {
  const GArray *pieces = task->order->pieces;
  g_autofree char *path = ltn_order_file(task->order->folder, chunk, "piece");
  if (pieces->len == 0)
    return g_file_test(path, G_FILE_TEST_EXISTS) || render_item(task, path, error);
  return ltn_piece_is_whole(path) ||
         ltn_piece_render(&task->closure, task->executor, &task->options,
                          &g_array_index(pieces, LtnPiece, chunk), path, &task->stats,
                          task->problems);
}

/* So that a repeated submit makes them again. */
static void remove_damaged(const LtnProblems *problems, GPtrArray *paths) {
  for (guint i = 0; i < problems->len; i++) {
    const char *file = ltn_error_place(problems->pdata[i]).file;
    if (file && g_error_matches(problems->pdata[i], LTN_ERROR, LTN_ERROR_INVALID) &&
        g_ptr_array_find_with_equal_func(paths, file, g_str_equal, NULL))
      g_unlink(file);
  }
}

static gboolean join(Task *task, GError **error) {
  const LtnOrder *order = task->order;
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < order->pieces->len; i++)
    g_ptr_array_add(paths, ltn_order_file(order->folder, (int)i, "piece"));
  if (paths->len == 0 || ltn_piece_join(&task->closure, task->executor, &task->options, paths,
                                        &task->stats, task->problems))
    return ltn_order_finish(order->folder, error);
  remove_damaged(task->problems, paths);
  return FALSE;
}

static void warn_of_cpu(const Task *task) {
  const LtnMediaContext *media = &task->options.media;
  const char *renderer = task->stats.renderer;
  if (!renderer || !media->warn || !g_getenv("SLURM_JOB_GPUS") || !strstr(renderer, "pipe"))
    return;
  g_autofree char *note = g_strdup_printf(
      "%s was given a GPU, but drew on its CPU (%s); it needs the GPU's driver for EGL",
      g_getenv("SLURMD_NODENAME") ?: g_get_host_name(), renderer);
  media->warn(note, media->warn_data);
}

static gboolean work(Task *task, int chunk, GError **error) {
  const LtnOrder *order = task->order;
  if (chunk >= (int)order->chunks)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(order->folder),
                    "the job has only %u chunks", order->chunks);
  g_autoptr(GHashTable) paths = ltn_order_paths(order, order->pieces->len > 0 ? -1 : chunk);
  task->closure = (LtnClosure){order->closure->flow, order->closure->graph, paths};
  return ltn_order_check_inputs(order, paths, error) &&
         (chunk < 0 ? join(task, error) : render_chunk(task, chunk, error));
}

gboolean ltn_slurm_work(const char *folder, int chunk, LtnExecutor *executor,
                        const LtnMediaContext *context, LtnProblems *problems) {
  if (ltn_order_is_done(folder))
    return TRUE;
  g_autoptr(LtnOrder) order = ltn_order_load(folder, problems);
  if (!order)
    return FALSE;
  Task task = {order, .options = ltn_order_options(order), executor, .problems = problems};
  gboolean salvage = task.options.media.salvage;
  task.options.media = *context;
  task.options.media.salvage = salvage;
  g_autoptr(GError) error = NULL;
  gboolean whole = work(&task, chunk, &error);
  warn_of_cpu(&task);
  ltn_render_stats_clear(&task.stats);
  ltn_problems_take(problems, &error);
  return whole;
}
