/* Builds a flow from a command line. */
#include "ltn-job.h"

#include "ltn-batch.h"
#include "ltn-builtins.h"
#include "ltn-text.h"

#define wrong_call(error, ...)                                                                     \
  (g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__), FALSE)

void ltn_job_clear(LtnJob *job) {
  char *strings[] = {job->file,      job->chain,  job->size,   job->rate,
                     job->precision, job->device, job->backend};
  for (guint i = 0; i < G_N_ELEMENTS(strings); i++)
    g_free(strings[i]);
  g_strfreev(job->inputs);
  g_strfreev(job->outputs);
  g_strfreev(job->settings);
  g_free(job->batch_source);
  g_clear_pointer(&job->batch_inputs, g_ptr_array_unref);
}

/* Words are taken as file names, that is as bytes, so that no locale can refuse them. */
GOptionEntry *ltn_job_options(LtnJob *job) {
  const GOptionArg one = G_OPTION_ARG_FILENAME, many = G_OPTION_ARG_FILENAME_ARRAY;
  const GOptionEntry entries[] = {
      {"chain", 'e', 0, one, &job->chain, "Units in a row, in place of a flow",
       "'UNIT k=v ! UNIT'"},
      {"input", 'i', 0, many, &job->inputs, "The file that a source reads", "[NODE=]PATH"},
      {"output", 'o', 0, many, &job->outputs, "The file that a sink writes", "[NODE=]PATH"},
      {"set", 0, 0, many, &job->settings, "Set a parameter", "NODE.PARAM=VALUE"},
      {"size", 0, 0, one, &job->size, "The size of nodes that have no input", "WxH"},
      {"rate", 0, 0, one, &job->rate, "Frames a second, where no source has its own", "R"},
      {"precision", 0, 0, one, &job->precision, "auto, float or byte", "P"},
      {"device", 0, 0, one, &job->device, "A number or a name from `lateen devices`", "GPU"},
      {"backend", 0, 0, one, &job->backend, "auto or fragment", "B"},
      {"no-fuse", 0, 0, G_OPTION_ARG_NONE, &job->no_fuse, "Draw each unit by itself", NULL},
      G_OPTION_ENTRY_NULL,
  };
  return g_memdup2(entries, sizeof entries);
}

static gboolean names_outputs(const LtnJob *job) {
  for (char **output = job->outputs; output && *output; output++)
    if (strstr(*output, LTN_BATCH_NAME))
      return TRUE;
  return FALSE;
}

static gboolean is_program_name(const char *path) {
  static const char *const shaders[] = {".fs", ".frag", ".glsl", NULL};
  return ltn_is_flow_name(path) || g_strv_contains(shaders, strrchr(path, '.') ?: "");
}

static gboolean take_words(LtnJob *job, int argc, char **argv, GError **error) {
  for (int i = 1; i < argc; i++) {
    /* The shell turns -i *.mp4 into one input and more words. */
    if (job->inputs && names_outputs(job) && !is_program_name(argv[i])) {
      guint count = g_strv_length(job->inputs);
      job->inputs = g_renew(char *, job->inputs, count + 2);
      job->inputs[count] = g_strdup(argv[i]);
      job->inputs[count + 1] = NULL;
    } else if (job->file || job->chain) {
      return wrong_call(error,
                        "'%s' is one word too many: give one flow, shader or chain, and for "
                        "several inputs an output such as 'out/" LTN_BATCH_NAME ".mp4'",
                        argv[i]);
    } else {
      job->file = g_strdup(argv[i]);
    }
  }
  if (!job->file && !job->chain && !job->inputs)
    return wrong_call(error, "give a flow, a shader, a chain (-e) or an input (-i)");
  if (job->backend &&
      !g_strv_contains((const char *const[]){"auto", "fragment", NULL}, job->backend))
    return wrong_call(error, "--backend must be auto or fragment, not '%s'", job->backend);
  return TRUE;
}

