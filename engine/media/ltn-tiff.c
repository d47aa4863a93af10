/* Reads the first page of a TIFF file, with LibTIFF. */
#include "ltn-av-develop.h"
#include "ltn-pixels.h"

#include <tiffio.h>

typedef struct {
  LtnSource source;
  TIFF *file;
  char *complaint; /* LibTIFF's first error. */
} TiffSource;

typedef struct {
  guint32 width, height;
  guint16 bits, samples, number_type, photometric, planes, orientation;
  guint16 first_extra; /* What the sample after the colors means. */
} Page;

static gboolean recognize_content(LtnInput *input) {
  const guint8 *start = ltn_input_peek(input, 4);
  if (!start || ltn_input_size(input) < 0)
    return FALSE;
  gboolean little = memcmp(start, "II", 2) == 0 && start[3] == 0;
  gboolean big = memcmp(start, "MM", 2) == 0 && start[2] == 0;
  int version = start[little ? 2 : 3];
  return (little || big) && (version == TIFF_VERSION_CLASSIC || version == TIFF_VERSION_BIG);
}

G_GNUC_PRINTF(4, 0)
static int hear(TIFF *file, void *data, const char *module, const char *format, va_list values) {
  TiffSource *self = data;
  if (self && !self->complaint)
    self->complaint = g_strdup_vprintf(format, values);
  return TRUE;
}

static gboolean fail(const TiffSource *self, GError **error) {
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "cannot read it as TIFF: %s",
                  self->complaint ? self->complaint : "it is damaged or cut short");
}

static gboolean open_file(TiffSource *self, GError **error) {
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options, hear, self);
  TIFFOpenOptionsSetWarningHandlerExtR(options, hear, NULL);
  self->file = TIFFOpenExt(self->source.path, "rm", options);
  TIFFOpenOptionsFree(options);
  return self->file || fail(self, error);
}

static Page describe_page(TIFF *file) {
  Page page = {.photometric = PHOTOMETRIC_MINISBLACK};
  guint16 extras = 0, *meanings = NULL;
  TIFFGetField(file, TIFFTAG_IMAGEWIDTH, &page.width);
  TIFFGetField(file, TIFFTAG_IMAGELENGTH, &page.height);
  TIFFGetField(file, TIFFTAG_PHOTOMETRIC, &page.photometric);
  TIFFGetFieldDefaulted(file, TIFFTAG_BITSPERSAMPLE, &page.bits);
  TIFFGetFieldDefaulted(file, TIFFTAG_SAMPLESPERPIXEL, &page.samples);
  TIFFGetFieldDefaulted(file, TIFFTAG_SAMPLEFORMAT, &page.number_type);
  TIFFGetFieldDefaulted(file, TIFFTAG_PLANARCONFIG, &page.planes);
  TIFFGetFieldDefaulted(file, TIFFTAG_ORIENTATION, &page.orientation);
  TIFFGetFieldDefaulted(file, TIFFTAG_EXTRASAMPLES, &extras, &meanings);
  page.first_extra = extras ? meanings[0] : EXTRASAMPLE_UNSPECIFIED;
  return page;
}

static guint count_colors(const Page *page) {
  return page->photometric == PHOTOMETRIC_SEPARATED ? 4
         : page->photometric == PHOTOMETRIC_RGB     ? 3
                                                    : 1;
}

static gboolean has_alpha(const Page *page) {
  return page->first_extra != EXTRASAMPLE_UNSPECIFIED && page->samples > count_colors(page);
}

/* Whether its samples can be used as they are stored. */
static gboolean is_plain(const Page *page) {
  gboolean floats = page->number_type == SAMPLEFORMAT_IEEEFP && page->bits == 32;
  gboolean levels = page->number_type == SAMPLEFORMAT_UINT && (page->bits == 8 || page->bits == 16);
  gboolean direct = page->photometric == PHOTOMETRIC_MINISBLACK ||
                    page->photometric == PHOTOMETRIC_RGB ||
                    (page->photometric == PHOTOMETRIC_SEPARATED && levels);
  return (floats || levels) && direct && page->samples >= count_colors(page);
}

/* A tile or a strip of one plane. */
typedef struct {
  guint8 *data;
  guint32 width, height, x, y;
  guint first_channel, samples;
} Block;

static void place_block(const Block *block, LtnFrame *frame) {
  const LtnFormat *format = &frame->format;
  gsize bytes = ltn_format_sample_bytes(format), pixel = bytes * format->channels;
  gsize kept = MIN(block->samples, format->channels) * bytes, step = block->samples * bytes;
  guint32 columns = MIN(block->width, format->size.width - block->x);
  for (guint32 y = 0; y < MIN(block->height, format->size.height - block->y); y++) {
    const guint8 *from = block->data + (gsize)y * block->width * step;
    guint8 *to = (guint8 *)ltn_frame_row(frame, 0, block->y + y) + block->x * pixel;
    if (step == pixel)
      memcpy(to, from, columns * pixel);
    else
      for (guint32 x = 0; x < columns; x++)
        memcpy(to + x * pixel + block->first_channel * bytes, from + x * step, kept);
  }
}

static gboolean read_block(TIFF *file, const Block *block) {
  if (TIFFIsTiled(file))
    return TIFFReadTile(file, block->data, block->x, block->y, 0, block->first_channel) >= 0;
  guint32 strip = TIFFComputeStrip(file, block->y, block->first_channel);
  return TIFFReadEncodedStrip(file, strip, block->data, -1) >= 0;
}

