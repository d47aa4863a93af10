/* Flows and nodes in memory. */
#include "ltn-flow.h"

#include "ltn-text.h"

static JsonNode *get_key(JsonNode *keys, const char *key, const char *member) {
  JsonNode *value = ltn_json_member(keys, key);
  return member ? ltn_json_member(value, member) : value;
}

static void set_member(JsonNode *object, const char *name, JsonNode *value) {
  /* Replacing a member in place leaves json-glib 1.6 with a freed name in its order. */
  json_object_remove_member(ltn_json_object(object), name);
  if (value)
    json_object_set_member(ltn_json_object(object), name, value);
}

static void set_key(JsonNode *keys, const char *key, const char *member, JsonNode *value) {
  if (!member) {
    set_member(keys, key, value);
    return;
  }
  if (!ltn_json_object(ltn_json_member(keys, key)))
    set_member(keys, key, ltn_json_new_object());
  JsonNode *members = ltn_json_member(keys, key);
  set_member(members, member, value);
  if (json_object_get_size(ltn_json_object(members)) == 0)
    set_member(keys, key, NULL);
}

LtnNode *ltn_node_new(const char *id, const char *type) {
  LtnNode *node = g_new0(LtnNode, 1);
  node->id = g_strdup(id);
  node->keys = ltn_json_new_object();
  if (type)
    ltn_node_set(node, "type", NULL, ltn_json_new_string(type));
  return node;
}

LtnNode *ltn_node_copy(const LtnNode *node) {
  LtnNode *copy = g_new0(LtnNode, 1);
  *copy = (LtnNode){g_strdup(node->id), ltn_json_copy(node->keys), node->line};
  return copy;
}

void ltn_node_free(LtnNode *node) {
  g_free(node->id);
  json_node_unref(node->keys);
  g_free(node);
}

JsonNode *ltn_node_get(const LtnNode *node, const char *key, const char *member) {
  return get_key(node->keys, key, member);
}

void ltn_node_set(LtnNode *node, const char *key, const char *member, JsonNode *value) {
  set_key(node->keys, key, member, value);
}

const char *ltn_node_type(const LtnNode *node) {
  return ltn_json_string(ltn_node_get(node, "type", NULL));
}

LtnFlow *ltn_flow_new(const char *path) {
  LtnFlow *flow = g_new0(LtnFlow, 1);
  flow->path = g_strdup(path);
  flow->keys = ltn_json_new_object();
  flow->nodes = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_node_free);
  flow->by_id = g_hash_table_new(g_str_hash, g_str_equal);
  return flow;
}

LtnFlow *ltn_flow_copy(const LtnFlow *flow) {
  LtnFlow *copy = ltn_flow_new(flow->path);
  json_node_unref(copy->keys);
  copy->keys = ltn_json_copy(flow->keys);
  copy->closed = flow->closed;
  copy->embedded = flow->embedded ? ltn_embedded_ref(flow->embedded) : NULL;
  for (guint i = 0; i < flow->nodes->len; i++)
    ltn_flow_insert(copy, -1, ltn_node_copy(ltn_flow_node(flow, i)));
  return copy;
}

void ltn_flow_free(LtnFlow *flow) {
  g_free(flow->path);
  g_clear_pointer(&flow->embedded, ltn_embedded_unref);
  json_node_unref(flow->keys);
  g_hash_table_unref(flow->by_id);
  g_ptr_array_unref(flow->nodes);
  g_free(flow);
}

LtnNode *ltn_flow_node(const LtnFlow *flow, guint index) {
  return flow->nodes->pdata[index];
}

LtnNode *ltn_flow_find(const LtnFlow *flow, const char *id) {
  return g_hash_table_lookup(flow->by_id, id);
}

LtnNode *ltn_flow_require(const LtnFlow *flow, const char *id, GError **error) {
  LtnNode *node = ltn_flow_find(flow, id);
  if (node || !error)
    return node;
  g_autoptr(GPtrArray) ids = g_ptr_array_new();
  for (guint i = 0; i < flow->nodes->len; i++)
    g_ptr_array_add(ids, ltn_flow_node(flow, i)->id);
  g_autofree char *hint = ltn_text_suggest(id, ids);
  ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "there is no node '%s'%s", id, hint);
  return NULL;
}

void ltn_flow_insert(LtnFlow *flow, int index, LtnNode *node) {
  g_assert(!ltn_flow_find(flow, node->id));
  g_ptr_array_insert(flow->nodes, index, node);
  g_hash_table_insert(flow->by_id, node->id, node);
}

LtnNode *ltn_flow_steal(LtnFlow *flow, guint index) {
  g_hash_table_remove(flow->by_id, ltn_flow_node(flow, index)->id);
  return g_ptr_array_steal_index(flow->nodes, index);
}

JsonNode *ltn_flow_get(const LtnFlow *flow, const char *key, const char *member) {
  return get_key(flow->keys, key, member);
}

void ltn_flow_set(LtnFlow *flow, const char *key, const char *member, JsonNode *value) {
  set_key(flow->keys, key, member, value);
}

LtnPlace ltn_flow_place(const LtnFlow *flow, const LtnNode *node) {
  if (!flow->closed)
    return (LtnPlace){flow->path, node->line, node->id};
  double line = 0;
  ltn_json_number(ltn_node_get(node, "origin", "line"), &line);
  return (LtnPlace){ltn_json_string(ltn_node_get(node, "origin", "file")),
                    (int)CLAMP(line, 0, G_MAXINT), node->id};
}

gboolean ltn_is_flow_name(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot && g_ascii_strcasecmp(dot, ".flow") == 0;
}

#define ID_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-"

gboolean ltn_id_is_valid(const char *id) {
  return (g_ascii_isalpha(id[0]) || id[0] == '_') && id[strspn(id, ID_CHARACTERS)] == '\0';
}

static char *name_of_type(const char *type) {
  g_autofree char *base = g_path_get_basename(type + (g_str_has_prefix(type, "user:") ? 5 : 0));
  char *dot = strrchr(base, '.');
  if (dot && dot > base)
    *dot = '\0';
  g_strcanon(base, ID_CHARACTERS, '-');
  return ltn_id_is_valid(base) ? g_steal_pointer(&base) : g_strconcat("_", base, NULL);
}

char *ltn_flow_new_id(const LtnFlow *flow, const char *type) {
  g_autofree char *name = name_of_type(type);
  char *id = g_strdup(name);
  for (guint n = 2; ltn_flow_find(flow, id); n++) {
    g_free(id);
    id = g_strdup_printf("%s-%u", name, n);
  }
  return id;
}

char *ltn_flow_resolve(const LtnFlow *flow, const char *path) {
  if (g_path_is_absolute(path))
    return g_strdup(path);
  while (g_str_has_prefix(path, "./") && path[2] && path[2] != '/' && path[2] != '-')
    path += 2;
  g_autofree char *folder = g_path_get_dirname(flow->path ? flow->path : "");
  return g_str_equal(folder, ".") ? g_strdup(path) : g_build_filename(folder, path, NULL);
}

char *ltn_split_reference(const char *reference, const char **name) {
  const char *dot = strchr(reference, '.');
  *name = dot ? dot + 1 : NULL;
  return dot ? g_strndup(reference, dot - reference) : g_strdup(reference);
}
