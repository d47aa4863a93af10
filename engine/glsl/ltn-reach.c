/* Walks the code that one pass can reach, past the branches that PASSINDEX rules out. */
#include "ltn-expression.h"
#include "ltn-grid.h"
#include "ltn-limits.h"
#include "ltn-shader-private.h"

#include <math.h>

typedef struct {
  guint pass;
  LtnShaderPass *result;
  LtnRead *reads;
  LtnProof *proofs;
  LtnUse *uses;
  guint *weights;         /* Of each function that has been walked. */
  GPtrArray *pixel_reads; /* The tokens that start them. */
  int depth;
  GError **error;
} Reach;

/* The walk over one function's body. */
typedef struct {
  const LtnToken *end;
  const LtnToken *certain; /* A return before this may not be taken. */
  GPtrArray *jumps;        /* The ends and starts of dead code that lies ahead, the nearest last. */
} Walk;

static gboolean walk_range(Reach *reach, const LtnToken *first, const LtnToken *end, guint *weight);

static gboolean is_whole_number(const LtnToken *token) {
  return token->kind == LTN_TOKEN_NUMBER &&
         strspn(token->text, "0123456789") == strlen(token->text) && strlen(token->text) < 8;
}

/* Only integers are known, since a driver's floats may round another way. */
static gboolean read_operand(LtnExpression *expression, double *value, GError **error) {
  const LtnToken *first = expression->at, *at = first + 1;
  if (first->kind != LTN_TOKEN_WORD && first->kind != LTN_TOKEN_NUMBER)
    return FALSE;
  while (ltn_token_opens(at) || (ltn_token_is(at, ".") && at[1].kind == LTN_TOKEN_WORD))
    at += ltn_token_opens(at) ? at->span + 1 : 2;
  const LtnDeclarator *named = ltn_token_names(first, LTN_NAME_VARIABLE) && first->name->constant
                                   ? &first->name->declarator
                                   : NULL;
  gboolean simple = named && named->value && named->end == named->value + 1 &&
                    ltn_word_in(named->type->text, "int bool");
  expression->at = simple ? named->value : first;
  *value = NAN;
  if (at == first + 1 && ltn_token_names(first, LTN_NAME_PASS))
    *value = ((const Reach *)expression->data)->pass;
  else if (at == first + 1 &&
           (is_whole_number(expression->at) || ltn_word_in(expression->at->text, "true false")))
    ltn_expression_literal(expression, value, NULL);
  expression->at = at;
  return TRUE;
}

static double fold(Reach *reach, const LtnToken *open) {
  LtnExpression expression = {open + 1, TRUE, read_operand, reach};
  double value = NAN;
  return ltn_expression_read(&expression, &value, NULL) && expression.at == open + open->span
             ? value
             : NAN;
}

static void mark_first_word(Reach *reach, const LtnToken *at) {
  while (ltn_token_is(at, "("))
    at++;
  if (at->name && at != at->name->declarator.name)
    reach->uses[at->name->id].writes++;
}

/* Marks the variable at the root of what ends at @at, such as a[i].xy. */
static void mark_root(Reach *reach, const LtnToken *at) {
  while (at->member || ltn_token_is(at, "]"))
    at += at->member ? -2 : at->span - 1;
  mark_first_word(reach, ltn_token_is(at, ")") ? at + at->span : at);
}

static void mark_arguments(Reach *reach, const LtnToken *call, guint64 written) {
  const LtnToken *close = call + 1 + call[1].span;
  guint index = 0;
  for (const LtnToken *at = call + 2; written && at < close; at = ltn_token_item_end(at) + 1) {
    if (written >> index & 1)
      mark_first_word(reach, at);
    index += index < 63;
  }
}

static void visit_mark(Reach *reach, const LtnToken *token) {
  if (ltn_token_assigns(token))
    mark_root(reach, token - 1);
  if (ltn_word_in(token->text, "++ --"))
    mark_first_word(reach, token + 1);
}

static void visit_glsl_word(Reach *reach, const LtnToken *token) {
  if (token->member || !ltn_token_is(token + 1, "("))
    return;
  if (g_str_has_prefix(token->text, "dFd") || g_str_has_prefix(token->text, "fwidth") ||
      g_str_has_prefix(token->text, "textureQueryL"))
    reach->result->needs_fragments = TRUE;
  if (ltn_word_in(token->text, "modf frexp uaddCarry usubBorrow umulExtended imulExtended"))
    mark_arguments(reach, token, ~G_GUINT64_CONSTANT(1));
}

