/* A progress bar on standard error, if that is a terminal, and warnings that do not tear it. */
#pragma once

#include <glib.h>

typedef struct {
  GMutex lock;
  gint64 started;
  gint64 first; /* The count at that time, or 0. */
  gint64 drawn; /* When the bar was last drawn, or 0 if it is not showing. */
} LtnProgress;

/* An LtnProgressFunc and an LtnWarnFunc, for a zeroed LtnProgress. */
void ltn_progress_show(gint64 done, gint64 total, gpointer data);
void ltn_progress_warn(const char *message, gpointer progress);

/* A bar for bytes on their way, after a word such as "sending". */
void ltn_progress_show_bytes(LtnProgress *progress, const char *verb, gint64 done, gint64 total);

/* Prints a line, from any thread. */
void ltn_progress_say(LtnProgress *progress, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes the bar away. With @frames above 1, a line that sums up takes its place. */
void ltn_progress_end(LtnProgress *progress, gint64 frames, double seconds);
