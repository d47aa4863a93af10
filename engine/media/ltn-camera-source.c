/* A camera as a source. Only the frames that are read are decoded, and time goes on without it. */
#include "ltn-camera.h"

#include "ltn-camera-capture.h"
#include "ltn-camera-frame.h"
#include "ltn-fit.h"
#include "ltn-gst.h"
#include "ltn-limits.h"
#include "ltn-pixels.h"
#include "ltn-source-private.h"

#include <math.h>

/* How long a wait goes on before it looks for a cancel. */
#define WAIT_SLICE (100 * G_TIME_SPAN_MILLISECOND)
/* How long the flow waits for a late frame before it goes on with the last. */
#define PATIENCE (250 * G_TIME_SPAN_MILLISECOND)

enum {
  TICKS_A_SECOND = 90000,
  /* Containers that count milliseconds must still see the stamps rise. */
  LEAST_TICKS = TICKS_A_SECOND / 500,
};

typedef struct {
  LtnSource source;
  LtnCameraWish wish;
  LtnCapture *capture;
  LtnRepacker *repacker;
  LtnFitter *fitter; /* NULL until the first real frame. */
  char *trouble;
  gboolean saw_corruption;

  LtnFrame *frame; /* The newest, or black. */
  gint64 captured;
  gboolean unread;

  gint64 first_time;
  gint64 due; /* When the next frame is given, whether or not the camera has sent one. */
  gint64 last_ticks;
} Camera;

static void set_frame(Camera *self, LtnFrame *frame, gint64 captured) {
  g_clear_pointer(&self->frame, ltn_frame_unref);
  self->frame = frame;
  self->captured = captured;
  self->unread = TRUE;
}

static gboolean go_offline(Camera *self, const char *trouble, GError **error) {
  LtnSource *source = &self->source;
  if (!self->fitter && !source->context.patient)
    return ltn_fail(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "%s", trouble);
  if (!self->trouble) {
    ltn_media_warn(&source->context, NULL, "%s; its frames are black until it is back", trouble);
    set_frame(self, ltn_frame_new_black(&source->info.format, error), g_get_monotonic_time());
  }
  g_free(self->trouble);
  self->trouble = g_strdup(trouble);
  return self->frame != NULL;
}

static gboolean was_wish_explicit(const LtnSettings *settings) {
  return ltn_settings_number(settings, "width") > 0 ||
         ltn_settings_number(settings, "height") > 0 || ltn_settings_number(settings, "rate") > 0;
}

static void adopt_format(Camera *self, const LtnFrame *frame, const LtnCaptureNews *news) {
  LtnSource *source = &self->source;
  LtnRatio rate = {0};
  gst_structure_get_fraction(gst_caps_get_structure(gst_sample_get_caps(news->sample), 0),
                             "framerate", &rate.num, &rate.den);
  source->info.format = frame->format;
  source->info.rate = rate = rate.num > 0 ? rate : self->wish.rate;
  source->name = g_strdup_printf("camera '%s'", news->name);
  self->fitter = ltn_fitter_new(source);
  LtnSize size = frame->format.size;
  if (was_wish_explicit(&source->settings) && !ltn_camera_wish_is_met(&self->wish, size, rate))
    ltn_media_warn(&source->context, source->name,
                   "no mode is as large and as fast as wanted; using %dx%d at %.5g", size.width,
                   size.height, (double)rate.num / rate.den);
}

static gboolean skip_corrupt(Camera *self, const char *name, GError *failure, GError **error) {
  if (failure->code != LTN_ERROR_INVALID)
    return ltn_fail(error, failure->code, LTN_NOWHERE, "the camera '%s': %s", name,
                    failure->message);
  if (!self->saw_corruption)
    ltn_media_warn(&self->source.context, NULL,
                   "the camera '%s' sent a corrupt frame (%s); such frames are skipped", name,
                   failure->message);
  self->saw_corruption = TRUE;
  return TRUE;
}

static gboolean take_sample(Camera *self, const LtnCaptureNews *news, GError **error) {
  g_autoptr(GError) failure = NULL;
  g_autoptr(LtnFrame) frame = ltn_repacker_import(self->repacker, news->sample, &failure);
  if (!frame)
    return skip_corrupt(self, news->name, failure, error);
  if (self->trouble)
    ltn_media_warn(&self->source.context, NULL, "the camera '%s' is back", news->name);
  g_clear_pointer(&self->trouble, g_free);
  if (!self->fitter)
    adopt_format(self, frame, news);
  set_frame(self, ltn_fitter_fit(self->fitter, frame, error), news->time);
  return self->frame != NULL;
}

static gboolean catch_up(Camera *self, gint64 until, GError **error) {
  if (!ltn_check_cancelled(self->source.context.cancellable, error))
    return FALSE;
  g_auto(LtnCaptureNews) news = ltn_capture_take(self->capture, until);
  if (news.sample)
    return take_sample(self, &news, error);
  return !news.trouble || go_offline(self, news.trouble, error);
}

