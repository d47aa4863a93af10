/* Writes the function of a pass that runs its steps for a pixel, and lists what must be bound to
 * it. Names come from positions in the pass, so that passes of one structure share a program. */
#include "ltn-pass-writer.h"

#include "ltn-convert.h"

enum {
  MOST_COPY_TAPS = 4,
};

static void clear_binding(gpointer binding) {
  g_free(((LtnBinding *)binding)->name);
}

static void clear_instance(gpointer data) {
  LtnInstance *instance = data;
  g_free((gpointer)instance->by_value);
  g_free((gpointer)instance->on_grid);
  g_clear_pointer(&instance->constants, g_hash_table_unref);
}

void ltn_writer_bind(LtnPassWriter *writer, LtnBinding binding) {
  g_array_append_val(writer->pass->bindings, binding);
}

static guint slot_of(LtnPassWriter *writer, const LtnTap *tap) {
  if (tap->step)
    return tap->step->slots[tap->output];
  return ltn_plan_add_slot(writer->plan, (LtnSlot){LTN_SLOT_BLANK, {1, 1}, 4, LTN_TEXEL_BYTE});
}

static void bind_tap(LtnPassWriter *writer, char *name, const LtnTap *tap) {
  LtnFilter filter = tap->by_value ? LTN_FILTER_NEAREST : tap->filter;
  ltn_writer_bind(writer,
                  (LtnBinding){LTN_BIND_TEXTURE, name, slot_of(writer, tap), filter, tap->wrap});
}

static gboolean is_fetched(const LtnPassWriter *writer, const LtnTap *tap) {
  return tap->step && (tap->step->pass != writer->pass || tap->step->kind == LTN_STEP_RECALL);
}

char *ltn_step_sampler(const LtnStep *step, guint index) {
  return g_strdup_printf("ltn_in%u_%u", step->position, index);
}

/* The expression for a tap that is read at the pixel itself. */
static char *value_of(const LtnPassWriter *writer, const LtnStep *step, guint index) {
  const LtnTap *tap = ltn_step_tap(step, index);
  if (!tap->step)
    return g_strdup("vec4(0.0)");
  if (!is_fetched(writer, tap))
    return g_strdup_printf("ltn_v%u_0", tap->step->position);
  g_autofree char *sampler = ltn_step_sampler(step, index);
  return g_strdup_printf("ltn_fetch(%s, ltn_at)", sampler);
}

static void declare_taps(LtnPassWriter *writer, const LtnStep *step) {
  for (guint i = 0; i < step->taps->len; i++) {
    const LtnTap *tap = ltn_step_tap(step, i);
    /* A shader declares the samplers that it reads by itself. */
    if (tap->by_value ? !is_fetched(writer, tap) : step->kind == LTN_STEP_SHADER)
      continue;
    char *name = ltn_step_sampler(step, i);
    ltn_code_printf(writer->code, "uniform sampler2D %s;\n", name);
    bind_tap(writer, name, tap);
  }
}

/* Enough bilinear taps that shrinking by up to eight passes over no pixel. */
static int copy_taps(int from, int to) {
  return CLAMP((from + 2 * to - 1) / (2 * to), 1, MOST_COPY_TAPS);
}

static void write_copy(LtnPassWriter *writer, const LtnStep *step, const char *pixel) {
  const LtnTap *tap = ltn_step_tap(step, 0);
  if (tap->by_value) {
    g_autofree char *value = value_of(writer, step, 0);
    ltn_code_printf(writer->code, "  vec4 %s = %s;\n", pixel, value);
    return;
  }
  int across = copy_taps(tap->size.width, ltn_step_whole_size(step).width);
  int down = copy_taps(tap->size.height, ltn_step_whole_size(step).height);
  ltn_code_printf(writer->code, "  vec4 %s = vec4(0.0);\n", pixel);
  for (int i = 0; i < across * down; i++) {
    g_autofree char *at = g_strdup_printf("vec2(ltn_at) + (vec2(%d, %d) + 0.5) / vec2(%d, %d)",
                                          i % across, i / across, across, down);
    g_autofree char *place = ltn_writer_stretched(step, at);
    ltn_code_printf(writer->code, "  %s += texture(ltn_in%u_0, %s) / %d.0;\n", pixel,
                    step->position, place, across * down);
  }
}

