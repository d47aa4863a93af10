/* Holds a flow's files as they are written, and decodes one when it is asked for. */
#include "ltn-embedded.h"

#include "ltn-limits.h"

#include <limits.h>

#define BASE64_KEY "\"base64\""

typedef struct {
  GBytes *written;
  gboolean encoded;
  char *digest;
} File;

struct LtnEmbedded {
  GTree *files;
};

static void free_file(gpointer data) {
  File *file = data;
  g_bytes_unref(file->written);
  g_free(file->digest);
  g_free(file);
}

static int compare_names(gconstpointer a, gconstpointer b, gpointer unused) {
  return strcmp(a, b);
}

LtnEmbedded *ltn_embedded_new(void) {
  LtnEmbedded *embedded = g_atomic_rc_box_new0(LtnEmbedded);
  embedded->files = g_tree_new_full(compare_names, NULL, g_free, free_file);
  return embedded;
}

LtnEmbedded *ltn_embedded_ref(LtnEmbedded *embedded) {
  return g_atomic_rc_box_acquire(embedded);
}

static void clear(gpointer embedded) {
  g_tree_unref(((LtnEmbedded *)embedded)->files);
}

void ltn_embedded_unref(LtnEmbedded *embedded) {
  g_atomic_rc_box_release_full(embedded, clear);
}

const char *ltn_embedded_name(const LtnEmbedded *embedded, const char *reference) {
  return embedded && reference && g_str_has_prefix(reference, LTN_EMBEDDED_PREFIX)
             ? reference + strlen(LTN_EMBEDDED_PREFIX)
             : NULL;
}

char *ltn_embedded_join(const char *from, const char *path) {
  g_autofree char *folder = g_build_filename("/", from ?: "top", "..", NULL);
  g_autofree char *whole = g_canonicalize_filename(path, folder);
  return g_strdup(g_path_skip_root(whole));
}

static void add(LtnEmbedded *embedded, const char *name, GBytes *written, gboolean encoded) {
  g_tree_replace(embedded->files, g_strdup(name),
                 g_memdup2(&(File){written, encoded}, sizeof(File)));
}

void ltn_embedded_add_text(LtnEmbedded *embedded, const char *name, const char *text) {
  add(embedded, name, g_bytes_new(text, strlen(text)), FALSE);
}

void ltn_embedded_add_data(LtnEmbedded *embedded, const char *name, GBytes *data) {
  char *encoded = g_base64_encode(g_bytes_get_data(data, NULL), g_bytes_get_size(data));
  add(embedded, name, g_bytes_new_take(encoded, strlen(encoded)), TRUE);
}

GPtrArray *ltn_embedded_list(const LtnEmbedded *embedded) {
  GPtrArray *names = g_ptr_array_new();
  for (GTreeNode *at = g_tree_node_first(embedded->files); at; at = g_tree_node_next(at))
    g_ptr_array_add(names, g_tree_node_key(at));
  return names;
}

const char *ltn_embedded_digest(const LtnEmbedded *embedded, const char *name) {
  static GMutex lock;
  File *file = g_tree_lookup(embedded->files, name);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  if (file && !file->digest) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)(file->encoded ? "b" : "t"), 1);
    g_checksum_update(sum, g_bytes_get_data(file->written, NULL),
                      (gssize)g_bytes_get_size(file->written));
    file->digest = g_strdup(g_checksum_get_string(sum));
  }
  return file ? file->digest : NULL;
}

GBytes *ltn_embedded_read(const LtnEmbedded *embedded, const char *name, GError **error) {
  const File *file = g_tree_lookup(embedded->files, name);
  if (!file) {
    ltn_set_error(error, LTN_ERROR_IO, LTN_NOWHERE, "the flow has no embedded file '%s'", name);
    return NULL;
  }
  gsize length = g_bytes_get_size(file->written);
  if (!file->encoded || length == 0)
    return g_bytes_ref(file->written);
  guchar *data = g_malloc(length / 4 * 3 + 3);
  return g_bytes_new_take(data, g_base64_decode_step(g_bytes_get_data(file->written, NULL), length,
                                                     data, &(int){0}, &(guint){0}));
}

char *ltn_embedded_read_text(const LtnEmbedded *embedded, const char *name, GError **error) {
  g_autoptr(GBytes) bytes = ltn_embedded_read(embedded, name, error);
  if (!bytes)
    return NULL;
  if (g_bytes_get_size(bytes) <= LTN_MAX_TEXT_BYTES)
    return g_utf8_make_valid(g_bytes_get_data(bytes, NULL) ?: "", (gssize)g_bytes_get_size(bytes));
  ltn_set_error(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "a flow or shader may have at most %d MiB",
                LTN_MAX_TEXT_BYTES >> 20);
  return NULL;
}

