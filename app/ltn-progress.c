/* Draws the progress bar. */
#include "ltn-progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum {
  REDRAW_INTERVAL = G_USEC_PER_SEC / 10,
  LONGEST_BAR = 40,
  SHORTEST_BAR = 8,
};

static int terminal_width(void) {
  struct winsize size;
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

static void append_duration(GString *text, double seconds) {
  gint64 whole = (gint64)MIN(seconds + 0.5, G_MAXINT);
  if (whole >= 3600)
    g_string_append_printf(text, "%d:%02d", (int)(whole / 3600), (int)(whole / 60 % 60));
  else
    g_string_append_printf(text, "%d", (int)(whole / 60));
  g_string_append_printf(text, ":%02d", (int)(whole % 60));
}

static void prepend_bar(GString *text, double part) {
  gboolean unicode = g_get_console_charset(NULL);
  int length = MIN(terminal_width() - (int)text->len - 3, LONGEST_BAR);
  if (length < SHORTEST_BAR)
    return;
  g_string_prepend(text, "  ");
  for (int i = length - 1; i >= 0; i--)
    g_string_prepend(text, i < part * length ? (unicode ? "█" : "#") : (unicode ? "░" : "-"));
}

void ltn_progress_show(gint64 done, gint64 total, gpointer data) {
  LtnProgress *progress = data;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress->lock);
  gint64 now = g_get_monotonic_time();
  /* The rate is counted from the first frame, which also waits for the compiler. */
  if (done == 1 || progress->first == 0) {
    progress->started = now;
    progress->first = done;
  }
  if (done <= progress->first || now - progress->drawn < REDRAW_INTERVAL || !isatty(STDERR_FILENO))
    return;
  progress->drawn = now;

  double rate =
      (double)(done - progress->first) * G_USEC_PER_SEC / (double)MAX(now - progress->started, 1);
  g_autoptr(GString) line = g_string_new(NULL);
  if (total >= done) {
    g_string_printf(line, "%3d%%  %" G_GINT64_FORMAT "/%" G_GINT64_FORMAT " frames  %.1f fps  ",
                    (int)(100 * done / total), done, total, rate);
    append_duration(line, (double)(total - done) / rate);
    g_string_append(line, " left");
    prepend_bar(line, (double)done / (double)total);
  } else {
    g_string_printf(line, "%" G_GINT64_FORMAT " frames  %.1f fps", done, rate);
  }
  fprintf(stderr, ERASE_LINE "%s", line->str);
}

void ltn_progress_show_bytes(LtnProgress *progress, const char *verb, gint64 done, gint64 total) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress->lock);
  gint64 now = g_get_monotonic_time();
  if (now - progress->drawn < REDRAW_INTERVAL || !isatty(STDERR_FILENO))
    return;
  progress->drawn = now;
  g_autoptr(GString) line = g_string_new(NULL);
  g_string_printf(line, "%s %.1f of %.1f MB", verb, (double)done / 1e6, (double)total / 1e6);
  prepend_bar(line, (double)done / (double)MAX(total, 1));
  fprintf(stderr, ERASE_LINE "%s", line->str);
}

static void erase(LtnProgress *progress) {
  if (progress->drawn)
    fputs(ERASE_LINE, stderr);
  progress->drawn = 0;
}

void ltn_progress_say(LtnProgress *progress, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress->lock);
  erase(progress);
  fprintf(stderr, "%s\n", line);
}

void ltn_progress_warn(const char *message, gpointer progress) {
  ltn_progress_say(progress, "lateen: warning: %s", message);
}

void ltn_progress_end(LtnProgress *progress, gint64 frames, double seconds) {
  erase(progress);
  if (frames > 1 && isatty(STDERR_FILENO))
    fprintf(stderr, "%" G_GINT64_FORMAT " frames in %.1f s, %.1f fps\n", frames, seconds,
            (double)frames / seconds);
}
