/* Follows a request's outputs upstream, through the stages. */
#include "ltn-route.h"

#include "ltn-implied.h"
#include "ltn-stages.h"

typedef struct {
  const LtnPlacement *placement;
  const LtnRequest *request;
  LtnCutting cutting;
  LtnLeg *legs; /* By stage. */
  gboolean *seen;
} Walk;

static void walk_upstream(Walk *walk, const LtnVertex *start) {
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  g_ptr_array_add(stack, (gpointer)start);
  while (stack->len > 0) {
    const LtnVertex *vertex = g_ptr_array_steal_index(stack, stack->len - 1);
    if (!vertex || walk->seen[vertex->index])
      continue;
    walk->seen[vertex->index] = TRUE;
    if (ltn_vertex_is(vertex, LTN_UNIT_REDUCE) && walk->request->fold_mode == LTN_FOLD_NOTHING)
      continue;
    for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++) {
      LtnLink link = vertex->inputs[i];
      if (ltn_cut_crosses(&walk->cutting, link, walk->cutting.stages[vertex->index]))
        ltn_cut_add(&walk->cutting, link,
                    walk->legs[walk->cutting.stages[link.vertex->index]].outputs);
      g_ptr_array_add(stack, link.vertex);
    }
  }
}

static LtnSize variant_of(const LtnPlacement *placement, const LtnParcel *parcel) {
  const LtnVertex *vertex = ltn_graph_find(placement->scene->graph, parcel->node);
  return vertex && placement->stages->len > 1
             ? ltn_scene_chroma_variant(placement->scene, vertex, &parcel->format)
             : (LtnSize){0};
}

static gboolean want(Walk *walk, const GArray *parcels, GError **error) {
  for (guint i = 0; i < parcels->len; i++) {
    const LtnParcel *parcel = ltn_parcels_at(parcels, i);
    const LtnVertex *vertex = ltn_graph_find(walk->placement->scene->graph, parcel->node);
    int stage = vertex ? walk->cutting.stages[vertex->index] : LTN_NO_STAGE;
    if (stage == LTN_NO_STAGE || !ltn_placement_stage(walk->placement, stage)->first)
      return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "no stage gives node '%s'",
                      parcel->node);
    if (!ltn_size_equal(variant_of(walk->placement, parcel), walk->cutting.nearest))
      continue;
    LtnLeg *leg = &walk->legs[stage];
    ltn_parcels_add(parcels == walk->request->folds ? leg->folds : leg->outputs, parcel->node)
        ->format = parcel->format;
    walk_upstream(walk, vertex);
  }
  return TRUE;
}

static void clear_leg(gpointer data) {
  LtnLeg *leg = data;
  g_array_unref(leg->outputs);
  g_array_unref(leg->folds);
}

static gboolean add_variant(GArray *route, const LtnPlacement *placement, const LtnRequest *request,
                            LtnSize nearest, GError **error) {
  for (guint i = 0; i < route->len; i++)
    if (ltn_size_equal(g_array_index(route, LtnLeg, i).nearest, nearest))
      return TRUE;
  guint start = route->len;
  for (guint i = 0; i < placement->stages->len; i++)
    g_array_append_vals(route, &(LtnLeg){i, nearest, ltn_parcels_new(), ltn_parcels_new()}, 1);
  g_autofree gboolean *seen = g_new0(gboolean, placement->scene->graph->vertices->len + 1);
  Walk walk = {placement,
               request,
               {placement->scene, placement->stage_of, nearest},
               &g_array_index(route, LtnLeg, start),
               seen};
  return want(&walk, request->outputs, error) && want(&walk, request->folds, error);
}

GArray *ltn_route_new(const LtnPlacement *placement, const LtnRequest *request, GError **error) {
  g_autoptr(GArray) route = g_array_new(FALSE, FALSE, sizeof(LtnLeg));
  g_array_set_clear_func(route, clear_leg);
  if (!add_variant(route, placement, request, (LtnSize){0}, error))
    return NULL;
  for (guint i = 0; i < request->outputs->len; i++)
    if (!add_variant(route, placement, request,
                     variant_of(placement, ltn_parcels_at(request->outputs, i)), error))
      return NULL;
  for (guint i = route->len; i-- > 0;) {
    const LtnLeg *leg = &g_array_index(route, LtnLeg, i);
    if (leg->outputs->len + leg->folds->len == 0)
      g_array_remove_index(route, i);
  }
  return g_steal_pointer(&route);
}

gboolean ltn_route_is_shared(const LtnRequest *a, const LtnRequest *b) {
  return ltn_parcels_same_formats(a->outputs, b->outputs) &&
         ltn_parcels_same_formats(a->folds, b->folds) &&
         (a->fold_mode == LTN_FOLD_NOTHING) == (b->fold_mode == LTN_FOLD_NOTHING);
}

LtnRequest *ltn_leg_load(const LtnPlacement *placement, const LtnLeg *leg) {
  return ltn_cut_load(&(LtnCutting){placement->scene, placement->stage_of, leg->nearest},
                      (int)leg->stage, placement->load);
}

static void keep_own(GArray *parcels, const LtnGraph *graph, gboolean sources) {
  for (guint i = parcels->len; i-- > 0;) {
    const LtnVertex *vertex = ltn_graph_find(graph, ltn_parcels_at(parcels, i)->node);
    if (!vertex || (sources && !ltn_vertex_is(vertex, LTN_UNIT_SOURCE)))
      g_array_remove_index_fast(parcels, i);
  }
}

static void replace(GArray *parcels, const GArray *with) {
  g_array_set_size(parcels, 0);
  ltn_parcels_append(parcels, with);
}

LtnRequest *ltn_leg_request(const LtnPlacement *placement, const LtnLeg *leg,
                            const LtnRequest *request, const GArray *frames) {
  const LtnGraph *graph = ltn_placement_stage(placement, leg->stage)->scene->graph;
  LtnRequest *part = ltn_request_copy(request);
  replace(part->inputs, frames);
  replace(part->outputs, leg->outputs);
  replace(part->folds, leg->folds);
  keep_own(part->inputs, graph, TRUE);
  keep_own(part->values, graph, FALSE);
  /* A wire whose size has changed must be refused by the next stage, and not be stretched. */
  for (guint i = 0; i < part->outputs->len; i++)
    if (!ltn_graph_find(placement->scene->graph, ltn_parcels_at(part->outputs, i)->node))
      ltn_parcels_at(part->outputs, i)->format.size = (LtnSize){0};
  return part;
}

static gboolean append_leg(const LtnPlacement *placement, const LtnLeg *leg, GString *text,
                           GError **error) {
  g_autoptr(LtnRequest) load = ltn_leg_load(placement, leg);
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnScene) scene = ltn_scene_new(load->text, load->inputs, placement->scene, problems);
  g_autoptr(LtnPlan) plan = ltn_implied_plan(scene, leg->outputs, load->no_fuse, error);
  if (!plan)
    return FALSE;
  g_autofree char *passes = ltn_plan_to_text(plan);
  g_string_append(text, text->len ? "\n" : "");
  ltn_placement_describe(placement, leg->stage, text);
  g_string_append(text, passes);
  return TRUE;
}

char *ltn_route_to_text(const LtnPlacement *placement, const GArray *route, GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < route->len; i++)
    if (!append_leg(placement, &g_array_index(route, LtnLeg, i), text, error))
      return NULL;
  return g_string_free(g_steal_pointer(&text), FALSE);
}
