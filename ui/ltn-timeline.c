/* Paints the timeline, and scrubs. */
#include "ltn-timeline.h"

#include "ltn-keyframes.h"
#include "ltn-paint.h"
#include "ltn-widgets.h"

#include <math.h>

enum {
  MARGIN = 8,
  TRACK_Y = 22,
  KEY_REACH = 7,
  LABEL_PITCH = 56,
  FIRST_SECONDS = 10,
};

struct _LtnTimeline {
  GtkWidget parent_instance;
  LtnDocument *document;
  LtnPlayer *player;
  gint64 span, index;
  gint64 first, end;
  LtnRatio rate;
  GArray *own_keys, *all_keys; /* Frames, of the selected node and of every node. */

  gboolean dragging;
  gint64 held_key; /* The frame of the key that is being dragged, or -1. */
  gint64 pointed;
};

G_DEFINE_FINAL_TYPE(LtnTimeline, ltn_timeline, GTK_TYPE_WIDGET)

static gint64 key_at(const GArray *keys, guint index) {
  return g_array_index(keys, gint64, index);
}

static double track_width(LtnTimeline *self) {
  return MAX(gtk_widget_get_width(GTK_WIDGET(self)) - 2 * MARGIN, 1);
}

static float x_of(LtnTimeline *self, double frame) {
  double part = frame / (double)MAX(self->span - 1, 1);
  return roundf((float)(MARGIN + CLAMP(part, 0, 1) * track_width(self)));
}

static gint64 frame_at(LtnTimeline *self, double x) {
  return llround(CLAMP((x - MARGIN) / track_width(self), 0, 1) * (double)(self->span - 1));
}

/* It doubles, so that the ruler seldom changes. */
static gint64 find_span(LtnTimeline *self) {
  const LtnView *view = ltn_player_view(self->player);
  gint64 needed = MAX(view->stamp.index, self->end - 1);
  for (guint i = 0; i < self->all_keys->len; i++)
    needed = MAX(needed, key_at(self->all_keys, i));
  gint64 last = MAX(ltn_player_frame_at(self->player, FIRST_SECONDS), 1);
  while (last < needed)
    last *= 2;
  return view->frames > 0 ? view->frames : last + 1;
}

static void find_keys(LtnTimeline *self) {
  const LtnGraph *graph = ltn_document_board(self->document)->graph;
  const LtnCard *card = ltn_document_selected_card(self->document);
  g_array_set_size(self->own_keys, 0);
  g_array_set_size(self->all_keys, 0);
  for (guint i = 0; i < graph->vertices->len; i++)
    ltn_add_key_frames(self->player, ltn_graph_vertex(graph, i), self->all_keys);
  if (card)
    ltn_add_key_frames(self->player, card->vertex, self->own_keys);
  self->rate = ltn_player_view(self->player)->rate;
  self->span = self->dragging ? self->span : find_span(self);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void ltn_timeline_follow(LtnTimeline *self) {
  const LtnView *view = ltn_player_view(self->player);
  float x = x_of(self, (double)self->index);
  gint64 span = self->span;
  if (view->rate.num != self->rate.num || view->rate.den != self->rate.den)
    find_keys(self);
  self->index = view->stamp.index;
  self->span = self->dragging ? span : find_span(self);
  if (span != self->span || x != x_of(self, (double)self->index))
    gtk_widget_queue_draw(GTK_WIDGET(self));
  if (!ltn_player_status(self->player)->playing)
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_VALUE_MIN, 0.0,
                                   GTK_ACCESSIBLE_PROPERTY_VALUE_MAX, (double)(self->span - 1),
                                   GTK_ACCESSIBLE_PROPERTY_VALUE_NOW, (double)self->index, -1);
}

void ltn_timeline_set_range(LtnTimeline *self, gint64 first, gint64 end) {
  self->first = first;
  self->end = end;
  find_keys(self);
}

gint64 ltn_timeline_span(LtnTimeline *self) {
  return self->span;
}

void ltn_timeline_go_to_key(LtnTimeline *self, int direction) {
  ltn_go_to_key(self->player, self->own_keys->len ? self->own_keys : self->all_keys, direction);
}

