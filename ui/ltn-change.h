/* Edits that a command gathers for one board, and applies as one step. */
#pragma once

#include "ltn-document.h"

typedef struct {
  LtnDocument *document;
  LtnBoard *board;
  LtnEdit *group;
} LtnChange;

LtnChange ltn_change_begin(LtnDocument *document);

/* The board is gone after it. */
gboolean ltn_change_apply(LtnChange *change);

/* As ltn_change_apply(), and selects the nodes @ids. */
void ltn_change_apply_and_select(LtnChange *change, const GPtrArray *ids);

/* Moves @card at once, and its node when the change is applied. */
void ltn_change_place(LtnChange *change, LtnCard *card, graphene_point_t at);

/* Once one node has a position all need one, or the file would open looking different. */
void ltn_change_pin(LtnChange *change);

/* Pins all cards, and writes down where @cards now lie. */
void ltn_change_move(LtnChange *change, const GPtrArray *cards);

/* Unwires @to if @from has no card. */
void ltn_change_wire(LtnChange *change, LtnSocket from, LtnSocket to);

void ltn_change_delete(LtnChange *change, const GPtrArray *cards);

/* In whole pixels. */
JsonNode *ltn_point_to_json(graphene_point_t point);

/* A flow of copies of @cards' nodes, with their places and only the wires between them. */
LtnFlow *ltn_cards_to_flow(LtnDocument *document, const GPtrArray *cards);

/* The name under which its node's "inputs" has, or would have, the wire to @socket. */
const char *ltn_socket_key(LtnSocket socket);
