/* Gathers steps into passes. Going from the outputs back, a step joins its readers' pass if they
 * are all in one and want only their own pixel. So no step is computed twice, and a diamond costs
 * what a chain does. Only a plain decode may be copied, into readers that read it on a grid. */
#include "ltn-steps.h"

enum {
  /* Drivers take more than linear time to compile, so a pass stops growing at these. */
  MOST_STEPS = 24,
  MOST_WEIGHT = 24000,
  /* A pass that writes YUV has its code inlined once for each pixel of a block. */
  MOST_WEIGHT_IN_BLOCKS = 2000,
  CONVERSION_WEIGHT = 60,
  HOST_UNIFORMS = 8,
  LEAST_NARROWING = 3,
};

/* What a pass has used up. */
typedef struct {
  guint steps;
  guint weight;
  guint samplers;
  guint uniforms;
  guint loops;
} Load;

typedef struct {
  const LtnPlanOptions *options;
  const LtnScene *scene;
  GHashTable *loads; /* By pass. */
} Fuser;

LtnStep *ltn_pass_step(const LtnPass *pass, guint index) {
  return pass->steps->pdata[index];
}

LtnStep *ltn_pass_root(const LtnPass *pass) {
  return ltn_pass_step(pass, pass->steps->len - 1);
}

static LtnSize block_of(const LtnStep *root, const LtnPlanOptions *options) {
  const LtnFormat *format = root->output ? &root->output->format : NULL;
  if (!format || !format->yuv)
    return (LtnSize){1, 1};
  gboolean packs = !(options->disabled & LTN_SPEEDUP_PACKING);
  return (LtnSize){packs ? LTN_PACKED_PIXELS : 1 << format->shift_x, 1 << format->shift_y};
}

LtnSize ltn_pass_span(const LtnPass *pass) {
  gboolean exact =
      pass->size.width % pass->block.width == 0 && pass->size.height % pass->block.height == 0;
  return exact ? pass->block : (LtnSize){1, 1};
}

const LtnShaderPass *ltn_step_code(const LtnStep *step) {
  return step->shader ? ltn_shader_pass(step->shader, step->shader_pass) : NULL;
}

guint ltn_step_weight(const LtnStep *step) {
  return step->shader ? MAX(1, MIN(ltn_step_code(step)->weight, MOST_WEIGHT + 1))
                      : CONVERSION_WEIGHT;
}

static Load load_of(const Fuser *fuser, const LtnStep *step) {
  Load load = {1, ltn_step_weight(step), 0, step->taps->len + 1};
  for (guint i = 0; i < step->taps->len; i++) {
    const LtnTap *tap = ltn_step_tap(step, i);
    load.samplers += tap->read && (tap->step || !tap->by_value);
  }
  if (step->kind == LTN_STEP_DECODE)
    load.samplers = ltn_format_planes(&fuser->scene->facts[step->vertex->index].format);
  if (step->shader) {
    load.uniforms += step->vertex->settings.unit->params->len;
    load.uniforms += ltn_shader_has_shapes(step->shader) ? step->taps->len + 1 : 0;
    load.loops = ltn_step_code(step)->loops != FALSE;
  }
  return load;
}

/* Each tap is counted as a sampler until what it taps joins the pass. */
static Load load_with(const Fuser *fuser, const LtnPass *pass, const LtnStep *step) {
  const Load *now = g_hash_table_lookup(fuser->loads, pass);
  Load more = load_of(fuser, step);
  return (Load){now->steps + more.steps, now->weight + more.weight,
                now->samplers + more.samplers - step->readers->len, now->uniforms + more.uniforms,
                now->loops + more.loops};
}

static gboolean is_alone(const Fuser *fuser, const LtnStep *step) {
  return fuser->options->alone && fuser->options->alone[step->vertex->index];
}

static gboolean has_vertex_shader(const LtnStep *step) {
  return step->shader && ltn_shader_has_vertex(step->shader);
}

