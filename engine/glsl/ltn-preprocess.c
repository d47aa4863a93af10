/* Follows directives, and hands the text between them to the macros. */
#include "ltn-preprocess.h"

#include "ltn-expression.h"
#include "ltn-lexer.h"
#include "ltn-limits.h"
#include "ltn-macros.h"

#include <math.h>

static const char predefined[] = "#define __VERSION__ 330\n"
                                 "#define X_LATEEN 1\n"
                                 "#define GL_core_profile 1\n"
                                 "#define GL_FRAGMENT_PRECISION_HIGH 1\n"
                                 "#define GL_OES_standard_derivatives 1\n";

typedef struct {
  const LtnPreprocessOptions *options;
  LtnMacros *macros;
  LtnTokens *output;
  GHashTable *once; /* Files that have said #pragma once. */
  gsize bytes;
  gsize tokens; /* Of included files, less those that were passed over. */
  guint files;
  int depth;
} Preprocessor;

typedef struct {
  LtnPlace place;
  gboolean active;
  gboolean decided; /* No later branch can be taken. */
  gboolean had_else;
} Conditional;

static gboolean run_file(Preprocessor *self, const char *name, const char *text, GError **error);

static gboolean read_operand(LtnExpression *expression, double *value, GError **error) {
  if (expression->at->kind != LTN_TOKEN_WORD || ltn_token_is(expression->at, "true"))
    return ltn_expression_literal(expression, value, error);
  expression->at++;
  *value = 0;
  return TRUE;
}

static gboolean replace_defined(Preprocessor *self, const LtnToken *at, LtnTokens *output,
                                GError **error) {
  for (; at->kind; at++) {
    LtnToken token = *at;
    if (ltn_token_is(at, "defined")) {
      gboolean brackets = ltn_token_is(at + 1, "(");
      at += 1 + brackets;
      if (at->kind != LTN_TOKEN_WORD)
        return ltn_token_expected(at, "the name of a macro", error);
      token.text = ltn_macros_has(self->macros, at->text) ? "1" : "0";
      token.kind = LTN_TOKEN_NUMBER;
      if (brackets && !ltn_token_is(++at, ")"))
        return ltn_token_expected(at, "')'", error);
    }
    g_array_append_val(output, token);
  }
  ltn_tokens_finish(output, ltn_token_place(at));
  return TRUE;
}

static gboolean evaluate(Preprocessor *self, const LtnToken *line, gboolean *truth,
                         GError **error) {
  g_autoptr(LtnTokens) plain = ltn_tokens_new();
  g_autoptr(LtnTokens) expanded = ltn_tokens_new();
  if (!replace_defined(self, line, plain, error) ||
      !ltn_macros_expand(self->macros, ltn_tokens_first(plain),
                         ltn_tokens_first(plain) + plain->len - 1, expanded, error))
    return FALSE;
  ltn_tokens_finish(expanded, ltn_token_place(line));
  LtnExpression expression = {ltn_tokens_first(expanded), TRUE, read_operand};
  double value = 0;
  if (!ltn_expression_read(&expression, &value, error))
    return FALSE;
  if (expression.at->kind)
    return ltn_token_expected(expression.at, "the end of the condition", error);
  *truth = value != 0;
  return !isnan(value) || ltn_token_fail(error, line, "the condition divides by zero or overflows");
}

static gboolean test(Preprocessor *self, const LtnToken *line, gboolean *truth, GError **error) {
  if (ltn_word_in(line->text, "if elif"))
    return evaluate(self, line + 1, truth, error);
  if (ltn_token_is(line, "else"))
    return *truth = TRUE;
  if (line[1].kind != LTN_TOKEN_WORD)
    return ltn_token_expected(line + 1, "the name of a macro", error);
  *truth = ltn_macros_has(self->macros, line[1].text) == ltn_token_is(line, "ifdef");
  return TRUE;
}

static Conditional *innermost(const GArray *conditionals) {
  return conditionals->len ? &g_array_index(conditionals, Conditional, conditionals->len - 1)
                           : NULL;
}

static gboolean is_active(const GArray *conditionals) {
  return conditionals->len == 0 || innermost(conditionals)->active;
}

