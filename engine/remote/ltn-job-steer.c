/* A thread for each server, around one board. */
#include "ltn-job-steer.h"

#include "ltn-job-board.h"
#include "ltn-job-link.h"
#include "ltn-limits.h"

enum {
  /* A server is asked more seldom as a job goes on. */
  SHORTEST_PAUSE = 25000,
  LONGEST_PAUSE = G_USEC_PER_SEC / 2,
  PAUSE_SHARE = 50,
  RETRY_PAUSE = G_USEC_PER_SEC / 4,
  /* What several servers get at the end, to hear that they may stop. One of them may be stalled. */
  FAREWELL_MICROSECONDS = 2 * G_USEC_PER_SEC,
};

typedef struct Steering Steering;

typedef struct {
  Steering *steering;
  guint index;
  LtnAddress *address;
  char *job;
  GThread *thread;
  LtnJobLink link;
  gboolean may_submit, has_job;
  GArray *queue; /* As the server has it, with all its files; or NULL. */
  LtnDelivery *delivery;
  gint64 heard; /* When it last answered, or 0. */

  /* Under the lock. */
  guint settled; /* The number of tasks in that queue. */
  gint64 frames, expected;
  int place;
  GError *error; /* Why it was given up. */
  gboolean is_connected;
} Lane;

struct Steering {
  LtnJobRecord *record;
  const LtnJobWatch *watch;
  const char *pieces;
  LtnJobStats *stats; /* NULL while the job is handed over. */
  LtnProblems *problems;
  Lane *lanes;
  guint count;
  gint64 started;
  GCancellable *abandon;

  GMutex lock;
  GCond changed;
  LtnJobBoard *board;
  guint lanes_left;
  gboolean is_over, is_whole;
  gint64 uploaded, to_upload;
  GHashTable *said;
};

#define LOCK(steering)                                                                             \
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(steering)->lock)

/* What follows, up to the lanes' own steps, is called with the lock. */

static void show(const Steering *steering, LtnJobStep step, gint64 done, gint64 total) {
  if (steering->watch->progress && !steering->is_over)
    steering->watch->progress(step, done, total, steering->watch->data);
}

/* Takes @message. */
static void say_once(Steering *steering, char *message) {
  if (g_hash_table_add(steering->said, message) && steering->watch->warn)
    steering->watch->warn(message, steering->watch->data);
}

static void show_rendering(const Steering *steering) {
  const LtnJobOrder *order = steering->record->order;
  gint64 frames = 0, total = order->total;
  int place = 0;
  for (const Lane *lane = steering->lanes; lane < steering->lanes + steering->count; lane++) {
    frames += lane->frames;
    total = order->tasks->len == 1 ? MAX(total, lane->expected) : total;
    place = lane->place && (!place || lane->place < place) ? lane->place : place;
  }
  if (place && frames == 0)
    show(steering, LTN_JOB_STEP_WAIT, place, -1);
  else if (ltn_job_board_count_unrendered(steering->board) > 0)
    show(steering, LTN_JOB_STEP_RENDER, total > 0 ? MIN(frames, total) : frames, total ?: -1);
}

static void end(Steering *steering) {
  steering->is_over = TRUE;
  g_cond_broadcast(&steering->changed);
}

static gboolean is_handed_over(const Steering *steering) {
  g_autofree guint *held = g_new0(guint, steering->count);
  for (int task = 1; task <= (int)steering->record->tasks->len; task++) {
    int holder = ltn_job_board_holder(steering->board, task);
    if (holder < 0 || ++held[holder] > steering->lanes[holder].settled)
      return FALSE;
  }
  return TRUE;
}

static void check_finished(Steering *steering) {
  int hopeless = ltn_job_board_hopeless(steering->board);
  if (steering->is_over)
    return;
  if (hopeless)
    g_ptr_array_add(steering->problems,
                    ltn_error_new(LTN_ERROR_IO, LTN_NOWHERE,
                                  "each server that began chunk %d was lost", hopeless));
  steering->is_whole =
      steering->stats ? ltn_job_board_count_open(steering->board) == 0 : is_handed_over(steering);
  if (hopeless || steering->is_whole)
    end(steering);
}

