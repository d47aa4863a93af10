/* A server's certificate and its users' tokens, in the settings folder. They are read at each use,
 * so a grant or a revocation needs no restart. */
#pragma once

#include "ltn-error.h"

/* The user whose address `lateen serve` prints. */
#define LTN_OWNER "owner"

/* Made at the first call. */
GTlsCertificate *ltn_keyring_identity(GError **error);

/* The address for @user of a server at @place (HOST:PORT), which is remembered for calls that give
 * NULL. A new user gets a token. */
char *ltn_keyring_grant(const char *user, const char *place, GError **error);
gboolean ltn_keyring_revoke(const char *user, GError **error);

/* Their names. */
GPtrArray *ltn_keyring_users(GError **error);

/* The user who has @token, or NULL. The time that it takes tells nothing of any token. */
char *ltn_keyring_identify(const char *token);

/* Whether @user still has @token. */
gboolean ltn_keyring_holds(const char *user, const char *token);
