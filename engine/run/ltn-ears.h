/* The part of a feed that fills units' audio inputs. Private to the runner. */
#pragma once

#include "ltn-executor.h"
#include "ltn-graph.h"
#include "ltn-source.h"

typedef struct LtnEars LtnEars;

/* @sounds are vertices of ltn_builtin_sound(). @clock is as for ltn_listener_new(). */
LtnEars *ltn_ears_new(const GPtrArray *sounds, LtnSource *clock, GError **error);
void ltn_ears_free(LtnEars *ears);

/* Whether it was made for just such vertices. */
gboolean ltn_ears_serve(const LtnEars *ears, const GPtrArray *sounds);

/* Makes the frames of @time. */
gboolean ltn_ears_listen(LtnEars *ears, double time, GError **error);

/* A parcel for each vertex, with its format and its last frame. */
const GArray *ltn_ears_parcels(const LtnEars *ears);
