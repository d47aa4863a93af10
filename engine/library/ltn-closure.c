/* Flattens a flow and its sub-flows into one closed flow. */
#include "ltn-closure.h"

#include "ltn-builtins.h"
#include "ltn-keys.h"
#include "ltn-library-private.h"
#include "ltn-limits.h"
#include "ltn-needs.h"
#include "ltn-text.h"
#include "ltn-weight.h"

/* One use of a flow: the top one, or a sub-flow at one node. */
typedef struct Scope Scope;
struct Scope {
  const LtnGraph *graph;
  const LtnDefinition *definition; /* NULL at the top, as are the next two. */
  const Scope *parent;
  const LtnVertex *instance;
  char *prefix;
  Scope **children; /* By vertex. */
  LtnPrecision precision;
  LtnSize size; /* For units with no wired input; 0x0 leaves it to the top flow. */
  char *loop;   /* The id of the end of the innermost loop around it, or NULL. */
  /* The op of a reduce has a graph made up for it, and no definition. */
  LtnFlow *own_flow;
  LtnGraph *own_graph;
};

typedef struct {
  LtnLibrary *library;
  LtnClosure *closure;
  GPtrArray *scopes;
  GHashTable *units; /* By closed type. */
  guint vertices;
  guint leaves;     /* With the sources of what they import. Each becomes a node. */
  guint weighed;    /* Nodes of the closed flow, */
  LtnWeight weight; /* and what they and the scopes hold. */
  GError *error;
} Closer;

static void free_scope(gpointer data) {
  Scope *scope = data;
  g_free(scope->prefix);
  g_free(scope->children);
  g_free(scope->loop);
  g_clear_pointer(&scope->own_graph, ltn_graph_free);
  g_clear_pointer(&scope->own_flow, ltn_flow_free);
  g_free(scope);
}

/* What closing itself adds, such as long ids, shows only as it is made. */
static void check_weight(Closer *closer) {
  const LtnFlow *flow = closer->closure->flow;
  for (; closer->weighed < flow->nodes->len; closer->weighed++)
    closer->weight.bytes += ltn_weight_text_of(ltn_flow_node(flow, closer->weighed));
  closer->weight.nodes = MAX(MAX(closer->vertices, closer->leaves), flow->nodes->len);
  if (!closer->error)
    ltn_weight_check(&closer->weight, &closer->error);
}

static Scope *add_scope(Closer *closer, Scope fields) {
  closer->weight.bytes += strlen(fields.prefix);
  fields.children = g_new0(Scope *, fields.graph->vertices->len);
  Scope *scope = g_memdup2(&fields, sizeof fields);
  g_ptr_array_add(closer->scopes, scope);
  return scope;
}

static char *closed_id(const Scope *scope, const LtnVertex *vertex) {
  return g_strconcat(scope->prefix, vertex->node->id, NULL);
}

/* The id of a node that closing adds for a vertex. */
static char *helper_id(const Scope *scope, const LtnVertex *vertex, const char *job, guint number) {
  return g_strdup_printf("%s%s/~%s%u", scope->prefix, vertex->node->id, job, number);
}

static gboolean repeats(const LtnVertex *vertex) {
  return vertex->repeat && !vertex->bypass;
}

static gboolean is_swapped(const LtnVertex *vertex, guint input) {
  return repeats(vertex) && vertex->repeat->fed_by[input] >= 0;
}

/* The end of the innermost loop that runs @vertex, or NULL. */
static char *loop_of(const Scope *scope, const LtnVertex *vertex) {
  return repeats(vertex) ? g_strconcat(scope->prefix, vertex->node->id, "/~repeat", NULL)
                         : g_strdup(scope->loop);
}

static void set_loop(LtnNode *node, const char *loop) {
  ltn_node_set(node, "origin", "loop", loop ? ltn_json_new_string(loop) : NULL);
}

static LtnPrecision precision_of(const Scope *scope, const LtnVertex *vertex) {
  return vertex->precision ? vertex->precision : scope->precision;
}

static void set_size(LtnNode *node, LtnSize size) {
  if (size.width > 0)
    ltn_node_set(node, "size", NULL,
                 ltn_json_new_numbers((const double[]){size.width, size.height}, 2));
}

