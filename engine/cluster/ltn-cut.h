/* One stage of a closed flow as a closed flow of its own. A wire that is cut ends in a viewer in
 * the one stage and starts from a source of the same id in the other, and its frames lose nothing.
 */
#pragma once

#include "ltn-scene.h"

typedef struct {
  const LtnScene *whole;
  const int *stages; /* By vertex index. */
  /* From ltn_scene_chroma_variant(), since an earlier stage cannot see the outputs' formats. */
  LtnSize nearest;
} LtnCutting;

/* Whether the wire @link, on its way to @stage, is cut. */
gboolean ltn_cut_crosses(const LtnCutting *cutting, LtnLink link, int stage);

/* Adds a parcel with the id and the format of a cut wire, unless @parcels has it. Its @param
 * names the source whose last block, if that is only partly filled, leaves the wire so too. */
void ltn_cut_add(const LtnCutting *cutting, LtnLink link, GArray *parcels);

/* A reference to what the next stage is given for the @frame of such a parcel, when the sources
 * have the parcels @frames. */
LtnFrame *ltn_cut_pass(const LtnParcel *cut, LtnFrame *frame, const GArray *frames);

/* The LOAD request of @stage, from that of the whole flow. It leaves out what no sink needs. */
LtnRequest *ltn_cut_load(const LtnCutting *cutting, int stage, const LtnRequest *whole);
