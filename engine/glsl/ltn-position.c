/* Evaluates expressions over a few symbols. Whatever it does not know is no position at all. */
#include "ltn-position.h"

#include "ltn-expression.h"
#include "ltn-limits.h"

#include <math.h>

/* Each is followed by its twin for the other axis. */
enum {
  OTHER = 0,
  PIXEL = 2, /* gl_FragCoord */
  NORM = 4,  /* isf_FragNormCoord */
  SIZE = 6,  /* RENDERSIZE */
  TEXEL = 8, /* ivec2(gl_FragCoord) */
  WHOLE_SIZE = 10,
  NUMBER = 12, /* It has no twin. */
  STEP = 14,   /* A number over RENDERSIZE. */
};

typedef struct {
  guint8 symbol;
  /* The most pixels that have been added to a position, or the greatest magnitude of a number. */
  float bound;
} Part;

typedef struct {
  guint8 count; /* Of components; 0 if nothing is known. */
  Part parts[4];
  /* One more than the image that must have the size of the pass for this to hold, or 0. */
  guint image;
} Value;

struct LtnPositions {
  const LtnUse *uses;
  Value *values;
  gboolean *visited;
  int depth;
};

#define UNKNOWN ((Value){0})

static Value evaluate(LtnPositions *positions, const LtnToken *first, const LtnToken *end);

LtnPositions *ltn_positions_new(const LtnModule *module, const LtnUse *uses) {
  LtnPositions *positions = g_new0(LtnPositions, 1);
  *positions =
      (LtnPositions){uses, g_new0(Value, module->names->len), g_new0(gboolean, module->names->len)};
  return positions;
}

void ltn_positions_free(LtnPositions *positions) {
  g_free(positions->values);
  g_free(positions->visited);
  g_free(positions);
}

static Value pair(guint8 symbol, guint image) {
  return (Value){2, {{symbol}, {symbol + 1}}, image};
}

static guint8 kind_of(Part part) {
  return part.symbol & ~1;
}

static gboolean is_offset(Part part) {
  return part.symbol == NUMBER || kind_of(part) == STEP;
}

static gboolean is_zero(Part part) {
  return part.symbol == NUMBER && part.bound == 0;
}

/* What holds of both. */
static Part either(Part a, Part b) {
  if (is_offset(a) && is_offset(b) && (is_zero(a) || is_zero(b)))
    return is_zero(a) ? b : a;
  return (Part){a.symbol == b.symbol ? a.symbol : OTHER, MAX(a.bound, b.bound)};
}

static gboolean share_image(Value *value, Value other) {
  gboolean agree = !value->image || !other.image || value->image == other.image;
  value->image = MAX(value->image, other.image);
  return agree && other.count;
}

static Value argument(LtnPositions *positions, const LtnToken *call, guint index) {
  const LtnToken *at = ltn_token_item(call + 1, index);
  return at ? evaluate(positions, at, ltn_token_item_end(at)) : UNKNOWN;
}

static Value of_parameter(LtnPositions *positions, const LtnName *name) {
  const GPtrArray *calls = positions->uses[name->function->id].calls;
  Value value = UNKNOWN;
  /* Each parameter of each overload looks at every call, so the proof is not tried for many. */
  if (!calls || name->index >= 16 || name->function->definitions->len > 16)
    return UNKNOWN;
  for (guint i = 0; i < calls->len; i++) {
    Value given = argument(positions, calls->pdata[i], name->index);
    if (i == 0)
      value = given;
    if (!share_image(&value, given) || value.count != given.count)
      return UNKNOWN;
    for (guint j = 0; j < value.count; j++)
      value.parts[j] = either(value.parts[j], given.parts[j]);
  }
  return value;
}

/* Whether what stands at @at, up to a bracket, is all that makes @counter rise. */
static gboolean is_increment(const LtnToken *at, const LtnName *counter) {
  if (ltn_token_is(at, "++"))
    return at[1].name == counter && ltn_token_is(at + 2, ")");
  if (at->name != counter)
    return FALSE;
  if (ltn_token_is(at + 1, "++"))
    return ltn_token_is(at + 2, ")");
  return ltn_token_is(at + 1, "+=") && ltn_word_in(at[2].text, "1 1. 1.0 2 2. 2.0") &&
         ltn_token_is(at + 3, ")");
}

