/* Turns the nodes that the outputs need into steps. */
#include "ltn-lowering.h"

LtnTap *ltn_step_tap(const LtnStep *step, guint index) {
  return &g_array_index(step->taps, LtnTap, index);
}

gboolean ltn_step_is_drawn(const LtnStep *step) {
  return step->live && step->kind != LTN_STEP_HELD &&
         (step->kind != LTN_STEP_RECALL || step->taps->len > 0);
}

static gboolean gives_integers(const LtnVariant *variant, const LtnVertex *vertex) {
  for (guint i = 0; i < vertex->settings.unit->outputs->len; i++)
    if (ltn_unit_output(vertex->settings.unit, i)->number != LTN_NUMBER_FLOAT)
      return TRUE;
  return variant->scene->facts[vertex->index].wire.number != LTN_NUMBER_FLOAT;
}

/* Integers are kept as the bits of floats, which nothing may round. */
static LtnPrecision precision_of(const LtnVariant *variant, const LtnVertex *vertex) {
  if (gives_integers(variant, vertex))
    return LTN_PRECISION_FLOAT;
  return vertex->precision ?: variant->scene->graph->precision ?: LTN_PRECISION_AUTO;
}

static LtnTexel texel_of(const LtnVariant *variant, const LtnVertex *vertex) {
  LtnPrecision precision = precision_of(variant, vertex);
  if (precision == LTN_PRECISION_BYTE)
    return LTN_TEXEL_BYTE;
  gboolean deep = variant->options->disabled & LTN_SPEEDUP_HALF || vertex->in_cycle ||
                  vertex->loop || variant->scene->facts[vertex->index].deep ||
                  variant->feeds_deep_output[vertex->index];
  return deep || precision == LTN_PRECISION_FLOAT ? LTN_TEXEL_FLOAT : LTN_TEXEL_HALF;
}

LtnStep *ltn_lower_step(LtnVariant *variant, LtnStepKind kind, const LtnVertex *vertex,
                        LtnSize size) {
  const LtnFacts *facts = &variant->scene->facts[vertex->index];
  gboolean whole = ltn_size_equal(size, facts->wire.size);
  LtnStep *step = g_new0(LtnStep, 1);
  *step = (LtnStep){kind,
                    vertex,
                    size,
                    texel_of(variant, vertex),
                    .taps = g_array_new(FALSE, TRUE, sizeof(LtnTap)),
                    .outputs = 1,
                    .numbers = {facts->wire.number},
                    .channels = {4},
                    .length = whole ? facts->wire.length : 0,
                    .filler = whole ? facts->filler : NULL,
                    .readers = g_ptr_array_new()};
  g_ptr_array_add(variant->plan->steps, step);
  g_ptr_array_add(variant->fresh, step);
  return step;
}

static LtnSize size_of(const LtnVariant *variant, const LtnVertex *vertex) {
  return variant->scene->facts[vertex->index].wire.size;
}

LtnTap ltn_tap_step(LtnStep *step, guint output) {
  return (LtnTap){step, output, step->size, .length = step->length, .filler = step->filler};
}

LtnTap ltn_tap_link(const LtnVariant *variant, LtnLink link, LtnSize unwired) {
  link = ltn_scene_follow(link);
  LtnStep *step = link.vertex ? variant->results[link.vertex->index] : NULL;
  return step ? ltn_tap_step(step, link.output) : (LtnTap){.size = unwired};
}

void ltn_step_add_tap(LtnStep *step, LtnTap tap, LtnRead how) {
  tap.read = how != LTN_READ_NEVER;
  tap.in_place = how == LTN_READ_OWN_PIXEL;
  tap.by_value = tap.in_place && ltn_size_equal(tap.size, step->size);
  if (!tap.read)
    tap.step = NULL;
  g_array_append_val(step->taps, tap);
}

static LtnTap as_number(LtnVariant *variant, const LtnVertex *vertex, LtnTap tap,
                        LtnNumber number) {
  if (!tap.step || tap.step->numbers[tap.output] == number)
    return tap;
  return ltn_tap_step(ltn_lower_copy(variant, LTN_STEP_COPY, vertex, tap.size, number, tap), 0);
}

