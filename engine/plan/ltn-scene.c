/* Parses a closed flow's shaders, and resolves its sizes. */
#include "ltn-scene.h"

#include "ltn-constant.h"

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
  return (LtnWire){format.size,   format.array ? format.channels : 4,
                   !converted,    format,
                   format.number, format.length};
}

static gboolean is_sized(const LtnScene *scene, const LtnVertex *vertex) {
  return vertex && scene->facts[vertex->index].wire.size.width > 0;
}

LtnLink ltn_scene_follow(LtnLink link) {
  while (link.vertex && ltn_vertex_is(link.vertex, LTN_UNIT_REPEAT))
    link = link.vertex->inputs[link.output];
  return link;
}

LtnLink ltn_scene_fed_back(const LtnVertex *carry) {
  gboolean is_operand = ltn_vertex_is(carry->loop, LTN_UNIT_REDUCE);
  guint port = is_operand ? 1 : (guint)ltn_settings_number(&carry->settings, "port");
  return ltn_scene_follow(carry->loop->inputs[port]);
}

/* A swapped input with no wire starts as zeros, and is sized by what comes back to it. */
static gboolean is_sized_last(const LtnVertex *vertex) {
  return ltn_vertex_is(vertex, LTN_UNIT_CARRY) && !vertex->inputs[0].vertex &&
         vertex->size.width == 0;
}

/* The first input that does not depend on the vertex itself, or failing that the first from its own
 * loop whose size is known. A constant counts only as the very first. */
static LtnLink leading_input(const LtnScene *scene, const LtnVertex *vertex) {
  LtnLink inside = {0};
  if (ltn_vertex_is(vertex, LTN_UNIT_DELAY)) {
    LtnLink initial = ltn_scene_follow(vertex->inputs[1]);
    if (is_sized(scene, initial.vertex))
      return initial;
  }
  for (guint i = 0; i < ltn_unit_count_wired(vertex->settings.unit); i++) {
    LtnLink link = ltn_scene_follow(vertex->inputs[i]);
    if (!is_sized(scene, link.vertex) || (i > 0 && ltn_vertex_is(link.vertex, LTN_UNIT_CONSTANT)))
      continue;
    if (link.vertex->component != vertex->component)
      return link;
    inside = inside.vertex ? inside : link;
  }
  return inside;
}

static const LtnWire *input_wire(const LtnScene *scene, const LtnVertex *vertex, guint input) {
  const LtnVertex *from = ltn_scene_follow(vertex->inputs[input]).vertex;
  return from && is_sized(scene, from) ? &scene->facts[from->index].wire : NULL;
}

LtnSize *ltn_scene_input_sizes(const LtnScene *scene, const LtnVertex *vertex, LtnSize unwired) {
  LtnSize *sizes = g_new(LtnSize, ltn_vertex_count_inputs(vertex) + 1);
  for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++) {
    const LtnWire *wire = input_wire(scene, vertex, i);
    sizes[i] = wire ? wire->size : unwired;
  }
  return sizes;
}

int *ltn_scene_input_lengths(const LtnScene *scene, const LtnVertex *vertex) {
  int *lengths = g_new(int, ltn_vertex_count_inputs(vertex) + 1);
  for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++) {
    const LtnWire *wire = input_wire(scene, vertex, i);
    lengths[i] = wire ? wire->length : 0;
  }
  return lengths;
}

static gboolean is_resampler(const LtnVertex *vertex) {
  return g_strcmp0(ltn_node_type(vertex->node), LTN_CLOSED_TYPE_PREFIX LTN_RESAMPLER) == 0;
}

/* The input whose count of channels an output has, or -1. */
static int followed_input(LtnLink link) {
  const LtnUnit *unit = link.vertex->settings.unit;
  if (unit->kind != LTN_UNIT_SHADER)
    return unit->inputs->len > 0 ? 0 : -1;
  const char *name = is_resampler(link.vertex) ? "in" : ltn_unit_output(unit, link.output)->follows;
  return name ? ltn_unit_find_input(unit, name, NULL) : -1;
}

