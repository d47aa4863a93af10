/* The unconfined side of a job's worker, which believes nothing that the worker says. */
#include "ltn-job-shift.h"

#include "ltn-dial.h"
#include "ltn-job-worker.h"
#include "ltn-limits.h"
#include "ltn-needs.h"

#include <errno.h>

enum {
  TELL_MICROSECONDS = 100000,
};

struct LtnShift {
  LtnHost *host;
  const LtnStore *store;
  const char *id;
  LtnJobOrder *order;
  LtnReport *progress;
  gint64 told;

  LtnConnection *worker;
  guint device;
  gboolean has_common_files;

  /* Of the task at hand. */
  LtnTicket *ticket;
  GCancellable *stop;
  LtnBeat beat;
  gint64 deadline;
  char *node; /* The one that was seen being drawn since that beat. */
};

static gint64 count_ended_frames(const LtnStore *store, const char *id, const LtnJobOrder *order) {
  gint64 frames = 0;
  for (int task = 1; task <= (int)order->tasks->len; task++) {
    g_autoptr(LtnResult) result = ltn_store_result(store, id, (LtnMark){task}, NULL);
    frames += result ? result->frames : 0;
  }
  return frames;
}

LtnShift *ltn_shift_new(LtnHost *host, const LtnStore *store, const char *id, LtnJobOrder *order) {
  LtnShift shift = {host, store, id, order, ltn_report_new()};
  g_strlcpy(shift.progress->job, id, sizeof shift.progress->job);
  shift.progress->frames = count_ended_frames(store, id, order);
  ltn_store_discard(store, id);
  return g_memdup2(&shift, sizeof shift);
}

void ltn_shift_rest(LtnShift *shift) {
  if (shift->worker)
    g_subprocess_force_exit(shift->worker->process);
  g_clear_pointer(&shift->worker, ltn_connection_free);
  ltn_store_discard(shift->store, shift->id);
  shift->has_common_files = FALSE;
}

void ltn_shift_free(LtnShift *shift) {
  ltn_shift_rest(shift);
  ltn_report_free(shift->progress);
  g_free(shift->node);
  g_free(shift);
}

static void tell(LtnShift *shift, int task, int place, gint64 drawn, gint64 expected) {
  LtnReport *progress = shift->progress;
  progress->current = task;
  progress->place = place;
  progress->drawn = drawn;
  progress->expected = expected;
  shift->told = g_get_monotonic_time();
  ltn_store_tell(shift->store, progress);
}

void ltn_shift_count(LtnShift *shift, gint64 frames) {
  shift->progress->frames += frames;
  tell(shift, 0, 0, 0, 0);
}

static void tell_place(guint place, gpointer data) {
  LtnShift *shift = data;
  tell(shift, shift->progress->current, (int)place, 0, 0);
}

static gboolean wait_in_line(LtnShift *shift, int task, GError **error) {
  const LtnJobOrder *order = shift->order;
  LtnWork work = {LTN_WORK_JOB, shift->store->user, order->memory};
  shift->progress->current = task;
  shift->ticket =
      ltn_host_admit(shift->host, work, order->device, tell_place, shift, shift->stop, error);
  if (shift->ticket)
    tell(shift, task, 0, 0, 0);
  return shift->ticket != NULL;
}

static gboolean make_folder(const LtnShift *shift, const char *name, GError **error) {
  g_autofree char *folder = ltn_store_job_path(shift->store, shift->id, name);
  return g_mkdir_with_parents(folder, 0700) == 0 || ltn_store_fail_to_write(error);
}

