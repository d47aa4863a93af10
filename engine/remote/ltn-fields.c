/* Writes, reads and clears structs by their tables. */
#include "ltn-fields.h"

#include <math.h>

gboolean ltn_protocol_fault(GError **error, const char *what) {
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "the protocol was broken by %s", what);
}

static JsonNode *new_array(JsonArray *array) {
  if (json_array_get_length(array) == 0) {
    json_array_unref(array);
    return NULL;
  }
  JsonNode *json = json_node_new(JSON_NODE_ARRAY);
  json_node_take_array(json, array);
  return json;
}

JsonNode *ltn_fields_to_json(const LtnField *fields, gconstpointer from) {
  JsonNode *json = ltn_json_new_object();
  ltn_fields_write(fields, from, json);
  return json;
}

static JsonNode *write_list(const LtnField *fields, GArray *list) {
  JsonArray *array = json_array_new();
  for (gsize i = 0; i < list->len; i++)
    json_array_add_element(
        array, ltn_fields_to_json(fields, list->data + i * g_array_get_element_size(list)));
  return new_array(array);
}

static JsonNode *write_labels(char *const *labels) {
  JsonArray *array = json_array_new();
  for (; labels && *labels; labels++)
    json_array_add_string_element(array, *labels);
  return new_array(array);
}

static JsonNode *write_problems(const LtnProblems *problems) {
  JsonArray *array = json_array_new();
  for (guint i = 0; i < problems->len; i++)
    json_array_add_element(array, ltn_error_to_json(problems->pdata[i]));
  return new_array(array);
}

static JsonNode *write_numbers(const double *numbers, guint count) {
  JsonArray *array = json_array_new();
  gboolean any = FALSE;
  for (guint i = 0; i < count; i++) {
    json_array_add_element(array, ltn_json_new_number(numbers[i]));
    any |= numbers[i] != 0;
  }
  g_autoptr(JsonNode) json = new_array(array);
  return any ? g_steal_pointer(&json) : NULL;
}

static JsonNode *write_number(double number) {
  return number != 0 && isfinite(number) ? ltn_json_new_number(number) : NULL;
}

static JsonNode *write_text(const char *text) {
  g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
  return valid ? ltn_json_new_string(valid) : NULL;
}

static JsonNode *write_field(const LtnField *field, gconstpointer at) {
  switch (field->type) {
  case LTN_FIELD_BOOL:
    return *(const gboolean *)at ? ltn_json_new_boolean(TRUE) : NULL;
  case LTN_FIELD_INT:
    return write_number(*(const int *)at);
  case LTN_FIELD_INT64:
    return write_number((double)*(const gint64 *)at);
  case LTN_FIELD_DOUBLE:
    return write_number(*(const double *)at);
  case LTN_FIELD_DOUBLES:
    return write_numbers(at, (guint)field->most);
  case LTN_FIELD_CHARS:
    return *(const char *)at ? write_text(at) : NULL;
  case LTN_FIELD_TEXT:
  case LTN_FIELD_LABEL:
    return write_text(*(char *const *)at);
  case LTN_FIELD_LABELS:
    return write_labels(*(char **const *)at);
  case LTN_FIELD_LIST:
    return write_list(field->fields, *(GArray *const *)at);
  case LTN_FIELD_PROBLEMS:
    return write_problems(*(LtnProblems *const *)at);
  default:
    break;
  }
  g_autoptr(JsonNode) json = ltn_fields_to_json(field->fields, at);
  return json_object_get_size(json_node_get_object(json)) > 0 ? g_steal_pointer(&json) : NULL;
}

void ltn_fields_write(const LtnField *fields, gconstpointer from, JsonNode *json) {
  for (const LtnField *field = fields; field->type; field++) {
    JsonNode *member = write_field(field, (const char *)from + field->offset);
    if (member)
      json_object_set_member(json_node_get_object(json), field->name, member);
  }
}

char *ltn_label_new(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GString *label = g_string_new(NULL);
  for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
    gunichar letter = g_utf8_get_char(at);
    g_string_append_unichar(label, g_unichar_iscntrl(letter) && letter != '\n' ? ' ' : letter);
  }
  return g_string_free(label, FALSE);
}

static gboolean read_whole(JsonNode *json, double least, double most, gint64 *whole) {
  double number = 0;
  if (!ltn_json_number(json, &number) || number < least || number > most || number != floor(number))
    return FALSE;
  *whole = (gint64)number;
  return TRUE;
}

static gboolean read_labels(JsonArray *array, GStrv *labels) {
  guint count = array ? json_array_get_length(array) : 0;
  *labels = g_new0(char *, count + 1);
  for (guint i = 0; i < count; i++) {
    const char *text = ltn_json_string(json_array_get_element(array, i));
    if (!text)
      return FALSE;
    (*labels)[i] = ltn_label_new(text);
  }
  return array != NULL;
}

static gboolean read_problems(JsonArray *array, LtnProblems *problems) {
  for (guint i = 0; array && i < json_array_get_length(array); i++)
    g_ptr_array_add(problems, ltn_error_from_json(json_array_get_element(array, i)));
  return array != NULL;
}