static LtnNode *add_node(Closer *closer, const Scope *scope, const LtnVertex *origin,
                         const char *id, const char *type) {
  LtnNode *node = ltn_node_new(id, type);
  if (scope->graph->flow->path)
    ltn_node_set(node, "origin", "file", ltn_json_new_string(scope->graph->flow->path));
  ltn_node_set(node, "origin", "line", ltn_json_new_number(origin->node->line));
  g_autofree char *loop = loop_of(scope, origin);
  set_loop(node, loop);
  if (precision_of(scope, origin))
    ltn_node_set(node, "precision", NULL,
                 ltn_json_new_string(ltn_precision_name(precision_of(scope, origin))));
  ltn_needs_inherit(node, origin->node->keys);
  for (const Scope *outer = scope; outer->parent; outer = outer->parent) {
    ltn_needs_inherit(node, outer->graph->flow->keys);
    ltn_needs_inherit(node, outer->instance->node->keys);
  }
  ltn_flow_insert(closer->closure->flow, -1, node);
  return node;
}

static void embed_text(gpointer name, gpointer text, gpointer flow) {
  ltn_flow_set(flow, "files", name, ltn_json_new_string(text));
}

/* Takes in a shader's files, and gives its closed type. */
static char *embed(Closer *closer, const LtnDefinition *definition) {
  char *type = g_strconcat(LTN_CLOSED_TYPE_PREFIX, definition->file, NULL);
  if (g_hash_table_insert(closer->units, g_strdup(type), definition->unit))
    g_hash_table_foreach(definition->texts, embed_text, closer->closure->flow);
  return type;
}

/* Gives a source to each input that takes no wire. */
static void add_supplies(Closer *closer, const Scope *scope, const LtnVertex *vertex, LtnNode *node,
                         const LtnDefinition *definition) {
  const LtnUnit *unit = definition->unit;
  for (guint i = ltn_unit_count_wired(unit); i < unit->inputs->len; i++) {
    const LtnPort *port = ltn_unit_input(unit, i);
    gboolean is_file = port->supply == LTN_SUPPLY_FILE;
    g_autofree char *id = helper_id(scope, vertex, "input", i);
    LtnNode *source = add_node(closer, scope, vertex, id, is_file ? "file-source" : LTN_SOUND_TYPE);
    ltn_node_set(node, "inputs", port->name, ltn_json_new_string(id));
    if (is_file)
      g_hash_table_insert(closer->closure->paths, g_strdup(id),
                          ltn_flow_resolve(&(LtnFlow){.path = definition->file}, port->path));
    else if (port->channels > 0)
      ltn_node_set(source, "params", "width", ltn_json_new_number(port->channels));
    if (port->supply == LTN_SUPPLY_AUDIO_FFT)
      ltn_node_set(source, "params", "spectrum", ltn_json_new_boolean(TRUE));
  }
}

static gboolean has_wire(const LtnVertex *vertex) {
  for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++)
    if (vertex->inputs[i].vertex)
      return TRUE;
  return FALSE;
}

/* The outermost node that gives a parameter keys or a value decides it. */
static gboolean find_keys(const Scope *scope, const LtnVertex *vertex, guint param,
                          JsonNode **keys) {
  for (guint i = 0; scope->parent && i < scope->graph->exposed->len; i++) {
    const LtnExposed *exposed = &g_array_index(scope->graph->exposed, LtnExposed, i);
    if (exposed->vertex == vertex && exposed->param == param &&
        find_keys(scope->parent, scope->instance, i, keys))
      return TRUE;
  }
  const char *name = ltn_unit_param(vertex->settings.unit, param)->name;
  *keys = ltn_node_get(vertex->node, "keys", name);
  return *keys || ltn_node_get(vertex->node, "params", name);
}

/* A keyed parameter starts at its first value, which is what a sink takes its size from. */
static void add_keys(const Scope *scope, const LtnVertex *vertex, LtnNode *node) {
  for (guint i = 0; i < vertex->settings.unit->params->len; i++) {
    const LtnParam *param = ltn_unit_param(vertex->settings.unit, i);
    JsonNode *keys = NULL;
    if (!find_keys(scope, vertex, i, &keys) || !keys)
      continue;
    ltn_node_set(node, "keys", param->name, ltn_json_copy(keys));
    g_autoptr(LtnCurve) curve = ltn_curve_of(node, param);
    LtnValue first = ltn_curve_at(curve, param, 0);
    ltn_node_set(node, "params", param->name, ltn_param_write(param, &first));
  }
}

