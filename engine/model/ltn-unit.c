/* Unit descriptions, and values for their parameters. */
#include "ltn-unit.h"

#include "ltn-builtins.h"
#include "ltn-text.h"

static void free_port(gpointer data) {
  LtnPort *port = data;
  g_free(port->name);
  g_free(port->description);
  g_free(port->path);
  g_free(port->follows);
  g_free(port);
}

LtnUnit *ltn_unit_new(LtnUnitKind kind, const char *description) {
  LtnUnit *unit = g_atomic_rc_box_new0(LtnUnit);
  unit->kind = kind;
  unit->description = g_strdup(description ? description : "");
  unit->inputs = g_ptr_array_new_with_free_func(free_port);
  unit->outputs = g_ptr_array_new_with_free_func(free_port);
  unit->params = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_param_free);
  return unit;
}

LtnUnit *ltn_unit_ref(LtnUnit *unit) {
  return g_atomic_rc_box_acquire(unit);
}

static void clear_unit(gpointer data) {
  LtnUnit *unit = data;
  g_free(unit->description);
  g_ptr_array_unref(unit->inputs);
  g_ptr_array_unref(unit->outputs);
  g_ptr_array_unref(unit->params);
}

void ltn_unit_unref(LtnUnit *unit) {
  g_atomic_rc_box_release_full(unit, clear_unit);
}

static LtnPort *add_port(GPtrArray *ports, const char *name, guint channels) {
  LtnPort *port = g_new0(LtnPort, 1);
  port->name = g_strdup(name);
  port->channels = channels;
  g_ptr_array_add(ports, port);
  return port;
}

LtnPort *ltn_unit_add_input(LtnUnit *unit, const char *name) {
  return add_port(unit->inputs, name, 0);
}

LtnPort *ltn_unit_add_output(LtnUnit *unit, const char *name) {
  return add_port(unit->outputs, name, 4);
}

LtnParam *ltn_unit_add_param(LtnUnit *unit, const char *name, LtnParamType type) {
  LtnParam *param = ltn_param_new(name, type);
  g_ptr_array_add(unit->params, param);
  return param;
}

const LtnPort *ltn_unit_input(const LtnUnit *unit, guint index) {
  return unit->inputs->pdata[index];
}

const LtnPort *ltn_unit_output(const LtnUnit *unit, guint index) {
  return unit->outputs->pdata[index];
}

const LtnParam *ltn_unit_param(const LtnUnit *unit, guint index) {
  return unit->params->pdata[index];
}

guint ltn_unit_count_wired(const LtnUnit *unit) {
  guint count = 0;
  while (count < unit->inputs->len && ltn_unit_input(unit, count)->supply == LTN_SUPPLY_WIRE)
    count++;
  return count;
}

/* Ports and parameters both start with their name. */
G_STATIC_ASSERT(offsetof(LtnPort, name) == 0 && offsetof(LtnParam, name) == 0);

static int find_named(const GPtrArray *items, const char *name, const char *what, GError **error) {
  for (guint i = 0; i < items->len; i++)
    if (g_str_equal(*(char **)items->pdata[i], name))
      return (int)i;
  if (!error)
    return -1;
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < items->len; i++)
    g_ptr_array_add(names, *(char **)items->pdata[i]);
  g_autofree char *hint = ltn_text_suggest(name, names);
  ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "unknown %s '%s'%s", what, name,
                items->len ? hint : "; this type has none");
  return -1;
}

int ltn_unit_find_input(const LtnUnit *unit, const char *name, GError **error) {
  if (g_str_equal(name, "in") && ltn_unit_count_wired(unit) > 0)
    return 0;
  return find_named(unit->inputs, name, "input port", error);
}

int ltn_unit_find_output(const LtnUnit *unit, const char *name, GError **error) {
  if (g_str_equal(name, "out") && unit->outputs->len > 0)
    return 0;
  return find_named(unit->outputs, name, "output port", error);
}

int ltn_unit_find_param(const LtnUnit *unit, const char *name, GError **error) {
  return find_named(unit->params, name, "parameter", error);
}

void ltn_settings_init(LtnSettings *settings, LtnUnit *unit) {
  *settings = (LtnSettings){ltn_unit_ref(unit), g_new0(LtnValue, unit->params->len)};
  for (guint i = 0; i < unit->params->len; i++)
    ltn_value_copy(&ltn_unit_param(unit, i)->initial, &settings->values[i]);
}

void ltn_settings_copy(const LtnSettings *from, LtnSettings *to) {
  *to = (LtnSettings){ltn_unit_ref(from->unit), g_new0(LtnValue, from->unit->params->len)};
  for (guint i = 0; i < from->unit->params->len; i++)
    ltn_value_copy(&from->values[i], &to->values[i]);
}

void ltn_settings_clear(LtnSettings *settings) {
  for (guint i = 0; settings->unit && i < settings->unit->params->len; i++)
    ltn_value_clear(&settings->values[i]);
  g_clear_pointer(&settings->values, g_free);
  g_clear_pointer(&settings->unit, ltn_unit_unref);
}

gboolean ltn_settings_equal(const LtnSettings *a, const LtnSettings *b) {
  if (a->unit != b->unit)
    return FALSE;
  for (guint i = 0; i < a->unit->params->len; i++)
    if (!ltn_value_equal(&a->values[i], &b->values[i]))
      return FALSE;
  return TRUE;
}

gboolean ltn_settings_set(LtnSettings *settings, const char *name, JsonNode *json, GError **error) {
  int index = ltn_unit_find_param(settings->unit, name, error);
  LtnValue value;
  if (index < 0 || !ltn_param_read(ltn_unit_param(settings->unit, index), json, &value, error))
    return FALSE;
  ltn_value_clear(&settings->values[index]);
  settings->values[index] = value;
  return TRUE;
}

static const LtnValue *value_of(const LtnSettings *settings, const char *name) {
  int index = ltn_unit_find_param(settings->unit, name, NULL);
  if (index >= 0)
    return &settings->values[index];
  const LtnUnit *file =
      ltn_builtin_unit(settings->unit->kind == LTN_UNIT_SINK ? "file-sink" : "file-source");
  index = ltn_unit_find_param(file, name, NULL);
  g_assert(index >= 0);
  return &ltn_unit_param(file, index)->initial;
}

double ltn_settings_number(const LtnSettings *settings, const char *name) {
  return value_of(settings, name)->numbers[0];
}

const char *ltn_settings_text(const LtnSettings *settings, const char *name) {
  return value_of(settings, name)->text;
}

gboolean ltn_settings_is(const LtnSettings *settings, const char *name, const char *text) {
  return g_strcmp0(ltn_settings_text(settings, name), text) == 0;
}
