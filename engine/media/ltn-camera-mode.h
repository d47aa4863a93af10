/* The sizes, rates and formats that a camera offers. Those that cannot be read are left out. */
#pragma once

#include "ltn-frame.h"

#include <gst/gst.h>

typedef struct {
  LtnSize size;
  LtnRatio rate;
} LtnCameraWish;

/* Whether a mode is at least as large and as fast as wished. 29.97 counts as 30. */
gboolean ltn_camera_wish_is_met(const LtnCameraWish *wish, LtnSize size, LtnRatio rate);

/* The least of the modes in @offered that meet @wish, or else the one that comes nearest. NULL if
 * there is none. */
GstCaps *ltn_camera_mode_choose(GstCaps *offered, const LtnCameraWish *wish);

/* A line for each format and size, with its rates. */
GStrv ltn_camera_mode_describe(GstCaps *offered);