/* Whether an input takes its numbers from the parameter of its name. */
static gboolean is_constant(const LtnVertex *vertex, guint input) {
  const LtnUnit *unit = vertex->settings.unit;
  return unit->kind == LTN_UNIT_SHADER && !vertex->inputs[input].vertex &&
         ltn_unit_find_param(unit, ltn_unit_input(unit, input)->name, NULL) >= 0;
}

static void add_constants(Closer *closer, const Scope *scope, const LtnVertex *vertex,
                          const LtnSettings *settings) {
  for (guint i = 0; i < ltn_unit_count_wired(settings->unit); i++) {
    if (!is_constant(vertex, i))
      continue;
    const LtnPort *port = ltn_unit_input(settings->unit, i);
    int param = ltn_unit_find_param(settings->unit, port->name, NULL);
    g_autofree char *id = helper_id(scope, vertex, "input", i);
    LtnNode *node = add_node(closer, scope, vertex, id, LTN_CONSTANT_TYPE);
    ltn_node_set(node, "params", "values",
                 ltn_param_write(ltn_unit_param(settings->unit, param), &settings->values[param]));
    ltn_node_set(node, "params", "number", ltn_json_new_number(port->number));
  }
}

static LtnUnit *describe_op(const LtnFlow *flow, const LtnNode *node, gpointer unit,
                            GError **error) {
  return ltn_unit_ref(unit);
}

/* Two operands, and last the unit that they feed. */
static LtnFlow *new_op_flow(const Scope *scope, const LtnVertex *reduce, const LtnUnit *unit) {
  LtnFlow *flow = ltn_flow_new(scope->graph->flow->path);
  flow->closed = TRUE;
  LtnNode *op = ltn_node_new("~op", "~op");
  for (guint i = 0; i < 2; i++) {
    LtnNode *operand = ltn_node_new(i ? "~carry1" : "~carry0", LTN_CARRY_TYPE);
    ltn_node_set(operand, "params", "port", ltn_json_new_number(i));
    ltn_node_set(op, "inputs", ltn_unit_input(unit, i)->name, ltn_json_new_string(operand->id));
    operand->line = op->line = reduce->node->line;
    ltn_flow_insert(flow, -1, operand);
  }
  ltn_flow_insert(flow, -1, op);
  return flow;
}

static Scope *add_op(Closer *closer, const Scope *scope, const LtnVertex *vertex, const char *op) {
  g_autofree char *id = closed_id(scope, vertex);
  g_autoptr(LtnUnit) unit =
      ltn_library_describe_op(closer->library, scope->graph->flow, op, &closer->error);
  ltn_error_locate(&closer->error, (LtnPlace){scope->graph->flow->path, vertex->node->line, id});
  if (!unit)
    return NULL;
  LtnFlow *flow = new_op_flow(scope, vertex, unit);
  /* Its operands stand in no loop until they are closed, which is no fault here. */
  g_autoptr(LtnProblems) ignored = ltn_problems_new();
  LtnGraph *graph = ltn_graph_new(flow, describe_op, unit, ignored);
  /* An op may come through an exposed parameter, so it is known only now. */
  closer->weight.values += ltn_weight_values_of(closer->library, graph);
  return add_scope(closer, (Scope){graph, NULL, scope, vertex, .prefix = g_strconcat(id, "/", NULL),
                                   .precision = precision_of(scope, vertex), .loop = g_strdup(id),
                                   flow, graph});
}

static void add_repeat(Closer *closer, const Scope *scope, const LtnVertex *vertex) {
  const LtnRepeat *repeat = vertex->repeat;
  g_autofree char *id = loop_of(scope, vertex);
  LtnNode *end = add_node(closer, scope, vertex, id, LTN_REPEAT_TYPE);
  set_loop(end, scope->loop);
  ltn_node_set(end, "params", "count", ltn_json_new_number(repeat->count));
  ltn_node_set(end, "params", "check", ltn_json_new_number(repeat->check));
  for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++) {
    if (!is_swapped(vertex, i))
      continue;
    g_autofree char *carry_id = helper_id(scope, vertex, "carry", i);
    LtnNode *carry = add_node(closer, scope, vertex, carry_id, LTN_CARRY_TYPE);
    ltn_node_set(carry, "params", "port", ltn_json_new_number(repeat->fed_by[i]));
    set_size(carry, vertex->size);
  }
}

