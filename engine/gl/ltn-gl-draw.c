/* Uniforms, targets, and the one call that draws or dispatches. */
#include "ltn-gl-draw.h"

#include "ltn-tiling.h"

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

struct LtnGlDraw {
  const LtnPass *pass;
  GLuint program;
  GLint *locations; /* Of the host's uniforms, and then by binding. */
  GLuint query;     /* Counts the fragments of a test, or of a pass whose loops are watched. */
  GLuint fragments; /* How many it has in all. */
  GLuint verdict;   /* The buffer that a dispatch has instead. */
  gboolean untold;
};

/* A uniform's. A sampler has none. */
typedef struct {
  guint count;
  gboolean whole;
  double numbers[4];
} Value;

static const LtnBinding *binding_at(const LtnPass *pass, guint index) {
  return &g_array_index(pass->bindings, LtnBinding, index);
}

static guint count_uniforms(const LtnGlDraw *draw) {
  return HOST_UNIFORMS + draw->pass->bindings->len;
}

LtnGlDraw *ltn_gl_draw_new(const LtnPass *pass, GLuint program) {
  LtnGlDraw *draw = g_memdup2(&(LtnGlDraw){pass, program}, sizeof *draw);
  draw->locations = g_new(GLint, count_uniforms(draw));
  for (guint i = 0; i < count_uniforms(draw); i++)
    draw->locations[i] = glGetUniformLocation(
        program, i < HOST_UNIFORMS ? host_names[i] : binding_at(pass, i - HOST_UNIFORMS)->name);
  if ((pass->watched || pass->is_test) && ltn_pass_is_dispatch(pass))
    glGenBuffers(1, &draw->verdict);
  else if (pass->watched || pass->is_test)
    glGenQueries(1, &draw->query);
  return draw;
}

void ltn_gl_draw_free(LtnGlDraw *draw) {
  glDeleteQueries(1, &draw->query);
  glDeleteBuffers(1, &draw->verdict);
  g_free(draw->locations);
  g_free(draw);
}

static Value size_value(LtnSize size) {
  return (Value){2, FALSE, {size.width, size.height}};
}

static Value param_value(const LtnSettings *settings, guint index) {
  const LtnParam *param = ltn_unit_param(settings->unit, index);
  gboolean whole = ltn_param_is_whole(param);
  Value value = {whole ? 1 : param->size, whole};
  memcpy(value.numbers, settings->values[index].numbers, value.count * sizeof(double));
  return value;
}

static Value shape_value(const LtnBinding *binding, const LtnGlState *state) {
  const LtnFrame *frame = binding->vertex ? state->frames[binding->vertex->index] : NULL;
  int columns = binding->length ? 1 : binding->size.width;
  int length = binding->length ?: columns * binding->size.height;
  if (frame && frame->format.filled > 0)
    length = ltn_scene_filled(&frame->format, binding->size, binding->length);
  int rows = (length + columns - 1) / columns;
  return (Value){4, TRUE, {rows, columns, length, binding->length > 0}};
}

static Value count_value(const LtnGlFold *fold) {
  gint64 count = fold ? ltn_gl_fold_count(fold) : 0;
  return (Value){1, FALSE, {(double)MAX(count, 1)}};
}

static Value window_value(LtnSize whole, const LtnGlState *state) {
  LtnRect window = ltn_tiling_window(state->tiling, whole, state->tile);
  int bottom = whole.height - window.y - window.size.height;
  return (Value){4, FALSE, {window.x, bottom, window.size.width, window.size.height}};
}

static Value bound_value(const LtnBinding *binding, const LtnGlState *state) {
  switch (binding->kind) {
  case LTN_BIND_SIZE:
    return size_value(binding->size);
  case LTN_BIND_PARAM:
    return param_value(&binding->vertex->settings, binding->param);
  case LTN_BIND_PRESENT:
    return (Value){1, FALSE, {state->frames[binding->vertex->index] != NULL}};
  case LTN_BIND_SHAPE:
    return shape_value(binding, state);
  case LTN_BIND_COUNT:
    return count_value(state->folds[binding->vertex->index]);
  case LTN_BIND_WINDOW:
    return window_value(binding->size, state);
  case LTN_BIND_TEXTURE:
    break;
  }
  return (Value){0};
}

