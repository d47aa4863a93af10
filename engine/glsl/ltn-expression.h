/* Arithmetic on tokens, with C's operators: for #if, size formulas, defaults and branches that a
 * pass decides. NaN stands for a value that is not known. */
#pragma once

#include "ltn-token.h"

typedef struct LtnExpression LtnExpression;

/* Reads the operand at expression->at and steps past it. */
typedef gboolean (*LtnOperandFunc)(LtnExpression *expression, double *value, GError **error);

struct LtnExpression {
  const LtnToken *at;
  /* Division drops the fraction. Otherwise there are functions, such as floor() and min(). */
  gboolean integers;
  LtnOperandFunc operand;
  gpointer data;
  int depth;
};

/* Reads as much as is an expression, and leaves expression->at after it. */
gboolean ltn_expression_read(LtnExpression *expression, double *value, GError **error);

/* The operands that all expressions have: numbers, true and false. */
gboolean ltn_expression_literal(LtnExpression *expression, double *value, GError **error);