LtnStep *ltn_lower_copy(LtnVariant *variant, LtnStepKind kind, const LtnVertex *vertex,
                        LtnSize size, LtnNumber number, LtnTap from) {
  gboolean stretched = !ltn_size_equal(from.size, size);
  if (stretched)
    from = as_number(variant, vertex, from, LTN_NUMBER_FLOAT);
  LtnStep *copy = ltn_lower_step(variant, kind, vertex, size);
  copy->numbers[0] = number;
  if (from.step)
    copy->texel = number == LTN_NUMBER_FLOAT ? MAX(copy->texel, from.step->texel) : LTN_TEXEL_FLOAT;
  if (from.step && !stretched) {
    copy->channels[0] = from.step->channels[from.output];
    copy->length = from.length;
    copy->filler = from.filler;
  }
  ltn_step_add_tap(copy, from, LTN_READ_OWN_PIXEL);
  return copy;
}

static LtnStep *add_copy(LtnVariant *variant, const LtnVertex *vertex, LtnSize size, LtnTap from) {
  LtnNumber number = variant->scene->facts[vertex->index].wire.number;
  return ltn_lower_copy(variant, LTN_STEP_COPY, vertex, size, number, from);
}

static LtnStep *add_recall(LtnVariant *variant, const LtnVertex *vertex, LtnSize size,
                           const char *target) {
  LtnStep *recall = ltn_lower_step(variant, LTN_STEP_RECALL, vertex, size);
  recall->state = g_strdup_printf("%s.%s@%dx%d", vertex->node->id, target, variant->nearest.width,
                                  variant->nearest.height);
  return recall;
}

/* What is drawn anyway is drawn straight into the texture that the next frame recalls. */
static void set_store(LtnVariant *variant, LtnStep *recall, LtnTap from) {
  LtnStep *store = from.step;
  if (!store || store->kind == LTN_STEP_RECALL || store->recalled_by || store->outputs > 1 ||
      store->kept || store->loop || store->numbers[0] != recall->numbers[0] ||
      !ltn_size_equal(store->size, recall->size))
    store = add_copy(variant, recall->vertex, recall->size, from);
  store->texel = recall->texel = MAX(store->texel, recall->texel);
  store->recalled_by = recall;
  recall->store = store;
}

static LtnStep *lower_source(LtnVariant *variant, const LtnVertex *vertex) {
  LtnStep *step = ltn_lower_step(variant, LTN_STEP_DECODE, vertex, size_of(variant, vertex));
  step->nearest_chroma = ltn_settings_is(&vertex->settings, "chroma", "nearest") ||
                         ltn_scene_has_automatic_chroma(variant->scene, vertex, variant->nearest);
  step->channels[0] = variant->scene->facts[vertex->index].wire.channels;
  /* Byte precision rounds after units only. Any earlier loss could tip that rounding. */
  if (step->texel == LTN_TEXEL_BYTE)
    step->texel = LTN_TEXEL_FLOAT;
  return step;
}

static LtnStep *lower_delay(LtnVariant *variant, const LtnVertex *vertex) {
  LtnSize size = size_of(variant, vertex);
  LtnTap initial = ltn_tap_link(variant, vertex->inputs[1], size);
  if (!ltn_size_equal(initial.size, size))
    initial = as_number(variant, vertex, initial, LTN_NUMBER_FLOAT);
  LtnStep *recall = add_recall(variant, vertex, size, "");
  if (initial.step)
    ltn_step_add_tap(recall, initial, LTN_READ_OWN_PIXEL);
  return recall;
}

/* The state of one shader node's images, as its passes go by. */
typedef struct {
  LtnVariant *variant;
  const LtnVertex *vertex;
  const LtnShader *shader;
  LtnSize *pass_sizes;
  LtnTap *images;
  LtnStep **recalls; /* By image. */
} Images;

