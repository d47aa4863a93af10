/* Splits shader text into tokens, all at once or a part at a time. */
#pragma once

#include "ltn-token.h"

/* Splits @text, which starts at @place, into finished tokens. @strings keeps their text. */
LtnTokens *ltn_tokens_scan(GStringChunk *strings, const char *text, LtnPlace place, GError **error);

/* Appends the tokens of the host's own text, all said to be at @place. */
void ltn_tokens_printf(LtnTokens *tokens, GStringChunk *strings, LtnPlace place, const char *format,
                       ...) G_GNUC_PRINTF(4, 5);

typedef struct LtnLexer LtnLexer;

/* Stands before the first token of @text, which it copies. */
LtnLexer *ltn_lexer_new(GStringChunk *strings, const char *text, LtnPlace place, GError **error);
void ltn_lexer_free(LtnLexer *lexer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnLexer, ltn_lexer_free)

gboolean ltn_lexer_at_end(const LtnLexer *lexer);
gboolean ltn_lexer_at_directive(const LtnLexer *lexer);

/* These append what they read to @tokens. If that is NULL they pass over it, in no memory. */

/* All up to the next directive. */
gboolean ltn_lexer_read_text(LtnLexer *lexer, LtnTokens *tokens, GError **error);
/* The # of a directive, and its name if it has one. */
gboolean ltn_lexer_read_directive(LtnLexer *lexer, LtnTokens *tokens, GError **error);
/* The rest of the line. */
gboolean ltn_lexer_read_line(LtnLexer *lexer, LtnTokens *tokens, GError **error);
