/* Parses declarations and statements. Expressions are only searched for names: their types are the
 * driver's business. */
#include "ltn-module.h"

#include "ltn-limits.h"
#include "ltn-scope.h"
#include "ltn-text.h"

typedef struct {
  const LtnShader *shader;
  LtnModule *module;
  LtnScope *scope;
  LtnToken *at;
  const LtnDeclarator *function; /* The one being read, or NULL. */
  int depth;
  GError **error;
} Parser;

static gboolean parse_statement(Parser *parser);
static gboolean parse_type(Parser *parser, const LtnDeclarator *declarator);

int ltn_token_image_read(const LtnToken *token) {
  gboolean reads = token->name && token->name->kind >= LTN_NAME_READ_THIS &&
                   ltn_token_names(token + 2, LTN_NAME_IMAGE) &&
                   ltn_token_item_end(token + 3) == token + 3;
  return reads ? (int)token[2].name->index : -1;
}

const LtnToken *ltn_definition_body(const LtnDeclarator *definition) {
  return definition->end + definition->end->span + 1;
}

static void omit(LtnToken *first, const LtnToken *end) {
  for (; first < end; first++)
    first->omitted = TRUE;
}

/* A missing semicolon belongs to the line that lacks it, not to the next one. */
static gboolean require(Parser *parser, const char *text) {
  const LtnToken *found = parser->at;
  if (ltn_token_is(found, text)) {
    parser->at++;
    return TRUE;
  }
  const LtnToken *last = found - (found > ltn_tokens_first(parser->module->tokens));
  if (found->host && !last->host)
    return ltn_token_fail(parser->error, last, "expected '%s' after '%s'", text, last->text);
  return ltn_token_fail(parser->error, last, "expected '%s' before '%s'", text, found->text);
}

static gboolean refuse_image(Parser *parser, const LtnToken *call) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < ltn_shader_count_images(parser->shader); i++)
    g_ptr_array_add(names, ltn_shader_image(parser->shader, i)->name);
  g_autofree char *hint = ltn_text_suggest(call[2].text, names);
  return ltn_token_fail(parser->error, call, "%s needs an image, and '%s' is not one%s", call->text,
                        call[2].text, hint);
}

/* These need an image's shape, which a sampler in a variable has lost. */
static gboolean check_indexing(Parser *parser, LtnToken *call) {
  static const char *const rests[] = {"nothing else", "an index", "a row and a column"};
  const LtnName *image = call[2].kind ? ltn_scope_resolve(parser->scope, call + 2) : NULL;
  if (!image || image->kind != LTN_NAME_IMAGE)
    return refuse_image(parser, call);
  LtnNameKind kind = call->name->kind;
  guint more = kind == LTN_NAME_READ_CELL ? 2 : kind == LTN_NAME_READ_ELEMENT;
  return (ltn_token_item_end(call + 3) == call + 3 &&
          ltn_token_count_items(call + 1) == 1 + more) ||
         ltn_token_fail(parser->error, call, "%s takes an image's name and %s", call->text,
                        rests[more]);
}

/* GLSL's own functions are left to the driver. */
static gboolean check_read(Parser *parser, LtnToken *call) {
  LtnNameKind kind = call->name->kind;
  if (g_str_has_prefix(call->text, "X_"))
    return check_indexing(parser, call);
  if (kind != LTN_NAME_READ_PIXEL && !g_str_has_prefix(call->text, "IMG_"))
    return TRUE;
  const LtnName *image = call[2].kind ? ltn_scope_resolve(parser->scope, call + 2) : NULL;
  if (!image ||
      !(image->kind == LTN_NAME_IMAGE ||
        (image->kind == LTN_NAME_VARIABLE && ltn_type_is_sampler(image->declarator.type->text))))
    return refuse_image(parser, call);
  guint count = ltn_token_count_items(call + 1);
  gboolean alone = kind == LTN_NAME_READ_THIS || kind == LTN_NAME_READ_SIZE;
  if (ltn_token_item_end(call + 3) != call + 3 || (alone ? count != 1 : count < 2 || count > 3))
    return ltn_token_fail(parser->error, call, "%s takes an image's name%s", call->text,
                          alone ? " and nothing else" : " and a position");
  return TRUE;
}

