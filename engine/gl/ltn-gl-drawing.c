/* Compiles a plan, and runs its passes. */
#include "ltn-gl-drawing.h"

#include "ltn-gl-memo.h"

struct LtnGlDrawing {
  LtnPlan *plan;
  LtnGlTextures *textures;
  GPtrArray *draws; /* LtnGlDraw, by pass. */
  LtnGlMemo *memo;  /* NULL if every pass is drawn in every frame. */
  double *seconds;  /* By pass, what it took when it was last measured; NULL before that. */
};

/* One request's drawing. */
typedef struct {
  LtnGlDrawing *drawing;
  const LtnRequest *request;
  const LtnGlState *state;
  gboolean any_fresh;
  guint draws;
  gboolean measures;
  gint64 since;
  LtnGlFlight *flight;
} Run;

/* Where a loop is. Outside all loops, it is all zeros. */
typedef struct {
  const LtnLoop *loop;
  guint number;
  gboolean is_checked;
  gboolean is_timeless; /* An op must give the same result whenever it is run. */
  gboolean done;
} Round;

/* What the driver has refused so far, by vertex index. */
typedef struct {
  gboolean *alone, *drawn;
} Refusals;

/* Marks the nodes of @pass, and tells whether one was unmarked. */
static gboolean mark_nodes(const LtnPass *pass, gboolean *marks) {
  gboolean changed = FALSE;
  for (guint i = 0; i < ltn_pass_count_shares(pass); i++) {
    double part;
    gboolean *mark = &marks[ltn_pass_share(pass, i, &part)->index];
    changed |= !*mark;
    *mark = TRUE;
  }
  return changed;
}

/* Tells whether that may change the plan. */
static gboolean note_refusal(const LtnPass *pass, const Refusals *refusals) {
  if (ltn_pass_is_dispatch(pass))
    return mark_nodes(pass, refusals->drawn);
  return mark_nodes(pass, refusals->alone);
}

static gboolean same_message(gconstpointer a, gconstpointer b) {
  return g_str_equal(((const GError *)a)->message, ((const GError *)b)->message);
}

/* Each pass of a unit shows the same mistakes. */
static void add_new_problems(LtnProblems *problems, const LtnProblems *more) {
  for (guint i = 0; i < more->len; i++)
    if (!g_ptr_array_find_with_equal_func(problems, more->pdata[i], same_message, NULL))
      g_ptr_array_add(problems, g_error_copy(more->pdata[i]));
}

/* TRUE if the plan should be made again, with more @refusals. */
static gboolean compile(LtnGlDrawing *drawing, LtnGlPrograms *programs, const Refusals *refusals,
                        LtnProblems *problems) {
  gboolean again = FALSE;
  for (guint i = 0; i < drawing->plan->passes->len; i++) {
    const LtnPass *pass = drawing->plan->passes->pdata[i];
    g_autoptr(LtnProblems) faults = ltn_problems_new();
    GLuint program = ltn_gl_programs_get(programs, pass, faults);
    if (program)
      g_ptr_array_add(drawing->draws, ltn_gl_draw_new(pass, program));
    else
      again |= note_refusal(pass, refusals);
    add_new_problems(problems, faults);
  }
  return again;
}

LtnGlDrawing *ltn_gl_drawing_new(const LtnScene *scene, const GArray *wanted,
                                 const LtnPlanOptions *options, LtnGlPrograms *programs,
                                 LtnGlTextures *textures, LtnProblems *problems) {
  LtnGlDrawing *drawing = g_new0(LtnGlDrawing, 1);
  drawing->textures = textures;
  drawing->draws = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_gl_draw_free);

  g_autofree gboolean *alone = g_new0(gboolean, scene->graph->vertices->len + 1);
  g_autofree gboolean *drawn = g_new0(gboolean, scene->graph->vertices->len + 1);
  LtnPlanOptions chosen = *options;
  chosen.alone = alone;
  chosen.drawn = drawn;
  g_autoptr(LtnProblems) found = ltn_problems_new();
  g_autoptr(GError) error = NULL;
  do {
    g_ptr_array_set_size(found, 0);
    g_ptr_array_set_size(drawing->draws, 0);
    g_clear_pointer(&drawing->plan, ltn_plan_free);
    drawing->plan = ltn_plan_new(scene, wanted, &chosen, &error);
  } while (drawing->plan && compile(drawing, programs, &(Refusals){alone, drawn}, found));
  ltn_gl_programs_trim(programs);

  if (drawing->plan && found->len == 0 && ltn_gl_textures_adopt(textures, drawing->plan, &error)) {
    if (!(options->disabled & LTN_SPEEDUP_CACHE) && !drawing->plan->tiling)
      drawing->memo = ltn_gl_memo_new(drawing->plan, drawing->draws, textures);
    return drawing;
  }
  ltn_problems_extend(problems, found);
  ltn_problems_take(problems, &error);
  ltn_gl_drawing_free(drawing);
  return NULL;
}