/* In a loop it looks upstream for what is known. What never is has all four. */
static guint channels_of(const LtnScene *scene, LtnLink link) {
  for (guint left = scene->graph->vertices->len; left > 0; left--) {
    if (!(link = ltn_scene_follow(link)).vertex)
      break;
    if (is_sized(scene, link.vertex))
      return scene->facts[link.vertex->index].channels[link.output];
    int input = followed_input(link);
    if (input < 0)
      return ltn_unit_output(link.vertex->settings.unit, link.output)->channels;
    link = link.vertex->inputs[input];
  }
  return 4;
}

static LtnNumber number_of(const LtnScene *scene, LtnLink link) {
  for (guint left = scene->graph->vertices->len; left > 0; left--) {
    if (!(link = ltn_scene_follow(link)).vertex)
      break;
    if (ltn_vertex_is(link.vertex, LTN_UNIT_SHADER))
      return ltn_unit_output(link.vertex->settings.unit, link.output)->number;
    if (is_sized(scene, link.vertex) || ltn_vertex_count_inputs(link.vertex) == 0)
      return scene->facts[link.vertex->index].wire.number;
    link = link.vertex->inputs[0];
  }
  return LTN_NUMBER_FLOAT;
}

static LtnWire wire_of(const LtnScene *scene, LtnLink link) {
  if (!link.vertex || !is_sized(scene, link.vertex))
    return (LtnWire){scene->graph->size, 4, FALSE, ltn_format_packed(scene->graph->size, 4, 8)};
  LtnWire wire = scene->facts[link.vertex->index].wire;
  wire.channels = channels_of(scene, link);
  wire.number = number_of(scene, link);
  const LtnShader *shader = scene->facts[link.vertex->index].shader;
  if (wire.origin.array && shader && ltn_shader_states_channels(shader, link.output))
    wire.origin.channels = wire.channels;
  return wire;
}

static gboolean resolve_shader(LtnScene *scene, const LtnVertex *vertex, LtnWire *wire,
                               GError **error) {
  LtnFacts *facts = &scene->facts[vertex->index];
  for (guint i = 0; i < vertex->settings.unit->outputs->len; i++)
    facts->channels[i] = channels_of(scene, (LtnLink){(LtnVertex *)vertex, i});
  wire->channels = facts->channels[0];
  wire->number = ltn_unit_output(vertex->settings.unit, 0)->number;
  g_autofree LtnSize *inputs = ltn_scene_input_sizes(scene, vertex, wire->size);
  g_autofree int *lengths = ltn_scene_input_lengths(scene, vertex);
  LtnSizeScope scope = {wire->size, inputs, vertex->settings.values, lengths};
  gboolean unknown =
      facts->guessed || (ltn_vertex_count_inputs(vertex) > 0 && !input_wire(scene, vertex, 0));
  if ((unknown || ltn_shader_check_demands(facts->shader, &scope, error)) &&
      ltn_shader_output_aspect(facts->shader, &scope, &wire->origin.aspect, error) &&
      (vertex->size.width > 0 ||
       (ltn_shader_output_size(facts->shader, &scope, &wire->size, error) &&
        ltn_shader_output_length(facts->shader, &scope, &wire->length, error))))
    return TRUE;
  ltn_error_locate(error, ltn_scene_place(scene, vertex));
  return FALSE;
}

/* What takes the place of a vertex's first input later: in the next frame, round or fold. */
static LtnLink later_input(const LtnVertex *vertex) {
  if (ltn_vertex_is(vertex, LTN_UNIT_CARRY))
    return ltn_scene_fed_back(vertex);
  if (ltn_vertex_is(vertex, LTN_UNIT_DELAY))
    return vertex->inputs[0];
  return ltn_vertex_is(vertex, LTN_UNIT_REDUCE) ? vertex->inputs[1] : (LtnLink){0};
}

