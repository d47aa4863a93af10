/* Sorts edits by the work that they undo: none, a uniform, a new plan, or new sources. */
#include "ltn-preview.h"

#include "ltn-setup.h"
#include "ltn-stand-in.h"

struct LtnPreview {
  LtnExecutor *executor;
  LtnMediaContext media;
  LtnLibrary *library;
  char *renderer;

  LtnClosure *loaded; /* What the executor has; NULL after a problem. */
  char *viewer;
  LtnFormat format;

  LtnFeed *feed;
  LtnProblems *offline;
  gboolean has_frame;
  LtnStamp stamp;
};

LtnPreview *ltn_preview_new(LtnExecutor *executor, GCancellable *cancellable) {
  LtnPreview *preview = g_new0(LtnPreview, 1);
  preview->executor = executor;
  preview->media.cancellable = cancellable;
  preview->media.patient = TRUE;
  preview->library = ltn_library_new();
  preview->offline = ltn_problems_new();
  return preview;
}

void ltn_preview_free(LtnPreview *preview) {
  g_clear_pointer(&preview->feed, ltn_feed_free);
  g_clear_pointer(&preview->loaded, ltn_closure_free);
  ltn_library_free(preview->library);
  g_ptr_array_unref(preview->offline);
  g_free(preview->viewer);
  g_free(preview->renderer);
  g_free(preview);
}

/* This follows wires as the file has them, since a broken node has no ports to follow. */
static void gather_upstream(const LtnFlow *flow, const char *reference, GHashTable *kept) {
  const char *port = NULL;
  g_autofree char *id = reference ? ltn_split_reference(reference, &port) : NULL;
  LtnNode *node = id ? ltn_flow_find(flow, id) : NULL;
  if (!node || !g_hash_table_add(kept, node))
    return;
  g_autoptr(GPtrArray) ports = ltn_json_names(ltn_node_get(node, "inputs", NULL));
  for (guint i = 0; i < ports->len; i++)
    gather_upstream(flow, ltn_json_string(ltn_node_get(node, "inputs", ports->pdata[i])), kept);
}

/* Makes sure that a viewer shows @watched, and gives its id. */
static char *add_viewer(LtnFlow *flow, const char *watched) {
  static const char *const ends[] = {"viewer", "file-sink", "camera-sink", "output", NULL};
  LtnNode *node = ltn_flow_find(flow, watched);
  if (g_strv_contains(ends, ltn_node_type(node) ?: "")) {
    ltn_node_set(node, "type", NULL, ltn_json_new_string("viewer"));
    ltn_node_set(node, "params", NULL, NULL);
    return g_strdup(watched);
  }
  char *id = ltn_flow_new_id(flow, "viewer");
  node = ltn_node_new(id, "viewer");
  ltn_node_set(node, "inputs", "in", ltn_json_new_string(watched));
  ltn_flow_insert(flow, -1, node);
  return id;
}

/* The part of @flow that @watched needs. */
static LtnFlow *cut_out(const LtnFlow *flow, const char *watched) {
  g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
  gather_upstream(flow, watched, kept);
  gather_upstream(flow, ltn_json_string(ltn_flow_get(flow, "clock", NULL)), kept);
  LtnFlow *part = ltn_flow_new(flow->path);
  json_node_unref(part->keys);
  part->keys = ltn_json_copy(flow->keys);
  ltn_flow_set(part, "expose", NULL, NULL);
  for (guint i = 0; i < flow->nodes->len; i++)
    if (g_hash_table_contains(kept, ltn_flow_node(flow, i)))
      ltn_flow_insert(part, -1, ltn_node_copy(ltn_flow_node(flow, i)));
  return part;
}

/* Whether the two differ at most in the values of shaders' parameters. */
static gboolean same_structure(const LtnGraph *a, const LtnGraph *b) {
  static const char *const keys[] = {"type", "inputs", "size", "precision"};
  if (a->vertices->len != b->vertices->len || !ltn_json_equal(a->flow->keys, b->flow->keys))
    return FALSE;
  for (guint v = 0; v < a->vertices->len; v++) {
    const LtnVertex *first = ltn_graph_vertex(a, v), *second = ltn_graph_vertex(b, v);
    if (!g_str_equal(first->node->id, second->node->id) ||
        first->settings.unit != second->settings.unit)
      return FALSE;
    for (guint k = 0; k < G_N_ELEMENTS(keys); k++)
      if (!ltn_json_equal(ltn_node_get(first->node, keys[k], NULL),
                          ltn_node_get(second->node, keys[k], NULL)))
        return FALSE;
  }
  return TRUE;
}