void ltn_gl_drawing_free(LtnGlDrawing *drawing) {
  g_clear_pointer(&drawing->memo, ltn_gl_memo_free);
  g_ptr_array_unref(drawing->draws);
  g_free(drawing->seconds);
  g_clear_pointer(&drawing->plan, ltn_plan_free);
  g_free(drawing);
}

const LtnPlan *ltn_gl_drawing_plan(const LtnGlDrawing *drawing) {
  return drawing->plan;
}

static gboolean is_fresh_feedback(const LtnGlDrawing *drawing, guint slot) {
  return ltn_plan_slot(drawing->plan, slot)->kind == LTN_SLOT_BEFORE &&
         ltn_gl_textures_is_fresh(drawing->textures, slot);
}

static gboolean has_fresh_feedback(const LtnGlDrawing *drawing) {
  for (guint i = 0; i < drawing->plan->slots->len; i++)
    if (is_fresh_feedback(drawing, i))
      return TRUE;
  return FALSE;
}

static gboolean is_due(const LtnGlDrawing *drawing, const LtnPass *pass, gboolean any_fresh) {
  guint target = g_array_index(pass->targets, guint, 0);
  if (ltn_plan_slot(drawing->plan, target)->kind == LTN_SLOT_BEFORE)
    return is_fresh_feedback(drawing, target);
  return !pass->first_frame_only || any_fresh;
}

/* llvmpipe's timer queries are wrong, so this waits for the device and reads a clock. */
static double lap(gint64 *since) {
  glFinish();
  gint64 start = *since;
  *since = g_get_monotonic_time();
  return (double)(*since - start) / G_USEC_PER_SEC;
}

static const LtnPass *pass_at(const Run *run, guint index) {
  return run->drawing->plan->passes->pdata[index];
}

static gboolean check_loops(const Run *run, guint index, GError **error) {
  const LtnVertex *watched = pass_at(run, index)->watched;
  return !watched || !ltn_gl_draw_left_undone(run->drawing->draws->pdata[index]) ||
         ltn_fail(error, LTN_ERROR_LIMIT, ltn_scene_place(run->drawing->plan->scene, watched),
                  "its loops ran past the 65,535 rounds a pixel that the CPU renderer "
                  "(llvmpipe) allows; shorten them, split the work into passes, or use a GPU");
}

static void announce(const Run *run, const LtnVertex *vertex) {
  run->state->announce(vertex, run->state->data);
}

static LtnGlMoment moment_of(const LtnRequest *request, const Round *round) {
  if (round->is_timeless)
    return (LtnGlMoment){.round = round->number};
  return (LtnGlMoment){request->index, request->time, request->delta, round->number};
}

/* A driver may block in any call from the draw on, or not until the end, so a node with a loop is
 * announced at both. */
