/* Lists a batch's items, and hands them to executors as those become free. */
#include "ltn-batch.h"

#include "ltn-sequence.h"
#include "ltn-setup.h"
#include "ltn-text.h"

static void free_item(gpointer data) {
  LtnBatchItem *item = data;
  g_free(item->input);
  g_hash_table_unref(item->paths);
  ltn_render_stats_clear(&item->stats);
  g_ptr_array_unref(item->problems);
  g_free(item);
}

static char *name_of(const char *input) {
  char *name = g_path_get_basename(input), *dot = strrchr(name, '.');
  if (dot && dot > name)
    *dot = '\0';
  return name;
}

static void add_item(GPtrArray *items, const LtnClosure *closure, const char *source,
                     const char *input) {
  LtnBatchItem *item = g_new0(LtnBatchItem, 1);
  item->input = g_strdup(input);
  item->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  item->problems = ltn_problems_new();
  g_autofree char *name = name_of(input);
  GHashTableIter paths;
  gpointer id, path;
  g_hash_table_iter_init(&paths, closure->paths);
  while (g_hash_table_iter_next(&paths, &id, &path)) {
    GString *own = g_string_new(path);
    g_string_replace(own, LTN_BATCH_NAME, name, 0);
    g_hash_table_insert(item->paths, g_strdup(id), g_string_free(own, FALSE));
  }
  g_hash_table_insert(item->paths, g_strdup(source), g_strdup(input));
  g_ptr_array_add(items, item);
}

static int compare_names(gconstpointer a, gconstpointer b) {
  return strverscmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *list_files(const char *folder, GError **error) {
  g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
  if (!dir)
    return NULL;
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
  for (const char *name; (name = g_dir_read_name(dir));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (name[0] != '.' && g_file_test(path, G_FILE_TEST_IS_REGULAR))
      g_ptr_array_add(files, g_steal_pointer(&path));
  }
  g_ptr_array_sort(files, compare_names);
  if (files->len > 0)
    return g_steal_pointer(&files);
  ltn_set_error(error, LTN_ERROR_INVALID, LTN_IN_FILE(folder), "the folder holds no files");
  return NULL;
}

static const char *path_of(const LtnBatchItem *item, const LtnVertex *vertex) {
  return g_hash_table_lookup(item->paths, vertex->node->id);
}

/* @users has, for each file so far, what to say to whoever else would write it. */
static gboolean claim_outputs(GHashTable *users, const LtnBatchItem *item, const GPtrArray *sinks,
                              GError **error) {
  for (guint i = 0; i < sinks->len; i++) {
    const char *path = path_of(item, sinks->pdata[i]);
    if (!path || g_str_equal(path, "/dev/null"))
      continue;
    g_autofree char *identity = ltn_path_target(path);
    const char *user = g_hash_table_lookup(users, identity);
    if (user)
      return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(path),
                      "it would be the output of %s, but %s", item->input, user);
    g_hash_table_insert(users, g_steal_pointer(&identity),
                        g_strdup_printf("also of %s; outputs need " LTN_BATCH_NAME
                                        " in their paths, and inputs different names",
                                        item->input));
  }
  return TRUE;
}

/* take1%d.png and take%d.png would both write take10.png. */
static gboolean check_sequence(GHashTable *users, const LtnBatchItem *item, const char *path,
                               GError **error) {
  g_autofree char *name = name_of(item->input), *identity = ltn_path_target(path);
  if (ltn_path_is_sequence(name))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(item->input),
                    "its name holds a %%d, so it cannot be part of a sequence's name");
  g_autoptr(GString) shorter = g_string_new(identity);
  for (gsize at = ltn_sequence_field(identity) - identity;
       at > 0 && g_ascii_isdigit(identity[--at]);)
    if (g_hash_table_contains(users, g_string_erase(shorter, (gssize)at, 1)->str))
      return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(path),
                      "its files could have the same names as those of %s; put a dash "
                      "after " LTN_BATCH_NAME,
                      shorter->str);
  return TRUE;
}

static gboolean check_outputs(const LtnClosure *closure, const GPtrArray *items, GError **error) {
  g_autoptr(GPtrArray) sinks = ltn_setup_find(closure, LTN_UNIT_SINK);
  g_autoptr(GHashTable) users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  for (guint i = 0; i < items->len; i++)
    g_hash_table_insert(users, ltn_path_target(((LtnBatchItem *)items->pdata[i])->input),
                        g_strdup("it is an input"));
  for (guint i = 0; i < items->len; i++)
    if (!claim_outputs(users, items->pdata[i], sinks, error))
      return FALSE;
  for (guint s = 0; s < sinks->len; s++) {
    gboolean numbered = ltn_path_is_sequence(ltn_closure_path(closure, sinks->pdata[s]) ?: "");
    for (guint i = 0; numbered && i < items->len; i++)
      if (!check_sequence(users, items->pdata[i], path_of(items->pdata[i], sinks->pdata[s]), error))
        return FALSE;
  }
  return TRUE;
}

