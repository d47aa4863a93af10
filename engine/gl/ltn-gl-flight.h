/* The work of a request that the device has been given and may not have done. */
#pragma once

#include "ltn-gl-state.h"

enum {
  /* The most at once: one each going up, being drawn and coming down. */
  LTN_GL_FLIGHTS = 3,
};

typedef struct LtnGlFlight LtnGlFlight;

LtnGlFlight *ltn_gl_flight_new(void);

/* Notes that all that the device has been given since the last mark is the work of @vertex. */
void ltn_gl_flight_mark(LtnGlFlight *flight, const LtnVertex *vertex);

/* Whether landing it would not have to wait. */
gboolean ltn_gl_flight_has_arrived(const LtnGlFlight *flight);

/* Waits for each mark in turn, announcing its node, and frees the flight. The scene of the marks
 * must still be there. After a failure, its frames hold anything. */
gboolean ltn_gl_flight_land(LtnGlFlight *flight, const LtnGlState *state, GError **error);
