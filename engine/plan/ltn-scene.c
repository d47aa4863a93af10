/* Parses a closed flow's shaders, and resolves its sizes. */
#include "ltn-scene.h"

static char *read_embedded(const char *name, gpointer flow, GError **error) {
  const char *text = ltn_json_string(ltn_flow_get(flow, "files", name));
  if (!text)
    ltn_set_error(error, LTN_ERROR_IO, LTN_IN_FILE(name), "the flow does not hold this file");
  return g_strdup(text);
}

typedef struct {
  LtnScene *scene;
  GHashTable *reusable;
} Loader;

static LtnShader *parse_shader(const LtnFlow *flow, const char *type, GError **error) {
  if (!type || !g_str_has_prefix(type, LTN_CLOSED_TYPE_PREFIX)) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "the flow does not hold its type");
    return NULL;
  }
  const char *name = type + strlen(LTN_CLOSED_TYPE_PREFIX);
  g_autofree char *text = read_embedded(name, (gpointer)flow, error);
  return text ? ltn_shader_parse(name, text, read_embedded, (gpointer)flow, error) : NULL;
}

static LtnUnit *describe(const LtnFlow *flow, const LtnNode *node, gpointer data, GError **error) {
  Loader *loader = data;
  const char *type = ltn_node_type(node) ?: "";
  LtnShader *shader = g_hash_table_lookup(loader->scene->shaders, type);
  if (!shader) {
    shader = loader->reusable ? g_hash_table_lookup(loader->reusable, type) : NULL;
    shader = shader ? ltn_shader_ref(shader) : parse_shader(flow, type, error);
    if (!shader)
      return NULL;
    g_hash_table_insert(loader->scene->shaders, g_strdup(type), shader);
  }
  return ltn_unit_ref(ltn_shader_unit(shader));
}

/* Whether each file that both flows hold is the same in both. */
static gboolean files_agree(const LtnFlow *a, const LtnFlow *b) {
  g_autoptr(GPtrArray) names = ltn_json_names(ltn_flow_get(a, "files", NULL));
  for (guint i = 0; i < names->len; i++) {
    const char *other = ltn_json_string(ltn_flow_get(b, "files", names->pdata[i]));
    if (other ? g_strcmp0(other, ltn_json_string(ltn_flow_get(a, "files", names->pdata[i]))) != 0
              : g_str_has_suffix(names->pdata[i], ".vs"))
      return FALSE;
  }
  return TRUE;
}

LtnPlace ltn_scene_place(const LtnScene *scene, const LtnVertex *vertex) {
  return ltn_flow_place(scene->flow, vertex->node);
}

gboolean ltn_scene_converts_color(const LtnScene *scene, const LtnVertex *source) {
  const LtnFormat *format = &scene->facts[source->index].format;
  return !format->array && ltn_settings_is(&source->settings, "color", "display") &&
         (format->transfer == LTN_TRANSFER_LINEAR || format->transfer == LTN_TRANSFER_PQ ||
          format->transfer == LTN_TRANSFER_HLG || format->primaries == LTN_PRIMARIES_BT2020 ||
          format->primaries == LTN_PRIMARIES_DISPLAY_P3);
}

static LtnWire source_wire(const LtnScene *scene, const LtnVertex *vertex) {
  LtnFormat format = scene->facts[vertex->index].format;
  gboolean converted = ltn_scene_converts_color(scene, vertex);
  if (converted) {
    gboolean srgb = format.transfer == LTN_TRANSFER_LINEAR || format.transfer == LTN_TRANSFER_SRGB;
    format.transfer = srgb ? LTN_TRANSFER_SRGB : LTN_TRANSFER_BT709;
    format.primaries = LTN_PRIMARIES_BT709;
    if (format.matrix == LTN_MATRIX_BT2020)
      format.matrix = LTN_MATRIX_BT709;
  }
  return (LtnWire){format.size, format.array ? format.channels : 4, !converted, format};
}

static gboolean is_sized(const LtnScene *scene, const LtnVertex *vertex) {
  return vertex && scene->facts[vertex->index].wire.size.width > 0;
}

/* The first input that does not depend on the vertex itself. With @any, failing that, the first
 * from its own loop whose size is known. */
