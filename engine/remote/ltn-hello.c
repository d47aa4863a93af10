/* Versions and features. */
#include "ltn-hello.h"

#include "ltn-payload.h"

static const LtnField wish_fields[] = {
    LTN_FIELD(LtnWish, purpose, LABEL),
    LTN_FIELD(LtnWish, live, BOOL),
    LTN_FIELD(LtnWish, memory, INT64, 0, LTN_FIELD_HUGE),
    LTN_FIELD(LtnWish, device, LABEL),
    {0},
};

static const LtnField hello_fields[] = {
    LTN_FIELD(LtnHello, protocol, INT, 0, G_MAXINT),
    LTN_FIELD(LtnHello, oldest, INT, 0, G_MAXINT),
    LTN_FIELD(LtnHello, version, LABEL),
    LTN_FIELD(LtnHello, features, LABELS),
    LTN_FIELD(LtnHello, token, TEXT),
    LTN_FIELD(LtnHello, wish, STRUCT, .fields = wish_fields),
    {0},
};

void ltn_hello_clear(LtnHello *hello) {
  ltn_fields_clear(hello_fields, hello);
}

JsonNode *ltn_hello_new(const char *type, const char *token, const LtnWish *wish) {
  const char *features[] = {ltn_payload_have_zstd() ? "zstd" : NULL, NULL};
  LtnHello hello = {LTN_PROTOCOL,    LTN_PROTOCOL_OLDEST, (char *)LTN_VERSION,
                    (GStrv)features, (char *)token,       wish ? *wish : (LtnWish){0}};
  return ltn_message_of(type, hello_fields, &hello);
}

gboolean ltn_hello_read(LtnHello *hello, JsonNode *message, const char *type, GError **error) {
  if (!ltn_message_is(message, type))
    return ltn_protocol_fault(error, "a first message of the wrong type");
  if (!ltn_fields_read(hello_fields, message, hello, error))
    return FALSE;
  gboolean is_old = hello->protocol < LTN_PROTOCOL_OLDEST;
  if (!is_old && hello->oldest <= LTN_PROTOCOL)
    return TRUE;
  gboolean is_client = g_str_equal(type, "hello");
  const char *theirs = hello->version ?: "?";
  return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                  "the client (Lateen %s) and the server (Lateen %s) share no version of the "
                  "protocol; update the %s",
                  is_client ? theirs : LTN_VERSION, is_client ? LTN_VERSION : theirs,
                  is_old == is_client ? "client" : "server");
}

gboolean ltn_hello_has_zstd(const LtnHello *hello) {
  return ltn_payload_have_zstd() && hello->features &&
         g_strv_contains((const char *const *)hello->features, "zstd");
}
