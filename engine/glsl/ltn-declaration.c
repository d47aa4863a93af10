/* Finds the parts of declarations. No list of types is needed, for two words in a row can be
 * nothing else. */
#include "ltn-declaration.h"

#include "ltn-limits.h"

/* Older GLSL let the second kind be names. */
static const char qualifiers[] =
    "const in out inout uniform varying attribute highp mediump lowp precision invariant";
static const char newer_qualifiers[] = "flat smooth noperspective centroid sample precise buffer "
                                       "shared readonly writeonly coherent volatile restrict";

static LtnToken *skip_qualifiers(const LtnToken *at) {
  for (;;) {
    if (ltn_token_is(at, "layout") && ltn_token_is(at + 1, "("))
      at += at[1].span + 2;
    else if (ltn_word_in(at->text, qualifiers) ||
             (ltn_word_in(at->text, newer_qualifiers) && at[1].kind == LTN_TOKEN_WORD))
      at++;
    else
      return (LtnToken *)at;
  }
}

static LtnToken *skip_dimensions(const LtnToken *at) {
  while (ltn_token_is(at, "["))
    at += at->span + 1;
  return (LtnToken *)at;
}

gboolean ltn_declaration_starts(const LtnToken *token) {
  const LtnToken *type = skip_qualifiers(token);
  if (type->kind != LTN_TOKEN_WORD)
    return FALSE;
  return type > token || ltn_token_is(type, "struct") ||
         skip_dimensions(type + 1)->kind == LTN_TOKEN_WORD;
}

LtnToken *ltn_declarator_members(const LtnDeclarator *declarator) {
  LtnToken *type = declarator->type;
  if (type->kind != LTN_TOKEN_WORD)
    return NULL;
  LtnToken *open = type + 1 + (ltn_token_is(type, "struct") && type[1].kind == LTN_TOKEN_WORD);
  return ltn_token_is(open, "{") ? open : NULL;
}

static void read_name(LtnDeclarator *declarator, LtnToken *name) {
  declarator->name = name;
  declarator->end = name->kind == LTN_TOKEN_WORD ? skip_dimensions(name + 1) : name;
  declarator->value = NULL;
  if (declarator->end > name && ltn_token_is(declarator->end, "=")) {
    declarator->value = declarator->end + 1;
    declarator->end = ltn_token_item_end(declarator->value);
  }
}

void ltn_declarator_first(LtnDeclarator *declarator, LtnToken *first) {
  LtnToken *type = skip_qualifiers(first);
  *declarator = (LtnDeclarator){first, type, type};
  LtnToken *members = ltn_declarator_members(declarator);
  if (type->kind == LTN_TOKEN_WORD)
    declarator->type_end = skip_dimensions(members ? members + members->span + 1 : type + 1);
  read_name(declarator, declarator->type_end);
}

gboolean ltn_declarator_check(const LtnDeclarator *declarator, GError **error) {
  const LtnToken *members = ltn_declarator_members(declarator);
  return declarator->type_end - declarator->first - (members ? members->span : 0) <=
             LTN_MAX_TYPE_TOKENS ||
         ltn_fail(error, LTN_ERROR_LIMIT, ltn_token_place(declarator->first),
                  "a type and its qualifiers have more than %d tokens", LTN_MAX_TYPE_TOKENS);
}

gboolean ltn_declarator_next(LtnDeclarator *declarator) {
  if (!ltn_token_is(declarator->end, ",") || declarator->end[1].kind != LTN_TOKEN_WORD)
    return FALSE;
  read_name(declarator, declarator->end + 1);
  return TRUE;
}

LtnToken *ltn_declarator_qualifier(const LtnDeclarator *declarator, const char *words) {
  for (LtnToken *at = declarator->first; at < declarator->type; at++)
    if (ltn_word_in(at->text, words))
      return at;
  return NULL;
}

guint ltn_declarator_count_dimensions(const LtnDeclarator *declarator) {
  guint count = 0;
  for (const LtnToken *at = declarator->type_end - 1; ltn_token_is(at, "]"); at += at->span - 1)
    count++;
  for (const LtnToken *at = declarator->name + 1; ltn_token_is(at, "["); at += at->span + 1)
    count++;
  return count;
}

guint ltn_type_count_components(const char *type) {
  if (ltn_word_in(type, "float int uint bool double"))
    return 1;
  type += *type && strchr("iubd", *type);
  return ltn_word_in(type, "vec2 vec3 vec4") ? type[3] - '0' : 0;
}

gboolean ltn_type_is_matrix(const char *type) {
  return ltn_word_in(type + (*type == 'd'), "mat2 mat3 mat4 mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 "
                                            "mat3x4 mat4x2 mat4x3 mat4x4");
}

gboolean ltn_type_is_sampler(const char *type) {
  return g_str_has_prefix(type + (*type == 'i' || *type == 'u'), "sampler");
}
