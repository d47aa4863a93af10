/* Edits and their inverses. */
#include "ltn-edit.h"

#include "ltn-limits.h"

typedef enum {
  EDIT_INSERT,
  EDIT_REMOVE,
  EDIT_SET,
  EDIT_GROUP,
} EditKind;

struct LtnEdit {
  EditKind kind;
  LtnNode *node; /* To insert, */
  int index;     /* here. */
  char *id;
  char *key;
  char *member;
  JsonNode *value;
  GPtrArray *parts;
};

static LtnEdit *edit_new(LtnEdit fields) {
  return g_memdup2(&fields, sizeof fields);
}

void ltn_edit_free(LtnEdit *edit) {
  g_clear_pointer(&edit->node, ltn_node_free);
  g_free(edit->id);
  g_free(edit->key);
  g_free(edit->member);
  g_clear_pointer(&edit->value, json_node_unref);
  g_clear_pointer(&edit->parts, g_ptr_array_unref);
  g_free(edit);
}

LtnEdit *ltn_edit_add(LtnNode *node) {
  return edit_new((LtnEdit){EDIT_INSERT, .node = node, .index = -1});
}

LtnEdit *ltn_edit_remove(const char *id) {
  return edit_new((LtnEdit){EDIT_REMOVE, .id = g_strdup(id)});
}

LtnEdit *ltn_edit_set(const char *id, const char *key, const char *member, JsonNode *value) {
  return edit_new((LtnEdit){EDIT_SET, .id = g_strdup(id), .key = g_strdup(key),
                            .member = g_strdup(member), .value = value});
}

LtnEdit *ltn_edit_group(void) {
  return edit_new((LtnEdit){
      EDIT_GROUP, .parts = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_edit_free)});
}

void ltn_edit_append(LtnEdit *group, LtnEdit *edit) {
  g_ptr_array_add(group->parts, edit);
}

static gboolean refers_to(JsonNode *reference, const char *id) {
  const char *name = NULL, *text = ltn_json_string(reference);
  g_autofree char *node = text ? ltn_split_reference(text, &name) : NULL;
  return g_strcmp0(node, id) == 0;
}

/* References to the node @id are to name the node @name, or to go if that is NULL. */
typedef struct {
  LtnEdit *group;
  const char *id, *name;
} Redirection;

static void redirect(const Redirection *how, const char *owner, const char *key, const char *member,
                     JsonNode *reference) {
  if (!refers_to(reference, how->id))
    return;
  const char *rest = ltn_json_string(reference) + strlen(how->id);
  g_autofree char *text = how->name ? g_strconcat(how->name, rest, NULL) : NULL;
  ltn_edit_append(how->group,
                  ltn_edit_set(owner, key, member, text ? ltn_json_new_string(text) : NULL));
}

static void redirect_table(const Redirection *how, const char *owner, const char *key,
                           JsonNode *table) {
  g_autoptr(GPtrArray) names = ltn_json_names(table);
  for (guint i = 0; i < names->len; i++)
    redirect(how, owner, key, names->pdata[i], ltn_json_member(table, names->pdata[i]));
}

static void redirect_all(const Redirection *how, const LtnFlow *flow) {
  for (guint i = 0; i < flow->nodes->len; i++) {
    const LtnNode *node = ltn_flow_node(flow, i);
    const char *owner = how->name && g_str_equal(node->id, how->id) ? how->name : node->id;
    redirect_table(how, owner, "inputs", ltn_node_get(node, "inputs", NULL));
  }
  redirect_table(how, NULL, "expose", ltn_flow_get(flow, "expose", NULL));
  redirect(how, NULL, "clock", NULL, ltn_flow_get(flow, "clock", NULL));
}

LtnEdit *ltn_edit_delete(const LtnFlow *flow, const char *id) {
  LtnEdit *group = ltn_edit_group();
  redirect_all(&(Redirection){group, id}, flow);
  ltn_edit_append(group, ltn_edit_remove(id));
  return group;
}

