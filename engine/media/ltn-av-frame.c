/* Between FFmpeg's frames and Lateen's. */
#include "ltn-av-frame.h"

#include "ltn-pixels.h"

#include <libavutil/intreadwrite.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

static const struct {
  enum AVChromaLocation location;
  LtnSiting x, y;
} sitings[] = {
    {AVCHROMA_LOC_CENTER, LTN_SITING_CENTER, LTN_SITING_CENTER},
    {AVCHROMA_LOC_LEFT, LTN_SITING_FIRST, LTN_SITING_CENTER},
    {AVCHROMA_LOC_TOPLEFT, LTN_SITING_FIRST, LTN_SITING_FIRST},
    {AVCHROMA_LOC_TOP, LTN_SITING_CENTER, LTN_SITING_FIRST},
    {AVCHROMA_LOC_BOTTOMLEFT, LTN_SITING_FIRST, LTN_SITING_LAST},
    {AVCHROMA_LOC_BOTTOM, LTN_SITING_CENTER, LTN_SITING_LAST},
    {AVCHROMA_LOC_UNSPECIFIED, LTN_SITING_FIRST, LTN_SITING_CENTER},
};

static gboolean is_yuv(const AVPixFmtDescriptor *layout) {
  return layout->nb_components >= 3 && !(layout->flags & AV_PIX_FMT_FLAG_RGB) &&
         !g_str_has_prefix(layout->name, "xyz");
}

static gboolean is_swapped(const AVPixFmtDescriptor *layout) {
  gboolean big = (layout->flags & AV_PIX_FMT_FLAG_BE) != 0;
  return layout->comp[0].depth > 8 && big != (G_BYTE_ORDER == G_BIG_ENDIAN);
}

/* Whether its samples become Lateen's just by being moved. */
static gboolean is_plain(const AVPixFmtDescriptor *layout) {
  int depth = layout->comp[0].depth, bytes = (depth + 7) / 8;
  gboolean floats = (layout->flags & AV_PIX_FMT_FLAG_FLOAT) != 0;
  if (layout->flags & (AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_BAYER) ||
      g_str_has_prefix(layout->name, "xyz") || layout->log2_chroma_h > 1 ||
      (floats ? depth != 32 : depth < 8 || depth > 16))
    return FALSE;
  for (int c = 0; c < layout->nb_components; c++) {
    const AVComponentDescriptor *part = &layout->comp[c];
    if (part->depth != depth || part->offset % bytes || part->shift + depth > bytes * 8)
      return FALSE;
  }
  return TRUE;
}

static LtnFormat layout_format(const AVPixFmtDescriptor *layout, LtnSize size) {
  LtnFormat format = ltn_format_packed(size, layout->nb_components, layout->comp[0].depth);
  format.yuv = is_yuv(layout);
  format.shift_x = layout->log2_chroma_w;
  format.shift_y = layout->log2_chroma_h;
  return format;
}

/* One channel of a frame: the way from sample to sample, and from row to row. */
typedef struct {
  guint8 *start;
  gssize step, stride;
  int shift;
  gboolean swapped;
} Channel;

static Channel av_channel(const AVFrame *frame, guint index) {
  const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
  const AVComponentDescriptor *part = &layout->comp[index];
  return (Channel){frame->data[part->plane] + part->offset, part->step,
                   frame->linesize[part->plane], part->shift, is_swapped(layout)};
}

static Channel ltn_channel(const LtnFrame *frame, guint index) {
  const LtnFormat *format = &frame->format;
  guint bytes = ltn_format_sample_bytes(format);
  if (format->yuv)
    return (Channel){frame->planes[index], bytes, frame->strides[index]};
  return (Channel){frame->planes[0] + index * bytes, bytes * format->channels, frame->strides[0]};
}

static LtnSize channel_size(const LtnFormat *format, guint index) {
  return ltn_format_plane_size(format, format->yuv ? index : 0);
}

static void copy_row(Channel to, Channel from, int count, guint bytes) {
  gboolean swap = to.swapped != from.swapped;
  if (to.step == bytes && from.step == bytes && !swap && from.shift == to.shift)
    memcpy(to.start, from.start, (gsize)count * bytes);
  else if (bytes == 1)
    for (int x = 0; x < count; x++)
      to.start[x * to.step] = from.start[x * from.step];
  else if (bytes == 2)
    for (int x = 0; x < count; x++) {
      guint16 sample = AV_RN16(from.start + x * from.step);
      sample = (swap ? av_bswap16(sample) : sample) >> from.shift;
      AV_WN16(to.start + x * to.step, sample << to.shift);
    }
  else
    for (int x = 0; x < count; x++) {
      guint32 sample = AV_RN32(from.start + x * from.step);
      AV_WN32(to.start + x * to.step, swap ? av_bswap32(sample) : sample);
    }
}