static void add_leaf(Closer *closer, const Scope *scope, const LtnVertex *vertex,
                     const LtnSettings *settings) {
  const LtnUnit *unit = settings->unit;
  const LtnDefinition *shader = ltn_library_definition(closer->library, unit);
  g_autofree char *id = closed_id(scope, vertex);
  g_autofree char *type = shader ? embed(closer, shader) : g_strdup(ltn_node_type(vertex->node));
  LtnNode *node =
      add_node(closer, scope, vertex, id, unit->kind == LTN_UNIT_REDUCE ? LTN_REDUCE_TYPE : type);
  for (guint i = 0; i < unit->params->len; i++) {
    const LtnParam *param = ltn_unit_param(unit, i);
    const LtnValue *value = &settings->values[i];
    if (ltn_value_equal(value, &param->initial) || param->type == LTN_PARAM_ARRAY)
      continue;
    if (param->type == LTN_PARAM_PATH)
      g_hash_table_insert(closer->closure->paths, g_strdup(id), g_strdup(value->text));
    else
      ltn_node_set(node, "params", param->name, ltn_param_write(param, value));
  }
  add_keys(scope, vertex, node);
  if (shader || unit->kind == LTN_UNIT_DELAY)
    set_size(node, vertex->size.width > 0 || has_wire(vertex) ? vertex->size : scope->size);
  if (shader)
    add_supplies(closer, scope, vertex, node, shader);
  add_constants(closer, scope, vertex, settings);
}

static Scope *add_subflow(Closer *closer, const Scope *scope, const LtnVertex *vertex) {
  const LtnDefinition *definition = ltn_library_definition(closer->library, vertex->settings.unit);
  const LtnGraph *graph = definition->graph;
  LtnSize size = ltn_flow_get(graph->flow, "size", NULL) ? graph->size : scope->size;
  LtnPrecision own = vertex->precision ?: graph->precision;
  return add_scope(closer,
                   (Scope){graph, definition, scope, vertex,
                           .prefix = g_strconcat(scope->prefix, vertex->node->id, "/", NULL),
                           .precision = own ?: scope->precision,
                           .size = vertex->size.width > 0 ? vertex->size : size,
                           .loop = loop_of(scope, vertex)});
}

/* A vertex's own values, under those that the node of its sub-flow gives. */
static void settle(const Scope *scope, const LtnVertex *vertex, const LtnSettings *given,
                   LtnSettings *settings) {
  LtnUnit *unit = vertex->settings.unit;
  *settings = (LtnSettings){ltn_unit_ref(unit), g_new0(LtnValue, unit->params->len)};
  for (guint i = 0; i < unit->params->len; i++)
    ltn_resolve_value(scope->graph->flow, vertex, i, &settings->values[i]);
  for (guint i = 0; given && i < scope->graph->exposed->len; i++) {
    const LtnExposed *exposed = &g_array_index(scope->graph->exposed, LtnExposed, i);
    if (exposed->vertex == vertex &&
        !ltn_value_equal(&given->values[i], &ltn_unit_param(given->unit, i)->initial)) {
      ltn_value_clear(&settings->values[exposed->param]);
      ltn_value_copy(&given->values[i], &settings->values[exposed->param]);
    }
  }
}

static gboolean is_leaf(const Scope *scope, const LtnVertex *vertex) {
  LtnUnitKind kind = vertex->settings.unit->kind;
  return !vertex->bypass && kind != LTN_UNIT_FLOW && kind != LTN_UNIT_INPUT &&
         kind != LTN_UNIT_OUTPUT && !(kind == LTN_UNIT_VIEWER && scope->parent);
}

static void add_inner_scopes(Closer *closer, Scope *scope, const LtnSettings *given);

