/* The Netpbm formats: PBM, PGM and PPM as text or bytes, PAM, and PFM. Several pictures in one
 * file or pipe are a stream. */
#include "ltn-limits.h"
#include "ltn-pixels.h"
#include "ltn-pool.h"
#include "ltn-raster.h"
#include "ltn-sink-private.h"
#include "ltn-strips.h"
#include "ltn-text.h"

enum {
  /* With one more byte, to show that a word is too long. */
  WORD_BYTES = LTN_MAX_PNM_WORD_BYTES + 2
};

typedef struct {
  char kind; /* The character after the P. */
  double width, height, channels;
  double top; /* The largest sample. For floats, its sign gives the byte order. */
} Header;

typedef struct {
  LtnSource source;
  LtnPool *pool;
  LtnFrame *first; /* Read to learn whether more follow. */
} PnmSource;

static gboolean has_magic(LtnInput *input) {
  const guint8 *start = ltn_input_peek(input, 3);
  return start && start[0] == 'P' && start[1] && strchr("1234567Ff", start[1]) &&
         (g_ascii_isspace(start[2]) || start[2] == '#');
}

/* The heading of a table, such as "P1 P2 P3", goes on with a word where the width would be. */
static gboolean recognize_content(LtnInput *input) {
  if (!has_magic(input))
    return FALSE;
  gsize at = 2;
  int next;
  while (((next = ltn_input_peek_byte(input, at)) == ' ' || next == '\t') && at < LTN_INPUT_AHEAD)
    at++;
  return next < 0 || g_ascii_isdigit(next) || g_ascii_isspace(next) || strchr("#+-", next) ||
         ltn_input_has_at(input, at, "WIDTH ");
}

/* The next character of text, where a comment counts as its line's end. */
static int next_character(LtnInput *input) {
  int character = ltn_input_byte(input);
  if (character == '#')
    while (character >= 0 && character != '\n' && character != '\r')
      character = ltn_input_byte(input);
  return character;
}

static int next_mark(LtnInput *input) {
  int character;
  while (g_ascii_isspace(character = next_character(input)))
    continue;
  return character;
}

/* Also takes the one space that ends the word, and returns it. */
static int read_word(LtnInput *input, char word[WORD_BYTES]) {
  int length = 0, character = next_mark(input);
  for (; character >= 0 && !g_ascii_isspace(character) && length < WORD_BYTES - 1;
       character = next_character(input))
    word[length++] = character ? character : '?';
  word[length] = '\0';
  /* Programs on Windows end the header with two characters, where the format allows one. */
  if (character == '\r' && ltn_input_starts_with(input, "\n"))
    ltn_input_byte(input);
  return character;
}

static gboolean read_number(LtnInput *input, const char *what, double *number, GError **error) {
  char word[WORD_BYTES];
  if (read_word(input, word) < 0)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "the file is cut short in its header");
  if (strlen(word) > LTN_MAX_PNM_WORD_BYTES)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "its %s has more than %d digits", what,
                    LTN_MAX_PNM_WORD_BYTES);
  return ltn_text_to_number(word, number) ||
         ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "its header has '%s' in place of the %s",
                  word, what);
}

static gboolean read_pam_fields(LtnInput *input, Header *header, GError **error) {
  const struct {
    const char *name;
    double *number;
  } fields[] = {{"WIDTH", &header->width},
                {"HEIGHT", &header->height},
                {"DEPTH", &header->channels},
                {"MAXVAL", &header->top}};
  char word[WORD_BYTES];
  while (read_word(input, word) >= 0) {
    if (g_str_equal(word, "ENDHDR"))
      return TRUE;
    for (guint i = 0; i < G_N_ELEMENTS(fields); i++)
      if (g_str_equal(word, fields[i].name) && !read_number(input, word, fields[i].number, error))
        return FALSE;
  }
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "its PAM header has no ENDHDR");
}

static gboolean is_bitmap(const Header *header) {
  return header->kind == '1' || header->kind == '4';
}

