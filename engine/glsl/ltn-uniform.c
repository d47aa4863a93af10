/* Uniforms that the code declares. A sampler becomes a port. Any other becomes a global variable of
 * the same name, set from what the host knows or from a new parameter. */
#include "ltn-expression.h"
#include "ltn-lexer.h"
#include "ltn-shader-private.h"

#include <math.h>

/* The names of Shadertoy, glslViewer, GLSL Sandbox and GStreamer. */
static const struct {
  const char *names;
  const char *value;
  guint least, most; /* The components that its type may have. */
} known[] = {
    {"iResolution u_resolution uResolution resolution", "vec3(RENDERSIZE, 1.0)", 2, 3},
    {"iTime iGlobalTime u_time uTime time", "TIME", 1, 1},
    {"iTimeDelta u_delta", "TIMEDELTA", 1, 1},
    {"iFrame u_frame", "FRAMEINDEX", 1, 1},
    {"iDate u_date", "DATE - vec4(0.0, 1.0, 0.0, 0.0)", 4, 4},
    {"width", "RENDERSIZE.x", 1, 1},
    {"height", "RENDERSIZE.y", 1, 1},
    {"u_pixelDensity", "1.0", 1, 1},
};

static char *find_value(const LtnShader *shader, const char *name, guint components) {
  for (guint i = 0; i < G_N_ELEMENTS(known); i++)
    if (ltn_word_in(name, known[i].names) && components >= known[i].least &&
        components <= known[i].most)
      return g_strdup(known[i].value);
  if (components != 2 || !g_str_has_suffix(name, "Resolution"))
    return NULL;
  g_autofree char *image = g_strndup(name, strlen(name) - strlen("Resolution"));
  return ltn_shader_find_slot(shader, image) ? g_strdup_printf("IMG_SIZE(%s)", image) : NULL;
}

void ltn_uniform_define(LtnShader *shader, const LtnDeclarator *declarator, const char *value,
                        LtnTokens *output) {
  LtnPlace place = ltn_token_place(declarator->name);
  ltn_tokens_append(output, declarator->type, declarator->type_end);
  ltn_tokens_append(output, declarator->name, value ? declarator->name + 1 : declarator->end);
  if (value)
    ltn_tokens_printf(output, shader->strings, place, "= %s(%s)", declarator->type->text, value);
  ltn_tokens_printf(output, shader->strings, place, ";");
}

/* Reads "0.5", "vec2(0.5)" or "vec3(1, 0, 0)". What follows is a remark. */
static gboolean read_default(const LtnToken *at, double *numbers, guint size) {
  gboolean listed = ltn_type_count_components(at->text) && ltn_token_is(at + 1, "(");
  LtnExpression expression = {listed ? at + 2 : at, FALSE, ltn_expression_literal};
  double read[4] = {0};
  guint count = 0;
  do {
    expression.at += count > 0;
    if (!ltn_expression_read(&expression, &read[count], NULL) || !isfinite(read[count]))
      return FALSE;
  } while (++count < size && ltn_token_is(expression.at, ","));
  for (guint i = 0; i < size; i++)
    numbers[i] = read[count == 1 ? 0 : i];
  return TRUE;
}

static gboolean find_default(LtnShader *shader, const LtnDeclarator *declarator, const char *note,
                             double *numbers, guint size) {
  if (declarator->value)
    return read_default(declarator->value, numbers, size);
  g_autoptr(LtnTokens) tokens =
      note ? ltn_tokens_scan(shader->strings, note, LTN_NOWHERE, NULL) : NULL;
  return tokens && read_default(ltn_tokens_first(tokens), numbers, size);
}

static LtnParamType choose_type(const char *type, const char *name) {
  guint size = ltn_type_count_components(type);
  if (size == 1)
    return ltn_word_in(type, "float double") ? LTN_PARAM_FLOAT
           : g_str_equal(type, "bool")       ? LTN_PARAM_BOOL
                                             : LTN_PARAM_INT;
  g_autofree char *lower = g_ascii_strdown(name, -1);
  gboolean color = type[0] == 'v' && (strstr(lower, "color") || strstr(lower, "colour"));
  return size == 2 ? LTN_PARAM_POINT : color ? LTN_PARAM_COLOR : LTN_PARAM_VECTOR;
}

static void add_control(LtnShader *shader, const LtnDeclarator *declarator, const double *numbers) {
  const char *type = declarator->type->text, *name = declarator->name->text;
  LtnParam *param = ltn_unit_add_param(shader->unit, name, choose_type(type, name));
  guint size = ltn_type_count_components(type);
  if (param->type == LTN_PARAM_COLOR)
    param->initial.numbers[3] = 1;
  else
    param->size = size;
  for (guint i = 0; i < size; i++)
    param->initial.numbers[i] = param->type == LTN_PARAM_INT
                                    ? trunc(CLAMP(numbers[i], -G_MAXINT, G_MAXINT))
                                : param->type == LTN_PARAM_BOOL ? numbers[i] != 0
                                                                : numbers[i];
}

static gboolean adapt_sampler(LtnShader *shader, const LtnDeclarator *declarator, GError **error) {
  const LtnToken *name = declarator->name;
  if (!ltn_word_in(declarator->type->text, "sampler2D sampler2DRect samplerExternalOES") ||
      ltn_declarator_count_dimensions(declarator) > 0)
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, ltn_token_place(name),
                    "'%s' cannot be a port: only a single sampler2D can", name->text);
  if (ltn_shader_find_slot(shader, name->text))
    return TRUE;
  if (!ltn_shader_check_name(shader, name->text, ltn_token_place(name), error))
    return FALSE;
  ltn_shader_add_slot(shader, name->text);
  return TRUE;
}

gboolean ltn_uniform_adapt(LtnShader *shader, const LtnDeclarator *declarator, const char *note,
                           LtnTokens *output, GError **error) {
  const char *type = declarator->type->text, *name = declarator->name->text;
  if (ltn_type_is_sampler(type))
    return adapt_sampler(shader, declarator, error);
  guint size = ltn_type_count_components(type);
  gboolean is_array = ltn_declarator_count_dimensions(declarator) > 0;
  if (size == 0 || is_array) {
    gboolean identity = ltn_type_is_matrix(type) && !is_array && !declarator->value;
    ltn_uniform_define(shader, declarator, identity ? "1.0" : NULL, output);
    return TRUE;
  }
  double numbers[4] = {0};
  gboolean declared = ltn_unit_find_param(shader->unit, name, NULL) >= 0;
  gboolean has_default = find_default(shader, declarator, note, numbers, size);
  if (declarator->value && !has_default && !declared) {
    ltn_uniform_define(shader, declarator, NULL, output);
    return TRUE;
  }
  g_autofree char *value = declared || has_default ? NULL : find_value(shader, name, size);
  if (!declared && !value) {
    if (!ltn_shader_check_name(shader, name, ltn_token_place(declarator->name), error))
      return FALSE;
    add_control(shader, declarator, numbers);
  }
  ltn_uniform_define(shader, declarator, value ? value : name, output);
  return TRUE;
}
