/* Writes what stands around a pass's pixel function: its targets, and a main() that calls it for
 * each pixel of a block, as a fragment shader or as a compute shader. */
#include "ltn-pass-writer.h"

enum {
  GROUP_WIDTH = 32,
  GROUP_HEIGHT = 4,
};

const LtnFormat *ltn_writer_format(const LtnPassWriter *writer, const LtnStep *decode) {
  return &writer->plan->scene->facts[decode->vertex->index].format;
}

LtnTexel ltn_transfer_texel(const LtnFormat *format) {
  return format->depth == 8    ? LTN_TEXEL_BYTE
         : format->depth == 32 ? LTN_TEXEL_FLOAT
                               : LTN_TEXEL_WORD;
}

guint ltn_plane_samples(const LtnFormat *format, guint plane, guint pixels) {
  return ltn_plane_is_chroma(plane) ? pixels >> format->shift_x : pixels;
}

static guint rows_in_block(const LtnFormat *format, guint plane) {
  return ltn_plane_is_chroma(plane) ? 1 : 1 << format->shift_y;
}

static void add_download(LtnPassWriter *writer, LtnPlaneCopy copy) {
  const LtnFormat *format = &writer->root->output->format;
  LtnSize block = writer->pass->block;
  LtnSize size = {(format->size.width + block.width - 1) / block.width,
                  (format->size.height + block.height - 1) / block.height};
  /* Drivers need not be able to draw into three channels. */
  guint channels = copy.channels == 3 ? 4 : copy.channels;
  copy.slot = ltn_plan_add_slot(
      writer->plan, (LtnSlot){LTN_SLOT_TRANSFER, size, channels, ltn_transfer_texel(format)});
  g_array_append_val(writer->root->output->downloads, copy);
  g_array_append_val(writer->pass->targets, copy.slot);
}

static void declare_images(LtnPassWriter *writer) {
  const LtnPass *pass = writer->pass;
  ltn_code_printf(writer->code, "layout(local_size_x = %d, local_size_y = %d) in;\n",
                  pass->group.width, pass->group.height);
  for (guint i = 0; i < pass->targets->len; i++)
    ltn_code_printf(writer->code,
                    "layout(binding = %u) writeonly uniform image2D ltn_target%u;\n"
                    "vec4 ltn_out%u;\n",
                    i, i, i);
  if (pass->watched || pass->is_test)
    ltn_code_printf(writer->code,
                    "layout(std430, binding = 0) buffer ltn_verdict { uint ltn_undone; };\n");
}

void ltn_writer_declare_targets(LtnPassWriter *writer) {
  const LtnStep *root = writer->root;
  const LtnFormat *format = root->output ? &root->output->format : NULL;
  if (!format)
    g_array_append_vals(writer->pass->targets, root->slots, root->outputs);
  else if (!format->yuv)
    add_download(writer, (LtnPlaneCopy){.channels = format->channels, .row_step = 1});
  for (guint plane = 0; format && format->yuv && plane < format->channels; plane++)
    for (guint row = 0; row < rows_in_block(format, plane); row++)
      add_download(writer,
                   (LtnPlaneCopy){0, NULL, plane,
                                  ltn_plane_samples(format, plane, writer->pass->block.width), row,
                                  rows_in_block(format, plane)});
  if (ltn_pass_is_dispatch(writer->pass))
    declare_images(writer);
  for (guint i = 0; !ltn_pass_is_dispatch(writer->pass) && i < writer->pass->targets->len; i++)
    ltn_code_printf(writer->code, "layout(location = %u) out vec4 ltn_out%u;\n", i, i);
  ltn_code_printf(writer->code, "bool ltn_done;\n");
}

static void write_block_fetches(LtnPassWriter *writer, const LtnStep *step) {
  const LtnFormat *format = ltn_writer_format(writer, step);
  for (guint plane = 0; plane < format->channels; plane++)
    for (guint row = 0, rows = rows_in_block(format, plane); row < rows; row++)
      ltn_code_printf(writer->code,
                      "  vec4 t%u_%u_%u = ltn_fetch(ltn_in%u_%u, "
                      "ivec2(block.x, block.y * %u + %u));\n",
                      step->position, plane, row, step->position, plane, rows, row);
}

static void write_block_samples(LtnPassWriter *writer, const LtnStep *step, int x, int y) {
  const LtnFormat *format = ltn_writer_format(writer, step);
  for (guint plane = 0; plane < format->channels; plane++)
    ltn_code_printf(writer->code, "  ltn_raw%u[%u] = t%u_%u_%d[%d];\n", step->position, plane,
                    step->position, plane, ltn_plane_is_chroma(plane) ? 0 : y,
                    ltn_plane_is_chroma(plane) ? x >> format->shift_x : x);
}

