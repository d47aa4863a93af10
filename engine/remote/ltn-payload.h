/* A frame's samples as a payload: its planes one after another, with no padding, either as they are
 * or compressed without loss. */
#pragma once

#include "ltn-channel.h"
#include "ltn-frame.h"

/* Whether this build can compress. */
gboolean ltn_payload_have_zstd(void);

/* Sends @message with @frame as its payload. */
gboolean ltn_payload_send(LtnChannel *channel, JsonNode *message, const LtnFrame *frame,
                          gboolean compressed, GError **error);

/* Reads a payload of @size bytes into @frame, which is laid out as by ltn_frame_new(). *seconds is
 * how long the bytes took to arrive. */
gboolean ltn_payload_read(LtnChannel *channel, guint64 size, LtnFrame *frame, gboolean compressed,
                          double *seconds, GError **error);

/* Between frames of one format. */
void ltn_payload_copy(const LtnFrame *from, LtnFrame *to);
