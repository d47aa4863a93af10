/* Reads the JSON header of ISF 1 and 2. ISF's own keys are read as loosely as other hosts read
 * them; ours, which start with X_, strictly. */
#include "ltn-lexer.h"
#include "ltn-limits.h"
#include "ltn-shader-private.h"
#include "ltn-text.h"

#include <math.h>

typedef struct {
  LtnShader *shader;
  JsonNode *root;
  const char *text;
  int first_line;
  LtnPlace place; /* Of what is being read. */
  const char *at; /* The same, in the text. */
  GError **error;
} Header;

typedef gboolean (*ItemFunc)(Header *header, const char *name, JsonNode *item);

#define refuse(header, ...)                                                                        \
  ltn_fail((header)->error, LTN_ERROR_INVALID, (header)->place, __VA_ARGS__)

static int count_lines(const char *at, const char *end) {
  int count = 0;
  for (; at < end; at++)
    count += at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
  return count;
}

/* Parsed JSON has no lines, so the place is moved on to the next mention of a string. */
static void seek(Header *header, const char *string) {
  g_autofree char *quoted = g_strdup_printf("\"%s\"", string);
  const char *found = strstr(header->at, quoted);
  if (found) {
    header->place.line += count_lines(header->at, found);
    header->at = found + strlen(quoted);
  }
}

static JsonNode *seek_key(Header *header, const char *key) {
  header->at = header->text;
  header->place.line = header->first_line;
  seek(header, key);
  JsonNode *node = ltn_json_member(header->root, key);
  return node && !JSON_NODE_HOLDS_NULL(node) ? node : NULL;
}

static const char *string_of(JsonNode *object, const char *key) {
  const char *string = ltn_json_string(ltn_json_member(object, key));
  return string && *string ? string : NULL;
}

static gboolean read_number(JsonNode *node, double *number) {
  gboolean truth = FALSE;
  const char *text = ltn_json_string(node);
  if (text &&
      (ltn_word_in(text, "true True TRUE yes YES") || ltn_word_in(text, "false False FALSE no NO")))
    *number = strchr("tTyY", *text) != NULL;
  else if (ltn_json_boolean(node, &truth))
    *number = truth;
  else
    return text ? ltn_text_to_number(text, number) : ltn_json_number(node, number);
  return TRUE;
}

static gboolean flag_of(JsonNode *object, const char *key) {
  double number = 0;
  return read_number(ltn_json_member(object, key), &number) && number != 0;
}

/* One number stands for all. What is missing or is no number is left as it was. */
static gboolean read_numbers(JsonNode *node, double *numbers, guint count) {
  JsonArray *array = ltn_json_array(node);
  gboolean any = FALSE;
  for (guint i = 0; i < count && (!array || i < json_array_get_length(array)); i++) {
    double number = 0;
    if (read_number(array ? json_array_get_element(array, i) : node, &number)) {
      numbers[i] = number;
      any = TRUE;
    }
  }
  return any;
}

static gboolean refuse_word(Header *header, const char *what, const char *word, const char *words) {
  g_auto(GStrv) known = g_strsplit(words, " ", -1);
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (char **name = known; *name; name++)
    g_ptr_array_add(names, *name);
  g_autofree char *hint = ltn_text_suggest(word, names);
  seek(header, word);
  return refuse(header, "unknown %s '%.60s'%s", what, word, hint);
}

/* Of the keys that start with @prefix, only the @known are allowed. */
static gboolean check_keys(Header *header, JsonNode *object, const char *prefix,
                           const char *known) {
  g_autoptr(GPtrArray) keys = ltn_json_names(object);
  for (guint i = 0; i < keys->len; i++)
    if (g_str_has_prefix(keys->pdata[i], prefix) && !ltn_word_in(keys->pdata[i], known))
      return refuse_word(header, "key", keys->pdata[i], known);
  return TRUE;
}

/* Gives the position of the key's value among @words, if the key is there. */
static gboolean read_word(Header *header, JsonNode *object, const char *key, const char *words,
                          guint *position) {
  JsonNode *node = ltn_json_member(object, key);
  if (!node)
    return TRUE;
  g_autofree char *word = g_strdup(ltn_json_string(node)) ?: ltn_json_to_string(node);
  g_auto(GStrv) known = g_strsplit(words, " ", -1);
  for (*position = 0; known[*position]; ++*position)
    if (g_ascii_strcasecmp(known[*position], word) == 0)
      return TRUE;
  return refuse_word(header, key, word, words);
}

