/* One thread moves every frame along its route. Its stages draw at once, and the runner's count of
 * frames in flight is the back-pressure on all of them. */
#include "ltn-cluster-executor.h"

#include "ltn-route.h"
#include "ltn-spread.h"

enum {
  /* Microseconds between looks for chunks that are overdue. */
  TICK = 100000,
};

/* A frame on its way. */
typedef struct {
  LtnRequest *request;
  GArray *frames;    /* Of the sources, and of all that its legs have given. */
  GPtrArray *makers; /* LtnServer, each once. */
  guint legs;        /* How many it has passed. */
  LtnReply *reply;
} Flight;

/* A stage at work, for one variant. */
typedef struct {
  guint stage;
  LtnSize nearest;
  LtnSpread *spread;
  GQueue flights;
} Station;

/* All that only the thread touches. */
typedef struct {
  LtnClusterOptions options;
  LtnLanes lanes;
  GQueue waiting; /* Requests that are not yet begun. */
  GQueue flights;
  LtnPlacement *placement;
  LtnProblems *failure; /* Answers every frame until the next LOAD. */
  GPtrArray *stations;
  GArray *latest; /* The frame of each source. */
  GArray *route;
  LtnRequest *routed; /* A request that has that route. */
} Desk;

#define LTN_TYPE_CLUSTER_EXECUTOR (ltn_cluster_executor_get_type())
G_DECLARE_FINAL_TYPE(LtnClusterExecutor, ltn_cluster_executor, LTN, CLUSTER_EXECUTOR, LtnExecutor)

struct _LtnClusterExecutor {
  LtnExecutor parent;
  Desk desk;
  GThread *thread;
  GAsyncQueue *events; /* Requests, the lanes' calls to wake, and the two below. */
  char cancel_event, end_event;
  int depth;
};

G_DEFINE_FINAL_TYPE(LtnClusterExecutor, ltn_cluster_executor, LTN_TYPE_EXECUTOR)

static void free_station(gpointer data) {
  Station *station = data;
  ltn_spread_free(station->spread);
  g_queue_clear(&station->flights);
  g_free(station);
}

static Station *station_of(Desk *desk, const LtnLeg *leg) {
  for (guint i = 0; i < desk->stations->len; i++) {
    Station *station = desk->stations->pdata[i];
    if (station->stage == leg->stage && ltn_size_equal(station->nearest, leg->nearest))
      return station;
  }
  Station station = {leg->stage, leg->nearest,
                     ltn_spread_new(&desk->lanes, ltn_placement_stage(desk->placement, leg->stage),
                                    ltn_leg_load(desk->placement, leg), desk->options.seat)};
  g_ptr_array_add(desk->stations, g_memdup2(&station, sizeof station));
  return desk->stations->pdata[desk->stations->len - 1];
}

static void put_frame(GArray *frames, const char *node, LtnFrame *frame) {
  LtnParcel *parcel = ltn_parcels_find(frames, node) ?: ltn_parcels_add(frames, node);
  g_clear_pointer(&parcel->frame, ltn_frame_unref);
  parcel->frame = frame ? ltn_frame_ref(frame) : NULL;
}

static void move_on(Desk *desk, Flight *flight) {
  if (flight->legs == desk->route->len)
    return;
  const LtnLeg *leg = &g_array_index(desk->route, LtnLeg, flight->legs);
  Station *station = station_of(desk, leg);
  g_queue_push_tail(&station->flights, flight);
  ltn_spread_send(station->spread,
                  ltn_leg_request(desk->placement, leg, flight->request, flight->frames));
}

static void take_off(Desk *desk, LtnRequest *request) {
  for (guint i = 0; i < request->inputs->len; i++)
    put_frame(desk->latest, ltn_parcels_at(request->inputs, i)->node,
              ltn_parcels_at(request->inputs, i)->frame);
  Flight *flight = g_new(Flight, 1);
  *flight = (Flight){request, ltn_parcels_new(), g_ptr_array_new(),
                     .reply = ltn_reply_new(LTN_REQUEST_SUBMIT)};
  ltn_parcels_append(flight->frames, desk->latest);
  g_queue_push_tail(&desk->flights, flight);
  move_on(desk, flight);
}

static void pass_leg(Desk *desk, Flight *flight, const LtnReply *reply, LtnServer *maker) {
  const GArray *asked = g_array_index(desk->route, LtnLeg, flight->legs).outputs;
  for (guint i = 0; i < asked->len; i++) {
    g_autoptr(LtnFrame) frame = ltn_cut_pass(
        ltn_parcels_at(asked, i), ltn_parcels_at(reply->outputs, i)->frame, flight->frames);
    put_frame(flight->frames, ltn_parcels_at(asked, i)->node, frame);
  }
  ltn_parcels_append(flight->reply->timings, reply->timings);
  flight->reply->passes += reply->passes;
  if (!g_ptr_array_find(flight->makers, maker, NULL))
    g_ptr_array_add(flight->makers, maker);
  flight->legs++;
  move_on(desk, flight);
}