/* Gathers the pixels pX_Y into the targets. A chroma sample is the mean of the pixels it covers. */
static void write_block_results(LtnPassWriter *writer, const LtnFormat *format) {
  const GArray *downloads = writer->root->output->downloads;
  for (guint d = 0; d < downloads->len; d++) {
    const LtnPlaneCopy *copy = &g_array_index(downloads, LtnPlaneCopy, d);
    guint across = writer->pass->block.width / copy->channels,
          down = (1 << format->shift_y) / copy->row_step;
    ltn_code_printf(writer->code, "  ltn_out%u = vec4(0.0);\n", d);
    for (guint sample = 0; sample < copy->channels; sample++) {
      ltn_code_printf(writer->code, "  ltn_out%u[%u] = (", d, sample);
      for (guint i = 0; i < across * down; i++)
        ltn_code_printf(writer->code, "%sp%u_%u", i ? " + " : "", sample * across + i % across,
                        copy->first_row + i / across);
      ltn_code_printf(writer->code, ")[%u] / %u.0;\n", copy->plane, across * down);
    }
  }
}

/* Past the picture's edge, a block repeats the last pixel. */
static void write_block_main(LtnPassWriter *writer, const LtnFormat *format) {
  const LtnPass *pass = writer->pass;
  LtnSize block = writer->pass->block;
  ltn_code_printf(writer->code, "  ivec2 block = ltn_here, last = ivec2(ltn_size) - 1;\n");
  for (guint i = 0; i < pass->steps->len; i++)
    if (ltn_writer_reads_blocks(writer, ltn_pass_step(pass, i)))
      write_block_fetches(writer, ltn_pass_step(pass, i));
  for (int p = 0; p < block.width * block.height; p++) {
    int x = p % block.width, y = p / block.width;
    for (guint i = 0; i < pass->steps->len; i++)
      if (ltn_writer_reads_blocks(writer, ltn_pass_step(pass, i)))
        write_block_samples(writer, ltn_pass_step(pass, i), x, y);
    ltn_writer_place_in_block(writer, x, y);
    ltn_code_printf(writer->code,
                    "  vec4 p%d_%d = ltn_pixel(ivec2(min(block.x * %d + %d, last.x), "
                    "max(last.y - block.y * %d - %d, 0)));\n",
                    x, y, block.width, x, block.height, y);
  }
  write_block_results(writer, format);
}

static void write_start(LtnPassWriter *writer) {
  ltn_code_printf(writer->code, "uniform float ltn_two = 2.0;\nvoid main() {\n");
  if (ltn_pass_is_dispatch(writer->pass))
    ltn_code_printf(writer->code,
                    "  ivec2 ltn_here = ivec2(gl_GlobalInvocationID.xy);\n"
                    "  if (any(greaterThanEqual(ltn_here, imageSize(ltn_target0)))) return;\n");
  else
    ltn_code_printf(writer->code, "  ivec2 ltn_here = ivec2(gl_FragCoord.xy);\n");
  if (writer->pass->watched && writer->pass->vertex)
    ltn_code_printf(writer->code, "  if (ltn_two == 0.0) return;\n");
}

/* Once the cap is reached, every later loop runs one round. A uniform hides this one's count from
 * the compiler. */
static void write_verdict(LtnPassWriter *writer) {
  gboolean dispatched = ltn_pass_is_dispatch(writer->pass);
  if (writer->pass->is_test)
    ltn_code_printf(writer->code, "  if (%s;\n",
                    dispatched ? "!ltn_done) ltn_undone = 1u" : "ltn_done) discard");
  if (writer->pass->watched)
    ltn_code_printf(writer->code,
                    "  float rounds = 0.0;\n"
                    "  for (float i = 0.0; i < ltn_two; i++) rounds += i;\n"
                    "  if (rounds < 1.0) %s;\n",
                    dispatched ? "ltn_undone = 1u" : "discard");
}

void ltn_writer_write_main(LtnPassWriter *writer) {
  const LtnPlanOutput *output = writer->root->output;
  write_start(writer);
  if (output && output->format.yuv)
    write_block_main(writer, &output->format);
  else
    ltn_code_printf(writer->code, "  ltn_out0 = ltn_pixel(ivec2(ltn_here.x, %sltn_here.y));\n",
                    output ? "int(ltn_size.y) - 1 - " : "");
  for (guint i = 0; ltn_pass_is_dispatch(writer->pass) && i < writer->pass->targets->len; i++)
    ltn_code_printf(writer->code, "  imageStore(ltn_target%u, ltn_here, ltn_out%u);\n", i, i);
  write_verdict(writer);
  ltn_code_printf(writer->code, "}\n");
}

static gboolean can_dispatch(const LtnStep *step, const LtnPlanOptions *options) {
  return !(options->drawn && options->drawn[step->vertex->index]) &&
         !(step->shader && ltn_step_code(step)->needs_fragments);
}

/* A square would leave most of its invocations idle on a row or a column. */
LtnSize ltn_pass_choose_group(const LtnPass *pass, const LtnPlanOptions *options) {
  for (guint i = 0; i < pass->steps->len; i++)
    if (!options->compute || !can_dispatch(ltn_pass_step(pass, i), options))
      return (LtnSize){0};
  if (pass->size.height < GROUP_HEIGHT)
    return (LtnSize){GROUP_WIDTH * GROUP_HEIGHT, 1};
  return pass->size.width < GROUP_HEIGHT ? (LtnSize){1, GROUP_WIDTH * GROUP_HEIGHT}
                                         : (LtnSize){GROUP_WIDTH, GROUP_HEIGHT};
}
