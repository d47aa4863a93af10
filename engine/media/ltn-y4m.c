/* YUV4MPEG2: a line of text, then planes of raw samples. */
#include "ltn-frame-part.h"
#include "ltn-limits.h"
#include "ltn-pixels.h"
#include "ltn-pool.h"
#include "ltn-sink-private.h"

#include <math.h>

#define MAGIC "YUV4MPEG2"
#define MARKER "FRAME\n"
#define MARKER_BYTES (sizeof MARKER - 1)

/* The format has no field for color tags. This extension holds the H.273 numbers of the primaries,
 * transfer and matrix, and is short because FFmpeg takes no more than 96 bytes of header. */
#define COLOR_FIELD "XCICP="

typedef struct {
  const char *name;
  guint channels, shift_x, shift_y;
  LtnSiting siting_x, siting_y;
  const char *depth_prefix; /* Stands between the name and a depth; NULL if it has only 8 bits. */
} Layout;

static const Layout layouts[] = {
    {"420jpeg", 3, 1, 1},
    {"420mpeg2", 3, 1, 1, LTN_SITING_FIRST},
    {"420paldv", 3, 1, 1, LTN_SITING_FIRST, LTN_SITING_FIRST},
    {"420", 3, 1, 1, .depth_prefix = "p"},
    {"422", 3, 1, 0, LTN_SITING_FIRST, .depth_prefix = "p"},
    {"411", 3, 2, 0, LTN_SITING_FIRST},
    {"444alpha", 4},
    {"444", 3, .depth_prefix = "p"},
    {"mono", 1, .depth_prefix = ""},
};

static char *layout_name(const Layout *layout, guint depth) {
  if (depth == 8)
    return g_strdup(layout->name);
  return layout->depth_prefix ? g_strdup_printf("%s%s%u", layout->name, layout->depth_prefix, depth)
                              : NULL;
}

typedef struct {
  LtnSource source;
  LtnPool *pool;
  gboolean limited; /* The header says so outright. */
  gint64 start;     /* Of the first frame. */
  gsize bytes;      /* Of a frame's samples. */
} Y4mSource;

static gboolean recognize_content(LtnInput *input) {
  return ltn_input_starts_with(input, MAGIC);
}

static gboolean parse_layout(const char *text, LtnFormat *format) {
  for (const Layout *layout = layouts; layout < layouts + G_N_ELEMENTS(layouts); layout++)
    for (guint depth = 8; depth <= 16; depth++) {
      g_autofree char *name = layout_name(layout, depth);
      if (!name || g_ascii_strcasecmp(name, text) != 0)
        continue;
      format->yuv = layout->channels > 1;
      format->channels = layout->channels;
      format->depth = depth;
      format->shift_x = layout->shift_x;
      format->shift_y = layout->shift_y;
      format->siting_x = layout->siting_x;
      format->siting_y = layout->siting_y;
      return TRUE;
    }
  return FALSE;
}

/* Reads exactly @count numbers with colons between them. */
static gboolean parse_numbers(const char *text, int *numbers, guint count) {
  g_auto(GStrv) parts = g_strsplit(text, ":", -1);
  if (g_strv_length(parts) != count)
    return FALSE;
  for (guint i = 0; i < count; i++) {
    gint64 number;
    if (!g_ascii_string_to_signed(parts[i], 10, 0, G_MAXINT, &number, NULL))
      return FALSE;
    numbers[i] = number;
  }
  return TRUE;
}

/* A ratio with a zero stands for an unknown one, and changes nothing. */
static gboolean parse_ratio(const char *text, LtnRatio *ratio) {
  int numbers[2];
  if (!parse_numbers(text, numbers, 2))
    return FALSE;
  if (numbers[0] && numbers[1])
    *ratio = (LtnRatio){numbers[0], numbers[1]};
  return TRUE;
}

static gboolean parse_extension(Y4mSource *self, const char *field) {
  LtnFormat *format = &self->source.info.format;
  format->full_range |= g_str_equal(field, "XCOLORRANGE=FULL");
  self->limited |= g_str_equal(field, "XCOLORRANGE=LIMITED");
  if (!g_str_has_prefix(field, COLOR_FIELD))
    return TRUE;
  int tags[3];
  if (!parse_numbers(field + strlen(COLOR_FIELD), tags, 3) || tags[0] > 255 || tags[1] > 255 ||
      tags[2] > LTN_MATRIX_BT2020 || tags[2] == 2 || tags[2] == 3)
    return FALSE;
  format->primaries = tags[0];
  format->transfer = tags[1];
  format->matrix = tags[2];
  return TRUE;
}

static gboolean parse_field(Y4mSource *self, const char *field) {
  LtnSourceInfo *info = &self->source.info;
  switch (field[0]) {
  case 'W':
    return parse_numbers(field + 1, &info->format.size.width, 1);
  case 'H':
    return parse_numbers(field + 1, &info->format.size.height, 1);
  case 'F':
    return parse_ratio(field + 1, &info->rate);
  case 'A':
    return parse_ratio(field + 1, &info->format.aspect);
  case 'C':
    return parse_layout(field + 1, &info->format);
  case 'I':
    if (field[1] && strchr("tbm", field[1]))
      ltn_source_warn_interlaced(&self->source);
    return TRUE;
  default:
    return parse_extension(self, field);
  }
}