static const LtnLink *leading_input(const LtnScene *scene, const LtnVertex *vertex, gboolean any) {
  if (ltn_vertex_is(vertex, LTN_UNIT_DELAY) && is_sized(scene, vertex->inputs[1].vertex))
    return &vertex->inputs[1];
  const LtnLink *inside = NULL;
  for (guint i = 0; i < ltn_unit_count_wired(vertex->settings.unit); i++) {
    const LtnLink *link = &vertex->inputs[i];
    if (link->vertex && link->vertex->component != vertex->component)
      return link;
    if (any && !inside && is_sized(scene, link->vertex))
      inside = link;
  }
  return inside;
}

LtnSize *ltn_scene_input_sizes(const LtnScene *scene, const LtnVertex *vertex, LtnSize unwired) {
  LtnSize *sizes = g_new(LtnSize, ltn_vertex_count_inputs(vertex) + 1);
  for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++) {
    const LtnVertex *from = vertex->inputs[i].vertex;
    sizes[i] = from && is_sized(scene, from) ? scene->facts[from->index].wire.size : unwired;
  }
  return sizes;
}

static gboolean is_resampler(const LtnVertex *vertex) {
  return g_strcmp0(ltn_node_type(vertex->node), LTN_CLOSED_TYPE_PREFIX LTN_RESAMPLER) == 0;
}

/* What is not known yet is taken to have all four. */
static guint channels_of(const LtnScene *scene, LtnLink link) {
  const LtnFacts *facts = &scene->facts[link.vertex->index];
  if (facts->shader && !is_resampler(link.vertex))
    return ltn_unit_output(link.vertex->settings.unit, link.output)->channels;
  return is_sized(scene, link.vertex) ? facts->wire.channels : 4;
}

static LtnWire wire_of(const LtnScene *scene, const LtnLink *link) {
  if (!link)
    return (LtnWire){scene->graph->size, 4, FALSE, ltn_format_packed(scene->graph->size, 4, 8)};
  LtnWire wire = scene->facts[link->vertex->index].wire;
  wire.channels = channels_of(scene, *link);
  return wire;
}

static gboolean resolve_vertex(LtnScene *scene, const LtnVertex *vertex, GError **error) {
  LtnFacts *facts = &scene->facts[vertex->index];
  LtnWire wire = ltn_vertex_is(vertex, LTN_UNIT_SOURCE)
                     ? source_wire(scene, vertex)
                     : wire_of(scene, leading_input(scene, vertex, TRUE));
  if (facts->shader || ltn_vertex_is(vertex, LTN_UNIT_DELAY)) {
    wire.direct = FALSE;
    if (vertex->size.width > 0)
      wire.size = vertex->size;
  }
  if (facts->shader && !is_resampler(vertex))
    wire.channels = channels_of(scene, (LtnLink){(LtnVertex *)vertex});
  if (ltn_vertex_is(vertex, LTN_UNIT_DELAY) && vertex->inputs[0].vertex) {
    guint later = channels_of(scene, vertex->inputs[0]);
    wire.channels = MAX(wire.channels, later);
  }
  if (facts->shader && vertex->size.width == 0) {
    g_autofree LtnSize *inputs = ltn_scene_input_sizes(scene, vertex, wire.size);
    LtnSizeScope scope = {wire.size, inputs, vertex->settings.values};
    if (!ltn_shader_output_size(facts->shader, &scope, &wire.size, error)) {
      ltn_error_locate(error, ltn_scene_place(scene, vertex));
      return FALSE;
    }
  }
  facts->wire = wire;
  return TRUE;
}

/* Sizes spread through a loop from where they enter it, and take a round for each delay that they
 * cross. A loop that none enters has the flow's size. */
static gboolean resolve_component(LtnScene *scene, LtnVertex **members, guint count,
                                  GError **error) {
  for (guint left = count; left > 0;) {
    guint before = left;
    LtnVertex *first_unsized = NULL;
    for (guint i = 0; i < count; i++) {
      if (is_sized(scene, members[i]))
        continue;
      if (members[i]->size.width == 0 && !leading_input(scene, members[i], TRUE)) {
        first_unsized = first_unsized ?: members[i];
        continue;
      }
      if (!resolve_vertex(scene, members[i], error))
        return FALSE;
      left--;
    }
    if (left == before && first_unsized) {
      if (!resolve_vertex(scene, first_unsized, error))
        return FALSE;
      left--;
    }
  }
  return TRUE;
}

