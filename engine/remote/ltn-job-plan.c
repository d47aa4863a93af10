/* Turns a closed flow and its paths into an order. */
#include "ltn-job-record.h"

#include "ltn-batch.h"
#include "ltn-implied.h"
#include "ltn-input.h"
#include "ltn-limits.h"
#include "ltn-output.h"
#include "ltn-past.h"
#include "ltn-piece.h"
#include "ltn-sequence.h"
#include "ltn-setup.h"

#include <stdint.h>

enum {
  /* More chunks even the servers out better, but each starts with a seek and a keyframe. */
  CHUNKS_A_SERVER = 8,
  LEAST_CHUNKS_A_SERVER = 3,
  GOOD_CHUNK_FRAMES = 60,
  HASH_BLOCK_BYTES = 1 << 20,
  /* The digests of files from this size on are remembered. */
  LARGE_FILE_BYTES = 16 << 20,
};

typedef struct {
  const LtnClosure *closure;
  const LtnJobOptions *options;
  const LtnJobWatch *watch;
  LtnJobRecord *record;
  LtnJobOrder *order;
  LtnRenderOptions render;
  LtnProblems *problems;
} Planner;

static char *hash(LtnInput *input, GError **error) {
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  g_autofree guchar *block = g_malloc(HASH_BLOCK_BYTES);
  for (gsize got; (got = ltn_input_read_some(input, block, HASH_BLOCK_BYTES)) > 0;)
    g_checksum_update(sum, block, (gssize)got);
  return ltn_input_check(input, error) ? g_strdup(g_checksum_get_string(sum)) : NULL;
}

/* Any change to a file changes its ctime, which no program can set back. */
static char *recall_or_hash(LtnInput *input, GError **error) {
  const struct stat *file = ltn_input_file(input);
  if (file->st_size < LARGE_FILE_BYTES)
    return hash(input, error);
  g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "lateen", "digests", NULL);
  g_autofree char *path = g_strdup_printf("%s/%ju-%ju-%jd-%jd.%ld", folder, (uintmax_t)file->st_dev,
                                          (uintmax_t)file->st_ino, (intmax_t)file->st_size,
                                          (intmax_t)file->st_ctim.tv_sec, file->st_ctim.tv_nsec);
  g_autofree char *known = NULL;
  if (g_file_get_contents(path, &known, NULL, NULL) && ltn_digest_is_valid(known))
    return g_steal_pointer(&known);
  char *digest = hash(input, error);
  if (digest && g_mkdir_with_parents(folder, 0700) == 0)
    g_file_set_contents(path, digest, -1, NULL);
  return digest;
}

static char *name_of(const char *path) {
  g_autofree char *base = g_path_get_basename(path);
  return g_utf8_make_valid(base, -1);
}

static gboolean add_file(const Planner *planner, const char *path, GError **error) {
  LtnJobOrder *order = planner->order;
  if (order->files->len == LTN_MAX_JOB_FILES)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "a job may read at most %d files",
                    LTN_MAX_JOB_FILES);
  g_autoptr(LtnInput) input = ltn_input_open(path, planner->watch->cancellable, error);
  g_autofree char *digest = input ? recall_or_hash(input, error) : NULL;
  if (!digest) {
    ltn_error_locate(error, LTN_IN_FILE(path));
    return FALSE;
  }
  LtnJobFile file = {(int)order->sources->len - 1, name_of(path), .size = ltn_input_size(input)};
  g_strlcpy(file.digest, digest, sizeof file.digest);
  g_array_append_val(order->files, file);
  return TRUE;
}

static void add_path(GArray *paths, const char *path, gint64 stamp) {
  LtnRecordPath entry = {.stamp = stamp};
  ltn_record_path_set(&entry, path);
  g_array_append_val(paths, entry);
}

/* One that is missing goes without files: the render knows whether it is needed, and says so. */
static gboolean add_source(const Planner *planner, const char *node, const char *path, int task,
                           GError **error) {
  g_autoptr(GPtrArray) files = ltn_sequence_files(path, NULL);
  LtnJobSource source = {g_strdup(node), name_of(path), task};
  g_array_append_val(planner->order->sources, source);
  add_path(planner->record->sources, path, ltn_job_source_stamp(path));
  for (guint i = 0; files && i < files->len; i++)
    if (!add_file(planner, files->pdata[i], error))
      return FALSE;
  return TRUE;
}

static gboolean is_common(const GPtrArray *paths, const char *node) {
  for (guint i = 1; i < paths->len; i++)
    if (g_strcmp0(g_hash_table_lookup(paths->pdata[0], node),
                  g_hash_table_lookup(paths->pdata[i], node)) != 0)
      return FALSE;
  return TRUE;
}