static gboolean lay_out(const LtnShift *shift, int task, GError **error) {
  const GPtrArray *files = ltn_job_order_files(shift->order, task);
  for (guint i = 0; i < files->len; i++) {
    const LtnJobFile *file = files->pdata[i];
    g_autofree char *folder = ltn_job_order_input_path(file->source, "");
    g_autofree char *name = ltn_job_order_input_path(file->source, file->name);
    g_autofree char *link = ltn_store_job_path(shift->store, shift->id, name);
    g_autofree char *target = ltn_store_file_path(shift->store, file->digest);
    if (!make_folder(shift, folder, error))
      return FALSE;
    if (symlink(target, link) != 0 && errno != EEXIST)
      return ltn_store_fail_to_write(error);
  }
  return TRUE;
}

static gboolean start_worker(LtnShift *shift, GError **error) {
  g_autofree char *folder = ltn_store_job_path(shift->store, shift->id, NULL);
  g_autofree char *files = ltn_store_file_path(shift->store, NULL);
  shift->device = ltn_ticket_device(shift->ticket);
  LtnWorkerJob job = {folder, files, shift->store->quota};
  if (!make_folder(shift, LTN_JOB_INPUTS, error) || !make_folder(shift, LTN_JOB_WORK, error) ||
      !(shift->worker =
            ltn_host_start_worker(shift->host, shift->ticket, shift->store->user, &job, error)))
    return FALSE;
  g_autoptr(JsonNode) message = ltn_message_new("order");
  json_object_set_member(ltn_json_object(message), "order", ltn_job_order_to_json(shift->order));
  ltn_channel_set_deadline(shift->worker->channel, LTN_MAX_COMPILE_SECONDS, "it did not start");
  /* If this fails, so does what comes next, which finds out why. */
  ltn_channel_send(shift->worker->channel, message, NULL, NULL);
  return TRUE;
}

static gboolean prepare(LtnShift *shift, int task, GError **error) {
  if (shift->worker && shift->device != ltn_ticket_device(shift->ticket))
    ltn_shift_rest(shift);
  if ((!shift->worker && !start_worker(shift, error)) ||
      (!shift->has_common_files && !lay_out(shift, 0, error)))
    return FALSE;
  shift->has_common_files = TRUE;
  return lay_out(shift, task, error);
}

static double patience(const LtnShift *shift) {
  double frame = shift->host->options.frame_timeout;
  if (shift->beat.compiling)
    return frame + LTN_MAX_COMPILE_SECONDS;
  return shift->beat.drawing ? frame : LTN_MAX_JOB_SILENCE_SECONDS;
}

static void wind_watchdog(LtnShift *shift) {
  shift->deadline = g_get_monotonic_time() + (gint64)(patience(shift) * G_USEC_PER_SEC);
  ltn_channel_set_deadline(shift->worker->channel, patience(shift), "the worker took too long");
}

static gboolean hear_beat(LtnShift *shift, JsonNode *message, GError **error) {
  LtnChannel *channel = shift->worker->channel;
  shift->beat = (LtnBeat){0};
  g_clear_pointer(&shift->node, g_free);
  if (!ltn_fields_read(ltn_beat_fields, message, &shift->beat, error))
    return FALSE;
  if (g_get_monotonic_time() - shift->told > TELL_MICROSECONDS)
    tell(shift, shift->progress->current, 0, shift->beat.frames, shift->beat.total);
  if (!shift->beat.waits)
    return TRUE;
  ltn_channel_set_deadline(channel, 0, NULL);
  ltn_ticket_pace(shift->ticket, shift->stop);
  wind_watchdog(shift);
  g_autoptr(JsonNode) go = ltn_message_new("go");
  return ltn_channel_send(channel, go, NULL, error);
}

static LtnResult *converse(LtnShift *shift, int task, GError **error) {
  LtnChannel *channel = shift->worker->channel;
  g_autoptr(LtnJobWords) words = ltn_job_words_new("");
  words->task = task;
  g_autoptr(JsonNode) request = ltn_job_words_to_json("task", words);
  shift->beat = (LtnBeat){.compiling = TRUE};
  wind_watchdog(shift);
  ltn_channel_send(channel, request, NULL, NULL);
  for (;;) {
    g_autoptr(JsonNode) message = ltn_channel_receive(channel, NULL, error);
    if (message && ltn_message_is(message, "result"))
      return ltn_result_from_json(message, error);
    if (message && ltn_message_is(message, "busy")) {
      g_free(shift->node);
      shift->node = g_strdup(ltn_json_string(ltn_json_member(message, "node")));
      continue;
    }
    if (!message || !hear_beat(shift, message, error))
      return NULL;
    wind_watchdog(shift);
  }
}

