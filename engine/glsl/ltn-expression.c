/* Evaluates expressions by precedence climbing. */
#include "ltn-expression.h"

#include "ltn-limits.h"
#include "ltn-text.h"

#include <math.h>

/* From the loosest to the tightest. */
static const struct {
  const char *mark;
  int precedence;
} operators[] = {
    {"||", 0}, {"^^", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5},  {"==", 6},
    {"!=", 6}, {"<", 7},  {">", 7},  {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8},
    {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10},
};

static double sign(double x) {
  return (x > 0) - (x < 0);
}

static double modulo(double x, double y) {
  return x - y * floor(x / y);
}

static double clamp(double x, double low, double high) {
  return fmin(fmax(x, low), high);
}

typedef struct {
  const char *name;
  double (*of_one)(double);
  double (*of_two)(double, double);
  double (*of_three)(double, double, double);
} Function;

static const Function functions[] = {
    {"floor", floor},      {"ceil", ceil},     {"round", round},
    {"trunc", trunc},      {"abs", fabs},      {"sign", sign},
    {"sqrt", sqrt},        {"exp", exp},       {"exp2", exp2},
    {"log", log},          {"log2", log2},     {"sin", sin},
    {"cos", cos},          {"tan", tan},       {"min", NULL, fmin},
    {"max", NULL, fmax},   {"pow", NULL, pow}, {"clamp", NULL, NULL, clamp},
    {"mod", NULL, modulo},
};

static gboolean take(LtnExpression *expression, const char *text) {
  gboolean found = ltn_token_is(expression->at, text);
  expression->at += found;
  return found;
}

static gboolean require(LtnExpression *expression, const char *text, GError **error) {
  char quoted[] = {'\'', text[0], '\'', '\0'};
  return take(expression, text) || ltn_token_expected(expression->at, quoted, error);
}

gboolean ltn_expression_literal(LtnExpression *expression, double *value, GError **error) {
  const LtnToken *token = expression->at;
  char *end = NULL;
  if (ltn_word_in(token->text, "true false")) {
    *value = token->text[0] == 't';
  } else if (token->kind == LTN_TOKEN_NUMBER) {
    gboolean octal = expression->integers && !strpbrk(token->text, ".eExX");
    *value =
        octal ? (double)g_ascii_strtoull(token->text, &end, 0) : g_ascii_strtod(token->text, &end);
  }
  if (end ? end[strspn(end, "uUfFlL")] : !ltn_word_in(token->text, "true false"))
    return ltn_token_expected(token, "a number", error);
  expression->at++;
  return TRUE;
}

static const Function *find_function(const LtnToken *name, GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < G_N_ELEMENTS(functions); i++) {
    if (ltn_token_is(name, functions[i].name))
      return &functions[i];
    g_ptr_array_add(names, (gpointer)functions[i].name);
  }
  g_autofree char *hint = ltn_text_suggest(name->text, names);
  ltn_set_error(error, LTN_ERROR_INVALID, ltn_token_place(name), "unknown function '%s'%s",
                name->text, hint);
  return NULL;
}

static gboolean read_call(LtnExpression *expression, double *value, GError **error) {
  const Function *function = find_function(expression->at, error);
  if (!function)
    return FALSE;
  expression->at += 2;
  double x[3] = {0};
  guint count = function->of_one ? 1 : function->of_two ? 2 : 3;
  for (guint i = 0; i < count; i++)
    if (!ltn_expression_read(expression, &x[i], error) ||
        !require(expression, i + 1 < count ? "," : ")", error))
      return FALSE;
  *value = function->of_one   ? function->of_one(x[0])
           : function->of_two ? function->of_two(x[0], x[1])
                              : function->of_three(x[0], x[1], x[2]);
  return TRUE;
}

static gboolean read_primary(LtnExpression *expression, double *value, GError **error) {
  const LtnToken *token = expression->at;
  if (take(expression, "("))
    return ltn_expression_read(expression, value, error) && require(expression, ")", error);
  if (!expression->integers && token->kind == LTN_TOKEN_WORD && ltn_token_is(token + 1, "("))
    return read_call(expression, value, error);
  return expression->operand(expression, value, error);
}

