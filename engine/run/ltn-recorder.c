/* Opens, feeds and finishes the sinks of a preview. */
#include "ltn-recorder.h"

#include "ltn-builtins.h"
#include "ltn-render.h"
#include "ltn-sink.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

typedef struct {
  char *id; /* NULL for a still. */
  char *path;
  LtnSettings settings;
  LtnSink *sink;
  gboolean over; /* It failed or was finished, and waits to be disarmed. */
  LtnStamp next;
} Tape;

struct LtnRecorder {
  LtnWrittenFunc written;
  gpointer data;
  GPtrArray *tapes;
  Tape *still;
};

static Tape *new_tape(const char *id, const char *path, const LtnSettings *settings) {
  Tape *tape = g_new0(Tape, 1);
  tape->id = g_strdup(id);
  tape->path = g_strdup(path);
  ltn_settings_copy(settings, &tape->settings);
  return tape;
}

static void free_tape(Tape *tape) {
  g_clear_pointer(&tape->sink, ltn_sink_free);
  ltn_settings_clear(&tape->settings);
  g_free(tape->id);
  g_free(tape->path);
  g_free(tape);
}

static void abandon(LtnRecorder *recorder, Tape *tape, const GError *error) {
  g_clear_pointer(&tape->sink, ltn_sink_free);
  tape->over = TRUE;
  recorder->written(tape->id, tape->path, error, recorder->data);
}

static void end_take(LtnRecorder *recorder, Tape *tape) {
  g_autoptr(GError) error = NULL;
  if (!tape->sink || tape->next.index == 0)
    return;
  if (ltn_sink_finish(tape->sink, &error))
    ltn_sink_commit(tape->sink, &error);
  abandon(recorder, tape, error);
}

static void finish(LtnRecorder *recorder, Tape *tape) {
  end_take(recorder, tape);
  free_tape(tape);
}

LtnRecorder *ltn_recorder_new(LtnWrittenFunc written, gpointer data) {
  return g_memdup2(&(LtnRecorder){written, data, g_ptr_array_new()}, sizeof(LtnRecorder));
}

void ltn_recorder_free(LtnRecorder *recorder) {
  ltn_recorder_keep(recorder, NULL);
  g_ptr_array_unref(recorder->tapes);
  ltn_recorder_drop_still(recorder);
  g_free(recorder);
}

static Tape *find_tape(const LtnRecorder *recorder, const char *id) {
  for (guint i = 0; i < recorder->tapes->len; i++)
    if (g_str_equal(((Tape *)recorder->tapes->pdata[i])->id, id))
      return recorder->tapes->pdata[i];
  return NULL;
}

/* A sink whose settings were changed goes on as it began: opening it anew would replace its file.
 * For the same reason, a finished take stays until its sink is disarmed. */
void ltn_recorder_follow(LtnRecorder *recorder, const LtnExcerpt *excerpt) {
  for (guint i = recorder->tapes->len; i-- > 0;) {
    Tape *tape = recorder->tapes->pdata[i];
    const LtnVertex *end = excerpt ? ltn_graph_find(excerpt->closure->graph, tape->id) : NULL;
    if (end && ltn_vertex_is(end, LTN_UNIT_SINK))
      continue;
    end_take(recorder, tape);
    if (!tape->over)
      free_tape(g_ptr_array_steal_index(recorder->tapes, i));
  }
  for (guint i = 0; excerpt && i < excerpt->ends->len; i++) {
    const LtnVertex *end = ltn_excerpt_end(excerpt, i);
    if (ltn_vertex_is(end, LTN_UNIT_SINK) && !find_tape(recorder, end->node->id))
      g_ptr_array_add(
          recorder->tapes,
          new_tape(end->node->id, ltn_closure_path(excerpt->closure, end), &end->settings));
  }
}

void ltn_recorder_keep(LtnRecorder *recorder, const char *const *armed) {
  for (guint i = recorder->tapes->len; i-- > 0;)
    if (!armed || !g_strv_contains(armed, ((Tape *)recorder->tapes->pdata[i])->id))
      finish(recorder, g_ptr_array_steal_index(recorder->tapes, i));
}

gboolean ltn_recorder_is_idle(const LtnRecorder *recorder) {
  return recorder->tapes->len == 0;
}

void ltn_recorder_ask(LtnRecorder *recorder, LtnShot *shot) {
  for (guint i = 0; i < recorder->tapes->len; i++) {
    const Tape *tape = recorder->tapes->pdata[i];
    if (tape->sink && ltn_graph_find(shot->excerpt->closure->graph, tape->id))
      ltn_parcels_add(shot->outputs, tape->id)->format = *ltn_sink_format(tape->sink);
  }
}

/* To wait for the reader of a named pipe would hold up the preview. Until the sink is open, *held
 * keeps the reader from seeing the pipe's end. */
