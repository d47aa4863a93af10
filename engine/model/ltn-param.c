/* Typed parameters: what each type takes, and how it is written. */
#include "ltn-param.h"

#include "ltn-constant.h"
#include "ltn-text.h"

#include <float.h>
#include <math.h>

static const struct {
  const char *name;
  guint size;
  const char *wanted;
} types[] = {
    [LTN_PARAM_BOOL] = {"bool", 1, "true or false"},
    [LTN_PARAM_EVENT] = {"event", 1, "true or false"},
    [LTN_PARAM_INT] = {"int", 1, "a whole number"},
    [LTN_PARAM_FLOAT] = {"float", 1, "a number"},
    [LTN_PARAM_POINT] = {"point", 2, "a point such as [0.5, 0.5]"},
    [LTN_PARAM_COLOR] = {"color", 4, "a color such as [1, 0.5, 0, 1] or \"#ff8000\""},
    [LTN_PARAM_VECTOR] = {"vector", 3, "a list of as many numbers as its default has"},
    [LTN_PARAM_TEXT] = {"text", 0, "a string"},
    [LTN_PARAM_PATH] = {"path", 0, "a string"},
    [LTN_PARAM_ARRAY] = {"array", 0, "a list of numbers such as [1, 2, 1]"},
};

void ltn_value_copy(const LtnValue *from, LtnValue *to) {
  *to = *from;
  to->text = g_strdup(from->text);
}

void ltn_value_clear(LtnValue *value) {
  g_free(value->text);
  *value = (LtnValue){0};
}

gboolean ltn_value_equal(const LtnValue *a, const LtnValue *b) {
  for (guint i = 0; i < G_N_ELEMENTS(a->numbers); i++)
    if (a->numbers[i] != b->numbers[i])
      return FALSE;
  return g_strcmp0(a->text, b->text) == 0;
}

static void clear_choice(gpointer choice) {
  g_free(((LtnChoice *)choice)->label);
}

LtnParam *ltn_param_new(const char *name, LtnParamType type) {
  LtnParam *param = g_new0(LtnParam, 1);
  param->name = g_strdup(name);
  param->type = type;
  param->size = types[type].size;
  param->initial.text = param->size ? NULL : g_strdup("");
  for (guint i = 0; i < G_N_ELEMENTS(param->min); i++) {
    param->min[i] = -INFINITY;
    param->max[i] = INFINITY;
  }
  param->choices = g_array_new(FALSE, FALSE, sizeof(LtnChoice));
  g_array_set_clear_func(param->choices, clear_choice);
  return param;
}

static const LtnChoice *choice_at(const LtnParam *param, guint index) {
  return &g_array_index(param->choices, LtnChoice, index);
}

LtnParam *ltn_param_copy(const LtnParam *param, const char *name) {
  LtnParam *copy = ltn_param_new(name, param->type);
  copy->label = g_strdup(param->label);
  copy->description = g_strdup(param->description);
  copy->size = param->size;
  copy->pixels = param->pixels;
  ltn_value_clear(&copy->initial);
  ltn_value_copy(&param->initial, &copy->initial);
  memcpy(copy->min, param->min, sizeof copy->min);
  memcpy(copy->max, param->max, sizeof copy->max);
  for (guint i = 0; i < param->choices->len; i++)
    ltn_param_add_choice(copy, choice_at(param, i)->label, choice_at(param, i)->number);
  return copy;
}

void ltn_param_free(LtnParam *param) {
  g_free(param->name);
  g_free(param->label);
  g_free(param->description);
  ltn_value_clear(&param->initial);
  g_array_unref(param->choices);
  g_free(param);
}

void ltn_param_add_choice(LtnParam *param, const char *label, int number) {
  LtnChoice choice = {g_strdup(label), number};
  g_array_append_val(param->choices, choice);
}

const char *ltn_param_type_name(LtnParamType type) {
  return types[type].name;
}

static gboolean refuse(const LtnParam *param, JsonNode *json, const char *wanted, GError **error) {
  g_autofree char *given = ltn_json_to_string(json);
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "parameter '%s' must be %s, not %.60s",
                  param->name, wanted, given);
}

static const LtnChoice *find_choice(const LtnParam *param, JsonNode *json) {
  const char *label = ltn_json_string(json);
  double number = 0;
  gboolean numeric = param->type == LTN_PARAM_INT && ltn_json_number(json, &number);
  for (guint i = 0; i < param->choices->len; i++) {
    const LtnChoice *choice = choice_at(param, i);
    if (label ? g_ascii_strcasecmp(label, choice->label) == 0 : numeric && number == choice->number)
      return choice;
  }
  return NULL;
}

static gboolean read_choice(const LtnParam *param, JsonNode *json, LtnValue *value,
                            GError **error) {
  const LtnChoice *choice = find_choice(param, json);
  if (choice) {
    *value = param->size ? (LtnValue){{choice->number}} : (LtnValue){{0}, g_strdup(choice->label)};
    return TRUE;
  }
  g_autoptr(GPtrArray) labels = g_ptr_array_new();
  for (guint i = 0; i < param->choices->len; i++)
    g_ptr_array_add(labels, choice_at(param, i)->label);
  g_autofree char *given = ltn_json_to_string(json);
  g_autofree char *hint = ltn_text_suggest(ltn_json_string(json) ?: "", labels);
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "parameter '%s' cannot be %.60s%s",
                  param->name, given, hint);
}

