/* Makes the frames of a clip that changes midway like its first. */
#include "ltn-fit.h"

#include "ltn-frame-part.h"
#include "ltn-pixels.h"
#include "ltn-source-private.h"

#include <math.h>

#if LTN_HAVE_FFMPEG
#include "ltn-av-frame.h"
#endif

struct LtnFitter {
  const LtnSource *source;
  struct LtnScaler *scaler;
  gboolean warned;
};

LtnFitter *ltn_fitter_new(const LtnSource *source) {
  LtnFitter *fitter = g_new0(LtnFitter, 1);
  fitter->source = source;
  return fitter;
}

void ltn_fitter_free(LtnFitter *fitter) {
#if LTN_HAVE_FFMPEG
  g_clear_pointer(&fitter->scaler, ltn_scaler_free);
#endif
  g_free(fitter);
}

void ltn_format_widen(LtnFormat *format, const LtnFormat *other) {
  if (format->yuv || format->depth == 32 || other->depth == 32)
    return;
  gboolean alpha = ltn_format_has_alpha(format) || ltn_format_has_alpha(other);
  format->channels = (MAX(format->channels, other->channels) > 2 ? 3 : 1) + alpha;
  if (other->depth > format->depth)
    format->depth = 16;
}

static double shape_of(const LtnFormat *format) {
  return (double)format->size.width * format->aspect.num / format->aspect.den / format->size.height;
}

/* A side times @scale, in whole chroma blocks. Bars too thin to be meant are not made. */
static int shorten(int side, double scale, guint shift) {
  int block = 1 << shift, wanted = (int)lround(side * scale / block) * block;
  return scale > 0.99 ? side : MIN(MAX(wanted, block), side);
}

static LtnFrame *convert(LtnFitter *fitter, LtnFrame *frame, const LtnFormat *format,
                         GError **error) {
#if LTN_HAVE_FFMPEG
  if (!fitter->scaler)
    fitter->scaler = ltn_scaler_new();
  return ltn_scaler_convert(fitter->scaler, frame, format, error);
#else
  ltn_media_lack_ffmpeg(error, "fitting a frame to the size and format of the first");
  return NULL;
#endif
}

static gboolean notice_change(LtnFitter *fitter, const LtnFormat *format, GError **error) {
  const LtnSource *source = fitter->source;
  const LtnFormat *first = &source->info.format;
  g_autofree char *from = ltn_format_to_string(format), *to = ltn_format_to_string(first);
  if (format->array || first->array)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "frame %" G_GINT64_FORMAT " is %s, but the first is %s", source->next, from,
                    to);
  if (!fitter->warned)
    ltn_media_warn(&source->context, source->name,
                   "it changes to %s at frame %" G_GINT64_FORMAT ", and is fitted to %s", from,
                   source->next, to);
  fitter->warned = TRUE;
  return TRUE;
}

static gboolean holds(const LtnFormat *format, const LtnFormat *other) {
  LtnFormat wide = *format;
  ltn_format_widen(&wide, other);
  return !format->yuv && !other->yuv && format->depth < 32 && other->depth < 32 &&
         ltn_size_equal(format->size, other->size) && ltn_format_same_samples(&wide, format);
}

LtnFrame *ltn_fitter_fit(LtnFitter *fitter, LtnFrame *frame, GError **error) {
  const LtnFormat *first = &fitter->source->info.format;
  if (ltn_format_same_samples(&frame->format, first))
    return ltn_frame_ref(frame);
  if (holds(first, &frame->format))
    return ltn_frame_widen(frame, first, error);
  if (!notice_change(fitter, &frame->format, error))
    return NULL;
  double wider = shape_of(&frame->format) / shape_of(first);
  LtnFormat inner = *first;
  inner.size.width = shorten(first->size.width, wider, first->shift_x);
  inner.size.height = shorten(first->size.height, 1 / wider, first->shift_y);
  g_autoptr(LtnFrame) picture = convert(fitter, frame, &inner, error);
  if (!picture || ltn_size_equal(inner.size, first->size))
    return g_steal_pointer(&picture);
  int x = (first->size.width - inner.size.width) / 2 >> first->shift_x << first->shift_x;
  int y = (first->size.height - inner.size.height) / 2 >> first->shift_y << first->shift_y;
  LtnFrame *whole = ltn_frame_new_black(first, error);
  if (whole)
    ltn_frame_paste(picture, whole, x, y);
  return whole;
}
