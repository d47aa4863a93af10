/* The screen's state and geometry. */
#include "ltn-screen-private.h"

#include <math.h>

enum {
  LEGEND_WIDTH = 92,
  MAP_MARGIN = 12,
  PLOT_LEFT = 64,
  PLOT_TOP = 44,
  PLOT_BOTTOM = 62,
  /* The largest that a pixel can be made, and the whole picture, whose place is held in floats. */
  LARGEST_PIXEL = 160,
  LARGEST_PICTURE = 1 << 22,
};

G_DEFINE_FINAL_TYPE(LtnScreen, ltn_screen, GTK_TYPE_WIDGET)

static guint moved_signal;

graphene_rect_t ltn_screen_room(LtnScreen *self) {
  float width = (float)gtk_widget_get_width(GTK_WIDGET(self));
  float height = (float)gtk_widget_get_height(GTK_WIDGET(self));
  graphene_rect_t room = {{0, 0}, {width, height}};
  if (self->length)
    room = (graphene_rect_t){{PLOT_LEFT, PLOT_TOP},
                             {width - PLOT_LEFT - MAP_MARGIN, height - PLOT_TOP - PLOT_BOTTOM}};
  else if (self->look.heat)
    room = (graphene_rect_t){{MAP_MARGIN, MAP_MARGIN},
                             {width - MAP_MARGIN - LEGEND_WIDTH, height - 2 * MAP_MARGIN}};
  room.size = (graphene_size_t){MAX(room.size.width, 1), MAX(room.size.height, 1)};
  return room;
}

/* A table that is very long or tall would be a hairline in its true shape. */
static graphene_size_t fitted_size(LtnScreen *self) {
  graphene_size_t room = ltn_screen_room(self).size;
  const LtnWire *wire = &self->watched.picture.wire;
  if (self->length || !self->watched.picture.frame)
    return room;
  LtnSize size = ltn_wire_fit(wire, (LtnSize){(int)room.width, (int)room.height});
  float least = self->watched.picture.data ? MIN(room.width, room.height) / 3 : 1;
  return (graphene_size_t){MAX((float)size.width, least), MAX((float)size.height, least)};
}

/* A picture that fits is centered, and one that does not leaves no gap. */
static float edge(float start, float room, float length, double center) {
  double offset =
      length <= room ? (room - length) / 2 : CLAMP(room / 2 - center * length, room - length, 0);
  return floorf(start + (float)offset);
}

static graphene_size_t magnified_size(LtnScreen *self) {
  graphene_size_t size = fitted_size(self);
  return (graphene_size_t){roundf(size.width * (float)self->magnify),
                           roundf(size.height * (self->length ? 1 : (float)self->magnify))};
}

graphene_rect_t ltn_screen_area(LtnScreen *self) {
  graphene_rect_t room = ltn_screen_room(self);
  graphene_size_t size = magnified_size(self);
  return (graphene_rect_t){{edge(room.origin.x, room.size.width, size.width, self->center_x),
                            edge(room.origin.y, room.size.height, size.height, self->center_y)},
                           size};
}

graphene_point_t ltn_screen_place(LtnScreen *self, graphene_point_t point) {
  graphene_rect_t area = ltn_screen_area(self);
  return (graphene_point_t){(point.x - area.origin.x) / area.size.width,
                            (point.y - area.origin.y) / area.size.height};
}

graphene_point_t ltn_screen_point(LtnScreen *self, graphene_point_t place) {
  graphene_rect_t area = ltn_screen_area(self);
  return (graphene_point_t){area.origin.x + place.x * area.size.width,
                            area.origin.y + place.y * area.size.height};
}

float ltn_screen_wipe_x(LtnScreen *self) {
  graphene_rect_t room = ltn_screen_room(self), area = ltn_screen_area(self);
  float x = room.origin.x + (float)self->wipe * room.size.width;
  return roundf(CLAMP(x, area.origin.x, area.origin.x + area.size.width));
}

static double fitting_zoom(LtnScreen *self) {
  int scale = gtk_widget_get_scale_factor(GTK_WIDGET(self));
  graphene_size_t size = fitted_size(self);
  return scale * (self->length
                      ? size.width / (double)self->length
                      : size.height / (double)MAX(self->watched.picture.wire.size.height, 1));
}

static void announce(LtnScreen *self) {
  gtk_widget_queue_draw(GTK_WIDGET(self));
  g_signal_emit(self, moved_signal, 0);
}

void ltn_screen_aim(LtnScreen *self, double magnify, graphene_point_t place,
                    graphene_point_t point) {
  graphene_rect_t room = ltn_screen_room(self);
  graphene_point_t middle;
  double scale = gtk_widget_get_scale_factor(GTK_WIDGET(self));
  double most = fmin(LARGEST_PIXEL * scale / fitting_zoom(self), LARGEST_PICTURE / room.size.width);
  double least = self->length ? 1 : fmin(1, 1 / fitting_zoom(self));
  self->magnify = CLAMP(magnify, least, fmax(most, 1));
  graphene_size_t size = magnified_size(self);
  graphene_rect_get_center(&room, &middle);
  self->center_x = place.x + (middle.x - point.x) / size.width;
  self->center_y = place.y + (middle.y - point.y) / size.height;
  announce(self);
}