static gboolean add_weight(Reach *reach, const LtnToken *token, guint *weight, guint more) {
  *weight += more;
  return *weight <= LTN_MAX_SHADER_WEIGHT ||
         ltn_fail(reach->error, LTN_ERROR_LIMIT, ltn_token_place(token),
                  "with its calls written out, the shader has more than %d tokens",
                  LTN_MAX_SHADER_WEIGHT);
}

/* Without types, any overload may be the one that is called. */
static gboolean walk_function(Reach *reach, const LtnName *function) {
  guint heaviest = 0;
  for (guint i = 0; i < function->definitions->len; i++) {
    const LtnToken *body =
        ltn_definition_body(&g_array_index(function->definitions, LtnDeclarator, i));
    guint weight = 0;
    if (!walk_range(reach, body, body + body->span, &weight))
      return FALSE;
    heaviest = MAX(heaviest, weight);
  }
  reach->weights[function->id] = heaviest;
  return TRUE;
}

static gboolean visit_call(Reach *reach, const LtnToken *call, guint *weight) {
  const LtnName *function = call->name;
  LtnUse *use = &reach->uses[function->id];
  if (reach->depth >= LTN_MAX_SHADER_NESTING)
    return ltn_fail(reach->error, LTN_ERROR_LIMIT, ltn_token_place(call),
                    "calls are nested more than %d deep", LTN_MAX_SHADER_NESTING);
  mark_arguments(reach, call, function->written);
  if (!use->calls) {
    use->calls = g_ptr_array_new();
    reach->depth++;
    if (!walk_function(reach, function))
      return FALSE;
    reach->depth--;
  }
  g_ptr_array_add(use->calls, (gpointer)call);
  return add_weight(reach, call, weight, reach->weights[function->id]);
}

static void visit_read(Reach *reach, const LtnToken *call) {
  if (call->name->kind <= LTN_NAME_READ_PIXEL && ltn_token_count_items(call + 1) > 2)
    reach->result->needs_fragments = TRUE;
  if (call->name->kind < LTN_NAME_READ_SIZE && ltn_token_image_read(call) >= 0)
    g_ptr_array_add(reach->pixel_reads, (gpointer)call);
}

static void visit_escape(Reach *reach, guint image) {
  reach->reads[image] = LTN_READ_ANYWHERE;
  reach->proofs[image] = (LtnProof){INFINITY, .escapes = TRUE};
}

static gboolean visit(Reach *reach, const LtnToken *token, guint *weight) {
  if (token->kind == LTN_TOKEN_MARK)
    visit_mark(reach, token);
  else if (!token->name)
    visit_glsl_word(reach, token);
  else if (token->name->kind == LTN_NAME_FUNCTION)
    return visit_call(reach, token, weight);
  else if (token->name->kind >= LTN_NAME_READ_THIS)
    visit_read(reach, token);
  else if (token->name->kind == LTN_NAME_IMAGE && ltn_token_image_read(token - 2) < 0)
    visit_escape(reach, token->name->index);
  return add_weight(reach, token, weight, 1);
}

static void add_jump(Walk *walk, const LtnToken *from, const LtnToken *to) {
  g_ptr_array_add(walk->jumps, (gpointer)to);
  g_ptr_array_add(walk->jumps, (gpointer)from);
}

static const LtnToken *take_jumps(Walk *walk, const LtnToken *at) {
  while (walk->jumps->len && walk->jumps->pdata[walk->jumps->len - 1] == at) {
    at = walk->jumps->pdata[walk->jumps->len - 2];
    g_ptr_array_set_size(walk->jumps, (int)walk->jumps->len - 2);
  }
  return at;
}

static void follow_if(Reach *reach, Walk *walk, const LtnToken *word) {
  const LtnToken *body = word + 2 + word[1].span, *other = word + word->span;
  const LtnToken *after = ltn_token_is(other, "else") ? other + other->span : other;
  double truth = fold(reach, word + 1);
  if (isnan(truth))
    walk->certain = MAX(walk->certain, after);
  else if (truth == 0)
    add_jump(walk, body, other);
  else if (after > other)
    add_jump(walk, other, after);
}

