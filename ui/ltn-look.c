/* Resamples on the CPU: GTK 4.8 can neither enlarge without blur nor shrink without aliasing, and
 * its cairo renderer is slow at any scale but 1. */
#include "ltn-look.h"

#include <math.h>

enum {
  MOST_TAPS = 3,
};

guint ltn_look_channel(const LtnLook *look, const LtnFrame *frame) {
  return MIN((guint)MAX(look->channel, 0), frame->format.channels - 1);
}

static guint8 to_byte(double number) {
  return (guint8)(CLAMP(number, 0, 1) * 255 + 0.5);
}

/* Straight RGBA. FALSE means that it stands for NaN. */
static gboolean read_color(const LtnLook *look, const LtnFrame *frame, int x, int y, guint8 *rgba) {
  guint channels = frame->format.channels;
  double numbers[4] = {0, 0, 0, 1};
  if (look->heat || look->channel != LTN_ALL_CHANNELS || channels == 1)
    numbers[0] = numbers[1] = numbers[2] =
        ltn_frame_number(frame, x, y, ltn_look_channel(look, frame));
  else
    for (guint c = 0; c < channels; c++)
      numbers[c] = ltn_frame_number(frame, x, y, c);
  gboolean is_number =
      !isnan(numbers[0]) && !isnan(numbers[1]) && !isnan(numbers[2]) && !isnan(numbers[3]);
  if (look->heat || !is_number)
    ltn_heat_color(&look->scale, is_number ? numbers[0] : NAN, rgba);
  else
    for (guint c = 0; c < 4; c++)
      rgba[c] = to_byte(numbers[c]);
  return is_number;
}

typedef struct {
  const LtnLook *look;
  const LtnFrame *frame;
  const int *rows, *columns;
  guint taps;
} Block;

/* Premultiplied, as cairo has it. One NaN marks the whole block, so that none is overlooked. */
static inline guint32 average(const Block *block, gboolean plain) {
  guint red = 0, green = 0, blue = 0, alpha = 0;
  for (guint j = 0; j < block->taps; j++) {
    const guint8 *row = block->frame->planes[0] + block->rows[j] * block->frame->strides[0];
    for (guint i = 0; i < block->taps; i++) {
      guint8 read[4];
      const guint8 *rgba = plain ? row + (gsize)4 * block->columns[i] : read;
      if (!plain && !read_color(block->look, block->frame, block->columns[i], block->rows[j], read))
        return 0xff000000U | read[0] << 16 | read[1] << 8 | read[2];
      red += rgba[0] * rgba[3];
      green += rgba[1] * rgba[3];
      blue += rgba[2] * rgba[3];
      alpha += rgba[3];
    }
  }
  float each = 1.0F / (float)(255 * block->taps * block->taps);
  return (guint32)((float)alpha * 255 * each + 0.5F) << 24 |
         (guint32)((float)red * each + 0.5F) << 16 | (guint32)((float)green * each + 0.5F) << 8 |
         (guint32)((float)blue * each + 0.5F);
}

/* The same for 2x2 opaque pixels of 8 bits, two channels at a time; otherwise 0. */
static inline guint32 average_four(const Block *block) {
  const guint32 lanes = 0x00ff00ff;
  guint32 even = 0x00020002, odd = 0x00020002;
  for (guint i = 0; i < 4; i++) {
    const guint8 *row = block->frame->planes[0] + block->rows[i / 2] * block->frame->strides[0];
    guint32 pixel = GUINT32_FROM_LE(((const guint32 *)row)[block->columns[i % 2]]);
    even += pixel & lanes;
    odd += pixel >> 8 & lanes;
  }
  even = even >> 2 & lanes;
  odd = odd >> 2 & lanes;
  return odd >> 16 == 255 ? odd << 8 | even << 16 | even >> 16 : 0;
}

static int *spread(double start, double length, int count, int limit) {
  int *places = g_new0(int, count);
  for (int i = 0; i < count; i++)
    places[i] = (int)CLAMP(start + length * (i + 0.5) / count, 0, limit - 1);
  return places;
}

/* Gives the AND of its pixels. */
static guint32 develop_row(Block block, guint32 *out, int width) {
  gboolean plain = block.frame->format.depth == 8 && !block.look->heat &&
                   block.look->channel == LTN_ALL_CHANNELS;
  guint32 all = G_MAXUINT32;
  for (int x = 0; x < width; x++, block.columns += block.taps) {
    guint32 pixel = plain && block.taps == 2 ? average_four(&block) : 0;
    if (block.taps == 1 && x > 0 && block.columns[0] == block.columns[-1])
      pixel = out[x - 1];
    else if (!pixel)
      pixel = plain ? average(&block, TRUE) : average(&block, FALSE);
    out[x] = pixel;
    all &= out[x];
  }
  return all;
}

GdkTexture *ltn_look_develop(const LtnLook *look, const LtnFrame *frame, graphene_rect_t part,
                             LtnSize size, gboolean *clear) {
  int taps = (int)CLAMP(ceil(part.size.width / size.width - 0.25), 1, MOST_TAPS);
  LtnSize whole = frame->format.size;
  g_autofree int *columns = spread(part.origin.x, part.size.width, size.width * taps, whole.width);
  g_autofree int *rows = spread(part.origin.y, part.size.height, size.height * taps, whole.height);
  gsize width = size.width, stride = width * sizeof(guint32);
  guint32 *pixels = g_malloc_n(size.height, stride), all = G_MAXUINT32;
  for (gsize y = 0; y < (gsize)size.height; y++) {
    guint32 *out = pixels + y * width;
    if (taps == 1 && y > 0 && rows[y] == rows[y - 1])
      memcpy(out, out - width, stride);
    else
      all &= develop_row((Block){look, frame, rows + y * taps, columns, taps}, out, size.width);
  }
  *clear = all >> 24 != 255;
  g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, stride * size.height);
  return gdk_memory_texture_new(size.width, size.height, GDK_MEMORY_DEFAULT, bytes, stride);
}

char *ltn_number_to_text(const LtnFrame *frame, double number, int digits) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  if (!isfinite(number))
    return g_strdup(isnan(number) ? "NaN" : number > 0 ? "∞" : "-∞");
  if (frame->format.number != LTN_NUMBER_FLOAT || (number == floor(number) && fabs(number) < 1e7))
    return g_strdup(g_ascii_formatd(text, sizeof text, "%.0f", number + 0.0));
  for (int used = 1; used <= digits; used++) {
    g_autofree char *format = g_strdup_printf("%%.%dg", MAX(used, MIN(digits, 6)));
    if ((float)g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, number), NULL) ==
        (float)number)
      break;
  }
  return g_strdup(text);
}

GdkTexture *ltn_frame_texture(LtnFrame *frame) {
  LtnSize size = frame->format.size;
  g_autoptr(GBytes) bytes =
      g_bytes_new_with_free_func(frame->planes[0], frame->strides[0] * size.height,
                                 (GDestroyNotify)ltn_frame_unref, ltn_frame_ref(frame));
  return gdk_memory_texture_new(size.width, size.height, GDK_MEMORY_R8G8B8A8, bytes,
                                frame->strides[0]);
}