static const char *objection_of_readers(const Fuser *fuser, const LtnStep *step) {
  const LtnPass *pass = ((LtnStep *)step->readers->pdata[0])->pass;
  for (guint r = 0; r < step->readers->len; r++) {
    const LtnStep *reader = step->readers->pdata[r];
    for (guint i = 0; i < reader->taps->len; i++) {
      const LtnTap *tap = ltn_step_tap(reader, i);
      if (tap->step == step && !tap->by_value)
        return ltn_size_equal(step->size, reader->size) ? "it is read at other pixels"
                                                        : "it is read at another size";
    }
    if (reader->loop != step->loop)
      return "a wire into or out of a loop reads it";
    if (is_alone(fuser, step) || is_alone(fuser, reader))
      return "the fused shader did not compile";
    if (reader->pass != pass)
      return "more than one pass reads it";
  }
  return NULL;
}

static const char *objection_of_pass(const Fuser *fuser, const LtnPass *pass, const LtnStep *step) {
  /* Until the pass is finished, its steps stand last first. */
  const LtnPlanOutput *output = ltn_pass_step(pass, 0)->output;
  gboolean in_blocks = output && output->format.yuv;
  Load load = load_with(fuser, pass, step);
  if (ltn_step_is_worth_caching(step, ltn_pass_step(pass, 0), fuser->options))
    return "it does not change with time";
  if (output && step->shader && ltn_step_code(step)->needs_fragments)
    return "its derivatives need one upright fragment to a pixel";
  /* llvmpipe stops looping after a fixed count in an invocation, which fusing must not lower. */
  if (load.loops > (in_blocks || ltn_pass_step(pass, 0)->kind == LTN_STEP_TEST ? 0 : 1))
    return "its loop needs an invocation to itself";
  if (load.samplers > fuser->options->max_samplers)
    return "the pass would have too many textures";
  if (load.uniforms + HOST_UNIFORMS > fuser->options->max_uniforms)
    return "the pass would have too many uniforms";
  if (load.steps > MOST_STEPS || load.weight > (in_blocks ? MOST_WEIGHT_IN_BLOCKS : MOST_WEIGHT))
    return "the pass would be too long to compile quickly";
  return NULL;
}

/* Why @step cannot join its readers' pass, or NULL. */
static const char *objection(const Fuser *fuser, const LtnStep *step) {
  if (step->kind == LTN_STEP_ENCODE)
    return "it is an output";
  if (step->kind == LTN_STEP_RECALL)
    return "it starts feedback";
  if (step->recalled_by)
    return "it is kept for the next frame";
  if (step->kind == LTN_STEP_CARRY)
    return "it starts a repeat";
  if (step->kind == LTN_STEP_TEST)
    return "it tells when to stop repeating";
  if (step->kept)
    return "a repeat or a reduce takes it";
  if (fuser->options->disabled & LTN_SPEEDUP_FUSE)
    return "fusion is off";
  if (step->outputs > 1)
    return "it has several outputs";
  if (has_vertex_shader(step))
    return "it has a vertex shader";
  return objection_of_readers(fuser, step)
             ?: objection_of_pass(fuser, ((LtnStep *)step->readers->pdata[0])->pass, step);
}

static gboolean is_wanted_steadily(const LtnStep *step) {
  for (guint r = 0; r < step->readers->len; r++) {
    const LtnStep *reader = step->readers->pdata[r];
    if (reader->steady && step->kind != LTN_STEP_RECALL)
      return TRUE;
  }
  return step->kind == LTN_STEP_ENCODE || step->recalled_by;
}

/* Loops run whole or not at all. By their last step, all that reads them has been judged. */
static gboolean is_loop_steady(const LtnLoop *loop) {
  LtnLoopSteps *steps = ltn_loop_outermost(loop)->steps;
  for (guint i = 0; !steps->judged && i < steps->all->len; i++)
    steps->steady |= is_wanted_steadily(steps->all->pdata[i]);
  for (guint i = 0; !steps->judged && i < steps->carries->len; i++)
    steps->steady |= is_wanted_steadily(steps->carries->pdata[i]);
  steps->judged = TRUE;
  return steps->steady || ltn_loop_is_reduce(loop);
}