static gboolean read_filter_and_wrap(Header *header, JsonNode *item, LtnImage *image) {
  return read_word(header, item, "X_FILTER", "linear nearest", &image->filter) &&
         read_word(header, item, "X_WRAP", "clamp repeat mirror zero", &image->wrap);
}

static gboolean read_sampling(Header *header, JsonNode *item, LtnImage *image) {
  return check_keys(header, item, "X_", "X_FILTER X_WRAP") &&
         read_filter_and_wrap(header, item, image);
}

/* It is a parameter as well as a port, under one name. */
static gboolean read_constant(Header *header, JsonNode *json, const LtnSlot *slot) {
  LtnParam *param = ltn_unit_add_param(header->shader->unit, slot->image.name, LTN_PARAM_ARRAY);
  param->description = g_strdup(slot->description);
  ltn_value_clear(&param->initial);
  if (ltn_param_read(param, json, &param->initial, header->error))
    return TRUE;
  ltn_error_locate(header->error, header->place);
  return FALSE;
}

static gboolean read_image(Header *header, JsonNode *item, LtnSlot *slot) {
  LtnImage *image = &slot->image;
  image->is_array = ltn_json_member(item, "X_FORMAT") != NULL;
  image->filter = image->is_array ? LTN_FILTER_NEAREST : LTN_FILTER_LINEAR;
  if (!check_keys(header, item, "X_", "X_FILTER X_WRAP X_FORMAT X_REACH") ||
      !ltn_formula_read(header->shader, item, "X_REACH", header->place, &slot->reach,
                        header->error) ||
      !read_word(header, item, "X_FORMAT", "float int uint", &image->number) ||
      !read_filter_and_wrap(header, item, image))
    return FALSE;
  if (image->number != LTN_NUMBER_FLOAT && image->filter != LTN_FILTER_NEAREST)
    return refuse(header, "'%s' holds integers, which cannot be interpolated", image->name);
  JsonNode *constant = image->is_array ? ltn_json_member(item, "DEFAULT") : NULL;
  return !constant || read_constant(header, constant, slot);
}

static void read_choices(JsonNode *item, LtnParam *param) {
  JsonArray *values = ltn_json_array(ltn_json_member(item, "VALUES"));
  JsonArray *labels = ltn_json_array(ltn_json_member(item, "LABELS"));
  for (guint i = 0; values && i < json_array_get_length(values); i++) {
    double number = 0;
    if (!read_number(json_array_get_element(values, i), &number) || fabs(number) > G_MAXINT)
      continue;
    JsonNode *node = labels && i < json_array_get_length(labels)
                         ? json_array_get_element(labels, i)
                         : json_array_get_element(values, i);
    g_autofree char *label = g_strdup(ltn_json_string(node)) ?: ltn_json_to_string(node);
    ltn_param_add_choice(param, label, (int)number);
  }
}

static void read_range(JsonNode *item, LtnParam *param) {
  read_numbers(ltn_json_member(item, "MIN"), param->min, param->size);
  read_numbers(ltn_json_member(item, "MAX"), param->max, param->size);
  for (guint i = 0; i < param->size; i++) {
    double min = fmin(param->min[i], param->max[i]);
    param->max[i] = fmax(param->min[i], param->max[i]);
    param->min[i] = min;
  }
}

static void read_default(JsonNode *item, LtnParam *param) {
  double *initial = param->initial.numbers;
  for (guint i = 0; i < param->size; i++)
    initial[i] = CLAMP(i == 3, param->min[i], param->max[i]);
  if (param->choices->len > 0)
    initial[0] = g_array_index(param->choices, LtnChoice, 0).number;
  read_numbers(ltn_json_member(item, "DEFAULT"), initial, param->size);
  if (param->type == LTN_PARAM_INT)
    initial[0] = trunc(CLAMP(initial[0], -G_MAXINT, G_MAXINT));
  else if (param->type <= LTN_PARAM_EVENT)
    initial[0] = initial[0] != 0;
}