static gboolean check_output(Parser *parser, const LtnToken *token) {
  guint count = ltn_shader_unit(parser->shader)->outputs->len;
  return (ltn_token_is(token + 1, "[") && token[1].span == 2 &&
          g_ascii_string_to_unsigned(token[2].text, 10, 0, count - 1, NULL, NULL)) ||
         ltn_token_fail(parser->error, token,
                        "gl_FragData takes a number below %u; X_OUTPUTS declares more outputs",
                        count);
}

static gboolean resolve(Parser *parser, LtnToken *first, const LtnToken *end) {
  for (LtnToken *at = first; at < end; at++) {
    if (at->kind != LTN_TOKEN_WORD)
      continue;
    at->member = at > first && ltn_token_is(at - 1, ".");
    const LtnName *name = at->member ? NULL : ltn_scope_resolve(parser->scope, at);
    if (name && name->kind >= LTN_NAME_READ_THIS && !check_read(parser, at))
      return FALSE;
    if (name && name->kind == LTN_NAME_OUTPUTS && !check_output(parser, at))
      return FALSE;
  }
  return TRUE;
}

static gboolean ends_operand(const LtnToken *token) {
  return token->kind == LTN_TOKEN_WORD || token->kind == LTN_TOKEN_NUMBER ||
         ltn_token_closes(token);
}

/* Two operands in a row mean a missing semicolon, after which names could be misread. */
static gboolean parse_expression(Parser *parser, const LtnToken *end) {
  LtnToken *first = parser->at;
  for (LtnToken *at = first; at < end; at += ltn_token_opens(at) ? at->span + 1 : 1) {
    parser->at = at;
    if (at > first && ends_operand(at - 1) && ends_operand(at))
      return require(parser, ";");
  }
  parser->at = (LtnToken *)end;
  return resolve(parser, first, end);
}

static gboolean parse_expressions(Parser *parser) {
  LtnToken *end = ltn_token_item_end(parser->at);
  while (ltn_token_is(end, ","))
    end = ltn_token_item_end(end + 1);
  return parse_expression(parser, end);
}

static gboolean parse_members(Parser *parser, LtnToken *open) {
  for (parser->at = open + 1; parser->at < open + open->span;) {
    LtnDeclarator member;
    ltn_declarator_first(&member, parser->at);
    if (member.name->kind != LTN_TOKEN_WORD)
      return ltn_token_expected(member.name, "the name of a member", parser->error);
    if (!parse_type(parser, &member))
      return FALSE;
    do {
      member.name->member = TRUE;
      if (!resolve(parser, member.name + 1, member.end))
        return FALSE;
    } while (ltn_declarator_next(&member));
    parser->at = member.end;
    if (!require(parser, ";"))
      return FALSE;
  }
  return TRUE;
}

static gboolean parse_type(Parser *parser, const LtnDeclarator *declarator) {
  LtnToken *type = declarator->type, *members = ltn_declarator_members(declarator);
  if (!ltn_declarator_check(declarator, parser->error))
    return FALSE;
  for (LtnToken *at = declarator->first; at < type; at++)
    at->omitted |= ltn_word_in(at->text, "highp mediump lowp");
  if (!members)
    return resolve(parser, type, declarator->type_end);
  if (!parse_members(parser, members))
    return FALSE;
  if (members > type + 1) {
    type->name = ltn_scope_declare(parser->scope, type + 1, LTN_NAME_STRUCT);
    type->name->declarator = *declarator;
    type->name->constant = TRUE;
  }
  return resolve(parser, members + members->span + 1, declarator->type_end);
}

static gboolean is_constant(const LtnDeclarator *declarator) {
  for (const LtnToken *at = declarator->value; at && at < declarator->end; at++)
    if (at->name && !at->name->constant &&
        !(ltn_token_is(at + 1, ".") && ltn_token_is(at + 2, "length") && ltn_token_is(at + 3, "(")))
      return FALSE;
  return TRUE;
}

