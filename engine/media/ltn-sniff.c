/* Reads orientation and signs of truncation from the bytes of files. */
#include "ltn-sniff.h"

enum {
  TIFF_ORIENTATION = 274,
  JPEG_APP1 = 0xe1,
  JPEG_APP2 = 0xe2,
  JPEG_END = 0xd9,
  JPEG_SCAN = 0xda,
  EXR_TILED = 0x200,
  EXR_NOT_PLAIN = 0x1800, /* Deep, or in several parts. */
  TS_SYNC = 0x47,
};

typedef struct {
  const guint8 *data;
  gsize size;
} Span;

static Span slice(Span span, guint64 start, guint64 size) {
  start = MIN(start, span.size);
  return (Span){span.data + start, MIN(size, span.size - start)};
}

static gboolean has(Span span, guint64 at, const char *text) {
  Span part = slice(span, at, strlen(text));
  return part.size == strlen(text) && memcmp(part.data, text, part.size) == 0;
}

/* 0 past the end. */
static guint64 number(Span span, guint64 at, guint size, gboolean little) {
  Span part = slice(span, at, size);
  guint64 value = 0;
  for (guint i = 0; part.size == size && i < size; i++)
    value = value << 8 | part.data[little ? size - 1 - i : i];
  return value;
}

/* From the first directory of an EXIF block, which is laid out as a TIFF file is; or 0. */
static int exif_orientation(Span tiff) {
  if (has(tiff, 0, "Exif"))
    tiff = slice(tiff, 6, G_MAXSIZE);
  gboolean little = has(tiff, 0, "II");
  guint64 directory = number(tiff, 4, 4, little);
  for (guint i = 0; i < number(tiff, directory, 2, little); i++) {
    Span entry = slice(tiff, directory + 2 + 12 * i, 12);
    if (number(entry, 0, 2, little) == TIFF_ORIENTATION)
      return number(entry, 8, number(entry, 2, 2, little) == 4 ? 4 : 2, little) & G_MAXUINT16;
  }
  return 0;
}

static LtnPictureFacts sniff_jpeg(Span file) {
  LtnPictureFacts facts = {0};
  guint64 at = 2, marker;
  while (number(file, at, 1, FALSE) == 0xff &&
         (marker = number(file, at + 1, 1, FALSE)) != JPEG_SCAN) {
    Span body = slice(file, at + 4, number(file, at + 2, 2, FALSE));
    if (marker == JPEG_APP1 && has(body, 0, "Exif") && !facts.orientation)
      facts.orientation = exif_orientation(body);
    facts.parent |= marker == JPEG_APP2 && has(body, 0, "MPF");
    at += marker == 0xff ? 1 : 2 + number(file, at + 2, 2, FALSE);
  }
  Span scans = slice(file, at, G_MAXSIZE);
  facts.cut = !memmem(scans.data, scans.size, (guint8[]){0xff, JPEG_END}, 2);
  return facts;
}

static LtnPictureFacts sniff_png(Span file) {
  LtnPictureFacts facts = {.cut = TRUE};
  for (guint64 at = 8; at < file.size && facts.cut; at += 12 + number(file, at, 4, FALSE)) {
    if (has(file, at + 4, "eXIf"))
      facts.orientation = exif_orientation(slice(file, at + 8, G_MAXSIZE));
    facts.cut = !has(file, at + 4, "IEND");
  }
  return facts;
}

static LtnPictureFacts sniff_webp(Span file) {
  LtnPictureFacts facts = {.cut = number(file, 4, 4, TRUE) + 8 > file.size};
  for (guint64 at = 12; at < file.size; at += 8 + (number(file, at + 4, 4, TRUE) + 1) / 2 * 2) {
    if (has(file, at, "EXIF"))
      facts.orientation = exif_orientation(slice(file, at + 8, G_MAXSIZE));
    facts.animated |= has(file, at, "ANIM");
  }
  return facts;
}

