/* Paints the picture, and what lies over and beside it. */
#include "ltn-screen-private.h"
#include "ltn-widgets.h"

#include <math.h>

enum {
  CHECK = 8,
  /* Screen pixels in one of the picture's, from which it is square, is ruled, and has its value. */
  CRISP_ZOOM = 4,
  RULED_ZOOM = 16,
  NUMBERED_ZOOM = 56,
  /* A plain picture that fills more screen pixels is left to the GPU. */
  MOST_DEVELOPED = 1 << 20,
  LEGEND_STOPS = 33,
  TICK_PITCH = 36,
};

static const GdkRGBA white = {1, 1, 1, 1}, black = {0, 0, 0, 1};
static const GdkRGBA dim = {1, 1, 1, 0.7F}, shade = {0, 0, 0, 0.6F},
                     rule = {0.5F, 0.5F, 0.5F, 0.35F};

static void paint_disk(GtkSnapshot *snapshot, graphene_point_t at, float radius,
                       const GdkRGBA *color) {
  graphene_rect_t bounds = {{at.x - radius, at.y - radius}, {2 * radius, 2 * radius}};
  ltn_paint_rounded(snapshot, bounds, radius, color);
}

static void paint_checkerboard(GtkWidget *widget, GtkSnapshot *snapshot, graphene_rect_t area) {
  GdkRGBA light = ltn_widget_color(widget, "check_light_color");
  GdkRGBA dark = ltn_widget_color(widget, "check_dark_color");
  graphene_rect_t tile = {area.origin, {2 * CHECK, 2 * CHECK}},
                  check = {area.origin, {CHECK, CHECK}};
  gtk_snapshot_push_repeat(snapshot, &area, &tile);
  gtk_snapshot_append_color(snapshot, &light, &tile);
  gtk_snapshot_append_color(snapshot, &dark, &check);
  graphene_rect_offset(&check, CHECK, CHECK);
  gtk_snapshot_append_color(snapshot, &dark, &check);
  gtk_snapshot_pop(snapshot);
}

/* The pixels of @frame that @seen covers, when the whole of it covers @area. */
static graphene_rect_t part_seen(const LtnFrame *frame, graphene_rect_t area,
                                 graphene_rect_t seen) {
  graphene_rect_offset(&seen, -area.origin.x, -area.origin.y);
  graphene_rect_scale(&seen, (float)frame->format.size.width / area.size.width,
                      (float)frame->format.size.height / area.size.height, &seen);
  return seen;
}

static void develop(LtnScreen *self, LtnHalf *half, graphene_rect_t area, graphene_rect_t seen) {
  LtnFrame *frame = half->picture.frame;
  float scale = (float)gtk_widget_get_scale_factor(GTK_WIDGET(self));
  float grows = area.size.height * scale / (float)frame->format.size.height;
  float zoom = area.size.height * scale / (float)half->picture.wire.size.height;
  gboolean crisp =
      grows > 1 && (zoom >= CRISP_ZOOM || (self->magnify != 1 && zoom >= 2) || half->picture.data);
  gboolean plain =
      frame->format.depth == 8 && !self->look.heat && self->look.channel == LTN_ALL_CHANNELS;
  LtnSize size = {(int)MAX(seen.size.width * scale, 1), (int)MAX(seen.size.height * scale, 1)};
  gboolean whole = !crisp && (grows > 1 || (plain && size.width * size.height > MOST_DEVELOPED));
  g_clear_object(&half->texture);
  half->developed_for = area;
  half->covers = whole ? area : seen;
  half->clear = TRUE;
  half->texture = whole && plain
                      ? ltn_frame_texture(frame)
                      : ltn_look_develop(&self->look, frame, part_seen(frame, area, half->covers),
                                         whole ? frame->format.size : size, &half->clear);
}

static void paint_value(LtnScreen *self, GtkSnapshot *snapshot, const LtnFrame *frame, int x, int y,
                        graphene_point_t at) {
  gboolean lone = self->look.heat || self->look.channel != LTN_ALL_CHANNELS;
  guint first = lone ? ltn_look_channel(&self->look, frame) : 0;
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint c = first; c < (lone ? first + 1 : MIN(frame->format.channels, 3)); c++) {
    g_autofree char *number = ltn_number_to_text(frame, ltn_frame_number(frame, x, y, c), 3);
    g_string_append_printf(text, "%s%s", text->len ? "\n" : "", number);
  }
  ltn_paint_text(GTK_WIDGET(self), snapshot, text->str, at, (graphene_point_t){0.5F, 0.5F}, &white,
                 &shade);
}

