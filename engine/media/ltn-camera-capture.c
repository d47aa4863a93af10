/* The thread that opens, watches and reopens a camera. */
#include "ltn-camera-capture.h"

#include "ltn-camera-device.h"
#include "ltn-limits.h"

#include <gst/app/gstappsink.h>

#define LOOK_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)
#define RETRY_INTERVAL (500 * G_TIME_SPAN_MILLISECOND)
#define RESET_TIME (5500 * G_TIME_SPAN_MILLISECOND)
#define CLOSING_TIME (2 * G_TIME_SPAN_SECOND)

struct LtnCapture {
  LtnCameraWish wish;

  GMutex lock;
  GCond changed;
  LtnCaptureNews news; /* Only the thread changes the name. */
  gboolean trouble_is_new;
  gint64 last_arrival;
  gboolean quit;
  gboolean done;
};

void ltn_capture_news_clear(LtnCaptureNews *news) {
  g_clear_pointer(&news->sample, gst_sample_unref);
  g_clear_pointer(&news->trouble, g_free);
  g_clear_pointer(&news->name, g_free);
}

static void clear_capture(gpointer data) {
  LtnCapture *capture = data;
  ltn_capture_news_clear(&capture->news);
  g_cond_clear(&capture->changed);
  g_mutex_clear(&capture->lock);
}

/* The pipeline runs on the monotonic clock. Drivers stamp frames by it, but programs that publish a
 * camera may use another or none, and then the time of arrival is the best there is. */
static gint64 capture_time(GstElement *sink, GstSample *sample, gint64 arrival) {
  GstClockTime running = GST_BUFFER_PTS(gst_sample_get_buffer(sample));
  if (running == 0 || !GST_CLOCK_TIME_IS_VALID(running))
    return arrival;
  gint64 time = (gint64)GST_TIME_AS_USECONDS(gst_element_get_base_time(sink) + running);
  return time <= arrival && arrival - time < G_TIME_SPAN_SECOND ? time : arrival;
}

static GstFlowReturn on_sample(GstAppSink *sink, gpointer data) {
  LtnCapture *capture = data;
  gint64 now = g_get_monotonic_time();
  GstSample *sample = gst_app_sink_pull_sample(sink);
  if (!sample)
    return GST_FLOW_OK;
  gint64 time = capture_time(GST_ELEMENT(sink), sample, now);
  g_mutex_lock(&capture->lock);
  g_clear_pointer(&capture->news.sample, gst_sample_unref);
  capture->news.sample = sample;
  capture->news.time = time;
  capture->last_arrival = now;
  g_clear_pointer(&capture->news.trouble, g_free);
  g_cond_broadcast(&capture->changed);
  g_mutex_unlock(&capture->lock);
  return GST_FLOW_OK;
}

/* Takes @trouble. */
static void go_offline(LtnCapture *capture, char *trouble) {
  g_mutex_lock(&capture->lock);
  g_clear_pointer(&capture->news.sample, gst_sample_unref);
  capture->trouble_is_new |= g_strcmp0(trouble, capture->news.trouble) != 0;
  g_free(capture->news.trouble);
  capture->news.trouble = trouble;
  g_cond_broadcast(&capture->changed);
  g_mutex_unlock(&capture->lock);
}

/* FALSE once it is time to quit. */
static gboolean rest(LtnCapture *capture, GTimeSpan span) {
  gint64 until = g_get_monotonic_time() + span;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->lock);
  while (!capture->quit && g_cond_wait_until(&capture->changed, &capture->lock, until))
    continue;
  return !capture->quit;
}

static gboolean build(LtnCapture *capture, GstDevice *device, GstElement *pipeline,
                      GError **error) {
  g_autoptr(GstCaps) offered = gst_device_get_caps(device);
  g_autoptr(GstCaps) mode = offered ? ltn_camera_mode_choose(offered, &capture->wish) : NULL;
  GstElement *camera = mode ? gst_device_create_element(device, NULL) : NULL;
  if (!camera)
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE, "it has no mode that can be read%s",
                    LTN_HAVE_FFMPEG ? "" : "; MJPEG needs a build with -Dffmpeg=enabled");
  /* PipeWire's buffers are only lent: they vanish with the camera, and holding one can stall it. */
  if (g_object_class_find_property(G_OBJECT_GET_CLASS(camera), "always-copy"))
    g_object_set(camera, "always-copy", TRUE, NULL);
  ltn_gst_append(pipeline, camera, NULL);
  GstElement *sink = ltn_gst_add(pipeline, "appsink", error, "caps", mode, "sync", FALSE,
                                 "enable-last-sample", FALSE, NULL);
  if (!sink)
    return FALSE;
  gst_app_sink_set_callbacks(GST_APP_SINK(sink), &(GstAppSinkCallbacks){.new_sample = on_sample},
                             capture, NULL);
  g_autoptr(GstClock) clock = gst_system_clock_obtain();
  gst_pipeline_use_clock(GST_PIPELINE(pipeline), clock);
  return TRUE;
}