static void spread_depth(LtnScene *scene, LtnVertex **members, guint count) {
  gboolean deep = FALSE;
  for (guint m = 0; m < count; m++) {
    deep |= scene->facts[members[m]->index].format.depth > LTN_HALF_FLOAT_BITS;
    for (guint i = 0; i < ltn_vertex_count_inputs(members[m]); i++)
      deep |=
          members[m]->inputs[i].vertex && scene->facts[members[m]->inputs[i].vertex->index].deep;
  }
  for (guint m = 0; m < count; m++)
    scene->facts[members[m]->index].deep = deep;
}

static gboolean resolve_wires(LtnScene *scene, GError **error) {
  LtnVertex **order = (LtnVertex **)scene->graph->order->pdata;
  guint count = scene->graph->order->len;
  for (guint i = 0; i < count; i++)
    scene->facts[i].wire = (LtnWire){0};
  for (guint first = 0, end = 0; first < count; first = end) {
    while (end < count && order[end]->component == order[first]->component)
      end++;
    spread_depth(scene, order + first, end - first);
    if (!resolve_component(scene, order + first, end - first, error))
      return FALSE;
  }
  return TRUE;
}

static void gather_facts(LtnScene *scene, const GArray *formats) {
  scene->facts = g_new0(LtnFacts, scene->graph->vertices->len);
  for (guint i = 0; i < scene->graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(scene->graph, i);
    if (ltn_vertex_is(vertex, LTN_UNIT_SHADER))
      scene->facts[i].shader = g_hash_table_lookup(scene->shaders, ltn_node_type(vertex->node));
    if (!ltn_vertex_is(vertex, LTN_UNIT_SOURCE))
      continue;
    const LtnParcel *given = ltn_parcels_find(formats, vertex->node->id);
    scene->facts[i].format = given ? given->format : ltn_format_packed(scene->graph->size, 4, 8);
  }
}

LtnScene *ltn_scene_new(const char *closed_text, const GArray *formats, const LtnScene *previous,
                        LtnProblems *problems) {
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnScene) scene = g_new0(LtnScene, 1);
  scene->shaders =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ltn_shader_unref);
  guint known = problems->len;
  scene->flow = ltn_flow_parse_closed(closed_text, &error);
  if (scene->flow) {
    gboolean reuse = previous && files_agree(scene->flow, previous->flow) &&
                     files_agree(previous->flow, scene->flow);
    Loader loader = {scene, reuse ? previous->shaders : NULL};
    scene->graph = ltn_graph_new(scene->flow, describe, &loader, problems);
  }
  if (scene->flow && problems->len == known) {
    gather_facts(scene, formats);
    resolve_wires(scene, &error);
  }
  ltn_problems_take(problems, &error);
  return problems->len == known ? g_steal_pointer(&scene) : NULL;
}

void ltn_scene_free(LtnScene *scene) {
  g_clear_pointer(&scene->graph, ltn_graph_free);
  g_clear_pointer(&scene->flow, ltn_flow_free);
  g_hash_table_unref(scene->shaders);
  g_free(scene->facts);
  g_free(scene);
}

gboolean ltn_scene_set(LtnScene *scene, const char *node, const char *param, const char *json,
                       gboolean *resized, GError **error) {
  LtnVertex *vertex = ltn_graph_find(scene->graph, node);
  const LtnShader *shader = vertex ? scene->facts[vertex->index].shader : NULL;
  if (!shader)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "there is no shader node '%s'", node);
  g_auto(LtnSettings) before = {0};
  ltn_settings_copy(&vertex->settings, &before);
  g_autoptr(JsonNode) value = ltn_json_parse(json, &(LtnJsonOptions){0}, error);
  if (!value || !ltn_settings_set(&vertex->settings, param, value, error)) {
    ltn_error_locate(error, ltn_scene_place(scene, vertex));
    return FALSE;
  }
  *resized = ltn_shader_sizes_use(shader, ltn_unit_find_param(before.unit, param, NULL));
  if (!*resized || resolve_wires(scene, error))
    return TRUE;
  ltn_settings_clear(&vertex->settings);
  ltn_settings_copy(&before, &vertex->settings);
  resolve_wires(scene, NULL);
  return FALSE;
}
