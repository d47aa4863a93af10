/* The GL thread, which meets requests in order, and starts frames while earlier ones are drawn. */
#include "ltn-gl-executor.h"

#include "ltn-frame-part.h"
#include "ltn-gl-tiles.h"
#include "ltn-gl-tuning.h"

enum {
  /* Slower frames gain little from overlap, and a watchdog would take three of them for one. */
  QUICK_MICROSECONDS = 200000,
};

/* A reply that waits for the device. */
typedef struct {
  LtnReply *reply;
  LtnGlFlight *flight;
} Pending;

/* All that only the GL thread touches. */
typedef struct {
  LtnGlContext *context;
  GError *no_context;
  LtnGlPrograms *programs;
  LtnGlTextures *textures;
  LtnGlBuffers *buffers;
  LtnGlTuning *tuning;

  LtnScene *scene;
  LtnPlanOptions options;
  gboolean *varying; /* As in the options. */
  LtnGlState state;
  gint64 last_index;

  LtnGlDrawing *drawing;
  GArray *wanted; /* The outputs that it draws. */
  GArray *folded; /* The reduce nodes that it was asked for. */

  LtnExecutor *executor;
  GQueue pending;
  gboolean is_quick;   /* The last request was a frame, and soon done with. */
  LtnGlFlight *flight; /* Of the request at hand. */
  LtnGlTiles *tiles;   /* The same, if they are still to be drawn. */
} Engine;

#define LTN_TYPE_GL_EXECUTOR (ltn_gl_executor_get_type())
G_DECLARE_FINAL_TYPE(LtnGlExecutor, ltn_gl_executor, LTN, GL_EXECUTOR, LtnExecutor)

struct _LtnGlExecutor {
  LtnExecutor parent;
  char *device;
  GThread *thread;
  GAsyncQueue *jobs;
  int overlaps; /* Atomic: the flow that is loaded has several frames on the device at once. */
  int cancellations;
  int cancellations_before; /* The request at hand was sent. Only the GL thread uses it. */
  GMutex busy_lock;
  const char *busy_node;
};

G_DEFINE_FINAL_TYPE(LtnGlExecutor, ltn_gl_executor, LTN_TYPE_EXECUTOR)

typedef struct {
  LtnRequest *request; /* NULL ends the thread. */
  int cancellations;   /* How many there had been when it was sent. */
} Job;

static gboolean has_arrived(const Pending *pending) {
  return pending && (!pending->flight || ltn_gl_flight_has_arrived(pending->flight));
}

/* Delivers the oldest replies until only @left wait, and then those that are ready. */
static void land(Engine *engine, guint left) {
  while (engine->pending.length > left || has_arrived(g_queue_peek_head(&engine->pending))) {
    g_autofree Pending *pending = g_queue_pop_head(&engine->pending);
    g_autoptr(GError) error = NULL;
    if (pending->flight) {
      ltn_gl_flight_land(pending->flight, &engine->state, &error);
      engine->state.announce(NULL, engine->state.data);
    }
    ltn_problems_take(pending->reply->problems, &error);
    ltn_executor_deliver(engine->executor, pending->reply);
  }
}

static void drop_drawing(Engine *engine) {
  land(engine, 0);
  g_clear_pointer(&engine->drawing, ltn_gl_drawing_free);
  g_clear_pointer(&engine->wanted, g_array_unref);
  g_clear_pointer(&engine->folded, g_array_unref);
}

/* Empties each reduce that descends from @changed, or with NULL all. */
static void drop_folds(Engine *engine, const LtnVertex *changed) {
  for (guint i = 0; engine->scene && i < engine->scene->graph->vertices->len; i++) {
    if (!engine->state.folds[i])
      continue;
    g_autofree gboolean *upstream = g_new0(gboolean, engine->scene->graph->vertices->len);
    ltn_graph_mark_upstream(ltn_graph_vertex(engine->scene->graph, i), upstream);
    if (!changed || upstream[changed->index])
      g_clear_pointer(&engine->state.folds[i], ltn_gl_fold_free);
  }
}

static void drop_scene(Engine *engine) {
  drop_drawing(engine);
  if (engine->buffers)
    ltn_gl_buffers_trim(engine->buffers);
  drop_folds(engine, NULL);
  g_clear_pointer(&engine->state.folds, g_free);
  g_clear_pointer(&engine->varying, g_free);
  for (guint i = 0; engine->scene && i < engine->scene->graph->vertices->len; i++)
    g_clear_pointer(&engine->state.frames[i], ltn_frame_unref);
  g_clear_pointer(&engine->state.frames, g_free);
  g_clear_pointer(&engine->scene, ltn_scene_free);
}

