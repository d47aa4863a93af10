/* Writes a run's statistics as JSON. */
#include "ltn-stats.h"

#include "ltn-text.h"

#include <errno.h>
#include <stdio.h>

/* Pictures, clips and shaders all start with something else than JSON does. */
static gboolean holds_other_data(const char *path) {
  FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
  if (!file)
    return FALSE;
  int first = fgetc(file);
  fclose(file);
  return ltn_is_flow_name(path) || (first != EOF && first != '{');
}

gboolean ltn_stats_check_path(const char *path, const LtnClosure *closure, GError **error) {
  g_autofree char *folder = g_path_get_dirname(path);
  if (!g_str_has_prefix(path, "/dev/") && holds_other_data(path))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(path),
                    "it holds something else than statistics, so --stats needs another file");
  if (!g_str_equal(path, "/dev/null") && ltn_closure_find_user(closure, path, TRUE))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(path),
                    "the run uses this file, so --stats needs another");
  return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
         ltn_fail(error, LTN_ERROR_IO, LTN_IN_FILE(path), "there is no folder %s", folder);
}

static void append_item(GString *text, const LtnBatchItem *item) {
  static const char *const states[] = {[LTN_BATCH_WAITING] = "waiting",
                                       [LTN_BATCH_DONE] = "done",
                                       [LTN_BATCH_SKIPPED] = "skipped",
                                       [LTN_BATCH_FAILED] = "failed"};
  g_string_append(text, "{\"input\": ");
  ltn_json_append_string(text, item->input);
  g_string_append_printf(text, ", \"status\": \"%s\"", states[item->state]);
  if (item->state == LTN_BATCH_DONE)
    g_string_append_printf(text, ", \"frames\": %" G_GINT64_FORMAT, item->stats.frames);
  if (item->problems->len > 0) {
    g_string_append(text, ", \"error\": ");
    ltn_json_append_string(text, ((GError *)item->problems->pdata[0])->message);
  }
  g_string_append_c(text, '}');
}

static void append_servers(GString *text, const LtnFleet *fleet) {
  for (guint i = 0; i < fleet->servers->len; i++) {
    LtnServer *server = fleet->servers->pdata[i];
    g_string_append(text, i ? ", {\"name\": " : ", \"servers\": [{\"name\": ");
    ltn_json_append_string(text, server->address->name);
    g_string_append_printf(text, ", \"frames\": %d}", g_atomic_int_get(&server->frames));
  }
  g_string_append_c(text, ']');
}

static void append_hardware(GString *text, guint used) {
  static const char *const names[] = {"nvdec", "nvenc", "vaapi-decode", "vaapi-encode"};
  g_string_append(text, ", \"hardware\": [");
  for (guint bit = 0, count = 0; bit < G_N_ELEMENTS(names); bit++)
    if (used & 1U << bit)
      g_string_append_printf(text, "%s\"%s\"", count++ ? ", " : "", names[bit]);
  g_string_append_c(text, ']');
}

static char *to_text(const LtnRenderStats *stats, double seconds, const GPtrArray *items,
                     const LtnFleet *fleet) {
  GString *text = g_string_new(NULL);
  g_string_printf(text, "{\"frames\": %" G_GINT64_FORMAT ", \"seconds\": ", stats->frames);
  ltn_text_append_number(text, seconds);
  g_string_append_printf(text, ", \"passes\": %u, \"backend\": ", stats->passes);
  ltn_json_append_string(text, (fleet ? fleet->backend : stats->backend) ?: "");
  g_string_append(text, ", \"renderer\": ");
  ltn_json_append_string(text, (fleet ? fleet->renderer : stats->renderer) ?: "");
  append_hardware(text, stats->hardware);
  if (fleet)
    append_servers(text, fleet);
  for (guint i = 0; items && i < items->len; i++) {
    g_string_append(text, i ? ",\n  " : ", \"files\": [\n  ");
    append_item(text, items->pdata[i]);
  }
  g_string_append(text, items ? "\n]}\n" : "}\n");
  return g_string_free(text, FALSE);
}

static gboolean is_replaceable(const char *path) {
  return !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
         (!g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_REGULAR));
}

gboolean ltn_stats_write(const char *path, const LtnRenderStats *stats, double seconds,
                         const GPtrArray *items, const LtnFleet *fleet, GError **error) {
  g_autofree char *text = to_text(stats, seconds, items, fleet);
  if (g_str_equal(path, "-")) {
    fputs(text, stdout);
    return TRUE;
  }
  if (is_replaceable(path))
    return g_file_set_contents(path, text, -1, error);
  FILE *file = fopen(path, "we");
  gboolean written = file && fputs(text, file) >= 0 && fflush(file) == 0;
  if (!written)
    ltn_set_error(error, LTN_ERROR_IO, LTN_IN_FILE(path), "cannot write it: %s", g_strerror(errno));
  if (file)
    fclose(file);
  return written;
}