static gboolean read_param(Header *header, const char *name, JsonNode *item, LtnParamType type) {
  LtnParam *param = ltn_unit_add_param(header->shader->unit, name, type);
  param->label = g_strdup(string_of(item, "LABEL"));
  param->description = g_strdup(string_of(item, "DESCRIPTION"));
  param->pixels = ltn_json_member(item, "X_UNIT") != NULL;
  if (type > LTN_PARAM_EVENT)
    read_range(item, param);
  if (type == LTN_PARAM_INT)
    read_choices(item, param);
  read_default(item, param);
  guint unit = 0;
  return check_keys(header, item, "X_", "X_UNIT") &&
         read_word(header, item, "X_UNIT", "pixels", &unit);
}

static gboolean read_input(Header *header, const char *name, JsonNode *item) {
  static const LtnSupply supplies[] = {LTN_SUPPLY_WIRE, LTN_SUPPLY_AUDIO, LTN_SUPPLY_AUDIO_FFT};
  static const LtnParamType types[] = {LTN_PARAM_FLOAT, LTN_PARAM_BOOL,  LTN_PARAM_EVENT,
                                       LTN_PARAM_INT,   LTN_PARAM_POINT, LTN_PARAM_COLOR,
                                       LTN_PARAM_INT};
  guint type = 0;
  if (!ltn_shader_check_name(header->shader, name, header->place, header->error))
    return FALSE;
  if (!ltn_json_member(item, "TYPE"))
    return refuse(header, "the input '%s' has no TYPE", name);
  if (!read_word(header, item, "TYPE",
                 "image audio audioFFT float bool event long point2D color int", &type))
    return FALSE;
  if (type >= G_N_ELEMENTS(supplies))
    return read_param(header, name, item, types[type - G_N_ELEMENTS(supplies)]);
  LtnSlot *slot = ltn_shader_add_slot(header->shader, name);
  double samples = 0;
  slot->supply = supplies[type];
  slot->description = g_strdup(string_of(item, "DESCRIPTION"));
  if (slot->supply != LTN_SUPPLY_WIRE && read_number(ltn_json_member(item, "MAX"), &samples))
    slot->channels = (guint)CLAMP(samples, 0, LTN_MAX_SIDE);
  return slot->supply == LTN_SUPPLY_WIRE ? read_image(header, item, slot)
                                         : read_sampling(header, item, &slot->image);
}

static gboolean import(Header *header, const char *name, const char *path, JsonNode *item) {
  if (!ltn_shader_check_name(header->shader, name, header->place, header->error))
    return FALSE;
  LtnSlot *slot = ltn_shader_add_slot(header->shader, name);
  slot->supply = LTN_SUPPLY_FILE;
  slot->path = g_strdup(path);
  return read_sampling(header, item, &slot->image);
}