static gboolean is_float(const Header *header) {
  return header->kind == 'F' || header->kind == 'f';
}

/* Its samples need no parsing and no scaling. */
static gboolean is_plain(const Header *header) {
  return !is_float(header) && header->kind >= '5' &&
         (header->top == G_MAXUINT8 || header->top == G_MAXUINT16);
}

static gboolean is_whole(double number, double most) {
  return number >= 1 && number <= most && number == (int)number;
}

static gboolean check_header(const Header *header, GError **error) {
  if (!ltn_size_check(header->width, header->height, error))
    return FALSE;
  if (!is_whole(header->width, G_MAXINT) || !is_whole(header->height, G_MAXINT))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "its size is not in whole pixels");
  if (!is_whole(header->channels, 4))
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE, "its DEPTH must be 1 to 4 channels");
  return is_float(header) || is_whole(header->top, G_MAXUINT16) ||
         ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "its largest value must be 1 to 65535");
}

static gboolean read_header(LtnInput *input, Header *header, GError **error) {
  ltn_input_byte(input);
  *header = (Header){.kind = ltn_input_byte(input)};
  if (header->kind == '7')
    return read_pam_fields(input, header, error) && check_header(header, error);
  header->channels = strchr("36F", header->kind) ? 3 : 1;
  header->top = 1;
  return read_number(input, "width", &header->width, error) &&
         read_number(input, "height", &header->height, error) &&
         (is_bitmap(header) || read_number(input, "largest value", &header->top, error)) &&
         check_header(header, error);
}

/* Samples are kept where they fill some number of bits, and otherwise scaled. */
static LtnFormat header_format(const Header *header) {
  guint top = is_float(header) ? 0 : header->top, depth = 16;
  if (!top)
    depth = 32;
  else if (255 % top == 0)
    depth = 8;
  else if (top > 255 && (top & (top + 1)) == 0)
    depth = g_bit_storage(top);
  return ltn_format_packed((LtnSize){header->width, header->height}, header->channels, depth);
}

/* These two give a sample, -1 at the end of the file, or more than the largest for a wrong one. */
static int read_text_sample(LtnInput *input, const Header *header) {
  if (is_bitmap(header)) {
    int mark = next_mark(input);
    return mark < 0 ? -1 : (mark == '0' || mark == '1') ? '1' - mark : G_MAXINT;
  }
  char word[WORD_BYTES];
  read_word(input, word);
  guint64 sample;
  if (!word[0])
    return -1;
  if (strlen(word) > LTN_MAX_PNM_WORD_BYTES)
    return G_MAXINT;
  return g_ascii_string_to_unsigned(word, 10, 0, G_MAXUINT16, &sample, NULL) ? (int)sample
                                                                             : G_MAXINT;
}

static int read_raw_sample(LtnInput *input, const Header *header, gsize column, int *bits) {
  if (is_bitmap(header)) {
    if (column % 8 == 0)
      *bits = ltn_input_byte(input);
    return *bits < 0 ? -1 : !(*bits & (0x80 >> column % 8));
  }
  int high = header->top > 255 ? ltn_input_byte(input) : 0, low = ltn_input_byte(input);
  return low < 0 ? -1 : high * 256 + low;
}

/* Each of these two leaves *whole FALSE if the file ends too soon. */
static gboolean read_scaled(LtnInput *input, const Header *header, LtnFrame *frame, gboolean *whole,
                            GError **error) {
  const LtnFormat *format = &frame->format;
  guint top = header->top, full = (1u << format->depth) - 1;
  gsize across = (gsize)format->size.width * format->channels;
  for (int y = 0, bits = 0; y < format->size.height; y++) {
    void *row = ltn_frame_row(frame, 0, y);
    for (gsize i = 0; i < across; i++) {
      int sample = header->kind <= '3' ? read_text_sample(input, header)
                                       : read_raw_sample(input, header, i, &bits);
      if (sample < 0)
        return TRUE;
      if ((guint)sample > top)
        return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                        "the pixel at column %zu of row %d is not a number from 0 to %u",
                        i / format->channels, y, top);
      guint scaled = (sample * full + top / 2) / top;
      if (format->depth == 8)
        ((guint8 *)row)[i] = scaled;
      else
        ((guint16 *)row)[i] = scaled;
    }
  }
  *whole = TRUE;
  return TRUE;
}

