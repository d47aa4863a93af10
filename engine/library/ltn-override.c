/* Sets parameters, paths and a flow's own keys from text. */
#include "ltn-override.h"

#include "ltn-builtins.h"
#include "ltn-limits.h"
#include "ltn-source.h"

GPtrArray *ltn_override_find(const LtnFlow *flow, const char *type) {
  GPtrArray *ids = g_ptr_array_new();
  for (guint i = 0; i < flow->nodes->len; i++)
    if (g_strcmp0(ltn_node_type(ltn_flow_node(flow, i)), type) == 0)
      g_ptr_array_add(ids, ltn_flow_node(flow, i)->id);
  return ids;
}

char *ltn_override_path(const LtnFlow *flow, const char *path) {
  g_autofree char *here = ltn_flow_resolve(flow, "x");
  if (ltn_media_is_stream(path) || g_path_is_absolute(path) || g_str_equal(here, "x"))
    return g_strdup(path);
  g_autofree char *folder = g_get_current_dir();
  return g_build_filename(folder, path, NULL);
}

static gboolean set_param(LtnFlow *flow, LtnNode *node, const LtnUnit *unit, const char *name,
                          const char *text, GError **error) {
  int index = ltn_unit_find_param(unit, name, error);
  if (index < 0) {
    ltn_error_locate(error, ltn_flow_place(flow, node));
    return FALSE;
  }
  const LtnParam *param = ltn_unit_param(unit, index);
  g_autofree char *value =
      param->type == LTN_PARAM_PATH ? ltn_override_path(flow, text) : g_strdup(text);
  ltn_node_set(node, "params", name, ltn_param_parse(param, value));
  if (ltn_node_get(node, "keys", name))
    ltn_node_set(node, "keys", name, NULL);
  return TRUE;
}

gboolean ltn_override_param(LtnFlow *flow, const LtnGraph *graph, const char *id, const char *name,
                            const char *text, GError **error) {
  LtnNode *node = ltn_flow_require(flow, id, error);
  if (!node) {
    ltn_error_locate(error, LTN_IN_FILE(flow->path));
    return FALSE;
  }
  /* A node without a unit is reported when the flow is closed. */
  const LtnUnit *unit = ltn_graph_find(graph, id)->settings.unit;
  return !unit || set_param(flow, node, unit, name, text, error);
}

gboolean ltn_override_assign(LtnFlow *flow, LtnNode *node, const LtnUnit *unit,
                             const char *assignment, GError **error) {
  const char *equals = strchr(assignment, '=');
  if (!equals)
    return ltn_wrong_call(error, "expected PARAM=VALUE for '%s', not '%s'", node->id, assignment);
  g_autofree char *name = g_strndup(assignment, equals - assignment);
  return set_param(flow, node, unit, name, equals + 1, error);
}

static JsonNode *parse_size(const char *text) {
  g_auto(GStrv) sides = g_strsplit_set(text, "xX", -1);
  guint64 width = 0, height = 0;
  if (g_strv_length(sides) != 2 ||
      !g_ascii_string_to_unsigned(sides[0], 10, 1, G_MAXINT, &width, NULL) ||
      !g_ascii_string_to_unsigned(sides[1], 10, 1, G_MAXINT, &height, NULL))
    return NULL;
  return ltn_json_new_numbers((const double[]){(double)width, (double)height}, 2);
}

gboolean ltn_override_key(LtnFlow *flow, const char *name, const char *text, GError **error) {
  g_autoptr(JsonNode) json =
      g_str_equal(name, "size") ? parse_size(text) : ltn_json_new_string(text);
  if (!json)
    return ltn_wrong_call(error, "size takes WxH, as in 1920x1080, not '%s'", text);
  if (g_str_equal(name, "rate") && !ltn_read_rate(json, &(LtnRatio){0}, NULL))
    return ltn_wrong_call(
        error, "rate takes frames a second, as in 25 or 30000/1001 and up to %d, not '%s'",
        LTN_MAX_FRAME_RATE, text);
  if (g_str_equal(name, "precision") && !ltn_read_precision(json, &(LtnPrecision){0}, NULL))
    return ltn_wrong_call(error, "precision must be auto, float or byte, not '%s'", text);
  ltn_flow_set(flow, name, NULL, g_steal_pointer(&json));
  return TRUE;
}

gboolean ltn_override_can_stand_in(const LtnNode *node) {
  const LtnUnit *builtin = ltn_builtin_unit(ltn_node_type(node));
  return !ltn_node_get(node, "inputs", NULL) && (!builtin || builtin->kind == LTN_UNIT_SOURCE);
}

void ltn_override_stand_in(LtnNode *node) {
  if (g_strcmp0(ltn_node_type(node), "file-source") == 0)
    return;
  json_node_unref(node->keys);
  node->keys = ltn_json_new_object();
  ltn_node_set(node, "type", NULL, ltn_json_new_string("file-source"));
}