static gboolean call(LtnPreview *preview, LtnRequest *request, LtnProblems *problems) {
  g_autoptr(LtnReply) reply =
      ltn_executor_call(preview->executor, request, preview->media.cancellable, problems);
  if (!reply)
    return FALSE;
  if (reply->renderer && !preview->renderer)
    preview->renderer = g_strdup(reply->renderer);
  const LtnParcel *shown = ltn_parcels_find(reply->wires, preview->viewer);
  if (shown) {
    preview->format = ltn_format_packed(shown->wire.size, 4, 8);
    preview->format.aspect = shown->wire.origin.aspect;
  }
  return TRUE;
}

static gboolean same_messages(const LtnProblems *a, const LtnProblems *b) {
  for (guint i = 0; a->len == b->len && i < a->len; i++)
    if (!g_str_equal(((GError *)a->pdata[i])->message, ((GError *)b->pdata[i])->message))
      return FALSE;
  return a->len == b->len;
}

/* Tells whether anything has changed. */
static gboolean note_offline(LtnPreview *preview) {
  g_autoptr(LtnProblems) offline = ltn_problems_new();
  if (preview->feed)
    ltn_feed_add_offline(preview->feed, offline);
  if (same_messages(offline, preview->offline))
    return FALSE;
  g_ptr_array_unref(preview->offline);
  preview->offline = g_steal_pointer(&offline);
  return TRUE;
}

static gboolean load(LtnPreview *preview, const LtnClosure *closure, LtnProblems *problems) {
  note_offline(preview);
  LtnRequest *request = ltn_setup_load_request(closure, preview->feed, FALSE);
  ltn_stand_in_load(request, closure, preview->library, preview->offline);
  return call(preview, request, problems);
}

static LtnRequest *set_request(const LtnVertex *vertex, guint index) {
  const LtnParam *param = ltn_unit_param(vertex->settings.unit, index);
  g_autoptr(JsonNode) value = ltn_param_write(param, &vertex->settings.values[index]);
  LtnRequest *request = ltn_request_new(LTN_REQUEST_SET);
  request->node = g_strdup(vertex->node->id);
  request->param = g_strdup(param->name);
  request->text = ltn_json_to_string(value);
  return request;
}

/* Tells whether there were any. */
static gboolean set_changed_values(LtnPreview *preview, const LtnGraph *graph,
                                   LtnProblems *problems) {
  gboolean changed = FALSE;
  for (guint v = 0; v < graph->vertices->len; v++) {
    const LtnVertex *vertex = ltn_graph_vertex(graph, v);
    const LtnValue *old = ltn_graph_vertex(preview->loaded->graph, v)->settings.values;
    for (guint i = 0; i < vertex->settings.unit->params->len; i++) {
      if (ltn_value_equal(&vertex->settings.values[i], &old[i]))
        continue;
      call(preview, set_request(vertex, i), problems);
      changed = TRUE;
    }
  }
  return changed;
}

/* New sources take up where the old ones were, if they have that many frames. */
static gboolean reopen_feed(LtnPreview *preview, const LtnClosure *closure, const GPtrArray *ends,
                            GError **error) {
  g_autofree char *old_clock = g_strdup(ltn_preview_clock(preview));
  g_clear_pointer(&preview->feed, ltn_feed_free);
  preview->has_frame = FALSE;
  preview->feed = ltn_feed_new(closure, ends, FALSE, &preview->media, error);
  if (!preview->feed)
    return FALSE;
  LtnSource *clock = ltn_feed_info(preview->feed)->clock;
  gboolean goes_on = g_strcmp0(old_clock, ltn_preview_clock(preview)) == 0 &&
                     (!clock || ltn_source_info(clock)->seekable);
  return ltn_feed_seek(preview->feed, goes_on ? preview->stamp.index : 0, error);
}

static gboolean take_on(LtnPreview *preview, const LtnClosure *closure, LtnProblems *problems,
                        GError **error) {
  g_autoptr(GPtrArray) ends = ltn_setup_find(closure, LTN_UNIT_VIEWER);
  if (!ltn_setup_check_wired(closure, ends, error))
    return FALSE;
  gboolean same_feed = preview->feed && ltn_feed_serves(preview->feed, closure, ends);
  if (same_feed && preview->loaded && same_structure(preview->loaded->graph, closure->graph))
    return set_changed_values(preview, closure->graph, problems);
  return (same_feed || reopen_feed(preview, closure, ends, error)) &&
         load(preview, closure, problems);
}

static gboolean has_camera(const LtnFlow *flow) {
  for (guint i = 0; i < flow->nodes->len; i++)
    if (g_strcmp0(ltn_node_type(ltn_flow_node(flow, i)), "camera") == 0)
      return TRUE;
  return FALSE;
}