static void follow_statement(Reach *reach, Walk *walk, const LtnToken *word) {
  if (word->span && ltn_token_is(word, "if")) {
    follow_if(reach, walk, word);
  } else if (word->span) {
    walk->certain = MAX(walk->certain, word + (ltn_token_is(word, "else") ? 0 : word->span));
    reach->result->loops |= ltn_word_in(word->text, "for while do");
  } else if (ltn_token_is(word, "return") && word >= walk->certain) {
    for (walk->end = word; walk->end == word || ltn_token_is(walk->end, ",");)
      walk->end = ltn_token_item_end(walk->end + 1);
  }
}

static gboolean walk_range(Reach *reach, const LtnToken *first, const LtnToken *end,
                           guint *weight) {
  g_autoptr(GPtrArray) jumps = g_ptr_array_new();
  Walk walk = {end, first, jumps};
  for (const LtnToken *at = first; at < walk.end; at = take_jumps(&walk, at + 1)) {
    if (at->kind == LTN_TOKEN_WORD)
      follow_statement(reach, &walk, at);
    if (!visit(reach, at, weight))
      return FALSE;
  }
  return TRUE;
}

static gboolean walk_module(Reach *reach, const LtnModule *module) {
  for (guint i = 0; i < module->globals->len; i++) {
    const LtnDeclarator *global = &((const LtnName *)module->globals->pdata[i])->declarator;
    if (global->value && !walk_range(reach, global->value, global->end, &reach->result->weight))
      return FALSE;
  }
  return walk_function(reach, module->entry) &&
         add_weight(reach, ltn_tokens_first(module->tokens), &reach->result->weight,
                    reach->weights[module->entry->id]);
}

/* A vertex shader may move what is drawn, and then no pixel is the unit's own. */
static void judge_reads(Reach *reach, const LtnShader *shader, const LtnModule *module) {
  g_autoptr(LtnPositions) positions = ltn_positions_new(module, reach->uses);
  for (guint i = 0; i < reach->pixel_reads->len; i++) {
    const LtnToken *call = reach->pixel_reads->pdata[i];
    int image = ltn_token_image_read(call);
    LtnProof *all = &reach->proofs[image];
    if (isinf(all->pixels))
      continue;
    LtnProof one = shader->vertex ? (LtnProof){INFINITY} : ltn_positions_prove(positions, call);
    all->stretches = one.stretches && (all->stretches || reach->reads[image] == LTN_READ_NEVER);
    all->pixels = MAX(all->pixels, one.pixels);
    reach->reads[image] = all->pixels == 0 ? LTN_READ_OWN_PIXEL : LTN_READ_ANYWHERE;
  }
  LtnReached reached = {module, reach->uses, positions, reach->pixel_reads};
  ltn_shader_pass_entry(shader, reach->pass)->mentions =
      ltn_grids_prove(shader, &reached, reach->result);
}

static gboolean analyze_module(LtnShader *shader, guint pass, const LtnModule *module,
                               GError **error) {
  LtnShaderPass *result = &ltn_shader_pass_entry(shader, pass)->pass;
  g_autofree LtnUse *uses = g_new0(LtnUse, module->names->len);
  g_autofree guint *weights = g_new0(guint, module->names->len);
  g_autoptr(GPtrArray) pixel_reads = g_ptr_array_new();
  Reach reach = {pass,
                 result,
                 (LtnRead *)result->reads,
                 (LtnProof *)result->proofs,
                 uses,
                 weights,
                 pixel_reads,
                 0,
                 error};
  gboolean walked = walk_module(&reach, module);
  if (walked)
    judge_reads(&reach, shader, module);
  for (guint i = 0; i < module->names->len; i++)
    g_clear_pointer(&uses[i].calls, g_ptr_array_unref);
  return walked;
}

gboolean ltn_reach_analyze(LtnShader *shader, guint pass, GError **error) {
  LtnShaderPass *result = &ltn_shader_pass_entry(shader, pass)->pass;
  result->reads = g_new0(LtnRead, shader->slots->len + 1);
  result->proofs = g_new0(LtnProof, shader->slots->len + 1);
  result->grids = g_new0(LtnGrid, shader->slots->len + 1);
  result->needs_fragments = shader->vertex != NULL;
  return analyze_module(shader, pass, shader->fragment, error) &&
         (!shader->vertex || analyze_module(shader, pass, shader->vertex, error));
}
