/* Reads pieces in order, checks that no frame is missing or doubled, and hands each record on. */
#include "ltn-piece.h"

#include "ltn-pack.h"
#include "ltn-piece-outputs.h"
#include "ltn-reduce.h"

typedef struct {
  const LtnRenderOptions *options;
  const GPtrArray *paths;
  LtnOutputs *outputs;
  GArray *folds;

  guint opened;    /* How many of the paths. */
  LtnSpool *spool; /* NULL between pieces. */
  LtnPiece piece;
  gint64 *given;    /* By track, the index of its next frame. */
  gint64 next;      /* The index after the pieces so far. */
  gboolean counted; /* This piece has told how many frames it has. */
  gboolean ended;   /* The clock has. */
  gboolean finished;
} Join;

static gboolean read_head(LtnSpool *spool, LtnPiece *piece, GError **error) {
  g_auto(LtnRecord) head = {0};
  if (!ltn_spool_read(spool, &head, error))
    return FALSE;
  const char *text = head.kind == LTN_RECORD_HEAD ? g_bytes_get_data(head.data, NULL) : NULL;
  g_autoptr(JsonNode) json = ltn_json_parse(text ?: "", &(LtnJsonOptions){0}, NULL);
  return ltn_piece_from_json(json, piece, NULL) || ltn_record_refuse(error);
}

static gboolean open_next(Join *join, GError **error) {
  const LtnRenderOptions *options = join->options;
  gint64 due = join->opened ? join->piece.end : options->first;
  join->spool =
      ltn_spool_open(join->paths->pdata[join->opened++], options->media.cancellable, error);
  join->counted = FALSE;
  LtnPiece before = join->piece;
  if (!join->spool || !read_head(join->spool, &join->piece, error))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS(before.date) && join->opened > 1; i++)
    if (before.date[i] != join->piece.date[i])
      return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                      "it belongs to another render than the piece before");
  return join->piece.first == due || ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                                              "it starts at frame %" G_GINT64_FORMAT
                                              ", which does not follow on from the piece before",
                                              join->piece.first);
}

/* A clip can be shorter than it was thought to be, and then the pieces after its end are empty. */
static gboolean take_clock(Join *join, const LtnRecord *record, GError **error) {
  const LtnPiece *piece = &join->piece;
  gint64 frames = record->numbers[0],
         room = (piece->end < 0 ? G_MAXINT64 : piece->end) - piece->first;
  gboolean ended = record->numbers[1] != 0;
  if (join->counted || frames < 0 || frames > (join->ended ? 0 : room) || (frames < room && !ended))
    return ltn_record_refuse(error);
  join->next += frames;
  join->ended |= ended;
  join->counted = TRUE;
  LtnSource *clock = ltn_feed_info(join->outputs->feed)->clock;
  if (clock)
    ltn_unpack_clock(record, join->next, clock);
  return TRUE;
}

static gboolean close_piece(Join *join, GError **error) {
  gboolean whole = join->counted;
  for (guint i = 0; i < join->outputs->sinks->len; i++)
    whole &= join->given[i] == join->next;
  g_clear_pointer(&join->spool, ltn_spool_free);
  return whole || ltn_record_refuse(error);
}

static gboolean take_partial(const Join *join, const LtnRecord *record, GArray *partials,
                             GError **error) {
  const gint64 *numbers = record->numbers;
  if (record->track >= join->folds->len || !join->counted || numbers[0] < join->piece.first ||
      numbers[1] < 1 || numbers[1] > join->next - numbers[0] ||
      !ltn_size_check((double)numbers[2], (double)numbers[3], NULL) ||
      (guint64)numbers[4] > LTN_NUMBER_UINT)
    return ltn_record_refuse(error);
  LtnFormat format = ltn_format_packed((LtnSize){(int)numbers[2], (int)numbers[3]}, 4, 32);
  format.array = TRUE;
  format.number = numbers[4];
  LtnParcel *partial = ltn_parcels_add(partials, ltn_parcels_at(join->folds, record->track)->node);
  partial->first = numbers[0];
  partial->count = numbers[1];
  partial->frame = ltn_record_frame(record, &format, error);
  return partial->frame != NULL;
}