/* A mistake does not close the sources, but a camera must not stay on once nothing shows it. */
static void release_cameras(LtnPreview *preview, const LtnFlow *shown) {
  if (preview->feed && ltn_feed_info(preview->feed)->has_camera && !(shown && has_camera(shown)))
    g_clear_pointer(&preview->feed, ltn_feed_free);
  note_offline(preview);
}

gboolean ltn_preview_update(LtnPreview *preview, const LtnFlow *flow, const char *watched,
                            LtnProblems *problems) {
  g_autoptr(LtnFlow) part = NULL;
  g_autoptr(LtnClosure) closure = NULL;
  g_autoptr(GError) error = NULL;
  if (watched && ltn_flow_require(flow, watched, &error)) {
    part = cut_out(flow, watched);
    g_free(preview->viewer);
    preview->viewer = add_viewer(part, watched);
    closure = ltn_closure_new(preview->library, part, problems);
  }
  gboolean changed = closure && take_on(preview, closure, problems, &error);
  ltn_problems_take(problems, &error);
  g_clear_pointer(&preview->loaded, ltn_closure_free);
  if (problems->len == 0)
    preview->loaded = g_steal_pointer(&closure);
  if (!preview->loaded)
    release_cameras(preview, part);
  return changed && preview->loaded;
}

gboolean ltn_preview_is_ready(const LtnPreview *preview) {
  return preview->loaded != NULL;
}

static gboolean step_feed(LtnPreview *preview, gboolean *ended, GError **error) {
  g_autoptr(LtnRequest) request = NULL;
  if (!ltn_feed_next(preview->feed, &request, &preview->stamp, error))
    return FALSE;
  *ended = !request;
  preview->has_frame |= !*ended;
  return TRUE;
}

static gboolean move_feed(LtnPreview *preview, LtnPreviewMove move, LtnProblems *problems,
                          GError **error) {
  LtnSource *clock = ltn_feed_info(preview->feed)->clock;
  gboolean restart = move == LTN_PREVIEW_FIRST, ended = FALSE;
  gboolean can_go_back = !clock || ltn_source_info(clock)->seekable;
  if (!(restart && can_go_back) && (move == LTN_PREVIEW_NEXT || !preview->has_frame) &&
      !step_feed(preview, &ended, error))
    return FALSE;
  restart |= ended;
  if (restart && !call(preview, ltn_request_new(LTN_REQUEST_RESET), problems))
    return FALSE;
  if (restart && can_go_back &&
      !(ltn_feed_seek(preview->feed, 0, error) && step_feed(preview, &ended, error)))
    return FALSE;
  return preview->has_frame ||
         ltn_fail(error, LTN_ERROR_INVALID, (LtnPlace){.node = ltn_preview_clock(preview)},
                  "it has no frames");
}

static LtnReply *submit(LtnPreview *preview, LtnProblems *problems) {
  if (note_offline(preview) && !load(preview, preview->loaded, problems))
    return NULL;
  LtnRequest *request = ltn_feed_again(preview->feed);
  ltn_stand_in_submit(request, preview->offline);
  ltn_parcels_add(request->outputs, preview->viewer)->format = preview->format;
  return ltn_executor_call(preview->executor, request, preview->media.cancellable, problems);
}

LtnFrame *ltn_preview_draw(LtnPreview *preview, LtnPreviewMove move, LtnStamp *stamp,
                           LtnProblems *problems) {
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnReply) reply = NULL;
  if (move_feed(preview, move, problems, &error)) {
    reply = submit(preview, problems);
  } else {
    ltn_error_locate(&error, (LtnPlace){.node = ltn_preview_clock(preview)});
    ltn_problems_take(problems, &error);
    g_clear_pointer(&preview->feed, ltn_feed_free);
    note_offline(preview);
    preview->stamp = (LtnStamp){0};
  }
  if (!reply) {
    g_clear_pointer(&preview->loaded, ltn_closure_free);
    return NULL;
  }
  *stamp = preview->stamp;
  return ltn_frame_ref(ltn_parcels_at(reply->outputs, 0)->frame);
}

LtnProblems *ltn_preview_notes(const LtnPreview *preview) {
  return preview->offline;
}

gboolean ltn_preview_paces_itself(const LtnPreview *preview) {
  return preview->feed && ltn_feed_info(preview->feed)->clock_is_camera;
}

const char *ltn_preview_clock(const LtnPreview *preview) {
  return preview->feed ? ltn_feed_info(preview->feed)->clock_id : NULL;
}

const char *ltn_preview_renderer(const LtnPreview *preview) {
  return preview->renderer;
}
