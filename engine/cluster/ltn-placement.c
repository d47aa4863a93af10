/* Places a flow. Nodes that fit the same servers stay together, since a cut costs a transfer. */
#include "ltn-placement.h"

#include "ltn-implied.h"
#include "ltn-limits.h"
#include "ltn-past.h"
#include "ltn-pixels.h"
#include "ltn-stages.h"

enum {
  /* Frames in flight for each site: the least that keeps it busy, and what lets the others go on
   * while a slow one holds the oldest frame. */
  LEAST_DEPTH = 3,
  MOST_DEPTH = 32,
  /* Frames in a chunk that is folded, and in one with a preroll for each frame of that. */
  MOST_FOLDED = 64,
  MOST_FOR_PREROLL = 8,
};

LtnStagePlan *ltn_placement_stage(const LtnPlacement *placement, guint index) {
  return &g_array_index(placement->stages, LtnStagePlan, index);
}

static gboolean is_candidate(const LtnServer *server, const char *named) {
  return named ? g_str_equal(server->address->name, named) : server->for_all;
}

static void match(const LtnFleet *fleet, const char *named, const LtnNeeds *needs, GArray *sites,
                  GString *refusals) {
  for (guint i = 0; i < fleet->servers->len; i++) {
    LtnServer *server = fleet->servers->pdata[i];
    g_autofree char *lack =
        is_candidate(server, named) ? ltn_fleet_match(fleet, server, needs, sites) : NULL;
    if (lack && refusals)
      g_string_append_printf(refusals, "\n  %s %s", server->address->name, lack);
  }
}

/* For each demand, the first that fits the same sites. One that fits none stands alone. */
static guint *find_equals(const LtnPlacement *placement, const GArray *demands) {
  guint *equals = g_new(guint, demands->len);
  g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < demands->len; i++) {
    const LtnDemand *demand = &g_array_index(demands, LtnDemand, i);
    g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(LtnSite));
    match(placement->fleet, demand->server, &demand->needs, sites, NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    for (guint s = 0; s < sites->len; s++)
      g_string_append_printf(key, "%p %d ", (void *)g_array_index(sites, LtnSite, s).server,
                             g_array_index(sites, LtnSite, s).device);
    if (!g_hash_table_contains(firsts, key->str) || sites->len == 0)
      g_hash_table_insert(firsts, g_strdup(key->str), GUINT_TO_POINTER(i));
    equals[i] = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, key->str));
  }
  return equals;
}

/* A sink that is wired straight to a source goes with the first stage that is needed anyway. */
static void adopt_ends(LtnPlacement *placement, const gboolean *needed) {
  const LtnGraph *graph = placement->scene->graph;
  guint host = 0;
  while (host < placement->stages->len && !ltn_placement_stage(placement, host)->first)
    host++;
  if (host == placement->stages->len)
    g_array_set_size(placement->stages, host + 1);
  LtnStagePlan *stage = ltn_placement_stage(placement, host);
  for (guint i = 0; i < graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(graph, i);
    if (placement->stage_of[i] != LTN_NO_STAGE || vertex->settings.unit->outputs->len > 0)
      continue;
    placement->stage_of[i] = (int)host;
    stage->first = stage->first ?: needed[i] ? vertex : NULL;
  }
}

static gboolean find_stages(LtnPlacement *placement, GError **error) {
  const LtnGraph *graph = placement->scene->graph;
  g_autofree guint *asked = g_new0(guint, graph->vertices->len + 1);
  g_autoptr(GArray) demands = ltn_stages_demands(graph, asked, error);
  if (!demands)
    return FALSE;
  g_autofree gboolean *needed = ltn_stages_needed(graph);
  g_autofree guint *equals = find_equals(placement, demands);
  g_autofree guint *kinds = g_new0(guint, graph->vertices->len + 1);
  for (guint i = 0; i < graph->vertices->len; i++)
    kinds[i] = equals[asked[i]];
  guint count = 0;
  placement->stage_of = ltn_stages_cut(graph, kinds, &count);
  if (count > LTN_MAX_STAGES)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                    "its servers and needs cut the flow into %u stages, and the limit is %d", count,
                    LTN_MAX_STAGES);
  g_array_set_size(placement->stages, count);
  for (guint i = 0; i < graph->vertices->len; i++) {
    const LtnDemand *demand = &g_array_index(demands, LtnDemand, asked[i]);
    if (!needed[i] || !ltn_stages_hold(ltn_graph_vertex(graph, i)))
      continue;
    LtnStagePlan *stage = ltn_placement_stage(placement, placement->stage_of[i]);
    stage->first = stage->first ?: ltn_graph_vertex(graph, i);
    stage->server = stage->server ?: demand->server;
    ltn_needs_join(&stage->needs, &demand->needs);
  }
  adopt_ends(placement, needed);
  return TRUE;
}

