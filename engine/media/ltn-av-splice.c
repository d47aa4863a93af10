/* Each piece starts with a key frame that refers to nothing before it, so only times and a
 * decoder's setup need care. */
#include "ltn-av-splice.h"

enum {
  /* How many frames x264 and x265 decode ahead of those shown, with their pyramids of B-frames. */
  PYRAMID_DELAY = 2,
};

/* Those that muxers heed. A record holds a place in this list. */
static const enum AVPacketSideDataType side_types[] = {AV_PKT_DATA_NEW_EXTRADATA,
                                                       AV_PKT_DATA_MATROSKA_BLOCKADDITIONAL};

struct LtnSplicer {
  AVCodecParameters *stream;
  guint delay;
  GBytes *setup;    /* Of the current piece. */
  gboolean mixed;   /* Pieces have differed in their setups, so each key frame carries its own. */
  gint64 first;     /* The index of the first frame. */
  GArray *times;    /* The pts (gint64) of each frame so far. */
  AVPacket *coming; /* Gathers side data. */
  GQueue waiting;   /* AVPacket */
  guint taken, handed; /* Counts of packets. */
};

gboolean ltn_splice_put_setup(const LtnTrack *track, const AVCodecContext *encoder,
                              GError **error) {
  return ltn_spool_put(track->spool, (LtnRecord){LTN_RECORD_SETUP, track->track},
                       encoder->extradata, encoder->extradata_size, error);
}

gboolean ltn_splice_put_packet(const LtnTrack *track, const AVPacket *packet, gint64 index,
                               GError **error) {
  for (guint i = 0; i < G_N_ELEMENTS(side_types); i++) {
    size_t size = 0;
    const guint8 *side = av_packet_get_side_data(packet, side_types[i], &size);
    if (side && !ltn_spool_put(track->spool, (LtnRecord){LTN_RECORD_SIDE, track->track, {i}}, side,
                               size, error))
      return FALSE;
  }
  LtnRecord record = {LTN_RECORD_PACKET, track->track, {index, packet->flags & AV_PKT_FLAG_KEY}};
  return ltn_spool_put(track->spool, record, packet->data, packet->size, error);
}

static gboolean has_parameter_sets(const AVCodecParameters *stream) {
  return stream->codec_id == AV_CODEC_ID_H264 || stream->codec_id == AV_CODEC_ID_HEVC;
}

LtnSplicer *ltn_splicer_new(AVCodecParameters *stream, gboolean b_frames) {
  LtnSplicer *self = g_new0(LtnSplicer, 1);
  self->stream = stream;
  self->delay = has_parameter_sets(stream) && b_frames ? PYRAMID_DELAY : 0;
  self->times = g_array_new(FALSE, FALSE, sizeof(gint64));
  self->coming = av_packet_alloc();
  return self;
}

void ltn_splicer_free(LtnSplicer *self) {
  g_clear_pointer(&self->setup, g_bytes_unref);
  g_array_unref(self->times);
  ltn_av_packet_free(self->coming);
  g_queue_clear_full(&self->waiting, (GDestroyNotify)ltn_av_packet_free);
  g_free(self);
}

void ltn_splicer_add_frame(LtnSplicer *self, gint64 index, gint64 pts) {
  if (self->times->len == 0)
    self->first = index;
  g_array_append_val(self->times, pts);
}

gboolean ltn_splicer_is_whole(const LtnSplicer *self) {
  return self->taken == self->times->len;
}

static gint64 time_of(const LtnSplicer *self, gint64 place) {
  return g_array_index(self->times, gint64, place);
}

/* A copy of @before, which may be NULL, and @bytes, with the padding that FFmpeg wants. */
static guint8 *pad(GBytes *before, GBytes *bytes, int *size) {
  gsize lead = before ? g_bytes_get_size(before) : 0, length = g_bytes_get_size(bytes);
  guint8 *copy = lead + length < G_MAXINT - AV_INPUT_BUFFER_PADDING_SIZE
                     ? av_mallocz(lead + length + AV_INPUT_BUFFER_PADDING_SIZE)
                     : NULL;
  if (copy && lead)
    memcpy(copy, g_bytes_get_data(before, NULL), lead);
  if (copy && length)
    memcpy(copy + lead, g_bytes_get_data(bytes, NULL), length);
  *size = copy ? (int)(lead + length) : 0;
  return copy;
}