static gboolean read_blocks(TIFF *file, const Page *page, LtnFrame *frame) {
  gboolean apart = page->planes == PLANARCONFIG_SEPARATE;
  Block block = {.width = page->width, .samples = apart ? 1 : page->samples};
  TIFFGetFieldDefaulted(file, TIFFIsTiled(file) ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                        &block.height);
  if (TIFFIsTiled(file))
    TIFFGetField(file, TIFFTAG_TILEWIDTH, &block.width);
  block.height = MIN(block.height, page->height);
  g_autofree guint8 *data = block.data =
      g_try_malloc0(TIFFIsTiled(file) ? TIFFTileSize(file) : TIFFStripSize(file));
  if (!data || !block.width || !block.height)
    return FALSE;
  for (; block.first_channel < (apart ? frame->format.channels : 1); block.first_channel++)
    for (block.y = 0; block.y < page->height; block.y += block.height)
      for (block.x = 0; block.x < page->width; block.x += MIN(block.width, page->width)) {
        if (!read_block(file, &block))
          return FALSE;
        place_block(&block, frame);
      }
  return TRUE;
}

/* Leaves RGB at the start of each row of CMYK. */
static void mix_inks(LtnFrame *frame) {
  for (int y = 0; y < frame->format.size.height; y++) {
    guint8 *bytes = ltn_frame_row(frame, 0, y);
    guint16 *words = ltn_frame_row(frame, 0, y);
    for (int x = 0; x < frame->format.size.width; x++)
      for (int c = 0; c < 3; c++)
        if (frame->format.depth == 8)
          bytes[3 * x + c] = ((255 - bytes[4 * x + c]) * (255 - bytes[4 * x + 3]) + 127) / 255;
        else
          words[3 * x + c] = (65535u - words[4 * x + c]) * (65535u - words[4 * x + 3]) / 65535;
  }
  frame->format.channels = 3;
}

static LtnFrame *read_plain(TiffSource *self, const Page *page, GError **error) {
  LtnSize size = {page->width, page->height};
  LtnFormat format =
      ltn_format_packed(size, MIN(count_colors(page) + has_alpha(page), 4), page->bits);
  g_autoptr(LtnFrame) frame = ltn_frame_new(&format, error);
  if (!frame || (!read_blocks(self->file, page, frame) && !fail(self, error)))
    return NULL;
  if (page->photometric == PHOTOMETRIC_SEPARATED)
    mix_inks(frame);
  return g_steal_pointer(&frame);
}

/* LibTIFF makes 8-bit premultiplied RGBA of palettes, bitmaps, YCbCr and Lab. */
static LtnFrame *read_other(TiffSource *self, const Page *page, GError **error) {
  char reason[1024] = "its samples are signed";
  if (page->number_type == SAMPLEFORMAT_INT || !TIFFRGBAImageOK(self->file, reason)) {
    ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE, "this kind of TIFF cannot be read: %s",
                  reason);
    return NULL;
  }
  LtnFormat format =
      ltn_format_packed((LtnSize){page->width, page->height}, 3 + has_alpha(page), 8);
  g_autoptr(LtnFrame) frame = ltn_frame_new(&format, error);
  g_autofree guint32 *pixels = frame ? g_try_new(guint32, (gsize)page->width * page->height) : NULL;
  gboolean read = pixels && TIFFReadRGBAImageOriented(self->file, page->width, page->height, pixels,
                                                      page->orientation, TRUE);
  if (!frame || (!read && !fail(self, error)))
    return NULL;
  if (G_BYTE_ORDER == G_BIG_ENDIAN)
    ltn_swap_bytes(pixels, (gsize)page->width * page->height, 4);
  place_block(&(Block){(guint8 *)pixels, page->width, page->height, .samples = 4}, frame);
  return g_steal_pointer(&frame);
}

static GBytes *find_profile(TIFF *file) {
  guint32 size;
  void *data;
  return TIFFGetField(file, TIFFTAG_ICCPROFILE, &size, &data) ? g_bytes_new(data, size) : NULL;
}

static gboolean open_source(LtnSource *source, GError **error) {
  TiffSource *self = (TiffSource *)source;
  if (!open_file(self, error))
    return FALSE;
  Page page = describe_page(self->file);
  if (!ltn_size_check(page.width, page.height, error))
    return FALSE;
  g_autoptr(LtnFrame) frame = (is_plain(&page) ? read_plain : read_other)(self, &page, error);
  if (!frame)
    return FALSE;
  if (!TIFFLastDirectory(self->file))
    ltn_media_warn(&source->context, source->name, "only its first page is read");
  LtnPictureFacts facts = {page.orientation,
                           .premultiplied =
                               page.first_extra == EXTRASAMPLE_ASSOCALPHA || !is_plain(&page)};
  g_autoptr(GBytes) profile = find_profile(self->file);
  LtnDeveloper *developer = ltn_developer_new(source, NULL, &facts);
  source->still = ltn_developer_finish(developer, frame, profile, error);
  ltn_developer_free(developer);
  return source->still != NULL;
}

static void clear_source(LtnSource *source) {
  TiffSource *self = (TiffSource *)source;
  g_clear_pointer(&self->file, TIFFClose);
  g_free(self->complaint);
}

const LtnSourceClass ltn_tiff_source = {sizeof(TiffSource), recognize_content, open_source,
                                        .clear = clear_source};
