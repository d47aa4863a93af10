/* Chooses the shaders whose parameters and sizes are compiled in, and spells those values. Such a
 * program serves nothing else, so it must have enough pixels to draw to pay for its compiling. */
#include "ltn-steps.h"

#include <float.h>

enum {
  /* A larger flow gains more from passes of one structure sharing a program. */
  MOST_FIXED_STEPS = 64,
  LEAST_STILL_PIXELS = 2000000,
};

static gboolean reads_other_pixels(const LtnStep *step) {
  for (guint i = 0; i < step->taps->len; i++)
    if (ltn_step_tap(step, i)->step && !ltn_step_tap(step, i)->by_value)
      return TRUE;
  return FALSE;
}

/* A compiler takes a constant zero times NaN for zero, which the numbers of an array cannot bear.
 */
static gboolean can_fix(const LtnScene *scene, const LtnStep *step, const LtnPlanOptions *options) {
  const LtnVertex *vertex = step->vertex;
  const LtnWire *wire = &scene->facts[vertex->index].wire;
  if (!step->live || !step->shader || wire->origin.array ||
      (options->alone && options->alone[vertex->index]) ||
      (options->varying && options->varying[vertex->index]) ||
      ltn_node_get(vertex->node, "keys", NULL))
    return FALSE;
  return step->moves || (reads_other_pixels(step) &&
                         (gint64)wire->size.width * wire->size.height >= LEAST_STILL_PIXELS);
}

void ltn_choose_fixed(LtnPlan *plan, const LtnPlanOptions *options) {
  if (options->interactive || options->disabled & LTN_SPEEDUP_CONSTANTS)
    return;
  g_autoptr(GPtrArray) steps = g_ptr_array_new();
  for (guint i = 0; i < plan->order->len; i++)
    if (can_fix(plan->scene, plan->order->pdata[i], options))
      g_ptr_array_add(steps, plan->order->pdata[i]);
  for (guint i = 0; steps->len <= MOST_FIXED_STEPS && i < steps->len; i++)
    ((LtnStep *)steps->pdata[i])->fixed = TRUE;
}

gboolean ltn_plan_fixes(const LtnPlan *plan, const LtnVertex *vertex) {
  for (guint i = 0; i < plan->steps->len; i++) {
    const LtnStep *step = plan->steps->pdata[i];
    if (step->fixed && step->vertex == vertex)
      return TRUE;
  }
  return FALSE;
}

static char *spell_param(const LtnSettings *settings, guint index) {
  const LtnParam *param = ltn_unit_param(settings->unit, index);
  const double *numbers = settings->values[index].numbers;
  if (ltn_param_is_whole(param))
    return g_strdup_printf("%uu", (guint)(int)numbers[0]);
  GString *text = g_string_new(NULL);
  for (guint i = 0; param->type != LTN_PARAM_ARRAY && i < param->size; i++) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.8e", (float)CLAMP(numbers[i], -FLT_MAX, FLT_MAX));
    g_string_append_printf(text, "%s%s", i ? ", " : "", digits);
  }
  return g_string_free(text, FALSE);
}

GHashTable *ltn_pass_constants(const LtnPass *pass, guint first) {
  GHashTable *constants = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  for (guint i = first; i < pass->bindings->len; i++) {
    const LtnBinding *binding = &g_array_index(pass->bindings, LtnBinding, i);
    if (binding->kind == LTN_BIND_PARAM)
      g_hash_table_insert(constants, binding->name,
                          spell_param(&binding->vertex->settings, binding->param));
    else if (binding->kind == LTN_BIND_SIZE)
      g_hash_table_insert(constants, binding->name,
                          g_strdup_printf("%d, %d", binding->size.width, binding->size.height));
  }
  return constants;
}