static GdkRGBA faded(GdkRGBA color, float alpha) {
  color.alpha *= alpha;
  return color;
}

static double choose_step(double least) {
  static const double steps[] = {15, 30, 60, 120, 300, 600, 1200, 1800, 3600};
  for (guint i = 0; least > 10 && i < G_N_ELEMENTS(steps); i++)
    if (steps[i] >= least)
      return steps[i];
  return least > 10 ? 3600 * ltn_round_step(least / 3600) : ltn_round_step(least);
}

static char *time_to_text(double seconds, double step) {
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  if (step < 1)
    return g_strdup(g_ascii_formatd(number, sizeof number, "%g", seconds));
  return g_strdup_printf("%d:%02d", (int)(seconds / 60), (int)fmod(seconds, 60));
}

static void paint_ruler(LtnTimeline *self, GtkSnapshot *snapshot, GdkRGBA ink) {
  double rate = (double)self->rate.num / self->rate.den,
         last = (double)MAX(self->span - 1, 1) / rate;
  double step = choose_step(MAX(last * LABEL_PITCH / track_width(self), 1 / rate));
  GdkRGBA line = faded(ink, 0.3F), text = faded(ink, 0.65F);
  for (int i = 0; i * step <= last; i++) {
    float x = x_of(self, i * step * rate);
    g_autofree char *label = time_to_text(i * step, step);
    gtk_snapshot_append_color(snapshot, &line, &GRAPHENE_RECT_INIT(x, 5, 1, TRACK_Y - 9));
    if (x + LABEL_PITCH * 0.5 < track_width(self) + MARGIN)
      ltn_paint_text(GTK_WIDGET(self), snapshot, label, (graphene_point_t){x + 4, 1},
                     (graphene_point_t){0, 0}, &text, NULL);
  }
}

static void paint_stretch(LtnTimeline *self, GtkSnapshot *snapshot, gint64 first, gint64 last,
                          GdkRGBA color) {
  float left = x_of(self, (double)first), right = x_of(self, (double)last);
  ltn_paint_rounded(snapshot, GRAPHENE_RECT_INIT(left - 1, TRACK_Y - 2, right - left + 3, 4), 2,
                    &color);
}

static void paint_key(LtnTimeline *self, GtkSnapshot *snapshot, gint64 frame, float side,
                      GdkRGBA color) {
  gtk_snapshot_save(snapshot);
  gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(x_of(self, (double)frame) + 0.5F, TRACK_Y));
  gtk_snapshot_rotate(snapshot, 45);
  gtk_snapshot_append_color(snapshot, &color,
                            &GRAPHENE_RECT_INIT(-side / 2, -side / 2, side, side));
  gtk_snapshot_restore(snapshot);
}

static void paint_keys(LtnTimeline *self, GtkSnapshot *snapshot, GdkRGBA ink) {
  GdkRGBA gold = ltn_widget_color(GTK_WIDGET(self), "keyframe_color");
  for (guint i = 0; i < self->all_keys->len; i++)
    paint_key(self, snapshot, key_at(self->all_keys, i), 6, faded(ink, 0.6F));
  for (guint i = 0; i < self->own_keys->len; i++) {
    gint64 frame = key_at(self->own_keys, i);
    paint_key(self, snapshot, self->dragging && frame == self->held_key ? self->pointed : frame, 9,
              gold);
  }
}

static void snapshot_timeline(GtkWidget *widget, GtkSnapshot *snapshot) {
  LtnTimeline *self = LTN_TIMELINE(widget);
  GdkRGBA ink = ltn_widget_color(widget, "window_fg_color");
  GdkRGBA accent = ltn_widget_color(widget, "accent_bg_color");
  paint_ruler(self, snapshot, ink);
  paint_stretch(self, snapshot, 0, self->span - 1, faded(ink, 0.15F));
  if (self->first > 0 || self->end >= 0)
    paint_stretch(self, snapshot, self->first, (self->end >= 0 ? self->end : self->span) - 1,
                  faded(accent, 0.7F));
  float x =
      x_of(self, (double)(self->dragging && self->held_key < 0 ? self->pointed : self->index));
  ltn_paint_rounded(snapshot, GRAPHENE_RECT_INIT(x - 1, 2, 3, TRACK_Y + 7), 1.5F, &accent);
  paint_keys(self, snapshot, ink);
}