static gboolean take_for_sink(Join *join, const LtnRecord *record, GError **error) {
  if (record->track >= join->outputs->sinks->len || join->counted ||
      (record->kind == LTN_RECORD_FRAME && record->numbers[0] != join->given[record->track]++))
    return ltn_record_refuse(error);
  return ltn_unpacker_take(join->outputs->sinks->pdata[record->track], record, error);
}

static gboolean take_next(Join *join, GArray *partials, GError **error) {
  g_auto(LtnRecord) record = {0};
  if (!ltn_check_cancelled(join->options->media.cancellable, error))
    return FALSE;
  if (!join->spool)
    return open_next(join, error);
  if (!ltn_spool_read(join->spool, &record, error))
    return FALSE;
  switch (record.kind) {
  case LTN_RECORD_CLOCK:
    return take_clock(join, &record, error);
  case LTN_RECORD_PARTIAL:
    return take_partial(join, &record, partials, error);
  case LTN_RECORD_END:
    return close_piece(join, error);
  default:
    return take_for_sink(join, &record, error);
  }
}

static gboolean finish(Join *join, GError **error) {
  const LtnRenderOptions *options = join->options;
  const LtnOutputs *outputs = join->outputs;
  gint64 frames = join->next - options->first;
  join->finished = TRUE;
  if (outputs->limit >= 0 && frames > outputs->limit)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "the pieces hold too many frames");
  if (!join->ended && frames != outputs->limit)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "the pieces from frame %" G_GINT64_FORMAT " on are missing", join->next);
  if (!ltn_setup_check_count(options, outputs->feed, frames, outputs->limit, error))
    return FALSE;
  for (guint i = 0; i < outputs->sinks->len; i++)
    if (!ltn_sink_finish(outputs->sinks->pdata[i], error))
      return FALSE;
  return TRUE;
}

/* Reads on until it meets a partial result, or else to the end. */
static gboolean read_on(GArray *partials, gpointer data, GError **error) {
  Join *join = data;
  while (partials->len == 0 && (join->spool || join->opened < join->paths->len)) {
    if (!take_next(join, partials, error)) {
      if (join->opened > 0)
        ltn_error_locate(error, LTN_IN_FILE(join->paths->pdata[join->opened - 1]));
      return FALSE;
    }
  }
  return partials->len > 0 || join->finished || finish(join, error);
}

static gboolean read_all(Join *join, const LtnClosure *closure, LtnExecutor *executor,
                         LtnProblems *problems) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) none = ltn_parcels_new();
  LtnRenderOptions dated = *join->options;
  dated.date = join->piece.date;
  gboolean whole = join->paths->len > 0 ||
                   ltn_fail(&error, LTN_ERROR_INVALID, LTN_NOWHERE, "there are no pieces to join");
  if (whole && !open_next(join, &error)) {
    ltn_error_locate(&error, LTN_IN_FILE(join->paths->pdata[0]));
    whole = FALSE;
  }
  whole = whole && (join->outputs->has_stills
                        ? ltn_reduce_join(closure, executor, &dated, read_on, join, problems)
                        : read_on(none, join, &error));
  for (guint i = 0; whole && i < join->outputs->sinks->len; i++)
    whole = ltn_sink_commit(join->outputs->sinks->pdata[i], &error);
  ltn_problems_take(problems, &error);
  return whole;
}

gboolean ltn_piece_join(const LtnClosure *closure, LtnExecutor *executor,
                        const LtnRenderOptions *options, const GPtrArray *paths,
                        LtnRenderStats *stats, LtnProblems *problems) {
  g_autoptr(LtnOutputs) outputs = ltn_outputs_open(closure, options, problems);
  if (!outputs)
    return FALSE;
  g_autoptr(GArray) folds = ltn_parcels_new();
  ltn_reduce_add_folds(closure, folds);
  g_autofree gint64 *given = g_new(gint64, outputs->sinks->len + 1);
  for (guint i = 0; i < outputs->sinks->len; i++)
    given[i] = options->first;
  Join join = {options, paths, outputs, folds, .given = given, .next = options->first};
  gboolean whole = read_all(&join, closure, executor, problems);
  stats->frames = join.next - options->first;
  g_clear_pointer(&join.spool, ltn_spool_free);
  return whole;
}
