/* Plays the document's watched node, and tells the document what went wrong with it. */
#pragma once

#include "ltn-document.h"
#include "ltn-player.h"

#include <adwaita.h>

#define LTN_TYPE_VIEWER (ltn_viewer_get_type())
G_DECLARE_FINAL_TYPE(LtnViewer, ltn_viewer, LTN, VIEWER, AdwBin)

/* Call it once, when the viewer is in its window, to which it adds the action group "viewer".
 * Nothing else may use @executor. */
void ltn_viewer_bind(LtnViewer *self, LtnDocument *document, LtnExecutor *executor);

/* The viewer owns it. */
LtnPlayer *ltn_viewer_player(LtnViewer *self);

/* The id of the source that sets the pace of the flow's result, or NULL if that is not known. */
const char *ltn_viewer_clock(LtnViewer *self);
