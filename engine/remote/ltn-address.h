/* Where a server is, and the servers that the user has saved by name. */
#pragma once

#include "ltn-error.h"

/* The name of this machine, where a child process draws. */
#define LTN_LOCAL "local"

typedef enum {
  LTN_ADDRESS_LOCAL,
  LTN_ADDRESS_TLS,   /* lateen://TOKEN@HOST:PORT/FINGERPRINT */
  LTN_ADDRESS_SSH,   /* ssh://[USER@]HOST[:PORT][/PROGRAM] */
  LTN_ADDRESS_SLURM, /* slurm://[PARTITION] */
} LtnAddressKind;

/* Immutable, so it may cross threads. Only @token is secret. */
typedef struct {
  LtnAddressKind kind;
  char *name;  /* For people: its saved name, or else @shown. */
  char *shown; /* The URL without token and fingerprint. */
  char *host;  /* Or the partition. */
  int port;    /* -1 if it has none. */
  char *user;
  char *program;
  char *token;
  char *fingerprint;
} LtnAddress;

/* From a URL, a saved name or LTN_LOCAL. Its errors never hold a token. */
LtnAddress *ltn_address_new(const char *text, GError **error);
LtnAddress *ltn_address_ref(const LtnAddress *address);
void ltn_address_unref(LtnAddress *address);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnAddress, ltn_address_unref)

/* The saved servers (LtnAddress), by name. */
GPtrArray *ltn_servers_list(GError **error);

/* Saves @url as @name, in place of what had that name. */
gboolean ltn_servers_add(const char *name, const char *url, GError **error);
gboolean ltn_servers_remove(const char *name, GError **error);
