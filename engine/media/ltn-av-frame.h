/* Between FFmpeg's frames and Lateen's. */
#pragma once

#include "ltn-av.h"

typedef struct LtnScaler LtnScaler;

LtnScaler *ltn_scaler_new(void);
void ltn_scaler_free(LtnScaler *scaler);

/* The picture of @frame in another size or format. */
LtnFrame *ltn_scaler_convert(LtnScaler *scaler, const LtnFrame *frame, const LtnFormat *format,
                             GError **error);

/* The samples and tags of @frame, shared where their layout allows. @scaler is for rare ones. */
LtnFrame *ltn_av_frame_import(const AVFrame *frame, LtnScaler *scaler, GError **error);

/* The planar pixel format with the samples of @format, or AV_PIX_FMT_NONE. */
enum AVPixelFormat ltn_av_pixel_format(const LtnFormat *format);

/* A frame with unset samples. */
AVFrame *ltn_av_frame_new(enum AVPixelFormat layout, LtnSize size, GError **error);

/* A copy of @frame in @layout, which has the same samples in any order. Where @size is larger than
 * the frame's, the edges are repeated. */
AVFrame *ltn_av_frame_export(const LtnFrame *frame, enum AVPixelFormat layout, LtnSize size,
                             GError **error);

/* The same, but with no copy where the samples lie right already. Its rows may then lack the
 * alignment and padding that FFmpeg's own encoders want. */
AVFrame *ltn_av_frame_lend(LtnFrame *frame, enum AVPixelFormat layout, LtnSize size,
                           GError **error);

/* Tells an encoder the color tags and pixel aspect of @format. */
void ltn_av_tag_encoder(AVCodecContext *encoder, const LtnFormat *format);

/* Some encoders read those from each frame instead. */
void ltn_av_tag_frame(AVFrame *frame, const AVCodecContext *encoder);
