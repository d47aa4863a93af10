/* Copies a flow with each type and path that it can take along changed to an embedded name. */
#include "ltn-export.h"

#include "ltn-builtins.h"
#include "ltn-closure.h"
#include "ltn-file.h"
#include "ltn-library-private.h"
#include "ltn-packer.h"
#include "ltn-source.h"
#include "ltn-unsaved.h"

typedef struct {
  const LtnExportOptions *options;
  LtnLibrary *library;
  LtnPacker *packer;
  char *folder;       /* What the flow's relative paths start with, once they are resolved. */
  GHashTable *names;  /* The embedded name of each definition. */
  GHashTable *needed; /* The paths that sources are given, less those that were warned of. */
} Exporter;

static LtnFlow *convert_flow(Exporter *exporter, const LtnGraph *graph, GError **error);

static void set_reference(LtnNode *node, const char *key, const char *member, const char *name) {
  g_autofree char *reference = g_strconcat(LTN_EMBEDDED_PREFIX, name, NULL);
  ltn_node_set(node, key, member, ltn_json_new_string(reference));
}

/* Where a file would stand if nothing else did. */
static char *wish_for(const Exporter *exporter, const LtnDefinition *definition) {
  const char *file = definition->file;
  if (definition->name)
    return g_strdup(definition->name);
  if (g_str_has_prefix(file, "<lateen>/"))
    return g_strconcat("lateen", strchr(file, '/'), NULL);
  if (definition->in_place)
    return g_strconcat(strrchr(file, '#') + 1, ".source", NULL);
  if (!g_str_has_prefix(file, exporter->folder))
    return g_path_get_basename(file);
  file += strlen(exporter->folder);
  return g_path_is_absolute(file) ? g_path_get_basename(file) : g_strdup(file);
}

static char *pack_definition(Exporter *exporter, const LtnDefinition *definition, GError **error) {
  g_autofree char *wish = wish_for(exporter, definition);
  if (!definition->graph)
    return ltn_packer_add_shader(exporter->packer, wish, definition, error);
  g_autoptr(LtnFlow) flow = convert_flow(exporter, definition->graph, error);
  g_autofree char *text = flow ? ltn_flow_to_text(flow) : NULL;
  ltn_packer_note_input(exporter->packer, definition->file);
  return text ? ltn_packer_add_text(exporter->packer, wish, text, error) : NULL;
}

static const char *name_of(Exporter *exporter, const LtnDefinition *definition, GError **error) {
  char *name = NULL;
  if (!g_hash_table_lookup_extended(exporter->names, definition, NULL, (gpointer *)&name)) {
    g_hash_table_insert(exporter->names, (gpointer)definition, NULL);
    name = pack_definition(exporter, definition, error);
    g_hash_table_insert(exporter->names, (gpointer)definition, name);
  } else if (!name) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_IN_FILE(definition->file),
                  "it is used inside itself");
  }
  return name;
}

/* Text in a node stays there, unless it needs other files beside it. */
static gboolean convert_type(Exporter *exporter, const LtnVertex *vertex, LtnNode *node,
                             GError **error) {
  const LtnDefinition *definition =
      ltn_library_definition(exporter->library, vertex->settings.unit);
  if (!definition || (definition->in_place && g_hash_table_size(definition->texts) == 1 &&
                      g_hash_table_size(definition->imports) == 0)) {
    if (definition && ltn_node_type(node) && strchr(ltn_node_type(node), '/'))
      ltn_node_set(node, "type", NULL, NULL);
    return TRUE;
  }
  const char *name = name_of(exporter, definition, error);
  if (!name)
    return FALSE;
  ltn_node_set(node, "source", NULL, NULL);
  set_reference(node, "type", NULL, name);
  return TRUE;
}

static gboolean is_lut(const char *path) {
  g_autofree char *extension = ltn_path_extension(path);
  return g_str_equal(extension, "cube") || ltn_media_is_lut(path);
}

static void warn(const Exporter *exporter, LtnPlace place, const char *what, const char *rest) {
  g_autoptr(GError) note = ltn_error_new(LTN_ERROR_INVALID, place, "%s %s", what, rest);
  if (exporter->options->warn)
    exporter->options->warn(note->message, exporter->options->warn_data);
}

/* A sub-flow comes to stand where the flow does, so its paths must start from there. */
static void keep_outside(const Exporter *exporter, LtnNode *node, const char *param,
                         const char *resolved) {
  const char *written = ltn_json_string(ltn_node_get(node, "params", param));
  if (!g_path_is_absolute(written) && g_str_has_prefix(resolved, exporter->folder))
    resolved += strlen(exporter->folder);
  g_autofree char *plain = ltn_flow_resolve(&(LtnFlow){0}, written);
  if (!g_str_equal(resolved, plain))
    ltn_node_set(node, "params", param, ltn_json_new_string(resolved));
}