/* Puts the true cause in place of that of a broken channel. TRUE if another try may help. */
static gboolean explain(LtnShift *shift, GError **error) {
  if ((*error)->code != LTN_ERROR_IO || g_cancellable_is_cancelled(shift->stop))
    return FALSE;
  g_clear_error(error);
  char seconds[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(seconds, sizeof seconds, "%g", patience(shift));
  if (g_get_monotonic_time() < shift->deadline) {
    g_autofree char *words = ltn_connection_last_words(shift->worker);
    ltn_set_error(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "the worker died each of %d times%s%s",
                  LTN_MAX_JOB_TRIES, words ? ": " : "", words ?: "");
    return TRUE;
  }
  const char *what = shift->beat.compiling ? "compiling the shaders took"
                     : shift->beat.drawing ? "a frame took"
                                           : "decoding or encoding made no progress for";
  return ltn_fail(error, LTN_ERROR_LIMIT, (LtnPlace){.node = shift->node},
                  "%s more than %s s, so the server stopped the job%s", what, seconds,
                  shift->beat.drawing ? "; its owner sets that limit with --frame-timeout" : "");
}

static LtnResult *try_task(LtnShift *shift, int task, GError **error) {
  for (int tries = 1; prepare(shift, task, error); tries++) {
    ltn_channel_follow(shift->worker->channel, shift->stop);
    g_autoptr(GError) fault = NULL;
    LtnResult *result = converse(shift, task, &fault);
    ltn_channel_set_deadline(shift->worker->channel, 0, NULL);
    ltn_channel_follow(shift->worker->channel, NULL);
    if (result)
      return result;
    if (!explain(shift, &fault) || tries == LTN_MAX_JOB_TRIES) {
      g_propagate_error(error, g_steal_pointer(&fault));
      break;
    }
    ltn_shift_rest(shift);
  }
  return NULL;
}

/* A worker meets the quota as a limit on the size of its files. */
static void name_quota(const LtnShift *shift, LtnProblems *problems) {
  g_autofree char *quota = ltn_memory_to_string(shift->store->quota);
  for (guint i = 0; i < problems->len; i++) {
    if (!g_str_has_suffix(((GError *)problems->pdata[i])->message, g_strerror(EFBIG)))
      continue;
    g_autoptr(GError) old = problems->pdata[i];
    problems->pdata[i] = ltn_error_new(LTN_ERROR_LIMIT, ltn_error_place(old),
                                       "it is larger than your quota of %s on the server", quota);
  }
}

LtnResult *ltn_shift_do(LtnShift *shift, int task, GCancellable *stop, gboolean *dooms) {
  g_autoptr(GError) error = NULL;
  shift->stop = stop;
  g_autoptr(LtnResult) result =
      wait_in_line(shift, task, &error) ? try_task(shift, task, &error) : NULL;
  *dooms = error && error->code == LTN_ERROR_LIMIT;
  if (!result || g_cancellable_is_cancelled(stop))
    ltn_shift_rest(shift);
  result = result ?: ltn_result_new();
  ltn_problems_take(result->problems, &error);
  name_quota(shift, result->problems);
  g_free(result->renderer);
  result->renderer = g_strdup(ltn_offer_device(shift->host->offer, shift->device)->renderer);
  g_clear_pointer(&shift->ticket, ltn_ticket_free);
  return g_cancellable_is_cancelled(stop) ? NULL : g_steal_pointer(&result);
}