/* Waits for an unread frame, but no longer than until @deadline. */
static gboolean await_frame(Camera *self, gint64 deadline, GError **error) {
  gint64 now = g_get_monotonic_time();
  do {
    if (!catch_up(self, self->unread ? now : MIN(deadline, now + WAIT_SLICE), error))
      return FALSE;
    now = g_get_monotonic_time();
  } while (!self->unread && now < deadline);
  return TRUE;
}

/* What a node leaves at 0 is the flow's, but one side alone keeps the flow's shape. */
static LtnCameraWish read_wish(const LtnSettings *settings, LtnSize size, LtnRatio rate) {
  double width = ltn_settings_number(settings, "width");
  double height = ltn_settings_number(settings, "height");
  double shape = (double)size.width / size.height, wanted = ltn_settings_number(settings, "rate");
  if (width > 0 || height > 0)
    size = (LtnSize){(int)(width > 0 ? width : MAX(height * shape, 1)),
                     (int)(height > 0 ? height : MAX(width / shape, 1))};
  if (wanted > 0)
    gst_util_double_to_fraction(MAX(wanted, 0.001), &rate.num, &rate.den);
  return (LtnCameraWish){size, rate};
}

static gboolean start(Camera *self, LtnSize size, GError **error) {
  LtnSource *source = &self->source;
  self->wish = read_wish(&source->settings, size, source->info.rate);
  source->info.format = ltn_format_packed(self->wish.size, 3, 8);
  source->info.rate = self->wish.rate;
  self->capture = ltn_capture_new(ltn_settings_text(&source->settings, "device"), &self->wish);
  /* The capture gives up a moment sooner, and knows more about why. */
  gint64 deadline =
      g_get_monotonic_time() + (LTN_MAX_CAMERA_START_SECONDS + 1) * G_TIME_SPAN_SECOND;
  if (!await_frame(self, deadline, error))
    return FALSE;
  return self->frame || go_offline(self,
                                   self->saw_corruption ? "the camera sends only corrupt frames"
                                                        : "the camera does not answer",
                                   error);
}

static gboolean open_camera(LtnSource *source, GError **error) {
  g_clear_pointer(&source->name, g_free);
  source->info.moving = source->info.live = TRUE;
  source->info.tick = (LtnRatio){1, TICKS_A_SECOND};
  ((Camera *)source)->repacker = ltn_repacker_new();
  return ltn_gst_start(error);
}

static void stamp_frame(Camera *self, gint64 time, LtnStamp *stamp) {
  LtnRatio rate = self->source.info.rate;
  if (stamp->index == 0)
    self->first_time = time;
  gint64 ticks = (time - self->first_time) * TICKS_A_SECOND / G_TIME_SPAN_SECOND;
  stamp->ticks = self->last_ticks = stamp->index ? MAX(ticks, self->last_ticks + LEAST_TICKS) : 0;
  stamp->duration = MAX(llround((double)TICKS_A_SECOND * rate.den / rate.num), 1);
}

static gboolean read_frame(LtnSource *source, LtnFrame **frame, LtnStamp *stamp, GError **error) {
  Camera *self = (Camera *)source;
  if (!await_frame(self, self->due, error))
    return FALSE;
  GTimeSpan period = G_TIME_SPAN_SECOND * source->info.rate.den / source->info.rate.num;
  gint64 now = g_get_monotonic_time();
  gboolean real = self->unread && !self->trouble;
  gboolean on_time = now >= self->due && now - self->due < period;
  gint64 time = real ? self->captured : on_time ? self->due : now;
  self->due = time + (real ? MAX(3 * period, PATIENCE) : period);
  self->unread = FALSE;
  stamp_frame(self, time, stamp);
  *frame = ltn_frame_ref(self->frame);
  return TRUE;
}

static void clear_camera(LtnSource *source) {
  Camera *self = (Camera *)source;
  g_clear_pointer(&self->capture, ltn_capture_free);
  g_clear_pointer(&self->repacker, ltn_repacker_free);
  g_clear_pointer(&self->fitter, ltn_fitter_free);
  g_clear_pointer(&self->frame, ltn_frame_unref);
  g_free(self->trouble);
}

static const LtnSourceClass camera_class = {
    .size = sizeof(Camera), .open = open_camera, .read = read_frame, .clear = clear_camera};

LtnSource *ltn_camera_open(const LtnSettings *settings, LtnSize size, LtnRatio rate,
                           const LtnMediaContext *context, GError **error) {
  g_autoptr(LtnSource) source =
      ltn_source_open_as(&camera_class, "", settings, rate, context, error);
  return source && start((Camera *)source, size, error) ? g_steal_pointer(&source) : NULL;
}

LtnFrame *ltn_camera_newest(LtnSource *source, GError **error) {
  Camera *self = (Camera *)source;
  return catch_up(self, 0, error) ? self->frame : NULL;
}

const char *ltn_camera_trouble(const LtnSource *source) {
  return ((const Camera *)source)->trouble;
}
