/* What the two files that write a pass's shader share. Private to the planner. */
#pragma once

#include "ltn-steps.h"

typedef struct {
  LtnPlan *plan;
  LtnPass *pass;
  const LtnStep *root;
  LtnCode *code;
  GArray *instances; /* LtnInstance, for the shader steps in order. */
} LtnPassWriter;

const LtnFormat *ltn_writer_format(const LtnPassWriter *writer, const LtnStep *decode);
LtnTexel ltn_transfer_texel(const LtnFormat *format);
gboolean ltn_plane_is_chroma(guint plane);
guint ltn_block_row_samples(const LtnFormat *format, guint plane);

/* Whether a source's planes line up with the blocks that the pass writes, so that main() can fetch
 * the samples of a whole block with one texel from each row of each plane. */
gboolean ltn_writer_reads_blocks(const LtnPassWriter *writer, const LtnStep *step);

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
