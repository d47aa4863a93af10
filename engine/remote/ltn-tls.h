/* TLS in which the client knows the one certificate that it will take. Private to this folder. */
#pragma once

#include "ltn-address.h"
#include "ltn-channel.h"

/* The SHA-256 of its DER, in hexadecimal. */
char *ltn_tls_fingerprint(GTlsCertificate *certificate);

/* A new self-signed certificate and its key, as PEM. */
char *ltn_tls_new_identity(GError **error);

/* Connects, and checks the certificate before anything is sent. */
LtnChannel *ltn_tls_connect(const LtnAddress *address, GCancellable *cancellable, GError **error);

/* The handshake is left to the caller. */
LtnChannel *ltn_tls_accept(GSocketConnection *socket, GTlsCertificate *identity, GError **error);