static gboolean run_pass(Run *run, guint index, Round *round, GError **error) {
  LtnGlDraw *draw = run->drawing->draws->pdata[index];
  const LtnPass *pass = pass_at(run, index);
  if (!is_due(run->drawing, pass, run->any_fresh) || (pass->checks_only && !round->is_checked))
    return TRUE;
  if (!check_loops(run, index, error))
    return FALSE;
  LtnGlMoment moment = moment_of(run->request, round);
  if (pass->looping && ltn_pass_is_dispatch(pass))
    announce(run, pass->looping);
  ltn_gl_draw_run(draw, run->drawing->textures, run->state, &moment);
  if (pass->looping)
    announce(run, pass->looping);
  if (pass->looping && !pass->loop)
    ltn_gl_flight_mark(run->flight, pass->looping);
  run->draws += !pass->first_frame_only && !round->is_timeless;
  if (pass->is_test)
    round->done = !ltn_gl_draw_left_undone(draw);
  if (run->measures)
    run->drawing->seconds[index] += lap(&run->since);
  return TRUE;
}

static gboolean is_chosen(const Run *run, guint pass) {
  return !run->drawing->memo || ltn_gl_memo_runs(run->drawing->memo, pass);
}

static gboolean run_loop(Run *run, const LtnLoop *loop, const Round *outer, GError **error);

static gboolean run_round(Run *run, Round *round, GError **error) {
  guint end = round->loop ? round->loop->end_pass : run->drawing->draws->len;
  for (guint i = round->loop ? round->loop->first_pass : 0; i < end;) {
    const LtnLoop *inner = pass_at(run, i)->loop;
    while (inner != round->loop && inner->parent != round->loop)
      inner = inner->parent;
    gboolean is_own = inner == round->loop;
    if ((round->loop || is_chosen(run, i)) &&
        (is_own ? !run_pass(run, i, round, error) : !run_loop(run, inner, round, error)))
      return FALSE;
    i = is_own ? i + 1 : inner->end_pass;
  }
  return TRUE;
}

static gboolean run_repeat(Run *run, const LtnLoop *loop, const Round *outer, GError **error) {
  guint count = (guint)ltn_settings_number(&loop->vertex->settings, "count");
  guint check = (guint)ltn_settings_number(&loop->vertex->settings, "check");
  if (pass_at(run, loop->first_pass)->first_frame_only && !run->any_fresh)
    return TRUE;
  for (guint number = 0;; number++) {
    gboolean is_last = number + 1 == count;
    Round round = {loop, number, !is_last && (number + 1) % check == 0, outer->is_timeless};
    if (run->state->is_cancelled(run->state->data))
      return ltn_fail(error, LTN_ERROR_CANCELLED, LTN_NOWHERE, "interrupted");
    if (!run_round(run, &round, error))
      return FALSE;
    if (is_last || round.done)
      return TRUE;
    for (guint i = 0; i < loop->swaps->len; i++)
      ltn_gl_textures_swap(run->drawing->textures, g_array_index(loop->swaps, LtnSwap, i));
  }
}

static gboolean run_op(const LtnLoop *loop, gpointer run, GError **error) {
  return run_round(run, &(Round){loop, .is_timeless = TRUE}, error);
}

static LtnGlFold *fold_of(const Run *run, const LtnLoop *loop, GError **error) {
  const LtnWire *wire = &run->drawing->plan->scene->facts[loop->vertex->index].wire;
  LtnGlFold **fold = &run->state->folds[loop->vertex->index];
  *fold = *fold ?: ltn_gl_fold_new(wire);
  if (ltn_gl_fold_suits(*fold, wire))
    return *fold;
  ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "its frames changed size midway");
  return NULL;
}

static gboolean run_reduce(Run *run, const LtnLoop *loop, GError **error) {
  LtnGlCombiner combiner = {loop, run->drawing->textures, run_op, run};
  LtnFoldMode mode = run->request->fold_mode;
  LtnGlFold *fold = fold_of(run, loop, error);
  if (!fold || (mode == LTN_FOLD_FRAME &&
                !ltn_gl_fold_add_frame(fold, &combiner, run->request->index, error)))
    return FALSE;
  if (mode == LTN_FOLD_NOTHING && loop->result >= 0 && ltn_gl_fold_count(fold) == 0)
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "no frame has been folded into it");
  return loop->result < 0 || ltn_gl_fold_show(fold, &combiner, error);
}

static gboolean locate(const Run *run, const LtnLoop *loop, GError **error) {
  if (!error || !g_error_matches(*error, LTN_ERROR, LTN_ERROR_CANCELLED))
    ltn_error_locate(error, ltn_scene_place(run->drawing->plan->scene, loop->vertex));
  return FALSE;
}

