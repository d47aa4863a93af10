/* The partial results of one reduce node, as textures: whole subtrees of the binary tree over frame
 * indices. Two are combined only where that tree joins them, so the order of their coming does not
 * matter. They outlast plans. Errors have no place. */
#pragma once

#include "ltn-gl-textures.h"

typedef struct LtnGlFold LtnGlFold;

/* How the plan of the moment combines two: @run draws the passes of @loop. */
typedef struct {
  const LtnLoop *loop;
  LtnGlTextures *textures;
  gboolean (*run)(const LtnLoop *loop, gpointer data, GError **error);
  gpointer data;
} LtnGlCombiner;

LtnGlFold *ltn_gl_fold_new(const LtnWire *wire);
void ltn_gl_fold_free(LtnGlFold *fold);

/* Whether it can still take frames of @wire. */
gboolean ltn_gl_fold_suits(const LtnGlFold *fold, const LtnWire *wire);

/* The frames that it stands for. */
gint64 ltn_gl_fold_count(const LtnGlFold *fold);

/* Takes what was drawn into the loop's frame slot. */
gboolean ltn_gl_fold_add_frame(LtnGlFold *fold, const LtnGlCombiner *combiner, gint64 index,
                               GError **error);

/* Lends the combination of all to the loop's result slot, until the next call on the fold. */
gboolean ltn_gl_fold_show(LtnGlFold *fold, const LtnGlCombiner *combiner, GError **error);

/* These meet MERGE for one parcel, and GATHER. */
gboolean ltn_gl_fold_merge(LtnGlFold *fold, const LtnGlCombiner *combiner, const LtnParcel *partial,
                           GError **error);
gboolean ltn_gl_fold_gather(LtnGlFold *fold, const LtnGlCombiner *combiner, GArray *partials,
                            GError **error);
