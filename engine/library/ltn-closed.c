/* Binds a closed flow to the shaders inside it. */
#include "ltn-closed.h"

#include "ltn-shader.h"

static char *read_held(const char *name, gpointer flow, GError **error) {
  const char *text = ltn_json_string(ltn_flow_get(flow, "files", name));
  if (!text)
    ltn_set_error(error, LTN_ERROR_IO, LTN_IN_FILE(name), "the flow does not hold this file");
  return g_strdup(text);
}

static LtnUnit *describe(const LtnFlow *flow, const LtnNode *node, gpointer shaders,
                         GError **error) {
  const char *type = ltn_node_type(node) ?: "";
  LtnShader *shader = g_hash_table_lookup(shaders, type);
  if (shader)
    return ltn_unit_ref(ltn_shader_unit(shader));
  const char *name =
      type + (g_str_has_prefix(type, LTN_CLOSED_TYPE_PREFIX) ? strlen(LTN_CLOSED_TYPE_PREFIX) : 0);
  g_autofree char *text = read_held(name, (gpointer)flow, error);
  shader = text ? ltn_shader_parse(name, text, read_held, (gpointer)flow, error) : NULL;
  if (!shader)
    return NULL;
  g_hash_table_insert(shaders, g_strdup(type), shader);
  return ltn_unit_ref(ltn_shader_unit(shader));
}

LtnClosure *ltn_closure_from_text(const char *text, LtnProblems *problems) {
  g_autoptr(GError) error = NULL;
  LtnFlow *flow = ltn_flow_parse_closed(text, &error);
  ltn_problems_take(problems, &error);
  if (!flow)
    return NULL;
  g_autoptr(LtnClosure) closure = g_new0(LtnClosure, 1);
  closure->flow = flow;
  closure->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GHashTable) shaders =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ltn_shader_unref);
  g_autoptr(LtnProblems) found = ltn_problems_new();
  closure->graph = ltn_graph_new(flow, describe, shaders, found);
  ltn_problems_extend(problems, found);
  return found->len == 0 ? g_steal_pointer(&closure) : NULL;
}
