/* Reads the clock a frame at a time, and gives of each other source the frame that is current. */
#include "ltn-feed.h"

#include "ltn-builtins.h"
#include "ltn-camera.h"
#include "ltn-ears.h"
#include "ltn-keys.h"
#include "ltn-memory.h"
#include "ltn-setup.h"

#include <math.h>

/* How long frames are skipped, or slept for, at a stretch. */
#define STRETCH (100 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  char *id;
  char *path;
  LtnSettings settings;
  LtnSource *source;

  LtnFrame *current;
  LtnStamp current_stamp;
  LtnFrame *next; /* NULL at the end. */
  LtnStamp next_stamp;
  double length; /* In seconds; 0 until the end has been seen. */

  LtnFrame *given; /* What the executor has. */
} Track;

struct LtnFeed {
  LtnFeedInfo info;
  GPtrArray *tracks;
  LtnEars *ears;
  LtnKeys *keys;
  char *named_clock;
  LtnRatio flow_rate;
  LtnSize flow_size;
  LtnMediaContext context;
  gint64 next_index; /* Without a clock. */
  LtnStamp stamp;
  double delta;
  gboolean has_stamp;

  gboolean paced;
  gint64 last_index;
  gint64 paced_frames;
  gint64 epoch; /* The monotonic time at which a stamp of 0 is due. */
};

static void free_track(gpointer data) {
  Track *track = data;
  g_clear_pointer(&track->current, ltn_frame_unref);
  g_clear_pointer(&track->next, ltn_frame_unref);
  g_clear_pointer(&track->given, ltn_frame_unref);
  g_clear_pointer(&track->source, ltn_source_free);
  ltn_settings_clear(&track->settings);
  g_free(track->id);
  g_free(track->path);
  g_free(track);
}

/* Those that stand for sound, or the others. */
static GPtrArray *needed_sources(const LtnGraph *graph, const GPtrArray *ends, gboolean sound) {
  g_autofree gboolean *needed = ltn_setup_needed(graph, ends);
  ltn_graph_mark_upstream(graph->clock, needed);
  GPtrArray *sources = g_ptr_array_new();
  for (guint i = 0; i < graph->vertices->len; i++) {
    LtnVertex *vertex = ltn_graph_vertex(graph, i);
    if (needed[i] && ltn_vertex_is(vertex, LTN_UNIT_SOURCE) &&
        (vertex->settings.unit == ltn_builtin_sound()) == sound)
      g_ptr_array_add(sources, vertex);
  }
  return sources;
}

static gboolean is_camera(const Track *track) {
  return ltn_is_camera(&track->settings);
}

static LtnSource *open_source(const LtnFeed *feed, const Track *track, GError **error) {
  if (is_camera(track))
    return ltn_camera_open(&track->settings, feed->flow_size, feed->flow_rate, &feed->context,
                           error);
  return ltn_source_open(track->path, &track->settings, feed->flow_rate, &feed->context, error);
}

static void set_clock(LtnFeedInfo *info, const Track *track) {
  info->clock = track->source;
  info->clock_id = track->id;
  info->rate = ltn_source_info(track->source)->rate;
  info->tick = ltn_source_info(track->source)->tick;
  info->clock_is_camera = is_camera(track);
}

static gboolean open_track(LtnFeed *feed, const LtnClosure *closure, const LtnVertex *vertex,
                           GError **error) {
  Track *track = g_new0(Track, 1);
  g_ptr_array_add(feed->tracks, track);
  track->id = g_strdup(vertex->node->id);
  track->path = g_strdup(ltn_closure_path(closure, vertex));
  ltn_settings_copy(&vertex->settings, &track->settings);
  if (ltn_closure_lacks_path(closure, vertex))
    return ltn_fail(error, LTN_ERROR_INVALID, ltn_closure_place(closure, vertex),
                    "it has no file to read; set its path");
  track->source = open_source(feed, track, error);
  if (!track->source) {
    ltn_error_locate(error, (LtnPlace){.node = track->id});
    return FALSE;
  }
  g_ptr_array_add(feed->info.sources, track->source);
  feed->info.has_camera |= is_camera(track);
  return TRUE;
}

