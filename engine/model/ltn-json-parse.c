/* Reads JSON: a scan that finds every mistake with its line, and hands json-glib a copy of the text
 * that holds none of the forms that it gets wrong. */
#include "ltn-json.h"

#include "ltn-limits.h"

#include <math.h>

typedef struct {
  const LtnJsonOptions *options;
  const char *at;
  int line;
  GString *clean;
  GError **error;
  gboolean in_list;
  char *item_id; /* Of the list's item that is being read, once it has been seen. */
} Scan;

static gboolean scan_value(Scan *scan, int depth, GArray *item_lines);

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
  *unit = 0;
  for (int i = 2; i < 6; i++) {
    if (!g_ascii_isxdigit(scan->at[i]))
      return FALSE;
    *unit = *unit * 16 + g_ascii_xdigit_value(scan->at[i]);
  }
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
  g_autoptr(GString) string = g_string_new(NULL);
  for (scan->at++; *scan->at != '"';) {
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
  ltn_json_append_string(scan->clean, string->str);
  return g_string_free(g_steal_pointer(&string), FALSE);
}

static gboolean scan_number(Scan *scan) {
  gsize length = strspn(scan->at, "0123456789+-.eE");
  g_autofree char *digits = g_strndup(scan->at, length);
  char *end = NULL;
  double number = g_ascii_strtod(digits, &end);
  if (length == 0 || *end)
    return expected(scan, "a value");
  if (!isfinite(number))
    return ltn_fail(scan->error, LTN_ERROR_INVALID, here(scan), "the number %.40s is too large",
                    digits);
  scan->at += length;

  /* json-glib reads a number without a point as an integer, and wraps one past 64 bits. */
  gint64 whole = 0;
  char exact[G_ASCII_DTOSTR_BUF_SIZE];
  if (g_ascii_string_to_signed(digits, 10, -G_MAXINT64, G_MAXINT64, &whole, NULL))
    g_string_append_printf(scan->clean, "%" G_GINT64_FORMAT, whole);
  else
    g_string_append(scan->clean, g_ascii_formatd(exact, sizeof exact, "%.17e", number));
  return TRUE;
}

static gboolean scan_member(Scan *scan, int depth, GHashTable *names) {
  if (*scan->at != '"')
    return expected(scan, "a key in double quotes");
  char *name = scan_string(scan);
  if (!name)
    return FALSE;
  if (!g_hash_table_add(names, name) && !scan->options->lenient)
    return ltn_fail(scan->error, LTN_ERROR_INVALID, here(scan), "duplicate key '%s'", name);
  skip_space(scan);
  if (*scan->at != ':')
    return expected(scan, "':'");
  g_string_append_c(scan->clean, *scan->at++);
  skip_space(scan);
  if (depth == 1)
    scan->in_list = g_strcmp0(name, scan->options->list) == 0;
  if (scan->in_list && depth == 3 && !scan->item_id && g_str_equal(name, "id") && *scan->at == '"')
    return (scan->item_id = scan_string(scan)) != NULL;
  return scan_value(scan, depth, depth == 1 && scan->in_list ? scan->options->list_lines : NULL);
}

static gboolean scan_container(Scan *scan, int depth, GArray *item_lines) {
  if (depth > LTN_MAX_JSON_DEPTH)
    return ltn_fail(scan->error, LTN_ERROR_LIMIT, here(scan),
                    "the JSON is nested more than %d deep", LTN_MAX_JSON_DEPTH);
  char closer = *scan->at == '{' ? '}' : ']';
  g_autoptr(GHashTable) names =
      closer == '}' ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) : NULL;
  g_string_append_c(scan->clean, *scan->at++);
  skip_space(scan);
  while (*scan->at != closer) {
    if (item_lines)
      g_array_append_val(item_lines, scan->line);
    if (!(names ? scan_member(scan, depth, names) : scan_value(scan, depth, NULL)))
      return FALSE;
    if (depth <= 2)
      g_clear_pointer(&scan->item_id, g_free);
    skip_space(scan);
    if (*scan->at == closer)
      break;
    if (*scan->at != ',')
      return expected(scan, names ? "',' or '}'" : "',' or ']'");
    LtnPlace comma = here(scan);
    scan->at++;
    skip_space(scan);
    if (*scan->at != closer)
      g_string_append_c(scan->clean, ',');
    else if (!scan->options->lenient)
      return ltn_fail(scan->error, LTN_ERROR_INVALID, comma,
                      "not valid JSON: remove the comma before '%c'", closer);
  }
  g_string_append_c(scan->clean, *scan->at++);
  return TRUE;
}

static gboolean scan_value(Scan *scan, int depth, GArray *item_lines) {
  static const char *const words[] = {"true", "false", "null"};
  skip_space(scan);
  if (*scan->at == '{' || *scan->at == '[')
    return scan_container(scan, depth + 1, item_lines);
  if (*scan->at == '"') {
    g_autofree char *string = scan_string(scan);
    return string != NULL;
  }
  for (guint i = 0; i < G_N_ELEMENTS(words); i++) {
    if (strncmp(scan->at, words[i], strlen(words[i])) == 0) {
      g_string_append(scan->clean, words[i]);
      scan->at += strlen(words[i]);
      return TRUE;
    }
  }
  return scan_number(scan);
}

JsonNode *ltn_json_parse(const char *text, const LtnJsonOptions *options, GError **error) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autoptr(GString) clean = g_string_new(NULL);
  Scan scan = {options, valid, MAX(options->place.line, 1), clean, error};
  gboolean scanned = scan_value(&scan, 0, NULL);
  g_clear_pointer(&scan.item_id, g_free);
  if (!scanned)
    return NULL;
  skip_space(&scan);
  if (*scan.at) {
    expected(&scan, "nothing more");
    return NULL;
  }
  g_autoptr(JsonParser) parser = json_parser_new();
  if (!json_parser_load_from_data(parser, clean->str, (gssize)clean->len, error)) {
    ltn_error_locate(error, options->place);
    return NULL;
  }
  return json_parser_steal_root(parser);
}
