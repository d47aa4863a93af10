/* The fields that cross a connection. Their names are the protocol's, and are kept for ever. */
#include "ltn-codec.h"

#include "ltn-channel.h"
#include "ltn-flow.h"
#include "ltn-limits.h"

static const LtnField size_fields[] = {
    LTN_FIELD(LtnSize, width, INT, 0, G_MAXINT),
    LTN_FIELD(LtnSize, height, INT, 0, G_MAXINT),
    {0},
};

static const LtnField ratio_fields[] = {
    LTN_FIELD(LtnRatio, num, INT, 0, G_MAXINT),
    LTN_FIELD(LtnRatio, den, INT, 0, G_MAXINT),
    {0},
};

static const LtnField file_fields[] = {
    LTN_FIELD(LtnFileFacts, total, INT64, 0, LTN_FIELD_HUGE),
    LTN_FIELD(LtnFileFacts, overlap, INT, 0, LTN_MAX_LENGTH),
    LTN_FIELD(LtnFileFacts, scalar, BOOL),
    LTN_FIELD(LtnFileFacts, across, BOOL),
    LTN_FIELD(LtnFileFacts, sample_rate, INT, 0, LTN_MAX_SAMPLE_RATE),
    LTN_FIELD(LtnFileFacts, sample_bits, INT, 0, 32),
    LTN_FIELD(LtnFileFacts, speakers, INT, 0, G_MAXINT),
    {0},
};

const LtnField ltn_format_fields[] = {
    LTN_FIELD(LtnFormat, size, STRUCT, .fields = size_fields),
    LTN_FIELD(LtnFormat, yuv, BOOL),
    LTN_FIELD(LtnFormat, channels, INT, 0, 4),
    LTN_FIELD(LtnFormat, depth, INT, 0, 32),
    LTN_FIELD(LtnFormat, array, BOOL),
    LTN_FIELD(LtnFormat, dtype, CHARS, 0, sizeof(((LtnFormat *)NULL)->dtype)),
    LTN_FIELD(LtnFormat, number, INT, 0, LTN_NUMBER_UINT),
    LTN_FIELD(LtnFormat, length, INT, 0, LTN_MAX_PIXELS),
    LTN_FIELD(LtnFormat, filled, INT, 0, LTN_MAX_PIXELS),
    LTN_FIELD(LtnFormat, file, STRUCT, .fields = file_fields),
    LTN_FIELD(LtnFormat, meant_alpha, BOOL),
    LTN_FIELD(LtnFormat, shift_x, INT, 0, 2),
    LTN_FIELD(LtnFormat, shift_y, INT, 0, 2),
    LTN_FIELD(LtnFormat, siting_x, INT, 0, LTN_SITING_LAST),
    LTN_FIELD(LtnFormat, siting_y, INT, 0, LTN_SITING_LAST),
    LTN_FIELD(LtnFormat, matrix, INT, 0, G_MAXUINT8),
    LTN_FIELD(LtnFormat, full_range, BOOL),
    LTN_FIELD(LtnFormat, primaries, INT, 0, G_MAXUINT8),
    LTN_FIELD(LtnFormat, transfer, INT, 0, G_MAXUINT8),
    LTN_FIELD(LtnFormat, aspect, STRUCT, .fields = ratio_fields),
    {0},
};

static const LtnField wire_fields[] = {
    LTN_FIELD(LtnWire, size, STRUCT, .fields = size_fields),
    LTN_FIELD(LtnWire, channels, INT, 0, 4),
    LTN_FIELD(LtnWire, direct, BOOL),
    LTN_FIELD(LtnWire, origin, STRUCT, .fields = ltn_format_fields),
    LTN_FIELD(LtnWire, number, INT, 0, LTN_NUMBER_UINT),
    LTN_FIELD(LtnWire, length, INT, 0, LTN_MAX_PIXELS),
    {0},
};

static const LtnField parcel_fields[] = {
    LTN_FIELD(LtnParcel, node, TEXT),
    LTN_FIELD(LtnParcel, format, STRUCT, .fields = ltn_format_fields),
    LTN_FIELD(LtnParcel, still, BOOL),
    LTN_FIELD(LtnParcel, wire, STRUCT, .fields = wire_fields),
    LTN_FIELD(LtnParcel, seconds, DOUBLE),
    LTN_FIELD(LtnParcel, pass, INT, 0, G_MAXINT),
    LTN_FIELD(LtnParcel, param, TEXT),
    LTN_FIELD(LtnParcel, value, TEXT),
    LTN_FIELD(LtnParcel, first, INT64, 0, LTN_FIELD_HUGE),
    LTN_FIELD(LtnParcel, count, INT64, 0, LTN_FIELD_HUGE),
    {0},
};

