/* Reads a flow's needs off a plan that any device could follow. */
#include "ltn-implied.h"

#include "ltn-limits.h"
#include "ltn-tiling.h"

enum {
  /* A GL context and its shader compiler, rounded up from llvmpipe's. */
  WORKER_BYTES = 128 << 20,
  /* Frames on their way in or out, for each texture that takes or gives them. */
  FRAMES_IN_FLIGHT = 4,
  /* What a reduce holds after some thousands of frames. */
  PARTIAL_RESULTS = 12,
};

/* A unit is compiled at the device's own version, which must be at least the one that it names. */
static int version_named(const LtnScene *scene, const LtnVertex *vertex) {
  if (!scene->facts[vertex->index].shader)
    return 0;
  const char *name = ltn_node_type(vertex->node) + strlen(LTN_CLOSED_TYPE_PREFIX);
  const char *text = ltn_json_string(ltn_flow_get(scene->flow, "files", name)) ?: "";
  const char *line = g_str_has_prefix(text, "#version ") ? text : strstr(text, "\n#version ");
  guint64 version = line ? g_ascii_strtoull(strchr(line, ' '), NULL, 10) : 0;
  return version >= 400 && version <= 460 ? (int)version / 10 : 0;
}

static LtnPlanOptions generous_options(gboolean no_fuse) {
  LtnPlanOptions options = LTN_PLAN_OPTIONS_PORTABLE;
  options.max_side = LTN_MAX_SIDE;
  options.max_samplers = options.max_uniforms = 4 * LTN_MAX_UNIT_INPUTS;
  options.disabled = LTN_SPEEDUP_HALF | (no_fuse ? LTN_SPEEDUP_FUSE : 0);
  return options;
}

LtnPlan *ltn_implied_plan(const LtnScene *scene, const GArray *wanted, gboolean no_fuse,
                          GError **error) {
  LtnPlanOptions options = generous_options(no_fuse);
  return ltn_plan_new(scene, wanted, &options, error);
}

/* In tiles where a usual device would have them and can. */
static LtnPlan *frugal_plan(const LtnScene *scene, const GArray *wanted, GError **error) {
  LtnPlanOptions options = generous_options(FALSE);
  options.max_side = LTN_PLAN_OPTIONS_PORTABLE.max_side;
  options.max_bytes = LTN_USUAL_UNTILED_BYTES;
  return ltn_plan_new(scene, wanted, &options, NULL)
             ?: ltn_implied_plan(scene, wanted, FALSE, error);
}

gboolean ltn_implied_needs(const LtnScene *scene, const GArray *wanted, LtnNeeds *needs,
                           GError **error) {
  g_autoptr(LtnPlan) plan = frugal_plan(scene, wanted, error);
  if (!plan)
    return FALSE;
  LtnNeeds implied = {.memory = WORKER_BYTES};
  guint tiles = plan->tiling ? ltn_tiling_count(plan->tiling) : 1;
  for (guint i = 0; i < plan->slots->len; i++) {
    const LtnSlot *slot = ltn_plan_slot(plan, i);
    guint copies = slot->kind == LTN_SLOT_TRANSFER ? 1 + FRAMES_IN_FLIGHT * tiles : 1;
    implied.memory += copies * ltn_slot_bytes(slot);
    implied.side = MAX(implied.side, MAX(slot->size.width, slot->size.height));
  }
  for (guint i = 0; i < plan->loops->len; i++) {
    const LtnLoop *loop = plan->loops->pdata[i];
    LtnSize size = scene->facts[loop->vertex->index].wire.size;
    if (ltn_loop_is_reduce(loop))
      implied.memory +=
          PARTIAL_RESULTS *
          ltn_slot_bytes(&(LtnSlot){.size = size, .channels = 4, .texel = LTN_TEXEL_FLOAT});
  }
  for (guint p = 0; p < plan->passes->len; p++)
    for (guint i = 0; i < ltn_pass_count_shares(plan->passes->pdata[p]); i++) {
      double part = 0;
      int version = version_named(scene, ltn_pass_share(plan->passes->pdata[p], i, &part));
      implied.gl = MAX(implied.gl, version);
    }
  ltn_needs_join(needs, &implied);
  return TRUE;
}

GArray *ltn_implied_outputs(const LtnScene *scene) {
  GArray *outputs = ltn_parcels_new();
  for (guint i = 0; i < scene->graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(scene->graph, i);
    if (!ltn_vertex_is(vertex, LTN_UNIT_SINK) && !ltn_vertex_is(vertex, LTN_UNIT_VIEWER))
      continue;
    const LtnWire *wire = &scene->facts[i].wire;
    ltn_parcels_add(outputs, vertex->node->id)->format =
        ltn_format_packed(wire->size, 4, wire->origin.depth);
  }
  return outputs;
}

guint64 ltn_implied_memory(const LtnRequest *load) {
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnScene) scene = ltn_scene_new(load->text, load->inputs, NULL, problems);
  if (!scene)
    return WORKER_BYTES;
  g_autoptr(GArray) outputs = ltn_implied_outputs(scene);
  g_auto(LtnNeeds) needs = {.memory = WORKER_BYTES};
  ltn_needs_of_flow(scene->flow, &needs);
  ltn_implied_needs(scene, outputs, &needs, NULL);
  return needs.memory;
}