static gboolean read_color(JsonNode *json, double *rgba) {
  const char *text = ltn_json_string(json);
  rgba[3] = 1;
  if (!text)
    return ltn_json_numbers(json, rgba, 4) || ltn_json_numbers(json, rgba, 3);
  gsize digits = text[0] == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
  if ((digits != 6 && digits != 8) || text[digits + 1])
    return FALSE;
  for (gsize i = 0; i < digits; i += 2)
    rgba[i / 2] =
        (g_ascii_xdigit_value(text[i + 1]) * 16 + g_ascii_xdigit_value(text[i + 2])) / 255.0;
  return TRUE;
}

static gboolean read_numbers(const LtnParam *param, JsonNode *json, double *numbers) {
  gboolean truth = FALSE;
  switch (param->type) {
  case LTN_PARAM_BOOL:
  case LTN_PARAM_EVENT:
    if (!ltn_json_boolean(json, &truth))
      return ltn_json_number(json, numbers) && (numbers[0] == 0 || numbers[0] == 1);
    numbers[0] = truth;
    return TRUE;
  case LTN_PARAM_INT:
    return ltn_json_number(json, numbers) && numbers[0] == floor(numbers[0]);
  case LTN_PARAM_FLOAT:
    return ltn_json_number(json, numbers);
  case LTN_PARAM_COLOR:
    return read_color(json, numbers);
  default:
    return ltn_json_numbers(json, numbers, param->size);
  }
}

static gboolean check_range(const LtnParam *param, JsonNode *json, const LtnValue *value,
                            GError **error) {
  double largest = param->type == LTN_PARAM_INT ? G_MAXINT : FLT_MAX;
  for (guint i = 0; i < param->size; i++) {
    double number = value->numbers[i];
    double min = MAX(param->min[i], -largest), max = MIN(param->max[i], largest);
    /* Headers in the wild have defaults outside their own range. */
    if ((number >= min && number <= max) || number == param->initial.numbers[i])
      continue;
    g_autoptr(GString) wanted = g_string_new(number < min ? "at least " : "at most ");
    ltn_text_append_number(wanted, number < min ? min : max);
    return refuse(param, json, wanted->str, error);
  }
  return TRUE;
}

gboolean ltn_param_is_whole(const LtnParam *param) {
  return param->type == LTN_PARAM_BOOL || param->type == LTN_PARAM_EVENT ||
         param->type == LTN_PARAM_INT;
}

/* A string is what a person typed, with or without the brackets. */
static gboolean read_array(const LtnParam *param, JsonNode *json, LtnValue *value, GError **error) {
  const char *typed = ltn_json_string(json);
  g_autofree char *list = typed && typed[0] != '[' ? g_strconcat("[", typed, "]", NULL) : NULL;
  g_autoptr(JsonNode) array =
      typed ? ltn_json_parse(list ?: typed, &(LtnJsonOptions){0}, NULL) : json_node_ref(json);
  if (!ltn_json_array(array))
    return refuse(param, json, types[param->type].wanted, error);
  g_autoptr(GError) cause = NULL;
  G_GNUC_UNUSED g_autoptr(LtnFrame) frame = ltn_constant_frame(array, LTN_NUMBER_FLOAT, &cause);
  if (cause)
    return ltn_fail(error, cause->code, LTN_NOWHERE, "parameter '%s': %s", param->name,
                    cause->message);
  value->text = ltn_json_to_string(array);
  return TRUE;
}

gboolean ltn_param_read(const LtnParam *param, JsonNode *json, LtnValue *value, GError **error) {
  *value = (LtnValue){0};
  if (param->type == LTN_PARAM_ARRAY)
    return read_array(param, json, value, error);
  if (param->choices->len > 0)
    return read_choice(param, json, value, error);
  if (param->size == 0)
    value->text = g_strdup(ltn_json_string(json));
  if (param->size == 0 ? !value->text : !read_numbers(param, json, value->numbers))
    return refuse(param, json, types[param->type].wanted, error);
  return check_range(param, json, value, error);
}

/* A label is clearer than its number, if it means only that number. */
static JsonNode *write_int(const LtnParam *param, double number) {
  g_autoptr(JsonNode) json = ltn_json_new_number(number);
  const LtnChoice *choice = find_choice(param, json);
  g_autoptr(JsonNode) label = choice ? ltn_json_new_string(choice->label) : NULL;
  double ignored;
  if (choice && find_choice(param, label) == choice && !ltn_text_to_number(choice->label, &ignored))
    return g_steal_pointer(&label);
  return g_steal_pointer(&json);
}

JsonNode *ltn_param_write(const LtnParam *param, const LtnValue *value) {
  if (param->type == LTN_PARAM_ARRAY && value->text[0])
    return ltn_json_parse(value->text, &(LtnJsonOptions){0}, NULL);
  if (param->size == 0)
    return ltn_json_new_string(value->text);
  if (param->size > 1)
    return ltn_json_new_numbers(value->numbers, param->size);
  if (param->type == LTN_PARAM_INT)
    return write_int(param, value->numbers[0]);
  if (param->type == LTN_PARAM_FLOAT)
    return ltn_json_new_number(value->numbers[0]);
  return ltn_json_new_boolean(value->numbers[0] != 0);
}

JsonNode *ltn_param_parse(const LtnParam *param, const char *text) {
  g_autoptr(JsonNode) word = ltn_json_new_string(text);
  if (param->size == 0)
    return g_steal_pointer(&word);
  g_autofree char *list = g_strconcat("[", text, "]", NULL);
  gboolean bare_list = param->size > 1 && text[0] != '[';
  JsonNode *json = ltn_json_parse(bare_list ? list : text, &(LtnJsonOptions){0}, NULL);
  if (json && param->choices->len > 0 && !find_choice(param, json) && find_choice(param, word))
    g_clear_pointer(&json, json_node_unref);
  return json ? json : g_steal_pointer(&word);
}