static gboolean read_list(const LtnField *field, JsonArray *array, GArray *list, GError **error) {
  if (array && json_array_get_length(array) > field->most)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                    "a message has more \"%s\" than the limit of %.0f", field->name, field->most);
  gboolean ok = array != NULL;
  for (guint i = 0; ok && i < json_array_get_length(array); i++) {
    g_array_set_size(list, i + 1);
    ok = ltn_fields_read(field->fields, json_array_get_element(array, i),
                         list->data + (gsize)i * g_array_get_element_size(list), error);
  }
  return ok;
}

/* It sets the error only for a fault further in. */
static gboolean read_field(const LtnField *field, JsonNode *json, gpointer at, GError **error) {
  const char *text = ltn_json_string(json);
  gint64 whole = 0;
  switch (field->type) {
  case LTN_FIELD_BOOL:
    return ltn_json_boolean(json, at);
  case LTN_FIELD_INT:
    if (!read_whole(json, field->least, field->most, &whole))
      return FALSE;
    *(int *)at = (int)whole;
    return TRUE;
  case LTN_FIELD_INT64:
    return read_whole(json, field->least, field->most, at);
  case LTN_FIELD_DOUBLE:
    return ltn_json_number(json, at);
  case LTN_FIELD_DOUBLES:
    return ltn_json_numbers(json, at, (guint)field->most);
  case LTN_FIELD_CHARS:
    return text && g_strlcpy(at, text, (gsize)field->most) < (gsize)field->most;
  case LTN_FIELD_TEXT:
    return (*(char **)at = g_strdup(text)) != NULL;
  case LTN_FIELD_LABEL:
    return text && (*(char **)at = ltn_label_new(text)) != NULL;
  case LTN_FIELD_LABELS:
    return read_labels(ltn_json_array(json), at);
  case LTN_FIELD_LIST:
    return read_list(field, ltn_json_array(json), *(GArray **)at, error);
  case LTN_FIELD_PROBLEMS:
    return read_problems(ltn_json_array(json), *(LtnProblems **)at);
  default:
    return ltn_fields_read(field->fields, json, at, error);
  }
}

gboolean ltn_fields_read(const LtnField *fields, JsonNode *json, gpointer to, GError **error) {
  if (!ltn_json_object(json))
    return ltn_protocol_fault(error, "a value that is no object");
  for (const LtnField *field = fields; field->type; field++) {
    JsonNode *member = ltn_json_member(json, field->name);
    g_autoptr(GError) inner = NULL;
    if (!member || read_field(field, member, (char *)to + field->offset, &inner))
      continue;
    g_autofree char *what = g_strdup_printf("a wrong \"%s\"", field->name);
    if (!inner)
      ltn_protocol_fault(&inner, what);
    g_propagate_error(error, g_steal_pointer(&inner));
    return FALSE;
  }
  return TRUE;
}

static void clear_list(const LtnField *fields, GArray *list) {
  for (gsize i = 0; i < list->len; i++)
    ltn_fields_clear(fields, list->data + i * g_array_get_element_size(list));
  g_array_unref(list);
}

void ltn_fields_clear(const LtnField *fields, gpointer from) {
  for (const LtnField *field = fields; field->type; field++) {
    gpointer *at = (gpointer *)((char *)from + field->offset);
    if (field->type == LTN_FIELD_TEXT || field->type == LTN_FIELD_LABEL)
      g_free(*at);
    else if (field->type == LTN_FIELD_LABELS)
      g_strfreev(*at);
    else if (field->type == LTN_FIELD_LIST)
      clear_list(field->fields, *at);
    else if (field->type == LTN_FIELD_PROBLEMS)
      g_ptr_array_unref(*at);
    else if (field->type == LTN_FIELD_STRUCT)
      ltn_fields_clear(field->fields, at);
  }
}

typedef struct {
  char *code, *file, *node, *cause;
  int line;
} Fault;

static const LtnField fault_fields[] = {
    LTN_FIELD(Fault, code, TEXT),
    LTN_FIELD(Fault, file, LABEL),
    LTN_FIELD(Fault, line, INT, 0, G_MAXINT),
    LTN_FIELD(Fault, node, LABEL),
    LTN_FIELD(Fault, cause, LABEL),
    {0},
};

static const char *const codes[] = {
    [LTN_ERROR_INVALID] = "invalid", [LTN_ERROR_UNSUPPORTED] = "unsupported",
    [LTN_ERROR_LIMIT] = "limit",     [LTN_ERROR_IO] = "io",
    [LTN_ERROR_DEVICE] = "device",   [LTN_ERROR_CANCELLED] = "cancelled",
};

JsonNode *ltn_error_to_json(const GError *error) {
  LtnPlace place = ltn_error_place(error);
  Fault fault = {(char *)codes[error->domain == LTN_ERROR ? error->code : LTN_ERROR_IO],
                 (char *)place.file, (char *)place.node, (char *)ltn_error_cause(error),
                 place.line};
  return ltn_fields_to_json(fault_fields, &fault);
}

GError *ltn_error_from_json(JsonNode *json) {
  Fault fault = {0};
  GError *error = NULL;
  if (ltn_fields_read(fault_fields, json, &fault, &error)) {
    LtnErrorCode code = LTN_ERROR_INVALID;
    for (guint i = 0; i < G_N_ELEMENTS(codes); i++)
      if (g_strcmp0(fault.code, codes[i]) == 0)
        code = i;
    error = ltn_error_new(code, (LtnPlace){fault.file, fault.line, fault.node}, "%s",
                          fault.cause ?: "it failed");
  }
  ltn_fields_clear(fault_fields, &fault);
  return error;
}