static void finish_flight(const Desk *desk, Flight *flight) {
  const GArray *wanted = flight->request->outputs;
  for (guint i = 0; i < wanted->len; i++) {
    const char *node = ltn_parcels_at(wanted, i)->node;
    put_frame(flight->reply->outputs, node, ltn_parcels_find(flight->frames, node)->frame);
  }
  for (guint i = 0; flight->request->fold_mode == LTN_FOLD_FRAME && i < flight->makers->len; i++)
    g_atomic_int_inc(&((LtnServer *)flight->makers->pdata[i])->frames);
}

/* After a failure, the frames that were not done are answered with it. */
static void land_flights(LtnClusterExecutor *self) {
  Desk *desk = &self->desk;
  for (Flight *flight; (flight = g_queue_peek_head(&desk->flights));) {
    if (flight->legs == desk->route->len)
      finish_flight(desk, flight);
    else if (desk->failure->len > 0)
      ltn_problems_extend(flight->reply->problems, desk->failure);
    else
      return;
    g_queue_pop_head(&desk->flights);
    ltn_request_free(flight->request);
    g_array_unref(flight->frames);
    g_ptr_array_unref(flight->makers);
    ltn_executor_deliver(LTN_EXECUTOR(self), flight->reply);
    g_free(flight);
  }
}

/* Stations are made in the order of the route, so one round takes a frame as far as it can go. */
static void work(LtnClusterExecutor *self) {
  Desk *desk = &self->desk;
  for (guint i = 0; i < desk->stations->len && desk->failure->len == 0; i++) {
    Station *station = desk->stations->pdata[i];
    ltn_spread_work(station->spread, desk->failure);
    LtnServer *maker = NULL;
    for (LtnReply *reply; (reply = ltn_spread_take(station->spread, &maker)); ltn_reply_free(reply))
      pass_leg(desk, g_queue_pop_head(&station->flights), reply, maker);
  }
  if (desk->failure->len > 0)
    g_ptr_array_set_size(desk->stations, 0);
  land_flights(self);
}

static void unload(Desk *desk) {
  g_ptr_array_set_size(desk->stations, 0);
  g_ptr_array_set_size(desk->failure, 0);
  g_array_set_size(desk->latest, 0);
  g_clear_pointer(&desk->route, g_array_unref);
  g_clear_pointer(&desk->routed, ltn_request_free);
  g_clear_pointer(&desk->placement, ltn_placement_free);
}

static void load(LtnClusterExecutor *self, const LtnRequest *request, LtnReply *reply) {
  Desk *desk = &self->desk;
  LtnPlacement *placement = ltn_placement_new(desk->lanes.fleet, request, desk->options.preroll,
                                              desk->placement, reply->problems);
  unload(desk);
  desk->placement = placement;
  if (!placement)
    return;
  if (!desk->options.quiet)
    ltn_placement_announce(placement);
  ltn_scene_add_wires(placement->scene, reply->wires);
  guint depth = 0;
  for (guint i = 0; i < placement->stages->len; i++) {
    const LtnStagePlan *stage = ltn_placement_stage(placement, i);
    depth +=
        stage->depth /
        (desk->options.seat < 0 || stage->chunking.whole || !stage->first ? 1 : stage->sites->len);
  }
  g_atomic_int_set(&self->depth, (int)MAX(depth, 1));
}

static gboolean find_route(Desk *desk, const LtnRequest *request, GError **error) {
  g_clear_pointer(&desk->route, g_array_unref);
  g_clear_pointer(&desk->routed, ltn_request_free);
  desk->route = ltn_route_new(desk->placement, request, error);
  if (desk->route) {
    desk->routed = ltn_request_copy(request);
    g_array_set_size(desk->routed->inputs, 0);
  }
  return desk->route != NULL;
}

static gboolean follows_route(const Desk *desk, const LtnRequest *request) {
  return request->kind == LTN_REQUEST_SUBMIT && desk->failure->len == 0 && desk->routed &&
         ltn_route_is_shared(desk->routed, request);
}

/* Gives NULL for a frame that can now take off. */
static LtnReply *meet(LtnClusterExecutor *self, const LtnRequest *request) {
  Desk *desk = &self->desk;
  g_autoptr(LtnReply) reply = ltn_reply_new(request->kind);
  g_autoptr(GError) error = NULL;
  if (request->kind == LTN_REQUEST_LOAD)
    load(self, request, reply);
  else if (request->kind == LTN_REQUEST_FINISH)
    unload(desk);
  else if (request->kind == LTN_REQUEST_RESET)
    g_ptr_array_set_size(desk->stations, 0);
  else if (desk->failure->len > 0)
    ltn_problems_extend(reply->problems, desk->failure);
  else if (!desk->placement)
    ltn_set_error(&error, LTN_ERROR_INVALID, LTN_NOWHERE, "no flow is loaded");
  else if (request->kind != LTN_REQUEST_PREPARE && request->kind != LTN_REQUEST_SUBMIT)
    ltn_set_error(&error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE, "a fleet can only render");
  else if (find_route(desk, request, &error) && request->kind == LTN_REQUEST_SUBMIT)
    return NULL;
  else if (!error)
    reply->plan = ltn_route_to_text(desk->placement, desk->route, &error);
  ltn_problems_take(reply->problems, &error);
  return g_steal_pointer(&reply);
}

