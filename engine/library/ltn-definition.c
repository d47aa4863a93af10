/* Reads a definition's files, and remembers their stamps. */
#include "ltn-definition.h"

#include "ltn-catalog.h"
#include "ltn-shader.h"
#include "ltn-source.h"
#include "ltn-unpack.h"
#include "ltn-unsaved.h"

typedef struct {
  LtnDefinition *definition;
  const LtnFlow *bound;
} Reader;

LtnDefinition *ltn_definition_new(const char *file) {
  LtnDefinition *definition = g_new0(LtnDefinition, 1);
  definition->file = g_strdup(file);
  definition->texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  definition->stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  definition->imports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  definition->inputs = g_ptr_array_new();
  definition->outputs = g_ptr_array_new();
  return definition;
}

static void forget(LtnDefinition *definition) {
  g_clear_pointer(&definition->unit, ltn_unit_unref);
  g_clear_error(&definition->error);
  g_hash_table_remove_all(definition->texts);
  g_hash_table_remove_all(definition->stamps);
  g_hash_table_remove_all(definition->imports);
  g_clear_pointer(&definition->embedded, ltn_embedded_unref);
  g_clear_pointer(&definition->name, g_free);
  g_ptr_array_set_size(definition->inputs, 0);
  g_ptr_array_set_size(definition->outputs, 0);
  g_clear_pointer(&definition->graph, ltn_graph_free);
  g_clear_pointer(&definition->flow, ltn_flow_free);
}

void ltn_definition_free(LtnDefinition *definition) {
  forget(definition);
  g_hash_table_unref(definition->texts);
  g_hash_table_unref(definition->stamps);
  g_hash_table_unref(definition->imports);
  g_ptr_array_unref(definition->inputs);
  g_ptr_array_unref(definition->outputs);
  g_free(definition->file);
  g_free(definition);
}

void ltn_definition_reset(LtnDefinition *definition, LtnOrigin origin) {
  forget(definition);
  definition->in_place = origin.source != NULL;
  definition->embedded = origin.embedded ? ltn_embedded_ref(origin.embedded) : NULL;
  definition->name = g_strdup(origin.name);
}

static char *stamp_of(const LtnDefinition *definition, const LtnFlow *bound, const char *name) {
  const char *unsaved = ltn_unsaved_text(bound, name);
  if (unsaved)
    return g_strconcat("=", unsaved, NULL);
  return definition->embedded ? g_strdup("") : ltn_catalog_stamp(name);
}

/* An embedded shader sees only embedded files, whatever it names. */
static char *read_embedded(const LtnDefinition *definition, const char *file, GError **error) {
  gsize holder = strlen(definition->file) - strlen(definition->name);
  g_autofree char *name =
      ltn_embedded_join(NULL, strncmp(file, definition->file, holder) == 0 ? file + holder : file);
  return ltn_embedded_read_text(definition->embedded, name, error);
}

static char *read_for(const char *name, gpointer data, GError **error) {
  LtnDefinition *definition = ((Reader *)data)->definition;
  const LtnFlow *bound = ((Reader *)data)->bound;
  if (definition->in_place && g_str_has_suffix(name, ".vs")) {
    ltn_set_error(error, LTN_ERROR_IO, LTN_IN_FILE(name), "text in a flow has no vertex shader");
    return NULL;
  }
  g_hash_table_insert(definition->stamps, g_strdup(name), stamp_of(definition, bound, name));
  const char *unsaved = ltn_unsaved_text(bound, name);
  char *text = unsaved                ? g_strdup(unsaved)
               : definition->embedded ? read_embedded(definition, name, error)
                                      : ltn_catalog_read(name, TRUE, error);
  if (text)
    g_hash_table_insert(definition->texts, g_strdup(name), g_strdup(text));
  return text;
}

static gboolean find_import(LtnDefinition *definition, LtnPort *port, GError **error) {
  if (!definition->embedded) {
    g_hash_table_insert(definition->imports, g_strdup(port->path),
                        ltn_flow_resolve(&(LtnFlow){.path = definition->file}, port->path));
    return TRUE;
  }
  g_autofree char *name = ltn_embedded_join(definition->name, port->path);
  char *written = port->path;
  port->path = ltn_unpack_path(definition->embedded, name);
  g_hash_table_insert(definition->imports, written, g_strdup(port->path));
  return ltn_unpack(definition->embedded, name, error);
}

static gboolean find_imports(LtnDefinition *definition, const LtnUnit *unit, GError **error) {
  for (guint i = 0; i < unit->inputs->len; i++)
    if (ltn_unit_input(unit, i)->supply == LTN_SUPPLY_FILE &&
        !find_import(definition, unit->inputs->pdata[i], error))
      return FALSE;
  return TRUE;
}

