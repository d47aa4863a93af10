/* A head with the name, the picture with the ports on it, and a foot with size and cost. */
#include "ltn-card-paint.h"

#include "ltn-look.h"
#include "ltn-paint.h"
#include "ltn-widgets.h"

#include <math.h>

/* Below this zoom a card has only its name, and has that larger. */
#define DETAILED_ZOOM 0.55F

enum {
  INSET = 9,
  CHECK = 6,
  TAG_HEIGHT = 16,
  NOTE_HEIGHT = 36,
  /* In pixels on the screen. */
  SMALLEST_TEXT = 6,
};

typedef struct {
  cairo_t *cr;
  GtkWidget *widget;
  LtnCard *card;
  const LtnCardLook *look;
  float zoom, scale;
  graphene_rect_t body, picture;
} Painter;

static void set_color(const Painter *p, const char *name, float alpha) {
  ltn_set_source(p->cr, p->widget, name, alpha);
}

static void set_family_color(const Painter *p, float alpha) {
  const char *family = p->card->vertex->bypass ? NULL : p->look->family;
  g_autofree char *name = g_strconcat("family_", family ?: "unknown", NULL);
  set_color(p, ltn_widget_color(p->widget, name).alpha > 0 ? name : "family_other", alpha);
}

/* The nearest length that is whole pixels. */
static float snap(const Painter *p, float length) {
  return roundf(length * p->scale) / p->scale;
}

static void fill_rect(const Painter *p, graphene_rect_t rect) {
  cairo_rectangle(p->cr, rect.origin.x, rect.origin.y, rect.size.width, rect.size.height);
  cairo_fill(p->cr);
}

static void fill_around(const Painter *p, float spread, float drop) {
  graphene_rect_t rect = p->body;
  graphene_rect_inset(&rect, -spread, -spread);
  rect.origin.y += drop;
  ltn_trace_rounded(p->cr, rect, LTN_CARD_RADIUS + spread);
  cairo_fill(p->cr);
}

/* Text is laid out in pixels, and so is sharp at every zoom. */
static PangoLayout *new_layout(const Painter *p, const char *text, float size, PangoWeight weight,
                               float room) {
  PangoLayout *layout = gtk_widget_create_pango_layout(p->widget, text);
  g_autoptr(PangoFontDescription) font = pango_font_description_new();
  pango_font_description_set_absolute_size(font, roundf(2 * size * p->scale) * PANGO_SCALE / 2);
  pango_font_description_set_weight(font, weight);
  pango_layout_set_font_description(layout, font);
  pango_layout_set_single_paragraph_mode(layout, TRUE);
  pango_layout_set_width(layout, (int)(room * p->scale * PANGO_SCALE));
  pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_MIDDLE);
  return layout;
}

static float width_of(const Painter *p, PangoLayout *layout) {
  int width = 0;
  pango_layout_get_pixel_size(layout, &width, NULL);
  return width / p->scale;
}

/* From @left, and centered on the height @y. */
static void show_layout(const Painter *p, PangoLayout *layout, float left, float y) {
  PangoRectangle box;
  pango_layout_get_pixel_extents(layout, NULL, &box);
  cairo_save(p->cr);
  cairo_scale(p->cr, 1 / p->scale, 1 / p->scale);
  cairo_move_to(p->cr, roundf(left * p->scale) - box.x, round(y * p->scale - box.height / 2.0));
  pango_cairo_show_layout(p->cr, layout);
  cairo_restore(p->cr);
  cairo_new_path(p->cr);
}

/* A negative @x counts from the right edge to the text's end. */
static void show_text(const Painter *p, const char *text, float size, PangoWeight weight,
                      graphene_point_t at, float room) {
  if (!text || size * p->zoom < SMALLEST_TEXT)
    return;
  g_autoptr(PangoLayout) layout = new_layout(p, text, size, weight, room);
  show_layout(p, layout, at.x < 0 ? LTN_CARD_WIDTH + at.x - width_of(p, layout) : at.x, at.y);
}

/* Text on a pill of the color @ground, which can be read on any picture. */
static void show_tag(const Painter *p, const char *text, const char *ground, graphene_point_t at,
                     float room) {
  if (!text)
    return;
  g_autoptr(PangoLayout) layout = new_layout(p, text, 11, PANGO_WEIGHT_NORMAL, room);
  float width = width_of(p, layout) + 12, left = at.x < 0 ? LTN_CARD_WIDTH + at.x - width : at.x;
  ltn_trace_rounded(p->cr, (graphene_rect_t){{left, at.y - TAG_HEIGHT / 2.0F}, {width, TAG_HEIGHT}},
                    TAG_HEIGHT / 2.0);
  set_color(p, ground, 1);
  cairo_fill(p->cr);
  cairo_set_source_rgb(p->cr, 1, 1, 1);
  show_layout(p, layout, left + 6, at.y);
}

