/* The names that are visible at a point of a module, starting with those of the host. */
#pragma once

#include "ltn-module.h"

typedef struct LtnScope LtnScope;

/* The names that it makes belong to @module. */
LtnScope *ltn_scope_new(LtnModule *module, const LtnShader *shader);
void ltn_scope_free(LtnScope *scope);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnScope, ltn_scope_free)

/* Gives a mark. Leaving forgets what has been declared since. */
guint ltn_scope_enter(const LtnScope *scope);
void ltn_scope_leave(LtnScope *scope, guint mark);

/* Each ties @token to the name that it gives. */
LtnName *ltn_scope_declare(LtnScope *scope, LtnToken *token, LtnNameKind kind);
LtnName *ltn_scope_declare_function(LtnScope *scope, LtnToken *token, guint parameters);
LtnName *ltn_scope_resolve(LtnScope *scope, LtnToken *token);

/* Whether the host gives a variable of this name to every shader. */
gboolean ltn_scope_is_builtin(const char *name);
