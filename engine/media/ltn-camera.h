/* Cameras, as sources and as sinks. GStreamer is started by the first call that needs one. In a
 * build without it, those calls fail and name the option. */
#pragma once

#include "ltn-graph.h"
#include "ltn-sink.h"

/* Whether @settings are those of a `camera` or of a `camera-sink`. */
gboolean ltn_is_camera(const LtnSettings *settings);

/* Whether any node is either. */
gboolean ltn_has_camera(const LtnGraph *graph);

typedef struct {
  char *name;  /* The same whenever it is plugged in. */
  char *label; /* For people. */
  GStrv modes; /* "MJPEG 1280x720 at 60, 30" */
} LtnCamera;

/* The cameras (LtnCamera) that are connected now. The first is the default. */
GPtrArray *ltn_camera_list(GError **error);

/* Opens a source that keeps only its newest frame, and never ends. @size and @rate are wanted
 * unless the settings say otherwise. While the camera is offline, its frames are black and come at
 * its usual rate. With the context's @patient it may start offline; its format is then a guess,
 * which its first real frame replaces. */
LtnSource *ltn_camera_open(const LtnSettings *settings, LtnSize size, LtnRatio rate,
                           const LtnMediaContext *context, GError **error);

/* In place of reading, for a camera that is not the clock: its newest frame, with no wait. The
 * source owns it until the next call. */
LtnFrame *ltn_camera_newest(LtnSource *source, GError **error);

/* Why the frame that it gave last is not a real one, or NULL. The source owns it. */
const char *ltn_camera_trouble(const LtnSource *source);

/* Opens a sink that publishes each frame at once, and never waits for whoever watches. */
LtnSink *ltn_camera_sink_open(const LtnSettings *settings, const LtnSinkInput *input,
                              const LtnMediaContext *context, GError **error);