static gint64 last_arrival(LtnCapture *capture) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->lock);
  return capture->last_arrival;
}

static gboolean check_silence(LtnCapture *capture, gint64 started, GError **error) {
  gint64 last = last_arrival(capture);
  int seconds = last > started ? LTN_MAX_CAMERA_SILENCE_SECONDS : LTN_MAX_CAMERA_START_SECONDS;
  return g_get_monotonic_time() - MAX(last, started) < seconds * G_TIME_SPAN_SECOND ||
         ltn_fail(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "it sends no frames");
}

/* PipeWire resets a camera only once it has been left alone for five seconds. */
static void leave_alone(LtnCapture *capture, GstDevice *device) {
  gint64 until = g_get_monotonic_time() + RESET_TIME;
  while (g_get_monotonic_time() < until && ltn_camera_device_is_connected(device) &&
         rest(capture, LOOK_INTERVAL))
    continue;
}

/* Returns when the camera fails or goes, or when it is time to quit. */
static void run_device(LtnCapture *capture, GstDevice *device) {
  g_autoptr(GError) error = NULL;
  GstElement *pipeline = gst_pipeline_new(NULL);
  gint64 started = g_get_monotonic_time();
  gboolean running = build(capture, device, pipeline, &error) && ltn_gst_play(pipeline, &error);
  while (running && rest(capture, LOOK_INTERVAL))
    running = ltn_camera_device_is_connected(device) && ltn_gst_check(pipeline, &error) &&
              check_silence(capture, started, &error);
  ltn_gst_discard(pipeline);
  const char *cause = error && ltn_camera_device_is_connected(device) ? error->message : NULL;
  go_offline(capture, g_strdup_printf("the camera '%s' is offline: %s", capture->news.name,
                                      cause ?: "it was unplugged"));
  if (last_arrival(capture) < started)
    leave_alone(capture, device);
}

static void keep_name(LtnCapture *capture, GstDevice *device) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->lock);
  if (!capture->news.name[0]) {
    g_free(capture->news.name);
    capture->news.name = ltn_camera_device_name(device);
  }
}

static gpointer keep_running(gpointer data) {
  LtnCapture *capture = data;
  gboolean was_found = FALSE;
  do {
    g_autoptr(GError) error = NULL;
    g_autoptr(GstDevice) device = ltn_camera_device_find(capture->news.name, &error);
    if (device) {
      was_found = TRUE;
      keep_name(capture, device);
      run_device(capture, device);
    } else if (!was_found) {
      go_offline(capture, g_strdup(error->message));
    }
  } while (rest(capture, RETRY_INTERVAL));

  g_mutex_lock(&capture->lock);
  capture->done = TRUE;
  g_cond_broadcast(&capture->changed);
  g_mutex_unlock(&capture->lock);
  g_atomic_rc_box_release_full(capture, clear_capture);
  return NULL;
}

LtnCapture *ltn_capture_new(const char *name, const LtnCameraWish *wish) {
  LtnCapture *capture = g_atomic_rc_box_new0(LtnCapture);
  capture->wish = *wish;
  capture->news.name = g_strdup(name);
  g_mutex_init(&capture->lock);
  g_cond_init(&capture->changed);
  g_thread_unref(g_thread_new("lateen-camera", keep_running, g_atomic_rc_box_acquire(capture)));
  return capture;
}

/* Waiting lets the camera be opened again at once. But a driver that is stuck cannot be
 * interrupted, so the thread may be left to finish by itself. */
void ltn_capture_free(LtnCapture *capture) {
  gint64 until = g_get_monotonic_time() + CLOSING_TIME;
  g_mutex_lock(&capture->lock);
  capture->quit = TRUE;
  g_cond_broadcast(&capture->changed);
  while (!capture->done && g_cond_wait_until(&capture->changed, &capture->lock, until))
    continue;
  g_mutex_unlock(&capture->lock);
  g_atomic_rc_box_release_full(capture, clear_capture);
}

LtnCaptureNews ltn_capture_take(LtnCapture *capture, gint64 until) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->lock);
  LtnCaptureNews *news = &capture->news;
  while (!news->sample && !capture->trouble_is_new &&
         g_cond_wait_until(&capture->changed, &capture->lock, until))
    continue;
  capture->trouble_is_new = FALSE;
  return (LtnCaptureNews){g_steal_pointer(&news->sample), news->time, g_strdup(news->trouble),
                          g_strdup(news->name)};
}
