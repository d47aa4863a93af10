/* The figures around the picture: time, size, speed, zoom, the probe and the histogram. */
#include "ltn-paint.h"
#include "ltn-viewer-private.h"
#include "ltn-widgets.h"

#include <glib/gi18n.h>
#include <math.h>

/* Below this part of the flow's own rate, the rate is marked as slow. */
#define FAST_ENOUGH 0.9

enum {
  FLOAT_DIGITS = 9,
};

static const char *const channel_names[] = {"R", "G", "B", "A"};

static void show_time(LtnViewer *self, const LtnView *view) {
  gint64 hundredths = self->frame ? llround(ltn_stamp_seconds(&view->stamp) * 100) : 0;
  g_autofree char *time = g_strdup_printf("%d:%02d.%02d", (int)(hundredths / 6000),
                                          (int)(hundredths / 100 % 60), (int)(hundredths % 100));
  g_autofree char *index = g_strdup_printf(_("Frame %d"), self->frame ? (int)view->stamp.index : 0);
  gboolean live = self->frame && !view->seekable && ltn_player_status(self->player)->running;
  gtk_label_set_label(self->time, time);
  gtk_label_set_label(self->index, index);
  gtk_widget_set_visible(self->live, live);
  gtk_widget_set_visible(GTK_WIDGET(self->timeline), !live);
}

static void show_size(LtnViewer *self, const LtnView *view) {
  const LtnWire *wire = &view->watched.wire;
  g_autoptr(GString) text = g_string_new(NULL);
  if (self->frame && wire->length > 0)
    g_string_printf(text, ngettext("%d value", "%d values", wire->length), wire->length);
  else if (self->frame)
    g_string_printf(text, "%d × %d", wire->size.width, wire->size.height);
  if (self->frame && view->reduction > 1)
    g_string_append_printf(text, _(" at 1/%u"), view->reduction);
  ltn_label_show(self->size, text->str);
}

/* It counts the pictures that reach the screen. A flow that time does not change has none. */
static void show_rate(LtnViewer *self, const LtnView *view, gboolean new_picture) {
  gint64 now = g_get_monotonic_time(), passed = now - self->counted_since;
  gboolean playing = self->frame && ltn_player_status(self->player)->playing;
  self->frames_counted += new_picture;
  if (playing && passed < G_TIME_SPAN_SECOND)
    return;
  double rate = self->frames_counted * (double)G_TIME_SPAN_SECOND / (double)MAX(passed, 1);
  g_autofree char *text = g_strdup_printf(_("%.*f fps"), rate < 10, rate);
  ltn_label_show(self->rate, playing && view->moves && self->counting ? text : NULL);
  ltn_widget_set_class(GTK_WIDGET(self->rate), "slow",
                       rate < FAST_ENOUGH * view->rate.num / view->rate.den);
  self->counting = playing;
  self->frames_counted = 0;
  self->counted_since = now;
}

void ltn_viewer_show_readings(LtnViewer *self, gboolean new_picture) {
  const LtnView *view = ltn_player_view(self->player);
  int channel = ltn_viewer_get(self, "channel");
  gboolean has_scope = self->frame && view->watched.frame && ltn_viewer_get(self, "histogram");
  show_time(self, view);
  show_rate(self, view, new_picture);
  if (!new_picture)
    return;
  show_size(self, view);
  gtk_label_set_label(self->channel, channel < 0 ? "RGB" : channel_names[channel]);
  ltn_widget_set_class(GTK_WIDGET(self->channel), "solo", channel >= 0);
  gtk_widget_set_visible(self->scope, has_scope);
  if (has_scope)
    ltn_histogram_show(self->histogram, &view->watched, channel);
  ltn_viewer_show_probe(self);
}

/* Pictures count from the bottom left, as shaders do, and data from the top left, as arrays do. */
static char *describe_place(const LtnPicture *picture, int x, int y) {
  LtnSize size = picture->frame->format.size, whole = picture->wire.size;
  int column = (int)((gint64)x * whole.width / size.width);
  int row = (int)((gint64)y * whole.height / size.height);
  if (!picture->data)
    return g_strdup_printf("x %d  y %d", column, whole.height - 1 - row);
  return ltn_frame_length(picture->frame, &picture->wire)
             ? g_strdup_printf("[%d]", y * size.width + x)
             : g_strdup_printf("[%d, %d]", row, column);
}

static char *describe_values(const LtnPicture *picture, int x, int y) {
  const LtnFrame *frame = picture->frame;
  GString *markup = g_string_new(NULL);
  for (guint c = 0; c < frame->format.channels; c++) {
    const GdkRGBA *color = ltn_channel_color(c);
    g_autofree char *number =
        ltn_number_to_text(frame, ltn_frame_number(frame, x, y, c), FLOAT_DIGITS);
    if (frame->format.channels > 1)
      g_string_append_printf(markup, "%s<span weight='bold' color='#%02x%02x%02x'>%s</span> ",
                             c ? "  " : "", (guint)(color->red * 255), (guint)(color->green * 255),
                             (guint)(color->blue * 255), channel_names[c]);
    g_string_append(markup, number);
  }
  return g_string_free(markup, FALSE);
}

void ltn_viewer_show_probe(LtnViewer *self) {
  int x = 0, y = 0;
  gboolean fits = FALSE;
  double percent = 100 * ltn_screen_zoom(self->screen, &fits);
  g_autofree char *zoom = g_strdup_printf(_("%.*f%%"), percent < 10, percent);
  ltn_label_show(self->zoom, fits ? NULL : zoom);
  const LtnPicture *picture = ltn_screen_probe(self->screen, &x, &y);
  /* The first frames after the probe is switched on are still rounded. */
  gboolean exact = picture && picture->frame->format.depth == 32;
  g_autofree char *place = exact ? describe_place(picture, x, y) : NULL;
  g_autofree char *values = exact ? describe_values(picture, x, y) : NULL;
  gtk_widget_set_visible(self->readout, exact);
  gtk_label_set_label(self->probe_place, place ?: "");
  gtk_label_set_markup(self->probe_values, values ?: "");
}
