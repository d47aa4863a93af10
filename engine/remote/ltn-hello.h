/* The two messages of the handshake. Private to this folder. */
#pragma once

#include "ltn-connection.h"

enum {
  /* The versions of the protocol that this release speaks. */
  LTN_PROTOCOL_OLDEST = 1,
  LTN_PROTOCOL = 1,
};

/* The client's "hello", or the server's "welcome", which has only the version and features. */
typedef struct {
  int protocol;
  int oldest;
  char *version;
  GStrv features;
  char *token;
  LtnWish wish;
} LtnHello;

void ltn_hello_clear(LtnHello *hello);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtnHello, ltn_hello_clear)

/* This release's. @token and @wish may be NULL. */
JsonNode *ltn_hello_new(const char *type, const char *token, const LtnWish *wish);

/* It refuses another type, and an end that shares no version with this one. */
gboolean ltn_hello_read(LtnHello *hello, JsonNode *message, const char *type, GError **error);

/* Whether both ends can compress. */
gboolean ltn_hello_has_zstd(const LtnHello *hello);
