/* Expands macros as C does. Replacements go back on a stack to be read again, under them a marker
 * that says where the macro may be used once more. */
#include "ltn-macros.h"

#include "ltn-lexer.h"
#include "ltn-limits.h"

typedef struct {
  int count;       /* Of parameters; -1 if it takes no brackets. */
  LtnTokens *body; /* Finished. A parameter has its position plus one as its span. */
  gboolean active;
} Macro;

struct LtnMacros {
  GStringChunk *strings;
  GHashTable *table;
  gsize work;
  int depth;
};

typedef struct {
  LtnMacros *macros;
  const LtnToken *at, *end;
  LtnTokens *pending; /* The last is read first. A marker is an end that has a macro's name. */
  LtnTokens *made;    /* Room for one replacement. */
  Macro *named;       /* By the token that was read last, or NULL. */
} Input;

static void free_macro(gpointer data) {
  Macro *macro = data;
  g_array_unref(macro->body);
  g_free(macro);
}

LtnMacros *ltn_macros_new(GStringChunk *strings) {
  LtnMacros *macros = g_new0(LtnMacros, 1);
  macros->strings = strings;
  macros->table = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_macro);
  return macros;
}

void ltn_macros_free(LtnMacros *macros) {
  g_hash_table_unref(macros->table);
  g_free(macros);
}

/* Returns the token after the list that @open starts. */
static const LtnToken *read_parameters(const LtnToken *open, GHashTable *positions,
                                       GError **error) {
  const LtnToken *at = open + 1;
  while (at->kind == LTN_TOKEN_WORD && !g_hash_table_contains(positions, at->text)) {
    guint position = g_hash_table_size(positions) + 1;
    g_hash_table_insert(positions, (gpointer)at++->text, GUINT_TO_POINTER(position));
    if (!ltn_token_is(at, ","))
      break;
    at++;
  }
  if (ltn_token_is(at, ")"))
    return at + 1;
  ltn_token_expected(at, "a new parameter or ')'", error);
  return NULL;
}

gboolean ltn_macros_define(LtnMacros *macros, const LtnToken *line, GError **error) {
  if (line->kind != LTN_TOKEN_WORD)
    return ltn_token_expected(line, "the name of a macro", error);
  g_autoptr(GHashTable) positions = g_hash_table_new(g_str_hash, g_str_equal);
  gboolean brackets = ltn_token_is(line + 1, "(") && !line[1].spaced;
  const LtnToken *at = brackets ? read_parameters(line + 1, positions, error) : line + 1;
  if (!at)
    return FALSE;
  Macro *macro = g_new0(Macro, 1);
  *macro = (Macro){brackets ? (int)g_hash_table_size(positions) : -1, ltn_tokens_new()};
  for (; at->kind; at++) {
    LtnToken token = *at;
    token.span = GPOINTER_TO_INT(g_hash_table_lookup(positions, at->text));
    g_array_append_val(macro->body, token);
  }
  ltn_tokens_finish(macro->body, LTN_NOWHERE);
  g_hash_table_insert(macros->table, (gpointer)line->text, macro);
  return TRUE;
}

void ltn_macros_undefine(LtnMacros *macros, const char *name) {
  g_hash_table_remove(macros->table, name);
}

gboolean ltn_macros_has(const LtnMacros *macros, const char *name) {
  return g_hash_table_contains(macros->table, name) || ltn_word_in(name, "__LINE__ __FILE__");
}

static const LtnToken *peek(Input *input) {
  while (input->pending->len) {
    const LtnToken *top = ltn_tokens_first(input->pending) + input->pending->len - 1;
    if (top->kind)
      return top;
    ((Macro *)g_hash_table_lookup(input->macros->table, top->text))->active = FALSE;
    g_array_set_size(input->pending, input->pending->len - 1);
  }
  return input->at < input->end ? input->at : NULL;
}

static gboolean next(Input *input, LtnToken *token) {
  const LtnToken *top = peek(input);
  if (!top)
    return FALSE;
  *token = *top;
  if (input->pending->len)
    g_array_set_size(input->pending, input->pending->len - 1);
  else
    input->at++;
  input->named =
      token->kind == LTN_TOKEN_WORD ? g_hash_table_lookup(input->macros->table, token->text) : NULL;
  token->painted |= input->named && input->named->active;
  return TRUE;
}

/* Long tokens cost more, so that the limit bounds bytes too. */
static gboolean spend(LtnMacros *macros, const LtnToken *token, const LtnToken *use,
                      GError **error) {
  macros->work += 1 + strlen(token->text) / 32;
  return macros->work <= LTN_MAX_MACRO_TOKENS ||
         ltn_fail(error, LTN_ERROR_LIMIT, ltn_token_place(use),
                  "macros expand to more than %d tokens", LTN_MAX_MACRO_TOKENS);
}

static gboolean collect_arguments(Input *input, const LtnToken *use, GPtrArray *arguments,
                                  GError **error) {
  LtnToken token;
  for (int depth = 0; next(input, &token);) {
    if (!spend(input->macros, &token, use, error))
      return FALSE;
    depth += ltn_token_is(&token, "(") - ltn_token_is(&token, ")");
    if (depth == 0)
      return TRUE;
    if (depth == 1 && (ltn_token_is(&token, "(") || ltn_token_is(&token, ",")))
      g_ptr_array_add(arguments, ltn_tokens_new());
    else
      g_array_append_val((LtnTokens *)arguments->pdata[arguments->len - 1], token);
  }
  return ltn_token_fail(error, use, "the arguments of the macro '%s' are never closed", use->text);
}

