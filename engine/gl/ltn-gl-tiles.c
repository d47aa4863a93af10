/* Runs a tiled plan once for each tile, on windows of the sources, and pieces the outputs together.
 */
#include "ltn-gl-tiles.h"

#include "ltn-strips.h"
#include "ltn-tiling.h"

struct LtnGlTiles {
  LtnGlDrawing *drawing;
  const LtnPlan *plan;
  LtnRequest *request;
  const LtnGlState *whole;
  LtnStrips *strips;
  LtnFrame *strip; /* The one that is being pieced together. */
};

static const LtnPlanOutput *output_at(const LtnGlTiles *tiles, guint index) {
  return &g_array_index(tiles->plan->outputs, LtnPlanOutput, index);
}

static LtnFormat whole_format(const LtnGlTiles *tiles, guint index) {
  LtnFormat format = output_at(tiles, index)->format;
  format.size = ltn_tiling_output_size(tiles->plan->tiling, index);
  return format;
}

static gboolean check_cancelled(const LtnGlTiles *tiles, GError **error) {
  return !tiles->whole->is_cancelled(tiles->whole->data) ||
         ltn_fail(error, LTN_ERROR_CANCELLED, LTN_NOWHERE, "interrupted");
}

/* A source that is not cut keeps its frame, and so is uploaded once. */
static gboolean cut_source(const LtnGlTiles *tiles, guint source, LtnGlState *state,
                           GPtrArray *parts, GError **error) {
  LtnFrame **whole = &tiles->whole->frames[source];
  if (!*whole || state->frames[source] != *whole)
    return TRUE;
  LtnSize size = (*whole)->format.size;
  LtnRect window = ltn_tiling_window(tiles->plan->tiling, size, state->tile);
  if (ltn_size_equal(window.size, size)) {
    gboolean loaded = ltn_frame_load(whole, error);
    state->frames[source] = *whole;
    return loaded;
  }
  if (!(state->frames[source] = ltn_frame_part(*whole, window, error)))
    return FALSE;
  /* The rows that are filled stay those of the whole block. */
  state->frames[source]->format.filled = (*whole)->format.filled / size.width * window.size.width;
  g_ptr_array_add(parts, state->frames[source]);
  return TRUE;
}

/* The reply has a window of each output. */
static LtnReply *draw_tile(const LtnGlTiles *tiles, guint tile, GError **error) {
  const LtnPlan *plan = tiles->plan;
  g_autofree LtnFrame **frames =
      g_memdup2(tiles->whole->frames, plan->scene->graph->vertices->len * sizeof(LtnFrame *));
  g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_frame_unref);
  LtnGlState state = *tiles->whole;
  state.frames = frames;
  state.buffers = NULL;
  state.tiling = plan->tiling;
  state.tile = tile;
  for (guint i = 0; i < plan->uploads->len; i++)
    if (!cut_source(tiles, g_array_index(plan->uploads, LtnPlaneCopy, i).source->index, &state,
                    parts, error))
      return NULL;
  g_autoptr(LtnReply) drawn = ltn_reply_new(LTN_REQUEST_SUBMIT);
  gboolean done = check_cancelled(tiles, error) &&
                  ltn_gl_drawing_draw(tiles->drawing, tiles->request, &state, drawn, error);
  return done ? g_steal_pointer(&drawn) : NULL;
}

/* What a tile gives of an output, without its halo, and its *place. NULL if that is nothing. */
static LtnFrame *take_core(const LtnGlTiles *tiles, const LtnReply *drawn, guint index, guint tile,
                           LtnRect *place) {
  LtnSize whole = ltn_tiling_output_size(tiles->plan->tiling, index);
  LtnRect window = ltn_tiling_window(tiles->plan->tiling, whole, tile);
  *place = ltn_tiling_core(tiles->plan->tiling, whole, tile);
  if (output_at(tiles, index)->same_as || place->size.width == 0 || place->size.height == 0)
    return NULL;
  return ltn_frame_part(ltn_parcels_at(drawn->outputs, index)->frame,
                        (LtnRect){place->x - window.x, place->y - window.y, place->size}, NULL);
}

static gboolean add_output(const LtnGlTiles *tiles, guint index, LtnReply *reply, GError **error) {
  const LtnPlanOutput *output = output_at(tiles, index);
  LtnParcel *parcel = ltn_parcels_add(reply->outputs, output->vertex->node->id);
  if (output->same_as) {
    LtnFrame **source = &tiles->whole->frames[output->same_as->index];
    if (!ltn_frame_load(source, error))
      return FALSE;
    parcel->frame = *source ? ltn_frame_ref(*source) : NULL;
    return TRUE;
  }
  LtnFormat format = whole_format(tiles, index);
  parcel->frame = ltn_frame_new(&format, error);
  return parcel->frame != NULL;
}

