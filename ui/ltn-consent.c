/* Finds what each node would open, by closing it alone, as the player would. */
#include "ltn-consent.h"

#include "ltn-camera.h"
#include "ltn-closure.h"
#include "ltn-source.h"
#include "ltn-text.h"

#include <glib/gstdio.h>

struct LtnConsent {
  char *path;
  LtnLibrary *library;
  GPtrArray *agreed, *pending;
  GHashTable *reaches, *ids; /* Those of the flow at the last update. */
  LtnFlow *harmless;
};

/* What one update works with. */
typedef struct {
  LtnConsent *consent;
  const LtnGraph *graph;
  gboolean by_user;
  GHashTable *reaches;
  LtnFlow *bare; /* The flow without nodes, once it is needed. */
} Survey;

static GHashTable *new_set(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static gboolean holds(GPtrArray *strings, const char *string) {
  return g_ptr_array_find_with_equal_func(strings, string, g_str_equal, NULL);
}

static void add_once(GPtrArray *strings, const char *string) {
  if (!holds(strings, string))
    g_ptr_array_add(strings, g_strdup(string));
}

/* An empty file for each agreement needs no lock, and its name gives away no URL's password. */
static char *marker_for(const char *path, const char *reach) {
  g_autofree char *target = ltn_path_target(path);
  g_autofree char *both = g_strjoin("\n", target, reach, NULL);
  g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
  return g_build_filename(g_get_user_state_dir(), "lateen", "agreed", name, NULL);
}

static gboolean is_outside(const char *path) {
  GStatBuf info;
  return path && (ltn_media_is_stream(path) || (g_stat(path, &info) == 0 && S_ISCHR(info.st_mode)));
}

static void add_reach(GPtrArray *reaches, const LtnVertex *source, const char *path) {
  if (ltn_is_camera(&source->settings))
    add_once(reaches, LTN_REACH_CAMERA);
  else if (is_outside(path))
    add_once(reaches, path);
}

static const LtnFlow *with_only(Survey *survey, const LtnNode *node) {
  static const char *const kept[] = {"type", "source", "params"};
  if (!survey->bare) {
    survey->bare = ltn_flow_copy(survey->graph->flow);
    ltn_flow_set(survey->bare, "clock", NULL, NULL);
    ltn_flow_set(survey->bare, "expose", NULL, NULL);
  }
  while (survey->bare->nodes->len > 0)
    ltn_node_free(ltn_flow_steal(survey->bare, survey->bare->nodes->len - 1));
  LtnNode *copy = ltn_node_new(node->id, NULL);
  for (guint i = 0; i < G_N_ELEMENTS(kept); i++)
    ltn_node_set(copy, kept[i], NULL, ltn_json_copy(ltn_node_get(node, kept[i], NULL)));
  ltn_flow_insert(survey->bare, -1, copy);
  return survey->bare;
}

/* A node that does not close alone does not play either. */
static void add_inner_reaches(Survey *survey, const LtnNode *node, GPtrArray *reaches) {
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnClosure) closure =
      ltn_closure_new(survey->consent->library, with_only(survey, node), problems);
  for (guint i = 0; closure && i < closure->graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(closure->graph, i);
    if (ltn_vertex_is(vertex, LTN_UNIT_SOURCE))
      add_reach(reaches, vertex, ltn_closure_path(closure, vertex));
  }
}

static gboolean may_hold_sources(const LtnVertex *vertex) {
  const LtnUnit *unit = vertex->settings.unit;
  gboolean built_in = !ltn_node_get(vertex->node, "source", NULL) &&
                      !strpbrk(ltn_node_type(vertex->node) ?: "", "/:");
  if (!unit)
    return FALSE;
  /* A text can be the op of a reduce, which can name a flow. */
  gboolean may_reduce = unit->kind == LTN_UNIT_REDUCE || unit->kind == LTN_UNIT_FLOW;
  for (guint i = 0; unit->kind != LTN_UNIT_SINK && i < unit->params->len; i++) {
    LtnParamType type = ltn_unit_param(unit, i)->type;
    if (type == LTN_PARAM_PATH || (may_reduce && type == LTN_PARAM_TEXT))
      return TRUE;
  }
  return !built_in &&
         (unit->kind == LTN_UNIT_FLOW || ltn_unit_count_wired(unit) < unit->inputs->len);
}

static GPtrArray *find_reaches(Survey *survey, const LtnVertex *vertex) {
  GPtrArray *reaches = g_ptr_array_new_with_free_func(g_free);
  if (ltn_vertex_is(vertex, LTN_UNIT_SOURCE)) {
    const char *path = ltn_settings_text(&vertex->settings, "path");
    g_autofree char *resolved = ltn_flow_resolve(survey->graph->flow, path);
    add_reach(reaches, vertex, ltn_media_is_stream(path) ? path : resolved);
  } else if (may_hold_sources(vertex)) {
    add_inner_reaches(survey, vertex->node, reaches);
  }
  return reaches;
}

