/* The packets of a file, a pipe or a network stream. */
#pragma once

#include "ltn-av.h"
#include "ltn-source-private.h"

typedef struct {
  AVFormatContext *format;
  AVIOContext *io; /* NULL for a URL. */
  LtnInput *own_input;
} LtnDemuxer;

/* Starts on what @source reads: through @input, or if that is NULL by opening it once more. Only
 * what never changes in @source is used. All streams start out discarded. */
LtnDemuxer *ltn_demuxer_open(const LtnSource *source, LtnInput *input, GError **error);
void ltn_demuxer_free(LtnDemuxer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnDemuxer, ltn_demuxer_free)

/* Has it give the packets of the stream at @index. FALSE if there is none. */
gboolean ltn_demuxer_keep(LtnDemuxer *self, guint index);

/* Whether each packet is a whole picture file, with no time of its own. */
gboolean ltn_demuxer_has_pictures(const LtnDemuxer *self);

/* Whether its timestamps may jump, as where a broadcast was spliced. */
gboolean ltn_demuxer_may_jump(const LtnDemuxer *self);

/* The main video; cover art only if there is nothing else; or NULL. */
AVStream *ltn_demuxer_find_video(const LtnDemuxer *self);

/* Whether its index names packets that lie past @size bytes. */
gboolean ltn_demuxer_overruns(const LtnDemuxer *self, gint64 size);

/* Replaces @packet with the next of a stream that is not discarded. Returns FFmpeg's code. */
int ltn_demuxer_read(LtnDemuxer *self, AVPacket *packet);
