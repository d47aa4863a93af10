/* The screen under the pointer and the arrow keys. */
#include "ltn-screen-private.h"

#include <math.h>

#define WHEEL_ZOOM 1.3
/* What a touchpad reports for as much as one click of a wheel. */
#define PIXELS_A_CLICK 25.0
#define WIPE_STEP 0.02

enum {
  REACH = 12,
  PAN_STEP = 48,
  STRIDE = 10,
};

static const LtnHandle *handle_at(LtnScreen *self, guint index) {
  return &g_array_index(self->handles, LtnHandle, index);
}

static LtnGrip find_grip(LtnScreen *self, graphene_point_t point, guint *handle) {
  if (!self->watched.picture.frame)
    return LTN_GRIP_NONE;
  for (guint i = 0; !self->length && i < self->handles->len; i++) {
    graphene_point_t at = ltn_screen_point(self, handle_at(self, i)->at);
    *handle = i;
    if (graphene_point_distance(&at, &point, NULL, NULL) <= REACH)
      return LTN_GRIP_HANDLE;
  }
  if (self->compared.picture.frame && !self->length &&
      fabsf(point.x - ltn_screen_wipe_x(self)) <= REACH)
    return LTN_GRIP_WIPE;
  return LTN_GRIP_PICTURE;
}

static void show_cursor(LtnScreen *self, LtnGrip grip) {
  const char *name = grip == LTN_GRIP_HANDLE ? "move"
                     : grip == LTN_GRIP_WIPE ? "col-resize"
                     : self->probing         ? "crosshair"
                     : self->magnify > 1     ? "grab"
                                             : NULL;
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self), name);
}

/* GTK repeats the last motion whenever the layout changes, which must not undo the arrow keys. */
static void on_motion(LtnScreen *self, double x, double y) {
  graphene_point_t point = {(float)x, (float)y}, place = ltn_screen_place(self, point);
  guint handle = 0;
  if (graphene_point_equal(&point, &self->pointer))
    return;
  self->pointer = point;
  show_cursor(self, self->grip ?: find_grip(self, point, &handle));
  if (place.x >= 0 && place.x < 1 && place.y >= 0 && place.y < 1)
    ltn_screen_move_probe(self, place.x, place.y);
}

static void on_drag_begin(LtnScreen *self, double x, double y) {
  graphene_point_t point = {(float)x, (float)y};
  gtk_widget_grab_focus(GTK_WIDGET(self));
  self->grip = find_grip(self, point, &self->handle);
  self->grabbed = ltn_screen_place(self, point);
  if (self->grip != LTN_GRIP_HANDLE)
    return;
  self->grabbed.x -= handle_at(self, self->handle)->at.x;
  self->grabbed.y -= handle_at(self, self->handle)->at.y;
  g_signal_emit_by_name(self, "gripped");
}

