/* Compiles a plan, and runs its passes. */
#include "ltn-gl-drawing.h"

typedef enum {
  HOST_SIZE,
  HOST_TIME,
  HOST_DELTA,
  HOST_INDEX,
  HOST_DATE,
  HOST_UNIFORMS,
} HostUniform;

static const char *const host_names[] = {"ltn_size", "ltn_time", "ltn_delta", "ltn_index",
                                         "ltn_date"};

typedef struct {
  const LtnPass *pass;
  GLuint program;
  GLint host[HOST_UNIFORMS];
  GLint *locations; /* By binding. */
  GLuint query;     /* Counts the fragments of a pass whose loops are watched. */
  GLuint fragments; /* How many it has in all. */
  gboolean ran;
} Draw;

struct LtnGlDrawing {
  LtnPlan *plan;
  LtnGlTextures *textures;
  GArray *draws;
};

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
  if (pass->watched)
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

static void set_bindings(LtnGlDrawing *drawing, const Draw *draw, LtnFrame *const *frames) {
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
      glUniform1f(location, frames[binding->vertex->index] ? 1.0f : 0.0f);
      break;
    }
  }
}

static void set_host_uniforms(const Draw *draw, const LtnRequest *request, const double date[4]) {
  set_size(draw->host[HOST_SIZE], draw->pass->size);
  set_numbers(draw->host[HOST_TIME], &request->time, 1);
  set_numbers(draw->host[HOST_DELTA], &request->delta, 1);
  glUniform1i(draw->host[HOST_INDEX], (GLint)(request->index & G_MAXINT));
  set_numbers(draw->host[HOST_DATE], date, 4);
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

static void run_passes(LtnGlDrawing *drawing, const LtnRequest *request, const double date[4],
                       LtnFrame *const *frames, GArray *timings) {
  const LtnGraph *graph = drawing->plan->scene->graph;
  g_autofree LtnParcel *costs =
      request->measure ? g_new0(LtnParcel, graph->vertices->len + 1) : NULL;
  gboolean any_fresh = has_fresh_feedback(drawing);
  gint64 since = 0;
  if (costs)
    lap(&since);
  for (guint i = 0; i < drawing->draws->len; i++) {
    Draw *draw = &g_array_index(drawing->draws, Draw, i);
    draw->ran = is_due(drawing, draw->pass, any_fresh);
    if (!draw->ran)
      continue;
    glUseProgram(draw->program);
    set_host_uniforms(draw, request, date);
    set_bindings(drawing, draw, frames);
    run_draw(drawing, draw);
    if (costs)
      charge(draw->pass, i + 1, lap(&since), costs);
  }
  for (guint i = 0; costs && i < graph->vertices->len; i++)
    if ((costs[i].node = g_strdup(costs[i].node)))
      g_array_append_val(timings, costs[i]);
}

static gboolean check_loops(const LtnGlDrawing *drawing, GError **error) {
  for (guint i = 0; i < drawing->draws->len; i++) {
    const Draw *draw = &g_array_index(drawing->draws, Draw, i);
    GLuint finished = draw->fragments;
    if (draw->query && draw->ran)
      glGetQueryObjectuiv(draw->query, GL_QUERY_RESULT, &finished);
    if (finished < draw->fragments)
      return ltn_fail(error, LTN_ERROR_LIMIT,
                      ltn_scene_place(drawing->plan->scene, draw->pass->watched),
                      "its loops ran past the 65,535 rounds a pixel that the CPU renderer "
                      "(llvmpipe) allows; shorten them, split the work into passes, or use a GPU");
  }
  return TRUE;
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
    if (!need_frame(drawing, copy->source, frames, error))
      return FALSE;
    if (frames[copy->source->index])
      ltn_gl_textures_upload(drawing->textures, copy, frames[copy->source->index]);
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

gboolean ltn_gl_drawing_draw(LtnGlDrawing *drawing, const LtnRequest *request, const double date[4],
                             LtnFrame *const *frames, LtnReply *reply, GError **error) {
  if (!upload(drawing, frames, error))
    return FALSE;
  run_passes(drawing, request, date, frames, reply->timings);
  for (guint i = 0; i < drawing->plan->outputs->len; i++) {
    const LtnPlanOutput *output = &g_array_index(drawing->plan->outputs, LtnPlanOutput, i);
    LtnFrame *frame = download(drawing, output, frames, error);
    if (!frame)
      return FALSE;
    ltn_parcels_add(reply->outputs, output->vertex->node->id)->frame = frame;
  }
  return ltn_gl_check("drawing", error) && check_loops(drawing, error);
}
