/* `lateen units`. */
#include "ltn-cli.h"

#include "ltn-library.h"
#include "ltn-text.h"

#include <math.h>
#include <stdio.h>

static const LtnHelp help = {
    "[NAME]",
    "Lists the units, or shows the ports and parameters of one. NAME may be a shader's or a\n"
    "flow's path.",
    "  lateen units\n"
    "  lateen units gaussian-blur\n"
    "  lateen units --json ./tint.fs",
};

static void set_string(JsonNode *object, const char *name, const char *value) {
  if (value)
    json_object_set_string_member(ltn_json_object(object), name, value);
}

static JsonArray *add_array(JsonNode *object, const char *name) {
  JsonArray *array = json_array_new();
  json_object_set_array_member(ltn_json_object(object), name, array);
  return array;
}

static JsonNode *add_named(JsonArray *array, const char *name) {
  JsonNode *object = ltn_json_new_object();
  set_string(object, "name", name);
  json_array_add_element(array, object);
  return object;
}

/* NULL unless every number is bounded. */
static JsonNode *bound_to_json(const LtnParam *param, const double *bound) {
  for (guint i = 0; i < param->size; i++)
    if (!isfinite(bound[i]))
      return NULL;
  if (param->size == 0 || param->choices->len > 0)
    return NULL;
  return param->size == 1 ? ltn_json_new_number(bound[0])
                          : ltn_json_new_numbers(bound, param->size);
}

static void add_param(JsonArray *params, const LtnParam *param) {
  JsonNode *json = add_named(params, param->name);
  set_string(json, "type", ltn_param_type_name(param->type));
  set_string(json, "description", param->description);
  set_string(json, "unit", param->pixels ? "pixels" : NULL);
  const char *names[] = {"default", "min", "max"};
  JsonNode *values[] = {ltn_param_write(param, &param->initial), bound_to_json(param, param->min),
                        bound_to_json(param, param->max)};
  for (guint i = 0; i < G_N_ELEMENTS(names); i++)
    if (values[i])
      json_object_set_member(ltn_json_object(json), names[i], values[i]);
  JsonArray *choices = param->choices->len > 0 ? add_array(json, "choices") : NULL;
  for (guint i = 0; choices && i < param->choices->len; i++)
    json_array_add_string_element(choices, g_array_index(param->choices, LtnChoice, i).label);
}

static void add_unit(JsonArray *units, const LtnListing *listing) {
  JsonNode *json = add_named(units, listing->type);
  const LtnUnit *unit = listing->unit;
  set_string(json, "family", listing->family);
  if (listing->error) {
    set_string(json, "error", listing->error->message);
    return;
  }
  set_string(json, "description", unit->description);
  JsonArray *inputs = add_array(json, "inputs"), *outputs = add_array(json, "outputs");
  JsonArray *params = add_array(json, "params");
  for (guint i = 0; i < ltn_unit_count_wired(unit); i++)
    set_string(add_named(inputs, ltn_unit_input(unit, i)->name), "description",
               ltn_unit_input(unit, i)->description);
  for (guint i = 0; i < unit->outputs->len; i++)
    add_named(outputs, ltn_unit_output(unit, i)->name);
  for (guint i = 0; i < unit->params->len; i++)
    add_param(params, ltn_unit_param(unit, i));
}

static const char *string_of(JsonNode *object, const char *name) {
  return ltn_json_string(ltn_json_member(object, name));
}

static void print_json(JsonArray *units) {
  puts("[");
  for (guint i = 0, count = json_array_get_length(units); i < count; i++) {
    g_autofree char *line = ltn_json_to_string(json_array_get_element(units, i));
    printf("  %s%s\n", line, i + 1 < count ? "," : "");
  }
  puts("]");
}

