/* Plain structs as JSON objects, from a table of their fields. A field that is zero is left out,
 * and a member that the table lacks is passed over, so both ends can grow. */
#pragma once

#include "ltn-json.h"

typedef enum {
  LTN_FIELD_END,
  LTN_FIELD_BOOL,
  LTN_FIELD_INT, /* Also an enum or a guint. */
  LTN_FIELD_INT64,
  LTN_FIELD_DOUBLE,
  LTN_FIELD_DOUBLES, /* A C array of @most. */
  LTN_FIELD_CHARS,   /* A C array of @most, with its NUL. */
  LTN_FIELD_TEXT,    /* An owned string, or NULL. */
  LTN_FIELD_LABEL,   /* The same, but with control characters replaced, for showing. */
  LTN_FIELD_LABELS,  /* A GStrv of those. */
  LTN_FIELD_STRUCT,
  LTN_FIELD_LIST,     /* A GArray of up to @most structs, which exists and clears new items. */
  LTN_FIELD_PROBLEMS, /* An LtnProblems, which exists. */
} LtnFieldType;

typedef struct LtnField {
  const char *name;
  LtnFieldType type;
  gsize offset;
  double least, most; /* Of a number that is there. */
  const struct LtnField *fields;
} LtnField;

#define LTN_FIELD(Struct, member, type, ...)                                                       \
  { #member, LTN_FIELD_##type, offsetof(Struct, member), __VA_ARGS__ }

/* The largest whole number that JSON holds exactly. */
#define LTN_FIELD_HUGE 9007199254740991.0

/* Adds members to the object @json. A table ends with {0}. */
void ltn_fields_write(const LtnField *fields, gconstpointer from, JsonNode *json);

/* A new object with those members. */
JsonNode *ltn_fields_to_json(const LtnField *fields, gconstpointer from);

/* Fills in a struct whose fields are zero. After a failure it must still be cleared. */
gboolean ltn_fields_read(const LtnField *fields, JsonNode *json, gpointer to, GError **error);

/* Frees the strings and lists of a struct. */
void ltn_fields_clear(const LtnField *fields, gpointer from);

/* An empty GArray for an LTN_FIELD_LIST. */
#define ltn_list_new(Item) g_array_new(FALSE, TRUE, sizeof(Item))

/* @text with its control characters replaced, since an escape sequence could do anything to the
 * user's terminal. */
char *ltn_label_new(const char *text);

/* An error as JSON, and back. Text from the other end is made safe for a terminal. */
JsonNode *ltn_error_to_json(const GError *error);
GError *ltn_error_from_json(JsonNode *json);

/* Fails with LTN_ERROR_INVALID, and the message that the other end broke the protocol by @what. */
gboolean ltn_protocol_fault(GError **error, const char *what);
