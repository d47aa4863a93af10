/* Converts pictures from their ICC profiles to sRGB, with Little CMS. */
#include "ltn-icc.h"

#if LTN_HAVE_LCMS

#include <lcms2.h>

struct LtnIcc {
  cmsHPROFILE from, to;
  gboolean gray;
};

static cmsHPROFILE gray_srgb(void) {
  cmsHPROFILE color = cmsCreate_sRGBProfile();
  cmsHPROFILE gray = cmsCreateGrayProfile(cmsD50_xyY(), cmsReadTag(color, cmsSigRedTRCTag));
  cmsCloseProfile(color);
  return gray;
}

static cmsHTRANSFORM make_transform(const LtnIcc *icc, guint bytes, gboolean alpha) {
  cmsUInt32Number type = COLORSPACE_SH(icc->gray ? PT_GRAY : PT_RGB) |
                         CHANNELS_SH(icc->gray ? 1 : 3) | EXTRA_SH(alpha) | BYTES_SH(bytes);
  /* The tables that make it quick are too coarse for 16 bits. */
  cmsUInt32Number flags = cmsFLAGS_BLACKPOINTCOMPENSATION | (alpha ? cmsFLAGS_COPY_ALPHA : 0) |
                          (bytes > 1 || icc->gray ? cmsFLAGS_NOOPTIMIZE : 0);
  return cmsCreateTransform(icc->from, type, icc->to, type, INTENT_RELATIVE_COLORIMETRIC, flags);
}

LtnIcc *ltn_icc_new(GBytes *profile, const LtnFormat *format, GError **error) {
  g_autoptr(LtnIcc) icc = g_new0(LtnIcc, 1);
  icc->from = cmsOpenProfileFromMem(g_bytes_get_data(profile, NULL), g_bytes_get_size(profile));
  icc->gray = format->channels <= 2 && icc->from && cmsGetColorSpace(icc->from) == cmsSigGrayData;
  icc->to = icc->gray ? gray_srgb() : cmsCreate_sRGBProfile();
  cmsHTRANSFORM trial = icc->from ? make_transform(icc, 2, FALSE) : NULL;
  if (trial) {
    cmsDeleteTransform(trial);
    return g_steal_pointer(&icc);
  }
  gboolean inks = icc->from && cmsGetColorSpace(icc->from) == cmsSigCmykData;
  ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE, "%s",
                inks ? "CMYK is converted by a plain formula"
                     : "it is damaged, or is for another kind of picture");
  return NULL;
}

void ltn_icc_free(LtnIcc *icc) {
  g_clear_pointer(&icc->from, cmsCloseProfile);
  g_clear_pointer(&icc->to, cmsCloseProfile);
  g_free(icc);
}

gboolean ltn_icc_is_srgb(const LtnIcc *icc) {
  static const guint16 levels[] = {0x1000, 0x4000, 0x8000, 0xe000};
  cmsHTRANSFORM transform = make_transform(icc, 2, FALSE);
  int worst = 0;
  for (guint i = 0; i < 64; i++) {
    guint16 given[] = {levels[i & 3], levels[i >> 2 & 3], levels[i >> 4]}, got[3];
    cmsDoTransform(transform, given, got, 1);
    for (guint c = 0; c < (icc->gray ? 1 : 3); c++)
      worst = MAX(worst, ABS(got[c] - given[c]));
  }
  cmsDeleteTransform(transform);
  return worst <= 257;
}

LtnFormat ltn_icc_format(const LtnIcc *icc, const LtnFormat *format) {
  guint channels = (icc->gray ? 1 : 3) + ltn_format_has_alpha(format);
  LtnFormat packed = ltn_format_packed(format->size, channels, format->depth > 8 ? 16 : 8);
  packed.aspect = format->aspect;
  return packed;
}

LtnFrame *ltn_icc_convert(const LtnIcc *icc, const LtnFrame *frame, GError **error) {
  const LtnFormat *format = &frame->format;
  LtnFrame *converted = ltn_frame_new(format, error);
  if (!converted)
    return NULL;
  cmsHTRANSFORM transform =
      make_transform(icc, ltn_format_sample_bytes(format), ltn_format_has_alpha(format));
  for (int y = 0; y < format->size.height; y++)
    cmsDoTransform(transform, frame->planes[0] + y * frame->strides[0],
                   converted->planes[0] + y * converted->strides[0], format->size.width);
  cmsDeleteTransform(transform);
  return converted;
}

#else

LtnIcc *ltn_icc_new(GBytes *profile, const LtnFormat *format, GError **error) {
  ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                "that needs a build with the option -Dlcms=enabled");
  return NULL;
}

/* There is never an LtnIcc to call these on. */
void ltn_icc_free(LtnIcc *icc) {
  g_return_if_reached();
}

gboolean ltn_icc_is_srgb(const LtnIcc *icc) {
  g_return_val_if_reached(FALSE);
}

LtnFormat ltn_icc_format(const LtnIcc *icc, const LtnFormat *format) {
  g_return_val_if_reached(*format);
}

LtnFrame *ltn_icc_convert(const LtnIcc *icc, const LtnFrame *frame, GError **error) {
  g_return_val_if_reached(NULL);
}

#endif
