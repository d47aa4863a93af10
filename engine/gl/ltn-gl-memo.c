/* Compares what each pass reads with what it read a frame before, forward through the plan, and
 * then finds the passes that are needed, backward from the outputs. */
#include "ltn-gl-memo.h"

enum {
  NOBODY = -1,
  SEVERAL = -2,
};

typedef struct {
  guint part, slot;
} Reading;

/* A pass outside all loops, or an outermost loop. */
typedef struct {
  guint first, end;
  GArray *readings; /* Reading: what other parts drew. */
  GByteArray *signature;
  gboolean first_frame_only;
  gboolean is_end;       /* Something other than a pass takes its result. */
  gboolean has_feedback; /* It reads or writes some. */
  gboolean is_restless;  /* It reads or writes what a reduce holds. */
  gboolean is_retained;  /* Nothing else draws into the textures that are read from it. */

  gboolean is_current; /* It has been drawn since it last changed. */
  gboolean changed, needed, runs;
} Part;

struct LtnGlMemo {
  const LtnPlan *plan;
  const GPtrArray *draws;
  const LtnGlTextures *textures;
  GArray *parts;
  guint *part_of; /* By pass. */
};

/* By slot, while the parts are being made. */
typedef struct {
  int last, only;
} Writers;

static Part *part_at(const LtnGlMemo *memo, guint index) {
  return &g_array_index(memo->parts, Part, index);
}

static void clear_part(gpointer data) {
  Part *part = data;
  g_array_unref(part->readings);
  g_byte_array_unref(part->signature);
}

static void touch(Part *part, LtnSlotKind kind) {
  part->has_feedback |= kind == LTN_SLOT_BEFORE || kind == LTN_SLOT_AFTER;
  part->is_restless |= kind == LTN_SLOT_LENT;
}

static void note_read(LtnGlMemo *memo, guint index, const Writers *writers, guint slot) {
  Part *part = part_at(memo, index);
  int writer = writers[slot].last;
  touch(part, ltn_plan_slot(memo->plan, slot)->kind);
  if (writer != NOBODY && writer != (int)index)
    g_array_append_val(part->readings, ((Reading){writer, slot}));
}

static void note_write(LtnGlMemo *memo, guint index, Writers *writers, guint slot) {
  Part *part = part_at(memo, index);
  LtnSlotKind kind = ltn_plan_slot(memo->plan, slot)->kind;
  touch(part, kind);
  part->is_end |= kind != LTN_SLOT_SCRATCH;
  gboolean is_first = writers[slot].only == NOBODY || writers[slot].only == (int)index;
  writers[slot] = (Writers){(int)index, is_first ? (int)index : SEVERAL};
}

/* A loop exchanges textures with what starts it, and a reduce takes its frame's away. */
static void note_loop(LtnGlMemo *memo, guint index, Writers *writers, const LtnLoop *loop) {
  for (guint i = 0; i < loop->swaps->len; i++) {
    note_read(memo, index, writers, g_array_index(loop->swaps, LtnSwap, i).in);
    note_write(memo, index, writers, g_array_index(loop->swaps, LtnSwap, i).in);
  }
  if (!ltn_loop_is_reduce(loop))
    return;
  part_at(memo, index)->is_end = part_at(memo, index)->is_restless = TRUE;
  if (loop->frame >= 0) {
    note_read(memo, index, writers, loop->frame);
    note_write(memo, index, writers, loop->frame);
  }
}

static void note_pass(LtnGlMemo *memo, guint index, Writers *writers, guint number) {
  const LtnPass *pass = memo->plan->passes->pdata[number];
  memo->part_of[number] = index;
  for (const LtnLoop *loop = pass->loop; loop && loop->first_pass == number; loop = loop->parent)
    note_loop(memo, index, writers, loop);
  for (guint i = 0; i < pass->bindings->len; i++) {
    const LtnBinding *binding = &g_array_index(pass->bindings, LtnBinding, i);
    if (binding->kind == LTN_BIND_TEXTURE)
      note_read(memo, index, writers, binding->slot);
  }
  for (guint i = 0; i < pass->targets->len; i++)
    note_write(memo, index, writers, g_array_index(pass->targets, guint, i));
}

/* Gives the pass after it. */
static guint add_part(LtnGlMemo *memo, Writers *writers, guint first) {
  const LtnPass *pass = memo->plan->passes->pdata[first];
  Part part = {first,
               first + 1,
               g_array_new(FALSE, FALSE, sizeof(Reading)),
               g_byte_array_new(),
               pass->first_frame_only,
               .is_retained = TRUE};
  for (const LtnLoop *loop = pass->loop; loop; loop = loop->parent)
    part.end = loop->end_pass;
  g_array_append_val(memo->parts, part);
  for (guint number = first; number < part.end; number++)
    note_pass(memo, memo->parts->len - 1, writers, number);
  return part.end;
}