static gboolean read_arguments(Input *input, const Macro *macro, const LtnToken *use,
                               GPtrArray *arguments, GError **error) {
  if (!collect_arguments(input, use, arguments, error))
    return FALSE;
  gboolean none = arguments->len == 1 && ((LtnTokens *)arguments->pdata[0])->len == 0;
  return (int)arguments->len == macro->count || (none && macro->count == 0) ||
         ltn_token_fail(error, use, "the macro '%s' takes %d argument%s, not %u", use->text,
                        macro->count, macro->count == 1 ? "" : "s", arguments->len);
}

/* Joins the token at @index to the one before it. */
static gboolean paste(LtnMacros *macros, LtnTokens *tokens, guint index, GError **error) {
  LtnToken *left = ltn_tokens_first(tokens) + index - 1;
  g_autofree char *text = g_strconcat(left[0].text, left[1].text, NULL);
  g_autoptr(LtnTokens) joined =
      ltn_tokens_scan(macros->strings, text, ltn_token_place(left), error);
  if (!joined)
    return FALSE;
  if (joined->len != 2)
    return ltn_token_fail(error, left, "## makes '%.60s', which is not one token", text);
  *left = *ltn_tokens_first(joined);
  g_array_remove_index(tokens, index);
  return spend(macros, left, left, error);
}

static gboolean append_argument(LtnMacros *macros, const LtnTokens *argument, gboolean raw,
                                LtnTokens *output, GError **error) {
  if (argument->len == 0)
    return TRUE;
  const LtnToken *first = ltn_tokens_first(argument), *end = first + argument->len;
  if (!raw)
    return ltn_macros_expand(macros, first, end, output, error);
  ltn_tokens_append(output, first, end);
  return TRUE;
}

static gboolean substitute(LtnMacros *macros, const Macro *macro, const LtnToken *use,
                           const GPtrArray *arguments, LtnTokens *output, GError **error) {
  gboolean pasting = FALSE;
  guint run = 0; /* Where the tokens that ## joins began. */
  for (const LtnToken *at = ltn_tokens_first(macro->body); at->kind; at++) {
    if (!spend(macros, at, use, error))
      return FALSE;
    if (ltn_token_is(at, "##")) {
      pasting = TRUE;
      continue;
    }
    guint start = output->len;
    LtnToken token = {at->text, use->file, .line = use->line, .kind = at->kind};
    if (!arguments || !at->span)
      g_array_append_val(output, token);
    else if (!append_argument(macros, arguments->pdata[at->span - 1],
                              pasting || ltn_token_is(at + 1, "##"), output, error))
      return FALSE;
    for (guint i = start; at->span && i < output->len; i++)
      if (!spend(macros, ltn_tokens_first(output) + i, use, error))
        return FALSE;
    if (!pasting)
      run = start;
    else if (start > run && output->len > start && !paste(macros, output, start, error))
      return FALSE;
    pasting = FALSE;
  }
  return TRUE;
}

static gboolean replace(Input *input, Macro *macro, const LtnToken *use, GError **error) {
  g_autoptr(GPtrArray) arguments =
      macro->count >= 0 ? g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref) : NULL;
  LtnTokens *made = g_array_set_size(input->made, 0);
  if ((arguments && !read_arguments(input, macro, use, arguments, error)) ||
      !substitute(input->macros, macro, use, arguments, made, error))
    return FALSE;
  LtnToken marker = {.text = use->text};
  g_array_append_val(input->pending, marker);
  for (guint i = made->len; i > 0; i--)
    g_array_append_val(input->pending, g_array_index(made, LtnToken, i - 1));
  macro->active = TRUE;
  return TRUE;
}

static gboolean emit(LtnMacros *macros, LtnToken *token, LtnTokens *output, GError **error) {
  if (token->text[0] == '_' && ltn_word_in(token->text, "__LINE__ __FILE__")) {
    g_autofree char *number = g_strdup_printf("%d", token->text[2] == 'L' ? token->line : 0);
    token->text = g_string_chunk_insert_const(macros->strings, number);
    token->kind = LTN_TOKEN_NUMBER;
  }
  g_array_append_val(output, *token);
  return output->len <= LTN_MAX_SHADER_TOKENS ||
         ltn_fail(error, LTN_ERROR_LIMIT, ltn_token_place(token),
                  "the shader expands to more than %d tokens", LTN_MAX_SHADER_TOKENS);
}

static gboolean expand_input(Input *input, LtnTokens *output, GError **error) {
  for (LtnToken token; next(input, &token);) {
    Macro *macro = token.painted ? NULL : input->named;
    const LtnToken *after = macro && macro->count >= 0 ? peek(input) : NULL;
    gboolean used = macro && (macro->count < 0 || (after && ltn_token_is(after, "(")));
    if (!(used ? replace(input, macro, &token, error) : emit(input->macros, &token, output, error)))
      return FALSE;
  }
  return TRUE;
}

gboolean ltn_macros_expand(LtnMacros *macros, const LtnToken *first, const LtnToken *end,
                           LtnTokens *output, GError **error) {
  if (macros->depth >= LTN_MAX_SHADER_NESTING)
    return ltn_fail(error, LTN_ERROR_LIMIT, ltn_token_place(first),
                    "macros are nested more than %d deep", LTN_MAX_SHADER_NESTING);
  g_autoptr(LtnTokens) pending = ltn_tokens_new();
  g_autoptr(LtnTokens) made = ltn_tokens_new();
  macros->depth++;
  gboolean expanded = expand_input(&(Input){macros, first, end, pending, made}, output, error);
  macros->depth--;
  return expanded;
}
