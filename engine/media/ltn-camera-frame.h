/* Between a camera's samples and Lateen's frames. Colors are never converted, only repacked. */
#pragma once

#include "ltn-frame.h"

#include <gst/video/video.h>

/* What is kept from one frame to the next, in one direction. */
typedef struct LtnRepacker LtnRepacker;

LtnRepacker *ltn_repacker_new(void);
void ltn_repacker_free(LtnRepacker *repacker);

/* An 8-bit frame without alpha that holds nothing of @sample, which is raw or JPEG. A sample that
 * is corrupt gives LTN_ERROR_INVALID. */
LtnFrame *ltn_repacker_import(LtnRepacker *repacker, GstSample *sample, GError **error);

/* For the other direction: from frames of @format, which is 8-bit 4:2:2, to YUY2. */
LtnRepacker *ltn_repacker_new_exporter(const LtnFormat *format, LtnRatio rate);

/* The size and layout of the @samples that it fills. */
const GstVideoInfo *ltn_repacker_exported(const LtnRepacker *repacker);
void ltn_repacker_export(LtnRepacker *repacker, const LtnFrame *frame, void *samples);
