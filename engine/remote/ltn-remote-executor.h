/* The executor that draws in another process: a child, or a worker on a server.
 *
 * It connects at the first LOAD, on a thread of its own. A dropped link is tried again for a while,
 * and no request is lost or answered twice. If that fails, every request is answered with
 * LTN_ERROR_IO until the next LOAD, which connects anew. If the worker dies (LTN_ERROR_DEVICE) or
 * overruns its time (LTN_ERROR_LIMIT, at the node if that is known), the same holds: the next LOAD
 * starts a fresh one. Errors from a server end with its name and renderer. Letting go of it never
 * waits for a shader. */
#pragma once

#include "ltn-connection.h"
#include "ltn-executor.h"

/* It is copied, and zero is a good default for all of it. */
typedef struct {
  LtnWish wish; /* But for the purpose. A live executor starts feedback afresh after a drop. */
  double frame_timeout; /* Seconds, for a child. 0 is no limit. A server has its own. */
  gboolean background;  /* A child then runs at a lower priority. */
  gboolean no_retry;    /* Fail at the first drop, for a caller that has other servers. */
  /* Told, on any thread, of a place in line, and of a link that is being tried again. It must
   * not call the executor. */
  LtnWarnFunc tell;
  gpointer tell_data;
} LtnRemoteOptions;

/* Returns at once. A NULL @address is LTN_LOCAL. @options may be NULL. */
LtnExecutor *ltn_remote_executor_new(const LtnAddress *address, const LtnRemoteOptions *options);
