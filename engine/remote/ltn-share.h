/* Frames in memory that another process can map, which is used again. Any thread may call these. */
#pragma once

#include "ltn-allowance.h"
#include "ltn-frame.h"

typedef struct LtnShare LtnShare;

/* All that it holds counts against @allowance, which may be NULL. */
LtnShare *ltn_share_new(LtnAllowance *allowance);
LtnShare *ltn_share_ref(LtnShare *share);
/* Its frames may outlive it. */
void ltn_share_unref(LtnShare *share);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnShare, ltn_share_unref)

/* As ltn_frame_new(), but NULL where it is not worth it or too many are in use. */
LtnFrame *ltn_share_take(LtnShare *share, const LtnFormat *format);

/* A shared frame if it can be, and otherwise an ordinary one. */
LtnFrame *ltn_share_new_frame(LtnShare *share, const LtnFormat *format, GError **error);

/* The file behind a frame from ltn_share_take(), or -1 for any other frame. */
int ltn_share_fd(const LtnFrame *frame);

/* Maps such a file, which it does not keep. Once the frame is freed, @loan is pushed to @returns.
 */
LtnFrame *ltn_share_map(int fd, const LtnFormat *format, GAsyncQueue *returns, guint loan,
                        GError **error);
