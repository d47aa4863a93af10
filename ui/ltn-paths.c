/* Relative paths, from one folder to another. */
#include "ltn-paths.h"

#include "ltn-library.h"

#include <stdlib.h>

char *ltn_path_folder(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *real = realpath(folder, NULL);
  return g_canonicalize_filename(real ? real : folder, NULL);
}

char *ltn_path_folder_for_people(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *name = g_filename_display_name(folder);
  const char *home = g_get_home_dir();
  const char *rest = g_str_has_prefix(name, home) ? name + strlen(home) : NULL;
  return rest && (!rest[0] || rest[0] == '/') ? g_strconcat("~", rest, NULL) : g_strdup(name);
}

gboolean ltn_path_is_relative(const char *path) {
  return path[0] && !g_path_is_absolute(path) && !g_str_equal(path, "-") && !strstr(path, "://") &&
         !g_str_has_prefix(path, "embedded:");
}

/* NULL unless @path lies within @folder. */
static char *path_within(const char *path, const char *folder) {
  g_autoptr(GFile) parent = g_file_new_for_path(folder);
  g_autoptr(GFile) file = g_file_new_for_path(path);
  return g_file_get_relative_path(parent, file);
}

char *ltn_path_rebase(const char *path, const char *from, const char *to) {
  if (!ltn_path_is_relative(path) || g_strcmp0(from, to) == 0)
    return g_strdup(path);
  g_autofree char *target = g_canonicalize_filename(path, from);
  g_autoptr(GString) climb = g_string_new(NULL);
  /* Each round drops a name from the folder, so its length bounds them. */
  for (gsize rounds = to ? strlen(to) : 0; rounds > 0; rounds--) {
    g_autofree char *folder = g_canonicalize_filename(climb->len ? climb->str : ".", to);
    g_autofree char *rest = path_within(target, folder);
    if (rest)
      return g_strconcat(climb->str, rest, NULL);
    g_string_append(climb, "../");
  }
  return g_steal_pointer(&target);
}

char *ltn_path_shorten(const char *path, const char *folder) {
  char *rest = g_path_is_absolute(path) ? path_within(path, folder) : NULL;
  return rest ? rest : g_strdup(path);
}

char *ltn_path_to_type(const char *path) {
  return g_strconcat(strchr(path, '/') ? "" : "./", path, NULL);
}

/* A flow is UTF-8 throughout, so a path that would not be stays as it is. */
static char *move_path(const char *path, const char *from, const char *to) {
  g_autofree char *rebased = ltn_path_rebase(path, from, to);
  g_autofree char *moved = to ? ltn_path_shorten(rebased, to) : g_strdup(rebased);
  return g_strdup(g_utf8_validate(moved, -1, NULL) ? moved : path);
}

static gboolean op_is_path(const LtnVertex *vertex) {
  return ltn_vertex_is(vertex, LTN_UNIT_REDUCE) &&
         strchr(ltn_settings_text(&vertex->settings, "op"), '/');
}

static void move_key(LtnNode *node, const char *key, const char *member, gboolean names_unit,
                     const char *from, const char *to) {
  const char *path = ltn_json_string(ltn_node_get(node, key, member));
  if (!path)
    return;
  g_autofree char *moved = move_path(path, from, to);
  g_autofree char *type = ltn_path_to_type(moved);
  ltn_node_set(node, key, member, ltn_json_new_string(names_unit ? type : moved));
}

static gboolean move_match(const GMatchInfo *match, GString *result, gpointer data) {
  const char *const *folders = data;
  g_autofree char *lead = g_match_info_fetch(match, 1), *path = g_match_info_fetch(match, 2);
  g_autofree char *moved = move_path(path, folders[0], folders[1]);
  g_string_append_printf(result, "%s%s", lead, moved);
  return FALSE;
}

char *ltn_paths_move_shader(const char *text, const char *from, const char *to) {
  g_autoptr(GRegex) paths =
      g_regex_new("(#\\s*include\\s*[\"<]|\"PATH\"\\s*:\\s*\")([^\">\\n]+)", 0, 0, NULL);
  return g_regex_replace_eval(paths, text, -1, 0, 0, move_match, (const char *[]){from, to}, NULL);
}

static void move_source(LtnNode *node, const char *from, const char *to) {
  const char *source = ltn_json_string(ltn_node_get(node, "source", NULL));
  g_autofree char *moved = source ? ltn_paths_move_shader(source, from, to) : NULL;
  if (moved)
    ltn_node_set(node, "source", NULL, ltn_json_new_string(moved));
}

LtnFlow *ltn_paths_move_flow(const LtnGraph *graph, const char *from, const char *to) {
  LtnFlow *copy = ltn_flow_copy(graph->flow);
  for (guint i = 0; i < copy->nodes->len; i++) {
    LtnNode *node = ltn_flow_node(copy, i);
    const LtnUnit *unit = ltn_graph_vertex(graph, i)->settings.unit;
    if (ltn_node_type(node) && strchr(ltn_node_type(node), '/'))
      move_key(node, "type", NULL, TRUE, from, to);
    if (op_is_path(ltn_graph_vertex(graph, i)))
      move_key(node, "params", "op", TRUE, from, to);
    move_source(node, from, to);
    for (guint j = 0; unit && j < unit->params->len; j++)
      if (ltn_unit_param(unit, j)->type == LTN_PARAM_PATH)
        move_key(node, "params", ltn_unit_param(unit, j)->name, FALSE, from, to);
  }
  return copy;
}

LtnFlow *ltn_flow_carry(const LtnFlow *flow, const char *to, LtnProblems *problems) {
  g_autoptr(LtnLibrary) library = ltn_library_new();
  g_autoptr(LtnProblems) unwanted = ltn_problems_new();
  g_autoptr(LtnGraph) graph = ltn_library_bind(library, flow, problems ?: unwanted);
  g_autofree char *from = ltn_path_folder(flow->path ?: "");
  return ltn_paths_move_flow(graph, from, to);
}
