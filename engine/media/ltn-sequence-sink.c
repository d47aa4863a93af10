/* Writes each frame to a file that is numbered by its index, so that parts of a run join. */
#include "ltn-sequence.h"
#include "ltn-sink-private.h"

typedef struct {
  LtnSink sink;
  GPtrArray *outputs; /* LtnOutput, whole but not yet under their names. */
  LtnHush hush;
} SequenceSink;

static gboolean spare_inputs(const LtnSink *sink, GError **error) {
  g_autoptr(GArray) numbers = ltn_sequence_list(sink->path, error);
  for (guint i = 0; numbers && i < numbers->len; i++) {
    g_autofree char *path = ltn_sequence_path(sink->path, g_array_index(numbers, gint64, i));
    if (!ltn_sink_spare_inputs(sink, path, error))
      return FALSE;
  }
  return numbers != NULL;
}

static gboolean open_sink(LtnSink *sink, GError **error) {
  SequenceSink *self = (SequenceSink *)sink;
  ltn_hush_init(&self->hush, &sink->context, sink->name);
  self->outputs = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_output_free);
  g_autoptr(LtnSink) trial = ltn_sink_open_member(sink, sink->path, NULL, error);
  if (!trial)
    return FALSE;
  sink->format = trial->format;
  return spare_inputs(sink, error);
}

static gboolean write_frame(LtnSink *sink, LtnFrame *frame, const LtnStamp *stamp, GError **error) {
  SequenceSink *self = (SequenceSink *)sink;
  g_autofree char *path = ltn_sequence_path(sink->path, stamp->index);
  g_autoptr(LtnSink) member = ltn_sink_open_member(sink, path, &self->hush.context, error);
  if (!member || !ltn_sink_write(member, frame, stamp, error) || !ltn_sink_finish(member, error))
    return FALSE;
  if (sink->input.live)
    return ltn_sink_commit(member, error);
  g_ptr_array_add(self->outputs, g_steal_pointer(&member->output));
  return TRUE;
}

static gboolean commit(LtnSink *sink, GError **error) {
  return ltn_output_commit_all(((SequenceSink *)sink)->outputs, error);
}

static void clear_sink(LtnSink *sink) {
  g_clear_pointer(&((SequenceSink *)sink)->outputs, g_ptr_array_unref);
}

const LtnSinkClass ltn_sequence_sink = {.size = sizeof(SequenceSink),
                                        .codecs = TRUE,
                                        .open = open_sink,
                                        .write = write_frame,
                                        .commit = commit,
                                        .clear = clear_sink};