static gboolean run_loop(Run *run, const LtnLoop *loop, const Round *outer, GError **error) {
  if (ltn_loop_is_reduce(loop))
    return run_reduce(run, loop, error) || locate(run, loop, error);
  announce(run, loop->vertex);
  return run_repeat(run, loop, outer, error);
}

/* A pass that is left out is charged what it took before, so the first measure leaves none out. */
static void choose_passes(Run *run) {
  LtnGlDrawing *drawing = run->drawing;
  LtnGlMoment moment = moment_of(run->request, &(Round){0});
  if (run->measures && !drawing->seconds) {
    drawing->seconds = g_new0(double, drawing->draws->len + 1);
    if (drawing->memo)
      ltn_gl_memo_forget(drawing->memo);
  }
  if (drawing->memo)
    ltn_gl_memo_decide(drawing->memo, run->state, &moment, run->any_fresh);
  for (guint i = 0; run->measures && i < drawing->draws->len; i++)
    if (is_chosen(run, i) || pass_at(run, i)->first_frame_only)
      drawing->seconds[i] = 0;
}

static void report_timings(const Run *run, LtnReply *reply) {
  guint count = run->drawing->plan->scene->graph->vertices->len;
  g_autofree LtnParcel *costs = g_new0(LtnParcel, count + 1);
  for (guint p = 0; p < run->drawing->draws->len; p++) {
    double seconds = run->drawing->seconds[p];
    for (guint i = 0; seconds > 0 && i < ltn_pass_count_shares(pass_at(run, p)); i++) {
      double part;
      const LtnVertex *vertex = ltn_pass_share(pass_at(run, p), i, &part);
      costs[vertex->index].node = vertex->node->id;
      costs[vertex->index].seconds += seconds * part;
      costs[vertex->index].pass = p + 1;
    }
  }
  for (guint i = 0; i < count; i++)
    if ((costs[i].node = g_strdup(costs[i].node)))
      g_array_append_val(reply->timings, costs[i]);
}

static gboolean run_passes(Run *run, LtnReply *reply, GError **error) {
  choose_passes(run);
  if (run->measures)
    lap(&run->since);
  gboolean ran = run_round(run, &(Round){0}, error);
  reply->passes = run->draws;
  if (run->measures)
    report_timings(run, reply);
  return ran;
}

static gboolean need_frame(const LtnGlDrawing *drawing, const LtnVertex *source,
                           LtnFrame *const *frames, GError **error) {
  return frames[source->index] || ltn_settings_is(&source->settings, "end", "clear") ||
         ltn_fail(error, LTN_ERROR_INVALID, ltn_scene_place(drawing->plan->scene, source),
                  "it has been given no frame");
}

static gboolean upload(LtnGlDrawing *drawing, const LtnGlState *state, GError **error) {
  LtnFrame *const *frames = state->frames;
  for (guint i = 0; i < drawing->plan->uploads->len; i++) {
    const LtnPlaneCopy *copy = &g_array_index(drawing->plan->uploads, LtnPlaneCopy, i);
    const LtnFacts *facts = &drawing->plan->scene->facts[copy->source->index];
    LtnFrame *frame = facts->constant ?: frames[copy->source->index];
    if (frame)
      ltn_gl_textures_upload(drawing->textures, copy, frame,
                             facts->constant || facts->still ? NULL : state->buffers);
    else if (!need_frame(drawing, copy->source, frames, error))
      return FALSE;
  }
  return TRUE;
}

static LtnFrame *download(LtnGlDrawing *drawing, const LtnPlanOutput *output,
                          const LtnGlState *state, GError **error) {
  if (!output->same_as)
    return ltn_gl_textures_download(drawing->textures, output, state->buffers, error);
  return need_frame(drawing, output->same_as, state->frames, error)
             ? ltn_frame_ref(state->frames[output->same_as->index])
             : NULL;
}