static void load(Engine *engine, const LtnRequest *request, LtnReply *reply, GError **error) {
  g_autoptr(LtnScene) scene =
      ltn_scene_new(request->text, request->inputs, engine->scene, reply->problems);
  drop_scene(engine);
  gboolean chosen =
      scene && ltn_gl_tuning_choose(engine->tuning, request, scene, &engine->options, error);
  reply->renderer = g_strdup(engine->context->device.renderer);
  reply->backend = g_strdup(ltn_gl_backend_name(&engine->options));
  if (!chosen)
    return;
  engine->state.buffers = engine->options.disabled & LTN_SPEEDUP_OVERLAP ? NULL : engine->buffers;
  engine->state.frames = g_new0(LtnFrame *, scene->graph->vertices->len + 1);
  engine->state.folds = g_new0(LtnGlFold *, scene->graph->vertices->len + 1);
  engine->options.varying = engine->varying = g_new0(gboolean, scene->graph->vertices->len + 1);
  memcpy(engine->state.date, request->date, sizeof engine->state.date);
  ltn_scene_add_wires(scene, reply->wires);
  engine->scene = g_steal_pointer(&scene);
}

static gboolean is_tiled(const Engine *engine) {
  return engine->drawing && ltn_gl_drawing_plan(engine->drawing)->tiling;
}

/* A node whose parameters have changed once has uniforms from then on. */
static void vary(Engine *engine, const LtnVertex *vertex) {
  if (!engine->varying[vertex->index] && engine->drawing &&
      ltn_plan_fixes(ltn_gl_drawing_plan(engine->drawing), vertex))
    drop_drawing(engine);
  engine->varying[vertex->index] = TRUE;
}

static gboolean set(Engine *engine, const char *node, const char *param, const char *value,
                    GError **error) {
  LtnSceneChange change;
  if (!ltn_scene_set(engine->scene, node, param, value, &change, error))
    return FALSE;
  if (change.vertex)
    vary(engine, change.vertex);
  if (change.resized || (change.vertex && is_tiled(engine)))
    drop_drawing(engine);
  return TRUE;
}

static gboolean take_values(Engine *engine, const GArray *values, GError **error) {
  for (guint i = 0; i < values->len; i++) {
    const LtnParcel *parcel = ltn_parcels_at(values, i);
    if (!set(engine, parcel->node, parcel->param, parcel->value, error))
      return FALSE;
  }
  return TRUE;
}

/* A plan does not hold on to partial results, only to the names of their nodes. */
static GArray *names_of(const GArray *parcels) {
  GArray *names = ltn_parcels_new();
  for (guint i = 0; i < parcels->len; i++)
    ltn_parcels_add(names, ltn_parcels_at(parcels, i)->node);
  return names;
}

static gboolean prepare(Engine *engine, const LtnRequest *request, LtnReply *reply) {
  gboolean is_draw = request->kind == LTN_REQUEST_PREPARE || request->kind == LTN_REQUEST_SUBMIT;
  gboolean results_only = !is_draw || request->fold_mode == LTN_FOLD_NOTHING;
  if (!engine->drawing || !ltn_parcels_same_formats(engine->wanted, request->outputs) ||
      !ltn_parcels_same_formats(engine->folded, request->folds) ||
      engine->options.results_only != results_only) {
    drop_drawing(engine);
    engine->wanted = g_array_ref(request->outputs);
    engine->options.folds = engine->folded = names_of(request->folds);
    engine->options.results_only = results_only;
    engine->drawing = ltn_gl_drawing_new(engine->scene, engine->wanted, &engine->options,
                                         engine->programs, engine->textures, reply->problems);
  }
  if (engine->drawing)
    reply->passes = ltn_plan_count_draws(ltn_gl_drawing_plan(engine->drawing));
  return engine->drawing != NULL;
}

static gboolean take_frames(Engine *engine, const GArray *inputs, GError **error) {
  for (guint i = 0; i < inputs->len; i++) {
    const LtnParcel *input = ltn_parcels_at(inputs, i);
    const LtnVertex *source = ltn_graph_find(engine->scene->graph, input->node);
    if (!source ||
        (input->frame && !ltn_format_same_samples(&input->frame->format,
                                                  &engine->scene->facts[source->index].format)))
      return ltn_fail(error, LTN_ERROR_INVALID, (LtnPlace){.node = input->node},
                      "its frame is not of the format that was loaded");
    g_clear_pointer(&engine->state.frames[source->index], ltn_frame_unref);
    engine->state.frames[source->index] = input->frame ? ltn_frame_ref(input->frame) : NULL;
  }
  return TRUE;
}

static gboolean load_frames(Engine *engine, GError **error) {
  for (guint i = 0; i < engine->scene->graph->vertices->len; i++)
    if (!ltn_frame_load(&engine->state.frames[i], error))
      return FALSE;
  return TRUE;
}

