/* Size formulas, such as "floor($WIDTH / $factor)". */
#include "ltn-expression.h"
#include "ltn-lexer.h"
#include "ltn-shader-private.h"
#include "ltn-text.h"

#include <math.h>

static const char *const sides[] = {"WIDTH", "HEIGHT", "LENGTH", "TURNED"};

enum {
  LENGTH = 2,
  TURNED,
};

typedef struct {
  const LtnShader *shader;
  const LtnSizeScope *scope; /* NULL while only checking. */
  gboolean *used;
} Evaluation;

gboolean ltn_formula_read(LtnShader *shader, JsonNode *object, const char *key, LtnPlace place,
                          LtnTokens **formula, GError **error) {
  JsonNode *node = ltn_json_member(object, key);
  if (!node || *formula || g_strcmp0(ltn_json_string(node), "") == 0)
    return TRUE;
  g_autofree char *text = g_strdup(ltn_json_string(node)) ?: ltn_json_to_string(node);
  *formula = ltn_tokens_scan(shader->strings, text, place, error);
  return *formula != NULL;
}

gboolean ltn_formulas_read(LtnShader *shader, JsonNode *object, LtnPlace place,
                           LtnFormulas *formulas, GError **error) {
  for (guint i = 0; i < (formulas == &shader->size ? G_N_ELEMENTS(sides) : LENGTH); i++)
    if (!ltn_formula_read(shader, object, sides[i], place, &formulas->sides[i], error))
      return FALSE;
  return TRUE;
}

void ltn_formulas_clear(LtnFormulas *formulas) {
  for (guint i = 0; i < G_N_ELEMENTS(sides); i++)
    g_clear_pointer(&formulas->sides[i], g_array_unref);
}

/* Reads ".x" or the like, as its position among the first @count of @parts. */
static gboolean read_part(LtnExpression *expression, const char *const *parts, guint count,
                          guint *part, GError **error) {
  const LtnToken *at = expression->at;
  for (*part = 0; ltn_token_is(at, ".") && *part < count; ++*part) {
    if (g_ascii_strcasecmp(at[1].text, parts[*part]) == 0) {
      expression->at += 2;
      return TRUE;
    }
  }
  return ltn_token_fail(error, at, "$%s is more than one number; write $%s.%s or $%s.%s",
                        at[-1].text, at[-1].text, parts[0], at[-1].text, parts[1]);
}

static gboolean read_param(LtnExpression *expression, guint index, double *value, GError **error) {
  static const char *const parts[] = {"x", "y", "z", "w"};
  const Evaluation *evaluation = expression->data;
  guint size = ltn_unit_param(evaluation->shader->unit, index)->size, part = 0;
  if (size > 1 && !read_part(expression, parts, size, &part, error))
    return FALSE;
  if (evaluation->scope)
    *value = evaluation->scope->values[index].numbers[part];
  else
    evaluation->used[index] = TRUE;
  return TRUE;
}

static gboolean read_input(LtnExpression *expression, guint index, double *value, GError **error) {
  static const char *const parts[] = {"width", "height", "rows", "columns", "length"};
  const LtnSizeScope *scope = ((const Evaluation *)expression->data)->scope;
  guint part = 0;
  if (!read_part(expression, parts, G_N_ELEMENTS(parts), &part, error))
    return FALSE;
  if (!scope)
    return TRUE;
  LtnSize size = scope->inputs[index];
  int length = scope->lengths ? scope->lengths[index] : 0;
  const double values[] = {size.width, size.height, length ?: size.height, length ? 1 : size.width,
                           length ?: (double)size.width * size.height};
  *value = values[part];
  return TRUE;
}

static gboolean refuse_name(const LtnUnit *unit, const LtnToken *name, GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < LENGTH; i++)
    g_ptr_array_add(names, (gpointer)sides[i]);
  for (guint i = 0; i < unit->params->len; i++)
    g_ptr_array_add(names, ltn_unit_param(unit, i)->name);
  for (guint i = 0; i < unit->inputs->len; i++)
    g_ptr_array_add(names, ltn_unit_input(unit, i)->name);
  g_autofree char *hint = ltn_text_suggest(name->text, names);
  return ltn_token_fail(error, name, "there is no $%s%s", name->text, hint);
}

