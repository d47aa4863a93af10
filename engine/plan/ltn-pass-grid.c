/* Writes the functions through which a shader reads an image on a grid. Each read is split into a
 * base that is the same for all the pixels of a block, and an offset that the driver's compiler
 * works out from constants. It then sees which reads are of one texel, and makes them once. A read
 * that cannot be split is made where the shader asked for it, so no result depends on the compiler.
 */
#include "ltn-pass-writer.h"

static gboolean has_grids(const LtnPass *pass) {
  for (guint s = 0; s < pass->steps->len; s++)
    for (guint i = 0; i < ltn_pass_step(pass, s)->taps->len; i++)
      if (ltn_step_tap(ltn_pass_step(pass, s), i)->on_grid)
        return TRUE;
  return FALSE;
}

/* These two declare whether the read is `split`, and if so its `base` and the place `at` which it
 * is from there. Their margins are for the rounding of the shader's own arithmetic. */

/* Each pixel moves the read by whole texels. On the border between two, rounding picks the nearest.
 */
static void write_strides(LtnCode *code, LtnFilter filter) {
  ltn_code_printf(code,
                  "  ivec2 stride = ivec2(round((far - start) / " LTN_GRID_FAR "));\n"
                  "  ivec2 base = stride * ltn_first;\n"
                  "  vec2 at = ltn_within * vec2(stride) + start;\n"
                  "  bool split = distance(far - start, " LTN_GRID_FAR " * vec2(stride)) < 4e-3;\n"
                  "  %s;\n",
                  filter == LTN_FILTER_NEAREST
                      ? "split = all(bvec3(split, greaterThan(abs(at - round(at)), vec2(1e-3))))"
                      : "at = round(at * 4096.0) / 4096.0");
}

/* A texel covers whole blocks. */
static void write_stays(LtnCode *code) {
  ltn_code_printf(code, "  vec2 scale = (far - start) / " LTN_GRID_FAR ", at = round(start);\n"
                        "  vec2 share = scale * vec2(ltn_span);\n"
                        "  ivec2 base = ivec2((vec2(ltn_first) + 0.5) * scale);\n"
                        "  bool split = length(vec4(round(1.0 / max(share, 1e-6)) * share - 1.0, "
                        "0.02 * (at - start))) < 2e-6;\n");
}

static void write_texture_read(LtnCode *code, LtnFilter filter, const char *sampler) {
  if (filter == LTN_FILTER_NEAREST)
    ltn_code_printf(
        code, "  return texture(%s, split ? (vec2(base + ivec2(floor(at))) + 0.5) / size : uv);\n",
        sampler);
  else
    ltn_code_printf(code,
                    "  if (!split || fract(at) != vec2(0.5)) return texture(%s, uv);\n"
                    "  return texelFetch(%s, clamp(base + ivec2(floor(at)), ivec2(0), "
                    "ivec2(size) - 1), 0);\n",
                    sampler, sampler);
}

/* Where the base need not lie on the corner of a packed texel, the offset takes it over. The loop
 * has one round at the center of a pixel, and spares the compiler three copies of the decode. */
static void write_decoding_read(LtnPassWriter *writer, const LtnTap *tap) {
  gboolean linear = tap->filter == LTN_FILTER_LINEAR;
  ltn_code_printf(writer->code,
                  "  at = clamp(split ? at : uv * size, -1e9, 1e9) - %s;\n"
                  "  ivec2 kept = ivec2(equal(stride * ltn_span & ivec2(%d, %d), ivec2(0)));\n"
                  "  base *= int(split);\n"
                  "  ivec2 offset = ivec2(floor(at)) + (1 - kept) * base;\n",
                  linear ? "0.5" : "0.0", LTN_PACKED_PIXELS - 1,
                  (1 << ltn_writer_format(writer, tap->step)->shift_y) - 1);
  ltn_code_printf(writer->code,
                  linear ? "  vec4 sum = vec4(0.0);\n"
                           "  for (int i = 0, n = at == floor(at) ? 1 : 4; i < n; i++) {\n"
                           "    ivec2 corner = ivec2(i & 1, i >> 1);\n"
                           "    vec2 weight = abs(vec2(1 - corner) - fract(at));\n"
                           "    sum += weight.x * weight.y * "
                           "ltn_decode%u(kept * base, offset + corner);\n"
                           "  }\n"
                           "  return sum;\n"
                         : "  return ltn_decode%u(kept * base, offset);\n",
                  tap->step->position);
}

static void define_grid(LtnPassWriter *writer, const LtnTap *tap, const LtnInstance *instance,
                        guint image) {
  g_autofree char *name = ltn_shader_symbol(instance, LTN_SYMBOL_GRID, image);
  g_autofree char *sampler = ltn_shader_symbol(instance, LTN_SYMBOL_SAMPLER, image);
  ltn_code_printf(writer->code,
                  "vec4 %s(vec2 start, vec2 far, vec2 uv) {\n"
                  "  const vec2 size = vec2(%d, %d);\n",
                  name, tap->size.width, tap->size.height);
  if (tap->size.width < writer->pass->size.width)
    write_stays(writer->code);
  else
    write_strides(writer->code, tap->filter);
  if (tap->step->on_demand)
    write_decoding_read(writer, tap);
  else
    write_texture_read(writer->code, tap->filter, sampler);
  ltn_code_printf(writer->code, "}\n");
}

void ltn_writer_define_grids(LtnPassWriter *writer) {
  if (!has_grids(writer->pass))
    return;
  LtnSize span = ltn_pass_span(writer->pass);
  ltn_code_printf(writer->code,
                  "const ivec2 ltn_span = ivec2(%d, %d);\nivec2 ltn_first;\nvec2 ltn_within;\n",
                  span.width, span.height);
  const LtnInstance *instance = (const LtnInstance *)writer->instances->data;
  for (guint s = 0; s < writer->pass->steps->len; s++) {
    const LtnStep *step = ltn_pass_step(writer->pass, s);
    for (guint i = 0; i < step->taps->len; i++)
      if (ltn_step_tap(step, i)->on_grid)
        define_grid(writer, ltn_step_tap(step, i), instance, i);
    instance += step->shader != NULL;
  }
}

static gboolean is_shared(const LtnPass *pass) {
  return !ltn_size_equal(ltn_pass_span(pass), (LtnSize){1, 1});
}

void ltn_writer_place_in_block(LtnPassWriter *writer, int x, int y) {
  const LtnPass *pass = writer->pass;
  if (has_grids(pass) && is_shared(pass))
    ltn_code_printf(writer->code,
                    "  ltn_first = ivec2(block.x * %d, %d - block.y * %d);\n"
                    "  ltn_within = vec2(%d.5, %d.5);\n",
                    pass->block.width, pass->size.height - pass->block.height, pass->block.height,
                    x, pass->block.height - 1 - y);
}

void ltn_writer_place_alone(LtnPassWriter *writer) {
  if (has_grids(writer->pass) && !is_shared(writer->pass))
    ltn_code_printf(writer->code, "  ltn_first = ltn_at;\n  ltn_within = vec2(0.5);\n");
}
