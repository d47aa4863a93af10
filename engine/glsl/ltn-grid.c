/* Takes positions apart into sums and products. */
#include "ltn-grid.h"

#include "ltn-limits.h"

enum {
  /* Drivers write the host's code out for each read, and take long to fold it away again. */
  MOST_READS = 32,
  MOST_WEIGHT = 4000,
};

/* What an expression is: constant, or in each component linear in the pixel's place on one axis. */
typedef struct {
  gboolean known;
  LtnAxes axes;    /* 0 if it is constant. */
  gboolean scaled; /* The place is multiplied by something other than a size. */
} Form;

typedef enum {
  UNSEEN,
  VARYING,
  CONSTANT,
} Verdict;

typedef struct {
  const LtnReached *reached;
  Verdict *verdicts; /* By name. */
  GHashTable *mentions;
  int depth;
} Proof;

#define UNKNOWN ((Form){0})

static gboolean is_constant(Proof *proof, const LtnToken *first, const LtnToken *end);
static Form of_sum(Proof *proof, const LtnToken *first, const LtnToken *end);

static gboolean is_given_constants(Proof *proof, const LtnName *parameter) {
  const GPtrArray *calls = proof->reached->uses[parameter->function->id].calls;
  for (guint c = 0; calls && c < calls->len; c++) {
    const LtnToken *call = calls->pdata[c], *at = ltn_token_item(call + 1, parameter->index);
    if (!at || !is_constant(proof, at, ltn_token_item_end(at)))
      return FALSE;
  }
  return calls != NULL;
}

/* A matrix would mix the axes, and a structure may hold one. */
static gboolean is_constant_variable(Proof *proof, const LtnName *name) {
  const LtnDeclarator *declarator = &name->declarator;
  Verdict *verdict = &proof->verdicts[name->id];
  if (*verdict != UNSEEN)
    return *verdict == CONSTANT;
  *verdict = VARYING;
  if (proof->reached->uses[name->id].writes == 0 &&
      ltn_type_count_components(declarator->type->text) > 0 &&
      (name->function
           ? is_given_constants(proof, name)
           : declarator->value && is_constant(proof, declarator->value, declarator->end)))
    *verdict = CONSTANT;
  return *verdict == CONSTANT;
}

static gboolean is_constant_token(Proof *proof, const LtnToken *token) {
  static const char functions[] = "true false abs sign floor ceil round trunc fract mod min max "
                                  "clamp mix step sqrt pow exp exp2 "
                                  "log log2 sin cos radians length normalize dot";
  if (token->kind != LTN_TOKEN_WORD || token->member)
    return !ltn_token_assigns(token);
  if (!token->name)
    return ltn_type_count_components(token->text) > 0 || ltn_word_in(token->text, functions);
  LtnNameKind kind = token->name->kind;
  if (kind == LTN_NAME_READ_SIZE || kind == LTN_NAME_READ_WHOLE_SIZE)
    return ltn_token_image_read(token) >= 0;
  return kind == LTN_NAME_VARIABLE ? is_constant_variable(proof, token->name)
                                   : kind == LTN_NAME_PARAM || kind == LTN_NAME_IMAGE ||
                                         kind == LTN_NAME_SIZE || kind == LTN_NAME_PASS;
}

static gboolean is_constant(Proof *proof, const LtnToken *first, const LtnToken *end) {
  gboolean constant = proof->depth++ < LTN_MAX_SHADER_NESTING;
  for (const LtnToken *at = first; constant && at < end; at++)
    constant = is_constant_token(proof, at);
  proof->depth--;
  return constant;
}

/* After the name or brackets that start at @at, and the calls, indices and members that follow. */
static const LtnToken *operand_end(const LtnToken *at, const LtnToken *end) {
  if (at->kind == LTN_TOKEN_MARK && !ltn_token_is(at, "("))
    return at;
  at += ltn_token_opens(at) ? at->span + 1 : 1;
  while (at < end && (ltn_token_opens(at) || ltn_token_is(at, ".")))
    at += ltn_token_opens(at) ? at->span + 1 : 2;
  return MIN(at, end);
}

static Form of_pair(Proof *proof, const LtnToken *open) {
  const LtnToken *comma = ltn_token_item_end(open + 1), *close = open + open->span;
  Form x = of_sum(proof, open + 1, comma);
  if (comma == close)
    return x.axes == LTN_AXES_BOTH ? x : UNKNOWN;
  Form y = of_sum(proof, comma + 1, close);
  return (Form){x.known && y.known && x.axes == LTN_AXES_X && y.axes == LTN_AXES_Y, LTN_AXES_BOTH,
                x.scaled || y.scaled};
}

static Form of_operand(Proof *proof, const LtnToken *first, const LtnToken *end) {
  if (first == end || is_constant(proof, first, end))
    return (Form){first < end};
  LtnMention mention = ltn_positions_mention(proof->reached->positions, first, end);
  if (mention.axes) {
    g_hash_table_insert(proof->mentions, (gpointer)first, g_memdup2(&mention, sizeof mention));
    return (Form){TRUE, mention.axes};
  }
  if (ltn_token_is(first, "(") && first + first->span + 1 == end)
    return of_sum(proof, first + 1, end - 1);
  gboolean is_pair = !first->name && ltn_token_is(first, "vec2") && ltn_token_is(first + 1, "(") &&
                     first + first[1].span + 2 == end;
  return is_pair ? of_pair(proof, first + 1) : UNKNOWN;
}

