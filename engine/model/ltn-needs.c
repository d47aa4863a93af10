/* Reads, joins and prints what is asked of a machine. */
#include "ltn-needs.h"

#include "ltn-limits.h"
#include "ltn-text.h"

#include <math.h>

static const char memory_units[] = "KMGT";

void ltn_needs_clear(LtnNeeds *needs) {
  g_strfreev(needs->tags);
  *needs = (LtnNeeds){0};
}

static void add_tag(LtnNeeds *needs, const char *tag) {
  guint count = needs->tags ? g_strv_length(needs->tags) : 0, at = 0;
  while (at < count && strcmp(needs->tags[at], tag) < 0)
    at++;
  if (at < count && g_str_equal(needs->tags[at], tag))
    return;
  needs->tags = g_renew(char *, needs->tags, count + 2);
  memmove(needs->tags + at + 1, needs->tags + at, (count - at) * sizeof(char *));
  needs->tags[at] = g_strdup(tag);
  needs->tags[count + 1] = NULL;
}

void ltn_needs_join(LtnNeeds *needs, const LtnNeeds *more) {
  needs->gpu |= more->gpu;
  needs->memory = MAX(needs->memory, more->memory);
  needs->gl = MAX(needs->gl, more->gl);
  needs->side = MAX(needs->side, more->side);
  for (guint i = 0; more->tags && more->tags[i]; i++)
    add_tag(needs, more->tags[i]);
}

gboolean ltn_memory_parse(const char *text, guint64 *bytes, GError **error) {
  char *end = NULL;
  double number = g_ascii_isdigit(text[0]) ? g_ascii_strtod(text, &end) : 0;
  const char *unit = end && *end ? strchr(memory_units, g_ascii_toupper(*end)) : NULL;
  if (unit && g_strv_contains((const char *const[]){"", "B", "iB", NULL}, end + 1))
    number = ceil(ldexp(number, 10 * (int)(unit - memory_units + 1)));
  else
    number = 0;
  if (!(number >= 1 && number < 0x1p53))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "memory must be an amount such as \"512M\" or \"4G\", not %.60s", text);
  *bytes = (guint64)number;
  return TRUE;
}

char *ltn_memory_to_string(guint64 bytes) {
  double number = (double)bytes / 1024;
  const char *unit = memory_units;
  for (; number >= 1024 && unit[1]; unit++)
    number /= 1024;
  GString *text = g_string_new(NULL);
  ltn_text_append_number(text, number < 100 ? round(number * 10) / 10 : round(number));
  g_string_append_c(text, *unit);
  return g_string_free(text, FALSE);
}

/* 43 for any text that starts with "4.3", or else 0. */
static int parse_gl_version(const char *text) {
  return text && g_ascii_isdigit(text[0]) && text[1] == '.' && g_ascii_isdigit(text[2])
             ? (text[0] - '0') * 10 + text[2] - '0'
             : 0;
}

static gboolean refuse(GError **error, const char *key, const char *wanted, JsonNode *json) {
  g_autofree char *given = ltn_json_to_string(json);
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "%s must be %s, not %.60s", key, wanted,
                  given);
}

