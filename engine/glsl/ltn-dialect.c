/* Tells the dialects apart by the function that they define, and turns each into ISF by adding code
 * around it, so that nothing later needs to know them. */
#include "ltn-lexer.h"
#include "ltn-limits.h"
#include "ltn-scope.h"
#include "ltn-shader-private.h"

/* The first that a file defines is its entry. */
typedef enum {
  ENTRY_MAIN,
  ENTRY_SHADERTOY,
  ENTRY_TRANSITION,
  ENTRY_NONE,
} Entry;

static const char *const entries[] = {"main", "mainImage", "transition"};

typedef struct {
  LtnShader *shader;
  LtnStage stage;
  gboolean has_vertex;
  Entry entry;
  LtnPlace place;       /* Of the entry, where the added code is said to be. */
  GHashTable *mentions; /* How often each word occurs. */
  GArray *results;      /* LtnDeclarator: the variables that are declared `out`. */
  LtnTokens *output;
  GError **error;
} Adapter;

typedef gboolean (*VisitFunc)(Adapter *adapter, const LtnDeclarator *first, const LtnToken *end);

static const struct {
  const char *type, *name, *value;
} shadertoy[] = {
    {"vec3", "iResolution", "vec3(RENDERSIZE, 1.0)"},
    {"float", "iTime", "TIME"},
    {"float", "iGlobalTime", "TIME"},
    {"float", "iTimeDelta", "TIMEDELTA"},
    {"float", "iFrameRate", "TIMEDELTA > 0.0 ? 1.0 / TIMEDELTA : 30.0"},
    {"int", "iFrame", "FRAMEINDEX"},
    {"vec4", "iDate", "DATE - vec4(0.0, 1.0, 0.0, 0.0)"},
    {"float", "iSampleRate", "44100.0"},
    {"float[4]", "iChannelTime", "float[4](TIME, TIME, TIME, TIME)"},
    {"vec3[4]", "iChannelResolution",
     "vec3[4](vec3(IMG_SIZE(iChannel0), 1.0), vec3(IMG_SIZE(iChannel1), 1.0), "
     "vec3(IMG_SIZE(iChannel2), 1.0), vec3(IMG_SIZE(iChannel3), 1.0))"},
};

#define add_code(adapter, ...)                                                                     \
  ltn_tokens_printf((adapter)->output, (adapter)->shader->strings, (adapter)->place, __VA_ARGS__)

static guint mentions(const Adapter *adapter, const char *word) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(adapter->mentions, word));
}

static void count_mentions(Adapter *adapter, const LtnToken *at) {
  for (; at->kind; at++)
    if (at->kind == LTN_TOKEN_WORD)
      g_hash_table_insert(adapter->mentions, (gpointer)at->text,
                          GUINT_TO_POINTER(mentions(adapter, at->text) + 1));
}

/* Visits each top-level declaration. A malformed one comes in pieces, for the parser to report. */
static gboolean visit(Adapter *adapter, LtnToken *at, VisitFunc func) {
  for (LtnToken *end = at; at->kind; at = end) {
    LtnDeclarator first;
    ltn_declarator_first(&first, at);
    LtnDeclarator last = first;
    while (ltn_declarator_next(&last))
      continue;
    end = last.end;
    if (ltn_token_is(end, "("))
      end += end->span + 1;
    if (end == at || ltn_word_in(end->text, "{ ;"))
      end += ltn_token_opens(end) ? end->span + 1 : 1;
    if (!func(adapter, &first, end))
      return FALSE;
  }
  return TRUE;
}

static gboolean find_entry(Adapter *adapter, const LtnDeclarator *first, const LtnToken *end) {
  for (Entry entry = ENTRY_MAIN; entry < adapter->entry; entry++) {
    if (ltn_token_is(first->name, entries[entry]) && ltn_token_is(end - 1, "}") &&
        (entry != ENTRY_SHADERTOY || ltn_token_is(first->type, "void"))) {
      adapter->entry = entry;
      adapter->place = ltn_token_place(first->name);
    }
  }
  return TRUE;
}

