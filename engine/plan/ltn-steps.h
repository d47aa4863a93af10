/* The planner's stages, and the steps that they work on. Private to the planner.
 *
 *   ltn_lower()            nodes become steps: one for each pass of a unit and each conversion
 *   ltn_find_motion()      steps learn whether they change with time
 *   ltn_choose_fixed()     some shaders are to have constants for uniforms
 *   ltn_fuse()             steps are gathered into passes
 *   ltn_choose_cached()    some results are to outlast the frame
 *   (ltn-plan.c)           the results that cross between passes get textures
 *   ltn_pass_write_text()  each pass gets its shader and bindings */
#pragma once

#include "ltn-limits.h"
#include "ltn-plan.h"

typedef enum {
  LTN_STEP_DECODE, /* A source's planes become RGBA. */
  LTN_STEP_SHADER,
  LTN_STEP_COPY,   /* Its one input, stretched if need be. */
  LTN_STEP_RECALL, /* Feedback from the frame before. It is drawn only to start from its input. */
  LTN_STEP_ENCODE, /* Its one input becomes an output's planes. */
  LTN_STEP_CARRY,  /* Its one input starts a repeat, whose rounds then exchange it with its @store.
                    */
  LTN_STEP_TEST,   /* Finds where its one input is still zero. */
  LTN_STEP_HELD,   /* An operand or the total of a reduce, which the executor lends. Never drawn. */
  LTN_STEP_COMBINE, /* The sum, minimum or maximum of its two inputs. */
  LTN_STEP_RESULT,  /* What a reduce gives of its total. */
} LtnStepKind;

enum {
  LTN_PACKED_PIXELS = 4,
};

typedef struct LtnStep LtnStep;

/* One image as a step sees it. */
typedef struct {
  LtnStep *step; /* NULL if it is not read, or if nothing feeds it. It then holds zeros. */
  guint output;
  LtnSize size;
  gboolean read;
  gboolean by_value; /* Only the reader's own pixel is needed. */
  LtnFilter filter;
  LtnWrap wrap;
  int length; /* As in LtnFormat. */
  const LtnVertex *filler;
  gboolean in_place; /* It is read at the reader's own pixel, stretched if need be. */
  gboolean on_grid;  /* The host reads it for the shader; see LTN_SYMBOL_GRID. */
} LtnTap;

struct LtnStep {
  LtnStepKind kind;
  const LtnVertex *vertex;
  LtnSize size;
  LtnTexel texel;    /* How its result is stored, if it is. */
  gboolean quantize; /* Its result is clamped and rounded to 8 bits. */
  GArray *taps;      /* LtnTap; of a shader, one for each of its images. */
  guint outputs;
  LtnNumber numbers[LTN_MAX_UNIT_OUTPUTS]; /* What it draws is converted to these. */
  guint channels[LTN_MAX_UNIT_OUTPUTS];
  int length;
  const LtnVertex *filler;

  LtnLoop *loop;   /* In which it is drawn, or NULL. */
  LtnLoop *varies; /* The innermost loop from one round of which to the next it may change. */
  gboolean kept;   /* A loop takes its result, so it has a texture to itself. */
  gboolean checks_only;

  const LtnShader *shader;
  guint shader_pass;
  gboolean fixed;     /* Of a shader: its parameters and sizes are constants. */
  gboolean on_demand; /* Of a decode: it is run for each read of its one tap, which is on a grid. */
  gboolean nearest_chroma; /* Of a decode. */
  LtnPlanOutput *output;   /* Of an encode. */
  char *state;             /* Of a recall, which also has a @store. */
  LtnStep *store;
  guint store_output;         /* Of a carry. */
  const LtnStep *recalled_by; /* Its result is next frame's feedback. */

  GPtrArray *readers; /* The live steps that tap it. */
  gboolean live;
  gboolean steady;    /* It is needed in every frame, not just to start feedback. */
  gboolean moves;     /* It is expected to change from frame to frame. */
  guint fused_weight; /* With all that could be fused into it, up to where that is costly. */
  gboolean cached;    /* No other pass draws into its textures. */
  LtnPass *pass;
  guint position;     /* In its pass. */
  const char *reason; /* Why it ends its pass. */
  guint slots[LTN_MAX_UNIT_OUTPUTS];
  LtnSize whole; /* In a tiled plan, the picture of which its @size is a window. */
  guint unread;  /* Taps from other passes that are still to come. */
};

typedef struct LtnLoopSteps {
  GPtrArray *all;     /* In order, with those of the loops inside it. */
  GPtrArray *carries; /* Or the operands. */
  LtnStep *test;
  LtnStep *frame, *combined, *total;
  guint combined_output;
  gboolean ended;
  gboolean moves;          /* Of an outermost loop: any of its steps does. */
  gboolean judged, steady; /* The second as in a step, once the first is set. */
} LtnLoopSteps;

gboolean ltn_step_is_drawn(const LtnStep *step);
LtnTap *ltn_step_tap(const LtnStep *step, guint index);
/* NULL unless it is a shader's. */
const LtnShaderPass *ltn_step_code(const LtnStep *step);
const LtnLoop *ltn_loop_outermost(const LtnLoop *loop);
LtnStep *ltn_pass_step(const LtnPass *pass, guint index);
LtnStep *ltn_pass_root(const LtnPass *pass);

/* The pixels whose reads can be shared: its block, if blocks cover it exactly, or else one. */
LtnSize ltn_pass_span(const LtnPass *pass);

/* The size of its code, in tokens. */
guint ltn_step_weight(const LtnStep *step);

/* Fills in plan->steps, plan->order and plan->loops, for plan->outputs. */
gboolean ltn_lower(LtnPlan *plan, const LtnPlanOptions *options, GError **error);

void ltn_find_motion(LtnPlan *plan);

/* Whether @step is better drawn once than with each frame of the pass that @root ends. */
gboolean ltn_step_is_worth_caching(const LtnStep *step, const LtnStep *root,
                                   const LtnPlanOptions *options);

void ltn_choose_cached(LtnPlan *plan, const LtnPlanOptions *options);

void ltn_choose_fixed(LtnPlan *plan, const LtnPlanOptions *options);

/* What LtnInstance.constants takes, for the bindings of @pass from @first on. */
GHashTable *ltn_pass_constants(const LtnPass *pass, guint first);

/* Whether a source's planes can hold the samples of LTN_PACKED_PIXELS in each texel. */
gboolean ltn_decode_packs(const LtnScene *scene, const LtnStep *decode,
                          const LtnPlanOptions *options);

/* Fills in plan->passes, with their steps. */
gboolean ltn_fuse(LtnPlan *plan, const LtnPlanOptions *options, GError **error);

guint ltn_plan_add_slot(LtnPlan *plan, LtnSlot slot);

/* Also adds the slots, uploads and downloads of the pass's conversions. */
void ltn_pass_write_text(LtnPlan *plan, LtnPass *pass, const LtnPlanOptions *options);
