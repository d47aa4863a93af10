/* A ruler of frames with the playhead, the range that is played, and keyframes. Dragging scrubs,
 * and dragging a key of the selected node moves it. */
#pragma once

#include "ltn-document.h"
#include "ltn-player.h"

#include <gtk/gtk.h>

#define LTN_TYPE_TIMELINE (ltn_timeline_get_type())
G_DECLARE_FINAL_TYPE(LtnTimeline, ltn_timeline, LTN, TIMELINE, GtkWidget)

/* Call it once, before it is shown. Both must outlive its use. */
void ltn_timeline_bind(LtnTimeline *self, LtnDocument *document, LtnPlayer *player);

/* Shows where the player is now. */
void ltn_timeline_follow(LtnTimeline *self);

/* As for ltn_player_set_range(). */
void ltn_timeline_set_range(LtnTimeline *self, gint64 first, gint64 end);

/* How many frames it shows. Where they have no end, it grows to hold the playhead and the keys. */
gint64 ltn_timeline_span(LtnTimeline *self);

/* Among the keys of the selected node, or if it has none, of all. */
void ltn_timeline_go_to_key(LtnTimeline *self, int direction);