/* Byte precision rounds what leaves a unit or a frame, and not the unit's own working. */
static LtnTexel target_texel(const LtnImage *target, LtnTexel usual, gboolean is_last) {
  if (usual == LTN_TEXEL_BYTE && target->persistent)
    return target->is_float ? LTN_TEXEL_FLOAT : usual;
  if (usual == LTN_TEXEL_BYTE)
    return is_last ? usual : LTN_TEXEL_FLOAT;
  return target->is_float || target->persistent ? LTN_TEXEL_FLOAT : usual;
}

static void start_images(Images *images) {
  const LtnVertex *vertex = images->vertex;
  LtnSize size = size_of(images->variant, vertex);
  for (guint i = 0; i < ltn_shader_count_images(images->shader); i++) {
    gboolean is_input = i < ltn_vertex_count_inputs(vertex);
    LtnTap tap = ltn_tap_link(images->variant, is_input ? vertex->inputs[i] : (LtnLink){0}, size);
    images->images[i] =
        as_number(images->variant, vertex, tap, ltn_shader_image(images->shader, i)->number);
  }
  for (guint p = ltn_shader_count_passes(images->shader); p-- > 0;) {
    int target = ltn_shader_pass(images->shader, p)->target;
    if (target < 0 || images->recalls[target])
      continue;
    const LtnImage *image = ltn_shader_image(images->shader, target);
    images->images[target].size = images->pass_sizes[p];
    if (!image->persistent)
      continue;
    LtnStep *recall = add_recall(images->variant, vertex, images->pass_sizes[p], image->name);
    images->recalls[target] = recall;
    images->images[target] = ltn_tap_step(recall, 0);
  }
}

static LtnStep *lower_pass(Images *images, guint index) {
  const LtnShaderPass *pass = ltn_shader_pass(images->shader, index);
  LtnStep *step =
      ltn_lower_step(images->variant, LTN_STEP_SHADER, images->vertex, images->pass_sizes[index]);
  step->shader = images->shader;
  step->shader_pass = index;
  for (guint i = 0; i < ltn_shader_count_images(images->shader); i++) {
    LtnTap tap = images->images[i];
    tap.filter = ltn_shader_image(images->shader, i)->filter;
    tap.wrap = ltn_shader_image(images->shader, i)->wrap;
    /* Derivatives look at neighbors, which lie outside the picture at its edges. */
    gboolean sampled = pass->needs_fragments && pass->reads[i] != LTN_READ_NEVER;
    ltn_step_add_tap(step, tap, sampled ? LTN_READ_ANYWHERE : pass->reads[i]);
  }
  if (pass->target >= 0) {
    step->texel = target_texel(ltn_shader_image(images->shader, pass->target), step->texel,
                               index + 1 == ltn_shader_count_passes(images->shader));
    images->images[pass->target] = ltn_tap_step(step, 0);
  }
  step->quantize = step->texel == LTN_TEXEL_BYTE;
  return step;
}

static LtnStep *lower_passes(Images *images) {
  LtnVariant *variant = images->variant;
  LtnStep *last = NULL;
  start_images(images);
  for (guint p = 0; p < ltn_shader_count_passes(images->shader); p++)
    last = lower_pass(images, p);
  g_assert(last);
  last->outputs = images->vertex->settings.unit->outputs->len;
  for (guint i = 0; i < last->outputs; i++) {
    last->numbers[i] = ltn_unit_output(images->vertex->settings.unit, i)->number;
    last->channels[i] = variant->scene->facts[images->vertex->index].channels[i];
  }
  for (guint i = 0; i < ltn_shader_count_images(images->shader); i++)
    if (images->recalls[i])
      set_store(variant, images->recalls[i], images->images[i]);

  LtnSize size = size_of(variant, images->vertex);
  gboolean quantize = precision_of(variant, images->vertex) == LTN_PRECISION_BYTE;
  if (last->outputs == 1 && (!ltn_size_equal(last->size, size) || last->quantize != quantize)) {
    last = add_copy(variant, images->vertex, size, ltn_tap_step(last, 0));
    last->quantize = quantize;
  }
  return last;
}