static GError *translate(const Lane *lane, int task, const GError *error, const char *renderer) {
  const LtnJobRecord *record = lane->steering->record;
  const char *input = g_array_index(record->order->tasks, LtnJobTask, task - 1).input;
  LtnPlace place = ltn_error_place(error);
  g_autofree char *file = place.file ? ltn_job_record_translate(record, task, place.file) : NULL;
  g_autofree char *cause = ltn_job_record_translate(record, task, ltn_error_cause(error));
  place.file = file ?: input;
  return ltn_error_new(error->code, place, "%s (on %s, %s)", cause, lane->address->name,
                       renderer ?: "?");
}

/* A fault of the flow or the input would be the same on any server. */
static void settle_failure(Lane *lane, int task, const LtnResult *result) {
  Steering *steering = lane->steering;
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  for (guint i = 0; i < result->problems->len; i++)
    g_ptr_array_add(problems, translate(lane, task, result->problems->pdata[i], result->renderer));
  const GError *first = problems->pdata[0];
  if (!ltn_job_board_fail(steering->board, task, first->code == LTN_ERROR_INVALID)) {
    say_once(steering, g_strdup_printf("%s; trying another server", first->message));
    return;
  }
  ltn_problems_extend(steering->problems, problems);
  g_array_index(steering->stats->outcomes, LtnJobOutcome, task - 1).error =
      g_strdup(first->message);
  const GError *theirs = result->problems->pdata[0];
  LtnPlace place = ltn_error_place(theirs);
  gboolean is_in_flow = place.line > 0 && !g_str_has_prefix(place.file ?: "", LTN_JOB_INPUTS "/");
  if (!steering->record->batch || (is_in_flow && theirs->code == LTN_ERROR_INVALID))
    end(steering);
}

static void settle_success(Lane *lane, int task, const LtnResult *result) {
  Steering *steering = lane->steering;
  LtnRenderStats *stats = &steering->stats->render;
  ltn_job_board_succeed(steering->board, task);
  g_array_index(steering->stats->outcomes, LtnJobOutcome, task - 1) =
      (LtnJobOutcome){TRUE, result->frames};
  g_array_index(steering->stats->shares, LtnJobShare, lane->index).frames += result->frames;
  stats->frames += result->frames;
  stats->passes = MAX(stats->passes, (guint)result->passes);
  stats->backend = stats->backend ?: g_strdup(result->backend);
  stats->renderer = stats->renderer ?: g_strdup(result->renderer);
  for (char **warning = result->warnings; warning && *warning; warning++)
    say_once(steering, ltn_job_record_translate(steering->record, task, *warning));
}

/* The lanes' own steps. */

static void note_moved(gint64 bytes, gpointer data) {
  Lane *lane = data;
  Steering *steering = lane->steering;
  LOCK(steering);
  lane->heard = g_get_monotonic_time();
  gint64 total = 0, come = lane->queue ? ltn_delivery_progress(lane->delivery, &total) : 0;
  if (!lane->queue)
    show(steering, LTN_JOB_STEP_UPLOAD, steering->uploaded += bytes, steering->to_upload);
  else if (ltn_job_board_count_unrendered(steering->board) == 0)
    show(steering, LTN_JOB_STEP_DOWNLOAD, come, total);
}

static gboolean upload(Lane *lane, const GArray *missing, GError **error) {
  g_mutex_lock(&lane->steering->lock);
  for (guint i = 0; i < missing->len; i++)
    lane->steering->to_upload +=
        g_array_index(missing, LtnSpan, i).size - g_array_index(missing, LtnSpan, i).offset;
  g_mutex_unlock(&lane->steering->lock);
  return ltn_job_link_upload(&lane->link, lane->steering->record, missing, error);
}

static gboolean set_queue(Lane *lane, GArray *queue, GError **error) {
  g_clear_pointer(&lane->queue, g_array_unref);
  if (lane->may_submit && !lane->has_job &&
      !ltn_job_link_submit(&lane->link, lane->steering->record->order, error))
    return FALSE;
  lane->has_job = TRUE;
  for (int round = 0; round < LTN_MAX_JOB_TRIES; round++) {
    g_autoptr(GArray) missing = ltn_job_link_queue(&lane->link, queue, error);
    if (!missing || (missing->len > 0 && !upload(lane, missing, error)))
      return FALSE;
    if (missing->len == 0) {
      lane->queue = g_array_ref(queue);
      return TRUE;
    }
  }
  return ltn_protocol_fault(error, "asking for the same files again and again");
}