static gboolean check_reader(const char *path, int *held, GError **error) {
  GStatBuf file;
  if (!path || g_stat(path, &file) != 0 || !S_ISFIFO(file.st_mode))
    return TRUE;
  *held = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK);
  return *held >= 0 || errno != ENXIO ||
         ltn_fail(error, LTN_ERROR_IO, LTN_IN_FILE(path),
                  "no program reads this pipe; start one first");
}

/* It is given no clock, since sound could not follow a playhead that jumps. Closing the editor ends
 * a wait for a pipe or a network, and still finishes a file. */
static gboolean open_tape(Tape *tape, const LtnWire *wire, const LtnPlayhead *head,
                          GError **error) {
  int held = -1;
  if (!check_reader(tape->path, &held, error))
    return FALSE;
  LtnMediaContext context = {head->media.cancellable};
  const LtnFeedInfo *info = ltn_feed_info(head->feed);
  LtnSinkInput input = {*wire,
                        .moving = tape->id != NULL,
                        .frames = tape->id ? -1 : 1,
                        .rate = info->rate,
                        .tick = {info->rate.den, info->rate.num},
                        .sources = info->sources,
                        .live = tape->id != NULL,
                        .plain_name = !tape->id};
  tape->next = (LtnStamp){.duration = 1, .tick = input.tick};
  tape->sink = ltn_sink_open(tape->path, &tape->settings, &input, &context, error);
  if (held >= 0)
    close(held);
  return tape->sink != NULL;
}

static gboolean write_tape(Tape *tape, LtnFrame *frame, GError **error) {
  if (!ltn_sink_write(tape->sink, frame, &tape->next, error))
    return FALSE;
  tape->next.ticks = ++tape->next.index;
  return TRUE;
}

/* The first outputs are the picture's own, in formats of no size. */
static LtnFrame *find_frame(const LtnShot *shot, const char *id) {
  for (guint i = 0; i < shot->outputs->len; i++) {
    const LtnParcel *output = ltn_parcels_at(shot->outputs, i);
    if (output->format.size.width > 0 && g_str_equal(output->node, id))
      return output->frame;
  }
  return NULL;
}

gboolean ltn_recorder_take(LtnRecorder *recorder, const LtnShot *shot, const LtnPlayhead *head) {
  gboolean opened = FALSE;
  for (guint i = 0; head->feed && i < recorder->tapes->len; i++) {
    Tape *tape = recorder->tapes->pdata[i];
    const LtnVertex *end = ltn_graph_find(shot->excerpt->closure->graph, tape->id);
    g_autoptr(GError) error = NULL;
    if (tape->over || !end || !ltn_vertex_is(end, LTN_UNIT_SINK))
      continue;
    if (!tape->sink && ltn_render_check_paths(shot->excerpt->closure, &error))
      opened |= open_tape(tape, &ltn_parcels_find(shot->wires, tape->id)->wire, head, &error);
    else if (tape->sink && (shot->moved || tape->next.index == 0) && find_frame(shot, tape->id))
      write_tape(tape, find_frame(shot, tape->id), &error);
    if (error)
      abandon(recorder, tape, error);
  }
  return opened;
}

gboolean ltn_recorder_ask_still(LtnRecorder *recorder, LtnShot *shot, const char *path,
                                const LtnWire *wire, const LtnPlayhead *head) {
  g_auto(LtnSettings) settings = {0};
  g_autoptr(GError) error = NULL;
  ltn_settings_init(&settings, ltn_builtin_unit("file-sink"));
  g_clear_pointer(&recorder->still, free_tape);
  recorder->still = new_tape(NULL, path, &settings);
  if (open_tape(recorder->still, wire, head, &error))
    ltn_parcels_add(shot->outputs, shot->excerpt->ends->pdata[0])->format =
        *ltn_sink_format(recorder->still->sink);
  else
    abandon(recorder, recorder->still, error);
  return error == NULL;
}

void ltn_recorder_take_still(LtnRecorder *recorder, const LtnShot *shot) {
  Tape *tape = g_steal_pointer(&recorder->still);
  g_autoptr(GError) error = shot->problems->len ? g_error_copy(shot->problems->pdata[0]) : NULL;
  if (error || !write_tape(tape, ltn_parcels_at(shot->outputs, 0)->frame, &error))
    abandon(recorder, tape, error);
  finish(recorder, tape);
}

void ltn_recorder_drop_still(LtnRecorder *recorder) {
  Tape *tape = g_steal_pointer(&recorder->still);
  if (!tape)
    return;
  g_autoptr(GError) error = ltn_error_new(LTN_ERROR_IO, LTN_IN_FILE(tape->path),
                                          "the preview was stopped before the frame was drawn");
  if (!tape->over)
    abandon(recorder, tape, error);
  free_tape(tape);
}
