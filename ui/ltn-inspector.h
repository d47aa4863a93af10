/* Shows the selected node's parameters and problems, or else the flow and how to work on it. */
#pragma once

#include "ltn-document.h"
#include "ltn-player.h"

#include <adwaita.h>

#define LTN_TYPE_INSPECTOR (ltn_inspector_get_type())
G_DECLARE_FINAL_TYPE(LtnInspector, ltn_inspector, LTN, INSPECTOR, AdwBin)

/* Call it once, before the inspector is shown. */
void ltn_inspector_bind(LtnInspector *self, LtnDocument *document, LtnPlayer *player);
