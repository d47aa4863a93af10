/* Runs a flow to its end, into its sinks. Reading, drawing and writing go on at once, on three
 * threads, with a few frames between them. A flow with a camera at either end runs in real time
 * instead, and leaves out the frames that it is too slow for. */
#pragma once

#include "ltn-closure.h"
#include "ltn-executor.h"
#include "ltn-source.h"
#include "ltn-spool.h"

/* Called on the caller's thread after each frame. @total is an estimate, or -1. */
typedef void (*LtnProgressFunc)(gint64 done, gint64 total, gpointer data);

typedef struct {
  /* With @has_range, only the frames from @first and before @end, which may be -1 for all. */
  gboolean has_range;
  gint64 first;
  gint64 end;
  gint64 preroll; /* So many frames before @first are drawn too, but neither written nor folded. */
  /* If set, stills (ltn-stills.h) are left to ltn_reduce_join(), and partial results are added
   * here. */
  GArray *partials;
  /* For ltn-piece.h. If set, the frames from @first and before @end, of which there may be none,
   * are packed into this, and the sinks' paths are not touched. */
  LtnSpool *spool;
  const double *date; /* As in a LOAD request; NULL for now. */
  gboolean no_fuse;
  LtnBackend backend;
  /* The program ends after this, so cameras are left for the system to close: GStreamer's PipeWire
   * plugin is not safe from races while a stream is taken down. */
  gboolean is_last;
  /* In a batch, the paths before names were put into them, which alone can make a sequence. */
  GHashTable *patterns;
  LtnMediaContext media;
  LtnProgressFunc progress; /* May be NULL. */
  gpointer progress_data;
} LtnRenderOptions;

typedef struct {
  gint64 frames;
  guint passes;
  char *backend;
  char *renderer;
  gboolean left_running; /* Cameras were, so the program must not run its exit handlers. */
  guint hardware;        /* LtnHardware */
} LtnRenderStats;

void ltn_render_stats_clear(LtnRenderStats *stats);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtnRenderStats, ltn_render_stats_clear)

/* Refuses sinks that have no path, or would replace each other or an input. A render starts so. */
gboolean ltn_render_check_paths(const LtnClosure *closure, GError **error);

/* Blocks until every output is whole, or adds to @problems and leaves none. Cancelling a live run
 * finishes it. After any other cancel @executor may still be drawing, and is of no further use. */
gboolean ltn_render(const LtnClosure *closure, LtnExecutor *executor,
                    const LtnRenderOptions *options, LtnRenderStats *stats, LtnProblems *problems);
