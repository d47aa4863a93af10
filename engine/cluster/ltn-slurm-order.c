/* An order is a GVariant, since paths are bytes. */
#include "ltn-slurm-order.h"

#include "ltn-closed.h"
#include "ltn-file.h"
#include "ltn-past.h"
#include "ltn-sequence.h"
#include "ltn-text.h"

#include <glib/gstdio.h>

#define ORDER_TYPE "(a{sv}as)"
#define PATHS_TYPE "a{say}"

enum {
  USUAL_CHUNKS = 16,
  NAME_DIGITS = 24,
};

static gboolean is_sink(const LtnGraph *graph, const char *id) {
  const LtnVertex *vertex = ltn_graph_find(graph, id);
  return vertex && ltn_vertex_is(vertex, LTN_UNIT_SINK);
}

static GList *sorted_ids(GHashTable *paths) {
  return g_list_sort(g_hash_table_get_keys(paths), (GCompareFunc)strcmp);
}

static char *absolute(const char *path) {
  g_autofree char *here = g_get_current_dir();
  g_autofree char *whole = g_build_filename(g_path_is_absolute(path) ? "" : here, path, NULL);
  return ltn_path_identity(whole);
}

/* The time of the last change of status also catches a file that was given its old time again. It
 * may differ between machines, so it counts only towards the folder's name. */
static void note_file(GChecksum *sum, const char *path, gboolean strictly) {
  struct stat file = {0};
  g_stat(path, &file);
  gint64 facts[] = {file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec,
                    strictly ? file.st_ctim.tv_sec : 0, strictly ? file.st_ctim.tv_nsec : 0};
  g_checksum_update(sum, (const guchar *)path, (gssize)strlen(path) + 1);
  g_checksum_update(sum, (const guchar *)facts, sizeof facts);
}

static char *fingerprint(const char *input, gboolean strictly) {
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  g_autoptr(GArray) numbers = ltn_path_is_sequence(input) ? ltn_sequence_list(input, NULL) : NULL;
  for (guint i = 0; numbers && i < numbers->len; i++) {
    g_autofree char *path = ltn_sequence_path(input, g_array_index(numbers, gint64, i));
    note_file(sum, path, strictly);
  }
  if (!numbers)
    note_file(sum, input, strictly);
  return g_strdup(g_checksum_get_string(sum));
}

/* Adds the fingerprints of the inputs to @inputs, if that is not NULL. */
static GVariant *pack_paths(const LtnGraph *graph, GHashTable *paths, GVariantBuilder *inputs) {
  GVariantBuilder packed = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(PATHS_TYPE));
  g_autoptr(GList) ids = sorted_ids(paths);
  for (const GList *id = ids; id; id = id->next) {
    g_autofree char *path = absolute(g_hash_table_lookup(paths, id->data));
    g_variant_builder_add(&packed, "{s^ay}", id->data, path);
    if (!inputs || is_sink(graph, id->data))
      continue;
    g_autofree char *loose = fingerprint(path, FALSE), *strict = fingerprint(path, TRUE);
    g_variant_builder_add(inputs, "(^ayss)", path, loose, strict);
  }
  return g_variant_builder_end(&packed);
}

static GHashTable *paths_of_item(const LtnSlurmOptions *options, guint item) {
  return ((const LtnBatchItem *)options->batch->pdata[item])->paths;
}

