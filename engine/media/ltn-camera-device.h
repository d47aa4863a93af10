/* Finds cameras by their stable names. These may be called from any thread, once GStreamer has been
 * started. */
#pragma once

#include "ltn-gst.h"

/* The PipeWire property that marks a camera which Lateen publishes. */
#define LTN_CAMERA_PUBLISHED "lateen.published"

/* The one camera called @name, or the first if that is empty. The error says what there is. */
GstDevice *ltn_camera_device_find(const char *name, GError **error);

/* Whether any camera is called @name. */
gboolean ltn_camera_device_exists(const char *name);

/* A camera that is plugged in again is another device. */
gboolean ltn_camera_device_is_connected(GstDevice *device);

char *ltn_camera_device_name(GstDevice *device);
