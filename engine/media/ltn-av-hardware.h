/* The video engines of GPUs, as FFmpeg reaches them: NVDEC and NVENC through CUDA, and VA-API. */
#pragma once

#include "ltn-av.h"
#include "ltn-source.h"

typedef struct {
  AVBufferRef *device;
  enum AVPixelFormat layout; /* Of frames that are on it. */
  const char *suffix;        /* Of its encoders' names. */
  LtnHardware decoding, encoding;
} LtnAccelerator;

/* By LATEEN_DISABLE. There are then none. */
gboolean ltn_accelerators_are_off(void);

/* The accelerator of this number, or NULL past the last. Each is started when it is first asked
 * for, and lives for ever. Any thread may call this. LATEEN_TEST_HARDWARE names a file that stands
 * in for every render node. */
const LtnAccelerator *ltn_accelerator_get(guint number);

/* Has a @decoder that is not yet open work on @self, and fail wherever that cannot. */
void ltn_accelerator_adopt(const LtnAccelerator *self, AVCodecContext *decoder);

/* Replaces the samples of @frame, which are on an accelerator, with a copy in memory. That is in
 * @staging, whose memory serves again once nothing else holds it. Returns FFmpeg's code. */
int ltn_accelerator_download(AVFrame *frame, AVFrame *staging);

/* A copy of @frame on the accelerator of @encoder. */
AVFrame *ltn_accelerator_upload(const AVCodecContext *encoder, const LtnFrame *frame,
                                GError **error);

/* An open encoder of @format on the first accelerator that passes a trial, whose bit goes to *used.
 * It has the codec, size, times and flags of the unopened @model, and a fixed @quantizer. With
 * @prompt it holds back no frame. The error is only a reason, such as "none was found". */
AVCodecContext *ltn_accelerator_open_encoder(const AVCodecContext *model, const LtnFormat *format,
                                             int quantizer, gboolean prompt, LtnHardware *used,
                                             GError **error);
