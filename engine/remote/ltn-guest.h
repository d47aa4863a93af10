/* The server's end of one connection. */
#pragma once

#include "ltn-host.h"

/* Gives the name of the user who has @token (which may be NULL), or NULL and an error. */
typedef char *(*LtnIdentifyFunc)(const char *token, gpointer data, GError **error);

/* Shakes hands, and serves one connection to its end. A client that leaves is no failure. Any other
 * cause has been sent to the client too. */
gboolean ltn_guest_serve(LtnHost *host, LtnChannel *channel, LtnIdentifyFunc identify,
                         gpointer data, GError **error);