double ltn_screen_zoom(LtnScreen *self, gboolean *fits) {
  *fits = self->magnify == 1;
  return fitting_zoom(self) * self->magnify;
}

void ltn_screen_set_zoom(LtnScreen *self, double zoom) {
  graphene_rect_t room = ltn_screen_room(self);
  graphene_point_t middle;
  graphene_rect_get_center(&room, &middle);
  graphene_point_t place = self->probing
                               ? (graphene_point_t){(float)self->probe_x, (float)self->probe_y}
                               : ltn_screen_place(self, middle);
  ltn_screen_aim(self, zoom > 0 ? zoom / fitting_zoom(self) : 1, place, middle);
}

static void set_picture(LtnHalf *half, LtnPicture picture) {
  if (picture.frame)
    ltn_frame_ref(picture.frame);
  g_clear_pointer(&half->picture.frame, ltn_frame_unref);
  g_clear_object(&half->texture);
  half->picture = picture;
}

static void measure_heat(LtnScreen *self) {
  const LtnPicture *picture = &self->watched.picture;
  self->length =
      picture->frame && picture->data ? ltn_frame_length(picture->frame, &picture->wire) : 0;
  if (picture->frame && self->look.heat)
    self->look.scale =
        ltn_heat_scale(picture->frame, ltn_look_channel(&self->look, picture->frame), self->length);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void ltn_screen_show(LtnScreen *self, const LtnView *view) {
  set_picture(&self->watched, view ? view->watched : (LtnPicture){0});
  set_picture(&self->compared, view ? view->compared : (LtnPicture){0});
  if (!view)
    self->magnify = 1;
  measure_heat(self);
}

void ltn_screen_set_look(LtnScreen *self, int channel, gboolean heat) {
  self->look.channel = channel;
  self->look.heat = heat;
  g_clear_object(&self->watched.texture);
  g_clear_object(&self->compared.texture);
  measure_heat(self);
}

void ltn_screen_set_names(LtnScreen *self, const char *compared, const char *watched) {
  g_free(self->compared.name);
  g_free(self->watched.name);
  self->compared.name = g_strdup(compared);
  self->watched.name = g_strdup(watched);
}

void ltn_screen_set_probing(LtnScreen *self, gboolean probing) {
  self->probing = probing;
  announce(self);
}

void ltn_screen_move_probe(LtnScreen *self, double x, double y) {
  self->probe_x = CLAMP(x, 0, 1);
  self->probe_y = CLAMP(y, 0, 1);
  if (self->probing)
    announce(self);
}

static int cell(double place, int count) {
  return MIN((int)(place * count), count - 1);
}

const LtnPicture *ltn_screen_probe(LtnScreen *self, int *x, int *y) {
  graphene_point_t at = ltn_screen_point(self, (graphene_point_t){(float)self->probe_x, 0});
  gboolean wiped = self->compared.picture.frame && !self->length && at.x < ltn_screen_wipe_x(self);
  const LtnPicture *picture = wiped ? &self->compared.picture : &self->watched.picture;
  if (!self->probing || !picture->frame)
    return NULL;
  LtnSize size = picture->frame->format.size;
  *x = self->length ? cell(self->probe_x, self->length) % size.width
                    : cell(self->probe_x, size.width);
  *y = self->length ? cell(self->probe_x, self->length) / size.width
                    : cell(self->probe_y, size.height);
  return picture;
}

void ltn_screen_set_handles(LtnScreen *self, GArray *handles) {
  if (handles->len > 0 || self->handles->len > 0)
    gtk_widget_queue_draw(GTK_WIDGET(self));
  g_array_unref(self->handles);
  self->handles = g_array_ref(handles);
}

static void finalize(GObject *object) {
  LtnScreen *self = LTN_SCREEN(object);
  set_picture(&self->watched, (LtnPicture){0});
  set_picture(&self->compared, (LtnPicture){0});
  ltn_screen_set_names(self, NULL, NULL);
  g_array_unref(self->handles);
  G_OBJECT_CLASS(ltn_screen_parent_class)->finalize(object);
}

static guint add_signal(const char *name, guint arguments) {
  return g_signal_new(name, LTN_TYPE_SCREEN, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                      arguments, G_TYPE_UINT, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
}

static void ltn_screen_class_init(LtnScreenClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->snapshot = ltn_screen_snapshot;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "screen");
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
  moved_signal = add_signal("moved", 0);
  add_signal("gripped", 0);
  add_signal("dragged", 3);
}

static void ltn_screen_init(LtnScreen *self) {
  self->look.channel = LTN_ALL_CHANNELS;
  self->magnify = 1;
  self->center_x = self->center_y = self->probe_x = self->probe_y = self->wipe = 0.5;
  self->handles = g_array_new(FALSE, FALSE, sizeof(LtnHandle));
  gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
  gtk_widget_set_overflow(GTK_WIDGET(self), GTK_OVERFLOW_HIDDEN);
  ltn_screen_add_input(self);
}
