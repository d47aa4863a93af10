/* Keeps the origin of each line, and reads drivers' logs. */
#include "ltn-code.h"

typedef struct {
  LtnPlace place; /* Without a file for the host's lines. */
  guint position;
} Origin;

struct LtnCode {
  GString *text;
  GArray *origins; /* One for each line, the open one too. */
  GStringChunk *files;
};

static const char *const host_names[][2] = {
    {"ltn_size", "RENDERSIZE"},        {"ltn_time", "TIME"}, {"ltn_delta", "TIMEDELTA"},
    {"ltn_index", "FRAMEINDEX"},       {"ltn_date", "DATE"}, {"ltn_coord", "gl_FragCoord"},
    {"ltn_norm", "isf_FragNormCoord"},
};

LtnCode *ltn_code_new(void) {
  LtnCode *code = g_new0(LtnCode, 1);
  *code = (LtnCode){g_string_new(NULL), g_array_new(FALSE, TRUE, sizeof(Origin)),
                    g_string_chunk_new(256)};
  g_array_set_size(code->origins, 1);
  return code;
}

void ltn_code_free(LtnCode *code) {
  g_string_free(code->text, TRUE);
  g_array_unref(code->origins);
  g_string_chunk_free(code->files);
  g_free(code);
}

static Origin *open_line(const LtnCode *code) {
  return &g_array_index(code->origins, Origin, code->origins->len - 1);
}

static char last_character(const LtnCode *code) {
  return code->text->len ? code->text->str[code->text->len - 1] : '\n';
}

void ltn_code_printf(LtnCode *code, const char *format, ...) {
  gsize start = code->text->len;
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(code->text, format, arguments);
  va_end(arguments);
  for (const char *at = code->text->str + start; (at = strchr(at, '\n')); at++)
    g_array_set_size(code->origins, code->origins->len + 1);
}

void ltn_code_end_line(LtnCode *code) {
  if (last_character(code) != '\n')
    ltn_code_printf(code, "\n");
}

static gboolean needs_space(char before, const char *word) {
  if (strchr("\n ([.", before) && !(before == '.' && !g_ascii_isalpha(*word)))
    return FALSE;
  if (strchr("([", *word) || (*word == '.' && !word[1]))
    return !g_ascii_isalpha(before) && !strchr("_)]", before);
  return !strchr(")],;", *word);
}

void ltn_code_append_at(LtnCode *code, LtnPlace place, guint position, const char *word) {
  const Origin *open = open_line(code);
  if (open->place.line != place.line || open->position != position ||
      g_strcmp0(open->place.file, place.file) != 0) {
    ltn_code_end_line(code);
    place.file = g_string_chunk_insert_const(code->files, place.file);
    *open_line(code) = (Origin){place, position};
  }
  if (needs_space(last_character(code), word))
    g_string_append_c(code->text, ' ');
  g_string_append(code->text, word);
}

const char *ltn_code_text(const LtnCode *code) {
  return code->text->str;
}

static gboolean restore_name(const GMatchInfo *match, GString *text, gpointer position) {
  g_autofree char *found = g_match_info_fetch(match, 0);
  if (g_ascii_isdigit(found[3])) {
    *(guint *)position = g_ascii_strtoull(found + 3, NULL, 10);
    return FALSE;
  }
  const char *name = found;
  for (guint i = 0; i < G_N_ELEMENTS(host_names); i++)
    if (g_str_equal(found, host_names[i][0]))
      name = host_names[i][1];
  g_string_append(text, name);
  return FALSE;
}

/* Takes the prefixes off. @position receives the instance of a name that had one. */
static char *restore_names(const char *message, guint *position) {
  g_autoptr(GRegex) ours = g_regex_new("\\bltn(\\d+[a-z]?\\d*[U_]|_\\w+)", 0, 0, NULL);
  char *text = g_regex_replace_eval(ours, message, -1, 0, 0, restore_name, position, NULL);
  char *list = strstr(text, "; candidates are:");
  if (list)
    *list = '\0';
  return g_strstrip(g_strdelimit(text, "`", '\''));
}

typedef struct {
  const LtnCode *code;
  const char *const *nodes;
  guint count;
  LtnProblems *problems;
} Explanation;

/* A message with no line, as a linker's is, may still name something of an instance. */
static Origin find_origin(const LtnCode *code, guint64 line, guint position) {
  if (line >= 1 && line <= code->origins->len &&
      g_array_index(code->origins, Origin, line - 1).place.file)
    return g_array_index(code->origins, Origin, line - 1);
  for (guint i = 0; i < code->origins->len; i++) {
    Origin origin = g_array_index(code->origins, Origin, i);
    if (origin.place.file && origin.position == position)
      return (Origin){LTN_IN_FILE(origin.place.file), position};
  }
  return (Origin){.position = position};
}

static void add_problem(const Explanation *explanation, guint64 line, const char *message) {
  guint position = explanation->count == 1 ? 0 : G_MAXUINT;
  g_autofree char *cause = restore_names(message, &position);
  Origin origin = find_origin(explanation->code, line, position);
  if (explanation->nodes && origin.position < explanation->count)
    origin.place.node = explanation->nodes[origin.position];
  g_ptr_array_add(explanation->problems,
                  ltn_error_new(LTN_ERROR_INVALID, origin.place, "%s", cause));
}

/* The first mistake on a line is the one that explains the others. */
static void add_located(const Explanation *explanation, const char *log) {
  g_autoptr(GRegex) form = g_regex_new(
      "^(?|\\d+:(\\d+)\\(\\d+\\): (?:preprocessor )?error: "     /* Mesa */
      "|\\d+\\((\\d+)\\) ?: (?:fatal )?error(?: \\w+)?: "        /* NVIDIA */
      "|ERROR: \\d+:(\\d+): (?:error\\(#\\d+\\) |'' : +)?)(.+)", /* AMD, and Khronos's compiler */
      G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  guint64 last = 0;
  for (g_regex_match(form, log, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *digits = g_match_info_fetch(match, 1);
    g_autofree char *message = g_match_info_fetch(match, 2);
    guint64 line = g_ascii_strtoull(digits, NULL, 10);
    if (line != last)
      add_problem(explanation, line, message);
    last = line;
  }
}

void ltn_code_explain(const LtnCode *code, const char *log, const char *const *nodes, guint count,
                      LtnProblems *problems) {
  Explanation explanation = {code, nodes, count, problems};
  g_autofree char *valid = g_utf8_make_valid(log ? log : "", -1);
  guint before = problems->len;
  add_located(&explanation, valid);
  if (problems->len > before)
    return;
  const char *error = strstr(g_strdelimit(g_strstrip(valid), "\r\n", ' '), "error: ");
  add_problem(&explanation, 0,
              error    ? error + strlen("error: ")
              : *valid ? valid
                       : "the driver refused the shader, and did not say why");
}
