/* A remote executor, and a thread that waits for its replies. */
#include "ltn-lane.h"

#include "ltn-remote-executor.h"

struct LtnLane {
  LtnLanes *lanes;
  LtnSite site;
  guint64 memory;
  gboolean alone;
  LtnExecutor *executor;
  GCancellable *stop;
  GThread *thread;
  GAsyncQueue *replies;
  GArray *held; /* The frame that the worker has for each source. */
};

static gpointer pass_replies_on(gpointer data) {
  LtnLane *lane = data;
  for (LtnReply *reply; (reply = ltn_executor_receive(lane->executor, lane->stop));) {
    g_async_queue_push(lane->replies, reply);
    g_async_queue_push(lane->lanes->wake, lane->lanes);
  }
  return NULL;
}

static LtnExecutor *new_executor(const LtnLane *lane) {
  const LtnFleet *fleet = lane->lanes->fleet;
  g_autofree char *device = lane->site.device < 0 ? g_strdup(fleet->options.device)
                                                  : g_strdup_printf("%d", lane->site.device);
  LtnRemoteOptions options = {
      .wish = {.live = lane->lanes->live, .memory = (gint64)lane->memory, .device = device},
      .no_retry = !lane->alone,
      .tell = fleet->options.warn,
      .tell_data = fleet->options.warn_data,
  };
  return ltn_remote_executor_new(lane->site.server->address, &options);
}

/* A server has set memory aside for a lane, so one that has too little makes way for a new one. */
static LtnLane *take_idle(LtnLanes *lanes, LtnSite site, guint64 memory, gboolean alone) {
  for (GList *link = lanes->idle.head; link; link = link->next) {
    LtnLane *lane = link->data;
    if (lane->site.server != site.server || lane->site.device != site.device)
      continue;
    g_queue_delete_link(&lanes->idle, link);
    if (lane->memory >= memory && lane->alone == alone)
      return lane;
    ltn_lane_free(lane);
    break;
  }
  return NULL;
}

LtnLane *ltn_lanes_take(LtnLanes *lanes, LtnSite site, guint64 memory, gboolean alone) {
  LtnLane *lane = take_idle(lanes, site, memory, alone);
  if (lane)
    return lane;
  lane = g_new(LtnLane, 1);
  *lane = (LtnLane){lanes,
                    site,
                    memory,
                    alone,
                    .stop = g_cancellable_new(),
                    .replies = g_async_queue_new_full((GDestroyNotify)ltn_reply_free),
                    .held = ltn_parcels_new()};
  lane->executor = new_executor(lane);
  lane->thread = g_thread_new("lateen-lane", pass_replies_on, lane);
  return lane;
}

void ltn_lanes_keep(LtnLanes *lanes, LtnLane *lane) {
  g_array_set_size(lane->held, 0);
  g_queue_push_tail(&lanes->idle, lane);
}

void ltn_lanes_clear(LtnLanes *lanes) {
  g_queue_clear_full(&lanes->idle, (GDestroyNotify)ltn_lane_free);
}

void ltn_lane_free(LtnLane *lane) {
  g_cancellable_cancel(lane->stop);
  g_thread_join(lane->thread);
  g_object_unref(lane->executor);
  g_object_unref(lane->stop);
  g_async_queue_unref(lane->replies);
  g_array_unref(lane->held);
  g_free(lane);
}

void ltn_lane_send(LtnLane *lane, const LtnRequest *request) {
  LtnRequest *copy = ltn_request_copy(request);
  for (guint i = copy->inputs->len; request->kind != LTN_REQUEST_LOAD && i-- > 0;) {
    const LtnParcel *input = ltn_parcels_at(copy->inputs, i);
    LtnParcel *held = ltn_parcels_find(lane->held, input->node);
    if (held && held->frame == input->frame) {
      g_array_remove_index(copy->inputs, i);
      continue;
    }
    held = held ?: ltn_parcels_add(lane->held, input->node);
    g_clear_pointer(&held->frame, ltn_frame_unref);
    held->frame = input->frame ? ltn_frame_ref(input->frame) : NULL;
  }
  ltn_executor_send(lane->executor, copy);
}

LtnReply *ltn_lane_poll(LtnLane *lane) {
  return g_async_queue_try_pop(lane->replies);
}

guint ltn_lane_depth(const LtnLane *lane) {
  return ltn_executor_depth(lane->executor);
}
