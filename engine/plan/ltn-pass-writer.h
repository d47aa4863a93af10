/* What the files that write a pass's shader share. Private to the planner. */
#pragma once

#include "ltn-steps.h"

typedef struct {
  LtnPlan *plan;
  LtnPass *pass;
  const LtnStep *root;
  LtnCode *code;
  GArray *instances; /* LtnInstance, for the shader steps in order. */
  const LtnPlanOptions *options;
} LtnPassWriter;

/* Takes the binding's name. */
void ltn_writer_bind(LtnPassWriter *writer, LtnBinding binding);

/* The name of the host's sampler for a tap of @step, or for a plane of a decode. */
char *ltn_step_sampler(const LtnStep *step, guint index);

const LtnFormat *ltn_writer_format(const LtnPassWriter *writer, const LtnStep *decode);
LtnTexel ltn_transfer_texel(const LtnFormat *format);

/* The samples that @plane has for a row of @pixels. */
guint ltn_plane_samples(const LtnFormat *format, guint plane, guint pixels);

/* Whether a source's planes line up with the blocks that the pass writes, so that main() can fetch
 * the samples of a whole block with one texel from each row of each plane. */
gboolean ltn_writer_reads_blocks(const LtnPassWriter *writer, const LtnStep *step);

/* Declares and binds a source's planes. One that is decoded on demand also gets the function
 * vec4 ltn_decodeN(ivec2 base, ivec2 offset), where N is its position. That gives the pixel at
 * their sum, clamped to the picture. The base must be a multiple of the pixels that a texel covers.
 */
void ltn_writer_declare_decode(LtnPassWriter *writer, const LtnStep *step);

/* Declares the vec4 @pixel, as the source is at ltn_row_at. */
void ltn_writer_write_decode(LtnPassWriter *writer, const LtnStep *step, const char *pixel);

/* Defines each LTN_SYMBOL_GRID, after the decodes. Those functions must know where the pixel stands
 * among those that share reads: main() tells them before each pixel of a block, which counts rows
 * from the top, and the pixel function at its start. */
void ltn_writer_define_grids(LtnPassWriter *writer);
void ltn_writer_place_in_block(LtnPassWriter *writer, int x, int y);
void ltn_writer_place_alone(LtnPassWriter *writer);

/* As LtnPass.group. */
LtnSize ltn_pass_choose_group(const LtnPass *pass, const LtnPlanOptions *options);

/* Before the pixel function, which sets ltn_out1 and up, and in a test ltn_done. */
void ltn_writer_declare_targets(LtnPassWriter *writer);

/* After it. */
void ltn_writer_write_main(LtnPassWriter *writer);

/* ---- ltn-pass-windows.c */

LtnSize ltn_step_whole_size(const LtnStep *step);

/* Whether it, or anything that it reads, is a window of a larger picture. */
gboolean ltn_step_is_tiled(const LtnStep *step);

/* For a tiled instance. */
void ltn_writer_bind_windows(LtnPassWriter *writer, const LtnStep *step,
                             const LtnInstance *instance);

/* The texture coordinate at which a step that stretches its input reads it for the point @at of its
 * own window. ltn_writer_declare_stretch(), which takes any step, must have come before. */
char *ltn_writer_stretched(const LtnStep *step, const char *at);
void ltn_writer_declare_stretch(LtnPassWriter *writer, const LtnStep *step);