static void print_list(JsonArray *units) {
  const char *family = "";
  for (guint i = 0; i < json_array_get_length(units); i++) {
    JsonNode *unit = json_array_get_element(units, i);
    if (!g_str_equal(family, string_of(unit, "family")))
      printf("%s%s\n", i ? "\n" : "", family = string_of(unit, "family"));
    const char *error = string_of(unit, "error"), *text = error ?: string_of(unit, "description");
    const char *stop = error ? NULL : strstr(text, ". ");
    int length = (int)MIN(stop ? (gsize)(stop + 1 - text) : G_MAXINT, strcspn(text, "\n"));
    printf("  %-22s %s%.*s\n", string_of(unit, "name"), error ? "broken: " : "", length, text);
  }
}

static void print_ports(const char *title, JsonArray *ports) {
  for (guint i = 0, count = json_array_get_length(ports); i < count; i++)
    printf("%s%s%s", i ? ", " : title, string_of(json_array_get_element(ports, i), "name"),
           i + 1 == count ? "\n" : "");
}

static void print_param(JsonNode *param) {
  static const char *const facts[][2] = {
      {"min", ", from "}, {"max", ", up to "}, {"choices", ", one of "}, {"default", ", default "}};
  g_autoptr(GString) line = g_string_new(string_of(param, "type"));
  if (string_of(param, "unit"))
    g_string_append_printf(line, " in %s", string_of(param, "unit"));
  for (guint i = 0; i < G_N_ELEMENTS(facts); i++) {
    if (!ltn_json_member(param, facts[i][0]))
      continue;
    g_string_append(line, facts[i][1]);
    ltn_json_append(line, ltn_json_member(param, facts[i][0]), FALSE);
  }
  printf("  %-14s %s\n", string_of(param, "name"), line->str);
  if (string_of(param, "description"))
    printf("  %-14s %s\n", "", string_of(param, "description"));
}

static void print_unit(JsonNode *unit) {
  printf("%s\n  %s\n\n", string_of(unit, "name"), string_of(unit, "description"));
  print_ports("Inputs:  ", ltn_json_array(ltn_json_member(unit, "inputs")));
  print_ports("Outputs: ", ltn_json_array(ltn_json_member(unit, "outputs")));
  JsonArray *params = ltn_json_array(ltn_json_member(unit, "params"));
  for (guint i = 0; i < json_array_get_length(params); i++) {
    fputs(i ? "" : "Parameters:\n", stdout);
    print_param(json_array_get_element(params, i));
  }
}

static gboolean gather(JsonArray *units, char *name, GError **error) {
  g_autoptr(LtnLibrary) library = ltn_library_new();
  g_autoptr(LtnUnit) named = name ? ltn_library_describe(library, NULL, name, error) : NULL;
  if (name && !named)
    return FALSE;
  g_autoptr(GPtrArray) listings = ltn_library_list(library);
  for (guint i = 0; i < listings->len; i++)
    if (!name || g_str_equal(name, ((LtnListing *)listings->pdata[i])->type))
      add_unit(units, listings->pdata[i]);
  if (named && json_array_get_length(units) == 0)
    add_unit(units, &(LtnListing){name, NULL, named});
  return TRUE;
}

int ltn_command_units(int argc, char **argv) {
  gboolean json = FALSE;
  const GOptionEntry entries[] = {
      {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print an array of JSON objects", NULL},
      G_OPTION_ENTRY_NULL,
  };
  if (!ltn_cli_parse(&help, entries, NULL, &argc, &argv))
    return LTN_EXIT_WRONG_CALL;
  if (argc > 2)
    return ltn_cli_wrong_call("give at most one name");
  g_autoptr(JsonArray) units = json_array_new();
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(GError) error = NULL;
  if (!gather(units, argc == 2 ? argv[1] : NULL, &error))
    ltn_problems_take(problems, &error);
  else if (json)
    print_json(units);
  else if (argc == 2)
    print_unit(json_array_get_element(units, 0));
  else
    print_list(units);
  return ltn_cli_report(problems);
}