static gboolean branch(Preprocessor *self, GArray *conditionals, const LtnToken *line,
                       GError **error) {
  if (line->text[0] == 'i') {
    Conditional opened = {ltn_token_place(line), .decided = !is_active(conditionals)};
    g_array_append_val(conditionals, opened);
  }
  Conditional *top = innermost(conditionals);
  if (!top)
    return ltn_token_fail(error, line, "#%s has no #if", line->text);
  if (ltn_token_is(line, "endif")) {
    g_array_set_size(conditionals, conditionals->len - 1);
    return TRUE;
  }
  if (top->had_else)
    return ltn_token_fail(error, line, "#%s comes after #else", line->text);
  top->had_else = ltn_token_is(line, "else");
  top->active = FALSE;
  if (!top->decided && !test(self, line, &top->active, error))
    return FALSE;
  top->decided |= top->active;
  return TRUE;
}

static char *spell(const LtnToken *at) {
  GString *text = g_string_new(NULL);
  for (; at->kind; at++)
    g_string_append_printf(text, "%s%s", at->spaced && text->len ? " " : "", at->text);
  return g_string_free(text, FALSE);
}

static char *join_to_folder(const char *file, const char *name) {
  const char *slash = strrchr(file, '/');
  while (g_str_has_prefix(name, "./"))
    name += 2;
  return g_strdup_printf("%.*s%s", slash && *name != '/' ? (int)(slash + 1 - file) : 0, file, name);
}

static gboolean include_file(Preprocessor *self, const char *name, const LtnToken *line,
                             GError **error) {
  if (self->depth >= LTN_MAX_INCLUDE_DEPTH)
    return ltn_fail(error, LTN_ERROR_LIMIT, ltn_token_place(line),
                    "#include is nested more than %d deep; does '%s' include itself?",
                    LTN_MAX_INCLUDE_DEPTH, name);
  if (++self->files > LTN_MAX_INCLUDES)
    return ltn_fail(error, LTN_ERROR_LIMIT, ltn_token_place(line),
                    "the shader includes files more than %d times", LTN_MAX_INCLUDES);
  g_autoptr(GError) cause = NULL;
  LtnReadFunc read = self->options->read;
  g_autofree char *text = read ? read(name, self->options->data, &cause) : NULL;
  if (!text)
    return ltn_token_fail(error, line, "cannot include '%s': %s", name,
                          cause ? ltn_error_cause(cause) : "no files can be read here");
  self->depth++;
  gboolean done = run_file(self, name, text, error);
  self->depth--;
  return done;
}

static gboolean include(Preprocessor *self, const LtnToken *line, GError **error) {
  g_autofree char *quoted = spell(line + 1);
  char *end = quoted[0] == '"'   ? strchr(quoted + 1, '"')
              : quoted[0] == '<' ? strchr(quoted, '>')
                                 : NULL;
  if (!end)
    return ltn_token_expected(line + 1, "a file's name in quotes", error);
  *end = '\0';
  g_autofree char *name = join_to_folder(line->file, quoted + 1);
  g_autofree char *key = g_canonicalize_filename(name, "/");
  return g_hash_table_contains(self->once, key) || include_file(self, name, line, error);
}

static gboolean add_extension(Preprocessor *self, const LtnToken *name, GError **error) {
  if (name->kind != LTN_TOKEN_WORD || !ltn_token_is(name + 1, ":"))
    return ltn_token_expected(name, "an extension and its behavior", error);
  if (!ltn_token_is(name, "all") && !ltn_token_is(name + 2, "disable"))
    g_ptr_array_add(self->options->extensions, (gpointer)name->text);
  return TRUE;
}

/* #line is passed over, since errors should lead to where the text really is. */
static gboolean obey(Preprocessor *self, const LtnToken *line, GError **error) {
  if (ltn_token_is(line, "define"))
    return ltn_macros_define(self->macros, line + 1, error);
  if (ltn_token_is(line, "include"))
    return include(self, line, error);
  if (ltn_token_is(line, "extension"))
    return add_extension(self, line + 1, error);
  if (ltn_token_is(line, "error")) {
    g_autofree char *message = spell(line);
    return ltn_token_fail(error, line, "#%s", message);
  }
  if (ltn_token_is(line, "undef"))
    ltn_macros_undefine(self->macros, line[1].text);
  else if (ltn_token_is(line, "pragma") && ltn_token_is(line + 1, "once"))
    g_hash_table_add(self->once, g_canonicalize_filename(line->file, "/"));
  else if (line->kind && !ltn_word_in(line->text, "pragma version line"))
    return ltn_token_fail(error, line, "unknown directive #%s", line->text);
  return TRUE;
}