static gboolean convert_path(Exporter *exporter, const LtnFlow *flow, const LtnVertex *vertex,
                             guint index, LtnNode *node, GError **error) {
  const char *param = ltn_unit_param(vertex->settings.unit, index)->name;
  const char *written = ltn_json_string(ltn_node_get(node, "params", param));
  g_auto(LtnValue) resolved = {0};
  ltn_resolve_value(flow, vertex, index, &resolved);
  const char *path = resolved.text;
  if (!written || !written[0] || ltn_media_is_stream(written))
    return TRUE;
  LtnParamUse use = ltn_library_follow_param(exporter->library, (LtnParamUse){flow, vertex, index});
  gboolean read = !ltn_vertex_is(use.vertex, LTN_UNIT_SINK);
  if (read)
    ltn_packer_note_input(exporter->packer, path);
  if (!read || !(exporter->options->with_media || ltn_embedded_name(flow->embedded, written) ||
                 is_lut(path))) {
    if (read && g_hash_table_remove(exporter->needed, path))
      warn(exporter, ltn_flow_place(flow, vertex->node), path,
           "stays outside; --with-media takes it in");
    keep_outside(exporter, node, param, path);
    return TRUE;
  }
  g_autoptr(GError) failure = NULL;
  g_autofree char *name = ltn_packer_add_media(exporter->packer, path, &failure);
  if (name)
    set_reference(node, "params", param, name);
  else if (failure->code == LTN_ERROR_IO && !g_hash_table_contains(exporter->needed, path))
    keep_outside(exporter, node, param, path);
  else {
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  return TRUE;
}

/* The op of a reduce names a unit, as a type does. */
static gboolean convert_op(Exporter *exporter, const LtnFlow *flow, const LtnVertex *vertex,
                           guint index, LtnNode *node, GError **error) {
  const char *param = ltn_unit_param(vertex->settings.unit, index)->name;
  const char *op = ltn_json_string(ltn_node_get(node, "params", param));
  LtnParamUse use = ltn_library_follow_param(exporter->library, (LtnParamUse){flow, vertex, index});
  if (!op || !ltn_vertex_is(use.vertex, LTN_UNIT_REDUCE) || ltn_builtin_is_operation(op))
    return TRUE;
  /* The flow closes, so an op that is no unit is one that is not used. */
  g_autoptr(GError) unused = NULL;
  g_autoptr(LtnUnit) unit = ltn_library_describe_op(exporter->library, use.flow, op, &unused);
  const LtnDefinition *definition = ltn_library_definition(exporter->library, unit);
  const char *name = definition ? name_of(exporter, definition, error) : NULL;
  if (name)
    set_reference(node, "params", param, name);
  return name || !definition;
}

static gboolean convert_node(Exporter *exporter, const LtnFlow *flow, const LtnVertex *vertex,
                             LtnNode *node, GError **error) {
  const LtnUnit *unit = vertex->settings.unit;
  for (guint i = 0; i < unit->params->len; i++)
    if (ltn_unit_param(unit, i)->type == LTN_PARAM_PATH
            ? !convert_path(exporter, flow, vertex, i, node, error)
            : !convert_op(exporter, flow, vertex, i, node, error))
      return FALSE;
  return convert_type(exporter, vertex, node, error);
}

static LtnFlow *convert_flow(Exporter *exporter, const LtnGraph *graph, GError **error) {
  g_autoptr(LtnFlow) copy = ltn_flow_copy(graph->flow);
  g_clear_pointer(&copy->embedded, ltn_embedded_unref);
  ltn_unsaved_drop(copy);
  for (guint i = 0; i < graph->vertices->len; i++)
    if (!convert_node(exporter, graph->flow, ltn_graph_vertex(graph, i), ltn_flow_node(copy, i),
                      error))
      return NULL;
  return g_steal_pointer(&copy);
}

/* Notes the files that sources need, and warns of the sources that no file can stand for. */
static void survey_sources(Exporter *exporter, const LtnClosure *closure) {
  for (guint i = 0; i < closure->graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(closure->graph, i);
    const char *path = ltn_closure_path(closure, vertex);
    LtnPlace place = ltn_closure_place(closure, vertex);
    if (vertex->settings.unit == ltn_builtin_unit("text"))
      warn(exporter, place, "its font", "stays outside, so another machine may draw other letters");
    else if (!path || !ltn_vertex_is(vertex, LTN_UNIT_SOURCE))
      continue;
    else if (ltn_media_is_stream(path))
      warn(exporter, place, "its stream", "stays outside");
    else
      g_hash_table_add(exporter->needed, (gpointer)path);
  }
}

static gboolean write_flow(Exporter *exporter, const LtnGraph *graph, const char *path,
                           GError **error) {
  if (graph->flow->path)
    ltn_packer_note_input(exporter->packer, graph->flow->path);
  g_autoptr(LtnFlow) flow = convert_flow(exporter, graph, error);
  return flow && ltn_packer_write(exporter->packer, flow, path, error);
}

gboolean ltn_export(const LtnFlow *flow, const char *path, const LtnExportOptions *options,
                    LtnProblems *problems) {
  g_autoptr(LtnLibrary) library = ltn_library_new();
  g_autoptr(LtnClosure) closure = ltn_closure_new(library, flow, problems);
  guint before = problems->len;
  g_autoptr(LtnGraph) graph = closure ? ltn_library_bind(library, flow, problems) : NULL;
  if (!graph || problems->len > before)
    return FALSE;
  g_autoptr(LtnPacker) packer = ltn_packer_new(options->cancellable);
  g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GHashTable) needed = g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree char *folder = ltn_flow_resolve(flow, "x");
  folder[strlen(folder) - 1] = '\0';
  Exporter exporter = {options, library, packer, folder, names, needed};
  survey_sources(&exporter, closure);
  g_autoptr(GError) error = NULL;
  gboolean written = write_flow(&exporter, graph, path, &error);
  ltn_problems_take(problems, &error);
  return written;
}
