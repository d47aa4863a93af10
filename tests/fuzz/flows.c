/* Flows and command lines, from their text to a plan. */
#include "targets.h"

#include "ltn-job.h"
#include "ltn-plan.h"

static void want_ends(const LtnScene *scene, GArray *wanted) {
  for (guint i = 0; i < scene->graph->vertices->len; i++) {
    const LtnVertex *vertex = ltn_graph_vertex(scene->graph, i);
    if (ltn_vertex_is(vertex, LTN_UNIT_SINK) || ltn_vertex_is(vertex, LTN_UNIT_VIEWER))
      ltn_parcels_add(wanted, vertex->node->id)->format = ltn_format_packed((LtnSize){0}, 4, 8);
  }
}

void plan_closed_flow(const char *text, const GArray *formats, const GArray *wanted) {
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(GArray) none = ltn_parcels_new(), ends = ltn_parcels_new();
  g_autoptr(LtnScene) scene = ltn_scene_new(text, formats ?: none, NULL, problems);
  g_assert_true(!scene == (problems->len > 0));
  if (!scene)
    return;
  want_ends(scene, ends);
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnPlan) plan = ltn_plan_new(scene, wanted ?: ends, &LTN_PLAN_OPTIONS_PORTABLE, &error);
  if (expect_outcome(plan != NULL, error))
    g_free(ltn_plan_to_text(plan));
}

static void plan_closure(const LtnClosure *closure, const LtnProblems *problems) {
  g_assert_true(!closure == (problems->len > 0));
  g_autofree char *text = closure ? ltn_flow_to_text(closure->flow) : NULL;
  if (text)
    plan_closed_flow(text, NULL, NULL);
}

static void expect_same_after_saving(const LtnFlow *flow) {
  g_autoptr(GError) error = NULL;
  g_autofree char *saved = ltn_flow_to_text(flow);
  g_autoptr(LtnFlow) loaded = ltn_flow_parse(saved, flow->path, &error);
  g_assert_no_error(error);
  g_autofree char *again = ltn_flow_to_text(loaded);
  g_assert_cmpstr(saved, ==, again);
}

/* One that holds its "files" is closed, as a server may be sent it. */
void fuzz_flow(const char *data, gsize size) {
  const char *text = files_set(data);
  if (strstr(text, "\"files\"")) {
    plan_closed_flow(text, NULL, NULL);
    return;
  }
  g_autoptr(GError) error = NULL;
  g_autoptr(LtnFlow) flow = ltn_flow_parse(text, "main.flow", &error);
  if (!expect_outcome(flow != NULL, error))
    return;
  expect_same_after_saving(flow);
  g_autoptr(LtnLibrary) library = ltn_library_new();
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnClosure) closure = ltn_closure_new(library, flow, problems);
  plan_closure(closure, problems);
}

/* The words after `lateen run`, one to a line. */
void fuzz_chain(const char *data, gsize size) {
  files_set(data);
  g_autofree char *lines = g_strdup_printf("run\n%.*s", (int)strcspn(data, "\f"), data);
  g_auto(GStrv) words = g_strsplit(lines, "\n", -1);
  g_auto(LtnJob) job = {0};
  g_autofree GOptionEntry *entries = ltn_job_options(&job);
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_help_enabled(context, FALSE);
  g_option_context_add_main_entries(context, entries, NULL);
  if (!g_option_context_parse_strv(context, &words, NULL))
    return;
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnClosure) closure = ltn_job_close(&job, (int)g_strv_length(words), words, problems);
  plan_closure(closure, problems);
}
