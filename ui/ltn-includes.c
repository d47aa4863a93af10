/* Follows #include by lines, so that comments and layout stay as they are. */
#include "ltn-includes.h"

#include "ltn-limits.h"

typedef struct {
  GHashTable *texts;
  GHashTable *once; /* The texts that said #pragma once, and have been joined. */
  GString *joined;
} Joiner;

static gboolean is_named(gpointer name, gpointer text, gpointer wanted) {
  g_autofree char *canonical = g_canonicalize_filename(name, "/");
  return g_str_equal(canonical, wanted);
}

/* The canonical name of the file that @line of @file includes, or NULL. */
static char *included_by(const char *line, const char *file) {
  g_auto(GStrv) parts =
      g_regex_split_simple("^\\s*#\\s*include\\s*[\"<]([^\">]+)[\">]", line, 0, 0);
  g_autofree char *canonical = g_canonicalize_filename(file, "/");
  g_autofree char *folder = g_path_get_dirname(canonical);
  return g_strv_length(parts) > 1 ? g_canonicalize_filename(parts[1], folder) : NULL;
}

static void join(Joiner *joiner, const char *file, const char *text, guint depth) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (guint i = 0; lines[i] && (lines[i][0] || lines[i + 1]); i++) {
    gboolean is_directive = lines[i][strspn(lines[i], " \t")] == '#';
    g_autofree char *name = is_directive ? included_by(lines[i], file) : NULL;
    const char *inner = name ? g_hash_table_find(joiner->texts, is_named, name) : NULL;
    if (is_directive && g_regex_match_simple("^\\s*#\\s*pragma\\s+once", lines[i], 0, 0))
      g_hash_table_add(joiner->once, (gpointer)text);
    else if (!inner || depth >= LTN_MAX_INCLUDE_DEPTH || joiner->joined->len > LTN_MAX_TEXT_BYTES)
      g_string_append_printf(joiner->joined, "%s\n", lines[i]);
    else if (!g_hash_table_contains(joiner->once, inner))
      join(joiner, name, inner, depth + 1);
  }
}

char *ltn_shader_texts_join(LtnShaderTexts shader) {
  g_autoptr(GHashTable) once = g_hash_table_new(NULL, NULL);
  Joiner joiner = {shader.texts, once, g_string_new(NULL)};
  join(&joiner, shader.file, g_hash_table_lookup(shader.texts, shader.file), 0);
  return g_string_free(joiner.joined, FALSE);
}
