/* Between a camera's samples and Lateen's frames. Colors are never converted, only repacked. */
#pragma once

#include "ltn-frame.h"

#include <gst/gst.h>

/* What is kept from one frame to the next, in one direction. */
typedef struct LtnRepacker LtnRepacker;

LtnRepacker *ltn_repacker_new(void);
void ltn_repacker_free(LtnRepacker *repacker);

/* An 8-bit frame without alpha that holds nothing of @sample, which is raw or JPEG. A sample that
 * is corrupt gives LTN_ERROR_INVALID. */
LtnFrame *ltn_repacker_import(LtnRepacker *repacker, GstSample *sample, GError **error);

/* @frame, which is 8-bit 4:2:2, as YUY2. */
GstSample *ltn_repacker_export(LtnRepacker *repacker, const LtnFrame *frame, LtnRatio rate);