static gboolean read_header(Y4mSource *self, GError **error) {
  LtnFormat *format = &self->source.info.format;
  *format = (LtnFormat){
      .primaries = LTN_PRIMARIES_UNKNOWN, .transfer = LTN_TRANSFER_UNKNOWN, .aspect = {1, 1}};
  parse_layout(layouts[0].name, format);
  char line[LTN_MAX_Y4M_LINE_BYTES + 1];
  if (!ltn_input_line(self->source.input, line, sizeof line))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "its Y4M header has no end within %d bytes", LTN_MAX_Y4M_LINE_BYTES);
  g_auto(GStrv) fields = g_strsplit_set(line + strlen(MAGIC), " \t\r", -1);
  for (char **field = fields; *field; field++)
    if (!parse_field(self, *field))
      return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                      "'%.40s' in its Y4M header is not understood", *field);
  if (format->yuv && format->matrix == LTN_MATRIX_RGB)
    format->matrix = ltn_untagged_matrix(format->size);
  return ltn_size_check(format->size.width, format->size.height, error);
}

static gint64 frame_position(const Y4mSource *self, gint64 index) {
  return self->start + index * (gint64)(MARKER_BYTES + self->bytes);
}

/* Frames can have fields of their own, and then are not where they would be expected. */
static gboolean is_in_place(Y4mSource *self, gint64 index) {
  char marker[MARKER_BYTES];
  return ltn_input_read_at(self->source.input, frame_position(self, index), marker, MARKER_BYTES) &&
         memcmp(marker, MARKER, MARKER_BYTES) == 0;
}

static gboolean cut_in(LtnSource *source, gint64 index, GError **error) {
  return ltn_source_cut_short(source, error, "it ends inside frame %" G_GINT64_FORMAT, index);
}

static gboolean open_source(LtnSource *source, GError **error) {
  Y4mSource *self = (Y4mSource *)source;
  LtnSourceInfo *info = &source->info;
  if (!read_header(self, error))
    return FALSE;
  ltn_source_set_rate(source, info->rate);
  info->moving = TRUE;
  self->start = ltn_input_tell(source->input);
  self->bytes = ltn_format_bytes(&info->format);
  if (!info->format.yuv && self->limited)
    ltn_format_limit_gray(&info->format);
  self->pool = ltn_pool_new(&info->format);
  if (!info->seekable)
    return TRUE;
  info->frames = (ltn_input_size(source->input) - self->start) / (MARKER_BYTES + self->bytes);
  return !is_in_place(self, info->frames) || cut_in(source, info->frames, error);
}

static gboolean read_frame(LtnSource *source, LtnFrame **frame, LtnStamp *stamp, GError **error) {
  Y4mSource *self = (Y4mSource *)source;
  if (!ltn_input_peek(source->input, 1))
    return TRUE;
  char line[LTN_MAX_Y4M_LINE_BYTES + 1];
  gboolean whole = ltn_input_line(source->input, line, sizeof line);
  if (!whole && !ltn_input_peek(source->input, 1))
    return cut_in(source, source->next, error);
  if (!whole || !g_str_has_prefix(line, "FRAME"))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "frame %" G_GINT64_FORMAT " does not start with FRAME: the file is damaged, or "
                    "its header has the wrong size or format",
                    source->next);
  g_autoptr(LtnFrame) read = ltn_pool_take(self->pool, error);
  if (!read)
    return FALSE;
  if (!ltn_input_read(source->input, read->planes[0], self->bytes))
    return cut_in(source, source->next, error);
  if (G_BYTE_ORDER == G_BIG_ENDIAN && read->format.depth > 8)
    ltn_swap_bytes(read->planes[0], self->bytes / 2, 2);
  if (self->bytes < ltn_format_bytes(&read->format))
    ltn_frame_clear_chroma(read);
  *frame = g_steal_pointer(&read);
  return TRUE;
}

static gboolean seek(LtnSource *source, gint64 index, GError **error) {
  Y4mSource *self = (Y4mSource *)source;
  index = MIN(index, MAX(source->info.frames - 1, 0));
  source->next = is_in_place(self, index) ? index : 0;
  ltn_input_seek(source->input, frame_position(self, source->next));
  return TRUE;
}

static void clear_source(LtnSource *source) {
  g_clear_pointer(&((Y4mSource *)source)->pool, ltn_pool_unref);
}

const LtnSourceClass ltn_y4m_source = {
    sizeof(Y4mSource), recognize_content, open_source, read_frame, seek, clear_source};

typedef struct {
  LtnSink sink;
  double first_seconds;
  gboolean uneven;
} Y4mSink;

static gboolean recognize_extension(const char *extension) {
  return g_str_equal(extension, "y4m");
}

