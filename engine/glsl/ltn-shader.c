/* Takes a shader through its steps: header, preprocessor, dialect, parser and analysis. */
#include "ltn-limits.h"
#include "ltn-preprocess.h"
#include "ltn-shader-private.h"

static void free_slot(gpointer data) {
  LtnSlot *slot = data;
  g_free(slot->image.name);
  g_free(slot->description);
  g_free(slot->path);
  g_clear_pointer(&slot->reach, g_array_unref);
  g_free(slot);
}

static void clear_pass(gpointer data) {
  LtnPassEntry *entry = data;
  g_free((gpointer)entry->pass.reads);
  g_free((gpointer)entry->pass.grids);
  g_clear_pointer(&entry->mentions, g_hash_table_unref);
  g_free((gpointer)entry->pass.proofs);
  ltn_formulas_clear(&entry->size);
}

static void clear_demand(gpointer demand) {
  g_array_unref(((LtnRequirement *)demand)->formula);
}

static LtnShader *new_shader(const char *name) {
  LtnShader *shader = g_atomic_rc_box_new0(LtnShader);
  shader->strings = g_string_chunk_new(4096);
  shader->file = g_string_chunk_insert_const(shader->strings, name);
  shader->unit = ltn_unit_new(LTN_UNIT_SHADER, NULL);
  ltn_unit_add_output(shader->unit, "out");
  shader->slots = g_ptr_array_new_with_free_func(free_slot);
  shader->passes = g_array_new(FALSE, TRUE, sizeof(LtnPassEntry));
  g_array_set_clear_func(shader->passes, clear_pass);
  shader->demands = g_array_new(FALSE, FALSE, sizeof(LtnRequirement));
  g_array_set_clear_func(shader->demands, clear_demand);
  shader->cubes = g_ptr_array_new();
  shader->extensions = g_ptr_array_new();
  return shader;
}

static void clear_shader(gpointer data) {
  LtnShader *shader = data;
  g_clear_pointer(&shader->fragment, ltn_module_free);
  g_clear_pointer(&shader->vertex, ltn_module_free);
  g_ptr_array_unref(shader->extensions);
  g_ptr_array_unref(shader->cubes);
  g_free(shader->sizes_use);
  ltn_formulas_clear(&shader->size);
  g_array_unref(shader->demands);
  g_array_unref(shader->passes);
  g_ptr_array_unref(shader->slots);
  ltn_unit_unref(shader->unit);
  g_string_chunk_free(shader->strings);
}

LtnShader *ltn_shader_ref(LtnShader *shader) {
  return g_atomic_rc_box_acquire(shader);
}

void ltn_shader_unref(LtnShader *shader) {
  g_atomic_rc_box_release_full(shader, clear_shader);
}

LtnSlot *ltn_shader_find_slot(const LtnShader *shader, const char *name) {
  for (guint i = 0; i < shader->slots->len; i++)
    if (g_str_equal(ltn_shader_image(shader, i)->name, name))
      return shader->slots->pdata[i];
  return NULL;
}

gboolean ltn_shader_declares(const LtnShader *shader, const char *name) {
  return ltn_shader_find_slot(shader, name) || ltn_unit_find_param(shader->unit, name, NULL) >= 0 ||
         ltn_unit_find_output(shader->unit, name, NULL) > 0;
}

gboolean ltn_shader_check_name(const LtnShader *shader, const char *name, LtnPlace place,
                               GError **error) {
  if (shader->slots->len + shader->unit->params->len >= LTN_MAX_UNIT_INPUTS)
    return ltn_fail(error, LTN_ERROR_LIMIT, place,
                    "the unit has more than %d images and parameters", LTN_MAX_UNIT_INPUTS);
  if (strlen(name) > LTN_MAX_TOKEN_BYTES)
    return ltn_fail(error, LTN_ERROR_LIMIT, place, "a name is longer than %d bytes",
                    LTN_MAX_TOKEN_BYTES);
  return !ltn_shader_declares(shader, name) ||
         ltn_fail(error, LTN_ERROR_INVALID, place, "duplicate name '%s'", name);
}