static guint64 after_text(Span file, guint64 at) {
  Span rest = slice(file, at, G_MAXSIZE);
  return at + strnlen((const char *)rest.data, rest.size) + 1;
}

/* After the header's attributes, a table gives the place of each block, and runs up to the first.
 */
static LtnPictureFacts sniff_exr(Span file) {
  guint64 flags = number(file, 4, 4, TRUE), at = 8, first = G_MAXUINT64, last = 0;
  if (flags & EXR_NOT_PLAIN)
    return (LtnPictureFacts){0};
  while (number(file, at, 1, TRUE)) {
    at = after_text(file, after_text(file, at));
    at += 4 + number(file, at, 4, TRUE);
  }
  for (at++; at < MIN(first, file.size); at += 8) {
    first = MIN(first, number(file, at, 8, TRUE));
    last = MAX(last, MIN(number(file, at, 8, TRUE), file.size));
  }
  guint64 length_at = last + (flags & EXR_TILED ? 16 : 4);
  return (LtnPictureFacts){.cut = first > 0 &&
                                  length_at + 4 + number(file, length_at, 4, TRUE) > file.size};
}

LtnPictureFacts ltn_sniff_picture(const guint8 *data, gsize size) {
  Span file = {data, size};
  if (has(file, 0, "\xff\xd8"))
    return sniff_jpeg(file);
  if (has(file, 0, "\x89PNG"))
    return sniff_png(file);
  if (has(file, 0, "RIFF") && has(file, 8, "WEBP"))
    return sniff_webp(file);
  if (has(file, 0, "v/1\1"))
    return sniff_exr(file);
  return (LtnPictureFacts){0};
}

/* Where the EBML element with a four-byte name at @at ends; 0 if it does not say. */
static guint64 ebml_end(Span head, guint64 at) {
  guint first = number(head, at + 4, 1, FALSE);
  if (!first)
    return 0;
  guint width = 9 - g_bit_storage(first);
  guint64 unknown = (G_GUINT64_CONSTANT(1) << 7 * width) - 1;
  guint64 size = number(head, at + 4, width, FALSE) & unknown;
  return size == unknown ? 0 : at + 4 + width + size;
}

/* Packets are 188 bytes, to which Blu-ray puts 4 in front and DVB 16 behind. */
static gboolean ends_in_ts_packet(Span head, guint64 size) {
  static const struct { guint sync, size; } kinds[] = {{0, 188}, {4, 192}, {0, 204}};
  for (guint k = 0; k < G_N_ELEMENTS(kinds); k++) {
    guint packets = 0;
    while (number(head, kinds[k].sync + packets * kinds[k].size, 1, FALSE) == TS_SYNC)
      packets++;
    if (packets >= 4)
      return size % kinds[k].size != 0;
  }
  return FALSE;
}

gboolean ltn_sniff_is_cut(LtnInput *input) {
  guint8 first[1024], last[64];
  gint64 size = ltn_input_size(input);
  Span head = {first, MIN(sizeof first, (guint64)size)};
  Span tail = {last, MIN(sizeof last, (guint64)size)};
  if (size < 0 || !ltn_input_read_at(input, 0, first, head.size) ||
      !ltn_input_read_at(input, size - tail.size, last, tail.size))
    return FALSE;
  if (has(head, 0, "RIFF"))
    return number(head, 4, 4, TRUE) != G_MAXUINT32 && number(head, 4, 4, TRUE) > (guint64)size;
  if (has(head, 0, "\x1a\x45\xdf\xa3"))
    return has(head, ebml_end(head, 0), "\x18\x53\x80\x67") &&
           ebml_end(head, ebml_end(head, 0)) > (guint64)size;
  if (has(head, 0, "GIF8"))
    return !memmem(last, tail.size, "\0;", 2);
  if (has(head, 0, "\x89PNG"))
    return !memmem(last, tail.size, "IEND", 4);
  return ends_in_ts_packet(head, size);
}
