/* A table of macros, and their expansion. */
#pragma once

#include "ltn-token.h"

typedef struct LtnMacros LtnMacros;

LtnMacros *ltn_macros_new(GStringChunk *strings);
void ltn_macros_free(LtnMacros *macros);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnMacros, ltn_macros_free)

/* @line is what follows #define, finished. A later definition replaces an earlier one. */
gboolean ltn_macros_define(LtnMacros *macros, const LtnToken *line, GError **error);
void ltn_macros_undefine(LtnMacros *macros, const char *name);
gboolean ltn_macros_has(const LtnMacros *macros, const char *name);

/* Appends the expansion of the tokens up to @end. What a macro makes is placed where it is used. */
gboolean ltn_macros_expand(LtnMacros *macros, const LtnToken *first, const LtnToken *end,
                           LtnTokens *output, GError **error);