/* @paths has a table, as in LtnClosure, for each input of a batch, or else just one. */
static gboolean add_sources(const Planner *planner, const GPtrArray *paths, GError **error) {
  g_autoptr(GPtrArray) sources = ltn_setup_find(planner->closure, LTN_UNIT_SOURCE);
  for (guint s = 0; s < sources->len; s++) {
    const char *node = ((LtnVertex *)sources->pdata[s])->node->id;
    gboolean common = is_common(paths, node);
    for (guint i = 0; i < (common ? 1 : paths->len); i++) {
      const char *path = g_hash_table_lookup(paths->pdata[i], node);
      if (path && !ltn_media_is_stream(path) && !g_file_test(path, G_FILE_TEST_IS_DIR) &&
          !add_source(planner, node, path, common ? 0 : (int)i + 1, error))
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean add_sink(const Planner *planner, const LtnVertex *vertex, GError **error) {
  const char *path = ltn_closure_path(planner->closure, vertex);
  if (ltn_path_is_url(path) || ltn_output_is_direct(path))
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, ltn_closure_place(planner->closure, vertex),
                    "a job writes files, not pipes, devices or URLs; `lateen run --server` does");
  g_autofree char *extension = ltn_path_extension(path);
  LtnJobSink sink = {g_strdup(vertex->node->id), .numbered = ltn_path_is_sequence(path)};
  g_strlcpy(sink.extension, g_strcanon(extension, G_CSET_a_2_z G_CSET_DIGITS, 'x'),
            sizeof sink.extension);
  g_array_append_val(planner->order->sinks, sink);
  return TRUE;
}

static gboolean add_sinks(const Planner *planner, const GPtrArray *paths, GError **error) {
  g_autoptr(GPtrArray) sinks = ltn_setup_find(planner->closure, LTN_UNIT_SINK);
  for (guint s = 0; s < sinks->len; s++)
    if (!add_sink(planner, sinks->pdata[s], error))
      return FALSE;
  for (guint i = 0; i < paths->len; i++)
    for (guint s = 0; s < sinks->len; s++)
      add_path(planner->record->outputs,
               g_hash_table_lookup(paths->pdata[i], ((LtnVertex *)sinks->pdata[s])->node->id), 0);
  const char *first = ltn_closure_path(planner->closure, sinks->pdata[0]);
  planner->order->title = name_of(first);
  return TRUE;
}

static void say(const Planner *planner, char *message) {
  if (planner->watch->warn)
    planner->watch->warn(message, planner->watch->data);
  g_free(message);
}

/* How many frames each chunk must draw before its own, or -1 if the flow is to be kept whole. */
static gint64 choose_preroll(const Planner *planner) {
  g_autofree char *reason = NULL;
  int past = ltn_past_frames(planner->closure->graph, &reason);
  gint64 asked = planner->options->preroll;
  if (past == 0)
    return 0;
  if (asked < 0) {
    say(planner,
        g_strdup_printf(
            "the flow is kept whole, on one server, because %s; with --preroll N it is split",
            reason));
    return -1;
  }
  gint64 preroll = MIN(asked, past);
  say(planner,
      g_strdup_printf("each chunk has a preroll of %" G_GINT64_FORMAT " frame%s, because %s",
                      preroll, preroll == 1 ? "" : "s", reason));
  return preroll;
}

static gint64 estimate_total(const GArray *pieces) {
  const LtnPiece *first = &g_array_index(pieces, LtnPiece, 0), *last = first + pieces->len - 1;
  if (last->end >= 0)
    return last->end - first->first;
  return pieces->len > 1 ? (last->first - first->first) * pieces->len / (pieces->len - 1) : 0;
}

/* Cutting also refuses, here and now, most of what a server would refuse later. */
static GArray *cut(const Planner *planner) {
  guint servers = g_strv_length(planner->record->servers), asked = planner->options->chunks;
  gint64 preroll = servers > 1 || asked > 1 ? choose_preroll(planner) : -1;
  guint most = preroll < 0 ? 1 : MIN(asked ?: servers * CHUNKS_A_SERVER, LTN_MAX_JOB_TASKS);
  g_autoptr(GArray) pieces =
      ltn_piece_cut(planner->closure, &planner->render, most, MAX(preroll, 0), planner->problems);
  if (!pieces || asked || most == 1)
    return g_steal_pointer(&pieces);
  gint64 good = MAX(estimate_total(pieces) / MAX(GOOD_CHUNK_FRAMES, 4 * preroll) / servers,
                    LEAST_CHUNKS_A_SERVER) *
                servers;
  return good >= pieces->len
             ? g_steal_pointer(&pieces)
             : ltn_piece_cut(planner->closure, &planner->render, good, preroll, planner->problems);
}

static gboolean add_pieces(const Planner *planner, GPtrArray *paths) {
  g_autoptr(GArray) pieces = cut(planner);
  for (guint i = 0; pieces && i < pieces->len; i++) {
    const LtnPiece *piece = &g_array_index(pieces, LtnPiece, i);
    LtnJobTask task = {piece->first, piece->end, piece->preroll};
    g_array_append_val(planner->order->tasks, task);
  }
  planner->order->split = pieces && pieces->len > 1;
  planner->order->total = planner->order->split ? estimate_total(pieces) : 0;
  g_ptr_array_add(paths, planner->closure->paths);
  return pieces != NULL;
}

static gboolean add_batch(const Planner *planner, GPtrArray *paths, GError **error) {
  const GPtrArray *items = planner->options->batch;
  for (guint i = 0; i < items->len; i++) {
    const LtnBatchItem *item = items->pdata[i];
    if (item->state != LTN_BATCH_WAITING)
      continue;
    LtnJobTask task = {.input = name_of(item->input)};
    g_array_append_val(planner->order->tasks, task);
    g_ptr_array_add(paths, item->paths);
  }
  planner->record->batch = TRUE;
  if (paths->len == 0 || paths->len > LTN_MAX_JOB_TASKS)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "a job takes from 1 to %d inputs",
                    LTN_MAX_JOB_TASKS);
  LtnClosure first = *planner->closure;
  first.paths = paths->pdata[0];
  return ltn_render_check_paths(&first, error);
}

static gboolean check_not_live(const LtnClosure *closure, GError **error) {
  g_autofree char *reason = ltn_past_live_reason(closure);
  return !reason ||
         ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "a job works only on files, and %s; use `lateen run --server`", reason);
}

