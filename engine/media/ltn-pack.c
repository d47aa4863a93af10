/* Both halves are sinks that stand before a real one, which alone knows formats and codecs. */
#include "ltn-pack.h"

#include "ltn-pack-private.h"
#include "ltn-sequence.h"

#if LTN_HAVE_FFMPEG
#include "ltn-av-index.h"
#endif

typedef struct Half Half;

typedef struct {
  const char *name;
  gboolean (*pack)(Half *self, LtnFrame *frame, const LtnStamp *stamp, GError **error);
  gboolean (*flush)(Half *self, GError **error); /* May be NULL. */
  gboolean (*unpack)(Half *self, const LtnRecord *record, GError **error);
} Packing;

struct Half {
  LtnSink sink;
  LtnSink *real;
  const Packing *packing;
  LtnTrack track;
  LtnHush hush;
  GPtrArray *files; /* LtnOutput of a sequence, whole but not yet under their names. */
};

LtnRecord ltn_track_frame(const LtnTrack *track, const LtnStamp *stamp) {
  return (LtnRecord){LTN_RECORD_FRAME, track->track, {stamp->index, stamp->ticks, stamp->duration}};
}

LtnStamp ltn_record_stamp(const LtnRecord *record, const LtnSink *sink) {
  return (LtnStamp){record->numbers[0], record->numbers[1], record->numbers[2], sink->input.tick};
}

static gboolean pack_samples(Half *self, LtnFrame *frame, const LtnStamp *stamp, GError **error) {
  return ltn_spool_put_frame(self->track.spool, ltn_track_frame(&self->track, stamp), frame, error);
}

static gboolean unpack_samples(Half *self, const LtnRecord *record, GError **error) {
  if (record->kind != LTN_RECORD_FRAME)
    return ltn_record_refuse(error);
  LtnStamp stamp = ltn_record_stamp(record, self->real);
  g_autoptr(LtnFrame) frame = ltn_record_frame(record, &self->real->format, error);
  return frame && ltn_sink_write(self->real, frame, &stamp, error);
}

static gboolean pack_file(Half *self, LtnFrame *frame, const LtnStamp *stamp, GError **error) {
  g_autoptr(LtnSink) member =
      ltn_sink_open_member(self->real, self->real->path, &self->hush.context, error);
  if (!member)
    return FALSE;
  g_free(member->name);
  member->name = g_strdup(self->sink.name);
  g_autofree char *data = NULL;
  gsize size = 0;
  return ltn_sink_write(member, frame, stamp, error) && ltn_sink_finish(member, error) &&
         g_file_get_contents(ltn_output_hidden_path(member->output), &data, &size, error) &&
         ltn_spool_put(self->track.spool, ltn_track_frame(&self->track, stamp), data, size, error);
}

static gboolean unpack_file(Half *self, const LtnRecord *record, GError **error) {
  if (record->kind != LTN_RECORD_FRAME)
    return ltn_record_refuse(error);
  g_autofree char *path = ltn_sequence_path(self->real->path, record->numbers[0]);
  LtnOutput *file = ltn_output_open(path, FALSE, self->real->context.cancellable, error);
  if (!file)
    return FALSE;
  g_ptr_array_add(self->files, file);
  self->real->written++;
  return ltn_output_write(file, g_bytes_get_data(record->data, NULL),
                          g_bytes_get_size(record->data), error) &&
         ltn_output_close(file, error);
}

#if LTN_HAVE_FFMPEG
static gboolean pack_video(Half *self, LtnFrame *frame, const LtnStamp *stamp, GError **error) {
  return ltn_av_sink_pack(self->real, &self->track, frame, stamp, error);
}

static gboolean flush_video(Half *self, GError **error) {
  return pack_video(self, NULL, NULL, error);
}

static gboolean unpack_video(Half *self, const LtnRecord *record, GError **error) {
  return ltn_av_sink_unpack(self->real, record, error);
}
#endif

static const Packing *choose_packing(const LtnSink *real) {
  static const Packing samples = {"samples", pack_samples, NULL, unpack_samples};
  static const Packing files = {"files", pack_file, NULL, unpack_file};
#if LTN_HAVE_FFMPEG
  static const Packing video = {"video", pack_video, flush_video, unpack_video};
  if (ltn_av_sink_can_pack(real))
    return &video;
#endif
  return real->class == &ltn_sequence_sink ? &files : &samples;
}

static char *describe(const Half *self) {
  const LtnSink *real = self->real;
  g_autofree char *format = ltn_format_to_string(&real->format);
  return g_strdup_printf("%s of .%s, codec %s, %s, byte order %d, ticks of %d/%d s",
                         self->packing->name, real->extension,
                         ltn_settings_text(&real->settings, "codec"), format, G_BYTE_ORDER,
                         real->input.tick.num, real->input.tick.den);
}