static guint64 bytes_of(const GArray *parcels) {
  guint64 bytes = 0;
  for (guint i = 0; i < parcels->len; i++)
    bytes += ltn_format_bytes(&ltn_parcels_at(parcels, i)->format);
  return bytes;
}

static gboolean folds(const LtnGraph *graph) {
  for (guint i = 0; i < graph->vertices->len; i++)
    if (ltn_vertex_is(ltn_graph_vertex(graph, i), LTN_UNIT_REDUCE))
      return TRUE;
  return FALSE;
}

/* @room is how many of the stage's frames this machine may hold. */
static void choose_chunks(LtnStagePlan *stage, gint64 preroll, guint room) {
  guint sites = stage->sites->len;
  LtnChunking *chunking = &stage->chunking;
  gint64 wanted = MIN(preroll, stage->past);
  stage->preroll_refused = wanted > room / 2;
  if (sites == 1 || stage->preroll_refused || (stage->past > 0 && wanted < 0)) {
    *chunking = (LtnChunking){.whole = TRUE, .most = sites == 1 ? 0 : room / 4};
    stage->depth = CLAMP(room, LEAST_DEPTH + 1, MOST_DEPTH);
    return;
  }
  *chunking = (LtnChunking){.has_state = stage->past > 0 || folds(stage->scene->graph),
                            .preroll = MAX(wanted, 0),
                            .least = 1,
                            .most = 1,
                            .ways = sites};
  if (chunking->has_state) {
    guint useful = MAX(MOST_FOLDED, MOST_FOR_PREROLL * chunking->preroll);
    chunking->most = CLAMP((room - chunking->preroll) / (sites + 1), 1, useful);
    chunking->least = MIN(MAX(chunking->preroll, 2), chunking->most);
  }
  stage->depth =
      MAX(CLAMP(room, LEAST_DEPTH * sites, MOST_DEPTH * sites), chunking->most * (sites + 1));
}

/* A GPU before a CPU, then the least busy server. */
static int compare_sites(gconstpointer a, gconstpointer b) {
  int ranks[2];
  for (guint i = 0; i < 2; i++) {
    const LtnSite *site = i ? b : a;
    const LtnOffer *offer = site->server->offer;
    ranks[i] = !offer ? 0
                      : (ltn_site_device(*site)->software ? G_MAXUINT16 : 0) +
                            MIN(offer->running, G_MAXINT8) + MIN(offer->waiting, G_MAXINT8);
  }
  return ranks[0] - ranks[1];
}

static void find_past(const LtnPlacement *placement, guint index) {
  const LtnGraph *graph = placement->scene->graph;
  LtnStagePlan *stage = ltn_placement_stage(placement, index);
  g_autofree gboolean *part = ltn_stages_needed(graph);
  for (guint i = 0; i < graph->vertices->len; i++)
    part[i] &= placement->stage_of[i] == (int)index;
  stage->past = ltn_past_frames_of(graph, part, &stage->past_reason);
}

/* What is only implied may be the fault of one input, so that a batch can go on. */
static gboolean refuse_stage(const LtnPlacement *placement, const LtnStagePlan *stage,
                             gboolean is_implied, GError **error) {
  LtnPlace place = ltn_scene_place(placement->scene, stage->first);
  gboolean is_all = placement->stages->len == 1;
  return ltn_fail(error, is_implied ? LTN_ERROR_LIMIT : LTN_ERROR_DEVICE,
                  is_all ? LTN_IN_FILE(place.file) : place, "no server can run %s:%s",
                  is_all ? "the flow" : "its stage", stage->refusals->str);
}

static gboolean place_stage(LtnPlacement *placement, guint index, LtnProblems *problems,
                            GError **error) {
  LtnStagePlan *stage = ltn_placement_stage(placement, index);
  LtnCutting cutting = {placement->scene, placement->stage_of};
  g_autoptr(LtnRequest) load = ltn_cut_load(&cutting, (int)index, placement->load);
  stage->scene = ltn_scene_new(load->text, load->inputs, placement->scene, problems);
  if (!stage->scene)
    return FALSE;
  g_autoptr(GArray) outputs = ltn_implied_outputs(stage->scene);
  ltn_needs_read(ltn_flow_get(placement->scene->flow, "needs", NULL), &stage->needs, NULL);
  stage->sites = g_array_new(FALSE, FALSE, sizeof(LtnSite));
  match(placement->fleet, stage->server, &stage->needs, stage->sites, NULL);
  gboolean said_fits = stage->sites->len > 0;
  g_array_set_size(stage->sites, 0);
  if (!ltn_implied_needs(stage->scene, outputs, &stage->needs, error))
    return FALSE;
  stage->refusals = g_string_new(NULL);
  match(placement->fleet, stage->server, &stage->needs, stage->sites, stage->refusals);
  if (stage->sites->len == 0)
    return refuse_stage(placement, stage, said_fits, error);
  g_array_sort(stage->sites, compare_sites);
  find_past(placement, index);
  stage->frame_bytes = bytes_of(load->inputs) + bytes_of(outputs) + 1;
  return TRUE;
}

