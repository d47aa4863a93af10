/* A render in pieces: ranges of frames that are drawn and encoded apart, on any machine, and then
 * joined into the outputs of the whole. A piece is one file, whatever the sinks are.
 *
 * Each function takes the closure and the options of the whole render. Only the join writes to the
 * sinks' paths: a piece heeds just their extensions, and whether they name sequences. */
#pragma once

#include "ltn-render.h"

typedef struct {
  gint64 first;
  gint64 end;     /* -1 for as far as the clock goes. */
  gint64 preroll; /* How many frames before @first are drawn only to warm feedback up. */
  double date[4]; /* The same in all the pieces of a render. */
} LtnPiece;

JsonNode *ltn_piece_to_json(const LtnPiece *piece);
gboolean ltn_piece_from_json(JsonNode *json, LtnPiece *piece, GError **error);

/* Refuses all that can be refused without drawing, and cuts the render into at most @most pieces
 * (LtnPiece), in order and dated now. Lengths are estimates, so the last piece goes on to the end,
 * and some may turn out to be empty. Cameras, pipes and live streams are refused. A flow that
 * depends on earlier frames needs a @preroll, or @most of 1. Gives NULL if it adds to @problems. */
GArray *ltn_piece_cut(const LtnClosure *closure, const LtnRenderOptions *options, guint most,
                      gint64 preroll, LtnProblems *problems);

/* Renders @piece into the file @path, which takes that name only when it is whole. It may be done
 * again, or twice at once. It writes only in the folder of @path. */
gboolean ltn_piece_render(const LtnClosure *closure, LtnExecutor *executor,
                          const LtnRenderOptions *options, const LtnPiece *piece, const char *path,
                          LtnRenderStats *stats, LtnProblems *problems);

/* Whether @path is a whole piece of this version, as far as its two ends show. */
gboolean ltn_piece_is_whole(const char *path);

/* Whether the join draws, as it does for stills, such as what follows a `reduce`. If not, it needs
 * no executor. It opens the sources, so ask after the cut. */
gboolean ltn_piece_join_draws(const LtnClosure *closure);

/* Writes the outputs, as ltn_render() would have, from the files @paths of all the pieces in order,
 * which it does not trust. Video is not encoded again, and takes its sound and metadata from the
 * clock here. */
gboolean ltn_piece_join(const LtnClosure *closure, LtnExecutor *executor,
                        const LtnRenderOptions *options, const GPtrArray *paths,
                        LtnRenderStats *stats, LtnProblems *problems);