static gboolean parse_variable(Parser *parser, const LtnDeclarator *declarator) {
  LtnToken *value = declarator->value;
  if (!resolve(parser, declarator->name + 1, value ? value : declarator->end))
    return FALSE;
  if (value == declarator->end)
    return ltn_token_expected(value, "a value", parser->error);
  parser->at = value;
  if (value && !parse_expression(parser, declarator->end))
    return FALSE;
  LtnName *name = ltn_scope_declare(parser->scope, declarator->name, LTN_NAME_VARIABLE);
  name->declarator = *declarator;
  name->constant = ltn_declarator_qualifier(declarator, "const") && is_constant(declarator);
  return TRUE;
}

/* Many drivers take `const` to mean only that a variable is not changed. Local variables start at
 * zero, as in WebGL, so that a unit's picture does not depend on what it is fused with. */
static void settle_variables(Parser *parser, LtnDeclarator declarator, gboolean constant) {
  LtnToken *qualifier = ltn_declarator_qualifier(&declarator, "const");
  if (constant || ltn_declarator_qualifier(&declarator, "in out"))
    return;
  if (qualifier)
    qualifier->omitted = TRUE;
  do {
    LtnName *name = declarator.name->name;
    name->constant = FALSE;
    name->starts_zero = parser->function && !declarator.value;
    if (!parser->function)
      g_ptr_array_add(parser->module->globals, name);
    if (!parser->function && declarator.value)
      omit(declarator.value - 1, declarator.end);
  } while (ltn_declarator_next(&declarator));
}

static gboolean parse_variables(Parser *parser, const LtnDeclarator *first) {
  LtnDeclarator declarator = *first;
  gboolean constant = TRUE;
  if (declarator.name->kind == LTN_TOKEN_WORD) {
    do {
      if (!parse_variable(parser, &declarator))
        return FALSE;
      constant &= declarator.name->name->constant;
    } while (ltn_declarator_next(&declarator));
    settle_variables(parser, *first, constant);
  }
  parser->at = declarator.end;
  return TRUE;
}

static gboolean parse_parameter(Parser *parser, LtnName *function, guint index) {
  LtnDeclarator declarator;
  ltn_declarator_first(&declarator, parser->at);
  if (declarator.type->kind != LTN_TOKEN_WORD)
    return ltn_token_expected(declarator.type, "a parameter", parser->error);
  if (!parse_type(parser, &declarator))
    return FALSE;
  LtnToken *out = ltn_declarator_qualifier(&declarator, "out inout");
  if (out)
    function->written |= G_GUINT64_CONSTANT(1) << MIN(index, 63);
  /* Shadertoy's shaders count on a color that starts at zero. */
  if (out && g_str_equal(function->text, "mainImage"))
    out->text = "inout";
  if (declarator.name->kind == LTN_TOKEN_WORD) {
    if (!parse_variable(parser, &declarator))
      return FALSE;
    LtnName *name = declarator.name->name;
    name->constant = FALSE;
    name->declarator.value = NULL;
    name->function = out ? NULL : function;
    name->index = index;
  }
  parser->at = declarator.end;
  return TRUE;
}

static gboolean parse_parameters(Parser *parser, LtnName *function, LtnToken *open) {
  parser->at = open + 1;
  for (guint i = 0; i < function->index; i++)
    if ((i > 0 && !require(parser, ",")) || !parse_parameter(parser, function, i))
      return FALSE;
  parser->at += function->index == 0 && ltn_token_is(parser->at, "void");
  return require(parser, ")");
}