#define PARCELS(Struct, member) LTN_FIELD(Struct, member, LIST, 0, 4 * LTN_MAX_NODES, parcel_fields)

static const LtnField request_fields[] = {
    LTN_FIELD(LtnRequest, text, TEXT),
    LTN_FIELD(LtnRequest, no_fuse, BOOL),
    LTN_FIELD(LtnRequest, backend, INT, 0, LTN_BACKEND_COMPUTE),
    LTN_FIELD(LtnRequest, interactive, BOOL),
    LTN_FIELD(LtnRequest, one_frame, BOOL),
    LTN_FIELD(LtnRequest, date, DOUBLES, 0, 4),
    LTN_FIELD(LtnRequest, node, TEXT),
    LTN_FIELD(LtnRequest, param, TEXT),
    LTN_FIELD(LtnRequest, index, INT64, -1, LTN_FIELD_HUGE),
    LTN_FIELD(LtnRequest, time, DOUBLE),
    LTN_FIELD(LtnRequest, delta, DOUBLE),
    LTN_FIELD(LtnRequest, measure, BOOL),
    LTN_FIELD(LtnRequest, fold_mode, INT, 0, LTN_FOLD_NOTHING),
    PARCELS(LtnRequest, inputs),
    PARCELS(LtnRequest, outputs),
    PARCELS(LtnRequest, values),
    PARCELS(LtnRequest, folds),
    {0},
};

static const LtnField reply_fields[] = {
    LTN_FIELD(LtnReply, renderer, LABEL),
    LTN_FIELD(LtnReply, backend, LABEL),
    LTN_FIELD(LtnReply, plan, LABEL),
    LTN_FIELD(LtnReply, passes, INT, 0, G_MAXINT),
    PARCELS(LtnReply, wires),
    PARCELS(LtnReply, outputs),
    PARCELS(LtnReply, timings),
    LTN_FIELD(LtnReply, problems, PROBLEMS),
    {0},
};

static const char *const kinds[] = {
    [LTN_REQUEST_LOAD] = "load",       [LTN_REQUEST_SET] = "set",
    [LTN_REQUEST_PREPARE] = "prepare", [LTN_REQUEST_SUBMIT] = "submit",
    [LTN_REQUEST_RESET] = "reset",     [LTN_REQUEST_FINISH] = "finish",
    [LTN_REQUEST_GATHER] = "gather",   [LTN_REQUEST_MERGE] = "merge",
};

static JsonNode *write_message(const char *type, LtnRequestKind kind, const LtnField *fields,
                               gconstpointer from) {
  JsonNode *json = ltn_message_new(type);
  json_object_set_string_member(json_node_get_object(json), "kind", kinds[kind]);
  ltn_fields_write(fields, from, json);
  return json;
}

static gboolean read_message(JsonNode *json, LtnRequestKind *kind, const LtnField *fields,
                             gpointer to, GError **error) {
  for (*kind = 0; *kind < G_N_ELEMENTS(kinds); (*kind)++)
    if (g_strcmp0(ltn_json_string(ltn_json_member(json, "kind")), kinds[*kind]) == 0)
      return ltn_fields_read(fields, json, to, error);
  return ltn_protocol_fault(error, "an unknown \"kind\"");
}

gboolean ltn_format_check(const LtnFormat *format, GError **error) {
  gboolean words = format->depth >= 8 && format->depth <= 16;
  if (format->yuv ? !words || format->channels < 3 || format->array
                  : (!words && format->depth != 32) || format->channels == 0)
    return ltn_protocol_fault(error, "a format that no frame can have");
  if (format->length > (gint64)format->size.width * format->size.height)
    return ltn_protocol_fault(error, "an array that is longer than its frame");
  return ltn_size_check(format->size.width, format->size.height, error);
}

