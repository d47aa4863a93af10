/* Starts GStreamer, and builds and watches pipelines. */
#include "ltn-gst.h"

gboolean ltn_gst_start(GError **error) {
  g_autoptr(GError) failure = NULL;
  return gst_init_check(NULL, NULL, &failure) ||
         ltn_fail(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "cannot start GStreamer: %s",
                  failure->message);
}

gboolean ltn_gst_append(GstElement *pipeline, GstElement *element, GError **error) {
  /* A bin lists its newest child first. */
  GList *children = GST_BIN_CHILDREN(pipeline);
  GstElement *last = children ? children->data : NULL;
  gst_bin_add(GST_BIN(pipeline), element);
  return !last || gst_element_link(last, element) ||
         ltn_fail(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "%s has no format that %s takes",
                  GST_ELEMENT_NAME(last), GST_ELEMENT_NAME(element));
}

GstElement *ltn_gst_add(GstElement *pipeline, const char *factory, GError **error,
                        const char *first_property, ...) {
  GstElement *element = gst_element_factory_make(factory, NULL);
  if (!element) {
    ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "the GStreamer plugin with %s is not installed", factory);
    return NULL;
  }
  va_list properties;
  va_start(properties, first_property);
  g_object_set_valist(G_OBJECT(element), first_property, properties);
  va_end(properties);
  return ltn_gst_append(pipeline, element, error) ? element : NULL;
}

gboolean ltn_gst_play(GstElement *pipeline, GError **error) {
  if (gst_element_set_state(pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE)
    return TRUE;
  return ltn_gst_check(pipeline, error) &&
         ltn_fail(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "it does not start");
}

gboolean ltn_gst_check(GstElement *pipeline, GError **error) {
  g_autoptr(GstMessage) message =
      gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
  if (!message)
    return TRUE;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS)
    return ltn_fail(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "its stream has ended");
  g_autoptr(GError) failure = NULL;
  gst_message_parse_error(message, &failure, NULL);
  return ltn_fail(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "%s", failure->message);
}

void ltn_gst_discard(GstElement *pipeline) {
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(pipeline);
}
