/* Frames to grade, and what float64 maths makes of them. Both are patches, which ../gpu.py writes,
 * repeated over a frame of any even size. */
#pragma once

#include "ltn-frame.h"

enum {
  /* A prime, so that a frame that comes back in another's place is seen at any depth of queue. */
  SAMPLE_FRAMES = 7,
};

typedef struct {
  LtnFormat format;
  LtnFrame *frames[SAMPLE_FRAMES];
  double *numbers;
} Sample;

void sample_init(Sample *sample, const char *path, LtnSize size);
void sample_clear(Sample *sample);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

/* How many levels, at worst, @graded is from the true grade of frame @index of the clip. */
double sample_error(const Sample *sample, gint64 index, const LtnFrame *graded);
