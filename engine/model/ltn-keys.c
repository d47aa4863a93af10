/* Reads, writes and interpolates keyframes. */
#include "ltn-keys.h"

#include <math.h>

/* Containers round timestamps to the millisecond, which must not make a frame miss its key. */
#define TOLERANCE 0.00051

static const char *const eases[] = {
    [LTN_EASE_LINEAR] = "linear", [LTN_EASE_IN] = "in",     [LTN_EASE_OUT] = "out",
    [LTN_EASE_IN_OUT] = "in-out", [LTN_EASE_HOLD] = "hold",
};

gboolean ltn_curve_suits(const LtnUnit *unit, const LtnParam *param) {
  return param->size > 0 && (unit->kind == LTN_UNIT_SHADER || unit->kind == LTN_UNIT_FLOW);
}

LtnKey *ltn_curve_key(const LtnCurve *curve, guint index) {
  return &g_array_index(curve, LtnKey, index);
}

static gboolean refuse(GError **error, const char *rule, JsonNode *json) {
  g_autofree char *given = ltn_json_to_string(json);
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "%s, not %.60s", rule, given);
}

static gboolean read_ease(JsonNode *json, LtnEase *ease, GError **error) {
  for (*ease = 0; *ease < G_N_ELEMENTS(eases); (*ease)++)
    if (!json || g_strcmp0(ltn_json_string(json), eases[*ease]) == 0)
      return TRUE;
  return refuse(error, "\"ease\" must be linear, in, out, in-out or hold", json);
}

static gboolean check_members(JsonNode *json, GError **error) {
  static const char *const known[] = {"time", "value", "ease", NULL};
  g_autoptr(GPtrArray) names = ltn_json_names(json);
  for (guint i = 0; i < names->len; i++)
    if (!g_strv_contains(known, names->pdata[i]) && !g_str_has_prefix(names->pdata[i], "x-"))
      return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                      "unknown key '%s'; a keyframe has \"time\", \"value\" and \"ease\"",
                      (char *)names->pdata[i]);
  return (ltn_json_member(json, "time") && ltn_json_member(json, "value")) ||
         refuse(error, "it must be an object with a \"time\" and a \"value\"", json);
}

static gboolean add_key(LtnCurve *curve, const LtnParam *param, JsonNode *json, GError **error) {
  LtnKey key = {0};
  JsonNode *time = ltn_json_member(json, "time");
  if (!check_members(json, error))
    return FALSE;
  if (!ltn_json_number(time, &key.time) || fabs(key.time) > G_MAXINT)
    return refuse(error, "\"time\" must be a number of seconds", time);
  if (curve->len > 0 && key.time <= ltn_curve_key(curve, curve->len - 1)->time)
    return refuse(error, "\"time\" must be later than that of the keyframe before", time);
  if (!read_ease(ltn_json_member(json, "ease"), &key.ease, error) ||
      !ltn_param_read(param, ltn_json_member(json, "value"), &key.value, error))
    return FALSE;
  g_array_append_val(curve, key);
  return TRUE;
}

static LtnCurve *new_curve(void) {
  return g_array_new(FALSE, FALSE, sizeof(LtnKey));
}

LtnCurve *ltn_curve_read(const LtnParam *param, JsonNode *json, GError **error) {
  g_autoptr(LtnCurve) curve = new_curve();
  JsonArray *list = ltn_json_array(json);
  guint count = list && param->size > 0 ? json_array_get_length(list) : 0;
  if (json && count == 0) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "the keys of '%s' must be a list such as [{\"time\": 0, \"value\": 1}]",
                  param->name);
    return NULL;
  }
  for (guint i = 0; i < count; i++) {
    g_autoptr(GError) fault = NULL;
    if (!add_key(curve, param, json_array_get_element(list, i), &fault)) {
      ltn_set_error(error, fault->code, LTN_NOWHERE, "keyframe %u of '%s': %s", i + 1, param->name,
                    fault->message);
      return NULL;
    }
  }
  return g_steal_pointer(&curve);
}

LtnCurve *ltn_curve_of(const LtnNode *node, const LtnParam *param) {
  return ltn_curve_read(param, ltn_node_get(node, "keys", param->name), NULL) ?: new_curve();
}

JsonNode *ltn_curve_write(const LtnCurve *curve, const LtnParam *param) {
  if (curve->len == 0)
    return NULL;
  JsonArray *list = json_array_new();
  for (guint i = 0; i < curve->len; i++) {
    const LtnKey *key = ltn_curve_key(curve, i);
    JsonObject *item = json_object_new();
    json_object_set_member(item, "time", ltn_json_new_number(key->time));
    json_object_set_member(item, "value", ltn_param_write(param, &key->value));
    if (key->ease != LTN_EASE_LINEAR)
      json_object_set_string_member(item, "ease", eases[key->ease]);
    json_array_add_object_element(list, item);
  }
  JsonNode *json = json_node_new(JSON_NODE_ARRAY);
  json_node_take_array(json, list);
  return json;
}

