/* The `text` source: a still with straight alpha, just large enough for its text. */
#include "ltn-limits.h"
#include "ltn-pixels.h"
#include "ltn-source-private.h"

#if LTN_HAVE_PANGO
#include <math.h>
#include <pango/pangocairo.h>

/* Glyphs are neither hinted nor smoothed in color, whatever the desktop does. */
static PangoLayout *new_layout(void) {
  PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
  cairo_font_options_t *options = cairo_font_options_create();
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
  pango_cairo_context_set_font_options(context, options);
  cairo_font_options_destroy(options);
  PangoLayout *layout = pango_layout_new(context);
  g_object_unref(context);
  return layout;
}

static PangoLayout *lay_out(const LtnSettings *settings) {
  PangoLayout *layout = new_layout();
  PangoFontDescription *font =
      pango_font_description_from_string(ltn_settings_text(settings, "font"));
  pango_font_description_set_absolute_size(font,
                                           ltn_settings_number(settings, "size") * PANGO_SCALE);
  pango_layout_set_font_description(layout, font);
  pango_font_description_free(font);

  int width = (int)ltn_settings_number(settings, "width");
  pango_layout_set_width(layout, width > 0 ? width * PANGO_SCALE : -1);
  pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_alignment(layout, ltn_settings_is(settings, "align", "left") ? PANGO_ALIGN_LEFT
                                     : ltn_settings_is(settings, "align", "right")
                                         ? PANGO_ALIGN_RIGHT
                                         : PANGO_ALIGN_CENTER);
  pango_layout_set_text(layout, ltn_settings_text(settings, "text"), -1);
  return layout;
}

/* The frame in the layout's coordinates: its lines, any ink that hangs out, and the border. */
static PangoRectangle measure(PangoLayout *layout, const LtnSettings *settings) {
  PangoRectangle ink, lines;
  pango_layout_get_pixel_extents(layout, &ink, &lines);
  if (ink.width <= 0)
    ink = lines;
  int border = (int)ceil(ltn_settings_number(settings, "padding") +
                         ltn_settings_number(settings, "outline"));
  int left = MIN(ink.x, lines.x) - border, top = MIN(ink.y, lines.y) - border;
  int right = MAX(ink.x + ink.width, lines.x + lines.width) + border;
  int bottom = MAX(ink.y + ink.height, lines.y + lines.height) + border;
  return (PangoRectangle){left, top, MAX(right - left, 1), bottom - top};
}

static void set_color(cairo_t *cairo, const LtnSettings *settings, const char *name) {
  const double *rgba = settings->values[ltn_unit_find_param(settings->unit, name, NULL)].numbers;
  cairo_set_source_rgba(cairo, rgba[0], rgba[1], rgba[2], rgba[3]);
}

static void paint(cairo_t *cairo, PangoLayout *layout, const LtnSettings *settings) {
  set_color(cairo, settings, "background");
  cairo_paint(cairo);
  double outline = ltn_settings_number(settings, "outline");
  if (outline > 0) {
    set_color(cairo, settings, "outline_color");
    cairo_set_line_width(cairo, 2 * outline);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    pango_cairo_layout_path(cairo, layout);
    cairo_stroke(cairo);
  }
  set_color(cairo, settings, "color");
  pango_cairo_show_layout(cairo, layout);
}

/* Cairo's pixels are premultiplied ARGB in words. */
static void reorder(LtnFrame *frame) {
  for (int y = 0; y < frame->format.size.height; y++) {
    guint32 *row = ltn_frame_row(frame, 0, y);
    for (int x = 0; x < frame->format.size.width; x++)
      row[x] = GUINT32_TO_BE(row[x] << 8 | row[x] >> 24);
  }
}

static LtnFrame *draw(PangoLayout *layout, PangoRectangle box, const LtnSettings *settings,
                      GError **error) {
  LtnFormat format = ltn_format_packed((LtnSize){box.width, box.height}, 4, 8);
  g_autoptr(LtnFrame) frame = ltn_frame_new_black(&format, error);
  if (!frame)
    return NULL;
  cairo_surface_t *surface = cairo_image_surface_create_for_data(
      frame->planes[0], CAIRO_FORMAT_ARGB32, box.width, box.height, (int)frame->strides[0]);
  cairo_t *cairo = cairo_create(surface);
  cairo_translate(cairo, -box.x, -box.y);
  paint(cairo, layout, settings);
  cairo_status_t status = cairo_status(cairo);
  cairo_destroy(cairo);
  cairo_surface_destroy(surface);
  if (status != CAIRO_STATUS_SUCCESS) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "it cannot be drawn: %s",
                  cairo_status_to_string(status));
    return NULL;
  }
  reorder(frame);
  return ltn_frame_unpremultiply(frame, error);
}

static gboolean open_text(LtnSource *source, GError **error) {
  const LtnSettings *settings = &source->settings;
  const char *text = ltn_settings_text(settings, "text");
  if (!g_utf8_validate(text, -1, NULL))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "it is not UTF-8");
  if ((double)g_utf8_strlen(text, -1) * ltn_settings_number(settings, "size") > LTN_MAX_TEXT_RUN)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                    "it is too long: its characters times its size may be at most %d",
                    LTN_MAX_TEXT_RUN);
  g_autoptr(PangoLayout) layout = lay_out(settings);
  PangoRectangle box = measure(layout, settings);
  if (MAX(box.width, box.height) > LTN_MAX_TEXT_SIDE)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                    "it would be %dx%d, and may be at most %d pixels a side; set its width, or a "
                    "smaller size",
                    box.width, box.height, LTN_MAX_TEXT_SIDE);
  if (pango_layout_get_unknown_glyphs_count(layout) > 0)
    ltn_media_warn(&source->context, source->name, "no installed font has some of its characters");
  source->still = draw(layout, box, settings, error);
  return source->still != NULL;
}
#else
static gboolean open_text(LtnSource *source, GError **error) {
  return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "drawing it needs a build with the option -Dpango=enabled");
}
#endif

const LtnSourceClass ltn_text_source = {sizeof(LtnSource), .open = open_text};