static void admit_later_input(LtnScene *scene, const LtnVertex *vertex) {
  LtnFacts *facts = &scene->facts[vertex->index];
  LtnLink later = later_input(vertex);
  gboolean is_reduce = ltn_vertex_is(vertex, LTN_UNIT_REDUCE);
  if (is_reduce && ltn_settings_is(&vertex->settings, "op", "mean"))
    facts->wire.number = LTN_NUMBER_FLOAT;
  if (!later.vertex)
    return;
  guint channels = channels_of(scene, later);
  facts->wire.number = number_of(scene, later);
  facts->channels[0] = facts->wire.channels = MAX(facts->wire.channels, channels);
}

static int rows_of(const LtnWire *wire) {
  return wire->length ?: wire->size.height;
}

/* Whether the unit would give @rows if one input had as many. */
static gboolean would_follow(const LtnScene *scene, const LtnVertex *vertex, const LtnWire *leading,
                             const LtnWire *changed, int rows) {
  LtnWire other = *changed;
  other.length = changed->length ? rows : 0;
  other.size = changed->length ? (LtnSize){rows, 1} : (LtnSize){changed->size.width, rows};
  leading = leading == changed ? &other : leading;
  g_autofree LtnSize *inputs = ltn_scene_input_sizes(scene, vertex, leading->size);
  g_autofree int *lengths = ltn_scene_input_lengths(scene, vertex);
  for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++) {
    if (input_wire(scene, vertex, i) == changed) {
      inputs[i] = other.size;
      lengths[i] = other.length;
    }
  }
  LtnSizeScope scope = {leading->size, inputs, vertex->settings.values, lengths};
  const LtnShader *shader = scene->facts[vertex->index].shader;
  return ltn_shader_output_rows(shader, &scope, rows_of(leading)) == rows;
}

/* The input whose rows a vertex has, or NULL. A histogram may have as many by chance, so the
 * formulas are tried with more and with fewer. */
static const LtnFacts *row_giver(const LtnScene *scene, const LtnVertex *vertex,
                                 const LtnFacts *leading) {
  const LtnFacts *own = &scene->facts[vertex->index];
  int rows = rows_of(&own->wire);
  if (!own->shader || vertex->size.width > 0)
    return rows_of(&leading->wire) == rows ? leading : NULL;
  for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++) {
    const LtnWire *wire = input_wire(scene, vertex, i);
    if (wire && rows_of(wire) == rows &&
        (would_follow(scene, vertex, &leading->wire, wire, 2 * rows) ||
         would_follow(scene, vertex, &leading->wire, wire, rows / 2)))
      return &scene->facts[ltn_scene_follow(vertex->inputs[i]).vertex->index];
  }
  return NULL;
}

/* A wire is made of a file's blocks, padding and all, only while it has their rows. */
static void inherit_blocks(LtnScene *scene, const LtnVertex *vertex, LtnLink leading) {
  LtnFacts *facts = &scene->facts[vertex->index];
  facts->filler = ltn_vertex_is(vertex, LTN_UNIT_SOURCE) ? vertex : NULL;
  if (!leading.vertex)
    return;
  const LtnFacts *first = &scene->facts[leading.vertex->index];
  const LtnFacts *giver = row_giver(scene, vertex, first);
  if (!giver || !giver->wire.origin.file.total)
    facts->wire.origin.file.total = facts->wire.origin.file.overlap = 0;
  else if (giver != first)
    facts->wire.origin = giver->wire.origin;
  if (giver && !vertex->reduced && !ltn_vertex_is(vertex, LTN_UNIT_DELAY))
    facts->filler = giver->filler;
}

static gboolean resolve_vertex(LtnScene *scene, const LtnVertex *vertex, GError **error) {
  LtnFacts *facts = &scene->facts[vertex->index];
  LtnUnitKind kind = vertex->settings.unit->kind;
  LtnLink leading = leading_input(scene, vertex);
  LtnWire wire = kind == LTN_UNIT_SOURCE || kind == LTN_UNIT_CONSTANT ? source_wire(scene, vertex)
                                                                      : wire_of(scene, leading);
  if (kind != LTN_UNIT_SOURCE && vertex->settings.unit->outputs->len > 0) {
    wire.direct = FALSE;
    if (vertex->size.width > 0 && !ltn_size_equal(vertex->size, wire.size) &&
        kind != LTN_UNIT_CONSTANT) {
      wire.size = vertex->size;
      wire.length = 0;
    }
  }
  if (facts->shader && !resolve_shader(scene, vertex, &wire, error))
    return FALSE;
  facts->wire = wire;
  facts->channels[0] = wire.channels;
  inherit_blocks(scene, vertex, leading);
  admit_later_input(scene, vertex);
  return TRUE;
}

