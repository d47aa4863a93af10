/* Stages of random flows, and placement on offers of GPUs. */
#include "flows.h"
#include "ltn-placement.h"
#include "ltn-stages.h"

#define COPY "gl_FragColor = A + B;"

static LtnFlow *random_flow(GRand *random) {
  LtnFlow *flow = ltn_flow_new(NULL);
  add_node(flow, "a", "file-source", NULL, NULL);
  for (int name = 'b'; name <= 'l'; name++) {
    char id[] = {(char)name, 0}, first[] = {(char)g_rand_int_range(random, 'a', name), 0};
    char second[] = {(char)g_rand_int_range(random, 'a', name), 0};
    char later[] = {(char)g_rand_int_range(random, 'a', 'm'), 0};
    LtnNode *node = g_rand_int_range(random, 0, 5) ? add_shader(flow, id, "", COPY, first, second)
                                                   : add_node(flow, id, "delay", later, second);
    if (g_rand_boolean(random))
      set_key(node, "needs", "tags", g_rand_boolean(random) ? "[\"x\"]" : "[\"y\"]");
  }
  add_node(flow, "out", "file-sink", "l", NULL);
  return flow;
}

static void test_wires_lead_forward(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(8);
  guint most = 0;
  for (int round = 0; round < 100; round++) {
    g_autoptr(LtnFlow) flow = random_flow(random);
    g_autofree char *text = close_flow(flow);
    g_autoptr(GArray) formats = ltn_parcels_new();
    g_autoptr(LtnProblems) problems = ltn_problems_new();
    g_autoptr(LtnScene) scene = ltn_scene_new(text, formats, NULL, problems);
    guint count = 0;
    g_autofree int *stages = ltn_stages_find(scene->graph, &count, NULL);
    most = MAX(most, count);
    for (guint v = 0; v < scene->graph->vertices->len; v++) {
      const LtnVertex *vertex = ltn_graph_vertex(scene->graph, v);
      for (guint i = 0; i < ltn_vertex_count_inputs(vertex); i++)
        g_assert_cmpint(stages[vertex->inputs[i].vertex->index], <=, stages[v]);
    }
    g_autoptr(LtnRequest) whole = ltn_request_new(LTN_REQUEST_LOAD);
    for (int stage = 0; stage < (int)count; stage++) {
      g_autoptr(LtnRequest) load = ltn_cut_load(&(LtnCutting){scene, stages}, stage, whole);
      G_GNUC_UNUSED g_autoptr(LtnScene) part =
          ltn_scene_new(load->text, load->inputs, scene, problems);
      expect_no_problems(problems);
    }
  }
  g_assert_cmpuint(most, >, 4);
}

static void add_device(LtnOffer *offer, const char *renderer, gint64 gigabytes) {
  LtnOfferDevice device = {g_strdup(renderer),           NULL,  46,
                           g_str_equal(renderer, "cpu"), 16384, gigabytes << 30};
  g_array_append_val(offer->devices, device);
}

/* The renderers of each stage's sites, given one server with a CPU and one with two GPUs. */
static char *place(const char *first_needs, const char *second_needs) {
  g_autoptr(LtnAddress) address = ltn_address_new(LTN_LOCAL, NULL);
  g_autoptr(LtnOffer) cpu = ltn_offer_new();
  g_autoptr(LtnOffer) gpus = ltn_offer_new();
  add_device(cpu, "cpu", 64);
  add_device(gpus, "small", 2);
  add_device(gpus, "large", 8);
  LtnServer servers[] = {{address, TRUE, cpu}, {address, TRUE, gpus}};
  g_autoptr(GPtrArray) list = g_ptr_array_new();
  g_ptr_array_add(list, &servers[0]);
  g_ptr_array_add(list, &servers[1]);
  LtnFleet fleet = {.servers = list};

  g_autoptr(LtnFlow) flow = ltn_flow_new(NULL);
  set_key(add_shader(flow, "a", "", COPY, NULL, NULL), "needs", NULL, first_needs);
  set_key(add_shader(flow, "b", "", COPY, "a", NULL), "needs", NULL, second_needs);
  add_node(flow, "out", "file-sink", "b", NULL);
  g_autoptr(LtnRequest) load = ltn_request_new(LTN_REQUEST_LOAD);
  load->text = close_flow(flow);
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnPlacement) placement = ltn_placement_new(&fleet, load, -1, NULL, problems);
  GString *text = g_string_new(NULL);
  for (guint i = 0; placement && i < placement->stages->len; i++) {
    const GArray *sites = ltn_placement_stage(placement, i)->sites;
    for (guint s = 0; s < sites->len; s++)
      g_string_append_printf(text, "%s%s",
                             s   ? " "
                             : i ? " | "
                                 : "",
                             ltn_site_device(g_array_index(sites, LtnSite, s))->renderer);
  }
  return g_string_free(text, FALSE);
}

static void test_every_device_that_fits_is_used(void) {
  static const char *const cases[][3] = {
      {"{}", "{}", "small large cpu"},
      {"{}", "{\"gl\": \"4.3\", \"memory\": \"1G\"}", "small large cpu"},
      {"{}", "{\"gpu\": true}", "small large cpu | small large"},
      {"{\"memory\": \"9G\"}", "{\"gpu\": true, \"memory\": \"2049M\"}", "cpu | large"},
      {"{\"memory\": \"5G\"}", "{\"gpu\": true, \"memory\": \"5G\"}", "cpu | large"},
      {"{}", "{\"gpu\": true, \"memory\": \"9G\"}", ""},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *sites = place(cases[i][0], cases[i][1]);
    g_assert_cmpstr(sites, ==, cases[i][2]);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/placement/wires-lead-forward", test_wires_lead_forward);
  g_test_add_func("/placement/every-device-that-fits-is-used", test_every_device_that_fits_is_used);
  return g_test_run();
}