static LtnNode *append_node(LtnFlow *flow, const char *id, const char *type, const char *from) {
  g_autofree char *made = id ? NULL : ltn_flow_new_id(flow, type);
  LtnNode *node = ltn_node_new(id ?: made, type);
  if (from)
    ltn_node_set(node, "inputs", "in", ltn_json_new_string(from));
  ltn_flow_insert(flow, -1, node);
  return node;
}

static char *type_of_path(const char *path) {
  return strchr(path, '/') ? g_strdup(path) : g_strconcat("./", path, NULL);
}

LtnFlow *ltn_job_wrap_shader(const char *path) {
  LtnFlow *flow = ltn_flow_new(NULL);
  g_autofree char *type = type_of_path(path);
  append_node(flow, NULL, type, NULL);
  return flow;
}

/* A path on the command line starts from the current folder, and one in a flow from the flow's. */
static char *path_for(const LtnFlow *flow, const char *path) {
  g_autofree char *here = ltn_flow_resolve(flow, "x");
  if (ltn_media_is_stream(path) || g_path_is_absolute(path) || g_str_equal(here, "x"))
    return g_strdup(path);
  g_autofree char *folder = g_get_current_dir();
  return g_build_filename(folder, path, NULL);
}

static gboolean set_param(LtnFlow *flow, LtnNode *node, const LtnUnit *unit, const char *assignment,
                          GError **error) {
  const char *equals = strchr(assignment, '=');
  if (!equals)
    return wrong_call(error, "expected PARAM=VALUE for '%s', not '%s'", node->id, assignment);
  g_autofree char *name = g_strndup(assignment, equals - assignment);
  int index = ltn_unit_find_param(unit, name, error);
  if (index < 0) {
    ltn_error_locate(error, ltn_flow_place(flow, node));
    return FALSE;
  }
  const LtnParam *param = ltn_unit_param(unit, index);
  g_autofree char *text =
      param->type == LTN_PARAM_PATH ? path_for(flow, equals + 1) : g_strdup(equals + 1);
  ltn_node_set(node, "params", name, ltn_param_parse(param, text));
  return TRUE;
}

typedef struct {
  LtnFlow *flow;
  LtnLibrary *library;
  const LtnJob *job;
  const char *last; /* The id of the node that the next one reads. */
} Chain;

static gboolean set_params(Chain *chain, LtnNode *node, const LtnUnit *unit, char **words,
                           guint count, GError **error) {
  for (guint i = 0; i < count; i++)
    if (!set_param(chain->flow, node, unit, words[i], error))
      return FALSE;
  return TRUE;
}

/* @words are a type and its assignments. A sink as the last link is `out`. */
static gboolean add_link(Chain *chain, char **words, guint count, GError **error) {
  if (count == 0)
    return wrong_call(error, "the chain has an empty link; it is UNIT k=v ! UNIT k=v");
  gboolean is_file = strchr(words[0], '.') && !g_str_has_prefix(words[0], "user:");
  g_autofree char *type = is_file ? type_of_path(words[0]) : g_strdup(words[0]);
  g_autoptr(LtnUnit) unit = ltn_library_describe(chain->library, chain->flow, type, error);
  if (!unit)
    return FALSE;
  if (unit->kind == LTN_UNIT_SINK && !words[count]) {
    LtnNode *out = ltn_flow_find(chain->flow, "out");
    ltn_node_set(out, "type", NULL, ltn_json_new_string(type));
    return set_params(chain, out, unit, words + 1, count - 1, error);
  }
  gboolean first = chain->flow->nodes->len == 2, reads = ltn_unit_count_wired(unit) > 0;
  if (unit->outputs->len == 0 || (!reads && !first))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "'%s' has no %s, so it cannot stand there in a chain", words[0],
                    reads ? "output" : "input");
  /* Shadertoy's generators have ports too. */
  if (first && reads && !chain->job->inputs)
    reads = !ltn_unit_input(unit, 0)->unread;
  /* A generator takes its pace and its length from a clip, if it is given one. */
  if (first && !reads && chain->job->inputs)
    ltn_flow_set(chain->flow, "clock", NULL, ltn_json_new_string("in"));
  LtnNode *node = append_node(chain->flow, NULL, type, reads ? chain->last : NULL);
  chain->last = node->id;
  return set_params(chain, node, unit, words + 1, count - 1, error);
}