static LtnStep *lower_shader(LtnVariant *variant, const LtnVertex *vertex, GError **error) {
  const LtnShader *shader = variant->scene->facts[vertex->index].shader;
  guint passes = ltn_shader_count_passes(shader);
  LtnSize size = size_of(variant, vertex);
  g_autofree LtnSize *inputs = ltn_scene_input_sizes(variant->scene, vertex, size);
  g_autofree int *lengths = ltn_scene_input_lengths(variant->scene, vertex);
  g_autofree LtnSize *pass_sizes = g_new(LtnSize, passes);
  for (guint p = 0; p < passes; p++) {
    LtnSizeScope scope = {size, inputs, vertex->settings.values, lengths};
    if (!ltn_shader_pass_size(shader, p, &scope, &pass_sizes[p], error)) {
      ltn_error_locate(error, ltn_scene_place(variant->scene, vertex));
      return NULL;
    }
  }
  if (vertex->settings.unit->outputs->len > 1)
    pass_sizes[passes - 1] = size;
  g_autofree LtnTap *taps = g_new0(LtnTap, ltn_shader_count_images(shader) + 1);
  g_autofree LtnStep **recalls = g_new0(LtnStep *, ltn_shader_count_images(shader) + 1);
  return lower_passes(&(Images){variant, vertex, shader, pass_sizes, taps, recalls});
}

static LtnLink link_of(const LtnPlanOutput *output) {
  const LtnVertex *vertex = output->vertex;
  return vertex->settings.unit->outputs->len > 0 ? (LtnLink){(LtnVertex *)vertex}
                                                 : vertex->inputs[0];
}

static void lower_output(LtnVariant *variant, LtnPlanOutput *output) {
  LtnSize size = output->format.size;
  LtnTap tap = ltn_tap_link(variant, link_of(output), size);
  if (!ltn_size_equal(tap.size, size))
    tap = ltn_tap_step(
        ltn_lower_copy(variant, LTN_STEP_COPY, output->vertex, size, LTN_NUMBER_FLOAT, tap), 0);
  ltn_lower_copy(variant, LTN_STEP_ENCODE, output->vertex, size, output->format.number, tap)
      ->output = output;
}

static gboolean lower_node(LtnVariant *variant, const LtnVertex *vertex, GError **error) {
  LtnStep **result = &variant->results[vertex->index];
  switch (vertex->settings.unit->kind) {
  case LTN_UNIT_SOURCE:
  case LTN_UNIT_CONSTANT:
    *result = lower_source(variant, vertex);
    return TRUE;
  case LTN_UNIT_DELAY:
    *result = lower_delay(variant, vertex);
    return TRUE;
  case LTN_UNIT_SHADER:
    *result = lower_shader(variant, vertex, error);
    return *result != NULL;
  case LTN_UNIT_CARRY:
    return ltn_lower_carry(variant, vertex, error);
  case LTN_UNIT_REPEAT:
    return ltn_lower_repeat(variant, vertex, error);
  case LTN_UNIT_REDUCE:
    return ltn_lower_reduce(variant, vertex, error);
  default:
    return ltn_fail(error, LTN_ERROR_INVALID, ltn_scene_place(variant->scene, vertex),
                    "a closed flow has no ports");
  }
}

/* A loop is lowered whole, even if only something inside it is asked for. */
static void need_whole_loops(LtnVariant *variant) {
  const LtnGraph *graph = variant->scene->graph;
  for (gboolean grown = TRUE; grown;) {
    grown = FALSE;
    for (guint i = 0; i < graph->vertices->len; i++) {
      const LtnVertex *end = ltn_graph_vertex(graph, i)->loop;
      if (variant->needed[i] && end && !variant->needed[end->index]) {
        ltn_graph_mark_upstream(end, variant->needed);
        grown = TRUE;
      }
    }
  }
}

static gboolean lower_nodes(LtnVariant *variant, GError **error) {
  const GPtrArray *order = variant->scene->graph->order;
  need_whole_loops(variant);
  for (guint i = 0; i < order->len; i++) {
    const LtnVertex *vertex = order->pdata[i];
    if (variant->needed[vertex->index] && ltn_vertex_is(vertex, LTN_UNIT_REDUCE))
      ltn_graph_mark_upstream(vertex, variant->feeds_deep_output);
  }
  for (guint i = 0; i < order->len; i++) {
    const LtnVertex *vertex = order->pdata[i];
    if (variant->needed[vertex->index] &&
        !(lower_node(variant, vertex, error) && ltn_lower_settle(variant, error)))
      return FALSE;
  }
  for (guint i = 0; i < order->len; i++) {
    const LtnVertex *vertex = order->pdata[i];
    LtnStep *recall = variant->results[vertex->index];
    if (recall && ltn_vertex_is(vertex, LTN_UNIT_DELAY))
      set_store(variant, recall, ltn_tap_link(variant, vertex->inputs[0], recall->size));
  }
  return TRUE;
}