static void add_port(Adapter *adapter, const char *name) {
  if (!ltn_shader_declares(adapter->shader, name))
    ltn_shader_add_slot(adapter->shader, name);
}

/* NULL if the header has taken the name. */
static LtnParam *add_param(Adapter *adapter, const char *name, LtnParamType type,
                           const char *description) {
  if (ltn_shader_declares(adapter->shader, name))
    return NULL;
  LtnParam *param = ltn_unit_add_param(adapter->shader->unit, name, type);
  param->description = g_strdup(description);
  return param;
}

/* Many plain shaders began on Shadertoy. */
static gboolean has_shadertoy_names(const Adapter *adapter) {
  return adapter->entry == ENTRY_SHADERTOY || !adapter->shader->has_header;
}

static void begin_shadertoy(Adapter *adapter) {
  adapter->shader->has_panoramas = adapter->entry == ENTRY_SHADERTOY;
  gboolean all = (adapter->entry == ENTRY_SHADERTOY && !adapter->shader->has_header) ||
                 mentions(adapter, "iChannelResolution");
  for (char name[] = "iChannel0"; name[8] < '4'; name[8]++)
    if (all || mentions(adapter, name))
      add_port(adapter, name);
  for (guint i = 0; i < G_N_ELEMENTS(shadertoy); i++)
    if (mentions(adapter, shadertoy[i].name) &&
        !ltn_shader_declares(adapter->shader, shadertoy[i].name))
      add_code(adapter, "%s %s = %s;", shadertoy[i].type, shadertoy[i].name, shadertoy[i].value);
  LtnParam *mouse = mentions(adapter, "iMouse") ? add_param(adapter, "iMouse", LTN_PARAM_POINT,
                                                            "Where the pointer is held.")
                                                : NULL;
  if (mouse) {
    mouse->pixels = TRUE;
    add_code(adapter, "vec4 iMouse = iMouse.xyxy;");
  }
  if (adapter->entry == ENTRY_SHADERTOY)
    add_param(adapter, "keepAlpha", LTN_PARAM_BOOL,
              "Keep the alpha that the shader writes, as a buffer must. Otherwise it is opaque.");
}

static void begin_transition(Adapter *adapter) {
  add_port(adapter, "startImage");
  add_port(adapter, "endImage");
  LtnParam *progress =
      add_param(adapter, "progress", LTN_PARAM_FLOAT, "From the start image, 0, to the end, 1.");
  if (progress) {
    progress->min[0] = 0;
    progress->max[0] = 1;
  }
  add_code(adapter, "float ratio = RENDERSIZE.x / RENDERSIZE.y;"
                    "vec4 getFromColor(vec2 uv) { return IMG_NORM_PIXEL(startImage, uv); }"
                    "vec4 getToColor(vec2 uv) { return IMG_NORM_PIXEL(endImage, uv); }");
}

static void begin_vertex(Adapter *adapter) {
  add_code(adapter, "void isf_vertShaderInit() {"
                    "  isf_FragNormCoord = vec2(gl_VertexID & 1, gl_VertexID >> 1);"
                    "  gl_Position = vec4(isf_FragNormCoord * 2.0 - 1.0, 0.0, 1.0);"
                    "}"
                    "void vv_vertShaderInit() { isf_vertShaderInit(); }");
}

/* What VDMX declares beside each image, which some units use. */
static void add_companions(Adapter *adapter) {
  static const char *const companions[][4] = {
      {"vec4", "imgRect", "vec4(0.0, 0.0, IMG_SIZE(", "))"},
      {"vec2", "imgSize", "IMG_SIZE(", ")"},
      {"bool", "flip", "IMG_SIZE(", ").x < 0.0"},
  };
  for (guint i = 0; i < ltn_shader_count_images(adapter->shader); i++) {
    const char *image = ltn_shader_image(adapter->shader, i)->name;
    for (guint j = 0; j < G_N_ELEMENTS(companions); j++) {
      const char *const *parts = companions[j];
      g_autofree char *name = g_strdup_printf("_%s_%s", image, parts[1]);
      if (mentions(adapter, name))
        add_code(adapter, "%s %s = %s%s%s;", parts[0], name, parts[2], image, parts[3]);
    }
  }
}