static gboolean add_links(Chain *chain, char **words, GError **error) {
  for (;;) {
    guint count = 0;
    while (words[count] && !g_str_equal(words[count], "!"))
      count++;
    if (!add_link(chain, words, count, error))
      return FALSE;
    if (!words[count])
      return TRUE;
    words += count + 1;
  }
}

static gboolean fill_chain(Chain *chain, GError **error) {
  const LtnJob *job = chain->job;
  g_auto(GStrv) words = NULL;
  g_autoptr(GError) mistake = NULL;
  if (job->file) {
    g_autofree char *type = type_of_path(job->file);
    return add_link(chain, (char *[]){type, NULL}, 1, error);
  }
  if (job->chain && !g_shell_parse_argv(job->chain, NULL, &words, &mistake))
    return wrong_call(error, "cannot read the chain: %s", mistake->message);
  return !words || add_links(chain, words, error);
}

static LtnFlow *make_chain(const LtnJob *job, LtnLibrary *library, GError **error) {
  g_autoptr(LtnFlow) flow = ltn_flow_new(NULL);
  append_node(flow, "in", "file-source", NULL);
  LtnNode *sink = append_node(flow, "out", "file-sink", NULL);
  Chain chain = {flow, library, job, "in"};
  if (!fill_chain(&chain, error))
    return NULL;
  ltn_node_set(sink, "inputs", "in", ltn_json_new_string(chain.last));
  return g_steal_pointer(&flow);
}

/* The ids of the nodes of one type. */
static GPtrArray *find_ends(const LtnFlow *flow, const char *type) {
  GPtrArray *ids = g_ptr_array_new();
  for (guint i = 0; i < flow->nodes->len; i++)
    if (g_strcmp0(ltn_node_type(ltn_flow_node(flow, i)), type) == 0)
      g_ptr_array_add(ids, ltn_flow_node(flow, i)->id);
  return ids;
}

static gboolean has_node_of(const LtnFlow *flow, const char *type) {
  g_autoptr(GPtrArray) ids = find_ends(flow, type);
  return ids->len > 0;
}

static LtnFlow *open_flow(const LtnJob *job, LtnLibrary *library, GError **error) {
  if (!job->file || !ltn_is_flow_name(job->file))
    return make_chain(job, library, error);
  g_autoptr(LtnFlow) flow = ltn_flow_load(job->file, error);
  /* A flow that is made to be a node runs as a shader does. */
  if (flow && has_node_of(flow, "output") && !has_node_of(flow, "file-sink"))
    return make_chain(job, library, error);
  return g_steal_pointer(&flow);
}

static gboolean refuse_end(const GPtrArray *ids, const char *option, const char *what,
                           const char *word, GError **error) {
  if (ids->len == 0)
    return wrong_call(error, "%s %s: the flow has no %s%s", option, word, what,
                      g_str_equal(option, "-i")
                          ? "; name the generator that the file stands in for, as in -i NODE=PATH"
                          : "");
  g_autofree char *hint = ltn_text_suggest("", ids);
  return wrong_call(error, "%s %s: say which %s, as in %s %s=PATH%s", option, word, what, option,
                    (char *)ids->pdata[0], hint);
}

/* The node that the [NODE=]PATH of an -i or -o means, and in *path the rest. */
static LtnNode *find_end(LtnFlow *flow, const char *option, const char *type, const char *word,
                         const char **path, GError **error) {
  g_autoptr(GPtrArray) ids = find_ends(flow, type);
  g_autofree char *id = g_strndup(word, strcspn(word, "="));
  LtnNode *node = strchr(word, '=') ? ltn_flow_find(flow, id) : NULL;
  *path = node ? word + strlen(id) + 1 : word;
  if (!node && ids->len == 1)
    node = ltn_flow_find(flow, ids->pdata[0]);
  if (node && g_ptr_array_find(ids, node->id, NULL))
    return node;
  refuse_end(ids, option, type, word, error);
  return NULL;
}

