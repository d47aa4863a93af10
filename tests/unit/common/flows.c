/* Builds small flows. */
#include "flows.h"

LtnNode *add_node(LtnFlow *flow, const char *id, const char *type, const char *first,
                  const char *second) {
  LtnNode *node = ltn_node_new(id, type);
  if (first)
    ltn_node_set(node, "inputs", "in", ltn_json_new_string(first));
  if (second)
    ltn_node_set(node, "inputs", g_strcmp0(type, "delay") == 0 ? "initial" : "other",
                 ltn_json_new_string(second));
  ltn_flow_insert(flow, -1, node);
  return node;
}

LtnNode *add_shader(LtnFlow *flow, const char *id, const char *header, const char *body,
                    const char *first, const char *second) {
  g_autofree char *source =
      g_strdup_printf("/*{%s \"INPUTS\": [{\"NAME\": \"inputImage\", \"TYPE\": \"image\"},"
                      "{\"NAME\": \"other\", \"TYPE\": \"image\"},"
                      "{\"NAME\": \"k\", \"TYPE\": \"float\", \"DEFAULT\": 0.5}]}*/\n"
                      "#define A IMG_THIS_PIXEL(inputImage)\n#define B IMG_THIS_PIXEL(other)\n"
                      "void main() {\n%s\n}\n",
                      header, body);
  LtnNode *node = add_node(flow, id, NULL, first, second);
  ltn_node_set(node, "source", NULL, ltn_json_new_string(source));
  return node;
}

void set_key(LtnNode *node, const char *key, const char *member, const char *json) {
  JsonNode *value = ltn_json_parse(json, &(LtnJsonOptions){0}, NULL);
  g_assert_nonnull(value);
  ltn_node_set(node, key, member, value);
}

void expect_no_problems(const LtnProblems *problems) {
  if (problems->len > 0)
    g_error("%s", ((GError *)problems->pdata[0])->message);
}

char *close_flow(const LtnFlow *flow) {
  g_autoptr(LtnLibrary) library = ltn_library_new();
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnClosure) closure = ltn_closure_new(library, flow, problems);
  expect_no_problems(problems);
  return ltn_flow_to_text(closure->flow);
}