/* In the body of `for (int i = a; i < b; i++)`, it lies between a and b. */
static Value of_counter(LtnPositions *positions, const LtnName *name) {
  const LtnToken *test = name->declarator.end + 1;
  if (!name->declarator.value || !ltn_token_is(test - 1, ";") || test->name != name ||
      !ltn_word_in(test[1].text, "< <="))
    return UNKNOWN;
  const LtnToken *end = ltn_token_item_end(test + 2);
  if (!ltn_token_is(end, ";") || !is_increment(end + 1, name))
    return UNKNOWN;
  Value first = evaluate(positions, name->declarator.value, test - 1);
  Value last = evaluate(positions, test + 2, end);
  Part both = either(first.parts[0], last.parts[0]);
  return first.count == 1 && last.count == 1 && both.symbol == NUMBER ? (Value){1, {both}}
                                                                      : UNKNOWN;
}

/* A variable that depends on itself is met again while it is still unknown. */
static Value of_variable(LtnPositions *positions, const LtnName *name) {
  const LtnDeclarator *declarator = &name->declarator;
  guint writes = positions->uses[name->id].writes;
  if (!positions->visited[name->id] && writes <= 1) {
    positions->visited[name->id] = TRUE;
    if (writes == 1)
      positions->values[name->id] = of_counter(positions, name);
    else if (name->function)
      positions->values[name->id] = of_parameter(positions, name);
    else if (declarator->value)
      positions->values[name->id] = evaluate(positions, declarator->value, declarator->end);
  }
  Value value = positions->values[name->id];
  return value.count == ltn_type_count_components(declarator->type->text) ? value : UNKNOWN;
}

static Part convert(Part part, gboolean whole) {
  guint8 kind = kind_of(part), axis = part.symbol & 1;
  if (!whole)
    return kind == WHOLE_SIZE ? (Part){SIZE + axis} : part;
  if (kind == PIXEL || kind == TEXEL)
    return (Part){TEXEL + axis, ceilf(part.bound)};
  if (kind == SIZE || kind == WHOLE_SIZE)
    return (Part){WHOLE_SIZE + axis};
  return kind == NUMBER ? part : (Part){OTHER};
}

/* A scalar stands for a vector of its like. */
static Value spread(Value value, guint count) {
  if (value.count != 1)
    return value;
  while (value.count < count)
    value.parts[value.count++] = value.parts[0];
  return value;
}

static Value construct(LtnPositions *positions, const LtnToken *type) {
  guint count = ltn_type_count_components(type->text);
  const LtnToken *close = type + 1 + type[1].span;
  Value value = UNKNOWN;
  for (const LtnToken *at = type + 2; at < close; at = ltn_token_item_end(at) + 1) {
    Value given = evaluate(positions, at, ltn_token_item_end(at));
    if (!share_image(&value, given))
      return UNKNOWN;
    for (guint i = 0; i < given.count && value.count < count; i++)
      value.parts[value.count++] = convert(given.parts[i], type->text[0] == 'i');
  }
  value = spread(value, count);
  return value.count == count ? value : UNKNOWN;
}

static Value of_call(LtnPositions *positions, const LtnToken *call) {
  if (!call->name)
    return ltn_word_in(call->text, "float vec2 vec3 vec4 int ivec2") ? construct(positions, call)
                                                                     : UNKNOWN;
  int image = ltn_token_image_read(call);
  if (image >= 0 && call->name->kind == LTN_NAME_READ_SIZE)
    return pair(SIZE, image + 1);
  if (image >= 0 && call->name->kind == LTN_NAME_READ_WHOLE_SIZE && call[1].span == 4 &&
      ltn_token_is(call + 4, "0"))
    return pair(WHOLE_SIZE, image + 1);
  return UNKNOWN;
}

static Value of_number(const LtnToken *token) {
  double number = 0;
  gboolean known = ltn_expression_literal(&(LtnExpression){token}, &number, NULL);
  return (Value){1, {{known && number <= LTN_MAX_SIDE ? NUMBER : OTHER, (float)number}}};
}