LtnSlot *ltn_shader_add_slot(LtnShader *shader, const char *name) {
  LtnSlot *slot = g_new0(LtnSlot, 1);
  slot->image.name = g_strdup(name);
  g_ptr_array_add(shader->slots, slot);
  return slot;
}

static int rank(const LtnSlot *slot) {
  return slot->is_target ? 2 : slot->supply != LTN_SUPPLY_WIRE;
}

static int compare_slots(gconstpointer a, gconstpointer b) {
  return rank(*(LtnSlot *const *)a) - rank(*(LtnSlot *const *)b);
}

static void number_images(LtnShader *shader) {
  g_ptr_array_sort(shader->slots, compare_slots);
  for (guint i = 0; i < shader->slots->len; i++)
    shader->unit->remembers |= ltn_shader_image(shader, i)->persistent;
  for (guint i = 0; i < shader->slots->len; i++) {
    LtnSlot *slot = shader->slots->pdata[i];
    if (slot->is_target) {
      slot->image.number = ltn_unit_output(shader->unit, 0)->number;
      if (slot->image.number != LTN_NUMBER_FLOAT)
        slot->image.filter = LTN_FILTER_NEAREST;
      continue;
    }
    LtnPort *port = ltn_unit_add_input(shader->unit, slot->image.name);
    port->supply = slot->supply;
    port->description = g_strdup(slot->description);
    port->path = g_strdup(slot->path);
    port->channels = slot->channels;
    port->number = slot->image.number;
  }
  g_array_set_size(shader->passes, MAX(shader->passes->len, 1));
  for (guint i = 0; i < shader->passes->len; i++) {
    LtnPassEntry *entry = ltn_shader_pass_entry(shader, i);
    guint index = 0;
    entry->pass.target = g_ptr_array_find(shader->slots, entry->target, &index) ? (int)index : -1;
  }
}

static LtnTokens *read_tokens(const char *name, const char *text,
                              const LtnPreprocessOptions *options, GError **error) {
  g_autoptr(LtnTokens) tokens = ltn_preprocess(name, text, options, error);
  return tokens && ltn_tokens_pair(tokens, error) ? g_steal_pointer(&tokens) : NULL;
}

static gboolean read_vertex(const LtnShader *shader, const LtnPreprocessOptions *options,
                            LtnTokens **tokens, GError **error) {
  const char *dot = strrchr(shader->file, '.');
  if (!options->read || !shader->has_header || !dot ||
      !ltn_word_in(dot, ".fs .fsh .frag .glsl .isf"))
    return TRUE;
  g_autofree char *name = g_strdup_printf("%.*s.vs", (int)(dot - shader->file), shader->file);
  g_autoptr(GError) cause = NULL;
  g_autofree char *text = options->read(name, options->data, &cause);
  if (!text && cause && !g_error_matches(cause, LTN_ERROR, LTN_ERROR_IO)) {
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
  }
  if (text && !(*tokens = read_tokens(name, text, options, error)))
    return FALSE;
  if (*tokens && ltn_dialect_is_usual_vertex(*tokens))
    g_clear_pointer(tokens, g_array_unref);
  return TRUE;
}

static gboolean adapt(LtnShader *shader, LtnStage stage, gboolean has_vertex, LtnTokens **tokens,
                      GError **error) {
  g_autoptr(LtnTokens) written = *tokens;
  *tokens = ltn_dialect_adapt(shader, stage, has_vertex, written, error);
  return *tokens != NULL;
}

