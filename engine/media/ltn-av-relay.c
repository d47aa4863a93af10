/* Hands the decoding of a clip to an accelerator. */
#include "ltn-av-relay.h"

#include "ltn-pixels.h"

#include <libavutil/pixdesc.h>

enum {
  /* The CPU decodes so many first, so that the trial is of a frame that leans on others. */
  LEAD_FRAMES = 4,
};

struct LtnRelay {
  LtnSource *source;
  gint64 offered;   /* Frames since the last jump. */
  LtnSource *twin;  /* The same file on an accelerator, or NULL. */
  gboolean warned;  /* The twin has. */
  gboolean refused; /* Every accelerator has failed on this clip. */
  LtnHardware kind;
};

/* These standards define each sample, so the decoder makes no difference. */
static gboolean is_exact(enum AVCodecID codec) {
  return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_VP9;
}

static void tell_fallback(const LtnSource *source, const char *reason) {
  ltn_media_warn(&source->context, source->name,
                 "the CPU decodes it, for want of a hardware decoder: %s", reason);
}

LtnRelay *ltn_relay_new(LtnSource *source, const AVFrame *first, enum AVCodecID codec) {
  if (!source->context.hardware || !ltn_settings_number(&source->settings, "hardware") ||
      ltn_accelerators_are_off())
    return NULL;
  if (!source->input || !source->info.seekable || !is_exact(codec) ||
      ltn_av_frame_is_interlaced(first) || av_pix_fmt_desc_get(first->format)->nb_components != 3) {
    tell_fallback(source, "only named files of progressive H.264, HEVC or VP9, in color and "
                          "without alpha, are given to one");
    return NULL;
  }
  LtnRelay *self = g_new0(LtnRelay, 1);
  self->source = source;
  return self;
}

void ltn_relay_reset(LtnRelay *self) {
  g_clear_pointer(&self->twin, ltn_source_free);
  self->offered = 0;
}

void ltn_relay_free(LtnRelay *self) {
  ltn_relay_reset(self);
  g_free(self);
}

static gboolean are_equal(const LtnFrame *a, const LtnFrame *b) {
  const LtnFormat *format = &a->format;
  gboolean equal = ltn_format_same_samples(format, &b->format);
  for (guint p = 0; equal && p < ltn_format_planes(format); p++)
    for (int y = 0; equal && y < ltn_format_plane_size(format, p).height; y++)
      equal = memcmp(ltn_frame_row(a, p, y), ltn_frame_row(b, p, y),
                     ltn_format_row_bytes(format, p)) == 0;
  return equal;
}

static void note_warning(const char *message, gpointer self) {
  ((LtnRelay *)self)->warned = TRUE;
}

static gboolean read_twin(LtnRelay *self, LtnFrame **frame, LtnStamp *stamp) {
  g_autoptr(LtnFrame) read = NULL;
  LtnStamp its;
  if (!ltn_source_read(self->twin, &read, &its, NULL) || self->warned)
    return FALSE;
  *frame = g_steal_pointer(&read);
  *stamp = its;
  return TRUE;
}

static gboolean try_on(LtnRelay *self, const LtnAccelerator *accelerator, const LtnFrame *frame,
                       const LtnStamp *stamp) {
  const LtnSource *source = self->source;
  LtnMediaContext strict = {source->context.cancellable, note_warning, self};
  g_autoptr(LtnFrame) same = NULL;
  LtnStamp its;
  self->warned = FALSE;
  self->kind = accelerator->decoding;
  self->twin =
      ltn_source_open_as(NULL, source->path, &source->settings, source->info.rate, &strict, NULL);
  if (self->twin && ltn_av_source_accelerate(self->twin, accelerator) &&
      ltn_source_seek(self->twin, stamp->index, NULL) && read_twin(self, &same, &its) && same &&
      its.ticks == stamp->ticks && are_equal(frame, same))
    return TRUE;
  g_clear_pointer(&self->twin, ltn_source_free);
  return FALSE;
}

gboolean ltn_relay_offer(LtnRelay *self, const LtnFrame *frame, const LtnStamp *stamp) {
  if (self->refused || ++self->offered != LEAD_FRAMES)
    return FALSE;
  const LtnAccelerator *accelerator;
  for (guint i = 0; (accelerator = ltn_accelerator_get(i)); i++)
    if (try_on(self, accelerator, frame, stamp))
      return TRUE;
  self->refused = TRUE;
  if (!g_cancellable_is_cancelled(self->source->context.cancellable))
    tell_fallback(self->source,
                  ltn_accelerator_get(0) ? "none passed its trial" : "none was found");
  return FALSE;
}

gboolean ltn_relay_read(LtnRelay *self, LtnFrame **frame, LtnStamp *stamp) {
  if (!read_twin(self, frame, stamp))
    return FALSE;
  g_atomic_int_or(self->source->context.hardware, self->kind);
  return TRUE;
}
