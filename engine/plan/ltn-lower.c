/* Turns the nodes that the outputs need into steps. */
#include "ltn-steps.h"

/* Outputs may disagree on how a source's chroma is enlarged, and then what lies between is drawn
 * for each. A variant is the outputs that agree. */
typedef struct {
  LtnPlan *plan;
  const LtnScene *scene;
  gboolean no_half;
  LtnSize nearest; /* Automatic chroma is nearest for 4:2:0 sources of this size. */
  gboolean *needed;
  gboolean *feeds_deep_output;
  LtnStep **results; /* By vertex index. */
} Variant;

LtnTap *ltn_step_tap(const LtnStep *step, guint index) {
  return &g_array_index(step->taps, LtnTap, index);
}

static LtnPrecision precision_of(const Variant *variant, const LtnVertex *vertex) {
  return vertex->precision ?: variant->scene->graph->precision ?: LTN_PRECISION_AUTO;
}

static LtnTexel texel_of(const Variant *variant, const LtnVertex *vertex) {
  LtnPrecision precision = precision_of(variant, vertex);
  if (precision == LTN_PRECISION_BYTE)
    return LTN_TEXEL_BYTE;
  gboolean deep = variant->no_half || vertex->in_cycle ||
                  variant->scene->facts[vertex->index].deep ||
                  variant->feeds_deep_output[vertex->index];
  return deep || precision == LTN_PRECISION_FLOAT ? LTN_TEXEL_FLOAT : LTN_TEXEL_HALF;
}

static LtnStep *add_step(Variant *variant, LtnStepKind kind, const LtnVertex *vertex,
                         LtnSize size) {
  LtnStep *step = g_new0(LtnStep, 1);
  *step = (LtnStep){kind,
                    vertex,
                    size,
                    texel_of(variant, vertex),
                    .taps = g_array_new(FALSE, TRUE, sizeof(LtnTap)),
                    .outputs = 1,
                    .readers = g_ptr_array_new()};
  g_ptr_array_add(variant->plan->steps, step);
  return step;
}

static LtnSize size_of(const Variant *variant, const LtnVertex *vertex) {
  return variant->scene->facts[vertex->index].wire.size;
}

static LtnTap tap_step(LtnStep *step, guint output) {
  return (LtnTap){step, .output = output, .size = step->size};
}

static LtnTap tap_link(const Variant *variant, LtnLink link, LtnSize unwired) {
  return link.vertex ? tap_step(variant->results[link.vertex->index], link.output)
                     : (LtnTap){.size = unwired};
}

static void add_tap(LtnStep *step, LtnTap tap, LtnRead how) {
  tap.read = how != LTN_READ_NEVER;
  tap.by_value = how == LTN_READ_OWN_PIXEL && ltn_size_equal(tap.size, step->size);
  if (!tap.read)
    tap.step = NULL;
  g_array_append_val(step->taps, tap);
}

static LtnStep *add_copy(Variant *variant, const LtnVertex *vertex, LtnSize size, LtnTap from) {
  LtnStep *copy = add_step(variant, LTN_STEP_COPY, vertex, size);
  if (from.step)
    copy->texel = MAX(copy->texel, from.step->texel);
  add_tap(copy, from, LTN_READ_OWN_PIXEL);
  return copy;
}

static LtnStep *add_recall(Variant *variant, const LtnVertex *vertex, LtnSize size,
                           const char *target) {
  LtnStep *recall = add_step(variant, LTN_STEP_RECALL, vertex, size);
  recall->state = g_strdup_printf("%s.%s@%dx%d", vertex->node->id, target, variant->nearest.width,
                                  variant->nearest.height);
  return recall;
}

/* What is drawn anyway is drawn straight into the texture that the next frame recalls. */
static void set_store(Variant *variant, LtnStep *recall, LtnTap from) {
  LtnStep *store = from.step;
  if (!store || store->kind == LTN_STEP_RECALL || store->recalled_by || store->outputs > 1 ||
      !ltn_size_equal(store->size, recall->size))
    store = add_copy(variant, recall->vertex, recall->size, from);
  store->texel = recall->texel = MAX(store->texel, recall->texel);
  store->recalled_by = recall;
  recall->store = store;
}

static gboolean has_automatic_chroma(const LtnScene *scene, const LtnVertex *vertex, LtnSize size) {
  const LtnFormat *format = &scene->facts[vertex->index].format;
  return ltn_vertex_is(vertex, LTN_UNIT_SOURCE) && ltn_format_is_420(format) &&
         ltn_size_equal(format->size, size) && ltn_settings_is(&vertex->settings, "chroma", "auto");
}

