/* A plan as `lateen plan` shows it. */
#include "ltn-steps.h"
#include "ltn-tiling.h"

static const char *const texel_names[] = {
    [LTN_TEXEL_BYTE] = "8-bit",
    [LTN_TEXEL_WORD] = "16-bit",
    [LTN_TEXEL_HALF] = "half float",
    [LTN_TEXEL_FLOAT] = "float",
};

static void append_name(GString *text, const LtnStep *step) {
  g_string_append(text, step->vertex->node->id);
  if (step->shader && ltn_shader_count_passes(step->shader) > 1)
    g_string_append_printf(text, "[%u/%u]", step->shader_pass + 1,
                           ltn_shader_count_passes(step->shader));
}

static void append_reads(GString *text, const LtnPlan *plan, const LtnPass *pass) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (guint s = 0; s < pass->steps->len; s++) {
    const LtnStep *step = ltn_pass_step(pass, s);
    if (step->kind == LTN_STEP_DECODE) {
      g_autofree char *format =
          ltn_format_to_string(&plan->scene->facts[step->vertex->index].format);
      g_string_append_printf(text, "  reads   frames of %s: %s\n", step->vertex->node->id, format);
    }
    for (guint i = 0; i < step->taps->len; i++) {
      const LtnTap *tap = ltn_step_tap(step, i);
      if (!tap->step || tap->step->pass == pass || !g_hash_table_add(seen, tap->step))
        continue;
      g_string_append_printf(text, "  reads   texture %u: ", tap->step->slots[tap->output]);
      append_name(text, tap->step);
      g_string_append(text,
                      tap->step->kind == LTN_STEP_RECALL ? ", from the frame before\n" : "\n");
    }
  }
}

static void append_speedups(GString *text, const LtnPass *pass) {
  guint fixed = 0;
  for (guint s = 0; s < pass->steps->len; s++) {
    const LtnStep *step = ltn_pass_step(pass, s);
    fixed += step->fixed;
    for (guint i = 0; i < step->taps->len; i++) {
      if (!ltn_step_tap(step, i)->on_grid)
        continue;
      g_string_append(text, "  shares  reads of ");
      append_name(text, ltn_step_tap(step, i)->step);
      g_string_append(text, ", which lie on a grid\n");
    }
  }
  if (fixed > 0)
    g_string_append_printf(text, "  fixes   the parameters of %u unit%s\n", fixed,
                           fixed == 1 ? "" : "s");
}

static void append_writes(GString *text, const LtnPlan *plan, const LtnPass *pass) {
  const LtnStep *root = ltn_pass_root(pass);
  if (root->output) {
    g_autofree char *format = ltn_format_to_string(&root->output->format);
    g_string_append_printf(text, "  writes  frames of %s: %s", root->vertex->node->id, format);
    LtnSize block = pass->block;
    if (block.width > 1)
      g_string_append_printf(text, ", %dx%d pixels to %s", block.width, block.height,
                             ltn_pass_is_dispatch(pass) ? "an invocation" : "a fragment");
    g_string_append_c(text, '\n');
    return;
  }
  for (guint i = 0; i < root->outputs; i++)
    g_string_append_printf(text, "  writes  texture %u: %s\n", root->slots[i],
                           texel_names[ltn_plan_slot(plan, root->slots[i])->texel]);
  if (root->cached)
    g_string_append(text, "  keeps   its result until what it reads changes\n");
  g_string_append_printf(text, "  ends    because %s\n", root->reason);
}

static void append_loops(GString *text, const LtnPass *pass) {
  if (pass->checks_only)
    g_string_append_printf(text, "  runs    every %.0f rounds, for \"until\"\n",
                           ltn_settings_number(&pass->loop->vertex->settings, "check"));
  for (const LtnLoop *loop = pass->loop; loop; loop = loop->parent) {
    const LtnVertex *end = loop->vertex;
    if (ltn_loop_is_reduce(loop))
      g_string_append_printf(text, "  runs    for each pair that %s combines\n", end->node->id);
    else
      g_string_append_printf(text, "  runs    in %s, %s%.0f times\n", end->node->id,
                             loop->steps->test ? "up to " : "",
                             ltn_settings_number(&end->settings, "count"));
  }
}

static void append_pass(GString *text, const LtnPlan *plan, guint index) {
  const LtnPass *pass = plan->passes->pdata[index];
  g_string_append_printf(text, "pass %u, %dx%d%s%s: ", index + 1, pass->size.width,
                         pass->size.height, ltn_pass_is_dispatch(pass) ? ", compute" : "",
                         pass->first_frame_only ? ", first frame only" : "");
  for (guint i = 0; i < pass->steps->len; i++) {
    g_string_append(text, i ? " + " : "");
    append_name(text, ltn_pass_step(pass, i));
  }
  g_string_append_c(text, '\n');
  append_loops(text, pass);
  append_reads(text, plan, pass);
  append_speedups(text, pass);
  append_writes(text, plan, pass);
}

static void append_idle_nodes(GString *text, const LtnPlan *plan) {
  const LtnGraph *graph = plan->scene->graph;
  g_autofree gboolean *used = g_new0(gboolean, graph->vertices->len);
  for (guint i = 0; i < plan->steps->len; i++) {
    const LtnStep *step = plan->steps->pdata[i];
    used[step->vertex->index] |= step->live;
  }
  for (guint i = 0; i < graph->vertices->len; i++)
    used[i] |= ltn_vertex_is(ltn_graph_vertex(graph, i), LTN_UNIT_REPEAT) ||
               ltn_vertex_is(ltn_graph_vertex(graph, i), LTN_UNIT_CARRY);
  for (guint i = 0; i < plan->outputs->len; i++) {
    const LtnPlanOutput *output = &g_array_index(plan->outputs, LtnPlanOutput, i);
    if (!output->same_as)
      continue;
    used[output->vertex->index] = used[output->same_as->index] = TRUE;
    g_string_append_printf(text, "no pass: %s takes the frames of %s as they are\n",
                           output->vertex->node->id, output->same_as->node->id);
  }
  guint count = 0;
  for (guint i = 0; i < graph->vertices->len; i++)
    if (!used[i])
      g_string_append_printf(text, "%s%s", count++ ? ", " : "dropped, since no output needs them: ",
                             ltn_graph_vertex(graph, i)->node->id);
  g_string_append(text, count ? "\n" : "");
}

char *ltn_plan_to_text(const LtnPlan *plan) {
  g_autofree char *tiles = plan->tiling ? ltn_tiling_to_text(plan->tiling) : NULL;
  GString *text = g_string_new(tiles);
  for (guint i = 0; i < plan->passes->len; i++)
    append_pass(text, plan, i);
  append_idle_nodes(text, plan);
  gsize bytes = 0;
  for (guint i = 0; i < plan->slots->len; i++)
    bytes += ltn_slot_bytes(ltn_plan_slot(plan, i));
  guint draws = ltn_plan_count_draws(plan), slots = plan->slots->len;
  char megabytes[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append_printf(text, "%u pass%s a %s, %u texture%s, %s MB\n", draws,
                         draws == 1 ? "" : "es", tiles ? "tile" : "frame", slots,
                         slots == 1 ? "" : "s",
                         g_ascii_formatd(megabytes, sizeof megabytes, "%.1f", (double)bytes / 1e6));
  return g_string_free(text, FALSE);
}
