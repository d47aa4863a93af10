/* Places files by their relative paths, and moves a group into a numbered folder if it collides. */
#include "ltn-packer.h"

#include "ltn-file.h"
#include "ltn-limits.h"
#include "ltn-sequence.h"
#include "ltn-text.h"

/* Text, or the path of a file, or neither for a name that must stay free. */
typedef struct {
  char *path; /* From the first of its group. */
  char *text;
  char *file;
} Entry;

struct LtnPacker {
  GCancellable *cancellable;
  GHashTable *entries; /* By name. */
  GHashTable *media;   /* The name of each file or sequence, by path. */
  GHashTable *inputs;
  guint folders;
  gint64 bytes;
};

static void free_entry(gpointer data) {
  Entry *entry = data;
  g_free(entry->path);
  g_free(entry->text);
  g_free(entry->file);
  g_free(entry);
}

static Entry *new_entry(const char *path, const char *text, const char *file) {
  Entry entry = {g_utf8_make_valid(path, -1), g_strdup(text), file ? ltn_path_target(file) : NULL};
  return g_memdup2(&entry, sizeof entry);
}

LtnPacker *ltn_packer_new(GCancellable *cancellable) {
  LtnPacker packer = {cancellable,
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_entry),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  return g_memdup2(&packer, sizeof packer);
}

void ltn_packer_free(LtnPacker *packer) {
  g_hash_table_unref(packer->entries);
  g_hash_table_unref(packer->media);
  g_hash_table_unref(packer->inputs);
  g_free(packer);
}

void ltn_packer_note_input(LtnPacker *packer, const char *path) {
  g_hash_table_add(packer->inputs, ltn_path_target(path));
}

static gboolean collides(const Entry *entry, const Entry *other) {
  return other &&
         (g_strcmp0(entry->text, other->text) != 0 || g_strcmp0(entry->file, other->file) != 0);
}

static gboolean fits(const LtnPacker *packer, const char *name, const GPtrArray *group) {
  g_autoptr(GHashTable) own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < group->len; i++) {
    Entry *entry = group->pdata[i];
    char *at = ltn_embedded_join(name, entry->path);
    gboolean taken = collides(entry, g_hash_table_lookup(packer->entries, at)) ||
                     collides(entry, g_hash_table_lookup(own, at));
    g_hash_table_replace(own, at, entry);
    if (taken)
      return FALSE;
  }
  return TRUE;
}

/* A name in a new folder, so deep that no path of @group climbs out of it. */
static char *name_apart(LtnPacker *packer, const char *name, const GPtrArray *group) {
  guint depth = 0;
  for (guint i = 0; i < group->len; i++) {
    guint climbs = 0;
    for (const char *at = ((Entry *)group->pdata[i])->path; (at = strstr(at, "../")); at += 3)
      climbs++;
    depth = MAX(depth, climbs);
  }
  GString *apart = g_string_new(NULL);
  g_string_printf(apart, "~%u/", ++packer->folders);
  for (guint i = 0; i < depth; i++)
    g_string_append(apart, "in/");
  g_autofree char *base = g_path_get_basename(name);
  return g_string_free(g_string_append(apart, base), FALSE);
}

static char *add_group(LtnPacker *packer, const char *wish, const GPtrArray *group,
                       GError **error) {
  g_autofree char *valid = g_utf8_make_valid(wish, -1);
  g_autofree char *name = ltn_embedded_join(NULL, valid);
  /* Each folder that an earlier export numbered may be in the way once. */
  for (guint tries = 0; !fits(packer, name, group); tries++) {
    if (tries > g_hash_table_size(packer->entries)) {
      ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_IN_FILE(wish),
                    "two of its files have one name once links are left out; name them directly");
      return NULL;
    }
    g_free(name);
    name = name_apart(packer, valid, group);
  }
  for (guint i = 0; i < group->len; i++) {
    const Entry *entry = group->pdata[i];
    g_hash_table_insert(packer->entries, ltn_embedded_join(name, entry->path),
                        new_entry("", entry->text, entry->file));
  }
  return g_steal_pointer(&name);
}

static GPtrArray *new_group(const char *wish, const char *text) {
  g_autofree char *base = g_path_get_basename(wish);
  GPtrArray *group = g_ptr_array_new_with_free_func(free_entry);
  g_ptr_array_add(group, new_entry(base, text, NULL));
  return group;
}

char *ltn_packer_add_text(LtnPacker *packer, const char *wish, const char *text, GError **error) {
  g_autoptr(GPtrArray) group = new_group(wish, text);
  return add_group(packer, wish, group, error);
}

static gboolean includes_absolute_path(gpointer name, gpointer text, gpointer unused) {
  return g_regex_match_simple("include\\s*[\"<]/", text, 0, 0);
}