static GVariant *describe_work(const LtnClosure *closure, const LtnSlurmOptions *options) {
  const LtnRenderOptions *render = &options->render;
  GVariantBuilder work = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_VARDICT);
  GVariantBuilder inputs = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayss)"));
  GVariantBuilder items = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" PATHS_TYPE));
  for (guint i = 0; options->batch && i < options->batch->len; i++)
    g_variant_builder_add_value(&items,
                                pack_paths(closure->graph, paths_of_item(options, i), &inputs));
  GVariant *paths = pack_paths(closure->graph, closure->paths, options->batch ? NULL : &inputs);
  const struct {
    const char *name;
    GVariant *value;
  } fields[] = {
      {"version", g_variant_new_string(LTN_VERSION)},
      {"flow", g_variant_new_take_string(ltn_flow_to_text(closure->flow))},
      {"paths", paths},
      {"items", g_variant_builder_end(&items)},
      {"inputs", g_variant_builder_end(&inputs)},
      {"render", g_variant_new("(bxxxbb)", render->has_range, render->first, render->end,
                               render->preroll, render->no_fuse, render->media.salvage)},
      {"backend", g_variant_new_string(ltn_backend_name(render->backend))},
      {"cut", g_variant_new("(ux^ay)", options->chunks, options->preroll, options->device ?: "")},
  };
  for (guint i = 0; i < G_N_ELEMENTS(fields); i++)
    g_variant_builder_add(&work, "{sv}", fields[i].name, fields[i].value);
  return g_variant_ref_sink(g_variant_builder_end(&work));
}

LtnRenderOptions ltn_order_options(const LtnOrder *order) {
  LtnRenderOptions render = {0};
  g_variant_lookup(order->work, "render", "(bxxxbb)", &render.has_range, &render.first, &render.end,
                   &render.preroll, &render.no_fuse, &render.media.salvage);
  const char *backend = NULL;
  g_variant_lookup(order->work, "backend", "&s", &backend);
  ltn_backend_parse(backend, &render.backend);
  return render;
}

static GArray *cut(const LtnClosure *closure, const LtnSlurmOptions *options,
                   LtnProblems *problems) {
  const LtnMediaContext *media = &options->render.media;
  g_autofree char *reason = NULL;
  int past = ltn_past_frames(closure->graph, &reason);
  gboolean whole = past == LTN_PAST_ENDLESS && options->preroll < 0;
  gint64 preroll = past == LTN_PAST_ENDLESS ? options->preroll : MAX(past, options->preroll);
  GArray *pieces = ltn_piece_cut(closure, &options->render,
                                 whole ? 1 : options->chunks ?: USUAL_CHUNKS, preroll, problems);
  if (pieces && reason && media->warn && options->chunks != 1) {
    g_autofree char *note =
        whole ? g_strdup_printf("%s, so the flow is kept whole; --preroll N splits it", reason)
              : g_strdup_printf("%s, so each chunk has a preroll of %" G_GINT64_FORMAT, reason,
                                preroll);
    media->warn(note, media->warn_data);
  }
  return pieces;
}

static gboolean check_batch(const LtnClosure *closure, const LtnSlurmOptions *options,
                            GError **error) {
  LtnClosure first = {closure->flow, closure->graph, paths_of_item(options, 0)};
  g_autofree char *reason = ltn_past_live_reason(&first);
  return reason ? ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                           "%s, and a Slurm job can only read and write files", reason)
                : ltn_render_check_paths(&first, error);
}

static char *first_output(const LtnGraph *graph, GHashTable *paths) {
  for (guint i = 0; i < graph->vertices->len; i++) {
    const char *id = ltn_graph_vertex(graph, i)->node->id, *path = g_hash_table_lookup(paths, id);
    if (path && is_sink(graph, id) && !g_str_equal(path, "/dev/null"))
      return absolute(path);
  }
  return g_strdup("/dev/null");
}

static char *name_folder(const LtnOrder *order) {
  g_autofree char *parent = g_str_equal(order->output, "/dev/null")
                                ? g_get_current_dir()
                                : g_path_get_dirname(order->output);
  g_autofree char *hash = g_compute_checksum_for_data(
      G_CHECKSUM_SHA256, g_variant_get_data(order->work), g_variant_get_size(order->work));
  g_autofree char *name = g_strdup_printf(".lateen-slurm-%.*s", NAME_DIGITS, hash);
  return g_build_filename(parent, name, NULL);
}

