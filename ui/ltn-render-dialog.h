/* Renders a document's flow into its sinks' files: here, on a server, or as a server's job. It
 * emits "submitted" once a server has taken a job, and then closes. */
#pragma once

#include "ltn-document.h"

#include <adwaita.h>

#define LTN_TYPE_RENDER_DIALOG (ltn_render_dialog_get_type())
G_DECLARE_FINAL_TYPE(LtnRenderDialog, ltn_render_dialog, LTN, RENDER_DIALOG, AdwWindow)

/* @server, a saved name or LTN_LOCAL, is where it offers to render. */
GtkWindow *ltn_render_dialog_new(GtkWindow *parent, LtnDocument *document, const char *server);