static gboolean parse_function(Parser *parser, const LtnDeclarator *declarator) {
  LtnToken *open = declarator->end;
  if (parser->function && ltn_token_is(ltn_definition_body(declarator), "{"))
    return ltn_token_fail(parser->error, declarator->name,
                          "'%s' is defined inside '%s'; is a '}' missing?", declarator->name->text,
                          parser->function->name->text);
  guint count = open->span == 2 && ltn_token_is(open + 1, "void") ? 0 : ltn_token_count_items(open);
  LtnName *function = ltn_scope_declare_function(parser->scope, declarator->name, count);
  LtnToken *qualifier = ltn_declarator_qualifier(declarator, "const");
  if (qualifier)
    qualifier->omitted = TRUE;
  guint mark = ltn_scope_enter(parser->scope);
  gboolean parsed = parse_parameters(parser, function, open);
  if (parsed && ltn_token_is(parser->at, "{")) {
    g_array_append_val(function->definitions, *declarator);
    parser->function = declarator;
    parsed = parse_statement(parser);
    parser->function = NULL;
  } else if (parsed) {
    parsed = require(parser, ";");
  }
  ltn_scope_leave(parser->scope, mark);
  if (declarator->name->host && ltn_token_is(declarator->name, LTN_ENTRY))
    parser->module->entry = function;
  return parsed;
}

static gboolean parse_declaration(Parser *parser) {
  LtnDeclarator declarator;
  ltn_declarator_first(&declarator, parser->at);
  if (!parse_type(parser, &declarator))
    return FALSE;
  if (declarator.name->kind == LTN_TOKEN_WORD && ltn_token_is(declarator.end, "("))
    return parse_function(parser, &declarator);
  if (!parse_variables(parser, &declarator) || !require(parser, ";"))
    return FALSE;
  if (ltn_declarator_qualifier(&declarator, "precision"))
    omit(declarator.first, parser->at);
  return TRUE;
}

static gboolean parse_simple(Parser *parser) {
  if (ltn_declaration_starts(parser->at))
    return parse_declaration(parser);
  return parse_expressions(parser) && require(parser, ";");
}

static gboolean parse_condition(Parser *parser) {
  if (!ltn_declaration_starts(parser->at))
    return parse_expressions(parser);
  LtnDeclarator declarator;
  ltn_declarator_first(&declarator, parser->at);
  return parse_type(parser, &declarator) && parse_variables(parser, &declarator);
}

static gboolean parse_bracketed(Parser *parser) {
  return require(parser, "(") && parse_condition(parser) && require(parser, ")");
}

static gboolean parse_scoped(Parser *parser) {
  guint mark = ltn_scope_enter(parser->scope);
  gboolean parsed = parse_statement(parser);
  ltn_scope_leave(parser->scope, mark);
  return parsed;
}

/* A chain of else-ifs is a loop here, so that its length does not count as nesting. */
static gboolean parse_if(Parser *parser) {
  g_autoptr(GPtrArray) elses = g_ptr_array_new();
  gboolean more = TRUE;
  while (more && ltn_token_is(parser->at, "if")) {
    LtnToken *word = parser->at++;
    if (!parse_bracketed(parser) || !parse_scoped(parser))
      return FALSE;
    word->span = parser->at - word;
    if ((more = ltn_token_is(parser->at, "else")))
      g_ptr_array_add(elses, parser->at++);
  }
  if (more && !parse_scoped(parser))
    return FALSE;
  for (guint i = 0; i < elses->len; i++) {
    LtnToken *word = elses->pdata[i];
    word->span = parser->at - word;
  }
  return TRUE;
}

static gboolean parse_control(Parser *parser) {
  LtnToken *word = parser->at++;
  guint mark = ltn_scope_enter(parser->scope);
  gboolean parsed;
  if (ltn_token_is(word, "do"))
    parsed = parse_scoped(parser) && require(parser, "while") && parse_bracketed(parser) &&
             require(parser, ";");
  else if (ltn_token_is(word, "for"))
    parsed = require(parser, "(") && parse_simple(parser) && parse_condition(parser) &&
             require(parser, ";") && parse_expressions(parser) && require(parser, ")") &&
             parse_statement(parser);
  else
    parsed = parse_bracketed(parser) && parse_statement(parser);
  ltn_scope_leave(parser->scope, mark);
  word->span = parser->at - word;
  return parsed;
}

