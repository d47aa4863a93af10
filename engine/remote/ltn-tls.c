/* Certificates, and both ends of a TLS socket. */
#include "ltn-tls.h"

#include "ltn-limits.h"

#include <gio/gnetworking.h>

#if LTN_HAVE_TLS
#include <gnutls/crypto.h>
#include <gnutls/x509.h>
#endif

char *ltn_tls_fingerprint(GTlsCertificate *certificate) {
  g_autoptr(GByteArray) der = NULL;
  g_object_get(certificate, "certificate", &der, NULL);
  return g_compute_checksum_for_data(G_CHECKSUM_SHA256, der->data, der->len);
}

#if LTN_HAVE_TLS
/* It never expires, since it is trusted for its fingerprint alone. */
static int sign(gnutls_x509_crt_t certificate, gnutls_x509_privkey_t key) {
  guint8 serial[16] = {1};
  int status = gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA,
                                            GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0);
  status = status ?: gnutls_rnd(GNUTLS_RND_NONCE, serial + 1, sizeof serial - 1);
  status = status ?: gnutls_x509_crt_set_version(certificate, 3);
  status = status ?: gnutls_x509_crt_set_serial(certificate, serial, sizeof serial);
  status = status ?: gnutls_x509_crt_set_dn(certificate, "CN=Lateen", NULL);
  status = status ?: gnutls_x509_crt_set_activation_time(certificate, time(NULL));
  status = status ?: gnutls_x509_crt_set_expiration_time(certificate, (time_t)-1);
  status = status ?: gnutls_x509_crt_set_key(certificate, key);
  return status ?: gnutls_x509_crt_sign2(certificate, certificate, key, GNUTLS_DIG_SHA256, 0);
}

char *ltn_tls_new_identity(GError **error) {
  gnutls_x509_privkey_t key = NULL;
  gnutls_x509_crt_t certificate = NULL;
  gnutls_datum_t public = {0}, secret = {0};
  int status = gnutls_x509_privkey_init(&key);
  status = status ?: gnutls_x509_crt_init(&certificate);
  status = status ?: sign(certificate, key);
  status = status ?: gnutls_x509_crt_export2(certificate, GNUTLS_X509_FMT_PEM, &public);
  status = status
               ?: gnutls_x509_privkey_export2_pkcs8(key, GNUTLS_X509_FMT_PEM, NULL,
                                                    GNUTLS_PKCS_PLAIN, &secret);
  char *pem = NULL;
  if (status == 0)
    pem = g_strdup_printf("%.*s%.*s", (int)public.size, public.data, (int)secret.size, secret.data);
  else
    ltn_set_error(error, LTN_ERROR_IO, LTN_NOWHERE, "cannot make a certificate: %s",
                  gnutls_strerror(status));
  gnutls_free(public.data);
  gnutls_free(secret.data);
  gnutls_x509_crt_deinit(certificate);
  gnutls_x509_privkey_deinit(key);
  return pem;
}
#else
char *ltn_tls_new_identity(GError **error) {
  ltn_set_error(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                "listening needs a build with the option 'tls'; clients can use ssh:// instead");
  return NULL;
}
#endif

static gboolean check_backend(GError **error) {
  return g_tls_backend_supports_tls(g_tls_backend_get_default()) ||
         ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "GIO has no TLS here; install glib-networking, or use ssh://");
}

/* A short message after a frame must not wait for an acknowledgement. */
static void send_at_once(GSocketConnection *socket) {
  g_socket_set_option(g_socket_connection_get_socket(socket), IPPROTO_TCP, TCP_NODELAY, 1, NULL);
}

static gboolean is_pinned(GTlsConnection *connection, GTlsCertificate *certificate,
                          GTlsCertificateFlags faults, const char *fingerprint) {
  g_autofree char *given = ltn_tls_fingerprint(certificate);
  return g_str_equal(given, fingerprint);
}

static GSocketConnection *open_socket(const LtnAddress *address, GCancellable *cancellable,
                                      GError **error) {
  g_autoptr(GSocketClient) client = g_socket_client_new();
  g_autoptr(GSocketConnectable) place = g_network_address_new(address->host, address->port);
  g_autoptr(GError) fault = NULL;
  g_socket_client_set_timeout(client, LTN_MAX_HANDSHAKE_SECONDS);
  g_socket_client_set_enable_proxy(client, FALSE);
  GSocketConnection *socket = g_socket_client_connect(client, place, cancellable, &fault);
  if (socket)
    send_at_once(socket);
  else if (ltn_check_cancelled(cancellable, error))
    ltn_set_error(
        error, LTN_ERROR_IO, LTN_NOWHERE,
        "it cannot be reached (%s). Is `lateen serve` running there, with a --listen that "
        "this machine can reach?",
        fault->message);
  return socket;
}

static gboolean shake_hands(GTlsConnection *tls, const LtnAddress *address,
                            GCancellable *cancellable, GError **error) {
  g_autoptr(GError) fault = NULL;
  /* With no database, every certificate comes to the signal. */
  g_tls_connection_set_database(tls, NULL);
  g_signal_connect_data(tls, "accept-certificate", G_CALLBACK(is_pinned),
                        g_strdup(address->fingerprint), (GClosureNotify)(void (*)(void))g_free, 0);
  if (g_tls_connection_handshake(tls, cancellable, &fault)) {
    /* A resumed session does not come to the signal. */
    GTlsCertificate *certificate = g_tls_connection_get_peer_certificate(tls);
    if (certificate && is_pinned(tls, certificate, 0, address->fingerprint))
      return TRUE;
  }
  if (!fault || g_error_matches(fault, G_TLS_ERROR, G_TLS_ERROR_BAD_CERTIFICATE))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "its certificate is not the one in its address, so nothing was sent. If its "
                    "owner has set it up afresh, ask for the new address; otherwise something else "
                    "is answering in its place");
  return ltn_check_cancelled(cancellable, error) &&
         ltn_fail(error, LTN_ERROR_IO, LTN_NOWHERE, "it does not answer as a Lateen server (%s)",
                  fault->message);
}

LtnChannel *ltn_tls_connect(const LtnAddress *address, GCancellable *cancellable, GError **error) {
  g_autoptr(GSocketConnection) socket =
      check_backend(error) ? open_socket(address, cancellable, error) : NULL;
  g_autoptr(GIOStream) tls =
      socket ? g_tls_client_connection_new(G_IO_STREAM(socket), NULL, error) : NULL;
  if (!tls || !shake_hands(G_TLS_CONNECTION(tls), address, cancellable, error))
    return NULL;
  g_socket_set_timeout(g_socket_connection_get_socket(socket), 0);
  return ltn_channel_new(tls);
}

LtnChannel *ltn_tls_accept(GSocketConnection *socket, GTlsCertificate *identity, GError **error) {
  send_at_once(socket);
  g_autoptr(GIOStream) tls = g_tls_server_connection_new(G_IO_STREAM(socket), identity, error);
  if (!tls)
    return NULL;
  g_tls_connection_set_database(G_TLS_CONNECTION(tls), NULL);
  return ltn_channel_new(tls);
}