static LtnPlanOutput *output_at(const LtnPlan *plan, guint index) {
  return &g_array_index(plan->outputs, LtnPlanOutput, index);
}

/* Every reduce belongs to the plain variant, so that none is folded into twice. */
static gboolean need_folds(LtnVariant *variant, GError **error) {
  const GArray *folds = variant->options->folds;
  for (guint i = 0; folds && variant->nearest.width == 0 && i < folds->len; i++) {
    const char *id = ltn_parcels_at(folds, i)->node;
    const LtnVertex *vertex = ltn_graph_find(variant->scene->graph, id);
    if (!vertex || !ltn_vertex_is(vertex, LTN_UNIT_REDUCE))
      return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "there is no reduce node '%s'", id);
    ltn_graph_mark_upstream(vertex, variant->needed);
  }
  return TRUE;
}

/* Lowers the outputs of the variant @nearest, and marks them as done. */
static gboolean lower_variant(LtnPlan *plan, const LtnPlanOptions *options, LtnSize nearest,
                              const LtnSize *variants, gboolean *done, GError **error) {
  guint count = plan->scene->graph->vertices->len;
  g_autofree gboolean *needed = g_new0(gboolean, count), *deep = g_new0(gboolean, count);
  g_autofree LtnStep **results = g_new0(LtnStep *, count);
  g_autofree LtnLoop **loops = g_new0(LtnLoop *, count);
  g_autoptr(GPtrArray) fresh = g_ptr_array_new();
  LtnVariant variant = {plan, plan->scene, options, nearest, needed, deep, results, loops, fresh};
  g_autoptr(GPtrArray) outputs = g_ptr_array_new();
  for (guint i = 0; i < plan->outputs->len; i++) {
    LtnPlanOutput *output = output_at(plan, i);
    if (done[i] || !ltn_size_equal(variants[i], variant.nearest))
      continue;
    done[i] = TRUE;
    g_ptr_array_add(outputs, output);
    ltn_graph_mark_upstream(link_of(output).vertex, needed);
    if (output->format.depth > LTN_HALF_FLOAT_BITS)
      ltn_graph_mark_upstream(output->vertex, deep);
  }
  if (!need_folds(&variant, error) || !lower_nodes(&variant, error))
    return FALSE;
  for (guint i = 0; i < outputs->len; i++)
    lower_output(&variant, outputs->pdata[i]);
  return ltn_lower_settle(&variant, error) && ltn_lower_check_ended(&variant, error);
}

static const LtnVertex *source_as_it_is(const LtnScene *scene, const LtnPlanOutput *output) {
  const LtnVertex *from = link_of(output).vertex;
  if (!from || !scene->facts[from->index].wire.direct)
    return NULL;
  gboolean same = ltn_format_same_samples(&scene->facts[from->index].format, &output->format);
  return same && !ltn_settings_is(&from->settings, "end", "clear") ? from : NULL;
}

static void push_roots(const LtnPlan *plan, GPtrArray *stack) {
  for (guint i = 0; i < plan->steps->len; i++)
    if (((LtnStep *)plan->steps->pdata[i])->kind == LTN_STEP_ENCODE)
      g_ptr_array_add(stack, plan->steps->pdata[i]);
  for (guint i = 0; i < plan->loops->len; i++) {
    const LtnLoopSteps *steps = ((LtnLoop *)plan->loops->pdata[i])->steps;
    g_ptr_array_add(stack, steps->frame);
    g_ptr_array_add(stack, steps->combined);
  }
}