static gboolean download_all(const Run *run, LtnReply *reply, GError **error) {
  const GArray *outputs = run->drawing->plan->outputs;
  for (guint i = 0; i < outputs->len; i++) {
    const LtnPlanOutput *output = &g_array_index(outputs, LtnPlanOutput, i);
    LtnFrame *frame = download(run->drawing, output, run->state, error);
    if (!frame)
      return FALSE;
    ltn_parcels_add(reply->outputs, output->vertex->node->id)->frame = frame;
  }
  return TRUE;
}

/* Even after a failure, so that no fault is left over for the next request. */
static gboolean finish(Run *run, gboolean done, GError **error) {
  done = ltn_gl_check("drawing", done ? error : NULL) && done;
  for (guint i = 0; i < run->drawing->draws->len; i++)
    done = check_loops(run, i, done ? error : NULL) && done;
  if (!done && run->drawing->memo)
    ltn_gl_memo_forget(run->drawing->memo);
  announce(run, NULL);
  return done;
}

/* Whatever waits for the device should find it idle, or it would hide the node that is to blame. */
static gboolean waits(const Run *run) {
  for (guint i = 0; i < run->drawing->draws->len; i++)
    if (pass_at(run, i)->watched)
      return TRUE;
  return !run->state->buffers;
}

gboolean ltn_gl_drawing_start(LtnGlDrawing *drawing, const LtnRequest *request,
                              const LtnGlState *state, LtnReply *reply, LtnGlFlight **flight,
                              GError **error) {
  Run run = {drawing,
             request,
             state,
             has_fresh_feedback(drawing),
             .measures = request->measure,
             .flight = ltn_gl_flight_new()};
  announce(&run, drawing->plan->heaviest);
  gboolean done = upload(drawing, state, error) && run_passes(&run, reply, error);
  if (waits(&run)) {
    done = ltn_gl_flight_land(run.flight, state, done ? error : NULL) && done;
    run.flight = ltn_gl_flight_new();
  }
  done = done && download_all(&run, reply, error);
  if (state->buffers) {
    ltn_gl_flight_mark(run.flight, drawing->plan->heaviest);
    glFlush();
  }
  *flight = run.flight;
  return finish(&run, done, error);
}

gboolean ltn_gl_drawing_draw(LtnGlDrawing *drawing, const LtnRequest *request,
                             const LtnGlState *state, LtnReply *reply, GError **error) {
  LtnGlFlight *flight = NULL;
  gboolean done = ltn_gl_drawing_start(drawing, request, state, reply, &flight, error);
  done = ltn_gl_flight_land(flight, state, done ? error : NULL) && done;
  state->announce(NULL, state->data);
  return done;
}

const LtnLoop *ltn_gl_drawing_find_reduce(const LtnGlDrawing *drawing, const char *id) {
  for (guint i = 0; i < drawing->plan->loops->len; i++) {
    const LtnLoop *loop = drawing->plan->loops->pdata[i];
    if (ltn_loop_is_reduce(loop) && g_str_equal(loop->vertex->node->id, id))
      return loop;
  }
  return NULL;
}

static gboolean move_partial(Run *run, const LtnParcel *parcel, LtnReply *reply, GError **error) {
  const LtnLoop *loop = ltn_gl_drawing_find_reduce(run->drawing, parcel->node);
  LtnGlCombiner combiner = {loop, run->drawing->textures, run_op, run};
  LtnGlFold *fold = fold_of(run, loop, error);
  gboolean moved = fold && (run->request->kind == LTN_REQUEST_MERGE
                                ? ltn_gl_fold_merge(fold, &combiner, parcel, error)
                                : ltn_gl_fold_gather(fold, &combiner, reply->outputs, error));
  return moved || locate(run, loop, error);
}

gboolean ltn_gl_drawing_move_partials(LtnGlDrawing *drawing, const LtnRequest *request,
                                      const LtnGlState *state, LtnReply *reply, GError **error) {
  Run run = {drawing, request, state};
  gboolean done = upload(drawing, state, error);
  for (guint i = 0; done && i < request->folds->len; i++)
    done = move_partial(&run, ltn_parcels_at(request->folds, i), reply, error);
  return finish(&run, done, error);
}
