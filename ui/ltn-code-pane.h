/* Shows and edits the code of the shader node that was selected last. Each change is an edit of the
 * document, so it is played, undone and saved like any other. */
#pragma once

#include "ltn-document.h"

#include <adwaita.h>

#define LTN_TYPE_CODE_PANE (ltn_code_pane_get_type())
G_DECLARE_FINAL_TYPE(LtnCodePane, ltn_code_pane, LTN, CODE_PANE, AdwBin)

/* Call it once, before the pane is shown. */
void ltn_code_pane_bind(LtnCodePane *self, LtnDocument *document);

void ltn_code_pane_find(LtnCodePane *self);
