/* Tokens of shader text, each with the file and line that the user wrote it on. */
#pragma once

#include "ltn-error.h"

typedef enum {
  LTN_TOKEN_END,
  LTN_TOKEN_WORD,
  LTN_TOKEN_NUMBER,
  LTN_TOKEN_MARK,
  LTN_TOKEN_STRING, /* With its quotes. */
  LTN_TOKEN_STRAY,  /* A character that GLSL does not have. */
} LtnTokenKind;

typedef struct LtnName LtnName;

typedef struct {
  const char *text;
  const char *file;
  const char *note; /* The rest of a comment after it that starts with "=", or NULL. */
  LtnName *name;    /* What a word means, once it is parsed; NULL for GLSL's own words. */
  int line;
  /* How many tokens ahead its partner is: a bracket's other half (behind, for a closing one), or
   * the token after the statement that an if, else, loop or switch governs. */
  int span;
  guint kind : 3;
  guint starts_line : 1;
  guint spaced : 1;  /* White space comes before it. */
  guint painted : 1; /* It named a macro inside that macro, and is never expanded. */
  guint host : 1;    /* The user did not write it. */
  guint member : 1;  /* It names a member of a structure, or is a swizzle. */
  guint omitted : 1; /* It is not written where it stands. */
} LtnToken;

/* An array of LtnToken. A finished one ends in LTN_TOKEN_END, whose text is "". */
typedef GArray LtnTokens;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnTokens, g_array_unref)

LtnTokens *ltn_tokens_new(void);
LtnToken *ltn_tokens_first(const LtnTokens *tokens);
void ltn_tokens_append(LtnTokens *tokens, const LtnToken *first, const LtnToken *end);
void ltn_tokens_finish(LtnTokens *tokens, LtnPlace place);

/* Pairs the brackets of finished tokens, and refuses what cannot be GLSL. */
gboolean ltn_tokens_pair(LtnTokens *tokens, GError **error);

static inline gboolean ltn_token_is(const LtnToken *token, const char *text) {
  return token->text[0] == text[0] && strcmp(token->text, text) == 0;
}

/* Whether @word is one of @words, which are separated by single spaces. */
gboolean ltn_word_in(const char *word, const char *words);

gboolean ltn_token_opens(const LtnToken *token);
gboolean ltn_token_closes(const LtnToken *token);
LtnPlace ltn_token_place(const LtnToken *token);

/* The first comma, semicolon, closing bracket or end from @token on, outside paired brackets. */
LtnToken *ltn_token_item_end(const LtnToken *token);

/* How many items the paired bracket @open holds. */
guint ltn_token_count_items(const LtnToken *open);

/* The first token of its item @index, or NULL if it has fewer. */
const LtnToken *ltn_token_item(const LtnToken *open, guint index);

/* Whether it is =, or an operator such as += or ++. */
gboolean ltn_token_assigns(const LtnToken *token);

/* Sets an error at @token and is FALSE. */
#define ltn_token_fail(error, token, ...)                                                          \
  ltn_fail(error, LTN_ERROR_INVALID, ltn_token_place(token), __VA_ARGS__)

/* Sets the error "expected @what, found …" and returns FALSE. */
gboolean ltn_token_expected(const LtnToken *token, const char *what, GError **error);