/* Every tile lists the same nodes. */
static void add_costs(LtnReply *reply, const LtnReply *drawn, guint tile) {
  reply->passes = drawn->passes + (tile ? reply->passes : 0);
  if (tile == 0)
    ltn_parcels_append(reply->timings, drawn->timings);
  for (guint i = 0; tile > 0 && i < MIN(drawn->timings->len, reply->timings->len); i++)
    ltn_parcels_at(reply->timings, i)->seconds += ltn_parcels_at(drawn->timings, i)->seconds;
}

static gboolean draw_whole(const LtnGlTiles *tiles, LtnReply *reply, GError **error) {
  for (guint i = 0; i < tiles->plan->outputs->len; i++)
    if (!add_output(tiles, i, reply, error))
      return FALSE;
  for (guint tile = 0; tile < ltn_tiling_count(tiles->plan->tiling); tile++) {
    g_autoptr(LtnReply) drawn = draw_tile(tiles, tile, error);
    if (!drawn)
      return FALSE;
    for (guint i = 0; i < reply->outputs->len; i++) {
      LtnRect place;
      g_autoptr(LtnFrame) core = take_core(tiles, drawn, i, tile, &place);
      if (core)
        ltn_frame_paste(core, ltn_parcels_at(reply->outputs, i)->frame, place.x, place.y);
    }
    add_costs(reply, drawn, tile);
  }
  return TRUE;
}

/* Outputs are written one after another, so a second one would hold up the first. */
static gboolean may_give_strips(const LtnGlTiles *tiles) {
  gboolean asked = FALSE;
  for (guint i = 0; i < tiles->request->inputs->len; i++)
    asked |= ltn_frame_is_deferred(ltn_parcels_at(tiles->request->inputs, i)->frame);
  return asked && tiles->plan->outputs->len == 1 && !tiles->request->measure;
}

static void free_tiles(LtnGlTiles *tiles) {
  g_clear_pointer(&tiles->strip, ltn_frame_unref);
  ltn_request_free(tiles->request);
  g_free(tiles);
}

LtnGlTiles *ltn_gl_tiles_start(LtnGlDrawing *drawing, const LtnRequest *request,
                               const LtnGlState *state, LtnReply *reply, GError **error) {
  LtnGlTiles *tiles = g_new(LtnGlTiles, 1);
  *tiles = (LtnGlTiles){drawing, ltn_gl_drawing_plan(drawing), ltn_request_copy(request), state};
  if (may_give_strips(tiles)) {
    LtnFormat format = whole_format(tiles, 0);
    LtnParcel *parcel = ltn_parcels_add(reply->outputs, output_at(tiles, 0)->vertex->node->id);
    tiles->strips = ltn_strips_new(&format, &parcel->frame);
    reply->passes = ltn_plan_count_draws(tiles->plan) * ltn_tiling_count(tiles->plan->tiling);
    return tiles;
  }
  if (!draw_whole(tiles, reply, error))
    g_array_set_size(reply->outputs, 0);
  free_tiles(tiles);
  return NULL;
}

static gboolean give_strip(LtnGlTiles *tiles, GError **error) {
  while (!ltn_strips_await_room(tiles->strips))
    if (ltn_strips_are_abandoned(tiles->strips) || !check_cancelled(tiles, error))
      return FALSE;
  ltn_strips_put(tiles->strips, g_steal_pointer(&tiles->strip));
  return TRUE;
}

/* A tile as wide as the picture is a strip as it is. */
static gboolean add_to_strip(LtnGlTiles *tiles, guint tile, GError **error) {
  g_autoptr(LtnReply) drawn = draw_tile(tiles, tile, error);
  LtnRect place;
  g_autoptr(LtnFrame) core = drawn ? take_core(tiles, drawn, 0, tile, &place) : NULL;
  if (!core)
    return drawn != NULL;
  LtnFormat format = whole_format(tiles, 0);
  format.size.height = place.size.height;
  if (place.size.width == format.size.width)
    tiles->strip = g_steal_pointer(&core);
  else if (tiles->strip || (tiles->strip = ltn_frame_new(&format, error)))
    ltn_frame_paste(core, tiles->strip, place.x, 0);
  else
    return FALSE;
  return place.x + place.size.width < format.size.width || give_strip(tiles, error);
}

void ltn_gl_tiles_finish(LtnGlTiles *tiles) {
  GError *error = NULL;
  guint count = ltn_tiling_count(tiles->plan->tiling);
  for (guint tile = 0; tile < count && add_to_strip(tiles, tile, &error);)
    tile++;
  ltn_strips_close(tiles->strips, error);
  free_tiles(tiles);
}