static gboolean has_site(const LtnStagePlan *stage, LtnSite site) {
  for (guint i = 0; i < stage->sites->len; i++)
    if (g_array_index(stage->sites, LtnSite, i).server == site.server &&
        g_array_index(stage->sites, LtnSite, i).device == site.device)
      return TRUE;
  return FALSE;
}

/* Drops the sites at which the first @count of @stages leave the next too little memory. */
static void drop_crowded_sites(LtnStagePlan **stages, guint count) {
  LtnStagePlan *stage = stages[count];
  for (guint s = stage->sites->len; s-- > 0;) {
    LtnSite site = g_array_index(stage->sites, LtnSite, s);
    guint64 memory = stage->needs.memory;
    for (guint i = 0; i < count; i++)
      memory += has_site(stages[i], site) ? stages[i]->needs.memory : 0;
    if (!site.server->offer || memory <= (guint64)ltn_site_device(site)->memory)
      continue;
    g_autofree char *amount = ltn_memory_to_string(memory);
    g_string_append_printf(stage->refusals,
                           "\n  %s lacks %s of memory for this stage and its others",
                           site.server->address->name, amount);
    g_array_remove_index(stage->sites, s);
  }
}

static int compare_choices(gconstpointer a, gconstpointer b) {
  return (int)(*(LtnStagePlan *const *)a)->sites->len -
         (int)(*(LtnStagePlan *const *)b)->sites->len;
}

/* Stages must run at once, so one may never wait in line behind another. Those with the least
 * choice choose first. */
static gboolean share_sites(LtnPlacement *placement, gint64 preroll, GError **error) {
  g_autoptr(GPtrArray) stages = g_ptr_array_new();
  for (guint i = 0; i < placement->stages->len; i++)
    if (ltn_placement_stage(placement, i)->first)
      g_ptr_array_add(stages, ltn_placement_stage(placement, i));
  g_ptr_array_sort(stages, compare_choices);
  for (guint i = 0; i < stages->len; i++) {
    LtnStagePlan *stage = stages->pdata[i];
    drop_crowded_sites((LtnStagePlan **)stages->pdata, i);
    if (stage->sites->len == 0)
      return refuse_stage(placement, stage, TRUE, error);
    choose_chunks(stage, preroll,
                  MIN(LTN_MAX_SPREAD_BYTES / stage->frame_bytes / stages->len, G_MAXUINT16));
  }
  return TRUE;
}

static void clear_stage(gpointer data) {
  LtnStagePlan *stage = data;
  ltn_needs_clear(&stage->needs);
  g_clear_pointer(&stage->sites, g_array_unref);
  g_clear_pointer(&stage->scene, ltn_scene_free);
  if (stage->refusals)
    g_string_free(stage->refusals, TRUE);
  g_free(stage->past_reason);
}

LtnPlacement *ltn_placement_new(LtnFleet *fleet, const LtnRequest *load, gint64 preroll,
                                const LtnPlacement *previous, LtnProblems *problems) {
  g_autoptr(LtnPlacement) placement = g_new0(LtnPlacement, 1);
  *placement = (LtnPlacement){
      fleet, ltn_request_copy(load),
      ltn_scene_new(load->text, load->inputs, previous ? previous->scene : NULL, problems),
      .stages = g_array_new(FALSE, TRUE, sizeof(LtnStagePlan))};
  g_array_set_clear_func(placement->stages, clear_stage);
  g_autoptr(GError) error = NULL;
  gboolean ok = placement->scene && find_stages(placement, &error);
  for (guint i = 0; ok && i < placement->stages->len; i++)
    ok = !ltn_placement_stage(placement, i)->first || place_stage(placement, i, problems, &error);
  ok = ok && share_sites(placement, preroll, &error);
  ltn_problems_take(problems, &error);
  return ok ? g_steal_pointer(&placement) : NULL;
}

void ltn_placement_free(LtnPlacement *placement) {
  g_array_unref(placement->stages);
  g_free(placement->stage_of);
  g_clear_pointer(&placement->scene, ltn_scene_free);
  ltn_request_free(placement->load);
  g_free(placement);
}