static gboolean read_code(LtnShader *shader, const char *text, const LtnPreprocessOptions *options,
                          GError **error) {
  g_autoptr(LtnTokens) fragment = read_tokens(shader->file, text, options, error);
  g_autoptr(LtnTokens) vertex = NULL;
  if (!fragment || !read_vertex(shader, options, &vertex, error) ||
      !adapt(shader, LTN_STAGE_FRAGMENT, vertex != NULL, &fragment, error) ||
      (vertex && !adapt(shader, LTN_STAGE_VERTEX, TRUE, &vertex, error)))
    return FALSE;
  number_images(shader);
  shader->fragment =
      ltn_module_parse(shader, LTN_STAGE_FRAGMENT, g_steal_pointer(&fragment), error);
  if (!shader->fragment || !vertex)
    return shader->fragment != NULL;
  shader->vertex = ltn_module_parse(shader, LTN_STAGE_VERTEX, g_steal_pointer(&vertex), error);
  return shader->vertex != NULL;
}

static void mark_unread_inputs(LtnShader *shader) {
  for (guint i = 0; i < shader->unit->inputs->len; i++) {
    LtnPort *port = shader->unit->inputs->pdata[i];
    port->unread = TRUE;
    for (guint pass = 0; pass < shader->passes->len; pass++)
      port->unread &= ltn_shader_pass(shader, pass)->reads[i] == LTN_READ_NEVER;
  }
}

static void note_host_names(LtnShader *shader, const LtnModule *module) {
  for (const LtnToken *at = ltn_tokens_first(module->tokens); at->kind; at++) {
    LtnNameKind kind = at->name ? at->name->kind : LTN_NAME_VARIABLE;
    shader->has_shapes |= kind == LTN_NAME_PLACE || kind == LTN_NAME_READ_ELEMENT ||
                          kind == LTN_NAME_READ_CELL || kind == LTN_NAME_READ_SHAPE;
    if (kind != LTN_NAME_ALIAS)
      continue;
    shader->counts_rounds |= ltn_token_is(at, "X_ROUND");
    shader->unit->timed |= ltn_word_in(at->text, "TIME TIMEDELTA FRAMEINDEX");
  }
}

LtnShader *ltn_shader_parse(const char *name, const char *text, LtnReadFunc read, gpointer data,
                            GError **error) {
  g_autoptr(LtnShader) shader = new_shader(name);
  LtnPreprocessOptions options = {shader->strings, read, data, shader->extensions};
  if (!ltn_header_read(shader, text, error) || !read_code(shader, text, &options, error) ||
      !ltn_formulas_check(shader, error))
    return NULL;
  for (guint i = 0; i < shader->passes->len; i++)
    if (!ltn_reach_analyze(shader, i, error))
      return NULL;
  mark_unread_inputs(shader);
  note_host_names(shader, shader->fragment);
  if (shader->vertex)
    note_host_names(shader, shader->vertex);
  return g_steal_pointer(&shader);
}

LtnUnit *ltn_shader_unit(const LtnShader *shader) {
  return shader->unit;
}

guint ltn_shader_count_images(const LtnShader *shader) {
  return shader->slots->len;
}

const LtnImage *ltn_shader_image(const LtnShader *shader, guint image) {
  return &((const LtnSlot *)shader->slots->pdata[image])->image;
}

guint ltn_shader_count_passes(const LtnShader *shader) {
  return shader->passes->len;
}

LtnPassEntry *ltn_shader_pass_entry(const LtnShader *shader, guint pass) {
  return &g_array_index(shader->passes, LtnPassEntry, pass);
}

const LtnShaderPass *ltn_shader_pass(const LtnShader *shader, guint pass) {
  return &ltn_shader_pass_entry(shader, pass)->pass;
}

gboolean ltn_shader_has_vertex(const LtnShader *shader) {
  return shader->vertex != NULL;
}

gboolean ltn_shader_has_shapes(const LtnShader *shader) {
  return shader->has_shapes;
}

gboolean ltn_shader_states_channels(const LtnShader *shader, guint output) {
  return (shader->stated_channels >> output & 1) != 0;
}

gboolean ltn_shader_counts_rounds(const LtnShader *shader) {
  return shader->counts_rounds;
}
