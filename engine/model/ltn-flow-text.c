/* The text of a .flow file. */
#include "ltn-flow.h"

#include "ltn-limits.h"
#include "ltn-text.h"
#include "ltn-unsaved.h"

#include <glib/gstdio.h>

enum {
  LINE_WIDTH = 100,
};

static gboolean check_version(JsonNode *root, LtnPlace place, GError **error) {
  double version = 0;
  if (!ltn_json_member(root, "lateen"))
    return ltn_fail(error, LTN_ERROR_INVALID, place,
                    "this is not a flow: it must be a JSON object with \"lateen\": %d",
                    LTN_FLOW_VERSION);
  if (ltn_json_number(ltn_json_member(root, "lateen"), &version) && version > LTN_FLOW_VERSION) {
    g_autofree char *given = ltn_json_to_string(ltn_json_member(root, "lateen"));
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, place,
                    "it has format version %s, which is newer than the version %d that this "
                    "Lateen reads; upgrade Lateen",
                    given, LTN_FLOW_VERSION);
  }
  return version == LTN_FLOW_VERSION ||
         ltn_fail(error, LTN_ERROR_INVALID, place, "\"lateen\" must be the format version, %d",
                  LTN_FLOW_VERSION);
}

static gboolean check_id(const LtnFlow *flow, const char *id, LtnPlace place, GError **error) {
  if (!id)
    return ltn_fail(error, LTN_ERROR_INVALID, place,
                    "each node must be an object with a string \"id\"");
  if (!flow->closed && !ltn_id_is_valid(id))
    return ltn_fail(error, LTN_ERROR_INVALID, place,
                    "an id starts with a letter or _, and goes on with letters, digits, _ and -");
  const LtnNode *twin = ltn_flow_find(flow, id);
  return !twin || ltn_fail(error, LTN_ERROR_INVALID, place,
                           "duplicate id: the node on line %d has it too", twin->line);
}

static gboolean read_node(LtnFlow *flow, JsonNode *json, int line, GError **error) {
  const char *id = ltn_json_string(ltn_json_member(json, "id"));
  LtnPlace place = {flow->path, line, id};
  if (!check_id(flow, id, place, error))
    return FALSE;
  g_autoptr(LtnNode) node = ltn_node_new(id, NULL);
  node->line = line;
  g_autoptr(GPtrArray) keys = ltn_json_names(json);
  for (guint i = 0; i < keys->len; i++) {
    const char *key = keys->pdata[i];
    JsonNode *value = ltn_json_member(json, key);
    gboolean is_table = g_str_equal(key, "params") || g_str_equal(key, "inputs");
    if (is_table && !ltn_json_object(value))
      return ltn_fail(error, LTN_ERROR_INVALID, place, "\"%s\" must be an object", key);
    if (!g_str_equal(key, "id") && !(is_table && !json_object_get_size(ltn_json_object(value))))
      ltn_node_set(node, key, NULL, json_node_ref(value));
  }
  ltn_flow_insert(flow, -1, g_steal_pointer(&node));
  return TRUE;
}

static gboolean read_nodes(LtnFlow *flow, JsonArray *nodes, const GArray *lines, GError **error) {
  if (!nodes)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(flow->path),
                    "a flow must have an array \"nodes\"");
  for (guint i = 0; i < lines->len; i++)
    if (!read_node(flow, json_array_get_element(nodes, i), g_array_index(lines, int, i), error))
      return FALSE;
  return TRUE;
}

static LtnFlow *parse(const char *text, const char *path, gboolean closed, GError **error) {
  static const LtnJsonBound bounds[] = {{"nodes", LTN_MAX_NODES}, {0}};
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(int));
  LtnJsonOptions options = {LTN_IN_FILE(path), .list = "nodes", .list_lines = lines,
                            .bounds = bounds};
  g_autoptr(JsonNode) root = ltn_json_parse(text, &options, error);
  if (!root || !check_version(root, options.place, error))
    return NULL;

  g_autoptr(LtnFlow) flow = ltn_flow_new(path);
  flow->closed = closed;
  if (!read_nodes(flow, ltn_json_array(ltn_json_member(root, "nodes")), lines, error))
    return NULL;
  json_node_unref(flow->keys);
  flow->keys = g_steal_pointer(&root);
  ltn_flow_set(flow, "lateen", NULL, NULL);
  ltn_flow_set(flow, "nodes", NULL, NULL);
  ltn_unsaved_drop(flow);
  return g_steal_pointer(&flow);
}

/* Sets *used to the number of @runs that are embedded files. */
static LtnFlow *parse_lifted(const char *text, const char *path, const GPtrArray *runs, guint *used,
                             GError **error) {
  *used = 0;
  if (!text || strlen(text) > LTN_MAX_TEXT_BYTES) {
    ltn_set_error(error, LTN_ERROR_LIMIT, LTN_IN_FILE(path),
                  "a flow may have at most %d MiB, beside its embedded media",
                  LTN_MAX_TEXT_BYTES >> 20);
    return NULL;
  }
  g_autoptr(LtnFlow) flow = parse(text, path, FALSE, error);
  JsonNode *json = flow ? ltn_flow_get(flow, "embedded", NULL) : NULL;
  if (json && !(flow->embedded = ltn_embedded_from_json(json, runs, used, error))) {
    ltn_error_locate(error, LTN_IN_FILE(path));
    return NULL;
  }
  if (json)
    ltn_flow_set(flow, "embedded", NULL, NULL);
  return g_steal_pointer(&flow);
}

