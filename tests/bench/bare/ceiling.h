/* The transfer ceiling: how fast GL can move frames from memory to the device and back. */
#pragma once

#include "sample.h"

typedef struct {
  gint64 frames; /* To move in each way; or 0, to go on for @seconds. */
  double seconds;
  gboolean copies; /* Each frame starts in plain memory, as the engine's do, and not in a buffer. */
} Stint;

/* The frames a second of the best of several ways, whose name goes to *way; or 0 if the driver has
 * no persistent buffers. */
double measure_ceiling(const Sample *sample, Stint stint, const char **way);
