/* Undo and redo for one flow, which must change in no other way. */
#pragma once

#include "ltn-edit.h"

typedef struct LtnHistory LtnHistory;

/* @flow must outlive it. It starts as saved. */
LtnHistory *ltn_history_new(LtnFlow *flow);
void ltn_history_free(LtnHistory *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnHistory, ltn_history_free)

/* Applies @edit, which it takes, as one step. Edits that follow each other with the same @gesture
 * (a drag, say) are one step together; NULL joins nothing. */
gboolean ltn_history_apply(LtnHistory *history, LtnEdit *edit, const char *gesture, GError **error);

/* Makes the next edit a new step, whatever its gesture. */
void ltn_history_end_gesture(LtnHistory *history);

gboolean ltn_history_can_undo(const LtnHistory *history);
gboolean ltn_history_can_redo(const LtnHistory *history);
void ltn_history_undo(LtnHistory *history);
void ltn_history_redo(LtnHistory *history);

void ltn_history_mark_saved(LtnHistory *history);
gboolean ltn_history_is_saved(const LtnHistory *history);