char *ltn_packer_add_shader(LtnPacker *packer, const char *wish, const LtnDefinition *shader,
                            GError **error) {
  g_autoptr(GPtrArray) group = new_group(wish, g_hash_table_lookup(shader->texts, shader->file));
  const char *slash = strrchr(shader->file, '/');
  gsize folder = slash ? slash + 1 - shader->file : 0;
  gboolean absolute = g_hash_table_find(shader->texts, includes_absolute_path, NULL) != NULL;
  GHashTableIter files;
  char *name, *file;
  for (g_hash_table_iter_init(&files, shader->stamps);
       g_hash_table_iter_next(&files, (gpointer *)&name, NULL);) {
    const char *text = g_hash_table_lookup(shader->texts, name);
    gboolean beside = strncmp(name, shader->file, folder) == 0;
    ltn_packer_note_input(packer, name);
    g_ptr_array_add(group, new_entry(beside ? name + folder : name, text, NULL));
    /* The name alone does not tell how it was written. */
    if (beside && absolute && !shader->name && g_path_is_absolute(name))
      g_ptr_array_add(group, new_entry(name, text, NULL));
  }
  g_hash_table_iter_init(&files, shader->imports);
  while (g_hash_table_iter_next(&files, (gpointer *)&name, (gpointer *)&file))
    g_ptr_array_add(group, new_entry(name, NULL, file));
  return add_group(packer, wish, group, error);
}

/* A sequence gets a folder to itself, so that no file that is there becomes one of its frames. */
static char *add_files(LtnPacker *packer, const char *path, GError **error) {
  g_autoptr(GPtrArray) files = ltn_sequence_files(path, error);
  if (!files)
    return NULL;
  g_autoptr(GPtrArray) group = g_ptr_array_new_with_free_func(free_entry);
  for (guint i = 0; i < files->len; i++) {
    g_autofree char *base = g_path_get_basename(files->pdata[i]);
    g_ptr_array_add(group, new_entry(base, NULL, files->pdata[i]));
  }
  g_autofree char *wish =
      ltn_path_is_sequence(path) ? name_apart(packer, path, group) : g_path_get_basename(path);
  return add_group(packer, wish, group, error);
}

char *ltn_packer_add_media(LtnPacker *packer, const char *path, GError **error) {
  char *name = g_hash_table_lookup(packer->media, path);
  if (!name && (name = add_files(packer, path, error)))
    g_hash_table_insert(packer->media, g_strdup(path), name);
  return g_strdup(name);
}

static gboolean measure(LtnPacker *packer, const char *path, GError **error) {
  GHashTableIter entries;
  const Entry *entry;
  g_hash_table_iter_init(&entries, packer->entries);
  while (g_hash_table_iter_next(&entries, NULL, (gpointer *)&entry)) {
    struct stat file;
    if (!entry->file)
      continue;
    if (stat(entry->file, &file) != 0)
      return ltn_file_fail(error, entry->file, "read it");
    packer->bytes += (file.st_size + 2) / 3 * 4;
    ltn_packer_note_input(packer, entry->file);
  }
  g_autofree char *target = ltn_path_target(path);
  if (g_hash_table_contains(packer->inputs, target))
    return ltn_fail(
        error, LTN_ERROR_INVALID, LTN_IN_FILE(path),
        "writing it would replace a file that the flow is made of; name another output");
  return packer->bytes <= LTN_MAX_EMBEDDED_BYTES ||
         ltn_fail(error, LTN_ERROR_LIMIT, LTN_IN_FILE(path),
                  "its media would take %" G_GINT64_FORMAT
                  " MiB, and a flow may hold %d MiB; leave "
                  "them outside, or send them with `lateen submit`",
                  packer->bytes >> 20, LTN_MAX_EMBEDDED_BYTES >> 20);
}

static gboolean fill(const LtnPacker *packer, LtnEmbedded *embedded, GError **error) {
  GHashTableIter entries;
  const char *name;
  const Entry *entry;
  g_hash_table_iter_init(&entries, packer->entries);
  while (g_hash_table_iter_next(&entries, (gpointer *)&name, (gpointer *)&entry)) {
    g_autoptr(GMappedFile) file = entry->file ? g_mapped_file_new(entry->file, FALSE, error) : NULL;
    if ((entry->file && !file) || !ltn_check_cancelled(packer->cancellable, error))
      return FALSE;
    g_autoptr(GBytes) data = file ? g_mapped_file_get_bytes(file) : NULL;
    if (data)
      ltn_embedded_add_data(embedded, name, data);
    else if (entry->text)
      ltn_embedded_add_text(embedded, name, entry->text);
  }
  return TRUE;
}

gboolean ltn_packer_write(LtnPacker *packer, LtnFlow *flow, const char *path, GError **error) {
  if (g_hash_table_size(packer->entries) > 0)
    flow->embedded = ltn_embedded_new();
  if (!measure(packer, path, error) || !fill(packer, flow->embedded, error))
    return FALSE;
  g_autofree char *text = ltn_flow_to_text(flow);
  if ((gint64)strlen(text) - packer->bytes >
      LTN_MAX_TEXT_BYTES - 8 * (gint64)g_hash_table_size(packer->entries))
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_IN_FILE(path),
                    "with its shaders it would pass the limit of %d MiB of text",
                    LTN_MAX_TEXT_BYTES >> 20);
  g_clear_pointer(&text, g_free);
  return ltn_check_cancelled(packer->cancellable, error) && ltn_flow_save(flow, path, error);
}
