/* How to draw some outputs of a scene: textures, and passes with their shader text. Making a plan
 * calls no GL, and takes time in proportion to the flow. A plan points into its scene. */
#pragma once

#include "ltn-scene.h"

/* Optimizations, each of which moves a result by no more than rounding does. Their names, for
 * LATEEN_DISABLE and LATEEN_ENABLE, are in ltn-speedups.c. */
typedef enum {
  LTN_SPEEDUP_FUSE = 1 << 0,
  LTN_SPEEDUP_HALF = 1 << 1,    /* Automatic precision has half floats where they are enough. */
  LTN_SPEEDUP_CACHE = 1 << 2,   /* A pass is not drawn again until what it reads has changed. */
  LTN_SPEEDUP_OVERLAP = 1 << 3, /* Frames go up and down through buffers while others are drawn. */
  LTN_SPEEDUP_TUNING = 1 << 4,  /* Choices are measured on the device. */
  LTN_SPEEDUP_TILES = 1 << 5,
  LTN_SPEEDUP_PACKING = 1 << 6, /* Planes of YUV hold the samples of four pixels in a texel. */
  LTN_SPEEDUP_NARROW = 1 << 7,  /* A result has bytes, or one channel, where that loses nothing. */
  LTN_SPEEDUP_NEAREST = 1 << 8, /* Single texels are read through a nearest sampler. */
  LTN_SPEEDUP_CONSTANTS = 1 << 9,  /* Parameters and sizes that will not change are compiled in. */
  LTN_SPEEDUP_NEIGHBORS = 1 << 10, /* Reads on a grid are shared, and decode for themselves. */
} LtnSpeedup;

/* The speedups in a list of names, or "all". @names may be NULL. */
guint ltn_speedups_parse(const char *names);
char *ltn_speedups_to_string(guint speedups);

/* What the device allows, and which optimizations are on. */
typedef struct {
  int glsl_version;
  int max_side;
  guint max_samplers;
  guint max_uniforms;   /* Vectors in a fragment shader. */
  gboolean caps_loops;  /* It silently stops looping after some count, as llvmpipe does. */
  guint disabled;       /* LtnSpeedup */
  gboolean compute;     /* Each pass that can be a dispatch is one. */
  gboolean interactive; /* As in LtnRequest. */
  /* By vertex index, or NULL: nodes whose passes are never dispatches. */
  const gboolean *drawn;
  const gboolean *varying; /* By vertex index, or NULL: nodes whose parameters have been set. */
  const gboolean *alone;   /* By vertex index, or NULL: nodes that are fused with nothing. */
  const GArray *folds;     /* Or NULL: parcels for reduce nodes, as in LtnRequest.folds. */
  gboolean results_only;   /* What feeds a reduce is not drawn. */
  /* Past these, unless they are 0, tiles are used where they can be: the bytes of all textures, and
   * the pixels of one pass on a device whose textures are the process's own memory. */
  gint64 max_bytes;
  int max_pixels;
} LtnPlanOptions;

/* What any GL 3.3 device has. */
#define LTN_PLAN_OPTIONS_PORTABLE ((LtnPlanOptions){330, 16384, 16, 256})

typedef enum {
  LTN_TEXEL_BYTE,
  LTN_TEXEL_WORD,
  LTN_TEXEL_HALF,
  LTN_TEXEL_FLOAT,
} LtnTexel;

typedef enum {
  LTN_SLOT_SCRATCH,  /* Drawn, read, and then free for a later pass of the same frame. */
  LTN_SLOT_TRANSFER, /* Holds a plane on its way in or out, with its top row first. */
  LTN_SLOT_BLANK,    /* One texel of zeros. */
  LTN_SLOT_BEFORE,   /* What the frame before left in LTN_SLOT_AFTER of the same @state. */
  LTN_SLOT_AFTER,    /* Always the slot after its LTN_SLOT_BEFORE. */
  LTN_SLOT_LENT,     /* It has no texture of its own, but is lent a partial result. */
} LtnSlotKind;

/* A texture. */
typedef struct {
  LtnSlotKind kind;
  LtnSize size;
  guint channels; /* One channel of a scratch slot reads as (v, v, v, 1). */
  LtnTexel texel;
  const char *state; /* Names one piece of feedback, the same in every plan. */
} LtnSlot;

gsize ltn_slot_bytes(const LtnSlot *slot);

/* Moves rows of a frame's plane to or from a slot: row @first_row, then every @row_step'th. */
typedef struct {
  guint slot;
  const LtnVertex *source; /* Of an upload. */
  guint plane;
  guint channels; /* Samples that a texel has in the frame. */
  guint first_row;
  guint row_step;
} LtnPlaneCopy;

typedef enum {
  LTN_BIND_TEXTURE, /* @slot, with @filter and @wrap. */
  LTN_BIND_SIZE,    /* @size, as a vec2. */
  LTN_BIND_PARAM,   /* Parameter @param of @vertex, as it is when the pass is drawn. */
  LTN_BIND_PRESENT, /* 1.0 if the source @vertex has a frame, else 0.0. */
  /* An LTN_SYMBOL_SHAPE of @size and @length, less what the source @vertex, if set, left unfilled.
   */
  LTN_BIND_SHAPE,
  LTN_BIND_COUNT,  /* The frames in the result of the reduce @vertex, as a float. */
  LTN_BIND_WINDOW, /* An LTN_SYMBOL_WINDOW of a picture of @size, for the tile at hand. */
} LtnBindKind;