/* NULL unless there is a choice to explain. */
static char *explain_feedback(const LtnPlacement *placement, const LtnStagePlan *stage) {
  const char *what = placement->stages->len == 1 ? "the flow" : "its stage";
  guint preroll = stage->chunking.preroll;
  if (stage->past == 0 || stage->sites->len == 1)
    return NULL;
  if (!stage->chunking.whole)
    return g_strdup_printf("%s, so each chunk starts with a preroll of %u frame%s, %s",
                           stage->past_reason, preroll, preroll == 1 ? "" : "s",
                           (int)preroll == stage->past ? "which hides the seams"
                                                       : "and forgets what came before them");
  g_autofree char *mend =
      stage->preroll_refused ? g_strdup("this machine cannot hold the frames of that preroll")
      : stage->past == LTN_PAST_ENDLESS
          ? g_strdup("--preroll N would split it, if N frames are all that it remembers")
          : g_strdup_printf("--preroll %d would split it and give the same frames", stage->past);
  return g_strdup_printf("%s, so %s is kept whole on one server; %s", stage->past_reason, what,
                         mend);
}

static void announce_sites(LtnFleet *fleet, const LtnStagePlan *stage) {
  const LtnOfferDevice *first = ltn_site_device(g_array_index(stage->sites, LtnSite, 0));
  for (guint i = 0; !stage->chunking.whole && first && i < stage->sites->len; i++) {
    const LtnOfferDevice *device = ltn_site_device(g_array_index(stage->sites, LtnSite, i));
    if (device && !g_str_equal(device->renderer, first->renderer))
      ltn_fleet_say(fleet, "frames come from both %s and %s, which may round differently",
                    first->renderer, device->renderer);
  }
}

void ltn_placement_announce(const LtnPlacement *placement) {
  for (guint i = 0; i < placement->stages->len; i++) {
    const LtnStagePlan *stage = ltn_placement_stage(placement, i);
    if (!stage->first)
      continue;
    g_autofree char *feedback = explain_feedback(placement, stage);
    if (feedback)
      ltn_fleet_say(placement->fleet, "%s", feedback);
    if (placement->stages->len == 1 && strstr(stage->refusals->str, " lacks "))
      ltn_fleet_say(placement->fleet, "not every server is used:%s", stage->refusals->str);
    announce_sites(placement->fleet, stage);
  }
}

static void append_nodes(const LtnPlacement *placement, guint index, GString *text) {
  const LtnGraph *graph = placement->scene->graph;
  g_autofree gboolean *needed = ltn_stages_needed(graph);
  g_string_append_printf(text, "stage %u", index + 1);
  const char *separator = ": ";
  for (guint i = 0; i < graph->order->len; i++) {
    const LtnVertex *vertex = graph->order->pdata[i];
    if (placement->stage_of[vertex->index] != (int)index || !needed[vertex->index] ||
        strchr(vertex->node->id, '~'))
      continue;
    g_string_append_printf(text, "%s%s", separator, vertex->node->id);
    separator = ", ";
  }
}

static void append_site(const LtnStagePlan *stage, guint index, GString *text) {
  LtnSite site = g_array_index(stage->sites, LtnSite, index);
  const LtnOfferDevice *device = ltn_site_device(site);
  g_string_append_printf(text, "\n  %s %s", site.server->address->name,
                         stage->chunking.whole && index > 0 ? "stands by" : "runs it");
  if (device)
    g_string_append_printf(text, ", on %s%s", device->software ? "its CPU, with " : "",
                           device->renderer);
}

void ltn_placement_describe(const LtnPlacement *placement, guint index, GString *text) {
  const LtnStagePlan *stage = ltn_placement_stage(placement, index);
  g_autofree char *needs = ltn_needs_to_string(&stage->needs);
  g_autofree char *feedback = explain_feedback(placement, stage);
  append_nodes(placement, index, text);
  g_string_append_printf(text, "\n  it needs %s", needs);
  if (stage->server)
    g_string_append_printf(text, ", and names the server %s", stage->server);
  for (guint i = 0; i < stage->sites->len; i++)
    append_site(stage, i, text);
  g_string_append(text, stage->refusals->str);
  if (feedback)
    g_string_append_printf(text, "\n  %s", feedback);
  else if (!stage->chunking.whole)
    g_string_append(text, stage->chunking.has_state
                              ? "\n  each takes a chunk of frames when it is free, and folds it"
                              : "\n  no frame depends on another, so each takes the next when it "
                                "is free");
  g_string_append_c(text, '\n');
}
