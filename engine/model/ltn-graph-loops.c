/* Reads "repeat", and checks what stands inside loops and after a reduce. */
#include "ltn-graph-loops.h"

#include "ltn-limits.h"

#include <math.h>

enum {
  USUAL_CHECK = 16,
};

#define refuse(error, ...) ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, __VA_ARGS__)

static gboolean check_members(JsonNode *json, GError **error) {
  static const char *const known[] = {"count", "swap", "until", "check", NULL};
  if (!ltn_json_object(json) || !ltn_json_member(json, "count"))
    return refuse(error, "it must be an object with a count, such as {\"count\": 10}");
  g_autoptr(GPtrArray) names = ltn_json_names(json);
  for (guint i = 0; i < names->len; i++)
    if (!g_strv_contains(known, names->pdata[i]) && !g_str_has_prefix(names->pdata[i], "x-"))
      return refuse(error, "unknown key '%s'; it takes count, swap, until and check",
                    (const char *)names->pdata[i]);
  return TRUE;
}

static gboolean read_rounds(JsonNode *repeat, const char *key, guint *rounds, GError **error) {
  JsonNode *json = ltn_json_member(repeat, key);
  double number = *rounds;
  if (json && (!ltn_json_number(json, &number) || number != floor(number) || number < 1 ||
               number > LTN_MAX_ROUNDS)) {
    g_autofree char *given = ltn_json_to_string(json);
    return refuse(error, "%s must be a whole number from 1 to %d, not %.60s", key, LTN_MAX_ROUNDS,
                  given);
  }
  *rounds = (guint)number;
  return TRUE;
}

static gboolean read_output(JsonNode *json, const char *key, const LtnUnit *unit, int *output,
                            GError **error) {
  if (!ltn_json_string(json))
    return refuse(error, "%s must name an output", key);
  *output = ltn_unit_find_output(unit, ltn_json_string(json), error);
  return *output >= 0;
}

static gboolean read_swaps(JsonNode *json, const LtnUnit *unit, int *fed_by, GError **error) {
  if (!json) {
    fed_by[0] = 0;
    return ltn_unit_count_wired(unit) > 0 || refuse(error, "the node has no input to feed back to");
  }
  if (!ltn_json_object(json))
    return refuse(error, "swap must give an output for each input, as in {\"in\": \"out\"}");
  g_autoptr(GPtrArray) names = ltn_json_names(json);
  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    int input = ltn_unit_find_input(unit, name, error);
    if (input < 0)
      return FALSE;
    if (fed_by[input] >= 0)
      return refuse(error, "input '%s' is swapped twice", ltn_unit_input(unit, input)->name);
    if ((guint)input >= ltn_unit_count_wired(unit))
      return refuse(error, "input '%s' takes no wire", name);
    if (!read_output(ltn_json_member(json, name), "each swap", unit, &fed_by[input], error))
      return FALSE;
  }
  return TRUE;
}

static gboolean read_repeat(JsonNode *json, const LtnUnit *unit, LtnRepeat *repeat,
                            GError **error) {
  if (unit->kind != LTN_UNIT_SHADER && unit->kind != LTN_UNIT_FLOW)
    return refuse(error, "only a unit or a sub-flow can be repeated");
  if (unit->outputs->len < 1 || unit->outputs->len > LTN_MAX_UNIT_OUTPUTS)
    return refuse(error, "the node must have from 1 to %d outputs", LTN_MAX_UNIT_OUTPUTS);
  JsonNode *until = ltn_json_member(json, "until");
  return check_members(json, error) && read_rounds(json, "count", &repeat->count, error) &&
         read_rounds(json, "check", &repeat->check, error) &&
         read_swaps(ltn_json_member(json, "swap"), unit, repeat->fed_by, error) &&
         (!until || read_output(until, "until", unit, &repeat->until, error));
}