/* The layout that has these planes and, if any has, this siting; or NULL. */
static const Layout *find_layout(const LtnFormat *format) {
  const Layout *first = NULL;
  for (const Layout *layout = layouts; layout < layouts + G_N_ELEMENTS(layouts); layout++) {
    if (layout->channels != format->channels || layout->shift_x != format->shift_x ||
        layout->shift_y != format->shift_y || (format->depth > 8 && !layout->depth_prefix))
      continue;
    if (layout->siting_x == format->siting_x && layout->siting_y == format->siting_y)
      return layout;
    first = first ? first : layout;
  }
  return first;
}

static LtnFormat choose_format(const LtnSink *sink, guint depth) {
  const LtnWire *wire = &sink->input.wire;
  const LtnFormat *origin = &wire->origin;
  guint channels = ltn_settings_number(&sink->settings, "channels");
  if (channels == 1 || (!channels && wire->direct && origin->channels == 1))
    return ltn_sink_packed(sink, 1, depth);
  LtnFormat format = origin->yuv ? ltn_sink_yuv(sink, origin->shift_x, origin->shift_y, depth)
                                 : ltn_sink_yuv(sink, 1, 1, depth);
  if (channels == 4 || !find_layout(&format))
    format = ltn_sink_yuv(sink, 0, 0, depth);
  if (channels == 4 || (!channels && origin->channels == 4 && !format.shift_x && depth == 8))
    format.channels = 4;
  /* Other programs go by the size, so only samples that must be kept have another matrix. */
  if (!(wire->direct && ltn_format_same_samples(origin, &format)) &&
      format.primaries != LTN_PRIMARIES_BT2020)
    format.matrix = ltn_untagged_matrix(format.size);
  return format;
}

static gboolean open_sink(LtnSink *sink, GError **error) {
  guint depth = ltn_sink_depth(sink, (const guint[]){8, 9, 10, 12, 14, 16, 0}, "Y4M", error);
  if (!depth)
    return FALSE;
  sink->format = choose_format(sink, depth);
  return find_layout(&sink->format) || ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                                                "Y4M has alpha only at 8 bits; use depth=8");
}

static gboolean needs_color_field(const LtnFormat *format) {
  LtnFormat untagged = *format;
  untagged.matrix = ltn_untagged_matrix(format->size);
  return !ltn_format_same_samples(format, &untagged) || format->primaries >= LTN_PRIMARIES_BT2020 ||
         format->transfer == LTN_TRANSFER_LINEAR || format->transfer >= LTN_TRANSFER_PQ;
}

static gboolean write_header(LtnSink *sink, GError **error) {
  const LtnFormat *format = &sink->format;
  g_autofree char *layout = layout_name(find_layout(format), format->depth);
  g_autoptr(GString) header = g_string_new(NULL);
  g_string_printf(header, MAGIC " W%d H%d F%d:%d Ip A%d:%d C%s XCOLORRANGE=%s", format->size.width,
                  format->size.height, sink->input.rate.num, sink->input.rate.den,
                  format->aspect.num, format->aspect.den, layout,
                  format->full_range || !format->yuv ? "FULL" : "LIMITED");
  if (needs_color_field(format))
    g_string_append_printf(header, " " COLOR_FIELD "%d:%d:%d", format->primaries, format->transfer,
                           format->matrix);
  g_string_append_c(header, '\n');
  return ltn_output_write(sink->output, header->str, header->len, error);
}

static void watch_pace(Y4mSink *self, const LtnStamp *stamp) {
  LtnSink *sink = &self->sink;
  LtnRatio rate = sink->input.rate;
  if (sink->written == 0)
    self->first_seconds = ltn_stamp_seconds(stamp);
  double due = (ltn_stamp_seconds(stamp) - self->first_seconds) * rate.num / rate.den;
  if (self->uneven || fabs(due - sink->written) < 0.9)
    return;
  self->uneven = TRUE;
  ltn_media_warn(&sink->context, sink->name,
                 "the frames are unevenly spaced, and Y4M has one rate; .mkv keeps their times");
}

static gboolean write_swapped(LtnSink *sink, const LtnFrame *frame, GError **error) {
  g_autoptr(LtnFrame) copy = ltn_frame_new(&frame->format, error);
  if (!copy)
    return FALSE;
  ltn_frame_paste(frame, copy, 0, 0);
  for (guint p = 0; p < ltn_format_planes(&frame->format); p++)
    ltn_swap_bytes(copy->planes[p],
                   copy->strides[p] / 2 * ltn_format_plane_size(&frame->format, p).height, 2);
  return ltn_output_write_frame(sink->output, copy, error);
}

static gboolean write_frame(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp, GError **error) {
  watch_pace((Y4mSink *)sink, stamp);
  if ((sink->written == 0 && !write_header(sink, error)) ||
      !ltn_output_write(sink->output, MARKER, MARKER_BYTES, error))
    return FALSE;
  if (G_BYTE_ORDER == G_BIG_ENDIAN && frame->format.depth > 8)
    return write_swapped(sink, frame, error);
  return ltn_output_write_frame(sink->output, frame, error);
}

const LtnSinkClass ltn_y4m_sink = {.size = sizeof(Y4mSink),
                                   .recognize = recognize_extension,
                                   .open = open_sink,
                                   .write = write_frame};