static void paint_ground(const Painter *p) {
  float pixel = 1 / p->zoom;
  cairo_set_source_rgba(p->cr, 0, 0, 0, 0.045);
  for (int spread = 1; p->zoom >= DETAILED_ZOOM && spread <= 3; spread++)
    fill_around(p, spread, 1.5F);
  if (p->look->selected) {
    set_color(p, "accent_color", 1);
    fill_around(p, fminf(fmaxf(4, 3 * pixel), LTN_CARD_FRINGE), 0);
    set_color(p, "canvas_color", 1);
    fill_around(p, 2, 0);
  }
  set_color(p, p->look->broken ? "error_color" : "node_edge_color", 1);
  fill_around(p, p->look->broken ? fmaxf(2, pixel) : 1, 0);
  set_color(p, "node_color", 1);
  fill_around(p, 0, 0);
}

static void paint_eye(const Painter *p) {
  graphene_rect_t eye = ltn_card_eye();
  graphene_point_t at;
  graphene_rect_get_center(&eye, &at);
  if (p->look->watched) {
    cairo_set_source_rgb(p->cr, 1, 1, 1);
    cairo_arc(p->cr, at.x, at.y, 11, 0, 2 * G_PI);
    cairo_fill(p->cr);
    set_family_color(p, 1);
  } else {
    cairo_set_source_rgba(p->cr, 1, 1, 1, 0.55);
  }
  cairo_move_to(p->cr, at.x - 7, at.y);
  cairo_curve_to(p->cr, at.x - 3.5, at.y - 6, at.x + 3.5, at.y - 6, at.x + 7, at.y);
  cairo_curve_to(p->cr, at.x + 3.5, at.y + 6, at.x - 3.5, at.y + 6, at.x - 7, at.y);
  cairo_close_path(p->cr);
  cairo_set_line_width(p->cr, 1.5);
  cairo_stroke(p->cr);
  cairo_arc(p->cr, at.x, at.y, 2.2, 0, 2 * G_PI);
  cairo_fill(p->cr);
}

static void paint_head(const Painter *p) {
  cairo_save(p->cr);
  cairo_rectangle(p->cr, 0, 0, p->body.size.width, p->picture.origin.y);
  cairo_clip(p->cr);
  set_family_color(p, 1);
  fill_around(p, 0, 0);
  cairo_restore(p->cr);
  cairo_set_source_rgb(p->cr, 1, 1, 1);
  graphene_point_t middle = {INSET, LTN_CARD_HEAD / 2.0F};
  if (p->zoom < DETAILED_ZOOM) {
    show_text(p, p->card->id, 21, PANGO_WEIGHT_BOLD, middle, LTN_CARD_WIDTH - 2 * INSET);
    return;
  }
  float room = ltn_card_eye().origin.x - INSET;
  middle.y -= p->look->subtitle ? 6.5F : 0;
  show_text(p, p->card->id, 13, PANGO_WEIGHT_BOLD, middle, room);
  cairo_set_source_rgba(p->cr, 1, 1, 1, 0.85);
  show_text(p, p->look->subtitle, 11, PANGO_WEIGHT_NORMAL, (graphene_point_t){INSET, 24.5F}, room);
  paint_eye(p);
}

static void paint_checks(const Painter *p, graphene_rect_t area) {
  set_color(p, "check_light_color", 1);
  fill_rect(p, area);
  float side = fmaxf(snap(p, CHECK), 3 / p->scale);
  for (int row = 0; row * side < area.size.height; row++)
    for (int column = row % 2; column * side < area.size.width; column += 2)
      cairo_rectangle(p->cr, area.origin.x + column * side, area.origin.y + row * side,
                      fminf(side, area.size.width - column * side),
                      fminf(side, area.size.height - row * side));
  set_color(p, "check_dark_color", 1);
  cairo_fill(p->cr);
}

static void paint_frame(const Painter *p, LtnFrame *frame, graphene_rect_t area) {
  LtnSize size = frame->format.size;
  g_autoptr(GdkTexture) texture = ltn_frame_texture(frame);
  cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, size.width, size.height);
  gdk_texture_download(texture, cairo_image_surface_get_data(image),
                       cairo_image_surface_get_stride(image));
  cairo_surface_mark_dirty(image);
  cairo_save(p->cr);
  cairo_rectangle(p->cr, area.origin.x, area.origin.y, area.size.width, area.size.height);
  cairo_translate(p->cr, area.origin.x, area.origin.y);
  cairo_scale(p->cr, area.size.width / size.width, area.size.height / size.height);
  cairo_set_source_surface(p->cr, image, 0, 0);
  cairo_pattern_set_extend(cairo_get_source(p->cr), CAIRO_EXTEND_PAD);
  cairo_pattern_set_filter(cairo_get_source(p->cr), CAIRO_FILTER_BILINEAR);
  cairo_fill(p->cr);
  cairo_restore(p->cr);
  cairo_surface_destroy(image);
}