/* Outside any loop, only the frame that a reduce takes is kept. */
static gboolean is_steady(const LtnStep *step) {
  return step->varies ? is_loop_steady(step->varies) : step->kept || is_wanted_steadily(step);
}

static gboolean serves_only_checks(const LtnStep *step) {
  if (!step->loop || step->kept || step->recalled_by)
    return FALSE;
  for (guint r = 0; r < step->readers->len; r++) {
    const LtnStep *reader = step->readers->pdata[r];
    if (!reader->checks_only || reader->loop != step->loop)
      return FALSE;
  }
  return TRUE;
}

/* Tells each loop which passes are its own. */
static void bound_loops(LtnPlan *plan) {
  for (guint p = 0; p < plan->passes->len; p++) {
    for (LtnLoop *loop = ltn_pass_root(plan->passes->pdata[p])->loop; loop; loop = loop->parent) {
      loop->first_pass = loop->end_pass ? loop->first_pass : p;
      loop->end_pass = p + 1;
    }
  }
}

static void reverse(GPtrArray *array) {
  for (guint i = 0; i < array->len / 2; i++) {
    gpointer item = array->pdata[i];
    array->pdata[i] = array->pdata[array->len - 1 - i];
    array->pdata[array->len - 1 - i] = item;
  }
}

/* A block shares its reads. A single pixel gains only if they need not be interpolated. */
static gboolean gains_from_grid(const Fuser *fuser, const LtnStep *step, guint index) {
  const LtnTap *tap = ltn_step_tap(step, index);
  LtnGrid grid = step->fixed && tap->step && !tap->by_value ? ltn_step_code(step)->grids[index]
                                                            : LTN_GRID_NONE;
  if (fuser->options->disabled & LTN_SPEEDUP_NEIGHBORS || grid == LTN_GRID_NONE)
    return FALSE;
  if (tap->filter == LTN_FILTER_NEAREST)
    return ltn_pass_span(step->pass).width > 1;
  return grid == LTN_GRID_SHIFTED && ltn_size_equal(tap->size, step->size);
}

/* Fetching planes for each read beats a pass that decodes them only if the reads are shared, or are
 * made for far fewer pixels. */
static gboolean gains_from_planes(const LtnStep *reader, guint index) {
  const LtnTap *tap = ltn_step_tap(reader, index);
  LtnGrid grid =
      reader->fixed && !tap->by_value ? ltn_step_code(reader)->grids[index] : LTN_GRID_NONE;
  if (grid == LTN_GRID_SHIFTED && ltn_size_equal(tap->size, reader->size))
    return ltn_pass_span(reader->pass).width == LTN_PACKED_PIXELS;
  return grid != LTN_GRID_NONE && tap->filter == LTN_FILTER_NEAREST &&
         tap->size.width >= LEAST_NARROWING * reader->size.width;
}

static gboolean can_decode_on_demand(const Fuser *fuser, const LtnStep *step) {
  return step->kind == LTN_STEP_DECODE && !step->kept && !step->recalled_by &&
         !is_alone(fuser, step) &&
         !(fuser->options->disabled & (LTN_SPEEDUP_FUSE | LTN_SPEEDUP_NEIGHBORS)) &&
         ltn_decode_packs(fuser->scene, step, fuser->options) &&
         !ltn_scene_converts_color(fuser->scene, step->vertex);
}

static void join(Fuser *fuser, LtnStep *step, LtnPass *pass, Load load) {
  step->pass = pass;
  g_ptr_array_add(pass->steps, step);
  g_hash_table_insert(fuser->loads, pass, g_memdup2(&load, sizeof load));
}

