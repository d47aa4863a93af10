/* Runs the planner's stages, and gives textures to the results that cross between passes. */
#include "ltn-steps.h"
#include "ltn-tiling.h"

gsize ltn_slot_bytes(const LtnSlot *slot) {
  static const guint bytes[] = {
      [LTN_TEXEL_BYTE] = 1, [LTN_TEXEL_WORD] = 2, [LTN_TEXEL_HALF] = 2, [LTN_TEXEL_FLOAT] = 4};
  return (gsize)slot->size.width * slot->size.height * slot->channels * bytes[slot->texel];
}

const LtnSlot *ltn_plan_slot(const LtnPlan *plan, guint index) {
  return &g_array_index(plan->slots, LtnSlot, index);
}

guint ltn_plan_add_slot(LtnPlan *plan, LtnSlot slot) {
  g_array_append_val(plan->slots, slot);
  return plan->slots->len - 1;
}

static void place_feedback(LtnPlan *plan) {
  for (guint i = 0; i < plan->steps->len; i++) {
    LtnStep *step = plan->steps->pdata[i];
    if (!step->live || step->kind != LTN_STEP_RECALL)
      continue;
    LtnSlot slot = {LTN_SLOT_BEFORE, step->size, 4, step->texel, .state = step->state};
    step->slots[0] = ltn_plan_add_slot(plan, slot);
    slot.kind = LTN_SLOT_AFTER;
    step->store->slots[0] = ltn_plan_add_slot(plan, slot);
  }
}

static gboolean uses_scratch(const LtnStep *root) {
  return root->kind != LTN_STEP_RECALL && root->kind != LTN_STEP_ENCODE &&
         root->kind != LTN_STEP_HELD && !root->recalled_by;
}

/* What is read in another loop than its own must outlast its last reader's first round. */
static gboolean shares_scratch(const LtnStep *step) {
  for (guint r = 0; r < step->readers->len; r++)
    if (((LtnStep *)step->readers->pdata[r])->loop != step->loop)
      return FALSE;
  return uses_scratch(step) && !step->kept && !step->cached;
}

/* A number alone takes a quarter of the memory, but gives the border around it an alpha. */
static gboolean fits_in_one_channel(const LtnStep *step, guint output) {
  if (step->channels[output] != 1 || step->numbers[output] != LTN_NUMBER_FLOAT ||
      step->texel != LTN_TEXEL_FLOAT || (step->shader && ltn_shader_has_vertex(step->shader)))
    return FALSE;
  for (guint r = 0; r < step->readers->len; r++) {
    const LtnStep *reader = step->readers->pdata[r];
    for (guint i = 0; i < reader->taps->len; i++)
      if (ltn_step_tap(reader, i)->step == step && ltn_step_tap(reader, i)->wrap == LTN_WRAP_ZERO)
        return FALSE;
  }
  return TRUE;
}

/* Bytes hold an 8-bit picture exactly, but some drivers also interpolate them to 8 bits. */
static gboolean fits_in_bytes(const LtnScene *scene, const LtnStep *step) {
  const LtnFacts *facts = &scene->facts[step->vertex->index];
  if (step->kind != LTN_STEP_DECODE || facts->format.yuv || facts->format.depth != 8 ||
      !facts->wire.direct)
    return FALSE;
  for (guint r = 0; r < step->readers->len; r++) {
    const LtnStep *reader = step->readers->pdata[r];
    for (guint i = 0; i < reader->taps->len; i++) {
      const LtnTap *tap = ltn_step_tap(reader, i);
      if (tap->step == step && !tap->by_value && tap->filter != LTN_FILTER_NEAREST)
        return FALSE;
    }
  }
  return TRUE;
}

static guint take_scratch(LtnPlan *plan, GArray *spare, const LtnStep *step, guint output,
                          gboolean narrow) {
  gboolean is_test = step->kind == LTN_STEP_TEST;
  LtnTexel texel =
      is_test || (narrow && fits_in_bytes(plan->scene, step)) ? LTN_TEXEL_BYTE : step->texel;
  guint channels = is_test || (narrow && fits_in_one_channel(step, output)) ? 1 : 4;
  for (guint i = spare->len; !step->kept && !step->cached && i-- > 0;) {
    guint index = g_array_index(spare, guint, i);
    const LtnSlot *slot = ltn_plan_slot(plan, index);
    if (slot->texel == texel && slot->channels == channels &&
        ltn_size_equal(slot->size, step->size)) {
      g_array_remove_index_fast(spare, i);
      return index;
    }
  }
  return ltn_plan_add_slot(plan, (LtnSlot){LTN_SLOT_SCRATCH, step->size, channels, texel});
}

