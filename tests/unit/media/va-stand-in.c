/* A VA-API device in software, to preload in place of libva, so that FFmpeg's own hardware decoders
 * and encoders run on a machine that has none. It looks decoded pictures up in the clip that
 * STAND_IN_CLIP names, and encodes with x264 and x265.
 *
 * STAND_IN_FAULT is one of: "driver" (it does not start), "profile" (it has none that is wanted),
 * "size" (nothing above 32 pixels), "pixels" (wrong ones), "header" (no parameter sets of
 * FFmpeg's), and a number (so many pictures work, and then none). */
#include <glib.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/imgutils.h>
#include <libswscale/swscale.h>
#include <va/va.h>
#include <va/va_drm.h>

enum {
  PADDING = 64,
};

/* Configurations, contexts, surfaces, images and buffers, each with the fields that it needs. */
typedef struct {
  VAProfile profile;
  gboolean encodes;
  AVCodecContext *encoder;
  VASurfaceID target;
  VABufferID coded;
  AVFrame *picture;
  VABufferType type;
  guint8 *bytes;
  gsize size;
  VACodedBufferSegment segment;
} Thing;

static Thing things[1 << 14];
static int thing_count, pictures_done;
static GPtrArray *packets;
static GHashTable *pictures; /* AVFrame, by the place of its packet. */

static gboolean has_fault(const char *name) {
  return g_strcmp0(g_getenv("STAND_IN_FAULT"), name) == 0;
}

static Thing *add(VAGenericID *id) {
  *id = g_atomic_int_add(&thing_count, 1);
  g_assert_cmpuint(*id, <, G_N_ELEMENTS(things));
  return &things[*id];
}

static VAStatus drop(VAGenericID id) {
  avcodec_free_context(&things[id].encoder);
  av_frame_free(&things[id].picture);
  g_clear_pointer(&things[id].bytes, g_free);
  return VA_STATUS_SUCCESS;
}

static AVFrame *new_picture(enum AVPixelFormat layout, int width, int height) {
  AVFrame *picture = av_frame_alloc();
  picture->format = layout;
  picture->width = width;
  picture->height = height;
  g_assert_cmpint(av_frame_get_buffer(picture, PADDING), ==, 0);
  memset(picture->buf[0]->data, 0, picture->buf[0]->size);
  return picture;
}

static void convert(AVFrame *to, const AVFrame *from) {
  int width = MIN(to->width, from->width), height = MIN(to->height, from->height);
  enum AVPixelFormat layout =
      from->format == AV_PIX_FMT_YUVJ420P ? AV_PIX_FMT_YUV420P : from->format;
  struct SwsContext *scaler =
      sws_getContext(width, height, layout, width, height, to->format, SWS_POINT, NULL, NULL, NULL);
  sws_scale(scaler, (const guint8 *const *)from->data, from->linesize, 0, height, to->data,
            to->linesize);
  sws_freeContext(scaler);
  if (has_fault("pixels"))
    memset(to->data[1], 0, (gsize)to->linesize[1] * (height / 2));
}

static void load_clip(const char *path) {
  AVFormatContext *format = NULL;
  g_assert_cmpint(avformat_open_input(&format, path, NULL, NULL), ==, 0);
  const AVCodecParameters *stream = format->streams[0]->codecpar;
  AVCodecContext *decoder = avcodec_alloc_context3(avcodec_find_decoder(stream->codec_id));
  avcodec_parameters_to_context(decoder, stream);
  avcodec_open2(decoder, NULL, NULL);
  packets = g_ptr_array_new();
  pictures = g_hash_table_new(NULL, NULL);
  for (gboolean more = TRUE; more;) {
    AVPacket *packet = av_packet_alloc();
    more = av_read_frame(format, packet) >= 0;
    packet->pts = packets->len;
    g_ptr_array_add(packets, packet);
    avcodec_send_packet(decoder, more ? packet : NULL);
    AVFrame *frame;
    while (avcodec_receive_frame(decoder, frame = av_frame_alloc()) >= 0)
      g_hash_table_insert(pictures, GSIZE_TO_POINTER(frame->pts), frame);
    av_frame_free(&frame);
  }
  avcodec_free_context(&decoder);
  avformat_close_input(&format);
}