static gboolean read_operand(LtnExpression *expression, double *value, GError **error) {
  if (!ltn_token_is(expression->at, "$") || expression->at[1].kind != LTN_TOKEN_WORD)
    return ltn_expression_literal(expression, value, error);
  const Evaluation *evaluation = expression->data;
  const LtnUnit *unit = evaluation->shader->unit;
  const LtnToken *name = expression->at + 1;
  expression->at += 2;
  *value = NAN;
  if (ltn_word_in(name->text, "WIDTH HEIGHT")) {
    if (evaluation->scope)
      *value =
          name->text[0] == 'W' ? evaluation->scope->size.width : evaluation->scope->size.height;
    return TRUE;
  }
  int index = ltn_unit_find_param(unit, name->text, NULL);
  if (index >= 0 && ltn_unit_param(unit, index)->type != LTN_PARAM_ARRAY)
    return read_param(expression, index, value, error);
  index = ltn_unit_find_input(unit, name->text, NULL);
  return index >= 0 ? read_input(expression, index, value, error) : refuse_name(unit, name, error);
}

static gboolean evaluate_side(Evaluation *evaluation, const LtnTokens *formula, const char *side,
                              double *value, GError **error) {
  const LtnToken *first = ltn_tokens_first(formula);
  LtnExpression expression = {first, FALSE, read_operand, evaluation};
  g_autoptr(GError) cause = NULL;
  if (!ltn_expression_read(&expression, value, &cause) ||
      (expression.at->kind && !ltn_token_expected(expression.at, "an operator", &cause)))
    return ltn_fail(error, cause->code, ltn_token_place(first), "in the formula for %s: %s", side,
                    ltn_error_cause(cause));
  return !evaluation->scope || !isnan(*value) ||
         ltn_token_fail(error, first, "the formula for %s gives no number; does it divide by zero?",
                        side);
}

static gboolean evaluate(Evaluation *evaluation, const LtnFormulas *formulas, double *values,
                         GError **error) {
  for (guint i = 0; i < G_N_ELEMENTS(sides); i++)
    if (formulas->sides[i] &&
        !evaluate_side(evaluation, formulas->sides[i], sides[i], &values[i], error))
      return FALSE;
  return TRUE;
}

static const LtnTokens *reach_of(const LtnShader *shader, guint image) {
  return ((const LtnSlot *)shader->slots->pdata[image])->reach;
}

/* A reach changes no size, so the parameters that it names are not noted. */
static gboolean check_reaches(const LtnShader *shader, GError **error) {
  g_autofree gboolean *used = g_new0(gboolean, shader->unit->params->len);
  double value = 0;
  for (guint i = 0; i < shader->slots->len; i++)
    if (reach_of(shader, i) && !evaluate_side(&(Evaluation){shader, NULL, used},
                                              reach_of(shader, i), "X_REACH", &value, error))
      return FALSE;
  return TRUE;
}

gboolean ltn_formulas_check(LtnShader *shader, GError **error) {
  shader->sizes_use = g_new0(gboolean, shader->unit->params->len);
  Evaluation evaluation = {shader, NULL, shader->sizes_use};
  double values[G_N_ELEMENTS(sides)];
  for (guint i = 0; i < shader->passes->len; i++)
    if (!evaluate(&evaluation, &ltn_shader_pass_entry(shader, i)->size, values, error))
      return FALSE;
  for (guint i = 0; i < shader->demands->len; i++)
    if (!evaluate_side(&evaluation, g_array_index(shader->demands, LtnRequirement, i).formula,
                       "X_REQUIRES", values, error))
      return FALSE;
  return evaluate(&evaluation, &shader->size, values, error) && check_reaches(shader, error);
}

static gboolean refuse_shapes(const LtnUnit *unit, const LtnSizeScope *scope, const char *message,
                              GError **error) {
  g_autoptr(GString) text = g_string_new(message);
  for (guint i = 0; i < ltn_unit_count_wired(unit); i++) {
    g_string_append_printf(text, "%s'%s' is ", i ? ", " : "; in rows and columns, ",
                           ltn_unit_input(unit, i)->name);
    int length = scope->lengths ? scope->lengths[i] : 0;
    g_string_append_printf(text, "%d by %d", length ?: scope->inputs[i].height,
                           length ? 1 : scope->inputs[i].width);
  }
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "%s", text->str);
}

gboolean ltn_shader_check_demands(const LtnShader *shader, const LtnSizeScope *scope,
                                  GError **error) {
  for (guint i = 0; i < shader->demands->len; i++) {
    const LtnRequirement *demand = &g_array_index(shader->demands, LtnRequirement, i);
    double truth = 0;
    if (!evaluate_side(&(Evaluation){shader, scope}, demand->formula, "X_REQUIRES", &truth, error))
      return FALSE;
    if (truth == 0)
      return refuse_shapes(shader->unit, scope, demand->message, error);
  }
  return TRUE;
}