/* AV1 repeats its setup in each key frame by itself. */
static gboolean take_setup(LtnSplicer *self, GBytes *setup, GError **error) {
  AVCodecParameters *stream = self->stream;
  if (!ltn_splicer_is_whole(self))
    return ltn_record_refuse(error);
  if (!self->setup) {
    av_freep(&stream->extradata);
    stream->extradata_size = 0;
    if (g_bytes_get_size(setup) > 0)
      stream->extradata = pad(NULL, setup, &stream->extradata_size);
  } else if (!g_bytes_equal(setup, self->setup) && stream->codec_id != AV_CODEC_ID_AV1) {
    self->mixed = TRUE;
  }
  g_clear_pointer(&self->setup, g_bytes_unref);
  self->setup = g_bytes_ref(setup);
  return !self->mixed || has_parameter_sets(stream) ||
         ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "its %s cannot follow that of the piece before; the machines need the same "
                  "version of FFmpeg",
                  avcodec_get_name(stream->codec_id));
}

static gboolean take_side(LtnSplicer *self, const LtnRecord *record, GError **error) {
  if ((guint64)record->numbers[0] >= G_N_ELEMENTS(side_types))
    return ltn_record_refuse(error);
  enum AVPacketSideDataType type = side_types[record->numbers[0]];
  if (type == AV_PKT_DATA_NEW_EXTRADATA && self->taken > 0)
    return TRUE;
  int size;
  guint8 *data = pad(NULL, record->data, &size);
  if (data && av_packet_add_side_data(self->coming, type, data, size) >= 0)
    return TRUE;
  av_free(data);
  return ltn_record_refuse(error);
}

static gboolean take_packet(LtnSplicer *self, const LtnRecord *record, GError **error) {
  gint64 place = av_sat_sub64(record->numbers[0], self->first);
  gboolean key = record->numbers[1] != 0;
  if (place < 0 || place >= self->times->len || ltn_splicer_is_whole(self) || !self->setup)
    return ltn_record_refuse(error);
  int size;
  guint8 *data = pad(self->mixed && key ? self->setup : NULL, record->data, &size);
  if (!data || av_packet_from_data(self->coming, data, size) < 0) {
    av_free(data);
    return ltn_record_refuse(error);
  }
  self->coming->pts = time_of(self, place);
  self->coming->flags = key ? AV_PKT_FLAG_KEY : 0;
  g_queue_push_tail(&self->waiting, self->coming);
  self->coming = av_packet_alloc();
  self->taken++;
  return TRUE;
}

gboolean ltn_splicer_take(LtnSplicer *self, const LtnRecord *record, GError **error) {
  switch (record->kind) {
  case LTN_RECORD_SETUP:
    return take_setup(self, record->data, error);
  case LTN_RECORD_SIDE:
    return take_side(self, record, error);
  case LTN_RECORD_PACKET:
    return take_packet(self, record, error);
  default:
    return ltn_record_refuse(error);
  }
}

/* A packet is decoded when the frame that is the delay before its place is shown. */
AVPacket *ltn_splicer_next(LtnSplicer *self, gboolean no_more) {
  guint delay = self->times->len > self->delay ? self->delay : 0;
  if (self->waiting.length == 0 || (delay < self->delay && !no_more))
    return NULL;
  AVPacket *packet = g_queue_pop_head(&self->waiting);
  guint place = self->handed++;
  gint64 run_up = av_sat_sub64(time_of(self, delay), time_of(self, 0));
  packet->dts =
      place >= delay ? time_of(self, place - delay) : av_sat_sub64(time_of(self, place), run_up);
  return packet;
}