static gboolean has_value(const LtnNode *node, const char *text) {
  g_autoptr(GPtrArray) names = ltn_json_names(ltn_node_get(node, "params", NULL));
  for (guint i = 0; i < names->len; i++)
    if (g_strcmp0(ltn_json_string(ltn_node_get(node, "params", names->pdata[i])), text) == 0)
      return TRUE;
  return FALSE;
}

static gboolean is_users_own(const Survey *survey, const LtnVertex *vertex, const char *reach) {
  const LtnConsent *consent = survey->consent;
  if (!survey->by_user || g_hash_table_contains(consent->reaches, reach))
    return FALSE;
  if (g_str_equal(reach, LTN_REACH_CAMERA))
    return ltn_vertex_is(vertex, LTN_UNIT_SOURCE) &&
           survey->graph->vertices->len <= g_hash_table_size(consent->ids) + 1;
  return g_hash_table_contains(consent->ids, vertex->node->id) && has_value(vertex->node, reach);
}

static gboolean is_remembered(const LtnConsent *consent, const char *reach) {
  g_autofree char *marker = consent->path ? marker_for(consent->path, reach) : NULL;
  return marker && g_file_test(marker, G_FILE_TEST_EXISTS);
}

static void make_harmless(LtnConsent *consent, const LtnFlow *flow, const char *id) {
  static const char *const dropped[] = {"source", "params", "inputs", "keys", "repeat", "bypass"};
  if (!consent->harmless)
    consent->harmless = ltn_flow_copy(flow);
  LtnNode *node = ltn_flow_find(consent->harmless, id);
  ltn_node_set(node, "type", NULL, ltn_json_new_string("test-card"));
  for (guint i = 0; i < G_N_ELEMENTS(dropped); i++)
    ltn_node_set(node, dropped[i], NULL, NULL);
  ltn_flow_set(consent->harmless, "expose", NULL, NULL);
  if (g_strcmp0(ltn_json_string(ltn_flow_get(flow, "clock", NULL)), id) == 0)
    ltn_flow_set(consent->harmless, "clock", NULL, NULL);
}

static void judge(Survey *survey, const LtnVertex *vertex) {
  LtnConsent *consent = survey->consent;
  g_autoptr(GPtrArray) reaches = find_reaches(survey, vertex);
  for (guint i = 0; i < reaches->len; i++) {
    const char *reach = reaches->pdata[i];
    g_hash_table_add(survey->reaches, g_strdup(reach));
    if (holds(consent->agreed, reach) || is_users_own(survey, vertex, reach) ||
        is_remembered(consent, reach)) {
      add_once(consent->agreed, reach);
    } else {
      add_once(consent->pending, reach);
      make_harmless(consent, survey->graph->flow, vertex->node->id);
    }
  }
}

void ltn_consent_update(LtnConsent *consent, const LtnGraph *graph, gboolean by_user) {
  Survey survey = {consent, graph, by_user, new_set()};
  g_clear_pointer(&consent->harmless, ltn_flow_free);
  g_ptr_array_set_size(consent->pending, 0);
  for (guint i = 0; i < graph->vertices->len; i++)
    judge(&survey, ltn_graph_vertex(graph, i));
  g_clear_pointer(&survey.bare, ltn_flow_free);
  g_hash_table_unref(consent->reaches);
  consent->reaches = survey.reaches;
  g_hash_table_remove_all(consent->ids);
  for (guint i = 0; i < graph->vertices->len; i++)
    g_hash_table_add(consent->ids, g_strdup(ltn_graph_vertex(graph, i)->node->id));
}

LtnConsent *ltn_consent_new(const char *path) {
  LtnConsent *consent = g_new0(LtnConsent, 1);
  consent->path = g_strdup(path);
  consent->library = ltn_library_new();
  consent->agreed = g_ptr_array_new_with_free_func(g_free);
  consent->pending = g_ptr_array_new_with_free_func(g_free);
  consent->reaches = new_set();
  consent->ids = new_set();
  return consent;
}

void ltn_consent_free(LtnConsent *consent) {
  g_clear_pointer(&consent->harmless, ltn_flow_free);
  g_hash_table_unref(consent->ids);
  g_hash_table_unref(consent->reaches);
  g_ptr_array_unref(consent->pending);
  g_ptr_array_unref(consent->agreed);
  ltn_library_free(consent->library);
  g_free(consent->path);
  g_free(consent);
}

const GPtrArray *ltn_consent_pending(const LtnConsent *consent) {
  return consent->pending;
}

const GPtrArray *ltn_consent_agreed(const LtnConsent *consent) {
  return consent->agreed;
}

void ltn_consent_agree(LtnConsent *consent, const char *reach) {
  add_once(consent->agreed, reach);
}

/* If a marker cannot be written, the user is only asked again. */
void ltn_consent_remember(const LtnConsent *consent, const char *path) {
  for (guint i = 0; i < consent->agreed->len; i++) {
    g_autofree char *marker = marker_for(path, consent->agreed->pdata[i]);
    g_autofree char *folder = g_path_get_dirname(marker);
    g_mkdir_with_parents(folder, 0700);
    g_file_set_contents(marker, "", 0, NULL);
  }
}

const LtnFlow *ltn_consent_harmless(const LtnConsent *consent) {
  return consent->harmless;
}