static Half *new_half(const LtnSinkClass *class, LtnSink *real, const char *name,
                      const LtnMediaContext *context) {
  Half *self = g_new0(Half, 1);
  self->sink = (LtnSink){.class = class, .name = g_strdup(name), .format = real->format};
  ltn_settings_copy(&real->settings, &self->sink.settings);
  ltn_media_context_copy(context, &self->sink.context);
  ltn_hush_init(&self->hush, &self->sink.context, self->sink.name);
  self->real = real;
  self->packing = choose_packing(real);
  self->files = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_output_free);
  return self;
}

static void clear_half(LtnSink *sink) {
  g_ptr_array_unref(((Half *)sink)->files);
  ltn_sink_free(((Half *)sink)->real);
}

static gboolean write_packer(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp,
                             GError **error) {
  Half *self = (Half *)sink;
  gboolean done = self->packing->pack(self, frame, stamp, error);
  self->real->written += done;
  return done;
}

static gboolean finish_packer(LtnSink *sink, GError **error) {
  Half *self = (Half *)sink;
  return !self->packing->flush || self->packing->flush(self, error);
}

/* A name of the same kind beside the spool. No file ever gets it. */
static char *stand_in_for(const char *path, const LtnSinkInput *input, const LtnSpool *spool) {
  g_autofree char *folder = g_path_get_dirname(ltn_spool_path(spool));
  g_autofree char *extension = ltn_path_extension(path);
  gboolean numbered = !input->plain_name && ltn_path_is_sequence(path);
  return g_strconcat(folder, numbered ? "/.piece%d." : "/.piece.", extension[0] ? extension : "y4m",
                     NULL);
}

LtnSink *ltn_pack_sink(LtnSpool *spool, guint track, const char *path, const LtnSettings *settings,
                       const LtnSinkInput *input, const LtnMediaContext *context, GError **error) {
  static const LtnSinkClass class = {
      .write = write_packer, .finish = finish_packer, .clear = clear_half};
  g_autofree char *stand_in = stand_in_for(path, input, spool);
  /* The join warns of what it sees too, and only once. */
  LtnMediaContext quiet = {.cancellable = context->cancellable, .hardware = context->hardware};
  LtnSink *real = ltn_sink_open(stand_in, settings, input, &quiet, error);
  if (!real)
    return NULL;
  Half *self = new_half(&class, real, path, context);
  if (real->fallback)
    ltn_media_warn(context, path, "%s", real->fallback);
  g_autoptr(LtnSink) sink = &self->sink;
  self->track = (LtnTrack){spool, track};
  g_autofree char *words = describe(self);
  if (!ltn_spool_put(spool, (LtnRecord){LTN_RECORD_FORMAT, track}, words, strlen(words), error))
    return NULL;
  return g_steal_pointer(&sink);
}

gint64 ltn_pack_count_frames(const LtnSource *clock) {
#if LTN_HAVE_FFMPEG
  if (clock->info.frames < 0 && clock->class == &ltn_av_source)
    return ltn_av_count_packets(clock);
#endif
  return clock->info.frames;
}

gboolean ltn_pack_clock(LtnSpool *spool, gint64 frames, const LtnSource *clock, GError **error) {
  LtnRecord end = {LTN_RECORD_CLOCK, 0, {frames, clock && clock->ended, clock && clock->cut}};
  return ltn_spool_put(spool, end, NULL, 0, error);
}

void ltn_unpack_clock(const LtnRecord *record, gint64 next, LtnSource *clock) {
  clock->next = next;
  clock->ended |= record->numbers[1] != 0;
  clock->cut |= record->numbers[2] != 0;
}

static gboolean finish_unpacker(LtnSink *sink, GError **error) {
  return ltn_sink_finish(((Half *)sink)->real, error);
}

static gboolean commit_unpacker(LtnSink *sink, GError **error) {
  const Half *self = (Half *)sink;
  return ltn_output_commit_all(self->files, error) && ltn_sink_commit(self->real, error);
}

LtnSink *ltn_unpacker_new(LtnSink *sink) {
  static const LtnSinkClass class = {
      .finish = finish_unpacker, .commit = commit_unpacker, .clear = clear_half};
  return &new_half(&class, sink, sink->name, &sink->context)->sink;
}

static gboolean check_format(const Half *self, const LtnRecord *record, GError **error) {
  g_autofree char *wanted = describe(self);
  const char *held = g_bytes_get_data(record->data, NULL) ?: "";
  g_autofree char *shown = g_strescape(held, NULL);
  return g_str_equal(held, wanted) ||
         ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "the piece holds %.200s, but %s takes %s",
                  shown, self->sink.name, wanted);
}

gboolean ltn_unpacker_take(LtnSink *unpacker, const LtnRecord *record, GError **error) {
  Half *self = (Half *)unpacker;
  if (record->kind == LTN_RECORD_FORMAT)
    return check_format(self, record, error);
  unpacker->written += record->kind == LTN_RECORD_FRAME;
  return self->packing->unpack(self, record, error);
}
