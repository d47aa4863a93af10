/* Renaming a user's overload hides the forms that GLSL has, so they are defined again beside it. */
#include "ltn-overloads.h"

/* A form is its result and its parameters. F, I and B are any one size of float, int and bool, f
 * and i are scalars, v is a vec3, and M is a square matrix. */
static const struct {
  const char *names;
  const char *forms;
} families[] = {
    {"radians degrees sin cos tan asin acos sinh cosh tanh asinh acosh atanh exp log exp2 log2 "
     "sqrt inversesqrt floor trunc round roundEven ceil fract normalize",
     "FF"},
    {"abs sign", "FF II"},
    {"atan", "FF FFF"},
    {"pow reflect", "FFF"},
    {"mod", "FFF FFf"},
    {"min max", "FFF FFf III IIi"},
    {"clamp", "FFFF FFff IIII IIii"},
    {"mix", "FFFF FFFf FFFB"},
    {"step", "FFF FfF"},
    {"smoothstep", "FFFF FffF"},
    {"length", "fF"},
    {"distance dot", "fFF"},
    {"cross", "vvv"},
    {"faceforward", "FFFF"},
    {"refract", "FFFf"},
    {"isnan isinf", "BF"},
    {"transpose inverse", "MM"},
    {"determinant", "fM"},
};

static const char *find_forms(const char *name) {
  for (guint i = 0; i < G_N_ELEMENTS(families); i++)
    if (ltn_word_in(name, families[i].names))
      return families[i].forms;
  return NULL;
}

gboolean ltn_overloads_exist(const char *name) {
  return find_forms(name) != NULL;
}

static const char *type_of(char letter, guint size) {
  static const char letters[] = "FIBMfiv";
  static const char *const types[][4] = {
      {"float", "vec2", "vec3", "vec4"},    {"int", "ivec2", "ivec3", "ivec4"},
      {"bool", "bvec2", "bvec3", "bvec4"},  {"mat2", "mat2", "mat3", "mat4"},
      {"float", "float", "float", "float"}, {"int", "int", "int", "int"},
      {"vec3", "vec3", "vec3", "vec3"},
  };
  return types[strchr(letters, letter) - letters][size];
}

static void add_parameter(GString *signature, const char *type, guint index) {
  g_string_append_printf(signature, "%s%s p%u", index ? ", " : "", type, index);
}

static char *signature_of(const LtnDeclarator *definition, guint count) {
  GString *signature = g_string_new(NULL);
  LtnDeclarator parameter = *definition;
  for (guint i = 0; i < count; i++) {
    ltn_declarator_first(&parameter, parameter.end + 1);
    add_parameter(signature, parameter.type->text, i);
  }
  return g_string_free(signature, FALSE);
}

static void write_form(LtnCode *code, const LtnName *function, const char *alias, const char *form,
                       guint size, GHashTable *defined) {
  static const char *const arguments[] = {"", "p0", "p0, p1", "p0, p1, p2"};
  GString *signature = g_string_new(NULL);
  for (guint i = 0; i < function->index; i++)
    add_parameter(signature, type_of(form[i + 1], size), i);
  char *parameters = g_string_free(signature, FALSE);
  if (g_hash_table_add(defined, parameters))
    ltn_code_printf(code, "%s %s(%s) { return %s(%s); }\n", type_of(form[0], size), alias,
                    parameters, function->text, arguments[function->index]);
}

void ltn_overloads_write(LtnCode *code, const LtnName *function, const char *alias) {
  const char *all = find_forms(function->text);
  if (!all)
    return;
  g_autoptr(GHashTable) defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < function->definitions->len; i++)
    g_hash_table_add(defined, signature_of(&g_array_index(function->definitions, LtnDeclarator, i),
                                           function->index));
  g_auto(GStrv) forms = g_strsplit(all, " ", -1);
  for (char **form = forms; *form; form++)
    for (guint size = 0; size < 4 && strlen(*form) == function->index + 1; size++)
      write_form(code, function, alias, *form, size, defined);
}