LtnRepeat *ltn_read_repeat(JsonNode *json, const LtnUnit *unit, GError **error) {
  g_autofree LtnRepeat *repeat = g_malloc(sizeof *repeat + (unit->inputs->len + 1) * sizeof(int));
  *repeat = (LtnRepeat){1, USUAL_CHECK, -1};
  for (guint i = 0; i < unit->inputs->len; i++)
    repeat->fed_by[i] = -1;
  g_autoptr(GError) cause = NULL;
  if (read_repeat(json, unit, repeat, &cause))
    return g_steal_pointer(&repeat);
  ltn_set_error(error, cause->code, LTN_NOWHERE, "in \"repeat\": %s", cause->message);
  return NULL;
}

static gboolean ends_loop(const LtnVertex *vertex) {
  return ltn_vertex_is(vertex, LTN_UNIT_REPEAT) || ltn_vertex_is(vertex, LTN_UNIT_REDUCE);
}

static gboolean check_nesting(const LtnVertex *vertex, GError **error) {
  if (!vertex->loop)
    return !ltn_vertex_is(vertex, LTN_UNIT_CARRY) || refuse(error, "it stands in no loop");
  double rounds = 1;
  guint depth = 0;
  for (const LtnVertex *at = vertex; at; at = at->loop) {
    if (depth++ > 2 * LTN_MAX_FLOW_DEPTH || (at != vertex && !ends_loop(at)))
      return refuse(error, "the loops around it are broken");
    if (ltn_vertex_is(at, LTN_UNIT_REPEAT))
      rounds *= ltn_settings_number(&at->settings, "count");
  }
  return rounds <= LTN_MAX_ROUNDS ||
         ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                  "its nested repeats make %.0f rounds a frame, and the limit is %d", rounds,
                  LTN_MAX_ROUNDS);
}

static gboolean check_member(const LtnVertex *vertex, GError **error) {
  if (!vertex->loop || !vertex->settings.unit)
    return TRUE;
  if (ltn_vertex_is(vertex, LTN_UNIT_DELAY) || ltn_vertex_is(vertex, LTN_UNIT_REDUCE) ||
      ltn_vertex_is(vertex, LTN_UNIT_SINK))
    return refuse(error, "a delay, a reduce or a sink cannot stand inside a repeat or the op of a "
                         "reduce; move it outside");
  for (const LtnVertex *at = vertex->loop; at; at = at->loop)
    if (ltn_vertex_is(at, LTN_UNIT_REDUCE) && vertex->settings.unit->remembers)
      return refuse(error, "the op of a reduce cannot keep a picture from frame to frame");
  return TRUE;
}

static gboolean find_reduced(LtnVertex *vertex, GError **error) {
  gboolean is_reduce = ltn_vertex_is(vertex, LTN_UNIT_REDUCE), after = FALSE;
  for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++)
    after |= vertex->inputs[i].vertex && vertex->inputs[i].vertex->reduced;
  vertex->reduced = is_reduce || after;
  if (is_reduce && vertex->in_cycle)
    return refuse(error, "a reduce cannot stand in a cycle, since its result is known only after "
                         "the last frame");
  if (after && (is_reduce || ltn_vertex_is(vertex, LTN_UNIT_DELAY)))
    return refuse(error,
                  "it takes a stream, but is given the result of a reduce, which is a still");
  return TRUE;
}

void ltn_graph_bind_loops(LtnGraph *graph, LtnProblems *problems) {
  /* Sub-flows and bypasses hide what is checked here until the flow is closed. */
  for (guint i = 0; graph->flow->closed && i < graph->vertices->len; i++) {
    LtnVertex *vertex = ltn_graph_vertex(graph, i);
    const char *end = ltn_json_string(ltn_node_get(vertex->node, "origin", "loop"));
    vertex->loop = end ? ltn_graph_find(graph, end) : NULL;
  }
  for (guint i = 0; graph->flow->closed && i < graph->order->len; i++) {
    LtnVertex *vertex = graph->order->pdata[i];
    g_autoptr(GError) error = NULL;
    if (check_nesting(vertex, &error) && check_member(vertex, &error) &&
        find_reduced(vertex, &error))
      continue;
    ltn_error_locate(&error, ltn_flow_place(graph->flow, vertex->node));
    ltn_problems_take(problems, &error);
    return;
  }
}