/* Only frames of one route are in flight together, so that none overtakes another. */
static gboolean begin_requests(LtnClusterExecutor *self) {
  Desk *desk = &self->desk;
  guint before = desk->waiting.length;
  for (LtnRequest *request; (request = g_queue_peek_head(&desk->waiting));) {
    gboolean follows = follows_route(desk, request);
    if (!follows && desk->flights.length > 0)
      break;
    g_queue_pop_head(&desk->waiting);
    LtnReply *reply = follows ? NULL : meet(self, request);
    if (reply) {
      ltn_request_free(request);
      ltn_executor_deliver(LTN_EXECUTOR(self), reply);
    } else {
      take_off(desk, request);
    }
  }
  return desk->waiting.length < before;
}

static void cancel_all(LtnClusterExecutor *self) {
  Desk *desk = &self->desk;
  if (desk->failure->len == 0)
    g_ptr_array_add(desk->failure, ltn_error_new(LTN_ERROR_CANCELLED, LTN_NOWHERE, "interrupted"));
  work(self);
  for (LtnRequest *request; (request = g_queue_pop_head(&desk->waiting));
       ltn_request_free(request)) {
    LtnReply *reply = ltn_reply_new(request->kind);
    ltn_problems_extend(reply->problems, desk->failure);
    ltn_executor_deliver(LTN_EXECUTOR(self), reply);
  }
}

static gpointer serve(gpointer data) {
  LtnClusterExecutor *self = data;
  Desk *desk = &self->desk;
  for (gpointer event;
       (event = g_async_queue_timeout_pop(self->events, TICK)) != &self->end_event;) {
    if (event == &self->cancel_event)
      cancel_all(self);
    else if (event && event != &desk->lanes)
      g_queue_push_tail(&desk->waiting, event);
    do
      work(self);
    while (begin_requests(self));
  }
  cancel_all(self);
  unload(desk);
  ltn_lanes_clear(&desk->lanes);
  return NULL;
}

static void ltn_cluster_executor_send(LtnExecutor *executor, LtnRequest *request) {
  g_async_queue_push(LTN_CLUSTER_EXECUTOR(executor)->events, request);
}

static void ltn_cluster_executor_cancel(LtnExecutor *executor) {
  LtnClusterExecutor *self = LTN_CLUSTER_EXECUTOR(executor);
  g_async_queue_push(self->events, &self->cancel_event);
}

static guint ltn_cluster_executor_depth(LtnExecutor *executor) {
  return (guint)g_atomic_int_get(&LTN_CLUSTER_EXECUTOR(executor)->depth);
}

static void ltn_cluster_executor_finalize(GObject *object) {
  LtnClusterExecutor *self = LTN_CLUSTER_EXECUTOR(object);
  g_async_queue_push(self->events, &self->end_event);
  g_thread_join(self->thread);
  g_async_queue_unref(self->events);
  g_ptr_array_unref(self->desk.failure);
  g_ptr_array_unref(self->desk.stations);
  g_array_unref(self->desk.latest);
  G_OBJECT_CLASS(ltn_cluster_executor_parent_class)->finalize(object);
}

static void ltn_cluster_executor_class_init(LtnClusterExecutorClass *class) {
  G_OBJECT_CLASS(class)->finalize = ltn_cluster_executor_finalize;
  LTN_EXECUTOR_CLASS(class)->send = ltn_cluster_executor_send;
  LTN_EXECUTOR_CLASS(class)->cancel = ltn_cluster_executor_cancel;
  LTN_EXECUTOR_CLASS(class)->depth = ltn_cluster_executor_depth;
}

static void ltn_cluster_executor_init(LtnClusterExecutor *self) {
  self->events = g_async_queue_new();
  self->depth = 1;
}

LtnExecutor *ltn_cluster_executor_new(LtnFleet *fleet, const LtnClusterOptions *options) {
  LtnClusterExecutor *self = g_object_new(LTN_TYPE_CLUSTER_EXECUTOR, NULL);
  self->desk = (Desk){*options,
                      {fleet, options->live, self->events},
                      .failure = ltn_problems_new(),
                      .stations = g_ptr_array_new_with_free_func(free_station),
                      .latest = ltn_parcels_new()};
  self->thread = g_thread_new("lateen-cluster", serve, self);
  return LTN_EXECUTOR(self);
}