static void write_combination(LtnPassWriter *writer, const LtnStep *step, const char *pixel) {
  const LtnSettings *settings = &step->vertex->settings;
  const LtnNumberWords *words = ltn_number_words(step->numbers[0]);
  gboolean picks = ltn_settings_is(settings, "op", "min") || ltn_settings_is(settings, "op", "max");
  g_autofree char *a = value_of(writer, step, 0), *b = value_of(writer, step, 1);
  ltn_code_printf(writer->code, "  %s ltn_a = %s(%s), ltn_b = %s(%s);\n", words->type,
                  words->from_bits, a, words->from_bits, b);
  ltn_code_printf(writer->code, "  vec4 %s = %s(%s(ltn_a %s ltn_b));\n", pixel, words->to_bits,
                  picks ? ltn_settings_text(settings, "op") : "", picks ? "," : "+");
  /* GLSL lets min() and max() lose a NaN. */
  if (picks && step->numbers[0] == LTN_NUMBER_FLOAT)
    ltn_code_printf(writer->code,
                    "  %s = mix(mix(%s, ltn_a, isnan(ltn_a)), ltn_b, isnan(ltn_b));\n", pixel,
                    pixel);
}

static gboolean takes_mean(const LtnStep *step) {
  return step->kind == LTN_STEP_RESULT && ltn_settings_is(&step->vertex->settings, "op", "mean");
}

static void declare_count(LtnPassWriter *writer, const LtnStep *step) {
  char *name = g_strdup_printf("ltn_count%u", step->position);
  ltn_code_printf(writer->code, "uniform float %s;\n", name);
  ltn_writer_bind(writer, (LtnBinding){LTN_BIND_COUNT, name, .vertex = step->vertex});
}

/* The padding of a folded array has no say. NaN is no reason to stop. */
static void write_test(LtnPassWriter *writer, const LtnStep *step, const char *pixel) {
  ltn_code_printf(writer->code, "  ltn_done = %s.r != 0.0 && !isnan(%s.r);\n", pixel, pixel);
  if (step->length > 0)
    ltn_code_printf(writer->code,
                    "  if (ltn_row_at.y * %d + ltn_row_at.x >= %d) ltn_done = true;\n",
                    step->size.width, step->length);
}

/* All the steps that begin by copying their one input. */
static void write_passing(LtnPassWriter *writer, const LtnStep *step, const char *pixel) {
  const LtnTap *tap = ltn_step_tap(step, 0);
  write_copy(writer, step, pixel);
  if (tap->step)
    ltn_convert_write_number(writer->code, pixel, tap->step->numbers[tap->output],
                             step->numbers[0]);
  if (takes_mean(step))
    ltn_code_printf(writer->code, "  %s /= ltn_count%u;\n", pixel, step->position);
  if (step->kind == LTN_STEP_RESULT)
    ltn_convert_write_widening(writer->code, pixel, step->numbers[0],
                               writer->plan->scene->facts[step->vertex->index].wire.channels);
  if (step->kind == LTN_STEP_TEST)
    write_test(writer, step, pixel);
}

static void bind_shapes(LtnPassWriter *writer, const LtnStep *step, const LtnInstance *instance) {
  for (guint i = 0; i <= step->taps->len; i++) {
    LtnTap tap = i < step->taps->len
                     ? *ltn_step_tap(step, i)
                     : (LtnTap){.size = ltn_step_whole_size(step), .length = step->length};
    ltn_writer_bind(writer,
                    (LtnBinding){LTN_BIND_SHAPE, ltn_shader_symbol(instance, LTN_SYMBOL_SHAPE, i),
                                 .size = tap.size, .vertex = tap.filler, .length = tap.length});
  }
}

