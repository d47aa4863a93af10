/* What all use of GStreamer shares: starting it, and building and watching pipelines. */
#pragma once

#include "ltn-error.h"

#include <gst/gst.h>

/* May be called often, and from any thread. */
gboolean ltn_gst_start(GError **error);

/* Adds @element, which is floating, to @pipeline, and links it to the one that was added before. */
gboolean ltn_gst_append(GstElement *pipeline, GstElement *element, GError **error);

/* The same for a new element of the kind @factory, with the properties that follow, up to a NULL.
 * The pipeline owns it. */
GstElement *ltn_gst_add(GstElement *pipeline, const char *factory, GError **error,
                        const char *first_property, ...) G_GNUC_NULL_TERMINATED;

gboolean ltn_gst_play(GstElement *pipeline, GError **error);

/* Fails if the pipeline has failed or ended. */
gboolean ltn_gst_check(GstElement *pipeline, GError **error);

/* Stops and frees it. */
void ltn_gst_discard(GstElement *pipeline);