void ltn_definition_load_shader(LtnDefinition *definition, const char *source,
                                const LtnFlow *bound) {
  Reader reader = {definition, bound};
  GError **error = &definition->error;
  g_autofree char *text = source ? g_strdup(source) : read_for(definition->file, &reader, error);
  if (!text)
    return;
  g_hash_table_insert(definition->texts, g_strdup(definition->file), g_strdup(text));
  g_autoptr(LtnShader) shader = ltn_shader_parse(definition->file, text, read_for, &reader, error);
  if (shader && find_imports(definition, ltn_shader_unit(shader), error))
    definition->unit = ltn_unit_ref(ltn_shader_unit(shader));
}

gboolean ltn_definition_is_current(const LtnDefinition *definition, LtnOrigin origin,
                                   const LtnFlow *bound) {
  const char *source = origin.source;
  if (origin.embedded != definition->embedded)
    return FALSE;
  if (source && g_strcmp0(source, g_hash_table_lookup(definition->texts, definition->file)) != 0)
    return FALSE;
  GHashTableIter files;
  gpointer name, stamp;
  g_hash_table_iter_init(&files, definition->stamps);
  while (g_hash_table_iter_next(&files, &name, &stamp)) {
    g_autofree char *now = stamp_of(definition, bound, name);
    if (!g_str_equal(now, stamp))
      return FALSE;
  }
  return definition->checked > 0;
}

void ltn_resolve_value(const LtnFlow *flow, const LtnVertex *vertex, guint param, LtnValue *value) {
  const LtnParam *declared = ltn_unit_param(vertex->settings.unit, param);
  const char *text = vertex->settings.values[param].text;
  ltn_value_copy(&vertex->settings.values[param], value);
  /* A default is resolved already, by the sub-flow that it comes from. */
  if (declared->type == LTN_PARAM_PATH && text[0] && !ltn_media_is_stream(text) &&
      ltn_node_get(vertex->node, "params", declared->name)) {
    g_free(value->text);
    const char *name = ltn_embedded_name(flow->embedded, text);
    value->text = name ? ltn_unpack_path(flow->embedded, name) : ltn_flow_resolve(flow, text);
  }
}

void ltn_definition_describe_flow(LtnDefinition *definition) {
  const LtnGraph *graph = definition->graph;
  LtnUnit *unit =
      ltn_unit_new(LTN_UNIT_FLOW, ltn_json_string(ltn_flow_get(graph->flow, "description", NULL)));
  for (guint i = 0; i < graph->vertices->len; i++) {
    LtnVertex *vertex = ltn_graph_vertex(graph, i);
    unit->delays |= vertex->settings.unit->delays;
    unit->timed |= vertex->settings.unit->timed;
    if (ltn_vertex_is(vertex, LTN_UNIT_INPUT)) {
      ltn_unit_add_input(unit, vertex->node->id);
      g_ptr_array_add(definition->inputs, vertex);
    } else if (ltn_vertex_is(vertex, LTN_UNIT_OUTPUT)) {
      ltn_unit_add_output(unit, vertex->node->id);
      g_ptr_array_add(definition->outputs, vertex);
    }
  }
  for (guint i = 0; i < graph->exposed->len; i++) {
    const LtnExposed *exposed = &g_array_index(graph->exposed, LtnExposed, i);
    LtnParam *param = ltn_param_copy(ltn_unit_param(exposed->vertex->settings.unit, exposed->param),
                                     exposed->name);
    g_clear_pointer(&param->label, g_free);
    ltn_value_clear(&param->initial);
    ltn_resolve_value(graph->flow, exposed->vertex, exposed->param, &param->initial);
    g_ptr_array_add(unit->params, param);
  }
  definition->unit = unit;
}

/* An embedded flow stands where its holder does, and shares its files. */
static LtnFlow *read_flow(const LtnDefinition *definition, GError **error) {
  if (!definition->embedded)
    return ltn_catalog_load_flow(definition->file, error);
  g_autofree char *text = ltn_embedded_read_text(definition->embedded, definition->name, error);
  LtnFlow *flow = text ? ltn_flow_parse(text, definition->file, error) : NULL;
  if (flow && !flow->embedded)
    flow->embedded = ltn_embedded_ref(definition->embedded);
  return flow;
}

gboolean ltn_definition_read_flow(LtnDefinition *definition) {
  definition->flow = read_flow(definition, &definition->error);
  return definition->flow != NULL;
}