/* Gives a tap a decode of its own, in its reader's pass. */
static gboolean decode_on_demand(Fuser *fuser, LtnPlan *plan, LtnStep *reader, LtnTap *tap) {
  LtnStep *decode = g_memdup2(tap->step, sizeof *decode);
  decode->taps = g_array_copy(decode->taps);
  decode->readers = g_ptr_array_new();
  decode->on_demand = TRUE;
  g_ptr_array_add(decode->readers, reader);
  g_ptr_array_add(plan->steps, decode);
  Load load = load_with(fuser, reader->pass, decode);
  decode->live = load.samplers <= fuser->options->max_samplers;
  if (decode->live) {
    *tap =
        (LtnTap){decode, .size = tap->size, .read = TRUE, .filter = tap->filter, .on_grid = TRUE};
    join(fuser, decode, reader->pass, load);
  }
  return decode->live;
}

/* What is left of the decode may be nothing. */
static void spread_decode(Fuser *fuser, LtnPlan *plan, LtnStep *decode) {
  for (guint r = decode->readers->len; r-- > 0;) {
    LtnStep *reader = decode->readers->pdata[r];
    for (guint i = 0; !reader->loop && !is_alone(fuser, reader) && i < reader->taps->len; i++) {
      LtnTap *tap = ltn_step_tap(reader, i);
      if (tap->step == decode && gains_from_planes(reader, i) &&
          decode_on_demand(fuser, plan, reader, tap)) {
        g_ptr_array_remove_index_fast(decode->readers, r);
        break;
      }
    }
  }
  decode->live = decode->readers->len > 0;
}

static gboolean place_step(Fuser *fuser, LtnPlan *plan, LtnStep *step, GError **error) {
  step->steady = is_steady(step);
  step->checks_only = serves_only_checks(step);
  step->reason = objection(fuser, step);
  Load load;
  if (step->reason) {
    step->pass = g_new0(LtnPass, 1);
    *step->pass = (LtnPass){step->size,
                            .block = block_of(step, fuser->options),
                            .first_frame_only = !step->steady,
                            .loop = step->loop,
                            .checks_only = step->checks_only,
                            .is_test = step->kind == LTN_STEP_TEST,
                            .steps = g_ptr_array_new()};
    g_ptr_array_add(plan->passes, step->pass);
    load = load_of(fuser, step);
  } else {
    step->pass = ((LtnStep *)step->readers->pdata[0])->pass;
    load = load_with(fuser, step->pass, step);
  }
  join(fuser, step, step->pass, load);
  for (guint i = 0; i < step->taps->len; i++)
    ltn_step_tap(step, i)->on_grid = gains_from_grid(fuser, step, i);
  return load.samplers <= fuser->options->max_samplers ||
         ltn_fail(error, LTN_ERROR_LIMIT, ltn_scene_place(plan->scene, step->vertex),
                  "it reads %u images at once, and this device allows %u", load.samplers,
                  fuser->options->max_samplers);
}

gboolean ltn_fuse(LtnPlan *plan, const LtnPlanOptions *options, GError **error) {
  g_autoptr(GHashTable) loads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  Fuser fuser = {options, plan->scene, loads};
  for (guint i = plan->order->len; i-- > 0;) {
    LtnStep *step = plan->order->pdata[i];
    if (step->live && can_decode_on_demand(&fuser, step))
      spread_decode(&fuser, plan, step);
    if (ltn_step_is_drawn(step) && !place_step(&fuser, plan, step, error))
      return FALSE;
  }
  for (guint i = 0; i < plan->steps->len; i++)
    if (((LtnStep *)plan->steps->pdata[i])->on_demand)
      g_ptr_array_insert(plan->order, 0, plan->steps->pdata[i]);
  reverse(plan->passes);
  for (guint p = 0; p < plan->passes->len; p++) {
    LtnPass *pass = plan->passes->pdata[p];
    reverse(pass->steps);
    for (guint i = 0; i < pass->steps->len; i++)
      ltn_pass_step(pass, i)->position = i;
  }
  bound_loops(plan);
  return TRUE;
}