/* A cube map is a number, by which textureCube() finds its faces. They lie as in OpenGL. */
static void add_cubes(Adapter *adapter) {
  const GPtrArray *cubes = adapter->shader->cubes;
  add_code(adapter,
           "vec4 cubeFace(int cube, vec3 d) {"
           "  vec3 a = abs(d);"
           "  int axis = a.x >= max(a.y, a.z) ? 0 : a.y >= a.z ? 1 : 2;"
           "  int face = 6 * cube + 2 * axis + int(d[axis] < 0.0);"
           "  vec2 p = axis == 0 ? vec2(-d.z / d.x, d.y / a.x)"
           "         : axis == 1 ? vec2(d.x / a.y, -d.z / d.y) : vec2(d.x / d.z, d.y / a.z);");
  for (guint face = 0; face < 6 * cubes->len; face++)
    add_code(adapter, "if (face == %u) return textureLod(%s_%u, p * 0.5 + 0.5, 0.0);", face,
             (const char *)cubes->pdata[face / 6], face % 6);
  add_code(adapter, "return vec4(0.0); }"
                    "vec4 textureCube(int cube, vec3 d) { return cubeFace(cube, d); }"
                    "vec4 textureCube(int cube, vec3 d, float bias) { return cubeFace(cube, d); }");
  for (guint i = 0; i < cubes->len; i++)
    add_code(adapter, "const int %s = %u;", (const char *)cubes->pdata[i], i);
}

static void begin(Adapter *adapter) {
  if (adapter->stage == LTN_STAGE_VERTEX)
    begin_vertex(adapter);
  else if (adapter->entry == ENTRY_TRANSITION)
    begin_transition(adapter);
  else if (has_shadertoy_names(adapter))
    begin_shadertoy(adapter);
  add_companions(adapter);
  if (adapter->shader->cubes->len > 0)
    add_cubes(adapter);
}

/* The comment may follow the name, or the whole declaration. */
static const char *find_note(const LtnDeclarator *declarator, const LtnToken *semicolon) {
  for (const LtnToken *at = declarator->name; at <= declarator->end; at++)
    if (at->note)
      return at->note;
  return semicolon->note;
}

static gboolean is_given(const Adapter *adapter, const char *name) {
  if (adapter->entry == ENTRY_TRANSITION)
    return g_str_equal(name, "ratio");
  return has_shadertoy_names(adapter) &&
         ltn_word_in(name, "iChannelTime iChannelResolution iFrameRate iSampleRate");
}

/* Templates declare samplers of every kind, and those that cannot be ports may go if unused. */
static gboolean adapt_uniform(Adapter *adapter, const LtnDeclarator *declarator,
                              const LtnToken *semicolon) {
  const char *type = declarator->type->text, *name = declarator->name->text;
  gboolean idle =
      ltn_type_is_sampler(type) && !g_str_equal(type, "sampler2D") && mentions(adapter, name) == 1;
  return idle || is_given(adapter, name) ||
         ltn_uniform_adapt(adapter->shader, declarator, find_note(declarator, semicolon),
                           adapter->output, adapter->error);
}

/* With no vertex shader to say otherwise, a varying is taken for the position or for white. */
static gboolean adapt_varying(Adapter *adapter, const LtnDeclarator *declarator) {
  const LtnToken *name = declarator->name;
  g_autofree char *lower = g_ascii_strdown(name->text, -1);
  gboolean is_coord = strstr(lower, "texcoord") || strstr(lower, "uv");
  if (mentions(adapter, name->text) == 1)
    return TRUE;
  if ((adapter->shader->has_header && !is_coord) || ltn_declarator_count_dimensions(declarator) ||
      ltn_type_count_components(declarator->type->text) < 2)
    return ltn_token_fail(adapter->error, name,
                          "nothing sets '%s': it needs a vertex shader, in a file of this name "
                          "that ends in .vs, and a header",
                          name->text);
  const char *value = strstr(lower, "col")                   ? "vec4(1.0)"
                      : strstr(lower, "normal") && !is_coord ? "vec4(0.0, 0.0, 1.0, 0.0)"
                      : strstr(lower, "pos") ? "vec4(isf_FragNormCoord * 2.0 - 1.0, 0.0, 1.0)"
                                             : "vec4(isf_FragNormCoord, 0.0, 1.0)";
  ltn_uniform_define(adapter->shader, declarator, value, adapter->output);
  return TRUE;
}