GPtrArray *ltn_batch_new(const LtnClosure *closure, const char *source, const GPtrArray *inputs,
                         GError **error) {
  g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(free_item);
  for (guint i = 0; i < inputs->len; i++) {
    if (!g_file_test(inputs->pdata[i], G_FILE_TEST_IS_DIR)) {
      add_item(items, closure, source, inputs->pdata[i]);
      continue;
    }
    g_autoptr(GPtrArray) files = list_files(inputs->pdata[i], error);
    if (!files)
      return NULL;
    for (guint f = 0; f < files->len; f++)
      add_item(items, closure, source, files->pdata[f]);
  }
  return check_outputs(closure, items, error) ? g_steal_pointer(&items) : NULL;
}

gboolean ltn_batch_outputs_exist(const LtnClosure *closure) {
  g_autoptr(GPtrArray) sinks = ltn_setup_find(closure, LTN_UNIT_SINK);
  for (guint i = 0; i < sinks->len; i++)
    if (!g_file_test(ltn_closure_path(closure, sinks->pdata[i]) ?: "", G_FILE_TEST_IS_REGULAR))
      return FALSE;
  return ltn_render_check_paths(closure, NULL);
}

typedef struct {
  const LtnClosure *closure;
  GPtrArray *items;
  const LtnBatchOptions *options;
  GMutex lock;
  guint next;
} Queue;

typedef struct {
  Queue *queue;
  LtnExecutor *executor;
  GThread *thread;
} Worker;

void ltn_batch_make_folders(const LtnClosure *closure) {
  g_autoptr(GPtrArray) sinks = ltn_setup_find(closure, LTN_UNIT_SINK);
  for (guint i = 0; i < sinks->len; i++) {
    const char *path = ltn_closure_path(closure, sinks->pdata[i]);
    g_autofree char *folder = path && !ltn_media_is_stream(path) ? g_path_get_dirname(path) : NULL;
    if (folder)
      g_mkdir_with_parents(folder, 0777);
  }
}

static LtnBatchState render_item(const Worker *worker, LtnBatchItem *item) {
  const LtnBatchOptions *options = worker->queue->options;
  LtnClosure closure = *worker->queue->closure;
  closure.paths = item->paths;
  if (options->skip_existing && ltn_batch_outputs_exist(&closure))
    return LTN_BATCH_SKIPPED;
  ltn_batch_make_folders(&closure);
  LtnRenderOptions render = options->render;
  render.patterns = worker->queue->closure->paths;
  return ltn_render(&closure, worker->executor, &render, &item->stats, item->problems)
             ? LTN_BATCH_DONE
             : LTN_BATCH_FAILED;
}

/* A mistake at a line of the flow or of a shader, or the lack of a device, is not the input's. */
static gboolean would_meet_all(const LtnBatchItem *item) {
  for (guint i = 0; i < item->problems->len; i++) {
    const GError *error = item->problems->pdata[i];
    LtnPlace place = ltn_error_place(error);
    if (g_error_matches(error, LTN_ERROR, LTN_ERROR_DEVICE) ||
        (g_error_matches(error, LTN_ERROR, LTN_ERROR_INVALID) && place.line > 0 &&
         g_strcmp0(place.file, item->input) != 0))
      return TRUE;
  }
  return FALSE;
}

/* Reports @ended, which may be NULL, and gives the next item or NULL. */
static LtnBatchItem *exchange(Queue *queue, const LtnBatchItem *ended) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);
  if (ended)
    queue->options->ended(ended, queue->options->data);
  if ((ended && would_meet_all(ended)) ||
      g_cancellable_is_cancelled(queue->options->render.media.cancellable))
    queue->next = queue->items->len;
  return queue->next < queue->items->len ? queue->items->pdata[queue->next++] : NULL;
}

static gpointer work(gpointer data) {
  const Worker *worker = data;
  for (LtnBatchItem *item = NULL; (item = exchange(worker->queue, item));)
    item->state = render_item(worker, item);
  return NULL;
}

void ltn_batch_run(const LtnClosure *closure, GPtrArray *items, const GPtrArray *executors,
                   const LtnBatchOptions *options) {
  Queue queue = {closure, items, options};
  g_mutex_init(&queue.lock);
  g_autofree Worker *workers = g_new0(Worker, executors->len);
  for (guint i = 0; i < executors->len; i++) {
    workers[i] = (Worker){&queue, executors->pdata[i]};
    workers[i].thread = g_thread_new("lateen-batch", work, &workers[i]);
  }
  for (guint i = 0; i < executors->len; i++)
    g_thread_join(workers[i].thread);
  g_mutex_clear(&queue.lock);
}
