/* Drives one executor for previews, on a thread of its own. Each shot says all that its frame
 * needs, and the rig sends only what the executor lacks. Private to the runner. */
#pragma once

#include "ltn-shot.h"

typedef struct LtnRig LtnRig;

/* Is given each shot back, in order, on the rig's thread. Those that were waiting behind one that
 * failed come back with LTN_ERROR_CANCELLED. */
typedef void (*LtnShotFunc)(LtnShot *shot, gpointer data);

LtnRig *ltn_rig_new(LtnExecutor *executor, LtnShotFunc done, gpointer data);

/* It does not wait for the executor, and drops the shots that it holds. */
void ltn_rig_free(LtnRig *rig);

/* Takes @shot, and returns at once. */
void ltn_rig_draw(LtnRig *rig, LtnShot *shot);
