/* The file is all doubles: a patch's width and height, then for each frame its 4:2:0 planes before
 * the grade, and after. */
#include "sample.h"

#include <math.h>

static double number_at(const Sample *sample, guint patch, guint plane, int x, int y) {
  gsize width = sample->numbers[0], height = sample->numbers[1], area = width * height;
  const double *start = sample->numbers + 2 + patch * area * 3 / 2;
  if (plane == 0)
    return start[y % height * width + x % width];
  return start[area + (plane - 1) * area / 4 + y % (height / 2) * (width / 2) + x % (width / 2)];
}

void sample_init(Sample *sample, const char *path, LtnSize size) {
  g_autoptr(GError) error = NULL;
  if (!g_file_get_contents(path, (char **)&sample->numbers, NULL, &error))
    g_error("%s", error->message);
  LtnFormat *format = &sample->format;
  *format = ltn_format_packed(size, 3, 8);
  format->yuv = format->shift_x = format->shift_y = 1;
  format->matrix = LTN_MATRIX_BT709;
  for (guint f = 0; f < SAMPLE_FRAMES; f++) {
    LtnFrame *frame = sample->frames[f] = ltn_frame_new(format, NULL);
    for (guint p = 0; p < 3; p++) {
      LtnSize plane = ltn_format_plane_size(format, p);
      for (int y = 0; y < plane.height; y++)
        for (int x = 0; x < plane.width; x++)
          frame->planes[p][y * frame->strides[p] + x] = number_at(sample, 2 * f, p, x, y);
    }
  }
}

void sample_clear(Sample *sample) {
  for (guint f = 0; f < SAMPLE_FRAMES; f++)
    ltn_frame_unref(sample->frames[f]);
  g_free(sample->numbers);
}

double sample_error(const Sample *sample, gint64 index, const LtnFrame *graded) {
  if (!ltn_format_same_samples(&graded->format, &sample->format))
    return INFINITY;
  guint patch = 2 * (index % SAMPLE_FRAMES) + 1;
  double worst = 0;
  for (guint p = 0; p < 3; p++) {
    LtnSize plane = ltn_format_plane_size(&sample->format, p);
    for (int y = 0; y < plane.height; y++)
      for (int x = 0; x < plane.width; x++) {
        double got = graded->planes[p][y * graded->strides[p] + x];
        worst = MAX(worst, fabs(got - number_at(sample, patch, p, x, y)));
      }
  }
  return worst;
}
