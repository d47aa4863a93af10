/* Listens for TLS connections, and gives each a thread. It lasts until the process ends. */
#pragma once

#include "ltn-host.h"

enum {
  LTN_DEFAULT_PORT = 7420,
};

/* The socket address for HOST:PORT, and in *shown what clients should call its host. */
GInetSocketAddress *ltn_server_resolve(const char *listen, char **shown, GError **error);

/* Accepts connections in the default main context, and gives the port, or 0. @log is told of those
 * that end badly, and never of a token. */
guint16 ltn_server_start(LtnHost *host, GInetSocketAddress *address, LtnWarnFunc log,
                         GError **error);
