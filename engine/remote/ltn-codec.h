/* Requests, replies and formats as JSON, without their frames. What is read is checked far enough
 * that its sizes and counts can be trusted. */
#pragma once

#include "ltn-executor.h"
#include "ltn-fields.h"

JsonNode *ltn_request_to_json(const LtnRequest *request);
LtnRequest *ltn_request_from_json(JsonNode *json, GError **error);

JsonNode *ltn_reply_to_json(const LtnReply *reply);
LtnReply *ltn_reply_from_json(JsonNode *json, GError **error);

/* Whether @reply has all that whoever sent @request will look for. */
gboolean ltn_reply_check(const LtnReply *reply, const LtnRequest *request, GError **error);

extern const LtnField ltn_format_fields[];

/* Whether a frame can have this format. */
gboolean ltn_format_check(const LtnFormat *format, GError **error);