static void set_path(LtnFlow *flow, LtnNode *node, const char *path) {
  g_autofree char *resolved = path_for(flow, path);
  ltn_node_set(node, "params", "path", ltn_json_new_string(resolved));
}

static gboolean set_outputs(const LtnJob *job, LtnFlow *flow, GError **error) {
  g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
  for (char **word = job->outputs; word && *word; word++) {
    const char *path = NULL;
    LtnNode *node = find_end(flow, "-o", "file-sink", *word, &path, error);
    if (!node)
      return FALSE;
    if (!g_hash_table_add(done, node))
      return wrong_call(error, "-o is given twice for the sink '%s'", node->id);
    set_path(flow, node, path);
  }
  return TRUE;
}

static gboolean has_named_sink(const LtnFlow *flow) {
  g_autoptr(GPtrArray) ids = find_ends(flow, "file-sink");
  for (guint i = 0; i < ids->len; i++) {
    JsonNode *path = ltn_node_get(ltn_flow_find(flow, ids->pdata[i]), "params", "path");
    if (strstr(ltn_json_string(path) ?: "", LTN_BATCH_NAME))
      return TRUE;
  }
  return FALSE;
}

/* A batch goes through the source that has a folder or several inputs, or else the first. */
static gboolean find_batch(LtnJob *job, const LtnFlow *flow, const GPtrArray *nodes,
                           const GPtrArray *paths, GError **error) {
  const LtnNode *batched = NULL;
  for (guint i = 0; i < nodes->len; i++) {
    guint first = i;
    g_ptr_array_find((GPtrArray *)nodes, nodes->pdata[i], &first);
    if (first == i && !g_file_test(paths->pdata[i], G_FILE_TEST_IS_DIR))
      continue;
    if (batched && batched != nodes->pdata[i])
      return wrong_call(error, "only one source may be given a folder or several inputs");
    batched = nodes->pdata[i];
  }
  if (!batched && nodes->len > 0 && has_named_sink(flow))
    batched = nodes->pdata[0];
  job->batch_source = batched ? g_strdup(batched->id) : NULL;
  job->batch_inputs = g_ptr_array_new();
  for (guint i = 0; i < nodes->len; i++)
    if (nodes->pdata[i] == batched)
      g_ptr_array_add(job->batch_inputs, paths->pdata[i]);
  return TRUE;
}

/* Lets a file stand in for the generator or camera that an -i names, or else for the only one in a
 * flow that reads no file. */
static void make_room_for_file(LtnFlow *flow, const char *word) {
  g_autofree char *id = g_strndup(word, strcspn(word, "="));
  LtnNode *named = strchr(word, '=') ? ltn_flow_find(flow, id) : NULL, *found = NULL;
  if (!named && has_node_of(flow, "file-source"))
    return;
  for (guint i = 0; i < flow->nodes->len; i++) {
    LtnNode *node = ltn_flow_node(flow, i);
    const LtnUnit *builtin = ltn_builtin_unit(ltn_node_type(node));
    if ((named && node != named) || ltn_node_get(node, "inputs", NULL) ||
        (builtin && builtin->kind != LTN_UNIT_SOURCE))
      continue;
    if (found)
      return;
    found = node;
  }
  if (!found || g_strcmp0(ltn_node_type(found), "file-source") == 0)
    return;
  json_node_unref(found->keys);
  found->keys = ltn_json_new_object();
  ltn_node_set(found, "type", NULL, ltn_json_new_string("file-source"));
}

