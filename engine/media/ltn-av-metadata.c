/* Carries the tags, timecode and chapters of the clock into a video file. */
#include "ltn-av-metadata.h"

#include <libavutil/timecode.h>

static const char *find_timecode(const LtnAvClock *clock) {
  const char *timecode = ltn_av_tag(clock->video->metadata, "timecode");
  for (guint i = 0; !timecode && i < clock->format->nb_streams; i++)
    timecode = ltn_av_tag(clock->format->streams[i]->metadata, "timecode");
  return timecode ? timecode : ltn_av_tag(clock->format->metadata, "timecode");
}

/* Their times are kept from the clip's first frame, in microseconds. */
static void copy_chapters(const LtnAvClock *clock, AVFormatContext *output) {
  guint count = clock->format->nb_chapters;
  output->chapters = count ? av_calloc(count, sizeof(AVChapter *)) : NULL;
  for (guint i = 0; i < count; i++) {
    const AVChapter *from = clock->format->chapters[i];
    AVChapter *to = output->chapters[output->nb_chapters++] = av_mallocz(sizeof *to);
    to->id = from->id;
    to->time_base = AV_TIME_BASE_Q;
    to->start =
        av_sat_sub64(av_rescale_q(from->start, from->time_base, to->time_base), clock->origin);
    to->end = av_sat_sub64(av_rescale_q(from->end, from->time_base, to->time_base), clock->origin);
    av_dict_copy(&to->metadata, from->metadata, 0);
  }
}

void ltn_metadata_copy(const LtnAvClock *clock, AVFormatContext *output, AVStream *video) {
  static const char *const about_the_file[] = {"major_brand", "minor_version", "compatible_brands",
                                               "encoder",     "duration",      "filesize"};
  av_dict_copy(&output->metadata, clock->format->metadata, 0);
  for (guint i = 0; i < G_N_ELEMENTS(about_the_file); i++)
    av_dict_set(&output->metadata, about_the_file[i], NULL, 0);
  av_dict_set(&output->metadata, "timecode", find_timecode(clock), 0);
  av_dict_set(&video->metadata, "language", ltn_av_tag(clock->video->metadata, "language"), 0);
  av_dict_set(&video->metadata, "title", ltn_av_tag(clock->video->metadata, "title"), 0);
  copy_chapters(clock, output);
}

static void shift_timecode(AVFormatContext *output, gint64 index) {
  const char *text = ltn_av_tag(output->metadata, "timecode");
  AVTimecode timecode;
  char shifted[AV_TIMECODE_STR_SIZE];
  if (text && index > 0 &&
      av_timecode_init_from_string(&timecode, output->streams[0]->avg_frame_rate, text, NULL) == 0)
    av_dict_set(&output->metadata, "timecode", av_timecode_make_string(&timecode, shifted, index),
                0);
}

static void shift_chapters(AVFormatContext *output, gint64 shift, gint64 end) {
  guint kept = 0;
  for (guint i = 0; i < output->nb_chapters; i++) {
    AVChapter *chapter = output->chapters[i];
    chapter->start = MAX(av_sat_add64(chapter->start, shift), 0);
    chapter->end = MIN(av_sat_add64(chapter->end, shift), end);
    if (chapter->start < chapter->end) {
      output->chapters[kept++] = chapter;
    } else {
      av_dict_free(&chapter->metadata);
      av_free(chapter);
    }
  }
  output->nb_chapters = kept;
}

void ltn_metadata_shift(AVFormatContext *output, const LtnStamp *first, gint64 lead,
                        gint64 frames) {
  AVRational period = av_inv_q(output->streams[0]->avg_frame_rate);
  gint64 start = av_rescale_q(first->ticks, ltn_av_ratio(first->tick), AV_TIME_BASE_Q);
  gint64 length = frames < 0 ? -1 : av_rescale_q(frames, period, AV_TIME_BASE_Q);
  shift_timecode(output, first->index);
  shift_chapters(output, lead - start, length < 0 ? G_MAXINT64 : av_sat_add64(lead, length));
}

gboolean ltn_metadata_needs_keys(const AVFormatContext *output) {
  return av_dict_get(output->metadata, "com.", NULL, AV_DICT_IGNORE_SUFFIX) != NULL;
}