static void copy_channel(Channel to, LtnSize padded, Channel from, LtnSize size, guint bytes) {
  for (int y = 0; y < padded.height; y++) {
    copy_row(to, from, size.width, bytes);
    for (int x = size.width; x < padded.width; x++)
      memcpy(to.start + x * to.step, to.start + (x - 1) * to.step, bytes);
    to.start += to.stride;
    from.start += y + 1 < size.height ? from.stride : 0;
  }
}

static gboolean can_share(const AVFrame *frame, const LtnFormat *format) {
  gssize bytes = ltn_format_sample_bytes(format);
  for (guint c = 0; c < format->channels; c++) {
    Channel channel = av_channel(frame, c);
    gboolean in_order = format->yuv ? channel.step == bytes
                                    : channel.step == bytes * format->channels &&
                                          channel.start == frame->data[0] + c * bytes;
    if (!in_order || channel.shift || channel.swapped || channel.stride <= 0 ||
        channel.stride % bytes || (guintptr)channel.start % bytes)
      return FALSE;
  }
  return TRUE;
}

static LtnFrame *share(const AVFrame *frame, const LtnFormat *format) {
  AVFrame *own = av_frame_clone(frame);
  LtnFrame *shared = ltn_frame_wrap(format, own, (GDestroyNotify)ltn_av_frame_free);
  for (guint p = 0; p < ltn_format_planes(format); p++) {
    Channel channel = av_channel(own, p);
    shared->planes[p] = channel.start;
    shared->strides[p] = channel.stride;
  }
  return shared;
}

static LtnFrame *import_plain(const AVFrame *frame, const LtnFormat *format, GError **error) {
  guint channels = MIN(av_pix_fmt_desc_get(frame->format)->nb_components, format->channels);
  if (channels == format->channels && can_share(frame, format))
    return share(frame, format);
  LtnFrame *copy = ltn_frame_new(format, error);
  for (guint c = 0; copy && c < channels; c++)
    copy_channel(ltn_channel(copy, c), channel_size(format, c), av_channel(frame, c),
                 channel_size(format, c), ltn_format_sample_bytes(format));
  if (copy && channels < format->channels)
    ltn_frame_clear_chroma(copy);
  return copy;
}

static LtnFrame *import_palette(const AVFrame *frame, LtnFormat format, GError **error) {
  const guint32 *palette = (const guint32 *)frame->data[1];
  format.channels = 3;
  for (int y = 0; y < frame->height; y++)
    for (int x = 0; x < frame->width; x++)
      if (palette[frame->data[0][y * frame->linesize[0] + x]] >> 24 != 255)
        format.channels = 4;
  LtnFrame *copy = ltn_frame_new(&format, error);
  for (int y = 0; copy && y < frame->height; y++) {
    guint8 *to = ltn_frame_row(copy, 0, y);
    for (int x = 0; x < frame->width; x++, to += format.channels) {
      guint32 color = palette[frame->data[0][y * frame->linesize[0] + x]];
      memcpy(to, (guint8[]){color >> 16, color >> 8, color, color >> 24}, format.channels);
    }
  }
  return copy;
}

static LtnMatrix import_matrix(const AVFrame *frame) {
  if (frame->colorspace == AVCOL_SPC_BT2020_CL)
    return LTN_MATRIX_BT2020;
  if (frame->colorspace == AVCOL_SPC_BT709 ||
      (frame->colorspace >= AVCOL_SPC_FCC && frame->colorspace <= AVCOL_SPC_BT2020_NCL))
    return (LtnMatrix)frame->colorspace;
  return ltn_untagged_matrix((LtnSize){frame->width, frame->height});
}

static void import_tags(const AVFrame *frame, LtnFormat *format) {
  const char *name = av_get_pix_fmt_name(frame->format);
  format->primaries = frame->color_primaries ? (int)frame->color_primaries : LTN_PRIMARIES_UNKNOWN;
  format->transfer = frame->color_trc ? (int)frame->color_trc : LTN_TRANSFER_UNKNOWN;
  if (frame->sample_aspect_ratio.num > 0 && frame->sample_aspect_ratio.den > 0)
    format->aspect = (LtnRatio){frame->sample_aspect_ratio.num, frame->sample_aspect_ratio.den};
  if (format->channels == 1 && format->depth <= 16 && frame->color_range == AVCOL_RANGE_MPEG)
    ltn_format_limit_gray(format);
  if (!format->yuv)
    return;
  format->matrix = import_matrix(frame);
  format->full_range = frame->color_range == AVCOL_RANGE_JPEG || g_str_has_prefix(name, "yuvj");
  for (guint i = 0; i < G_N_ELEMENTS(sitings); i++)
    if (sitings[i].location == frame->chroma_location) {
      format->siting_x = format->shift_x ? sitings[i].x : LTN_SITING_CENTER;
      format->siting_y = format->shift_y ? sitings[i].y : LTN_SITING_CENTER;
    }
}

