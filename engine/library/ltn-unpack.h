/* Sources read files, so a flow's embedded media are written to the user's cache, under a name that
 * comes from their content. Private to the library. */
#pragma once

#include "ltn-embedded.h"

/* The path at which the embedded file or sequence @name is, or will be. */
char *ltn_unpack_path(const LtnEmbedded *embedded, const char *name);

/* Writes what is missing there. */
gboolean ltn_unpack(const LtnEmbedded *embedded, const char *name, GError **error);