static Value of_word(LtnPositions *positions, const LtnToken *token) {
  switch (token->name ? token->name->kind : LTN_NAME_ALIAS) {
  case LTN_NAME_COORD:
    return (Value){4, {{PIXEL}, {PIXEL + 1}}};
  case LTN_NAME_NORM:
    return pair(NORM, 0);
  case LTN_NAME_SIZE:
    return pair(SIZE, 0);
  case LTN_NAME_VARIABLE:
    return of_variable(positions, token->name);
  default:
    return token->kind == LTN_TOKEN_NUMBER ? of_number(token) : UNKNOWN;
  }
}

static Value swizzle(Value value, const char *letters, const char *order) {
  Value picked = {.image = value.image};
  for (; *letters; letters++) {
    const char *found = strchr(order, *letters);
    if (!found || (found - order) % 4 >= value.count || picked.count == 4)
      return UNKNOWN;
    picked.parts[picked.count++] = value.parts[(found - order) % 4];
  }
  return picked;
}

static Value read_operand(LtnPositions *positions, const LtnToken **cursor) {
  const LtnToken *at = *cursor;
  Value value;
  if (ltn_token_is(at, "("))
    value = evaluate(positions, at + 1, at + at->span);
  else if (at->kind == LTN_TOKEN_WORD && ltn_token_is(at + 1, "("))
    value = of_call(positions, at++);
  else if (ltn_token_names(at, LTN_NAME_NORMS) && ltn_token_is(at + 1, "["))
    value = (++at)->span == 2 ? (Value){4, {{NORM}, {NORM + 1}}} : UNKNOWN;
  else
    value = of_word(positions, at);
  for (at += ltn_token_opens(at) ? at->span + 1 : 1; value.count;) {
    gboolean indexed = ltn_token_is(at, "[") && at->span == 2 && strlen(at[1].text) == 1;
    if (!indexed && !ltn_token_is(at, "."))
      break;
    value = swizzle(value, at[1].text, indexed ? "0123" : "xyzwrgbastpq");
    at += indexed ? 3 : 2;
  }
  *cursor = at;
  return value;
}

static Value read_signed(LtnPositions *positions, const LtnToken **cursor) {
  gboolean negated = ltn_token_is(*cursor, "-");
  *cursor += negated;
  if (!(*cursor)->kind)
    return UNKNOWN;
  Value value = read_operand(positions, cursor);
  for (guint i = 0; negated && i < value.count; i++)
    value.parts[i] = is_offset(value.parts[i]) ? value.parts[i] : (Part){OTHER};
  return value;
}

static Part divide(Part a, Part b) {
  guint8 axis = b.symbol & 1;
  if (kind_of(convert(b, FALSE)) != SIZE)
    return (Part){OTHER};
  return (Part){a.symbol == PIXEL + axis ? NORM + axis
                : a.symbol == NUMBER     ? STEP + axis
                                         : OTHER,
                a.bound};
}

/* These two are tried both ways round. */
static Part multiply(Part a, Part b) {
  if (kind_of(a) == NORM && convert(b, FALSE).symbol == SIZE + (a.symbol & 1))
    return (Part){PIXEL + (a.symbol & 1), a.bound};
  gboolean scales = is_offset(a) && b.symbol == NUMBER && a.bound * b.bound <= LTN_MAX_SIDE;
  return (Part){scales ? a.symbol : OTHER, scales ? a.bound * b.bound : 0};
}

static Part add(Part a, Part b) {
  guint8 kind = kind_of(a);
  gboolean in_pixels = kind == PIXEL || kind == TEXEL || kind == NUMBER;
  gboolean in_parts = kind == NORM || kind == STEP;
  gboolean fits = in_pixels ? b.symbol == NUMBER
                            : in_parts && (is_zero(b) || b.symbol == STEP + (a.symbol & 1));
  return fits && a.bound + b.bound <= LTN_MAX_SIDE ? (Part){a.symbol, a.bound + b.bound}
                                                   : (Part){OTHER};
}