static LtnStep *lower_source(Variant *variant, const LtnVertex *vertex) {
  LtnStep *step = add_step(variant, LTN_STEP_DECODE, vertex, size_of(variant, vertex));
  step->nearest_chroma = ltn_settings_is(&vertex->settings, "chroma", "nearest") ||
                         has_automatic_chroma(variant->scene, vertex, variant->nearest);
  /* Byte precision rounds after units only. Any earlier loss could tip that rounding. */
  if (step->texel == LTN_TEXEL_BYTE)
    step->texel = LTN_TEXEL_FLOAT;
  return step;
}

static LtnStep *lower_delay(Variant *variant, const LtnVertex *vertex) {
  LtnStep *recall = add_recall(variant, vertex, size_of(variant, vertex), "");
  if (vertex->inputs[1].vertex)
    add_tap(recall, tap_link(variant, vertex->inputs[1], recall->size), LTN_READ_OWN_PIXEL);
  return recall;
}

/* The state of one shader node's images, as its passes go by. */
typedef struct {
  Variant *variant;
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
    images->images[i] =
        tap_link(images->variant, is_input ? vertex->inputs[i] : (LtnLink){0}, size);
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
    images->images[target] = tap_step(recall, 0);
  }
}

static LtnStep *lower_pass(Images *images, guint index) {
  const LtnShaderPass *pass = ltn_shader_pass(images->shader, index);
  LtnStep *step =
      add_step(images->variant, LTN_STEP_SHADER, images->vertex, images->pass_sizes[index]);
  step->shader = images->shader;
  step->shader_pass = index;
  for (guint i = 0; i < ltn_shader_count_images(images->shader); i++) {
    LtnTap tap = images->images[i];
    tap.filter = ltn_shader_image(images->shader, i)->filter;
    tap.wrap = ltn_shader_image(images->shader, i)->wrap;
    /* Derivatives look at neighbors, which lie outside the picture at its edges. */
    gboolean sampled = pass->needs_fragments && pass->reads[i] != LTN_READ_NEVER;
    add_tap(step, tap, sampled ? LTN_READ_ANYWHERE : pass->reads[i]);
  }
  if (pass->target >= 0) {
    step->texel = target_texel(ltn_shader_image(images->shader, pass->target), step->texel,
                               index + 1 == ltn_shader_count_passes(images->shader));
    images->images[pass->target] = tap_step(step, 0);
  }
  step->quantize = step->texel == LTN_TEXEL_BYTE;
  return step;
}

static LtnStep *lower_passes(Images *images) {
  Variant *variant = images->variant;
  LtnStep *last = NULL;
  start_images(images);
  for (guint p = 0; p < ltn_shader_count_passes(images->shader); p++)
    last = lower_pass(images, p);
  g_assert(last);
  last->outputs = images->vertex->settings.unit->outputs->len;
  for (guint i = 0; i < ltn_shader_count_images(images->shader); i++)
    if (images->recalls[i])
      set_store(variant, images->recalls[i], images->images[i]);

  LtnSize size = size_of(variant, images->vertex);
  gboolean quantize = precision_of(variant, images->vertex) == LTN_PRECISION_BYTE;
  if (last->outputs == 1 && (!ltn_size_equal(last->size, size) || last->quantize != quantize)) {
    last = add_copy(variant, images->vertex, size, tap_step(last, 0));
    last->quantize = quantize;
  }
  return last;
}