static void keep_varying(Adapter *adapter, const LtnDeclarator *declarator) {
  const LtnToken *blending = ltn_declarator_qualifier(declarator, "flat noperspective");
  ltn_tokens_printf(adapter->output, adapter->shader->strings, ltn_token_place(declarator->name),
                    "%s %s", blending ? blending->text : "",
                    adapter->stage == LTN_STAGE_VERTEX ? "out" : "in");
  ltn_uniform_define(adapter->shader, declarator, NULL, adapter->output);
}

static gboolean adapt_result(Adapter *adapter, const LtnDeclarator *declarator) {
  const LtnToken *name = declarator->name;
  if (ltn_unit_find_output(adapter->shader->unit, name->text, NULL) > 0)
    return TRUE;
  if (!ltn_type_count_components(declarator->type->text) ||
      ltn_declarator_count_dimensions(declarator))
    return ltn_token_fail(adapter->error, name, "the output '%s' must be a number or a vector",
                          name->text);
  if (adapter->results->len + adapter->shader->unit->outputs->len > LTN_MAX_UNIT_OUTPUTS)
    return ltn_fail(adapter->error, LTN_ERROR_LIMIT, ltn_token_place(name),
                    "the unit has more than %d outputs", LTN_MAX_UNIT_OUTPUTS);
  if (mentions(adapter, name->text) > 1)
    g_array_append_val(adapter->results, *declarator);
  ltn_uniform_define(adapter->shader, declarator, NULL, adapter->output);
  return TRUE;
}

static gboolean adapt_variable(Adapter *adapter, const LtnDeclarator *declarator,
                               const LtnToken *storage, const LtnToken *semicolon) {
  gboolean vertex = adapter->stage == LTN_STAGE_VERTEX;
  if (ltn_scope_is_builtin(declarator->name->text))
    return TRUE;
  if (ltn_token_is(storage, "uniform"))
    return adapt_uniform(adapter, declarator, semicolon);
  if (vertex && ltn_word_in(storage->text, "in attribute"))
    return mentions(adapter, declarator->name->text) == 1 ||
           ltn_token_fail(adapter->error, declarator->name,
                          "a unit has no attributes; use isf_FragNormCoord and gl_Position");
  if (!vertex && ltn_token_is(storage, "out"))
    return adapt_result(adapter, declarator);
  if (!adapter->has_vertex)
    return adapt_varying(adapter, declarator);
  keep_varying(adapter, declarator);
  return TRUE;
}

static gboolean adapt_declaration(Adapter *adapter, const LtnDeclarator *first,
                                  const LtnToken *end) {
  const LtnToken *storage = ltn_declarator_qualifier(first, "uniform varying attribute in out");
  if (storage && ltn_declarator_members(first))
    return ltn_fail(adapter->error, LTN_ERROR_UNSUPPORTED, ltn_token_place(storage),
                    "a unit cannot have a block; declare each '%s' by itself", storage->text);
  if (!storage || first->name->kind != LTN_TOKEN_WORD || !ltn_token_is(end - 1, ";") ||
      ltn_token_is(first->end, "(")) {
    ltn_tokens_append(adapter->output, first->first, end);
    return TRUE;
  }
  LtnDeclarator declarator = *first;
  do {
    if (!ltn_declarator_check(first, adapter->error) ||
        !adapt_variable(adapter, &declarator, storage, end - 1))
      return FALSE;
    if (adapter->output->len > LTN_MAX_SHADER_TOKENS)
      return ltn_fail(adapter->error, LTN_ERROR_LIMIT, ltn_token_place(declarator.name),
                      "the shader has more than %d tokens", LTN_MAX_SHADER_TOKENS);
  } while (ltn_declarator_next(&declarator));
  return TRUE;
}

