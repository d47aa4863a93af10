/* A GIO module that prints, when its program exits, how many objects of each of Lateen's types are
 * left. LeakSanitizer misses these, since GLib's own tables point to an object that has a signal
 * handler. GOBJECT_DEBUG=instance-count would need a GLib that is built for debugging. */
#include <gio/gio.h>
#include <stdlib.h>

enum {
  PATIENCE_SECONDS = 30,
};

G_LOCK_DEFINE_STATIC(counts);
static GHashTable *counts; /* By the name of a type. */
static int living;         /* Atomic. */
static void (*chained)(GObject *object);

static void count(gpointer name, int step) {
  G_LOCK(counts);
  int before = GPOINTER_TO_INT(g_hash_table_lookup(counts, name));
  g_hash_table_insert(counts, name, GINT_TO_POINTER(before + step));
  G_UNLOCK(counts);
  g_atomic_int_add(&living, step);
}

static void on_finalized(gpointer name) {
  count(name, -1);
}

/* In GtkSourceView 5.6 a gutter never lets go of its view, which holds its completion. */
static gboolean is_counted(const char *name) {
  return g_str_has_prefix(name, "Ltn") && !g_str_equal(name, "LtnCodeView") &&
         !g_str_equal(name, "LtnCompletion");
}

static void constructed(GObject *object) {
  gpointer name = (gpointer)G_OBJECT_TYPE_NAME(object);
  chained(object);
  if (!is_counted(name))
    return;
  count(name, 1);
  g_object_set_data_full(object, "census", name, on_finalized);
}

/* Classes that are set up later inherit it. */
static void hook(GType type) {
  GObjectClass *class = g_type_class_peek(type);
  g_autofree GType *children = g_type_children(type, NULL);
  if (class && class->constructed == chained)
    class->constructed = constructed;
  for (const GType *child = children; *child; child++)
    hook(*child);
}

static void print_count(gpointer name, gpointer left, gpointer unused) {
  g_printerr("census: %s %d\n", (char *)name, GPOINTER_TO_INT(left));
}

/* A timer may hold a widget for a moment longer. */
static void wait_for_timers(void) {
  gint64 end = g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND;
  while (g_atomic_int_get(&living) > 0 && g_get_monotonic_time() < end)
    if (!g_main_context_iteration(NULL, FALSE))
      g_usleep(G_TIME_SPAN_MILLISECOND);
}

static void print_counts(void) {
  wait_for_timers();
  G_LOCK(counts);
  g_hash_table_foreach(counts, print_count, NULL);
  G_UNLOCK(counts);
}

void g_io_module_load(GIOModule *module) {
  /* It must stay loaded. */
  g_type_module_use(G_TYPE_MODULE(module));
  counts = g_hash_table_new(g_str_hash, g_str_equal);
  chained = G_OBJECT_CLASS(g_type_class_peek(G_TYPE_OBJECT))->constructed;
  hook(G_TYPE_OBJECT);
  g_assert_cmpint(atexit(print_counts), ==, 0);
}

void g_io_module_unload(GIOModule *module) {
}