/* 0 unless a whole number of groups starts there. */
static gsize measure_base64(const char *text) {
  gsize length = strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/");
  length += MIN(strspn(text + length, "="), 2);
  return length % 4 == 0 ? length : 0;
}

char *ltn_embedded_lift(GBytes *text, GPtrArray *runs) {
  const char *start = g_bytes_get_data(text, NULL), *copied = start;
  g_autoptr(GString) rest = g_string_new(NULL);
  for (const char *at = start; (at = strstr(at, BASE64_KEY));) {
    at += strlen(BASE64_KEY);
    at += strspn(at, " \t:");
    gsize length = *at == '"' ? measure_base64(at + 1) : 0;
    if (length == 0 || at[1 + length] != '"')
      continue;
    if (rest->len + (at - copied) > LTN_MAX_TEXT_BYTES)
      return NULL;
    g_string_append_len(rest, copied, at - copied);
    g_string_append_printf(rest, "%u", runs->len);
    g_ptr_array_add(runs, g_bytes_new_from_bytes(text, at + 1 - start, length));
    copied = at += length + 2;
  }
  if (rest->len + strlen(copied) > LTN_MAX_TEXT_BYTES)
    return NULL;
  g_string_append(rest, copied);
  return g_string_free(g_steal_pointer(&rest), FALSE);
}

static gboolean check_name(const char *name, GError **error) {
  g_autofree char *plain = ltn_embedded_join(NULL, name);
  return (name[0] && strlen(name) < PATH_MAX && g_str_equal(plain, name)) ||
         ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "the embedded file '%.80s' must have a relative name, with no . or .. in it",
                  name);
}

static gboolean read_file(LtnEmbedded *embedded, const char *name, JsonNode *json,
                          const GPtrArray *runs, guint *used, GError **error) {
  gboolean alone = ltn_json_object(json) && json_object_get_size(ltn_json_object(json)) == 1;
  const char *text = ltn_json_string(ltn_json_member(json, "text"));
  const char *encoded = ltn_json_string(ltn_json_member(json, "base64"));
  double run = -1;
  ltn_json_number(ltn_json_member(json, "base64"), &run);
  if (alone && text)
    ltn_embedded_add_text(embedded, name, text);
  else if (alone && encoded && !encoded[measure_base64(encoded)])
    add(embedded, name, g_bytes_new(encoded, strlen(encoded)), TRUE);
  else if (alone && run == *used && *used < runs->len)
    add(embedded, name, g_bytes_ref(runs->pdata[(*used)++]), TRUE);
  else
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "the embedded file '%s' must be an object with one string, either \"text\" or "
                    "valid \"base64\"",
                    name);
  return TRUE;
}

LtnEmbedded *ltn_embedded_from_json(JsonNode *json, const GPtrArray *runs, guint *used,
                                    GError **error) {
  if (!ltn_json_object(json)) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "\"embedded\" must be an object");
    return NULL;
  }
  g_autoptr(LtnEmbedded) embedded = ltn_embedded_new();
  g_autoptr(GPtrArray) names = ltn_json_names(json);
  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    if (!check_name(name, error) ||
        !read_file(embedded, name, ltn_json_member(json, name), runs, used, error))
      return NULL;
  }
  return g_steal_pointer(&embedded);
}

static void append_file(GString *text, const File *file) {
  gsize length = 0;
  const char *written = g_bytes_get_data(file->written, &length) ?: "";
  if (file->encoded) {
    g_string_append(text, "{" BASE64_KEY ": \"");
    g_string_append_len(text, written, (gssize)length);
    g_string_append(text, "\"}");
    return;
  }
  g_autofree char *plain = g_strndup(written, length);
  g_string_append(text, "{\"text\": ");
  ltn_json_append_string(text, plain);
  g_string_append_c(text, '}');
}

void ltn_embedded_append(const LtnEmbedded *embedded, GString *text) {
  g_string_append_c(text, '{');
  for (GTreeNode *at = g_tree_node_first(embedded->files); at; at = g_tree_node_next(at)) {
    g_string_append(text, g_tree_node_previous(at) ? ",\n    " : "\n    ");
    ltn_json_append_string(text, g_tree_node_key(at));
    g_string_append(text, ": ");
    append_file(text, g_tree_node_value(at));
  }
  g_string_append(text, "\n  }");
}
