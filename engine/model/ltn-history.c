/* Two stacks of steps. A step is a queue of edits, applied from its head. */
#include "ltn-history.h"

struct LtnHistory {
  LtnFlow *flow;
  GPtrArray *undo;
  GPtrArray *redo;
  char *gesture;
  int saved_depth; /* The length of @undo at the last save, or -1 if no undo or redo leads there. */
};

static void free_step(gpointer step) {
  g_queue_free_full(step, (GDestroyNotify)ltn_edit_free);
}

LtnHistory *ltn_history_new(LtnFlow *flow) {
  LtnHistory *history = g_new0(LtnHistory, 1);
  history->flow = flow;
  history->undo = g_ptr_array_new_with_free_func(free_step);
  history->redo = g_ptr_array_new_with_free_func(free_step);
  return history;
}

void ltn_history_free(LtnHistory *history) {
  g_ptr_array_unref(history->undo);
  g_ptr_array_unref(history->redo);
  g_free(history->gesture);
  g_free(history);
}

gboolean ltn_history_apply(LtnHistory *history, LtnEdit *edit, const char *gesture,
                           GError **error) {
  LtnEdit *inverse = ltn_edit_apply(edit, history->flow, error);
  ltn_edit_free(edit);
  if (!inverse)
    return FALSE;
  if (history->saved_depth > (int)history->undo->len)
    history->saved_depth = -1;
  g_ptr_array_set_size(history->redo, 0);
  if (!gesture || g_strcmp0(gesture, history->gesture) != 0) {
    g_ptr_array_add(history->undo, g_queue_new());
    ltn_history_end_gesture(history);
    history->gesture = g_strdup(gesture);
  }
  g_queue_push_head(history->undo->pdata[history->undo->len - 1], inverse);
  return TRUE;
}

void ltn_history_end_gesture(LtnHistory *history) {
  g_clear_pointer(&history->gesture, g_free);
}

gboolean ltn_history_can_undo(const LtnHistory *history) {
  return history->undo->len > 0;
}

gboolean ltn_history_can_redo(const LtnHistory *history) {
  return history->redo->len > 0;
}

static void replay(LtnHistory *history, GPtrArray *from, GPtrArray *to) {
  if (from->len == 0)
    return;
  GQueue *step = from->pdata[from->len - 1], *inverses = g_queue_new();
  for (GList *link = step->head; link; link = link->next) {
    LtnEdit *inverse = ltn_edit_apply(link->data, history->flow, NULL);
    g_assert(inverse);
    g_queue_push_head(inverses, inverse);
  }
  g_ptr_array_remove_index(from, from->len - 1);
  g_ptr_array_add(to, inverses);
  ltn_history_end_gesture(history);
}

void ltn_history_undo(LtnHistory *history) {
  replay(history, history->undo, history->redo);
}

void ltn_history_redo(LtnHistory *history) {
  replay(history, history->redo, history->undo);
}

void ltn_history_mark_saved(LtnHistory *history) {
  history->saved_depth = (int)history->undo->len;
  ltn_history_end_gesture(history);
}

gboolean ltn_history_is_saved(const LtnHistory *history) {
  return history->saved_depth == (int)history->undo->len;
}