static gboolean has_repeat(const LtnPlan *plan) {
  for (guint i = 0; i < plan->loops->len; i++)
    if (!ltn_loop_is_reduce(plan->loops->pdata[i]))
      return TRUE;
  return FALSE;
}

static void submit(Engine *engine, const LtnRequest *request, LtnReply *reply, GError **error) {
  if (request->index != engine->last_index)
    ltn_gl_textures_advance(engine->textures);
  engine->last_index = request->index;
  if (!take_frames(engine, request->inputs, error) ||
      !take_values(engine, request->values, error) || !prepare(engine, request, reply))
    return;
  /* Rounds and tiles take long to hand to the device, which must not hold up earlier replies. */
  if (request->measure || is_tiled(engine) || has_repeat(ltn_gl_drawing_plan(engine->drawing)))
    land(engine, 0);
  if (is_tiled(engine))
    engine->tiles = ltn_gl_tiles_start(engine->drawing, request, &engine->state, reply, error);
  else if (load_frames(engine, error))
    ltn_gl_drawing_start(engine->drawing, request, &engine->state, reply, &engine->flight, error);
}

static gboolean can_combine(const Engine *engine, const GArray *folds) {
  for (guint i = 0; engine->drawing && i < folds->len; i++)
    if (!ltn_gl_drawing_find_reduce(engine->drawing, ltn_parcels_at(folds, i)->node))
      return FALSE;
  return engine->drawing != NULL;
}

static void move_partials(Engine *engine, const LtnRequest *request, LtnReply *reply,
                          GError **error) {
  if (take_frames(engine, request->inputs, error) && load_frames(engine, error) &&
      (can_combine(engine, request->folds) || prepare(engine, request, reply)))
    ltn_gl_drawing_move_partials(engine->drawing, request, &engine->state, reply, error);
}

static void set_alone(Engine *engine, const LtnRequest *request, LtnReply *reply, GError **error) {
  if (!set(engine, request->node, request->param, request->text, error))
    return;
  drop_folds(engine, ltn_graph_find(engine->scene->graph, request->node));
  ltn_scene_add_wires(engine->scene, reply->wires);
}

static void meet(Engine *engine, const LtnRequest *request, LtnReply *reply, GError **error) {
  LtnRequestKind kind = request->kind;
  if (!engine->context) {
    g_propagate_error(error, g_error_copy(engine->no_context));
  } else if (kind == LTN_REQUEST_LOAD) {
    load(engine, request, reply, error);
  } else if (kind == LTN_REQUEST_RESET) {
    ltn_gl_textures_reset(engine->textures);
    drop_folds(engine, NULL);
  } else if (kind == LTN_REQUEST_FINISH) {
    drop_scene(engine);
    ltn_gl_textures_adopt(engine->textures, NULL, error);
  } else if (!engine->scene) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "no flow is loaded");
  } else if (kind == LTN_REQUEST_SET) {
    set_alone(engine, request, reply, error);
  } else if (kind == LTN_REQUEST_GATHER || kind == LTN_REQUEST_MERGE) {
    move_partials(engine, request, reply, error);
  } else if (kind == LTN_REQUEST_SUBMIT) {
    submit(engine, request, reply, error);
  } else if (prepare(engine, request, reply)) {
    reply->plan = ltn_plan_to_text(ltn_gl_drawing_plan(engine->drawing));
  }
}

static void start_engine(Engine *engine, const char *device) {
  engine->context = ltn_gl_context_new(device, &engine->no_context);
  if (!engine->context)
    return;
  /* The core profile draws nothing without a vertex array, even an empty one. */
  GLuint vertex_array = 0;
  glGenVertexArrays(1, &vertex_array);
  glBindVertexArray(vertex_array);
  engine->programs = ltn_gl_programs_new();
  engine->textures = ltn_gl_textures_new();
  engine->buffers = ltn_gl_buffers_new(engine->context);
  engine->tuning = ltn_gl_tuning_new(engine->context);
}

static void stop_engine(Engine *engine) {
  drop_scene(engine);
  g_clear_pointer(&engine->tuning, ltn_gl_tuning_free);
  g_clear_pointer(&engine->buffers, ltn_gl_buffers_free);
  g_clear_pointer(&engine->textures, ltn_gl_textures_free);
  g_clear_pointer(&engine->programs, ltn_gl_programs_free);
  g_clear_pointer(&engine->context, ltn_gl_context_free);
  g_clear_error(&engine->no_context);
}

static gboolean is_cancelled(gpointer data) {
  LtnGlExecutor *self = data;
  return self->cancellations_before != g_atomic_int_get(&self->cancellations);
}

static void announce(const LtnVertex *vertex, gpointer data) {
  LtnGlExecutor *self = data;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->busy_lock);
  self->busy_node = vertex ? vertex->node->id : NULL;
}

