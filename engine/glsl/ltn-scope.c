/* Looks names up. Functions are kept apart from variables, since lenient drivers let a variable
 * called `length` stand beside calls of length(). */
#include "ltn-scope.h"

#include "ltn-overloads.h"

struct LtnScope {
  LtnModule *module;
  GHashTable *builtins;
  GHashTable *variables; /* And structures. */
  GHashTable *functions; /* By "name/parameters", and the latest by its name alone. */
  GPtrArray *declared;
};

/* Constructors keep a unit from changing what it shares with others. */
static const struct {
  const char *text;
  LtnNameKind kind;
  const char *spelling;
} builtins[] = {
    {"RENDERSIZE", LTN_NAME_SIZE, "ltn_size"},
    {"TIME", LTN_NAME_ALIAS, "ltn_time"},
    {"TIMEDELTA", LTN_NAME_ALIAS, "ltn_delta"},
    {"FRAMEINDEX", LTN_NAME_ALIAS, "ltn_index"},
    {"DATE", LTN_NAME_ALIAS, "ltn_date"},
    {"X_ROUND", LTN_NAME_ALIAS, "ltn_round"},
    {"X_INDEX", LTN_NAME_PLACE, "ltn_own_index"},
    {"X_ROW", LTN_NAME_PLACE, "ltn_own_row"},
    {"X_COLUMN", LTN_NAME_PLACE, "ltn_own_column"},
    {"X_AT", LTN_NAME_READ_ELEMENT, "ltn_element"},
    {"X_CELL", LTN_NAME_READ_CELL, "ltn_cell"},
    {"X_ROWS", LTN_NAME_READ_SHAPE, "x"},
    {"X_COLUMNS", LTN_NAME_READ_SHAPE, "y"},
    {"X_LENGTH", LTN_NAME_READ_SHAPE, "z"},
    {"PASSINDEX", LTN_NAME_PASS},
    {"gl_FragCoord", LTN_NAME_COORD, "vec4(ltn_coord)"},
    {"isf_FragNormCoord", LTN_NAME_NORM, "vec2(ltn_norm)"},
    {"vv_FragNormCoord", LTN_NAME_NORM, "vec2(ltn_norm)"},
    {"gl_TexCoord", LTN_NAME_NORMS, "vec4[1](vec4(ltn_norm, 0.0, 1.0))"},
    {"gl_FragColor", LTN_NAME_OUTPUT},
    {"isf_FragColor", LTN_NAME_OUTPUT},
    {"gl_FragData", LTN_NAME_OUTPUTS},
    {"IMG_THIS_PIXEL", LTN_NAME_READ_THIS, "texture"},
    {"IMG_THIS_NORM_PIXEL", LTN_NAME_READ_THIS, "texture"},
    {"IMG_NORM_PIXEL", LTN_NAME_READ_NORM, "texture"},
    {"IMG_PIXEL", LTN_NAME_READ_PIXEL, "texture"},
    {"IMG_SIZE", LTN_NAME_READ_SIZE},
    {"texture", LTN_NAME_READ_NORM, "texture"},
    {"texture2D", LTN_NAME_READ_NORM, "texture"},
    {"textureCube", LTN_NAME_READ_NORM, "texture"},
    {"texture2DRect", LTN_NAME_READ_PIXEL, "texture"},
    {"textureLod", LTN_NAME_READ_LEVEL, "textureLod"},
    {"texture2DLod", LTN_NAME_READ_LEVEL, "textureLod"},
    {"texture2DLodEXT", LTN_NAME_READ_LEVEL, "textureLod"},
    {"texelFetch", LTN_NAME_READ_TEXEL, "texelFetch"},
    {"textureSize", LTN_NAME_READ_WHOLE_SIZE, "textureSize"},
    {"texture2DProj", LTN_NAME_ALIAS, "textureProj"},
    {"texture2DProjLod", LTN_NAME_ALIAS, "textureProjLod"},
    {"texture2DGradEXT", LTN_NAME_ALIAS, "textureGrad"},
    {"sampler2DRect", LTN_NAME_ALIAS, "sampler2D"},
};

static LtnName *add_name(LtnScope *scope, LtnNameKind kind, const char *text) {
  LtnName *name = g_new0(LtnName, 1);
  *name = (LtnName){kind, text, .id = scope->module->names->len};
  g_ptr_array_add(scope->module->names, name);
  return name;
}

static void add_described(LtnScope *scope, LtnNameKind kind, const char *text, guint index) {
  LtnName *name = add_name(scope, kind, text);
  name->index = index;
  g_hash_table_insert(scope->variables, (gpointer)text, name);
}

