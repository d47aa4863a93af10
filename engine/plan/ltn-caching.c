/* Chooses the results that outlast a frame. This is only a forecast: the executor compares what a
 * pass reads with what it read before, so a wrong one costs time and never gives a wrong picture.
 */
#include "ltn-steps.h"

enum {
  /* Less code than this runs faster than its result is fetched. */
  COSTLY_WEIGHT = 200,
  MOST_STILL_BYTES = 1 << 30,
  MOST_INTERACTIVE_BYTES = 256 << 20,
};

static gboolean moves(const LtnStep *step) {
  return step->varies ? ltn_loop_outermost(step->varies)->steps->moves : step->moves;
}

static gboolean moves_by_itself(const LtnScene *scene, const LtnStep *step) {
  const LtnFacts *facts = &scene->facts[step->vertex->index];
  if (step->kind == LTN_STEP_DECODE)
    return !facts->still && !facts->constant;
  if (step->shader &&
      (step->vertex->settings.unit->timed || ltn_node_get(step->vertex->node, "keys", NULL)))
    return TRUE;
  return step->kind == LTN_STEP_RECALL || step->kind == LTN_STEP_HELD || step->recalled_by ||
         (step->kept && !step->varies);
}

static guint own_weight(const LtnStep *step) {
  gboolean loops = step->shader && ltn_step_code(step)->loops;
  return loops ? COSTLY_WEIGHT : ltn_step_weight(step);
}

void ltn_find_motion(LtnPlan *plan) {
  for (guint s = 0; s < plan->order->len; s++) {
    LtnStep *step = plan->order->pdata[s];
    step->moves = moves_by_itself(plan->scene, step);
    step->fused_weight = own_weight(step);
    for (guint i = 0; i < step->taps->len; i++) {
      const LtnTap *tap = ltn_step_tap(step, i);
      step->moves |= tap->step && moves(tap->step);
      if (tap->step && tap->by_value)
        step->fused_weight = MIN(step->fused_weight + tap->step->fused_weight, COSTLY_WEIGHT);
    }
    if (step->varies)
      ltn_loop_outermost(step->varies)->steps->moves |= step->moves;
  }
}

gboolean ltn_step_is_worth_caching(const LtnStep *step, const LtnStep *root,
                                   const LtnPlanOptions *options) {
  return !(options->disabled & LTN_SPEEDUP_CACHE) && root->steady && moves(root) && !moves(step) &&
         step->fused_weight >= COSTLY_WEIGHT;
}

typedef gboolean (*Gain)(const LtnStep *step, const LtnStep *reader);

static gboolean stands_while_reader_moves(const LtnStep *step, const LtnStep *reader) {
  return !moves(step) && moves(ltn_pass_root(reader->pass));
}

/* A unit's inner passes are drawn again with its parameters, so only its last is worth keeping. */
static gboolean is_read_by_another_node(const LtnStep *step, const LtnStep *reader) {
  return reader->vertex != step->vertex;
}

/* Only what leaves a loop can stand in for it. */
static gboolean gains(const LtnStep *step, Gain gain) {
  for (guint r = 0; step->kind != LTN_STEP_CARRY && r < step->readers->len; r++) {
    const LtnStep *reader = step->readers->pdata[r];
    if (reader->steady &&
        !(step->loop && reader->loop &&
          ltn_loop_outermost(step->loop)->steps == ltn_loop_outermost(reader->loop)->steps) &&
        gain(step, reader))
      return TRUE;
  }
  return FALSE;
}

static void cache_within(LtnPlan *plan, gsize budget, Gain gain) {
  for (guint p = 0; p < plan->passes->len; p++) {
    LtnStep *root = ltn_pass_root(plan->passes->pdata[p]);
    gsize bytes = root->outputs * ltn_slot_bytes(&(LtnSlot){.size = root->size, 4, root->texel});
    if (root->cached || root->kind == LTN_STEP_RECALL || root->recalled_by || bytes > budget ||
        !gains(root, gain))
      continue;
    root->cached = TRUE;
    budget -= bytes;
  }
}

void ltn_choose_cached(LtnPlan *plan, const LtnPlanOptions *options) {
  if (options->disabled & LTN_SPEEDUP_CACHE)
    return;
  cache_within(plan, MOST_STILL_BYTES, stands_while_reader_moves);
  if (options->interactive)
    cache_within(plan, MOST_INTERACTIVE_BYTES, is_read_by_another_node);
}