/* Further outputs that nothing takes are not stored. */
static void drop_idle_outputs(LtnPlan *plan) {
  for (guint i = 0; i < plan->steps->len; i++)
    ((LtnStep *)plan->steps->pdata[i])->outputs = 1;
  for (guint s = 0; s < plan->steps->len; s++) {
    const LtnStep *step = plan->steps->pdata[s];
    for (guint i = 0; step->live && i < step->taps->len; i++) {
      const LtnTap *tap = ltn_step_tap(step, i);
      if (tap->step)
        tap->step->outputs = MAX(tap->step->outputs, tap->output + 1);
    }
    if (step->live && step->store)
      step->store->outputs = MAX(step->store->outputs, step->store_output + 1);
  }
  for (guint i = 0; i < plan->loops->len; i++) {
    const LtnLoopSteps *steps = ((LtnLoop *)plan->loops->pdata[i])->steps;
    if (steps->combined)
      steps->combined->outputs = MAX(steps->combined->outputs, steps->combined_output + 1);
  }
}

/* Drops the steps whose results nothing reads, and tells the others their readers. */
static void keep_live_steps(LtnPlan *plan) {
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  push_roots(plan, stack);
  while (stack->len > 0) {
    LtnStep *step = g_ptr_array_steal_index(stack, stack->len - 1);
    if (!step || step->live)
      continue;
    step->live = TRUE;
    g_ptr_array_add(stack, step->store);
    for (const LtnLoop *loop = step->varies; loop; loop = loop->parent)
      g_ptr_array_add(stack, loop->steps->test);
    for (guint i = 0; i < step->taps->len; i++) {
      LtnStep *tapped = ltn_step_tap(step, i)->step;
      if (tapped)
        g_ptr_array_add(tapped->readers, step);
      g_ptr_array_add(stack, tapped);
    }
  }
  for (guint i = 0; i < plan->steps->len; i++) {
    LtnStep *step = plan->steps->pdata[i];
    if (step->recalled_by && !step->recalled_by->live)
      step->recalled_by = NULL;
  }
}

/* Stretching the rows that an array is folded into would shuffle its elements. */
static gboolean check_length(const LtnPlan *plan, const LtnStep *step, int given, GError **error) {
  return given <= 1 || step->length == 0 || given == step->length ||
         MAX(given, step->length) <= LTN_MAX_UNFOLDED_LENGTH ||
         ltn_fail(error, LTN_ERROR_INVALID, ltn_scene_place(plan->scene, step->vertex),
                  "it has %d elements and is given an array of %d, but past %d an array cannot be "
                  "stretched; make them one length, or read it with X_AT",
                  step->length, given, LTN_MAX_UNFOLDED_LENGTH);
}

static gboolean check_lengths(const LtnPlan *plan, GError **error) {
  for (guint s = 0; s < plan->steps->len; s++) {
    const LtnStep *step = plan->steps->pdata[s];
    if (step->live && step->store && !check_length(plan, step, step->store->length, error))
      return FALSE;
    for (guint i = 0; step->live && i < step->taps->len; i++) {
      const LtnTap *tap = ltn_step_tap(step, i);
      if (tap->in_place && !check_length(plan, step, tap->length, error))
        return FALSE;
    }
  }
  return TRUE;
}

gboolean ltn_lower(LtnPlan *plan, const LtnPlanOptions *options, GError **error) {
  guint count = plan->outputs->len;
  g_autofree LtnSize *variants = g_new0(LtnSize, count);
  g_autofree gboolean *done = g_new0(gboolean, count);
  for (guint i = 0; i < count; i++) {
    LtnPlanOutput *output = output_at(plan, i);
    output->same_as = source_as_it_is(plan->scene, output);
    done[i] = output->same_as != NULL;
    variants[i] = ltn_scene_chroma_variant(plan->scene, output->vertex, &output->format);
  }
  if (!lower_variant(plan, options, (LtnSize){0}, variants, done, error))
    return FALSE;
  for (guint i = 0; i < count; i++)
    if (!done[i] && !lower_variant(plan, options, variants[i], variants, done, error))
      return FALSE;
  keep_live_steps(plan);
  drop_idle_outputs(plan);
  return check_lengths(plan, error);
}
