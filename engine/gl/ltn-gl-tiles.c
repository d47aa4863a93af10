/* Runs a tiled plan once for each tile, on windows of the sources, and pieces the outputs together.
 */
#include "ltn-gl-tiles.h"

#include "ltn-tiling.h"

typedef struct {
  LtnGlDrawing *drawing;
  const LtnPlan *plan;
  const LtnRequest *request;
  const LtnGlState *whole;
  LtnReply *reply;
} Tiles;

static const LtnPlanOutput *output_at(const Tiles *tiles, guint index) {
  return &g_array_index(tiles->plan->outputs, LtnPlanOutput, index);
}

static gboolean add_output(const Tiles *tiles, guint index, GError **error) {
  const LtnPlanOutput *output = output_at(tiles, index);
  LtnParcel *parcel = ltn_parcels_add(tiles->reply->outputs, output->vertex->node->id);
  if (output->same_as) {
    LtnFrame **source = &tiles->whole->frames[output->same_as->index];
    if (!ltn_frame_load(source, error))
      return FALSE;
    parcel->frame = *source ? ltn_frame_ref(*source) : NULL;
    return TRUE;
  }
  LtnFormat format = output->format;
  format.size = ltn_tiling_output_size(tiles->plan->tiling, index);
  parcel->frame = ltn_frame_new(&format, error);
  return parcel->frame != NULL;
}

/* A source that is not cut keeps its frame, and so is uploaded once. */
static gboolean cut_source(const Tiles *tiles, guint source, LtnGlState *state, GPtrArray *parts,
                           GError **error) {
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

static void paste(const Tiles *tiles, guint index, guint tile, LtnFrame *drawn) {
  LtnFrame *whole = ltn_parcels_at(tiles->reply->outputs, index)->frame;
  LtnRect window = ltn_tiling_window(tiles->plan->tiling, whole->format.size, tile);
  LtnRect core = ltn_tiling_core(tiles->plan->tiling, whole->format.size, tile);
  if (core.size.width == 0 || core.size.height == 0)
    return;
  g_autoptr(LtnFrame) to = ltn_frame_part(whole, core, NULL);
  g_autoptr(LtnFrame) from =
      ltn_frame_part(drawn, (LtnRect){core.x - window.x, core.y - window.y, core.size}, NULL);
  ltn_frame_copy_samples(from, to);
}

/* Every tile lists the same nodes. */
static void add_costs(LtnReply *reply, const LtnReply *drawn, guint tile) {
  reply->passes = drawn->passes + (tile ? reply->passes : 0);
  if (tile == 0)
    ltn_parcels_append(reply->timings, drawn->timings);
  for (guint i = 0; tile > 0 && i < MIN(drawn->timings->len, reply->timings->len); i++)
    ltn_parcels_at(reply->timings, i)->seconds += ltn_parcels_at(drawn->timings, i)->seconds;
}

static gboolean draw_tile(const Tiles *tiles, guint tile, GError **error) {
  const LtnPlan *plan = tiles->plan;
  g_autofree LtnFrame **frames =
      g_memdup2(tiles->whole->frames, plan->scene->graph->vertices->len * sizeof(LtnFrame *));
  g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_frame_unref);
  LtnGlState state = *tiles->whole;
  state.frames = frames;
  state.buffers = NULL;
  state.tiling = plan->tiling;
  state.tile = tile;
  if (state.is_cancelled(state.data))
    return ltn_fail(error, LTN_ERROR_CANCELLED, LTN_NOWHERE, "interrupted");
  for (guint i = 0; i < plan->uploads->len; i++)
    if (!cut_source(tiles, g_array_index(plan->uploads, LtnPlaneCopy, i).source->index, &state,
                    parts, error))
      return FALSE;
  g_autoptr(LtnReply) drawn = ltn_reply_new(LTN_REQUEST_SUBMIT);
  if (!ltn_gl_drawing_draw(tiles->drawing, tiles->request, &state, drawn, error))
    return FALSE;
  for (guint i = 0; i < plan->outputs->len; i++)
    if (!output_at(tiles, i)->same_as)
      paste(tiles, i, tile, ltn_parcels_at(drawn->outputs, i)->frame);
  add_costs(tiles->reply, drawn, tile);
  return TRUE;
}

gboolean ltn_gl_tiles_draw(LtnGlDrawing *drawing, const LtnRequest *request,
                           const LtnGlState *state, LtnReply *reply, GError **error) {
  Tiles tiles = {drawing, ltn_gl_drawing_plan(drawing), request, state, reply};
  gboolean done = TRUE;
  for (guint i = 0; done && i < tiles.plan->outputs->len; i++)
    done = add_output(&tiles, i, error);
  for (guint tile = 0; done && tile < ltn_tiling_count(tiles.plan->tiling); tile++)
    done = draw_tile(&tiles, tile, error);
  if (!done)
    g_array_set_size(reply->outputs, 0);
  return done;
}
