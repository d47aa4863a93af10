/* Knows which cameras are connected, and what each is called. */
#include "ltn-camera-device.h"

#include "ltn-camera-mode.h"
#include "ltn-camera.h"

#include <sys/stat.h>

/* There is one for the life of the program: PipeWire's provider leaves listeners on the connection
 * that it shares with running pipelines, so it cannot be stopped or asked twice. */
static gpointer start_monitor(gpointer unused) {
  GstDeviceMonitor *monitor = gst_device_monitor_new();
  gst_device_monitor_add_filter(monitor, "Video/Source", NULL);
  gst_device_monitor_start(monitor);
  g_autoptr(GstBus) bus = gst_device_monitor_get_bus(monitor);
  gst_bus_set_flushing(bus, TRUE);
  return monitor;
}

static GList *connected_devices(void) {
  static GOnce once = G_ONCE_INIT;
  return gst_device_monitor_get_devices(g_once(&once, start_monitor, NULL));
}

static char *property(GstDevice *device, const char *name) {
  g_autoptr(GstStructure) properties = gst_device_get_properties(device);
  return properties ? g_strdup(gst_structure_get_string(properties, name)) : NULL;
}

/* The first name in @folder that leads to the device file at @path. */
static char *find_link(const char *folder, const char *path) {
  g_autoptr(GDir) links = g_dir_open(folder, 0, NULL);
  struct stat wanted, found;
  const char *name = NULL;
  char *first = NULL;
  while (links && stat(path, &wanted) == 0 && (name = g_dir_read_name(links))) {
    g_autofree char *link = g_build_filename(folder, name, NULL);
    if (stat(link, &found) == 0 && found.st_rdev == wanted.st_rdev &&
        (!first || strcmp(name, first) < 0)) {
      g_free(first);
      first = g_strdup(name);
    }
  }
  return first;
}

/* udev's names come first, since PipeWire's tell only which socket a camera is plugged into. */
char *ltn_camera_device_name(GstDevice *device) {
  g_autofree char *path = property(device, "api.v4l2.path") ?: property(device, "device.path");
  char *linked =
      path ? find_link("/dev/v4l/by-id", path) ?: find_link("/dev/v4l/by-path", path) : NULL;
  return linked ?: property(device, "node.name") ?: gst_device_get_display_name(device);
}

typedef struct {
  LtnCamera camera;
  GstDevice *device;
  int order;
} Entry;

static void free_entry(gpointer data) {
  Entry *entry = data;
  g_free(entry->camera.name);
  g_free(entry->camera.label);
  g_strfreev(entry->camera.modes);
  gst_object_unref(entry->device);
  g_free(entry);
}

/* Hardware comes first, then what other programs publish, and then what Lateen does. */
static int order_of(GstDevice *device) {
  g_autofree char *published = property(device, LTN_CAMERA_PUBLISHED);
  g_autofree char *node = property(device, "node.name"), *driver = property(device, "device.api");
  return published ? 2 : node && !driver;
}

static int compare_entries(gconstpointer a, gconstpointer b) {
  const Entry *first = *(Entry *const *)a, *second = *(Entry *const *)b;
  return first->order - second->order ?: strcmp(first->camera.name, second->camera.name);
}

static GPtrArray *list_entries(void) {
  GPtrArray *entries = g_ptr_array_new_with_free_func(free_entry);
  g_autoptr(GList) devices = connected_devices();
  for (GList *link = devices; link; link = link->next) {
    GstDevice *device = link->data;
    Entry entry = {{ltn_camera_device_name(device), gst_device_get_display_name(device)},
                   device,
                   order_of(device)};
    g_ptr_array_add(entries, g_memdup2(&entry, sizeof entry));
  }
  g_ptr_array_sort(entries, compare_entries);
  return entries;
}

GPtrArray *ltn_camera_list(GError **error) {
  if (!ltn_gst_start(error))
    return NULL;
  GPtrArray *entries = list_entries();
  for (guint i = 0; i < entries->len; i++) {
    Entry *entry = entries->pdata[i];
    g_autoptr(GstCaps) caps = gst_device_get_caps(entry->device) ?: gst_caps_new_empty();
    entry->camera.modes = ltn_camera_mode_describe(caps);
  }
  return entries;
}

static guint count_named(const GPtrArray *entries, const char *name, GstDevice **device) {
  guint count = 0;
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = entries->pdata[i];
    if (g_str_equal(entry->camera.name, name) && count++ == 0)
      *device = entry->device;
  }
  return count;
}

static void report_missing(const GPtrArray *entries, const char *name, GError **error) {
  g_autoptr(GString) others = g_string_new(NULL);
  for (guint i = 0; i < entries->len; i++)
    g_string_append_printf(others, "%s'%s'", i == 0 ? "; there is only " : ", ",
                           ((Entry *)entries->pdata[i])->camera.name);
  if (name[0])
    ltn_set_error(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "the camera '%s' is not connected%s", name,
                  others->str);
  else
    ltn_set_error(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "no camera is connected");
}

GstDevice *ltn_camera_device_find(const char *name, GError **error) {
  g_autoptr(GPtrArray) entries = list_entries();
  if (!name[0] && entries->len > 0)
    name = ((Entry *)entries->pdata[0])->camera.name;
  GstDevice *device = NULL;
  guint count = count_named(entries, name, &device);
  if (count == 0)
    report_missing(entries, name, error);
  else if (count > 1)
    ltn_set_error(error, LTN_ERROR_DEVICE, LTN_NOWHERE,
                  "%u cameras are called '%s', so that name does not say which is meant", count,
                  name);
  return count == 1 ? gst_object_ref(device) : NULL;
}

gboolean ltn_camera_device_exists(const char *name) {
  g_autoptr(GPtrArray) entries = list_entries();
  return count_named(entries, name, &(GstDevice *){NULL}) > 0;
}

gboolean ltn_camera_device_is_connected(GstDevice *device) {
  GList *devices = connected_devices();
  gboolean found = g_list_find(devices, device) != NULL;
  g_list_free_full(devices, gst_object_unref);
  return found;
}
