/* Writes an instance of a shader into a program. Everything that the user declares, locals too,
 * gets a prefix of "ltn", the position and a letter for its kind. So no name can clash with another
 * unit's, the host's or a newer GLSL's, and ltn-code.c can take the prefix off again. */
#include "ltn-overloads.h"
#include "ltn-writer.h"

/* Words that older GLSL left free, as names of members. */
static const char reserved[] =
    "active buffer case centroid coherent common default filter flat half input layout "
    "noperspective output partition patch precise readonly resource restrict sample shared smooth "
    "subroutine superp uint writeonly";

/* Dead code reads this in place of the images that the host does not bind. */
#define NO_IMAGE "ltnNoImage"

/* A double underscore is reserved. */
static char *prefixed(guint position, const char *kind, const char *text) {
  return g_strdup_printf("ltn%u%s%c%s", position, kind, *text == '_' ? 'U' : '_', text);
}

static const char *label_of(const LtnShader *shader, LtnSymbol symbol, guint index) {
  switch (symbol) {
  case LTN_SYMBOL_ENTRY:
    return "main";
  case LTN_SYMBOL_OUTPUT:
    return index ? ltn_unit_output(shader->unit, index)->name : "gl_FragColor";
  case LTN_SYMBOL_PARAM:
    return ltn_unit_param(shader->unit, index)->name;
  default:
    return index < shader->slots->len ? ltn_shader_image(shader, index)->name : "pass";
  }
}

