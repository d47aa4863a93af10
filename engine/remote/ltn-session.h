/* The serving end of a stream: an executor behind a courier. */
#pragma once

#include "ltn-courier.h"

/* Called on the caller's thread before each frame is handed on. */
typedef void (*LtnPaceFunc)(gpointer data);

/* Meets requests until the channel breaks or the protocol is broken, and gives the reason.
 * @executor may still be drawing then. @pace may be NULL. */
GError *ltn_session_run(LtnCourier *courier, LtnExecutor *executor, LtnPaceFunc pace,
                        gpointer data);
