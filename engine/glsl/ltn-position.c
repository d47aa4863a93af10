/* Evaluates expressions over a few symbols. Whatever it does not know is no position at all. */
#include "ltn-position.h"

#include "ltn-limits.h"

/* Each is followed by its twin for the other axis. */
enum {
  OTHER = 0,
  PIXEL = 2, /* gl_FragCoord */
  NORM = 4,  /* isf_FragNormCoord */
  SIZE = 6,  /* RENDERSIZE */
  TEXEL = 8, /* ivec2(gl_FragCoord) */
  WHOLE_SIZE = 10,
};

typedef struct {
  guint8 count; /* Of components; 0 if nothing is known. */
  guint8 parts[4];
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

static Value pair(guint8 part, guint image) {
  return (Value){2, {part, part + 1}, image};
}

static gboolean share_image(Value *value, Value other) {
  gboolean agree = !value->image || !other.image || value->image == other.image;
  value->image = MAX(value->image, other.image);
  return agree && other.count;
}

static Value argument(LtnPositions *positions, const LtnToken *call, guint index) {
  const LtnToken *at = call + 2, *close = call + 1 + call[1].span;
  for (guint i = 0; i < index && at < close; i++)
    at = ltn_token_item_end(at) + 1;
  return at < close ? evaluate(positions, at, ltn_token_item_end(at)) : UNKNOWN;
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
      value.parts[j] = value.parts[j] == given.parts[j] ? value.parts[j] : OTHER;
  }
  return value;
}

/* A variable that depends on itself is met again while it is still unknown. */
static Value of_variable(LtnPositions *positions, const LtnName *name) {
  const LtnDeclarator *declarator = &name->declarator;
  if (!positions->visited[name->id] && !positions->uses[name->id].written) {
    positions->visited[name->id] = TRUE;
    if (name->function)
      positions->values[name->id] = of_parameter(positions, name);
    else if (declarator->value)
      positions->values[name->id] = evaluate(positions, declarator->value, declarator->end);
  }
  Value value = positions->values[name->id];
  return value.count == ltn_type_count_components(declarator->type->text) ? value : UNKNOWN;
}

static guint8 convert(guint8 part, gboolean whole) {
  guint8 kind = part & ~1, axis = part & 1;
  if (!whole)
    return kind == WHOLE_SIZE ? SIZE + axis : part;
  return kind == PIXEL || kind == TEXEL       ? TEXEL + axis
         : kind == SIZE || kind == WHOLE_SIZE ? WHOLE_SIZE + axis
                                              : OTHER;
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

static Value of_word(LtnPositions *positions, const LtnToken *token) {
  switch (token->name ? token->name->kind : LTN_NAME_ALIAS) {
  case LTN_NAME_COORD:
    return (Value){4, {PIXEL, PIXEL + 1}};
  case LTN_NAME_NORM:
    return pair(NORM, 0);
  case LTN_NAME_SIZE:
    return pair(SIZE, 0);
  case LTN_NAME_VARIABLE:
    return of_variable(positions, token->name);
  default:
    return token->kind == LTN_TOKEN_NUMBER ? (Value){1} : UNKNOWN;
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
    value = (++at)->span == 2 ? (Value){4, {NORM, NORM + 1}} : UNKNOWN;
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

static guint8 combine(guint8 a, guint8 b, gboolean divide) {
  for (guint8 axis = 0; axis < 2; axis++) {
    gboolean by_size = convert(b, FALSE) == SIZE + axis;
    if (divide && by_size && a == PIXEL + axis)
      return NORM + axis;
    if (!divide &&
        ((by_size && a == NORM + axis) || (convert(a, FALSE) == SIZE + axis && b == NORM + axis)))
      return PIXEL + axis;
  }
  return OTHER;
}

static Value read_product(LtnPositions *positions, const LtnToken *at, const LtnToken *end) {
  Value value = read_operand(positions, &at);
  while (value.count && at < end) {
    gboolean divide = ltn_token_is(at, "/");
    if (!ltn_word_in(at++->text, "* /") || at == end)
      return UNKNOWN;
    Value other = read_operand(positions, &at);
    if (!share_image(&value, other) || value.count != other.count)
      return UNKNOWN;
    for (guint i = 0; i < value.count; i++)
      value.parts[i] = combine(value.parts[i], other.parts[i], divide);
  }
  return at == end ? value : UNKNOWN;
}

static Value evaluate(LtnPositions *positions, const LtnToken *first, const LtnToken *end) {
  if (first >= end || positions->depth >= LTN_MAX_SHADER_NESTING)
    return UNKNOWN;
  positions->depth++;
  Value value = read_product(positions, first, end);
  positions->depth--;
  return value;
}

gboolean ltn_positions_is_own(LtnPositions *positions, const LtnToken *call) {
  LtnNameKind kind = call->name->kind;
  if (kind == LTN_NAME_READ_THIS)
    return TRUE;
  if (kind == LTN_NAME_READ_ELEMENT || kind == LTN_NAME_READ_CELL)
    return FALSE;
  gboolean has_level = kind == LTN_NAME_READ_LEVEL || kind == LTN_NAME_READ_TEXEL;
  const LtnToken *level = call + call[1].span;
  if (ltn_token_count_items(call + 1) != 2U + has_level ||
      (has_level && !(ltn_token_is(level - 1, ",") && ltn_word_in(level->text, "0 0. 0.0 .0"))))
    return FALSE;
  Value value = argument(positions, call, 1);
  guint8 wanted = kind == LTN_NAME_READ_PIXEL ? PIXEL : kind == LTN_NAME_READ_TEXEL ? TEXEL : NORM;
  return share_image(&value, pair(wanted, ltn_token_image_read(call) + 1)) && value.count == 2 &&
         value.parts[0] == wanted && value.parts[1] == wanted + 1;
}