enum AVPixelFormat ltn_av_pixel_format(const LtnFormat *format) {
  for (const AVPixFmtDescriptor *layout = NULL; (layout = av_pix_fmt_desc_next(layout));) {
    enum AVPixelFormat id = av_pix_fmt_desc_get_id(layout);
    if (!layout->nb_components || !is_plain(layout) || is_swapped(layout) ||
        layout->comp[0].shift || g_str_has_prefix(layout->name, "yuvj") ||
        (layout->nb_components > 2 && av_pix_fmt_count_planes(id) != layout->nb_components))
      continue;
    LtnFormat found = layout_format(layout, format->size);
    found.matrix = format->matrix;
    found.full_range = format->full_range;
    if (ltn_format_same_samples(&found, format))
      return id;
  }
  return AV_PIX_FMT_NONE;
}

AVFrame *ltn_av_frame_new(enum AVPixelFormat layout, LtnSize size, GError **error) {
  g_autoptr(AVFrame) frame = av_frame_alloc();
  frame->format = layout;
  frame->width = size.width;
  frame->height = size.height;
  int code = av_frame_get_buffer(frame, 0);
  if (code >= 0)
    return g_steal_pointer(&frame);
  ltn_av_fail(error, code, "make a frame of this size and pixel format");
  return NULL;
}

AVFrame *ltn_av_frame_export(const LtnFrame *frame, enum AVPixelFormat layout, LtnSize size,
                             GError **error) {
  LtnFormat padded = frame->format;
  padded.size = size;
  AVFrame *copy = ltn_av_frame_new(layout, size, error);
  for (guint c = 0; copy && c < padded.channels; c++)
    copy_channel(av_channel(copy, c), channel_size(&padded, c), ltn_channel(frame, c),
                 channel_size(&frame->format, c), ltn_format_sample_bytes(&padded));
  return copy;
}

static void let_go(void *frame, guint8 *samples) {
  ltn_frame_unref(frame);
}

AVFrame *ltn_av_frame_lend(LtnFrame *frame, enum AVPixelFormat layout, LtnSize size,
                           GError **error) {
  const LtnFormat *format = &frame->format;
  if (!format->yuv || !ltn_size_equal(size, format->size) || layout != ltn_av_pixel_format(format))
    return ltn_av_frame_export(frame, layout, size, error);
  AVFrame *lent = av_frame_alloc();
  lent->format = layout;
  lent->width = size.width;
  lent->height = size.height;
  for (guint p = 0; p < ltn_format_planes(format); p++) {
    lent->data[p] = frame->planes[p];
    lent->linesize[p] = (int)frame->strides[p];
    lent->buf[p] = av_buffer_create(frame->planes[p],
                                    frame->strides[p] * ltn_format_plane_size(format, p).height,
                                    let_go, ltn_frame_ref(frame), AV_BUFFER_FLAG_READONLY);
  }
  return lent;
}

/* One end of a conversion, as swscale is told it. */
typedef struct {
  int width, height, layout, matrix, full_range, chroma_x, chroma_y;
} End;

struct LtnScaler {
  struct SwsContext *context;
  End ends[2];
};

LtnScaler *ltn_scaler_new(void) {
  return g_new0(LtnScaler, 1);
}

void ltn_scaler_free(LtnScaler *scaler) {
  sws_freeContext(scaler->context);
  g_free(scaler);
}

/* In 256ths of a pixel from the first of the block. */
static int chroma_position(LtnSiting siting, guint shift) {
  int last = ((1 << shift) - 1) * 256;
  return siting == LTN_SITING_FIRST ? 0 : siting == LTN_SITING_LAST ? last : last / 2;
}

static End describe_end(const AVFrame *frame, const LtnFormat *format) {
  return (End){frame->width,
               frame->height,
               frame->format,
               format->yuv ? (int)format->matrix : SWS_CS_DEFAULT,
               !format->yuv || format->full_range,
               chroma_position(format->siting_x, format->shift_x),
               chroma_position(format->siting_y, format->shift_y)};
}