static void add_scopes_of(Closer *closer, Scope *scope, const LtnVertex *vertex,
                          const LtnSettings *given) {
  g_auto(LtnSettings) settings = {0};
  settle(scope, vertex, given, &settings);
  Scope **inner = &scope->children[vertex->index];
  if (ltn_vertex_is(vertex, LTN_UNIT_FLOW))
    *inner = add_subflow(closer, scope, vertex);
  else if (!ltn_builtin_is_operation(ltn_settings_text(&settings, "op")))
    *inner = add_op(closer, scope, vertex, ltn_settings_text(&settings, "op"));
  if (*inner)
    add_inner_scopes(closer, *inner, (*inner)->definition ? &settings : NULL);
}

/* All are found before any node is written, so that a flow that is too large is refused cheaply. */
static void add_inner_scopes(Closer *closer, Scope *scope, const LtnSettings *given) {
  for (guint i = 0; !closer->error && i < scope->graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(scope->graph, i);
    const LtnUnit *unit = vertex->settings.unit;
    closer->vertices++;
    if (is_leaf(scope, vertex))
      closer->leaves += 1 + unit->inputs->len - ltn_unit_count_wired(unit);
    check_weight(closer);
    if (!closer->error && !vertex->bypass &&
        (unit->kind == LTN_UNIT_FLOW || unit->kind == LTN_UNIT_REDUCE))
      add_scopes_of(closer, scope, vertex, given);
  }
}

static void expand(Closer *closer, const Scope *scope, const LtnSettings *given) {
  for (guint i = 0; !closer->error && i < scope->graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(scope->graph, i);
    const Scope *inner = scope->children[i];
    g_auto(LtnSettings) settings = {0};
    settle(scope, vertex, given, &settings);
    if (is_leaf(scope, vertex))
      add_leaf(closer, scope, vertex, &settings);
    else if (inner)
      expand(closer, inner, &settings);
    else if (ltn_vertex_is(vertex, LTN_UNIT_SOURCE))
      g_hash_table_insert(closer->closure->paths, closed_id(scope, vertex),
                          g_strdup(ltn_settings_text(&settings, "path")));
    if (repeats(vertex))
      add_repeat(closer, scope, vertex);
    if (inner && !inner->definition)
      expand(closer, inner, NULL);
    check_weight(closer);
  }
}

/* Where a wire stands on its way up through ports and bypasses. */
typedef struct {
  const Scope *scope;
  LtnLink link;
  gboolean in_round; /* It wants one round's output of a repeated vertex, and not the last. */
  int carry;         /* It has no link, but has reached the swapped input of this number, from 1. */
} Trace;

static char *follow(Closer *closer, Trace at);

static Trace step_through(Trace at) {
  const LtnVertex *vertex = at.link.vertex;
  const Scope *scope = at.scope, *inner = scope->children[vertex->index];
  guint port = 0;
  if (inner && inner->definition)
    return (Trace){inner, {inner->definition->outputs->pdata[at.link.output]}};
  if (!vertex->bypass && ltn_vertex_is(vertex, LTN_UNIT_INPUT) && scope->parent &&
      g_ptr_array_find(scope->definition->inputs, vertex, &port))
    return is_swapped(scope->instance, port)
               ? (Trace){scope, .carry = (int)port + 1}
               : (Trace){scope->parent, scope->instance->inputs[port]};
  return (Trace){scope,
                 ltn_unit_count_wired(vertex->settings.unit) ? vertex->inputs[0] : (LtnLink){0}};
}

static char *name_of_output(Trace at) {
  g_autofree char *id = closed_id(at.scope, at.link.vertex);
  const LtnUnit *unit = at.link.vertex->settings.unit;
  return at.link.output == 0
             ? g_steal_pointer(&id)
             : g_strconcat(id, ".", ltn_unit_output(unit, at.link.output)->name, NULL);
}

static void set_input(LtnNode *node, const char *port, char *wire) {
  if (wire)
    ltn_node_set(node, "inputs", port, ltn_json_new_string(wire));
  g_free(wire);
}

static gboolean needs_resampler(const LtnVertex *vertex) {
  return vertex->size.width > 0 && !vertex->bypass && !ltn_vertex_is(vertex, LTN_UNIT_SHADER) &&
         !ltn_vertex_is(vertex, LTN_UNIT_DELAY);
}