static Track *find_track(const LtnFeed *feed, const LtnVertex *vertex) {
  for (guint i = 0; i < feed->tracks->len; i++)
    if (g_str_equal(((Track *)feed->tracks->pdata[i])->id, vertex->node->id))
      return feed->tracks->pdata[i];
  return NULL;
}

/* A clip that nothing reads can still be the clock. Any other such source is dropped unopened, or
 * without complaint. */
static Track *try_unread_clip(LtnFeed *feed, const LtnClosure *closure, const LtnVertex *vertex) {
  const char *path = ltn_closure_path(closure, vertex) ?: "";
  if (!ltn_path_is_memory(path) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return NULL;
  gboolean opened = open_track(feed, closure, vertex, NULL);
  Track *track = feed->tracks->pdata[feed->tracks->len - 1];
  if (opened && ltn_source_info(track->source)->moving)
    return track;
  g_ptr_array_remove(feed->info.sources, track->source);
  g_ptr_array_remove(feed->tracks, track);
  return NULL;
}

/* The flow's own sources come before those of its sub-flows, and a unit's imports never count. */
static void choose_clock(LtnFeed *feed, const LtnClosure *closure) {
  const LtnGraph *graph = closure->graph;
  for (int inner = FALSE; inner <= TRUE; inner++) {
    for (guint i = 0; !feed->info.clock && i < graph->vertices->len; i++) {
      const LtnVertex *vertex = ltn_graph_vertex(graph, i);
      const char *id = vertex->node->id;
      if (!ltn_vertex_is(vertex, LTN_UNIT_SOURCE) || (graph->clock && graph->clock != vertex) ||
          (strchr(id, '/') != NULL) != inner || strchr(id, '~'))
        continue;
      Track *track = find_track(feed, vertex)
                         ?: inner ? NULL
                                  : try_unread_clip(feed, closure, vertex);
      if (track && ltn_source_info(track->source)->moving)
        set_clock(&feed->info, track);
    }
  }
}

static const char *named_clock(const LtnClosure *closure) {
  return closure->graph->clock ? closure->graph->clock->node->id : NULL;
}

LtnFeed *ltn_feed_new(const LtnClosure *closure, const GPtrArray *ends, gboolean optional,
                      const LtnMediaContext *context, GError **error) {
  LtnRatio rate = closure->graph->rate;
  g_autoptr(LtnFeed) feed = g_new0(LtnFeed, 1);
  feed->info = (LtnFeedInfo){.rate = rate, .tick = {rate.den, rate.num}, g_ptr_array_new()};
  feed->tracks = g_ptr_array_new_with_free_func(free_track);
  feed->keys = ltn_keys_new(closure->graph);
  feed->named_clock = g_strdup(named_clock(closure));
  feed->flow_rate = rate;
  feed->flow_size = closure->graph->size;
  feed->context = *context;
  feed->context.patient |= optional;
  g_autoptr(GPtrArray) sources = needed_sources(closure->graph, ends, FALSE);
  for (guint i = 0; i < sources->len; i++) {
    gboolean left_out = optional && ltn_closure_lacks_path(closure, sources->pdata[i]);
    if (!left_out && !open_track(feed, closure, sources->pdata[i], error))
      return NULL;
  }
  choose_clock(feed, closure);
  g_autoptr(GPtrArray) sounds = needed_sources(closure->graph, ends, TRUE);
  feed->ears = ltn_ears_new(sounds, feed->info.clock, error);
  return feed->ears ? g_steal_pointer(&feed) : NULL;
}

void ltn_feed_free(LtnFeed *feed) {
  g_clear_pointer(&feed->ears, ltn_ears_free);
  g_ptr_array_unref(feed->info.sources);
  g_ptr_array_unref(feed->tracks);
  ltn_keys_free(feed->keys);
  g_free(feed->named_clock);
  g_free(feed);
}

const LtnFeedInfo *ltn_feed_info(const LtnFeed *feed) {
  return &feed->info;
}

gboolean ltn_feed_serves(const LtnFeed *feed, const LtnClosure *closure, const GPtrArray *ends) {
  g_autoptr(GPtrArray) sources = needed_sources(closure->graph, ends, FALSE);
  LtnRatio rate = closure->graph->rate;
  if (sources->len != feed->tracks->len || rate.num != feed->flow_rate.num ||
      rate.den != feed->flow_rate.den)
    return FALSE;
  if (feed->info.has_camera && !ltn_size_equal(closure->graph->size, feed->flow_size))
    return FALSE;
  /* Saving writes the clock down, which changes nothing. */
  if (g_strcmp0(named_clock(closure), feed->named_clock) != 0 &&
      g_strcmp0(named_clock(closure) ?: "", feed->info.clock_id) != 0)
    return FALSE;
  for (guint i = 0; i < sources->len; i++) {
    const LtnVertex *vertex = sources->pdata[i];
    const Track *track = feed->tracks->pdata[i];
    if (!g_str_equal(track->id, vertex->node->id) ||
        g_strcmp0(track->path, ltn_closure_path(closure, vertex)) != 0 ||
        !ltn_settings_equal(&track->settings, &vertex->settings))
      return FALSE;
  }
  g_autoptr(GPtrArray) sounds = needed_sources(closure->graph, ends, TRUE);
  return ltn_ears_serve(feed->ears, sounds);
}

gboolean ltn_feed_moves(const LtnFeed *feed, const LtnVertex *source) {
  const Track *track = find_track(feed, source);
  return track && (ltn_source_info(track->source)->moving ||
                   (ltn_settings_is(&track->settings, "end", "clear") &&
                    ltn_settings_number(&track->settings, "start") > 0));
}

void ltn_feed_add_formats(const LtnFeed *feed, GArray *formats) {
  ltn_parcels_append(formats, ltn_ears_parcels(feed->ears));
  for (guint i = 0; i < feed->tracks->len; i++) {
    const Track *track = feed->tracks->pdata[i];
    LtnParcel *parcel = ltn_parcels_add(formats, track->id);
    parcel->format = ltn_source_info(track->source)->format;
    parcel->still = !ltn_source_info(track->source)->moving;
  }
}

void ltn_feed_add_offline(const LtnFeed *feed, LtnProblems *notes) {
  for (guint i = 0; i < feed->tracks->len; i++) {
    const Track *track = feed->tracks->pdata[i];
    const char *trouble = is_camera(track) ? ltn_camera_trouble(track->source) : NULL;
    if (trouble)
      g_ptr_array_add(
          notes, ltn_error_new(LTN_ERROR_DEVICE, (LtnPlace){.node = track->id}, "%s", trouble));
  }
}

/* Rounded timestamps would make a loop drift, so an even rate counts where it agrees with them. */
static double length_up_to(LtnStamp last, LtnRatio rate) {
  last.ticks += MAX(last.duration, 1);
  double stamped = ltn_stamp_seconds(&last), even = (double)(last.index + 1) * rate.den / rate.num;
  return fabs(stamped - even) < 3 * LTN_FEED_TOLERANCE ? even : stamped;
}

static gboolean step_track(Track *track, GError **error) {
  g_clear_pointer(&track->current, ltn_frame_unref);
  track->current = g_steal_pointer(&track->next);
  track->current_stamp = track->next_stamp;
  if (!ltn_source_read(track->source, &track->next, &track->next_stamp, error))
    return FALSE;
  if (track->current && !track->next)
    track->length = length_up_to(track->current_stamp, ltn_source_info(track->source)->rate);
  return TRUE;
}

static gboolean start_track(Track *track, GError **error) {
  if (track->current && !ltn_source_seek(track->source, 0, error))
    return FALSE;
  g_clear_pointer(&track->next, ltn_frame_unref);
  if (!step_track(track, error))
    return FALSE;
  if (!track->next)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_IN_FILE(track->path), "it has no frames");
  return step_track(track, error);
}