static int prepare(LtnScaler *scaler, End from, End to) {
  End ends[] = {from, to};
  if (scaler->context && memcmp(ends, scaler->ends, sizeof ends) == 0)
    return 0;
  sws_freeContext(scaler->context);
  scaler->context = sws_alloc_context();
  g_autoptr(AVDictionary) options = ltn_av_options(
      "sws_flags=bicubic+accurate_rnd+full_chroma_int+full_chroma_inp "
      "srcw=%d srch=%d src_format=%d src_range=%d src_h_chr_pos=%d src_v_chr_pos=%d "
      "dstw=%d dsth=%d dst_format=%d dst_range=%d dst_h_chr_pos=%d dst_v_chr_pos=%d",
      from.width, from.height, from.layout, from.full_range, from.chroma_x, from.chroma_y, to.width,
      to.height, to.layout, to.full_range, to.chroma_x, to.chroma_y);
  int code = av_opt_set_dict(scaler->context, &options);
  if (code < 0 || (code = sws_init_context(scaler->context, NULL, NULL)) < 0)
    return code;
  sws_setColorspaceDetails(scaler->context, sws_getCoefficients(from.matrix), from.full_range,
                           sws_getCoefficients(to.matrix), to.full_range, 0, 1 << 16, 1 << 16);
  memcpy(scaler->ends, ends, sizeof ends);
  return 0;
}

static LtnFrame *scale(LtnScaler *scaler, const AVFrame *frame, const LtnFormat *from,
                       const LtnFormat *to, GError **error) {
  g_autoptr(AVFrame) scaled = ltn_av_frame_new(ltn_av_pixel_format(to), to->size, error);
  if (!scaled)
    return NULL;
  int code = prepare(scaler, describe_end(frame, from), describe_end(scaled, to));
  if (code >= 0)
    code = sws_scale(scaler->context, (const guint8 *const *)frame->data, frame->linesize, 0,
                     frame->height, scaled->data, scaled->linesize);
  if (code >= 0)
    return import_plain(scaled, to, error);
  ltn_av_fail(error, code, "convert its pixel format");
  return NULL;
}

LtnFrame *ltn_scaler_convert(LtnScaler *scaler, const LtnFrame *frame, const LtnFormat *format,
                             GError **error) {
  const LtnFormat *from = &frame->format;
  g_autoptr(AVFrame) copy =
      ltn_av_frame_export(frame, ltn_av_pixel_format(from), from->size, error);
  return copy ? scale(scaler, copy, from, format, error) : NULL;
}

/* The plain format that loses nothing of @format, which is that of a rare @layout. */
static LtnFormat make_plain(LtnFormat format, const AVPixFmtDescriptor *layout) {
  gboolean deep = format.depth > 8 || strstr(layout->name, "16");
  format.depth = layout->flags & AV_PIX_FMT_FLAG_FLOAT ? 32 : deep ? 16 : 8;
  format.shift_x = format.shift_y = 0;
  format.siting_x = format.siting_y = LTN_SITING_CENTER;
  return format;
}

LtnFrame *ltn_av_frame_import(const AVFrame *frame, LtnScaler *scaler, GError **error) {
  const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
  if (!ltn_size_check(frame->width, frame->height, error))
    return NULL;
  LtnFormat format = layout_format(layout, (LtnSize){frame->width, frame->height});
  if (frame->format == AV_PIX_FMT_PAL8)
    format.channels = 3;
  import_tags(frame, &format);
  if (frame->format == AV_PIX_FMT_PAL8)
    return import_palette(frame, format, error);
  if (is_plain(layout))
    return import_plain(frame, &format, error);
  LtnFormat plain = make_plain(format, layout);
  return scale(scaler, frame, &format, &plain, error);
}

void ltn_av_tag_encoder(AVCodecContext *encoder, const LtnFormat *format) {
  encoder->sample_aspect_ratio = ltn_av_ratio(format->aspect);
  encoder->color_primaries = (int)format->primaries;
  encoder->color_trc = (int)format->transfer;
  encoder->colorspace = format->yuv            ? (enum AVColorSpace)format->matrix
                        : format->channels > 2 ? AVCOL_SPC_RGB
                                               : AVCOL_SPC_UNSPECIFIED;
  encoder->color_range = format->yuv && !format->full_range ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
  if (!format->shift_x && !format->shift_y)
    return;
  /* No tag says "on the right", which a turned clip can be; the center is nearest. */
  LtnSiting across = format->siting_x == LTN_SITING_LAST ? LTN_SITING_CENTER : format->siting_x;
  for (guint i = G_N_ELEMENTS(sitings); i-- > 0;)
    if (sitings[i].x == across && sitings[i].y == format->siting_y)
      encoder->chroma_sample_location = sitings[i].location;
}

void ltn_av_tag_frame(AVFrame *frame, const AVCodecContext *encoder) {
  frame->sample_aspect_ratio = encoder->sample_aspect_ratio;
  frame->color_primaries = encoder->color_primaries;
  frame->color_trc = encoder->color_trc;
  frame->colorspace = encoder->colorspace;
  frame->color_range = encoder->color_range;
  frame->chroma_location = encoder->chroma_sample_location;
  frame->quality = encoder->global_quality;
}
