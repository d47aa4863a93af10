/* What the remote executor and the server share about reaching a worker. Private to this folder. */
#pragma once

#include "ltn-courier.h"
#include "ltn-remote-executor.h"

typedef LtnConnection *(*LtnDialFunc)(gpointer data, GCancellable *cancellable, GError **error);

/* An executor on the child processes that @dial starts. Frames from the share of @carrying reach
 * them uncopied. */
LtnExecutor *ltn_remote_executor_new_dialed(LtnDialFunc dial, gpointer data,
                                            const LtnCourierOptions *carrying,
                                            double frame_timeout);

/* Starts a program whose standard input and output are the channel. It does not see Ctrl-C. */
LtnConnection *ltn_connection_spawn(GSubprocessLauncher *launcher, const char *const *argv,
                                    GError **error);

/* Waits a moment for its process to end, and gives how it did with the last of what it said. */
char *ltn_connection_last_words(LtnConnection *connection);
