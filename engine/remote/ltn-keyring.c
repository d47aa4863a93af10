/* One private file for each secret. */
#include "ltn-keyring.h"

#include "ltn-secret.h"
#include "ltn-tls.h"

#include <errno.h>
#include <sys/random.h>

#define SERVER "serve"
#define USERS "serve/users"

enum {
  TOKEN_BYTES = 20,
  DIGEST_BYTES = 32,
};

static char *new_token(GError **error) {
  guint8 bytes[TOKEN_BYTES];
  if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes) {
    ltn_set_error(error, LTN_ERROR_IO, LTN_NOWHERE, "cannot make a token: %s", g_strerror(errno));
    return NULL;
  }
  GString *token = g_string_new(NULL);
  for (guint i = 0; i < sizeof bytes; i++)
    g_string_append_printf(token, "%02x", bytes[i]);
  return g_string_free(token, FALSE);
}

static char *read_or_make(const char *where, const char *name, char *(*make)(GError **),
                          GError **error) {
  g_autofree char *folder = ltn_secret_folder(where);
  char *text = ltn_secret_read(folder, name, NULL);
  g_autofree char *made = text ? NULL : make(error);
  return made && ltn_secret_write(folder, name, made, FALSE, error)
             ? ltn_secret_read(folder, name, error)
             : text;
}

GTlsCertificate *ltn_keyring_identity(GError **error) {
  g_autofree char *pem = read_or_make(SERVER, "identity.pem", ltn_tls_new_identity, error);
  g_autofree char *path = ltn_secret_folder(SERVER "/identity.pem");
  GTlsCertificate *identity = pem ? g_tls_certificate_new_from_pem(pem, -1, error) : NULL;
  if (pem && !identity)
    ltn_error_locate(error, LTN_IN_FILE(path));
  return identity;
}

char *ltn_keyring_grant(const char *user, const char *place, GError **error) {
  g_autofree char *folder = ltn_secret_folder(SERVER);
  g_autofree char *last = place ? NULL : ltn_secret_read(folder, "place", NULL);
  if (!place && !last) {
    ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "no server has run under this account; start one, or give its --listen too");
    return NULL;
  }
  g_autoptr(GTlsCertificate) identity =
      ltn_check_name("user", user, error) ? ltn_keyring_identity(error) : NULL;
  g_autofree char *token = identity ? read_or_make(USERS, user, new_token, error) : NULL;
  if (!token || (place && !ltn_secret_write(folder, "place", place, TRUE, error)))
    return NULL;
  g_autofree char *fingerprint = ltn_tls_fingerprint(identity);
  return g_strdup_printf("lateen://%s@%s/%s", token, place ?: last, fingerprint);
}

gboolean ltn_keyring_revoke(const char *user, GError **error) {
  g_autofree char *folder = ltn_secret_folder(USERS);
  return ltn_secret_remove(folder, "user", user, error);
}

GPtrArray *ltn_keyring_users(GError **error) {
  g_autofree char *folder = ltn_secret_folder(USERS);
  return ltn_secret_list(folder, error);
}

static void digest(const char *text, guint8 bytes[DIGEST_BYTES]) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  g_checksum_update(checksum, (const guchar *)text, -1);
  g_checksum_get_digest(checksum, bytes, &(gsize){DIGEST_BYTES});
}

gboolean ltn_keyring_holds(const char *user, const char *token) {
  g_autofree char *folder = ltn_secret_folder(USERS);
  g_autofree char *own = ltn_secret_read(folder, user, NULL);
  if (!own || !*own)
    return FALSE;
  guint8 a[DIGEST_BYTES], b[DIGEST_BYTES], difference = 0;
  digest(own, a);
  digest(token, b);
  for (guint i = 0; i < DIGEST_BYTES; i++)
    difference |= a[i] ^ b[i];
  return difference == 0;
}

char *ltn_keyring_identify(const char *token) {
  g_autoptr(GPtrArray) users = ltn_keyring_users(NULL);
  const char *found = NULL;
  for (guint i = 0; users && i < users->len; i++)
    if (ltn_keyring_holds(users->pdata[i], token))
      found = users->pdata[i];
  return g_strdup(found);
}