static gboolean is_same(const GArray *a, const GArray *b) {
  return a && a->len == b->len &&
         (a->len == 0 || memcmp(a->data, b->data, a->len * sizeof(LtnMark)) == 0);
}

static gboolean direct(Lane *lane, GError **error) {
  Steering *steering = lane->steering;
  g_mutex_lock(&steering->lock);
  g_autoptr(GArray) queue = ltn_job_board_queue(
      steering->board, lane->index, steering->stats && lane->heard, g_get_monotonic_time());
  g_mutex_unlock(&steering->lock);
  if ((lane->has_job || queue->len > 0) && !is_same(lane->queue, queue) &&
      !set_queue(lane, queue, error))
    return FALSE;
  LOCK(steering);
  lane->settled = queue->len;
  check_finished(steering);
  return TRUE;
}

static gboolean hear(Lane *lane, GError **error) {
  Steering *steering = lane->steering;
  g_autoptr(LtnReport) report = ltn_job_link_status(&lane->link, error);
  if (!report)
    return FALSE;
  if (report->canceled)
    return ltn_fail(error, LTN_ERROR_CANCELLED, LTN_NOWHERE, "the job was canceled");
  /* Another client has steered it meanwhile. */
  if (!is_same(lane->queue, report->queue))
    g_array_set_size(lane->queue, 0);
  LOCK(steering);
  ltn_job_board_hear(steering->board, lane->index, report, g_get_monotonic_time());
  lane->frames = report->frames + report->drawn;
  lane->expected = report->expected;
  lane->place = report->place;
  show_rendering(steering);
  return TRUE;
}

static gboolean fetch(Lane *lane, int task, GError **error) {
  Steering *steering = lane->steering;
  g_autofree char *piece =
      steering->pieces ? g_strdup_printf("%s/%d", steering->pieces, task) : NULL;
  if (lane->delivery && ltn_delivery_task(lane->delivery) != task)
    g_clear_pointer(&lane->delivery, ltn_delivery_free);
  lane->delivery = lane->delivery ?: ltn_delivery_new(steering->record, task, piece);
  g_autoptr(LtnResult) result = ltn_job_link_get(&lane->link, lane->delivery, error);
  if (!result)
    return FALSE;
  g_clear_pointer(&lane->delivery, ltn_delivery_free);
  LOCK(steering);
  if (steering->is_over)
    return TRUE;
  if (result->problems->len > 0)
    settle_failure(lane, task, result);
  else
    settle_success(lane, task, result);
  check_finished(steering);
  return TRUE;
}

/* It stops in time for the server to get more work. */
static gboolean fetch_some(Lane *lane, gboolean *any, GError **error) {
  Steering *steering = lane->steering;
  for (gint64 until = g_get_monotonic_time() + LONGEST_PAUSE; g_get_monotonic_time() < until;) {
    g_mutex_lock(&steering->lock);
    int task = steering->is_over ? 0 : ltn_job_board_take(steering->board, lane->index);
    g_mutex_unlock(&steering->lock);
    if (!task)
      break;
    if (!fetch(lane, task, error))
      return FALSE;
    *any = TRUE;
  }
  return TRUE;
}

/* FALSE once there is no more to do. */
static gboolean rest(Steering *steering, gint64 microseconds) {
  LOCK(steering);
  if (!steering->is_over && microseconds > 0)
    g_cond_wait_until(&steering->changed, &steering->lock, g_get_monotonic_time() + microseconds);
  return !steering->is_over;
}

static void bid_farewell(const Lane *lane) {
  const Steering *steering = lane->steering;
  g_autoptr(GArray) nothing = ltn_list_new(LtnMark);
  if (!steering->stats || !lane->has_job ||
      g_cancellable_is_cancelled(steering->watch->cancellable))
    return;
  if (steering->is_whole && steering->problems->len == 0)
    ltn_job_link_say(&lane->link, "fetched", NULL);
  else if (steering->problems->len > 0 && !steering->is_whole) {
    G_GNUC_UNUSED g_autoptr(GArray) missing = ltn_job_link_queue(&lane->link, nothing, NULL);
  }
}

