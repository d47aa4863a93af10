/* Seeks and steps through a feed. */
#include "ltn-playhead.h"

const char *ltn_playhead_clock(const LtnPlayhead *head) {
  return head->feed ? ltn_feed_info(head->feed)->clock_id : NULL;
}

gboolean ltn_playhead_moves(const LtnPlayhead *head, const LtnExcerpt *excerpt) {
  const LtnFeedInfo *info = ltn_feed_info(head->feed);
  return excerpt->moves || info->clock || info->has_camera;
}

void ltn_playhead_close(LtnPlayhead *head) {
  g_clear_pointer(&head->feed, ltn_feed_free);
  head->has_frame = FALSE;
}

gboolean ltn_playhead_serves(const LtnPlayhead *head, const LtnExcerpt *excerpt) {
  g_autoptr(GPtrArray) ends = ltn_excerpt_list_ends(excerpt);
  return head->feed && ltn_feed_serves(head->feed, excerpt->closure, ends);
}

gboolean ltn_playhead_open(LtnPlayhead *head, const LtnExcerpt *excerpt, GError **error) {
  g_autoptr(GPtrArray) ends = ltn_excerpt_list_ends(excerpt);
  gboolean was_seekable = head->seekable;
  /* A camera cannot be opened twice. */
  if (head->feed && ltn_feed_info(head->feed)->has_camera)
    ltn_playhead_close(head);
  LtnFeed *feed = ltn_feed_new(excerpt->closure, ends, FALSE, &head->media, error);
  if (!feed)
    return FALSE;
  ltn_playhead_close(head);
  head->feed = feed;
  const LtnSource *clock = ltn_feed_info(feed)->clock;
  head->seekable = !clock || ltn_source_info(clock)->seekable;
  head->frames = clock && head->seekable ? ltn_source_info(clock)->frames : -1;
  if (!was_seekable || !head->seekable)
    head->stamp = (LtnStamp){0};
  return TRUE;
}

gboolean ltn_playhead_advance(LtnPlayhead *head, gboolean *ended, GError **error) {
  g_autoptr(LtnRequest) request = NULL;
  if (!ltn_feed_next(head->feed, &request, &head->stamp, error)) {
    ltn_error_locate(error, (LtnPlace){.node = ltn_playhead_clock(head)});
    return FALSE;
  }
  *ended = !request;
  head->has_frame |= !*ended;
  /* The count that a file gives may be only an estimate. */
  if (head->has_frame && (*ended || (head->frames >= 0 && head->stamp.index >= head->frames)))
    head->frames = head->stamp.index + 1;
  return TRUE;
}

gboolean ltn_playhead_go(LtnPlayhead *head, gint64 index, GError **error) {
  gboolean ended = FALSE;
  if (!head->seekable && head->has_frame)
    return TRUE;
  index = !head->seekable ? 0 : head->frames > 0 ? MIN(index, head->frames - 1) : index;
  head->has_frame = FALSE;
  for (gint64 back = 0; !head->has_frame; back = 2 * back + 1) {
    if (!ltn_feed_seek(head->feed, MAX(index - back, 0), error) ||
        !ltn_playhead_advance(head, &ended, error))
      return FALSE;
    if (ended && back >= index)
      return ltn_fail(error, LTN_ERROR_INVALID, (LtnPlace){.node = ltn_playhead_clock(head)},
                      "it has no frames");
  }
  while (head->stamp.index < index && !ended)
    if (!ltn_playhead_advance(head, &ended, error))
      return FALSE;
  return TRUE;
}

LtnShot *ltn_playhead_shoot(const LtnPlayhead *head, LtnExcerpt *excerpt) {
  LtnShot *shot = ltn_shot_new(excerpt);
  g_autoptr(LtnRequest) request = ltn_feed_again(head->feed);
  ltn_feed_add_formats(head->feed, shot->inputs);
  for (guint i = 0; i < shot->inputs->len; i++) {
    LtnParcel *input = ltn_parcels_at(shot->inputs, i);
    g_clear_pointer(&input->frame, ltn_frame_unref);
    input->frame = g_steal_pointer(&ltn_parcels_find(request->inputs, input->node)->frame);
  }
  ltn_feed_add_offline(head->feed, shot->offline);
  shot->stamp = head->stamp;
  shot->delta = request->delta;
  return shot;
}
