/* Chooses a palette by splitting the box of colors that has the most error, and dithers to it with
 * a fixed pattern, which does not crawl from frame to frame as diffused error does. */
#include "ltn-palette.h"

#include "ltn-pixels.h"

#include <math.h>

enum {
  COLORS = 256,
  CELL_BITS = 6, /* Of each channel. */
  CELLS = 1 << 3 * CELL_BITS,
};

#define OPAQUE 0xff000000u

typedef struct {
  double count, sum[3];
} Cell;

typedef struct {
  Cell *cells;
  guint size, axis;
  double mean[3];
  double error; /* Along the axis, which is where it has most. */
} Box;

static gboolean is_clear(const LtnFrame *frame, const guint8 *pixel) {
  return frame->format.channels == 4 && pixel[3] < 128;
}

static guint32 pack(int red, int green, int blue) {
  return OPAQUE | red << 16 | green << 8 | blue;
}

static gboolean index_exactly(const LtnFrame *frame, guint32 *palette, guint8 *indices,
                              gsize stride) {
  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
  for (int y = 0; y < frame->format.size.height; y++) {
    const guint8 *pixel = ltn_frame_row(frame, 0, y);
    for (int x = 0; x < frame->format.size.width; x++, pixel += frame->format.channels) {
      guint32 color = is_clear(frame, pixel) ? 0 : pack(pixel[0], pixel[1], pixel[2]);
      guint number = GPOINTER_TO_UINT(g_hash_table_lookup(known, GUINT_TO_POINTER(color)));
      if (!number && (number = g_hash_table_size(known) + 1) > COLORS)
        return FALSE;
      if (number > g_hash_table_size(known))
        g_hash_table_insert(known, GUINT_TO_POINTER(color), GUINT_TO_POINTER(number));
      palette[number - 1] = color;
      indices[y * stride + x] = number - 1;
    }
  }
  return TRUE;
}

static guint cell_of(int red, int green, int blue) {
  int drop = 8 - CELL_BITS;
  return (red >> drop << CELL_BITS | green >> drop) << CELL_BITS | blue >> drop;
}

/* Leaves the cells that are used at the front, and counts them. */
static guint count_colors(const LtnFrame *frame, Cell *cells) {
  for (int y = 0; y < frame->format.size.height; y++) {
    const guint8 *pixel = ltn_frame_row(frame, 0, y);
    for (int x = 0; x < frame->format.size.width; x++, pixel += frame->format.channels) {
      if (is_clear(frame, pixel))
        continue;
      Cell *cell = &cells[cell_of(pixel[0], pixel[1], pixel[2])];
      cell->count++;
      for (int c = 0; c < 3; c++)
        cell->sum[c] += pixel[c];
    }
  }
  guint used = 0;
  for (guint i = 0; i < CELLS; i++)
    if (cells[i].count > 0)
      cells[used++] = cells[i];
  return used;
}

static Box measure(Cell *cells, guint size) {
  Box box = {cells, size};
  for (guint c = 0; c < 3; c++) {
    double count = 0, sum = 0, squares = 0;
    for (guint i = 0; i < size; i++) {
      count += cells[i].count;
      sum += cells[i].sum[c];
      squares += cells[i].sum[c] * cells[i].sum[c] / cells[i].count;
    }
    box.mean[c] = sum / count;
    if (size > 1 && squares - sum * box.mean[c] > box.error) {
      box.error = squares - sum * box.mean[c];
      box.axis = c;
    }
  }
  return box;
}

/* Leaves the lower part in @box, and returns the upper. */
static Box split(Box *box) {
  guint lower = 0;
  for (guint i = 0; i < box->size; i++) {
    Cell cell = box->cells[i];
    if (cell.sum[box->axis] / cell.count <= box->mean[box->axis]) {
      box->cells[i] = box->cells[lower];
      box->cells[lower++] = cell;
    }
  }
  lower = CLAMP(lower, 1, box->size - 1);
  Box upper = measure(box->cells + lower, box->size - lower);
  *box = measure(box->cells, lower);
  return upper;
}

/* Leaves the last entry free for what is transparent. */
static guint choose_colors(const LtnFrame *frame, guint32 *palette) {
  g_autofree Cell *cells = g_new0(Cell, CELLS);
  Box boxes[COLORS - 1] = {measure(cells, count_colors(frame, cells))};
  guint count = 1;
  for (; count < G_N_ELEMENTS(boxes); count++) {
    Box *worst = boxes;
    for (guint i = 1; i < count; i++)
      worst = boxes[i].error > worst->error ? &boxes[i] : worst;
    if (worst->error <= 0)
      break;
    boxes[count] = split(worst);
  }
  for (guint i = 0; i < count; i++)
    palette[i] = pack(lround(boxes[i].mean[0]), lround(boxes[i].mean[1]), lround(boxes[i].mean[2]));
  return count;
}

static guint nearest(const guint32 *palette, guint count, const int *color) {
  guint best = 0;
  for (int i = 0, least = G_MAXINT; i < (int)count; i++) {
    int distance = 0;
    for (int c = 0; c < 3; c++) {
      int step = (int)(palette[i] >> (16 - 8 * c) & 255) - color[c];
      distance += step * step;
    }
    best = distance < least ? (guint)i : best;
    least = MIN(least, distance);
  }
  return best;
}

static void dither(const LtnFrame *frame, guint32 *palette, guint count, guint8 *indices,
                   gsize stride) {
  static const int pattern[4][4] = {{-4, 0, -3, 1}, {2, -2, 3, -1}, {-2, 2, -3, 1}, {4, 0, 3, -1}};
  g_autofree guint8 *found = g_malloc0(CELLS); /* One more than the index. */
  for (int y = 0; y < frame->format.size.height; y++) {
    const guint8 *pixel = ltn_frame_row(frame, 0, y);
    for (int x = 0; x < frame->format.size.width; x++, pixel += frame->format.channels) {
      int color[3];
      for (int c = 0; c < 3; c++)
        color[c] = CLAMP(pixel[c] + pattern[y % 4][x % 4], 0, 255);
      guint8 *known = &found[cell_of(color[0], color[1], color[2])];
      if (!*known)
        *known = nearest(palette, count, color) + 1;
      indices[y * stride + x] = is_clear(frame, pixel) ? COLORS - 1 : *known - 1;
      if (is_clear(frame, pixel))
        palette[COLORS - 1] = 0;
    }
  }
}

void ltn_palette_reduce(const LtnFrame *frame, guint32 palette[256], guint8 *indices,
                        gsize stride) {
  for (guint i = 0; i < COLORS; i++)
    palette[i] = OPAQUE;
  if (index_exactly(frame, palette, indices, stride))
    return;
  for (guint i = 0; i < COLORS; i++)
    palette[i] = OPAQUE;
  dither(frame, palette, choose_colors(frame, palette), indices, stride);
}
