/* A GFileMonitor for each file. It watches the name in its folder, so it outlives a rename. */
#include "ltn-watcher.h"

#include "ltn-catalog.h"
#include "ltn-text.h"

enum {
  /* An editor that saves by rename first takes the old file away. */
  SETTLE_MILLISECONDS = 40,
};

struct LtnWatcher {
  GSourceOnceFunc changed;
  gpointer data;
  GHashTable *monitors; /* By path. */
  GHashTable *expected; /* The stamps of what this program wrote. */
  guint timer;
};

static void free_monitor(gpointer monitor) {
  g_file_monitor_cancel(monitor);
  g_object_unref(monitor);
}

static GHashTable *new_monitors(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_monitor);
}

static void on_settled(gpointer data) {
  LtnWatcher *watcher = data;
  watcher->timer = 0;
  watcher->changed(watcher->data);
}

static void on_event(GFileMonitor *monitor, GFile *file, GFile *other, GFileMonitorEvent event,
                     LtnWatcher *watcher) {
  if (event == G_FILE_MONITOR_EVENT_CHANGED || g_file_monitor_is_cancelled(monitor))
    return;
  g_autofree char *stamp = ltn_catalog_stamp(g_file_peek_path(file));
  if (stamp[0] && g_hash_table_contains(watcher->expected, stamp))
    return;
  g_clear_handle_id(&watcher->timer, g_source_remove);
  watcher->timer = g_timeout_add_once(SETTLE_MILLISECONDS, on_settled, watcher);
}

static void watch(LtnWatcher *watcher, GHashTable *old, const char *path) {
  gpointer key = NULL, monitor = NULL;
  if (g_hash_table_contains(watcher->monitors, path))
    return;
  if (g_hash_table_steal_extended(old, path, &key, &monitor)) {
    g_hash_table_insert(watcher->monitors, key, monitor);
    return;
  }
  g_autoptr(GFile) file = g_file_new_for_path(path);
  if (!(monitor = g_file_monitor_file(file, G_FILE_MONITOR_NONE, NULL, NULL)))
    return;
  g_signal_connect(monitor, "changed", G_CALLBACK(on_event), watcher);
  g_hash_table_insert(watcher->monitors, g_strdup(path), monitor);
}

void ltn_watcher_set(LtnWatcher *watcher, const GPtrArray *paths) {
  g_autoptr(GHashTable) old = watcher->monitors;
  watcher->monitors = new_monitors();
  for (guint i = 0; i < paths->len; i++) {
    if (!g_path_is_absolute(paths->pdata[i]))
      continue;
    g_autofree char *target = ltn_path_target(paths->pdata[i]);
    watch(watcher, old, paths->pdata[i]);
    watch(watcher, old, target);
  }
}

void ltn_watcher_expect(LtnWatcher *watcher, const char *path) {
  g_hash_table_add(watcher->expected, ltn_catalog_stamp(path));
}

LtnWatcher *ltn_watcher_new(GSourceOnceFunc changed, gpointer data) {
  LtnWatcher *watcher = g_new0(LtnWatcher, 1);
  *watcher = (LtnWatcher){changed, data, new_monitors(),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  return watcher;
}

void ltn_watcher_free(LtnWatcher *watcher) {
  g_clear_handle_id(&watcher->timer, g_source_remove);
  g_hash_table_unref(watcher->monitors);
  g_hash_table_unref(watcher->expected);
  g_free(watcher);
}