/* 100 * 0.29 falls just short of 29. */
static double whole(double value) {
  return fmax(floor(value + 1e-6), 1);
}

static gboolean find_size(const LtnShader *shader, const LtnFormulas *formulas,
                          const LtnSizeScope *scope, LtnSize *size, GError **error) {
  double values[] = {scope->size.width, scope->size.height, 1, 0};
  if (!evaluate(&(Evaluation){shader, scope}, formulas, values, error))
    return FALSE;
  double width = whole(values[0]), height = whole(values[1]);
  gboolean fits = formulas->sides[LENGTH] ? ltn_size_fold(whole(values[LENGTH]), size, error)
                                          : ltn_size_check(width, height, error);
  if (fits && !formulas->sides[LENGTH])
    *size = (LtnSize){(int)width, (int)height};
  if (!fits)
    ltn_error_locate(error, LTN_IN_FILE(shader->file));
  return fits;
}

gboolean ltn_shader_output_length(const LtnShader *shader, const LtnSizeScope *scope, int *length,
                                  GError **error) {
  LtnTokens *const *formulas = shader->size.sides;
  double values[G_N_ELEMENTS(sides)] = {0};
  if (!evaluate(&(Evaluation){shader, scope}, &shader->size, values, error))
    return FALSE;
  if (formulas[0] || formulas[1] || formulas[LENGTH])
    *length = formulas[LENGTH] ? (int)fmin(whole(values[LENGTH]), G_MAXINT) : 0;
  return TRUE;
}

double ltn_shader_output_rows(const LtnShader *shader, const LtnSizeScope *scope, int rows) {
  LtnTokens *const *formulas = shader->size.sides;
  double values[G_N_ELEMENTS(sides)] = {0, scope->size.height};
  if (!formulas[0] && !formulas[1] && !formulas[LENGTH])
    return rows;
  if (!evaluate(&(Evaluation){shader, scope}, &shader->size, values, NULL))
    return NAN;
  return whole(values[formulas[LENGTH] ? LENGTH : 1]);
}

gboolean ltn_shader_output_aspect(const LtnShader *shader, const LtnSizeScope *scope,
                                  LtnRatio *aspect, GError **error) {
  double values[G_N_ELEMENTS(sides)] = {0};
  if (!evaluate(&(Evaluation){shader, scope}, &shader->size, values, error))
    return FALSE;
  if (values[TURNED] != 0)
    *aspect = (LtnRatio){aspect->den, aspect->num};
  return TRUE;
}

gboolean ltn_shader_output_size(const LtnShader *shader, const LtnSizeScope *scope, LtnSize *size,
                                GError **error) {
  return find_size(shader, &shader->size, scope, size, error);
}

gboolean ltn_shader_pass_size(const LtnShader *shader, guint pass, const LtnSizeScope *scope,
                              LtnSize *size, GError **error) {
  return find_size(shader, &ltn_shader_pass_entry(shader, pass)->size, scope, size, error);
}

/* It counts the pixels of the input or of the node, whichever are larger. */
static LtnReach stated_reach(const LtnShader *shader, const LtnSizeScope *scope, guint image) {
  double pixels = 0;
  if (!reach_of(shader, image))
    return (LtnReach){{NAN, NAN}};
  if (!evaluate_side(&(Evaluation){shader, scope}, reach_of(shader, image), "X_REACH", &pixels,
                     NULL))
    pixels = INFINITY;
  LtnSize input = scope->inputs[image];
  return (LtnReach){{fabs(pixels) / MIN(input.width, scope->size.width),
                     fabs(pixels) / MIN(input.height, scope->size.height)}};
}

LtnReach *ltn_shader_stated_reaches(const LtnShader *shader, const LtnSizeScope *scope) {
  LtnReach *reaches = g_new(LtnReach, shader->slots->len + 1);
  for (guint i = 0; i < shader->slots->len; i++)
    reaches[i] = stated_reach(shader, scope, i);
  for (guint p = 0; p < shader->passes->len; p++) {
    const LtnShaderPass *pass = ltn_shader_pass(shader, p);
    for (guint i = 0; pass->target >= 0 && i < shader->slots->len; i++)
      for (guint axis = 0; pass->reads[i] != LTN_READ_NEVER && axis < 2; axis++)
        reaches[pass->target].parts[axis] =
            fmax(reaches[pass->target].parts[axis], reaches[i].parts[axis]);
  }
  return reaches;
}

gboolean ltn_shader_sizes_use(const LtnShader *shader, guint param) {
  return shader->sizes_use[param];
}