static guint location_of(const LtnDeclarator *declarator) {
  const LtnToken *word = ltn_declarator_qualifier(declarator, "location");
  return word && ltn_token_is(word + 1, "=") ? g_ascii_strtoull(word[2].text, NULL, 10) % 256 : 0;
}

static int compare_locations(gconstpointer a, gconstpointer b) {
  return (int)location_of(a) - (int)location_of(b);
}

/* The first is gl_FragColor, unless the code writes that too. */
static void copy_results(Adapter *adapter) {
  static const char *const rests[] = {", 1.0", ", 0.0, 1.0", ", 1.0", ""};
  LtnUnit *unit = adapter->shader->unit;
  gboolean taken = adapter->entry != ENTRY_MAIN || mentions(adapter, "gl_FragColor");
  g_array_sort(adapter->results, compare_locations);
  for (guint i = 0; i < adapter->results->len && !taken; i++) {
    const LtnDeclarator *result = &g_array_index(adapter->results, LtnDeclarator, i);
    guint size = ltn_type_count_components(result->type->text);
    LtnPort *port = i ? ltn_unit_add_output(unit, result->name->text) : unit->outputs->pdata[0];
    port->channels = MIN(port->channels, size);
    add_code(adapter, "gl_FragData[%u] = vec4(%s(%s)%s);", i ? unit->outputs->len - 1 : 0,
             size == 1 ? "vec3" : "", result->name->text, rests[size - 1]);
  }
}

static void finish(Adapter *adapter) {
  add_code(adapter, "void " LTN_ENTRY "() {");
  if (adapter->stage == LTN_STAGE_VERTEX)
    add_code(adapter, "isf_vertShaderInit(); main();");
  else if (adapter->entry == ENTRY_SHADERTOY)
    add_code(adapter, "mainImage(gl_FragColor, gl_FragCoord.xy);"
                      "if (!keepAlpha) gl_FragColor.a = 1.0;");
  else if (adapter->entry == ENTRY_TRANSITION)
    add_code(adapter, "gl_FragColor = transition(isf_FragNormCoord);");
  else
    add_code(adapter, "main();");
  copy_results(adapter);
  add_code(adapter, "}");
  ltn_tokens_finish(adapter->output, adapter->place);
}

LtnTokens *ltn_dialect_adapt(LtnShader *shader, LtnStage stage, gboolean has_vertex,
                             const LtnTokens *tokens, GError **error) {
  g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(LtnDeclarator));
  g_autoptr(LtnTokens) output = ltn_tokens_new();
  LtnToken *first = ltn_tokens_first(tokens);
  Adapter adapter = {shader, stage, has_vertex, ENTRY_NONE, {0}, counts, results, output, error};
  count_mentions(&adapter, first);
  visit(&adapter, first, find_entry);
  if (adapter.entry == ENTRY_NONE || (stage == LTN_STAGE_VERTEX && adapter.entry != ENTRY_MAIN)) {
    ltn_set_error(error, LTN_ERROR_INVALID, ltn_token_place(first + tokens->len - 1),
                  "the shader defines no main()%s",
                  stage == LTN_STAGE_VERTEX ? "" : ", mainImage() or transition()");
    return NULL;
  }
  begin(&adapter);
  if (!visit(&adapter, first, adapt_declaration))
    return NULL;
  finish(&adapter);
  return ltn_tokens_pair(output, error) ? g_steal_pointer(&output) : NULL;
}

gboolean ltn_dialect_is_usual_vertex(const LtnTokens *tokens) {
  for (const LtnToken *at = ltn_tokens_first(tokens); at->kind; at++)
    if (!ltn_word_in(at->text, "void main ( ) { } ; isf_vertShaderInit vv_vertShaderInit"))
      return FALSE;
  return TRUE;
}