/* Makes the frame that shows at @time, in the track's own seconds, the current one. */
static gboolean move_track(Track *track, double time, GError **error) {
  gboolean behind = track->current && track->current_stamp.index > 0 &&
                    time < ltn_stamp_seconds(&track->current_stamp);
  if ((!track->current || behind) && !start_track(track, error))
    return FALSE;
  while (track->next && ltn_stamp_seconds(&track->next_stamp) <= time)
    if (!step_track(track, error))
      return FALSE;
  return TRUE;
}

/* Its frames pair with the clock's by index. Reading one ahead, as for a file, would wait for a
 * frame that the program pushes only after it has pulled this one. */
static gboolean keep_step(Track *track, gint64 index, LtnFrame **frame, GError **error) {
  while (!track->current || track->current_stamp.index < index) {
    if (!ltn_source_read(track->source, &track->next, &track->next_stamp, error))
      return FALSE;
    if (!track->next)
      break;
    g_clear_pointer(&track->current, ltn_frame_unref);
    track->current = g_steal_pointer(&track->next);
    track->current_stamp = track->next_stamp;
  }
  gboolean outside = track->current_stamp.index < index;
  *frame = outside && ltn_settings_is(&track->settings, "end", "clear") ? NULL : track->current;
  return TRUE;
}

