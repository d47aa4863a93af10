/* Frames of one format whose memory is used again, since fresh pages cost more than reading them.
 */
#pragma once

#include "ltn-frame.h"

typedef struct LtnPool LtnPool;

LtnPool *ltn_pool_new(const LtnFormat *format);

/* Its frames may outlive it. */
void ltn_pool_unref(LtnPool *pool);

/* A frame with unset samples. Its planes follow one another with no padding at all, as in a file.
 */
LtnFrame *ltn_pool_take(LtnPool *pool, GError **error);