/* The id of a node that gives what passes @at the size that its vertex asks for. */
static char *resampled(Closer *closer, Trace at) {
  const LtnVertex *vertex = at.link.vertex;
  char *id = helper_id(at.scope, vertex, "size", at.link.output);
  if (ltn_flow_find(closer->closure->flow, id))
    return id;
  g_autofree char *type = embed(closer, ltn_library_builtin_file(closer->library, LTN_RESAMPLER));
  LtnNode *node = add_node(closer, at.scope, vertex, id, type);
  set_size(node, vertex->size);
  set_input(node, "in",
            ltn_vertex_is(vertex, LTN_UNIT_SOURCE) ? name_of_output(at)
                                                   : follow(closer, step_through(at)));
  return id;
}

static void refuse_cycle(Closer *closer, Trace at) {
  g_autofree char *id = closed_id(at.scope, at.link.vertex);
  LtnPlace place = {at.scope->graph->flow->path, at.link.vertex->node->line, id};
  ltn_set_error(&closer->error, LTN_ERROR_INVALID, place, "it is in a cycle that has no delay");
}

static char *last_round(Trace at) {
  g_autofree char *end = loop_of(at.scope, at.link.vertex);
  return g_strdup_printf("%s.out%u", end, at.link.output);
}

/* The closed name of what really feeds a wire, or NULL. A reduce is sized on its way in. */
static char *follow(Closer *closer, Trace at) {
  for (guint steps = 0; at.link.vertex && !closer->error; steps++) {
    if (repeats(at.link.vertex) && !at.in_round)
      return last_round(at);
    if (needs_resampler(at.link.vertex) && !ltn_vertex_is(at.link.vertex, LTN_UNIT_REDUCE))
      return resampled(closer, at);
    if (is_leaf(at.scope, at.link.vertex))
      return name_of_output(at);
    if (steps > LTN_MAX_UNIT_OUTPUTS * closer->vertices)
      refuse_cycle(closer, at);
    at = step_through(at);
  }
  return at.carry ? helper_id(at.scope->parent, at.scope->instance, "carry", at.carry - 1) : NULL;
}

/* What comes to an input from outside its vertex. */
static char *outer_wire(Closer *closer, const Scope *scope, LtnVertex *vertex, guint input) {
  if (is_constant(vertex, input))
    return helper_id(scope, vertex, "input", input);
  return needs_resampler(vertex) && is_leaf(scope, vertex)
             ? resampled(closer, (Trace){scope, {vertex}})
             : follow(closer, (Trace){scope, vertex->inputs[input]});
}

static void wire(Closer *closer, char *id, const char *port, char *from) {
  closer->weight.bytes += strlen(from ?: "");
  set_input(ltn_flow_find(closer->closure->flow, id), port, from);
  g_free(id);
  check_weight(closer);
}

static void wire_repeat(Closer *closer, const Scope *scope, LtnVertex *vertex) {
  const LtnUnit *end = ltn_builtin_closed_unit(LTN_REPEAT_TYPE);
  for (guint i = 0; i < vertex->settings.unit->outputs->len; i++)
    wire(closer, loop_of(scope, vertex), ltn_unit_input(end, i)->name,
         follow(closer, (Trace){scope, {vertex, i}, TRUE}));
  if (vertex->repeat->until >= 0)
    wire(closer, loop_of(scope, vertex), "until",
         follow(closer, (Trace){scope, {vertex, vertex->repeat->until}, TRUE}));
  for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++)
    if (is_swapped(vertex, i))
      wire(closer, helper_id(scope, vertex, "carry", i), "in",
           outer_wire(closer, scope, vertex, i));
}

static void wire_op(Closer *closer, const Scope *scope, LtnVertex *reduce, const Scope *op) {
  for (guint i = 0; i < 2; i++)
    wire(closer, helper_id(scope, reduce, "carry", i), "in", outer_wire(closer, scope, reduce, 0));
  wire(closer, closed_id(scope, reduce), "combined",
       follow(closer, (Trace){op, {ltn_graph_vertex(op->graph, 2)}}));
}

