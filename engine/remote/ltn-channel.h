/* Messages over any stream: a JSON object with a "type", then a payload of bytes. docs/protocol.md
 * has the framing. Every call blocks. One thread may receive while any number send. */
#pragma once

#include "ltn-fields.h"

/* The cause of the error when either end has simply left. */
#define LTN_CHANNEL_CLOSED "the connection was closed"

typedef struct LtnChannel LtnChannel;

LtnChannel *ltn_channel_new(GIOStream *stream);
LtnChannel *ltn_channel_ref(LtnChannel *channel);
void ltn_channel_unref(LtnChannel *channel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnChannel, ltn_channel_unref)

GIOStream *ltn_channel_stream(const LtnChannel *channel);

/* Makes every call, under way or to come, fail with LTN_ERROR_IO and @cause, from any thread. */
void ltn_channel_break(LtnChannel *channel, const char *cause);

/* Cancelled once the channel is broken, which any failure to send or receive also does. */
GCancellable *ltn_channel_broken(const LtnChannel *channel);

/* Has @cancellable break it, in place of the one before. It may be NULL. */
void ltn_channel_follow(LtnChannel *channel, GCancellable *cancellable);

/* Breaks it with @cause in @seconds, unless this is called again. 0 is never. */
void ltn_channel_set_deadline(LtnChannel *channel, double seconds, const char *cause);

/* From now on it sends a pulse when idle, and breaks when a call has waited
 * LTN_MAX_NETWORK_SECONDS for any sign of the other end. */
void ltn_channel_keep_alive(LtnChannel *channel);

/* The first bytes in each direction. Expecting passes over @noise bytes, as of a login script. */
gboolean ltn_channel_greet(LtnChannel *channel, GError **error);
gboolean ltn_channel_expect_greeting(LtnChannel *channel, gsize noise, GError **error);

/* An object with that "type". */
JsonNode *ltn_message_new(const char *type);
/* The same, with the members of a struct. */
JsonNode *ltn_message_of(const char *type, const LtnField *fields, gconstpointer from);
gboolean ltn_message_is(JsonNode *message, const char *type);

/* @payload may be NULL. */
gboolean ltn_channel_send(LtnChannel *channel, JsonNode *message, GBytes *payload, GError **error);

/* The next message. With a NULL @payload it may have none; otherwise one of LTN_MAX_PAYLOAD_BYTES
 * at most. A message of the type "error" is given as that error, with its place and code. */
JsonNode *ltn_channel_receive(LtnChannel *channel, GBytes **payload, GError **error);

/* Sends an "error" message, if the channel still works. */
void ltn_channel_send_error(LtnChannel *channel, const GError *fault);

/* For large payloads, which are not copied. */

/* Keeps other threads' messages out until the unlock. It may be nested. */
void ltn_channel_lock(LtnChannel *channel);
void ltn_channel_unlock(LtnChannel *channel);
gboolean ltn_channel_send_parts(LtnChannel *channel, JsonNode *message, const GOutputVector *parts,
                                guint count, GError **error);

/* A message of @most bytes at most, whose payload of *size bytes the caller must then read. */
JsonNode *ltn_channel_receive_head(LtnChannel *channel, gsize most, guint64 *size, GError **error);
gboolean ltn_channel_read(LtnChannel *channel, gpointer buffer, gsize size, GError **error);