LtnGlMemo *ltn_gl_memo_new(const LtnPlan *plan, const GPtrArray *draws,
                           const LtnGlTextures *textures) {
  LtnGlMemo *memo = g_new(LtnGlMemo, 1);
  *memo = (LtnGlMemo){plan, draws, textures, g_array_new(FALSE, FALSE, sizeof(Part)),
                      g_new(guint, plan->passes->len)};
  g_array_set_clear_func(memo->parts, clear_part);
  g_autofree Writers *writers = g_new0(Writers, plan->slots->len + 1);
  for (guint i = 0; i < plan->slots->len; i++)
    writers[i] = (Writers){NOBODY, NOBODY};
  for (guint first = 0; first < plan->passes->len;)
    first = add_part(memo, writers, first);
  for (guint p = 0; p < memo->parts->len; p++) {
    const GArray *readings = part_at(memo, p)->readings;
    for (guint i = 0; i < readings->len; i++) {
      Reading reading = g_array_index(readings, Reading, i);
      part_at(memo, reading.part)->is_retained &= writers[reading.slot].only != SEVERAL;
    }
  }
  return memo;
}

void ltn_gl_memo_free(LtnGlMemo *memo) {
  g_array_unref(memo->parts);
  g_free(memo->part_of);
  g_free(memo);
}

static void sign_number(GByteArray *signature, double number) {
  g_byte_array_append(signature, (const guint8 *)&number, sizeof number);
}

static void sign_surroundings(const LtnGlMemo *memo, const LtnPass *pass, GByteArray *signature) {
  for (guint i = 0; i < pass->bindings->len; i++) {
    const LtnBinding *binding = &g_array_index(pass->bindings, LtnBinding, i);
    if (binding->kind == LTN_BIND_TEXTURE)
      sign_number(signature, ltn_gl_textures_count_uploads(memo->textures, binding->slot));
  }
  for (const LtnLoop *loop = pass->loop; loop && !ltn_loop_is_reduce(loop); loop = loop->parent) {
    sign_number(signature, ltn_settings_number(&loop->vertex->settings, "count"));
    sign_number(signature, ltn_settings_number(&loop->vertex->settings, "check"));
  }
}

/* Tells whether the signature is another than before. */
static gboolean sign_anew(const LtnGlMemo *memo, Part *part, const LtnGlState *state,
                          const LtnGlMoment *moment) {
  g_autoptr(GByteArray) old = part->signature;
  GByteArray *new = part->signature = g_byte_array_sized_new(old->len);
  sign_number(new, part->has_feedback ? ltn_gl_textures_count_advances(memo->textures) : 0);
  for (guint i = part->first; i < part->end; i++) {
    ltn_gl_draw_sign(memo->draws->pdata[i], state, moment, new);
    sign_surroundings(memo, memo->plan->passes->pdata[i], new);
  }
  return new->len != old->len || memcmp(new->data, old->data, new->len) != 0;
}

static Part *drawer_of(const LtnGlMemo *memo, const Part *reader, guint index) {
  return part_at(memo, g_array_index(reader->readings, Reading, index).part);
}

void ltn_gl_memo_decide(LtnGlMemo *memo, const LtnGlState *state, const LtnGlMoment *moment,
                        gboolean starts_feedback) {
  for (guint p = 0; p < memo->parts->len; p++) {
    Part *part = part_at(memo, p);
    part->changed = sign_anew(memo, part, state, moment) || part->is_restless;
    for (guint i = 0; i < part->readings->len; i++)
      part->changed |= drawer_of(memo, part, i)->changed;
    part->is_current &= !part->changed;
    part->needed = part->is_end;
  }
  for (guint p = memo->parts->len; p-- > 0;) {
    Part *part = part_at(memo, p);
    part->runs = part->needed && !(part->is_current && part->is_retained) &&
                 (starts_feedback || !part->first_frame_only);
    part->is_current |= part->runs;
    for (guint i = 0; part->runs && i < part->readings->len; i++)
      drawer_of(memo, part, i)->needed = TRUE;
  }
}

gboolean ltn_gl_memo_runs(const LtnGlMemo *memo, guint pass) {
  return part_at(memo, memo->part_of[pass])->runs;
}

void ltn_gl_memo_forget(LtnGlMemo *memo) {
  for (guint p = 0; p < memo->parts->len; p++)
    part_at(memo, p)->is_current = FALSE;
}