static void describe_render(const Planner *planner) {
  LtnJobOrder *order = planner->order;
  const LtnRenderOptions *render = &planner->render;
  g_autoptr(GPtrArray) ends = ltn_setup_find(planner->closure, LTN_UNIT_SINK);
  g_autoptr(LtnFeed) feed = ltn_feed_new(planner->closure, ends, FALSE, &render->media, NULL);
  g_autoptr(LtnRequest) load = ltn_setup_load_request(planner->closure, feed, render);
  order->memory = (gint64)ltn_implied_memory(load);
  order->flow = g_steal_pointer(&load->text);
  memcpy(order->date, load->date, sizeof order->date);
  order->device = g_strdup(planner->options->device);
  order->has_range = render->has_range;
  order->first = render->first;
  order->end = render->end;
  order->preroll = render->preroll;
  order->no_fuse = render->no_fuse;
  order->backend = render->backend;
  order->salvage = render->media.salvage;
}

static void deal(LtnJobRecord *record) {
  guint servers = g_strv_length(record->servers);
  for (guint i = 0; i < record->order->tasks->len; i++)
    g_array_append_val(record->tasks, (LtnRecordTask){(int)(i % servers)});
}

LtnJobRecord *ltn_job_record_plan(const LtnClosure *closure, const LtnJobOptions *options,
                                  const LtnJobWatch *watch, LtnProblems *problems) {
  g_autofree char *id = g_strdup_printf("%08x%02x", g_random_int(), g_random_int() & 0xff);
  g_autoptr(LtnJobRecord) record = ltn_job_record_new(id, options->servers);
  record->submitted = g_get_real_time() / G_USEC_PER_SEC;
  record->order = ltn_job_order_new();
  Planner planner = {closure, options, watch, record, record->order, options->render, problems};
  planner.render.preroll = MAX(options->preroll, 0);
  planner.render.media =
      (LtnMediaContext){watch->cancellable, .salvage = options->render.media.salvage};
  g_autoptr(GPtrArray) paths = g_ptr_array_new();
  g_autoptr(GError) error = NULL;
  gboolean planned =
      check_not_live(closure, &error) &&
      (options->batch ? add_batch(&planner, paths, &error) : add_pieces(&planner, paths)) &&
      add_sinks(&planner, paths, &error) && add_sources(&planner, paths, &error);
  ltn_problems_take(problems, &error);
  if (!planned)
    return NULL;
  LtnClosure first = *closure;
  first.paths = paths->pdata[0];
  planner.closure = &first;
  describe_render(&planner);
  deal(record);
  return g_steal_pointer(&record);
}
