/* Turns what a decoder gives into the frames that a source promises. */
#include "ltn-av-develop.h"

#include "ltn-av-frame.h"
#include "ltn-fit.h"
#include "ltn-icc.h"
#include "ltn-pixels.h"
#include "ltn-turn.h"

#include <libavutil/pixdesc.h>

struct LtnDeveloper {
  LtnSource *source;
  enum AVCodecID codec;
  gboolean picture;
  gboolean premultiplied;
  gboolean turn_known;
  LtnTurn turn;
  AVRational aspect; /* The container's, which overrules the codec's. */
  LtnScaler *import_scaler, *scaler;
  LtnIcc *icc;
  LtnFitter *fitter; /* NULL before the first frame. */
  gboolean interlaced;
};

/* The matrix moves (x, y) to (ax + cy, bx + dy). Other angles go to the nearest right one. */
static LtnTurn turn_from_matrix(const gint32 *matrix) {
  double a = matrix[0], b = matrix[1], c = matrix[3], d = matrix[4];
  if (ABS(b) + ABS(c) > ABS(a) + ABS(d))
    return (LtnTurn){TRUE, c < 0, b < 0};
  return (LtnTurn){FALSE, a < 0, d < 0};
}

LtnDeveloper *ltn_developer_new(LtnSource *source, const AVStream *stream,
                                const LtnPictureFacts *facts) {
  LtnDeveloper *self = g_new0(LtnDeveloper, 1);
  self->source = source;
  self->codec = stream ? stream->codecpar->codec_id : AV_CODEC_ID_NONE;
  self->picture = facts != NULL;
  self->premultiplied = self->codec == AV_CODEC_ID_EXR || (facts && facts->premultiplied);
  self->aspect = stream ? stream->sample_aspect_ratio : (AVRational){0, 1};
  self->import_scaler = ltn_scaler_new();
  self->scaler = ltn_scaler_new();
  const gint32 *matrix = stream ? ltn_av_display_matrix(stream) : NULL;
  self->turn_known = matrix || facts;
  self->turn =
      matrix ? turn_from_matrix(matrix) : ltn_turn_from_exif(facts ? facts->orientation : 0);
  return self;
}

void ltn_developer_free(LtnDeveloper *self) {
  ltn_scaler_free(self->import_scaler);
  ltn_scaler_free(self->scaler);
  g_clear_pointer(&self->icc, ltn_icc_free);
  g_clear_pointer(&self->fitter, ltn_fitter_free);
  g_free(self);
}

/* The fourth plane of a JPEG held black ink, which the decoder has already mixed in. */
static void drop_ink(AVFrame *frame) {
  if (frame->format == AV_PIX_FMT_GBRAP)
    frame->format = AV_PIX_FMT_GBRP;
  else if (frame->format == AV_PIX_FMT_YUVA444P)
    frame->format = AV_PIX_FMT_YUV444P;
}

/* Supplies what picture formats mean without saying it. */
static void complete_tags(const LtnDeveloper *self, AVFrame *decoded) {
  if (self->aspect.num > 0)
    decoded->sample_aspect_ratio = self->aspect;
  if (self->codec == AV_CODEC_ID_EXR)
    decoded->color_trc = AVCOL_TRC_LINEAR;
  if (!self->picture)
    return;
  if (decoded->chroma_location == AVCHROMA_LOC_UNSPECIFIED)
    decoded->chroma_location = AVCHROMA_LOC_CENTER;
  if (decoded->color_primaries == AVCOL_PRI_UNSPECIFIED)
    decoded->color_primaries = AVCOL_PRI_BT709;
  if (decoded->color_trc == AVCOL_TRC_UNSPECIFIED)
    decoded->color_trc = AVCOL_TRC_IEC61966_2_1;
}

static void adopt_profile(LtnDeveloper *self, GBytes *profile, const LtnFormat *format) {
  LtnSource *source = self->source;
  g_autoptr(GError) unusable = NULL;
  g_autoptr(LtnIcc) icc = ltn_icc_new(profile, format, &unusable);
  gboolean keep = ltn_settings_is(&source->settings, "color", "keep");
  if (keep && (icc || !LTN_HAVE_LCMS))
    source->profile = g_bytes_ref(profile);
  else if (!icc)
    ltn_media_warn(&source->context, source->name,
                   "its ICC profile is not applied, so colors may be off: %s", unusable->message);
  else if (!ltn_icc_is_srgb(icc))
    self->icc = g_steal_pointer(&icc);
}

