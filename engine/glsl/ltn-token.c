/* Pairs brackets, and walks over tokens. */
#include "ltn-token.h"

#include "ltn-limits.h"

LtnTokens *ltn_tokens_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(LtnToken));
}

LtnToken *ltn_tokens_first(const LtnTokens *tokens) {
  return &g_array_index(tokens, LtnToken, 0);
}

void ltn_tokens_append(LtnTokens *tokens, const LtnToken *first, const LtnToken *end) {
  g_array_append_vals(tokens, first, end - first);
}

void ltn_tokens_finish(LtnTokens *tokens, LtnPlace place) {
  LtnToken end = {.text = "", .file = place.file, .line = place.line, .starts_line = TRUE};
  g_array_append_val(tokens, end);
}

static gboolean close_bracket(GPtrArray *opened, LtnToken *token, GError **error) {
  if (opened->len == 0)
    return ltn_token_fail(error, token, "this '%s' closes nothing", token->text);
  LtnToken *open = g_ptr_array_remove_index(opened, opened->len - 1);
  if (strchr("()[]{}", open->text[0])[1] != token->text[0])
    return ltn_token_fail(error, open->text[0] == '{' ? token : open,
                          "the '%s' of line %d is closed by the '%s' of line %d", open->text,
                          open->line, token->text, token->line);
  open->span = token - open;
  token->span = open - token;
  return TRUE;
}

gboolean ltn_tokens_pair(LtnTokens *tokens, GError **error) {
  g_autoptr(GPtrArray) opened = g_ptr_array_new();
  for (LtnToken *token = ltn_tokens_first(tokens); token->kind; token++) {
    if (token->kind > LTN_TOKEN_MARK || token->text[0] == '#')
      return ltn_token_fail(error, token, "'%.40s' cannot stand here in GLSL", token->text);
    if (ltn_token_opens(token))
      g_ptr_array_add(opened, token);
    else if (ltn_token_closes(token) && !close_bracket(opened, token, error))
      return FALSE;
    if (opened->len > LTN_MAX_SHADER_NESTING)
      return ltn_fail(error, LTN_ERROR_LIMIT, ltn_token_place(token),
                      "brackets are nested more than %d deep", LTN_MAX_SHADER_NESTING);
  }
  const LtnToken *open = opened->len ? opened->pdata[opened->len - 1] : NULL;
  return !open || ltn_token_fail(error, open, "this '%s' is never closed", open->text);
}

gboolean ltn_word_in(const char *word, const char *words) {
  gsize length = strlen(word);
  for (const char *at = words; length && (at = strstr(at, word)); at++)
    if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
      return TRUE;
  return FALSE;
}

gboolean ltn_token_opens(const LtnToken *token) {
  return token->text[0] == '(' || token->text[0] == '[' || token->text[0] == '{';
}

gboolean ltn_token_closes(const LtnToken *token) {
  return token->text[0] == ')' || token->text[0] == ']' || token->text[0] == '}';
}

LtnPlace ltn_token_place(const LtnToken *token) {
  return (LtnPlace){token->file, token->line};
}

LtnToken *ltn_token_item_end(const LtnToken *token) {
  while (token->kind && token->text[0] != ',' && token->text[0] != ';' && !ltn_token_closes(token))
    token += ltn_token_opens(token) ? token->span + 1 : 1;
  return (LtnToken *)token;
}

guint ltn_token_count_items(const LtnToken *open) {
  guint count = 0;
  for (const LtnToken *at = open + 1; at < open + open->span; at = ltn_token_item_end(at) + 1)
    count++;
  return count;
}

const LtnToken *ltn_token_item(const LtnToken *open, guint index) {
  const LtnToken *at = open + 1, *close = open + open->span;
  for (guint i = 0; i < index && at < close; i++)
    at = ltn_token_item_end(at) + 1;
  return at < close ? at : NULL;
}

gboolean ltn_token_assigns(const LtnToken *token) {
  return ltn_word_in(token->text, "++ -- = += -= *= /= %= <<= >>= &= |= ^=");
}

gboolean ltn_token_expected(const LtnToken *token, const char *what, GError **error) {
  if (!token->kind)
    return ltn_token_fail(error, token, "expected %s, found nothing more", what);
  return ltn_token_fail(error, token, "expected %s, found '%.60s'", what, token->text);
}
