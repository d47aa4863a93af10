/* What the shader of a pass needs in a tiled plan, where each texture holds a window. */
#include "ltn-pass-writer.h"

LtnSize ltn_step_whole_size(const LtnStep *step) {
  return step->whole.width ? step->whole : step->size;
}

static gboolean is_cut(const LtnStep *step) {
  return step && !ltn_size_equal(ltn_step_whole_size(step), step->size);
}

gboolean ltn_step_is_tiled(const LtnStep *step) {
  for (guint i = 0; i < step->taps->len; i++)
    if (is_cut(ltn_step_tap(step, i)->step))
      return TRUE;
  return is_cut(step);
}

/* Takes @name. */
static void bind_size(LtnPassWriter *writer, LtnBindKind kind, char *name, LtnSize size) {
  ltn_writer_bind(writer, (LtnBinding){kind, name, .size = size});
}

void ltn_writer_bind_windows(LtnPassWriter *writer, const LtnStep *step,
                             const LtnInstance *instance) {
  guint own = step->taps->len;
  for (guint i = 0; i <= own; i++)
    bind_size(writer, LTN_BIND_WINDOW, ltn_shader_symbol(instance, LTN_SYMBOL_WINDOW, i),
              i < own ? ltn_step_tap(step, i)->size : step->whole);
  bind_size(writer, LTN_BIND_SIZE, ltn_shader_symbol(instance, LTN_SYMBOL_SIZE, own), step->whole);
}

void ltn_writer_declare_stretch(LtnPassWriter *writer, const LtnStep *step) {
  if (step->shader || !ltn_step_is_tiled(step) || step->taps->len != 1 ||
      ltn_step_tap(step, 0)->by_value)
    return;
  guint position = step->position;
  ltn_code_printf(writer->code, "uniform vec4 ltn_from%u, ltn_to%u;\n", position, position);
  bind_size(writer, LTN_BIND_WINDOW, g_strdup_printf("ltn_from%u", position),
            ltn_step_tap(step, 0)->size);
  bind_size(writer, LTN_BIND_WINDOW, g_strdup_printf("ltn_to%u", position), step->whole);
}

char *ltn_writer_stretched(const LtnStep *step, const char *at) {
  if (!ltn_step_is_tiled(step))
    return g_strdup_printf("(%s) / ltn_size", at);
  LtnSize from = ltn_step_tap(step, 0)->size;
  guint position = step->position;
  return g_strdup_printf(
      "((%s + ltn_to%u.xy) * vec2(%d, %d) / vec2(%d, %d) - ltn_from%u.xy) / ltn_from%u.zw", at,
      position, from.width, from.height, step->whole.width, step->whole.height, position, position);
}