static Value value_at(const LtnGlDraw *draw, guint index, const LtnGlState *state,
                      const LtnGlMoment *moment) {
  switch (index) {
  case HOST_SIZE:
    return size_value(draw->pass->size);
  case HOST_TIME:
    return (Value){1, FALSE, {moment->time}};
  case HOST_DELTA:
    return (Value){1, FALSE, {moment->delta}};
  case HOST_INDEX:
    return (Value){1, TRUE, {(double)(moment->index & G_MAXINT)}};
  case HOST_DATE:
    return (Value){4, FALSE, {state->date[0], state->date[1], state->date[2], state->date[3]}};
  case HOST_ROUND:
    return (Value){1, TRUE, {moment->round}};
  default:
    return bound_value(binding_at(draw->pass, index - HOST_UNIFORMS), state);
  }
}

void ltn_gl_draw_sign(const LtnGlDraw *draw, const LtnGlState *state, const LtnGlMoment *moment,
                      GByteArray *signature) {
  for (guint i = 0; i < count_uniforms(draw); i++) {
    Value value = draw->locations[i] >= 0 ? value_at(draw, i, state, moment) : (Value){0};
    g_byte_array_append(signature, (const guint8 *)value.numbers, value.count * sizeof(double));
  }
}

static void set_value(GLint location, const Value *value) {
  const double *v = value->numbers;
  if (value->whole && value->count == 1)
    glUniform1i(location, (GLint)v[0]);
  else if (value->whole)
    glUniform4i(location, (GLint)v[0], (GLint)v[1], (GLint)v[2], (GLint)v[3]);
  else if (value->count == 1)
    glUniform1f(location, (float)v[0]);
  else if (value->count == 2)
    glUniform2f(location, (float)v[0], (float)v[1]);
  else if (value->count == 3)
    glUniform3f(location, (float)v[0], (float)v[1], (float)v[2]);
  else
    glUniform4f(location, (float)v[0], (float)v[1], (float)v[2], (float)v[3]);
}

static void set_uniforms(const LtnGlDraw *draw, LtnGlTextures *textures, const LtnGlState *state,
                         const LtnGlMoment *moment) {
  guint unit = 0;
  for (guint i = 0; i < count_uniforms(draw); i++) {
    if (draw->locations[i] < 0)
      continue;
    Value value = value_at(draw, i, state, moment);
    if (value.count > 0) {
      set_value(draw->locations[i], &value);
    } else {
      ltn_gl_textures_bind(textures, unit, binding_at(draw->pass, i - HOST_UNIFORMS));
      glUniform1i(draw->locations[i], (GLint)unit++);
    }
  }
}

static GLuint count_fragments(const LtnGlDraw *draw) {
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

static void rasterize(LtnGlDraw *draw, LtnGlTextures *textures) {
  const GArray *targets = draw->pass->targets;
  ltn_gl_textures_target(textures, (const guint *)targets->data, targets->len);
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

/* GL orders nothing around image stores: the first barrier keeps them from overtaking earlier reads
 * of the targets, and the second shows them to whatever comes next. */
static void dispatch(const LtnGlDraw *draw, LtnGlTextures *textures) {
  const GArray *targets = draw->pass->targets;
  LtnSize size = ltn_gl_textures_store_to(textures, (const guint *)targets->data, targets->len);
  LtnSize group = draw->pass->group;
  if (draw->verdict) {
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, draw->verdict);
    glBufferData(GL_SHADER_STORAGE_BUFFER, sizeof(GLuint), &(GLuint){0}, GL_DYNAMIC_READ);
  }
  glMemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
  glDispatchCompute((size.width + group.width - 1) / group.width,
                    (size.height + group.height - 1) / group.height, 1);
  glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT |
                  GL_FRAMEBUFFER_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}

void ltn_gl_draw_run(LtnGlDraw *draw, LtnGlTextures *textures, const LtnGlState *state,
                     const LtnGlMoment *moment) {
  glUseProgram(draw->program);
  set_uniforms(draw, textures, state, moment);
  if (ltn_pass_is_dispatch(draw->pass))
    dispatch(draw, textures);
  else
    rasterize(draw, textures);
  draw->untold = draw->query || draw->verdict;
}

gboolean ltn_gl_draw_left_undone(LtnGlDraw *draw) {
  GLuint count = 0;
  if (!draw->untold)
    return FALSE;
  draw->untold = FALSE;
  if (draw->verdict) {
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, draw->verdict);
    glGetBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, sizeof count, &count);
    return count > 0;
  }
  glGetQueryObjectuiv(draw->query, GL_QUERY_RESULT, &count);
  return draw->pass->is_test ? count > 0 : count < draw->fragments;
}