static gboolean read_tags(JsonNode *json, LtnNeeds *needs, GError **error) {
  JsonArray *tags = ltn_json_array(json);
  if (!tags)
    return refuse(error, "tags", "a list such as [\"lab\"]", json);
  if (json_array_get_length(tags) > LTN_MAX_TAGS)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "there are more than %d tags",
                    LTN_MAX_TAGS);
  for (guint i = 0; i < json_array_get_length(tags); i++) {
    const char *tag = ltn_json_string(json_array_get_element(tags, i));
    if (!tag || !*tag || tag[strspn(tag, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.-")])
      return refuse(error, "a tag", "a word of letters, digits and _.-",
                    json_array_get_element(tags, i));
    add_tag(needs, tag);
  }
  return TRUE;
}

static gboolean read_member(const char *name, JsonNode *json, LtnNeeds *needs, GError **error) {
  const char *text = ltn_json_string(json);
  if (g_str_equal(name, "gpu"))
    return ltn_json_boolean(json, &needs->gpu) || refuse(error, name, "true or false", json);
  if (g_str_equal(name, "memory"))
    return text ? ltn_memory_parse(text, &needs->memory, error)
                : refuse(error, name, "an amount such as \"512M\" or \"4G\"", json);
  if (g_str_equal(name, "gl")) {
    needs->gl = parse_gl_version(text);
    return (needs->gl && !text[3]) || refuse(error, name, "a version such as \"4.3\"", json);
  }
  if (g_str_equal(name, "tags"))
    return read_tags(json, needs, error);
  return g_str_has_prefix(name, "x-") ||
         ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "unknown key '%s'; there are gpu, memory, gl and tags", name);
}

gboolean ltn_needs_read(JsonNode *json, LtnNeeds *needs, GError **error) {
  if (json && !ltn_json_object(json))
    return refuse(error, "\"needs\"", "an object such as {\"gpu\": true}", json);
  g_auto(LtnNeeds) found = {0};
  g_autoptr(GPtrArray) names = ltn_json_names(json);
  g_autoptr(GError) fault = NULL;
  for (guint i = 0; i < names->len; i++)
    if (!read_member(names->pdata[i], ltn_json_member(json, names->pdata[i]), &found, &fault))
      return ltn_fail(error, fault->code, LTN_NOWHERE, "in \"needs\": %s", fault->message);
  ltn_needs_join(needs, &found);
  return TRUE;
}

void ltn_needs_of_flow(const LtnFlow *flow, LtnNeeds *needs) {
  ltn_needs_read(ltn_flow_get(flow, "needs", NULL), needs, NULL);
  for (guint i = 0; i < flow->nodes->len; i++)
    ltn_needs_read(ltn_node_get(ltn_flow_node(flow, i), "needs", NULL), needs, NULL);
}

static GString *next_item(GString *text) {
  return g_string_append(text, text->len ? ", " : "");
}

char *ltn_needs_to_string(const LtnNeeds *needs) {
  GString *text = g_string_new(needs->gpu ? "a GPU" : "");
  g_autofree char *memory = ltn_memory_to_string(needs->memory);
  if (needs->memory)
    g_string_append_printf(next_item(text), "%s of memory", memory);
  if (needs->gl)
    g_string_append_printf(next_item(text), "GL %d.%d", needs->gl / 10, needs->gl % 10);
  if (needs->side)
    g_string_append_printf(next_item(text), "textures of %d pixels a side", needs->side);
  for (guint i = 0; needs->tags && needs->tags[i]; i++)
    g_string_append_printf(next_item(text), "the tag %s", needs->tags[i]);
  return g_string_free(text, FALSE);
}

gboolean ltn_renderer_is_software(const char *renderer) {
  static const char *const names[] = {"llvmpipe", "softpipe", "swrast", "SwiftShader"};
  for (guint i = 0; i < G_N_ELEMENTS(names); i++)
    if (strstr(renderer, names[i]))
      return TRUE;
  return FALSE;
}

gboolean ltn_device_is_chosen(const char *choice, guint number, const char *renderer) {
  guint64 chosen = 0;
  if (choice && g_ascii_string_to_unsigned(choice, 10, 0, G_MAXUINT, &chosen, NULL))
    return chosen == number;
  g_autofree char *part = g_ascii_strdown(choice ?: "", -1), *name = g_ascii_strdown(renderer, -1);
  return strstr(name, part) != NULL;
}

gboolean ltn_needs_check_keys(JsonNode *keys, GError **error) {
  JsonNode *server = ltn_json_member(keys, "server");
  const char *name = ltn_json_string(server);
  /* The value is not shown, since an address holds a token. */
  if (server && (!name || !*name || strstr(name, "://")))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "\"server\" must be \"local\" or a name from `lateen servers`, not an address");
  g_auto(LtnNeeds) needs = {0};
  return ltn_needs_read(ltn_json_member(keys, "needs"), &needs, error);
}

static void write_needs(LtnNode *node, const LtnNeeds *needs) {
  g_autofree char *memory = g_strdup_printf("%" G_GUINT64_FORMAT "K", (needs->memory + 1023) >> 10);
  g_autofree char *gl = g_strdup_printf("%d.%d", needs->gl / 10, needs->gl % 10);
  if (needs->gpu)
    ltn_node_set(node, "needs", "gpu", ltn_json_new_boolean(TRUE));
  if (needs->memory)
    ltn_node_set(node, "needs", "memory", ltn_json_new_string(memory));
  if (needs->gl)
    ltn_node_set(node, "needs", "gl", ltn_json_new_string(gl));
  if (!needs->tags)
    return;
  g_autoptr(JsonArray) tags = json_array_new();
  for (guint i = 0; needs->tags[i]; i++)
    json_array_add_string_element(tags, needs->tags[i]);
  ltn_node_set(node, "needs", "tags", json_node_init_array(json_node_alloc(), tags));
}

void ltn_needs_inherit(LtnNode *node, JsonNode *keys) {
  if (!ltn_node_get(node, "server", NULL))
    ltn_node_set(node, "server", NULL, ltn_json_copy(ltn_json_member(keys, "server")));
  if (!ltn_json_member(keys, "needs"))
    return;
  g_auto(LtnNeeds) needs = {0};
  ltn_needs_read(ltn_node_get(node, "needs", NULL), &needs, NULL);
  ltn_needs_read(ltn_json_member(keys, "needs"), &needs, NULL);
  write_needs(node, &needs);
}
