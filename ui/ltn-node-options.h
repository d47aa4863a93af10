/* The keys that any node may have, for the selected one: bypass, precision, repeat and server. And
 * whether a sink is armed, which is no part of the flow. */
#pragma once

#include "ltn-document.h"
#include "ltn-player.h"

#include <adwaita.h>

#define LTN_TYPE_NODE_OPTIONS (ltn_node_options_get_type())
G_DECLARE_FINAL_TYPE(LtnNodeOptions, ltn_node_options, LTN, NODE_OPTIONS, AdwBin)

/* Call it once, before it is shown. It hides itself when it has nothing to offer. */
void ltn_node_options_bind(LtnNodeOptions *self, LtnDocument *document, LtnPlayer *player);
