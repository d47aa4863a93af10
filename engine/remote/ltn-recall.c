/* A base, which is a flow with values and inputs, and the requests since. */
#include "ltn-recall.h"

#include "ltn-courier.h"
#include "ltn-limits.h"
#include "ltn-scene.h"

enum {
  /* What a request is taken to cost beside its frames. */
  REQUEST_BYTES = 2048,
};

struct LtnRecall {
  gboolean forgiving;
  gboolean keeps_state;
  gboolean lost;
  LtnRequest *load;
  GHashTable *values; /* A SET request for each "node.param". */
  GHashTable *inputs; /* Frames, or NULL for transparent black, by node. */
  GPtrArray *since;   /* LtnRequest */
  gsize bytes;
};

static void release_frame(gpointer frame) {
  if (frame)
    ltn_frame_unref(frame);
}

LtnRecall *ltn_recall_new(gboolean forgiving) {
  LtnRecall *recall = g_new0(LtnRecall, 1);
  recall->forgiving = forgiving;
  recall->values =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ltn_request_free);
  recall->inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_frame);
  recall->since = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_request_free);
  return recall;
}

void ltn_recall_free(LtnRecall *recall) {
  g_clear_pointer(&recall->load, ltn_request_free);
  g_hash_table_unref(recall->values);
  g_hash_table_unref(recall->inputs);
  g_ptr_array_unref(recall->since);
  g_free(recall);
}

static void set_value(LtnRecall *recall, const char *node, const char *param, const char *value) {
  LtnRequest *set = ltn_request_new(LTN_REQUEST_SET);
  set->node = g_strdup(node);
  set->param = g_strdup(param);
  set->text = g_strdup(value);
  g_hash_table_replace(recall->values, g_strconcat(node, ".", param, NULL), set);
}

static void add_to_base(LtnRecall *recall, const LtnRequest *request) {
  if (request->kind == LTN_REQUEST_SET)
    set_value(recall, request->node, request->param, request->text);
  for (guint i = 0; i < request->values->len; i++) {
    const LtnParcel *parcel = ltn_parcels_at(request->values, i);
    set_value(recall, parcel->node, parcel->param, parcel->value);
  }
  for (guint i = 0; i < request->inputs->len; i++) {
    const LtnParcel *parcel = ltn_parcels_at(request->inputs, i);
    g_hash_table_replace(recall->inputs, g_strdup(parcel->node),
                         parcel->frame ? ltn_frame_ref(parcel->frame) : NULL);
  }
}

static void settle(LtnRecall *recall) {
  for (guint i = 0; i < recall->since->len; i++)
    add_to_base(recall, recall->since->pdata[i]);
  g_ptr_array_set_size(recall->since, 0);
  recall->bytes = 0;
}

/* A reduce that started afresh would give a wrong result, where feedback only looks different. */
static gboolean has_state(const LtnRequest *load, gboolean forgiving) {
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnScene) scene = ltn_scene_new(load->text, load->inputs, NULL, problems);
  for (guint i = 0; scene && i < scene->graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(scene->graph, i);
    gboolean feeds_back = vertex->settings.unit->remembers || ltn_vertex_is(vertex, LTN_UNIT_DELAY);
    if ((feeds_back && !forgiving) || ltn_vertex_is(vertex, LTN_UNIT_REDUCE))
      return TRUE;
  }
  return !scene;
}

/* A new flow keeps the feedback of the old, so only a RESET makes the state known again. */
static void start_over(LtnRecall *recall, LtnRequest *request, const LtnReply *reply) {
  gboolean loaded = request->kind == LTN_REQUEST_LOAD && reply->problems->len == 0;
  recall->keeps_state = loaded && has_state(request, recall->forgiving);
  recall->lost = recall->keeps_state && (recall->lost || recall->since->len > 0);
  settle(recall);
  g_hash_table_remove_all(recall->values);
  g_hash_table_remove_all(recall->inputs);
  g_clear_pointer(&recall->load, ltn_request_free);
  recall->load = loaded ? ltn_request_copy(request) : NULL;
}

void ltn_recall_note(LtnRecall *recall, LtnRequest *request, const LtnReply *reply) {
  g_autoptr(LtnRequest) taken = request;
  const GError *fault = reply->problems->len > 0 ? reply->problems->pdata[0] : NULL;
  if (g_error_matches(fault, LTN_ERROR, LTN_ERROR_CANCELLED) ||
      request->kind == LTN_REQUEST_PREPARE)
    return;
  if (request->kind == LTN_REQUEST_LOAD || request->kind == LTN_REQUEST_FINISH) {
    start_over(recall, request, reply);
    return;
  }
  if (fault && request->kind == LTN_REQUEST_SET)
    return;
  recall->bytes += ltn_request_bytes(request) + REQUEST_BYTES;
  gboolean resets = request->kind == LTN_REQUEST_RESET;
  gboolean needless = resets || !recall->keeps_state;
  recall->lost = !needless && (recall->lost || recall->bytes > LTN_MAX_BYTES_AHEAD);
  g_ptr_array_add(recall->since, g_steal_pointer(&taken));
  if (needless || recall->lost)
    settle(recall);
}

static void add_inputs(const LtnRecall *recall, GArray *parcels) {
  GHashTableIter iter;
  gpointer node, frame;
  g_hash_table_iter_init(&iter, recall->inputs);
  while (g_hash_table_iter_next(&iter, &node, &frame))
    ltn_parcels_add(parcels, node)->frame = frame ? ltn_frame_ref(frame) : NULL;
}

GPtrArray *ltn_recall_replay(const LtnRecall *recall, GArray *inputs) {
  if (recall->lost)
    return NULL;
  GPtrArray *requests = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_request_free);
  if (!recall->load)
    return requests;
  g_ptr_array_add(requests, ltn_request_copy(recall->load));
  GHashTableIter iter;
  gpointer set;
  g_hash_table_iter_init(&iter, recall->values);
  while (g_hash_table_iter_next(&iter, NULL, &set))
    g_ptr_array_add(requests, ltn_request_copy(set));
  for (guint i = 0; i < recall->since->len; i++)
    g_ptr_array_add(requests, ltn_request_copy(recall->since->pdata[i]));
  add_inputs(recall, inputs);
  return requests;
}