LtnOrder *ltn_order_new(const LtnClosure *closure, const LtnSlurmOptions *options,
                        LtnProblems *problems) {
  g_autoptr(LtnOrder) order = g_new0(LtnOrder, 1);
  g_autoptr(GError) error = NULL;
  if (!options->batch)
    order->pieces = cut(closure, options, problems);
  else if (check_batch(closure, options, &error))
    order->pieces = g_array_new(FALSE, FALSE, sizeof(LtnPiece));
  ltn_problems_take(problems, &error);
  if (!order->pieces)
    return NULL;
  order->chunks = options->batch ? options->batch->len : order->pieces->len;
  order->work = describe_work(closure, options);
  order->output =
      first_output(closure->graph, options->batch ? paths_of_item(options, 0) : closure->paths);
  order->folder = name_folder(order);
  return g_steal_pointer(&order);
}

void ltn_order_free(LtnOrder *order) {
  g_free(order->folder);
  g_free(order->output);
  g_clear_pointer(&order->work, g_variant_unref);
  g_clear_pointer(&order->pieces, g_array_unref);
  g_clear_pointer(&order->closure, ltn_closure_free);
  g_free(order);
}

gboolean ltn_order_save(const LtnOrder *order, GError **error) {
  g_autofree char *path = g_build_filename(order->folder, "order", NULL);
  if (ltn_order_is_done(order->folder))
    ltn_order_remove(order->folder);
  if (g_file_test(path, G_FILE_TEST_EXISTS))
    return TRUE;
  if (g_mkdir_with_parents(order->folder, 0777) < 0)
    return ltn_file_fail(error, order->folder, "make the folder");
  GVariantBuilder pieces = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_STRING_ARRAY);
  for (guint i = 0; i < order->pieces->len; i++) {
    g_autoptr(JsonNode) json = ltn_piece_to_json(&g_array_index(order->pieces, LtnPiece, i));
    g_variant_builder_add_value(&pieces, g_variant_new_take_string(ltn_json_to_string(json)));
  }
  g_autoptr(GVariant) all = g_variant_ref_sink(g_variant_new("(@a{sv}as)", order->work, &pieces));
  return g_file_set_contents(path, g_variant_get_data(all), (gssize)g_variant_get_size(all), error);
}

static gboolean read_pieces(LtnOrder *order, const char *const *texts, GError **error) {
  order->pieces = g_array_new(FALSE, FALSE, sizeof(LtnPiece));
  for (; *texts; texts++) {
    LtnPiece piece;
    g_autoptr(JsonNode) json = ltn_json_parse(*texts, &(LtnJsonOptions){0}, error);
    if (!json || !ltn_piece_from_json(json, &piece, error))
      return FALSE;
    g_array_append_val(order->pieces, piece);
  }
  return TRUE;
}

static gboolean read_order(LtnOrder *order, const char *path, const char **flow, GError **error) {
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GBytes) bytes = g_file_load_bytes(file, NULL, NULL, error);
  if (!bytes)
    return FALSE;
  g_autoptr(GVariant) all =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(ORDER_TYPE), bytes, FALSE));
  g_autofree const char **pieces = NULL;
  g_variant_get(all, "(@a{sv}^a&s)", &order->work, &pieces);
  const char *version = "";
  g_variant_lookup(order->work, "version", "&s", &version);
  g_autoptr(GVariant) items =
      g_variant_lookup_value(order->work, "items", G_VARIANT_TYPE("a" PATHS_TYPE));
  if (!g_str_equal(version, LTN_VERSION) || !items ||
      !g_variant_lookup(order->work, "flow", "&s", flow))
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_IN_FILE(path),
                    "it is no order from Lateen " LTN_VERSION "; submit the job again");
  order->chunks = g_variant_n_children(items) ?: g_strv_length((char **)pieces);
  return read_pieces(order, pieces, error);
}

