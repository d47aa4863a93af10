/* The transfer ceiling: how fast GL can move frames from memory to the device and back. */
#pragma once

#include "sample.h"

/* The frames a second of the best of several ways, whose name goes to *way; or 0 if the driver has
 * no persistent buffers. Each way moves @frames frames, or if that is 0, goes on for @seconds. */
double measure_ceiling(const Sample *sample, gint64 frames, double seconds, const char **way);