static void decode(AVFrame *to, const Thing *slice) {
  if (!packets)
    load_clip(g_getenv("STAND_IN_CLIP"));
  for (guint i = 0; i < packets->len; i++) {
    const AVPacket *packet = packets->pdata[i];
    const AVFrame *picture = g_hash_table_lookup(pictures, GUINT_TO_POINTER(i));
    if (picture && memmem(packet->data, packet->size, slice->bytes, slice->size))
      convert(to, picture);
  }
}

static AVCodecContext *open_encoder(VAProfile profile, const AVFrame *first) {
  gboolean hevc = profile == VAProfileHEVCMain || profile == VAProfileHEVCMain10;
  AVCodecContext *encoder =
      avcodec_alloc_context3(avcodec_find_encoder_by_name(hevc ? "libx265" : "libx264"));
  encoder->width = first->width;
  encoder->height = first->height;
  encoder->pix_fmt = first->format == AV_PIX_FMT_NV12 ? AV_PIX_FMT_YUV420P : AV_PIX_FMT_YUV420P10;
  encoder->time_base = (AVRational){1, 25};
  AVDictionary *options = NULL;
  av_dict_parse_string(&options,
                       "preset=ultrafast tune=zerolatency qp=4 x265-params=log-level=none:info=0",
                       "=", " ", 0);
  g_assert_cmpint(avcodec_open2(encoder, NULL, &options), ==, 0);
  av_dict_free(&options);
  return encoder;
}

static void encode(Thing *context) {
  const AVFrame *surface = things[context->target].picture;
  if (!context->encoder)
    context->encoder = open_encoder(context->profile, surface);
  AVFrame *frame = new_picture(context->encoder->pix_fmt, surface->width, surface->height);
  convert(frame, surface);
  frame->pts = pictures_done;
  AVPacket *packet = av_packet_alloc();
  g_assert_cmpint(avcodec_send_frame(context->encoder, frame), ==, 0);
  g_assert_cmpint(avcodec_receive_packet(context->encoder, packet), ==, 0);
  Thing *coded = &things[context->coded];
  memcpy(coded->bytes, packet->data, packet->size);
  coded->segment = (VACodedBufferSegment){.size = packet->size, .buf = coded->bytes};
  av_packet_free(&packet);
  av_frame_free(&frame);
}

/* What follows has libva's names, and needs few of their parameters. */
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

VADisplay vaGetDisplayDRM(int fd) {
  return things;
}

VAMessageCallback vaSetErrorCallback(VADisplay display, VAMessageCallback call, void *data) {
  return NULL;
}

VAMessageCallback vaSetInfoCallback(VADisplay display, VAMessageCallback call, void *data) {
  return NULL;
}

VAStatus vaInitialize(VADisplay display, int *major, int *minor) {
  *major = VA_MAJOR_VERSION;
  *minor = VA_MINOR_VERSION;
  return has_fault("driver") ? VA_STATUS_ERROR_UNKNOWN : VA_STATUS_SUCCESS;
}

VAStatus vaTerminate(VADisplay display) {
  return VA_STATUS_SUCCESS;
}

const char *vaQueryVendorString(VADisplay display) {
  return "Stand-in";
}

static const VAProfile profiles[] = {VAProfileJPEGBaseline, VAProfileH264Main,
                                     VAProfileH264High,     VAProfileHEVCMain,
                                     VAProfileHEVCMain10,   VAProfileVP9Profile0};
static const VAEntrypoint entrypoints[] = {VAEntrypointVLD, VAEntrypointEncSlice};
static const VAImageFormat formats[] = {{VA_FOURCC_NV12}, {VA_FOURCC_P010}};

int vaMaxNumProfiles(VADisplay display) {
  return G_N_ELEMENTS(profiles);
}

int vaMaxNumEntrypoints(VADisplay display) {
  return G_N_ELEMENTS(entrypoints);
}

