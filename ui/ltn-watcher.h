/* Notices when files are changed, replaced, made or removed by other programs. */
#pragma once

#include <gio/gio.h>

typedef struct LtnWatcher LtnWatcher;

/* @changed is called in the main loop, once for a burst of changes. */
LtnWatcher *ltn_watcher_new(GSourceOnceFunc changed, gpointer data);
void ltn_watcher_free(LtnWatcher *watcher);

/* Watches just @paths. Those that are not absolute, as a built-in file's is not, are left out. */
void ltn_watcher_set(LtnWatcher *watcher, const GPtrArray *paths);

/* Says that this program has just written @path, which is then no news. */
void ltn_watcher_expect(LtnWatcher *watcher, const char *path);
