/* Compiles a plan, and runs its passes. */
#include "ltn-gl-drawing.h"

typedef enum {
  HOST_SIZE,
  HOST_TIME,
  HOST_DELTA,
  HOST_INDEX,
  HOST_DATE,
  HOST_ROUND,
  HOST_UNIFORMS,
} HostUniform;

static const char *const host_names[] = {"ltn_size",  "ltn_time", "ltn_delta",
                                         "ltn_index", "ltn_date", "ltn_round"};

typedef struct {
  const LtnPass *pass;
  GLuint program;
  GLint host[HOST_UNIFORMS];
  GLint *locations;   /* By binding. */
  GLuint query;       /* Counts the fragments of a test, or of a pass whose loops are watched. */
  GLuint fragments;   /* How many it has in all. */
  gboolean unchecked; /* It is watched, and has run since it was last checked. */
} Draw;

struct LtnGlDrawing {
  LtnPlan *plan;
  LtnGlTextures *textures;
  GArray *draws;
};

/* One request's drawing. */
typedef struct {
  LtnGlDrawing *drawing;
  const LtnRequest *request;
  const LtnGlState *state;
  gboolean any_fresh;
  guint draws;
  LtnParcel *costs; /* By vertex index, if it is measured. */
  gint64 since;
  GArray *marks; /* Mark */
} Run;

/* Where a loop is. Outside all loops, it is all zeros. */
typedef struct {
  const LtnLoop *loop;
  guint number;
  gboolean is_checked;
  gboolean is_timeless; /* An op must give the same result whenever it is run. */
  gboolean done;
} Round;

/* The end of work that may take long. */
typedef struct {
  GLsync fence;
  const LtnVertex *vertex;
} Mark;

static void clear_draw(gpointer data) {
  Draw *draw = data;
  g_free(draw->locations);
  glDeleteQueries(1, &draw->query);
}

static const LtnBinding *binding_at(const LtnPass *pass, guint index) {
  return &g_array_index(pass->bindings, LtnBinding, index);
}

static void add_draw(LtnGlDrawing *drawing, const LtnPass *pass, GLuint program) {
  Draw draw = {pass, program, .locations = g_new(GLint, pass->bindings->len + 1)};
  for (guint i = 0; i < HOST_UNIFORMS; i++)
    draw.host[i] = glGetUniformLocation(program, host_names[i]);
  for (guint i = 0; i < pass->bindings->len; i++)
    draw.locations[i] = glGetUniformLocation(program, binding_at(pass, i)->name);
  if (pass->watched || pass->is_test)
    glGenQueries(1, &draw.query);
  g_array_append_val(drawing->draws, draw);
}