LtnScope *ltn_scope_new(LtnModule *module, const LtnShader *shader) {
  LtnScope *scope = g_new0(LtnScope, 1);
  *scope = (LtnScope){
      module, g_hash_table_new(g_str_hash, g_str_equal), g_hash_table_new(g_str_hash, g_str_equal),
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), g_ptr_array_new()};
  for (guint i = 0; i < G_N_ELEMENTS(builtins); i++) {
    LtnName *name = add_name(scope, builtins[i].kind, builtins[i].text);
    name->spelling = builtins[i].spelling;
    name->constant = name->kind == LTN_NAME_PASS;
    g_hash_table_insert(scope->builtins, (gpointer)name->text, name);
  }
  const LtnUnit *unit = ltn_shader_unit(shader);
  for (guint i = 1; i < unit->outputs->len; i++)
    add_described(scope, LTN_NAME_OUTPUT, ltn_unit_output(unit, i)->name, i);
  for (guint i = 0; i < unit->params->len; i++)
    add_described(scope, LTN_NAME_PARAM, ltn_unit_param(unit, i)->name, i);
  for (guint i = 0; i < ltn_shader_count_images(shader); i++)
    add_described(scope, LTN_NAME_IMAGE, ltn_shader_image(shader, i)->name, i);
  return scope;
}

void ltn_scope_free(LtnScope *scope) {
  g_hash_table_unref(scope->builtins);
  g_hash_table_unref(scope->variables);
  g_hash_table_unref(scope->functions);
  g_ptr_array_unref(scope->declared);
  g_free(scope);
}

guint ltn_scope_enter(const LtnScope *scope) {
  return scope->declared->len;
}

void ltn_scope_leave(LtnScope *scope, guint mark) {
  while (scope->declared->len > mark) {
    LtnName *name = g_ptr_array_remove_index(scope->declared, scope->declared->len - 1);
    g_hash_table_insert(scope->variables, (gpointer)name->text, name->shadowed);
  }
}

LtnName *ltn_scope_declare(LtnScope *scope, LtnToken *token, LtnNameKind kind) {
  LtnName *name = add_name(scope, kind, token->text);
  name->host = token->host;
  name->shadowed = g_hash_table_lookup(scope->variables, token->text);
  g_hash_table_insert(scope->variables, (gpointer)token->text, name);
  g_ptr_array_add(scope->declared, name);
  return token->name = name;
}

static LtnName *find_overloads(const LtnScope *scope, const char *text, guint parameters) {
  g_autofree char *key = g_strdup_printf("%s/%u", text, parameters);
  return g_hash_table_lookup(scope->functions, key);
}

LtnName *ltn_scope_declare_function(LtnScope *scope, LtnToken *token, guint parameters) {
  LtnName *name = find_overloads(scope, token->text, parameters);
  if (!name || name->host != token->host) {
    name = add_name(scope, LTN_NAME_FUNCTION, token->text);
    name->host = token->host;
    name->index = parameters;
    name->definitions = g_array_new(FALSE, FALSE, sizeof(LtnDeclarator));
    g_hash_table_insert(scope->functions, g_strdup_printf("%s/%u", token->text, parameters), name);
    g_hash_table_insert(scope->functions, g_strdup(token->text), name);
  }
  return token->name = name;
}

static LtnName *find_callee(const LtnScope *scope, const LtnToken *token, LtnName *builtin) {
  LtnName *name = g_hash_table_lookup(scope->variables, token->text);
  if (name && name->kind == LTN_NAME_STRUCT)
    return name;
  LtnName *any = g_hash_table_lookup(scope->functions, token->text);
  if (!any)
    return builtin;
  if ((name = find_overloads(scope, token->text, ltn_token_count_items(token + 1))))
    return name;
  return builtin || ltn_overloads_exist(token->text) ? builtin : any;
}

LtnName *ltn_scope_resolve(LtnScope *scope, LtnToken *token) {
  LtnName *builtin = g_hash_table_lookup(scope->builtins, token->text);
  if (builtin && token->host)
    return token->name = builtin;
  if (ltn_token_is(token + 1, "("))
    return token->name = find_callee(scope, token, builtin);
  LtnName *name = g_hash_table_lookup(scope->variables, token->text);
  return token->name = name || (builtin && builtin->kind >= LTN_NAME_READ_THIS) ? name : builtin;
}

gboolean ltn_scope_is_builtin(const char *name) {
  for (guint i = 0; i < G_N_ELEMENTS(builtins); i++)
    if (builtins[i].kind < LTN_NAME_READ_THIS && g_str_equal(builtins[i].text, name))
      return TRUE;
  return FALSE;
}
