/* The shape of GLSL's declarations, read from paired tokens, and its basic types. */
#pragma once

#include "ltn-token.h"

/* One declared name, with what it shares with others in its declaration:
 *
 *   const highp vec2[2] a, b[3] = …;
 *   ^first      ^type      ^name  ^value */
typedef struct {
  LtnToken *first;
  LtnToken *type;     /* Where a structure is defined in place, the word `struct`. */
  LtnToken *type_end; /* After the type and its brackets. */
  LtnToken *name;     /* A word, unless nothing is named. */
  LtnToken *value;    /* After the '=', or NULL. */
  LtnToken *end;      /* After all that belongs to the name. For a function, its '('. */
} LtnDeclarator;

/* Whether a declaration, rather than an expression, starts at @token. */
gboolean ltn_declaration_starts(const LtnToken *token);

/* Reads the qualifiers, the type and the first name. */
void ltn_declarator_first(LtnDeclarator *declarator, LtnToken *first);

/* Each name that is declared repeats the work of its type, so the type's length is limited. */
gboolean ltn_declarator_check(const LtnDeclarator *declarator, GError **error);

/* Moves to the name after the comma, if there is one. */
gboolean ltn_declarator_next(LtnDeclarator *declarator);

/* The first of its qualifiers that is among @words, or NULL. */
LtnToken *ltn_declarator_qualifier(const LtnDeclarator *declarator, const char *words);

/* How many pairs of array brackets its type and its name have. */
guint ltn_declarator_count_dimensions(const LtnDeclarator *declarator);

/* The '{' of the structure or block that it defines, or NULL. */
LtnToken *ltn_declarator_members(const LtnDeclarator *declarator);

/* The components of a scalar or vector type, and 0 for any other word. */
guint ltn_type_count_components(const char *type);
gboolean ltn_type_is_matrix(const char *type);
gboolean ltn_type_is_sampler(const char *type);
