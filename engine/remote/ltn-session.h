/* The serving end of a stream: an executor behind a courier. */
#pragma once

#include "ltn-courier.h"

/* Called on the caller's thread before each frame is handed on. If it gives TRUE, it is called
 * again with @idle once every earlier request has been answered. */
typedef gboolean (*LtnPaceFunc)(gboolean idle, gpointer data);

/* Meets requests until the channel breaks or the protocol is broken, and gives the reason.
 * @executor may still be drawing then. @pace may be NULL. */
GError *ltn_session_run(LtnCourier *courier, LtnExecutor *executor, LtnPaceFunc pace,
                        gpointer data);