static Part combine(Part a, char mark, Part b) {
  if (mark == '/')
    return divide(a, b);
  Part (*operate)(Part, Part) = mark == '*' ? multiply : add;
  Part result = operate(a, b);
  return result.symbol != OTHER || (mark == '-' && !is_offset(b)) ? result : operate(b, a);
}

static Value apply(Value a, char mark, Value b) {
  a = spread(a, b.count);
  b = spread(b, a.count);
  if (!share_image(&a, b) || a.count != b.count)
    return UNKNOWN;
  for (guint i = 0; i < a.count; i++)
    a.parts[i] = combine(a.parts[i], mark, b.parts[i]);
  return a;
}

static Value read_product(LtnPositions *positions, const LtnToken **cursor, const LtnToken *end) {
  Value value = read_signed(positions, cursor);
  while (value.count && *cursor + 1 < end && ltn_word_in((*cursor)->text, "* /")) {
    char mark = (*cursor)++->text[0];
    value = apply(value, mark, read_signed(positions, cursor));
  }
  return value;
}

static Value read_sum(LtnPositions *positions, const LtnToken *at, const LtnToken *end) {
  Value value = read_product(positions, &at, end);
  while (value.count && at + 1 < end && ltn_word_in(at->text, "+ -")) {
    char mark = at++->text[0];
    value = apply(value, mark, read_product(positions, &at, end));
  }
  return at == end ? value : UNKNOWN;
}

static Value evaluate(LtnPositions *positions, const LtnToken *first, const LtnToken *end) {
  if (first >= end || positions->depth >= LTN_MAX_SHADER_NESTING)
    return UNKNOWN;
  positions->depth++;
  Value value = read_sum(positions, first, end);
  positions->depth--;
  return value;
}

LtnProof ltn_positions_prove(LtnPositions *positions, const LtnToken *call) {
  const LtnProof nothing = {INFINITY};
  LtnNameKind kind = call->name->kind;
  if (kind == LTN_NAME_READ_THIS)
    return (LtnProof){.stretches = TRUE};
  if (kind == LTN_NAME_READ_ELEMENT || kind == LTN_NAME_READ_CELL)
    return nothing;
  gboolean has_level = kind == LTN_NAME_READ_LEVEL || kind == LTN_NAME_READ_TEXEL;
  const LtnToken *level = call + call[1].span;
  if (ltn_token_count_items(call + 1) != 2U + has_level ||
      (has_level && !(ltn_token_is(level - 1, ",") && ltn_word_in(level->text, "0 0. 0.0 .0"))))
    return nothing;
  Value value = argument(positions, call, 1);
  guint8 wanted = kind == LTN_NAME_READ_PIXEL ? PIXEL : kind == LTN_NAME_READ_TEXEL ? TEXEL : NORM;
  gboolean stretches = wanted == NORM && !value.image;
  if (!share_image(&value, pair(wanted, ltn_token_image_read(call) + 1)) || value.count != 2 ||
      value.parts[0].symbol != wanted || value.parts[1].symbol != wanted + 1)
    return nothing;
  return (LtnProof){MAX(value.parts[0].bound, value.parts[1].bound), stretches};
}

LtnMention ltn_positions_mention(LtnPositions *positions, const LtnToken *first,
                                 const LtnToken *end) {
  Value value = evaluate(positions, first, end);
  Part x = value.parts[0], y = value.parts[1];
  LtnMention mention = {0, kind_of(x) == NORM, end};
  if (value.image || x.bound != 0 || (kind_of(x) != PIXEL && kind_of(x) != NORM))
    return mention;
  if (value.count == 1)
    mention.axes = x.symbol & 1 ? LTN_AXES_Y : LTN_AXES_X;
  else if (value.count == 2 && !(x.symbol & 1) && y.symbol == x.symbol + 1 && y.bound == 0)
    mention.axes = LTN_AXES_BOTH;
  return mention;
}

gboolean ltn_positions_is_size(LtnPositions *positions, const LtnToken *first,
                               const LtnToken *end) {
  Value value = evaluate(positions, first, end);
  return value.count && kind_of(convert(value.parts[0], FALSE)) == SIZE;
}
