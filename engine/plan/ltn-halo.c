/* Goes from the outputs back, and adds up how far each step reads. Distances are parts of a
 * picture's width and height, so that they hold across pictures of different sizes. */
#include "ltn-halo.h"

#include <math.h>

typedef enum {
  WHY_NOTHING,
  WHY_REACH,
  WHY_ANYWHERE,
  WHY_ESCAPES,
  WHY_WRAPS,
  WHY_VERTEX,
  WHY_FOLDED,
  WHY_CONSTANT,
  WHY_FEEDBACK,
  WHY_UNTIL,
  WHY_REDUCE,
  WHY_ROUNDS,
} Why;

/* A distance, with the most that any one step added to it. */
typedef struct {
  double parts[2];
  double most;
  Why why;
  const LtnStep *step;
  guint image;
} Need;

typedef struct {
  const LtnPlan *plan;
  GHashTable *needs; /* By step. */
  Need *results;     /* By vertex index: what is needed of a shader's result. */
  LtnReach **stated; /* By vertex index, once it is asked for. */
  GHashTable *loops; /* Those that have been widened. */
} Walk;

static Need need_of(double across, double down, Why why, const LtnStep *step, guint image) {
  return (Need){{across, down}, fmax(across, down), why, step, image};
}

static Need everything(Why why, const LtnStep *step, guint image) {
  return need_of(INFINITY, INFINITY, why, step, image);
}

static Need pixels_of(const LtnStep *step, double pixels, guint image) {
  return need_of(pixels / step->size.width, pixels / step->size.height, WHY_REACH, step, image);
}

static Need sum(Need a, Need b) {
  Need both = b.most > a.most ? b : a;
  for (guint axis = 0; axis < 2; axis++)
    both.parts[axis] = a.parts[axis] + b.parts[axis];
  return both;
}

static void widen(Need *need, Need other) {
  Need both = other.most > need->most ? other : *need;
  for (guint axis = 0; axis < 2; axis++)
    both.parts[axis] = fmax(need->parts[axis], other.parts[axis]);
  *need = both;
}

static Need *need_at(Walk *walk, const LtnStep *step) {
  Need *need = g_hash_table_lookup(walk->needs, step);
  if (!need)
    g_hash_table_insert(walk->needs, (gpointer)step, need = g_new0(Need, 1));
  return need;
}

static double slack_along(int from, int to) {
  return from == to ? 1.0 / to
                    : (double)LTN_TILE_ALIGNMENT / from + (LTN_TILE_ALIGNMENT + 1.0) / to;
}

/* For interpolation, and since the tiles of two sizes are aligned each in its own pixels. */
static Need with_slack(Need need, LtnSize from, const LtnStep *step, guint image) {
  LtnSize to = ltn_step_tap(step, image)->size;
  return sum(need, need_of(slack_along(from.width, to.width), slack_along(from.height, to.height),
                           WHY_REACH, step, image));
}

static LtnProof proof_of(const LtnStep *step, guint image) {
  return step->shader ? ltn_step_code(step)->proofs[image] : (LtnProof){.stretches = TRUE};
}

/* How far beyond what is needed of @step it reads one of its taps, by its code. */
static Need proved_reach(const LtnStep *step, guint image) {
  const LtnTap *tap = ltn_step_tap(step, image);
  LtnProof proof = proof_of(step, image);
  gboolean alike = ltn_size_equal(tap->size, step->size);
  if (alike && proof.pixels == 0)
    return (Need){0};
  if (proof.escapes || tap->wrap == LTN_WRAP_REPEAT)
    return everything(proof.escapes ? WHY_ESCAPES : WHY_WRAPS, step, image);
  if (isinf(proof.pixels) || !(alike || proof.stretches))
    return everything(WHY_ANYWHERE, step, image);
  return with_slack(pixels_of(step, proof.pixels, image), step->size, step, image);
}

static LtnSize node_size(const Walk *walk, const LtnStep *step) {
  return walk->plan->scene->facts[step->vertex->index].wire.size;
}

static LtnReach *read_stated(const Walk *walk, const LtnStep *step) {
  const LtnScene *scene = walk->plan->scene;
  LtnSize size = node_size(walk, step);
  g_autofree LtnSize *inputs = ltn_scene_input_sizes(scene, step->vertex, size);
  g_autofree int *lengths = ltn_scene_input_lengths(scene, step->vertex);
  return ltn_shader_stated_reaches(
      step->shader, &(LtnSizeScope){size, inputs, step->vertex->settings.values, lengths});
}

