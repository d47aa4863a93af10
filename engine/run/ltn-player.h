/* Plays a flow at its own pace, in a loop, for an editor. All reading, closing and drawing happens
 * off the caller's thread, and no call waits for it. Only what feeds the watched node is run, so a
 * mistake elsewhere does not stop the picture; sinks are never written.
 *
 * It has two signals without arguments, emitted in the main context in which it was made:
 * "frame" when ltn_player_frame() is new (frames are dropped if that context lags), and "status"
 * when the problems, the notes, the clock or the renderer may have changed. */
#pragma once

#include "ltn-executor.h"
#include "ltn-flow.h"

#define LTN_TYPE_PLAYER (ltn_player_get_type())
G_DECLARE_FINAL_TYPE(LtnPlayer, ltn_player, LTN, PLAYER, GObject)

/* It keeps a reference to @executor, which nothing else may use. It starts playing. */
LtnPlayer *ltn_player_new(LtnExecutor *executor);

/* Shows the node @watched (a sink's or a viewer's input, otherwise its first output) of a copy of
 * @flow, or nothing if that is NULL. Call it after every edit: it works out the least that must be
 * done, so a moved node costs nothing and a changed parameter only sets a uniform. */
void ltn_player_show(LtnPlayer *player, const LtnFlow *flow, const char *watched);

void ltn_player_set_playing(LtnPlayer *player, gboolean playing);

/* Goes back to the first frame, and starts feedback afresh. */
void ltn_player_rewind(LtnPlayer *player);

/* The newest picture, as 8-bit RGBA, and its stamp (which may be NULL). It is NULL while nothing is
 * watched. After a problem it stays the last good one. The player owns it. */
LtnFrame *ltn_player_frame(LtnPlayer *player, LtnStamp *stamp);

/* What keeps the watched node from being shown: missing files, shaders that do not compile and so
 * on. The player owns these, and the strings below, until the next signal. */
const LtnProblems *ltn_player_problems(LtnPlayer *player);

/* What does not stop the picture, by node: cameras that are offline, and for which the test card is
 * shown until they are back. */
const LtnProblems *ltn_player_notes(LtnPlayer *player);

/* The id of the source that sets the pace, and the device's name. Each may be NULL. */
const char *ltn_player_clock(LtnPlayer *player);
const char *ltn_player_renderer(LtnPlayer *player);