static gboolean parse_block(Parser *parser) {
  const LtnToken *close = parser->at + parser->at->span;
  guint mark = ltn_scope_enter(parser->scope);
  for (parser->at++; parser->at < close;)
    if (!parse_statement(parser))
      return FALSE;
  ltn_scope_leave(parser->scope, mark);
  parser->at++;
  return TRUE;
}

static gboolean parse_label(Parser *parser) {
  LtnToken *end = ++parser->at;
  while (!ltn_word_in(end->text, ": ;") && !ltn_token_closes(end))
    end += ltn_token_opens(end) ? end->span + 1 : 1;
  return parse_expression(parser, end) && require(parser, ":");
}

static gboolean parse_jump(Parser *parser) {
  LtnToken *word = parser->at++;
  if (ltn_token_is(word, "discard")) {
    guint mark = ltn_scope_enter(parser->scope);
    ltn_scope_declare(parser->scope, word, LTN_NAME_DISCARD)->declarator = *parser->function;
    ltn_scope_leave(parser->scope, mark);
    parser->module->discards = TRUE;
  }
  return (!ltn_token_is(word, "return") || parse_expressions(parser)) && require(parser, ";");
}

static gboolean parse_any_statement(Parser *parser) {
  const LtnToken *first = parser->at;
  if (ltn_token_is(first, "{"))
    return parse_block(parser);
  if (ltn_token_is(first, "if"))
    return parse_if(parser);
  if (ltn_token_is(first, "else"))
    return ltn_token_fail(parser->error, first, "this 'else' follows no 'if'");
  if (ltn_word_in(first->text, "for while do") ||
      (ltn_token_is(first, "switch") && ltn_token_is(first + 1, "(")))
    return parse_control(parser);
  if ((ltn_token_is(first, "case") && !strchr(first[1].text, '=') &&
       !ltn_token_is(first + 1, ".")) ||
      (ltn_token_is(first, "default") && ltn_token_is(first + 1, ":")))
    return parse_label(parser);
  if (!ltn_word_in(first->text, "return discard break continue"))
    return parse_simple(parser);
  return parse_jump(parser);
}

static gboolean parse_statement(Parser *parser) {
  if (parser->depth >= LTN_MAX_SHADER_NESTING)
    return ltn_fail(parser->error, LTN_ERROR_LIMIT, ltn_token_place(parser->at),
                    "statements are nested more than %d deep", LTN_MAX_SHADER_NESTING);
  parser->depth++;
  gboolean parsed = parse_any_statement(parser);
  parser->depth--;
  return parsed;
}

static gboolean parse_top_level(Parser *parser) {
  while (parser->at->kind) {
    if (ltn_token_is(parser->at, ";"))
      parser->at++->omitted = TRUE;
    else if (!ltn_declaration_starts(parser->at))
      return ltn_token_expected(parser->at, "a declaration", parser->error);
    else if (!parse_declaration(parser))
      return FALSE;
  }
  return TRUE;
}

static void free_name(gpointer data) {
  LtnName *name = data;
  g_clear_pointer(&name->definitions, g_array_unref);
  g_free(name);
}

LtnModule *ltn_module_parse(const LtnShader *shader, LtnStage stage, LtnTokens *tokens,
                            GError **error) {
  g_autoptr(LtnModule) module = g_new0(LtnModule, 1);
  *module =
      (LtnModule){stage, tokens, g_ptr_array_new_with_free_func(free_name), g_ptr_array_new()};
  g_autoptr(LtnScope) scope = ltn_scope_new(module, shader);
  Parser parser = {shader, module, scope, ltn_tokens_first(tokens), .error = error};
  if (!parse_top_level(&parser))
    return NULL;
  if (!module->entry) {
    ltn_token_expected(parser.at, "the end of the last declaration", error);
    return NULL;
  }
  return g_steal_pointer(&module);
}

void ltn_module_free(LtnModule *module) {
  g_array_unref(module->tokens);
  g_ptr_array_unref(module->names);
  g_ptr_array_unref(module->globals);
  g_free(module);
}
