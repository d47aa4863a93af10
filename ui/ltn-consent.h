/* Keeps a flow from reaching beyond files until the user agrees. A reach is LTN_REACH_CAMERA for
 * all cameras, or else a source's URL or device. Agreement is kept for one flow file. */
#pragma once

#include "ltn-graph.h"

#define LTN_REACH_CAMERA "camera"

typedef struct LtnConsent LtnConsent;

/* It starts with what was remembered for the flow file @path, which may be NULL. */
LtnConsent *ltn_consent_new(const char *path);
void ltn_consent_free(LtnConsent *consent);

/* Looks at the flow after a change. If that was @by_user, a camera that they added and a URL that
 * they typed are agreed to. What comes inside a sub-flow, or is pasted with other nodes, is not. */
void ltn_consent_update(LtnConsent *consent, const LtnGraph *graph, gboolean by_user);

/* The reaches that await agreement, and those that have it. */
const GPtrArray *ltn_consent_pending(const LtnConsent *consent);
const GPtrArray *ltn_consent_agreed(const LtnConsent *consent);

/* It counts from the next update. */
void ltn_consent_agree(LtnConsent *consent, const char *reach);

/* Keeps what is agreed for whenever the flow file @path is opened. */
void ltn_consent_remember(const LtnConsent *consent, const char *path);

/* The flow with the test card for each node whose reach is pending, or NULL if none is. */
const LtnFlow *ltn_consent_harmless(const LtnConsent *consent);