/* An output's size may be left to the wire. */
static gboolean check_formats(const GArray *parcels, gboolean are_outputs, GError **error) {
  for (guint i = 0; i < parcels->len; i++) {
    LtnFormat format = ltn_parcels_at(parcels, i)->format;
    if (are_outputs && format.size.width == 0 && format.size.height == 0)
      format.size = (LtnSize){1, 1}, format.length = 0;
    if (!ltn_format_check(&format, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean have_nodes(const GArray *parcels, gboolean with_values) {
  for (guint i = 0; i < parcels->len; i++) {
    const LtnParcel *parcel = ltn_parcels_at(parcels, i);
    if (!parcel->node || (with_values && (!parcel->param || !parcel->value)))
      return FALSE;
  }
  return TRUE;
}

static gboolean check_request(const LtnRequest *request, GError **error) {
  gboolean loads = request->kind == LTN_REQUEST_LOAD, sets = request->kind == LTN_REQUEST_SET;
  if (((loads || sets) && !request->text) || (sets && (!request->node || !request->param)) ||
      !have_nodes(request->inputs, FALSE) || !have_nodes(request->outputs, FALSE) ||
      !have_nodes(request->folds, FALSE) || !have_nodes(request->values, TRUE))
    return ltn_protocol_fault(error, "a request that is not whole");
  return (!loads || check_formats(request->inputs, FALSE, error)) &&
         check_formats(request->outputs, TRUE, error);
}

JsonNode *ltn_request_to_json(const LtnRequest *request) {
  return write_message("request", request->kind, request_fields, request);
}

LtnRequest *ltn_request_from_json(JsonNode *json, GError **error) {
  g_autoptr(LtnRequest) request = ltn_request_new(LTN_REQUEST_LOAD);
  return read_message(json, &request->kind, request_fields, request, error) &&
                 check_request(request, error)
             ? g_steal_pointer(&request)
             : NULL;
}

JsonNode *ltn_reply_to_json(const LtnReply *reply) {
  return write_message("reply", reply->kind, reply_fields, reply);
}

LtnReply *ltn_reply_from_json(JsonNode *json, GError **error) {
  g_autoptr(LtnReply) reply = ltn_reply_new(LTN_REQUEST_LOAD);
  if (!read_message(json, &reply->kind, reply_fields, reply, error))
    return NULL;
  if (!have_nodes(reply->wires, FALSE) || !have_nodes(reply->outputs, FALSE) ||
      !have_nodes(reply->timings, FALSE)) {
    ltn_protocol_fault(error, "a reply that is not whole");
    return NULL;
  }
  return g_steal_pointer(&reply);
}

static gboolean has_layout(const LtnFrame *frame, const LtnFormat *wanted) {
  const LtnFormat *given = frame ? &frame->format : NULL;
  return given && (wanted->size.width == 0 || ltn_size_equal(given->size, wanted->size)) &&
         given->yuv == wanted->yuv && given->channels == wanted->channels &&
         given->depth == wanted->depth &&
         (!given->yuv || (given->shift_x == wanted->shift_x && given->shift_y == wanted->shift_y));
}

static gboolean has_outputs(const LtnReply *reply, const LtnRequest *request) {
  gboolean submits = request->kind == LTN_REQUEST_SUBMIT;
  gboolean ok = !submits || reply->outputs->len == request->outputs->len;
  for (guint i = 0; ok && i < reply->outputs->len; i++) {
    const LtnFrame *frame = ltn_parcels_at(reply->outputs, i)->frame;
    ok = submits ? has_layout(frame, &ltn_parcels_at(request->outputs, i)->format) : frame != NULL;
  }
  return ok;
}

/* Sinks size their reads by it. */
static gboolean is_possible(const LtnWire *wire) {
  LtnFormat own = ltn_format_packed(wire->size, wire->channels, 32), origin = wire->origin;
  own.length = wire->length;
  gint64 extent = origin.length ?: origin.size.height, overlap = origin.file.overlap;
  origin.size = (LtnSize){1, 1}, origin.length = 0;
  return ltn_format_check(&own, NULL) && ltn_format_check(&origin, NULL) &&
         (overlap == 0 || 2 * overlap < extent);
}

static gboolean has_wires(const LtnReply *reply, const char *closed_text) {
  g_autoptr(LtnFlow) flow = ltn_flow_parse_closed(closed_text, NULL);
  g_autoptr(GHashTable) described = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < reply->wires->len; i++) {
    const LtnParcel *parcel = ltn_parcels_at(reply->wires, i);
    if (!is_possible(&parcel->wire))
      return FALSE;
    g_hash_table_add(described, parcel->node);
  }
  gboolean ok = flow && reply->renderer && reply->backend;
  for (guint i = 0; ok && i < flow->nodes->len; i++)
    ok = g_hash_table_contains(described, ltn_flow_node(flow, i)->id);
  return ok;
}

gboolean ltn_reply_check(const LtnReply *reply, const LtnRequest *request, GError **error) {
  gboolean met = reply->problems->len == 0;
  if (reply->kind != request->kind || (met && !has_outputs(reply, request)) ||
      (met && reply->kind == LTN_REQUEST_PREPARE && !reply->plan) ||
      (met && reply->kind == LTN_REQUEST_LOAD && !has_wires(reply, request->text)))
    return ltn_protocol_fault(error, "a reply that does not answer its request");
  return TRUE;
}
