/* What the user can do to parameters that may have keyframes, each as one step of undo. The time is
 * that of the player's picture. */
#pragma once

#include "ltn-document.h"
#include "ltn-keys.h"
#include "ltn-player.h"

double ltn_player_seconds(LtnPlayer *player);

/* The frame at which a key at @time stands. */
gint64 ltn_player_frame_at(LtnPlayer *player, double time);

/* One parameter of one node, as it is now. */
typedef struct {
  LtnDocument *document;
  LtnPlayer *player;
  const char *node;
  const LtnParam *param;
} LtnKnob;

/* As ltn_command_set_param(). If the parameter has keys, it pauses, and sets the key at this time.
 * NULL resets the parameter, and removes all its keys. */
void ltn_knob_set(const LtnKnob *knob, JsonNode *value, gboolean dragging);

/* Removes the key at this time, or adds one with @value, which the parameter has now. */
void ltn_knob_toggle_key(const LtnKnob *knob, const LtnValue *value);

/* Of the stretch that this time is in. */
void ltn_knob_set_ease(const LtnKnob *knob, LtnEase ease);

/* Each adds the frames (gint64) at which there are keys. */
void ltn_add_curve_frames(LtnPlayer *player, const LtnCurve *curve, GArray *frames);
void ltn_add_key_frames(LtnPlayer *player, const LtnVertex *vertex, GArray *frames);

/* Pauses at the nearest of @frames that lies in that @direction, 1 or -1, if there is one. */
void ltn_go_to_key(LtnPlayer *player, const GArray *frames, int direction);

/* Moves the keys that @vertex has at one frame to another, in place of any that are there. */
void ltn_command_move_keys(LtnDocument *document, LtnPlayer *player, const LtnVertex *vertex,
                           gint64 from, gint64 to);
