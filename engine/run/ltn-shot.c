/* Makes, copies and frees shots. */
#include "ltn-shot.h"

LtnShot *ltn_shot_new(LtnExcerpt *excerpt) {
  LtnShot shot = {ltn_excerpt_ref(excerpt),     ltn_parcels_new(), ltn_problems_new(),
                  .outputs = ltn_parcels_new(), .reduction = 1,    .problems = ltn_problems_new()};
  return g_memdup2(&shot, sizeof shot);
}

LtnShot *ltn_shot_copy(const LtnShot *shot) {
  LtnShot *copy = ltn_shot_new(shot->excerpt);
  ltn_parcels_append(copy->inputs, shot->inputs);
  ltn_problems_extend(copy->offline, shot->offline);
  for (guint i = 0; i < shot->outputs->len; i++) {
    const LtnParcel *output = ltn_parcels_at(shot->outputs, i);
    ltn_parcels_add(copy->outputs, output->node)->format = output->format;
  }
  copy->stamp = shot->stamp;
  copy->delta = shot->delta;
  copy->reduction = shot->reduction;
  copy->box = shot->box;
  copy->reset = shot->reset;
  return copy;
}

void ltn_shot_free(LtnShot *shot) {
  ltn_excerpt_unref(shot->excerpt);
  g_array_unref(shot->inputs);
  g_ptr_array_unref(shot->offline);
  g_array_unref(shot->outputs);
  g_ptr_array_unref(shot->problems);
  g_clear_pointer(&shot->reply, ltn_reply_free);
  g_clear_pointer(&shot->wires, g_array_unref);
  g_free(shot->renderer);
  g_free(shot);
}
