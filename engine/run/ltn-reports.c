/* Gathers what the nodes inside a sub-flow report under the node that stands for it. */
#include "ltn-reports.h"

static void free_report(gpointer data) {
  LtnNodeReport *report = data;
  g_clear_pointer(&report->thumbnail, ltn_frame_unref);
  g_free(report);
}

GHashTable *ltn_reports_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_report);
}

static gboolean is_gone(gpointer id, gpointer report, gpointer flow) {
  return !ltn_flow_find(flow, id);
}

void ltn_reports_keep(GHashTable *reports, const LtnFlow *flow) {
  g_hash_table_foreach_remove(reports, is_gone, (gpointer)flow);
}

static LtnNodeReport *report_of(GHashTable *reports, const char *closed_id) {
  g_autofree char *id = g_strndup(closed_id, strcspn(closed_id, "/"));
  LtnNodeReport *report = g_hash_table_lookup(reports, id);
  if (!report) {
    report = g_memdup2(&(LtnNodeReport){.milliseconds = -1}, sizeof *report);
    g_hash_table_insert(reports, g_steal_pointer(&id), report);
  }
  return report;
}

static GHashTable *count_members(GHashTable *reports) {
  GHashTable *members = g_hash_table_new(NULL, NULL);
  GHashTableIter all;
  g_hash_table_iter_init(&all, reports);
  for (LtnNodeReport *report; g_hash_table_iter_next(&all, NULL, (gpointer *)&report);) {
    gpointer group = GUINT_TO_POINTER(report->group);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(members, group));
    g_hash_table_insert(members, group, GUINT_TO_POINTER(count + 1));
  }
  return members;
}

static void forget_cost(gpointer id, gpointer report, gpointer unused) {
  ((LtnNodeReport *)report)->milliseconds = -1;
  ((LtnNodeReport *)report)->group = 0;
}

static void ungroup_loner(gpointer id, gpointer data, gpointer members) {
  LtnNodeReport *report = data;
  if (GPOINTER_TO_UINT(g_hash_table_lookup(members, GUINT_TO_POINTER(report->group))) < 2)
    report->group = 0;
}

void ltn_reports_take_timings(GHashTable *reports, const GArray *timings) {
  g_hash_table_foreach(reports, forget_cost, NULL);
  for (guint i = 0; i < timings->len; i++) {
    const LtnParcel *timing = ltn_parcels_at(timings, i);
    LtnNodeReport *report = report_of(reports, timing->node);
    report->milliseconds = MAX(report->milliseconds, 0) + timing->seconds * 1000;
    report->group = MAX(report->group, timing->pass);
  }
  g_autoptr(GHashTable) members = count_members(reports);
  g_hash_table_foreach(reports, ungroup_loner, members);
}

void ltn_reports_take_sketches(GHashTable *reports, const GArray *sketches) {
  for (guint i = 0; i < sketches->len; i++) {
    const LtnParcel *sketch = ltn_parcels_at(sketches, i);
    LtnNodeReport *report = report_of(reports, sketch->node);
    g_clear_pointer(&report->thumbnail, ltn_frame_unref);
    report->thumbnail = sketch->frame ? ltn_frame_ref(sketch->frame) : NULL;
    report->size = sketch->wire.length ? (LtnSize){sketch->wire.length, 1} : sketch->wire.size;
  }
}
