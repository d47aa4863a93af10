/* JSON in and out. Always go through here: json-glib alone drops duplicate keys, overflows the
 * stack on deep nesting, and writes 1.1 as 1.1000000000000001. A JsonNode belongs to one thread;
 * give another thread ltn_json_copy(). */
#pragma once

#include "ltn-error.h"

#include <json-glib/json-glib.h>

enum {
  /* An array and an object take the memory of this many numbers. */
  LTN_JSON_ARRAY_VALUES = 4,
  LTN_JSON_OBJECT_VALUES = 8,
};

typedef struct {
  const char *name;
  guint most;
} LtnJsonBound;

typedef struct {
  /* The file, and the line on which the text starts (0 means 1). */
  LtnPlace place;
  /* Takes what shader headers have in the wild: trailing commas, comments, line breaks inside
   * strings, numbers such as 1. and .5, and repeated keys, of which the last counts. */
  gboolean lenient;
  /* If set, receives the line (an int) of each item of the top-level array named @list.
   * An error inside an item names the item's "id" as its node. */
  const char *list;
  GArray *list_lines;
  /* The most items of some top-level members, ended by {0}. Nothing past them is read. */
  const LtnJsonBound *bounds;
} LtnJsonOptions;

/* Equal numbers and strings in the result may be one node, so none is changed in place. */
JsonNode *ltn_json_parse(const char *text, const LtnJsonOptions *options, GError **error);

/* About how many values parsing would make, where an object counts as @object_values. It takes no
 * memory, and a small part of the time. */
gsize ltn_json_count_values(const char *text, guint object_values);

/* Appends @node on one line, with members in their own order, or sorted by name. */
void ltn_json_append(GString *text, JsonNode *node, gboolean sorted);
void ltn_json_append_string(GString *text, const char *string);
char *ltn_json_to_string(JsonNode *node);

/* A copy that shares nothing. NULL gives NULL. */
JsonNode *ltn_json_copy(JsonNode *node);

/* Equality of values, in which 1 is 1.0. NULL equals only NULL. */
gboolean ltn_json_equal(JsonNode *a, JsonNode *b);

JsonNode *ltn_json_new_string(const char *string);
JsonNode *ltn_json_new_number(double number);
JsonNode *ltn_json_new_numbers(const double *numbers, guint count);
JsonNode *ltn_json_new_boolean(gboolean value);
JsonNode *ltn_json_new_object(void);

/* Each gives NULL or FALSE when @node is NULL or holds something else. */
const char *ltn_json_string(JsonNode *node);
JsonObject *ltn_json_object(JsonNode *node);
JsonArray *ltn_json_array(JsonNode *node);
JsonNode *ltn_json_member(JsonNode *node, const char *name);
gboolean ltn_json_number(JsonNode *node, double *number);
gboolean ltn_json_numbers(JsonNode *node, double *numbers, guint count);
gboolean ltn_json_boolean(JsonNode *node, gboolean *value);

/* The member names of @node in their own order, none if it is no object. They stay its own. */
GPtrArray *ltn_json_names(JsonNode *node);