char *ltn_gl_executor_busy_node(LtnExecutor *executor) {
  LtnGlExecutor *self = LTN_GL_EXECUTOR(executor);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->busy_lock);
  return g_strdup(self->busy_node);
}

/* No reply waits for a request that may never come. */
static Job *next_job(LtnGlExecutor *self, Engine *engine) {
  while (engine->pending.length > 0) {
    Job *job = g_async_queue_try_pop(self->jobs);
    if (job)
      return job;
    land(engine, engine->pending.length - 1);
  }
  return g_async_queue_pop(self->jobs);
}

static void do_job(LtnGlExecutor *self, Engine *engine, const Job *job) {
  Pending pending = {ltn_reply_new(job->request->kind)};
  g_autoptr(GError) error = NULL;
  self->cancellations_before = job->cancellations;
  gboolean is_frame = job->request->kind == LTN_REQUEST_SUBMIT;
  gint64 start = g_get_monotonic_time();
  land(engine, is_frame ? LTN_GL_FLIGHTS - 1 : 0);
  if (is_cancelled(self))
    ltn_set_error(&error, LTN_ERROR_CANCELLED, LTN_NOWHERE, "interrupted");
  else
    meet(engine, job->request, pending.reply, &error);
  ltn_request_free(job->request);
  ltn_problems_take(pending.reply->problems, &error);
  pending.flight = g_steal_pointer(&engine->flight);
  g_queue_push_tail(&engine->pending, g_memdup2(&pending, sizeof pending));
  g_atomic_int_set(&self->overlaps, engine->state.buffers != NULL);
  land(engine,
       engine->is_quick && engine->state.buffers && !engine->tiles ? LTN_GL_FLIGHTS - 1 : 0);
  g_clear_pointer(&engine->tiles, ltn_gl_tiles_finish);
  engine->is_quick = is_frame && g_get_monotonic_time() - start < QUICK_MICROSECONDS;
}

static gpointer serve(gpointer data) {
  LtnGlExecutor *self = data;
  Engine engine = {.state = {.announce = announce, is_cancelled, self}, .executor = &self->parent};
  start_engine(&engine, self->device);
  for (;;) {
    g_autofree Job *job = next_job(self, &engine);
    if (!job->request)
      break;
    do_job(self, &engine, job);
  }
  stop_engine(&engine);
  return NULL;
}

static guint ltn_gl_executor_depth(LtnExecutor *executor) {
  gboolean overlaps = g_atomic_int_get(&LTN_GL_EXECUTOR(executor)->overlaps);
  /* One each being read and written, one to even out their pace, and those on the device. */
  return 3 + (overlaps ? LTN_GL_FLIGHTS : 1);
}

static void ltn_gl_executor_send(LtnExecutor *executor, LtnRequest *request) {
  LtnGlExecutor *self = LTN_GL_EXECUTOR(executor);
  Job job = {request, g_atomic_int_get(&self->cancellations)};
  g_async_queue_push(self->jobs, g_memdup2(&job, sizeof job));
}

static void ltn_gl_executor_cancel(LtnExecutor *executor) {
  g_atomic_int_inc(&LTN_GL_EXECUTOR(executor)->cancellations);
}

static void ltn_gl_executor_finalize(GObject *object) {
  LtnGlExecutor *self = LTN_GL_EXECUTOR(object);
  ltn_gl_executor_cancel(LTN_EXECUTOR(self));
  ltn_gl_executor_send(LTN_EXECUTOR(self), NULL);
  g_thread_join(self->thread);
  g_async_queue_unref(self->jobs);
  g_mutex_clear(&self->busy_lock);
  g_free(self->device);
  G_OBJECT_CLASS(ltn_gl_executor_parent_class)->finalize(object);
}

static void ltn_gl_executor_class_init(LtnGlExecutorClass *class) {
  G_OBJECT_CLASS(class)->finalize = ltn_gl_executor_finalize;
  LTN_EXECUTOR_CLASS(class)->send = ltn_gl_executor_send;
  LTN_EXECUTOR_CLASS(class)->cancel = ltn_gl_executor_cancel;
  LTN_EXECUTOR_CLASS(class)->depth = ltn_gl_executor_depth;
}

static void ltn_gl_executor_init(LtnGlExecutor *self) {
  self->jobs = g_async_queue_new();
  g_mutex_init(&self->busy_lock);
}

LtnExecutor *ltn_gl_executor_new(const char *device) {
  LtnGlExecutor *self = g_object_new(LTN_TYPE_GL_EXECUTOR, NULL);
  self->device = g_strdup(device);
  self->thread = g_thread_new("lateen-gl", serve, self);
  return LTN_EXECUTOR(self);
}