static void move_wipe(LtnScreen *self, double wipe) {
  self->wipe = CLAMP(wipe, 0, 1);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_drag_update(LtnScreen *self, double dx, double dy, GtkGestureDrag *drag) {
  double x = 0, y = 0;
  gtk_gesture_drag_get_start_point(drag, &x, &y);
  graphene_point_t point = {(float)(x + dx), (float)(y + dy)},
                   place = ltn_screen_place(self, point);
  graphene_rect_t room = ltn_screen_room(self);
  if (self->grip == LTN_GRIP_PICTURE)
    ltn_screen_aim(self, self->magnify, self->grabbed, point);
  else if (self->grip == LTN_GRIP_WIPE)
    move_wipe(self, (point.x - room.origin.x) / room.size.width);
  else if (self->grip == LTN_GRIP_HANDLE && (dx != 0 || dy != 0))
    g_signal_emit_by_name(self, "dragged", self->handle, (double)(place.x - self->grabbed.x),
                          (double)(place.y - self->grabbed.y));
}

static void on_drag_end(LtnScreen *self) {
  self->grip = LTN_GRIP_NONE;
}

static void on_pressed(LtnScreen *self, int count) {
  gboolean fits = FALSE;
  double zoom = ltn_screen_zoom(self, &fits);
  if (count == 2)
    ltn_screen_aim(self, fits ? fmax(1 / zoom, 2) : 1, ltn_screen_place(self, self->pointer),
                   self->pointer);
}

/* It stops at the size that fits, on its way through. */
static void zoom_at(LtnScreen *self, double magnify, graphene_point_t point) {
  gboolean passes = (magnify - 1) * (self->magnify - 1) < 0;
  ltn_screen_aim(self, passes ? 1 : magnify, ltn_screen_place(self, point), point);
}

static gboolean on_scroll(LtnScreen *self, double dx, double dy, GtkEventControllerScroll *scroll) {
  gboolean wheel = gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_WHEEL;
  zoom_at(self, self->magnify * pow(WHEEL_ZOOM, wheel ? -dy : -dy / PIXELS_A_CLICK), self->pointer);
  return GDK_EVENT_STOP;
}

static void on_pinch_begin(LtnScreen *self) {
  self->pinched = self->magnify;
}

static void on_pinch(LtnScreen *self, double scale) {
  zoom_at(self, self->pinched * scale, self->pointer);
}

static void step_probe(LtnScreen *self, int dx, int dy) {
  LtnSize size =
      self->length ? (LtnSize){self->length, 1} : self->watched.picture.frame->format.size;
  double x = MIN(floor(self->probe_x * size.width), size.width - 1) + dx;
  double y = MIN(floor(self->probe_y * size.height), size.height - 1) + dy;
  ltn_screen_move_probe(self, (x + 0.5) / size.width, (y + 0.5) / size.height);
  graphene_rect_t room = ltn_screen_room(self);
  graphene_point_t place = {(float)self->probe_x, (float)self->probe_y};
  graphene_point_t point = ltn_screen_point(self, place);
  if (!graphene_rect_contains_point(&room, &point)) {
    graphene_rect_get_center(&room, &point);
    ltn_screen_aim(self, self->magnify, place, point);
  }
}

static gboolean on_key(LtnScreen *self, guint key, guint code, GdkModifierType state) {
  int dx = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
  int dy = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
  int stride = state & GDK_CONTROL_MASK ? STRIDE : 1;
  if ((!dx && !dy) || !self->watched.picture.frame)
    return GDK_EVENT_PROPAGATE;
  if (state & GDK_SHIFT_MASK)
    move_wipe(self, self->wipe + dx * WIPE_STEP);
  else if (self->probing)
    step_probe(self, dx * stride, dy * stride);
  else
    ltn_screen_aim(
        self, self->magnify,
        ltn_screen_place(self, (graphene_point_t){(float)(dx * PAN_STEP), (float)(dy * PAN_STEP)}),
        (graphene_point_t){0});
  return GDK_EVENT_STOP;
}

static gpointer add(LtnScreen *self, gpointer controller, const char *signal, GCallback handler) {
  g_signal_connect_swapped(controller, signal, handler, self);
  gtk_widget_add_controller(GTK_WIDGET(self), controller);
  return controller;
}

void ltn_screen_add_input(LtnScreen *self) {
  add(self, gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion));
  add(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));
  add(self, gtk_gesture_click_new(), "pressed", G_CALLBACK(on_pressed));
  add(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL), "scroll",
      G_CALLBACK(on_scroll));
  gpointer pinch = add(self, gtk_gesture_zoom_new(), "begin", G_CALLBACK(on_pinch_begin));
  g_signal_connect_swapped(pinch, "scale-changed", G_CALLBACK(on_pinch), self);
  gpointer drag = add(self, gtk_gesture_drag_new(), "drag-begin", G_CALLBACK(on_drag_begin));
  gtk_gesture_single_set_button(drag, 0);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), self);
}