LtnOrder *ltn_order_load(const char *folder, LtnProblems *problems) {
  g_autoptr(LtnOrder) order = g_new0(LtnOrder, 1);
  order->folder = g_strdup(folder);
  g_autofree char *path = g_build_filename(folder, "order", NULL);
  g_autoptr(GError) error = NULL;
  const char *flow = NULL;
  if (read_order(order, path, &flow, &error))
    order->closure = ltn_closure_from_text(flow, problems);
  ltn_problems_take(problems, &error);
  return order->closure ? g_steal_pointer(&order) : NULL;
}

GHashTable *ltn_order_paths(const LtnOrder *order, int item) {
  g_autoptr(GVariant) field =
      g_variant_lookup_value(order->work, item < 0 ? "paths" : "items",
                             G_VARIANT_TYPE(item < 0 ? PATHS_TYPE : "a" PATHS_TYPE));
  GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  if (!field)
    return paths;
  g_autoptr(GVariant) packed =
      item < 0 ? g_variant_ref(field) : g_variant_get_child_value(field, item);
  GVariantIter each;
  g_variant_iter_init(&each, packed);
  for (char *id, *path; g_variant_iter_next(&each, "{s^ay}", &id, &path);)
    g_hash_table_insert(paths, id, path);
  return paths;
}

static gboolean is_there(const char *output) {
  g_autoptr(GArray) numbers = ltn_path_is_sequence(output) ? ltn_sequence_list(output, NULL) : NULL;
  return g_file_test(output, G_FILE_TEST_EXISTS) || (numbers && numbers->len > 0);
}

void ltn_order_forget_lost_items(const LtnOrder *order, const LtnGraph *graph) {
  for (int item = 0; order->pieces->len == 0 && item < (int)order->chunks; item++) {
    g_autoptr(GHashTable) paths = ltn_order_paths(order, item);
    g_autoptr(GList) ids = g_hash_table_get_keys(paths);
    g_autofree char *mark = ltn_order_file(order->folder, item, "piece");
    for (const GList *id = ids; id; id = id->next)
      if (is_sink(graph, id->data) && !is_there(g_hash_table_lookup(paths, id->data)))
        g_unlink(mark);
  }
}

static gboolean has_value(gpointer key, gpointer value, gpointer wanted) {
  return g_str_equal(value, wanted);
}

gboolean ltn_order_check_inputs(const LtnOrder *order, GHashTable *paths, GError **error) {
  g_autoptr(GVariantIter) inputs = NULL;
  g_variant_lookup(order->work, "inputs", "a(ayss)", &inputs);
  for (const char *path, *then;
       inputs && g_variant_iter_next(inputs, "(^&ay&s&s)", &path, &then, NULL);) {
    g_autofree char *now =
        g_hash_table_find(paths, has_value, (gpointer)path) ? fingerprint(path, FALSE) : NULL;
    if (now && !g_str_equal(now, then))
      return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(path),
                      "it has changed since the submit, or the node %s cannot see it",
                      g_get_host_name());
  }
  return TRUE;
}

char *ltn_order_file(const char *folder, int chunk, const char *extension) {
  return chunk < 0 ? g_strdup_printf("%s/join.%s", folder, extension)
                   : g_strdup_printf("%s/chunk-%d.%s", folder, chunk, extension);
}

gboolean ltn_order_is_done(const char *folder) {
  g_autofree char *mark = g_build_filename(folder, "done", NULL);
  return g_file_test(mark, G_FILE_TEST_EXISTS);
}

static void remove_files(const char *folder, gboolean all) {
  g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
  for (const char *name; files && (name = g_dir_read_name(files));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (all || !(g_str_has_suffix(name, ".log") || g_str_equal(name, "done")))
      g_unlink(path);
  }
}

gboolean ltn_order_finish(const char *folder, GError **error) {
  g_autofree char *mark = g_build_filename(folder, "done", NULL);
  if (!g_file_set_contents(mark, "", 0, error))
    return FALSE;
  remove_files(folder, FALSE);
  return TRUE;
}

void ltn_order_remove(const char *folder) {
  remove_files(folder, TRUE);
  g_rmdir(folder);
}
