/* Joins partial results that were made elsewhere. */
#include "ltn-reduce.h"

#include "ltn-stages.h"
#include "ltn-stills.h"

typedef struct {
  const LtnClosure *closure;
  LtnExecutor *executor;
  const LtnRenderOptions *options;
  LtnProblems *problems;
  LtnFeed *feed;
  LtnStills *stills;
} Join;

void ltn_reduce_add_folds(const LtnClosure *closure, GArray *folds) {
  g_autoptr(GPtrArray) reduces = ltn_setup_find(closure, LTN_UNIT_REDUCE);
  g_autofree gboolean *needed = ltn_stages_needed(closure->graph);
  for (guint i = 0; i < reduces->len; i++) {
    const LtnVertex *reduce = reduces->pdata[i];
    if (needed[reduce->index])
      ltn_parcels_add(folds, reduce->node->id);
  }
}

static LtnReply *call(const Join *join, LtnRequest *request) {
  return ltn_executor_call(join->executor, request, join->options->media.cancellable,
                           join->problems);
}

static gboolean set_up(Join *join, GError **error) {
  const LtnRenderOptions *options = join->options;
  g_autoptr(GPtrArray) ends = ltn_setup_find(join->closure, LTN_UNIT_SINK);
  if (!ltn_render_check_paths(join->closure, error) ||
      !ltn_setup_check_wired(join->closure, ends, error) ||
      !(join->feed = ltn_feed_new(join->closure, ends, FALSE, &options->media, error)) ||
      !(join->stills = ltn_stills_new(join->closure, join->feed, ends, error)))
    return FALSE;
  LtnRequest *load = ltn_setup_load_request(join->closure, join->feed, options);
  g_autoptr(LtnReply) loaded = call(join, load);
  g_autoptr(LtnRequest) first = NULL;
  LtnStamp stamp;
  return loaded && ltn_stills_open(join->stills, options, loaded, &options->media, error) &&
         ltn_feed_next(join->feed, &first, &stamp, error);
}

/* The first request also brings the sources' frames, since an op may read a picture of its own. */
static gboolean merge_all(const Join *join, LtnPartialsFunc next, gpointer data, GError **error) {
  for (gboolean first = TRUE;; first = FALSE) {
    g_autoptr(LtnRequest) request =
        first ? ltn_feed_again(join->feed) : ltn_request_new(LTN_REQUEST_MERGE);
    request->kind = LTN_REQUEST_MERGE;
    if (!next(request->folds, data, error))
      return FALSE;
    if (request->folds->len == 0)
      return TRUE;
    g_autoptr(LtnReply) reply = call(join, g_steal_pointer(&request));
    if (!reply)
      return FALSE;
  }
}

gboolean ltn_reduce_join(const LtnClosure *closure, LtnExecutor *executor,
                         const LtnRenderOptions *options, LtnPartialsFunc next, gpointer data,
                         LtnProblems *problems) {
  GCancellable *cancellable = options->media.cancellable;
  Join join = {closure, executor, options, problems};
  g_autoptr(GError) error = NULL;
  gboolean whole = set_up(&join, &error) && merge_all(&join, next, data, &error) &&
                   ltn_stills_write(join.stills, executor, cancellable, problems) &&
                   ltn_check_cancelled(cancellable, &error) &&
                   ltn_stills_commit(join.stills, &error);
  ltn_problems_take(problems, &error);
  g_clear_pointer(&join.stills, ltn_stills_free);
  g_clear_pointer(&join.feed, ltn_feed_free);
  return whole;
}