static void release_inputs(const LtnPass *pass, GArray *spare) {
  for (guint s = 0; s < pass->steps->len; s++) {
    const LtnStep *step = ltn_pass_step(pass, s);
    for (guint i = 0; i < step->taps->len; i++) {
      LtnStep *tapped = ltn_step_tap(step, i)->step;
      if (tapped && tapped->pass != pass && --tapped->unread == 0 && shares_scratch(tapped))
        g_array_append_vals(spare, tapped->slots, tapped->outputs);
    }
  }
}

static void place_results(LtnPlan *plan, gboolean narrow) {
  g_autoptr(GArray) spare = g_array_new(FALSE, FALSE, sizeof(guint));
  place_feedback(plan);
  for (guint p = 0; p < plan->passes->len; p++) {
    const LtnPass *pass = plan->passes->pdata[p];
    LtnStep *root = ltn_pass_root(pass);
    root->unread = root->readers->len;
    for (guint i = 0; uses_scratch(root) && i < root->outputs; i++)
      root->slots[i] = take_scratch(plan, spare, root, i, narrow);
    release_inputs(pass, spare);
  }
}

static guint *channels_at(LtnPlan *plan, guint slot) {
  return &g_array_index(plan->slots, LtnSlot, slot).channels;
}

static void place_repeat(LtnPlan *plan, LtnLoop *loop) {
  for (guint i = 0; i < loop->steps->carries->len; i++) {
    const LtnStep *carry = loop->steps->carries->pdata[i];
    if (!carry->live)
      continue;
    LtnSwap swap = {carry->slots[0], carry->store->slots[carry->store_output]};
    if (*channels_at(plan, swap.in) != *channels_at(plan, swap.out))
      *channels_at(plan, swap.in) = *channels_at(plan, swap.out) = 4;
    g_array_append_val(loop->swaps, swap);
  }
}

static int place_held(LtnPlan *plan, LtnStep *step) {
  step->slots[0] = ltn_plan_add_slot(plan, (LtnSlot){LTN_SLOT_LENT, step->size, 4, step->texel});
  return (int)step->slots[0];
}

/* Partial results are all alike, so that any can take the place of any other. */
static int place_partial(LtnPlan *plan, const LtnStep *step, guint output) {
  *channels_at(plan, step->slots[output]) = 4;
  return (int)step->slots[output];
}

static void place_reduce(LtnPlan *plan, LtnLoop *loop) {
  const LtnLoopSteps *steps = loop->steps;
  for (guint i = 0; i < G_N_ELEMENTS(loop->operands); i++)
    loop->operands[i] = place_held(plan, steps->carries->pdata[i]);
  loop->combined = place_partial(plan, steps->combined, steps->combined_output);
  loop->frame = steps->frame ? place_partial(plan, steps->frame, 0) : -1;
  loop->result = steps->total->live ? place_held(plan, steps->total) : -1;
}

static void free_loop(gpointer data) {
  LtnLoop *loop = data;
  g_array_unref(loop->swaps);
  g_ptr_array_unref(loop->steps->all);
  g_ptr_array_unref(loop->steps->carries);
  g_free(loop->steps);
  g_free(loop);
}

static void free_step(gpointer data) {
  LtnStep *step = data;
  g_array_unref(step->taps);
  g_ptr_array_unref(step->readers);
  g_free(step->state);
  g_free(step);
}

static void free_pass(gpointer data) {
  LtnPass *pass = data;
  g_clear_pointer(&pass->fragment, ltn_code_free);
  g_clear_pointer(&pass->vertex, ltn_code_free);
  g_clear_pointer(&pass->bindings, g_array_unref);
  g_clear_pointer(&pass->targets, g_array_unref);
  g_clear_pointer(&pass->instance_nodes, g_ptr_array_unref);
  g_ptr_array_unref(pass->steps);
  g_free(pass);
}

static void clear_output(gpointer output) {
  g_array_unref(((LtnPlanOutput *)output)->downloads);
}

static gboolean can_encode(const LtnFormat *format) {
  gboolean depth = (format->depth >= 8 && format->depth <= 16) || format->depth == 32;
  if (!depth || format->channels < 1 || format->channels > 4 ||
      (format->number != LTN_NUMBER_FLOAT &&
       (format->number > LTN_NUMBER_UINT || !format->array || format->depth != 32)))
    return FALSE;
  return !format->yuv || (format->channels >= 3 && format->depth != 32 && format->shift_x <= 2 &&
                          format->shift_y <= 1);
}

static gboolean add_output(LtnPlan *plan, const LtnParcel *wanted, GError **error) {
  const LtnVertex *vertex = ltn_graph_find(plan->scene->graph, wanted->node);
  if (!vertex)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "there is no node '%s'", wanted->node);
  if (!can_encode(&wanted->format))
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, ltn_scene_place(plan->scene, vertex),
                    "frames cannot be made in the format asked for");
  LtnPlanOutput output = {vertex, wanted->format,
                          .downloads = g_array_new(FALSE, FALSE, sizeof(LtnPlaneCopy))};
  if (output.format.size.width <= 0 || output.format.size.height <= 0)
    output.format.size = plan->scene->facts[vertex->index].wire.size;
  g_array_append_val(plan->outputs, output);
  return TRUE;
}