/* Takes @text. If a "base64" stands anywhere else, it is parsed again as it was written. */
static LtnFlow *parse_open(char *text, const char *path, GError **error) {
  g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text) + 1);
  g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  g_autofree char *rest = ltn_embedded_lift(bytes, runs);
  gboolean is_small = g_bytes_get_size(bytes) <= LTN_MAX_TEXT_BYTES && runs->len > 0;
  guint used = 0;
  g_autoptr(LtnFlow) flow = parse_lifted(rest, path, runs, &used, is_small ? NULL : error);
  if (flow ? used == runs->len : !is_small)
    return g_steal_pointer(&flow);
  g_ptr_array_set_size(runs, 0);
  return parse_lifted(text, path, runs, &used, error);
}

LtnFlow *ltn_flow_parse(const char *text, const char *path, GError **error) {
  return parse_open(g_strdup(text), path, error);
}

LtnFlow *ltn_flow_parse_closed(const char *text, GError **error) {
  return parse(text, NULL, TRUE, error);
}

/* Only embedded media can make a flow longer than other text, and they start within that length.
 * Gives the size of such a file, or else 0. It is not mapped, which could fail for its size. */
static goffset measure_with_media(const char *path) {
  GStatBuf info;
  if (g_stat(path, &info) != 0 || !S_ISREG(info.st_mode) || info.st_size <= LTN_MAX_TEXT_BYTES)
    return 0;
  FILE *file = g_fopen(path, "rbe");
  if (!file)
    return 0;
  g_autofree char *head = g_malloc(LTN_MAX_TEXT_BYTES);
  gsize size = fread(head, 1, LTN_MAX_TEXT_BYTES, file);
  fclose(file);
  return memmem(head, size, "\"base64\"", strlen("\"base64\"")) ? info.st_size : 0;
}

LtnFlow *ltn_flow_load(const char *path, GError **error) {
  char *text = NULL;
  goffset size = measure_with_media(path);
  if (size > (goffset)LTN_MAX_EMBEDDED_BYTES + LTN_MAX_TEXT_BYTES)
    ltn_set_error(error, LTN_ERROR_LIMIT, LTN_IN_FILE(path),
                  "a flow may have at most %d MiB of embedded media, as base64",
                  LTN_MAX_EMBEDDED_BYTES >> 20);
  else if (size > 0)
    g_file_get_contents(path, &text, NULL, error);
  else
    text = ltn_text_read(path, FALSE, error);
  return text ? parse_open(text, path, error) : NULL;
}

static int rank_of(const char *key) {
  static const char *const order[] = {"description", "type",   "params",   "inputs",
                                      "bypass",      "size",   "rate",     "clock",
                                      "precision",   "expose", "position", "source"};
  int rank = 0;
  while (rank < (int)G_N_ELEMENTS(order) && !g_str_equal(order[rank], key))
    rank++;
  return rank;
}

static int compare_keys(gconstpointer a, gconstpointer b) {
  const char *first = *(char *const *)a, *second = *(char *const *)b;
  int difference = rank_of(first) - rank_of(second);
  return difference ? difference : strcmp(first, second);
}

/* Each of the object's members as `"key": value`, in the order of a file. */
static GPtrArray *write_members(JsonNode *object) {
  g_autoptr(GPtrArray) keys = ltn_json_names(object);
  g_ptr_array_sort(keys, compare_keys);
  GPtrArray *members = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < keys->len; i++) {
    if (ltn_is_unsaved_key(keys->pdata[i]))
      continue;
    GString *member = g_string_new(NULL);
    ltn_json_append_string(member, keys->pdata[i]);
    g_string_append(member, ": ");
    ltn_json_append(member, ltn_json_member(object, keys->pdata[i]), TRUE);
    g_ptr_array_add(members, g_string_free(member, FALSE));
  }
  return members;
}

static void write_node(GString *text, const LtnNode *node) {
  gsize line_start = text->len;
  g_string_append(text, "    {\"id\": ");
  ltn_json_append_string(text, node->id);
  g_autoptr(GPtrArray) members = write_members(node->keys);
  for (guint i = 0; i < members->len; i++) {
    g_string_append_c(text, ',');
    if (text->len - line_start + strlen(members->pdata[i]) + 3 > LINE_WIDTH) {
      line_start = text->len + 1;
      g_string_append(text, "\n    ");
    }
    g_string_append_printf(text, " %s", (char *)members->pdata[i]);
  }
  g_string_append_c(text, '}');
}

char *ltn_flow_to_text(const LtnFlow *flow) {
  GString *text = g_string_new(NULL);
  g_string_append_printf(text, "{\n  \"lateen\": %d,\n", LTN_FLOW_VERSION);
  g_autoptr(GPtrArray) members = write_members(flow->keys);
  for (guint i = 0; i < members->len; i++)
    g_string_append_printf(text, "  %s,\n", (char *)members->pdata[i]);
  g_string_append(text, "  \"nodes\": [\n");
  for (guint i = 0; i < flow->nodes->len; i++) {
    write_node(text, ltn_flow_node(flow, i));
    g_string_append(text, i + 1 < flow->nodes->len ? ",\n" : "\n");
  }
  g_string_append(text, flow->embedded ? "  ],\n  \"embedded\": " : "  ]");
  if (flow->embedded)
    ltn_embedded_append(flow->embedded, text);
  g_string_append(text, "\n}\n");
  return g_string_free(text, FALSE);
}

gboolean ltn_flow_save(const LtnFlow *flow, const char *path, GError **error) {
  g_autofree char *text = ltn_flow_to_text(flow);
  return ltn_text_write(path, text, error);
}
