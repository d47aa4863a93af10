/* The lexer always stands at a token or at the end, past any space and comments. */
#include "ltn-lexer.h"

#include "ltn-limits.h"

struct LtnLexer {
  GStringChunk *strings;
  char *start;
  const char *at;
  GArray *breaks; /* For each line break, the offset of what follows it. */
  guint breaks_passed;
  LtnPlace place;
  gboolean starts_line, spaced; /* Of the next token. */
  guint count;                  /* Of those before it. */
  const char *singles[128];     /* The kept text of each token of one character, once seen. */
};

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
      gsize run = 1 + strcspn(text + 1, "\\\r\n");
      g_string_append_len(joined, text, (gssize)run);
      text += run;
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

static LtnPlace here(LtnLexer *lexer) {
  while (lexer->breaks_passed < lexer->breaks->len &&
         g_array_index(lexer->breaks, guint, lexer->breaks_passed) <= lexer->at - lexer->start) {
    lexer->breaks_passed++;
    lexer->place.line++;
  }
  return lexer->place;
}

static void keep_note(LtnLexer *lexer, LtnToken *last, const char *text, const char *end) {
  text += strspn(text, " \t");
  if (*text == '=' && last && !last->note && last->line == here(lexer).line)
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

/* @last is the token before it, or NULL. */
static gboolean skip_space(LtnLexer *lexer, LtnToken *last, GError **error) {
  for (lexer->spaced = FALSE;; lexer->spaced = TRUE) {
    const char *at = lexer->at;
    if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
      const char *end = at[1] == '/' ? strchrnul(at, '\n') : strstr(at + 2, "*/");
      if (!end)
        return ltn_fail(error, LTN_ERROR_INVALID, here(lexer), "this comment is never closed");
      keep_note(lexer, last, at + 2, end);
      lexer->at = at[1] == '/' ? end : end + 2;
    } else if (space_length(at)) {
      lexer->starts_line |= *at == '\n';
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

static const char *keep_text(LtnLexer *lexer, const char *end) {
  /* The text is valid UTF-8, so a character of one byte is ASCII. */
  const char **single = end == lexer->at + 1 ? &lexer->singles[(guchar)*lexer->at] : NULL;
  if (single && *single)
    return *single;
  char text[LTN_MAX_TOKEN_BYTES + 1];
  *(char *)mempcpy(text, lexer->at, end - lexer->at) = '\0';
  const char *kept = g_string_chunk_insert_const(lexer->strings, text);
  if (single)
    *single = kept;
  return kept;
}

static LtnToken *keep_token(LtnLexer *lexer, LtnTokenKind kind, const char *end,
                            LtnTokens *tokens) {
  LtnToken token = {keep_text(lexer, end),
                    lexer->place.file,
                    .line = here(lexer).line,
                    .kind = kind,
                    .starts_line = lexer->starts_line,
                    .spaced = lexer->spaced};
  g_array_append_val(tokens, token);
  return ltn_tokens_first(tokens) + tokens->len - 1;
}

static gboolean read_token(LtnLexer *lexer, LtnTokens *tokens, GError **error) {
  const char *end = NULL;
  LtnTokenKind kind = measure(lexer->at, &end);
  if (end - lexer->at > LTN_MAX_TOKEN_BYTES)
    return ltn_fail(error, LTN_ERROR_LIMIT, here(lexer), "a name or number is longer than %d bytes",
                    LTN_MAX_TOKEN_BYTES);
  if (++lexer->count > LTN_MAX_SHADER_TOKENS)
    return ltn_fail(error, LTN_ERROR_LIMIT, here(lexer), "the shader has more than %d tokens",
                    LTN_MAX_SHADER_TOKENS);
  LtnToken *token = tokens ? keep_token(lexer, kind, end, tokens) : NULL;
  lexer->at = end;
  lexer->starts_line = FALSE;
  return skip_space(lexer, token, error);
}

LtnLexer *ltn_lexer_new(GStringChunk *strings, const char *text, LtnPlace place, GError **error) {
  g_autoptr(LtnLexer) lexer = g_new0(LtnLexer, 1);
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GArray *breaks = g_array_new(FALSE, FALSE, sizeof(guint));
  char *joined = join_lines(valid, breaks);
  *lexer = (LtnLexer){strings, joined, joined, breaks, .place = place, .starts_line = TRUE};
  return skip_space(lexer, NULL, error) ? g_steal_pointer(&lexer) : NULL;
}

void ltn_lexer_free(LtnLexer *lexer) {
  g_array_unref(lexer->breaks);
  g_free(lexer->start);
  g_free(lexer);
}

gboolean ltn_lexer_at_end(const LtnLexer *lexer) {
  return !*lexer->at;
}

gboolean ltn_lexer_at_directive(const LtnLexer *lexer) {
  return lexer->starts_line && lexer->at[0] == '#' && lexer->at[1] != '#';
}

static gboolean line_goes_on(const LtnLexer *lexer) {
  return *lexer->at && !lexer->starts_line;
}

gboolean ltn_lexer_read_text(LtnLexer *lexer, LtnTokens *tokens, GError **error) {
  while (*lexer->at && !ltn_lexer_at_directive(lexer))
    if (!read_token(lexer, tokens, error))
      return FALSE;
  return TRUE;
}

gboolean ltn_lexer_read_directive(LtnLexer *lexer, LtnTokens *tokens, GError **error) {
  return read_token(lexer, tokens, error) &&
         (!line_goes_on(lexer) || read_token(lexer, tokens, error));
}

gboolean ltn_lexer_read_line(LtnLexer *lexer, LtnTokens *tokens, GError **error) {
  while (line_goes_on(lexer))
    if (!read_token(lexer, tokens, error))
      return FALSE;
  return TRUE;
}

LtnTokens *ltn_tokens_scan(GStringChunk *strings, const char *text, LtnPlace place,
                           GError **error) {
  g_autoptr(LtnTokens) tokens = ltn_tokens_new();
  g_autoptr(LtnLexer) lexer = ltn_lexer_new(strings, text, place, error);
  if (!lexer)
    return NULL;
  while (*lexer->at)
    if (!read_token(lexer, tokens, error))
      return NULL;
  ltn_tokens_finish(
      tokens, tokens->len ? ltn_token_place(ltn_tokens_first(tokens) + tokens->len - 1) : place);
  return g_steal_pointer(&tokens);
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
