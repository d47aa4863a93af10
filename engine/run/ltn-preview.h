/* The player's working half: decides what to draw next, and what to do about what comes back. It
 * never waits for an executor. Private to the runner, and used by one thread. */
#pragma once

#include "ltn-player.h"
#include "ltn-recorder.h"
#include "ltn-rig.h"

/* What stays as it is set. */
typedef struct {
  gboolean playing;
  gint64 first, end;
  gboolean looping;
  guint reduction;
  gboolean exact;
  gboolean measuring;
} LtnPreviewMode;

/* How it speaks. All but @drawn, which hands over a shot for ltn_preview_take(), are called on its
 * own thread, and keep nothing that they are given. */
typedef struct {
  LtnShotFunc drawn;
  /* @shot is NULL when there is no picture. If it has no reply, only time has moved. */
  void (*shown)(const LtnShot *shot, const LtnPlayhead *head, gpointer data);
  void (*told)(const LtnPlayerStatus *status, gpointer data);
  void (*paused)(gpointer data);
  LtnWrittenFunc written;
} LtnPreviewVoice;

typedef struct LtnPreview LtnPreview;

/* @voice and @cancellable, which ends any wait for a source, must outlive it. */
LtnPreview *ltn_preview_new(const LtnPreviewVoice *voice, gpointer data, GCancellable *cancellable);
void ltn_preview_free(LtnPreview *preview);

/* These are as the player's calls of the same names. */
void ltn_preview_run_on(LtnPreview *preview, LtnExecutor *executor, LtnExecutor *understudy,
                        gboolean distant);
void ltn_preview_seek(LtnPreview *preview, gint64 index);
void ltn_preview_step(LtnPreview *preview, int frames);
void ltn_preview_save_frame(LtnPreview *preview, const char *path);

void ltn_preview_set_mode(LtnPreview *preview, const LtnPreviewMode *mode);

/* Takes on an edit. @compared may be NULL. */
void ltn_preview_update(LtnPreview *preview, const LtnFlow *flow, const char *watched,
                        const char *compared, const char *const *armed);

/* Stops showing anything, and closes the sources. */
void ltn_preview_forget(LtnPreview *preview);

void ltn_preview_take(LtnPreview *preview, LtnShot *shot);

/* Starts whatever is due, and gives the monotonic time by which to call it again, or G_MAXINT64. */
gint64 ltn_preview_work(LtnPreview *preview);
