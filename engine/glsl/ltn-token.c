/* The lexer, and walking over tokens. */
#include "ltn-token.h"

#include "ltn-limits.h"

typedef struct {
  GStringChunk *strings;
  LtnTokens *tokens;
  const char *start, *at;
  GArray *breaks; /* For each line break, the offset of what follows it. */
  guint breaks_passed;
  LtnPlace place;
} Lexer;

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

static gsize break_length(const char *at) {
  return at[0] == '\r' && at[1] == '\n' ? 2 : at[0] == '\r' || at[0] == '\n';
}

/* Makes every line break "\n", and takes out those that follow a backslash. */
static char *join_lines(const char *text, GArray *breaks) {
  GString *joined = g_string_new(NULL);
  while (*text) {
    gsize slash = *text == '\\';
    gsize length = break_length(text + slash);
    if (!length) {
      g_string_append_c(joined, *text++);
      continue;
    }
    if (!slash)
      g_string_append_c(joined, '\n');
    guint offset = joined->len;
    g_array_append_val(breaks, offset);
    text += slash + length;
  }
  return g_string_free(joined, FALSE);
}

static LtnPlace here(Lexer *lexer) {
  while (lexer->breaks_passed < lexer->breaks->len &&
         g_array_index(lexer->breaks, guint, lexer->breaks_passed) <= lexer->at - lexer->start) {
    lexer->breaks_passed++;
    lexer->place.line++;
  }
  return lexer->place;
}

static void keep_note(Lexer *lexer, const char *text, const char *end) {
  text += strspn(text, " \t");
  if (*text != '=' || lexer->tokens->len == 0)
    return;
  LtnToken *last = ltn_tokens_first(lexer->tokens) + lexer->tokens->len - 1;
  if (!last->note && last->line == here(lexer).line)
    last->note = g_string_chunk_insert_len(lexer->strings, text + 1, end - text - 1);
}

/* Text pasted from a web page has no-break spaces, and joined files have byte-order marks. */
static gsize space_length(const char *at) {
  if (g_ascii_isspace(*at) || *at == '\v')
    return 1;
  if ((guchar)*at < 0x80)
    return 0;
  gunichar character = g_utf8_get_char(at);
  return g_unichar_isspace(character) || g_unichar_iszerowidth(character)
             ? g_utf8_next_char(at) - at
             : 0;
}

static gboolean skip_space(Lexer *lexer, LtnToken *token, GError **error) {
  for (;; token->spaced = TRUE) {
    const char *at = lexer->at;
    if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
      const char *end = at[1] == '/' ? strchrnul(at, '\n') : strstr(at + 2, "*/");
      if (!end)
        return ltn_fail(error, LTN_ERROR_INVALID, here(lexer), "this comment is never closed");
      keep_note(lexer, at + 2, end);
      lexer->at = at[1] == '/' ? end : end + 2;
    } else if (space_length(at)) {
      token->starts_line |= *at == '\n';
      lexer->at += space_length(at);
    } else {
      return TRUE;
    }
  }
}

static const char *word_end(const char *at) {
  while (g_ascii_isalnum(*at) || *at == '_')
    at++;
  return at;
}

static const char *number_end(const char *at) {
  gboolean hex = at[0] == '0' && g_ascii_tolower(at[1]) == 'x';
  at = word_end(at);
  if (*at == '.')
    at = word_end(at + 1);
  if (!hex && g_ascii_tolower(at[-1]) == 'e' && (*at == '+' || *at == '-'))
    at = word_end(at + 1);
  return at;
}

static const char *mark_end(const char *at) {
  if ((at[0] == '<' || at[0] == '>') && at[1] == at[0] && at[2] == '=')
    return at + 3;
  gboolean doubled = at[1] == at[0] && strchr("+-<>&|^#", at[0]);
  return at + (doubled || (at[1] == '=' && strchr("+-*/%<>=!&|^", at[0])) ? 2 : 1);
}

static LtnTokenKind measure(const char *at, const char **end) {
  if (g_ascii_isdigit(at[0]) || (at[0] == '.' && g_ascii_isdigit(at[1]))) {
    *end = number_end(at);
    return LTN_TOKEN_NUMBER;
  }
  if ((*end = word_end(at)) > at)
    return LTN_TOKEN_WORD;
  if (*at == '"' && *(*end = at + 1 + strcspn(at + 1, "\"\n")) == '"') {
    ++*end;
    return LTN_TOKEN_STRING;
  }
  if (strchr("+-*/%<>=!&|^~?:;,.()[]{}#", *at)) {
    *end = mark_end(at);
    return LTN_TOKEN_MARK;
  }
  *end = g_utf8_next_char(at);
  return LTN_TOKEN_STRAY;
}

static gboolean take_token(Lexer *lexer, LtnToken *token, GError **error) {
  const char *end = NULL;
  char text[LTN_MAX_TOKEN_BYTES + 1];
  token->kind = measure(lexer->at, &end);
  if (end - lexer->at > LTN_MAX_TOKEN_BYTES)
    return ltn_fail(error, LTN_ERROR_LIMIT, here(lexer), "a name or number is longer than %d bytes",
                    LTN_MAX_TOKEN_BYTES);
  if (lexer->tokens->len >= LTN_MAX_SHADER_TOKENS)
    return ltn_fail(error, LTN_ERROR_LIMIT, here(lexer), "the shader has more than %d tokens",
                    LTN_MAX_SHADER_TOKENS);
  *(char *)mempcpy(text, lexer->at, end - lexer->at) = '\0';
  token->text = g_string_chunk_insert_const(lexer->strings, text);
  token->file = lexer->place.file;
  token->line = here(lexer).line;
  g_array_append_val(lexer->tokens, *token);
  lexer->at = end;
  return TRUE;
}

LtnTokens *ltn_tokens_scan(GStringChunk *strings, const char *text, LtnPlace place,
                           GError **error) {
  g_autoptr(LtnTokens) tokens = ltn_tokens_new();
  g_autoptr(GArray) breaks = g_array_new(FALSE, FALSE, sizeof(guint));
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autofree char *joined = join_lines(valid, breaks);
  Lexer lexer = {strings, tokens, joined, joined, breaks, 0, place};
  for (;;) {
    LtnToken token = {.starts_line = tokens->len == 0};
    LtnPlace last = lexer.place;
    if (!skip_space(&lexer, &token, error))
      return NULL;
    if (!*lexer.at) {
      ltn_tokens_finish(tokens, last);
      return g_steal_pointer(&tokens);
    }
    if (!take_token(&lexer, &token, error))
      return NULL;
  }
}

void ltn_tokens_printf(LtnTokens *tokens, GStringChunk *strings, LtnPlace place, const char *format,
                       ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autoptr(LtnTokens) added = ltn_tokens_scan(strings, text, place, NULL);
  for (LtnToken *token = added ? ltn_tokens_first(added) : NULL; token && token->kind; token++) {
    token->host = TRUE;
    g_array_append_val(tokens, *token);
  }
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