static gboolean set_inputs(LtnJob *job, LtnFlow *flow, GError **error) {
  g_autoptr(GPtrArray) nodes = g_ptr_array_new(), paths = g_ptr_array_new();
  for (char **word = job->inputs; word && *word; word++) {
    const char *path = NULL;
    make_room_for_file(flow, *word);
    LtnNode *node = find_end(flow, "-i", "file-source", *word, &path, error);
    if (!node)
      return FALSE;
    set_path(flow, node, path);
    g_ptr_array_add(nodes, node);
    g_ptr_array_add(paths, (gpointer)path);
  }
  return find_batch(job, flow, nodes, paths, error);
}

static gboolean apply_setting(LtnFlow *flow, const LtnGraph *graph, const char *word,
                              GError **error) {
  const char *assignment = NULL;
  g_autofree char *id = ltn_split_reference(word, &assignment);
  if (!assignment || strchr(id, '=') || !strchr(assignment, '='))
    return wrong_call(error, "--set takes NODE.PARAM=VALUE, not '%s'", word);
  LtnNode *node = ltn_flow_require(flow, id, error);
  if (!node) {
    ltn_error_locate(error, LTN_IN_FILE(flow->path));
    return FALSE;
  }
  /* A node without a unit is reported when the flow is closed. */
  const LtnUnit *unit = ltn_graph_find(graph, id)->settings.unit;
  return !unit || set_param(flow, node, unit, assignment, error);
}

static gboolean apply_settings(LtnFlow *flow, LtnLibrary *library, char **words, GError **error) {
  g_autoptr(LtnProblems) later = ltn_problems_new();
  g_autoptr(LtnGraph) graph = words ? ltn_library_bind(library, flow, later) : NULL;
  for (; words && *words; words++)
    if (!apply_setting(flow, graph, *words, error))
      return FALSE;
  return TRUE;
}

static gboolean apply_size(LtnFlow *flow, const char *word, GError **error) {
  g_auto(GStrv) sides = g_strsplit_set(word, "xX", -1);
  guint64 width = 0, height = 0;
  if (g_strv_length(sides) != 2 ||
      !g_ascii_string_to_unsigned(sides[0], 10, 1, G_MAXINT, &width, NULL) ||
      !g_ascii_string_to_unsigned(sides[1], 10, 1, G_MAXINT, &height, NULL))
    return wrong_call(error, "--size takes WxH, as in 1920x1080, not '%s'", word);
  ltn_flow_set(flow, "size", NULL,
               ltn_json_new_numbers((const double[]){(double)width, (double)height}, 2));
  return TRUE;
}

static gboolean apply_flow_keys(const LtnJob *job, LtnFlow *flow, GError **error) {
  LtnRatio rate;
  LtnPrecision precision;
  if (job->rate) {
    ltn_flow_set(flow, "rate", NULL, ltn_json_new_string(job->rate));
    if (!ltn_read_rate(ltn_flow_get(flow, "rate", NULL), &rate, NULL))
      return wrong_call(error, "--rate takes frames a second, as in 25 or 30000/1001, not '%s'",
                        job->rate);
  }
  if (job->precision) {
    ltn_flow_set(flow, "precision", NULL, ltn_json_new_string(job->precision));
    if (!ltn_read_precision(ltn_flow_get(flow, "precision", NULL), &precision, NULL))
      return wrong_call(error, "--precision must be auto, float or byte, not '%s'", job->precision);
  }
  return !job->size || apply_size(flow, job->size, error);
}

static LtnFlow *make_flow(LtnJob *job, LtnLibrary *library, GError **error) {
  g_autoptr(LtnFlow) flow = open_flow(job, library, error);
  if (flow && apply_flow_keys(job, flow, error) && set_outputs(job, flow, error) &&
      set_inputs(job, flow, error) && apply_settings(flow, library, job->settings, error))
    return g_steal_pointer(&flow);
  return NULL;
}

LtnClosure *ltn_job_close(LtnJob *job, int argc, char **argv, LtnProblems *problems) {
  g_autoptr(LtnLibrary) library = ltn_library_new();
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnFlow) flow =
      take_words(job, argc, argv, &error) ? make_flow(job, library, &error) : NULL;
  ltn_problems_take(problems, &error);
  return flow ? ltn_closure_new(library, flow, problems) : NULL;
}