LtnEdit *ltn_edit_rename(const LtnFlow *flow, const char *id, const char *name) {
  LtnNode *node = ltn_node_copy(ltn_flow_find(flow, id));
  guint index = 0;
  g_ptr_array_find(flow->nodes, ltn_flow_find(flow, id), &index);
  g_free(node->id);
  node->id = g_strdup(name);
  LtnEdit *group = ltn_edit_group();
  ltn_edit_append(group, ltn_edit_remove(id));
  ltn_edit_append(group, edit_new((LtnEdit){EDIT_INSERT, .node = node, .index = (int)index}));
  redirect_all(&(Redirection){group, id, name}, flow);
  return group;
}

LtnEdit *ltn_edit_wire(const char *id, const LtnUnit *unit, guint input, const char *from) {
  const char *name = ltn_unit_input(unit, input)->name;
  LtnEdit *group = ltn_edit_group();
  ltn_edit_append(group, ltn_edit_set(id, "inputs", name, NULL));
  ltn_edit_append(group, ltn_edit_set(id, "inputs", input == 0 ? "in" : name,
                                      from ? ltn_json_new_string(from) : NULL));
  return group;
}

static LtnEdit *apply_insert(const LtnEdit *edit, LtnFlow *flow, GError **error) {
  const char *id = edit->node->id;
  if (!ltn_id_is_valid(id) || ltn_flow_find(flow, id)) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "'%s' cannot be a new node's id", id);
    return NULL;
  }
  if (flow->nodes->len >= LTN_MAX_NODES) {
    ltn_set_error(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "a flow may have at most %d nodes",
                  LTN_MAX_NODES);
    return NULL;
  }
  ltn_flow_insert(flow, MIN(edit->index, (int)flow->nodes->len), ltn_node_copy(edit->node));
  return ltn_edit_remove(id);
}

static LtnEdit *apply_remove(const LtnEdit *edit, LtnFlow *flow, GError **error) {
  LtnNode *node = ltn_flow_require(flow, edit->id, error);
  guint index = 0;
  if (!node || !g_ptr_array_find(flow->nodes, node, &index))
    return NULL;
  return edit_new((LtnEdit){EDIT_INSERT, .node = ltn_flow_steal(flow, index), .index = (int)index});
}

static gboolean is_settable(const LtnEdit *edit) {
  if (!edit->id)
    return !g_str_equal(edit->key, "lateen") && !g_str_equal(edit->key, "nodes");
  if (g_str_equal(edit->key, "params") || g_str_equal(edit->key, "inputs"))
    return edit->member || !edit->value || ltn_json_object(edit->value);
  return !g_str_equal(edit->key, "id");
}

static LtnEdit *apply_set(const LtnEdit *edit, LtnFlow *flow, GError **error) {
  LtnNode *node = edit->id ? ltn_flow_require(flow, edit->id, error) : NULL;
  if (edit->id && !node)
    return NULL;
  if (!is_settable(edit)) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "\"%s\" cannot be set so", edit->key);
    return NULL;
  }
  /* The whole key is kept, since setting a member may make or remove it. */
  JsonNode *old = node ? ltn_node_get(node, edit->key, NULL) : ltn_flow_get(flow, edit->key, NULL);
  LtnEdit *inverse = ltn_edit_set(edit->id, edit->key, NULL, ltn_json_copy(old));
  if (node)
    ltn_node_set(node, edit->key, edit->member, ltn_json_copy(edit->value));
  else
    ltn_flow_set(flow, edit->key, edit->member, ltn_json_copy(edit->value));
  return inverse;
}

static LtnEdit *apply_group(const LtnEdit *edit, LtnFlow *flow, GError **error) {
  g_autoptr(LtnEdit) inverse = ltn_edit_group();
  for (guint i = 0; i < edit->parts->len; i++) {
    LtnEdit *part = ltn_edit_apply(edit->parts->pdata[i], flow, error);
    if (!part) {
      g_autoptr(LtnEdit) undone = ltn_edit_apply(inverse, flow, NULL);
      g_assert(undone);
      return NULL;
    }
    g_ptr_array_insert(inverse->parts, 0, part);
  }
  return g_steal_pointer(&inverse);
}

LtnEdit *ltn_edit_apply(const LtnEdit *edit, LtnFlow *flow, GError **error) {
  switch (edit->kind) {
  case EDIT_INSERT:
    return apply_insert(edit, flow, error);
  case EDIT_REMOVE:
    return apply_remove(edit, flow, error);
  case EDIT_SET:
    return apply_set(edit, flow, error);
  default:
    return apply_group(edit, flow, error);
  }
}