static Form of_product(Proof *proof, const LtnToken **cursor, const LtnToken *end) {
  Form product = {TRUE};
  for (gboolean divides = FALSE;; divides = ltn_token_is((*cursor)++, "/")) {
    gboolean negated = *cursor < end && ltn_token_is(*cursor, "-");
    const LtnToken *first = *cursor + negated;
    *cursor = first < end ? operand_end(first, end) : first;
    Form factor = of_operand(proof, first, *cursor);
    if (!factor.known || (factor.axes && (divides || product.axes)))
      return UNKNOWN;
    product.axes |= factor.axes;
    product.scaled |= negated || (factor.axes ? factor.scaled
                                              : !ltn_positions_is_size(proof->reached->positions,
                                                                       first, *cursor));
    if (*cursor == end || !ltn_word_in((*cursor)->text, "* /"))
      return product;
  }
}

static Form of_terms(Proof *proof, const LtnToken *at, const LtnToken *end) {
  Form sum = {TRUE};
  for (gboolean subtracts = FALSE;; subtracts = ltn_token_is(at++, "-")) {
    Form term = of_product(proof, &at, end);
    if (!term.known || (term.axes && sum.axes))
      return UNKNOWN;
    if (term.axes)
      sum = (Form){TRUE, term.axes, term.scaled || subtracts};
    if (at == end || !ltn_word_in(at->text, "+ -"))
      return at == end ? sum : UNKNOWN;
  }
}

static Form of_sum(Proof *proof, const LtnToken *first, const LtnToken *end) {
  Form sum = proof->depth++ < LTN_MAX_SHADER_NESTING ? of_terms(proof, first, end) : UNKNOWN;
  proof->depth--;
  return sum;
}

const LtnToken *ltn_grid_floored(const LtnToken *call) {
  const LtnToken *word = ltn_token_item_end(call + 2) + 1;
  gboolean floored = call->name->kind == LTN_NAME_READ_PIXEL && !word->name &&
                     ltn_token_is(word, "floor") && ltn_token_is(word + 1, "(");
  return floored ? word + 1 : NULL;
}

/* The nearest texel to floor(A) + B is the one at A + floor(B). */
static Form of_floored(Proof *proof, const LtnToken *open, const LtnToken *end) {
  const LtnToken *close = open + open->span;
  Form rest = close + 1 == end                    ? (Form){TRUE}
              : ltn_word_in(close[1].text, "+ -") ? of_sum(proof, close + 2, end)
                                                  : UNKNOWN;
  return rest.known && !rest.axes ? of_sum(proof, open + 1, close) : UNKNOWN;
}

static LtnGrid of_read(Proof *proof, const LtnToken *call, const LtnImage *image) {
  LtnNameKind kind = call->name->kind;
  if (kind > LTN_NAME_READ_PIXEL || image->wrap != LTN_WRAP_CLAMP || image->is_array ||
      ltn_token_count_items(call + 1) != (kind == LTN_NAME_READ_THIS ? 1 : 2))
    return LTN_GRID_NONE;
  g_hash_table_insert(proof->mentions, (gpointer)call, NULL);
  if (kind == LTN_NAME_READ_THIS)
    return LTN_GRID_SHIFTED;
  const LtnToken *open = ltn_grid_floored(call), *end = call + 1 + call[1].span;
  Form form = !open ? of_sum(proof, ltn_token_item_end(call + 2) + 1, end)
              : image->filter == LTN_FILTER_NEAREST ? of_floored(proof, open, end)
                                                    : UNKNOWN;
  if (!form.known || form.axes != LTN_AXES_BOTH)
    return LTN_GRID_NONE;
  return form.scaled ? LTN_GRID_SCALED : LTN_GRID_SHIFTED;
}

static const GPtrArray *calls_around(const LtnReached *reached, const LtnToken *token) {
  for (guint n = 0; n < reached->module->names->len; n++) {
    const LtnName *name = reached->module->names->pdata[n];
    for (guint i = 0; reached->uses[n].calls && i < name->definitions->len; i++) {
      const LtnToken *body =
          ltn_definition_body(&g_array_index(name->definitions, LtnDeclarator, i));
      if (token > body && token < body + body->span)
        return reached->uses[n].calls;
    }
  }
  return NULL;
}

/* Takes one from *budget for each time that @token is written out. */
static void spend(const LtnReached *reached, const LtnToken *token, int depth, int *budget) {
  const GPtrArray *calls = calls_around(reached, token);
  *budget -= depth > LTN_MAX_SHADER_NESTING ? MOST_READS + 1 : !calls;
  for (guint i = 0; calls && *budget >= 0 && i < calls->len; i++)
    spend(reached, calls->pdata[i], depth + 1, budget);
}

static gboolean has_few_reads(const LtnReached *reached) {
  int budget = MOST_READS;
  for (guint i = 0; budget >= 0 && i < reached->reads->len; i++)
    spend(reached, reached->reads->pdata[i], 0, &budget);
  return budget >= 0;
}

GHashTable *ltn_grids_prove(const LtnShader *shader, const LtnReached *reached,
                            LtnShaderPass *pass) {
  if (pass->needs_fragments || pass->weight > MOST_WEIGHT || !has_few_reads(reached))
    return NULL;
  LtnGrid *grids = (LtnGrid *)pass->grids;
  for (guint i = 0; i < ltn_shader_count_images(shader); i++)
    if (pass->reads[i] != LTN_READ_NEVER && !pass->proofs[i].escapes)
      grids[i] = LTN_GRID_SHIFTED;
  g_autofree Verdict *verdicts = g_new0(Verdict, reached->module->names->len);
  Proof proof = {reached, verdicts, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
  for (guint i = 0; i < reached->reads->len; i++) {
    const LtnToken *call = reached->reads->pdata[i];
    int image = ltn_token_image_read(call);
    LtnGrid grid = of_read(&proof, call, ltn_shader_image(shader, image));
    grids[image] = MIN(grids[image], grid);
  }
  return proof.mentions;
}
