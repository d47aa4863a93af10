/* Reads examples and templates from the editor's resources. */
#include "ltn-examples.h"

#include "ltn-includes.h"

#include <glib/gi18n.h>

#define EXAMPLES LTN_RESOURCES "/examples"

const LtnExample *ltn_examples(void) {
  static const LtnExample examples[] = {
      {"first-light", N_("First Light")},
      {"film-look", N_("Film Look")},
      {"green-screen", N_("Green Screen")},
      {"webcam", N_("Webcam")},
      {"old-television", N_("Old Television")},
      {"shadertoy-buffers", N_("Rain on Water")},
      {"motion-highlight", N_("Motion Highlight")},
      {"hide-region", N_("Hide a Region")},
      {NULL},
  };
  return examples;
}

static char *read_resource(const char *path) {
  g_autoptr(GBytes) bytes = g_resources_lookup_data(path, 0, NULL);
  return bytes ? g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
}

char *ltn_template_text(const char *name) {
  g_autofree char *path = g_strconcat(LTN_RESOURCES "/templates/", name, ".fs", NULL);
  return read_resource(path);
}

/* @type is a path from the folder of examples. What the shader includes lies beside it. */
static void hold_shader(LtnNode *node, const char *type) {
  g_autofree char *file = g_canonicalize_filename(type, EXAMPLES);
  g_autofree char *folder = g_path_get_dirname(file);
  g_auto(GStrv) names = g_resources_enumerate_children(folder, 0, NULL);
  g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  for (guint i = 0; names[i]; i++) {
    char *path = g_build_filename(folder, names[i], NULL);
    g_hash_table_insert(texts, path, read_resource(path));
  }
  g_autofree char *text = ltn_shader_texts_join((LtnShaderTexts){file, texts});
  ltn_node_set(node, "source", NULL, ltn_json_new_string(text));
  ltn_node_set(node, "type", NULL, NULL);
}

static void draw_clip(LtnNode *node, gboolean on_green) {
  gboolean is_main = g_str_equal(node->id, "in");
  if (is_main)
    hold_shader(node, "scene/scene.fs");
  else
    ltn_node_set(node, "type", NULL, ltn_json_new_string("plasma"));
  ltn_node_set(node, "params", NULL, NULL);
  ltn_node_set(node, "size", NULL, ltn_json_new_numbers((const double[]){640, 360}, 2));
  if (is_main && on_green)
    ltn_node_set(node, "params", "backdrop", ltn_json_new_string("green"));
}

LtnFlow *ltn_example_load(const char *name) {
  g_autofree char *path = g_strconcat(EXAMPLES "/", name, ".flow", NULL);
  g_autofree char *text = read_resource(path);
  LtnFlow *flow = ltn_flow_parse(text, NULL, NULL);
  ltn_flow_set(flow, "clock", NULL, NULL);
  for (guint i = 0; i < flow->nodes->len; i++) {
    LtnNode *node = ltn_flow_node(flow, i);
    if (strchr(ltn_node_type(node), '/'))
      hold_shader(node, ltn_node_type(node));
    else if (g_str_equal(ltn_node_type(node), "file-source"))
      draw_clip(node, g_str_equal(name, "green-screen"));
  }
  return flow;
}