/* Each of these steps replaces *frame, and leaves it NULL if it fails. */
static gboolean replace(LtnFrame **frame, LtnFrame *next) {
  ltn_frame_unref(*frame);
  *frame = next;
  return next != NULL;
}

static gboolean straighten(const LtnDeveloper *self, LtnFrame **frame, GError **error) {
  const LtnFormat *format = &(*frame)->format;
  return !self->premultiplied || format->yuv || !ltn_format_has_alpha(format) ||
         replace(frame, ltn_frame_unpremultiply(*frame, error));
}

static gboolean apply_profile(LtnDeveloper *self, LtnFrame **frame, GError **error) {
  const LtnFormat *format = &(*frame)->format;
  if (!self->icc)
    return TRUE;
  LtnFormat packed = ltn_icc_format(self->icc, format);
  if (!ltn_format_same_samples(format, &packed) &&
      !replace(frame, ltn_scaler_convert(self->scaler, *frame, &packed, error)))
    return FALSE;
  (*frame)->format = packed;
  return replace(frame, ltn_icc_convert(self->icc, *frame, error));
}

static gboolean turn_upright(LtnDeveloper *self, LtnFrame **frame, GError **error) {
  LtnFormat full = (*frame)->format;
  full.shift_x = full.shift_y = 0;
  full.siting_x = full.siting_y = LTN_SITING_CENTER;
  return (ltn_turn_keeps_chroma(self->turn, &(*frame)->format) ||
          replace(frame, ltn_scaler_convert(self->scaler, *frame, &full, error))) &&
         replace(frame, ltn_frame_turn(*frame, self->turn, error));
}

LtnFrame *ltn_developer_finish(LtnDeveloper *self, LtnFrame *raw, GBytes *profile, GError **error) {
  LtnSource *source = self->source;
  g_autoptr(LtnFrame) frame = ltn_frame_ref(raw);
  if (profile && !self->fitter && frame->format.depth < 32)
    adopt_profile(self, profile, &frame->format);
  if (!straighten(self, &frame, error) || !apply_profile(self, &frame, error) ||
      !turn_upright(self, &frame, error))
    return NULL;
  if (source->profile) {
    frame->format.primaries = LTN_PRIMARIES_UNKNOWN;
    frame->format.transfer = LTN_TRANSFER_UNKNOWN;
  }
  if (!self->fitter) {
    source->info.format = frame->format;
    self->fitter = ltn_fitter_new(source);
  }
  return ltn_fitter_fit(self->fitter, frame, error);
}

LtnFrame *ltn_developer_develop(LtnDeveloper *self, AVFrame *decoded, GError **error) {
  /* A picture's "interlacing" is only the order in which its rows load. */
  if (ltn_av_frame_is_interlaced(decoded) && !self->picture && !self->interlaced) {
    self->interlaced = TRUE;
    ltn_source_warn_interlaced(self->source);
  }
  if (decoded->colorspace > AVCOL_SPC_BT2020_NCL && !self->fitter)
    ltn_media_warn(&self->source->context, self->source->name,
                   "its color matrix, %s, is not supported, so colors will be off",
                   av_color_space_name(decoded->colorspace) ?: "of an unknown kind");
  const AVFrameSideData *matrix = av_frame_get_side_data(decoded, AV_FRAME_DATA_DISPLAYMATRIX);
  if (matrix && !self->turn_known)
    self->turn = turn_from_matrix((const gint32 *)matrix->data);
  self->turn_known = TRUE;
  const AVFrameSideData *icc = av_frame_get_side_data(decoded, AV_FRAME_DATA_ICC_PROFILE);
  g_autoptr(GBytes) profile = icc && self->picture ? g_bytes_new(icc->data, icc->size) : NULL;
  if (self->codec == AV_CODEC_ID_MJPEG)
    drop_ink(decoded);
  complete_tags(self, decoded);
  g_autoptr(LtnFrame) frame = ltn_av_frame_import(decoded, self->import_scaler, error);
  return frame ? ltn_developer_finish(self, frame, profile, error) : NULL;
}
