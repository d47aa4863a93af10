/* Writes, copies, makes and looks into JSON values. */
#include "ltn-json.h"

#include "ltn-text.h"

static gboolean holds(JsonNode *node, GType type) {
  return node && JSON_NODE_HOLDS_VALUE(node) && json_node_get_value_type(node) == type;
}

const char *ltn_json_string(JsonNode *node) {
  return holds(node, G_TYPE_STRING) ? json_node_get_string(node) : NULL;
}

JsonObject *ltn_json_object(JsonNode *node) {
  return node && JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
}

JsonArray *ltn_json_array(JsonNode *node) {
  return node && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
}

JsonNode *ltn_json_member(JsonNode *node, const char *name) {
  JsonObject *object = ltn_json_object(node);
  return object ? json_object_get_member(object, name) : NULL;
}

gboolean ltn_json_number(JsonNode *node, double *number) {
  if (!holds(node, G_TYPE_DOUBLE) && !holds(node, G_TYPE_INT64))
    return FALSE;
  *number = json_node_get_double(node);
  return TRUE;
}

gboolean ltn_json_numbers(JsonNode *node, double *numbers, guint count) {
  JsonArray *array = ltn_json_array(node);
  if (!array || json_array_get_length(array) != count)
    return FALSE;
  for (guint i = 0; i < count; i++)
    if (!ltn_json_number(json_array_get_element(array, i), &numbers[i]))
      return FALSE;
  return TRUE;
}

gboolean ltn_json_boolean(JsonNode *node, gboolean *value) {
  if (!holds(node, G_TYPE_BOOLEAN))
    return FALSE;
  *value = json_node_get_boolean(node);
  return TRUE;
}

GPtrArray *ltn_json_names(JsonNode *node) {
  GPtrArray *names = g_ptr_array_new();
  JsonObject *object = ltn_json_object(node);
  g_autoptr(GList) members = object ? json_object_get_members(object) : NULL;
  for (GList *member = members; member; member = member->next)
    g_ptr_array_add(names, member->data);
  return names;
}

JsonNode *ltn_json_new_string(const char *string) {
  return json_node_init_string(json_node_alloc(), string);
}

JsonNode *ltn_json_new_number(double number) {
  return json_node_init_double(json_node_alloc(), number);
}

JsonNode *ltn_json_new_numbers(const double *numbers, guint count) {
  g_autoptr(JsonArray) array = json_array_sized_new(count);
  for (guint i = 0; i < count; i++)
    json_array_add_double_element(array, numbers[i]);
  return json_node_init_array(json_node_alloc(), array);
}

JsonNode *ltn_json_new_boolean(gboolean value) {
  return json_node_init_boolean(json_node_alloc(), value);
}

JsonNode *ltn_json_new_object(void) {
  g_autoptr(JsonObject) object = json_object_new();
  return json_node_init_object(json_node_alloc(), object);
}

JsonNode *ltn_json_copy(JsonNode *node) {
  if (ltn_json_object(node)) {
    JsonNode *copy = ltn_json_new_object();
    g_autoptr(GPtrArray) names = ltn_json_names(node);
    for (guint i = 0; i < names->len; i++)
      json_object_set_member(ltn_json_object(copy), names->pdata[i],
                             ltn_json_copy(ltn_json_member(node, names->pdata[i])));
    return copy;
  }
  JsonArray *items = ltn_json_array(node);
  if (items) {
    g_autoptr(JsonArray) copies = json_array_new();
    for (guint i = 0; i < json_array_get_length(items); i++)
      json_array_add_element(copies, ltn_json_copy(json_array_get_element(items, i)));
    return json_node_init_array(json_node_alloc(), copies);
  }
  if (!node)
    return NULL;
  if (JSON_NODE_HOLDS_NULL(node))
    return json_node_init_null(json_node_alloc());
  /* json_node_copy() would share the value. */
  g_auto(GValue) value = G_VALUE_INIT;
  json_node_get_value(node, &value);
  JsonNode *copy = json_node_new(JSON_NODE_VALUE);
  json_node_set_value(copy, &value);
  return copy;
}

gboolean ltn_json_equal(JsonNode *a, JsonNode *b) {
  if (!a || !b)
    return a == b;
  g_autoptr(GString) first = g_string_new(NULL);
  g_autoptr(GString) second = g_string_new(NULL);
  ltn_json_append(first, a, TRUE);
  ltn_json_append(second, b, TRUE);
  return g_string_equal(first, second);
}

void ltn_json_append_string(GString *text, const char *string) {
  g_autofree char *valid = g_utf8_make_valid(string, -1);
  g_string_append_c(text, '"');
  for (const char *at = valid; *at; at++) {
    if (*at == '"' || *at == '\\')
      g_string_append_printf(text, "\\%c", *at);
    else if (*at == '\n')
      g_string_append(text, "\\n");
    else if (*at == '\t')
      g_string_append(text, "\\t");
    else if ((guchar)*at < ' ')
      g_string_append_printf(text, "\\u%04x", *at);
    else
      g_string_append_c(text, *at);
  }
  g_string_append_c(text, '"');
}

static void append_object(GString *text, JsonNode *node, gboolean sorted) {
  g_autoptr(GList) names = json_object_get_members(ltn_json_object(node));
  if (sorted)
    names = g_list_sort(names, (GCompareFunc)strcmp);
  g_string_append_c(text, '{');
  for (GList *name = names; name; name = name->next) {
    ltn_json_append_string(text, name->data);
    g_string_append(text, ": ");
    ltn_json_append(text, ltn_json_member(node, name->data), sorted);
    g_string_append(text, name->next ? ", " : "");
  }
  g_string_append_c(text, '}');
}

static void append_array(GString *text, JsonArray *array, gboolean sorted) {
  g_string_append_c(text, '[');
  for (guint i = 0; i < json_array_get_length(array); i++) {
    g_string_append(text, i ? ", " : "");
    ltn_json_append(text, json_array_get_element(array, i), sorted);
  }
  g_string_append_c(text, ']');
}

void ltn_json_append(GString *text, JsonNode *node, gboolean sorted) {
  if (ltn_json_object(node))
    append_object(text, node, sorted);
  else if (ltn_json_array(node))
    append_array(text, ltn_json_array(node), sorted);
  else if (ltn_json_string(node))
    ltn_json_append_string(text, ltn_json_string(node));
  else if (holds(node, G_TYPE_INT64))
    g_string_append_printf(text, "%" G_GINT64_FORMAT, json_node_get_int(node));
  else if (holds(node, G_TYPE_DOUBLE))
    ltn_text_append_number(text, json_node_get_double(node));
  else if (holds(node, G_TYPE_BOOLEAN))
    g_string_append(text, json_node_get_boolean(node) ? "true" : "false");
  else
    g_string_append(text, "null");
}

char *ltn_json_to_string(JsonNode *node) {
  GString *text = g_string_new(NULL);
  ltn_json_append(text, node, FALSE);
  return g_string_free(text, FALSE);
}