static guint count_until(const LtnCurve *curve, double time) {
  guint low = 0;
  for (guint high = curve->len; low < high;) {
    guint middle = (low + high) / 2;
    if (ltn_curve_key(curve, middle)->time <= time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

int ltn_curve_find(const LtnCurve *curve, double time, gboolean *exact) {
  guint count = count_until(curve, time);
  double since = count > 0 ? time - ltn_curve_key(curve, count - 1)->time : INFINITY;
  double until = count < curve->len ? ltn_curve_key(curve, count)->time - time : INFINITY;
  *exact = MIN(since, until) < TOLERANCE;
  return (int)count - (*exact && until < since ? 0 : 1);
}

guint ltn_curve_stretch(const LtnCurve *curve, double time) {
  gboolean exact = FALSE;
  int index = ltn_curve_find(curve, time, &exact);
  return CLAMP(index, 0, MAX((int)curve->len - 2, 0));
}

static double eased(LtnEase ease, double t) {
  switch (ease) {
  case LTN_EASE_IN:
    return t * t;
  case LTN_EASE_OUT:
    return t * (2 - t);
  case LTN_EASE_IN_OUT:
    return t * t * (3 - 2 * t);
  case LTN_EASE_HOLD:
    return 0;
  default:
    return t;
  }
}

static gboolean has_values_between(const LtnParam *param) {
  return param->choices->len == 0 && param->type != LTN_PARAM_BOOL &&
         param->type != LTN_PARAM_EVENT;
}

LtnValue ltn_curve_at(const LtnCurve *curve, const LtnParam *param, double time) {
  gboolean exact = FALSE;
  int index = ltn_curve_find(curve, time, &exact);
  const LtnKey *from = ltn_curve_key(curve, MAX(index, 0));
  if (exact || index < 0 || (guint)index + 1 == curve->len || !has_values_between(param))
    return from->value;
  const LtnKey *to = from + 1;
  double part = eased(from->ease, (time - from->time) / (to->time - from->time));
  LtnValue value = {0};
  for (guint i = 0; i < param->size; i++) {
    double a = from->value.numbers[i], b = to->value.numbers[i];
    /* A default may lie outside the range, but nothing on the way from it. */
    double number =
        a == b || part == 0 ? a : CLAMP(a + (b - a) * part, param->min[i], param->max[i]);
    value.numbers[i] = param->type == LTN_PARAM_INT ? round(number) : number;
  }
  return value;
}

void ltn_curve_put(LtnCurve *curve, double time, const LtnValue *value) {
  gboolean exact = FALSE;
  int index = ltn_curve_find(curve, time, &exact);
  if (exact) {
    ltn_curve_key(curve, index)->value = *value;
    return;
  }
  LtnEase ease = index >= 0 ? ltn_curve_key(curve, index)->ease : LTN_EASE_LINEAR;
  g_array_insert_vals(curve, index + 1, &(LtnKey){round(time * 1e4) / 1e4, *value, ease}, 1);
}

static gboolean check_curve(const LtnVertex *vertex, const char *name, GError **error) {
  const LtnUnit *unit = vertex->settings.unit;
  int index = ltn_unit_find_param(unit, name, error);
  if (index < 0)
    return FALSE;
  if (!ltn_curve_suits(unit, ltn_unit_param(unit, index)))
    return ltn_fail(
        error, LTN_ERROR_INVALID, LTN_NOWHERE,
        "parameter '%s' cannot have keys; only a shader's numbers, points and colors can", name);
  g_autoptr(LtnCurve) curve =
      ltn_curve_read(ltn_unit_param(unit, index), ltn_node_get(vertex->node, "keys", name), error);
  return curve != NULL;
}

gboolean ltn_keys_check(const LtnVertex *vertex, GError **error) {
  JsonNode *json = ltn_node_get(vertex->node, "keys", NULL);
  if (json && !ltn_json_object(json))
    return refuse(error, "\"keys\" must be an object with a list for each parameter", json);
  g_autoptr(GPtrArray) names = ltn_json_names(json);
  for (guint i = 0; i < names->len; i++)
    if (!check_curve(vertex, names->pdata[i], error))
      return FALSE;
  return TRUE;
}

typedef struct {
  char *node;
  LtnParam *param;
  LtnCurve *curve;
} Keyed;

struct LtnKeys {
  GArray *keyed;
};

static void clear_keyed(gpointer data) {
  Keyed *keyed = data;
  g_free(keyed->node);
  ltn_param_free(keyed->param);
  g_array_unref(keyed->curve);
}

LtnKeys *ltn_keys_new(const LtnGraph *graph) {
  LtnKeys *keys = g_new0(LtnKeys, 1);
  keys->keyed = g_array_new(FALSE, FALSE, sizeof(Keyed));
  g_array_set_clear_func(keys->keyed, clear_keyed);
  for (guint v = 0; v < graph->vertices->len; v++) {
    const LtnVertex *vertex = ltn_graph_vertex(graph, v);
    for (guint i = 0; i < vertex->settings.unit->params->len; i++) {
      const LtnParam *param = ltn_unit_param(vertex->settings.unit, i);
      if (!ltn_node_get(vertex->node, "keys", param->name))
        continue;
      Keyed keyed = {g_strdup(vertex->node->id), ltn_param_copy(param, param->name),
                     ltn_curve_of(vertex->node, param)};
      g_array_append_val(keys->keyed, keyed);
    }
  }
  return keys;
}

void ltn_keys_free(LtnKeys *keys) {
  g_array_unref(keys->keyed);
  g_free(keys);
}

void ltn_keys_add_values(const LtnKeys *keys, double time, GArray *values) {
  for (guint i = 0; i < keys->keyed->len; i++) {
    const Keyed *keyed = &g_array_index(keys->keyed, Keyed, i);
    LtnValue value = ltn_curve_at(keyed->curve, keyed->param, time);
    ltn_parcels_add_value(values, keyed->node, keyed->param, &value);
  }
}
