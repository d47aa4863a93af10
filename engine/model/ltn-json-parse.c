/* Reads JSON into json-glib's values. Its own parser has no limits, takes a key twice, and wraps
 * integers past 64 bits. */
#include "ltn-json.h"

#include "ltn-limits.h"

#include <errno.h>
#include <math.h>

enum {
  /* Long texts share their equal numbers and strings, through a table of this many. */
  LONG_TEXT_BYTES = 1 << 12,
  SHARED_SCALARS = 1 << 12,
};

typedef struct {
  const char *text;
  gsize length;
  JsonNode *value;
} Scalar;

typedef struct {
  const LtnJsonOptions *options;
  const char *at;
  int line;
  GError **error;
  Scalar *shared;            /* NULL for a short text. */
  const LtnJsonBound *bound; /* Of the top-level member that is being read, or NULL. */
  gboolean in_list;
  char *item_id; /* Of the list's item that is being read, once it has been seen. */
} Scan;

/* It has items or members. */
typedef struct {
  JsonArray *items;
  JsonObject *members;
  /* The last value of each key that is repeated, or NULL. They wait until the end, because
   * json-glib searches all the members to replace one. */
  GHashTable *repeated;
} Container;

static JsonNode *scan_value(Scan *scan, int depth, GArray *item_lines);

static LtnPlace here(const Scan *scan) {
  return (LtnPlace){scan->options->place.file, scan->line,
                    scan->item_id ?: scan->options->place.node};
}

static gboolean expected(Scan *scan, const char *what) {
  if (!*scan->at)
    return ltn_fail(scan->error, LTN_ERROR_INVALID, here(scan), "the JSON ends early: expected %s",
                    what);
  int length = (int)(g_utf8_next_char(scan->at) - scan->at);
  while (length < 20 && g_ascii_isalnum(scan->at[0]) && g_ascii_isalnum(scan->at[length]))
    length++;
  return ltn_fail(scan->error, LTN_ERROR_INVALID, here(scan),
                  "not valid JSON: expected %s, found '%.*s'", what, length, scan->at);
}

static void step(Scan *scan) {
  scan->line += scan->at[0] == '\n' || (scan->at[0] == '\r' && scan->at[1] != '\n');
  scan->at++;
}

static void skip_space(Scan *scan) {
  for (;;) {
    if (g_ascii_isspace(*scan->at))
      step(scan);
    else if (scan->options->lenient && scan->at[0] == '/' && scan->at[1] == '/')
      scan->at += strcspn(scan->at, "\r\n");
    else
      return;
  }
}

static gboolean scan_hex(Scan *scan, gunichar *unit) {
  if (scan->at[0] != '\\' || scan->at[1] != 'u')
    return FALSE;
  gunichar value = 0;
  for (int i = 2; i < 6; i++) {
    if (!g_ascii_isxdigit(scan->at[i]))
      return FALSE;
    value = value * 16 + g_ascii_xdigit_value(scan->at[i]);
  }
  *unit = value;
  scan->at += 6;
  return TRUE;
}

static gboolean scan_escape(Scan *scan, GString *string) {
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  const char *letter = scan->at[1] ? strchr(letters, scan->at[1]) : NULL;
  gunichar character = 0, low = 0;
  if (letter) {
    character = (guchar)meanings[letter - letters];
    scan->at += 2;
  } else if (scan_hex(scan, &character)) {
    if (character >> 10 == 0x36 && scan_hex(scan, &low) && low >> 10 == 0x37)
      character = 0x10000 + ((character & 0x3ff) << 10) + (low & 0x3ff);
  } else if (scan->options->lenient) {
    character = (guchar)*scan->at++;
  }
  if (!character || !g_unichar_validate(character))
    return ltn_fail(scan->error, LTN_ERROR_INVALID, here(scan),
                    "not valid JSON: a string has a bad escape; write a backslash as \\\\");
  g_string_append_unichar(string, character);
  return TRUE;
}

static char *scan_string(Scan *scan) {
  const char *start = ++scan->at;
  while ((guchar)*scan->at >= ' ' && *scan->at != '"' && *scan->at != '\\')
    scan->at++;
  if (*scan->at == '"')
    return g_strndup(start, scan->at++ - start);
  g_autoptr(GString) string = g_string_new_len(start, scan->at - start);
  while (*scan->at != '"') {
    if (!*scan->at || ((guchar)*scan->at < ' ' && *scan->at != '\t' && !scan->options->lenient)) {
      ltn_set_error(scan->error, LTN_ERROR_INVALID, here(scan),
                    "not valid JSON: a string is not closed on its line");
      return NULL;
    }
    if (*scan->at != '\\') {
      g_string_append_c(string, *scan->at);
      step(scan);
    } else if (!scan_escape(scan, string)) {
      return NULL;
    }
  }
  scan->at++;
  return g_string_free(g_steal_pointer(&string), FALSE);
}