static gboolean check_carry(const LtnScene *scene, const LtnVertex *carry, GError **error) {
  const LtnVertex *from = ltn_scene_fed_back(carry).vertex;
  LtnSize in = scene->facts[carry->index].wire.size;
  LtnSize out = from ? scene->facts[from->index].wire.size : in;
  g_autofree char *id = g_strdup(carry->loop->node->id);
  LtnPlace place = ltn_scene_place(scene, carry->loop);
  if (g_str_has_suffix(id, "/~repeat"))
    *strrchr(id, '/') = '\0';
  place.node = id;
  return ltn_size_equal(in, out) || scene->facts[carry->loop->index].guessed ||
         ltn_fail(error, LTN_ERROR_INVALID, place,
                  "it turns %dx%d into %dx%d, but what is fed back must keep its size", in.width,
                  in.height, out.width, out.height);
}

/* One may be fed by another, so they take as many sweeps as a repeat has outputs. */
static gboolean resolve_carries(LtnScene *scene, GError **error) {
  const GPtrArray *order = scene->graph->order;
  for (guint sweep = 0; sweep <= LTN_MAX_UNIT_OUTPUTS; sweep++) {
    for (guint i = 0; i < order->len; i++) {
      const LtnVertex *carry = order->pdata[i];
      LtnFacts *facts = &scene->facts[carry->index];
      if (is_sized(scene, carry) ||
          (sweep < LTN_MAX_UNIT_OUTPUTS && !is_sized(scene, ltn_scene_fed_back(carry).vertex)))
        continue;
      facts->wire = wire_of(scene, ltn_scene_fed_back(carry));
      facts->wire.direct = FALSE;
      facts->channels[0] = facts->wire.channels;
    }
  }
  for (guint i = 0; i < order->len; i++)
    if (ltn_vertex_is(order->pdata[i], LTN_UNIT_CARRY) &&
        !check_carry(scene, order->pdata[i], error))
      return FALSE;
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
      if (members[i]->size.width == 0 && !leading_input(scene, members[i]).vertex) {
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

static gboolean takes_arrays(const LtnShader *shader) {
  for (guint i = 0; shader && i < ltn_shader_count_images(shader); i++)
    if (ltn_shader_image(shader, i)->is_array)
      return TRUE;
  return FALSE;
}

static void spread_descent(LtnScene *scene, LtnVertex **members, guint count) {
  gboolean deep = FALSE, guessed = FALSE;
  for (guint m = 0; m < count; m++) {
    const LtnFacts *facts = &scene->facts[members[m]->index];
    deep |= facts->format.depth > LTN_HALF_FLOAT_BITS || members[m]->reduced ||
            takes_arrays(facts->shader);
    guessed |= facts->guessed;
    for (guint i = 0; i < ltn_vertex_count_inputs(members[m]); i++) {
      const LtnVertex *from = members[m]->inputs[i].vertex;
      deep |= from && scene->facts[from->index].deep;
      guessed |= from && scene->facts[from->index].guessed;
    }
  }
  for (guint m = 0; m < count; m++) {
    scene->facts[members[m]->index].deep = deep;
    scene->facts[members[m]->index].guessed = guessed;
  }
}

static const char *name_number(LtnNumber number) {
  return number == LTN_NUMBER_INT ? "int32" : number == LTN_NUMBER_UINT ? "uint32" : "float32";
}

/* Widening instead would round the integers of every later frame. */
static gboolean check_initial(const LtnScene *scene, const LtnVertex *vertex, GError **error) {
  if (!ltn_vertex_is(vertex, LTN_UNIT_DELAY) || !vertex->inputs[1].vertex)
    return TRUE;
  LtnNumber own = scene->facts[vertex->index].wire.number;
  LtnNumber initial = number_of(scene, vertex->inputs[1]);
  return own == LTN_NUMBER_FLOAT || own == initial ||
         ltn_fail(error, LTN_ERROR_INVALID, ltn_scene_place(scene, vertex),
                  "its 'in' is %s, which cannot hold every %s of its 'initial'; give both one type",
                  name_number(own), name_number(initial));
}

static gboolean check_overlap(const LtnScene *scene, const LtnVertex *vertex, GError **error) {
  for (guint i = 0; vertex->settings.unit->remembers && i < ltn_vertex_count_inputs(vertex); i++) {
    const LtnWire *wire = input_wire(scene, vertex, i);
    if (wire && wire->origin.file.overlap > 0)
      return ltn_fail(error, LTN_ERROR_INVALID, ltn_scene_place(scene, vertex),
                      "it carries on from one block to the next, so it would take the rows that "
                      "overlap twice; set the source's overlap to 0");
  }
  return TRUE;
}

static gboolean check_wires(const LtnScene *scene, GError **error) {
  for (guint i = 0; i < scene->graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(scene->graph, i);
    if (!check_overlap(scene, vertex, error) ||
        (!scene->facts[i].guessed && !check_initial(scene, vertex, error)))
      return FALSE;
  }
  return TRUE;
}

static gboolean resolve_wires(LtnScene *scene, GError **error) {
  LtnVertex **order = (LtnVertex **)scene->graph->order->pdata;
  guint count = scene->graph->order->len;
  for (guint i = 0; i < count; i++)
    scene->facts[i].wire = (LtnWire){0};
  for (guint first = 0, end = 0; first < count; first = end) {
    while (end < count && order[end]->component == order[first]->component)
      end++;
    spread_descent(scene, order + first, end - first);
    if (!is_sized_last(order[first]) &&
        !resolve_component(scene, order + first, end - first, error))
      return FALSE;
  }
  return resolve_carries(scene, error) && check_wires(scene, error);
}

static gboolean make_constant(LtnScene *scene, const LtnVertex *vertex, GError **error) {
  const LtnSettings *settings = &vertex->settings;
  g_autoptr(JsonNode) json = ltn_param_write(ltn_unit_param(settings->unit, 0), settings->values);
  LtnFrame *frame = ltn_constant_frame(json, ltn_settings_number(settings, "number"), error);
  if (!frame) {
    ltn_error_locate(error, ltn_scene_place(scene, vertex));
    return FALSE;
  }
  LtnFacts *facts = &scene->facts[vertex->index];
  g_clear_pointer(&facts->constant, ltn_frame_unref);
  facts->constant = frame;
  facts->format = frame->format;
  return TRUE;
}

static gboolean gather_facts(LtnScene *scene, const GArray *formats, GError **error) {
  scene->facts = g_new0(LtnFacts, scene->graph->vertices->len);
  for (guint i = 0; i < scene->graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(scene->graph, i);
    if (ltn_vertex_is(vertex, LTN_UNIT_SHADER))
      scene->facts[i].shader = g_hash_table_lookup(scene->shaders, ltn_node_type(vertex->node));
    if (ltn_vertex_is(vertex, LTN_UNIT_CONSTANT) && !make_constant(scene, vertex, error))
      return FALSE;
    if (!ltn_vertex_is(vertex, LTN_UNIT_SOURCE))
      continue;
    const LtnParcel *given = ltn_parcels_find(formats, vertex->node->id);
    scene->facts[i].guessed = !given;
    scene->facts[i].still = given && given->still;
    scene->facts[i].format = given ? given->format : ltn_format_packed(scene->graph->size, 4, 8);
  }
  return TRUE;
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
  if (scene->flow && problems->len == known && gather_facts(scene, formats, &error))
    resolve_wires(scene, &error);
  ltn_problems_take(problems, &error);
  return problems->len == known ? g_steal_pointer(&scene) : NULL;
}

void ltn_scene_free(LtnScene *scene) {
  for (guint i = 0; scene->facts && i < scene->graph->vertices->len; i++)
    g_clear_pointer(&scene->facts[i].constant, ltn_frame_unref);
  g_clear_pointer(&scene->graph, ltn_graph_free);
  g_clear_pointer(&scene->flow, ltn_flow_free);
  g_hash_table_unref(scene->shaders);
  g_free(scene->facts);
  g_free(scene);
}

static gboolean is_settable(const LtnVertex *vertex, const char *param) {
  if (ltn_vertex_is(vertex, LTN_UNIT_CONSTANT))
    return g_str_equal(param, "values");
  return ltn_vertex_is(vertex, LTN_UNIT_SHADER) || ltn_vertex_is(vertex, LTN_UNIT_REPEAT) ||
         ltn_vertex_is(vertex, LTN_UNIT_REDUCE);
}

static gboolean resolve_again(LtnScene *scene, const LtnVertex *changed, GError **error) {
  return (!ltn_vertex_is(changed, LTN_UNIT_CONSTANT) || make_constant(scene, changed, error)) &&
         resolve_wires(scene, error);
}

gboolean ltn_scene_set(LtnScene *scene, const char *node, const char *param, const char *json,
                       LtnSceneChange *change, GError **error) {
  *change = (LtnSceneChange){0};
  LtnVertex *vertex = ltn_graph_find(scene->graph, node);
  const LtnShader *shader = vertex ? scene->facts[vertex->index].shader : NULL;
  if (!vertex || !is_settable(vertex, param))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "there is no shader node '%s'", node);
  g_auto(LtnSettings) before = {0};
  ltn_settings_copy(&vertex->settings, &before);
  g_autoptr(JsonNode) value = ltn_json_parse(json, &(LtnJsonOptions){0}, error);
  if (!value || !ltn_settings_set(&vertex->settings, param, value, error)) {
    ltn_error_locate(error, ltn_scene_place(scene, vertex));
    return FALSE;
  }
  if (ltn_settings_equal(&before, &vertex->settings))
    return TRUE;
  gboolean resized =
      shader ? ltn_shader_sizes_use(shader, ltn_unit_find_param(before.unit, param, NULL))
             : !ltn_vertex_is(vertex, LTN_UNIT_REPEAT);
  if (!resized || resolve_again(scene, vertex, error)) {
    *change = (LtnSceneChange){vertex, resized};
    return TRUE;
  }
  ltn_settings_clear(&vertex->settings);
  ltn_settings_copy(&before, &vertex->settings);
  resolve_again(scene, vertex, NULL);
  return FALSE;
}

LtnWire ltn_scene_wire(const LtnScene *scene, LtnLink link) {
  return wire_of(scene, ltn_scene_follow(link));
}

void ltn_scene_add_wires(const LtnScene *scene, GArray *parcels) {
  for (guint i = 0; i < scene->graph->vertices->len; i++)
    ltn_parcels_add(parcels, ltn_graph_vertex(scene->graph, i)->node->id)->wire =
        scene->facts[i].wire;
}

int ltn_scene_filled(const LtnFormat *block, LtnSize size, int length) {
  int rows = block->filled / (block->length ? 1 : block->size.width);
  return length ? MIN(rows, length) : MIN(rows, size.height) * size.width;
}

gboolean ltn_scene_has_automatic_chroma(const LtnScene *scene, const LtnVertex *vertex,
                                        LtnSize size) {
  const LtnFormat *format = &scene->facts[vertex->index].format;
  return ltn_vertex_is(vertex, LTN_UNIT_SOURCE) && ltn_format_is_420(format) &&
         ltn_size_equal(format->size, size) && ltn_settings_is(&vertex->settings, "chroma", "auto");
}

LtnSize ltn_scene_chroma_variant(const LtnScene *scene, const LtnVertex *vertex,
                                 const LtnFormat *format) {
  if (!ltn_format_is_420(format) || vertex->reduced || vertex->loop)
    return (LtnSize){0};
  for (guint i = 0; i < scene->graph->vertices->len; i++)
    if (ltn_scene_has_automatic_chroma(scene, ltn_graph_vertex(scene->graph, i), format->size))
      return format->size;
  return (LtnSize){0};
}