static gboolean import_cube(Header *header, const char *name, JsonArray *paths, JsonNode *item) {
  if (name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")] || !g_ascii_isalpha(*name))
    return refuse(header, "the cube map '%s' must have a name that GLSL allows", name);
  for (guint i = 0; i < 6; i++) {
    g_autofree char *face = g_strdup_printf("%s_%u", name, i);
    const char *path = json_array_get_length(paths) == 6
                           ? ltn_json_string(json_array_get_element(paths, i))
                           : NULL;
    if (!path)
      return refuse(header, "the PATH of the cube map '%s' must list six files", name);
    if (!import(header, face, path, item))
      return FALSE;
  }
  g_ptr_array_add(header->shader->cubes, g_string_chunk_insert(header->shader->strings, name));
  return TRUE;
}

/* Some units list their own targets here, with no path. */
static gboolean read_imported(Header *header, const char *name, JsonNode *item) {
  JsonArray *faces = ltn_json_array(ltn_json_member(item, "PATH"));
  if (faces)
    return import_cube(header, name, faces, item);
  return !string_of(item, "PATH") || import(header, name, string_of(item, "PATH"), item);
}

static LtnSlot *read_target(Header *header, const char *name, JsonNode *item) {
  LtnSlot *slot = ltn_shader_find_slot(header->shader, name);
  if (!slot || !slot->is_target) {
    if (!ltn_shader_check_name(header->shader, name, header->place, header->error))
      return NULL;
    slot = ltn_shader_add_slot(header->shader, name);
    slot->is_target = TRUE;
  }
  slot->image.persistent |= flag_of(item, "PERSISTENT") || flag_of(item, "persistent");
  slot->image.is_float |= flag_of(item, "FLOAT") || flag_of(item, "float");
  return read_sampling(header, item, &slot->image) ? slot : NULL;
}

static gboolean read_buffer(Header *header, const char *name, JsonNode *item) {
  LtnSlot *slot = read_target(header, name, item);
  if (slot)
    slot->image.persistent = TRUE;
  return slot != NULL;
}

static gboolean read_output(Header *header, const char *name, JsonNode *item) {
  LtnUnit *unit = header->shader->unit;
  JsonNode *node = ltn_json_member(item, "CHANNELS");
  double channels = 4;
  const char *follows = ltn_json_string(node);
  const LtnSlot *input = follows ? ltn_shader_find_slot(header->shader, follows) : NULL;
  if (follows && (input ? input->is_target : !g_str_equal(follows, "in")))
    return refuse(header, "the CHANNELS of the output '%s' name '%.60s', which is no image input",
                  name, follows);
  if (node && !follows &&
      (!ltn_json_number(node, &channels) || channels != CLAMP(floor(channels), 1, 4)))
    return refuse(header, "the output '%s' must have 1, 2, 3 or 4 CHANNELS", name);
  if (!check_keys(header, item, "", "NAME CHANNELS FORMAT DESCRIPTION"))
    return FALSE;
  gboolean first = g_str_equal(name, "out");
  if (!first && !ltn_shader_check_name(header->shader, name, header->place, header->error))
    return FALSE;
  if (!first && unit->outputs->len == LTN_MAX_UNIT_OUTPUTS)
    return ltn_fail(header->error, LTN_ERROR_LIMIT, header->place,
                    "the unit has more than %d outputs", LTN_MAX_UNIT_OUTPUTS);
  LtnPort *port = first ? unit->outputs->pdata[0] : ltn_unit_add_output(unit, name);
  if (node && !follows)
    header->shader->stated_channels |= 1U << (first ? 0 : unit->outputs->len - 1);
  port->channels = (guint)channels;
  g_free(port->follows);
  port->follows = g_strdup(follows);
  return read_word(header, item, "FORMAT", "float int uint", &port->number);
}

static gboolean read_item(Header *header, const char *key, const char *name, JsonNode *item,
                          ItemFunc read) {
  if (!name)
    return refuse(header, "an item of %s has no NAME", key);
  seek(header, name);
  return read(header, name, item);
}

/* Named things come as a list of objects or of names, or as an object. */
static gboolean read_items(Header *header, const char *key, ItemFunc read) {
  JsonNode *node = seek_key(header, key);
  JsonArray *array = ltn_json_array(node);
  if (node && !array && !ltn_json_object(node))
    return refuse(header, "%s must be a list", key);
  g_autoptr(GPtrArray) names = ltn_json_names(node);
  guint count = array ? json_array_get_length(array) : names->len;
  for (guint i = 0; i < count; i++) {
    JsonNode *item =
        array ? json_array_get_element(array, i) : ltn_json_member(node, names->pdata[i]);
    const char *name = array ? ltn_json_string(item) ?: string_of(item, "NAME") : names->pdata[i];
    if (!read_item(header, key, name, item, read))
      return FALSE;
  }
  return TRUE;
}

static gboolean read_pass(Header *header, JsonNode *item, LtnPassEntry *entry) {
  const char *target = string_of(item, "TARGET");
  if (!ltn_json_object(item))
    return refuse(header, "each of the PASSES must be an object");
  if (target)
    seek(header, target);
  if (target ? !(entry->target = read_target(header, target, item))
             : !read_sampling(header, item, &(LtnImage){0}))
    return FALSE;
  JsonNode *buffers = ltn_json_member(header->root, "PERSISTENT_BUFFERS");
  JsonNode *buffer = target ? ltn_json_member(buffers, target) : NULL;
  return ltn_formulas_read(header->shader, item, header->place, &entry->size, header->error) &&
         ltn_formulas_read(header->shader, buffer, header->place, &entry->size, header->error);
}

static gboolean read_passes(Header *header) {
  JsonNode *node = seek_key(header, "PASSES");
  JsonArray *array = ltn_json_array(node);
  if (!array)
    return !node || refuse(header, "PASSES must be a list");
  g_array_set_size(header->shader->passes, json_array_get_length(array));
  for (guint i = 0; i < json_array_get_length(array); i++)
    if (!read_pass(header, json_array_get_element(array, i),
                   ltn_shader_pass_entry(header->shader, i)))
      return FALSE;
  return TRUE;
}

static gboolean read_size(Header *header) {
  JsonNode *node = seek_key(header, "X_SIZE");
  if (node && !ltn_json_object(node))
    return refuse(header, "X_SIZE must be an object with formulas for WIDTH and HEIGHT");
  if (ltn_json_member(node, "LENGTH") &&
      (ltn_json_member(node, "WIDTH") || ltn_json_member(node, "HEIGHT")))
    return refuse(header, "X_SIZE has a LENGTH, so it can have no WIDTH or HEIGHT");
  return check_keys(header, node, "", "WIDTH HEIGHT LENGTH TURNED") &&
         ltn_formulas_read(header->shader, node, header->place, &header->shader->size,
                           header->error);
}

static gboolean read_demand(Header *header, const char *formula, JsonNode *item) {
  LtnShader *shader = header->shader;
  if (!ltn_json_string(item) || ltn_json_string(item) == formula)
    return refuse(header, "X_REQUIRES must be an object with a message for each formula");
  LtnRequirement demand = {ltn_tokens_scan(shader->strings, formula, header->place, header->error),
                           g_string_chunk_insert(shader->strings, ltn_json_string(item))};
  if (demand.formula)
    g_array_append_val(shader->demands, demand);
  return demand.formula != NULL;
}

static gboolean read_root(Header *header) {
  LtnUnit *unit = header->shader->unit;
  g_free(unit->description);
  unit->description = g_strstrip(g_strdup(string_of(header->root, "DESCRIPTION") ?: ""));
  return check_keys(header, header->root, "X_", "X_OUTPUTS X_SIZE X_REQUIRES") &&
         read_items(header, "INPUTS", read_input) &&
         read_items(header, "IMPORTED", read_imported) &&
         read_items(header, "PERSISTENT_BUFFERS", read_buffer) && read_passes(header) &&
         read_size(header) && read_items(header, "X_REQUIRES", read_demand) &&
         read_items(header, "X_OUTPUTS", read_output);
}

/* Past the start of the file, a comment that opens with a brace may be code that is put aside. */
static const char *find_header(const char *text) {
  static const char space[] = " \t\r\n\xef\xbb\xbf";
  const char *start = text + strspn(text, space);
  for (const char *at = start; (at = strchr(at, '/')); at++) {
    if (at[1] == '/') {
      at += strcspn(at, "\r\n") - 1;
    } else if (at[1] == '*') {
      const char *brace = at + 2 + strspn(at + 2, " \t\r\n*");
      if (*brace == '{' && (at == start || brace[1 + strspn(brace + 1, space)] == '"'))
        return brace;
      if (!(at = strstr(at + 2, "*/")))
        break;
      at++;
    }
  }
  return NULL;
}

gboolean ltn_header_read(LtnShader *shader, const char *text, GError **error) {
  static const LtnJsonBound bounds[] = {
      {"INPUTS", LTN_MAX_UNIT_INPUTS},
      {"IMPORTED", LTN_MAX_UNIT_INPUTS},
      {"PERSISTENT_BUFFERS", LTN_MAX_UNIT_INPUTS},
      {"X_REQUIRES", LTN_MAX_UNIT_INPUTS},
      {"X_OUTPUTS", LTN_MAX_UNIT_INPUTS},
      {"PASSES", LTN_MAX_UNIT_PASSES},
      {0},
  };
  const char *brace = find_header(text), *end = brace ? strstr(brace, "*/") : NULL;
  if (!end)
    return TRUE;
  while (end[-1] == '*')
    end--;
  g_autofree char *json = g_strndup(brace, end - brace);
  LtnPlace place = {shader->file, 1 + count_lines(text, brace)};
  g_autoptr(JsonNode) root =
      ltn_json_parse(json, &(LtnJsonOptions){place, TRUE, .bounds = bounds}, error);
  shader->has_header = TRUE;
  return root && read_root(&(Header){shader, root, json, place.line, place, json, error});
}
