/* Gives the paths of -i and -o to sources and sinks, and sees whether they make a batch. */
#include "ltn-job-private.h"

#include "ltn-batch.h"
#include "ltn-text.h"

static gboolean refuse_end(const GPtrArray *ids, const char *option, const char *what,
                           const char *word, GError **error) {
  if (ids->len == 0)
    return ltn_wrong_call(
        error, "%s %s: the flow has no %s%s", option, word, what,
        g_str_equal(option, "-i")
            ? "; name the generator that the file stands in for, as in -i NODE=PATH"
            : "");
  g_autofree char *hint = ltn_text_suggest("", ids);
  return ltn_wrong_call(error, "%s %s: say which %s, as in %s %s=PATH%s", option, word, what,
                        option, (char *)ids->pdata[0], hint);
}

/* The node that the [NODE=]PATH of an -i or -o means, and in *path the rest. */
static LtnNode *find_end(LtnFlow *flow, const char *option, const char *type, const char *word,
                         const char **path, GError **error) {
  g_autoptr(GPtrArray) ids = ltn_override_find(flow, type);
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
  g_autofree char *resolved = ltn_override_path(flow, path);
  ltn_node_set(node, "params", "path", ltn_json_new_string(resolved));
}

gboolean ltn_job_set_outputs(const LtnJob *job, LtnFlow *flow, GError **error) {
  g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
  for (char **word = job->outputs; word && *word; word++) {
    const char *path = NULL;
    LtnNode *node = find_end(flow, "-o", "file-sink", *word, &path, error);
    if (!node)
      return FALSE;
    if (!g_hash_table_add(done, node))
      return ltn_wrong_call(error, "-o is given twice for the sink '%s'", node->id);
    set_path(flow, node, path);
  }
  return TRUE;
}

static gboolean has_named_sink(const LtnFlow *flow) {
  g_autoptr(GPtrArray) ids = ltn_override_find(flow, "file-sink");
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
      return ltn_wrong_call(error, "only one source may be given a folder or several inputs");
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
  g_autoptr(GPtrArray) files = ltn_override_find(flow, "file-source");
  if (!named && files->len > 0)
    return;
  for (guint i = 0; i < flow->nodes->len; i++) {
    LtnNode *node = ltn_flow_node(flow, i);
    if ((named && node != named) || !ltn_override_can_stand_in(node))
      continue;
    if (found)
      return;
    found = node;
  }
  if (found)
    ltn_override_stand_in(found);
}

gboolean ltn_job_set_inputs(LtnJob *job, LtnFlow *flow, GError **error) {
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