static JsonNode *scan_number(Scan *scan) {
  const char *start = scan->at, *end = start + strspn(start, "0123456789+-.eE");
  char *reached = NULL;
  errno = 0;
  gint64 whole = g_ascii_strtoll(start, &reached, 10);
  gboolean is_whole = reached == end && errno == 0;
  double number = is_whole ? 0 : g_ascii_strtod(start, &reached);
  if (end == start || reached != end) {
    expected(scan, "a value");
    return NULL;
  }
  if (!isfinite(number)) {
    ltn_set_error(scan->error, LTN_ERROR_INVALID, here(scan), "the number %.*s is too large",
                  (int)MIN(end - start, 40), start);
    return NULL;
  }
  scan->at = end;
  return is_whole ? json_node_init_int(json_node_alloc(), whole) : ltn_json_new_number(number);
}

static void note_repeat(Container *object, const char *name, JsonNode *value) {
  if (!object->repeated)
    object->repeated =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)json_node_unref);
  g_hash_table_insert(object->repeated, g_strdup(name), value);
}

static void enter_member(Scan *scan, const char *name) {
  scan->in_list = g_strcmp0(name, scan->options->list) == 0;
  scan->bound = NULL;
  for (const LtnJsonBound *bound = scan->options->bounds; bound && bound->name; bound++)
    if (g_str_equal(bound->name, name))
      scan->bound = bound;
}

static gboolean scan_member(Scan *scan, int depth, Container *object) {
  if (*scan->at != '"')
    return expected(scan, "a key in double quotes");
  g_autofree char *name = scan_string(scan);
  if (!name)
    return FALSE;
  gboolean is_new = !json_object_has_member(object->members, name);
  if (!is_new && !scan->options->lenient)
    return ltn_fail(scan->error, LTN_ERROR_INVALID, here(scan), "duplicate key '%s'", name);
  skip_space(scan);
  if (*scan->at != ':')
    return expected(scan, "':'");
  scan->at++;
  if (depth == 1)
    enter_member(scan, name);
  JsonNode *value =
      scan_value(scan, depth, depth == 1 && scan->in_list ? scan->options->list_lines : NULL);
  if (!value)
    return FALSE;
  if (scan->in_list && depth == 3 && !scan->item_id && g_str_equal(name, "id"))
    scan->item_id = g_strdup(ltn_json_string(value));
  if (is_new)
    json_object_set_member(object->members, name, value);
  else
    note_repeat(object, name, value);
  return TRUE;
}

static gboolean scan_item(Scan *scan, int depth, Container *container) {
  if (container->members)
    return scan_member(scan, depth, container);
  JsonNode *item = scan_value(scan, depth, NULL);
  if (item)
    json_array_add_element(container->items, item);
  return item != NULL;
}

static gboolean scan_container(Scan *scan, int depth, Container *container, GArray *item_lines) {
  if (depth > LTN_MAX_JSON_DEPTH)
    return ltn_fail(scan->error, LTN_ERROR_LIMIT, here(scan),
                    "the JSON is nested more than %d deep", LTN_MAX_JSON_DEPTH);
  char closer = *scan->at++ == '{' ? '}' : ']';
  skip_space(scan);
  for (guint count = 1; *scan->at != closer; count++) {
    if (depth == 2 && scan->bound && count > scan->bound->most)
      return ltn_fail(scan->error, LTN_ERROR_LIMIT, here(scan),
                      "\"%s\" has more than the limit of %u items", scan->bound->name,
                      scan->bound->most);
    if (item_lines)
      g_array_append_val(item_lines, scan->line);
    if (!scan_item(scan, depth, container))
      return FALSE;
    if (depth <= 2)
      g_clear_pointer(&scan->item_id, g_free);
    skip_space(scan);
    if (*scan->at == closer)
      break;
    if (*scan->at != ',')
      return expected(scan, container->members ? "',' or '}'" : "',' or ']'");
    LtnPlace comma = here(scan);
    scan->at++;
    skip_space(scan);
    if (*scan->at == closer && !scan->options->lenient)
      return ltn_fail(scan->error, LTN_ERROR_INVALID, comma,
                      "not valid JSON: remove the comma before '%c'", closer);
  }
  scan->at++;
  return TRUE;
}

static JsonNode *scan_array(Scan *scan, int depth, GArray *item_lines) {
  g_autoptr(JsonArray) items = json_array_new();
  return scan_container(scan, depth, &(Container){.items = items}, item_lines)
             ? json_node_init_array(json_node_alloc(), items)
             : NULL;
}

