/* Edits of keyframes. */
#include "ltn-keyframes.h"

#include "ltn-commands.h"

#include <math.h>

double ltn_player_seconds(LtnPlayer *player) {
  return ltn_stamp_seconds(&ltn_player_view(player)->stamp);
}

gint64 ltn_player_frame_at(LtnPlayer *player, double time) {
  LtnRatio rate = ltn_player_view(player)->rate;
  return llround(time * rate.num / rate.den);
}

static const LtnNode *find_node(const LtnKnob *knob) {
  return ltn_flow_find(ltn_document_flow(knob->document), knob->node);
}

/* It has no keys if the node is gone. */
static LtnCurve *read_curve(const LtnKnob *knob) {
  const LtnNode *node = find_node(knob);
  return node ? ltn_curve_of(node, knob->param) : ltn_curve_read(knob->param, NULL, NULL);
}

static LtnEdit *set_curve(const char *id, const LtnParam *param, const LtnCurve *curve) {
  return ltn_edit_set(id, "keys", param->name, ltn_curve_write(curve, param));
}

/* Takes @value, which may be NULL. */
static void replace_keys(const LtnKnob *knob, JsonNode *value) {
  LtnEdit *group = ltn_edit_group();
  ltn_edit_append(group, ltn_edit_set(knob->node, "keys", knob->param->name, NULL));
  ltn_edit_append(group, ltn_edit_set(knob->node, "params", knob->param->name, value));
  ltn_document_apply(knob->document, group, NULL);
}

void ltn_knob_set(const LtnKnob *knob, JsonNode *value, gboolean dragging) {
  const LtnNode *node = find_node(knob);
  g_autoptr(LtnCurve) curve = read_curve(knob);
  LtnValue checked = {0};
  if (!value && node && ltn_node_get(node, "keys", knob->param->name)) {
    replace_keys(knob, NULL);
  } else if (curve->len == 0 || !ltn_param_read(knob->param, value, &checked, NULL)) {
    ltn_command_set_param(knob->document, knob->node, knob->param, value, dragging);
  } else {
    g_autofree char *gesture =
        dragging ? g_strconcat(knob->node, ".", knob->param->name, NULL) : NULL;
    json_node_unref(value);
    ltn_player_pause_here(knob->player);
    ltn_curve_put(curve, ltn_player_seconds(knob->player), &checked);
    ltn_document_apply(knob->document, set_curve(knob->node, knob->param, curve), gesture);
  }
}

void ltn_knob_toggle_key(const LtnKnob *knob, const LtnValue *value) {
  g_autoptr(LtnCurve) curve = read_curve(knob);
  double time = ltn_player_seconds(knob->player);
  gboolean exact = FALSE;
  int index = ltn_curve_find(curve, time, &exact);
  ltn_player_pause_here(knob->player);
  if (exact)
    g_array_remove_index(curve, index);
  else
    ltn_curve_put(curve, time, value);
  if (curve->len == 0)
    replace_keys(knob, ltn_param_write(knob->param, value));
  else
    ltn_document_apply(knob->document, set_curve(knob->node, knob->param, curve), NULL);
}

void ltn_knob_set_ease(const LtnKnob *knob, LtnEase ease) {
  g_autoptr(LtnCurve) curve = read_curve(knob);
  if (curve->len == 0)
    return;
  ltn_curve_key(curve, ltn_curve_stretch(curve, ltn_player_seconds(knob->player)))->ease = ease;
  ltn_document_apply(knob->document, set_curve(knob->node, knob->param, curve), NULL);
}

static guint count_keyable(const LtnVertex *vertex) {
  const LtnUnit *unit = vertex->settings.unit;
  return unit && ltn_node_get(vertex->node, "keys", NULL) ? unit->params->len : 0;
}

void ltn_add_curve_frames(LtnPlayer *player, const LtnCurve *curve, GArray *frames) {
  for (guint k = 0; k < curve->len; k++)
    g_array_append_vals(frames,
                        &(gint64){ltn_player_frame_at(player, ltn_curve_key(curve, k)->time)}, 1);
}

void ltn_add_key_frames(LtnPlayer *player, const LtnVertex *vertex, GArray *frames) {
  for (guint i = 0; i < count_keyable(vertex); i++) {
    g_autoptr(LtnCurve) curve =
        ltn_curve_of(vertex->node, ltn_unit_param(vertex->settings.unit, i));
    ltn_add_curve_frames(player, curve, frames);
  }
}

void ltn_go_to_key(LtnPlayer *player, const GArray *frames, int direction) {
  gint64 here = ltn_player_view(player)->stamp.index, nearest = G_MAXINT64;
  for (guint i = 0; i < frames->len; i++) {
    gint64 ahead = (g_array_index(frames, gint64, i) - here) * direction;
    if (ahead > 0)
      nearest = MIN(nearest, ahead);
  }
  if (nearest == G_MAXINT64)
    return;
  ltn_player_set_playing(player, FALSE);
  ltn_player_seek(player, here + nearest * direction);
}

/* Tells whether there was a key to move. */
static gboolean move_key(LtnCurve *curve, LtnPlayer *player, gint64 from, gint64 to) {
  LtnRatio rate = ltn_player_view(player)->rate;
  double time = (double)to * rate.den / rate.num;
  for (guint k = 0; k < curve->len; k++) {
    LtnKey key = *ltn_curve_key(curve, k);
    gboolean exact = FALSE;
    if (ltn_player_frame_at(player, key.time) != from)
      continue;
    g_array_remove_index(curve, k);
    ltn_curve_put(curve, time, &key.value);
    ltn_curve_key(curve, ltn_curve_find(curve, time, &exact))->ease = key.ease;
    return TRUE;
  }
  return FALSE;
}

void ltn_command_move_keys(LtnDocument *document, LtnPlayer *player, const LtnVertex *vertex,
                           gint64 from, gint64 to) {
  LtnEdit *group = ltn_edit_group();
  for (guint i = 0; i < count_keyable(vertex); i++) {
    const LtnParam *param = ltn_unit_param(vertex->settings.unit, i);
    g_autoptr(LtnCurve) curve = ltn_curve_of(vertex->node, param);
    if (move_key(curve, player, from, to))
      ltn_edit_append(group, set_curve(vertex->node->id, param, curve));
  }
  ltn_document_apply(document, group, NULL);
}
