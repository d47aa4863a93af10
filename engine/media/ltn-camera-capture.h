/* Keeps one camera running, on a thread of its own: it holds the newest sample, notices when the
 * camera goes, and opens it again when it is back. */
#pragma once

#include "ltn-camera-mode.h"

typedef struct LtnCapture LtnCapture;

/* An empty @name is the first camera that there is, and from then on only that one. GStreamer must
 * have been started. */
LtnCapture *ltn_capture_new(const char *name, const LtnCameraWish *wish);
void ltn_capture_free(LtnCapture *capture);

typedef struct {
  GstSample *sample; /* NULL if none has come since the last was taken. */
  gint64 time;       /* When it was captured, on the monotonic clock. */
  char *trouble;     /* Why the camera is offline, or NULL. */
  char *name;
} LtnCaptureNews;

void ltn_capture_news_clear(LtnCaptureNews *news);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtnCaptureNews, ltn_capture_news_clear)

/* Waits for a sample or for new trouble, but no longer than until the monotonic time @until. */
LtnCaptureNews ltn_capture_take(LtnCapture *capture, gint64 until);