int vaMaxNumImageFormats(VADisplay display) {
  return G_N_ELEMENTS(formats);
}

VAStatus vaQueryConfigProfiles(VADisplay display, VAProfile *list, int *count) {
  memcpy(list, profiles, sizeof profiles);
  *count = has_fault("profile") ? 1 : G_N_ELEMENTS(profiles);
  return VA_STATUS_SUCCESS;
}

VAStatus vaQueryConfigEntrypoints(VADisplay display, VAProfile profile, VAEntrypoint *list,
                                  int *count) {
  memcpy(list, entrypoints, sizeof entrypoints);
  *count = G_N_ELEMENTS(entrypoints);
  return VA_STATUS_SUCCESS;
}

VAStatus vaQueryImageFormats(VADisplay display, VAImageFormat *list, int *count) {
  memcpy(list, formats, sizeof formats);
  *count = G_N_ELEMENTS(formats);
  return VA_STATUS_SUCCESS;
}

static guint32 attribute(VAConfigAttribType type) {
  if (type == VAConfigAttribRTFormat)
    return VA_RT_FORMAT_YUV420 | VA_RT_FORMAT_YUV420_10;
  if (type == VAConfigAttribEncPackedHeaders && !has_fault("header"))
    return VA_ENC_PACKED_HEADER_SEQUENCE;
  return type == VAConfigAttribEncMaxRefFrames ? 1 : VA_ATTRIB_NOT_SUPPORTED;
}

VAStatus vaGetConfigAttributes(VADisplay display, VAProfile profile, VAEntrypoint entrypoint,
                               VAConfigAttrib *list, int count) {
  for (int i = 0; i < count; i++)
    list[i].value = attribute(list[i].type);
  return VA_STATUS_SUCCESS;
}

VAStatus vaCreateConfig(VADisplay display, VAProfile profile, VAEntrypoint entrypoint,
                        VAConfigAttrib *list, int count, VAConfigID *id) {
  *add(id) = (Thing){profile, entrypoint != VAEntrypointVLD};
  return VA_STATUS_SUCCESS;
}

VAStatus vaQuerySurfaceAttributes(VADisplay display, VAConfigID config, VASurfaceAttrib *list,
                                  unsigned *count) {
  int fourcc = things[config].profile == VAProfileHEVCMain10 ? VA_FOURCC_P010 : VA_FOURCC_NV12;
  const VASurfaceAttrib all[] = {
      {VASurfaceAttribPixelFormat, .value.value.i = fourcc},
      {VASurfaceAttribMaxWidth, .value.value.i = has_fault("size") ? 32 : 4096},
  };
  if (list)
    memcpy(list, all, sizeof all);
  *count = G_N_ELEMENTS(all);
  return VA_STATUS_SUCCESS;
}

VAStatus vaCreateSurfaces(VADisplay display, unsigned format, unsigned width, unsigned height,
                          VASurfaceID *ids, unsigned count, VASurfaceAttrib *list,
                          unsigned length) {
  enum AVPixelFormat layout = format == VA_RT_FORMAT_YUV420 ? AV_PIX_FMT_NV12 : AV_PIX_FMT_P010;
  for (guint i = 0; i < count; i++)
    add(&ids[i])->picture = new_picture(layout, (int)width, (int)height);
  return VA_STATUS_SUCCESS;
}

VAStatus vaCreateContext(VADisplay display, VAConfigID config, int width, int height, int flag,
                         VASurfaceID *targets, int count, VAContextID *id) {
  *add(id) = things[config];
  return VA_STATUS_SUCCESS;
}

VAStatus vaCreateBuffer(VADisplay display, VAContextID context, VABufferType type, unsigned size,
                        unsigned count, void *data, VABufferID *id) {
  gsize all = (gsize)size * count;
  *add(id) = (Thing){.type = type, .bytes = data ? g_memdup2(data, all) : g_malloc(all), all};
  return VA_STATUS_SUCCESS;
}