static void point_at(LtnTimeline *self, gint64 frame) {
  if (frame != self->pointed && self->held_key < 0)
    ltn_player_seek(self->player, frame);
  self->pointed = frame;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_drag_begin(LtnTimeline *self, double x, double y) {
  gtk_widget_grab_focus(GTK_WIDGET(self));
  ltn_player_set_playing(self->player, FALSE);
  self->dragging = TRUE;
  self->held_key = self->pointed = -1;
  for (guint i = 0; i < self->own_keys->len; i++)
    if (hypot(x - x_of(self, (double)key_at(self->own_keys, i)), y - TRACK_Y) <= KEY_REACH)
      self->held_key = key_at(self->own_keys, i);
  point_at(self, self->held_key >= 0 ? self->held_key : frame_at(self, x));
}

static void on_drag_update(LtnTimeline *self, double dx, double dy, GtkGestureDrag *drag) {
  double x = 0, y = 0;
  gtk_gesture_drag_get_start_point(drag, &x, &y);
  if (self->held_key < 0 || self->pointed != self->held_key || fabs(dx) > KEY_REACH / 2.0)
    point_at(self, frame_at(self, x + dx));
}

static void move_keys(LtnTimeline *self, gint64 from, gint64 to) {
  const LtnCard *card = ltn_document_selected_card(self->document);
  if (card && from != to)
    ltn_command_move_keys(self->document, self->player, card->vertex, from, to);
  ltn_player_seek(self->player, to);
}

static void on_drag_end(LtnTimeline *self) {
  self->dragging = FALSE;
  self->index = self->pointed;
  if (self->held_key >= 0)
    move_keys(self, self->held_key, self->pointed);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static gboolean is_on_key(LtnTimeline *self) {
  for (guint i = 0; i < self->own_keys->len; i++)
    if (key_at(self->own_keys, i) == self->index)
      return TRUE;
  return FALSE;
}

/* With Shift, the key under the playhead goes along. */
static gboolean on_key(LtnTimeline *self, guint key, guint code, GdkModifierType state) {
  gint64 frames = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
  gint64 seconds = (key == GDK_KEY_Page_Down) - (key == GDK_KEY_Page_Up);
  if (!frames && !seconds)
    return GDK_EVENT_PROPAGATE;
  frames += ltn_player_frame_at(self->player, (double)seconds);
  ltn_player_set_playing(self->player, FALSE);
  if (state & GDK_SHIFT_MASK && is_on_key(self)) {
    gint64 from = self->index;
    self->index = MAX(from + frames, 0);
    move_keys(self, from, self->index);
  } else {
    ltn_player_step(self->player, (int)frames);
  }
  return GDK_EVENT_STOP;
}

void ltn_timeline_bind(LtnTimeline *self, LtnDocument *document, LtnPlayer *player) {
  self->document = document;
  self->player = player;
  g_signal_connect_object(document, "marked", G_CALLBACK(find_keys), self, G_CONNECT_SWAPPED);
  find_keys(self);
}

static void finalize(GObject *object) {
  g_array_unref(LTN_TIMELINE(object)->own_keys);
  g_array_unref(LTN_TIMELINE(object)->all_keys);
  G_OBJECT_CLASS(ltn_timeline_parent_class)->finalize(object);
}

static void ltn_timeline_class_init(LtnTimelineClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->snapshot = snapshot_timeline;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "timeline");
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_SLIDER);
}

static void ltn_timeline_init(LtnTimeline *self) {
  GtkGesture *drag = gtk_gesture_drag_new();
  GtkEventController *keys = gtk_event_controller_key_new();
  self->end = -1;
  self->own_keys = g_array_new(FALSE, FALSE, sizeof(gint64));
  self->all_keys = g_array_new(FALSE, FALSE, sizeof(gint64));
  g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), self);
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
  gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
}