static const LtnVertex *find_heaviest(const LtnPlan *plan) {
  const LtnStep *heaviest = NULL;
  for (guint i = 0; i < plan->steps->len; i++) {
    const LtnStep *step = plan->steps->pdata[i];
    if (step->live && (!heaviest || ltn_step_weight(step) > ltn_step_weight(heaviest)))
      heaviest = step;
  }
  return heaviest ? heaviest->vertex : NULL;
}

/* Takes @tiling, which may be NULL. */
static LtnPlan *make_plan(const LtnScene *scene, const GArray *wanted,
                          const LtnPlanOptions *options, LtnTiling *tiling, GError **error) {
  g_autoptr(LtnPlan) plan = g_new0(LtnPlan, 1);
  *plan = (LtnPlan){
      .scene = scene,
      .slots = g_array_new(FALSE, FALSE, sizeof(LtnSlot)),
      .uploads = g_array_new(FALSE, FALSE, sizeof(LtnPlaneCopy)),
      .passes = g_ptr_array_new_with_free_func(free_pass),
      .outputs = g_array_new(FALSE, FALSE, sizeof(LtnPlanOutput)),
      .loops = g_ptr_array_new_with_free_func(free_loop),
      .steps = g_ptr_array_new_with_free_func(free_step),
      .order = g_ptr_array_new(),
      .tiling = tiling,
  };
  g_array_set_clear_func(plan->outputs, clear_output);
  for (guint i = 0; i < wanted->len; i++)
    if (!add_output(plan, ltn_parcels_at(wanted, i), error))
      return NULL;
  if (!ltn_lower(plan, options, error))
    return NULL;
  if (tiling)
    ltn_tiling_shrink(plan);
  ltn_find_motion(plan);
  ltn_choose_fixed(plan, options);
  if (!ltn_fuse(plan, options, error))
    return NULL;
  ltn_choose_cached(plan, options);
  plan->heaviest = find_heaviest(plan);
  place_results(plan, !(options->disabled & LTN_SPEEDUP_NARROW));
  for (guint i = 0; i < plan->loops->len; i++)
    (ltn_loop_is_reduce(plan->loops->pdata[i]) ? place_reduce
                                               : place_repeat)(plan, plan->loops->pdata[i]);
  for (guint i = 0; i < plan->passes->len; i++)
    ltn_pass_write_text(plan, plan->passes->pdata[i], options);
  return g_steal_pointer(&plan);
}

LtnPlan *ltn_plan_new(const LtnScene *scene, const GArray *wanted, const LtnPlanOptions *options,
                      GError **error) {
  g_autoptr(LtnPlan) whole = make_plan(scene, wanted, options, NULL, error);
  LtnTiling *tiling = NULL;
  if (!whole || !ltn_tiling_choose(whole, options, &tiling, error))
    return NULL;
  LtnPlanOptions for_tiles = *options;
  /* Each tile draws over what the one before it left, and its window lies on no known grid. */
  for_tiles.disabled |= LTN_SPEEDUP_CACHE | LTN_SPEEDUP_NEIGHBORS;
  return tiling ? make_plan(scene, wanted, &for_tiles, tiling, error) : g_steal_pointer(&whole);
}

void ltn_plan_free(LtnPlan *plan) {
  g_clear_pointer(&plan->tiling, ltn_tiling_free);
  g_array_unref(plan->slots);
  g_array_unref(plan->uploads);
  g_ptr_array_unref(plan->passes);
  g_array_unref(plan->outputs);
  g_ptr_array_unref(plan->loops);
  g_ptr_array_unref(plan->order);
  g_ptr_array_unref(plan->steps);
  g_free(plan);
}

guint ltn_plan_count_draws(const LtnPlan *plan) {
  guint count = 0;
  for (guint i = 0; i < plan->passes->len; i++)
    count += !((LtnPass *)plan->passes->pdata[i])->first_frame_only;
  return count;
}

gboolean ltn_pass_is_dispatch(const LtnPass *pass) {
  return pass->group.width > 0;
}

guint ltn_pass_count_shares(const LtnPass *pass) {
  return pass->steps->len;
}

const LtnVertex *ltn_pass_share(const LtnPass *pass, guint index, double *part) {
  double whole = 0;
  for (guint i = 0; i < pass->steps->len; i++)
    whole += ltn_step_weight(ltn_pass_step(pass, i));
  *part = ltn_step_weight(ltn_pass_step(pass, index)) / whole;
  return ltn_pass_step(pass, index)->vertex;
}