static void bind_instance(LtnPassWriter *writer, const LtnStep *step, const LtnInstance *instance) {
  if (ltn_shader_has_shapes(step->shader))
    bind_shapes(writer, step, instance);
  if (instance->tiled)
    ltn_writer_bind_windows(writer, step, instance);
  for (guint i = 0; i < step->vertex->settings.unit->params->len; i++)
    ltn_writer_bind(writer,
                    (LtnBinding){LTN_BIND_PARAM, ltn_shader_symbol(instance, LTN_SYMBOL_PARAM, i),
                                 .vertex = step->vertex, .param = i});
  for (guint i = 0; i < step->taps->len; i++) {
    const LtnTap *tap = ltn_step_tap(step, i);
    ltn_writer_bind(writer,
                    (LtnBinding){LTN_BIND_SIZE, ltn_shader_symbol(instance, LTN_SYMBOL_SIZE, i),
                                 .size = tap->size});
    if (tap->read && !tap->by_value && !(tap->step && tap->step->on_demand))
      bind_tap(writer, ltn_shader_symbol(instance, LTN_SYMBOL_SAMPLER, i), tap);
  }
}

static void write_call(LtnPassWriter *writer, const LtnStep *step, const LtnInstance *instance) {
  for (guint i = 0; i < step->taps->len; i++) {
    if (!ltn_step_tap(step, i)->by_value)
      continue;
    g_autofree char *name = ltn_shader_symbol(instance, LTN_SYMBOL_VALUE, i);
    g_autofree char *value = value_of(writer, step, i);
    ltn_code_printf(writer->code, "  %s = %s;\n", name, value);
  }
  g_autofree char *entry = ltn_shader_symbol(instance, LTN_SYMBOL_ENTRY, 0);
  ltn_code_printf(writer->code, "  %s();\n", entry);
  for (guint i = 0; i < step->outputs; i++) {
    g_autofree char *name = ltn_shader_symbol(instance, LTN_SYMBOL_OUTPUT, i);
    g_autofree char *value = ltn_convert_widened(name, step->numbers[i], step->channels[i]);
    ltn_code_printf(writer->code, "  vec4 ltn_v%u_%u = %s;\n", step->position, i, value);
  }
}

static void write_step(LtnPassWriter *writer, const LtnStep *step, const LtnInstance *instance) {
  g_autofree char *pixel = g_strdup_printf("ltn_v%u_0", step->position);
  if (step->kind == LTN_STEP_SHADER)
    write_call(writer, step, instance);
  else if (step->kind == LTN_STEP_DECODE)
    ltn_writer_write_decode(writer, step, pixel);
  else if (step->kind == LTN_STEP_COMBINE)
    write_combination(writer, step, pixel);
  else
    write_passing(writer, step, pixel);
  if (step->output)
    ltn_convert_write_encode(writer->code, pixel, &step->output->format,
                             writer->plan->scene->facts[step->vertex->index].wire.origin.transfer);
  for (guint i = 0; step->quantize && i < step->outputs; i++)
    ltn_code_printf(writer->code, "  ltn_v%u_%u = ltn_to_bytes(ltn_v%u_%u);\n", step->position, i,
                    step->position, i);
}

/* ltn_at counts rows from the bottom, as units do, and ltn_row_at from the top, as frames do. */
static void write_pixel_function(LtnPassWriter *writer) {
  const LtnStep *root = writer->root;
  ltn_code_printf(writer->code,
                  "vec4 ltn_pixel(ivec2 ltn_at) {\n"
                  "  ivec2 ltn_row_at = ivec2(ltn_at.x, int(ltn_size.y) - 1 - ltn_at.y);\n"
                  "  ltn_coord = vec4(vec2(ltn_at) + 0.5, 0.5, 1.0);\n"
                  "  ltn_norm = ltn_coord.xy / ltn_size;\n");
  ltn_writer_place_alone(writer);
  const LtnInstance *instance = (const LtnInstance *)writer->instances->data;
  for (guint i = 0; i < writer->pass->steps->len; i++) {
    const LtnStep *step = ltn_pass_step(writer->pass, i);
    if (!step->on_demand)
      write_step(writer, step, step->shader ? instance++ : NULL);
  }
  guint target = g_array_index(writer->pass->targets, guint, 0);
  const char *store =
      ltn_plan_slot(writer->plan, target)->texel == LTN_TEXEL_HALF ? "ltn_to_half" : "";
  for (guint i = 1; i < root->outputs; i++)
    ltn_code_printf(writer->code, "  ltn_out%u = %s(ltn_v%u_%u);\n", i, store, root->position, i);
  ltn_code_printf(writer->code, "  return %s(ltn_v%u_0);\n}\n", store, root->position);
}