static void paint_cells(LtnScreen *self, GtkSnapshot *snapshot, const LtnFrame *frame,
                        graphene_rect_t area, graphene_rect_t seen) {
  LtnSize size = frame->format.size;
  float width = area.size.width / (float)size.width, height = area.size.height / (float)size.height;
  if (MIN(width, height) < RULED_ZOOM || (self->magnify == 1 && !self->watched.picture.data))
    return;
  graphene_rect_t part = part_seen(frame, area, seen);
  int left = (int)part.origin.x,
      right = MIN((int)ceilf(part.origin.x + part.size.width), size.width);
  int top = (int)part.origin.y,
      bottom = MIN((int)ceilf(part.origin.y + part.size.height), size.height);
  for (int x = left + 1; x < right; x++)
    gtk_snapshot_append_color(snapshot, &rule,
                              &GRAPHENE_RECT_INIT(roundf(area.origin.x + (float)x * width),
                                                  seen.origin.y, 1, seen.size.height));
  for (int y = top + 1; y < bottom; y++)
    gtk_snapshot_append_color(snapshot, &rule,
                              &GRAPHENE_RECT_INIT(seen.origin.x,
                                                  roundf(area.origin.y + (float)y * height),
                                                  seen.size.width, 1));
  for (int y = top; MIN(width, height) >= NUMBERED_ZOOM && y < bottom; y++)
    for (int x = left; x < right; x++)
      paint_value(self, snapshot, frame, x, y,
                  (graphene_point_t){area.origin.x + ((float)x + 0.5F) * width,
                                     area.origin.y + ((float)y + 0.5F) * height});
}

static void paint_half(LtnScreen *self, GtkSnapshot *snapshot, LtnHalf *half, graphene_rect_t seen,
                       graphene_rect_t clip) {
  graphene_rect_t area = ltn_screen_area(self);
  if (!half->texture || !graphene_rect_equal(&area, &half->developed_for) ||
      !graphene_rect_contains_rect(&half->covers, &seen))
    develop(self, half, area, seen);
  gtk_snapshot_push_clip(snapshot, &clip);
  if (half->clear)
    paint_checkerboard(GTK_WIDGET(self), snapshot, seen);
  gtk_snapshot_append_texture(snapshot, half->texture, &half->covers);
  paint_cells(self, snapshot, half->picture.frame, area, seen);
  gtk_snapshot_pop(snapshot);
}

static void paint_wipe(LtnScreen *self, GtkSnapshot *snapshot, graphene_rect_t seen) {
  GtkWidget *widget = GTK_WIDGET(self);
  graphene_point_t at = {ltn_screen_wipe_x(self), seen.origin.y + seen.size.height / 4};
  graphene_rect_t left = seen;
  left.size.width = MAX(at.x - seen.origin.x, 0);
  paint_half(self, snapshot, &self->compared, seen, left);
  gtk_snapshot_append_color(snapshot, &white,
                            &GRAPHENE_RECT_INIT(at.x - 1, seen.origin.y, 2, seen.size.height));
  ltn_paint_rounded(snapshot, GRAPHENE_RECT_INIT(at.x - 6, at.y - 18, 12, 36), 6, &shade);
  ltn_paint_rounded(snapshot, GRAPHENE_RECT_INIT(at.x - 5, at.y - 17, 10, 34), 5, &white);
  ltn_paint_text(widget, snapshot, self->compared.name ?: "", (graphene_point_t){at.x - 18, at.y},
                 (graphene_point_t){1, 0.5F}, &white, &shade);
  ltn_paint_text(widget, snapshot, self->watched.name ?: "", (graphene_point_t){at.x + 18, at.y},
                 (graphene_point_t){0, 0.5F}, &white, &shade);
}

static GdkRGBA heat_color(const LtnHeatScale *scale, double number) {
  guint8 rgba[4];
  ltn_heat_color(scale, number, rgba);
  return (GdkRGBA){(float)rgba[0] / 255, (float)rgba[1] / 255, (float)rgba[2] / 255, 1};
}

/* The least and the greatest are at the ends, with round numbers between. */
static void paint_ticks(LtnScreen *self, GtkSnapshot *snapshot, graphene_rect_t bar) {
  const LtnHeatScale *scale = &self->look.scale;
  double span = scale->high - scale->low, height = bar.size.height;
  double step = span > 0 ? ltn_round_step(span * TICK_PITCH / height) : 1;
  if (self->watched.picture.frame->format.number != LTN_NUMBER_FLOAT)
    step = ceil(step);
  double first = floor(scale->low / step);
  int last = span > 0 ? (int)(ceil(scale->high / step) - first) : 0;
  for (int i = 0; i <= last; i++) {
    double number = i == 0 ? scale->low : i == last ? scale->high : (first + i) * step;
    double up = span > 0 ? (number - scale->low) / span * height : 0;
    g_autofree char *text = ltn_number_to_text(self->watched.picture.frame, number, 4);
    if (i == 0 || i == last || MIN(up, height - up) > TICK_PITCH / 2.0)
      ltn_paint_text(GTK_WIDGET(self), snapshot, text,
                     (graphene_point_t){bar.origin.x + 18, bar.origin.y + (float)(height - up)},
                     (graphene_point_t){0, 0.5F}, &dim, NULL);
  }
}

