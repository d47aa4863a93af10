/* Lists a camera's modes, and chooses among them. */
#include "ltn-camera-mode.h"

#include "ltn-limits.h"

#include <gst/video/video.h>

#define RATE_TOLERANCE 1.002

static gboolean is_jpeg(const GstStructure *mode) {
  return gst_structure_has_name(mode, "image/jpeg");
}

static const GstVideoFormatInfo *raw_format(const GstStructure *mode) {
  const char *name = gst_structure_get_string(mode, "format");
  gboolean raw = name && gst_structure_has_name(mode, "video/x-raw");
  const GstVideoFormatInfo *info =
      raw ? gst_video_format_get_info(gst_video_format_from_string(name)) : NULL;
  return info && info->unpack_func ? info : NULL;
}

static gboolean is_readable(GstCapsFeatures *features, GstStructure *mode, gpointer unused) {
  return (!features || gst_caps_features_contains(features, "memory:SystemMemory")) &&
         (is_jpeg(mode) ? LTN_HAVE_FFMPEG : raw_format(mode) != NULL) &&
         gst_structure_has_field(mode, "width") && gst_structure_has_field(mode, "height");
}

/* Each has one value, or one range, for everything. */
static GstCaps *readable_modes(GstCaps *offered) {
  GstCaps *modes = gst_caps_normalize(gst_caps_copy(offered));
  gst_caps_filter_and_map_in_place(modes, is_readable, NULL);
  return modes;
}

/* Settles what @mode leaves open as near to @wish as it can, and gives the result. */
static LtnCameraWish settle(GstStructure *mode, const LtnCameraWish *wish) {
  LtnCameraWish got = {0};
  gst_structure_fixate_field_nearest_int(mode, "width", wish->size.width);
  gst_structure_fixate_field_nearest_int(mode, "height", wish->size.height);
  if (gst_structure_has_field(mode, "framerate"))
    gst_structure_fixate_field_nearest_fraction(mode, "framerate", wish->rate.num, wish->rate.den);
  gst_structure_get_int(mode, "width", &got.size.width);
  gst_structure_get_int(mode, "height", &got.size.height);
  gst_structure_get_fraction(mode, "framerate", &got.rate.num, &got.rate.den);
  return got;
}

/* The share of the wish that is met. A rate of 0 is that of a camera with no fixed rate. */
static double share_met(const LtnCameraWish *wish, LtnSize size, LtnRatio rate) {
  double pace = rate.num ? (double)rate.num / rate.den * wish->rate.den / wish->rate.num : 1;
  return MIN((double)size.width / wish->size.width, 1) *
         MIN((double)size.height / wish->size.height, 1) * MIN(pace * RATE_TOLERANCE, 1);
}

gboolean ltn_camera_wish_is_met(const LtnCameraWish *wish, LtnSize size, LtnRatio rate) {
  return share_met(wish, size, rate) == 1;
}

/* The first cost that differs decides. */
typedef struct {
  double costs[5];
} Rank;

static Rank settle_and_rank(GstStructure *mode, const LtnCameraWish *wish) {
  LtnCameraWish got = settle(mode, wish);
  double rate = got.rate.num ? (double)got.rate.num / got.rate.den : 0;
  return (Rank){{
      !is_jpeg(mode) && GST_VIDEO_FORMAT_INFO_IS_GRAY(raw_format(mode)),
      -share_met(wish, got.size, got.rate),
      (double)got.size.width * got.size.height,
      ABS(rate - (double)wish->rate.num / wish->rate.den),
      is_jpeg(mode),
  }};
}

static gboolean is_better(const Rank *a, const Rank *b) {
  for (guint i = 0; i < G_N_ELEMENTS(a->costs); i++)
    if (a->costs[i] != b->costs[i])
      return a->costs[i] < b->costs[i];
  return FALSE;
}

GstCaps *ltn_camera_mode_choose(GstCaps *offered, const LtnCameraWish *wish) {
  g_autoptr(GstCaps) modes = readable_modes(offered);
  Rank best_rank = {{G_MAXDOUBLE}};
  int best = -1;
  for (guint i = 0; i < gst_caps_get_size(modes); i++) {
    Rank rank = settle_and_rank(gst_caps_get_structure(modes, i), wish);
    if (is_better(&rank, &best_rank)) {
      best_rank = rank;
      best = (int)i;
    }
  }
  return best < 0 ? NULL : gst_caps_copy_nth(modes, best);
}

/* Some cameras claim any size or rate at all. */
static const LtnCameraWish most = {{LTN_MAX_SIDE, LTN_MAX_SIDE}, {LTN_MAX_CAMERA_RATE, 1}};

static const char *up_to(const GstStructure *mode, const char *field) {
  const GValue *value = gst_structure_get_value(mode, field);
  return value && !gst_value_is_fixed(value) ? "up to " : "";
}

static void add_rate(GString *line, const char *prefix, LtnRatio rate) {
  char number[G_ASCII_DTOSTR_BUF_SIZE] = "any rate";
  if (rate.num)
    g_ascii_formatd(number, sizeof number, "%.5g", (double)rate.num / rate.den);
  g_autofree char *entry = g_strconcat(" ", prefix, number, ",", NULL);
  if (!strstr(line->str, entry))
    g_string_append(line, entry);
}

static GString *line_starting(GPtrArray *lines, const char *start) {
  for (guint i = 0; i < lines->len; i++)
    if (g_str_has_prefix(((GString *)lines->pdata[i])->str, start))
      return lines->pdata[i];
  g_ptr_array_add(lines, g_string_new(start));
  return lines->pdata[lines->len - 1];
}

static void describe_mode(GstStructure *mode, GPtrArray *lines) {
  const char *sizes = up_to(mode, "width"), *rates = up_to(mode, "framerate");
  LtnCameraWish got = settle(mode, &most);
  g_autofree char *start =
      g_strdup_printf("%s %s%dx%d at", is_jpeg(mode) ? "MJPEG" : raw_format(mode)->name, sizes,
                      got.size.width, got.size.height);
  add_rate(line_starting(lines, start), rates, got.rate);
}

GStrv ltn_camera_mode_describe(GstCaps *offered) {
  g_autoptr(GstCaps) modes = readable_modes(offered);
  g_autoptr(GPtrArray) lines = g_ptr_array_new();
  for (guint i = 0; i < gst_caps_get_size(modes); i++)
    describe_mode(gst_caps_get_structure(modes, i), lines);
  GStrv texts = g_new0(char *, lines->len + 1);
  for (guint i = 0; i < lines->len; i++) {
    GString *line = lines->pdata[i];
    texts[i] = g_string_free(g_string_truncate(line, line->len - 1), FALSE);
  }
  return texts;
}
