/* The file that --stats writes. */
#pragma once

#include "ltn-batch.h"
#include "ltn-fleet.h"

/* It is written last, so this refuses first what would go wrong then. */
gboolean ltn_stats_check_path(const char *path, const LtnClosure *closure, GError **error);

/* @items are a batch's, or NULL. The path may be "-". */
gboolean ltn_stats_write(const char *path, const LtnRenderStats *stats, double seconds,
                         const GPtrArray *items, const LtnFleet *fleet, GError **error);