static gboolean attend(Lane *lane, GError **error) {
  Steering *steering = lane->steering;
  for (gint64 pause = 0; rest(steering, pause);) {
    gboolean busy = FALSE;
    if (!direct(lane, error) || (steering->stats && lane->has_job &&
                                 !(hear(lane, error) && fetch_some(lane, &busy, error))))
      return FALSE;
    lane->heard = g_get_monotonic_time();
    pause = busy ? 0
                 : CLAMP((lane->heard - steering->started) / PAUSE_SHARE, SHORTEST_PAUSE,
                         LONGEST_PAUSE);
  }
  bid_farewell(lane);
  return TRUE;
}

static void note_connection(Lane *lane, const LtnOffer *offer) {
  LOCK(lane->steering);
  lane->is_connected = TRUE;
  if (!lane->steering->stats && ltn_offer_device(offer, 0)->software)
    say_once(lane->steering,
             g_strdup_printf("%s has no GPU, and draws on its CPU (%s)", lane->address->name,
                             ltn_offer_device(offer, 0)->renderer));
}

/* Sets *dropped if the link is to blame. */
static gboolean visit(Lane *lane, gboolean *dropped, GError **error) {
  g_autoptr(LtnConnection) connection =
      ltn_job_connect(lane->address, lane->steering->abandon, error);
  if (!connection) {
    *dropped = g_error_matches(*error, LTN_ERROR, LTN_ERROR_IO);
    return FALSE;
  }
  note_connection(lane, connection->offer);
  lane->link = (LtnJobLink){connection->channel, lane->job, note_moved, lane};
  g_clear_pointer(&lane->queue, g_array_unref);
  g_autoptr(GError) fault = NULL;
  if (attend(lane, &fault))
    return TRUE;
  *dropped = g_cancellable_is_cancelled(ltn_channel_broken(connection->channel));
  if (ltn_error_place(fault).file)
    g_propagate_error(error, g_steal_pointer(&fault));
  else
    ltn_set_error(error, fault->domain == LTN_ERROR ? fault->code : LTN_ERROR_INVALID,
                  LTN_IN_FILE(lane->address->name), "%s", ltn_error_cause(fault));
  return FALSE;
}

static void lose(Lane *lane, const GError *error, gboolean again) {
  Steering *steering = lane->steering;
  LOCK(steering);
  if (steering->is_over)
    return;
  ltn_job_board_lose(steering->board, lane->index);
  lane->settled = 0;
  if (again ? lane->is_connected : steering->lanes_left > 1)
    say_once(steering,
             g_strdup_printf("%s; %s", error->message,
                             steering->lanes_left > 1 ? "its work goes to the other servers"
                                                      : "trying again"));
  lane->is_connected = FALSE;
  check_finished(steering);
}

static gpointer run_lane(gpointer data) {
  Lane *lane = data;
  Steering *steering = lane->steering;
  g_autoptr(GError) error = NULL;
  gint64 failing_since = 0;
  for (gboolean again = TRUE; again && rest(steering, error ? RETRY_PAUSE : 0);) {
    gboolean dropped = FALSE;
    g_clear_error(&error);
    if (visit(lane, &dropped, &error))
      break;
    gint64 now = g_get_monotonic_time();
    if (lane->heard > failing_since || (lane->link.job && !failing_since))
      failing_since = now;
    again = dropped && failing_since &&
            now - failing_since < (gint64)LTN_MAX_RETRY_SECONDS * G_USEC_PER_SEC;
    lose(lane, error, again);
  }
  LOCK(steering);
  lane->error = g_steal_pointer(&error);
  lane->is_connected = FALSE;
  steering->lanes_left--;
  g_cond_broadcast(&steering->changed);
  return NULL;
}

static gboolean make_lanes(Steering *steering, GError **error) {
  const LtnJobRecord *record = steering->record;
  for (guint i = 0; i < steering->count; i++) {
    steering->lanes[i] = (Lane){steering, i, ltn_address_new(record->servers[i], error),
                                ltn_job_record_remote_id(record, i), .may_submit = TRUE};
    if (!steering->lanes[i].address)
      return FALSE;
    if (steering->stats)
      g_array_append_val(steering->stats->shares,
                         (LtnJobShare){g_strdup(steering->lanes[i].address->name)});
  }
  for (guint t = 0; t < record->tasks->len; t++) {
    Lane *lane = &steering->lanes[g_array_index(record->tasks, LtnRecordTask, t).server];
    ltn_job_board_deal(steering->board, (int)t + 1, lane->index);
    /* A job that has expired is not done again unasked. */
    lane->may_submit = !steering->stats || !record->handed_over;
  }
  return TRUE;
}