char *ltn_shader_symbol(const LtnInstance *instance, LtnSymbol symbol, guint index) {
  g_autofree char *kind = g_strdup_printf("%c%u", "eopsvzlwr"[symbol], index);
  g_autofree char *label = g_strndup(label_of(instance->shader, symbol, index), 200);
  g_strcanon(label, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_", 'x');
  return prefixed(instance->position, kind, label);
}

const LtnNumberWords *ltn_number_words(LtnNumber number) {
  static const LtnNumberWords words[] = {
      [LTN_NUMBER_FLOAT] = {"vec4", "", ""},
      [LTN_NUMBER_INT] = {"ivec4", "intBitsToFloat", "floatBitsToInt"},
      [LTN_NUMBER_UINT] = {"uvec4", "uintBitsToFloat", "floatBitsToUint"},
  };
  return &words[number];
}

static const char *output_type(const LtnShader *shader, guint output) {
  return ltn_number_words(ltn_unit_output(shader->unit, output)->number)->type;
}

static char *pass_symbol(const LtnInstance *instance, LtnSymbol symbol) {
  return ltn_shader_symbol(instance, symbol, instance->shader->slots->len);
}

static gboolean has_own_size(const LtnInstance *instance) {
  return instance->tiled || instance->constants;
}

char *ltn_spell_pass_size(const LtnInstance *instance) {
  return has_own_size(instance) ? pass_symbol(instance, LTN_SYMBOL_SIZE) : g_strdup("ltn_size");
}

static char *spell_place(const LtnInstance *instance, const char *function) {
  g_autofree char *size = ltn_spell_pass_size(instance);
  g_autofree char *shape = pass_symbol(instance, LTN_SYMBOL_SHAPE);
  return g_strdup_printf("%s(%s, %s)", function, size, shape);
}

char *ltn_spell_name(const LtnWriter *writer, const LtnName *name) {
  const LtnInstance *instance = writer->instance;
  switch (name->kind) {
  case LTN_NAME_VARIABLE:
  case LTN_NAME_STRUCT:
    return prefixed(instance->position, name->host ? "h" : "", name->text);
  case LTN_NAME_FUNCTION:
    return prefixed(instance->position, name->host ? "g" : "f", name->text);
  case LTN_NAME_PARAM:
    return ltn_shader_symbol(instance, LTN_SYMBOL_PARAM, name->index);
  case LTN_NAME_OUTPUT:
    return ltn_shader_symbol(instance, LTN_SYMBOL_OUTPUT, name->index);
  case LTN_NAME_IMAGE:
    return ltn_instance_has_sampler(instance, name->index)
               ? ltn_shader_symbol(instance, LTN_SYMBOL_SAMPLER, name->index)
               : g_strdup(NO_IMAGE);
  case LTN_NAME_PLACE:
    return spell_place(instance, name->spelling);
  case LTN_NAME_SIZE:
    return ltn_spell_pass_size(instance);
  case LTN_NAME_PASS:
    return g_strdup_printf("%u", instance->pass);
  case LTN_NAME_NORM:
    if (instance->shader->vertex)
      return prefixed(instance->position, "n", "isf_FragNormCoord");
    G_GNUC_FALLTHROUGH;
  default:
    return g_strdup(name->spelling);
  }
}

static char *spell(const LtnWriter *writer, const LtnToken *token) {
  if (token->name && !ltn_token_is(token, "struct"))
    return ltn_spell_name(writer, token->name);
  /* The host's names are out of a unit's reach. */
  if (token->member ? ltn_word_in(token->text, reserved) : g_str_has_prefix(token->text, "ltn"))
    return prefixed(0, "m", token->text);
  return g_strdup(token->text);
}

void ltn_put(LtnWriter *writer, const LtnToken *token, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  ltn_code_append_at(writer->code, ltn_token_place(token), writer->instance->position, text);
}

void ltn_put_symbol(LtnWriter *writer, const LtnToken *token, LtnSymbol symbol, guint index) {
  g_autofree char *name = ltn_shader_symbol(writer->instance, symbol, index);
  ltn_put(writer, token, "%s", name);
}

/* The other units of the program must go on, so it only leaves the function. */
static const LtnToken *write_discard(LtnWriter *writer, const LtnToken *token) {
  const LtnDeclarator *function = &token->name->declarator;
  ltn_put(writer, token, "{ ltn%ud_discard = true;", writer->instance->position);
  if (ltn_token_is(function->type, "void")) {
    ltn_put(writer, token, "return; }");
  } else {
    ltn_write_range(writer, function->type, function->type_end);
    ltn_put(writer, token, "ltnAnything; return ltnAnything; }");
  }
  return token + 2;
}

static gboolean is_basic(const LtnToken *type) {
  return !type->name && (ltn_type_count_components(type->text) || ltn_type_is_matrix(type->text));
}

/* An array that takes its length from its value must keep it when the value is moved. */
static void write_length(LtnWriter *writer, const LtnToken *open) {
  const LtnToken *name =
      open[-1].name && open[-1].name->declarator.name == open - 1 ? open - 1 : open + 2;
  const LtnDeclarator *declarator = name->name ? &name->name->declarator : NULL;
  if (declarator && declarator->name == name && declarator->value && declarator->value->omitted &&
      ltn_token_closes(declarator->end - 1))
    ltn_put(writer, open, "%u",
            ltn_token_count_items(declarator->end - 1 + declarator->end[-1].span));
}

static const LtnToken *write_token(LtnWriter *writer, const LtnToken *token) {
  const LtnName *name = token->name;
  const LtnToken *after = ltn_write_probed(writer, token);
  if (after)
    return after;
  if (name && name->kind >= LTN_NAME_READ_THIS)
    return ltn_write_read(writer, token);
  if (name && name->kind == LTN_NAME_OUTPUTS) {
    ltn_put_symbol(writer, token, LTN_SYMBOL_OUTPUT, g_ascii_strtoull(token[2].text, NULL, 10));
    return token + 4;
  }
  if (name && name->kind == LTN_NAME_DISCARD)
    return write_discard(writer, token);
  g_autofree char *text = spell(writer, token);
  ltn_put(writer, token, "%s", text);
  if (ltn_token_is(token, "[") && token->span == 1)
    write_length(writer, token);
  if (name && name->starts_zero && name->declarator.name == token &&
      is_basic(name->declarator.type) && !ltn_declarator_count_dimensions(&name->declarator))
    ltn_put(writer, token, "= %s(0)", name->declarator.type->text);
  return token + 1;
}

void ltn_write_range(LtnWriter *writer, const LtnToken *at, const LtnToken *end) {
  while (at < end)
    at = write_token(writer, at);
}

static void write_code(LtnWriter *writer) {
  for (const LtnToken *at = ltn_tokens_first(writer->module->tokens); at->kind;)
    at = at->omitted ? at + 1 : write_token(writer, at);
}

/* Sets the variable or member @path, which @declarator declares, to zero. */
static void write_zero(LtnWriter *writer, const LtnDeclarator *declarator, const char *path) {
  const LtnToken *type = declarator->type, *token = declarator->name;
  if (!is_basic(type) && !ltn_token_names(type, LTN_NAME_STRUCT))
    return;
  g_autoptr(GString) item = g_string_new(path);
  for (guint i = 0; i < MIN(ltn_declarator_count_dimensions(declarator), 8); i++) {
    ltn_put(writer, token, "for (int i%u = 0; i%u < %s.length(); i%u++)", i, i, item->str, i);
    g_string_append_printf(item, "[i%u]", i);
  }
  if (is_basic(type))
    ltn_put(writer, token, "%s = %s(0);", item->str, type->text);
  else
    ltn_put(writer, token, "ltn%uc_clear(%s);", writer->instance->position, item->str);
}

typedef void (*MemberFunc)(const LtnDeclarator *member, gpointer data);

static void visit_members(const LtnName *structure, MemberFunc func, gpointer data) {
  LtnToken *open = ltn_declarator_members(&structure->declarator);
  LtnDeclarator member;
  for (LtnToken *at = open + 1; at < open + open->span; at = member.end + 1) {
    ltn_declarator_first(&member, at);
    do
      func(&member, data);
    while (ltn_declarator_next(&member));
  }
}

static void want_type(const LtnDeclarator *declarator, gpointer data) {
  if (!declarator->value && ltn_token_names(declarator->type, LTN_NAME_STRUCT))
    ((gboolean *)data)[declarator->type->name->id] = TRUE;
}

static void clear_member(const LtnDeclarator *member, gpointer writer) {
  g_autofree char *name = spell(writer, member->name);
  g_autofree char *path = g_strconcat("value.", name, NULL);
  write_zero(writer, member, path);
}

/* Defines a function that clears each structure that a global needs cleared. */
static void write_clearers(LtnWriter *writer) {
  const GPtrArray *names = writer->module->names, *globals = writer->module->globals;
  g_autofree gboolean *wanted = g_new0(gboolean, names->len);
  for (guint i = 0; i < globals->len; i++)
    want_type(&((const LtnName *)globals->pdata[i])->declarator, wanted);
  for (guint i = names->len; i-- > 0;)
    if (wanted[i])
      visit_members(names->pdata[i], want_type, wanted);
  for (guint i = 0; i < names->len; i++) {
    const LtnName *name = names->pdata[i];
    if (!wanted[i])
      continue;
    g_autofree char *type = ltn_spell_name(writer, name);
    ltn_put(writer, name->declarator.type, "void ltn%uc_clear(out %s value) {",
            writer->instance->position, type);
    visit_members(name, clear_member, writer);
    ltn_put(writer, name->declarator.type, "}");
  }
}

/* A list in braces can only begin a variable. */
static void write_start(LtnWriter *writer, const LtnName *global) {
  const LtnDeclarator *declarator = &global->declarator;
  g_autofree char *name = ltn_spell_name(writer, global);
  if (!declarator->value) {
    write_zero(writer, declarator, name);
  } else if (ltn_token_is(declarator->value, "{") && !ltn_declarator_members(declarator)) {
    ltn_put(writer, declarator->type, "{");
    ltn_write_range(writer, declarator->type, declarator->type_end);
    ltn_put(writer, declarator->name, "list");
    ltn_write_range(writer, declarator->name + 1, declarator->end);
    ltn_put(writer, declarator->end - 1, "; %s = list; }", name);
  } else {
    ltn_put(writer, declarator->name, "%s =", name);
    ltn_write_range(writer, declarator->value, declarator->end);
    ltn_put(writer, declarator->end - 1, ";");
  }
}

static void clear_outputs(LtnWriter *writer) {
  for (guint i = 0; i < writer->instance->shader->unit->outputs->len; i++) {
    g_autofree char *output = ltn_shader_symbol(writer->instance, LTN_SYMBOL_OUTPUT, i);
    ltn_code_printf(writer->code, "%s = %s(0);\n", output,
                    output_type(writer->instance->shader, i));
  }
}

/* The host counts from the corner of its window, and the unit from that of the picture. */
static void enter_picture(LtnWriter *writer) {
  g_autofree char *window = pass_symbol(writer->instance, LTN_SYMBOL_WINDOW);
  g_autofree char *size = ltn_spell_pass_size(writer->instance);
  ltn_code_printf(writer->code,
                  "vec4 ltn_host = vec4(ltn_coord.xy, ltn_norm);\n"
                  "ltn_coord.xy += %s.xy;\n"
                  "ltn_norm = ltn_coord.xy / %s;\n",
                  window, size);
}

static void write_entry(LtnWriter *writer) {
  const LtnModule *module = writer->module;
  guint position = writer->instance->position;
  g_autofree char *entry = ltn_shader_symbol(writer->instance, LTN_SYMBOL_ENTRY, 0);
  g_autofree char *run = ltn_spell_name(writer, module->entry);
  ltn_code_end_line(writer->code);
  ltn_code_printf(writer->code, "void %s() {\n",
                  module->stage == LTN_STAGE_VERTEX ? "main" : entry);
  if (writer->instance->tiled)
    enter_picture(writer);
  clear_outputs(writer);
  if (module->discards)
    ltn_code_printf(writer->code, "ltn%ud_discard = false;\n", position);
  for (guint i = 0; i < module->globals->len; i++)
    write_start(writer, module->globals->pdata[i]);
  ltn_code_end_line(writer->code);
  ltn_code_printf(writer->code, "%s();\n", run);
  if (module->discards) {
    ltn_code_printf(writer->code, "if (ltn%ud_discard) {\n", position);
    clear_outputs(writer);
    ltn_code_printf(writer->code, "}\n");
  }
  if (writer->instance->tiled)
    ltn_code_printf(writer->code, "ltn_coord.xy = ltn_host.xy;\nltn_norm = ltn_host.zw;\n");
  ltn_code_printf(writer->code, "}\n");
}

/* Like a uniform, a constant can neither be assigned to nor give an array its length. */
static void declare(LtnWriter *writer, const char *type, LtnSymbol symbol, guint index) {
  GHashTable *constants = writer->instance->constants;
  g_autofree char *name = ltn_shader_symbol(writer->instance, symbol, index);
  const char *value = constants ? g_hash_table_lookup(constants, name) : NULL;
  const char *bare = value ? type + strlen("uniform ") : NULL;
  if (value)
    ltn_code_printf(writer->code, "%s %s = %s(%s);\n#define %s %s(%s)\n", bare, name, bare, value,
                    name, bare, name);
  else
    ltn_code_printf(writer->code, "%s %s%s;\n", type, name,
                    symbol == LTN_SYMBOL_GRID ? "(vec2 start, vec2 far, vec2 uv)" : "");
}

static const char *type_of(const LtnParam *param) {
  static const char *const types[] = {"uniform float", "uniform vec2", "uniform vec3",
                                      "uniform vec4"};
  if (param->type == LTN_PARAM_BOOL || param->type == LTN_PARAM_EVENT)
    return "uniform bool";
  return param->type == LTN_PARAM_INT ? "uniform int" : types[param->size - 1];
}

static void declare_symbols(LtnWriter *writer) {
  const LtnInstance *instance = writer->instance;
  const LtnShader *shader = instance->shader;
  for (guint i = 0; i < shader->unit->outputs->len; i++)
    declare(writer, output_type(shader, i), LTN_SYMBOL_OUTPUT, i);
  for (guint i = 0; i < shader->unit->params->len; i++)
    if (ltn_unit_param(shader->unit, i)->type != LTN_PARAM_ARRAY)
      declare(writer, type_of(ltn_unit_param(shader->unit, i)), LTN_SYMBOL_PARAM, i);
  for (guint i = 0; shader->has_shapes && i <= shader->slots->len; i++)
    declare(writer, "uniform ivec4", LTN_SYMBOL_SHAPE, i);
  for (guint i = 0; instance->tiled && i <= shader->slots->len; i++)
    declare(writer, "uniform vec4", LTN_SYMBOL_WINDOW, i);
  if (has_own_size(instance))
    declare(writer, "uniform vec2", LTN_SYMBOL_SIZE, shader->slots->len);
  for (guint i = 0; i < shader->slots->len; i++) {
    declare(writer, "uniform vec2", LTN_SYMBOL_SIZE, i);
    if (ltn_instance_has_value(instance, i))
      declare(writer, "vec4", LTN_SYMBOL_VALUE, i);
    else if (ltn_instance_has_sampler(instance, i))
      declare(writer, "uniform sampler2D", LTN_SYMBOL_SAMPLER, i);
    if (ltn_instance_has_grid(instance, i))
      declare(writer, "vec4", LTN_SYMBOL_GRID, i);
  }
  if (writer->module->discards)
    ltn_code_printf(writer->code, "bool ltn%ud_discard;\n", instance->position);
  if (shader->vertex)
    ltn_code_printf(writer->code, "%s vec2 ltn%un_isf_FragNormCoord;\n",
                    writer->module->stage == LTN_STAGE_VERTEX ? "out" : "in", instance->position);
}

/* Without types, only overloading can tell a direction from a position. */
static void write_panorama(LtnWriter *writer) {
  guint position = writer->instance->position;
  ltn_code_printf(writer->code,
                  "vec2 ltn%ut_texture(vec2 p) { return p; }\n"
                  "vec2 ltn%ut_texture(vec3 d) {\n"
                  "  vec2 angles = vec2(atan(d.x, d.z), atan(d.y, length(d.xz)));\n"
                  "  return degrees(angles) / vec2(360.0, 180.0) + 0.5;\n"
                  "}\n",
                  position, position);
}

static void write_overloads(LtnWriter *writer) {
  for (guint i = 0; i < writer->module->names->len; i++) {
    const LtnName *name = writer->module->names->pdata[i];
    if (name->kind != LTN_NAME_FUNCTION)
      continue;
    g_autofree char *alias = ltn_spell_name(writer, name);
    ltn_overloads_write(writer->code, name, alias);
  }
}

void ltn_shader_write(LtnCode *code, LtnStage stage, const LtnInstance *instance) {
  const LtnShader *shader = instance->shader;
  LtnWriter writer = {code, instance,
                      stage == LTN_STAGE_VERTEX ? shader->vertex : shader->fragment};
  g_return_if_fail(writer.module != NULL);
  ltn_code_end_line(code);
  declare_symbols(&writer);
  if (shader->has_panoramas)
    write_panorama(&writer);
  write_overloads(&writer);
  write_code(&writer);
  write_clearers(&writer);
  write_entry(&writer);
}

/* Extensions are only enabled, never required: most that shaders ask for are part of GL 3.3. */
void ltn_shader_write_prelude(LtnCode *code, LtnStage stage, int version,
                              const LtnInstance *instances, guint count) {
  g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
  gboolean has_shapes = FALSE;
  ltn_code_printf(code, "#version %d\n", version);
  for (guint i = 0; i < count; i++) {
    has_shapes |= instances[i].shader->has_shapes;
    const GPtrArray *extensions = instances[i].shader->extensions;
    for (guint j = 0; j < extensions->len; j++)
      if (g_hash_table_add(written, extensions->pdata[j]))
        ltn_code_printf(code, "#extension %s : enable\n", (const char *)extensions->pdata[j]);
  }
  ltn_code_printf(code, "uniform vec2 ltn_size;\n"
                        "uniform float ltn_time, ltn_delta;\n"
                        "uniform int ltn_index, ltn_round;\n"
                        "uniform vec4 ltn_date;\n"
                        "uniform sampler2D " NO_IMAGE ";\n"
                        "vec4 ltn_coord;\n"
                        "vec2 ltn_norm;\n");
  if (has_shapes)
    ltn_write_indexers(code);
}