/* An image is its surface's own memory. */
VAStatus vaDeriveImage(VADisplay display, VASurfaceID surface, VAImage *image) {
  const AVFrame *picture = things[surface].picture;
  *image = (VAImage){surface,
                     formats[picture->format != AV_PIX_FMT_NV12],
                     surface,
                     picture->width,
                     picture->height,
                     .num_planes = 2,
                     {picture->linesize[0], picture->linesize[1]},
                     {0, picture->data[1] - picture->data[0]}};
  return VA_STATUS_SUCCESS;
}

VAStatus vaCreateImage(VADisplay display, VAImageFormat *format, int width, int height,
                       VAImage *image) {
  VASurfaceID surface;
  add(&surface)->picture = new_picture(
      format->fourcc == VA_FOURCC_NV12 ? AV_PIX_FMT_NV12 : AV_PIX_FMT_P010, width, height);
  things[surface].type = VAImageBufferType;
  return vaDeriveImage(display, surface, image);
}

VAStatus vaGetImage(VADisplay display, VASurfaceID surface, int x, int y, unsigned width,
                    unsigned height, VAImageID image) {
  return av_frame_copy(things[image].picture, things[surface].picture) < 0;
}

VAStatus vaDestroyImage(VADisplay display, VAImageID image) {
  return things[image].type == VAImageBufferType ? drop(image) : VA_STATUS_SUCCESS;
}

VAStatus vaMapBuffer(VADisplay display, VABufferID id, void **memory) {
  Thing *thing = &things[id];
  *memory = thing->picture ? (void *)thing->picture->data[0] : &thing->segment;
  return VA_STATUS_SUCCESS;
}

#if VA_CHECK_VERSION(1, 21, 0)
VAStatus vaMapBuffer2(VADisplay display, VABufferID id, void **memory, guint32 flags) {
  return vaMapBuffer(display, id, memory);
}
#endif

VAStatus vaUnmapBuffer(VADisplay display, VABufferID id) {
  return VA_STATUS_SUCCESS;
}

VAStatus vaBeginPicture(VADisplay display, VAContextID context, VASurfaceID target) {
  things[context].target = target;
  return VA_STATUS_SUCCESS;
}

VAStatus vaRenderPicture(VADisplay display, VAContextID id, VABufferID *buffers, int count) {
  Thing *context = &things[id];
  gboolean hevc = context->profile == VAProfileHEVCMain || context->profile == VAProfileHEVCMain10;
  for (int i = 0; i < count; i++) {
    const Thing *buffer = &things[buffers[i]];
    if (buffer->type == VASliceDataBufferType)
      decode(things[context->target].picture, buffer);
    if (buffer->type == VAEncPictureParameterBufferType)
      context->coded = hevc ? ((VAEncPictureParameterBufferHEVC *)buffer->bytes)->coded_buf
                            : ((VAEncPictureParameterBufferH264 *)buffer->bytes)->coded_buf;
  }
  return VA_STATUS_SUCCESS;
}

VAStatus vaEndPicture(VADisplay display, VAContextID context) {
  gint64 most;
  if (g_ascii_string_to_signed(g_getenv("STAND_IN_FAULT") ?: "", 10, 0, G_MAXINT, &most, NULL) &&
      pictures_done >= most)
    return VA_STATUS_ERROR_OPERATION_FAILED;
  if (things[context].encodes)
    encode(&things[context]);
  pictures_done++;
  return VA_STATUS_SUCCESS;
}

VAStatus vaSyncSurface(VADisplay display, VASurfaceID surface) {
  return VA_STATUS_SUCCESS;
}

VAStatus vaSyncBuffer(VADisplay display, VABufferID buffer, guint64 timeout) {
  return VA_STATUS_SUCCESS;
}

VAStatus vaDestroyConfig(VADisplay display, VAConfigID id) {
  return drop(id);
}

VAStatus vaDestroyContext(VADisplay display, VAContextID id) {
  return drop(id);
}

VAStatus vaDestroyBuffer(VADisplay display, VABufferID id) {
  return drop(id);
}

VAStatus vaDestroySurfaces(VADisplay display, VASurfaceID *ids, int count) {
  for (int i = 0; i < count; i++)
    drop(ids[i]);
  return VA_STATUS_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
