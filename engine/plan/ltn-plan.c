/* Runs the planner's stages, and gives textures to the results that cross between passes. */
#include "ltn-steps.h"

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
  return root->kind != LTN_STEP_RECALL && root->kind != LTN_STEP_ENCODE && !root->recalled_by;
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

static guint take_scratch(LtnPlan *plan, GArray *spare, const LtnStep *step) {
  LtnTexel texel = fits_in_bytes(plan->scene, step) ? LTN_TEXEL_BYTE : step->texel;
  for (guint i = spare->len; i-- > 0;) {
    guint index = g_array_index(spare, guint, i);
    const LtnSlot *slot = ltn_plan_slot(plan, index);
    if (slot->texel == texel && ltn_size_equal(slot->size, step->size)) {
      g_array_remove_index_fast(spare, i);
      return index;
    }
  }
  return ltn_plan_add_slot(plan, (LtnSlot){LTN_SLOT_SCRATCH, step->size, 4, texel});
}

static void release_inputs(const LtnPass *pass, GArray *spare) {
  for (guint s = 0; s < pass->steps->len; s++) {
    const LtnStep *step = ltn_pass_step(pass, s);
    for (guint i = 0; i < step->taps->len; i++) {
      LtnStep *tapped = ltn_step_tap(step, i)->step;
      if (tapped && tapped->pass != pass && uses_scratch(tapped) && --tapped->unread == 0)
        g_array_append_vals(spare, tapped->slots, tapped->outputs);
    }
  }
}

static void place_results(LtnPlan *plan) {
  g_autoptr(GArray) spare = g_array_new(FALSE, FALSE, sizeof(guint));
  place_feedback(plan);
  for (guint p = 0; p < plan->passes->len; p++) {
    const LtnPass *pass = plan->passes->pdata[p];
    LtnStep *root = ltn_pass_root(pass);
    root->unread = root->readers->len;
    for (guint i = 0; uses_scratch(root) && i < root->outputs; i++)
      root->slots[i] = take_scratch(plan, spare, root);
    release_inputs(pass, spare);
  }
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
  if (!depth || format->channels < 1 || format->channels > 4)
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

LtnPlan *ltn_plan_new(const LtnScene *scene, const GArray *wanted, const LtnPlanOptions *options,
                      GError **error) {
  g_autoptr(LtnPlan) plan = g_new0(LtnPlan, 1);
  *plan = (LtnPlan){
      .scene = scene,
      .slots = g_array_new(FALSE, FALSE, sizeof(LtnSlot)),
      .uploads = g_array_new(FALSE, FALSE, sizeof(LtnPlaneCopy)),
      .passes = g_ptr_array_new_with_free_func(free_pass),
      .outputs = g_array_new(FALSE, FALSE, sizeof(LtnPlanOutput)),
      .steps = g_ptr_array_new_with_free_func(free_step),
  };
  g_array_set_clear_func(plan->outputs, clear_output);
  for (guint i = 0; i < wanted->len; i++)
    if (!add_output(plan, ltn_parcels_at(wanted, i), error))
      return NULL;
  if (!ltn_lower(plan, options, error) || !ltn_fuse(plan, options, error))
    return NULL;
  place_results(plan);
  for (guint i = 0; i < plan->passes->len; i++)
    ltn_pass_write_text(plan, plan->passes->pdata[i], options);
  return g_steal_pointer(&plan);
}

void ltn_plan_free(LtnPlan *plan) {
  g_array_unref(plan->slots);
  g_array_unref(plan->uploads);
  g_ptr_array_unref(plan->passes);
  g_array_unref(plan->outputs);
  g_ptr_array_unref(plan->steps);
  g_free(plan);
}

guint ltn_plan_count_draws(const LtnPlan *plan) {
  guint count = 0;
  for (guint i = 0; i < plan->passes->len; i++)
    count += !((LtnPass *)plan->passes->pdata[i])->first_frame_only;
  return count;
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
