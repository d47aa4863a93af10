/* Lowers repeat and reduce. A loop's steps are held back until the vertex that ends it, so that
 * they stand together, after all that they read. */
#include "ltn-lowering.h"

gboolean ltn_loop_is_reduce(const LtnLoop *loop) {
  return ltn_vertex_is(loop->vertex, LTN_UNIT_REDUCE);
}

const LtnLoop *ltn_loop_outermost(const LtnLoop *loop) {
  while (loop->parent)
    loop = loop->parent;
  return loop;
}

static LtnLoop *loop_of(LtnVariant *variant, const LtnVertex *end) {
  if (!end || variant->loops[end->index])
    return end ? variant->loops[end->index] : NULL;
  LtnLoop *loop = variant->loops[end->index] = g_new(LtnLoop, 1);
  *loop = (LtnLoop){end, loop_of(variant, end->loop),
                    .swaps = g_array_new(FALSE, FALSE, sizeof(LtnSwap)),
                    .steps = g_new(LtnLoopSteps, 1)};
  *loop->steps = (LtnLoopSteps){g_ptr_array_new(), g_ptr_array_new()};
  g_ptr_array_add(variant->plan->loops, loop);
  return loop;
}

static LtnLoop *nearest_open(LtnLoop *loop) {
  while (loop && loop->steps->ended)
    loop = loop->parent;
  return loop;
}

/* No loop at all holds every loop. */
static gboolean holds(const LtnLoop *outer, const LtnLoop *inner) {
  while (inner && inner != outer)
    inner = inner->parent;
  return inner == outer;
}

/* Closing never writes such a flow, but one may come from anywhere. */
static gboolean refuse_crossing(const LtnVariant *variant, const LtnVertex *vertex,
                                GError **error) {
  return ltn_fail(error, LTN_ERROR_INVALID, ltn_scene_place(variant->scene, vertex),
                  "one of its wires crosses into a loop");
}

/* An op is also run between frames, when nothing that stands before it has been drawn. */
static LtnLoop *least_loop(LtnVariant *variant, const LtnStep *step) {
  if (step->shader && ltn_shader_counts_rounds(step->shader))
    return loop_of(variant, step->vertex->loop);
  for (const LtnVertex *end = step->vertex->loop; end; end = end->loop)
    if (ltn_vertex_is(end, LTN_UNIT_REDUCE))
      return loop_of(variant, end);
  return NULL;
}

/* A step that comes with a loop must stay in it. A carry is drawn just outside its own. */
static gboolean find_loop(LtnVariant *variant, LtnStep *step) {
  gboolean is_fixed = step->varies != NULL;
  LtnLoop *loop = is_fixed ? step->loop : nearest_open(least_loop(variant, step));
  for (guint i = 0; i < step->taps->len; i++) {
    const LtnStep *tapped = ltn_step_tap(step, i)->step;
    LtnLoop *other = tapped ? nearest_open(tapped->varies) : NULL;
    if (holds(other, loop))
      continue;
    if (is_fixed || !holds(loop, other))
      return FALSE;
    loop = other;
  }
  step->loop = loop;
  step->varies = step->varies ?: loop;
  return !loop || !loop->steps->ended;
}

static GPtrArray *steps_of(const LtnVariant *variant, const LtnLoop *loop) {
  return loop ? loop->steps->all : variant->plan->order;
}

gboolean ltn_lower_settle(LtnVariant *variant, GError **error) {
  for (guint i = 0; i < variant->fresh->len; i++) {
    LtnStep *step = variant->fresh->pdata[i];
    if (!find_loop(variant, step))
      return refuse_crossing(variant, step->vertex, error);
    g_ptr_array_add(steps_of(variant, step->loop), step);
  }
  g_ptr_array_set_size(variant->fresh, 0);
  return TRUE;
}

gboolean ltn_lower_check_ended(const LtnVariant *variant, GError **error) {
  for (guint i = 0; i < variant->plan->loops->len; i++) {
    const LtnLoop *loop = variant->plan->loops->pdata[i];
    if (!loop->steps->ended)
      return ltn_fail(error, LTN_ERROR_INVALID, ltn_scene_place(variant->scene, loop->vertex),
                      "what stands inside its loop is read from outside");
  }
  return TRUE;
}

static gboolean end_loop(LtnVariant *variant, LtnLoop *loop, GError **error) {
  if (!ltn_lower_settle(variant, error))
    return FALSE;
  if (loop->parent && loop->parent->steps->ended)
    return refuse_crossing(variant, loop->vertex, error);
  loop->steps->ended = TRUE;
  g_ptr_array_extend(steps_of(variant, loop->parent), loop->steps->all, NULL, NULL);
  return TRUE;
}

static const LtnWire *wire_of(const LtnVariant *variant, const LtnVertex *vertex) {
  return &variant->scene->facts[vertex->index].wire;
}

static LtnStep *put_in(LtnLoop *loop, LtnStep *step) {
  step->loop = step->varies = loop;
  return step;
}

static LtnStep *add_held(LtnVariant *variant, const LtnVertex *reduce) {
  LtnStep *held = ltn_lower_step(variant, LTN_STEP_HELD, reduce, wire_of(variant, reduce)->size);
  held->texel = LTN_TEXEL_FLOAT;
  return held;
}