/* Marks the nodes of @pass, and tells whether that may change the plan. */
static gboolean isolate(const LtnPass *pass, gboolean *alone) {
  gboolean changed = FALSE;
  for (guint i = 0; i < ltn_pass_count_shares(pass); i++) {
    double part;
    gboolean *mark = &alone[ltn_pass_share(pass, i, &part)->index];
    changed |= !*mark;
    *mark = TRUE;
  }
  return changed && ltn_pass_count_shares(pass) > 1;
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

/* TRUE if the plan should be made again, with more nodes @alone. */
static gboolean compile(LtnGlDrawing *drawing, LtnGlPrograms *programs, gboolean *alone,
                        LtnProblems *problems) {
  gboolean again = FALSE;
  for (guint i = 0; i < drawing->plan->passes->len; i++) {
    const LtnPass *pass = drawing->plan->passes->pdata[i];
    g_autoptr(LtnProblems) faults = ltn_problems_new();
    GLuint program = ltn_gl_programs_get(programs, pass, faults);
    if (program)
      add_draw(drawing, pass, program);
    else
      again |= isolate(pass, alone);
    add_new_problems(problems, faults);
  }
  return again;
}

LtnGlDrawing *ltn_gl_drawing_new(const LtnScene *scene, const GArray *wanted,
                                 const LtnPlanOptions *options, LtnGlPrograms *programs,
                                 LtnGlTextures *textures, LtnProblems *problems) {
  LtnGlDrawing *drawing = g_new0(LtnGlDrawing, 1);
  drawing->textures = textures;
  drawing->draws = g_array_new(FALSE, FALSE, sizeof(Draw));
  g_array_set_clear_func(drawing->draws, clear_draw);

  g_autofree gboolean *alone = g_new0(gboolean, scene->graph->vertices->len + 1);
  LtnPlanOptions chosen = *options;
  chosen.alone = alone;
  g_autoptr(LtnProblems) found = ltn_problems_new();
  g_autoptr(GError) error = NULL;
  do {
    g_ptr_array_set_size(found, 0);
    g_array_set_size(drawing->draws, 0);
    g_clear_pointer(&drawing->plan, ltn_plan_free);
    drawing->plan = ltn_plan_new(scene, wanted, &chosen, &error);
  } while (drawing->plan && compile(drawing, programs, alone, found));
  ltn_gl_programs_trim(programs);

  if (!error && found->len == 0 && ltn_gl_textures_adopt(textures, drawing->plan, &error))
    return drawing;
  ltn_problems_extend(problems, found);
  ltn_problems_take(problems, &error);
  ltn_gl_drawing_free(drawing);
  return NULL;
}

void ltn_gl_drawing_free(LtnGlDrawing *drawing) {
  g_array_unref(drawing->draws);
  g_clear_pointer(&drawing->plan, ltn_plan_free);
  g_free(drawing);
}

const LtnPlan *ltn_gl_drawing_plan(const LtnGlDrawing *drawing) {
  return drawing->plan;
}

static void set_numbers(GLint location, const double *v, guint count) {
  if (count == 1)
    glUniform1f(location, (float)v[0]);
  else if (count == 2)
    glUniform2f(location, (float)v[0], (float)v[1]);
  else if (count == 3)
    glUniform3f(location, (float)v[0], (float)v[1], (float)v[2]);
  else
    glUniform4f(location, (float)v[0], (float)v[1], (float)v[2], (float)v[3]);
}

static void set_param(GLint location, const LtnSettings *settings, guint index) {
  const LtnParam *param = ltn_unit_param(settings->unit, index);
  const double *numbers = settings->values[index].numbers;
  if (param->type == LTN_PARAM_BOOL || param->type == LTN_PARAM_EVENT ||
      param->type == LTN_PARAM_INT)
    glUniform1i(location, (GLint)numbers[0]);
  else
    set_numbers(location, numbers, param->size);
}

static void set_size(GLint location, LtnSize size) {
  glUniform2f(location, (float)size.width, (float)size.height);
}

static void set_shape(GLint location, const LtnBinding *binding, const LtnGlState *state) {
  const LtnFrame *frame = binding->vertex ? state->frames[binding->vertex->index] : NULL;
  int columns = binding->length ? 1 : binding->size.width;
  int length = binding->length ?: columns * binding->size.height;
  if (frame && frame->format.filled > 0)
    length = ltn_scene_filled(&frame->format, binding->size, binding->length);
  glUniform4i(location, (length + columns - 1) / columns, columns, length, binding->length > 0);
}

static void set_count(GLint location, const LtnGlFold *fold) {
  gint64 count = fold ? ltn_gl_fold_count(fold) : 0;
  glUniform1f(location, (float)MAX(count, 1));
}

static void set_bindings(LtnGlDrawing *drawing, const Draw *draw, const LtnGlState *state) {
  guint unit = 0;
  for (guint i = 0; i < draw->pass->bindings->len; i++) {
    const LtnBinding *binding = binding_at(draw->pass, i);
    GLint location = draw->locations[i];
    if (location < 0)
      continue;
    switch (binding->kind) {
    case LTN_BIND_TEXTURE:
      ltn_gl_textures_bind(drawing->textures, unit, binding);
      glUniform1i(location, (GLint)unit++);
      break;
    case LTN_BIND_SIZE:
      set_size(location, binding->size);
      break;
    case LTN_BIND_PARAM:
      set_param(location, &binding->vertex->settings, binding->param);
      break;
    case LTN_BIND_PRESENT:
      glUniform1f(location, state->frames[binding->vertex->index] ? 1.0f : 0.0f);
      break;
    case LTN_BIND_SHAPE:
      set_shape(location, binding, state);
      break;
    case LTN_BIND_COUNT:
      set_count(location, state->folds[binding->vertex->index]);
      break;
    }
  }
}

static void set_host_uniforms(const Run *run, const Draw *draw, const Round *round) {
  const LtnRequest *request = round->is_timeless ? &(LtnRequest){0} : run->request;
  glUniform1i(draw->host[HOST_ROUND], (GLint)round->number);
  set_size(draw->host[HOST_SIZE], draw->pass->size);
  set_numbers(draw->host[HOST_TIME], &request->time, 1);
  set_numbers(draw->host[HOST_DELTA], &request->delta, 1);
  glUniform1i(draw->host[HOST_INDEX], (GLint)(request->index & G_MAXINT));
  set_numbers(draw->host[HOST_DATE], run->state->date, 4);
}

static GLuint count_fragments(const Draw *draw) {
  GLuint count = (GLuint)draw->pass->size.width * draw->pass->size.height;
  if (!draw->pass->vertex)
    return count;
  GLint two = glGetUniformLocation(draw->program, "ltn_two");
  glUniform1f(two, 0);
  glBeginQuery(GL_SAMPLES_PASSED, draw->query);
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  glEndQuery(GL_SAMPLES_PASSED);
  glUniform1f(two, 2);
  glGetQueryObjectuiv(draw->query, GL_QUERY_RESULT, &count);
  return count;
}

static void run_draw(LtnGlDrawing *drawing, Draw *draw) {
  const GArray *targets = draw->pass->targets;
  ltn_gl_textures_target(drawing->textures, (const guint *)targets->data, targets->len);
  if (draw->query) {
    draw->fragments = count_fragments(draw);
    glBeginQuery(GL_SAMPLES_PASSED, draw->query);
  }
  if (draw->pass->vertex) {
    /* A unit's own vertex shader need not cover the target. */
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  } else {
    glDrawArrays(GL_TRIANGLES, 0, 3);
  }
  if (draw->query)
    glEndQuery(GL_SAMPLES_PASSED);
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

static void charge(const LtnPass *pass, guint number, double seconds, LtnParcel *costs) {
  for (guint i = 0; i < ltn_pass_count_shares(pass); i++) {
    double part;
    const LtnVertex *vertex = ltn_pass_share(pass, i, &part);
    costs[vertex->index].node = vertex->node->id;
    costs[vertex->index].seconds += seconds * part;
    costs[vertex->index].pass = number;
  }
}

static gboolean check_loops(const LtnGlDrawing *drawing, Draw *draw, GError **error) {
  GLuint finished = draw->fragments;
  if (draw->unchecked)
    glGetQueryObjectuiv(draw->query, GL_QUERY_RESULT, &finished);
  draw->unchecked = FALSE;
  return finished >= draw->fragments ||
         ltn_fail(error, LTN_ERROR_LIMIT,
                  ltn_scene_place(drawing->plan->scene, draw->pass->watched),
                  "its loops ran past the 65,535 rounds a pixel that the CPU renderer "
                  "(llvmpipe) allows; shorten them, split the work into passes, or use a GPU");
}

static Draw *draw_at(const Run *run, guint index) {
  return &g_array_index(run->drawing->draws, Draw, index);
}

static void announce(const Run *run, const LtnVertex *vertex) {
  run->state->announce(vertex, run->state->data);
}

/* A driver may block in any later call, or not until the end, so the node is announced at both. */
static void mark(Run *run, const LtnPass *pass) {
  if (pass->looping)
    announce(run, pass->looping);
  if (pass->looping && !pass->loop) {
    Mark end = {glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), pass->looping};
    g_array_append_val(run->marks, end);
  }
}

static void await_marks(Run *run) {
  for (guint i = 0; i < run->marks->len; i++) {
    const Mark *end = &g_array_index(run->marks, Mark, i);
    announce(run, end->vertex);
    glClientWaitSync(end->fence, GL_SYNC_FLUSH_COMMANDS_BIT, G_MAXINT64);
    glDeleteSync(end->fence);
  }
  g_array_set_size(run->marks, 0);
}

static gboolean run_pass(Run *run, guint index, Round *round, GError **error) {
  Draw *draw = draw_at(run, index);
  const LtnPass *pass = draw->pass;
  if (!is_due(run->drawing, pass, run->any_fresh) || (pass->checks_only && !round->is_checked))
    return TRUE;
  if (!check_loops(run->drawing, draw, error))
    return FALSE;
  glUseProgram(draw->program);
  set_host_uniforms(run, draw, round);
  set_bindings(run->drawing, draw, run->state);
  run_draw(run->drawing, draw);
  mark(run, pass);
  draw->unchecked = pass->watched != NULL;
  run->draws += !pass->first_frame_only && !round->is_timeless;
  if (pass->is_test) {
    GLuint undone = 0;
    glGetQueryObjectuiv(draw->query, GL_QUERY_RESULT, &undone);
    round->done = undone == 0;
  }
  if (run->costs)
    charge(pass, index + 1, lap(&run->since), run->costs);
  return TRUE;
}

static gboolean run_loop(Run *run, const LtnLoop *loop, const Round *outer, GError **error);

static gboolean run_round(Run *run, Round *round, GError **error) {
  guint end = round->loop ? round->loop->end_pass : run->drawing->draws->len;
  for (guint i = round->loop ? round->loop->first_pass : 0; i < end;) {
    const LtnLoop *inner = draw_at(run, i)->pass->loop;
    while (inner != round->loop && inner->parent != round->loop)
      inner = inner->parent;
    gboolean is_own = inner == round->loop;
    if (is_own ? !run_pass(run, i, round, error) : !run_loop(run, inner, round, error))
      return FALSE;
    i = is_own ? i + 1 : inner->end_pass;
  }
  return TRUE;
}

static gboolean run_repeat(Run *run, const LtnLoop *loop, const Round *outer, GError **error) {
  guint count = (guint)ltn_settings_number(&loop->vertex->settings, "count");
  guint check = (guint)ltn_settings_number(&loop->vertex->settings, "check");
  if (draw_at(run, loop->first_pass)->pass->first_frame_only && !run->any_fresh)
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

static gboolean run_passes(Run *run, LtnReply *reply, GError **error) {
  const LtnGraph *graph = run->drawing->plan->scene->graph;
  g_autofree LtnParcel *costs =
      run->request->measure ? g_new0(LtnParcel, graph->vertices->len + 1) : NULL;
  run->costs = costs;
  if (costs)
    lap(&run->since);
  gboolean ran = run_round(run, &(Round){0}, error);
  await_marks(run);
  reply->passes = run->draws;
  for (guint i = 0; costs && i < graph->vertices->len; i++)
    if ((costs[i].node = g_strdup(costs[i].node)))
      g_array_append_val(reply->timings, costs[i]);
  run->costs = NULL;
  return ran;
}

static gboolean need_frame(const LtnGlDrawing *drawing, const LtnVertex *source,
                           LtnFrame *const *frames, GError **error) {
  return frames[source->index] || ltn_settings_is(&source->settings, "end", "clear") ||
         ltn_fail(error, LTN_ERROR_INVALID, ltn_scene_place(drawing->plan->scene, source),
                  "it has been given no frame");
}

static gboolean upload(LtnGlDrawing *drawing, LtnFrame *const *frames, GError **error) {
  for (guint i = 0; i < drawing->plan->uploads->len; i++) {
    const LtnPlaneCopy *copy = &g_array_index(drawing->plan->uploads, LtnPlaneCopy, i);
    guint source = copy->source->index;
    LtnFrame *frame = drawing->plan->scene->facts[source].constant ?: frames[source];
    if (frame)
      ltn_gl_textures_upload(drawing->textures, copy, frame);
    else if (!need_frame(drawing, copy->source, frames, error))
      return FALSE;
  }
  return TRUE;
}

static LtnFrame *download(LtnGlDrawing *drawing, const LtnPlanOutput *output,
                          LtnFrame *const *frames, GError **error) {
  if (output->same_as)
    return need_frame(drawing, output->same_as, frames, error)
               ? ltn_frame_ref(frames[output->same_as->index])
               : NULL;
  LtnFrame *frame = ltn_frame_new(&output->format, error);
  for (guint i = 0; frame && i < output->downloads->len; i++)
    ltn_gl_textures_download(drawing->textures, &g_array_index(output->downloads, LtnPlaneCopy, i),
                             frame);
  return frame;
}

static gboolean download_all(const Run *run, LtnReply *reply, GError **error) {
  const GArray *outputs = run->drawing->plan->outputs;
  for (guint i = 0; i < outputs->len; i++) {
    const LtnPlanOutput *output = &g_array_index(outputs, LtnPlanOutput, i);
    LtnFrame *frame = download(run->drawing, output, run->state->frames, error);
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
    done = check_loops(run->drawing, draw_at(run, i), done ? error : NULL) && done;
  announce(run, NULL);
  return done;
}

gboolean ltn_gl_drawing_draw(LtnGlDrawing *drawing, const LtnRequest *request,
                             const LtnGlState *state, LtnReply *reply, GError **error) {
  g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(Mark));
  Run run = {drawing, request, state, has_fresh_feedback(drawing), .marks = marks};
  announce(&run, drawing->plan->heaviest);
  gboolean done = upload(drawing, state->frames, error) && run_passes(&run, reply, error) &&
                  download_all(&run, reply, error);
  return finish(&run, done, error);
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
  gboolean done = upload(drawing, state->frames, error);
  for (guint i = 0; done && i < request->folds->len; i++)
    done = move_partial(&run, ltn_parcels_at(request->folds, i), reply, error);
  return finish(&run, done, error);
}