static gboolean follow_clock(Track *track, const LtnStamp *now, LtnFrame **frame, GError **error) {
  if (ltn_path_is_memory(track->path))
    return keep_step(track, now->index, frame, error);
  if (is_camera(track))
    return (*frame = ltn_camera_newest(track->source, error)) != NULL;
  double time =
      ltn_stamp_seconds(now) - ltn_settings_number(&track->settings, "start") + LTN_FEED_TOLERANCE;
  gboolean moving = ltn_source_info(track->source)->moving;
  gboolean loops = moving && ltn_settings_is(&track->settings, "end", "loop");
  if (!(loops && track->length > 0) && !move_track(track, time, error))
    return FALSE;
  if (loops && track->length > 0 && !move_track(track, fmod(time, track->length), error))
    return FALSE;
  gboolean outside = time < 0 || (moving && track->length > 0 && time >= track->length);
  *frame = outside && ltn_settings_is(&track->settings, "end", "clear") ? NULL : track->current;
  return TRUE;
}

static Track *clock_track(const LtnFeed *feed) {
  for (guint i = 0; i < feed->tracks->len; i++)
    if (((Track *)feed->tracks->pdata[i])->source == feed->info.clock)
      return feed->tracks->pdata[i];
  return NULL;
}

static gboolean tick(LtnFeed *feed, gboolean *ended, GError **error) {
  Track *clock = clock_track(feed);
  LtnStamp stamp = {feed->next_index, feed->next_index, 1, feed->info.tick};
  LtnFrame *frame = NULL;
  if (clock && !ltn_source_read(clock->source, &frame, &stamp, error))
    return FALSE;
  *ended = clock && !frame;
  if (*ended)
    return TRUE;
  if (clock) {
    g_clear_pointer(&clock->current, ltn_frame_unref);
    clock->current = frame;
  }
  feed->delta = feed->has_stamp ? ltn_stamp_seconds(&stamp) - ltn_stamp_seconds(&feed->stamp) : 0;
  feed->stamp = stamp;
  feed->has_stamp = TRUE;
  feed->next_index = stamp.index + 1;
  return TRUE;
}

void ltn_feed_keep_pace(LtnFeed *feed, gint64 last) {
  feed->paced = !feed->info.clock_is_camera;
  feed->last_index = last;
}

/* How long ago the moment was that comes @ticks after the current stamp. */
static GTimeSpan time_since(const LtnFeed *feed, gint64 ticks) {
  LtnStamp moment = {.ticks = feed->stamp.ticks + ticks, .tick = feed->stamp.tick};
  return g_get_monotonic_time() - feed->epoch -
         llround(ltn_stamp_seconds(&moment) * G_TIME_SPAN_SECOND);
}