static void wire_scope(Closer *closer, const Scope *scope) {
  for (guint v = 0; !closer->error && v < scope->graph->vertices->len; v++) {
    LtnVertex *vertex = ltn_graph_vertex(scope->graph, v);
    if (repeats(vertex))
      wire_repeat(closer, scope, vertex);
    if (!is_leaf(scope, vertex))
      continue;
    for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++)
      wire(closer, closed_id(scope, vertex), ltn_unit_input(vertex->settings.unit, i)->name,
           is_swapped(vertex, i) ? helper_id(scope, vertex, "carry", i)
                                 : outer_wire(closer, scope, vertex, i));
    if (scope->children[v])
      wire_op(closer, scope, vertex, scope->children[v]);
  }
}

static void flatten(Closer *closer, const LtnGraph *graph) {
  static const char *const kept[] = {"size", "rate", "precision", "needs"};
  LtnFlow *closed = closer->closure->flow;
  closer->weight.values = ltn_weight_values_of(closer->library, graph);
  Scope *top = add_scope(closer, (Scope){graph, .prefix = g_strdup("")});
  add_inner_scopes(closer, top, NULL);
  expand(closer, top, NULL);
  for (guint i = 0; !closer->error && i < closer->scopes->len; i++)
    wire_scope(closer, closer->scopes->pdata[i]);
  for (guint i = 0; i < G_N_ELEMENTS(kept); i++)
    ltn_flow_set(closed, kept[i], NULL, ltn_json_copy(ltn_flow_get(graph->flow, kept[i], NULL)));
  if (graph->clock && !graph->clock->bypass)
    ltn_flow_set(closed, "clock", NULL, ltn_json_new_string(graph->clock->node->id));
}

static LtnUnit *describe_embedded(const LtnFlow *flow, const LtnNode *node, gpointer units,
                                  GError **error) {
  return ltn_unit_ref(g_hash_table_lookup(units, ltn_node_type(node)));
}

LtnClosure *ltn_closure_new(LtnLibrary *library, const LtnFlow *flow, LtnProblems *problems) {
  g_autoptr(LtnProblems) found = ltn_problems_new();
  g_autoptr(LtnGraph) graph = ltn_library_bind(library, flow, found);
  g_autoptr(LtnClosure) closure = g_new0(LtnClosure, 1);
  closure->flow = ltn_flow_new(NULL);
  closure->flow->closed = TRUE;
  closure->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

  g_autoptr(GPtrArray) scopes = g_ptr_array_new_with_free_func(free_scope);
  g_autoptr(GHashTable) units = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Closer closer = {library, closure, scopes, units};
  if (found->len == 0)
    flatten(&closer, graph);
  ltn_error_locate(&closer.error, LTN_IN_FILE(flow->path));
  ltn_problems_take(found, &closer.error);
  /* Only now do the cycles that pass through sub-flows show. */
  if (found->len == 0)
    closure->graph = ltn_graph_new(closure->flow, describe_embedded, units, found);
  ltn_problems_extend(problems, found);
  return found->len == 0 ? g_steal_pointer(&closure) : NULL;
}

void ltn_closure_free(LtnClosure *closure) {
  g_clear_pointer(&closure->graph, ltn_graph_free);
  ltn_flow_free(closure->flow);
  g_hash_table_unref(closure->paths);
  g_free(closure);
}

const char *ltn_closure_path(const LtnClosure *closure, const LtnVertex *vertex) {
  return g_hash_table_lookup(closure->paths, vertex->node->id);
}

gboolean ltn_closure_lacks_path(const LtnClosure *closure, const LtnVertex *vertex) {
  return !ltn_closure_path(closure, vertex) &&
         ltn_unit_find_param(vertex->settings.unit, "path", NULL) >= 0;
}

const char *ltn_closure_find_user(const LtnClosure *closure, const char *path,
                                  gboolean with_sinks) {
  GHashTableIter paths;
  gpointer id, used;
  g_hash_table_iter_init(&paths, closure->paths);
  while (g_hash_table_iter_next(&paths, &id, &used)) {
    const LtnVertex *user = ltn_graph_find(closure->graph, id);
    if ((with_sinks || !user || !ltn_vertex_is(user, LTN_UNIT_SINK)) &&
        ltn_path_same_target(path, used))
      return id;
  }
  return NULL;
}

LtnPlace ltn_closure_place(const LtnClosure *closure, const LtnVertex *vertex) {
  return ltn_flow_place(closure->flow, vertex->node);
}
