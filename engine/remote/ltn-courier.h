/* Carries requests and replies, with their frames, over one channel, and picks the cheapest way for
 * each frame. One thread may send while another receives. */
#pragma once

#include "ltn-channel.h"
#include "ltn-executor.h"
#include "ltn-share.h"

typedef struct {
  gboolean zstd;    /* Both ends have it. */
  gboolean shares;  /* The channel is a Unix socket, and frames cross it as shared memory. */
  LtnShare *share;  /* Where frames are put, to be shared on this channel or a later one. */
  gsize most_bytes; /* In the frames of one message, and in the inputs that are kept. 0 is any. */
} LtnCourierOptions;

typedef struct LtnCourier LtnCourier;

LtnCourier *ltn_courier_new(LtnChannel *channel, const LtnCourierOptions *options);
void ltn_courier_free(LtnCourier *courier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnCourier, ltn_courier_free)

LtnChannel *ltn_courier_channel(const LtnCourier *courier);

gboolean ltn_courier_send_request(LtnCourier *courier, const LtnRequest *request, GError **error);
gboolean ltn_courier_send_reply(LtnCourier *courier, const LtnReply *reply, GError **error);

/* Each reads the frames that follow @message, which was just received. */
LtnRequest *ltn_courier_take_request(LtnCourier *courier, JsonNode *message, GError **error);
LtnReply *ltn_courier_take_reply(LtnCourier *courier, JsonNode *message, GError **error);

/* The memory that the frames of @request take. */
gsize ltn_request_bytes(const LtnRequest *request);