static void interrupt(GCancellable *cancellable, gpointer data) {
  Steering *steering = data;
  g_cancellable_cancel(steering->abandon);
  LOCK(steering);
  end(steering);
}

static gboolean any_connected(const Steering *steering) {
  for (guint i = 0; i < steering->count; i++)
    if (steering->lanes[i].is_connected)
      return TRUE;
  return FALSE;
}

static void run_lanes(Steering *steering) {
  steering->lanes_left = steering->count;
  for (guint i = 0; i < steering->count; i++)
    steering->lanes[i].thread = g_thread_new("lateen-lane", run_lane, &steering->lanes[i]);
  g_mutex_lock(&steering->lock);
  while (!steering->is_over && steering->lanes_left > 0)
    g_cond_wait(&steering->changed, &steering->lock);
  gboolean all_lost = !steering->is_over;
  gint64 patience =
      steering->count > 1 ? FAREWELL_MICROSECONDS : LTN_MAX_NETWORK_SECONDS * G_USEC_PER_SEC;
  gint64 until = g_get_monotonic_time() + patience;
  while (any_connected(steering) && g_cond_wait_until(&steering->changed, &steering->lock, until))
    continue;
  g_mutex_unlock(&steering->lock);
  g_cancellable_cancel(steering->abandon);
  for (guint i = 0; i < steering->count; i++) {
    g_thread_join(steering->lanes[i].thread);
    if (all_lost)
      ltn_problems_take(steering->problems, &steering->lanes[i].error);
  }
}

static void clear_lane(Lane *lane) {
  g_clear_pointer(&lane->address, ltn_address_unref);
  g_clear_pointer(&lane->queue, g_array_unref);
  g_clear_pointer(&lane->delivery, ltn_delivery_free);
  g_clear_error(&lane->error);
  g_free(lane->job);
}

static void note_holders(const Steering *steering) {
  GArray *tasks = steering->record->tasks;
  for (guint t = 0; t < tasks->len; t++)
    if (ltn_job_board_holder(steering->board, (int)t + 1) >= 0)
      g_array_index(tasks, LtnRecordTask, t).server =
          ltn_job_board_holder(steering->board, (int)t + 1);
}

static gboolean steer(LtnJobRecord *record, const char *pieces, const LtnJobWatch *watch,
                      LtnJobStats *stats, LtnProblems *problems) {
  guint count = g_strv_length(record->servers);
  g_autofree Lane *lanes = g_new0(Lane, count);
  g_autoptr(LtnProblems) found = ltn_problems_new();
  g_autoptr(GCancellable) abandon = g_cancellable_new();
  g_autoptr(LtnJobBoard) board = ltn_job_board_new(count, record->tasks->len, record->order->split);
  g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Steering steering = {record,  watch,          pieces,      stats,
                       found,   lanes,          count,       g_get_monotonic_time(),
                       abandon, .board = board, .said = said};
  gulong handler =
      watch->cancellable
          ? g_cancellable_connect(watch->cancellable, G_CALLBACK(interrupt), &steering, NULL)
          : 0;
  g_autoptr(GError) error = NULL;
  if (make_lanes(&steering, &error))
    run_lanes(&steering);
  g_cancellable_disconnect(watch->cancellable, handler);
  if (!error && !steering.is_whole && found->len == 0)
    ltn_check_cancelled(watch->cancellable, &error);
  ltn_problems_take(found, &error);
  note_holders(&steering);
  record->handed_over |= steering.is_whole;
  for (guint i = 0; i < count; i++) {
    record->reached |= lanes[i].has_job;
    clear_lane(&lanes[i]);
  }
  g_cond_clear(&steering.changed);
  g_mutex_clear(&steering.lock);
  ltn_problems_extend(problems, found);
  return found->len == 0;
}

gboolean ltn_job_hand_over(LtnJobRecord *record, const LtnJobWatch *watch, LtnProblems *problems) {
  return steer(record, NULL, watch, NULL, problems);
}

gboolean ltn_job_collect(LtnJobRecord *record, const char *pieces, const LtnJobWatch *watch,
                         LtnJobStats *stats, LtnProblems *problems) {
  return steer(record, pieces, watch, stats, problems);
}
