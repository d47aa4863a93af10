/* Puts a shader, or a chain of units, between a source and a sink. */
#include "ltn-chain.h"

#include "ltn-override.h"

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

LtnFlow *ltn_chain_wrap_shader(const char *path) {
  LtnFlow *flow = ltn_flow_new(NULL);
  g_autofree char *type = type_of_path(path);
  append_node(flow, NULL, type, NULL);
  return flow;
}

typedef struct {
  LtnFlow *flow;
  LtnLibrary *library;
  gboolean has_input;
  const char *last; /* The id of the node that the next one reads. */
} Chain;

static gboolean set_params(Chain *chain, LtnNode *node, const LtnUnit *unit, char **words,
                           guint count, GError **error) {
  for (guint i = 0; i < count; i++)
    if (!ltn_override_assign(chain->flow, node, unit, words[i], error))
      return FALSE;
  return TRUE;
}

/* @words are a type and its assignments. A sink as the last link is `out`. */
static gboolean add_link(Chain *chain, char **words, guint count, GError **error) {
  if (count == 0)
    return ltn_wrong_call(error, "the chain has an empty link; it is UNIT k=v ! UNIT k=v");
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
  if (first && reads && !chain->has_input)
    reads = !ltn_unit_input(unit, 0)->unread;
  /* A generator takes its pace and its length from a clip, if it is given one. */
  if (first && !reads && chain->has_input)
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

/* @words may be NULL. */
static LtnFlow *make_chain(LtnLibrary *library, char **words, gboolean has_input, GError **error) {
  g_autoptr(LtnFlow) flow = ltn_flow_new(NULL);
  append_node(flow, "in", "file-source", NULL);
  LtnNode *sink = append_node(flow, "out", "file-sink", NULL);
  Chain chain = {flow, library, has_input, "in"};
  if (words && !add_links(&chain, words, error))
    return NULL;
  ltn_node_set(sink, "inputs", "in", ltn_json_new_string(chain.last));
  return g_steal_pointer(&flow);
}

LtnFlow *ltn_chain_parse(LtnLibrary *library, const char *text, gboolean has_input,
                         GError **error) {
  g_auto(GStrv) words = NULL;
  g_autoptr(GError) mistake = NULL;
  if (!text || g_shell_parse_argv(text, NULL, &words, &mistake))
    return make_chain(library, words, has_input, error);
  (void)ltn_wrong_call(error, "cannot read the chain: %s", mistake->message);
  return NULL;
}

static gboolean is_made_to_be_node(const LtnFlow *flow) {
  g_autoptr(GPtrArray) outputs = ltn_override_find(flow, "output");
  g_autoptr(GPtrArray) sinks = ltn_override_find(flow, "file-sink");
  return outputs->len > 0 && sinks->len == 0;
}

LtnFlow *ltn_chain_open(LtnLibrary *library, const char *path, gboolean has_input, GError **error) {
  if (ltn_is_flow_name(path)) {
    g_autoptr(LtnFlow) flow = ltn_flow_load(path, error);
    if (!flow || !is_made_to_be_node(flow))
      return g_steal_pointer(&flow);
  }
  g_autofree char *type = type_of_path(path);
  return make_chain(library, (char *[]){type, NULL}, has_input, error);
}