static gboolean read_samples(LtnInput *input, const Header *header, LtnFrame *frame,
                             gboolean *whole, GError **error) {
  const LtnFormat *format = &frame->format;
  gsize total = ltn_format_bytes(format);
  guint size = ltn_format_sample_bytes(format);
  if (is_float(header)) {
    *whole = TRUE;
    for (int y = format->size.height - 1; y >= 0 && *whole; y--)
      *whole = ltn_input_read(input, ltn_frame_row(frame, 0, y), frame->strides[0]);
  } else if (is_plain(header)) {
    *whole = ltn_input_read(input, frame->planes[0], total);
  } else {
    return read_scaled(input, header, frame, whole, error);
  }
  gboolean little = is_float(header) && header->top < 0;
  if (*whole && little != (G_BYTE_ORDER == G_LITTLE_ENDIAN))
    ltn_swap_bytes(frame->planes[0], total / size, size);
  return TRUE;
}

static gboolean read_picture(PnmSource *self, LtnFrame **frame, GError **error) {
  LtnSource *source = &self->source;
  Header header;
  if (!read_header(source->input, &header, error))
    return FALSE;
  LtnFormat format = header_format(&header);
  if (!self->pool) {
    source->info.format = format;
    self->pool = ltn_pool_new(&format);
    if (is_plain(&header) && (*frame = ltn_raster_defer(source, &format)))
      return TRUE;
  } else if (!ltn_format_same_samples(&format, &source->info.format)) {
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "picture %" G_GINT64_FORMAT " has another size or format than the first",
                    source->next);
  }
  g_autoptr(LtnFrame) read = ltn_pool_take(self->pool, error);
  gboolean whole = FALSE;
  if (!read || !read_samples(source->input, &header, read, &whole, error))
    return FALSE;
  if (!whole)
    return ltn_source_cut_short(source, error, "it ends inside a picture of %dx%d",
                                format.size.width, format.size.height);
  *frame = g_steal_pointer(&read);
  return TRUE;
}

static gboolean find_picture(LtnInput *input) {
  const guint8 *next;
  while ((next = ltn_input_peek(input, 1)) && g_ascii_isspace(*next))
    ltn_input_byte(input);
  return has_magic(input);
}

static gboolean open_source(LtnSource *source, GError **error) {
  PnmSource *self = (PnmSource *)source;
  if (!read_picture(self, &self->first, error))
    return FALSE;
  source->info.moving = find_picture(source->input);
  if (!source->info.moving)
    source->still = g_steal_pointer(&self->first);
  else if (source->info.seekable)
    source->info.frames = ltn_input_size(source->input) / ltn_input_tell(source->input);
  return TRUE;
}

static gboolean read_frame(LtnSource *source, LtnFrame **frame, LtnStamp *stamp, GError **error) {
  PnmSource *self = (PnmSource *)source;
  *frame = g_steal_pointer(&self->first);
  return *frame || !find_picture(source->input) || read_picture(self, frame, error);
}

static gboolean seek(LtnSource *source, gint64 index, GError **error) {
  if (index < source->next) {
    source->next = 0;
    ltn_input_seek(source->input, 0);
  }
  return TRUE;
}

static void clear_source(LtnSource *source) {
  PnmSource *self = (PnmSource *)source;
  g_clear_pointer(&self->first, ltn_frame_unref);
  g_clear_pointer(&self->pool, ltn_pool_unref);
}

const LtnSourceClass ltn_pnm_source = {
    sizeof(PnmSource), recognize_content, open_source, read_frame, seek, clear_source};

static gboolean recognize_extension(const char *extension) {
  return g_strv_contains((const char *const[]){"pgm", "ppm", "pnm", "pam", "pfm", NULL}, extension);
}

