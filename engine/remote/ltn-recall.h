/* What a client must remember to bring a fresh worker to where the last one was. For a flow with no
 * state that is its text, values and current inputs. Otherwise it is also every request since
 * feedback last started, as long as they fit in LTN_MAX_BYTES_AHEAD. */
#pragma once

#include "ltn-executor.h"

typedef struct LtnRecall LtnRecall;

/* If @forgiving, feedback is not worth rebuilding, and starts afresh. */
LtnRecall *ltn_recall_new(gboolean forgiving);
void ltn_recall_free(LtnRecall *recall);

/* Takes @request, which was answered by @reply. */
void ltn_recall_note(LtnRecall *recall, LtnRequest *request, const LtnReply *reply);

/* The requests (LtnRequest) to send again, whose replies are of no use; or NULL if the state is
 * lost. The inputs that the next SUBMIT must bring, before its own, are added to @inputs. */
GPtrArray *ltn_recall_replay(const LtnRecall *recall, GArray *inputs);