static void add_instance(LtnPassWriter *writer, const LtnStep *step) {
  gboolean *by_value = g_new0(gboolean, step->taps->len + 1);
  gboolean *on_grid = g_new0(gboolean, step->taps->len + 1);
  for (guint i = 0; i < step->taps->len; i++) {
    by_value[i] = ltn_step_tap(step, i)->by_value;
    on_grid[i] = ltn_step_tap(step, i)->on_grid;
  }
  LtnInstance instance = {step->shader,
                          step->shader_pass,
                          writer->instances->len,
                          by_value,
                          .tiled = ltn_step_is_tiled(step),
                          .on_grid = on_grid};
  guint first = writer->pass->bindings->len;
  bind_instance(writer, step, &instance);
  if (step->fixed && !instance.tiled)
    ltn_writer_bind(writer,
                    (LtnBinding){LTN_BIND_SIZE,
                                 ltn_shader_symbol(&instance, LTN_SYMBOL_SIZE, step->taps->len),
                                 .size = step->size});
  instance.constants = step->fixed ? ltn_pass_constants(writer->pass, first) : NULL;
  g_array_append_val(writer->instances, instance);
  g_ptr_array_add(writer->pass->instance_nodes, step->vertex->node->id);
}

static LtnCode *write_instances(const GArray *array, LtnStage stage, int version) {
  const LtnInstance *instances = (const LtnInstance *)array->data;
  LtnCode *code = ltn_code_new();
  ltn_shader_write_prelude(code, stage, version, instances, array->len);
  for (guint i = 0; i < array->len; i++)
    if (stage == LTN_STAGE_FRAGMENT || ltn_shader_has_vertex(instances[i].shader))
      ltn_shader_write(code, stage, &instances[i]);
  return code;
}

static const LtnVertex *looping_node(const LtnPass *pass) {
  for (guint i = 0; i < pass->steps->len; i++) {
    const LtnStep *step = ltn_pass_step(pass, i);
    if (step->shader && ltn_step_code(step)->loops)
      return step->vertex;
  }
  return NULL;
}

void ltn_pass_write_text(LtnPlan *plan, LtnPass *pass, const LtnPlanOptions *options) {
  g_autoptr(GArray) instances = g_array_new(FALSE, FALSE, sizeof(LtnInstance));
  g_array_set_clear_func(instances, clear_instance);
  pass->bindings = g_array_new(FALSE, FALSE, sizeof(LtnBinding));
  g_array_set_clear_func(pass->bindings, clear_binding);
  pass->targets = g_array_new(FALSE, FALSE, sizeof(guint));
  pass->instance_nodes = g_ptr_array_new();
  LtnPassWriter writer = {plan, pass, ltn_pass_root(pass), .instances = instances,
                          .options = options};

  for (guint i = 0; i < pass->steps->len; i++)
    if (ltn_pass_step(pass, i)->shader)
      add_instance(&writer, ltn_pass_step(pass, i));
  if (writer.root->shader && ltn_shader_has_vertex(writer.root->shader))
    pass->vertex = write_instances(instances, LTN_STAGE_VERTEX, options->glsl_version);
  pass->group = ltn_pass_choose_group(pass, options);
  pass->looping = looping_node(pass);
  pass->watched = options->caps_loops ? pass->looping : NULL;
  writer.code = pass->fragment =
      write_instances(instances, LTN_STAGE_FRAGMENT, options->glsl_version);

  ltn_convert_write_helpers(writer.code, !(options->disabled & LTN_SPEEDUP_NEAREST));
  for (guint i = 0; i < pass->steps->len; i++) {
    const LtnStep *step = ltn_pass_step(pass, i);
    if (step->kind == LTN_STEP_DECODE)
      ltn_writer_declare_decode(&writer, step);
    if (takes_mean(step))
      declare_count(&writer, step);
    declare_taps(&writer, step);
    ltn_writer_declare_stretch(&writer, step);
  }
  ltn_writer_define_grids(&writer);
  ltn_writer_declare_targets(&writer);
  write_pixel_function(&writer);
  ltn_writer_write_main(&writer);
}