static JsonNode *with_last_values(JsonObject *members, GHashTable *repeated) {
  JsonNode *object = ltn_json_new_object();
  g_autoptr(GList) names = json_object_get_members(members);
  for (GList *name = names; name; name = name->next) {
    JsonNode *last = g_hash_table_lookup(repeated, name->data);
    json_object_set_member(json_node_get_object(object), name->data,
                           json_node_ref(last ?: json_object_get_member(members, name->data)));
  }
  return object;
}

static JsonNode *scan_object(Scan *scan, int depth, GArray *item_lines) {
  g_autoptr(JsonObject) members = json_object_new();
  Container object = {.members = members};
  gboolean scanned = scan_container(scan, depth, &object, item_lines);
  g_autoptr(GHashTable) repeated = object.repeated;
  if (!scanned)
    return NULL;
  return repeated ? with_last_values(members, repeated)
                  : json_node_init_object(json_node_alloc(), members);
}

static gboolean take_word(Scan *scan, const char *word) {
  gboolean there = strncmp(scan->at, word, strlen(word)) == 0;
  scan->at += there ? strlen(word) : 0;
  return there;
}

static JsonNode *scan_scalar(Scan *scan) {
  char first = *scan->at;
  if (first == '"') {
    g_autofree char *string = scan_string(scan);
    return string ? ltn_json_new_string(string) : NULL;
  }
  if (g_ascii_isdigit(first))
    return scan_number(scan);
  if (take_word(scan, "true") || take_word(scan, "false"))
    return ltn_json_new_boolean(first == 't');
  return take_word(scan, "null") ? json_node_init_null(json_node_alloc()) : scan_number(scan);
}

static gboolean ends_value(char c) {
  return (guchar)c <= ' ' || c == ',' || c == ']' || c == '}';
}

/* A value takes a hundred bytes, and its text may have only two. Such values must repeat. */
static JsonNode *scan_shared(Scan *scan) {
  const char *text = scan->at;
  guint hash = 0;
  gsize length = 0;
  for (; !ends_value(text[length]); length++)
    hash = hash * 31 + (guchar)text[length];
  Scalar *known = &scan->shared[hash % SHARED_SCALARS];
  if (known->value && known->length == length && memcmp(known->text, text, length) == 0) {
    scan->at += length;
    return json_node_ref(known->value);
  }
  JsonNode *value = scan_scalar(scan);
  if (value && scan->at == text + length) {
    g_clear_pointer(&known->value, json_node_unref);
    *known = (Scalar){text, length, json_node_ref(value)};
  }
  return value;
}

static JsonNode *scan_value(Scan *scan, int depth, GArray *item_lines) {
  skip_space(scan);
  if (*scan->at == '{')
    return scan_object(scan, depth + 1, item_lines);
  if (*scan->at == '[')
    return scan_array(scan, depth + 1, item_lines);
  return scan->shared ? scan_shared(scan) : scan_scalar(scan);
}

static void clear_scan(Scan *scan) {
  for (guint i = 0; scan->shared && i < SHARED_SCALARS; i++)
    g_clear_pointer(&scan->shared[i].value, json_node_unref);
  g_free(scan->shared);
  g_free(scan->item_id);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, clear_scan)

gsize ltn_json_count_values(const char *text, guint object_values) {
  gsize values = 0;
  gboolean quoted = FALSE;
  for (const char *at = text; *at; at++) {
    if (quoted && *at == '\\' && at[1])
      at++;
    else if (*at == '"')
      quoted = !quoted;
    else if (!quoted && at[0] == '/' && at[1] == '/')
      at += strcspn(at, "\r\n") - 1;
    else if (!quoted)
      values += *at == '{' ? object_values : *at == '[' ? LTN_JSON_ARRAY_VALUES : *at == ',';
  }
  return values;
}

JsonNode *ltn_json_parse(const char *text, const LtnJsonOptions *options, GError **error) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_auto(Scan) scan = {options, valid, MAX(options->place.line, 1), error};
  if (ltn_json_count_values(valid, LTN_JSON_OBJECT_VALUES) > LTN_MAX_JSON_VALUES) {
    ltn_set_error(error, LTN_ERROR_LIMIT, options->place,
                  "the JSON has more than the limit of %d values", LTN_MAX_JSON_VALUES);
    return NULL;
  }
  if (strlen(valid) >= LONG_TEXT_BYTES)
    scan.shared = g_new0(Scalar, SHARED_SCALARS);
  g_autoptr(JsonNode) root = scan_value(&scan, 0, NULL);
  if (!root)
    return NULL;
  skip_space(&scan);
  return !*scan.at || expected(&scan, "nothing more") ? g_steal_pointer(&root) : NULL;
}