/* How far beyond what is needed of the unit's result it reads the tap, by its header. */
static gboolean find_stated_reach(Walk *walk, const LtnStep *step, guint image, Need *reach) {
  if (!step->shader || proof_of(step, image).escapes ||
      ltn_step_tap(step, image)->wrap == LTN_WRAP_REPEAT)
    return FALSE;
  LtnReach **stated = &walk->stated[step->vertex->index];
  *stated = *stated ?: read_stated(walk, step);
  const double *parts = (*stated)[image].parts;
  *reach = with_slack(need_of(parts[0], parts[1], WHY_REACH, step, image), node_size(walk, step),
                      step, image);
  return !isnan(parts[0]);
}

static Need lesser(Need a, Need b) {
  return a.parts[0] + a.parts[1] <= b.parts[0] + b.parts[1] ? a : b;
}

/* What is needed of a tap, given what is of its step and of that step's node. */
static Need need_of_tap(Walk *walk, const LtnStep *step, guint image, Need own, Need result) {
  Need proved = sum(own, proved_reach(step, image)), stated;
  return find_stated_reach(walk, step, image, &stated) ? lesser(sum(result, stated), proved)
                                                       : proved;
}

/* What a step needs of its own window, beyond what is read of it. */
static Need own_need(const Walk *walk, const LtnStep *step) {
  const LtnFacts *facts = &walk->plan->scene->facts[step->vertex->index];
  if (step->length > 0)
    return everything(WHY_FOLDED, step, 0);
  if (step->shader && ltn_shader_has_vertex(step->shader))
    return everything(WHY_VERTEX, step, 0);
  if (step->shader && ltn_step_code(step)->needs_fragments)
    return pixels_of(step, 1, 0);
  if (step->kind != LTN_STEP_DECODE)
    return (Need){0};
  if (facts->constant)
    return everything(WHY_CONSTANT, step, 0);
  gboolean smooth = facts->format.shift_x + facts->format.shift_y > 0 && !step->nearest_chroma;
  return facts->format.yuv && smooth ? pixels_of(step, LTN_TILE_ALIGNMENT, 0) : (Need){0};
}

static Need growth_in_rounds(Walk *walk, const LtnStep *step) {
  Need growth = {0};
  for (guint i = 0; i < step->taps->len; i++)
    if (ltn_step_tap(step, i)->step && ltn_step_tap(step, i)->step->varies)
      widen(&growth, need_of_tap(walk, step, i, (Need){0}, (Need){0}));
  growth = sum(growth, own_need(walk, step));
  if (isinf(growth.most))
    return growth;
  double rounds = 1;
  for (const LtnLoop *loop = step->loop; loop; loop = loop->parent)
    rounds *= ltn_settings_number(&loop->vertex->settings, "count");
  return need_of(growth.parts[0] * rounds, growth.parts[1] * rounds, WHY_ROUNDS, step, 0);
}

/* Any step of a repeat may feed any other in the next round, so all get one need. */
static void widen_loop(Walk *walk, const LtnLoop *loop) {
  loop = ltn_loop_outermost(loop);
  if (!g_hash_table_add(walk->loops, (gpointer)loop))
    return;
  g_autoptr(GPtrArray) steps = g_ptr_array_new();
  g_ptr_array_extend(steps, loop->steps->carries, NULL, NULL);
  g_ptr_array_extend(steps, loop->steps->all, NULL, NULL);
  Need wanted = {0}, growth = {0};
  for (guint i = 0; i < steps->len; i++) {
    const LtnStep *step = steps->pdata[i];
    widen(&wanted, *need_at(walk, step));
    growth = step->live ? sum(growth, growth_in_rounds(walk, step)) : growth;
  }
  for (guint i = 0; i < steps->len; i++) {
    const LtnStep *step = steps->pdata[i];
    widen(need_at(walk, step), sum(wanted, growth));
    widen(&walk->results[step->vertex->index], sum(wanted, growth));
  }
}

static void visit(Walk *walk, const LtnStep *step) {
  if (step->varies)
    widen_loop(walk, step->varies);
  Need *own = need_at(walk, step), added = own_need(walk, step);
  *own = sum(*own, added);
  Need *result = &walk->results[step->vertex->index];
  *result = step->shader ? sum(*result, added) : *result;
  for (guint i = 0; i < step->taps->len; i++) {
    const LtnStep *tapped = ltn_step_tap(step, i)->step;
    if (!tapped)
      continue;
    Need need = need_of_tap(walk, step, i, *own, *result);
    widen(need_at(walk, tapped), need);
    if (!step->shader || tapped->vertex != step->vertex)
      widen(&walk->results[tapped->vertex->index], need);
  }
}

