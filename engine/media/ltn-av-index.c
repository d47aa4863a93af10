/* Finds a frame by its number, from the timestamps of packets. */
#include "ltn-av-index.h"

enum {
  /* No codec stores a frame further than this from its place in time. */
  REORDER_DEPTH = 32
};

typedef struct {
  gint64 pts, dts;
  gboolean key, shown;
} Entry;

struct LtnIndex {
  LtnDemuxer *demuxer; /* NULL once all is read. */
  gint64 origin;
  gint64 longest_step;
  GArray *entries; /* Entry, by pts. */
  gint64 shown;
  gboolean broken;
};

static gboolean has_packet_a_frame(const AVCodecParameters *codec) {
  const AVCodecDescriptor *facts = avcodec_descriptor_get(codec->codec_id);
  switch (codec->codec_id) {
  case AV_CODEC_ID_H264:
  case AV_CODEC_ID_HEVC:
  case AV_CODEC_ID_MPEG2VIDEO:
    return codec->field_order <= AV_FIELD_PROGRESSIVE;
  case AV_CODEC_ID_AV1:
  case AV_CODEC_ID_VP9:
  case AV_CODEC_ID_FFV1:
    return TRUE;
  default:
    return facts && facts->props & AV_CODEC_PROP_INTRA_ONLY;
  }
}

LtnIndex *ltn_index_new(const LtnSource *source, const AVStream *video, gint64 origin) {
  g_autoptr(LtnDemuxer) demuxer =
      has_packet_a_frame(video->codecpar) ? ltn_demuxer_open(source, NULL, NULL) : NULL;
  if (!demuxer || !ltn_demuxer_keep(demuxer, video->index) ||
      demuxer->format->iformat->flags & AVFMT_NOTIMESTAMPS || ltn_demuxer_has_pictures(demuxer))
    return NULL;
  LtnIndex *self = g_new0(LtnIndex, 1);
  self->longest_step = ltn_demuxer_may_jump(demuxer)
                           ? (gint64)(LTN_AV_SPLICE_SECONDS / av_q2d(video->time_base))
                           : G_MAXINT64;
  self->demuxer = g_steal_pointer(&demuxer);
  self->origin = origin;
  self->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  return self;
}

void ltn_index_free(LtnIndex *self) {
  g_clear_pointer(&self->demuxer, ltn_demuxer_free);
  g_array_unref(self->entries);
  g_free(self);
}

static const Entry *entry_at(const LtnIndex *self, guint place) {
  return &g_array_index(self->entries, Entry, place);
}

static gboolean add(LtnIndex *self, const AVPacket *packet) {
  guint count = self->entries->len, place = count;
  if (packet->pts == AV_NOPTS_VALUE || packet->flags & AV_PKT_FLAG_CORRUPT)
    return FALSE;
  for (; place > 0 && entry_at(self, place - 1)->pts >= packet->pts; place--)
    if (count - place > REORDER_DEPTH || entry_at(self, place - 1)->pts == packet->pts)
      return FALSE;
  if (place > 0 && av_sat_sub64(packet->pts, entry_at(self, place - 1)->pts) > self->longest_step)
    return FALSE;
  Entry entry = {packet->pts, packet->dts == AV_NOPTS_VALUE ? packet->pts : packet->dts,
                 packet->flags & AV_PKT_FLAG_KEY,
                 packet->pts >= self->origin && !(packet->flags & AV_PKT_FLAG_DISCARD)};
  g_array_insert_val(self->entries, place, entry);
  self->shown += entry.shown;
  return TRUE;
}

static void extend(LtnIndex *self, gint64 frame) {
  g_autoptr(AVPacket) packet = av_packet_alloc();
  while (self->demuxer && !self->broken && self->shown - 2 * REORDER_DEPTH <= frame) {
    int code = ltn_demuxer_read(self->demuxer, packet);
    if (code == AVERROR_EOF)
      g_clear_pointer(&self->demuxer, ltn_demuxer_free);
    else
      self->broken = code < 0 || !add(self, packet);
  }
}

gboolean ltn_index_find(LtnIndex *self, gint64 frame, LtnLanding *landing) {
  extend(self, frame);
  *landing = (LtnLanding){.index = -1, .key_index = -1};
  for (guint i = 0; !self->broken && i < self->entries->len && landing->index < frame; i++) {
    const Entry *entry = entry_at(self, i);
    if (entry->key && landing->index + 1 < self->shown) {
      landing->key_pts = entry->pts;
      landing->key_dts = entry->dts;
      landing->key_index = landing->index + 1;
    }
    if (!entry->shown)
      continue;
    landing->pts = entry->pts;
    if (++landing->index == 0 && entry->pts != self->origin)
      return FALSE;
  }
  return landing->key_index >= 0;
}

gint64 ltn_av_count_packets(const LtnSource *source) {
  g_autoptr(LtnDemuxer) demuxer = ltn_demuxer_open(source, NULL, NULL);
  AVStream *video = demuxer ? ltn_demuxer_find_video(demuxer) : NULL;
  if (!video)
    return -1;
  ltn_demuxer_keep(demuxer, video->index);
  g_autoptr(AVPacket) packet = av_packet_alloc();
  gint64 count = 0;
  while (ltn_demuxer_read(demuxer, packet) >= 0)
    count++;
  return count;
}