static gboolean read_unary(LtnExpression *expression, double *value, GError **error) {
  const LtnToken *first = expression->at;
  while (ltn_word_in(expression->at->text, "+ - ! ~"))
    expression->at++;
  const LtnToken *mark = expression->at;
  if (!read_primary(expression, value, error))
    return FALSE;
  while (mark > first && !isnan(*value)) {
    char symbol = (--mark)->text[0];
    if (symbol != '+')
      *value = symbol == '!' ? *value == 0 : -*value - (symbol == '~');
  }
  return TRUE;
}

static double apply_bits(const char *mark, double a, double b) {
  if (fabs(a) > G_MAXUINT32 || fabs(b) > G_MAXUINT32)
    return NAN;
  gint64 x = (gint64)a, y = (gint64)b;
  if (mark[1])
    return y < 0 || y > 31 ? NAN : floor(ldexp(a, (int)(mark[0] == '<' ? y : -y)));
  return (double)(mark[0] == '|' ? x | y : mark[0] == '&' ? x & y : x ^ y);
}

static double apply_known(const char *mark, double a, double b, gboolean integers) {
  if (ltn_word_in(mark, "| & ^ << >>"))
    return apply_bits(mark, a, b);
  switch (mark[0]) {
  case '+':
    return a + b;
  case '-':
    return a - b;
  case '*':
    return a * b;
  case '/':
    return b == 0 ? NAN : integers ? trunc(a / b) : a / b;
  case '%':
    return fmod(a, b);
  case '<':
    return mark[1] ? a <= b : a < b;
  case '>':
    return mark[1] ? a >= b : a > b;
  case '^':
    return (a != 0) != (b != 0);
  default:
    return (a == b) == (mark[0] == '=');
  }
}

static double apply(const char *mark, double a, double b, gboolean integers) {
  gboolean unknown = isnan(a) || isnan(b);
  if (g_str_equal(mark, "&&"))
    return a == 0 || b == 0 ? 0 : unknown ? NAN : 1;
  if (g_str_equal(mark, "||"))
    return fabs(a) > 0 || fabs(b) > 0 ? 1 : unknown ? NAN : 0;
  double value = unknown ? NAN : apply_known(mark, a, b, integers);
  /* GLSL's integers would wrap. */
  return integers && fabs(value) > G_MAXINT32 ? NAN : value;
}

static int precedence(const LtnToken *token) {
  for (guint i = 0; token->kind == LTN_TOKEN_MARK && i < G_N_ELEMENTS(operators); i++)
    if (ltn_token_is(token, operators[i].mark))
      return operators[i].precedence;
  return -1;
}

static gboolean read_binary(LtnExpression *expression, int least, double *value, GError **error) {
  if (!read_unary(expression, value, error))
    return FALSE;
  for (int level; (level = precedence(expression->at)) >= least;) {
    const char *mark = expression->at++->text;
    double right = 0;
    if (!read_binary(expression, level + 1, &right, error))
      return FALSE;
    *value = apply(mark, *value, right, expression->integers);
  }
  return TRUE;
}

static gboolean read_choice(LtnExpression *expression, double *value, GError **error) {
  double yes = 0, no = 0;
  if (!ltn_expression_read(expression, &yes, error) || !require(expression, ":", error) ||
      !ltn_expression_read(expression, &no, error))
    return FALSE;
  if (!isnan(*value))
    *value = *value != 0 ? yes : no;
  return TRUE;
}

gboolean ltn_expression_read(LtnExpression *expression, double *value, GError **error) {
  if (expression->depth >= LTN_MAX_SHADER_NESTING)
    return ltn_fail(error, LTN_ERROR_LIMIT, ltn_token_place(expression->at),
                    "an expression is nested more than %d deep", LTN_MAX_SHADER_NESTING);
  expression->depth++;
  gboolean read = read_binary(expression, 0, value, error) &&
                  (!take(expression, "?") || read_choice(expression, value, error));
  expression->depth--;
  return read;
}