static void paint_picture(const Painter *p) {
  LtnFrame *frame = p->look->thumbnail;
  if (!frame) {
    set_family_color(p, 0.12F);
    fill_rect(p, p->picture);
    return;
  }
  graphene_size_t room = p->picture.size;
  LtnSize size = frame->format.size;
  float factor = fminf(room.width / size.width, room.height / size.height);
  graphene_rect_t area = p->picture;
  /* A bar of a pixel or two is rounding, and not the picture's shape. */
  float bar_x = (room.width - size.width * factor) / 2;
  float bar_y = (room.height - size.height * factor) / 2;
  graphene_rect_inset(&area, bar_x < 2 ? 0 : snap(p, fminf(bar_x, room.width / 2 - 2)),
                      bar_y < 2 ? 0 : snap(p, fminf(bar_y, room.height / 2 - 2)));
  set_color(p, "stage_color", 1);
  fill_rect(p, p->picture);
  paint_checks(p, area);
  paint_frame(p, frame, area);
  if (p->card->vertex->bypass) {
    set_color(p, "node_color", 0.6F);
    fill_rect(p, p->picture);
  }
}

/* A problem covers the picture, and a note only its lower part. */
static void paint_problem(const Painter *p) {
  gboolean broken = p->look->broken;
  graphene_rect_t area = p->picture;
  g_autoptr(PangoLayout) layout =
      new_layout(p, p->look->problem, 11, PANGO_WEIGHT_NORMAL, LTN_CARD_WIDTH - 2 * (INSET + 2));
  pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_height(layout, broken ? -4 : -2);
  if (!broken) {
    area.origin.y += area.size.height - snap(p, NOTE_HEIGHT);
    area.size.height = snap(p, NOTE_HEIGHT);
  }
  set_color(p, broken ? "problem_bg_color" : "note_bg_color", 0.93F);
  fill_rect(p, area);
  set_color(p, broken ? "error_color" : "window_fg_color", 1);
  if (p->zoom >= DETAILED_ZOOM)
    show_layout(p, layout, INSET + 2, area.origin.y + area.size.height / 2);
}

static void paint_socket(const Painter *p, LtnSocket socket) {
  graphene_point_t at = ltn_socket_center(socket), corner = p->card->bounds.origin;
  graphene_point_init(&at, at.x - corner.x, at.y - corner.y);
  cairo_arc(p->cr, at.x, at.y, 7, 0, 2 * G_PI);
  set_color(p, "node_color", 1);
  cairo_fill(p->cr);
  cairo_arc(p->cr, at.x, at.y, 4.5, 0, 2 * G_PI);
  set_color(p, "wire_color", 1);
  if (ltn_socket_cable(socket))
    cairo_fill_preserve(p->cr);
  cairo_set_line_width(p->cr, 2);
  cairo_stroke(p->cr);

  GPtrArray **ports = p->card->ports;
  gboolean input = socket.side == LTN_SIDE_IN, shared = ports[!socket.side]->len > 1;
  if (p->zoom >= DETAILED_ZOOM && ports[socket.side]->len > 1 && !p->look->broken)
    show_tag(p, ltn_socket_label(socket), "tag_color", (graphene_point_t){input ? 10 : -10, at.y},
             shared ? 48 : 104);
}

static void paint_facts(const Painter *p) {
  const LtnCardLook *look = p->look;
  float foot = p->card->bounds.size.height - LTN_CARD_FOOT / 2.0F;
  set_color(p, "window_fg_color", 0.75F);
  show_text(p, look->size, 11, PANGO_WEIGHT_NORMAL, (graphene_point_t){INSET, foot}, 84);
  show_text(p, look->cost, 11, PANGO_WEIGHT_NORMAL, (graphene_point_t){-INSET, foot}, 56);
  float row = foot - LTN_CARD_FOOT / 2.0F - TAG_HEIGHT / 2.0F - 4;
  show_tag(p, look->demand, "accent_bg_color", (graphene_point_t){-4, row},
           look->repeat ? 56 : 112);
  show_tag(p, look->repeat, "accent_bg_color", (graphene_point_t){look->demand ? 4 : -4, row},
           look->demand ? 56 : 112);
}

void ltn_card_paint(cairo_t *cr, GtkWidget *widget, LtnCard *card, const LtnCardLook *look,
                    float zoom, float scale) {
  Painter p = {cr, widget, card, look, zoom, scale};
  float height = card->bounds.size.height, top = snap(&p, LTN_CARD_HEAD);
  p.body.size = (graphene_size_t){snap(&p, LTN_CARD_WIDTH), snap(&p, height)};
  p.picture =
      (graphene_rect_t){{0, top}, {p.body.size.width, snap(&p, height - LTN_CARD_FOOT) - top}};
  cairo_scale(cr, scale, scale);
  paint_ground(&p);
  paint_head(&p);
  paint_picture(&p);
  if (zoom >= DETAILED_ZOOM)
    paint_facts(&p);
  if (look->problem)
    paint_problem(&p);
  for (LtnSide side = LTN_SIDE_IN; side <= LTN_SIDE_OUT; side++)
    for (LtnSocket socket = {card, side}; socket.index < card->ports[side]->len; socket.index++)
      paint_socket(&p, socket);
}
