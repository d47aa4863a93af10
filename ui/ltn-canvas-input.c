/* Panning, zooming, double clicks, the context menu and dropped files. */
#include "ltn-canvas-private.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  /* Pixels that one click of a wheel counts for. */
  WHEEL_STEP = 48,
  /* Pixels of scrolling that double the zoom. */
  DOUBLING = 240,
};

static void on_motion(LtnCanvas *self, double x, double y) {
  graphene_point_init(&self->pointer, x, y);
  self->has_pointer = TRUE;
}

/* What the context menu adds goes where it was opened. */
static void on_leave(LtnCanvas *self) {
  self->has_pointer = gtk_widget_get_visible(GTK_WIDGET(self->menu));
}

static gboolean on_scroll(GtkEventControllerScroll *scroll, double dx, double dy, LtnCanvas *self) {
  GdkModifierType keys = gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(scroll));
  double step =
      gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_WHEEL ? WHEEL_STEP : 1;
  double x = self->pointer.x, y = self->pointer.y;
  graphene_point_t point = ltn_canvas_to_board(self, x, y);
  if (keys & GDK_CONTROL_MASK)
    ltn_canvas_look(self, point, x, y, self->zoom * exp2(-dy * step / DOUBLING));
  else if (keys & GDK_SHIFT_MASK)
    ltn_canvas_look(self, point, x - (dx + dy) * step, y, self->zoom);
  else
    ltn_canvas_look(self, point, x - dx * step, y - dy * step, self->zoom);
  return TRUE;
}

static void on_pan_begin(LtnCanvas *self, double x, double y) {
  self->grip = ltn_canvas_to_board(self, x, y);
}

static void on_pan(GtkGesture *gesture, GdkEventSequence *sequence, LtnCanvas *self) {
  double x = 0, y = 0;
  gtk_gesture_get_point(gesture, sequence, &x, &y);
  ltn_canvas_look(self, self->grip, x, y, self->zoom);
}

static void on_pinch_begin(GtkGesture *gesture, GdkEventSequence *sequence, LtnCanvas *self) {
  double x = 0, y = 0;
  gtk_gesture_get_bounding_box_center(gesture, &x, &y);
  self->grip = ltn_canvas_to_board(self, x, y);
  self->pinch_zoom = self->zoom;
}

static void on_pinch(GtkGesture *gesture, double scale, LtnCanvas *self) {
  double x = 0, y = 0;
  gtk_gesture_get_bounding_box_center(gesture, &x, &y);
  ltn_canvas_look(self, self->grip, x, y, self->pinch_zoom * scale);
}

static void open_menu(LtnCanvas *self, const LtnCard *card, double x, double y) {
  if (!card || !ltn_document_is_selected(self->document, card->id))
    ltn_document_select_one(self->document, card ? card->id : NULL);
  gtk_popover_set_pointing_to(self->menu, &(GdkRectangle){(int)x, (int)y, 1, 1});
  gtk_popover_popup(self->menu);
}

static void on_click(GtkGestureSingle *click, int presses, double x, double y, LtnCanvas *self) {
  guint button = gtk_gesture_single_get_current_button(click);
  if (button != GDK_BUTTON_SECONDARY && (button != GDK_BUTTON_PRIMARY || presses != 2))
    return;
  gtk_widget_grab_focus(GTK_WIDGET(self));
  graphene_point_t point = ltn_canvas_to_board(self, x, y);
  const LtnCard *card = ltn_board_card_at(ltn_document_board(self->document), point);
  if (button == GDK_BUTTON_SECONDARY)
    open_menu(self, card, x, y);
  else if (card)
    ltn_document_watch(self->document, card->id);
  else
    ltn_canvas_search(self, ltn_canvas_spot_at(self, point));
}

static void drop_file(LtnCanvas *self, GFile *file, graphene_point_t point, gboolean first) {
  const LtnCard *card = ltn_board_card_at(ltn_document_board(self->document), point);
  const char *path = g_file_peek_path(file);
  LtnSpot spot = first ? ltn_canvas_spot_at(self, point) : (LtnSpot){LTN_SPOT_FREE, point};
  if (!path) {
    ltn_document_refuse(self->document, _("Only files on this computer can be added"));
    return;
  }
  /* Media take the place of a source or a generator, and all else joins the card. */
  if (card && first) {
    gboolean swaps = card->ports[LTN_SIDE_IN]->len == 0 && !ltn_is_unit_file(path);
    spot = ltn_spot_at_card(swaps ? LTN_SPOT_INSTEAD : LTN_SPOT_BESIDE, card);
  }
  ltn_command_add_file(self->document, path, spot);
}

static gboolean on_drop(LtnCanvas *self, const GValue *value, double x, double y) {
  const GSList *files = g_value_get_boxed(value);
  gtk_widget_grab_focus(GTK_WIDGET(self));
  for (const GSList *link = files; link; link = link->next)
    drop_file(self, link->data, ltn_canvas_to_board(self, x, y), link == files);
  ltn_canvas_reveal(self);
  return TRUE;
}

static gpointer add(LtnCanvas *self, gpointer controller) {
  gtk_widget_add_controller(GTK_WIDGET(self), controller);
  return controller;
}

void ltn_canvas_add_input(LtnCanvas *self) {
  gpointer motion = add(self, gtk_event_controller_motion_new());
  g_signal_connect_swapped(motion, "enter", G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);

  gpointer scroll =
      add(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES));
  g_signal_connect(scroll, "scroll", G_CALLBACK(on_scroll), self);

  gpointer pan = add(self, gtk_gesture_drag_new());
  gtk_gesture_single_set_button(pan, GDK_BUTTON_MIDDLE);
  g_signal_connect_swapped(pan, "drag-begin", G_CALLBACK(on_pan_begin), self);
  g_signal_connect(pan, "update", G_CALLBACK(on_pan), self);

  gpointer pinch = add(self, gtk_gesture_zoom_new());
  g_signal_connect(pinch, "begin", G_CALLBACK(on_pinch_begin), self);
  g_signal_connect(pinch, "scale-changed", G_CALLBACK(on_pinch), self);

  gpointer click = add(self, gtk_gesture_click_new());
  gtk_gesture_single_set_button(click, 0);
  g_signal_connect(click, "released", G_CALLBACK(on_click), self);

  gpointer drop = add(self, gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY));
  g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), self);
}