static LtnStep *operand(LtnVariant *variant, LtnLoop *loop, guint index) {
  while (loop->steps->carries->len < 2)
    g_ptr_array_add(loop->steps->carries, put_in(loop, add_held(variant, loop->vertex)));
  return loop->steps->carries->pdata[MIN(index, 1)];
}

gboolean ltn_lower_carry(LtnVariant *variant, const LtnVertex *vertex, GError **error) {
  LtnLoop *loop = loop_of(variant, vertex->loop);
  const LtnWire *wire = wire_of(variant, vertex);
  if (loop->steps->ended)
    return refuse_crossing(variant, vertex, error);
  if (ltn_loop_is_reduce(loop)) {
    guint port = (guint)ltn_settings_number(&vertex->settings, "port");
    variant->results[vertex->index] = operand(variant, loop, port);
    return TRUE;
  }
  LtnStep *carry = ltn_lower_copy(variant, LTN_STEP_CARRY, vertex, wire->size, wire->number,
                                  ltn_tap_link(variant, vertex->inputs[0], wire->size));
  carry->loop = loop->parent;
  carry->varies = loop;
  carry->kept = TRUE;
  carry->texel = LTN_TEXEL_FLOAT;
  carry->channels[0] = wire->channels;
  carry->length = wire->length;
  g_ptr_array_add(loop->steps->carries, carry);
  variant->results[vertex->index] = carry;
  return TRUE;
}

static gboolean is_taken(const LtnLoop *loop, LtnTap tap) {
  for (guint i = 0; i < loop->steps->carries->len; i++) {
    const LtnStep *carry = loop->steps->carries->pdata[i];
    if (carry->store == tap.step && carry->store_output == tap.output)
      return TRUE;
  }
  return FALSE;
}

/* What a round draws anyway is drawn straight into the texture that the loop takes. */
static LtnTap keep(LtnVariant *variant, LtnLoop *loop, const LtnStep *like, LtnTap tap) {
  const LtnStep *step = tap.step;
  if (!step || step->loop != loop || step->varies != loop || step->recalled_by ||
      step->kind == LTN_STEP_HELD || step->numbers[tap.output] != like->numbers[0] ||
      !ltn_size_equal(step->size, like->size) || is_taken(loop, tap))
    tap = ltn_tap_step(put_in(loop, ltn_lower_copy(variant, LTN_STEP_COPY, loop->vertex, like->size,
                                                   like->numbers[0], tap)),
                       0);
  tap.step->kept = TRUE;
  tap.step->texel = LTN_TEXEL_FLOAT;
  return tap;
}

gboolean ltn_lower_repeat(LtnVariant *variant, const LtnVertex *vertex, GError **error) {
  LtnLoop *loop = loop_of(variant, vertex);
  for (guint i = 0; i < loop->steps->carries->len; i++) {
    LtnStep *carry = loop->steps->carries->pdata[i];
    LtnTap next = ltn_tap_link(variant, ltn_scene_fed_back(carry->vertex), carry->size);
    next = keep(variant, loop, carry, next);
    carry->store = next.step;
    carry->store_output = next.output;
  }
  LtnTap until = ltn_tap_link(variant, vertex->inputs[LTN_MAX_UNIT_OUTPUTS], (LtnSize){0});
  if (until.step)
    loop->steps->test = put_in(
        loop, ltn_lower_copy(variant, LTN_STEP_TEST, vertex, until.size, LTN_NUMBER_FLOAT, until));
  return end_loop(variant, loop, error);
}

static LtnTap combine(LtnVariant *variant, LtnLoop *loop) {
  LtnStep *earlier = operand(variant, loop, 0), *later = operand(variant, loop, 1);
  if (loop->vertex->inputs[1].vertex)
    return ltn_tap_link(variant, loop->vertex->inputs[1], earlier->size);
  LtnStep *step = ltn_lower_step(variant, LTN_STEP_COMBINE, loop->vertex, earlier->size);
  ltn_step_add_tap(step, ltn_tap_step(earlier, 0), LTN_READ_OWN_PIXEL);
  ltn_step_add_tap(step, ltn_tap_step(later, 0), LTN_READ_OWN_PIXEL);
  return ltn_tap_step(put_in(loop, step), 0);
}

gboolean ltn_lower_reduce(LtnVariant *variant, const LtnVertex *vertex, GError **error) {
  LtnLoop *loop = loop_of(variant, vertex);
  LtnLoopSteps *steps = loop->steps;
  const LtnWire *wire = wire_of(variant, vertex);
  if (!variant->options->results_only) {
    steps->frame = ltn_lower_copy(variant, LTN_STEP_COPY, vertex, wire->size, wire->number,
                                  ltn_tap_link(variant, vertex->inputs[0], wire->size));
    steps->frame->kept = TRUE;
    steps->frame->texel = LTN_TEXEL_FLOAT;
  }
  LtnTap combined = combine(variant, loop);
  combined = keep(variant, loop, operand(variant, loop, 0), combined);
  steps->combined = combined.step;
  steps->combined_output = combined.output;
  if (!end_loop(variant, loop, error))
    return FALSE;
  steps->total = add_held(variant, vertex);
  variant->results[vertex->index] = ltn_lower_copy(variant, LTN_STEP_RESULT, vertex, wire->size,
                                                   wire->number, ltn_tap_step(steps->total, 0));
  return TRUE;
}