static gboolean count_tokens(Preprocessor *self, const LtnTokens *tokens, GError **error) {
  self->tokens += self->depth > 0 ? tokens->len : 0;
  return self->tokens <= LTN_MAX_INCLUDED_TOKENS ||
         ltn_fail(error, LTN_ERROR_LIMIT, ltn_token_place(ltn_tokens_first(tokens)),
                  "what the shader includes has more than %d tokens", LTN_MAX_INCLUDED_TOKENS);
}

/* Whether more than its name matters of the directive that @tokens start. */
static gboolean is_heeded(const GArray *conditionals, const LtnTokens *tokens) {
  return is_active(conditionals) || (!innermost(conditionals)->decided && tokens->len > 1 &&
                                     ltn_token_is(ltn_tokens_first(tokens) + 1, "elif"));
}

static gboolean run_directive(Preprocessor *self, GArray *conditionals, LtnLexer *lexer,
                              LtnTokens *tokens, GError **error) {
  if (!ltn_lexer_read_directive(lexer, tokens, error))
    return FALSE;
  gboolean heeded = is_heeded(conditionals, tokens);
  if (!ltn_lexer_read_line(lexer, heeded ? tokens : NULL, error) ||
      (heeded && !count_tokens(self, tokens, error)))
    return FALSE;
  ltn_tokens_finish(tokens, ltn_token_place(ltn_tokens_first(tokens)));
  const LtnToken *line = ltn_tokens_first(tokens) + 1;
  if (ltn_word_in(line->text, "if ifdef ifndef elif else endif"))
    return branch(self, conditionals, line, error);
  return !heeded || obey(self, line, error);
}

static gboolean run_text(Preprocessor *self, LtnLexer *lexer, LtnTokens *tokens, GError **error) {
  return ltn_lexer_read_text(lexer, tokens, error) && count_tokens(self, tokens, error) &&
         ltn_macros_expand(self->macros, ltn_tokens_first(tokens),
                           ltn_tokens_first(tokens) + tokens->len, self->output, error);
}

/* What a conditional leaves out is never kept, so a guarded file costs little the second time. */
static gboolean run_lines(Preprocessor *self, LtnLexer *lexer, GError **error) {
  g_autoptr(GArray) conditionals = g_array_new(FALSE, FALSE, sizeof(Conditional));
  g_autoptr(LtnTokens) tokens = ltn_tokens_new();
  for (; !ltn_lexer_at_end(lexer); g_array_set_size(tokens, 0)) {
    gboolean ran = ltn_lexer_at_directive(lexer)
                       ? run_directive(self, conditionals, lexer, tokens, error)
                   : is_active(conditionals) ? run_text(self, lexer, tokens, error)
                                             : ltn_lexer_read_text(lexer, NULL, error);
    if (!ran)
      return FALSE;
  }
  return conditionals->len == 0 ||
         ltn_fail(error, LTN_ERROR_INVALID, innermost(conditionals)->place, "#if has no #endif");
}

static gboolean run_file(Preprocessor *self, const char *name, const char *text, GError **error) {
  GStringChunk *strings = self->options->strings;
  self->bytes += strlen(text);
  if (self->bytes > LTN_MAX_TEXT_BYTES)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_IN_FILE(name),
                    "the shader and what it includes are more than %d MiB",
                    LTN_MAX_TEXT_BYTES >> 20);
  LtnPlace start = {g_string_chunk_insert_const(strings, name), 1};
  g_autoptr(LtnLexer) lexer = ltn_lexer_new(strings, text, start, error);
  return lexer && run_lines(self, lexer, error);
}

LtnTokens *ltn_preprocess(const char *name, const char *text, const LtnPreprocessOptions *options,
                          GError **error) {
  g_autoptr(LtnMacros) macros = ltn_macros_new(options->strings);
  g_autoptr(LtnTokens) output = ltn_tokens_new();
  g_autoptr(GHashTable) once = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Preprocessor self = {options, macros, output, once};
  if (!run_file(&self, name, predefined, error) || !run_file(&self, name, text, error))
    return NULL;
  ltn_tokens_finish(output, output->len
                                ? ltn_token_place(ltn_tokens_first(output) + output->len - 1)
                                : (LtnPlace){g_string_chunk_insert(options->strings, name), 1});
  return g_steal_pointer(&output);
}