static void paint_legend(LtnScreen *self, GtkSnapshot *snapshot, graphene_rect_t seen) {
  const LtnHeatScale *scale = &self->look.scale;
  const graphene_point_t align = {0, 0.5F};
  graphene_rect_t room = ltn_screen_room(self);
  graphene_rect_t bar = {{seen.origin.x + seen.size.width + 14, room.origin.y + 8},
                         {12, MAX(room.size.height - (scale->nans ? 44 : 16), 1)}};
  graphene_point_t foot = {bar.origin.x, bar.origin.y + bar.size.height};
  GskColorStop stops[LEGEND_STOPS];
  for (int i = 0; i < LEGEND_STOPS; i++) {
    float part = (float)i / (LEGEND_STOPS - 1);
    stops[i] =
        (GskColorStop){part, heat_color(scale, scale->low + (scale->high - scale->low) * part)};
  }
  gtk_snapshot_append_linear_gradient(snapshot, &bar, &foot, &bar.origin, stops, LEGEND_STOPS);
  paint_ticks(self, snapshot, bar);
  if (scale->nans == 0)
    return;
  GdkRGBA color = heat_color(scale, NAN);
  g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT " NaN", scale->nans);
  ltn_paint_rounded(snapshot, GRAPHENE_RECT_INIT(foot.x, foot.y + 20, 12, 12), 2, &color);
  ltn_paint_text(GTK_WIDGET(self), snapshot, text, (graphene_point_t){foot.x + 18, foot.y + 26},
                 align, &dim, NULL);
}

static void paint_frame(GtkSnapshot *snapshot, graphene_rect_t bounds, const GdkRGBA *color) {
  GskRoundedRect outline;
  gsk_rounded_rect_init_from_rect(&outline, &bounds, 0);
  gtk_snapshot_append_border(snapshot, &outline, (const float[]){1, 1, 1, 1},
                             (const GdkRGBA[]){*color, *color, *color, *color});
}

static void paint_probe(LtnScreen *self, GtkSnapshot *snapshot) {
  int x = 0, y = 0;
  const LtnPicture *picture = ltn_screen_probe(self, &x, &y);
  if (!picture)
    return;
  graphene_rect_t area = ltn_screen_area(self);
  LtnSize size = picture->frame->format.size;
  graphene_rect_t cell = {{(float)x, (float)y}, {1, 1}};
  graphene_rect_scale(&cell, area.size.width / (float)size.width,
                      area.size.height / (float)size.height, &cell);
  graphene_rect_offset(&cell, area.origin.x, area.origin.y);
  graphene_rect_inset(&cell, MIN(cell.size.width / 2 - 4, -1), MIN(cell.size.height / 2 - 4, -1));
  graphene_rect_round_extents(&cell, &cell);
  paint_frame(snapshot, cell, &white);
  graphene_rect_inset(&cell, -1, -1);
  paint_frame(snapshot, cell, &black);
}

static void paint_handles(LtnScreen *self, GtkSnapshot *snapshot) {
  GdkRGBA accent = ltn_widget_color(GTK_WIDGET(self), "accent_bg_color");
  float middle = (float)gtk_widget_get_width(GTK_WIDGET(self)) / 2;
  for (guint i = 0; i < self->handles->len; i++) {
    const LtnHandle *handle = &g_array_index(self->handles, LtnHandle, i);
    graphene_point_t at = ltn_screen_point(self, handle->at);
    gboolean before = at.x > middle * 1.5F;
    float y = CLAMP(at.y, 12, (float)gtk_widget_get_height(GTK_WIDGET(self)) - 12);
    paint_disk(snapshot, at, 9, &shade);
    paint_disk(snapshot, at, 8, &white);
    paint_disk(snapshot, at, 5.5F, &accent);
    ltn_paint_text(GTK_WIDGET(self), snapshot, handle->label,
                   (graphene_point_t){at.x + (before ? -19.0F : 19.0F), y},
                   (graphene_point_t){before ? 1 : 0, 0.5F}, &white, &shade);
  }
}

void ltn_screen_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  LtnScreen *self = LTN_SCREEN(widget);
  graphene_rect_t room = ltn_screen_room(self), area = ltn_screen_area(self), seen;
  if (!self->watched.picture.frame || !graphene_rect_intersection(&room, &area, &seen))
    return;
  if (self->length) {
    ltn_screen_paint_plot(self, snapshot);
    return;
  }
  paint_half(self, snapshot, &self->watched, seen, seen);
  if (self->compared.picture.frame)
    paint_wipe(self, snapshot, seen);
  if (self->look.heat)
    paint_legend(self, snapshot, seen);
  paint_probe(self, snapshot);
  paint_handles(self, snapshot);
}