/* What outlasts a tile, or speaks for all of them, rules out tiles altogether. */
static Need find_bar(const LtnPlan *plan) {
  for (guint i = 0; i < plan->steps->len; i++) {
    const LtnStep *step = plan->steps->pdata[i];
    if (step->live && step->kind == LTN_STEP_RECALL)
      return everything(WHY_FEEDBACK, step, 0);
    if (step->live && step->kind == LTN_STEP_TEST)
      return everything(WHY_UNTIL, step, 0);
    if (step->kind == LTN_STEP_HELD)
      return everything(WHY_REDUCE, step, 0);
  }
  return (Need){0};
}

static char *explain(const Need *need, int pixels) {
  static const char *const clauses[] = {
      [WHY_VERTEX] = "it has a vertex shader",
      [WHY_FOLDED] = "it is a 1-D array",
      [WHY_CONSTANT] = "it is a constant",
      [WHY_FEEDBACK] = "it keeps a picture for the next frame",
      [WHY_UNTIL] = "its \"until\" looks at the whole picture",
      [WHY_REDUCE] = "it keeps the result of all frames",
  };
  const LtnStep *step = need->step;
  if (need->why == WHY_NOTHING)
    return NULL;
  if (need->why == WHY_REACH || need->why == WHY_ROUNDS)
    return g_strdup_printf("%sit needs up to %d pixels around each",
                           need->why == WHY_ROUNDS ? "over all its rounds, " : "", pixels);
  if (need->why > WHY_WRAPS)
    return g_strdup(clauses[need->why]);
  return g_strdup_printf(need->why == WHY_ESCAPES ? "it hands '%s' to a function"
                         : need->why == WHY_WRAPS ? "'%s' repeats beyond its edges"
                                                  : "it may read '%s' anywhere, and no X_REACH "
                                                    "says otherwise",
                         ltn_shader_image(step->shader, need->image)->name);
}

static int aligned_pixels(double part, int side) {
  int pixels = (int)ceil(fmin(part, 1) * side - 1e-6);
  return (pixels + LTN_TILE_ALIGNMENT - 1) / LTN_TILE_ALIGNMENT * LTN_TILE_ALIGNMENT;
}

static void clear_halo(gpointer halo) {
  g_free(((LtnHalo *)halo)->reason);
}

int ltn_halo_compare_sizes(LtnSize a, LtnSize b) {
  return b.width - a.width ?: b.height - a.height;
}

static int compare_sizes(gconstpointer a, gconstpointer b) {
  return ltn_halo_compare_sizes((*(LtnStep *const *)a)->size, (*(LtnStep *const *)b)->size);
}

static GArray *gather(Walk *walk, GPtrArray *steps, Need bar) {
  GArray *halos = g_array_new(FALSE, FALSE, sizeof(LtnHalo));
  g_array_set_clear_func(halos, clear_halo);
  g_ptr_array_sort(steps, compare_sizes);
  for (guint first = 0, end = 0; first < steps->len; first = end) {
    Need need = bar;
    for (; end < steps->len && compare_sizes(steps->pdata + first, steps->pdata + end) == 0; end++)
      widen(&need, *need_at(walk, steps->pdata[end]));
    LtnSize size = ((const LtnStep *)steps->pdata[first])->size;
    LtnHalo halo = {
        size,
        end - first,
        {aligned_pixels(need.parts[0], size.width), aligned_pixels(need.parts[1], size.height)},
        need.step ? need.step->vertex : NULL};
    halo.reason = explain(&need, MAX(halo.pixels[0], halo.pixels[1]));
    g_array_append_val(halos, halo);
  }
  return halos;
}

GArray *ltn_halos_find(const LtnPlan *plan) {
  guint count = plan->scene->graph->vertices->len;
  g_autoptr(GHashTable) needs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GHashTable) loops = g_hash_table_new(NULL, NULL);
  g_autofree Need *results = g_new0(Need, count);
  g_autofree LtnReach **stated = g_new0(LtnReach *, count);
  g_autoptr(GPtrArray) steps = g_ptr_array_new();
  Walk walk = {plan, needs, results, stated, loops};
  Need bar = find_bar(plan);
  for (guint i = plan->order->len; i-- > 0;) {
    LtnStep *step = plan->order->pdata[i];
    if (step->live && !bar.step)
      visit(&walk, step);
    if (step->live)
      g_ptr_array_add(steps, step);
  }
  for (guint i = 0; i < count; i++)
    g_free(stated[i]);
  return gather(&walk, steps, bar);
}
