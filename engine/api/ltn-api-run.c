/* Picks an executor as `lateen run` does, and renders. */
#include "ltn-api-run.h"

#include "ltn-camera.h"
#include "ltn-cluster-executor.h"
#include "ltn-gl-executor.h"
#include "ltn-likeness.h"

#include <signal.h>

struct LtnApiRun {
  LtnClosure *closure;
  LtnClosure *latest; /* The program's latest, or NULL. */
  LtnApiOptions wishes;
  LtnExchange *exchange;
  GCancellable *stop;
  GCancellable *given;
  gulong handler;
  GThread *thread;
};

void ltn_api_options_clear(LtnApiOptions *wishes) {
  g_clear_pointer(&wishes->device, g_free);
  g_clear_pointer(&wishes->servers, g_strfreev);
}

/* The threads that this one starts inherit the mask, so a closed pipe or a file size limit is an
 * error of the write, whatever the program does about these signals. */
static void block_write_signals(void) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static gboolean render(const LtnApiRun *run, LtnProblems *problems) {
  const LtnApiOptions *wishes = &run->wishes;
  const LtnGraph *graph = run->closure->graph;
  LtnRenderOptions options = {.has_range = wishes->first > 0 || wishes->end >= 0,
                              .first = wishes->first,
                              .end = wishes->end};
  ltn_exchange_attach(run->exchange, &options);
  LtnFleetOptions wanted = {(const char *const *)wishes->servers, wishes->device,
                            options.media.warn, options.media.warn_data, run->stop};
  g_autoptr(LtnFleet) fleet = NULL;
  if ((wishes->servers || ltn_fleet_is_called_for(graph)) &&
      !(fleet = ltn_fleet_new(&wanted, graph, problems)))
    return FALSE;
  LtnClusterOptions spread = {.preroll = -1, .live = ltn_has_camera(graph), .seat = -1};
  g_autoptr(LtnExecutor) executor =
      fleet ? ltn_cluster_executor_new(fleet, &spread) : ltn_gl_executor_new(wishes->device);
  g_auto(LtnRenderStats) stats = {0};
  return ltn_render(run->closure, executor, &options, &stats, problems);
}

static gpointer work(gpointer data) {
  LtnApiRun *run = data;
  block_write_signals();
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  GError *error = NULL;
  if (!render(run, problems) && !g_cancellable_set_error_if_cancelled(run->stop, &error))
    ltn_api_report(problems, &error);
  ltn_exchange_conclude(run->exchange, error);
  return NULL;
}

static void pass_on_cancel(GCancellable *given, GCancellable *stop) {
  g_cancellable_cancel(stop);
}

LtnApiRun *ltn_api_run_new(LtnClosure *closure, const LtnApiOptions *wishes, LtnAudience audience,
                           GCancellable *cancellable) {
  LtnApiRun *run = g_new0(LtnApiRun, 1);
  run->closure = closure;
  run->wishes = (LtnApiOptions){g_strdup(wishes->device), g_strdupv(wishes->servers), wishes->first,
                                wishes->end};
  run->stop = g_cancellable_new();
  run->exchange = ltn_exchange_new(audience, run->stop);
  if (g_set_object(&run->given, cancellable))
    run->handler = g_cancellable_connect(cancellable, G_CALLBACK(pass_on_cancel), run->stop, NULL);
  return run;
}

void ltn_api_run_free(LtnApiRun *run) {
  g_cancellable_disconnect(run->given, run->handler);
  g_clear_object(&run->given);
  g_cancellable_cancel(run->stop);
  g_thread_join(run->thread);
  ltn_exchange_free(run->exchange);
  g_object_unref(run->stop);
  ltn_api_options_clear(&run->wishes);
  g_clear_pointer(&run->latest, ltn_closure_free);
  ltn_closure_free(run->closure);
  g_free(run);
}

LtnExchange *ltn_api_run_exchange(const LtnApiRun *run) {
  return run->exchange;
}

void ltn_api_run_begin(LtnApiRun *run) {
  run->thread = g_thread_new("lateen-run", work, run);
}

gboolean ltn_api_run_update(LtnApiRun *run, LtnClosure *closure) {
  g_autoptr(LtnClosure) next = closure;
  const LtnClosure *last = run->latest ?: run->closure;
  if (!ltn_closures_alike(next, last))
    return FALSE;
  g_autoptr(GArray) values = ltn_parcels_new();
  ltn_closures_add_changes(next, last, values);
  ltn_exchange_change(run->exchange, values);
  g_clear_pointer(&run->latest, ltn_closure_free);
  run->latest = g_steal_pointer(&next);
  return TRUE;
}