static gboolean is_over(const LtnFeed *feed) {
  return feed->stamp.index != feed->last_index &&
         time_since(feed, MAX(feed->stamp.duration, 1)) > 0;
}

/* Time starts with the second frame, since shaders are compiled for the first. It starts anew if
 * skipping does not catch up, as when the clock itself is slow. */
static gboolean tick_in_time(LtnFeed *feed, gboolean *ended, GError **error) {
  gboolean starting = feed->paced_frames++ < 2;
  gint64 give_up = g_get_monotonic_time() + STRETCH;
  double delta = 0;
  do {
    if (!tick(feed, ended, error))
      return FALSE;
    delta += feed->delta;
  } while (!*ended && !starting && is_over(feed) && g_get_monotonic_time() < give_up);
  feed->delta = delta;
  if (starting || is_over(feed))
    feed->epoch += time_since(feed, 0);
  for (GTimeSpan wait; (wait = -time_since(feed, 0)) > 0; g_usleep(MIN(wait, STRETCH)))
    if (!ltn_check_cancelled(feed->context.cancellable, error))
      return FALSE;
  return TRUE;
}

/* The frame before is read too, so that TIMEDELTA is what it would be in a whole run. */
gboolean ltn_feed_seek(LtnFeed *feed, gint64 index, GError **error) {
  gboolean ended = FALSE;
  if (index == feed->next_index)
    return TRUE;
  feed->next_index = MAX(index - 1, 0);
  feed->has_stamp = FALSE;
  if (feed->info.clock && !ltn_source_seek(feed->info.clock, feed->next_index, error))
    return FALSE;
  return index == 0 || tick(feed, &ended, error);
}

static LtnRequest *new_submit(const LtnFeed *feed) {
  LtnRequest *request = ltn_request_new(LTN_REQUEST_SUBMIT);
  request->index = feed->stamp.index;
  request->time = ltn_stamp_seconds(&feed->stamp);
  request->delta = feed->delta;
  ltn_parcels_append(request->inputs, ltn_ears_parcels(feed->ears));
  ltn_keys_add_values(feed->keys, request->time, request->values);
  return request;
}

static void add_input(LtnRequest *request, const Track *track) {
  ltn_parcels_add(request->inputs, track->id)->frame =
      track->given ? ltn_frame_ref(track->given) : NULL;
}

gboolean ltn_feed_next(LtnFeed *feed, LtnRequest **request, LtnStamp *stamp, GError **error) {
  gboolean ended = FALSE;
  *request = NULL;
  if (!(feed->paced ? tick_in_time : tick)(feed, &ended, error))
    return FALSE;
  if (ended)
    return TRUE;
  if (!ltn_ears_listen(feed->ears, ltn_stamp_seconds(&feed->stamp), error))
    return FALSE;
  g_autoptr(LtnRequest) submit = new_submit(feed);
  for (guint i = 0; i < feed->tracks->len; i++) {
    Track *track = feed->tracks->pdata[i];
    LtnFrame *frame = track->current;
    if (track->source != feed->info.clock && !follow_clock(track, &feed->stamp, &frame, error))
      return FALSE;
    if (frame == track->given)
      continue;
    g_clear_pointer(&track->given, ltn_frame_unref);
    track->given = frame ? ltn_frame_ref(frame) : NULL;
    add_input(submit, track);
  }
  if (feed->context.memory)
    feed->context.memory->submit(feed->context.memory, submit->index, submit->values);
  *request = g_steal_pointer(&submit);
  *stamp = feed->stamp;
  return TRUE;
}

LtnRequest *ltn_feed_again(const LtnFeed *feed) {
  LtnRequest *request = new_submit(feed);
  for (guint i = 0; i < feed->tracks->len; i++)
    add_input(request, feed->tracks->pdata[i]);
  return request;
}
