/* A large still whose samples stand in its file as they do in memory, and are read only as they are
 * needed. It is read and not mapped, so that a file that shrinks gives an error and no signal. */
#pragma once

#include "ltn-source-private.h"

/* A deferred frame of the packed @format, if the source's context takes one and all that is left of
 * its named file is such samples, high bytes first. Otherwise NULL. */
LtnFrame *ltn_raster_defer(LtnSource *source, const LtnFormat *format);