static guint choose_channels(const LtnSink *sink) {
  guint channels = ltn_sink_channels(sink);
  if (g_str_equal(sink->extension, "pam"))
    return channels;
  if (g_str_equal(sink->extension, "ppm"))
    return 3;
  return channels <= 2 || g_str_equal(sink->extension, "pgm") ? 1 : 3;
}

static gboolean open_sink(LtnSink *sink, GError **error) {
  const LtnWire *wire = &sink->input.wire;
  /* Few programs read the depths between, so they are only kept or asked for. */
  gboolean any =
      (wire->direct && !wire->origin.yuv) || ltn_settings_number(&sink->settings, "depth") != 0;
  const guint *depths =
      any ? (const guint[]){8, 9, 10, 11, 12, 13, 14, 15, 16, 0} : (const guint[]){8, 16, 0};
  guint depth = g_str_equal(sink->extension, "pfm")
                    ? ltn_sink_depth(sink, (const guint[]){32, 0}, "PFM", error)
                    : ltn_sink_depth(sink, depths, "PNM", error);
  sink->format = ltn_sink_packed(sink, choose_channels(sink), depth);
  return depth != 0;
}

static char *make_header(const LtnSink *sink) {
  static const char *const tuples[] = {"GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"};
  const LtnFormat *format = &sink->format;
  LtnSize size = format->size;
  gboolean gray = format->channels == 1;
  if (format->depth == 32)
    return g_strdup_printf("P%c\n%d %d\n%s\n", gray ? 'f' : 'F', size.width, size.height,
                           G_BYTE_ORDER == G_LITTLE_ENDIAN ? "-1.0" : "1.0");
  guint top = (1u << format->depth) - 1;
  if (g_str_equal(sink->extension, "pam"))
    return g_strdup_printf("P7\nWIDTH %d\nHEIGHT %d\nDEPTH %u\nMAXVAL %u\nTUPLTYPE %s\nENDHDR\n",
                           size.width, size.height, format->channels, top,
                           tuples[format->channels - 1]);
  return g_strdup_printf("P%c\n%d %d\n%u\n", gray ? '5' : '6', size.width, size.height, top);
}

static gboolean write_rows(LtnSink *sink, const LtnFrame *frame, GError **error) {
  const LtnFormat *format = &frame->format;
  if (format->depth == 8)
    return ltn_output_write_frame(sink->output, frame, error);
  gsize bytes = ltn_format_row_bytes(format, 0);
  g_autofree guint8 *row = g_malloc(bytes);
  for (int y = 0, last = format->size.height - 1; y <= last; y++) {
    memcpy(row, ltn_frame_row(frame, 0, format->depth == 32 ? last - y : y), bytes);
    if (format->depth < 32 && G_BYTE_ORDER == G_LITTLE_ENDIAN)
      ltn_swap_bytes(row, bytes / 2, 2);
    if (!ltn_output_write(sink->output, row, bytes, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean write_frame(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp, GError **error) {
  g_autofree char *header = make_header(sink);
  if (!ltn_output_write(sink->output, header, strlen(header), error))
    return FALSE;
  if (!ltn_frame_comes_in_strips(frame))
    return write_rows(sink, frame, error);
  for (int y = 0; y < frame->format.size.height;) {
    g_autoptr(LtnFrame) strip = ltn_frame_take_strip(frame, sink->context.cancellable, error);
    if (!strip || !write_rows(sink, strip, error))
      return FALSE;
    y += strip->format.size.height;
  }
  return TRUE;
}

/* PFM has its bottom row first. */
static gboolean takes_strips(const LtnSink *sink) {
  return sink->format.depth < 32;
}

const LtnSinkClass ltn_pnm_sink = {.size = sizeof(LtnSink),
                                   .recognize = recognize_extension,
                                   .single = TRUE,
                                   .open = open_sink,
                                   .write = write_frame,
                                   .takes_strips = takes_strips};