static LtnStep *lower_shader(Variant *variant, const LtnVertex *vertex, GError **error) {
  const LtnShader *shader = variant->scene->facts[vertex->index].shader;
  guint passes = ltn_shader_count_passes(shader);
  LtnSize size = size_of(variant, vertex);
  g_autofree LtnSize *inputs = ltn_scene_input_sizes(variant->scene, vertex, size);
  g_autofree LtnSize *pass_sizes = g_new(LtnSize, passes);
  for (guint p = 0; p < passes; p++) {
    LtnSizeScope scope = {size, inputs, vertex->settings.values};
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

static void lower_output(Variant *variant, LtnPlanOutput *output) {
  LtnSize size = output->format.size;
  LtnTap tap = tap_link(variant, link_of(output), size);
  if (!ltn_size_equal(tap.size, size))
    tap = tap_step(add_copy(variant, output->vertex, size, tap), 0);
  LtnStep *encode = add_step(variant, LTN_STEP_ENCODE, output->vertex, size);
  encode->output = output;
  add_tap(encode, tap, LTN_READ_OWN_PIXEL);
}

static gboolean lower_nodes(Variant *variant, GError **error) {
  const GPtrArray *order = variant->scene->graph->order;
  for (guint i = 0; i < order->len; i++) {
    const LtnVertex *vertex = order->pdata[i];
    LtnStep **result = &variant->results[vertex->index];
    if (!variant->needed[vertex->index])
      continue;
    if (ltn_vertex_is(vertex, LTN_UNIT_SOURCE))
      *result = lower_source(variant, vertex);
    else if (ltn_vertex_is(vertex, LTN_UNIT_DELAY))
      *result = lower_delay(variant, vertex);
    else if (ltn_vertex_is(vertex, LTN_UNIT_SHADER))
      *result = lower_shader(variant, vertex, error);
    else
      ltn_set_error(error, LTN_ERROR_INVALID, ltn_scene_place(variant->scene, vertex),
                    "a closed flow has no ports");
    if (!*result)
      return FALSE;
  }
  for (guint i = 0; i < order->len; i++) {
    const LtnVertex *vertex = order->pdata[i];
    LtnStep *recall = variant->results[vertex->index];
    if (recall && ltn_vertex_is(vertex, LTN_UNIT_DELAY))
      set_store(variant, recall, tap_link(variant, vertex->inputs[0], recall->size));
  }
  return TRUE;
}

static LtnPlanOutput *output_at(const LtnPlan *plan, guint index) {
  return &g_array_index(plan->outputs, LtnPlanOutput, index);
}

/* Lowers the outputs from @first on that share its variant, and marks them as done. */
static gboolean lower_variant(LtnPlan *plan, const LtnPlanOptions *options, guint first,
                              const LtnSize *variants, gboolean *done, GError **error) {
  guint count = plan->scene->graph->vertices->len;
  g_autofree gboolean *needed = g_new0(gboolean, count), *deep = g_new0(gboolean, count);
  g_autofree LtnStep **results = g_new0(LtnStep *, count);
  Variant variant = {plan, plan->scene, options->no_half, variants[first], needed, deep, results};
  g_autoptr(GPtrArray) outputs = g_ptr_array_new();
  for (guint i = first; i < plan->outputs->len; i++) {
    LtnPlanOutput *output = output_at(plan, i);
    if (done[i] || !ltn_size_equal(variants[i], variant.nearest))
      continue;
    done[i] = TRUE;
    g_ptr_array_add(outputs, output);
    ltn_graph_mark_upstream(link_of(output).vertex, needed);
    if (output->format.depth > LTN_HALF_FLOAT_BITS)
      ltn_graph_mark_upstream(output->vertex, deep);
  }
  if (!lower_nodes(&variant, error))
    return FALSE;
  for (guint i = 0; i < outputs->len; i++)
    lower_output(&variant, outputs->pdata[i]);
  return TRUE;
}

static LtnSize variant_of(const LtnScene *scene, const LtnPlanOutput *output) {
  for (guint i = 0; ltn_format_is_420(&output->format) && i < scene->graph->vertices->len; i++)
    if (has_automatic_chroma(scene, ltn_graph_vertex(scene->graph, i), output->format.size))
      return output->format.size;
  return (LtnSize){0};
}

static const LtnVertex *source_as_it_is(const LtnScene *scene, const LtnPlanOutput *output) {
  const LtnVertex *from = link_of(output).vertex;
  if (!from || !scene->facts[from->index].wire.direct)
    return NULL;
  gboolean same = ltn_format_same_samples(&scene->facts[from->index].format, &output->format);
  return same && !ltn_settings_is(&from->settings, "end", "clear") ? from : NULL;
}

/* Drops the steps whose results nothing reads, and tells the others their readers. */
static void keep_live_steps(LtnPlan *plan) {
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  for (guint i = 0; i < plan->steps->len; i++)
    if (((LtnStep *)plan->steps->pdata[i])->kind == LTN_STEP_ENCODE)
      g_ptr_array_add(stack, plan->steps->pdata[i]);
  while (stack->len > 0) {
    LtnStep *step = g_ptr_array_steal_index(stack, stack->len - 1);
    if (!step || step->live)
      continue;
    step->live = TRUE;
    g_ptr_array_add(stack, step->store);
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

static gboolean check_sizes(const LtnPlan *plan, int max_side, GError **error) {
  for (guint i = 0; i < plan->steps->len; i++) {
    const LtnStep *step = plan->steps->pdata[i];
    if (step->live && MAX(step->size.width, step->size.height) > max_side)
      return ltn_fail(error, LTN_ERROR_LIMIT, ltn_scene_place(plan->scene, step->vertex),
                      "%dx%d is too large for this device, which allows %d pixels a side",
                      step->size.width, step->size.height, max_side);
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
    variants[i] = variant_of(plan->scene, output);
  }
  for (guint i = 0; i < count; i++)
    if (!done[i] && !lower_variant(plan, options, i, variants, done, error))
      return FALSE;
  keep_live_steps(plan);
  return check_sizes(plan, options->max_side, error);
}