/* A uniform, and what it is set to. */
typedef struct {
  LtnBindKind kind;
  char *name;
  guint slot;
  LtnFilter filter;
  LtnWrap wrap;
  LtnSize size;
  const LtnVertex *vertex;
  guint param;
  int length;
} LtnBinding;

/* After each round but the last, the two slots exchange their textures. */
typedef struct {
  guint in, out;
} LtnSwap;

/* Passes that stand together and run more than once: a repeat's rounds, or a reduce's op. */
typedef struct LtnLoop LtnLoop;
struct LtnLoop {
  const LtnVertex *vertex; /* The node that ends it. */
  LtnLoop *parent;
  guint first_pass, end_pass; /* Equal if nothing needs it. */
  GArray *swaps;              /* LtnSwap, of a repeat. */

  /* Of a reduce, slots: its passes make @combined of the two @operands. The frame to fold in is
   * drawn before them and the result is read after them, if these are not -1. */
  int operands[2], combined, frame, result;

  struct LtnLoopSteps *steps; /* The planner's own. */
};

gboolean ltn_loop_is_reduce(const LtnLoop *loop);

/* One draw, or one dispatch. */
typedef struct {
  LtnSize size;      /* In pixels. The targets are smaller where a fragment does a block of them. */
  LtnCode *fragment; /* Of a dispatch, its compute shader. */
  /* The invocations in a work group of a dispatch, or else 0x0. An invocation does what a fragment
   * would, into the image units that are numbered as the targets. Where a fragment would be counted
   * as undone (see @watched and @is_test), it writes 1 to the storage buffer 0. */
  LtnSize group;
  LtnSize block;    /* The pixels that one fragment does. */
  LtnCode *vertex;  /* NULL for one triangle over the whole target. */
  GArray *bindings; /* LtnBinding */
  GArray *targets;  /* Slots (guint), one for each output of the fragment shader. */
  /* The ids of the nodes of its shader instances, by position. */
  GPtrArray *instance_nodes;
  /* It only serves to start feedback. If its target is an LTN_SLOT_BEFORE, it runs when that state
   * is fresh; otherwise when any is. */
  gboolean first_frame_only;
  /* If set, the node whose loops are watched: a fragment whose loops were cut short is discarded.
   * With a vertex shader, setting the uniform ltn_two to 0 keeps every fragment.
   */
  const LtnVertex *watched;
  const LtnVertex *looping; /* The node whose code in it has a loop, on any device, or NULL. */
  const LtnLoop *loop;      /* The innermost that it runs in, or NULL. */
  /* It runs only in the rounds in which its repeat is checked. The test itself draws a fragment
   * wherever "until" does not hold yet. */
  gboolean checks_only;
  gboolean is_test;
  /* The planner's own: its steps, with the one that gives its result last. */
  GPtrArray *steps;
} LtnPass;

gboolean ltn_pass_is_dispatch(const LtnPass *pass);

/* The nodes that share in a pass's work, and for each its part of the whole. */
guint ltn_pass_count_shares(const LtnPass *pass);
const LtnVertex *ltn_pass_share(const LtnPass *pass, guint index, double *part);

typedef struct {
  const LtnVertex *vertex;
  LtnFormat format;
  const LtnVertex *same_as; /* A source whose frames are the result as they are, or NULL. */
  GArray *downloads;        /* LtnPlaneCopy */
} LtnPlanOutput;

typedef struct LtnTiling LtnTiling;

typedef struct {
  const LtnScene *scene;
  GArray *slots;             /* LtnSlot */
  GArray *uploads;           /* LtnPlaneCopy */
  GPtrArray *passes;         /* LtnPass, in order. */
  GArray *outputs;           /* LtnPlanOutput, in the order asked for. */
  GPtrArray *loops;          /* LtnLoop */
  const LtnVertex *heaviest; /* The node with the longest code, or NULL if nothing is drawn. */
  GPtrArray *steps;          /* The planner's own: all of them, */
  GPtrArray *order;          /* and each after those that it taps. */
  /* If set, all sizes above are those of windows (ltn-tiling.h), and any SET outdates the plan. */
  LtnTiling *tiling;
} LtnPlan;

/* @wanted are parcels, as in LtnRequest.outputs. */
LtnPlan *ltn_plan_new(const LtnScene *scene, const GArray *wanted, const LtnPlanOptions *options,
                      GError **error);
void ltn_plan_free(LtnPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnPlan, ltn_plan_free)

const LtnSlot *ltn_plan_slot(const LtnPlan *plan, guint index);

/* Whether the parameters of @vertex are compiled in, so that setting one outdates the plan. */
gboolean ltn_plan_fixes(const LtnPlan *plan, const LtnVertex *vertex);

/* Draws in each frame after the first, with each loop counted once. */
guint ltn_plan_count_draws(const LtnPlan *plan);

/* Its passes, formats and memory, and why each pass could not go on into the next. */
char *ltn_plan_to_text(const LtnPlan *plan);
