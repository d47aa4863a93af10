/* Cuts a render into pieces, and renders one. */
#include "ltn-piece.h"

#include "ltn-pack.h"
#include "ltn-piece-outputs.h"
#include "ltn-reduce.h"
#include "ltn-stills.h"

#include <math.h>

/* Whole numbers up to this are exact in JSON. */
#define MOST_FRAMES 9e15

JsonNode *ltn_piece_to_json(const LtnPiece *piece) {
  JsonNode *json = ltn_json_new_object();
  JsonObject *object = ltn_json_object(json);
  json_object_set_member(object, "first", ltn_json_new_number((double)piece->first));
  json_object_set_member(object, "end", ltn_json_new_number(fmin((double)piece->end, MOST_FRAMES)));
  json_object_set_member(object, "preroll", ltn_json_new_number((double)piece->preroll));
  json_object_set_member(object, "date", ltn_json_new_numbers(piece->date, 4));
  return json;
}

static gboolean read_count(JsonNode *json, const char *name, gint64 least, gint64 *count) {
  double number;
  if (!ltn_json_number(ltn_json_member(json, name), &number) || number < (double)least ||
      number > MOST_FRAMES || number != floor(number))
    return FALSE;
  *count = (gint64)number;
  return TRUE;
}

gboolean ltn_piece_from_json(JsonNode *json, LtnPiece *piece, GError **error) {
  if (read_count(json, "first", 0, &piece->first) && read_count(json, "end", -1, &piece->end) &&
      (piece->end < 0 || piece->end > piece->first) &&
      read_count(json, "preroll", 0, &piece->preroll) &&
      ltn_json_numbers(ltn_json_member(json, "date"), piece->date, 4))
    return TRUE;
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "a piece needs a first frame, an end after it, a preroll and a date");
}

/* How many frames there probably are, and at least one. */
static gint64 estimate_length(const LtnOutputs *outputs, gint64 first) {
  const LtnSource *clock = ltn_feed_info(outputs->feed)->clock;
  gint64 whole = clock ? ltn_pack_count_frames(clock) : -1;
  gint64 length = whole < 0 ? outputs->limit : whole - first;
  return MAX(outputs->limit < 0 ? length : MIN(length, outputs->limit), 1);
}

/* A range that starts and ends on a high power of two leaves few partial results. */
static gint64 choose_grain(const LtnClosure *closure, gint64 length) {
  g_autoptr(GArray) folds = ltn_parcels_new();
  ltn_reduce_add_folds(closure, folds);
  gint64 grain = 1;
  while (folds->len > 0 && grain <= length / 8)
    grain *= 2;
  return grain;
}

GArray *ltn_piece_cut(const LtnClosure *closure, const LtnRenderOptions *options, guint most,
                      gint64 preroll, LtnProblems *problems) {
  LtnRenderOptions quiet = *options;
  quiet.media.warn = NULL;
  g_autoptr(LtnOutputs) outputs = ltn_outputs_open(closure, &quiet, problems);
  if (!outputs)
    return NULL;
  gint64 length = estimate_length(outputs, options->first), count = CLAMP(most, 1, length);
  gint64 grain = choose_grain(closure, length / count);
  LtnPiece piece = {options->first, .preroll = MAX(preroll, options->preroll)};
  ltn_setup_date(piece.date);
  GArray *pieces = g_array_new(FALSE, FALSE, sizeof piece);
  for (gint64 i = 1; i < count; i++, piece.first = piece.end) {
    piece.end = options->first + length / count * i + length % count * i / count;
    piece.end -= piece.end % grain;
    g_array_append_val(pieces, piece);
  }
  piece.end = outputs->limit < 0 ? -1 : options->first + outputs->limit;
  g_array_append_val(pieces, piece);
  /* The whole render starts as cold as it was asked to. */
  for (guint i = 0; i < pieces->len; i++) {
    LtnPiece *each = &g_array_index(pieces, LtnPiece, i);
    each->preroll = MIN(each->preroll, each->first - MAX(options->first - options->preroll, 0));
  }
  return pieces;
}

static gboolean put_head(LtnSpool *spool, const LtnPiece *piece, GError **error) {
  g_autoptr(JsonNode) json = ltn_piece_to_json(piece);
  g_autofree char *text = ltn_json_to_string(json);
  return ltn_spool_put(spool, (LtnRecord){LTN_RECORD_HEAD}, text, strlen(text), error);
}

static gboolean put_partials(LtnSpool *spool, const LtnClosure *closure, const GArray *partials,
                             GError **error) {
  g_autoptr(GArray) folds = ltn_parcels_new();
  ltn_reduce_add_folds(closure, folds);
  for (guint i = 0; i < partials->len; i++) {
    const LtnParcel *partial = ltn_parcels_at(partials, i);
    const LtnFormat *format = &partial->frame->format;
    LtnRecord record = {
        LTN_RECORD_PARTIAL,
        ltn_parcels_find(folds, partial->node) - ltn_parcels_at(folds, 0),
        {partial->first, partial->count, format->size.width, format->size.height, format->number}};
    if (!ltn_spool_put_frame(spool, record, partial->frame, error))
      return FALSE;
  }
  return TRUE;
}

gboolean ltn_piece_render(const LtnClosure *closure, LtnExecutor *executor,
                          const LtnRenderOptions *options, const LtnPiece *piece, const char *path,
                          LtnRenderStats *stats, LtnProblems *problems) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) partials = ltn_parcels_new();
  g_autoptr(LtnSpool) spool = ltn_spool_create(path, options->media.cancellable, &error);
  LtnRenderOptions own = *options;
  own.first = piece->first;
  own.end = piece->end;
  own.preroll = piece->preroll;
  own.date = piece->date;
  own.partials = partials;
  own.spool = spool;
  gboolean whole = spool && put_head(spool, piece, &error) &&
                   ltn_render(closure, executor, &own, stats, problems) &&
                   put_partials(spool, closure, partials, &error) &&
                   ltn_spool_commit(spool, &error);
  ltn_problems_take(problems, &error);
  return whole;
}

gboolean ltn_piece_is_whole(const char *path) {
  g_autoptr(LtnSpool) spool = ltn_spool_open(path, NULL, NULL);
  return spool != NULL;
}

gboolean ltn_piece_join_draws(const LtnClosure *closure) {
  LtnMediaContext lenient = {.salvage = TRUE};
  g_autoptr(GPtrArray) ends = ltn_setup_find(closure, LTN_UNIT_SINK);
  g_autoptr(LtnFeed) feed = ltn_feed_new(closure, ends, FALSE, &lenient, NULL);
  g_autoptr(LtnStills) stills = feed ? ltn_stills_new(closure, feed, ends, NULL) : NULL;
  for (guint i = 0; stills && i < ends->len; i++)
    if (ltn_stills_has(stills, ends->pdata[i]))
      return TRUE;
  return stills == NULL;
}
