/* Typed parameters and their values. */
#pragma once

#include "ltn-json.h"

typedef enum {
  LTN_PARAM_BOOL,
  LTN_PARAM_EVENT, /* A bool that is meant to be true for one frame. */
  LTN_PARAM_INT,
  LTN_PARAM_FLOAT,
  LTN_PARAM_POINT,
  LTN_PARAM_COLOR,  /* Straight RGBA. */
  LTN_PARAM_VECTOR, /* Three or four numbers that are not a color. */
  LTN_PARAM_TEXT,
  LTN_PARAM_PATH,  /* Relative to the flow that holds it. */
  LTN_PARAM_ARRAY, /* A list of numbers, or of rows of them, held as JSON. */
} LtnParamType;

/* Text, paths and arrays use @text, which is never NULL for them. All others use @numbers. */
typedef struct {
  double numbers[4];
  char *text;
} LtnValue;

void ltn_value_copy(const LtnValue *from, LtnValue *to);
void ltn_value_clear(LtnValue *value);
gboolean ltn_value_equal(const LtnValue *a, const LtnValue *b);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtnValue, ltn_value_clear)

/* An entry of a menu. An int is @number, and may be written as @label; a text is @label. */
typedef struct {
  char *label;
  int number;
} LtnChoice;

typedef struct {
  char *name;
  char *label;       /* For people; NULL if the name serves. */
  char *description; /* May be NULL. */
  LtnParamType type;
  guint size; /* How many numbers a value has: 0 for text and paths. */
  LtnValue initial;
  double min[4]; /* -INFINITY and INFINITY where there is no bound. */
  double max[4];
  GArray *choices; /* LtnChoice. If there are any, they are the only values. */
  gboolean pixels; /* It is a length in pixels. */
} LtnParam;

/* An unbounded parameter that starts at zero or empty. A vector starts with three numbers. */
LtnParam *ltn_param_new(const char *name, LtnParamType type);
LtnParam *ltn_param_copy(const LtnParam *param, const char *name);
void ltn_param_free(LtnParam *param);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnParam, ltn_param_free)

void ltn_param_add_choice(LtnParam *param, const char *label, int number);

/* "float", "color" and so on, as `lateen units` shows it. */
const char *ltn_param_type_name(LtnParamType type);

/* Checks the type and range of @json, and fills the empty @value. The error has no place. */
gboolean ltn_param_read(const LtnParam *param, JsonNode *json, LtnValue *value, GError **error);

/* The JSON that a flow holds for @value. */
JsonNode *ltn_param_write(const LtnParam *param, const LtnValue *value);

/* The JSON for what a person typed: 0.5, true, 1,0.5,0, [1, 2] or a word. It is not checked. */
JsonNode *ltn_param_parse(const LtnParam *param, const char *text);

/* Whether a shader is given its value as one integer. */
gboolean ltn_param_is_whole(const LtnParam *param);
