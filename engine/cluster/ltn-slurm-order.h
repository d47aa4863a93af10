/* All that the tasks of one Slurm job are told, and the folder in which they meet:
 *
 *   order                    this
 *   chunk-N.piece            what task N made; in a batch, an empty file
 *   chunk-N.log, join.log    what the tasks said
 *   done                     takes the place of the order and the pieces once the outputs are whole
 */
#pragma once

#include "ltn-piece.h"
#include "ltn-slurm.h"

typedef struct {
  char *folder;
  char *output;        /* The first. Only the submitter knows it. */
  GVariant *work;      /* All that decides what the pieces hold. Paths are absolute. */
  GArray *pieces;      /* LtnPiece; empty in a batch. */
  guint chunks;        /* How many pieces, or items of the batch. */
  LtnClosure *closure; /* Of a loaded order, without paths. */
} LtnOrder;

/* These two give NULL if they add to @problems. */
LtnOrder *ltn_order_new(const LtnClosure *closure, const LtnSlurmOptions *options,
                        LtnProblems *problems);
LtnOrder *ltn_order_load(const char *folder, LtnProblems *problems);
void ltn_order_free(LtnOrder *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnOrder, ltn_order_free)

/* Makes the folder. An order that is there already stays, and with it the date of its pieces. */
gboolean ltn_order_save(const LtnOrder *order, GError **error);

/* The paths, as in LtnClosure, of an item of the batch, or for -1 those of the flow itself. */
GHashTable *ltn_order_paths(const LtnOrder *order, int item);
LtnRenderOptions ltn_order_options(const LtnOrder *order);

/* Has the items of a batch of @graph done again whose outputs have been deleted since. */
void ltn_order_forget_lost_items(const LtnOrder *order, const LtnGraph *graph);

/* Fails if a file of @paths is not as it was at the submit. */
gboolean ltn_order_check_inputs(const LtnOrder *order, GHashTable *paths, GError **error);

/* The path of a chunk's "piece" or "log", or for a @chunk of -1, the join's. */
char *ltn_order_file(const char *folder, int chunk, const char *extension);

gboolean ltn_order_is_done(const char *folder);

/* Leaves only the logs and the mark that it is done. */
gboolean ltn_order_finish(const char *folder, GError **error);
void ltn_order_remove(const char *folder);
