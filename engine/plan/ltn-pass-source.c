/* Writes the part of a pass's shader that reads a source's planes and makes RGBA of them. */
#include "ltn-pass-writer.h"

#include "ltn-convert.h"

gboolean ltn_decode_packs(const LtnScene *scene, const LtnStep *decode,
                          const LtnPlanOptions *options) {
  const LtnFormat *format = &scene->facts[decode->vertex->index].format;
  return !(options->disabled & LTN_SPEEDUP_PACKING) && format->yuv &&
         (decode->nearest_chroma || format->shift_x + format->shift_y == 0) &&
         format->size.width % LTN_PACKED_PIXELS == 0 &&
         format->size.height % (1 << format->shift_y) == 0;
}

gboolean ltn_writer_reads_blocks(const LtnPassWriter *writer, const LtnStep *step) {
  if (step->kind != LTN_STEP_DECODE || step->on_demand || !writer->root->output)
    return FALSE;
  const LtnFormat *in = ltn_writer_format(writer, step), *out = &writer->root->output->format;
  return out->yuv && in->shift_x == out->shift_x && in->shift_y == out->shift_y &&
         ltn_decode_packs(writer->plan->scene, step, writer->options);
}

static void declare_plane(LtnPassWriter *writer, const LtnStep *step, guint plane) {
  const LtnFormat *format = ltn_writer_format(writer, step);
  LtnSlot slot = {LTN_SLOT_TRANSFER, ltn_format_plane_size(format, plane),
                  format->yuv ? 1 : format->channels, ltn_transfer_texel(format)};
  if (step->on_demand || ltn_writer_reads_blocks(writer, step)) {
    slot.channels = ltn_plane_samples(format, plane, LTN_PACKED_PIXELS);
    slot.size.width /= (int)slot.channels;
  }
  LtnPlaneCopy upload = {
      ltn_plan_add_slot(writer->plan, slot), step->vertex, plane, slot.channels, 0, 1};
  g_array_append_val(writer->plan->uploads, upload);
  char *name = ltn_step_sampler(step, plane);
  ltn_code_printf(writer->code, "uniform sampler2D %s;\n", name);
  ltn_writer_bind(writer, (LtnBinding){LTN_BIND_TEXTURE, name, upload.slot, LTN_FILTER_NEAREST});
}

static void write_conversion(LtnPassWriter *writer, const LtnStep *step, const char *pixel) {
  const LtnFormat *format = ltn_writer_format(writer, step);
  const LtnSettings *settings = &step->vertex->settings;
  LtnCode *code = writer->code;
  if (format->number == LTN_NUMBER_FLOAT)
    ltn_convert_write_decode(code, pixel, format);
  else
    ltn_convert_write_widening(code, pixel, format->number, format->channels);
  if (ltn_scene_converts_color(writer->plan->scene, step->vertex))
    ltn_convert_write_display(code, pixel, format);
  if (format->depth != 32 && ltn_settings_number(settings, "clamp") != 0)
    ltn_code_printf(code, "  %s = clamp(%s, 0.0, 1.0);\n", pixel, pixel);
  if (ltn_settings_is(settings, "end", "clear"))
    ltn_code_printf(code, "  if (ltn_present%u == 0.0) %s = vec4(0.0);\n", step->position, pixel);
}

/* The sampler clamps to the last texel, which leaves its last sample to be picked here. */
static void write_packed_sample(LtnPassWriter *writer, const LtnStep *step, guint plane) {
  const LtnFormat *format = ltn_writer_format(writer, step);
  guint samples = ltn_plane_samples(format, plane, LTN_PACKED_PIXELS);
  guint shift_y = ltn_plane_is_chroma(plane) ? format->shift_y : 0;
  int columns = format->size.width / LTN_PACKED_PIXELS;
  ltn_code_printf(writer->code,
                  "  row = (base.y >> %u) + (offset.y >> %u);\n"
                  "  texel = texture(ltn_in%u_%u, (vec2(column, -row) + vec2(0.5, -0.5)) / "
                  "vec2(%d, %d) + vec2(0.0, 1.0));\n"
                  "  pixel[%u] = column < 0 ? texel[0] : column >= %d ? texel[%u] : "
                  "texel[(offset.x & 3) >> %u];\n",
                  shift_y, shift_y, step->position, plane, columns, format->size.height >> shift_y,
                  plane, columns, samples - 1, ltn_plane_is_chroma(plane) ? format->shift_x : 0);
}

static void define_decoder(LtnPassWriter *writer, const LtnStep *step) {
  G_STATIC_ASSERT(LTN_PACKED_PIXELS == 1 << 2);
  ltn_code_printf(writer->code,
                  "vec4 ltn_decode%u(ivec2 base, ivec2 offset) {\n"
                  "  int column = (base.x >> 2) + (offset.x >> 2), row;\n"
                  "  vec4 texel, pixel = vec4(1.0);\n",
                  step->position);
  for (guint plane = 0; plane < ltn_writer_format(writer, step)->channels; plane++)
    write_packed_sample(writer, step, plane);
  write_conversion(writer, step, "pixel");
  ltn_code_printf(writer->code, "  return pixel;\n}\n");
}

void ltn_writer_declare_decode(LtnPassWriter *writer, const LtnStep *step) {
  for (guint plane = 0; plane < ltn_format_planes(ltn_writer_format(writer, step)); plane++)
    declare_plane(writer, step, plane);
  if (ltn_writer_reads_blocks(writer, step))
    ltn_code_printf(writer->code, "vec4 ltn_raw%u;\n", step->position);
  if (ltn_settings_is(&step->vertex->settings, "end", "clear")) {
    char *name = g_strdup_printf("ltn_present%u", step->position);
    ltn_code_printf(writer->code, "uniform float %s;\n", name);
    ltn_writer_bind(writer, (LtnBinding){LTN_BIND_PRESENT, name, .vertex = step->vertex});
  }
  if (step->on_demand)
    define_decoder(writer, step);
}

static char *fetch_plane(const LtnStep *step, const LtnFormat *format, guint plane) {
  g_autofree char *sampler = ltn_step_sampler(step, plane);
  if (plane >= format->channels)
    return g_strdup("1.0");
  if (!ltn_plane_is_chroma(plane) || format->shift_x + format->shift_y == 0)
    return g_strdup_printf("ltn_fetch(%s, ltn_row_at).r", sampler);
  if (!step->nearest_chroma)
    return ltn_convert_smooth_chroma(sampler, "ltn_row_at", format);
  return g_strdup_printf("ltn_fetch(%s, ltn_row_at >> ivec2(%u, %u)).r", sampler, format->shift_x,
                         format->shift_y);
}

void ltn_writer_write_decode(LtnPassWriter *writer, const LtnStep *step, const char *pixel) {
  const LtnFormat *format = ltn_writer_format(writer, step);
  LtnCode *code = writer->code;
  if (ltn_writer_reads_blocks(writer, step)) {
    ltn_code_printf(code, "  vec4 %s = ltn_raw%u;\n", pixel, step->position);
  } else if (!format->yuv) {
    ltn_code_printf(code, "  vec4 %s = ltn_fetch(ltn_in%u_0, ltn_row_at);\n", pixel,
                    step->position);
  } else {
    ltn_code_printf(code, "  vec4 %s;\n", pixel);
    for (guint plane = 0; plane < 4; plane++) {
      g_autofree char *sample = fetch_plane(step, format, plane);
      ltn_code_printf(code, "  %s[%u] = %s;\n", pixel, plane, sample);
    }
  }
  write_conversion(writer, step, pixel);
}
